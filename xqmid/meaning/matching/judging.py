"""Fixed rules for a pair of records. They need no other records, so they hold for inputs of any size."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xqmid.meaning.matching.columns import Column
from xqmid.meaning.matching.keys import Key, Likeness, abbreviates, compare, resemble, share_code
from xqmid.meaning.matching.sides import Sides
from xqmid.meaning.matching.vectors import Floats, Indices
from xqmid.meaning.matching.words import is_latin

# Log-odds that a pair is one thing. They are set by hand, for what they imply together: a contradiction
# outweighs one equal key field but not two, and NEAR needs a second key field or two other fields.
NEVER = -40.0
BY_LIKENESS = np.array([NEVER, NEVER, -4.0, 6.0, 8.0])
SHARED_CODE = 4.0
KEY_FIELD_AGREES = 6.0
FIELD_AGREES = 2.5
ALL_FIELDS_DIFFER = -2.0
CONTRADICTION = -10.0

#: Sites date one film a year or two apart; a remake is further off.
YEARS_APART = 2.5
#: A field that contradicts more than this share of the pairs with equal keys tells nothing.
UNRELIABLE = 0.3
#: How many pairs with equal keys it takes to know that.
ENOUGH_PAIRS = 10
#: Fields in which two records of one thing hardly ever differ outright.
_TELLING = re.compile("(?:author|director|artist|brand|isbn|gtin)(?:s|.?name|.?1[03])?$", re.IGNORECASE)
_DATING = re.compile("year|release|opens|published|^date$", re.IGNORECASE)


@dataclass(frozen=True)
class Verdicts:
    """What the rules say of each pair."""

    log_odds: Floats
    #: No evidence can make these one.
    barred: NDArray[np.bool_]
    #: A telling field, such as the year, says that these are two.
    contradicted: NDArray[np.bool_]


def judge(sides: Sides, i: Indices, j: Indices) -> Verdicts:
    """Judges the pairs of left records `i` and right records `j`."""
    pairs = list(zip(i.tolist(), (j + sides.lefts).tolist(), strict=True))
    leads = sides.leads
    likeness = np.array([compare(leads[a], leads[b]) for a, b in pairs], np.int64)
    log_odds, barred = BY_LIKENESS[likeness], likeness == Likeness.CLASH
    for n in np.flatnonzero(likeness == Likeness.UNKNOWN).tolist():
        one, other = leads[pairs[n][0]], leads[pairs[n][1]]
        if one.codes and other.codes and share_code(one, other):
            log_odds[n] = SHARED_CODE
    for keys, column in zip(sides.further, sides.key_columns, strict=True):
        for n in np.flatnonzero(~barred).tolist():
            found = _compare_further(keys[pairs[n][0]], keys[pairs[n][1]], column.numeric)
            if found is not None:
                log_odds[n] += KEY_FIELD_AGREES if found >= Likeness.NEAR else NEVER
                barred[n] = found == Likeness.CLASH
    agreement, contradicted = _weigh_fields(sides, i, j, equal=(likeness == Likeness.SAME) & ~barred)
    log_odds += (log_odds > NEVER / 2) * np.where(contradicted, CONTRADICTION, agreement)
    return Verdicts(log_odds, barred, contradicted)


def _compare_further(one: Key, other: Key, numeric: bool) -> Likeness | None:
    """Compares a key field beside the lead, such as a year or an author. None where there is no telling."""
    if not one.words or not other.words:
        return None
    if one.words == other.words:
        return Likeness.SAME
    if numeric:  # a year is the same as a date in it, and "95" as "95 min"
        short, long = sorted((one.words, other.words), key=len)
        return Likeness.SAME if long[: len(short)] == short else Likeness.CLASH
    if is_latin(one.solid) != is_latin(other.solid):
        return None
    if not resemble(one, other):
        return Likeness.CLASH
    return Likeness.SAME if abbreviates(one, other) or abbreviates(other, one) else compare(one, other)


def _weigh_fields(
    sides: Sides, i: Indices, j: Indices, equal: NDArray[np.bool_]
) -> tuple[Floats, NDArray[np.bool_]]:
    """What the fields outside the key add for each pair, and whether one of them contradicts it."""
    agreement, contradicted = np.zeros(len(i)), np.zeros(len(i), np.bool_)
    for column in sides.columns:
        agrees, differs, _ = column.compare(i, j)
        agreement += FIELD_AGREES * agrees + ALL_FIELDS_DIFFER * differs / len(sides.columns)
        against = column.gap(i, j) > YEARS_APART if column.years else differs == 1
        known = equal.sum() >= ENOUGH_PAIRS
        if (known or _DATING.search(column.name)) if column.years else _TELLING.search(column.name):
            contradicted |= against & (not known or against[equal].mean() <= UNRELIABLE)
    return agreement, contradicted
