"""What two key values say of each other, with no other record in sight."""

import re
from enum import IntEnum
from itertools import pairwise
from unicodedata import normalize

from rapidfuzz.distance import OSA

from xqmid.meaning.matching.key import FILLERS, LONGEST, YEAR, Key, spellings, split_aside, subtract_words
from xqmid.meaning.matching.normalization import is_number
from xqmid.meaning.matching.product_variants import SHORT_KEY, are_reversed, are_variants

#: A shorter word with one letter changed is usually another word: "Heat", "Heal".
SLIP_WORD = 5
#: A key with fewer letters than this needs other evidence to excuse a slip: "Taken", "Token".
SLIP_KEY = 7
#: So does one with fewer syllables of Hangul than this, as most Korean names are: 김민수, 김민주.
SLIP_SYLLABLES = 4
#: Only a word this long may have a slip in its first letter: "Batman", "Catman".
LONG_WORD = 8
#: An identifier with more characters than this is the same however its digits are grouped.
LONG_IDENTIFIER = 8
#: A shorter code often names a range of products, or a standard: "S21", "DDR4".
SURE_CODE = 6
#: Two values resemble each other when this share of their letters is the same.
RESEMBLING = 0.6
#: Two values disagree when more than this share of the words of each is not in the other.
UNSHARED = 0.2

_DOUBLED = re.compile(r"(.)(?=\1)")
_LONE_VOWEL = re.compile("(?<=[^aeiou])[aeiou](?=[^aeiou])")


class KeySimilarity(IntEnum):
    """From two things that cannot be one, to two spellings of one key."""

    CLASH = 0
    UNKNOWN = 1
    #: The same but for something that may or may not matter: a remark, or a slip in a short key.
    NEAR = 2
    #: The same but for a slip or an article.
    SLIP = 3
    SAME = 4


def compare(one: Key, other: Key) -> KeySimilarity:
    """How alike two keys are. An empty key clashes with every key."""
    if not one.words or not other.words:
        return KeySimilarity.CLASH
    if one.solid == other.solid or one.words == other.words:
        return KeySimilarity.SAME
    if max(len(one.text), len(other.text)) > LONGEST:
        return KeySimilarity.UNKNOWN
    if _is_identifier(one) and _is_identifier(other):
        return KeySimilarity.SAME if _same_identifier(one, other) else KeySimilarity.CLASH
    extra, lacking = subtract_words(one.core, other.core), subtract_words(other.core, one.core)
    if not extra and not lacking:
        if not _numbers_in_place(one.core, other.core) or are_reversed(one, other):
            return KeySimilarity.CLASH
        return KeySimilarity.SAME if len(one.words) == len(other.words) else KeySimilarity.SLIP
    aside = max(_compare_aside(one, other), _compare_aside(other, one))
    if aside >= KeySimilarity.SLIP:
        return aside
    if are_variants(one, other):
        return KeySimilarity.CLASH
    return max(aside, _compare_slips(one.core, extra, lacking))


def share_code(one: Key, other: Key) -> bool:
    """Whether two product names have one maker and one model number, however they describe the thing."""
    if not (one.codes and other.codes) or one.words[0] != other.words[0] or one.tiers != other.tiers:
        return False
    if ("for" in one.words) != ("for" in other.words):  # an accessory names what it fits
        return False
    fewer, more = sorted((set(one.codes), set(other.codes)), key=len)
    if not fewer <= more or all(len(code) < SURE_CODE for code in fewer):
        return False
    ours, theirs = (set(key.less_codes(more).core[1:]) for key in (one, other))
    return not (ours and theirs and ours.isdisjoint(theirs))


def resemble(one: Key, other: Key) -> bool:
    """Whether two values, such as names or lists of names, have a word or most of their letters in common."""
    if any(len(word) > 1 and word not in FILLERS for word in set(one.words) & set(other.words)):
        return True
    return OSA.normalized_similarity(one.solid[:LONGEST], other.solid[:LONGEST]) > RESEMBLING


def abbreviates(short: Key, long: Key) -> bool:
    """Whether each word of `short` is a word of `long` or its beginning, and one is there in full."""
    ours, theirs = short.core[:LONGEST], long.core[:LONGEST]
    extra, lacking = subtract_words(ours, theirs), subtract_words(theirs, ours)
    for word in sorted(extra, key=len, reverse=True):
        full = next((each for each in lacking if each.startswith(word) and not is_number(each)), None)
        if full is None:
            return False
        lacking.remove(full)
    return len(extra) < len(ours)


