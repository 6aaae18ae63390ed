"""Dates, with or without a time of day. `local:day` and `local:clock` read what is accepted here."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from xqmid.meaning.types import locales, vocabulary
from xqmid.meaning.types.column import Column
from xqmid.pattern import ValueType

#: Tried in turn when neither English nor the page's language has the words.
_COMMON_LANGUAGES = "de fr es pt it nl ru pl tr ko ja zh sv da cs id uk vi".split()
#: A field is of dates and times if this share has a time. Otherwise the times stay in the text.
_TIMED_SHARE = 0.8
#: Two-digit years up to this are of the present century.
_LAST_SHORT_YEAR = 39

_ENGLISH_MONTHS = frozenset(
    "jan january feb february mar march apr april may jun june jul july aug august sep sept september "
    "oct october nov november dec december".split()
)
_ENGLISH_WORDS = frozenset(
    "mon monday tue tues tuesday wed wednesday thu thur thurs thursday fri friday sat saturday sun sunday "
    "st nd rd th of the at t".split()
)
#: Ordinal endings and words before a time, which the locale data lacks.
_JOINING_WORDS = frozenset("er º ° um uhr à a às las la alle ore om kl klo в о o г года del den le".split())

_COLON_TIMES = [
    (re.compile("([0-9])(h|시 ?|[時时])([0-9]{2})[분分]?"), r"\1:\3"),
    (re.compile(r" ([0-9]{1,2})\.([0-9]{2}) ?(uhr|[ap]m)"), r" \1:\2 \3"),
    (re.compile(r" ([0-9]{1,2}) ?([ap]\.?m)"), r" \1:00\2"),
]
_CLOCK = re.compile(
    r"(?:오전|오후|午前|午後|上午|下午)? ?(?<![0-9:])[0-9]{1,2}:[0-9]{2}(?P<seconds>:[0-9]{2}(?:\.[0-9]{1,9})?)?"
    r"(?: ?[ap]\.?m\.?)?(?: ?(?P<base>utc|gmt)?(?P<sign>[+-])[0-9]{1,2}:?(?:[0-9]{2})?"
    r"| ?(?:z|utc|gmt|[ecmp][sd]t|ces?t|[jk]st|[bi]st|[ecmp]t))?(?![^ ,)])"
)
_TOKEN = re.compile("[0-9]+|[^0-9 .,/–()|·@、،-]+")
_NUMBER = re.compile("[0-9]+")
_TWO_NUMBERS = re.compile("[0-9]{4}[^0-9]+[0-9]|[0-9][^0-9]+[0-9]{2}")
_LEAD = re.compile(r"(?:[^\W\d_]+:? ){1,3}")
_PLAIN_ORDERS = {"Ynn": "ymd", "YMn": "ymd", "nMY": "dmy", "MnY": "mdy"}
_OPEN_ORDERS = {"nnY": ("dmy", "mdy"), "nnn": ("dmy", "mdy", "ymd"), "nMn": ("dmy", "ymd"), "Mnn": ("mdy",)}


@dataclass(frozen=True)
class _Layout:
    """Where a date's parts stand in all the texts of one shape."""

    #: For each part: Y for four digits, n for one or two, M for a month's name.
    kinds: str
    #: Which of the text's runs of digits each part is; -1 for a name.
    places: tuple[int, ...]
    #: The mark between the parts; a space unless it is one and the same.
    between: str
    timed: bool
    #: The words in it that English does not have.
    foreign: frozenset[str]


def is_month(word: str, language: str) -> bool:
    """Whether the lower-case `word` names a month in English or the language."""
    return word in _ENGLISH_MONTHS or (language[:2] not in ("", "en") and word in _words(language)[0])


def infer_date(column: Column) -> ValueType | None:
    """The date or dateTime type of the column, if it has one."""
    shapes = [shape for shape in column.counts if _TWO_NUMBERS.search(shape) and _could_be_date(shape)]
    if not column.is_most(sum(column.counts[shape] for shape in shapes)):
        return None
    for language in _languages(column.language):
        for lead in _leads(shapes, column):
            layouts = {
                shape: layout for shape in shapes if (layout := _layout(shape.removeprefix(lead), language))
            }
            if column.is_most(sum(column.counts[shape] for shape in layouts)):
                return _settled(column, _widened(layouts, shapes, lead, language, column), lead)
    return None


