"""Numbers and amounts of money within a page's texts, in any currency, read well enough to compare them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize

from xqmid.mine.detail.page_text import fold
from xqmid.values.currencies import WORD_LIKE, find_currency
from xqmid.values.shapes import AMOUNT, MONEY, classify, has_digit, is_priced
from xqmid.xquery import regex

#: A value of more characters than this is running text.
BRIEF = 60

_NUMBER = re.compile(r"\d+(?:(?:[.,'’]|[ ](?=\d{3}\b))\d+)*(?:[.,]?[⁰¹²³⁴-⁹]+)?")
_DECIMALS = re.compile(r"([.,]\d\d?$|[.,]\d{4,}$|[.,]?[⁰¹²³⁴-⁹]+$)")
_SIGNED = re.compile(rf"(?:(?<!\S)([^\d\s]{{1,5}}) ?)?(?<![\d.,])({AMOUNT})(?: ?([^\d\s/*]{{1,6}}))?")
#: An amount whose cents are set apart: "39€90", "39 ,90 €" and "$ 39 ⁹⁰".
_SPLIT = re.compile(
    r"(\D{0,5}?\d+(?:[., ]\d{3})*)(?: ?(€) ?| ?[.,] | [.,]?)([\d⁰¹²³⁴-⁹]{2})( ?[^\d\s%⁰¹²³⁴-⁹]{1,5})?"
)
_MOST_WORDS = 4
#: The usual rates of tax on sales, in per cent.
_TAX_RATES = (7, 8, 10, 15, 16, 18, 19, 20, 21, 22, 23, 24, 25, 27)


def _join_cents(text: str) -> str:
    found = _SPLIT.fullmatch(text)
    return f"{found[1]},{found[3]}{found[2] or ''}{found[4] or ''}" if found else text


def read_numbers(text: str) -> list[float]:
    """The numbers in a text, whatever its marks for decimals and thousands."""
    numbers = []
    for number in _NUMBER.findall(_join_cents(text[:BRIEF])):
        whole, decimals = _DECIMALS.split(number)[:2] if _DECIMALS.search(number) else (number, "")
        digits = "".join(filter(str.isdecimal, whole))
        numbers.append(float(f"0{digits}.{normalize('NFKC', decimals).strip('.,')}"))
    return numbers


@lru_cache(maxsize=16384)
def find_money(text: str) -> str:
    """An expression that matches the text's amounts of money; empty if it has none.

    A sign that is also a word, such as "R" or "TOP", counts only beside a number with a separator.
    """
    if not has_digit(text):
        return ""
    if (joined := _join_cents(text)) != text:
        return find_money(joined) and "[^ ].*"
    if is_priced(text):
        return MONEY
    for before, number, after in _SIGNED.findall(text[: 2 * BRIEF]):
        for sign, form in ((after, f"{AMOUNT} ?{regex(after)}"), (before, f"{regex(before)} ?{AMOUNT}")):
            is_word = sign in WORD_LIKE and number.isdigit()
            if sign and not is_word and find_currency(sign, "en", True) is not None:
                return form
    return ""


def relate(own: float, others: Sequence[float], percents: Sequence[float]) -> dict[str, float]:
    """What arithmetic shows an amount to be, given the other amounts and the percentages beside it."""

    def is_reduction(former: float, now: float) -> bool:
        return former > now and (
            any(abs(100 - 100 * now / former - each) < 1 for each in percents)
            or any(abs(former - now - each) < 0.011 and each < now for each in others)
        )

    def adds_tax(net: float, gross: float) -> bool:
        return any(abs(net * (1 + rate / 100) - gross) < 0.011 + gross / 5000 for rate in _TAX_RATES)

    return {
        "is_reduced": any(is_reduction(each, own) for each in others),
        "is_unreduced": any(is_reduction(own, each) for each in others),
        "is_difference": any(abs(a - b - own) < 0.011 and own < b for a in others for b in others),
        "is_instalment": any(abs(each / own - n) < 0.01 for each in others for n in (3, 4, 5, 6, 10, 12)),
        "is_net": any(adds_tax(own, each) for each in others),
        "is_gross": any(adds_tax(each, own) for each in others),
    }


def has_words(text: str) -> bool:
    """Whether words stand beside the text's amounts of money."""
    return bool((money := find_money(text)) and re.search(r"[^\W\d]{2}", re.sub(money, "", text)))


def classify_value(text: str) -> str:
    """What `classify` gives, but "money" for an amount in any currency."""
    is_short = _join_cents(text).count(" ") < _MOST_WORDS and len(text) < BRIEF / 2
    return "money" if is_short and find_money(text) and len(read_numbers(text)) == 1 else classify(text)


def value_key(text: str) -> str:
    """What two spellings of one value have in common: its number if it is one, and else its letters."""
    if classify_value(text) in ("money", "number") and len(numbers := read_numbers(text)) == 1:
        return f"{numbers[0]:.2f}"
    return fold(text[: 2 * BRIEF])
