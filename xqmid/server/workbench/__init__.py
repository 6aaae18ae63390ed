"""The workbench: one page at `/`, with its files and its calls under `/workbench/`."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import BaseRoute, Route

from xqmid.database import Database
from xqmid.server.workbench.browse import Reader
from xqmid.server.workbench.drafts import Drafts

__all__ = ["routes"]

_STATIC = Path(__file__).with_name("static")
# Named here because the system's own table may call a script plain text, which browsers refuse to run.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-cache",
}


def routes(database: Database) -> list[BaseRoute]:
    """The workbench's routes. They rely on the application's guards and error handling."""
    reader, drafts = Reader(database), Drafts(database)
    files = [path for path in sorted(_STATIC.iterdir()) if path.suffix in _TYPES]
    return [
        *(_file("/" if path.stem == "index" else f"/workbench/{path.name}", path) for path in files),
        Route("/workbench/workspace", reader.workspace),
        Route("/workbench/health/{name}", reader.health, methods=["POST"]),
        Route("/workbench/query", reader.query, methods=["POST"]),
        Route("/workbench/drafts", drafts.create, methods=["POST"]),
        Route("/workbench/drafts/{draft}/view", drafts.view),
        Route("/workbench/drafts/{draft}/trial", drafts.trial, methods=["POST"]),
        Route("/workbench/drafts/{draft}/save", drafts.save, methods=["POST"]),
    ]


def _file(address: str, path: Path) -> Route:
    async def send(request: Request) -> Response:
        return FileResponse(path, headers=_HEADERS, media_type=_TYPES[path.suffix])

    return Route(address, send, include_in_schema=False)
