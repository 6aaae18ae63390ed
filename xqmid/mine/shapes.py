"""What dates, prices and counts look like within a text.

These only tell one kind of text from another; `meaning.types` reads the values. Each expression
means the same in Python and in XQuery, so that rules can carry it.
"""

import re
from functools import lru_cache

MONTH = (
    "(?:[JjGg][aeä]n|[Ee]ne|[Ff][eé][bv]|[Mm][aä][ryiag]|[Aa][pbv]r|[Jj]u[nli]|[Gg]iu|[Ll]ug|[Aa][ugo][goû]|"
    "[Ss]e[pt]|[Oo][cktu]t|[Nn]ov|[Dd][eéi][czs]|JAN|FEB|MA[RY]|APR|JU[NL]|AUG|SEP|OCT|NOV|DEC|"
    r"янв|фев|мар|апр|мая|май|июн|июл|авг|сен|окт|ноя|дек)[^ \d.,:/\-]{0,6}\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
TIME = r"\d\d?:\d\d(?::\d\d)?(?: ?[AaPp]\.?[Mm]\.?)?"
DAY = (
    r"\d{4}[./-] ?\d\d?[./-] ?\d\d?|\d\d?[./-]\d\d?[./-]\d{4}|\d\d?[/-]\d\d?[/-]\d\d|\d\d\.\d\d\.\d\d|"
    r"\d{4} ?[年년] ?\d\d? ?[月월](?: ?\d\d? ?[日일])?|"
    rf"{MONTH} {_DAY},? \d{{4}}|{_DAY}(?: de | |-){MONTH}(?:,? de |,? |-)\d{{4}}"
)
AGO = r"(?:\d+|an?) [a-z]+ ago|\d+ ?(?:초|분|시간|일|주|개월|년|秒|分|分鐘|分钟|時間|小時|小时|日|天) ?[전前]"
_AMOUNT = r"\d(?:[\d.,']| \d{3})*[⁰¹²³⁴-⁹]*"
MONEY = (
    rf"(?:[A-Z]{{0,2}}\$|[€£¥￥₩₹₽₺]|USD|EUR|GBP|CHF|Rs\.?) ?{_AMOUNT}|"
    rf"{_AMOUNT} ?(?:[€£$원円元₽]|USD|EUR|GBP|CHF|KRW|руб|zł|Kč|kr)"
)

is_dated = re.compile(rf"{DAY}|{AGO}|\d:\d\d|{MONTH} \d|\d {MONTH}|\d[월月]").search
A_DAY, A_PRICE = re.compile(DAY), re.compile(MONEY)
is_priced = A_PRICE.search
has_digit = re.compile(r"\d").search
has_content = re.compile(r"[^\W_]").search
has_colon = re.compile("[:：]").search
COLONS = (":", "：")

#: Expressions that a whole text must match to be of a kind, the most telling first.
KINDS = {
    "money": rf"^[^\d]{{0,12}}(?:{MONEY})(?:[kK]? ?[–~\-] ?[^\d]{{0,3}}{_AMOUNT})?[^\d]{{0,12}}$",
    "date": rf"^[^\d]{{0,16}}(?:{DAY}|{AGO})(?:[^\d]{{0,8}}{TIME})?[^\d]{{0,8}}$",
    "number": r"^\(?\d[\d.,]*\)?$",
}
_KINDS = {kind: re.compile(expression).match for kind, expression in KINDS.items()}
_LONGEST_OF_A_KIND = 80


@lru_cache(maxsize=4096)
def kind_of(text: str) -> str:
    """One of `KINDS`, or "text"."""
    if len(text) <= _LONGEST_OF_A_KIND and has_digit(text):
        for kind, matches in _KINDS.items():
            if matches(text):
                return kind
    return "text"
