"""One field's values, with all that is known of the field and of its site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from urllib.parse import urlsplit

from xqmid.page import Page
from xqmid.values import vocabulary
from xqmid.values.currencies import find_stated_currencies

#: A longer text is never a typed value.
LONGEST = 80
#: Other scripts' digits from 0 to 9, then their grouping and decimal marks.
_OTHER_DIGITS = (
    "０１２３４５６７８９，．",
    "٠١٢٣٤٥٦٧٨٩٬٫",
    "۰۱۲۳۴۵۶۷۸۹٬٫",
    "०१२३४५६७८९",
    "০১২৩৪৫৬৭৮৯",
    "๐๑๒๓๔๕๖๗๘๙",
)
_ASCII = {
    other: plain for script in _OTHER_DIGITS for other, plain in zip(script, "0123456789,.", strict=False)
}
ALL_DIGITS = "".join(_ASCII)

_DIGIT = re.compile("[0-9]")
_HINT_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
#: Marks of a missing value, which say nothing about the type of the others.
_BLANKS = frozenset(["", "n/a", "na", "n.a", "none", "null", "nan", "tba", "tbd", "unknown", "없음"])
#: Countries' domains that the whole world uses.
_GENERIC_DOMAINS = vocabulary.words("ai am cc co eu fm gg io la ly me nu sh so to tv vc ws")


@dataclass(frozen=True)
class Site:
    """What the pages say that bears on all their values."""

    #: A language tag in lower case.
    language: str = ""
    pages: Sequence[Page] = ()
    #: "dmy" or "mdy", if one of the fields proves it.
    order: str = ""
    #: The decimal mark, if the language is unknown and one of the fields proves it.
    mark: str = ""
    #: The roles of all the fields.
    roles: frozenset[str] = frozenset()

    @cached_property
    def locale(self) -> str:
        """The language with the country of the site's domain, which templates cannot leave behind."""
        host = urlsplit(self.pages[0].url or "").hostname if self.pages else None
        country = (host or "").rpartition(".")[2].replace("uk", "gb")
        if len(country) != 2 or not country.isalpha() or country in _GENERIC_DOMAINS:
            return self.language
        return f"{self.language.partition('-')[0] or 'en'}-{country}"

    @cached_property
    def currencies(self) -> frozenset[str]:
        return frozenset().union(*map(find_stated_currencies, self.pages))

    @property
    def fetched(self) -> datetime | None:
        return self.pages[0].fetched_at if self.pages else None


@dataclass
class Column:
    """A field's squeezed values, in the page's order."""

    values: list[str]
    site: Site = Site()
    #: The field's name and label.
    hint: str = ""
    role: str = ""
    #: Whether the values are class names.
    drawn: bool = False
    #: The type, unit and order of day and month that the user asks for, if any.
    wanted: str = ""
    unit: str = ""
    order: str = ""
    #: What a person should look at, as ends of sentences. NAME stands for the field's name.
    doubts: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        used = set("".join(value for value in self.values if not value.isascii()))
        #: The digits of other scripts that the values have.
        self.digits = "".join(script for script in _OTHER_DIGITS if not used.isdisjoint(script))
        table = str.maketrans(self.digits, to_ascii(self.digits))
        texts = [value.translate(table) for value in self.values] if table else self.values
        #: The values in ASCII digits, less marks of a missing value.
        self.texts = [text for text in texts if text.lower().strip("-–—−?.*_/ ") not in _BLANKS]
        #: Those of them that hold a digit and are short enough to be typed.
        self.numeric = [text for text in self.texts if len(text) <= LONGEST and _DIGIT.search(text)]

    def is_most(self, count: int) -> bool:
        """Whether so many values are enough to give the field their type."""
        return count * 2 > len(self.texts)

    def hints_at(self, words: frozenset[str]) -> bool:
        """Whether the field's name or label has one of the lower-case `words`."""
        return has_word(self.hint, words)


def to_ascii(digits: str) -> str:
    """The ASCII digits and marks for those of other scripts."""
    return "".join(_ASCII[each] for each in digits)


def has_word(text: str, words: frozenset[str]) -> bool:
    """Whether `text`, split at anything but letters and at capitals, has one of the lower-case `words`."""
    return any(word.lower() in words for word in _HINT_WORD.findall(text))
