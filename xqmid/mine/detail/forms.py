"""Values that can be told by their form alone. Each expression means the same in Python and in XQuery."""

import re
from functools import lru_cache

from xqmid.values.shapes import AGO, DAY, MONEY, PHONE, PLACE, STREET, TIME, URL

DATE = f"(?:{DAY}|{AGO})(?:,?(?: at| um| à| @)? (?:{TIME}|\\d\\d?h\\d\\d)(?: [A-Z]{{2,4}})?)?"
#: What may stand between the values of one line, with a space on each side.
BETWEEN = r"|·•/–—\-"

_CAPTION = r"[^\d]{0,16}"
_FORMS = (
    f"^{_CAPTION}(?:{DATE})[^\\d]{{0,8}}$",
    f"^{_CAPTION}(?:{MONEY})[^\\d]{{0,12}}$",
    f"^{_CAPTION}{PHONE}$",
    f"^{STREET}$",
    f"^{PLACE}$",
    f"^{URL}$",
    f"^.{{1,60}} [{BETWEEN}] .{{1,60}}$",
)
_LONGEST = 120


@lru_cache(maxsize=4096)
def form_of(text: str) -> str:
    """An expression for the texts that have this one's form; empty if it has none that tells."""
    return next((form for form in _FORMS if re.match(form, text)), "") if len(text) <= _LONGEST else ""
