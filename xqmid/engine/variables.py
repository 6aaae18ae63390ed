"""Python values as the values of a query's external variables."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from difflib import get_close_matches

from xqmid.engine.static_types import Atom, Items, family, text_family
from xqmid.errors import UsageError
from xqmid.xquery import NOT_XML

_NAME = re.compile(r"[^\W\d][\w.-]*")
_DATES = {datetime: "dateTime", date: "date", time: "time"}


@dataclass(frozen=True)
class Typed:
    """A value of a named XML Schema type, such as `Typed("xs:gYear", "1999")`."""

    type: str
    text: str


def encode(variables: Mapping[str, object], query: str) -> dict[str, list[tuple[str, str]]]:
    """Each variable as a sequence of (type, text). Raises `UsageError`."""
    encoded = {}
    for name, value in variables.items():
        _check_name(name, variables, query)
        values = [] if value is None else value if isinstance(value, list | tuple) else [value]
        encoded[name] = [_item(name, each) for each in values]
        for _, text in encoded[name]:
            check_characters(text, f"variable ${name}")
    return encoded


def items_of(values: list[tuple[str, str]]) -> Items:
    """What typing a query needs to know of an encoded variable."""
    return frozenset(
        Atom(text_family(text), given=True) if kind == "untypedAtomic" else Atom(family(kind))
        for kind, text in values
    )


def check_characters(text: str, what: str) -> None:
    """Refuses what XML cannot hold. Saxon would take a NUL for the end of the text."""
    if found := NOT_XML.search(text):
        raise UsageError(f"{what} holds the character U+{ord(found[0]):04X}, which XML does not allow")


def _check_name(name: str, given: Mapping[str, object], query: str) -> None:
    if not _NAME.fullmatch(re.sub(r"^\{[^{}]*\}", "", name)):
        raise UsageError(f"{name!r} cannot be a variable's name; give it without $ or a prefix")
    if name not in (used := set(re.findall(rf"\$\s*({_NAME.pattern})", query))):
        # A misspelt name would leave the variable's default value in force, unnoticed.
        external = [each for each in used - set(given) if re.search(rf"\${each}\b[^;]*\bexternal\b", query)]
        if near := get_close_matches(name, sorted(external), n=1):
            raise UsageError(f"the query has no variable ${name}; did you mean {near[0]}?")


def _item(name: str, value: object) -> tuple[str, str]:
    match value:
        case str():
            return "untypedAtomic", value
        case Typed():
            return value.type.removeprefix("xs:"), value.text
        case bool():
            return "boolean", str(value).lower()
        case int():
            return "integer", str(value)
        case Decimal():
            return "decimal", f"{value:f}"
        case float():
            return "double", "NaN" if math.isnan(value) else str(value).replace("inf", "INF")
        case date() | time():
            return next(kind for each, kind in _DATES.items() if isinstance(value, each)), value.isoformat()
        case dict():
            return "json", json.dumps(value, default=str)
    raise UsageError(f"variable ${name}: a {type(value).__name__} has no XQuery type; give text or a number")
