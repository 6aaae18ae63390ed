"""Makes the cut of one part of a line, such as "Ann · $5 · 12", hold where a line lacks another part."""

from collections.abc import Sequence

from xqmid.mine.fields.cuts import apply_cut
from xqmid.values.shapes import has_digit

_MARKS = "|·•"
_VALUE = "(.+?)"
#: A price, a number, a date or a time.
_FIGURE = r"[$€£¥₩]?\d[\d.,:/ \-]*[€£%]?"


def anchor_cut(expression: str, lines: Sequence[str]) -> str:
    """A cut that knows its part by its form and not by its place, if one gives the same for these lines."""
    mark = next((each for each in _MARKS if all(each in line for line in lines)), "")
    if not mark:
        return expression
    values = [apply_cut(expression, line) for line in lines]
    rest = f" ?(?:[{mark}].*)?$"
    options = (
        [rf"^(?:[^{mark}]*[{mark}])* ?(\d[\d.,]*[kKM]?){rest}"]
        if has_digit("".join(values))
        else [
            f"^(?:{_FIGURE} ?[{mark}] ?)*(?:{_FIGURE}|([^{mark}]+)){rest}",
            expression.replace(_VALUE, f"(?:{_FIGURE}|{_VALUE})"),
        ]
    )
    return next((each for each in options if values == [apply_cut(each, line) for line in lines]), expression)
