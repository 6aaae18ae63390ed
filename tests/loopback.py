"""Real HTTP servers on loopback. Import the `serve` fixture, or use `Site` as a context manager."""

import sys
import threading
from contextlib import ExitStack
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest


@dataclass
class Answer:
    """A body of text or bytes gets a Content-Length. An iterator of bytes is sent as it comes."""

    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Visit:
    method: str
    #: With the query string.
    path: str
    headers: Message
    body: bytes

    @property
    def parameters(self):
        """Those of the query string and the posted form."""
        return dict(parse_qsl(urlsplit(self.path).query) + parse_qsl(self.body.decode()))


def redirect(location, status=302):
    return Answer(status=status, headers={"Location": location})


class Site(ThreadingHTTPServer):
    """`pages` maps a path, with or without its query, to text, bytes, an Answer or a function of a Visit."""

    request_queue_size = 64

    def __init__(self, pages=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages = dict(pages or {})
        #: Every request but those for robots.txt.
        self.visits = []
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def paths(self):
        return [visit.path for visit in self.visits]

    def at(self, host):
        """The site's URL under another host name."""
        return self.url.replace("127.0.0.1", host)

    def answer(self, visit):
        if not visit.path.endswith("/robots.txt"):
            self.visits.append(visit)
        page = self.pages.get(visit.path, self.pages.get(visit.path.partition("?")[0], Answer(status=404)))
        page = page(visit) if callable(page) else page
        return page if isinstance(page, Answer) else Answer(page)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):  # A client may hang up.
            super().handle_error(request, client_address)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.answer(Visit(self.command, self.path, self.headers, sent))
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        whole = isinstance(body, bytes)
        framing = {"Content-Length": len(body)} if whole else {"Connection": "close"}
        kind = "text/html; charset=utf-8" if isinstance(answer.body, str) else "text/html"
        self.send_response(answer.status)
        for name, value in {"Content-Type": kind, **framing, **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [body] if whole else body:
            self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    """serve(pages) starts a Site, which is a host of its own, for the length of the test."""
    with ExitStack() as sites:
        yield lambda pages=None, tls=None: sites.enter_context(Site(pages, tls))
