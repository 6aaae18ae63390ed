"""The pages in a WARC file, read by byte ranges so that many workers can share one archive.

warcio parses each record. Finding the records is done here, since its iterator can neither start at an
arbitrary byte nor go on after damage, and takes a record that was cut short for a whole one.
"""

import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

from xqmid import limits
from xqmid.errors import LimitError, PageError, XqmidError
from xqmid.page import find_encoding

#: Bytes at the start of a file or record by which its kind is told.
HEAD = 1024
_BLOCK = 16 * 1024
_GZIP = b"\x1f\x8b\x08"
_RECORD = re.compile(rb"WARC/[01]\.[0-9]+\r?\n")
_LOOKS_HTML = re.compile(rb"(?is)(?:\xef\xbb\xbf)?\s*(?:<.*)?<(?:!doctype\s+html|html|head|body)[\s>]")
_CHUNK = re.compile(rb"[0-9a-fA-F]+(?:;.*)?\r\n")
_LENGTH = re.compile("[0-9]{1,18}")
_HTML_TYPES = ("text/html", "application/xhtml+xml")
#: The others tell of the crawl. A revisit only points to an earlier capture, and is counted as skipped.
_CONTENT_RECORDS = ("response", "resource", "conversion", "revisit", "continuation")
_WHOLE_PAGE = ("200", "201", "203")


@dataclass(frozen=True)
class Capture:
    """A page as it was archived; or with `fault`, why what lies at this place cannot be read."""

    name: str
    url: str = ""
    data: bytes = b""
    charset: str | None = None
    #: When it was captured, in seconds since 1970.
    fetched: float | None = None
    fault: str = ""


def peek_gunzipped(head: bytes) -> bytes:
    """How a file that starts with `head` starts once it is gunzipped."""
    try:
        return zlib.decompressobj(31).decompress(head, HEAD) if head.startswith(_GZIP) else head
    except zlib.error:
        return b""


def is_archive(head: bytes) -> bool:
    """Whether a WARC record, gzipped or not, starts with these bytes."""
    return bool(_RECORD.match(peek_gunzipped(head)))


def looks_like_html(head: bytes) -> bool:
    """Whether content starts as HTML does, for when its name or type does not tell."""
    return bool(_LOOKS_HTML.match(peek_gunzipped(head[:HEAD])))


def compile_site_filter(sites: Sequence[str]) -> re.Pattern[str]:
    """Matches the URLs on any of `sites`: a host with its subdomains, then perhaps the start of a path."""
    choices = []
    for site in sites:
        host, slash, path = re.sub("(?i)^https?://", "", site.strip()).partition("/")
        host = re.escape(host.removeprefix("*.")).replace(r"\*", "[^/?#]*")
        path = re.escape(slash + path).replace(r"\*", ".*") if path else "(?:[/?#]|$)"
        choices.append(rf"(?i:https?://(?:[^/?#]*[.@])?{host})(?::[0-9]+)?{path}")
    return re.compile("|".join(choices))


