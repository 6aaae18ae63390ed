"""What kind of value a text is, by its shape alone.

These only tell one kind of text from another; `type_pattern` decides how a field's values are read. Each
expression means the same in Python and in XQuery, so that rules can carry it.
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
    r"\d\d? [ก-๛.ء-ي]{3,12} \d{4}|"
    rf"{MONTH} {_DAY},? \d{{4}}|{_DAY}(?: de | |-){MONTH}(?:,? de |,? |-)\d{{4}}"
)
AGO = r"(?:\d+|an?) [a-z]+ ago|\d+ ?(?:초|분|시간|일|주|개월|년|秒|分|分鐘|分钟|時間|小時|小时|日|天) ?[전前]"
AMOUNT = r"\d(?:[\d.,'’]| \d{3})*[⁰¹²³⁴-⁹]*"
MONEY = (
    rf"(?:[A-Z]{{0,2}}\$|[€£¥￥₩₹₽₺₴₪฿₱₦]|USD|EUR|GBP|CHF|AED|SAR|AUD|CAD|R[sp]\.?|RM|kr\.?) ?{AMOUNT}|"
    rf"{AMOUNT} ?(?:[€£$원円元₽₴₺₫₪]|USD|EUR|GBP|CHF|KRW|PLN|SEK|NOK|DKK|RON|MDL|TL|Ft|[Ll]ei|"
    r"руб|р\.|грн|лв|บาท|zł|Kč|kr|[,:]-)"
)
PHONE = r"(?:\+?\d{1,3}[ .\-])?\(?\d{2,4}\)?[ ./\-]{0,2}\d{3,4}[ .\-]\d{4}"
_WAYS = (
    "St|Street|Ave|Avenue|Blvd|Boulevard|Rd|Road|Lane|Ln|Dr|Drive|Way|Pl|Place|Plaza|Pkwy|Parkway|Hwy|Highway"
    "|Sq|Square|Ct|Court|Pike|Broadway"
)
STREET = rf"\d[^ ]* (?:.{{1,40}} )?(?:{_WAYS})(?:[ .,].{{0,60}})?"
PLACE = r"(?:[A-Z][^ \d,]* ){0,3}[A-Z][^ \d,]* ?, ?[A-Z]{2}(?:,? [\d\-]{5,10})?(?:,? USA?)?"
URL = r"(?:https?://|www\.)[^ ]+"

is_dated = re.compile(rf"{DAY}|{AGO}|\d:\d\d|{MONTH} \d|\d {MONTH}|\d[월月]").search
A_DAY, A_PRICE = re.compile(DAY), re.compile(MONEY)
is_priced = A_PRICE.search
has_digit = re.compile(r"\d").search
has_content = re.compile(r"[^\W_]").search
COLONS = (":", "：")

#: Expressions that a whole text must match to be of a kind, the most telling first.
KINDS = {
    "money": rf"^[^\d]{{0,12}}?(?:{MONEY})(?:[kK]? ?[–~\-] ?[^\d]{{0,3}}{AMOUNT})?[^\d]{{0,12}}$",
    "date": rf"^[^\d]{{0,16}}(?:{DAY}|{AGO})(?:[^\d]{{0,8}}{TIME})?[^\d]{{0,8}}$",
    "number": r"^\(?\d[\d.,]*\)?$",
}
#: Further kinds, which no conversion reads as a whole.
SHAPES = KINDS | {
    "time": rf"^[^\d]{{0,12}}{TIME}(?: ?[–~\-] ?{TIME})?[^\d]{{0,8}}$",
    "phone": rf"^[^\d]{{0,16}}{PHONE}$",
    "street": f"^{STREET}$",
    "percent": r"^[^\d]{0,8}\d[\d.,]* ?%[^\d]{0,8}$",
    "code": r"^[A-Z]*\d+(?:[A-Z\-/_]+\d+)+[A-Z]*$|^[A-Z]+[\-/_]?\d+[A-Z]*$",
    "quantity": r"^[+−~\-]?\d[\d.,]* ?[^\d ]{1,12}$",
    "place": f"^{PLACE}$",
    "url": f"^{URL}$",
    "email": r"^[^ @]+@[^ @]+\.[a-z]{2,}$",
}
_MATCHERS = {kind: re.compile(expression).match for kind, expression in SHAPES.items()}
_WITHOUT_DIGITS = {kind: _MATCHERS[kind] for kind in ("place", "url", "email")}
_LONGEST_OF_A_KIND = 80


@lru_cache(maxsize=16384)
def classify(text: str) -> str:
    """The first of `SHAPES` that a squeezed text has, or "text"."""
    if len(text) <= _LONGEST_OF_A_KIND:
        for kind, matches in (_MATCHERS if has_digit(text) else _WITHOUT_DIGITS).items():
            if matches(text):
                return kind
    return "text"


@lru_cache(maxsize=16384)
def kind_of(text: str) -> str:
    """What `classify` gives if that is one of `KINDS`, or else "text"."""
    return kind if has_digit(text) and (kind := classify(text)) in KINDS else "text"


_RUNS = ((re.compile(r"\d+"), "0"), (re.compile(r"[^\W\d]+(?: [^\W\d]+)*"), "a"))


@lru_cache(maxsize=16384)
def text_shape(text: str) -> str:
    """The start of a text with each run of digits as 0 and each run of words as a, such as "a 0, 0"."""
    text = text[:40]
    for run, mark in _RUNS:
        text = run.sub(mark, text)
    return text[:8]
