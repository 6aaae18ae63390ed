"""The fields that two sides share, under one name or two, and how far a pair agrees in each."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xqmid.meaning.matching.vectors import Floats, Indices, Vectors
from xqmid.meaning.matching.words import is_latin, words

Row = Mapping[str, str]

#: A field's first characters say enough about it.
LONGEST = 1000
#: The share of a field's values that must be numbers for it to be compared as numbers.
NUMERIC = 0.8
#: Two fields are one when they agree in this share of known pairs beyond chance, and in this many.
AGREEMENT, AGREEING = 0.4, 2
#: The known pairs that are looked at for that.
SAMPLE = 300

_DATE = re.compile(r"(\d{4})-(\d\d)(?:-(\d\d))?(?:[T ].*)?")
_AMOUNT = re.compile(r"[^\w.-]{0,3}(-?\d{1,9}(?:,\d{3})*(?:\.\d+)?) ?[^\d\s]{0,7}")


def number_in(text: str) -> float:
    """An amount, or an ISO date in years; NaN for any other text."""
    if date := _DATE.fullmatch(text):
        return int(date[1]) + (int(date[2]) - 1) / 12 + (int(date[3] or 1) - 1) / 372
    amount = _AMOUNT.fullmatch(text)
    return float(amount[1].replace(",", "")) if amount else np.nan


class Column:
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
        self.years = self.numeric and bool(np.mean((known > 1400) & (known < 2100)) > NUMERIC)
        self._sorted = np.sort(known)

    @cached_property
    def _vectors(self) -> Vectors:
        return Vectors(self.words, self.lefts)

    @cached_property
    def _latin(self) -> NDArray[np.bool_]:
        return np.array([is_latin(text) for text in self.texts])

    def gap(self, i: Indices, j: Indices) -> Floats:
        """How far apart the numbers of each pair are; NaN where one is missing."""
        return np.abs(self.numbers[i] - self.numbers[j + self.lefts])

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


def alike_fields(pairs: Sequence[tuple[Row, Row]], ours: list[str], theirs: list[str]) -> dict[str, str]:
    """Which of our fields is which of theirs, going by pairs of records that are known to be one thing."""
    pairs = pairs[:: len(pairs) // SAMPLE + 1]
    left = {name: [_gist(row.get(name, "")) for row, _ in pairs] for name in ours}
    right = {name: [_gist(row.get(name, "")) for _, row in pairs] for name in theirs}
    scored = [(_agreement(left[a], right[b]), a, b) for a in ours for b in theirs]
    found: dict[str, str] = {}
    for score, a, b in sorted(scored, key=lambda each: -each[0]):
        if score > 0 and a not in found and b not in found.values():
            found[a] = b
    return found


def _gist(text: str) -> frozenset[object]:
    number = number_in(text)
    return frozenset(words(text[:LONGEST]) if np.isnan(number) else [number])


def _agreement(ours: list[frozenset[object]], theirs: list[frozenset[object]]) -> float:
    """In how many pairs two fields agree beyond chance; 0 if that is too few."""
    both = [(a, b) for a, b in zip(ours, theirs, strict=True) if a and b]
    others = [
        (a, both[(n + shift) % len(both)][1])
        for shift in (1, 2)
        for n, (a, _) in enumerate(both)
        if shift < len(both)
    ]
    hits, chance = (sum(3 * len(a & b) > len(a) + len(b) for a, b in each) for each in (both, others))
    beyond = hits - chance * len(both) / max(len(others), 1)
    return beyond if hits >= AGREEING and beyond >= AGREEMENT * len(both) else 0.0
