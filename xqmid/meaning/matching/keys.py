"""What two key values say of each other, with no other record in sight."""

import re
from enum import IntEnum
from itertools import pairwise

from rapidfuzz.distance import OSA

from xqmid.meaning.matching.words import COUNTERS, is_latin, is_number, numbered, spelt

#: A key is compared on this many characters, beyond which only equality counts.
LONGEST = 400
#: A shorter word with one letter changed is usually another word: "Heat", "Heal".
SLIP_WORD = 5
#: A key with fewer letters than this needs other evidence to excuse a slip: "Taken", "Token".
SLIP_KEY = 8
#: From this many words on, a key may have a plural, or a second slip.
LONG_KEY = 5
#: A shorter code often names a range of products, or a standard: "S21", "DDR4".
SURE_CODE = 6
#: A number of this many digits on one side alone is a shop's own, not a part or a size.
STOCK_NUMBER = 5
#: A long product name goes on to list features, whose colours say nothing: "red-eye fix".
NAME_WORDS = 12

_FILLERS = frozenset({"the", "a", "an", "and"})
_COLOUR_NAMES = "black white red green blue yellow pink purple orange brown grey silver gold"
_TIER_NAMES = "pro max plus mini ultra lite xl jr sr + ++ #"
_SIZE_NAMES = "small medium large"
_COLOURS = {word: word for word in _COLOUR_NAMES.split()} | {"gray": "grey"}
_TIERS = frozenset(_TIER_NAMES.split())
_SIZES = frozenset(_SIZE_NAMES.split())
_CAPACITIES = frozenset({"mb", "gb", "tb"})
_ASIDE = re.compile(r"(.*\S)\s*[(\[]([^()\[\]]+)[)\]]")
_YEAR = re.compile(r"(?:18|19|20)\d\d")
_MEASURE = re.compile(r"\d{1,4}[a-z]{1,4}|\d{1,3}|\d+x\d+|" + _YEAR.pattern)
_NOT_CODE = re.compile(r"[^a-z0-9 ]")
_DIGIT = re.compile(r"\d")


class Likeness(IntEnum):
    """From two things that cannot be one, to two spellings of one key."""

    CLASH = 0
    UNKNOWN = 1
    #: The same but for something that may or may not matter: an aside, or a slip in a short key.
    NEAR = 2
    SLIP = 3
    SAME = 4


class Key:
    """A key value, in the forms in which it is compared."""

    __slots__ = ("codes", "core", "solid", "text", "words")

    def __init__(self, text: str) -> None:
        spelling = spelt(text)
        self.text = text
        self.words = numbered(spelling)
        #: The words that matter: no articles, though "Plan A" keeps its last word.
        self.core = _core(self.words)
        #: Without any spacing, save between two numbers: "1 12" is not "11 2".
        self.solid = "".join(
            f" {word}" if is_number(word) and is_number(before) else word
            for before, word in pairwise(["_", *spelling])
        )
        self.codes = codes_in(text)

    @property
    def tiers(self) -> frozenset[str]:
        """Words such as "Pro", which set a product apart from its namesakes."""
        return _TIERS.intersection(self.words)


def _core(words: list[str]) -> list[str]:
    if _FILLERS.isdisjoint(words) and COUNTERS.isdisjoint(words):
        return words
    kept = [
        word
        for word, after in pairwise([*words, ""])
        if not (word in COUNTERS and after.isdigit()) and (word not in _FILLERS or (word, after) == ("a", ""))
    ]
    return kept or words


def codes_in(text: str) -> tuple[str, ...]:
    """The model numbers in a text, such as "PS-LX350H", less their punctuation. "64GB" is none."""
    if not _DIGIT.search(text):
        return ()
    chunks = _NOT_CODE.sub("", text[:LONGEST].lower()).split()
    return tuple(c for c in chunks if len(c) > 2 and not c.isalpha() and not _MEASURE.fullmatch(c))


