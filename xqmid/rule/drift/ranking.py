"""Fields of one look that differ by size: a price stays below the old price, a start before its end."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import permutations

from xqmid.pattern import Field, Pattern
from xqmid.rule.result import Result

#: So many records must show one field below another, and none the opposite, for that to be no chance.
_CONVINCING = 5
_RANKED = ("money", "date", "dateTime")


def ranks(pattern: Pattern, results: Sequence[Result]) -> Iterator[tuple[str, str]]:
    """The paths of each two fields of which the first is always the lesser."""
    types = dict(_ranked(pattern.fields, ""))
    for low, high in permutations(types, 2):
        if types[low] == types[high]:
            below, above = tally(low, high, results)
            if below >= _CONVINCING and not above:
                yield low, high


def tally(one: str, other: str, results: Sequence[Result]) -> tuple[int, int]:
    """In how many records the one field is below the other, and in how many above."""
    below = above = 0
    for result in results:
        for record in result.root.iterchildren("*"):
            if (ours := record.findtext(one)) and (theirs := record.findtext(other)):
                below += _is_less(ours, theirs)
                above += _is_less(theirs, ours)
    return below, above


def field_of(path: str) -> str:
    """The field that a ranked path, such as `price[2]`, leads to."""
    return re.sub(r"\[\d\]", "", path)


def _ranked(fields: Sequence[Field], above: str) -> Iterator[tuple[str, str]]:
    """Paths and types. The first two values of a repeated field may each have a meaning of their own."""
    for each in fields:
        for step in (f"{each.name}[1]", f"{each.name}[2]") if each.repeated else (each.name,):
            if each.type.name in _RANKED:
                yield above + step, each.type.name
            yield from _ranked(each.parts, f"{above}{step}/")


def _is_less(one: str, other: str) -> bool:
    with suppress(ValueError):
        return float(one) < float(other)
    return one < other  # Dates, which sort as text.
