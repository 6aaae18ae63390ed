"""A query's items as records, typed by the XSDs of what it read."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import BinaryIO

from lxml import etree

from xqmid.database.answer import Answer, print_partial_mark
from xqmid.database.sources.source_xml import field_name, parse_xml, records_of
from xqmid.engine.runner import Item
from xqmid.engine.static_types import Shape
from xqmid.errors import UsageError
from xqmid.rule import formats
from xqmid.rule.exporting import BINARY
from xqmid.rule.records import Slot, as_text
from xqmid.rule.result import Result

_NUMBERS = ("xs:integer", "xs:decimal", "xs:double", "xs:float")
_NODES = ("document-node()", "element()")


def write(answer: Answer, format: str, out: BinaryIO) -> None:
    """Writes the answer as one document. A partial one says so in the format's own way."""
    content = answer.content
    if format == "xml" and (content is None or (len(content) == 1 and _is_one_element(content[0]))):
        out.write(answer.encode() + b"\n" * (not answer.endswith("\n")))
        return
    results = [answer.result]
    if not answer.partial or format in BINARY:
        formats.write(results, format, out)
        return
    failures = [{"source": failure.source, "cause": failure.reason} for failure in answer.failures]
    mark = json.dumps({"partial": True, "failures": failures}, ensure_ascii=False)
    formats.write(results, format, records := io.BytesIO())
    if format == "json":
        out.write(mark.removesuffix("}").encode() + b', "records": ' + records.getvalue().rstrip() + b"}\n")
    else:
        last = mark if format == "jsonl" else print_partial_mark(answer.failures)
        if format == "csv":
            last = '"' + last.replace('"', '""') + '"\r'
        out.write(records.getvalue() + last.encode() + b"\n")


def as_result(answer: Answer) -> Result:
    """The answer's items as records. Raises `UsageError` for an item that can be none."""
    if (items := answer.content) is None:
        raise UsageError("a query that sets its own serialisation has no records; ask with itemized=True")
    if [item.type for item in items] == ["document-node()"]:
        root, names = _only_records(_parsed(items[0].text)), None
        if not len(root):
            # A source with no records today still has its columns.
            fields = _united([each for shape in answer.shapes for each in _elements(shape.parts)]).parts
            return Result.of(
                root, Slot(parts={name: replace(each, expected=True) for name, each in fields.items()})
            )
    elif all(item.type == "element()" for item in items):
        root = parse_xml(f"<records>{''.join(item.text for item in items)}</records>")
        if len(root) == 1 and _holds_records(root[0]):
            root = _only_records(root[0])
        names = {field_name(each) for each in root.iterchildren("*") if len(each)}
        for each in root.xpath("*[not(*)]"):
            if _is_field(each):
                each.addprevious(record := etree.Element("item"))
                record.append(each)
    else:
        root, names = etree.Element("records"), None
        root.extend(record for item in items for record in _records(item))
    is_typed = all(item.type in _NODES for item in items)
    return Result.of(root, declared_slot(answer.shapes, names) if is_typed else None)


def declared_slot(documents: Sequence[Shape], names: set[str] | None = None) -> Slot:
    """What these documents' records may hold. `names` are those of the records' elements, if they may differ.

    A record that a query built holds as many values as it was given, so no field of it must be a list.
    """
    records = [each for document in documents for each in _elements(document.parts)]
    slot = _united(records)
    inner = _by_name(each for record in records for each in record.descendants() if each.kind == "element")
    parts = {name: replace(_united(shapes), repeated=False) for name, shapes in inner.items()}
    if names is None or (names and names <= {each.name for each in records}):
        return replace(slot, parts=parts | slot.parts)
    return Slot(parts=parts | {name: replace(each, repeated=False) for name, each in slot.parts.items()})


def _united(shapes: Sequence[Shape]) -> Slot:
    """One slot for all the shapes. It has no type where theirs differ."""
    types = {each.type for each in shapes}
    types -= {"integer"} if "decimal" in types else set()
    kind = types.pop() if len(types) == 1 else ""
    attributes = _by_name(part for each in shapes for part in each.parts if part.kind == "attribute")
    return Slot(
        "" if "|" in kind else kind,
        any(each.repeated for each in shapes),
        attributes={name: _united(each).type for name, each in attributes.items()},
        parts={name: _united(each) for name, each in _by_name(_elements(shapes)).items()},
    )


def _elements(parents: Iterable[Shape]) -> Iterator[Shape]:
    return (each for parent in parents for each in parent.parts if each.kind == "element")


def _by_name(shapes: Iterable[Shape]) -> dict[str, list[Shape]]:
    named = defaultdict(list)
    for each in shapes:
        named[each.name].append(each)
    return named


def _is_one_element(item: Item) -> bool:
    return item.type in _NODES and len(parse_xml(f"<r>{item.text}</r>").findall("*")) == 1


def _only_records(root: etree._Element) -> etree._Element:
    """The root, or one that holds just its records, as for a feed."""
    if (records := records_of(root)) != list(root):
        root = etree.Element("records")
        root.extend(records)
    return root


def _is_field(element: etree._Element) -> bool:
    """Whether an element is one value, rather than a record."""
    return not len(element) and bool(element.text or "text" in element.attrib or not element.attrib)


def _records(item: Item) -> Iterator[etree._Element]:
    record = etree.Element("item")
    if item.type == "document-node()":
        yield from records_of(_parsed(item.text))
        return
    if item.type == "element()":
        if _is_field(element := parse_xml(item.text)):
            record.append(element)
        else:
            record = element
    elif item.type in ("xs:boolean", "xs:date", "xs:dateTime"):
        etree.SubElement(record, "value", text=item.text).text = item.text
    elif item.type == "attribute()":
        name, _, quoted = item.text.partition("=")
        _put(record, name.rpartition(":")[2], parse_xml(f"<a b={quoted}/>").get("b"))
    elif item.type in ("map(*)", "array(*)"):
        value = _loaded(item.text)
        for name, each in value.items() if isinstance(value, dict) else [("value", value)]:
            _put(record, name, each)
    else:
        _put(record, "value", Decimal(item.text) if item.type in _NUMBERS else item.text)
    yield record


def _holds_records(element: etree._Element) -> bool:
    """Whether a lone element is a list, such as `<books>{...}</books>`, rather than one record."""
    children = list(element.iterchildren("*"))
    if not children:
        return not (element.text or element.attrib)
    return len({child.tag for child in children}) == 1 and any(len(child) for child in children)


def _parsed(xml: str) -> etree._Element:
    try:
        return parse_xml(xml)
    except etree.XMLSyntaxError as error:
        raise UsageError("a document in the result has no single root; return elements instead") from error


def _loaded(text: str) -> object:
    try:
        return json.loads(text, parse_float=Decimal, parse_int=Decimal)
    except ValueError as error:
        raise UsageError("a map in the result is not JSON; put any sequence in it in an array") from error


def _put(parent: etree._Element, name: str, value: object) -> None:
    if isinstance(value, list):
        for each in value:
            _put(parent, name, each)
    elif value is not None:
        element = etree.SubElement(parent, re.sub(r"^(?=[\d.-]|$)|[^\w.-]", "_", name))
        if isinstance(value, dict):
            for key, each in value.items():
                _put(element, key, each)
        elif isinstance(value, Decimal | bool):
            # A value that a rule converted has `text`, so such a one is read as typed.
            element.text = element.attrib["text"] = as_text(value)
        else:
            element.text = str(value)
