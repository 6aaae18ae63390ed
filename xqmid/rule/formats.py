"""Writes results as one document in XML, JSON, JSON Lines or CSV, or as a table for the terminal.

`write` is `render` for each result and then `join`. Workers may render apart: chunks can be pickled.
"""

import csv
import io
import json
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO

from lxml import etree

from xqmid.errors import UsageError
from xqmid.rule.records import Record, Slot, read_records, survey
from xqmid.rule.result import Result

FORMATS = ("xml", "json", "jsonl", "csv", "table")

#: XML's root and CSV's header depend on the last result, so their rows wait: past this size, on disk.
_SPOOL_BYTES = 4_000_000
#: Apostrophes count too, so that taking one off always gives back the page's text.
_FORMULA = re.compile(r"['\s]*[-=+@＝＋－＠]|'*[\t\r\n]")
_NEGATIVE = re.compile(r"-[0-9]*\.?[0-9]+")
_LINE_BREAKS = re.compile("[\x7f-\x9f\u2028\u2029]")
_quote = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class Chunk:
    """One result's records in their final form, with what the document's head must know of them."""

    body: bytes
    columns: tuple[str, ...] = ()
    tag: str = "records"
    attributes: dict[str, str] = field(default_factory=dict)
    namespaces: dict[str | None, str] = field(default_factory=dict)


def write(results: Iterable[Result], format: str, out: BinaryIO) -> None:
    """Writes all the results to `out` as one UTF-8 document, holding one of them at a time."""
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
    return Chunk(_csv([row.get(column, "") for column in columns] for row in rows), columns)


def join(chunks: Iterable[Chunk], format: str, out: BinaryIO) -> None:
    """Writes the chunks, in order, between the format's head and tail."""
    _check(format)
    if format == "jsonl":
        for chunk in chunks:
            out.write(chunk.body)
            out.flush()
    elif format == "json":
        _join_json(chunks, out)
    elif format == "table":
        from xqmid.rule.terminal import print_table

        print_table([row for chunk in chunks for row in _rows(chunk.body, chunk.columns)], out)
    else:
        with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
            (_join_xml if format == "xml" else _join_csv)(chunks, spool, out)


def _check(format: str) -> None:
    if format not in FORMATS:
        raise UsageError(f"there is no format {format!r}; choose one of {', '.join(FORMATS)}")


def _xml_chunk(root: etree._Element) -> Chunk:
    whole = etree.tostring(root, encoding="utf-8", pretty_print=True)
    body = whole[whole.index(b">") + 1 : whole.rfind(b"</")] if len(root) or root.text else b""
    return Chunk(body.removesuffix(b"\n"), (), str(root.tag), dict(root.attrib), dict(root.nsmap))


def _join_xml(chunks: Iterable[Chunk], spool: IO[bytes], out: BinaryIO) -> None:
    first = last = None
    namespaces: dict[str | None, str] = {}
    for last in chunks:
        first = first or last
        for prefix, uri in ({None: ""} | last.namespaces).items():
            if namespaces.setdefault(prefix, uri) != uri:
                raise UsageError(
                    "results in different namespaces cannot share one XML root; write them apart"
                )
        spool.write(last.body)
    first, last = first or Chunk(b""), last or Chunk(b"")
    attributes = {name: value for name, value in first.attributes.items() if name != "next"} | last.attributes
    root = etree.Element(first.tag, attributes, {prefix: uri for prefix, uri in namespaces.items() if uri})
    root.text = "\n"
    head, tail = etree.tostring(root, encoding="utf-8").split(b"\n")
    out.write(b'<?xml version="1.0" encoding="UTF-8"?>\n' + head)
    filled = spool.tell() > 0
    spool.seek(0)
    shutil.copyfileobj(spool, out)
    out.write(b"\n" * filled + tail + b"\n")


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


def _join_json(chunks: Iterable[Chunk], out: BinaryIO) -> None:
    started = False
    for chunk in chunks:
        if chunk.body:
            out.write((b",\n" if started else b"[\n") + chunk.body)
            started = True
    out.write(b"\n]\n" if started else b"[]\n")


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
            yield column, _inert(value) if format == "csv" else value
        elif value is not None:
            yield column, _plain(value)


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return value.get("text") or _json(value)
    return "" if value is None else _plain(value)


def _inert(text: str) -> str:
    """`text` behind an apostrophe, if a spreadsheet could take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text


def _csv(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _rows(body: bytes, columns: Sequence[str]) -> Iterator[dict[str, str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(body)))
    for row in csv.reader(io.StringIO(body.decode(), newline="")):
        yield dict(zip(columns, row, strict=True))


def _join_csv(chunks: Iterable[Chunk], spool: IO[bytes], out: BinaryIO) -> None:
    layouts: dict[tuple[str, ...], tuple[str, ...]] = {}
    written = [
        (layouts.setdefault(chunk.columns, chunk.columns), spool.write(chunk.body)) for chunk in chunks
    ]
    header = tuple(dict.fromkeys(column for columns in layouts for column in columns))
    if not header:
        return
    out.write(_csv([[_inert(column) for column in header]]))
    spool.seek(0)
    for columns, size in written:
        body = spool.read(size)
        if columns != header:
            body = _csv([row.get(column, "") for column in header] for row in _rows(body, columns))
        out.write(body)
