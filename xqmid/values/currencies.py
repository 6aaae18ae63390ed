"""Which currency a sign stands for."""

import re
from functools import lru_cache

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
    }.items()
    for sign in signs.split()
}
_FULL_WIDTH = str.maketrans("＄￥￡", "$¥£")
_CODE_AND_SIGN = re.compile("([A-Z]{3})[$€£¥₩₹]|[$€£¥₩₹]([A-Z]{3})")
_INTERNATIONAL = re.compile("[A-Z]{3}|[A-Z]{1,3}[$¥]|[₠-₿]|F?CFA|CFPF")


@lru_cache(maxsize=4096)
def currency(sign: str, language: str) -> str | None:
    """The ISO 4217 code for `sign`; empty if it is money of an unknown country; None if it is not money."""
    sign = sign.translate(_FULL_WIDTH)
    if sign in _SIGNS:
        return _SIGNS[sign]
    if sign in _SHARED:
        # A language alone does not make its speakers' dollar another than the American.
        home = "" if sign == "$" and "-" not in language else locales.home_currency(language)[0]
        return home if home in _SHARED[sign] else _SHARED[sign][0]
    if both := _CODE_AND_SIGN.fullmatch(sign):
        sign = both[1] or both[2]
    if _INTERNATIONAL.fullmatch(sign) and sign in locales.currency_signs():
        return locales.currency_signs()[sign]
    code, home_sign = locales.home_currency(language)
    return code if sign.rstrip(".") == home_sign.strip(".\u200f") != "" else None
