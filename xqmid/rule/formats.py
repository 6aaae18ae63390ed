"""Writes results as one document in XML, JSON, JSON Lines or CSV, or as a table for the terminal.

`write` is `render` for each result and then `join`. Workers may render apart: chunks can be pickled.
"""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from itertools import chain, islice
from typing import BinaryIO

from lxml import etree

from xqmid.errors import UsageError
from xqmid.rule.records import Record, Slot, read_records, survey
from xqmid.rule.result import Result
from xqmid.rule.writer import Chunk, csv_lines, inert, streamed

FORMATS = ("xml", "json", "jsonl", "csv", "table")

_LINE_BREAKS = re.compile("[\x7f-\x9f\u2028\u2029]")
_quote = json.JSONEncoder(ensure_ascii=False).encode


def write(results: Iterable[Result], format: str, out: BinaryIO) -> None:
    """Writes all the results to `out` as one UTF-8 document, as they come."""
    join((render(result, format) for result in results), format, out)


def render(result: Result, format: str) -> Chunk:
    """The part of the document that `result` makes."""
    _check(format)
    if format == "xml":
        return _xml_chunk(result.root)
    slot = survey(result.root, result.pattern)
    records = read_records(result.root, slot)
    if format in ("json", "jsonl"):
        lines = [_json(record) for record in records]
        text = ",\n".join(f"  {line}" for line in lines) if format == "json" else "\n".join([*lines, ""])
        return Chunk(_LINE_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode())
    columns = (*_columns(slot), *([slot.text_key] if slot.worded else []), *slot.attributes.values())
    rows = [dict(_cells(record, slot, format)) for record in records]
    if result.pattern is None:
        filled = {column for row in rows for column in row}
        columns = tuple(column for column in columns if column in filled or not column.endswith("_text"))
    return Chunk(csv_lines([row.get(column, "") for column in columns] for row in rows), columns)


def join(chunks: Iterable[Chunk], format: str, out: BinaryIO) -> None:
    """Writes the chunks, in order, between the format's head and tail."""
    _check(format)
    chunks = iter(chunks)
    first = list(islice(chunks, 2))
    with streamed(format, out, single=len(first) == 1) as document:
        for chunk in chain(first or [Chunk(b"")], chunks):
            document.add(chunk)


def _check(format: str) -> None:
    if format not in FORMATS:
        raise UsageError(f"there is no format {format!r}; choose one of {', '.join(FORMATS)}")


def _xml_chunk(root: etree._Element) -> Chunk:
    whole = etree.tostring(root, encoding="utf-8", pretty_print=True)
    body = whole[whole.index(b">") + 1 : whole.rfind(b"</")] if len(root) or root.text else b""
    namespaces = {prefix or "": uri for prefix, uri in root.nsmap.items()}
    return Chunk(body.removesuffix(b"\n"), (), str(root.tag), dict(root.attrib), namespaces)


def _json(value: object) -> str:
    """The standard encoder would round a `Decimal` through a float, or quote it."""
    if isinstance(value, str):
        return _quote(value)
    if isinstance(value, dict):
        return "{" + ", ".join([f"{_quote(key)}: {_json(each)}" for key, each in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ", ".join([_json(each) for each in value]) + "]"
    if value is None:
        return "null"
    return f'"{value.isoformat()}"' if isinstance(value, date) else _plain(value)


def _plain(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def _columns(whole: Slot, path: str = "") -> Iterator[str]:
    for name, slot in whole.parts.items():
        yield path + name
        if not slot.repeated:
            yield from _columns(slot, f"{path}{name}/")
        yield from (path + key for key in slot.attributes.values())


def _cells(values: Record, whole: Slot, format: str, path: str = "") -> Iterator[tuple[str, str]]:
    """(column, cell) pairs. A whole's own text stands in the whole's column."""
    for key, value in values.items():
        column = path[:-1] if path and key == whole.text_key else path + key
        if isinstance(value, dict):
            yield from _cells(value, whole.parts[key], format, f"{column}/")
        elif isinstance(value, list):
            yield column, _json(value) if format == "csv" else "\n".join(map(_shown, value))
        elif isinstance(value, str):
            yield column, inert(value) if format == "csv" else value
        elif value is not None:
            yield column, _plain(value)


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return value.get("text") or _json(value)
    return "" if value is None else _plain(value)
