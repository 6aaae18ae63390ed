"""Reading requests within limits, and answering them off the event loop."""

import asyncio
import json
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from lxml import etree
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from xqmid.database import Database
from xqmid.engine.errors import QueueLimitError
from xqmid.errors import RefusalError, UsageError

BODY_BYTES = 2**20
BODY_SECONDS = 30
#: Requests under way at once. Most of them wait, for a worker or for a site.
REQUESTS = 1024
FORM = "application/x-www-form-urlencoded"
_BLANK = b"\xef\xbb\xbf \t\r\n"
_Result = TypeVar("_Result")


class Threads:
    """A thread for each request under way, so that slow sites hold up no other request."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(REQUESTS, "xqmid-request")
        self._running = 0

    async def run(self, function: Callable[..., _Result], *arguments: object) -> _Result:
        if self._running >= REQUESTS:
            raise QueueLimitError(f"{REQUESTS} requests are under way; try again")
        self._running += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._executor, function, *arguments)
        finally:
            self._running -= 1


async def read_body(request: Request, limit: int = BODY_BYTES) -> bytes:
    """Raises `RefusalError` for a body that is too long or too slow, without reading on."""
    too_long = RefusalError(413, f"the request's body is longer than {limit:,} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_long
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise too_long
    except (TimeoutError, ClientDisconnect):
        raise RefusalError(408, f"the request's body did not arrive within {BODY_SECONDS} s") from None
    return bytes(body)


def parse_json(body: bytes) -> dict[str, Any]:
    """The JSON object in the text. Raises `UsageError` for anything else."""
    try:
        value = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the body is not JSON: {error}") from error
    if not isinstance(value, dict):
        raise UsageError("the body must be a JSON object")
    return value


def parse_xml(data: bytes, encoding: str | None = None) -> etree._Element:
    """The root of a client's XML. Raises `UsageError` if it is malformed or has a DTD."""
    try:
        # The first pass stops at a DTD's opening, in whatever encoding, before any of it is read.
        etree.fromstring(data, etree.XMLParser(encoding=encoding, target=_DoctypeRefuser()))  # type: ignore[call-overload]
        parser = etree.XMLParser(encoding=encoding, resolve_entities=False, remove_comments=True)
        return etree.fromstring(data, parser)
    except (etree.XMLSyntaxError, LookupError) as error:
        raise UsageError(f"the request is not well-formed XML: {getattr(error, 'msg', error)}") from error


class _DoctypeRefuser:
    def doctype(self, *_: object) -> None:
        raise UsageError("the request's XML has a DTD, which is not allowed; remove the DOCTYPE")

    def close(self) -> None:
        """lxml calls this on every target."""


def media_type(request: Request) -> str:
    """The body's type, without its parameters."""
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def parse_flag(name: str, value: str) -> bool:
    """A parameter's yes or no."""
    if value.lower() not in ("yes", "true", "1", "on", "no", "false", "0", "off"):
        raise UsageError(f"{name} must be yes or no, not {value!r}")
    return value.lower() in ("yes", "true", "1", "on")


@dataclass(frozen=True)
class Call:
    """A request with its whole body, and the database that it is for."""

    request: Request
    body: bytes
    database: Database
    #: Set if the client hangs up.
    abandoned: threading.Event = field(default_factory=threading.Event)

    @property
    def is_form(self) -> bool:
        """Whether a form was posted. curl calls any body one, unless it is told otherwise."""
        return media_type(self.request) == FORM and not self.body.lstrip(_BLANK).startswith((b"<", b"{"))

    @property
    def has_document(self) -> bool:
        """Whether the body is what says what to do."""
        return self.request.method == "POST" and not (self.is_form if self.body else self.parameters)

    @cached_property
    def parameters(self) -> list[tuple[str, str]]:
        """The parameters of the query string, then those of a posted form."""
        encoded = self.request.scope["query_string"] + b"&" + (self.body if self.is_form else b"")
        try:
            return parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict")
        except UnicodeDecodeError as error:
            raise UsageError("a parameter is not UTF-8; percent-encode it as such") from error

    @property
    def charset(self) -> str | None:
        """The encoding that the body is said to be in."""
        label = self.request.headers.get("content-type", "").lower().partition("charset=")[2]
        return label.partition(";")[0].strip('" ') or None

    @property
    def text(self) -> str:
        """The body as text."""
        try:
            return self.body.decode(self.charset or "utf-8")
        except (UnicodeError, LookupError) as error:
            raise UsageError(f"the body is not {self.charset or 'UTF-8'} text; send it as UTF-8") from error

    @cached_property
    def json(self) -> dict[str, Any]:
        """The object that the body holds."""
        if media_type(self.request) != "application/json":
            raise RefusalError(415, "send the body as application/json")
        return parse_json(self.body)

    def text_of(self, key: str) -> str:
        """A text in that object. Raises `UsageError` if it is missing or blank."""
        if not (isinstance(text := self.json.get(key), str) and text.strip()):
            raise UsageError(f"give the {key} as text")
        return text

    @property
    def xml(self) -> etree._Element:
        """The body as XML."""
        return parse_xml(self.body, self.charset)

    @property
    def site(self) -> str:
        """The server's URL as the client knows it."""
        headers = self.request.headers
        scheme = "https" if headers.get("x-forwarded-proto") == "https" else self.request.scope["scheme"]
        return f"{scheme}://{headers['host']}" if "host" in headers else ""


def route(
    path: str,
    handler: Callable[[Call], Response],
    methods: Sequence[str] = ("GET",),
    *,
    admit: Callable[[Request], None] | None = None,
    limit: int = BODY_BYTES,
) -> Route:
    """A route whose handler may block. `admit` may refuse a request before `limit` bytes of it are read."""

    async def endpoint(request: Request) -> Response:
        if admit:
            admit(request)
        body = await read_body(request, limit) if request.method == "POST" else b""
        call = Call(request, body, request.state.database)
        watching = asyncio.create_task(_watch(call))
        try:
            threads: Threads = request.app.state.threads
            return await threads.run(handler, call)
        finally:
            watching.cancel()

    return Route(path, endpoint, methods=list(methods))


async def _watch(call: Call) -> None:
    while (await call.request.receive())["type"] != "http.disconnect":
        pass
    call.abandoned.set()
