"""Turns a result's XML into plain Python values, under keys that are the same for all its records."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from lxml import etree

from xqmid.page.outline import local_name
from xqmid.pattern import Field, Pattern
from xqmid.rule.schema_types import list_attributes

Record = dict[str, Any]

_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
_NIL = f"{_XSI}nil"
_DECIMAL = re.compile(r"-?(?!0[0-9])[0-9]*\.?[0-9]+")
_LEADING_ZEROS = re.compile("^0+(?=[0-9])")
_UNIT = re.compile(r"[^\W\d]+|%")
_READERS: dict[str, tuple[re.Pattern[str], Callable[[str], object]]] = {
    "integer": (re.compile("-?(0|[1-9][0-9]{0,99})"), int),
    "boolean": (re.compile("true|false"), "true".__eq__),
    "decimal": (_DECIMAL, Decimal),
    "money": (_DECIMAL, Decimal),
    "date": (re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}"), date.fromisoformat),
    "dateTime": (re.compile("[0-9]{4}-[0-9]{2}-[0-9]{2}T.+"), datetime.fromisoformat),
}


@dataclass
class Slot:
    """What the elements of one name hold, going by the pattern and by the data."""

    #: Empty where no pattern tells.
    type: str = ""
    repeated: bool = False
    #: Whether it has text of its own beside its parts.
    worded: bool = False
    #: Each attribute's key, which stands beside the element's own.
    attributes: dict[str, str] = field(default_factory=dict)
    parts: dict[str, "Slot"] = field(default_factory=dict)

    @property
    def text_key(self) -> str:
        """The key of a whole's own text."""
        return "@text" if "text" in self.parts else "text"


def survey(root: etree._Element, pattern: Pattern | None) -> Slot:
    """The slot of the records under `root`."""
    record = Slot()
    if pattern is not None:
        record.parts = {each.name: _expected(each) for each in pattern.fields}
        record.attributes = {name: "" for name, _ in pattern.marks}
    for element in root.iterchildren("*"):
        if _is_bare(element):
            _observe_parts(record, [element])
        else:
            _observe(record, element)
    if pattern and pattern.other in record.parts:
        record.parts[pattern.other].repeated = True
    taken = {*record.parts, record.text_key} if record.worded else set(record.parts)
    _name_attributes(record, "", taken)
    _name_keys(record, taken)
    return record


def read_records(root: etree._Element, record: Slot) -> Iterator[Record]:
    """A dictionary for each child of `root`. A child that is a bare value is its own one field."""
    for element in root.iterchildren("*"):
        if _is_bare(element):
            yield _fields(record, [element])
            continue
        values = _fields(record, element.iterchildren("*"))
        if record.worded and _has_words(element):
            values[record.text_key] = "".join(element.itertext())
        yield values | {
            key: element.get(name) for name, key in record.attributes.items() if name in element.attrib
        }


def _is_bare(element: etree._Element) -> bool:
    return not len(element) and bool((element.text or "").strip() or element.get(_NIL))


def _has_words(element: etree._Element) -> bool:
    text = element.text
    return bool(text and text.strip()) or any(child.tail and child.tail.strip() for child in element)


def _expected(each: Field) -> Slot:
    shown = each.type.name != "text" and each.read == "text" and not each.parts
    converted = list_attributes(each) if shown else []
    # Nearly any number may be approximate on some page, so that attribute is left for the data to show.
    attributes = {"href": each.linked} | {
        name: name in converted for name in ("currency", "text", "unit", "max")
    }
    return Slot(
        type=each.type.name,
        repeated=each.repeated,
        attributes={name: "" for name, present in attributes.items() if present},
        parts={part.name: _expected(part) for part in each.parts},
    )


def _observe(slot: Slot, element: etree._Element) -> None:
    for name in element.attrib:
        if name not in slot.attributes and not name.startswith(_XSI):
            slot.attributes[name] = ""
    slot.worded = slot.worded or _has_words(element)
    if len(element):
        _observe_parts(slot, element.iterchildren("*"))


