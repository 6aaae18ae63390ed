"""One output document, put together from the chunks that `formats.render` makes."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO

from lxml import etree

from xqmid.errors import UsageError
from xqmid.rule.exporting import BINARY, BOM
from xqmid.rule.records import Slot
from xqmid.rule.result import Result

#: Past this size, rows that wait for their header do so on disk.
_SPOOL_BYTES = 4_000_000
#: Apostrophes count too, so that taking one off always gives back the page's text.
_FORMULA = re.compile(r"['\s]*[-=+@＝＋－＠]|'*[\t\r\n]")
_NEGATIVE = re.compile(r"-[0-9]*\.?[0-9]+")


@dataclass(frozen=True)
class Chunk:
    """One result's records in their final form, with what the document's head must know of them."""

    body: bytes
    columns: tuple[str, ...] = ()
    tag: str = "records"
    attributes: dict[str, str] = field(default_factory=dict)
    #: By prefix; the default namespace's is empty.
    namespaces: dict[str, str] = field(default_factory=dict)


@dataclass
class Written:
    """All that must be known of a document's start to go on with it. Plain JSON values."""

    #: XML's root element.
    start_tag: str = ""
    end_tag: str = ""
    namespaces: dict[str, str] = field(default_factory=dict)
    #: Those of the header line, and then any that came later.
    columns: list[str] = field(default_factory=list)
    header_width: int = 0
    chunks: int = 0
    has_records: bool = False


class Writer:
    """Writes each chunk at once. A table is drafted as CSV and a `BINARY` format as XML, for `redraft`.

    XML's root is the first chunk's. It keeps `@next` only if that chunk is the `single` one.
    """

    def __init__(
        self, format: str, out: IO[bytes], slot: Slot | None, *, single: bool = False, is_file: bool = False
    ) -> None:
        self._final, self._format = format, "xml" if format in BINARY else format
        self._out, self._slot, self._single, self._start = out, slot, single, BOM * is_file
        self.written = Written()

    def add(self, chunk: Chunk) -> None:
        """Raises `UsageError` for XML in another namespace than the first chunk's."""
        if self._format == "xml":
            self._add_xml(chunk)
        elif self._format in ("csv", "table"):
            self._add_rows(chunk)
        elif chunk.body:
            if self._format == "json":
                self._out.write(b",\n" if self.written.has_records else b"[\n")
            self._out.write(chunk.body)
        self.written.chunks += 1
        self.written.has_records |= bool(chunk.body)
        self._out.flush()

    def end(self) -> None:
        """Writes the document's tail."""
        if self._format == "xml":
            self._out.write(b"\n" * self.written.has_records + f"{self.written.end_tag}\n".encode())
        elif self._format == "json":
            self._out.write(b"\n]\n" if self.written.has_records else b"[]\n")
        self._out.flush()

    @property
    def is_draft(self) -> bool:
        """Whether what was written has yet to go through `redraft`."""
        return self._final in ("table", *BINARY) or len(self.written.columns) > self.written.header_width

    def redraft(self, draft: IO[bytes], out: BinaryIO) -> None:
        """Writes the rows in `draft` again, now that all the columns are known."""
        columns = self.written.columns
        draft.seek(0)
        if self._final in BINARY:
            from xqmid.rule import tabular

            tabular.write(Result(draft.read().decode(), declared=self._slot), self._final, out)
            return
        rows = _rows(line.decode() for line in draft)
        next(rows, None)
        if self._format == "table":
            from xqmid.rule.terminal import print_table

            print_table([dict(zip(columns, row, strict=False)) for row in rows], out)
        elif columns:
            out.write(self._start + format_csv([[escape_formula(column) for column in columns]]))
            out.writelines(format_csv([row + [""] * (len(columns) - len(row))]) for row in rows)

    def _start_xml(self, chunk: Chunk) -> None:
        written = self.written
        attributes = {name: text for name, text in chunk.attributes.items() if name != "next" or self._single}
        namespaces = {prefix or None: uri for prefix, uri in chunk.namespaces.items() if uri}
        root = etree.Element(chunk.tag, attributes, namespaces)
        root.text = "\n"
        written.start_tag, written.end_tag = etree.tostring(root, encoding="unicode").split("\n")
        written.namespaces = chunk.namespaces
        self._out.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{written.start_tag}'.encode())

    def _add_xml(self, chunk: Chunk) -> None:
        if not self.written.start_tag:
            self._start_xml(chunk)
        known = self.written.namespaces
        if chunk.namespaces.get("", "") != known.get("", ""):
            raise UsageError("results in different namespaces cannot share one XML root; write them apart")
        self._out.write(chunk.body if chunk.namespaces.items() <= known.items() else _self_contained(chunk))

    def _add_rows(self, chunk: Chunk) -> None:
        columns, body = self.written.columns, chunk.body
        columns += [column for column in chunk.columns if column not in columns]
        if not self.written.header_width and columns:
            self.written.header_width = len(columns)
            self._out.write(self._start + format_csv([[escape_formula(column) for column in columns]]))
        if list(chunk.columns) != columns:
            rows = _rows(io.StringIO(body.decode(), newline=""))
            cells = (dict(zip(chunk.columns, row, strict=True)) for row in rows)
            body = format_csv([each.get(column, "") for column in columns] for each in cells)
        if columns:
            self._out.write(body)


@contextmanager
def open_stream(
    format: str, out: BinaryIO, slot: Slot | None = None, *, single: bool = False
) -> Iterator[Writer]:
    """A writer to `out`, which stays empty if no chunk comes.

    Rows wait in a temporary file, since any chunk may bring a further column.
    """
    waits = format in ("table", *BINARY) or (format == "csv" and not single)
    with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        writer = Writer(format, spool if waits else out, slot, single=single)
        yield writer
        if not writer.written.chunks:
            return
        writer.end()
        if waits:
            writer.redraft(spool, out)


def escape_formula(text: str) -> str:
    """`text` behind an apostrophe, if a spreadsheet could take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE.fullmatch(text) else text


def format_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """The rows as RFC 4180 has them."""
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _rows(lines: Iterable[str]) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines)


def _self_contained(chunk: Chunk) -> bytes:
    """The chunk's records, each declaring the prefixes that their own root did."""
    holder = etree.Element(
        "r", nsmap={prefix or None: uri for prefix, uri in chunk.namespaces.items() if uri}
    )
    start_tag = etree.tostring(holder).removesuffix(b"/>") + b">"
    records = etree.fromstring(start_tag + chunk.body + b"</r>", etree.XMLParser(huge_tree=True))
    return b"".join(b"\n  " + etree.tostring(each, encoding="utf-8", with_tail=False) for each in records)
