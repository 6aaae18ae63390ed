"""What the Unicode locale data says of a language. Babel is loaded only when English will not do."""

import re
from collections import Counter
from functools import cache, lru_cache
from itertools import product
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale
    from babel.localedata import LocaleDataDict

ENGLISH_MONTHS = tuple(
    "jan january,feb february,mar march,apr april,may,jun june,jul july,aug august,sep sept september,"
    "oct october,nov november,dec december".split(",")
)
_PERSIAN_MONTHS = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند".split()
_ENGLISH_DAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_SPANS = "second:PT1S minute:PT1M hour:PT1H day:P1D week:P7D month:P1M year:P1Y".split()
_PLAIN_ENGLISH = ("en", "en-us")
_LANGUAGE_TAG = re.compile("([a-z]{2,3})(-[a-z]{4})?(-[a-z]{2})?(-.*)?")
_WORD = re.compile(r"[^\s\d.,/()'’-]+")
#: Pages name a country where the standard wants a language, or use a withdrawn code.
_ALIASES = {"kr": "ko", "jp": "ja", "cn": "zh", "no": "nb", "cz": "cs", "dk": "da", "ua": "uk"}


@lru_cache(maxsize=256)
def _locale(language: str) -> "Locale | None":
    """The locale for a lower-case tag, or for as much of it as is known."""
    tag = _LANGUAGE_TAG.fullmatch(language)
    if tag is None:
        return None
    from babel import Locale, UnknownLocaleError

    base = _ALIASES.get(tag[1], tag[1])
    for name in (base + (tag[2] or "") + (tag[3] or ""), base):
        try:
            return Locale.parse(name, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
    return None


@lru_cache(maxsize=256)
def number_marks(language: str) -> tuple[str, str] | None:
    """The language's grouping and decimal marks; None if the language is not known."""
    if language in (*_PLAIN_ENGLISH, "en-gb"):
        return ",", "."
    locale = _locale(language)
    if locale is None:
        return None
    symbols = locale.number_symbols["latn"]
    return symbols["group"].strip().replace("’", "'") or " ", symbols["decimal"]


@lru_cache(maxsize=256)
def scales(language: str) -> dict[str, int]:
    """The language's words for thousand, million and so on, long and short, in lower case."""
    locale = None if language[:2] == "en" else _locale(language)
    return {
        words[0]: int(size) // 10 ** (pattern.pattern.count("0") - 1)
        for plurals in (locale.compact_decimal_formats.values() if locale else ())
        for sizes in plurals.values()
        for size, pattern in sizes.items()
        if "0" in pattern.pattern and len(words := _WORD.findall(pattern.pattern.lower())) == 1
    }


@lru_cache(maxsize=256)
def month_numbers(language: str) -> dict[str, int]:
    """The number of each month by its names in the language and in English, in lower case."""
    english = {name: number for number, names in enumerate(ENGLISH_MONTHS, 1) for name in names.split()}
    locale = None if language[:2] == "en" else _locale(language)
    if locale is None:
        return english
    if locale.language == "fa":
        return english | {name: number for number, name in enumerate(_PERSIAN_MONTHS, 1)}
    spelt = {(name.lower(), number) for number in range(1, 13) for name in _names(locale.months, number)}
    names = {(re.split("[ ’]", name)[-1].rstrip("."), n) for name, n in spelt if not re.search(r"\d", name)}
    # Sites cut names to three letters whatever the standard says; but Finnish "marraskuu" is not "mar".
    names |= {(name[:3], n) for name, n in names if name[:3] not in english and "a" <= name[0] < "\u0530"}
    counts = Counter(name for name, _ in names)
    return english | {name: number for name, number in sorted(names) if counts[name] == 1}


@lru_cache(maxsize=256)
def weekday_numbers(language: str) -> dict[str, int]:
    """The number of each weekday, from 0 for Monday, by its names in English and in the language."""
    found = {name[:end]: number for number, name in enumerate(_ENGLISH_DAYS) for end in (2, 3, 4, 5, None)}
    locale = None if language[:2] == "en" else _locale(language)
    for number in range(7) if locale else ():
        found |= {name.lower().rstrip("."): number for name in _names(locale.days, number)} if locale else {}
    return found


@lru_cache(maxsize=256)
def past_spans(language: str) -> dict[tuple[str, str], str]:
    """The durations of "3 days ago" and the like, by the language's words before and after the number."""
    locale, found = _locale(language), {}
    # Babel's own formatter would choose the unit by itself, so its table is read directly.
    fields = locale._data["date_fields"] if locale else {}
    for span, width in product(_SPANS, ("", "-short")):
        unit, duration = span.split(":")
        for pattern in fields.get(unit + width, {}).get("past", {}).values():
            before, number, after = pattern.lower().partition("{0}")
            if number and after.strip():
                found[before.strip(), " ".join(after.split())] = duration
    return found


def _names(table: "LocaleDataDict", number: int | None = None) -> list[str]:
    """The long and short names of the days or months in `table`, or of the one with that number."""
    return [
        name
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated", "short")
        for key, name in table[context].get(width, {}).items()
        if number in (None, key)
    ]


def date_order(language: str) -> str:
    """The order in which the locale writes dates, such as "dmy"; empty if the tag does not settle it."""
    if language in ("en", "en-us", "en-gb"):
        return {"en-us": "mdy", "en-gb": "dmy"}.get(language, "")
    locale = _locale(language)
    if locale is not None and locale.language == "en" and not locale.territory:
        return "dmy" if language[-3:-2] == "-" and language[-2:] not in ("jp", "kr", "cn", "tw", "hu") else ""
    return (
        "".join(dict.fromkeys(re.findall("[dmy]", locale.date_formats["short"].pattern.lower())))
        if locale
        else ""
    )


@lru_cache(maxsize=256)
def home_currency(language: str) -> tuple[str, str]:
    """The code and sign of the currency where the language is at home; empty if that is not known."""
    if language in _PLAIN_ENGLISH:
        return "USD", "$"
    locale = _locale(language)
    if locale is None:
        return "", ""
    from babel.core import get_global, parse_locale
    from babel.numbers import get_territory_currencies

    named = _LANGUAGE_TAG.fullmatch(language)
    likely = get_global("likely_subtags")
    home = likely.get(str(locale)) or likely.get(locale.language, "und")
    territory = named[3][1:].upper() if named and named[3] else parse_locale(home)[1]
    codes = get_territory_currencies(territory or "")
    if not codes:
        return "", ""
    return codes[0], locale.currency_symbols.get(codes[0], codes[0])


@cache
def currency_signs() -> dict[str, str]:
    """Every currency's code, and its sign in international use, each with the code."""
    from babel import Locale

    english = Locale("en")
    signs = {"".join(sign.split()): str(code) for code, sign in english.currency_symbols.items()}
    return signs | {str(code): str(code) for code in english.currencies}


def minor_digits(code: str) -> int:
    """How many decimals the currency's amounts have."""
    if code in ("USD", "EUR", "GBP", ""):
        return 2
    from babel.numbers import get_currency_precision

    return get_currency_precision(code)
