"""One HTTP exchange, with an address that the caller has checked, within a deadline and a size limit."""

import gzip
import io
import logging
import re
import ssl
import threading
import time
import zlib
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from email.message import Message
from functools import cache
from typing import Any

import brotli
import httpcore

from xqmid import limits
from xqmid.errors import BrokenError, FetchError, LimitError
from xqmid.fetch.urls import Origin

#: What decompressing damaged data raises.
DAMAGED = (OSError, EOFError, zlib.error, brotli.error)
#: Seconds between looks at whether the fetcher was closed.
_POLL = 0.2
#: Seconds for which one of several addresses is tried before the next.
_NEXT_ADDRESS = 5
_KEPT_CONNECTIONS = 64
_UNSUPPORTED_ENCODINGS = frozenset({"zstd", "compress", "dcb", "dcz"})
_HEAD_END = re.compile(rb"\n\r?\n")
_LONGEST_HEAD = 256 * 1024
_HEADER = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*(:.*)", re.DOTALL)


@dataclass(frozen=True)
class Route:
    """How an origin is reached: at one of `addresses`, or through a proxy."""

    origin: Origin
    addresses: tuple[str, ...]
    proxy: Origin | None = None
    proxy_authorization: str | None = None


@dataclass(frozen=True)
class _Attempt:
    route: Route
    deadline: float
    closed: threading.Event

    def remaining(self) -> float:
        if self.closed.is_set():
            raise FetchError("the fetch was cancelled")
        if (seconds := self.deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds


# httpcore times each read, so a server that drips bytes would never time out. The streams below look here.
_attempt: ContextVar[_Attempt] = ContextVar("attempt")
# Its debugging log quotes reply headers, and with them session cookies and redirects that hold secrets.
logging.getLogger("httpcore.http11").addFilter(lambda _: _attempt.get(None) is None)


class _Stream(httpcore.NetworkStream):
    def __init__(self, inner: httpcore.NetworkStream) -> None:
        self._inner = inner
        self._awaits_head = False
        self._unread = b""

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        data, self._unread = self._unread or self._read(max_bytes), b""
        while self._awaits_head and b"HTTP/".startswith(data[:5]) and 0 < len(data) < _LONGEST_HEAD:
            if end := _HEAD_END.search(data):
                self._awaits_head = data[9:10] == b"1"  # An interim reply comes before the real one.
                self._unread = data[end.end() :]
                return _mend_head(data[: end.start()])
            if not (more := self._read(max_bytes)):
                break
            data += more
        self._awaits_head = False
        return data

    def _read(self, max_bytes: int) -> bytes:
        while True:
            try:
                return self._inner.read(max_bytes, min(_POLL, _attempt.get().remaining()))
            except httpcore.ReadTimeout:
                continue

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._awaits_head = True
        self._inner.write(buffer, _attempt.get().remaining())

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return _Stream(self._inner.start_tls(ssl_context, server_hostname, _attempt.get().remaining()))

    def close(self) -> None:
        self._inner.close()

    def get_extra_info(self, info: str) -> Any:
        return self._inner.get_extra_info(info)


def _mend_head(head: bytes) -> bytes:
    """A reply's head as browsers read it: a space before a colon is ignored, as is a line with no name."""
    status, *lines = re.split(rb"\r?\n(?![ \t])", head.removesuffix(b"\r"))
    headers = (found[1] + found[2] for line in lines if (found := _HEADER.fullmatch(line)))
    return b"\r\n".join([status, *headers, b"", b""])


class _CheckedAddresses(httpcore.NetworkBackend):
    """Never looks a site's name up again, since the second answer could differ from the checked one."""

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        attempt, backend = _attempt.get(), httpcore.SyncBackend()
        *others, last = [host] if attempt.route.proxy else attempt.route.addresses
        for address in others:
            try:
                return _Stream(backend.connect_tcp(address, port, min(_NEXT_ADDRESS, attempt.remaining())))
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return _Stream(backend.connect_tcp(last, port, attempt.remaining()))


class Wire:
    """Sends requests, keeping connections open between them. Safe across threads."""

    def __init__(self, closed: threading.Event) -> None:
        self._closed = closed
        self._lock = threading.Lock()
        self._idle: list[tuple[Route, httpcore.ConnectionPool]] = []

    def exchange(
        self,
        route: Route,
        method: str,
        target: str,
        headers: dict[str, str],
        body: bytes | None,
        seconds: float,
    ) -> tuple[int, Message, bytes]:
        """The status, headers and decoded content. Raises `FetchError` or `LimitError`, naming no URL."""
        origin = route.origin
        url = httpcore.URL(scheme=origin.scheme, host=origin.host, port=origin.unusual_port, target=target)
        sent = {"host": origin.authority, **headers}
        lines = [
            (name.title().encode(), value.encode(errors="surrogateescape")) for name, value in sent.items()
        ]
        pool = self._take(route)
        token = _attempt.set(_Attempt(route, time.monotonic() + seconds, self._closed))
        try:
            with pool.stream(method, url, headers=lines, content=body) as response:
                received = Message()
                for name, value in response.headers:
                    received[name.decode("latin-1")] = value.decode("latin-1")
                return response.status, received, _read(response.iter_stream(), received)
        except (TimeoutError, httpcore.TimeoutException):
            raise FetchError(f"timed out after {seconds:g} s; try again, or raise `timeout`") from None
        except (httpcore.NetworkError, httpcore.ProtocolError, httpcore.ProxyError) as error:
            # The cause is left off, since it may quote what was sent.
            raise _explain(error, route) from None
        finally:
            _attempt.reset(token)
            self._give_back(route, pool)

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop()[1].close()

    def _take(self, route: Route) -> httpcore.ConnectionPool:
        with self._lock:
            for index, (kept, _) in enumerate(self._idle):
                if kept == route:
                    return self._idle.pop(index)[1]
            tls = _tls() if "https" in (route.origin.scheme, route.proxy and route.proxy.scheme) else None
        proxy = None
        if route.proxy:
            headers = (
                [("Proxy-Authorization", route.proxy_authorization)] if route.proxy_authorization else []
            )
            proxy = httpcore.Proxy(
                str(route.proxy), None, headers, tls if route.proxy.scheme == "https" else None
            )
        return httpcore.ConnectionPool(tls, proxy, keepalive_expiry=5, network_backend=_CheckedAddresses())

    def _give_back(self, route: Route, pool: httpcore.ConnectionPool) -> None:
        with self._lock:
            self._idle.append((route, pool))
            if len(self._idle) > _KEPT_CONNECTIONS or self._closed.is_set():
                self._idle.pop(0)[1].close()


@cache
def _tls() -> ssl.SSLContext:
    """Trusts certifi's authorities, the system's and those in $SSL_CERT_FILE."""
    return httpcore.default_ssl_context()


def _explain(error: Exception, route: Route) -> FetchError:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return FetchError(f"its certificate is not trusted ({error}); name its authority in SSL_CERT_FILE")
    if isinstance(error, httpcore.ProxyError):
        return FetchError(f"the proxy {route.proxy} refused it ({error}); check `proxy`")
    if isinstance(error, httpcore.LocalProtocolError):
        return FetchError("the request is not valid HTTP; check its headers and cookies")
    if isinstance(error, httpcore.ConnectError):
        peer = f"the proxy {route.proxy}" if route.proxy else route.origin.authority
        return BrokenError(f"cannot connect to {peer} ({error}); check the address, or try again later")
    return BrokenError("the reply was cut short or is not valid HTTP; try again later")


def _read(chunks: Iterable[bytes], headers: Message) -> bytes:
    announced = headers.get("content-length", "")
    _check_size(int(announced) if announced.isdecimal() else 0)
    received = io.BytesIO()
    for chunk in chunks:
        received.write(chunk)
        _check_size(received.tell())
    content = received.getvalue()
    encodings = ",".join(headers.get_all("content-encoding", [])).lower().replace(",", " ").split()
    if len(encodings) > 2 or _UNSUPPORTED_ENCODINGS.intersection(encodings):
        raise FetchError(f"the reply is compressed as {' '.join(encodings[:3])}, which was not asked for")
    for encoding in reversed(encodings if content else []):
        try:
            content = inflate(content, encoding)
        except DAMAGED:
            raise BrokenError(
                f"the reply's {encoding} data is damaged or cut short; try again later"
            ) from None
    return content


def readable_encodings(accepted: str) -> str:
    """An Accept-Encoding header, perhaps copied from a browser, less what `inflate` cannot read."""
    kept = [
        each for each in accepted.split(",") if each.partition(";")[0].strip() not in _UNSUPPORTED_ENCODINGS
    ]
    return ",".join(kept).strip() or "identity"


def inflate(content: bytes, encoding: str) -> bytes:
    """The decompressed content. Raises `LimitError`, or one of `DAMAGED`."""
    if encoding in ("gzip", "x-gzip"):
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as file:
            content = file.read(limits.PAGE_BYTES + 1)
    elif encoding == "deflate":
        # Some servers leave out the zlib header, whose first four bits are always 8.
        inflater = zlib.decompressobj(zlib.MAX_WBITS if content[0] & 15 == 8 else -zlib.MAX_WBITS)
        content = inflater.decompress(content, limits.PAGE_BYTES + 1)
        if not inflater.eof and len(content) <= limits.PAGE_BYTES:
            raise EOFError
    elif encoding == "br":
        decoder = brotli.Decompressor()
        content = decoder.process(content, output_buffer_limit=limits.PAGE_BYTES + 1)
        if not decoder.is_finished() and len(content) <= limits.PAGE_BYTES:
            raise EOFError
    _check_size(len(content))
    return content


def _check_size(size: int) -> None:
    if size > limits.PAGE_BYTES:
        raise LimitError(
            f"the reply is larger than the limit of {limits.PAGE_BYTES / 2**20:g} MiB for a page"
        )
