"""Turns a result's XML into plain Python values. It goes field by field, which is several times as fast."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, filterfalse, repeat
from typing import Any, NamedTuple

from lxml import etree

from xqmid import lazy
from xqmid.page.outline import local_name
from xqmid.pattern import Field, Pattern
from xqmid.rule.schema_types import list_attributes
from xqmid.xquery import NIL, XSI

Record = dict[str, Any]
_Elements = Sequence[etree._Element]
_Attributes = dict[str, list[Any]]

_PADDING = re.compile(r"\A\s*(?:0+(?=[0-9]+(?:\.|\s*\Z)))?|\s+\Z")
_OWN_TEXTS = etree.XPath("text()", smart_strings=False)
_quote = json.JSONEncoder(ensure_ascii=False).encode
_UNIT = re.compile(r"[^\W\d]+|%")
_SPELLINGS = {
    "integer": "-?(?:0|[1-9][0-9]{0,99})",
    "boolean": "true|false",
    "decimal": r"-?(?!0[0-9])[0-9]*\.?[0-9]+",
    "date": "[0-9]{4}-[0-9]{2}-[0-9]{2}",
    "dateTime": "[0-9]{4}-[0-9]{2}-[0-9]{2}T[^\0]+",
    "double": r"[-+]?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]{1,3})?",
}
#: Each matches one value, or many with NUL between them.
_FITS = {name: re.compile(f"(?:{each})(?:\0(?:{each}))*+").fullmatch for name, each in _SPELLINGS.items()}
#: What a value of each type is read as, in turn. Whole numbers may be joined by a fraction on a later page.
_READ_AS = {name: (name,) for name in _SPELLINGS} | {
    "integer": ("integer", "decimal"),
    "money": ("decimal",),
    "float": ("double",),
}


@dataclass(frozen=True)
class Slot:
    """What a pattern or an XSD says of the elements of one name."""

    #: Empty where only the data can tell.
    type: str = ""
    repeated: bool = False
    #: Whether it has a column even where no record has it. So then have its `attributes`.
    expected: bool = False
    #: The type of each.
    attributes: dict[str, str] = field(default_factory=dict)
    parts: dict[str, "Slot"] = field(default_factory=dict)


class Column(NamedTuple):
    """One key's values, with the number of the record that has each."""

    rows: Sequence[int]
    values: list[Any]
    slot: Slot = Slot()
    #: Where it stands in a record, such as `price/@currency`.
    path: str = ""

    def padded(self, count: int) -> list[Any]:
        """A value for each of `count` records; None where it has none."""
        if len(self.rows) == count:
            return self.values
        return list(map(dict(zip(self.rows, self.values, strict=True)).get, range(count)))


def slot_of(pattern: Pattern) -> Slot:
    """The slot of a pattern's records."""
    other = {pattern.other: Slot("text", repeated=True)} if pattern.other else {}
    parts = {each.name: _field_slot(each) for each in pattern.fields}
    return Slot(expected=True, attributes={name: "" for name, _ in pattern.marks}, parts=parts | other)


def _field_slot(each: Field) -> Slot:
    shown = each.type.name != "text" and each.read == "text" and not each.parts
    # The other attributes are on few values, so they are left for the data to show.
    usual = ("currency", "unit") if next(iter(each.type.spelling.get("signs", {}).values()), True) else ()
    converted = [name for name in list_attributes(each) if name in usual] if shown else []
    parts = {part.name: _field_slot(part) for part in each.parts}
    return Slot(
        each.type.name, each.repeated, True, dict.fromkeys(["href"] * each.linked + converted, ""), parts
    )


def as_records(columns: dict[str, Column], count: int) -> list[Record]:
    """A dictionary for each of `count` records."""
    records: list[Record] = [{} for _ in range(count)]
    for key, (rows, values, *_) in columns.items():
        for row, value in zip(rows, values, strict=True):
            records[row][key] = value
    return records