def _observe_parts(whole: Slot, elements: Iterable[etree._Element]) -> None:
    seen = set()
    for element in elements:
        name = local_name(str(element.tag))
        slot = whole.parts.get(name) or whole.parts.setdefault(name, Slot())
        if name in seen:
            slot.repeated = True
        seen.add(name)
        _observe(slot, element)


def _name_keys(whole: Slot, taken: set[str]) -> None:
    for name, slot in whole.parts.items():
        if slot.parts:
            if not slot.worded:
                slot.attributes.pop("text", None)
            _name_keys(slot, {*slot.parts, slot.text_key})
        _name_attributes(slot, name, taken)


def _name_attributes(slot: Slot, owner: str, taken: set[str]) -> None:
    """Where an attribute's plain key is taken, it gets one with `@`, which no element's name can hold."""
    for name in slot.attributes:
        key = f"{owner}_{local_name(name)}" if owner else local_name(name)
        if key in taken:
            key = f"{owner}@{name}"
        while key in taken:
            key += "@"
        slot.attributes[name] = key
        taken.add(key)


def _fields(whole: Slot, elements: Iterable[etree._Element]) -> Record:
    values: Record = {}
    for element in elements:
        name = local_name(str(element.tag))
        slot = whole.parts[name]
        value = _value(slot, element)
        if slot.repeated:
            values.setdefault(name, []).append(value)
        else:
            values[name] = value
        for attribute, key in slot.attributes.items():
            given = _read_attribute(element, attribute, value)
            if not slot.repeated:
                if given is not None:
                    values[key] = given
            elif key in values:
                values[key].append(given)
            elif given is not None:
                values[key] = [None] * (len(values[name]) - 1) + [given]
    return values


def _read_attribute(element: etree._Element, name: str, value: object) -> object:
    """The attribute's value in Python; None if the element lacks it, or if it only repeats the element's."""
    given = element.get(name)
    if given is None or "text" not in element.attrib:
        return given
    if name == "text":
        is_idle = value == given or (
            "approximate" not in element.attrib and _says_no_more(given, value, element)
        )
        return None if is_idle else given
    if name == "max":
        return _typed(given, ["integer", "decimal"] if isinstance(value, int) else ["decimal"])
    return _typed(given, ["boolean"]) if name == "approximate" else given


def _says_no_more(text: str, value: object, element: etree._Element) -> bool:
    """Whether the page's text adds nothing to the converted value, as a unit would that is not its name."""
    if isinstance(value, int | Decimal):
        name = local_name(str(element.tag))
        return "currency" in element.attrib or all(unit.lower() in name for unit in _UNIT.findall(text))
    return isinstance(value, date)


def _value(slot: Slot, element: etree._Element) -> object:
    if element.get(_NIL) in ("true", "1"):
        return None
    if slot.parts:
        text = "".join(element.itertext()) if slot.worded else element.get("text")
        parts = _fields(slot, element.iterchildren("*"))
        return parts if text is None else {slot.text_key: text} | parts
    text = "".join(element.itertext()) if len(element) else element.text or ""
    if slot.type:
        # A field of whole numbers may show its first fraction on a later page.
        text = (
            _LEADING_ZEROS.sub("", text)
            if text[:1] == "0" and slot.type in ("integer", "decimal", "money")
            else text
        )
        return _typed(
            text, ["integer", "decimal"] if slot.type == "integer" else {slot.type} & _READERS.keys()
        )
    # With no pattern to tell, these attributes are the sign that a rule converted the value.
    if element.get("currency") is not None:
        return _typed(text, ["money"])
    return text if element.get("text") is None else _typed(text, _READERS)


def _typed(text: str, types: Iterable[str]) -> object:
    """The value as the first of `types` that it fits. An edited rule may give one that fits none."""
    for name in types:
        spelling, read = _READERS[name]
        if spelling.fullmatch(text):
            try:
                return read(text)
            except ValueError:
                break
    return text
