"""Answers a worker's requests for the documents whose names a query computes.

SaxonC cannot call back into Python, so such a request comes over loopback, under a secret path.
"""

import os
import socket
from collections.abc import Callable
from contextlib import suppress
from hmac import compare_digest
from urllib.parse import unquote

#: Seconds for which a caller may leave its request unfinished, or the reply unread.
REQUEST_TIME, REPLY_TIME = 1, 60
REQUEST_BYTES = 1024 * 1024


class Resolver:
    """A listening socket for one worker. It has no thread: the one that waits for the worker answers."""

    def __init__(self) -> None:
        self._socket = socket.create_server(("127.0.0.1", 0))
        self._socket.setblocking(False)
        self._path = f"/{os.urandom(16).hex()}/"
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}{self._path}"
        self.descriptor = self._socket.fileno()

    def answer(self, resolve: Callable[[str], str | None]) -> None:
        """Answers one request with the XML that `resolve` gives for its URI, or with "not found"."""
        try:
            connection, _ = self._socket.accept()
        except OSError:
            return
        with connection:
            uri = self._read(connection)
            xml = None if uri is None else resolve(uri)
            body = (xml or "").encode()
            head = (
                f"HTTP/1.0 {'200 OK' if xml else '404 Not Found'}\r\n"
                f"Content-Type: application/xml; charset=UTF-8\r\nContent-Length: {len(body)}\r\n\r\n"
            )
            with suppress(OSError):
                connection.settimeout(REPLY_TIME)
                connection.sendall(head.encode() + body)

    def close(self) -> None:
        self._socket.close()

    def _read(self, connection: socket.socket) -> str | None:
        connection.settimeout(REQUEST_TIME)
        expected = f"GET {self._path}".encode()
        with suppress(OSError), connection.makefile("rb") as request:
            if compare_digest(request.read(len(expected)), expected):
                target = request.readline(REQUEST_BYTES).rpartition(b" ")[0]
                while request.readline(REQUEST_BYTES).strip():
                    pass
                return unquote(target)
        return None
