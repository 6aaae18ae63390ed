"""Takes one text apart into a date, a time of day and the words around them."""

import re
from functools import lru_cache
from typing import NamedTuple

from xqmid import lazy
from xqmid.values import locales
from xqmid.values.spelling import ZONE
from xqmid.xquery import regex

#: The kinds of parts are Y for four digits, R for three, n for one or two, and M for a month's name.
#: For each run of them, the orders of day, month and year that it may be in.
ORDERS = {
    "Ynn": ("ymd",),
    "Rnn": ("ymd",),
    "YMn": ("ymd",),
    "nMY": ("dmy",),
    "MnY": ("mdy",),
    "nnY": ("dmy", "mdy"),
    "nnn": ("dmy", "mdy", "ymd"),
    "nMn": ("dmy", "ymd"),
    "Mnn": ("mdy",),
    "nM": ("dm",),
    "Mn": ("md",),
    "nn": ("dm", "md"),
}
#: The kind of a date that counts from the fetch, such as "2 days ago", "yesterday" or a time alone.
RELATIVE = "ago"
#: Words for the number one.
ONE = "an?|one|eine[mr]|une?|una|uma?"

_DAYS = {
    word.replace("_", " "): duration
    for duration, words in {
        "P0D": "today just_now now moments_ago a_moment_ago heute gerade_eben aujourd'hui aujourd’hui "
        "hoy hoje "
        "oggi vandaag idag dzisiaj dziś dnes bugün сегодня только_что сьогодні 오늘 방금 방금_전 今日 "
        "今天 刚刚",
        "P1D": "yesterday gestern hier ayer ontem ieri gisteren igår wczoraj včera dün вчера вчора 어제 "
        "昨日 昨天",
        "P2D": "vorgestern avant-hier anteayer позавчера 그제 一昨日 前天",
        "-P1D": "tomorrow morgen demain mañana amanhã domani jutro завтра 내일 明日 明天",
    }.items()
    for word in words.split()
}
#: English spans, as feeds shorten them too.
ENGLISH_SPANS = {
    word: duration
    for duration, words in {
        "PT1S": "s sec secs second seconds",
        "PT1M": "m min mins minute minutes",
        "PT1H": "h hr hrs hour hours",
        "P1D": "d day days",
        "P7D": "w wk wks week weeks",
        "P1M": "mo mos month months",
        "P1Y": "y yr yrs year years",
    }.items()
    for word in words.split()
}
_CLOCK = lazy.regex(
    r"(?:(?P<half2>오전|오후|午前|午後|上午|下午) ?)?(?<![0-9])(?<![0-9][.:])[0-9]{1,2}"
    r"(?:(?P<mark>:|h|시 ?|[時时]|\.(?=[0-9]{2} ?(?:uhr|"
    r"[ap]m)))[0-9]{2}(?![0-9])(?P<second>:[0-9]{2}(?:\.[0-9]+)?)?"
    r"|(?=(?:[-–][0-9]{1,2}(?::[0-9]{2})?)? ?[ap]\.?m\b| ?uhr|[시時](?! ?[간반間半])))"
    r"(?P<half> ?[ap]\.?m\.?(?![a-z]))?"
)
_ZONE = lazy.regex(ZONE.removesuffix("?") + "(?![^ ,)])")
_UNTIL = lazy.regex(
    r" ?(?:[-–—‑~]|to|bis|until) ?[0-9]{1,2}(?![0-9]{1,2}[./-])[^0-9]{0,2}(?:[0-9]{2})?[^0-9]{0,12}"
)
_ORDINAL = lazy.regex("(?:st|nd|rd|th|er|º|°)(?![a-z])")
_COUNTED = lazy.regex(rf"([^0-9]*?)(?:([0-9]{{1,3}}) ?|\b(?:{ONE}) )([^0-9]+?)([ ,.•·|)]*)")
_BOUNDARY = r"[^ 0-9.,/()|:\-]"


class Clock(NamedTuple):
    """How a time of day is spelt."""

    is_first: bool
    #: What stands before the minutes; empty for a full hour.
    mark: str
    has_early_half: bool
    has_zone: bool
    #: Whether an end follows that says am or pm, so that a start which does not is in doubt.
    needs_half: bool


class Layout(NamedTuple):
    """One date. Its words are expressions in which any weekday stands for another."""

    kinds: str
    #: The number of each part, a month's name too.
    numbers: tuple[int, ...]
    #: What stands between the parts; or the words for a span of time, and its duration.
    gaps: tuple[str, ...]
    lead: str
    #: What stands between the date and the time.
    join: str
    trail: str
    clock: Clock | None
    weekday: int | None = None
    has_ordinal: bool = False


