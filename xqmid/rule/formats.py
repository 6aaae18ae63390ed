"""Writes results as one document in one of `FILE_TYPES`, or as a table for the terminal.

`write` is `render` for each result and then `join`. Workers may render apart: chunks can be pickled.
"""

import re
from collections.abc import Iterable
from itertools import chain, islice
from typing import BinaryIO

from lxml import etree

from xqmid.errors import UsageError
from xqmid.rule.exporting import BINARY, FILE_TYPES
from xqmid.rule.records import Reader, Slot, as_json, as_text
from xqmid.rule.result import Result
from xqmid.rule.writer import Chunk, escape_formula, format_csv, open_stream

FORMATS = (*FILE_TYPES, "table")

_LINE_BREAKS = re.compile("[\x7f-\x9f\u2028\u2029]")


def write(results: Iterable[Result], format: str, out: BinaryIO) -> None:
    """Writes all the results to `out` as one document, as they come."""
    results = iter(results)
    first = list(islice(results, 2))
    if len(first) == 1 and format in BINARY:
        from xqmid.rule import tabular

        tabular.write(first[0], format, out)
    else:
        chunks = (render(result, format) for result in chain(first, results))
        join(chunks, format, out, first[0].slot if first else None)


def render(result: Result, format: str) -> Chunk:
    """The part of the document that `result` makes."""
    _check(format)
    if format in ("xml", *BINARY):
        return _xml_chunk(result.root)
    if format in ("json", "jsonl"):
        lines = list(map(as_json, result.records))
        text = ",\n".join(f"  {line}" for line in lines) if format == "json" else "\n".join([*lines, ""])
        return Chunk(_LINE_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode())
    columns, count = result.columns(Reader(flat=True)), len(result)
    cells = [list(map(as_text, each.padded(count))) for each in columns.values()]
    if format == "csv":
        cells = [list(map(escape_formula, each)) for each in cells]
    return Chunk(format_csv(zip(*cells, strict=True) if cells else [()] * count), tuple(columns))


def join(chunks: Iterable[Chunk], format: str, out: BinaryIO, slot: Slot | None = None) -> None:
    """Writes the chunks, in order, between the format's head and tail. `slot` types a `BINARY` one."""
    _check(format)
    chunks = iter(chunks)
    first = list(islice(chunks, 2))
    with open_stream(format, out, slot, single=len(first) == 1) as document:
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
