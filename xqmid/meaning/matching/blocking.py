"""The few pairs for each record that are worth comparing."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from xqmid.meaning.matching.key import LONGEST
from xqmid.meaning.matching.sides import Sides
from xqmid.meaning.matching.vectors import Floats, Indices, Vectors, split_ngrams

#: How many of its nearest records each record is compared with: by its key, and by all its fields.
BY_KEY, BY_RECORD = 5, 3
#: Each pair among a key's first words is a token, so that common words in any order are still found.
PAIRED_WORDS = 5
#: A pair is beaten when both its records have a lead that is this much closer, in the cosine of letters.
FAR_CLOSER = 0.35
#: The neighbours, counted from 0, that show how crowded it is around a record. Nearer ones would rather
#: show whether it has a partner.
CROWD = range(2, 5)


@dataclass(frozen=True)
class CandidatePairs:
    """Pairs of left records `i` and right records `j`."""

    i: Indices
    j: Indices
    #: The cosine of each pair's letters.
    closeness: Floats
    #: Further pairs, which are near but no match, since both their records have far nearer ones.
    beaten: tuple[Indices, Indices]
    #: For each left record and then each right one, how close it comes to others, the closest two aside.
    crowding: Floats


def find_candidates(sides: Sides) -> CandidatePairs:
    """The pairs worth comparing. The work for each record is the same however many there are."""
    total, rights = len(sides.leads), len(sides.right)
    keys = Vectors((_key_tokens(sides, at) for at in range(total)), sides.lefts)
    i, j = map(np.append, keys.neighbours(BY_KEY), sides.whole.neighbours(BY_RECORD))
    numbered = np.sort((i * rights + j)[sides.letters.filled(i, j)])
    i, j = np.divmod(numbered[np.diff(numbered, prepend=-1) > 0], rights)
    closeness = sides.letters.cosine(i, j)
    records, twice = np.append(i, j + sides.lefts), np.tile(closeness, 2)
    order = np.lexsort((-twice, records))
    rank = np.arange(len(order)) - np.searchsorted(records[order], records[order])
    best, crowding = (
        np.bincount(records[chosen], twice[chosen], total)
        for chosen in (order[rank == 0], order[np.isin(rank, CROWD)])
    )
    kept = np.minimum(best[i], best[j + sides.lefts]) <= closeness + FAR_CLOSER
    return CandidatePairs(i[kept], j[kept], closeness[kept], (i[~kept], j[~kept]), crowding / len(CROWD))


def _key_tokens(sides: Sides, at: int) -> Iterator[object]:
    lead = sides.leads[at]
    whole = lead.words[:LONGEST] + [word for keys in sides.further for word in keys[at].words[:LONGEST]]
    yield hash(lead.solid)
    yield hash(frozenset(whole))
    yield from split_ngrams(lead.solid[:LONGEST], 5 if len(lead.words) > 1 else 3)
    yield from whole
    yield from lead.codes
    yield from map(" ".join, combinations(sorted(whole[:PAIRED_WORDS]), 2))
