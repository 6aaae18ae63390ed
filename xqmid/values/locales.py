"""What the Unicode locale data says of a language. Babel is loaded only when English will not do."""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from xqmid.values.vocabulary import words

if TYPE_CHECKING:
    from babel import Locale
    from babel.localedata import LocaleDataDict

ENGLISH_MONTHS = words(
    "jan january feb february mar march apr april may jun june jul july aug august sep sept september oct "
    "october nov november dec december"
)
_PLAIN_ENGLISH = ("en", "en-us")
_LANGUAGE_TAG = re.compile("([a-z]{2,3})(-[a-z]{4})?(-[a-z]{2})?(-.*)?")
_WORD = re.compile(r"[^\s\d.,/()'’-]+")
_PATTERN_FIELD = re.compile("'([^']*)'|[A-Za-z{}]")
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
def multipliers(language: str) -> frozenset[str]:
    """The language's words for thousand, million and so on, long and short, in lower case."""
    locale = None if language in _PLAIN_ENGLISH else _locale(language)
    if locale is None:
        return frozenset()
    return frozenset(
        word
        for plurals in locale.compact_decimal_formats.values()
        for sizes in plurals.values()
        for size in sizes.values()
        for word in _WORD.findall(size.pattern.lower())
    )


@lru_cache(maxsize=256)
def month_names(language: str) -> tuple[tuple[str, ...], ...]:
    """For each month its names, long and short, in lower case. Names that hold a number are left out."""
    locale = _locale(language)
    if locale is None:
        return ((),) * 12
    spelt = [_names(locale.months, number) for number in range(1, 13)]
    worded = [" ".join(name for name in each if not any(map(str.isdigit, name))) for each in spelt]
    names = [set(_WORD.findall(each.lower())) for each in worded]
    # Sites cut names to three letters whatever the standard says; but Finnish "marraskuu" is not "mar".
    names = [each | ({name[:3] for name in each} - ENGLISH_MONTHS) for each in names]
    counts = Counter(name for each in names for name in each)
    return tuple(tuple(sorted(name for name in each if counts[name] == 1)) for each in names)


@lru_cache(maxsize=256)
def date_words(language: str) -> frozenset[str]:
    """The words that the language sets in a date beside year, month and day: weekdays, "de", "年"."""
    locale = _locale(language)
    if locale is None:
        return frozenset()
    texts = _names(locale.days)
    # Chinese and Japanese set the weekday hard against the character for "day".
    texts += [f"日{name}" for name in texts if locale.language in ("ja", "zh") and len(name) > 1]
    texts += [name for name in _names(locale.months) if any(map(str.isdigit, name))]
    patterns = [*locale.date_formats.values(), *locale.datetime_formats.values()]
    texts += [_PATTERN_FIELD.sub(r" \1 ", getattr(each, "pattern", each)) for each in patterns]
    return frozenset(word for text in texts for word in _WORD.findall(text.lower()))


def _names(table: "LocaleDataDict", number: int | None = None) -> list[str]:
    """The long and short names of the days or months in `table`, or of the one with that number."""
    return [
        name
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated", "short")
        for key, name in table[context].get(width, {}).items()
        if number in (None, key)
    ]


def writes_year_first(language: str) -> bool | None:
    """Whether the language's short dates start with the year; None if the language is not known."""
    locale = _locale(language)
    return None if locale is None else locale.date_formats["short"].pattern.startswith("y")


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
