"""Dates, with or without a time of day: their language, and the order of day, month and year."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from xqmid.pattern import ValueType
from xqmid.values import locales, vocabulary
from xqmid.values.column import Column
from xqmid.values.layouts import OPEN_ORDERS, PLAIN_ORDERS, Layout, could_be_date, idle_words, layout

#: Tried in turn when neither English nor the page's language has the words.
_COMMON_LANGUAGES = ("de", "fr", "es", "pt", "it", "nl", "ru", "pl", "tr", "sv", "da", "cs", "id", "uk", "vi")
_BY_SCRIPT = {
    "ko": re.compile("[가-힣]"),
    "ja": re.compile("[\u4e00-\u9fff]"),
    "zh": re.compile("[\u4e00-\u9fff]"),
}
#: Croatian has several of these languages' month names, each for another month.
_LIKE_CROATIAN = ("pl", "cs")
#: A field is of dates and times if this share has a time. Otherwise the times stay in the text.
_TIMED_SHARE = 0.8
#: Two-digit years up to this are of the present century.
_LAST_SHORT_YEAR = 39
#: Years outside these are of another calendar, or no years at all.
_YEARS = range(1500, 2200)

_TWO_NUMBERS = re.compile("[01]{4}[^01]+[01]|[01][^01]+[01]{2}")
#: A word between day and year, or a numeric date after a word or two. Only these are worth loading languages.
_FOREIGN_DATE = re.compile(
    r"[^01]*[01]{1,2}[^01]*[^ -@]{3}[^01]*[01]{4}|([^ -@]+[ ,.-]+){0,2}[01]+([./-] ?[01]+){2}"
)
_LEAD = re.compile(r"(?:[^\W\d_]+(?: ?:? |[:：] ?)){1,3}")


@dataclass(frozen=True)
class _Reading:
    """The shapes that are dates in one language, after the same leading words."""

    language: str
    lead: str
    layouts: dict[str, Layout]


def infer_date(column: Column) -> ValueType | None:
    """The date or dateTime type of the column, if it has one."""
    shapes = _likely_shapes(column)
    reading = _best_reading(shapes, column) if shapes else None
    if reading is None:
        return None
    dates = [
        (found.parts(text), found)
        for text, shape in zip(column.texts, column.shapes, strict=True)
        if (found := reading.layouts.get(shape))
    ]
    order, fitting = _settle(dates, column)
    if not column.is_most(len(fitting)):
        return None
    if fitting[0].between == "." and column.hints_at(vocabulary.VERSIONS):
        return None
    timed = sum(each.timed for each in fitting) >= _TIMED_SHARE * len(fitting)
    words = _vocabulary(set(fitting), reading.language, column.language)
    forms = [f"{reading.lead}#", "#"] if reading.lead else ["#"]
    return ValueType("dateTime" if timed else "date", {"order": order, **words, "forms": forms})


def _likely_shapes(column: Column) -> list[str]:
    """The shapes that could be dates; none unless most values have one."""
    shapes = []
    left = len(column.texts)
    for shape, count in column.counts.items():
        if _TWO_NUMBERS.search(shape) and could_be_date(shape):
            shapes.append(shape)
        elif not column.is_most(left := left - count):
            return []
    return shapes


def _best_reading(shapes: list[str], column: Column) -> _Reading | None:
    """The first reading that takes all the shapes, or else the one that takes the most values."""
    best, most = None, 0
    leads = list(_leads(shapes, column))
    for language in _languages(column.language, shapes):
        for lead in leads:
            reading = _read(shapes, language, lead)
            count = sum(column.counts[shape] for shape in reading.layouts)
            if count > most:
                best, most = reading, count
        if best is not None and len(best.layouts) == len(shapes):
            break
    if best is None or not column.is_most(most):
        return None
    guessed = best.language in _LIKE_CROATIAN and best.language != column.language
    return None if guessed and len(_read(shapes, "hr", best.lead).layouts) >= len(best.layouts) else best


def _read(shapes: list[str], language: str, lead: str) -> _Reading:
    found = {shape: layout(shape.removeprefix(lead), language) for shape in shapes}
    return _Reading(language, lead, {shape: each for shape, each in found.items() if each})


def _languages(declared: str, shapes: list[str]) -> Iterator[str]:
    """The languages to try; the empty one is English alone."""
    yield ""
    if declared and declared[:2] != "en":
        yield declared
    text = "".join(shapes)
    if by_script := [name for name, script in _BY_SCRIPT.items() if script.search(text)]:
        yield from by_script
    elif sum(bool(_FOREIGN_DATE.match(shape)) for shape in shapes) * 2 > len(shapes):
        yield from _COMMON_LANGUAGES


def _leads(shapes: list[str], column: Column) -> Iterator[str]:
    """No words, then ever more of those that start most values, as "Posted on" may."""
    yield ""
    lead = _LEAD.match(shapes[0])
    if lead is None or column.hints_at(vocabulary.NAMES):
        return
    for gap in re.finditer("[ :：]+", lead[0]):
        words = lead[0][: gap.end()]
        if column.is_most(sum(column.counts[shape] for shape in shapes if shape.startswith(words))):
            yield words


def _settle(dates: list[tuple[list[int], Layout]], column: Column) -> tuple[str, list[Layout]]:
    """The order for those dates that do not show theirs, such as d/m/yyyy; and each fitting layout."""
    fitting = [
        each
        for parts, each in dates
        if each.kinds in PLAIN_ORDERS and _is_date(parts, PLAIN_ORDERS[each.kinds])
    ]
    styles = Counter((each.kinds, each.between) for _, each in dates if each.kinds in OPEN_ORDERS)
    if not styles:
        return "", fitting
    kinds, between = styles.most_common(1)[0][0]
    dates = [(parts, each) for parts, each in dates if (each.kinds, each.between) == (kinds, between)]
    roles = _roles([parts for parts, _ in dates], kinds, between, column)
    if roles is None:
        return "", []
    spelt = {"d": "d", "m": "mmm" if "M" in kinds else "m", "y": "yyyy" if "Y" in kinds else "yy"}
    fitting += [each for parts, each in dates if _is_date(parts, roles, short="Y" not in kinds)]
    return between.join(spelt[role] for role in roles), fitting


def _is_date(parts: list[int], roles: str, short: bool = False) -> bool:
    year, month, day = parts[roles.index("y")], parts[roles.index("m")], parts[roles.index("d")]
    return 1 <= month <= 12 and 1 <= day <= 31 and (short or year in _YEARS)


def _roles(dates: list[list[int]], kinds: str, between: str, column: Column) -> str | None:
    """The one order of day, month and year that the values allow."""
    orders = list(OPEN_ORDERS[kinds])
    short = "Y" not in kinds
    # A value that no order can read, such as 00/00/0000, says nothing of the others.
    dates = [parts for parts in dates if any(_is_date(parts, roles, short) for roles in orders)]
    orders = [roles for roles in orders if all(_is_date(parts, roles, short) for parts in dates)]
    if len(orders) > 1 and (stated := re.findall("(d)d|(m)m|(y)y+", column.hint.lower())):
        orders = [roles for roles in orders if roles == "".join(map("".join, stated))]
    if short and len(orders) > 1 and (year_first := locales.writes_year_first(column.language)) is not None:
        # The declared language may be a template's, so the values must agree: years vary less than days.
        first, last = (len({parts[place] for parts in dates}) for place in (0, 2))
        agreed = first <= last if year_first else last <= first
        orders = [roles for roles in orders if agreed and roles.startswith("y") == year_first]
    if len(orders) != 1:
        return None
    years = [parts[orders[0].index("y")] for parts in dates]
    return None if short and not _are_recent(years, between, column) else orders[0]


def _are_recent(years: list[int], between: str, column: Column) -> bool:
    """Whether two-digit years are safely of this century: 1.2.10 is a version, and people live long."""
    if between == " " or column.hints_at(vocabulary.HISTORY | vocabulary.VERSIONS):
        return False
    if between == "." and any(re.search(r"(?<![01:])[01]\.", shape) for shape in column.counts):
        return False
    return max(years, default=0) <= _LAST_SHORT_YEAR


def _vocabulary(layouts: set[Layout], found: str, declared: str) -> dict[str, str]:
    """The words that later pages may have: all the months, and all the weekdays if any word was seen."""
    language = found or ("" if declared[:2] == "en" else declared)
    named = any("M" in each.kinds for each in layouts)
    if not language or not (found or named):
        return {}
    months = locales.month_names(language) if named else ()
    return {
        "months": " | ".join(" ".join(names) for names in months) if any(months) else "",
        "words": " ".join(sorted(idle_words(language))),
    }
