"""How a user says which fields they want, and where one of them is."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

from xqmid.errors import UsageError
from xqmid.meaning.names import is_name
from xqmid.pattern import TypeName
from xqmid.values import find_unit

TYPES: tuple[TypeName, ...] = ("text", "integer", "decimal", "money", "date", "dateTime", "uri")
DATES, QUANTITIES = ("date", "dateTime"), ("integer", "decimal")
#: What sets a pin's regular expression off from its selector.
MATCHING = " =~ "
MOST_FIELDS = 500

_ORDERS = ("dmy", "mdy", "ymd")
#: What other languages call the types.
_OTHER_NAMES: dict[str, TypeName] = {
    "string": "text",
    "int": "integer",
    "float": "decimal",
    "number": "decimal",
}
#: By their dimension, the words for measures, after which "min" is no minimum and "in" no preposition.
_MEASURES = {
    "mass": "weight mass gewicht",
    "length": "length width height depth distance mileage size",
    "area": "area size fläche wohnfläche",
    "volume": "volume capacity",
    "time": "duration runtime dauer",
    "data": "size storage memory",
}
_FLAGS = ("repeated", "required")
_NAME_AND_REST = re.compile(r"([^\s:]*)\s*(:?)(.*)", re.DOTALL)

Declarations = str | Iterable["str | Declared"] | Mapping[str, str | None]


@dataclass(frozen=True)
class Declared:
    """A field that the user asks for. It prints as they would write it."""

    name: str
    #: Empty where the values are to tell.
    type: TypeName | Literal[""] = ""
    repeated: bool = False
    required: bool = False
    unit: str = ""
    #: Of day, month and year.
    order: str = ""
    #: The only values that it may have, where an XSD lists them.
    choices: tuple[str, ...] = ()

    def __str__(self) -> str:
        head = f"{self.name}:{self.type}" if self.type else self.name
        flags = (flag for flag in _FLAGS if getattr(self, flag))
        return " ".join(filter(None, (head, self.unit, self.order, *flags)))


@dataclass(frozen=True)
class Pin:
    """One field that is added or corrected. It prints as the user would write it."""

    declared: Declared
    #: CSS or XPath within the record. Without one, the field is found as a declared one is.
    selector: str = ""
    #: Its first group, or else all that it matches, is the value within the selected text.
    regex: str = ""

    def __str__(self) -> str:
        place = self.selector + (MATCHING + self.regex if self.regex else "")
        return f"{self.declared}={place}" if place else str(self.declared)


def parse_fields(fields: Declarations) -> tuple[Declared, ...]:
    """The fields of `"title, price:money"`, of a list of such texts, or of `{"price": "money"}`.

    Raises `UsageError`.
    """
    if isinstance(fields, Mapping):
        fields = [f"{check_field_name(name)}:{kind}" if kind else name for name, kind in fields.items()]
    found: dict[str, Declared] = {}
    for entry in [fields] if isinstance(fields, str) or not isinstance(fields, Iterable) else fields:
        if not isinstance(entry, str | Declared):
            raise UsageError(f"a field is declared as text such as 'price:money', not as {entry!r}")
        texts = filter(str.strip, re.split("[,，\r\n]", entry)) if isinstance(entry, str) else ()
        for declared in [entry] if isinstance(entry, Declared) else map(parse_field, texts):
            if found.setdefault(declared.name, declared) is not declared:
                raise UsageError(f"the field {declared.name} is declared twice")
    if not 0 < len(found) <= MOST_FIELDS:
        raise UsageError(f"declare from 1 to {MOST_FIELDS} fields, such as 'title, price:money'")
    return tuple(found.values())


def parse_field(text: str) -> Declared:
    """The field of `NAME[:TYPE] [UNIT or ORDER] [repeated] [required]`. Raises `UsageError`."""
    name, colon, rest = _NAME_AND_REST.split(text.strip())[1:4]
    where, words = f"in the field {text.strip()!r}", rest.split()
    check_field_name(name)
    repeated, required = (flag in words for flag in _FLAGS)
    words = [word for word in words if word not in _FLAGS]
    if not words:
        return Declared(name, "", repeated, required)
    if not colon:
        raise UsageError(
            f"{where}, {words[0]!r} is out of place; write NAME:TYPE, with commas between fields"
        )
    kind = next((each for each in TYPES if each.lower() == words[0].lower()), None)
    if kind is None:
        known = {each: each for each in TYPES} | _OTHER_NAMES
        meant = get_close_matches(words[0].lower().removeprefix("xs:"), known, 1, 0.7)
        near = "".join(f"did you mean {known[each]}? " for each in meant)
        raise UsageError(f"{where}, there is no type {words[0]!r}; {near}the types are {', '.join(TYPES)}")
    detail = " ".join(words[1:])
    detail = detail or (find_named_unit(name) if kind in QUANTITIES else "")
    if not detail or (kind in DATES and detail in _ORDERS):
        return Declared(name, kind, repeated, required, order=detail)
    if kind in QUANTITIES and (unit := find_unit(detail)):
        return Declared(name, kind, repeated, required, unit=unit.symbol)
    takes = "dmy, mdy, ymd, " * (kind in DATES) + "a unit such as m² or kg, " * (kind in QUANTITIES)
    raise UsageError(
        f"{where}, {detail!r} is not understood; {kind} may be followed by {takes}repeated and required, "
        "and commas go between fields"
    )


def find_named_unit(name: str) -> str:
    """The unit that a measure's name ends with, as `weight_g` and `areaM2` do; empty if there is none."""
    *words, last = re.split(r"[_.-]|(?<=[a-z])(?=[A-Z])", name)
    unit = find_unit(last) or find_unit(last.lower())
    is_measure = unit and words and words[-1].lower() in _MEASURES.get(unit.dimension, "").split()
    return unit.symbol if unit and is_measure else ""


def parse_pin(text: str) -> Pin:
    """The pin of `FIELD[=SELECTOR[ =~ REGEX]]`, with the field as it is declared. Raises `UsageError`."""
    field, _, place = text.partition("=")
    selector, _, regex = f" {place}".partition(MATCHING)
    try:
        re.compile(regex)
    except re.error as error:
        raise UsageError(f"in the field {text!r}, the regular expression is faulty: {error}") from error
    return Pin(parse_field(field), selector.strip() or "." * bool(regex), regex)


def check_field_name(name: str) -> str:
    """`name`, if it can be an element's. Raises `UsageError`."""
    if not (isinstance(name, str) and is_name(name)):
        raise UsageError(
            f"{name!r} cannot name a field; use letters, digits, - and _, starting with a letter"
        )
    return name
