"""Numbers and amounts of money within a page's texts, in any currency, read well enough to compare them."""

import re
from functools import lru_cache
from unicodedata import normalize

from xqmid.mine.detail.page_text import fold
from xqmid.values.currencies import WORD_LIKE, find_currency
from xqmid.values.shapes import AMOUNT, MONEY, classify, has_digit, is_priced
from xqmid.xquery import regex

#: A value of more characters than this is running text.
BRIEF = 60

_NUMBER = re.compile(r"\d+(?:(?:[.,']|[ ](?=\d{3}\b))\d+)*(?:[.,]?[⁰¹²³⁴-⁹]+)?")
_DECIMALS = re.compile(r"([.,][0-9][0-9]?$|[.,][0-9]{4,}$|[.,]?[⁰¹²³⁴-⁹]+$)")
_SIGNED = re.compile(rf"(?:(?<!\S)([^\d\s]{{1,5}}) ?)?(?<![\d.,])({AMOUNT})(?: ?([^\d\s/*]{{1,6}}))?")
_MOST_WORDS = 4


def read_numbers(text: str) -> list[float]:
    """The numbers in a text, whatever its marks for decimals and thousands."""
    numbers = []
    for number in _NUMBER.findall(text[:BRIEF]):
        whole, decimals = _DECIMALS.split(number)[:2] if _DECIMALS.search(number) else (number, "")
        numbers.append(float(f"0{re.sub(r'[^0-9]', '', whole)}.{normalize('NFKC', decimals).strip('.,')}"))
    return numbers


@lru_cache(maxsize=16384)
def find_money(text: str) -> str:
    """An expression that matches the text's amounts of money; empty if it has none.

    A sign that is also a word, such as "R" or "TOP", counts only beside a number with a separator.
    """
    if not has_digit(text):
        return ""
    if is_priced(text):
        return MONEY
    for before, number, after in _SIGNED.findall(text[: 2 * BRIEF]):
        for sign, form in ((after, f"{AMOUNT} ?{regex(after)}"), (before, f"{regex(before)} ?{AMOUNT}")):
            is_word = sign in WORD_LIKE and number.isdigit()
            if sign and not is_word and find_currency(sign, "en", True) is not None:
                return form
    return ""


def has_words(text: str) -> bool:
    """Whether words stand beside the text's amounts of money."""
    return bool((money := find_money(text)) and re.search(r"[^\W\d]{2}", re.sub(money, "", text)))


def classify_value(text: str) -> str:
    """What `classify` gives, but "money" for an amount in any currency."""
    is_short = text.count(" ") < _MOST_WORDS and len(text) < BRIEF / 2
    return "money" if is_short and find_money(text) and len(read_numbers(text)) == 1 else classify(text)


def value_key(text: str) -> str:
    """What two spellings of one value have in common: its number if it is one, and else its letters."""
    if classify_value(text) in ("money", "number") and len(numbers := read_numbers(text)) == 1:
        return f"{numbers[0]:.2f}"
    return fold(text[: 2 * BRIEF])
