"""Amounts of money: one number beside a currency's sign, perhaps among constant words."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from xqmid.pattern import ValueType
from xqmid.values import locales, numerals, vocabulary
from xqmid.values.column import Column
from xqmid.values.currencies import WORD_LIKE, currency
from xqmid.values.numerals import Marks

#: With more words than this around it, an amount is part of a sentence.
_MOST_WORDS = 3
#: No sign is longer, spaces included.
_LONGEST_SIGN = 8

_CENTS_AFTER_EURO = re.compile("([0-9])€([0-9⁰¹²³⁴-⁹]{2})$")
_PRICE = re.compile(
    rf"([^0-9]*?)[-+−–]?({numerals.DIGITS})(?:[.,]? ?([⁰¹²³⁴-⁹]{{2}})|[.,][–—-]-?)?([^0-9⁰¹²³⁴-⁹]*)"
)
_LEAD = re.compile(r"[^\W\d_][^#\d+−–(-]*( [-+−–])?|[-+−–]?|[~≈] ?")
_TRAIL = re.compile(r"([ /*+~～(]|[^\x00-\u2e7f])[^#\d]*|")
_LATIN = re.compile("[A-Za-zÀ-ɏЀ-ӿ]{2}")
#: Words that could change the currency or the sign: another sign or code, a prefix as in AR$, a final minus.
_UNSAFE_FORM = re.compile(r"[$¢-¥₠-₿]|\b[A-Z]{3}\b(?<!VAT)(?<!TTC)|\b[A-Z]{1,2} ?#|[A-Za-z]#|[^/][-−–]$")


@dataclass(frozen=True)
class _Price:
    #: The words around the price, with # in its place.
    form: str
    #: What stands on both sides of the number, without spaces.
    sign: str
    code: str
    digits: str
    #: Whether raised cents follow, which makes `digits` a whole number.
    raised: bool
    sign_first: bool


def infer_money(column: Column) -> ValueType | None:
    """The money type of the column, if it has one."""
    found = []
    left = len(column.texts)
    for shape, count in column.counts.items():
        if price := _read(shape, column.language):
            found.append((price, count))
        elif not column.is_most(left := left - count):
            return None
    forms = _forms(found, column)
    found = [(price, count) for price, count in found if price.form in forms]
    prices = [price for price, _ in found]
    if not column.is_most(sum(count for _, count in found)) or _are_names(prices, column):
        return None
    marks = _marks(prices, column.language)
    if marks is None:
        return None
    group, mark = marks
    signs = {price.sign: price.code for price in sorted(prices, key=lambda price: price.sign)}
    # Yen have no decimals, so a sign that could be either is then the yuan's.
    if any(price.raised or mark in price.digits for price in prices) and column.language[:2] != "ja":
        signs |= {sign: "CNY" for sign in signs if sign in ("¥", "￥")}
    mills = any(len(price.digits.partition(mark)[2]) >= 3 for price in prices)
    return ValueType("money", {"group": group, "mark": mark, "mills": mills, "signs": signs, "forms": forms})


@lru_cache(maxsize=4096)
def _read(shape: str, language: str) -> _Price | None:
    match = _PRICE.fullmatch(_CENTS_AFTER_EURO.sub(r"\1,\2€", shape))
    if match is None or not numerals.readings(match[2]):
        return None
    before, digits, cents, after = match.groups()
    if not (before or after) or len(before.split()) + len(after.split()) > _MOST_WORDS + 2:
        return None
    starts = [i for i in range(max(0, len(before) - _LONGEST_SIGN), len(before) + 1) if _is_edge(before, i)]
    ends = [i for i in range(min(len(after), _LONGEST_SIGN), -1, -1) if _is_edge(after, i)]
    for start in starts:
        lead = before[:start]
        if before[start : start + 1] == " " or not _LEAD.fullmatch(lead):
            continue
        for end in ends:
            sign, trail = (before[start:] + after[:end]).replace(" ", ""), after[end:]
            if not sign or after[:end].endswith(" ") or (code := currency(sign, language)) is None:
                continue
            form = f"{lead.rstrip('-+−–')}#{trail}"
            if (
                not _TRAIL.fullmatch(trail)
                or numerals.is_scaled(trail, language)
                or _UNSAFE_FORM.search(form)
            ):
                return None
            return _Price(form, sign, code, digits, bool(cents), start < len(before))
    return None


def _is_edge(text: str, place: int) -> bool:
    """Whether a sign may start or end at `place`: not inside a word of an alphabet."""
    return place == 0 or not _LATIN.match(text, place - 1)


def _forms(found: list[tuple[_Price, int]], column: Column) -> list[str]:
    """The bare price, with the words that most values have or that leave a price what it is."""
    if column.hints_at(vocabulary.NAMES):
        return ["#"]
    seen: Counter[str] = Counter()
    for price, count in found:
        seen[price.form] += count
    forms = {"#"}
    for form, count in seen.items():
        words = form.lower().replace("#", " ").replace(":", " ").split()
        plain = "_".join(words) in vocabulary.BESIDE_PRICES
        if plain or (len(words) <= _MOST_WORDS and column.is_most(count)):
            forms.add(form)
    return sorted(forms)


def _are_names(prices: list[_Price], column: Column) -> bool:
    """Whether the "prices" are rather such as PHP 8 and TOP 10."""
    plain = all(price.sign in WORD_LIKE and len(price.digits) <= 4 for price in prices)
    return plain and not column.hints_at(vocabulary.PRICES)


def _marks(prices: list[_Price], language: str) -> Marks | None:
    numbers = {price.digits for price in prices}
    wholes = "".join(price.digits for price in prices if price.raised)
    possible = [marks for marks in numerals.candidates(numbers) if marks[1] not in wholes]
    if not possible:
        return None
    usual = locales.number_marks(language) or _customary(prices[0])
    doubtful = numerals.doubtful_mark(numbers, possible)
    if not doubtful:
        return numerals.likeliest(possible, usual)
    minor = max(locales.minor_digits(code) for code in {price.code for price in prices})
    divides = usual is not None and usual[1] == doubtful
    if minor >= 3:
        if usual is None:
            return None
        return usual if divides and usual in possible else None
    # Fuel is priced to a tenth of a cent, so where the custom is against it `$3.499` stays in doubt.
    return None if divides and minor > 0 else numerals.grouped_by(doubtful)


def _customary(price: _Price) -> Marks | None:
    """The marks that usually go with a price set like this one."""
    if price.code == "EUR" and not price.sign_first:
        return numerals.CONTINENTAL
    return numerals.ENGLISH if price.code in ("USD", "GBP") else None
