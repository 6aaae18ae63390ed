"""What a file holds: HTML as it is, HTML inside a container, or something that is no page at all."""

import io
import re
from typing import NamedTuple

from xqmid import limits
from xqmid.errors import LimitError, PageError

_NOT_PAGES = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG\r\n": "a PNG image",
    rb"\xff\xd8\xff": "a JPEG image",
    rb"GIF8[79]a": "a GIF image",
    rb"RIFF....WEBP": "a WebP image",
    rb"II\*\x00|MM\x00\*": "a TIFF image",
    rb"\x00...ftyp|RIFF....(?:WAVE|AVI )|OggS\x00|ID3[\x02-\x04]": "a sound, video or image file",
    rb"PK\x03\x04": "a ZIP archive or an Office document",
    rb"\xd0\xcf\x11\xe0": "a Word, Excel or HWP document",
    rb"\{\\rtf1": "an RTF document",
    rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|\x1f\x8b": "a compressed archive",
    rb".{257}ustar(?:\x00|  \x00)": "a tar archive",
    rb"WARC/[01]\.[0-9]+\r?\n": "a WARC archive (xqmid extract reads one by its file name)",
    rb"SQLite format 3\x00": "an SQLite database",
    rb"\xff\xfe\x00\x00|\x00\x00\xfe\xff": "UTF-32 text, which browsers do not read",
}
_SIGNATURE = re.compile(b"|".join(b"(%s)" % signature for signature in _NOT_PAGES), re.DOTALL)
_MHTML = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?Content-Type: *multipart/related", re.IGNORECASE)
_BLANK = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\x00]*")
_BARE_UTF16 = re.compile(rb"(?:\s\x00)*<\x00[!a-zA-Z]\x00|((?:\x00\s)*\x00<\x00[!a-zA-Z])")
_MARKUP = re.compile(rb"(?i)<(?:!doctype|html|head|body|meta|div|table|span|[uo]l>|li>|p>|h[1-6]>|a href)")
#: How Chromium and Safari, and Firefox, open the listing that view-source: shows.
_LISTING = re.compile(rb'<body[^<>]*>\s*<div class="[\w-]*line-gutter-backdrop"|<body id="viewsource"')
#: The comment with which browsers, and the SingleFile extension, note where a saved page came from.
_SAVED_FROM = re.compile(
    rb"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(https?://[!-~]+?)(?:\s|-->)"
)
_CONTROLS = bytes({*range(32)} - {*b"\t\n\f\r\x1b"})
#: How much of the start of a file is looked at.
_HEAD = 4096
#: Compressed or random bytes are one tenth control characters; text has next to none.
_BINARY_SHARE = 0.03


class Unpacked(NamedTuple):
    """A page's HTML, with what its container says of it."""

    data: bytes
    url: str | None = None
    encoding: str | None = None


def unpack(data: bytes, name: str) -> Unpacked:
    """The HTML in `data`, which may be gzipped, MHTML or a Safari web archive."""
    _check_size(data, name)
    if data.startswith(b"\x1f\x8b"):
        data = _gunzip(data, name)
        _check_size(data, name)
    if data.startswith(b"bplist00"):
        return _webarchive(data, name)
    if _MHTML.match(data, 0, _HEAD):
        return _mhtml(data, name)
    saved = _SAVED_FROM.search(data, 0, _HEAD)
    return Unpacked(data, saved[1].decode() if saved else None)


def check_text(data: bytes, name: str, *, utf16: bool) -> None:
    """Raises `PageError` if `data` is empty or no page. `utf16` says that it is labelled so."""
    if _BLANK.fullmatch(data):
        raise PageError(f"{name} is empty; check that the page was saved or sent in full")
    if known := _SIGNATURE.match(data):
        kind = list(_NOT_PAGES.values())[(known.lastindex or 1) - 1]
        raise PageError(f"{name} is {kind}, not a web page; give the page's HTML instead")
    if utf16 or data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return
    head = data[:_HEAD]
    if bare := _BARE_UTF16.match(head):
        label = "utf-16be" if bare[1] else "utf-16le"
        raise PageError(f"{name} is UTF-16 with no byte order mark; give its encoding as {label}")
    if _LISTING.search(head):
        raise PageError(f"{name} is a browser's view-source: listing of a page; save the page itself")
    controls = len(head) - len(head.translate(None, _CONTROLS))
    if controls > _BINARY_SHARE * len(head) and not _MARKUP.search(head):
        raise PageError(f"{name} is binary data, not a web page; give the page's HTML instead")


def _check_size(data: bytes, name: str) -> None:
    if len(data) > limits.PAGE_BYTES:
        raise LimitError(f"{name} is over the limit of {limits.PAGE_BYTES >> 20} MiB for a page; split it up")


def _gunzip(data: bytes, name: str) -> bytes:
    import gzip
    import zlib

    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            return file.read(limits.PAGE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise PageError(f"{name} is a damaged gzip file ({error}); fetch or save the page again") from error


def _webarchive(data: bytes, name: str) -> Unpacked:
    import plistlib

    try:
        archive = plistlib.loads(data)
    except ValueError:
        archive = None
    match archive:
        case {"WebMainResource": {"WebResourceData": bytes(html), "WebResourceURL": str(url), **rest}}:
            return Unpacked(html, url, str(rest.get("WebResourceTextEncodingName", "")))
    raise PageError(f"{name} is a binary property list but no whole web archive; save the page as HTML")


def _mhtml(data: bytes, name: str) -> Unpacked:
    import email

    for part in email.message_from_bytes(data).walk():
        if part.get_content_type() == "text/html" and isinstance(
            html := part.get_payload(decode=True), bytes
        ):
            url = "".join(str(part.get("Content-Location", "")).split())
            return Unpacked(html, url or None, part.get_content_charset())
    raise PageError(f"{name} is an MHTML archive with no HTML in it; save the page as HTML")
