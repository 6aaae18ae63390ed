"""A query's items as records, for the formats that need them: JSON, JSON Lines, CSV and a table."""

import io
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import BinaryIO

from lxml import etree

from xqmid.database.answer import Answer, partial_mark
from xqmid.database.sources.assembly import parse_xml, records_of
from xqmid.engine.runner import Item
from xqmid.errors import UsageError
from xqmid.rule import formats
from xqmid.rule.result import Result

_NUMBERS = ("xs:integer", "xs:decimal", "xs:double", "xs:float")


def write(answer: Answer, format: str, out: BinaryIO) -> None:
    """Writes an itemized answer. A partial one says so in the format's own way."""
    results = [as_result(answer)]
    if not answer.partial:
        formats.write(results, format, out)
        return
    failures = [{"source": failure.source, "cause": failure.reason} for failure in answer.failures]
    mark = json.dumps({"partial": True, "failures": failures}, ensure_ascii=False)
    formats.write(results, format, records := io.BytesIO())
    if format == "json":
        out.write(mark.removesuffix("}").encode() + b', "records": ' + records.getvalue().rstrip() + b"}\n")
    else:
        last = mark if format == "jsonl" else partial_mark(answer.failures)
        if format == "csv":
            last = '"' + last.replace('"', '""') + '"\r'
        out.write(records.getvalue() + last.encode() + b"\n")


def as_result(answer: Answer) -> Result:
    """An itemized answer as records. Raises `UsageError` for an item that can be none."""
    root = etree.Element("records")
    for item in answer.items:
        root.extend(_records(item, alone=len(answer.items) == 1))
    return Result(etree.tostring(root, encoding="unicode"))


def _records(item: Item, *, alone: bool) -> Iterator[etree._Element]:
    record = etree.Element("item")
    if item.type in ("document-node()", "element()"):
        element = _parsed(item.text)
        if item.type == "document-node()" or (alone and _holds_records(element)):
            yield from records_of(element)
            return
        if len(element) or (element.attrib and not element.text and "text" not in element.attrib):
            record = element
        else:
            record.append(element)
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
        elif isinstance(value, Decimal):
            # A value that a rule converted has `text`, so the formats write such a one as a number.
            element.text = element.attrib["text"] = f"{value:f}"
        else:
            element.text = json.dumps(value) if isinstance(value, bool) else str(value)