def disagree(one: Key, other: Key) -> bool:
    """Whether each value has words that the other lacks in any spelling, as "Dina Khan" and "Gus Khan" do.

    Two long lists of names may differ in a few.
    """

    def unshared(ours: list[str], theirs: list[str]) -> float:
        extra, lacking = subtract_words(ours, theirs), subtract_words(theirs, ours)
        return sum(not any(_may_be_one_word(word, each) for each in lacking) for word in extra) / len(ours)

    ours, theirs = one.core[:LONGEST], other.core[:LONGEST]
    return min(unshared(ours, theirs), unshared(theirs, ours)) > UNSHARED


def _may_be_one_word(one: str, other: str) -> bool:
    if is_number(one) or is_number(other):
        return False
    return one.startswith(other) or other.startswith(one) or _is_slip(one, other, long=True)


def _is_identifier(key: Key) -> bool:
    return " " not in key.text and (bool(key.codes) or "://" in key.text or "@" in key.text)


def _same_identifier(one: Key, other: Key) -> bool:
    """An ISBN is the same with and without its hyphens, but "1-123" is not "11-23"."""
    ours, theirs = (key.solid.replace(" ", "") for key in (one, other))
    return ours == theirs and len(ours) > LONG_IDENTIFIER


def _numbers_in_place(ours: list[str], theirs: list[str]) -> bool:
    """Words may move, but "Season 1 Episode 2" is not "Season 2 Episode 1"."""
    if list(filter(is_number, ours)) == list(filter(is_number, theirs)):
        return True
    after = [{pair for pair in pairwise([*side, ""]) if is_number(pair[0])} for side in (ours, theirs)]
    return after[0] == after[1]


def _compare_aside(long: Key, short: Key) -> KeySimilarity:
    """One key is the other plus something in brackets: its name in another script, its year or a remark."""
    main, aside = split_aside(long.text)
    if not aside or split_aside(main)[1]:
        return KeySimilarity.UNKNOWN
    if len(both := spellings(long.text)) > 1:
        return max(compare(Key(text), short) for text in both)
    if split_aside(short.text)[1] or compare(Key(main), short) < KeySimilarity.SLIP:
        return KeySimilarity.UNKNOWN
    return KeySimilarity.SLIP if YEAR.fullmatch(aside) else KeySimilarity.NEAR


def _compare_slips(core: list[str], extra: list[str], lacking: list[str]) -> KeySimilarity:
    if "".join(extra) == "".join(lacking) and not any(map(is_number, extra)):
        return KeySimilarity.SLIP
    long = len(core) > SHORT_KEY
    if len(extra) != len(lacking) or len(extra) > (2 if long else 1):
        return KeySimilarity.UNKNOWN
    if not all(_is_slip(one, other, long) for one, other in zip(extra, lacking, strict=True)):
        return KeySimilarity.UNKNOWN
    letters = sum(map(len, core)) + max(0, len(lacking[0]) - len(extra[0]))
    if len(normalize("NFC", "".join(core))) < SLIP_SYLLABLES:
        return KeySimilarity.NEAR
    evident = _is_garbled(extra[0], lacking[0]) and max(len(extra[0]), len(lacking[0])) > SLIP_WORD
    doubtful = not long and _may_be_two_words(extra[0], lacking[0])
    return KeySimilarity.SLIP if evident or (letters >= SLIP_KEY and not doubtful) else KeySimilarity.NEAR


def _may_be_two_words(one: str, other: str) -> bool:
    """Whether one letter may well part two words or names: "Monster" and "Mobster", "Larsen" and "Larson"."""
    if not one.isascii() or max(len(one), len(other)) > LONG_WORD or _is_garbled(one, other):
        return False
    return _DOUBLED.sub("", one) != _DOUBLED.sub("", other)


def _is_slip(one: str, other: str, long: bool) -> bool:
    if is_number(one) or is_number(other) or OSA.distance(one, other, score_cutoff=1) > 1:
        return False
    if one[0] != other[0] and not long and min(len(one), len(other)) < LONG_WORD:
        return False
    return max(len(one), len(other)) >= SLIP_WORD or _is_garbled(one, other)


def _is_garbled(one: str, other: str) -> bool:
    """Two letters swapped or a lone vowel dropped, which seldom makes another word: "Matirx", "Matrx"."""
    short, long = sorted((one, other), key=len)
    dropped = (long[: vowel.start()] + long[vowel.end() :] for vowel in _LONE_VOWEL.finditer(long))
    return len(short) > 2 and (sorted(short) == sorted(long) or short in dropped)
