"""A field that two sides share, and how far a pair of records agrees in it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xqmid.meaning.matching.normalization import is_latin, words
from xqmid.meaning.matching.vectors import Floats, Indices, Vectors

Row = Mapping[str, str]

#: A field's first characters say enough about it.
LONGEST = 1000
#: The share of a field's values that must be numbers for it to be compared as numbers.
NUMERIC = 0.8
#: The names of fields that say when a thing was made.
DATING = re.compile("year|release|opens|published|^date$", re.IGNORECASE)

_DATE = re.compile(r"(\d{4})-(\d\d)(?:-(\d\d))?(?:[T ].*)?")
_YEAR = re.compile(r"\(?(?:1[4-9]|20)\d\d(?:$|[-)년年]|\.0$)")
#: Nine digits or more; or one word of capitals and digits.
_IDENTIFIER = re.compile(r"\+?\(?(?:\d[ ()./-]{0,2}){9,20}X?|(?=.*\d)[A-Z][A-Z\d/-]{5,30}")
_AMOUNT = re.compile(r"[^\w.-]{0,3}(-?\d{1,9}(?:,\d{3})*(?:\.\d+)?) ?[^\d\s]{0,7}")


def number_in(text: str) -> float:
    """An amount, or an ISO date in years; NaN for any other text."""
    if date := _DATE.fullmatch(text):
        return int(date[1]) + (int(date[2]) - 1) / 12 + (int(date[3] or 1) - 1) / 372
    amount = _AMOUNT.fullmatch(text)
    return float(amount[1].replace(",", "")) if amount else np.nan


class SharedField:
    """One field's values: those of the left records, then those of the right."""

    def __init__(self, name: str, left: list[str], right: list[str]) -> None:
        self.name = name
        self.texts = [text[:LONGEST] for text in left + right]
        self.lefts = len(left)
        folded = {text: tuple(words(text)) for text in set(self.texts)}
        self.words = [folded[text] for text in self.texts]
        self.numbers = np.array([number_in(text) for text in self.texts])
        known = self.numbers[~np.isnan(self.numbers)]
        self.numeric = len(known) >= max(1, NUMERIC * sum(map(bool, self.words)))
        self.years = self.numeric and sum(bool(_YEAR.match(text)) for text in self.texts) > NUMERIC * len(
            known
        )
        self._sorted = np.sort(known)

    @cached_property
    def _vectors(self) -> Vectors:
        return Vectors(self.words, self.lefts)

    @cached_property
    def _latin(self) -> NDArray[np.bool_]:
        return np.array([is_latin(text) for text in self.texts])

    def identifies(self, i: Indices, j: Indices) -> NDArray[np.bool_]:
        """For each pair, whether they alone have the same identifier here: an ISBN, a telephone number."""
        marks = [
            "".join(parts) if _IDENTIFIER.fullmatch(text) else ""
            for text, parts in zip(self.texts, self.words, strict=True)
        ]
        counts = Counter(marks)
        numbers = {mark: n for n, mark in enumerate(counts) if mark and counts[mark] == 2}
        held = np.array([numbers.get(mark, np.nan) for mark in marks])
        return np.asarray(held[i] == held[j + self.lefts])

    def gap(self, i: Indices, j: Indices) -> Floats:
        """How far apart the numbers of each pair are; NaN where one is missing."""
        return np.asarray(np.abs(self.numbers[i] - self.numbers[j + self.lefts]))

    def compare(self, i: Indices, j: Indices) -> tuple[Floats, Floats, Floats]:
        """For each pair: agreement and disagreement from 0 to 1, and how surprising the agreement is.

        All three are 0 where a value is missing.
        """
        if self.numeric:
            return self._compare_numbers(self.numbers[i], self.numbers[j + self.lefts])
        cosine, cover, weight = self._vectors.overlap(i, j)
        comparable = self._vectors.filled(i, j) & (self._latin[i] == self._latin[j + self.lefts])
        return cosine, comparable * (1 - np.minimum(cover, 1)), np.minimum(weight, 12) * cosine

    def _compare_numbers(self, ours: Floats, theirs: Floats) -> tuple[Floats, Floats, Floats]:
        """Two numbers are close when few of the field's values lie between them, whatever the unit."""
        known = ~np.isnan(ours + theirs)
        low, high = np.minimum(ours, theirs), np.maximum(ours, theirs)
        between = np.searchsorted(self._sorted, high, "right") - np.searchsorted(self._sorted, low)
        share = np.where(known, between / len(self._sorted), 1)
        return 1.0 * (ours == theirs), (known & (ours != theirs)) * share**0.25, -np.log(share)


def names_in(rows: Iterable[Row]) -> list[str]:
    """The fields that have a value in some row, in the order in which they are met."""
    return list(dict.fromkeys(name for row in rows for name, text in row.items() if text))
