"""Decides whether a column holds dates, and how the site spells them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise

from xqmid.pattern import ValueType
from xqmid.values import locales, vocabulary
from xqmid.values.calendars import find_halves, find_japanese_eras, find_periods, list_dates
from xqmid.values.column import LONGEST, Column
from xqmid.values.date_layouts import (
    ENGLISH_SPANS,
    ONE,
    ORDERS,
    RELATIVE,
    Layout,
    list_named_days,
    split_date,
)
from xqmid.values.spelling import DATE_PARTS, ORDINAL, ZONE, DateSpelling, build_clock, match_any, to_type
from xqmid.xquery import regex

#: Tried in turn when neither English nor the page's language has the words.
_COMMON_LANGUAGES = "de fr es pt it nl ru pl tr sv da cs id uk".split()
_BY_SCRIPT = {
    "ko": "[가-힣]",
    "ja": "[\u4e00-\u9fff]",
    "zh": "[\u4e00-\u9fff]",
    "zh-tw": "[\u4e00-\u9fff]",
    "th": "[ก-๛]",
    "ar": "[ء-ي]",
    "fa": "[ء-ي]",
}
#: Only texts of these shapes are worth loading further languages for.
_FOREIGN_DATE = re.compile(
    r"\d\d?\D*[^ -@]{3}\D*\d{4}|^([^ -@]+[ ,.-]+){1,2}\d+([./-] ?\d+){2}|^(?:vor|hace|il y a|há) "
)
_YEARS = {"": range(1500, 2200), "buddhist": range(2400, 2700), "persian": range(1300, 1430)}
#: Those of eras whose years have three digits.
_SHORT_YEARS = {"minguo": range(60, 200), "japanese": range(101, 400)}
#: Two-digit years up to this are of the present century.
_LAST_SHORT_YEAR = 39
#: So many different dates are not in order by chance.
_FEWEST_SORTED = 5
#: How many days after the fetch a date without a year may lie, in a list of the past and of the future.
_PAST, _FUTURE = 1, 300
_MOST_LAYOUTS, _MOST_WORDINGS, _MOST_WORDS, _SAMPLE = 5, 4, 3, 12
_YEAR_FIRST = "^" + r"[./\-] ?".join(DATE_PARTS[part] for part in "Ymd") + r"\.?$"
_ENGLISH_DATES = ["^" + "[ .,]+".join(DATE_PARTS[part] for part in order) + "$" for order in ("MdY", "dMY")]
_LATER_TIME = "[ ,]+(?:at )?[0-9]{1,2}:.*"
_WORD = re.compile(r"[^\W\d_]{2,}|(?<=[(（])[^\W\d_]")
_JOINING_WORDS = vocabulary.words("de del of the di den")

#: The dates of one layout, by its kinds of parts, its gaps and whether the time comes first.
_Groups = dict[tuple[str, tuple[str, ...], bool], list[Layout]]


def infer_date(column: Column) -> ValueType | None:
    """The date or dateTime type of the column, if it has one."""
    is_sure = bool(column.wanted) or column.role in vocabulary.DATE_ROLES
    if not (is_sure or column.is_most(len(column.numeric))):
        return None
    periods, eras, digits = find_periods(column.numeric), find_japanese_eras(column.numeric), column.digits
    rewrites = eras + find_halves(column.numeric)
    if periods or rewrites:
        column = replace(column, values=list_dates(column.texts, periods + rewrites))
    texts = [text.lower() for text in column.texts if len(text) <= LONGEST]
    language = _choose_language(texts[:: len(texts) // _SAMPLE + 1], column, is_sure)
    if language is None:
        return None
    found = {text: each for text in texts if (each := split_date(text, language))}
    dates = _keep_plain([found[text] for text in texts if text in found], column, is_sure)
    era = "japanese" if eras else _find_era(dates, language)
    groups: _Groups = defaultdict(list)
    for each in dates:
        groups[_to_key(each)].append(each)
    orders, proved = {}, ""
    for key in sorted(groups, key=lambda key: (-len(groups[key]), key))[:_MOST_LAYOUTS]:
        if key[0] == RELATIVE:
            orders[key] = RELATIVE
        elif possible := _list_orders(groups[key], era, column, is_sure):
            proved = proved or (possible[0] if len(possible) == 1 and key[0] in ("nnY", "nnn") else "")
            if order := _settle_order(possible, groups[key], column, proved):
                orders[key] = order
    dates = [each for key in orders for each in groups[key]]
    yearless = [(each, order) for key, order in orders.items() if len(order) == 2 for each in groups[key]]
    ahead = _find_tense(yearless, dates, column)
    whole = [each for each in dates if len(each.numbers) == 3]
    resolved = dates if column.site.fetched and ahead else whole
    is_dated = is_sure and len(resolved) * 2 > len(column.numeric) > 0 and len(resolved) * 4 >= len(texts)
    if not (column.is_most(len(resolved)) or is_dated):
        return None
    timed = [bool(each.clock) or each.gaps[-1].startswith("PT") for each in whole or dates]
    name = column.wanted or ("dateTime" if sum(timed) * 2 > len(timed) else "date")
    if column.site.fetched and is_sure and column.site.roles & vocabulary.POST_ROLES:
        # Boards show their newest posts by the time of day, or by their age.
        for each in _list_recent(language):
            groups[_to_key(each)].append(each)
            orders[_to_key(each)] = RELATIVE
            dates.append(each)
    layouts = [
        _spell_layout(groups[key], order, era, language)
        for key, order in orders.items()
        if ahead or len(order) != 2
    ]
    layouts.sort(key=lambda layout: "<span>[" in layout)
    if not (whole or eras):  # Older records will show their year.
        layouts[:0] = [_YEAR_FIRST] if language else [_YEAR_FIRST, *_ENGLISH_DATES]
    is_named = any("M" in each.kinds for each in dates) or not (whole or language)
    months = locales.month_numbers(language if language else column.site.language) if is_named else {}
    spelling = DateSpelling(
        layouts=layouts,
        months=[
            " ".join(name for name in months if months[name] == number) for number in range(1, 13) if months
        ],
        spans=_list_spans([each for each in dates if each.kinds == RELATIVE], language),
        ahead=ahead if yearless else 0,
        era=era,
        rewrites=rewrites,
        ranged=periods,
        order=proved if proved != "ymd" else "",
        digits=digits,
        sample="" if rewrites else _choose_sample(column, found),
    )
    return to_type(name, spelling)


def _to_key(each: Layout) -> tuple[str, tuple[str, ...], bool]:
    """What the dates of one layout share. Relative ones have two layouts: with words, and a time alone."""
    if each.kinds == RELATIVE and not each.gaps[0]:
        return RELATIVE, each.gaps, False
    return each.kinds, () if each.kinds == RELATIVE else each.gaps, bool(each.clock and each.clock.is_first)


def _list_recent(language: str) -> list[Layout]:
    """How the language says "2 days ago", "yesterday" and a time of today."""
    spans = locales.past_spans(language) if language else {}
    ago = next((f"{before} 2{' ' * (after < 'あ')}{after}".strip() for before, after in spans), "2 days ago")
    texts = [ago, "18:10", *["yesterday", "yesterday at 18:10", "today, 18:10"] * (not language)]
    return [each for text in texts if (each := split_date(text, language))]


def _choose_language(sample: list[str], column: Column, is_sure: bool) -> str | None:
    """The language in which most of the texts are dates with the fewest unknown words. Empty is English."""
    best, most = None, (0, 0)
    for language in _list_languages(sample, column.site.language, is_sure):
        found = [each for text in sample if (each := split_date(text, language))]
        unknown = sum(
            len(_WORD.findall(f"{each.lead} {each.join} {each.trail}")) + _has_odd_gap(each) for each in found
        )
        if (score := (sum(2 + ("M" in each.kinds) for each in found), -unknown)) > most:
            best, most = language, score
        if len(found) == len(sample) and not unknown:
            break
    # Croatian has several of these languages' month names, each for another month.
    if (
        best in ("pl", "cs")
        and best != column.site.language[:2]
        and all(split_date(text, "hr") for text in sample)
    ):
        return None
    return best if most[0] >= len(sample) / 2 else None


def _has_odd_gap(each: Layout) -> bool:
    """Whether a word between the parts may be a month of another language."""
    return "M" in each.kinds and not _JOINING_WORDS.issuperset(_WORD.findall(" ".join(each.gaps)))


def _list_languages(sample: list[str], declared: str, is_sure: bool) -> Iterator[str]:
    yield "" if declared[:2] == "en" else declared
    text = "".join(sample)
    if by_script := [name for name, script in _BY_SCRIPT.items() if re.search(script, text)]:
        yield from by_script if is_sure or re.search(r"\d\D+\d|[전前]", text) else ()
        return
    english = (split_date(each, "") for each in sample)
    is_english = all(each and "M" in each.kinds and not _has_odd_gap(each) for each in english)
    foreign = sum(bool((_WORD if is_sure else _FOREIGN_DATE).search(each)) for each in sample)
    if foreign * 2 > len(sample) and not is_english:
        yield from _COMMON_LANGUAGES


def _keep_plain(dates: list[Layout], column: Column, is_sure: bool) -> list[Layout]:
    """The dates that are no part of a sentence, a name, a score or a measure."""
    wordings = Counter(words for each in dates for words in {each.lead, each.trail})

    def is_plain(each: Layout) -> bool:
        counts = {words: len(_WORD.findall(words)) for words in (each.lead, each.trail)}
        if is_sure or not any(counts.values()):
            return max(counts.values()) <= 2 * _MOST_WORDS and len(_WORD.findall(each.join)) <= _MOST_WORDS
        is_caption = all(column.is_most(wordings[words]) for words, count in counts.items() if count)
        is_short = sum(counts.values()) <= _MOST_WORDS and len(each.numbers) != 2
        return is_caption and is_short and "\\-" not in each.lead and not column.hints_at(vocabulary.NAMES)

    def is_date(each: Layout) -> bool:
        if each.kinds == RELATIVE:
            is_said = each.gaps[0] and each.gaps[0] not in ENGLISH_SPANS
            return is_sure or bool(is_said) or any(len(other.numbers) == 3 for other in dates)
        marks = [re.sub(r" \??|\\", "", gap) for gap in each.gaps]
        if "M" in each.kinds:
            return not _has_odd_gap(each) and not re.search(r"[$€£%:–]", "".join(marks))
        if not all(marks):
            return is_sure and each.kinds == "Ynn"
        if marks[0] in ".-/":
            return len(set(marks)) == 1 and (each.kinds != "nn" or is_sure or each.weekday is not None)
        return marks[-1].rstrip(",") in ("월", "月", "thg", "tháng") or marks[0] in ("thg", "tháng")

    return [each for each in dates if is_date(each) and is_plain(each)]


def _find_era(dates: list[Layout], language: str) -> str:
    years = [each.numbers[each.kinds.index("Y")] for each in dates if "Y" in each.kinds]
    if language[:2] == "th" and (not years or max(years) in _YEARS["buddhist"]):
        return "buddhist"
    if language[:2] == "fa" and (not years or max(years) in _YEARS["persian"]):
        return "persian"
    return "minguo" if language[:2] == "zh" and any(each.kinds == "Rnn" for each in dates) else ""


def _list_orders(dates: list[Layout], era: str, column: Column, is_sure: bool) -> list[str]:
    """The orders in which every one of the values is a date."""
    kinds, gaps = dates[0].kinds, dates[0].gaps
    is_dotted = gaps[0].strip(" ?") == "\\."
    years = _SHORT_YEARS.get(era) if "R" in kinds else _YEARS.get(era, _YEARS[""])
    if not years or (is_dotted and column.hints_at(vocabulary.VERSIONS)):
        return []
    if (era == "persian" and "Y" not in kinds) or (era == "japanese" and "R" not in kinds):
        return []
    if len(kinds) == 3 and not {"Y", "R"} & set(kinds):
        # 1.2.10 is a version, and people live long.
        is_version = (
            is_dotted
            and not is_sure
            and any(re.search(r"(?<![0-9:])[0-9]\.", text) for text in column.numeric)
        )
        if is_version or column.hints_at(vocabulary.HISTORY) or (not is_sure and "+" in gaps[-1]):
            return []
        years = range(100)

    def is_date(numbers: tuple[int, ...], order: str) -> bool:
        part = dict(zip(order, numbers, strict=True))
        return 1 <= part["m"] <= 12 and 1 <= part["d"] <= 31 and part.get("y", years[0]) in years

    orders = [order for order in ORDERS[kinds] if gaps[-1][:1] not in ("월", "月") or order.endswith("md")]
    # A value that no order can read, such as 00/00/0000, says nothing of the others.
    sound = [each.numbers for each in dates if any(is_date(each.numbers, order) for order in orders)]
    orders = [
        order
        for order in orders
        if len(sound) * 2 > len(dates) and all(is_date(each, order) for each in sound)
    ]
    if years == range(100) and not era:
        orders = [
            order for order in orders if all(each[order.index("y")] <= _LAST_SHORT_YEAR for each in sound)
        ]
    return orders


def _settle_order(orders: list[str], dates: list[Layout], column: Column, proved: str) -> str:
    """The order that the user, the label, the weekdays, the sorting, other fields or the locale speak for."""

    def only(stated: str) -> list[str]:
        return [order for order in orders if order == "".join(part for part in stated if part in order)]

    if column.order and "M" not in dates[0].kinds and len(ORDERS[dates[0].kinds]) > 1:
        return next(iter(only(column.order)), "")
    if len(orders) == 1:
        return orders[0]
    labelled = "".join(map("".join, re.findall("(d)d|(m)m|(y)y+", column.hint.lower())))
    sortedness = {order: _measure_sorting([_sort_key(each, order) for each in dates]) for order in orders}
    best = max(sortedness.values())
    is_long = len({each.numbers for each in dates}) >= _FEWEST_SORTED
    clues = [
        only(labelled),
        [order for order in orders if all(_fits_weekday(each, order) for each in dates)],
        [order for order in orders if is_long and sortedness[order] == best >= 0.9],
        only(proved or column.site.order),
    ]
    for clue in clues:
        orders = [order for order in orders if order in clue] or orders
    if len(orders) > 1:
        usual = locales.date_order(column.site.locale)
        if "ymd" in orders and (usual or column.site.language == "en"):
            # The declared language may be a template's, so the values must agree: years vary less than days.
            first, last = (len({each.numbers[place] for each in dates}) for place in (0, 2))
            agreed = first <= last if usual == "ymd" else last <= first
            orders = [order for order in orders if agreed and (order == "ymd") == (usual == "ymd")]
        orders = only(usual) or orders
    if len(orders) != 1 and (len(dates[0].kinds) == 3 or column.site.fetched) and column.is_most(len(dates)):
        column.doubts.append(
            "stays text, since nothing shows the order of day and month; "
            "give it with --field 'NAME:date dmy' or --field 'NAME:date mdy'"
        )
    return orders[0] if len(orders) == 1 else ""


def _sort_key(each: Layout, order: str) -> tuple[int, ...]:
    return tuple(each.numbers[order.index(part)] for part in "ymd" if part in order)


def _measure_sorting(keys: list[tuple[int, ...]]) -> float:
    """The share of steps that go the commoner way."""
    steps = [first < second for first, second in pairwise(keys) if first != second]
    return max(sum(steps), len(steps) - sum(steps)) / len(steps) if steps else 0


def _to_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year + 2000 * (year < 100), month, day)
    except ValueError:
        return None


def _fits_weekday(each: Layout, order: str) -> bool:
    day = _to_date(*_sort_key(each, order)) if len(order) == 3 and each.weekday is not None else None
    return day is None or day.weekday() == each.weekday


def _find_tense(yearless: list[tuple[Layout, str]], dates: list[Layout], column: Column) -> int:
    """How many days after the fetch a date without a year may lie; 0 if its weekday fits no year near."""
    keys = [_sort_key(each, order) for each, order in yearless]
    rising = sum((first < second) - (first > second) for first, second in pairwise(keys))
    roles = column.site.roles
    is_past = len(yearless) < len(dates) or rising < 0 or roles & vocabulary.POST_ROLES
    is_future = (
        column.role in vocabulary.EVENT_ROLES
        or (roles & vocabulary.EVENT_ROLES and rising >= 0)
        or (rising > 0 and not is_past)
    )
    tenses = (_FUTURE, _PAST) if is_future else (_PAST, _FUTURE)
    if not (fetched := column.site.fetched):
        return tenses[0]
    weekdays = [
        (key, each.weekday) for key, (each, _) in zip(keys, yearless, strict=True) if each.weekday is not None
    ]
    for ahead in tenses:
        last = fetched.date() + timedelta(ahead)
        days = [
            (_to_date(last.year - (key > (last.month, last.day)), *key), weekday) for key, weekday in weekdays
        ]
        if sum(bool(day and day.weekday() == weekday) for day, weekday in days) >= 0.8 * len(days):
            if yearless and not (weekdays or is_past or is_future):
                column.doubts.append(
                    "shows no year, so its dates are taken to lie in the past twelve months; if they do "
                    "not, use --field NAME:text"
                )
            return ahead
    return 0


def _spell_layout(dates: list[Layout], order: str, era: str, language: str) -> str:
    """The expression for a whole text of one layout."""
    first, clocks = dates[0], [each.clock for each in dates if each.clock]
    leads, trails = _spell_words([each.lead for each in dates]), _spell_words([each.trail for each in dates])
    if order == RELATIVE:
        core = f"(?P<count>[0-9]{{1,3}} ?|(?:{ONE}) )?(?P<span>[^0-9]+?)" if first.gaps[0] else "(?P<span>)"
    else:
        spelt = {"y": "Y" if "Y" in first.kinds else "y", "m": "M" if "M" in first.kinds else "m", "d": "d"}
        parts = (
            DATE_PARTS
            | ({"y": "(?P<short>[0-9]{2})"} if era else {})
            | ({"y": "(?P<year>[0-9]{3})"} if "R" in first.kinds else {})
        )
        if any("." in name for name in locales.month_numbers(language)):
            parts["M"] = "(?P<month>[^ 0-9,/\\-]*[^ 0-9.,/\\-])"
        if any(each.has_ordinal for each in dates) or ("M" in first.kinds and language in ("", "fr")):
            parts["d"] += ORDINAL
        core = "".join(parts[spelt[part]] + gap for part, gap in zip(order, [*first.gaps, ""], strict=True))
        core = core if any(first.gaps) or "M" in first.kinds else core.replace("{1,2}", "{2}")
    if not clocks:
        return (
            f"^{match_any(leads)}{core}{match_any([*trails, _LATER_TIME] if order != RELATIVE else trails)}$"
        )
    clock = build_clock(
        early_half=any(each.has_early_half for each in clocks),
        marks=sorted({regex(each.mark) or ":" for each in clocks}),
        hourly=not all(each.mark for each in clocks),
        needs_half=any(each.needs_half for each in clocks),
    ) + ZONE * any(each.has_zone for each in clocks)
    joins = [each.join for each in dates if each.clock]
    if clocks[0].is_first or (order == RELATIVE and not first.gaps[0]):
        return f"^{match_any(leads)}{clock}{match_any(joins)}{core}{match_any(trails)}$"
    return f"^{match_any(leads)}{core}(?:{match_any(joins)}{clock})?{match_any(trails)}$"


def _spell_words(seen: list[str]) -> list[str]:
    """The wordings that values have, or none; any words at all, if they are too many to be captions."""
    found = sorted(set(seen))
    return (
        ["", *found]
        if len(found) <= _MOST_WORDINGS
        else ["", "[^0-9]*?[^0-9a-z][^0-9]*?", *(each for each in found if "[0-9]" in each)]
    )


def _list_spans(dates: list[Layout], language: str) -> dict[str, str]:
    """The words for spans of time that the values have, and those that later pages may well have."""
    spans = {each.gaps[0]: each.gaps[1] for each in dates}
    for word in list(spans):
        if word in ENGLISH_SPANS:
            spans |= {
                each: ENGLISH_SPANS[each] for each in ENGLISH_SPANS if (len(each) < 3) == (len(word) < 3)
            }
        elif word.endswith(" ago"):
            is_short = len(word) < len("day ago")
            spans |= {
                f"{each} ago": span for each, span in ENGLISH_SPANS.items() if (len(each) < 3) == is_short
            }
        elif word and language:
            squeezed = " " not in word
            spans |= {
                re.sub(" " * squeezed + "|\\.$", "", after): span
                for (_, after), span in locales.past_spans(language).items()
            }
        spans |= list_named_days(word) if word and not language else {}
    return spans


def _choose_sample(column: Column, found: dict[str, Layout]) -> str:
    """A date of the commonest shape."""
    texts = [text for text in column.texts if text.lower() in found]
    shapes = Counter(re.sub("[0-9]", "0", text) for text in texts)
    return max(texts, key=lambda text: shapes[re.sub("[0-9]", "0", text)])
