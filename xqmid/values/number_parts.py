"""Takes one text apart into its number, its currency or unit, and the words around them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from xqmid import lazy
from xqmid.values.currencies import find_currency
from xqmid.values.spelling import LOCAL_PRICES, RAISED, RANGE_MARK
from xqmid.values.units import Unit, find_scale, find_unit

#: What the field holds, which settles whether the m of "5m" is million, minutes or metres.
Subject = Literal["count", "money", "time", ""]

#: No sign, unit or scaling word is longer, spaces included.
_LONGEST_WORD = 12
_DIGITS = r"[0-9](?:[.,'’]?[0-9]| (?=[0-9]{2,3}(?![0-9])))*"
_NUMBER = lazy.regex(rf"({_DIGITS})([.,]? ?[{RAISED}]{{2}}(?![{RAISED}]))?")
#: "Of 5 stars", in languages that say it first.
_OUT_OF = lazy.regex(r"[^0-9]*(?:5|10) ?(?:つ星のうち|점 만점에|개 중)")
_RANGE = lazy.regex(rf" ?{RANGE_MARK} ?([^0-9 -]{{0,4}}) ?({_DIGITS})")
_NEXT_NUMBER = lazy.regex(rf" ?({_DIGITS})")
_SCALED_UNIT = lazy.regex("([\u3040-\ud7a3] ?|T(?=km)|[^ ]+ )(.+)")
_IN_A_WORD = lazy.regex("[A-Za-zÀ-ɏЀ-ӿ]{2}|[A-Za-z][0-9²³]")
#: These are units only where no word follows, as one does in "5 in stock".
_ALSO_WORDS = lazy.regex(r"(?:in|[tsld]|ac|mi|ha) [^\W\dx]")


class NumberParts(NamedTuple):
    lead: str
    #: The currency's sign on both sides of "#".
    sign: str
    #: Each number, of a range or a sum such as "2h 8m" too.
    numbers: tuple[str, ...]
    #: The unit or scaling word of each number, or an empty one.
    factors: tuple[str, ...]
    trail: str
    raised: bool
    ranged: bool


@lru_cache(maxsize=8192)
def split_number(text: str, language: str, subject: Subject) -> NumberParts | None:
    """The parts around the text's first number."""
    skipped = _OUT_OF.match(text)
    number = _NUMBER.search(text, skipped.end() if skipped else 0)
    if number is None:
        return None
    lead, before = _split_lead(text[: number.start()], language, subject)
    factor, after, rest = _split_trail(text[number.end() :], before, language, subject)
    numbers, factors, ranged = [number[1]], [factor], False
    if rest and (upper := _RANGE.match(rest)) and upper[1] in ("", before):
        second, sign, left = _split_trail(rest[upper.end() :], before, language, subject)
        if (
            not left.lstrip().startswith("%")
            and (second == "%") >= (factor == "%")
            and not (second == "%" and before + after)
        ):
            numbers, factors = [*numbers, upper[2]], [factor, second]
            after, rest, ranged = after or sign, left, True
    elif factor and not after and (minor := _NEXT_NUMBER.match(rest)):
        second, sign, left = _split_trail(rest[minor.end() :], before, language, subject)
        if second != factor and (second or factor in "만万萬"):
            numbers, factors, after, rest = [*numbers, minor[1]], [factor, second], sign, left
    return NumberParts(
        lead, f"{before}#{after}", tuple(numbers), tuple(factors), rest, bool(number[2]), ranged
    )


def is_cut_short(part: str, whole: str) -> bool:
    """Whether a number lacks its line's minus, scaling word, cents or upper end, or the 3 of "3/9"."""
    lead, found, _ = whole.partition(part)
    ours, theirs = split_number(part, "", "money"), split_number(whole, "", "money")
    if found and re.fullmatch("[^0-9]*[0-9]+/", lead):
        return True
    if not (found and ours and theirs) or re.search("[0-9]", lead):
        return False
    if any(re.search(each, whole) and not re.search(each, part) for each, _ in LOCAL_PRICES):
        return True
    is_continued = ours.factors != theirs.factors and (ours.sign != "#" or not theirs.ranged)
    return ours.numbers[0] == theirs.numbers[0] and (is_continued or bool(re.search("(^|[ :])[-−–]$", lead)))


@lru_cache(maxsize=1024)
def read_factor(word: str, language: str, subject: Subject) -> Unit | int | None:
    """The unit or the scale that a word after a number stands for."""
    if subject == "time" and word in ("m", "M"):
        return find_unit("min")
    if subject in ("count", "money"):
        return (word == "%" and find_unit(word)) or find_scale(word, language)
    if word == "B" or not (unit := find_unit(word)):
        return find_scale(word, language)
    return unit


def read_scaled_unit(word: str, language: str, subject: Subject) -> tuple[int, Unit | None] | None:
    """The scale and the unit of a word, which may have both, as "만km" and "k miles" have."""
    found = read_factor(word, language, subject)
    if found is None and (both := _SCALED_UNIT.fullmatch(word)):
        scale = 1000 if both[1] == "T" else find_scale(both[1].strip(), language)
        unit = read_factor(both[2], language, subject)
        return (scale, unit) if scale and isinstance(unit, Unit) else None
    return None if found is None else (1, found) if isinstance(found, Unit) else (found, None)


@lru_cache(maxsize=1024)
def _split_lead(text: str, language: str, subject: Subject) -> tuple[str, str]:
    """The words before a number, and the currency's sign."""
    text = re.sub(r"(?<![^\W\d])[-+−–]$", "", text)
    bare = text.rstrip()
    for start in range(max(0, len(bare) - _LONGEST_WORD), len(bare)):
        if not (start and _IN_A_WORD.match(bare, start - 1)) and _is_sign(bare[start:], language, subject):
            return re.sub(r"(?<![^ :(])[-+−–]$", "", bare[:start]), bare[start:]
    return text, ""


@lru_cache(maxsize=4096)
def _split_trail(text: str, before: str, language: str, subject: Subject) -> tuple[str, str, str]:
    """The unit or scaling word after a number, the currency's sign, and the rest."""
    factor = ""
    for word, rest in () if _ALSO_WORDS.match(text.lstrip()) and subject != "time" else _starts(text):
        if read_scaled_unit(word, language, "money" if before else subject):
            factor, text = word, rest
            break
    for word, rest in _starts(text):
        if _is_sign(word.removeprefix("(").removesuffix(")") if word[0] == "(" else word, language, subject):
            return factor, word, rest
    return factor, "", text


def _starts(text: str) -> Iterator[tuple[str, str]]:
    """Each start of the text that ends with a word, the longest first, and what follows it."""
    bare = text.lstrip()
    for end in range(min(len(bare), _LONGEST_WORD), 0, -1):
        is_whole = not _IN_A_WORD.match(bare, end - 1) or re.match(
            r"[a-zA-Z][0-9]+ ?[a-zA-Z]", bare[end - 1 :]
        )
        if is_whole and bare[end - 1] != " ":
            yield bare[:end], bare[end:]


def _is_sign(word: str, language: str, subject: Subject) -> bool:
    return (
        word[0] != " " and find_currency(word.replace(" ", ""), language, subject == "money") is not None
        if word
        else False
    )