def spellings(text: str) -> tuple[str, ...]:
    """Both names of a text such as "기생충 (Parasite)"; otherwise the text alone."""
    found = _ASIDE.fullmatch(text) if text.endswith((")", "]")) and not text.isascii() else None
    if found and is_latin(found[1]) != is_latin(found[2]) and any(map(str.isalpha, found[2])):
        return found[1], found[2]
    return (text,)


def compare(one: Key, other: Key) -> Likeness:
    """How alike two keys are. An empty key clashes with every key."""
    if not one.words or not other.words:
        return Likeness.CLASH
    if one.solid == other.solid or one.words == other.words:
        return Likeness.SAME
    if max(len(one.text), len(other.text)) > LONGEST:
        return Likeness.UNKNOWN
    ours, theirs = one.core, other.core
    extra, lacking = _without(ours, theirs), _without(theirs, ours)
    if not extra and not lacking:
        if not _numbers_in_place(ours, theirs):
            return Likeness.CLASH
        return Likeness.SAME if len(one.words) == len(other.words) else Likeness.SLIP
    aside = max(_compare_aside(one, other), _compare_aside(other, one))
    if aside >= Likeness.SLIP:
        return aside
    if _is_identifier(one) and _is_identifier(other):
        return Likeness.CLASH
    if _variants(one, other):
        return Likeness.CLASH
    return max(aside, _compare_slips(ours, extra, lacking))


def share_code(one: Key, other: Key) -> bool:
    """Whether two product names have one maker and one model number, however they describe the thing."""
    if one.words[:1] != other.words[:1] or ("for" in one.words) != ("for" in other.words):
        return False
    if one.tiers != other.tiers:
        return False
    fewer, more = sorted((set(one.codes), set(other.codes)), key=len)
    return fewer <= more and any(len(code) >= SURE_CODE for code in fewer)


def resemble(one: Key, other: Key) -> bool:
    """Whether two values, such as names or lists of names, have a word or most of their letters in common."""
    if any(len(word) > 1 and word not in _FILLERS for word in set(one.words) & set(other.words)):
        return True
    return OSA.normalized_similarity(one.solid[:LONGEST], other.solid[:LONGEST]) > 0.6


def abbreviates(short: Key, long: Key) -> bool:
    """Whether each word of `short` is a word of `long` or its beginning, and one is there in full."""
    extra, lacking = _without(short.core, long.core), _without(long.core, short.core)
    for word in sorted(extra, key=len, reverse=True):
        full = next((each for each in lacking if each.startswith(word) and not is_number(each)), None)
        if full is None:
            return False
        lacking.remove(full)
    return len(extra) < len(short.core)


def _without(ours: list[str], theirs: list[str]) -> list[str]:
    left = list(ours)
    for word in theirs:
        if word in left:
            left.remove(word)
    return left


def _is_identifier(key: Key) -> bool:
    return " " not in key.text and (bool(key.codes) or "/" in key.text or "@" in key.text)


def _numbers_in_place(ours: list[str], theirs: list[str]) -> bool:
    """Words may move, but "Season 1 Episode 2" is not "Season 2 Episode 1"."""
    if list(filter(is_number, ours)) == list(filter(is_number, theirs)):
        return True
    after = [{pair for pair in pairwise([*side, ""]) if is_number(pair[0])} for side in (ours, theirs)]
    return after[0] == after[1]


def _compare_aside(long: Key, short: Key) -> Likeness:
    """One key is the other plus something in brackets: its name in another script, its year or a remark."""
    found = _ASIDE.fullmatch(long.text) if long.text.endswith((")", "]")) else None
    if not found:
        return Likeness.UNKNOWN
    if len(both := spellings(long.text)) > 1:
        return max(compare(Key(text), short) for text in both)
    if compare(Key(found[1]), short) < Likeness.SLIP:
        return Likeness.UNKNOWN
    return Likeness.SAME if _YEAR.fullmatch(found[2]) else Likeness.NEAR


