"""How a site spells a field's numbers or dates. A `ValueType` stores it, and a reader is printed from it.

The regular expressions mean the same in Python and in XQuery, but for the names of their groups.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from xqmid.pattern import ValueType
from xqmid.values.column import ALL_DIGITS
from xqmid.values.locales import ENGLISH_MONTHS
from xqmid.xquery import regex

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
#: "12€99" and "12,-", as (expression, replacement).
PRICE_REWRITES = (
    (f"([0-9]) ?€ ?([0-9{RAISED}]{{2}})$", "$1,$2€"),
    ("([0-9]|Ft)[.,][–—\\-]-?([^0-9]|$)", "$1$2"),
)
#: Cents in an element of their own: "39 ,90 €", "$39. 90", "1.299 90 zł" and "39 90 zł".
SPACED_CENTS = (
    (f"([0-9])(?: ([.,]) ?|([.,]) )([0-9{RAISED}]{{2}}( ?[^0-9 %]{{1,4}})?)$", "$1$2$3$4"),
    ("([0-9])[.,]([0-9]{3} [0-9]{2}( ?[^0-9 %]{1,4})?)$", "$1$2"),
    ("^([0-9][0-9 ]*) ([0-9]{2} ?[^0-9 %]{1,4})$", "$1.$2"),
    ("^([^0-9]{0,4}[0-9][0-9 ]*) ([0-9]{2})$", "$1.$2"),
)
#: "39 руб. 90 коп.", "39 руб. 5 коп.", "15 т.р.", "250 T€", "₹45 L" and "Fr. –.95".
LOCAL_PRICES = (
    (" ?(руб\\.?|р\\.|₽|грн\\.?) ?([0-9]{2}) ?к(?:оп)?\\.?( |/|$)", ",$2 $1$3"),
    (" ?(руб\\.?|р\\.|₽|грн\\.?) ?([0-9]) ?к(?:оп)?\\.?( |/|$)", ",0$2 $1$3"),
    ("([0-9]) ?т\\.? ?(р\\.?|руб\\.?)( |/|$)", "$1 тыс. $2$3"),
    ("([0-9]) ?T(€|EUR)", "$1 Tsd. $2"),
    ("((?:₹|Rs\\.?) ?[0-9][0-9.]*) ?L( |$)", "$1 lakh$2"),
    ("(Fr\\.|CHF) ?[–—\\-]\\.([0-9]{2})", "$1 0.$2"),
)
#: Korean property prices leave out the 만 of "3억 5,000" and "3억 5천", and then that of "9,500" too.
UNSAID_MYRIADS = (("(억 ?[0-9][0-9,]*천?)$", "$1만"), ("^([^0-9]*(?:[0-9],)?[0-9]{1,4}천?)$", "$1만"))
#: A fall and a rise.
ARROWS = (("^[▼▽↓] ?[\\-−]?", "-"), ("^[▲△↑] ?", ""))
#: ".300" and "-.5".
BARE_FRACTIONS = (("^\\+?\\.([0-9])", "0.$1"), ("^[\\-−]\\.([0-9])", "-0.$1"))
DATE_PARTS = {
    "d": "(?P<day>[0-9]{1,2})",
    "m": "(?P<month>[0-9]{1,2})",
    "M": "(?P<month>[^ 0-9.,/\\-]+)",
    "Y": "(?P<year>[0-9]{4})",
    "y": "(?P<short>[0-3][0-9])",
}
RANGE_MARK = "(?:[\\-–—~～〜]|to|bis|до)"
ORDINAL = "(?:st|nd|rd|th|er|º|°)?"
ZONE = r" ?(?P<zone>(?:utc|gmt)?[+\-][0-9:]+|z|utc|gmt|[ecmp][sd]t|ces?t|[jk]st)?"
_VERSION = 2


@dataclass(frozen=True)
class NumberSpelling:
    """Integers, decimals and money."""

    group: str = ","
    mark: str = "."
    #: Whether groups have two digits, as in 12,34,567.
    indian: bool = False
    #: Whether an amount may have three decimals. Otherwise they are thousands in another spelling.
    mills: bool = True
    #: Whether an integer field reads fractions too.
    fractions: bool = False
    raised: bool = False
    #: Expressions for the words before and after the value.
    leads: Sequence[str] = ("",)
    trails: Sequence[str] = ("",)
    #: The currency of each sign, with # for the number: "$#". Empty where the currency is unknown.
    signs: Mapping[str, str] = field(default_factory=dict)
    unit: str = ""
    #: What each unit or scaling word multiplies the number by, as an XQuery expression.
    factors: Mapping[str, str] = field(default_factory=dict)
    #: Those that a number may have before a second one, as the h of "2h 8m".
    majors: Sequence[str] = ()
    #: Those that show a number to be rounded.
    rounded: Sequence[str] = ()
    ranged: bool = False
    #: The values of words in lower case, such as "free".
    words: Mapping[str, str] = field(default_factory=dict)
    #: Other scripts' digits, and replacements, with which the text is made plain first.
    digits: str = ""
    rewrites: Sequence[Sequence[str]] = ()
    sample: str = ""
    #: The commonest texts, with 0 for each digit. They differ only in their number, which needs no factor.
    shapes: Sequence[str] = ()

    @property
    def expression(self) -> str:
        """What a whole text matches, once it is made plain."""
        group = {"'": "['’]", ".": "[. ]"}.get(self.group, self.group)
        whole = f"0|[1-9][0-9]{{0,2}}{f'(?:{group}[0-9]{{2}})*' * self.indian}(?:{group}?[0-9]{{3}}){{0,5}}"
        decimals = "[0-9]+" if self.mills else "[0-9]{1,2}"
        fraction = regex(self.mark) + match_any([decimals, *[f"[{RAISED}]{{2}}"] * self.raised])
        number = f"(?:{whole})(?:{fraction})?"
        before, after = ([regex(sign.split("#")[side]) for sign in self.signs] for side in (0, 1))
        factors = [regex(each) for each in sorted(self.factors, key=len, reverse=True)]
        start = match_any(self.leads) + " ?" * any(self.leads) + r"\+?(?P<minus>[\-−–]?)"
        if any(before):
            start += f"(?:{_capture('before', before)} ?(?P<minus2>[\\-−]?))?"
        if self.majors:
            start += f"(?:(?P<major>{number}) ?{_capture('majorfactor', map(regex, self.majors))} ?)?"
        factor, sign = _optional("factor", factors), _optional("after", after)
        # As in "12,- €".
        end = "(?:,[\\-–]-?)?" * (self.mark == "," and bool(self.signs)) + factor + sign
        if self.ranged:
            again = f"(?:{match_any(filter(None, before))} ?)?" * any(before)
            end += f"(?: ?{RANGE_MARK} ?{again}(?P<max>{number})"
            end += f"{_optional('maxfactor', factors)}{_optional('maxafter', after)})?"
        return f"^{start}(?P<number>{number}){end}{' ?' * any(self.trails)}{match_any(self.trails)}$"


@dataclass(frozen=True)
class DateSpelling:
    """Dates, with or without a time of day."""

    #: Expressions for a whole text in lower case. Their groups are year, short (a year of two digits), month
    #: and day, or else count and span; and hour, minute, second, half (of the day), half2 and zone.
    #: An end of the time has its hour in until and its half in half3.
    layouts: Sequence[str] = ()
    #: The names of each month.
    months: Sequence[str] = ()
    #: How long ago each of the words for a span of time is, as an XML Schema duration.
    spans: Mapping[str, str] = field(default_factory=dict)
    #: A date without a year lies at most so many days after the fetch.
    ahead: int = 0
    #: "buddhist", "minguo", "japanese", "persian", or empty for Gregorian years.
    era: str = ""
    #: Replacements with which the text is made plain first.
    rewrites: Sequence[Sequence[str]] = ()
    #: Replacements that turn a period, such as "13–17 July 2026", into its two dates with a tab between them.
    ranged: Sequence[Sequence[str]] = ()
    #: "dmy" or "mdy", where the values themselves prove it.
    order: str = ""
    digits: str = ""
    sample: str = ""


def to_type(name: Any, spelling: NumberSpelling | DateSpelling) -> ValueType:
    """The type that stores the spelling, less its defaults."""
    blank = type(spelling)()
    given = {each.name: getattr(spelling, each.name) for each in fields(spelling)}
    stored = {
        key: _as_json(value)
        for key, value in given.items()
        if _as_json(value) != _as_json(getattr(blank, key))
    }
    return ValueType(name, {"version": _VERSION, **stored})


def load_number_spelling(type: ValueType) -> NumberSpelling:
    """The spelling of an integer, decimal or money type of any version."""
    stored = dict(type.spelling)
    if stored.pop("version", 1) == _VERSION:
        return NumberSpelling(**stored)
    group, is_money = stored.get("group", ","), type.name == "money"
    signs: dict[str, str] = {}
    for sign, code in {"€": "EUR", "£": "GBP", **stored.get("signs", {"$": "USD"})}.items():
        signs |= {f"{sign}#": code, f"#{sign}": code}
        if both := re.fullmatch(r"(.*[$€£¥₩₹])([A-Z]{3}|원)|([A-Z]{3})(\W)", sign):
            signs["#".join(filter(None, both.groups()))] = code
    forms = [form.partition("#") for form in stored.get("forms", ["#"])]
    return NumberSpelling(
        group=group,
        mark=stored.get("mark", "," if group == "." else "."),
        indian=group == ",",
        mills=stored.get("mills", not is_money),
        raised=is_money,
        leads=sorted({regex(form[0].strip()) for form in forms}),
        trails=sorted({regex(form[2].strip()) for form in forms}),
        signs=signs if is_money else {},
        digits=ALL_DIGITS,
        rewrites=PRICE_REWRITES if is_money else BARE_FRACTIONS if group != "." else (),
    )


def load_date_spelling(type: ValueType) -> DateSpelling:
    """The spelling of a date or dateTime type of any version. The first read every layout that is plain."""
    stored = dict(type.spelling)
    if stored.pop("version", 1) == _VERSION:
        return DateSpelling(**stored)
    leads = match_any(regex(form.partition("#")[0].lower()) for form in stored.get("forms", ["#"]))
    named = f"{ORDINAL}[ .,/\\-]*(?:(?:of|de|del) )?"
    cores = [named.join(DATE_PARTS[part] for part in order) for order in ("MdY", "dMY", "YMd")]
    cores.insert(2, "[^0-9]{1,5}".join(DATE_PARTS[part] for part in "Ymd"))
    if order := stored.get("order"):
        parts = [{"yyyy": "Y", "yy": "y", "mmm": "M"}.get(each, each) for each in re.findall("[dmy]+", order)]
        between = named if "M" in parts else f" ?{regex(order.strip('dmy')[0])} ?"
        cores.insert(0, between.join(DATE_PARTS[part] for part in parts))
    clock = build_clock(early_half=True, marks=[":", "h", "\\.", "시 ?", "時", "时"], hourly=False) + ZONE
    start, words = f"^{leads}[(]?(?:[^ 0-9]+,? (?:the )?)?", "[^0-9]*?"
    layouts = [f"{start}{core}(?:[^0-9]{words}{clock})?{words}$" for core in cores]
    if type.name == "dateTime":
        hour = build_clock(early_half=False, marks=[":"], hourly=True, needs_half=True) + ZONE
        layouts += [f"{start}{core}[^0-9]+{hour}{words}$" for core in cores[:-2]]
        layouts += [f"{start}{clock}[ ,]+(?:[^ 0-9]+,? )?{core}{words}$" for core in cores[:-2]]
    own = stored.get("months", "").split("|")
    months = [
        " ".join(dict.fromkeys(f"{each} {own[n] if own[1:] else ''}".split()))
        for n, each in enumerate(ENGLISH_MONTHS)
    ]
    return DateSpelling(layouts, months, digits=ALL_DIGITS)


def build_clock(*, early_half: bool, marks: Sequence[str], hourly: bool, needs_half: bool = False) -> str:
    """The expression for a time of day. `marks` stand before the minutes, which `hourly` times may lack."""
    minutes = f"{match_any(marks)}(?P<minute>[0-9]{{2}})(?P<second>:[0-9]{{2}}(?:\\.[0-9]+)?)?"
    # A start that says neither am nor pm is settled by the end, as in "7:30 - 9 pm".
    end = r"| ?(?:[\-–—‑~]|to|until) ?(?P<until>[0-9]{1,2})(?:[:.][0-9]{2})? ?(?P<half3>[ap])\.?m[^0-9]*"
    return (
        "(?:(?P<half2>오전|오후|午前|午後|上午|下午) ?)?" * early_half
        + "(?P<hour>[0-9]{1,2})"
        + (f"(?:{minutes})?" if hourly else minutes)
        + r"(?: ?(?P<half>[ap])\.?m\.?"
        + (f"{end})" if needs_half else ")?")
    )


def match_any(expressions: Iterable[str]) -> str:
    """An expression that matches any of them."""
    found = list(dict.fromkeys(expressions))
    filled = "|".join(filter(None, found))
    if "" in found:
        return f"(?:{filled})?" if filled else ""
    return f"(?:{filled})" if len(found) > 1 else filled


def rewrite(text: str, rewrites: Iterable[Sequence[str]]) -> str:
    """The text after each of the replacements, which are spelt as XQuery spells them."""
    for expression, replacement in rewrites:
        template = re.sub(r"\\\$|\$([0-9])", lambda each: f"\\g<{each[1]}>" if each[1] else "$", replacement)
        text = re.sub(expression, template, text)
    return text


def _capture(name: str, expressions: Iterable[str]) -> str:
    return f"(?P<{name}>{'|'.join(dict.fromkeys(filter(None, expressions)))})"


def _optional(name: str, expressions: Sequence[str]) -> str:
    return f"(?: ?{_capture(name, expressions)})?" if any(expressions) else ""


def _as_json(value: Any) -> Any:
    return [_as_json(each) for each in value] if isinstance(value, list | tuple) else value
