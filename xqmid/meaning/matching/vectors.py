"""Records as sparse vectors of tokens, and the search for near ones that never compares all pairs."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

#: A record looks up its rarest tokens until they have led to this many records of the other side.
#: So the work per record is the same however many records there are.
LOOKUPS = 150
#: Rows handled at once, which bounds the memory in use.
BATCH = 20_000


class Vectors:
    """One vector for each record of two sides. A token weighs more the fewer records hold it."""

    def __init__(self, tokens: Iterable[Iterable[object]], lefts: int) -> None:
        """`tokens` has those of the `lefts` left records, then those of the right records."""
        numbers: dict[object, int] = defaultdict(count().__next__)
        columns, ends = array("i"), array("i", [0])
        for held in tokens:
            columns.extend(map(numbers.__getitem__, held))
            ends.append(len(columns))
        shape = (len(ends) - 1, len(numbers) + 1)
        matrix = csr_array((np.ones(len(columns), np.float32), np.array(columns), np.array(ends)), shape)
        matrix.sum_duplicates()
        holders = np.bincount(matrix.indices, minlength=shape[1])
        matrix.data = np.log1p(shape[0] / holders[matrix.indices]).astype(np.float32)
        lengths = np.sqrt(matrix.power(2).sum(axis=1)).astype(np.float64)
        self._left, self._right = matrix[:lefts], matrix[lefts:]
        self._left_lengths, self._right_lengths = lengths[:lefts], lengths[lefts:]

    def filled(self, i: Indices, j: Indices) -> NDArray[np.bool_]:
        """For each pair, whether both records have tokens."""
        return (self._left_lengths[i] > 0) & (self._right_lengths[j] > 0)

    def overlap(self, i: Indices, j: Indices) -> tuple[Floats, Floats, Floats]:
        """For each pair: the cosine, how much of the lesser record is shared, and the shared weight."""
        shared = np.zeros(len(i))
        for part in _batches(len(i)):
            shared[part] = self._left[i[part]].multiply(self._right[j[part]]).sum(axis=1)
        ours, theirs = (np.maximum(x, 1e-9) for x in (self._left_lengths[i], self._right_lengths[j]))
        return shared / (ours * theirs), shared / np.minimum(ours, theirs) ** 2, np.sqrt(shared)

    def cosine(self, i: Indices, j: Indices) -> Floats:
        return self.overlap(i, j)[0]

    def neighbours(self, most: int) -> tuple[Indices, Indices]:
        """Pairs in which one record is among the `most` nearest to the other. A pair may come twice."""
        i, j = _nearest(self._left, self._right, self._right_lengths, most)
        back_j, back_i = _nearest(self._right, self._left, self._left_lengths, most)
        return np.concatenate([i, back_i]), np.concatenate([j, back_j])


def split_ngrams(text: str, size: int) -> Sequence[str]:
    """Each run of `size` characters; a shorter text is its own run."""
    return [text[at : at + size] for at in range(len(text) - size + 1)] or ([text] if text else [])


def _batches(length: int) -> Iterator[slice]:
    return (slice(start, start + BATCH) for start in range(0, length, BATCH))


def _rows(matrix: csr_array) -> Indices:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _nearest(asking: csr_array, asked: csr_array, lengths: Floats, most: int) -> tuple[Indices, Indices]:
    index = asked.T.tocsr()
    holders = np.diff(index.indptr)
    found = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
    for part in _batches(asking.shape[0]):
        scores = _rarest(asking[part], holders) @ index
        rows, nearness = _rows(scores), scores.data / lengths[scores.indices]
        order = np.argsort(rows + 1 / (2 + nearness), kind="stable")
        best = order[np.arange(len(order)) - scores.indptr[rows] < most]
        found.append((rows[best] + part.start, scores.indices[best].astype(np.int64)))
    i, j = zip(*found, strict=True)
    return np.concatenate(i), np.concatenate(j)


def _rarest(matrix: csr_array, holders: Indices) -> csr_array:
    """The matrix with only those tokens of each row that fit into LOOKUPS."""
    rows, cost = _rows(matrix), np.minimum(holders[matrix.indices], LOOKUPS + 1)
    order = np.argsort(rows * (LOOKUPS + 2) + cost, kind="stable")
    spent = np.concatenate([[0], np.cumsum(cost[order])])
    kept = order[spent[1:] - spent[matrix.indptr[rows]] <= LOOKUPS]
    return csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), matrix.shape)