@lru_cache(maxsize=8192)
def split_date(text: str, language: str) -> Layout | None:
    """The parts of a text in lower case, if it is a date in English or the language."""
    found = _CLOCK.search(text)
    if found is None:
        return _split_day(text, language)
    before, after = text[: found.start()], text[found.end() :]
    zone = _ZONE.match(after)
    if zone and zone["zone"][0] == "-" and ":" in zone["zone"] and not found["second"] and before[-1:] != "t":
        zone = None  # "10:00-12:00" is a span of time.
    after = after[zone.end() :] if zone else after
    until = _UNTIL.fullmatch(after)
    needs_half = bool(until and re.search(r"[ap]\.?m", after))
    clock = Clock(False, found["mark"] or "", bool(found["half2"]), bool(zone), needs_half)
    trail = " ?[^ 0-9]+ ?[0-9].*" if until else _spell(after, language)[0]
    if (until or not re.search("[0-9]", after)) and (day := _split_day(before, language)):
        return day._replace(join=day.trail, trail=trail, clock=clock)
    if re.search("[0-9]", before):
        return None
    if day := _split_day(after, language):
        return day._replace(
            lead=_spell(before, language)[0], join=day.lead, clock=clock._replace(is_first=True)
        )
    return None if before or after else Layout(RELATIVE, (), ("", "P0D"), "", "", "", clock)


def _split_day(text: str, language: str) -> Layout | None:
    text = re.sub(r"^((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])$", "\\1\0\\2\0\\3", text)
    months = locales.month_numbers(language)
    parts = list(_find_parts(language).finditer(text))
    # A weekday may be spelt like a month, as "mar" is in Spanish.
    if sum(part[0] in months for part in parts) == 2 and parts[0][0] in locales.weekday_numbers(language):
        del parts[0]
    kinds = "".join("M" if part[0] in months else " nnRY?"[min(len(part[0]), 5)] for part in parts)
    if kinds not in ORDERS:
        return _split_relative(text, language) if len(parts) < 2 else None
    ends = [0, *(end for part in parts for end in part.span()), len(text)]
    words = [text[start:end] for start, end in zip(ends[::2], ends[1::2], strict=True)]
    plain = [
        word[found.end() :] if n and (found := _ORDINAL.match(word)) else word for n, word in enumerate(words)
    ]
    (lead, first), (trail, last) = _spell(plain[0], language), _spell(plain[-1], language)
    if "M" in kinds:
        gaps = tuple(_spell(gap, language)[0] for gap in plain[1:-1])
    else:
        gaps = tuple(
            re.sub(r"^ | $", " ?", regex(gap.strip("\0"))) if gap != " " else gap for gap in plain[1:-1]
        )
    numbers = tuple(months.get(part[0]) or int(part[0]) for part in parts)
    return Layout(
        kinds, numbers, gaps, lead, "", trail, None, last if first is None else first, plain != words
    )


def _split_relative(text: str, language: str) -> Layout | None:
    def to_layout(numbers: tuple[int, ...], lead: str, words: str, duration: str, trail: str) -> Layout:
        before, after = _spell(lead, language)[0], _spell(trail, language)[0]
        return Layout(RELATIVE, numbers, (words, duration), before, "", after, None)

    if counted := _COUNTED.fullmatch(text):
        lead, _, words, trail = counted.groups()
        if duration := ENGLISH_SPANS.get(words.removesuffix(" ago").rstrip(".")):
            return to_layout((1,), lead, words, duration, trail)
        spans = locales.past_spans(language) if language[:2] not in ("", "en") else {}
        for (before, after), duration in spans.items():
            if after.replace(" ", "").rstrip(".") == words.replace(" ", "") and lead.strip().endswith(before):
                return to_layout((1,), lead, words, duration, trail)
    found = _find_named_day().fullmatch(text)
    return to_layout((), found[1], found[2], _DAYS[found[2]], found[3]) if found else None


def list_named_days(word: str) -> dict[str, str]:
    """Today and yesterday in English, or else the word alone, with how long ago each is."""
    return {each: _DAYS[each] for each in ("today", "yesterday", "just now", word) if each in _DAYS}


@lru_cache(maxsize=4096)
def _spell(words: str, language: str) -> tuple[str, int | None]:
    """An expression for words beside a date, and the weekday among them."""
    found = _find_weekday(language).search(words)
    pieces = [words[: found.start()], words[found.end() :]] if found else [words]
    spelt = ("[^0-9]+?" if found and " " in found[0] else "[^ 0-9]+?").join(
        re.sub(r"(?:[ ,]|\\\.)+", "[ .,]+", regex(piece)) for piece in pieces
    )
    return spelt, locales.weekday_numbers(language)[found[0]] if found else None


@lru_cache(maxsize=64)
def _find_parts(language: str) -> re.Pattern[str]:
    names = "|".join(map(re.escape, sorted(locales.month_numbers(language), key=len, reverse=True)))
    return re.compile(f"[0-9]+|(?<!{_BOUNDARY})(?:{names})(?!{_BOUNDARY})")


@lru_cache(maxsize=64)
def _find_weekday(language: str) -> re.Pattern[str]:
    """In East Asian scripts, a weekday of one character stands in brackets; a longer one needs no space."""
    spelt = (
        f"(?<=[(（]){name}" if len(name) == 1 else name if name >= "\u0e00" else rf"(?<!\w){name}(?!\w)"
        for name in map(re.escape, sorted(locales.weekday_numbers(language), key=len, reverse=True))
    )
    return re.compile("|".join(spelt))


@lru_cache(maxsize=1)
def _find_named_day() -> re.Pattern[str]:
    words = "|".join(sorted(_DAYS, key=len, reverse=True))
    return re.compile(rf"((?:[^\W\d]+:? ){{0,2}}?)({words})((?:,? [^ 0-9]{{0,5}})?[ ,]*)")