def _widened(
    layouts: dict[str, _Layout], shapes: list[str], lead: str, language: str, column: Column
) -> tuple[dict[str, _Layout], str]:
    """The layouts in the language that reads the most: April is English and German alike."""
    best = layouts, language
    for other in _languages(column.language):
        if len(best[0]) == len(shapes):
            break
        found = {shape: layout for shape in shapes if (layout := _layout(shape.removeprefix(lead), other))}
        if len(found) > len(best[0]):
            best = found, other
    return best


@lru_cache(maxsize=4096)
def _could_be_date(shape: str) -> bool:
    """A check that needs no locale data, so that other text never has it loaded."""
    tokens = _TOKEN.findall(_without_clock(shape.lower())[0])
    numbers = [token for token in tokens if token.isdigit()]
    sizes = sorted(map(len, numbers))
    if len(tokens) < 3 or len(sizes) not in (2, 3) or sizes[-2] > 2 or sizes[-1] not in (2, 4):
        return False
    first, last = tokens.index(numbers[0]), len(tokens) - 1 - tokens[::-1].index(numbers[-1])
    return (
        first <= 5 and last - first <= 5 and len(tokens) - last <= 4 and not any(s in shape for s in "$€£%")
    )


def _languages(declared: str) -> Iterator[str]:
    """The languages to try; the empty one is English alone."""
    own = "" if declared[:2] == "en" else declared
    yield ""
    if own:
        yield own
    yield from _COMMON_LANGUAGES


def _leads(shapes: list[str], column: Column) -> Iterator[str]:
    """No words, then ever more of those that start every value, as "Posted on" may."""
    yield ""
    lead = _LEAD.match(shapes[0])
    if lead is None or column.hints_at(vocabulary.NAMES):
        return
    for space in re.finditer(" ", lead[0]):
        words = lead[0][: space.end()]
        if column.is_most(sum(column.counts[shape] for shape in shapes if shape.startswith(words))):
            yield words


@lru_cache(maxsize=256)
def _words(language: str) -> tuple[frozenset[str], frozenset[str]]:
    """The month names, and the other words, that a date may hold in the language or in English."""
    if not language:
        return _ENGLISH_MONTHS, _ENGLISH_WORDS
    months = _ENGLISH_MONTHS.union(*locales.month_names(language))
    return months, _ENGLISH_WORDS | _JOINING_WORDS | locales.date_words(language)


@lru_cache(maxsize=4096)
def _without_clock(text: str) -> tuple[str, bool, bool]:
    """The text less its time of day; whether it had a sound one; and whether that came before the date."""
    for spelling, plain in _COLON_TIMES:
        text = spelling.sub(plain, text)
    clock = _CLOCK.search(text)
    if clock is None:
        return text, False, False
    before, after = text[: clock.start()], text[clock.end() :]
    span = clock["sign"] == "-" and not (clock["seconds"] or clock["base"] or before.endswith("t"))
    return f"{before} {after}", not span, False


@lru_cache(maxsize=4096)
def _layout(shape: str, language: str) -> _Layout | None:
    text, timed, _ = _without_clock(shape.lower())
    months, idle = _words(language)
    tokens = _TOKEN.findall(text)
    parts = [token for token in tokens if token in months or token not in idle]
    if len(parts) == 4 and parts[0] in idle:
        del parts[0]
    if len(parts) != 3:
        return None
    kinds = "".join(
        "M" if p in months else "nn?Y?"[min(len(p), 5) - 1] if _NUMBER.match(p) else "?" for p in parts
    )
    if kinds not in _PLAIN_ORDERS and kinds not in _OPEN_ORDERS:
        return None
    between = next((mark for mark in "./-" if mark.join(parts) in text.replace(" ", "")), " ")
    foreign = {t for t in tokens if not _NUMBER.match(t)} - _ENGLISH_MONTHS - _ENGLISH_WORDS
    return _Layout(kinds, (), between, timed, frozenset(foreign))


