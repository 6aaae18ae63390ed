"""Tells when similar keys name two things: parts of a series, or sizes, colours or models of a product."""

import re
from itertools import pairwise

from rapidfuzz.distance import JaroWinkler

from xqmid.meaning.matching.key import TIERS, Key, split_aside, subtract_words
from xqmid.meaning.matching.normalization import is_number

#: A number of this many digits on one side alone is a shop's own, not a part or a size.
STOCK_NUMBER = 5
#: A long product name goes on to list features, whose colours say nothing: "red-eye fix".
NAME_WORDS = 12
#: In a key of this many words or fewer, every word counts.
SHORT_KEY = 4
#: Two words are unrelated below this Jaro-Winkler similarity. "Deli" and "delicatessen" have 0.87.
RELATED = 0.85

_COLOUR_NAMES = "black white red green blue yellow pink purple orange brown grey silver gold"
_COLOURS = {word: word for word in _COLOUR_NAMES.split()} | {"gray": "grey"}
_MARKS = TIERS | {"small", "medium", "large"}
_CAPACITIES = frozenset({"mb", "gb", "tb"})
_SUBTITLE = re.compile(r"[:;,/]| [-–—] | [Ww]ith ")
_ENDING = re.compile("(?<=...)[aeo]$")
_FOR = re.compile(r"\bfor((?: \w\S*){1,3})", re.IGNORECASE)
#: Either of each pair in place of the other makes a different word, not a slip.
_OPPOSITES = (("micro", "macro"), ("inter", "intra"), ("women", "men"), ("woman", "man"), ("female", "male"))


def are_variants(one: Key, other: Key) -> bool:
    """Whether no likeness in other respects can make the two keys one."""
    if shared := set(one.codes) & set(other.codes):
        if shared <= _fitted(one) ^ _fitted(other):
            return True
        one, other = one.less_codes(shared), other.less_codes(shared)
    extra, lacking = subtract_words(one.core, other.core), subtract_words(other.core, one.core)
    if all(map(_is_mark, extra + lacking)) and _has_stock_number(extra) == _has_stock_number(lacking):
        return bool(extra or lacking)
    return (
        _is_sequel(one.core, other.core)
        or _is_sequel(other.core, one.core)
        or _disjoint(_colours(one), _colours(other))
        or (one.has_number and other.has_number and _numbers_differ(one, other, extra, lacking))
        or (not shared and _are_siblings(one, other, extra, lacking))
    )


def is_continued(short: Key, long: Key, *, coeval: bool) -> bool:
    """As "Batman" is by "Batman Returns". A sequel shares its makers and its genre, so they prove nothing.

    Between things of one year, a subtitle or a credit is no continuation: one site may leave it out.
    """
    if coeval and Key(_SUBTITLE.split(long.text)[0]).core == short.core:
        return False
    plain = not (short.codes or long.codes or split_aside(long.text)[1])
    return plain and len(short.core) <= SHORT_KEY and long.core[: len(short.core)] == short.core != long.core


def are_reversed(one: Key, other: Key) -> bool:
    """Whether keys of the same words run opposite ways, as "HDMI to USB" and "USB to HDMI" do."""
    if "to" not in one.core or "to" not in other.core:
        return False
    (ours, our_goal), (theirs, their_goal) = (
        (set(key.core[: key.core.index("to")]), key.core[key.core.index("to") + 1 :][:1])
        for key in (one, other)
    )
    return our_goal != their_goal and ours.issuperset(their_goal) and theirs.issuperset(our_goal)


def _fitted(key: Key) -> set[str]:
    """The model numbers of what an accessory is for."""
    return {code for text in _FOR.findall(key.text) for code in Key(text).codes}


def _is_mark(word: str) -> bool:
    return is_number(word) or (len(word) == 1 and word.isascii()) or word in _MARKS


def _has_stock_number(unshared: list[str]) -> bool:
    return any(word.isdigit() and len(word) >= STOCK_NUMBER for word in unshared)


def _is_sequel(long: list[str], short: list[str]) -> bool:
    """Whether one key is a sequel of the other, as "Rocky 2: The Rematch" is of "Rocky"."""
    rest = long[len(short) :]
    return long[: len(short)] == short and bool(rest) and rest[0].isdigit() and len(rest[0]) == 1


def _disjoint(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours and theirs) and ours.isdisjoint(theirs)


def _colours(key: Key) -> set[str]:
    return {_COLOURS[word] for word in _COLOURS.keys() & key.words[:NAME_WORDS]}


def _capacities(key: Key) -> set[str]:
    return {word + unit for word, unit in pairwise(key.words) if unit in _CAPACITIES and is_number(word)}


def _slots(key: Key, unshared: list[str]) -> dict[tuple[str, str], str]:
    """The numbers that the other key lacks, under their unit and under the word before and their shape."""
    slots = {}
    for before, word, after in zip(["", *key.words], key.words, [*key.words[1:], ""], strict=False):
        if is_number(word) and word in unshared:
            if after.isalpha() and len(after) > 1:
                slots["", "gb" if after in _CAPACITIES else after] = word
            if before.isalpha() and len(before) > 1:
                slots[before, re.sub(r"\d{1,2}", "0", word)] = word
    return slots


def _numbers_differ(one: Key, other: Key, extra: list[str], lacking: list[str]) -> bool:
    if _disjoint(_capacities(one), _capacities(other)):
        return True
    ours, theirs = _slots(one, extra), _slots(other, lacking)
    return any(not _is_rounded(number, theirs[slot]) for slot, number in ours.items() if slot in theirs)


def _is_rounded(one: str, other: str) -> bool:
    """Whether one size is the other rounded, as 25 cubic feet is 24.7."""
    if one.count(".") + other.count(".") != 1:
        return False
    return float(one) > 10 and abs(float(one) - float(other)) < 1


def _are_siblings(one: Key, other: Key, extra: list[str], lacking: list[str]) -> bool:
    """Whether a word that matters was exchanged: "Alien" for "Aliens", "Reloaded" for "Revolutions"."""
    if not extra or not lacking:
        return False
    short = max(len(one.core), len(other.core)) <= SHORT_KEY
    if len(extra) == len(lacking) == 1:
        pair = (extra[0], lacking[0])
        if any(a != b and a.replace(*each) == b for each in _OPPOSITES for a, b in (pair, pair[::-1])):
            return True
        if short and _differ_in_ending(*pair):
            return True
    series = one.core[0] == other.core[0] if short else _series(one) == _series(other) != ""
    return series and not any(_are_related(a, b) for a in extra for b in lacking)


def _differ_in_ending(one: str, other: str) -> bool:
    """As a plural does from its singular, "Maria" from "Mario" and "Paula" from "Paul"."""
    return f"{min(one, other)}s" == max(one, other) or _ENDING.sub("", one) == _ENDING.sub("", other)


def _series(key: Key) -> str:
    """What stands before a short subtitle."""
    name, colon, subtitle = key.text.rpartition(": ")
    return Key(name).solid if colon and len(Key(subtitle).core) <= SHORT_KEY else ""


def _are_related(one: str, other: str) -> bool:
    return one in other or other in one or JaroWinkler.similarity(one, other) >= RELATED
