"""Prints the XQuery that builds a typed field's element. It calls `library/conversions.xq`."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from xqmid.pattern import Pattern, ValueType
from xqmid.xquery import literal


class Readers(NamedTuple):
    """How a rule converts its typed fields."""

    #: By the field's path: its element's content, with the field's text as the context item.
    calls: Mapping[str, str]
    #: The functions that those call, beyond the library's.
    declarations: Sequence[str]


def print_readers(pattern: Pattern) -> Readers:
    """The conversions of all the pattern's fields that are not plain text."""
    calls = {}
    for path, field in pattern.walk():
        if "json" in field.type.spelling and not field.parts:
            calls[path] = f"local:json-{field.type.name}(.)"
        elif field.read == "text" and field.type.name != "text" and not field.parts:
            function = "date-time" if field.type.name == "dateTime" else field.type.name
            calls[path] = f"local:{function}({', '.join(['.', *_arguments(field.type)])})"
    return Readers(calls, ())


def _arguments(type: ValueType) -> list[str]:
    spelling = type.spelling
    if type.name == "uri":
        return []
    forms = [literal(form) for form in spelling.get("forms", ["#"])]
    listed = forms[0] if len(forms) == 1 else f"({', '.join(forms)})"
    if type.name in ("date", "dateTime"):
        return [*(literal(spelling.get(key, "")) for key in ("order", "months", "words")), listed]
    whole = f"1{spelling.get('group', ',')}234"
    if type.name == "integer":
        return [literal(whole), listed]
    example = f"{whole}{spelling.get('mark', '.')}{'567' if spelling.get('mills') else '56'}"
    if type.name == "decimal":
        return [literal(example), listed]
    signs = sorted(spelling.get("signs", {"$": "USD"}).items())
    entries = ", ".join(f"{literal(sign)}: {literal(code)}" for sign, code in signs)
    return [literal(example), f"map {{ {entries} }}", listed]
