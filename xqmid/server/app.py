"""The ASGI application: every route, behind one guard."""

import logging
from collections.abc import Callable
from importlib.metadata import version

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from xqmid.database import Database
from xqmid.errors import RefusalError, XqmidError
from xqmid.server import basex, exist, openapi, query_routes, resources, workbench
from xqmid.server.access import Access
from xqmid.server.exchange import Threads
from xqmid.server.failures import Failure, as_json
from xqmid.server.workbench.health_board import HealthBoard
from xqmid.server.workbench.wording import as_worded_json

#: Every response has these, unless it sets its own. So a result served as HTML runs and loads nothing.
HEADERS = {
    b"content-security-policy": b"sandbox; default-src 'none'; style-src 'unsafe-inline'; "
    b"frame-ancestors 'none'",
    b"cross-origin-resource-policy": b"same-origin",
    b"referrer-policy": b"same-origin",
    b"x-content-type-options": b"nosniff",
}
#: How errors are told, by a path's first step.
_DIALECTS: dict[str, Callable[[Failure, str], Response]] = {
    "rest": basex.as_text,
    "exist": exist.as_exception,
    "workbench": as_worded_json,
}
_log = logging.getLogger(__name__)


def make_app(database: Database, access: Access | None = None) -> Starlette:
    """Serves `database`, which stays the caller's to close; by default to the local user alone."""
    database.hide_paths()
    health = {"status": "ok", "version": version("xqmid")}

    async def alive(request: Request) -> Response:
        return JSONResponse(health)

    app = Starlette(
        routes=[
            Route("/health", alive),
            *basex.routes(),
            *exist.routes(),
            *query_routes.routes(),
            *resources.routes(),
            *openapi.routes(),
            *workbench.routes(),
        ],
        middleware=[Middleware(_Guard, database, access or Access())],
        exception_handlers={HTTPException: _unrouted},
    )
    app.state.threads, app.state.health, app.state.drafts = Threads(), HealthBoard(), {}
    return app


async def _unrouted(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    headers = dict(error.headers or {})
    messages = {
        404: "nothing is at this path; /openapi.json lists what there is",
        405: f"the database is read-only, and this path takes only {headers.get('Allow')}",
    }
    raise RefusalError(error.status_code, messages.get(error.status_code, error.detail), headers)


class _Guard:
    """Admits a request or refuses it, and tells every error in the dialect of its path."""

    def __init__(self, app: ASGIApp, database: Database, access: Access) -> None:
        self._app, self._database, self._access = app, database, access
        self._for_guests = database.for_guests()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        cookie = self._access.take_key(scope)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = dict(message["headers"])
                message["headers"] = [*message["headers"], *(h for h in HEADERS.items() if h[0] not in own)]
                message["headers"] += [(b"set-cookie", cookie.encode())] * bool(cookie)
            await send(message)

        try:
            self._access.check(request := Request(scope))
            request.state.is_owner = is_owner = bool(cookie) or self._access.is_owner(request)
            request.state.database = self._database if is_owner else self._for_guests
            await self._app(scope, receive, with_headers)
        except Exception as error:
            await self._tell(error, scope["path"])(scope, receive, with_headers)

    def _tell(self, error: Exception, path: str) -> Response:
        if not isinstance(error, XqmidError):
            _log.error("xqmid: a fault while answering %r", path, exc_info=error)
            error = XqmidError("the server failed; its log has the cause")
        tell = _DIALECTS.get(path.removeprefix("/").partition("/")[0], as_json)
        return tell(Failure.of(error, self._database), path)
