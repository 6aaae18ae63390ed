"""One field's values, grouped so that each way of spelling them is looked at once."""

import re
from collections import Counter
from dataclasses import dataclass

#: A longer text is never a typed value; `local:within` has the same bound.
LONGEST = 80

_ONES = bytes.maketrans(b"23456789", b"11111111")
_DIGIT = re.compile("[0-9]")
_OTHER_DIGITS = "０１２３４５６７８９٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९，．٬٫"
_OTHER_DIGIT = re.compile(f"[{_OTHER_DIGITS}]")
_TO_ASCII = str.maketrans(_OTHER_DIGITS, "0123456789" * 4 + ",.,.")
_HINT_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
#: Marks of a missing value, which say nothing about the type of the others.
_BLANKS = frozenset(["", "n/a", "na", "n.a", "none", "null", "nan", "tba", "tbd", "unknown", "없음"])


@dataclass(frozen=True)
class Column:
    """The values that hold a digit and are short enough to be typed."""

    texts: list[str]
    #: For each of `texts`, the same with 1 for every digit but 0.
    shapes: list[str]
    counts: Counter[str]
    #: How many values there are, those of words alone included and marks of a missing value not.
    size: int
    #: How many different values are words alone.
    wordings: int
    language: str
    hint: str

    def is_most(self, count: int) -> bool:
        """Whether so many values are enough to give the field their type."""
        return count * 2 > self.size

    def hints_at(self, words: frozenset[str]) -> bool:
        """Whether the field's name or label has one of the lower-case `words`."""
        return has_word(self.hint, words)


def has_word(text: str, words: frozenset[str]) -> bool:
    """Whether `text`, split at anything but letters and at capitals, has one of the lower-case `words`."""
    return any(word.lower() in words for word in _HINT_WORD.findall(text))


def gather(texts: list[str], language: str, hint: str) -> Column | None:
    """The column of squeezed `texts`, or None unless most of them could be a number or a date."""
    if _OTHER_DIGIT.search("".join(texts)):
        texts = [text.translate(_TO_ASCII) for text in texts]
    numeric: list[str] = []
    words: list[str] = []
    for text in texts:
        (numeric if len(text) <= LONGEST and _DIGIT.search(text) else words).append(text)
    if not numeric:
        return None
    words = [text for text in words if text.lower().strip("-–—−?.*_/ ") not in _BLANKS]
    if len(words) >= len(numeric):
        return None
    shapes = "\n".join(numeric).encode(errors="replace").translate(_ONES).decode().split("\n")
    size = len(numeric) + len(words)
    return Column(numeric, shapes, Counter(shapes), size, len(set(words)), language, hint)
