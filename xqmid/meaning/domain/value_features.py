"""What the recogniser counts in a value: its kind, its shape, its length and its words."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from xqmid.meaning.domain.entity import words
from xqmid.values.shapes import AGO, DAY, PHONE, PLACE, STREET

_MONTH = r"(?i:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}\.?"
#: Whole dates, and months with their year.
_DATE = (
    rf"(?<![\d-])(?:{DAY}|{AGO})(?!\d)|\b{_MONTH},? \d{{4}}|\d\d?\.? [^\W\d]{{3,10}},? (?:19|20)\d\d"
    r"|(?<![\d-])(?:19|20)\d\d ?[-./년年] ?\d\d?(?!\d)"
)
_CURRENCY = r"(?:[$€£¥₩₽₹]|USD|EUR|GBP|KRW|원|円|元|руб\.?)"
_AMOUNT = r"\d[\d.,⁰¹²³⁴⁵⁶⁷⁸⁹ ]*\*?"
_NAME = r"(?:[^\W\d_a-zа-я][^\W\d_]*[.'’-]?){1,3}"
#: The first that matches a whole value is its kind.
_KINDS = {
    "url": r"(?i:(?:https?://|www\.)\S+|[\w.-]+\.(?:com|org|net|edu|gov)(?:/\S*)?)",
    "email": r"\S+@\S+\.\w+",
    "money": rf"[A-Z]{{0,3}} ?{_CURRENCY} ?{_AMOUNT}(?:[-–] ?{_CURRENCY}{_AMOUNT})?|{_AMOUNT}{_CURRENCY}",
    "isbn": r"97[89](?:[- ]?\d){10}",
    "phone": rf"{PHONE}(?: ?(?:x|ext\.?) ?\d+)?",
    "date": rf"(?:.{{0,12}}?|\d\d?:\d\d.{{0,20}}?)(?:{_DATE})(?! by ).{{0,20}}"
    rf"|{_MONTH} \d\d?|[Tt]oday|[Yy]esterday",
    "year": r"\(?(?:19|20)\d\d(?: ?г\.?|[년年])?\)?",
    "feet": r"[4-7](?:-|['’′] ?| ?ft\.? ?)\d\d?(?:[\"”″]|''| ?in\.?)?",
    "rank": r"(?:#|No\.) ?\d+",
    "number": r"\d[\d.,]*",
    "numbers": r"[\W\d]+",
    "place": PLACE,
    "street": STREET,
    "measure": r"\d[\d.,]* ?[^\d\s]{1,8}(?:[ (/]*\d[\d.,]* ?[^\d\s]{0,8}){0,3}",
    "name": rf"{_NAME}(?: (?:van|von|de|del|da|la))?(?: {_NAME}){{1,2}}",
    "word": r"[^\W\d_]+",
    "prose": r".{160,}",
    "sentence": r"\S+(?: \S+){5,}[.!。]",
    "code": r"\S*\d\S*",
    "phrase with digits": r".*\d.*",
}
_KIND = re.compile("|".join(f"({pattern})" for pattern in _KINDS.values()))
_KIND_NAMES = list(_KINDS)
_LENGTHS = (3, 8, 18, 36, 80, 200)
#: No more of a value than this tells anything.
_READ_CHARACTERS = 240
_SHAPE_CHARACTERS = 10
_COUNTED_WORDS = 12


@lru_cache(maxsize=8192)
def _features(value: str) -> tuple[str, ...]:
    kind = _KIND.fullmatch(value)
    spoken = dict.fromkeys(word for word in words(value) if not word.isdigit())
    return (
        f"kind:{_KIND_NAMES[kind.lastindex - 1] if kind and kind.lastindex else 'phrase'}",
        f"shape:{_shape(value)}",
        f"length:{sum(len(value) > limit for limit in _LENGTHS)}",
        *(f"word:{word}" for word in list(spoken)[:_COUNTED_WORDS]),
    )


def features(value: str) -> tuple[str, ...]:
    """The value's kind, shape and length, then its words."""
    return _features(value[:_READ_CHARACTERS])


def count(values: Iterable[str]) -> dict[str, int]:
    """In how many of the values each feature is found."""
    return dict(sorted(Counter(feature for value in values for feature in features(value)).items()))


def _shape(value: str) -> str:
    """Such as `Aa 9, 9` for "March 4, 2015". Letters of a script without case are `x`."""
    marks = (
        "9"
        if char.isdigit()
        else "A"
        if char.isupper()
        else "a"
        if char.islower()
        else "x"
        if char.isalpha()
        else char
        for char in value[: 6 * _SHAPE_CHARACTERS]
    )
    return re.sub(r"(.)\1+", r"\1", "".join(marks))[:_SHAPE_CHARACTERS]
