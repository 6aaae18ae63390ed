"""Two lists of records made ready for matching."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from xqmid.meaning.matching.key import LONGEST, YEAR, Key, split_aside
from xqmid.meaning.matching.schema_matching import find_agreeing_fields, pair_unique_values
from xqmid.meaning.matching.shared_fields import DATING, Row, SharedField, names_in, number_in
from xqmid.meaning.matching.vectors import Vectors, split_ngrams

#: Fields that name a thing, and so lead a key wherever they stand in it.
_NAMING = ("title", "name")


class Sides:
    """The left and right records. Lists that cover both hold the left ones first."""

    def __init__(self, left: Sequence[Row], right: Sequence[Row], key: Sequence[str]) -> None:
        lead = _lead([*left, *right], key)
        rows = _dated([*left, *right], lead)
        self.left, self.right, self.lefts = rows[: len(left)], rows[len(left) :], len(left)
        #: The key field that tells records apart best. Without it a record matches nothing.
        self.leads = _keys(rows, lead)
        self.further = [_keys(rows, name) for name in key if name != lead]
        self.key_columns = [self._column(name, name) for name in key if name != lead]
        self.columns = self._shared_columns(key)
        self.letters = Vectors((split_ngrams(each.solid[:LONGEST], 3) for each in self.leads), self.lefts)
        self.whole = Vectors(map(self._record_tokens, range(len(rows))), self.lefts)

    def _column(self, ours: str, theirs: str) -> SharedField:
        return SharedField(
            ours, [row.get(ours, "") for row in self.left], [row.get(theirs, "") for row in self.right]
        )

    def _shared_columns(self, key: Sequence[str]) -> list[SharedField]:
        ours, theirs = (
            [name for name in names_in(side) if name not in key] for side in (self.left, self.right)
        )
        shared = {name: name for name in ours if name in theirs}
        ours, theirs = ([name for name in side if name not in shared] for side in (ours, theirs))
        if ours and theirs:
            solids = [each.solid for each in self.leads]
            pairs = pair_unique_values(solids[: self.lefts], solids[self.lefts :])
            shared |= find_agreeing_fields(
                [(self.left[i], self.right[j]) for i, j in pairs], list(product(ours, theirs))
            )
        return [self._column(*names) for names in shared.items()]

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


def _dated(rows: list[Row], lead: str) -> list[Row]:
    """Where other records have a field for the year, "Dune (1984)" fills it in."""
    dating = next((name for name in names_in(rows) if name != lead and DATING.search(name)), None)
    if dating is None:
        return rows
    asides = (split_aside(row.get(lead, ""))[1] for row in rows)
    return [
        {**row, dating: aside} if YEAR.fullmatch(aside) and not row.get(dating) else row
        for row, aside in zip(rows, asides, strict=True)
    ]


def _lead(rows: Sequence[Row], key: Sequence[str]) -> str:
    """A title or name; else the field with the most different values, text before numbers."""

    def merit(name: str) -> tuple[bool, bool, int]:
        values = {row.get(name, "") for row in rows} - {""}
        numeric = bool(values) and not any(np.isnan(number_in(value)) for value in values)
        return name.lower().endswith(_NAMING), not numeric, len(values)

    return max(key, key=merit) if len(key) > 1 else key[0]
