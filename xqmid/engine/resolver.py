"""Answers a worker's requests for the documents whose names a query computes.

SaxonC cannot call back into Python, so such a request comes over loopback, with a secret ticket.
A query can learn its ticket from `base-uri()`, so each query has a new one.
"""

import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from hmac import compare_digest
from urllib.parse import unquote

#: Seconds for which a caller may leave its request unfinished, or the reply unread.
REQUEST_TIME, REPLY_TIME = 1, 60
REQUEST_BYTES = 1024 * 1024


class Resolver:
    """A listening socket for one worker. `defer` hands each request to the thread that waits for it."""

    def __init__(self, defer: Callable[[Callable[[], None]], None]) -> None:
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/"
        self.serve(lambda _: None)
        threading.Thread(target=self._listen, args=[defer], name="xqmid-resolver", daemon=True).start()

    def serve(self, resolve: Callable[[str], str | None]) -> None:
        """Makes a new ticket, for which `resolve` gives the XML of a URI, or None."""
        self.ticket, self._resolve = os.urandom(16).hex(), resolve

    def hide(self, text: str, start: str) -> str:
        """The text with `start` in place of this address, also as JSON spells it, and with no ticket."""
        for address in (self.url, self.url.replace("/", "\\/")):
            text = text.replace(address, start)
        return text.replace(self.ticket, "")

    def answer(self, connection: socket.socket, uri: str | None) -> None:
        """Answers one request with its XML, or with "not found"."""
        with connection:
            body = ((uri is not None and self._resolve(uri)) or "").encode()
            head = (
                f"HTTP/1.0 {'200 OK' if body else '404 Not Found'}\r\n"
                f"Content-Type: application/xml; charset=UTF-8\r\nContent-Length: {len(body)}\r\n\r\n"
            )
            with suppress(OSError):
                connection.settimeout(REPLY_TIME)
                connection.sendall(head.encode() + body)

    def close(self) -> None:
        # Linux ends a waiting accept() on shutdown, and other systems on close.
        with self._socket, suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _listen(self, defer: Callable[[Callable[[], None]], None]) -> None:
        while self._socket.fileno() >= 0:
            with suppress(OSError):
                connection, _ = self._socket.accept()
                if (uri := self._read(connection)) is None:
                    self.answer(connection, None)
                else:
                    defer(partial(self.answer, connection, uri))

    def _read(self, connection: socket.socket) -> str | None:
        connection.settimeout(REQUEST_TIME)
        expected = f"GET /{self.ticket}".encode()
        with suppress(OSError), connection.makefile("rb") as request:
            if compare_digest(request.read(len(expected)), expected):
                target = request.readline(REQUEST_BYTES).rpartition(b" ")[0]
                while request.readline(REQUEST_BYTES).strip():
                    pass
                return unquote(target)
        return None
