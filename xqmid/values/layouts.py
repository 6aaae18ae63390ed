"""Where the parts of a date stand in a text. `local:day` and `local:clock` read all that is accepted here."""

import re
from dataclasses import dataclass
from functools import lru_cache

from xqmid.values import locales
from xqmid.values.locales import ENGLISH_MONTHS
from xqmid.values.vocabulary import words

_ENGLISH_WORDS = words(
    "mon monday tue tues tuesday wed wednesday thu thur thurs thursday fri friday sat saturday sun sunday "
    "st nd rd th of the at t"
)
#: Kinds of parts that show their order by themselves.
PLAIN_ORDERS = {"Ynn": "ymd", "YMn": "ymd", "nMY": "dmy", "MnY": "mdy"}
#: Kinds of parts whose order the values must settle.
OPEN_ORDERS = {"nnY": ("dmy", "mdy"), "nnn": ("dmy", "mdy", "ymd"), "nMn": ("dmy", "ymd"), "Mnn": ("mdy",)}

#: Ordinal endings and words before a time, which the locale data lacks.
_JOINING_WORDS = {
    "de": "um uhr den",
    "fr": "er à le",
    "es": "º ° a las la el del",
    "pt": "º ° às",
    "it": "º ° alle ore",
    "nl": "om uur",
    "ru": "в года",
    "uk": "о року",
    "pl": "o r",
    "sv": "kl den",
    "da": "kl den",
    "nb": "kl",
    "no": "kl",
    "fi": "klo",
}
_COLON_TIMES = [
    (re.compile("([0-9])(h|시 ?|[時时])([0-9]{2})[분分]?"), r"\1:\3"),
    (re.compile(r" ([0-9]{1,2})\.([0-9]{2}) ?(uhr|[ap]m)"), r" \1:\2 \3"),
    (re.compile(r" ([0-9]{1,2}) ?([ap]\.?m)"), r" \1:00\2"),
    (re.compile("(오전|午前|上午|오후|午後|下午) ?([0-9:]+)"), r" \2pm"),
]
_CLOCK = re.compile(
    r"(?<![0-9])[0-9]{1,2}:[0-9]{2}(?P<seconds>:[0-9]{2}[.0-9]{0,10})?( ?[ap]\.?m\.?)?"
    r" ?(?P<zone>(utc|gmt)?[+-][0-9:]+|z|utc|gmt|[ecmp][sd]t|ces?t|[jkbi]st|[ecmp]t|)(?![^ ,)])"
)
_SPAN = re.compile("-(?!.*[0-9]{3})")
_TOKEN = re.compile("[0-9]+|[^0-9 .,/–()|·@、،-]+")
_NUMBER = re.compile("[0-9]+")
#: A date in any language, once its time is cut out: a few words, then the parts close together.
_DATE_LIKE = re.compile(
    r"[^0-9$€£%]{0,40}("
    r"[01]{4}[^0-9]{1,12}[01]{1,2}([^0-9]{1,4}[01]{1,2})?"
    r"|[01]{1,2}([^0-9]{1,9}[01]{1,2})?[^0-9]{1,22}([01]{4}|[01]{2})"
    r")[^0-9$€£%]{0,16}"
)
_LETTERS = re.compile("[^ -@]{2}")


@dataclass(frozen=True)
class Layout:
    """What all the dates of one shape have in common."""

    #: For each part: Y for four digits, n for one or two, M for a month's name.
    kinds: str
    #: The mark between the parts; a space unless it is one and the same.
    between: str
    timed: bool
    #: How many runs of digits, those of a time, stand before the date's.
    skipped: int

    def parts(self, text: str) -> list[int]:
        """The three parts of a text of this shape, in its order, with 1 for a month's name."""
        numbers = _NUMBER.findall(text)[self.skipped :]
        if "M" in self.kinds:
            numbers.insert(self.kinds.index("M"), "1")
        return [int(number) for number in numbers[:3]]


def is_month(word: str, language: str) -> bool:
    """Whether the lower-case `word` names a month in English or the language."""
    return word in _known_words("" if language[:2] == "en" else language)[0]


@lru_cache(maxsize=4096)
def could_be_date(shape: str) -> bool:
    """A check that needs no locale data, so that other text does not have it loaded."""
    text = _without_clock(shape)[0]
    if _DATE_LIKE.fullmatch(text) is None:
        return False
    numbers = _NUMBER.findall(text)
    if len(numbers) == 3:
        return True
    # With a month's name, a short year is safe only in such as 4-Mar-15.
    return bool(_LETTERS.search(text)) and (4 in map(len, numbers) or " " not in text.strip())


@lru_cache(maxsize=4096)
def layout(shape: str, language: str) -> Layout | None:
    """How the shape reads as a date in English and the language, if it does."""
    text, timed, time_first = _without_clock(shape)
    months, idle = _known_words(language)
    tokens = _TOKEN.findall(text)
    parts = [token for token in tokens if token in months or token not in idle]
    # A weekday may be spelt like a month, as "mar" is in Spanish.
    if len(parts) == 4 and parts[0] in idle:
        del parts[0]
    kinds = "".join("M" if part in months else _kind(part) for part in parts)
    if kinds not in PLAIN_ORDERS and kinds not in OPEN_ORDERS:
        return None
    between = next((mark for mark in "./-" if mark.join(parts) in text.replace(" ", "")), " ")
    skipped = len(_NUMBER.findall(shape)) - len(_NUMBER.findall(text)) if time_first else 0
    return Layout(kinds, between, timed, skipped)


def _kind(part: str) -> str:
    return {1: "n", 2: "n", 4: "Y"}.get(len(part), "?") if _NUMBER.match(part) else "?"


@lru_cache(maxsize=256)
def _known_words(language: str) -> tuple[frozenset[str], frozenset[str]]:
    """The month names, and the other words, that a date may hold in the language or in English."""
    if not language:
        return ENGLISH_MONTHS, _ENGLISH_WORDS
    months = ENGLISH_MONTHS.union(*locales.month_names(language))
    joining = _JOINING_WORDS.get(language[:2], "").split()
    return months, _ENGLISH_WORDS.union(joining, locales.date_words(language))


def idle_words(language: str) -> frozenset[str]:
    """The words, besides the English ones, that may stand in a date of the language and add nothing to it."""
    return _known_words(language)[1] - _ENGLISH_WORDS


@lru_cache(maxsize=4096)
def _without_clock(shape: str) -> tuple[str, bool, bool]:
    """The shape in lower case less its time of day; whether it had one; and whether that came first."""
    text = shape.lower()
    for spelling, plain in _COLON_TIMES:
        text = spelling.sub(plain, text)
    clock = _CLOCK.search(text)
    if clock is None:
        return text, False, False
    before, after = text[: clock.start()], text[clock.end() :]
    span = _SPAN.match(clock["zone"]) and not (clock["seconds"] or before.endswith("t"))
    return f"{before} {after}", not span, not _NUMBER.search(before)
