"""Which currency a sign stands for, and which ones a page says that it uses."""

import re
import unicodedata
from functools import lru_cache

from xqmid.page import Page
from xqmid.values import locales
from xqmid.values.vocabulary import words

#: Signs that are also words, names or units.
WORD_LIKE = words("ALL AMD BAM BOB CUP GEL MAD MOP PEN PHP SOS TOP TRY CAD COP RON R K L P Q S N Ft RM")

#: Signs that pages use beside those of the locale data, which knows each only in its own language if at all.
_SIGNS = {
    sign: code
    for code, signs in {
        "USD": "US$ U$S $US 달러 ドル 美元",
        "EUR": "€ euro euros Euro Euros EURO eur 유로 ユーロ 欧元 евро",
        "GBP": "£ £GB",
        "KRW": "₩ ￦ 원 won",
        "JPY": "円 엔 yen 日元",
        "CNY": "RMB 위안 yuan",
        "INR": "₹",
        "RUB": "₽ руб руб. рублей рубля рубль",
        "UAH": "₴ грн грн.",
        "PLN": "zł",
        "CZK": "Kč",
        "HUF": "Ft",
        "RON": "lei Lei",
        "BGN": "лв лв.",
        "TRY": "₺ TL",
        "CHF": "Fr. SFr.",
        "AUD": "AU$ $AU",
        "CAD": "C$ CDN$ Can$ $CA",
        "SGD": "S$ SG$",
        "ARS": "AR$",
        "CLP": "CL$",
        "COP": "COL$",
        "DOP": "RD$",
        "MXN": "Mex$",
        "MYR": "RM",
        "IDR": "Rp Rp.",
        "THB": "฿ บาท",
        "VND": "₫ đ VNĐ",
        "NGN": "₦",
        "KZT": "₸",
        "PEN": "S/ S/.",
        "SAR": "ر.س ر.س.",
        "AED": "د.إ د.إ. Dhs Dhs.",
        "EGP": "ج.م ج.م. E£",
        "KWD": "د.ك د.ك.",
        "QAR": "ر.ق ر.ق.",
        "ILS": "₪",
        "CRC": "₡",
        "BDT": "৳ Tk Tk.",
        "KES": "KSh Ksh",
        "TWD": "NT$",
    }.items()
    for sign in signs.split()
}
#: Signs that several currencies share: those currencies, and first the one meant where nothing tells.
_SHARED = {
    sign: codes.split(" ")
    for signs, codes in {
        "$ dollar dollars": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU",
        "¥": "JPY CNY",
        "元": "CNY TWD HKD MOP",
        "kr kr. Kr Kr. :-": " SEK NOK DKK ISK",
        "Rs Rs. ₨": "INR PKR LKR NPR MUR",
        "р. р": "RUB BYN",
        "ريال": " SAR QAR OMR YER",
        "درهم": " AED MAD",
    }.items()
    for sign in signs.split()
}
_FULL_WIDTH = str.maketrans("＄￥￡", "$¥£")
_CODE_AND_SIGN = re.compile("([A-Z]{3})[$€£¥₩₹]|[$€£¥₩₹]([A-Z]{3})")
_INTERNATIONAL = re.compile("[A-Z]{3}|[A-Z]{1,3}[$¥]|[₠-₿]|F?CFA|CFPF")
#: Signs that are money only in a field of prices.
_IN_PRICES = {"R": "ZAR", "تومان": "", "zl": "PLN", "Kc": "CZK", "din": "RSD", "din.": "RSD", "kn": "HRK"}
_IN_PRICES |= {"KD": "KWD", "DT": "TND", "BD": "BHD", "JD": "JOD"}
_STATEMENTS = "//*[@itemprop='priceCurrency' or contains(@property, 'price:currency')]"
_STATED = re.compile(
    r'(?:priceCurrency"\s*:\s*"|Shopify\.currency = \{"active":"|'
    r"rices (?:are |shown |listed |displayed |quoted )*in )([A-Z]{3})\b"
)


@lru_cache(maxsize=4096)
def find_currency(sign: str, language: str, is_price: bool = False) -> str | None:
    """The usual ISO 4217 code for `sign`; empty for money of an unknown country; None if it is no money."""
    sign = sign.translate(_FULL_WIDTH)
    if sign in _SIGNS:
        return _SIGNS[sign]
    if sign in _SHARED:
        return _SHARED[sign][0]
    if both := _CODE_AND_SIGN.fullmatch(sign):
        sign = both[1] or both[2]
    if _INTERNATIONAL.fullmatch(sign) and sign in locales.currency_signs():
        return locales.currency_signs()[sign]
    code, home_sign = locales.home_currency(language)
    if sign.rstrip(".") == home_sign.strip(".\u200f") != "":
        return code
    is_symbol = (
        0 < len(sign) <= 3 and unicodedata.category(sign[-1]) == "Sc" and sign[:-1].upper() == sign[:-1]
    )
    if is_symbol and (len(sign) == 1 or (sign[:-1].isascii() and sign[:-1].isalpha())):
        return ""
    return _IN_PRICES.get(sign) if is_price else None


def settle_currency(
    sign: str, language: str, locale: str, stated: frozenset[str], *, divided: bool = False
) -> str:
    """The code for a sign on one site, or an empty one. `divided` says that its amounts have decimals."""
    sign = sign.translate(_FULL_WIDTH)
    if sign not in _SHARED:
        code = find_currency(sign, language, True)
        if code is None:  # A sign on each side, as in "₩ 5원 (KRW)": the longest that is known.
            codes = (find_currency(sign[start:], language, True) for start in range(1, len(sign)))
            code = next(filter(None, codes), "")
        return code
    possible = _SHARED[sign]
    # A language alone does not make its speakers' dollar another than the American.
    home = "" if sign == "$" and "-" not in locale else locales.home_currency(locale)[0]
    named = {code for code in stated if code in possible or (sign == "$" and code.endswith("D"))}
    if named:
        return named.pop() if len(named) == 1 else home if home in named else ""
    if home in possible:
        return home
    return "CNY" if sign == "¥" and divided else possible[0]  # Yen have no decimals.


def find_stated_currencies(page: Page) -> set[str]:
    """The codes in the page's structured data, and in a sentence such as "All prices are in CAD"."""
    stated = {
        (each.get("content") or each.text or "").strip().upper() for each in page.tree.xpath(_STATEMENTS)
    }
    return {code for code in stated | set(_STATED.findall(page.xhtml)) if re.fullmatch("[A-Z]{3}", code)}