def _variants(one: Key, other: Key) -> bool:
    """Whether the keys name two parts, sizes, colours or models of one thing."""
    if shared := set(one.codes) & set(other.codes):
        one, other = (_less_codes(key, shared) for key in (one, other))
    extra, lacking = _without(one.core, other.core), _without(other.core, one.core)
    if all(map(_is_mark, extra + lacking)) and _has_stock_number(extra) == _has_stock_number(lacking):
        return bool(extra or lacking)
    if _is_sequel(one.core, other.core) or _is_sequel(other.core, one.core):
        return True
    colours = [
        {_COLOURS[word] for word in key.words[:NAME_WORDS] if word in _COLOURS} for key in (one, other)
    ]
    if all(colours) and colours[0].isdisjoint(colours[1]):
        return True
    ours, theirs = _slots(one, extra), _slots(other, lacking)
    return any(not _is_rounded(number, theirs[slot]) for slot, number in ours.items() if slot in theirs)


def _less_codes(key: Key, codes: set[str]) -> Key:
    return Key(" ".join(chunk for chunk in key.text.split() if _NOT_CODE.sub("", chunk.lower()) not in codes))


def _has_stock_number(unshared: list[str]) -> bool:
    return any(word.isdigit() and len(word) >= STOCK_NUMBER for word in unshared)


def _is_mark(word: str) -> bool:
    return is_number(word) or (len(word) == 1 and word.isascii()) or word in _TIERS or word in _SIZES


def _is_sequel(long: list[str], short: list[str]) -> bool:
    """ "Rocky 2: The Rematch" against "Rocky"."""
    rest = long[len(short) :]
    return long[: len(short)] == short and bool(rest) and rest[0].isdigit() and len(rest[0]) == 1


def _slots(key: Key, unshared: list[str]) -> dict[tuple[str, str], str]:
    """The numbers that the other key lacks, under the unit after each, and the word before it and its shape."""
    slots = {}
    for before, word, after in zip(["", *key.words], key.words, [*key.words[1:], ""], strict=False):
        if is_number(word) and word in unshared:
            if after.isalpha() and len(after) > 1:
                slots["", "gb" if after in _CAPACITIES else after] = word
            if before.isalpha() and len(before) > 1:
                slots[before, re.sub(r"\d{1,2}", "0", word)] = word
    return slots


def _is_rounded(one: str, other: str) -> bool:
    """ "24.7" and "25" cubic feet are one refrigerator."""
    if one.count(".") + other.count(".") != 1:
        return False
    return float(one) > 10 and abs(float(one) - float(other)) < 1


def _compare_slips(core: list[str], extra: list[str], lacking: list[str]) -> Likeness:
    if "".join(extra) == "".join(lacking) and not any(map(is_number, extra)):
        return Likeness.SLIP
    long = len(core) >= LONG_KEY
    if len(extra) != len(lacking) or len(extra) > 1 + long:
        return Likeness.UNKNOWN
    if not all(_is_slip(one, other, long) for one, other in zip(extra, lacking, strict=True)):
        return Likeness.UNKNOWN
    letters = sum(map(len, core)) + max(0, len(lacking[0]) - len(extra[0]))
    swapped = sorted(extra[0]) == sorted(lacking[0]) and len(extra[0]) > SLIP_WORD
    return Likeness.SLIP if letters >= SLIP_KEY or swapped else Likeness.NEAR


def _is_slip(one: str, other: str, long: bool) -> bool:
    if is_number(one) or is_number(other) or OSA.distance(one, other, score_cutoff=1) > 1:
        return False
    if not long and (one[0] != other[0] or f"{min(one, other)}s" == max(one, other)):
        return False
    return max(len(one), len(other)) >= SLIP_WORD or (len(one) > 2 and sorted(one) == sorted(other))
