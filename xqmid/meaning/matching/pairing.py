"""The steps of matching, from two lists of records to pairs of indices."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from xqmid.errors import UsageError
from xqmid.meaning.matching.blocking import find_candidates
from xqmid.meaning.matching.fitting import fit_odds
from xqmid.meaning.matching.match_rules import NEVER, judge
from xqmid.meaning.matching.normalization import text_of
from xqmid.meaning.matching.odds import propagate_odds
from xqmid.meaning.matching.sides import Sides

Record = Mapping[str, object]
#: The places in a list at which each different record stands.
Places = dict[tuple[tuple[str, str], ...], list[int]]

#: With fewer records than this on a side there is nothing to learn from, and the fixed rules decide alone.
ENOUGH_RECORDS = 25
#: Pairs with differently worded keys count only if they are this many, and this share of all pairs. Between
#: sides that otherwise spell their keys alike, a few similar ones are more likely sequels or siblings.
HABIT_PAIRS, HABIT_SHARE = 6, 0.02
#: Where two sides share nothing, the fit takes the closest chance likenesses for a class of matches. So it
#: is believed only if it pairs this share of the smaller side,
OVERLAP = 0.15
#: or if the fixed rules confirm this many of its pairs, and this share of them.
CONFIRMED_PAIRS, CONFIRMED_SHARE = 20, 0.4
#: Leads whose letters have a lower cosine than this are unrelated, as a title and its translation are.
UNRELATED = 0.15
#: The chance that such a pair must have, going by its other fields.
SURE = 0.9
#: Over a half, so that no record is in two pairs.
LIKELY = 0.55


def match(left: Iterable[Record], right: Iterable[Record], key: Sequence[str]) -> list[tuple[int, int]]:
    """The (left index, right index) of the records that stand for the same thing, in order.

    `key` names the fields that identify a record; the other fields are evidence. A record is in one pair
    at most, and in none if its key is empty or two partners fit it equally. Raises `UsageError` if an item
    is no mapping, or if no record has one of the key's fields.
    """
    key = list(dict.fromkeys([key] if isinstance(key, str) else key or ()))
    if not key:
        raise UsageError(
            "match: the key is empty; name the fields that identify a record, as in key=['title']"
        )
    ours, theirs = _places(left, "left"), _places(right, "right")
    if not ours or not theirs:
        return []
    _check_key(key, {name for row in (*ours, *theirs) for name, _ in row})
    sides = Sides([dict(row) for row in ours], [dict(row) for row in theirs], key)
    lefts, rights = list(ours.values()), list(theirs.values())
    return sorted(pair for a, b in _pairs(sides) for pair in zip(lefts[a], rights[b], strict=False))


def _pairs(sides: Sides) -> Iterable[tuple[int, int]]:
    candidates = find_candidates(sides)
    i, j = candidates.i, candidates.j
    if not len(i):
        return []
    verdicts = judge(sides, i, j)
    taken = propagate_odds(i, j, verdicts.log_odds) > LIKELY
    if (smaller := min(len(sides.left), len(sides.right))) >= ENOUGH_RECORDS:
        chance = propagate_odds(i, j, fit_odds(sides, candidates, verdicts))
        loose = verdicts.log_odds == NEVER
        unrelated = loose & (candidates.closeness < UNRELATED)
        learnt = chance > LIKELY
        learnt &= ~unrelated | ((chance > SURE) & _is_habit(unrelated & learnt, learnt))
        if _is_habit(loose & learnt, learnt) and _is_overlap(learnt, taken, smaller):
            taken = learnt
    return zip(i[taken].tolist(), j[taken].tolist(), strict=True)


def _is_habit(some: NDArray[np.bool_], pairs: NDArray[np.bool_]) -> bool:
    return bool(some.sum() >= max(HABIT_PAIRS, HABIT_SHARE * pairs.sum()))


def _is_overlap(learnt: NDArray[np.bool_], by_rule: NDArray[np.bool_], records: int) -> bool:
    confirmed = (learnt & by_rule).sum() >= max(CONFIRMED_PAIRS, CONFIRMED_SHARE * learnt.sum())
    return bool(confirmed or learnt.sum() >= OVERLAP * records)


def _places(records: Iterable[Record], side: str) -> Places:
    """Records that are the same throughout count as one, or they would be each other's rivals."""
    places: Places = defaultdict(list)
    for n, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise UsageError(
                f"match: {side}[{n}] is of type {type(record).__name__}; "
                "give two lists of dicts, such as a result's `records`"
            )
        places[tuple((str(name), text_of(value)) for name, value in record.items())].append(n)
    return places


def _check_key(key: Sequence[str], fields: set[str]) -> None:
    for name in key:
        if fields and name not in fields:
            raise UsageError(
                f"match: no record has the key field {name!r}; choose among {', '.join(sorted(fields)[:30])}"
            )
