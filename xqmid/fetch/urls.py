"""Taking HTTP URLs apart."""

import re
from typing import NamedTuple
from urllib.parse import quote, urlsplit

import webencodings

from xqmid.errors import FetchError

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
        """As written in a Host header."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}" if self.unusual_port else host

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}"


def origin_of(url: str) -> Origin:
    """Raises `FetchError` unless `url` is an HTTP or HTTPS URL with a host."""
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        if not host.isascii():
            import idna

            host = idna.encode(host, uts46=True).decode()
        if parts.scheme in _PORTS and _HOST.fullmatch(host):
            return Origin(parts.scheme, host, parts.port or _PORTS[parts.scheme])
    except ValueError:
        pass
    raise FetchError(f"{url}: not a URL that can be fetched; write it like https://shop.example/books")


def target_of(url: str) -> str:
    """The path and query, as written in a request line."""
    parts = urlsplit(url)
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return quote(target, safe="%!$&'()*+,/:;=?@[]|^", errors="surrogateescape")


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
