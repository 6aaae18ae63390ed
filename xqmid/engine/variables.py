"""Python values as the values of a query's external variables."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from difflib import get_close_matches

from xqmid.errors import UsageError

_NAME = re.compile(r"[^\W\d][\w.-]*")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_ORDER = r"(?:(?<!=)[<>]=?|\b[lg][te]\b)"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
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
        encoded[name] = [_item(name, each, query) for each in values]
        for _, text in encoded[name]:
            check_characters(text, f"variable ${name}")
    return encoded


def numerals(encoded: Mapping[str, list[tuple[str, str]]], query: str) -> frozenset[str]:
    """The variables that stay untyped although they hold only numbers."""
    return frozenset(
        name
        for name, items in encoded.items()
        if all(kind == "untypedAtomic" and _NUMBER.fullmatch(text) for kind, text in items)
        and not _has_type(name, query)
    )


def check_characters(text: str, what: str) -> None:
    """Refuses what XML cannot hold. Saxon would take a NUL for the end of the text."""
    if found := _NOT_XML.search(text):
        raise UsageError(f"{what} holds the character U+{ord(found[0]):04X}, which XML does not allow")


def _check_name(name: str, given: Mapping[str, object], query: str) -> None:
    if not _NAME.fullmatch(re.sub(r"^\{[^{}]*\}", "", name)):
        raise UsageError(f"{name!r} cannot be a variable's name; give it without $ or a prefix")
    if name not in (used := set(re.findall(rf"\$\s*({_NAME.pattern})", query))):
        # A misspelt name would leave the variable's default value in force, unnoticed.
        external = [each for each in used - set(given) if re.search(rf"\${each}\b[^;]*\bexternal\b", query)]
        if near := get_close_matches(name, sorted(external), n=1):
            raise UsageError(f"the query has no variable ${name}; did you mean {near[0]}?")


def _item(name: str, value: object, query: str) -> tuple[str, str]:
    match value:
        case str():
            is_number = _NUMBER.fullmatch(value) and _is_ordered(name, query)
            return "decimal" if is_number else "untypedAtomic", value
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


def _is_ordered(name: str, query: str) -> bool:
    """Whether a variable of no declared type stands beside `<` or the like, where "100" < "20" as text."""
    variable = rf"\${re.escape(name)}(?![\w.-])"
    beside = re.search(rf"{_ORDER}\s*{variable}|{variable}\s*{_ORDER}", query)
    return bool(beside) and not _has_type(name, query)


def _has_type(name: str, query: str) -> bool:
    return bool(re.search(rf"declare\s+variable\s+\${re.escape(name)}\s+as\b", query))
