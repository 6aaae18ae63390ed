"""Turns a value into words that case, accents, punctuation and the spelling of numbers do not change."""

import html
import re
import unicodedata
from collections.abc import Mapping

_CARDINALS = "one two three four five six seven eight nine ten eleven twelve"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ROMAN_NUMBERS = {
    tens + ones: str(10 * t + n)
    for t, tens in enumerate(["", "x", "xx", "xxx", "xl", "l", "lx", "lxx"])
    for n, ones in enumerate(["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"])
}
_NUMBERS = {word: str(n) for series in (_CARDINALS, _ORDINALS) for n, word in enumerate(series.split(), 1)}
_NUMBERS |= {
    word: n for word, n in _ROMAN_NUMBERS.items() if len(word) > 1 and word not in ("xl", "li", "lx")
}
#: Words that only announce a number. After one, a lone I, V or X is a number too.
COUNTERS = frozenset({"part", "pt", "vol", "volume", "chapter", "episode", "season", "book", "no"})
#: What pages show in place of a value.
_NO_VALUE = frozenset({"n/a", "null", "tba", "tbd"})

_UNACCENTED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "&": " and "}
_REFERENCE = re.compile(r"&#?\w+;")
_DRESSED_NUMBER = re.compile(r"(?<=\d)(?:,(?=\d{3}(?!\d))|(?:st|nd|rd|th|\.0+)(?![\w.]))")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
# "C++", "C#" and "S21+" are other things than "C" and "S21".
_WORD = re.compile(r"\d+(?:\.\d+)*|[^\d\s.,+#]+|(?<=\w)[+#]+(?![\w+#])")


class _Folding(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first met."""

    def __missing__(self, point: int) -> str:
        letter = chr(point)
        category = unicodedata.category(letter)
        if letter in _UNACCENTED:
            folded = _UNACCENTED[letter]
        elif letter in "'’`ʼ™®©" or category == "Cf" or 0x300 <= point < 0x370:
            folded = ""
        elif category == "Nd":
            folded = str(unicodedata.digit(letter))
        elif (plain := unicodedata.normalize("NFKD", letter.casefold())) != letter:
            folded = plain.translate(self)
        else:
            folded = letter if category[0] in "LMN" or letter in ".,+#" else " "
        self[point] = folded
        return folded


_FOLDING = _Folding()


def text_of(value: object) -> str:
    """Any value of a record as text; empty where there is none."""
    if isinstance(value, str):
        return "" if value.strip().lower() in _NO_VALUE else value.strip()
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return "; ".join(filter(None, map(text_of, value)))
    return "" if value is None or value != value else str(value)


def split_runs(text: str) -> list[str]:
    """The runs of letters and of digits. Hangul is taken apart, so that a slip in it is one letter."""
    if "&" in text:
        text = _REFERENCE.sub(lambda found: html.unescape(found[0]), text)
    return _WORD.findall(_DECIMAL_COMMA.sub(".", _DRESSED_NUMBER.sub("", text.translate(_FOLDING))))


def normalize_numbers(spelling: list[str]) -> list[str]:
    """The same words with "II", "two", "second" and "02" all as "2"."""
    found: list[str] = []
    for word in spelling:
        if word.isdigit():
            found.append(word.lstrip("0") or "0")
        elif word in _ROMAN_NUMBERS and found and found[-1] in COUNTERS:
            found.append(_ROMAN_NUMBERS[word])
        else:
            found.append(_NUMBERS.get(word, word))
    return found


def words(text: str) -> list[str]:
    """The words of a text, as they are compared."""
    return normalize_numbers(split_runs(text))


def is_number(word: str) -> bool:
    return word[0].isdigit()


def is_latin(text: str) -> bool:
    """Whether no letter is of another script. Texts in two scripts can neither agree nor disagree."""
    return text.isascii() or not any(letter.isalpha() and letter > "\u036f" for letter in text)