@dataclass(frozen=True)
class Reader:
    """Reads records as columns. Where they are `flat`, a part is a column such as `byline/date`."""

    flat: bool = False
    fraction: Callable[[str], object] = Decimal

    @lazy.pause_collector()
    def columns(self, root: etree._Element, slot: Slot) -> dict[str, Column]:
        """The columns of `root`'s children. A child that is a bare value is its own one field."""
        records = list(root.iterchildren("*"))
        bare = {each for each in filterfalse(len, records) if (each.text or "").strip() or each.get(NIL)}
        fields = _group([(each,) if each in bare else each for each in records] if bare else records, slot)
        rows = [row for row, each in enumerate(records) if each not in bare] if bare else range(len(records))
        wholes = [records[row] for row in rows]
        own = {}
        if root.xpath("boolean(*/text()[normalize-space()])") and (worded := _find_worded(wholes)):
            own[_text_key(fields)] = Column(
                [rows[at] for at in worded], [_text(wholes[at]) for at in worded], path="text"
            )
        taken = {*fields, *own}
        for name, values in _read_attributes(wholes, slot).items():
            if name != NIL:
                typed = self._typed(values, _READ_AS.get(slot.attributes.get(name, ""), ()))
                own[_name_key("", name, taken)] = _filled(rows, typed)._replace(path=f"@{local_name(name)}")
        return self._fields(fields, slot, taken) | own

    def _fields(self, fields: "_Groups", whole: Slot, taken: set[str]) -> dict[str, Column]:
        columns = {}
        for name, (rows, elements) in fields.items():
            slot = whole.parts.get(name, Slot())
            slot = replace(slot, repeated=slot.repeated or len(set(rows)) < len(rows))
            attributes = _read_attributes(elements, slot)
            parts: dict[str, Column] = {}
            nils = attributes.pop(NIL, None)
            if any(map(len, elements)) or any(each.expected for each in slot.parts.values()):
                values, parts = self._wholes(elements, slot, attributes)
            else:
                values = self._values([each.text or "" for each in elements], slot, attributes)
            elements.clear()  # lxml's objects for them take more memory than their values.
            if nils:
                values = [
                    None if nil in ("true", "1") else each for each, nil in zip(values, nils, strict=True)
                ]
            if "text" in attributes:
                self._read_conversions(name, values, attributes)
            if not parts or any(values):
                columns[name] = Column(
                    *(_listed(rows, values) if slot.repeated else (rows, values)), slot, name
                )
            for key, part in parts.items():
                columns[f"{name}/{key}"] = part._replace(
                    rows=[rows[at] for at in part.rows], path=f"{name}/{part.path}"
                )
            for attribute, given in attributes.items():
                if slot.repeated:
                    holders, lists = _listed(rows, given)
                    column = _filled(
                        holders, [None if each.count(None) == len(each) else each for each in lists]
                    )
                else:
                    column = _filled(rows, given)
                if column.rows or (slot.expected and attribute in slot.attributes):
                    columns[_name_key(name, attribute, taken)] = column._replace(
                        slot=Slot("", slot.repeated), path=f"{name}/@{attribute}"
                    )
        return columns

    def _wholes(
        self, elements: _Elements, slot: Slot, attributes: _Attributes
    ) -> tuple[list[Any], dict[str, Column]]:
        """Each whole as a dictionary; or else its own text, and the columns of the parts."""
        fields = _group(elements, slot)
        key, is_flat = _text_key(fields), self.flat and not slot.repeated
        parts = replace(self, flat=is_flat)._fields(fields, slot, {*fields, key})
        if _find_worded(elements):
            texts = list(map(_text, elements))
        else:
            texts = attributes.pop("text", [None] * len(elements))
        if is_flat:
            return texts, parts
        return as_records({key: _filled(range(len(texts)), texts), **parts}, len(texts)), {}

    def _values(self, texts: list[str], slot: Slot, attributes: _Attributes) -> list[Any]:
        if slot.type:
            return self._typed(texts, _READ_AS.get(slot.type, ()))
        # With no type declared, these attributes are the sign that a rule converted the value.
        values: list[Any] = texts
        for sign, types in (("text", list(_SPELLINGS)[:-1]), ("currency", ["decimal"])):
            if sign in attributes and None not in attributes[sign]:
                values = self._typed(texts, types)
            elif sign in attributes:
                choices = zip(attributes[sign], values, self._typed(texts, types), strict=True)
                values = [plain if given is None else typed for given, plain, typed in choices]
        return values

    def _typed(self, texts: list[Any], types: Collection[str]) -> list[Any]:
        """Each value as the first of `types` that it fits. An edited rule may give one that fits none."""
        readers: dict[str, Callable[[str], object]] = {
            "integer": int,
            "boolean": "true".__eq__,
            "date": date.fromisoformat,
        }
        readers |= {"dateTime": datetime.fromisoformat, "decimal": self.fraction, "double": self.fraction}

        def read(given: list[str]) -> list[Any]:
            joined = "\0".join(given)
            for name in types:
                with suppress(ValueError):
                    if _FITS[name](joined):
                        return list(map(readers[name], given))
            if len(given) > 1:
                return read(given[: len(given) // 2]) + read(given[len(given) // 2 :])
            value = read([bare])[0] if (bare := _PADDING.sub("", joined)) != joined else joined
            return given if isinstance(value, str) else [value]

        if not types:
            return texts
        distinct = list(set(texts) - {"", None})
        return list(map(dict(zip(distinct, distinct and read(distinct), strict=True)).get, texts))

    def _read_conversions(self, name: str, values: list[Any], attributes: _Attributes) -> None:
        """Types what a conversion wrote, and keeps the page's text only where it says more than the value."""

        def says_more(text: str, kind: type, currency: object) -> bool:
            if kind in (int, float, Decimal):
                return not currency and any(unit.lower() not in name for unit in set(_UNIT.findall(text)))
            return kind not in (date, datetime, bool)

        blank, kinds = [None] * len(values), set(map(type, values))
        texts, currencies = attributes["text"], attributes.get("currency", blank)
        joined = "\0".join(set(filter(None, texts)))
        if "approximate" in attributes or any(says_more(joined, kind, all(currencies)) for kind in kinds):
            facts = zip(texts, values, currencies, attributes.get("approximate", blank), strict=True)
            attributes["text"] = [
                text if text and text != value and (rough or says_more(text, type(value), currency)) else None
                for text, value, currency, rough in facts
            ]
        else:
            del attributes["text"]
        bounds = ["integer"] * (int in kinds) + ["decimal", "date", "dateTime"]
        for key, types in (("max", bounds), ("approximate", ["boolean"])):
            if key in attributes:
                attributes[key] = self._typed(attributes[key], types)


_Groups = dict[str, tuple[list[int], list[etree._Element]]]


def _group(wholes: Sequence[Any], slot: Slot) -> _Groups:
    """The children of each name, with the number of the whole that holds each."""
    groups: _Groups = {name: ([], []) for name, each in slot.parts.items() if each.expected}
    by_tag: dict[object, tuple[list[int], list[etree._Element]]] = {}
    for row, whole in enumerate(wholes):
        for element in whole[:]:  # A slice is made in one step, which is quicker than iterating.
            try:
                rows, elements = by_tag[element.tag]
            except KeyError:
                if not isinstance(element.tag, str):
                    continue
                rows, elements = by_tag[element.tag] = groups.setdefault(local_name(element.tag), ([], []))
            rows.append(row)
            elements.append(element)
    return groups


def _read_attributes(elements: _Elements, slot: Slot) -> _Attributes:
    """For each attribute that any of the elements has, each one's value or None."""
    found = chain.from_iterable(map(etree._Element.keys, elements))
    names = dict.fromkeys(chain(slot.attributes if slot.expected else (), found))
    wanted = (name for name in names if name == NIL or XSI not in name)
    return {name: list(map(etree._Element.get, elements, repeat(name))) for name in wanted}


def _find_worded(wholes: _Elements) -> list[int]:
    """The numbers of those that have text of their own beside their parts."""
    return [at for at, each in enumerate(wholes) if "".join(_OWN_TEXTS(each)).strip()]


def _text(element: etree._Element) -> str:
    return "".join(element.itertext())


def _text_key(fields: Collection[str]) -> str:
    return "@text" if "text" in fields else "text"


def _name_key(owner: str, attribute: str, taken: set[str]) -> str:
    """Where an attribute's plain key is taken, it gets one with `@`, which no element's name can hold."""
    key = f"{owner}_{local_name(attribute)}" if owner else local_name(attribute)
    if key in taken:
        key = f"{owner}@{attribute}"
    while key in taken:
        key += "@"
    taken.add(key)
    return key


def _filled(rows: Sequence[int], values: list[Any]) -> Column:
    if None not in values:
        return Column(rows, values)
    kept = [at for at, value in enumerate(values) if value is not None]
    return Column([rows[at] for at in kept], [values[at] for at in kept])


def _listed(rows: Sequence[int], values: list[Any]) -> tuple[list[int], list[Any]]:
    lists = defaultdict(list)
    for row, value in zip(rows, values, strict=True):
        lists[row].append(value)
    return list(lists), list(lists.values())


def as_json(value: object) -> str:
    """The standard encoder would round a `Decimal` through a float, or quote it."""
    if isinstance(value, str):
        return _quote(value)
    if isinstance(value, dict):
        return "{" + ", ".join([f"{_quote(key)}: {as_json(each)}" for key, each in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ", ".join([as_json(each) for each in value]) + "]"
    return f'"{value.isoformat()}"' if isinstance(value, date) else as_text(value) or "null"


def as_text(value: object) -> str:
    """A value as a person reads it in a cell."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        texts = list(map(as_text, value))
        return ("\n" if any(";" in each for each in texts) else "; ").join(texts)
    if isinstance(value, dict):
        whole = value.get("@text") or value.get("text")
        return as_text(whole) or ", ".join(f"{key}: {as_text(each)}" for key, each in value.items())
    if isinstance(value, date):
        return value.isoformat()
    return "" if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value).lower()