class Stretch:
    """The pages among the records that start from byte `start` and before `stop`.

    Unless `exact`, the first record is found by its looks, which content can imitate. It was a true one if
    `began` is where the stretch before it `ended`.
    """

    def __init__(
        self, path: Path, name: str, start: int, stop: int, *, exact: bool, sites: Sequence[str] = ()
    ) -> None:
        self._path, self._name, self._start, self._stop, self._exact = path, name, start, stop, exact
        self._sites = compile_site_filter(sites)
        self._zipped = False
        self.began: int | None = None
        #: Where the next record starts; None if no record was found, or none after damage.
        self.ended: int | None = None
        #: Revisits, and captures that were not successful, not HTML or not of the sites.
        self.skipped = 0

    def __iter__(self) -> Iterator[Capture]:
        """Yields each page in the range. Raises `OSError` if the file cannot be read."""
        with self._path.open("rb") as file:
            self._zipped = file.read(len(_GZIP)) == _GZIP
            offset = self.began = self._start if self._exact else self._find(file, self._start)
            while offset is not None and offset < self._stop:
                try:
                    capture, offset = self._read(file, offset)
                except PageError as error:
                    capture = Capture(self._name, fault=f"{self._name}, byte {offset}: {error}")
                    offset = self._find(file, offset + 1)
                if capture:
                    yield capture
            self.ended = offset

    def _find(self, file: BinaryIO, start: int) -> int | None:
        mark = _GZIP if self._zipped else b"WARC/"
        for base in range(start, self._stop, _BLOCK):
            file.seek(base)
            block, at = file.read(_BLOCK + HEAD), -1
            while 0 <= (at := block.find(mark, at + 1)) < min(_BLOCK, self._stop - base):
                if is_archive(block[at : at + HEAD]):
                    return base + at
        return None

    def _read(self, file: BinaryIO, offset: int) -> tuple[Capture | None, int]:
        """The record's page, if it is wanted, and where the next record starts."""
        from warcio.exceptions import ArchiveLoadFailed
        from warcio.recordloader import ArcWarcRecordLoader

        file.seek(offset)
        stream = io.BufferedReader(_Member(file)) if self._zipped else file
        try:
            record = ArcWarcRecordLoader(verify_http=False).parse_record_stream(stream, known_format="warc")
            if not _LENGTH.fullmatch(record.rec_headers["Content-Length"] or ""):
                raise EOFError
            capture = self._capture(record) if record.rec_type in _CONTENT_RECORDS else None
            while record.raw_stream.read(_BLOCK):
                pass
            tail = stream.read(HEAD)
        # warcio raises AttributeError for a response with no URL.
        except (ArchiveLoadFailed, AttributeError, EOFError, zlib.error) as error:
            raise PageError("the record is damaged or cut short; copy the archive again") from error
        rest = tail.lstrip(b"\r\n")
        if self._zipped and _RECORD.match(rest):
            raise PageError("gzipped as a whole, not record by record; gunzip it, or run warcio recompress")
        if record.raw_stream.limit or (rest and not tail.startswith(b"\r\n\r\n") and not _RECORD.match(rest)):
            raise PageError("the record is cut short or has a wrong length; copy the archive again")
        return capture, file.tell() - (0 if self._zipped else len(rest))

    def _capture(self, record: Any) -> Capture | None:
        from email.message import Message

        from warcio.statusandheaders import StatusAndHeaders

        if record.rec_type == "resource":
            record.http_headers = StatusAndHeaders("200 OK", [("Content-Type", record.content_type)])
            record.payload_length = record.length
        elif record.rec_type != "response" or not record.http_headers:
            self.skipped += 1
            return None
        url, headers, kind = record.rec_headers["WARC-Target-URI"], record.http_headers, Message()
        kind["Content-Type"] = headers["Content-Type"] or _HTML_TYPES[0]
        whole = headers.get_statuscode() in _WHOLE_PAGE
        if whole and kind.get_content_type() in _HTML_TYPES and self._sites.match(url):
            name = f"{re.sub('//[^/?#]*@', '//', url, count=1)} in {self._name}"
            try:
                data = _content(record)
            except XqmidError as error:
                return Capture(name, fault=f"{name}: {error}")
            if headers["Content-Type"] or looks_like_html(data):
                return Capture(name, url, data, find_encoding(kind.get_content_charset()), _time_of(record))
        self.skipped += 1
        return None


class _Member(io.RawIOBase):
    """One gzip member, inflated. Once it is read, the file stands at its end."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._inflater = file, zlib.decompressobj(31)

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return 0

    def readinto(self, buffer: Any) -> int:
        inflater, data = self._inflater, b""
        while not (data or inflater.eof):
            if not (packed := inflater.unconsumed_tail or self._file.read(_BLOCK)):
                raise EOFError
            data = inflater.decompress(packed, len(buffer))
            if inflater.eof:
                self._file.seek(-len(inflater.unused_data), io.SEEK_CUR)
        buffer[: len(data)] = data
        return len(data)


def _time_of(record: Any) -> float | None:
    with suppress(ValueError):
        return datetime.fromisoformat(record.rec_headers["WARC-Date"] or "").timestamp()
    return None


def _content(record: Any) -> bytes:
    """A response's body. Some crawlers store it decoded, and yet keep the headers that it came with."""
    headers = record.http_headers
    if record.payload_length > limits.PAGE_BYTES:
        raise LimitError(f"larger than the limit of {limits.PAGE_BYTES >> 20} MiB for a page")
    data: bytes = record.raw_stream.read()
    if record.rec_headers["WARC-Truncated"] or record.rec_headers["WARC-Segment-Number"]:
        raise PageError("the crawler stored only a part of the page; fetch it again")
    encoding, length = (headers["Content-Encoding"] or "").lower(), headers["Content-Length"] or ""
    if "chunked" in (headers["Transfer-Encoding"] or "").lower():
        data = _unchunked(data) if _CHUNK.match(data) else data
    elif not encoding and _LENGTH.fullmatch(length) and len(data) < int(length):
        raise PageError(f"the archive has {len(data)} of the page's {length} bytes; fetch it again")
    # Reading a page gunzips it, whatever the headers say.
    if encoding in ("br", "deflate", "zstd", "compress") and data and not looks_like_html(data):
        return _decoded(data, encoding)
    return data


def _unchunked(data: bytes) -> bytes:
    from warcio.bufferedreaders import ChunkedDataException, ChunkedDataReader

    try:
        return bytes(ChunkedDataReader(io.BytesIO(data), raise_exceptions=True).read())
    except ChunkedDataException as error:
        raise PageError("the reply breaks off before its last chunk; fetch it again") from error


def _decoded(data: bytes, encoding: str) -> bytes:
    from xqmid.fetch.transport import DAMAGED, inflate

    if encoding not in ("br", "deflate"):
        raise PageError(f"compressed with {encoding}, which xqmid does not read; fetch it again")
    try:
        return inflate(data, encoding)
    except DAMAGED as error:
        raise PageError(f"its {encoding} compression is damaged or cut short; fetch it again") from error
