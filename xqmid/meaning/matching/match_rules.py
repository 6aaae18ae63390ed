"""Fixed rules for a pair of records. They need no other records, so they hold for inputs of any size."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xqmid.meaning.matching.key import YEAR, Key, split_aside
from xqmid.meaning.matching.key_similarity import (
    KeySimilarity,
    abbreviates,
    compare,
    disagree,
    resemble,
    share_code,
)
from xqmid.meaning.matching.normalization import is_latin
from xqmid.meaning.matching.product_variants import SHORT_KEY, is_continued
from xqmid.meaning.matching.shared_fields import DATING
from xqmid.meaning.matching.sides import Sides
from xqmid.meaning.matching.vectors import Floats, Indices

# Log-odds that a pair is one thing. They are set by hand, for what they imply together: a contradiction
# outweighs one equal key field but not two, and NEAR needs a second key field or two other fields.
NEVER = -np.inf
BY_LIKENESS = np.array([NEVER, NEVER, -4.0, 6.0, 8.0])
SHARED_CODE = 4.0
KEY_FIELD_AGREES = 6.0
FIELD_AGREES = 2.5
ALL_FIELDS_DIFFER = -2.0
CONTRADICTION = -10.0

#: Two numbers support a pair when their closeness is this surprising: about one in five.
CLOSE = 1.5
#: Sites date one film a year or two apart; a remake is further off.
YEARS_APART = 2.5
#: Two other numbers clearly differ when this share of the larger lies between them.
FAR_APART = 0.25
#: A field that contradicts more than this share of the pairs with equal keys tells nothing.
UNRELIABLE = 0.3
#: How many pairs with equal keys it takes to know that.
ENOUGH_PAIRS = 10
#: Fields in which two records of one thing hardly ever differ outright.
_TELLING = re.compile("(?:author|director|artist|brand|isbn|gtin)(?:s|.?name|.?1[03])?$", re.IGNORECASE)
#: Fields that tell one model of a product from another, so that any difference in their numbers counts.
_SPECIFYING = re.compile("(?:storage|capacity|memory|size|edition|season|episode)$", re.IGNORECASE)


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
    likeness = np.array([compare(sides.leads[a], sides.leads[b]) for a, b in pairs], np.int64)
    log_odds, barred = BY_LIKENESS[likeness], likeness == KeySimilarity.CLASH
    identified, coeval = np.zeros(len(i), np.bool_), np.zeros(len(i), np.bool_)
    for column in sides.key_columns + sides.columns:
        coeval |= column.years and column.gap(i, j) < 1
    for column in sides.columns:
        identified |= column.identifies(i, j)
    for n in np.flatnonzero(~barred & (likeness < KeySimilarity.SLIP)).tolist():
        one, other = (sides.leads[at] for at in pairs[n])
        if share_code(one, other) or (identified[n] and resemble(one, other)):
            log_odds[n] = SHARED_CODE
        elif likeness[n] == KeySimilarity.UNKNOWN:
            barred[n] = any(is_continued(*keys, coeval=coeval[n]) for keys in ((one, other), (other, one)))
    same_years = np.zeros(len(i))
    for keys, column in zip(sides.further, sides.key_columns, strict=True):
        for n in np.flatnonzero(~barred).tolist():
            found = _compare_further(keys[pairs[n][0]], keys[pairs[n][1]], column.numeric)
            if found is not None:
                log_odds[n] += KEY_FIELD_AGREES if found >= KeySimilarity.NEAR else NEVER
                barred[n] = found == KeySimilarity.CLASH
                same_years[n] += column.years
    agreement, supported, contradicted = _weigh_fields(
        sides, i, j, (likeness == KeySimilarity.SAME) & ~barred
    )
    # In a short name every word counts, so its letters alone cannot make "Batman" "Batman Returns".
    short = np.array([len(key.core) < SHORT_KEY and not key.codes for key in sides.leads])
    barred |= (likeness == KeySimilarity.UNKNOWN) & (short[i] | short[j + sides.lefts]) & ~supported
    # "Francis" may be a slip for "Frances", but not where the records say different things besides.
    for n in np.flatnonzero(
        (likeness == KeySimilarity.NEAR) & ~identified & _differ_clearly(sides, i, j)
    ).tolist():
        if not any(split_aside(sides.leads[at].text)[1] for at in pairs[n]):
            log_odds[n] = NEVER
    # Namesakes often share a year, which therefore is no answer to a contradiction.
    log_odds += np.where(contradicted, CONTRADICTION - KEY_FIELD_AGREES * same_years, agreement)
    return Verdicts(np.where(barred, NEVER, log_odds), barred, contradicted)


def _compare_further(one: Key, other: Key, numeric: bool) -> KeySimilarity | None:
    """Compares a key field beside the lead, such as a year or an author. None where there is no telling."""
    if not one.words or not other.words:
        return None
    if one.words == other.words:
        return KeySimilarity.SAME
    if numeric:  # a year is the same as a date in it, and "95" as "95 min"
        short, long = sorted((one.words, other.words), key=len)
        within = long[: len(short)] == short or (long[-1:] == short and YEAR.fullmatch(short[0]))
        return KeySimilarity.SAME if within else KeySimilarity.CLASH
    if is_latin(one.solid) != is_latin(other.solid):
        return None
    if not resemble(one, other):
        return KeySimilarity.CLASH
    if abbreviates(one, other) or abbreviates(other, one):
        return KeySimilarity.SAME
    found = compare(one, other)
    return KeySimilarity.CLASH if found == KeySimilarity.UNKNOWN and disagree(one, other) else found


def _differ_clearly(sides: Sides, i: Indices, j: Indices) -> NDArray[np.bool_]:
    """For each pair, whether a field outside the key has no word in common, or numbers far apart."""
    differs = np.zeros(len(i), np.bool_)
    for column in sides.columns:
        larger = np.maximum(np.abs(column.numbers[i]), np.abs(column.numbers[j + sides.lefts]))
        far = column.gap(i, j) > (YEARS_APART if column.years else FAR_APART * larger)
        differs |= far if column.numeric else column.compare(i, j)[1] == 1
    return differs


def _weigh_fields(
    sides: Sides, i: Indices, j: Indices, equal: NDArray[np.bool_]
) -> tuple[Floats, NDArray[np.bool_], NDArray[np.bool_]]:
    """For each pair: what the other fields add, whether any supports it, and whether any contradicts it."""
    agreement, contradicted = np.zeros(len(i)), np.zeros(len(i), np.bool_)
    supported = np.zeros(len(i), np.bool_)
    for column in sides.key_columns:
        supported |= column.compare(i, j)[0] > 0
    for column in sides.columns:
        agrees, differs, surprise = column.compare(i, j)
        supported |= (agrees > 0) | (surprise > CLOSE)
        agreement += FIELD_AGREES * agrees + ALL_FIELDS_DIFFER * differs / len(sides.columns)
        known = equal.sum() >= ENOUGH_PAIRS
        if column.years and (known or DATING.search(column.name)):
            against = column.gap(i, j) > YEARS_APART
        elif column.numeric and _SPECIFYING.search(column.name):
            against = column.gap(i, j) > 0
        elif _TELLING.search(column.name):
            against = differs == 1
        else:
            continue
        contradicted |= against & (not known or against[equal].mean() <= UNRELIABLE)
    return agreement, supported, contradicted
