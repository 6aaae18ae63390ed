"""HTTP URLs, as the WHATWG URL Standard reads them."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

import webencodings

from xqmid.errors import FetchError

if TYPE_CHECKING:
    from ada_url import URL

_RAW_BYTES = re.compile("[\udc80-\udcff]+")
_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+")
_CREDENTIALS = re.compile(r"(?<=://)([^/?#]*)@")


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @property
    def unusual_port(self) -> int | None:
        """The port, unless it is the scheme's own."""
        return None if self.port == _PORTS[self.scheme] else self.port

    @property
    def authority(self) -> str:
        """The host and port, as a Host header has them."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}" if self.unusual_port else host

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}"


def origin_of(url: str) -> Origin:
    """The URL's origin. Raises `FetchError` unless it is an HTTP or HTTPS URL with a host."""
    with suppress(ValueError):
        parts = _parse(url)
        scheme, host = parts.protocol.rstrip(":"), parts.hostname.strip("[]")
        if scheme in _PORTS and _HOST.fullmatch(host) and "://" in url:
            return Origin(scheme, host, int(parts.port or _PORTS[scheme]))
    raise FetchError(f"{url}: not a URL that can be fetched; write it like https://shop.example/books")


def target_of(url: str) -> str:
    """The path and query, as a browser writes them in a request line."""
    parts = _parse(url)
    return parts.pathname + parts.search


def resolve_link(base: str, link: str) -> str:
    """Where a browser would go. Raises `ValueError` if the link is no URL."""
    return _parse(link, base).href


def _parse(url: str, base: str | None = None) -> "URL":
    from ada_url import URL

    # Bytes that were not UTF-8, as in a redirect from an older site, are sent as they came.
    return URL(_RAW_BYTES.sub(lambda found: quote(found[0], errors="surrogateescape"), url), base)


def split_credentials(url: str) -> tuple[str, str]:
    """The URL without its `user:password@`, and that part, which may be empty."""
    found = _CREDENTIALS.match(url, url.find("://") + 3)
    return (url[: found.start()] + url[found.end() :], found[1]) if found else (url, "")


def as_sent(text: str, label: str) -> bytes:
    """A parameter as a browser sends it from a page in that encoding, which older sites rely on."""
    encoding = webencodings.lookup(label)
    if encoding is None or encoding.name.startswith("utf-"):
        encoding = webencodings.UTF8
    return bytes(encoding.codec_info.encode(text, "xmlcharrefreplace")[0])
