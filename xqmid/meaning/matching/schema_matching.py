"""Tells by their values which field of one side is which field of the other."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from math import isnan

from xqmid.meaning.matching.key import spellings
from xqmid.meaning.matching.normalization import is_latin, words
from xqmid.meaning.matching.shared_fields import LONGEST, Row, number_in

#: A field of the left side and one of the right.
Names = tuple[str, str]

#: Two fields are one when they agree in this share of known pairs beyond chance, and in this many.
AGREEMENT, AGREEING = 0.4, 2
#: How many known pairs are looked at for that.
SAMPLE = 300
#: Where no records are shared, fields are one when they have this share of their vocabulary in common,
#: and this many values.
VOCABULARY, COMMON_VALUES = 0.5, 3
#: A field can pair records when this share of its values is different from the rest.
DISTINCT = 0.7
#: A shorter number is a quantity, which records share by chance.
IDENTIFYING_DIGITS = 8


def match_fields(
    left: Sequence[Row], right: Sequence[Row], options: Sequence[Names], known: Mapping[str, str]
) -> dict[str, str]:
    """The `options` that the values bear out, each field in one at most. `known` fields are one already.

    Records are paired on whichever field pairs most of them, and the other fields are compared on those
    pairs. With too few pairs, the fields' vocabularies are compared instead.
    """
    if not options:
        return {}
    anchors = [*known.items(), *options]
    ours = {name: _values(left, name) for name in {name for name, _ in anchors}}
    theirs = {name: _values(right, name) for name in {name for _, name in anchors}}
    naming = [(a, b) for a, b in anchors if _can_pair(ours[a]) and _can_pair(theirs[b])]
    pairs = max((pair_unique_values(ours[a], theirs[b]) for a, b in naming), key=len, default=[])
    if len(pairs) >= AGREEING:
        return find_agreeing_fields([(left[i], right[j]) for i, j in pairs], options)
    return _best({(a, b): _vocabulary(ours[a], theirs[b]) for a, b in options})


def pair_unique_values(ours: Sequence[str], theirs: Sequence[str]) -> list[tuple[int, int]]:
    """The places of the values that each side has exactly once."""
    counts = Counter(chain(ours, theirs))
    places = {value: j for j, value in enumerate(theirs) if value and counts[value] == 2}
    return [(i, places[value]) for i, value in enumerate(ours) if value in places]


def find_agreeing_fields(pairs: Sequence[tuple[Row, Row]], options: Sequence[Names]) -> dict[str, str]:
    """The `options` that agree in pairs of records which are known to be one thing."""
    pairs = pairs[:: len(pairs) // SAMPLE + 1]
    ours = {name: [_gist(row.get(name, "")) for row, _ in pairs] for name in {a for a, _ in options}}
    theirs = {name: [_gist(row.get(name, "")) for _, row in pairs] for name in {b for _, b in options}}
    return _best({(a, b): _agreement(ours[a], theirs[b]) for a, b in options})


def _best(scores: Mapping[Names, float]) -> dict[str, str]:
    found: dict[str, str] = {}
    for (a, b), score in sorted(scores.items(), key=lambda each: -each[1]):
        if score > 0 and a not in found and b not in found.values():
            found[a] = b
    return found


def _values(rows: Sequence[Row], name: str) -> list[str]:
    """A field's values in a form that spelling does not change; empty for a quantity."""
    texts = (row.get(name, "")[:LONGEST] for row in rows)
    return ["" if _is_quantity(text) else " ".join(sorted(words(_latin_spelling(text)))) for text in texts]


def _is_quantity(text: str) -> bool:
    return not isnan(number_in(text)) and not (text.isdigit() and len(text) >= IDENTIFYING_DIGITS)


def _latin_spelling(text: str) -> str:
    return next(filter(is_latin, spellings(text)), text)


def _can_pair(values: list[str]) -> bool:
    return len(set(values) - {""}) >= DISTINCT * sum(map(bool, values))


def _vocabulary(ours: Iterable[str], theirs: Iterable[str]) -> float:
    one, other = set(ours) - {""}, set(theirs) - {""}
    common = len(one & other)
    enough = common >= max(COMMON_VALUES, VOCABULARY * min(len(one), len(other)))
    return common / len(one | other) if enough else 0.0


def _gist(text: str) -> frozenset[Hashable]:
    number = number_in(text)
    return frozenset(words(_latin_spelling(text[:LONGEST])) if isnan(number) else [number])


def _agreement(ours: list[frozenset[Hashable]], theirs: list[frozenset[Hashable]]) -> float:
    """In how many pairs two fields agree beyond chance; 0 if that is too few."""
    both = [(a, b) for a, b in zip(ours, theirs, strict=True) if a and b]
    shifts = range(1, min(len(both), 4))
    mixed = [(a, both[n - shift][1]) for shift in shifts for n, (a, _) in enumerate(both)]
    hits, chance = (sum(3 * len(a & b) > len(a) + len(b) for a, b in each) for each in (both, mixed))
    beyond = hits - chance / max(len(shifts), 1)
    return beyond if hits >= AGREEING and beyond >= AGREEMENT * len(both) else 0.0
