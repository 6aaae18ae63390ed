"""Giving a source's value the type and the unit that the view has for it."""

import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from email.utils import parsedate_to_datetime
from math import floor

from lxml import etree

from xqmid.xquery import NIL

#: The attributes that a view's value may have, with their types.
ATTRIBUTES = {
    "text": "xs:string",
    "href": "xs:anyURI",
    "currency": "xs:string",
    "unit": "xs:string",
    "max": "xs:decimal",
    "approximate": "xs:boolean",
}
_NUMBER = re.compile(r"-?[0-9]{0,30}\.?[0-9]{1,30}")


def flatten(element: etree._Element, base: str) -> None:
    """Makes a whole one value: its only part that is of the type `base`, or else its text."""
    text = element.get("text") or " ".join("".join(map(str, element.itertext())).split())
    typed = [
        each for each in element if each.get("text") and base != "string" and _spell(each.text or "", base)
    ]
    if len(typed) == 1:
        element.attrib.update({**typed[0].attrib, "text": text})
    element.text = typed[0].text if len(typed) == 1 else text
    del element[:]


def convert(element: etree._Element, base: str, unit: str) -> None:
    """Gives a value that type, and that unit if there is one. What does not fit is nil, with its `@text`."""
    if len(element):
        flatten(element, base)
    value = (element.text or "").strip()
    shown = element.get("text") or value
    kept = ATTRIBUTES if base not in ("string", "anyURI") else ("href",)
    # The end of a period is no decimal, and stays in the text.
    for name in set(element.attrib) - ({*kept} - ({"max"} if base in ("date", "dateTime") else set())):
        del element.attrib[name]
    if base in ("string", "anyURI"):
        element.text = shown or element.get("href")
        return
    element.set("text", shown)
    is_measurable = not unit or convert_unit(element, unit)
    if base == "integer" and unit and is_measurable and _NUMBER.fullmatch(exact := element.text or ""):
        element.text = str(floor(Decimal(exact) + Decimal("0.5")))
        if Decimal(element.text) != Decimal(exact):
            element.set("approximate", "true")
    element.text = _spell((element.text or "").strip(), base) if is_measurable else None
    if element.text is None:
        element.set(NIL, "true")
    elif base == "dateTime" and "T" not in value and ":" not in value:
        element.set("approximate", "true")


def convert_unit(element: etree._Element, symbol: str) -> bool:
    """Converts a quantity to a unit. False if it is of another kind. A bare number is left as it is."""
    if element.get("unit", symbol) == symbol:
        return True
    from xqmid.values import find_unit

    old, new = find_unit(element.attrib["unit"]), find_unit(symbol)
    if not (old and new and old.dimension == new.dimension and _NUMBER.fullmatch(element.text or "")):
        return False

    def scale(number: str) -> str:
        return f"{Decimal(number) * old.size / new.size:.6f}".rstrip("0").rstrip(".")

    element.text = scale(element.text or "")
    element.attrib.update(
        {"unit": symbol} | {name: scale(element.attrib[name]) for name in {"max"} & {*element.attrib}}
    )
    return True


def _spell(value: str, base: str) -> str | None:
    """The value as XML spells that type; `None` if it is not one."""
    if base in ("decimal", "integer"):
        if not _NUMBER.fullmatch(value):
            return None
        return (
            value
            if base == "decimal"
            else None
            if int(Decimal(value)) != Decimal(value)
            else str(int(Decimal(value)))
        )
    # Feeds spell their dates as mail does.
    for read in (datetime.fromisoformat, parsedate_to_datetime) if not value.isdigit() else ():
        with suppress(ValueError):
            return read(value).date().isoformat() if base == "date" else read(value).isoformat()
    return None
