"""Listening on a port, and stopping cleanly."""

import asyncio
import secrets
import signal
import socket
from collections.abc import Iterable
from types import FrameType

import uvicorn

from xqmid.database import Database
from xqmid.errors import UsageError, XqmidError
from xqmid.server.access import Access, is_loopback
from xqmid.server.app import make_app

#: Seconds that queries under way are given to end once the server is told to stop.
GRACE = 3.0
#: Bytes of a request's URL and headers.
HEAD_BYTES = 2**17
_BACKLOG = 2048


class Server(uvicorn.Server):
    """Listens from the moment it is made. `serve_forever` answers until `stop`, SIGINT or SIGTERM."""

    def __init__(
        self,
        database: Database,
        host: str = "127.0.0.1",
        port: int = 0,
        *,
        token: str | None = None,
        hosts: Iterable[str] = (),
        log: bool = False,
    ) -> None:
        host, names = host.lower().strip("[]"), [*hosts]
        if not token and (names or not is_loopback(host)):
            raise UsageError(
                f"serving as {[*names, host][0]} would open the workspace to other machines; "
                "set a token first, with XQMID_TOKEN or --token"
            )
        self.key = None if token else secrets.token_urlsafe(24)
        names += [host, socket.gethostname()]
        config = uvicorn.Config(
            make_app(database, Access(token, frozenset(name.lower() for name in names), self.key)),
            # The faster parser, httptools, puts no bound on a request's head.
            http="h11",
            h11_max_incomplete_event_size=HEAD_BYTES,
            ws="none",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            log_config=None,
            access_log=log,
            backlog=_BACKLOG,
            timeout_graceful_shutdown=int(GRACE) + 2,
        )
        super().__init__(config)
        self._database, self._socket = database, _listen(host, port)
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        self.url = f"http://{f'[{shown}]' if ':' in shown else shown}:{self._socket.getsockname()[1]}"
        #: What its owner opens.
        self.address = f"{self.url}/?key={self.key}" if self.key else f"{self.url}/"

    def serve_forever(self) -> None:
        with self._socket:
            self._database.prepare()
            self.run([self._socket])

    def stop(self) -> None:
        """May be called from any thread."""
        self.should_exit = True

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        # uvicorn would raise the signal again at the end, and so make a clean stop look like a failure.
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.stop()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Closing the database ends the queries that remain, each with an error that its client gets.
        closing = asyncio.get_running_loop().call_later(GRACE, self._database.close)
        await super().shutdown(sockets)
        closing.cancel()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise XqmidError(f"cannot listen on {host}, port {port}: {reason}; try another --port") from error
    # Connections inherit this. Without it, a response's body waits 40 ms for its head's acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
