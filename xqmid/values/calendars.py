"""Dates that must be spelt anew before they can be read: periods, halves of the day and Japanese eras."""

import re
from collections.abc import Sequence

from xqmid.values.spelling import rewrite

Rewrites = list[tuple[str, str]]

_TO = "(?: ?[–—~～〜\\-] ?| to | bis | au | al )"
_DAY, _MONTH, _YEAR = "[0-9]{1,2}(?:st|nd|rd|th|\\.)?", "[^ 0-9–—~\\-]{3,}", "(,? [0-9]{4})?"
_WHOLE = "[^–—~～〜]*[0-9]{4}[^–—~～〜]*"
_WEEKDAY = "(?: ?[(（].[)）])?"
_MONTH_AND_DAY = f"[0-9]{{1,2}}[./\\-][0-9]{{1,2}}\\.?{_WEEKDAY}"
_NAMED_DAY = f"[0-9]{{1,2}}[月월] ?[0-9]{{1,2}}[日일]{_WEEKDAY}"
_PERIODS = (
    (f"^({_MONTH} )({_DAY}){_TO}({_DAY}){_YEAR}$", "$1$2$4\t$1$3$4"),
    (f"^({_MONTH} {_DAY}){_TO}({_MONTH} {_DAY}){_YEAR}$", "$1$3\t$2$3"),
    (f"^({_DAY}){_TO}({_DAY})( (?:de )?{_MONTH}(?: de)?{_YEAR}|[0-9]{{2}}\\.[0-9]{{4}})$", "$1$3\t$2$3"),
    (f"^({_DAY} {_MONTH}){_TO}({_DAY} {_MONTH}){_YEAR}$", "$1$3\t$2$3"),
    (f"^([0-9]{{2}}\\.[0-9]{{2}}\\.){_TO}([0-9]{{2}}\\.[0-9]{{2}}\\.)([0-9]{{4}})$", "$1$3\t$2$3"),
    (f"^([0-9]{{4}}[./\\-])({_MONTH_AND_DAY}) ?[–~～〜] ?({_MONTH_AND_DAY})$", "$1$2\t$1$3"),
    (f"^([0-9]{{4}}[年년] ?)({_NAMED_DAY}) ?[–~～〜] ?({_NAMED_DAY})$", "$1$2\t$1$3"),
    (f"^({_WHOLE}?)(?: ?[–—~～〜] ?| - | to | bis )({_WHOLE})$", "$1\t$2"),
)
#: A quick sign that a text may be one of those.
_MAY_BE_PERIOD = re.compile("[–—~～〜]| (?:to|bis|au|al|-) |^[^-]*[0-9.]-[^-]*$").search
#: Halves of the day in other words or places than a layout reads them.
_HALVES = (
    ("(?:저녁|밤|夜|夕方|晚上) ?([4-9]|1[01])([시時时:])", "오후 $1$2"),
    ("(?:낮|昼) ?([1-5])([시時时:])", "오후 $1$2"),
    ("(?:PM|pm) ?([0-9]{1,2}:[0-9]{2})$", "$1 pm"),
    ("(?:AM|am) ?(12:[0-9]{2})$", "$1 am"),
    ("(:[0-9]{2}) ?(?:午後|오후|вечера|дня)$", "$1 pm"),
    ("(:[0-9]{2}) ?(?:午前|오전|утра)$", "$1 am"),
    (" (?:12(?::00)? )?[Nn]oon$", " 12:00 pm"),
)
#: An era's year is spelt with three digits, of which the first stands for the era.
_JAPANESE_ERAS = {"昭和": 1, "平成": 2, "令和": 3}


def find_periods(texts: Sequence[str]) -> Rewrites:
    """The replacements that part periods into their two dates, if any of the texts is one.

    Later pages are likely to have periods within a month and across two, so those go together.
    """
    suspects = [text for text in set(texts) if _MAY_BE_PERIOD(text)]
    seen = {at for at, (period, _) in enumerate(_PERIODS) for text in suspects if re.match(period, text)}
    return [each for at, each in enumerate(_PERIODS) if at in seen or (at < 4 and at ^ 1 in seen)]


def find_japanese_eras(texts: Sequence[str]) -> Rewrites:
    """The replacements that spell years of an era in digits alone, if any of the texts has one."""
    if not re.search(f"(?:{'|'.join(_JAPANESE_ERAS)}) ?[0-9元]", "\n".join(texts)):
        return []
    found = [("元年", "1年")]
    for era, digit in _JAPANESE_ERAS.items():
        found += [(f"{era} ?([0-9]{{2}})", f"{digit}$1"), (f"{era} ?", f"{digit}0")]
    return found


def find_halves(texts: Sequence[str]) -> Rewrites:
    """The replacements that spell the texts' halves of the day plainly."""
    return [each for each in _HALVES if re.search(each[0], "\n".join(texts), re.MULTILINE)]


def list_dates(texts: Sequence[str], rewrites: Rewrites) -> list[str]:
    """The texts after the replacements, with two for each period."""
    return [each for text in texts for each in rewrite(text, rewrites).split("\t")]