def _settled(column: Column, found: tuple[dict[str, _Layout], str], lead: str) -> ValueType | None:
    layouts, language = found
    dated = [
        (text, layouts[shape])
        for text, shape in zip(column.texts, column.shapes, strict=True)
        if shape in layouts
    ]
    numbers = [(_numbers(text, layout), layout) for text, layout in dated]
    plain = [(parts, layout) for parts, layout in numbers if layout.kinds in _PLAIN_ORDERS]
    fitting = [layout for parts, layout in plain if _is_date(parts, _PLAIN_ORDERS[layout.kinds])]
    order = ""
    if others := [(parts, layout) for parts, layout in numbers if layout.kinds in _OPEN_ORDERS]:
        style = Counter((layout.kinds, layout.between) for _, layout in others).most_common(1)[0][0]
        others = [(parts, layout) for parts, layout in others if (layout.kinds, layout.between) == style]
        roles = _roles([parts for parts, _ in others], *style, column)
        if roles is None:
            return None
        fitting += [layout for parts, layout in others if _is_date(parts, roles)]
        order = _picture(roles, *style)
    if not column.is_most(len(fitting)):
        return None
    timed = sum(layout.timed for layout in fitting) >= _TIMED_SHARE * len(fitting)
    spelling = {
        "order": order,
        **_vocabulary(fitting, language, column),
        "forms": ["#", f"{lead}#"] if lead else ["#"],
    }
    return ValueType("dateTime" if timed else "date", spelling)


def _numbers(text: str, layout: _Layout) -> list[str]:
    """The three parts in the text's order, with 1 for a month's name."""
    numbers = _NUMBER.findall(text)
    if len(numbers) > 3 - ("M" in layout.kinds):
        numbers = _NUMBER.findall(_without_clock(text.lower())[0])
    if "M" in layout.kinds:
        numbers.insert(layout.kinds.index("M"), "1")
    return numbers


def _is_date(parts: list[str], roles: str) -> bool:
    year, month, day = parts[roles.index("y")], parts[roles.index("m")], parts[roles.index("d")]
    return 1 <= int(month) <= 12 and 1 <= int(day) <= 31 and (len(year) == 2 or 1500 <= int(year) < 2200)


def _roles(dates: list[list[str]], kinds: str, between: str, column: Column) -> str | None:
    """The one order of day, month and year that the values allow."""
    orders = list(_OPEN_ORDERS[kinds])
    short = "Y" not in kinds
    if short:
        # 1.2.10 is a version, and a birthday in '30 may be a century old.
        unpadded = between == "." and any(len(part) == 1 for parts in dates for part in parts)
        if unpadded or between == " " or column.hints_at(vocabulary.HISTORY | vocabulary.CODES):
            return None
        year_first = locales.writes_year_first(column.language)
        if year_first is not None:
            orders = [roles for roles in orders if roles.startswith("y") == year_first]
    # A value that no order can read, such as 00/00/0000, says nothing of the others.
    dates = [parts for parts in dates if any(_is_date(parts, roles) for roles in _OPEN_ORDERS[kinds])]
    orders = [roles for roles in orders if all(_is_date(parts, roles) for parts in dates)]
    if len(orders) > 1:
        stated = re.sub(r"(.)\1+", r"\1", "".join(re.findall("dd|mm|yy", column.hint.lower())))
        orders = [roles for roles in orders if stated.startswith(roles)]
    if len(orders) != 1:
        return None
    if short and any(int(parts[orders[0].index("y")]) > _LAST_SHORT_YEAR for parts in dates):
        return None
    return orders[0]


def _picture(roles: str, kinds: str, between: str) -> str:
    """The order as a rule shows it, such as d/m/yyyy."""
    spelt = {"d": "d", "m": "mmm" if "M" in kinds else "m", "y": "yyyy" if "Y" in kinds else "yy"}
    return between.join(spelt[role] for role in roles)


def _vocabulary(layouts: list[_Layout], language: str, column: Column) -> dict[str, str]:
    """The words that later pages may have: all the months, and all the weekdays if one was seen."""
    named = any("M" in layout.kinds for layout in layouts)
    if not language and column.language[:2] != "en":
        language = column.language
    if not language:
        return {}
    months = locales.month_names(language) if named else ()
    seen = {word for layout in layouts for word in layout.foreign}.difference(*months)
    words = seen | locales.date_words(language) if seen or named else seen
    return {
        "months": ", ".join(" ".join(names) for names in months) if any(months) else "",
        "words": " ".join(sorted(words - _ENGLISH_WORDS)),
    }
