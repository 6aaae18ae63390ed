"""Two lists of records made ready for matching, and the pairs among them that are worth comparing."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from xqmid.meaning.matching.columns import Column, Row, names_in, number_in
from xqmid.meaning.matching.fields import agreeing_fields, evident_pairs
from xqmid.meaning.matching.key import LONGEST, Key
from xqmid.meaning.matching.vectors import Indices, Vectors, grams

#: How many of its nearest records each record is compared with: by its key, and by all its fields.
BY_KEY, BY_RECORD = 5, 3
#: Each pair among a key's first words is a token, so that common words in any order are still found.
PAIRED_WORDS = 5
#: In the cosine of two leads' letters.
FAR_CLOSER = 0.35
#: Fields that name a thing, and so lead a key wherever they stand in it.
_NAMING = ("title", "name")


class Sides:
    """The left and right records. Lists that cover both hold the left ones first."""

    def __init__(self, left: Sequence[Row], right: Sequence[Row], key: Sequence[str]) -> None:
        self.left, self.right, self.lefts = left, right, len(left)
        rows = [*left, *right]
        lead = _lead(rows, key)
        #: The key field that tells records apart best. Without it a record matches nothing.
        self.leads = _keys(rows, lead)
        self.further = [_keys(rows, name) for name in key if name != lead]
        self.key_columns = [self._column(name, name) for name in key if name != lead]
        self.columns = self._shared_columns(key)
        self.letters = Vectors((grams(each.solid[:LONGEST], 3) for each in self.leads), self.lefts)
        self.whole = Vectors(map(self._record_tokens, range(len(rows))), self.lefts)

    def candidates(self) -> tuple[Indices, Indices]:
        """The pairs to compare, a few for each record, as left and right indices."""
        keys = Vectors(map(self._key_tokens, range(len(self.leads))), self.lefts)
        i, j = map(
            np.concatenate, zip(keys.neighbours(BY_KEY), self.whole.neighbours(BY_RECORD), strict=True)
        )
        keyed = self.letters.filled(i, j)
        return np.divmod(np.unique(i[keyed] * len(self.right) + j[keyed]), len(self.right))

    def outclassed(self, i: Indices, j: Indices) -> NDArray[np.bool_]:
        """For each pair, whether both of its records have a far closer lead in some other pair."""
        closeness = self.letters.cosine(i, j)
        ours, theirs = np.zeros(len(self.left)), np.zeros(len(self.right))
        np.maximum.at(ours, i, closeness)
        np.maximum.at(theirs, j, closeness)
        return np.minimum(ours[i], theirs[j]) > closeness + FAR_CLOSER

    def _column(self, ours: str, theirs: str) -> Column:
        return Column(
            ours, [row.get(ours, "") for row in self.left], [row.get(theirs, "") for row in self.right]
        )

    def _shared_columns(self, key: Sequence[str]) -> list[Column]:
        ours, theirs = (
            [name for name in names_in(side) if name not in key] for side in (self.left, self.right)
        )
        shared = {name: name for name in ours if name in theirs}
        ours, theirs = ([name for name in side if name not in shared] for side in (ours, theirs))
        if ours and theirs:
            solids = [each.solid for each in self.leads]
            pairs = evident_pairs(solids[: self.lefts], solids[self.lefts :])
            shared |= agreeing_fields(
                [(self.left[i], self.right[j]) for i, j in pairs], list(product(ours, theirs))
            )
        return [self._column(*names) for names in shared.items()]

    def _key_tokens(self, at: int) -> Iterator[object]:
        lead = self.leads[at]
        whole = lead.words[:LONGEST] + [word for keys in self.further for word in keys[at].words[:LONGEST]]
        yield hash(lead.solid)
        yield hash(frozenset(whole))
        yield from grams(lead.solid[:LONGEST], 5 if len(lead.words) > 1 else 3)
        yield from whole
        yield from lead.codes
        yield from map(" ".join, combinations(sorted(whole[:PAIRED_WORDS]), 2))

    def _record_tokens(self, at: int) -> Iterator[object]:
        lead = self.leads[at]
        yield from lead.words[:LONGEST]
        yield from lead.codes
        for column in self.key_columns + self.columns:
            if not column.numeric:
                yield from column.words[at]
            elif column.words[at]:
                yield f"{column.name}={column.numbers[at]}"


def _keys(rows: Sequence[Row], name: str) -> list[Key]:
    keys = {text: Key(text) for text in {row.get(name, "") for row in rows}}
    return [keys[row.get(name, "")] for row in rows]


def _lead(rows: Sequence[Row], key: Sequence[str]) -> str:
    """A title or name; else the field with the most different values, text before numbers."""

    def merit(name: str) -> tuple[bool, bool, int]:
        values = {row.get(name, "") for row in rows} - {""}
        numeric = bool(values) and not any(np.isnan(number_in(value)) for value in values)
        return name.lower().endswith(_NAMING), not numeric, len(values)

    return max(key, key=merit) if len(key) > 1 else key[0]
