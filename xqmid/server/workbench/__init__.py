"""The workbench: one page at `/`, with its files and its calls under `/workbench/`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route

from xqmid.limits import PAGE_BYTES
from xqmid.server.access import require_local
from xqmid.server.exchange import BODY_BYTES, Call, route
from xqmid.server.workbench import drafts, queries, sources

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


def routes() -> list[BaseRoute]:
    """The workbench's routes. They rely on the application's guards and error handling."""
    files = [path for path in sorted(_STATIC.iterdir()) if path.suffix in _TYPES]
    return [
        *(_file("/" if path.stem == "index" else f"/workbench/{path.name}", path) for path in files),
        _call("workspace", sources.list_workspace, "GET", local=False),
        _call("sources/{name}", sources.add_xml),
        _call("sources/{name}/check", sources.check, local=False),
        _call("sources/{name}/changes", sources.list_changes),
        _call("sources/{name}/repair", sources.repair),
        _call("sources/{name}/rename", sources.rename),
        _call("sources/{name}/remove", sources.remove),
        _call("views/{name}", sources.put_view),
        _call("query", queries.run, local=False),
        _call("download", queries.download, local=False),
        _call("variables", queries.list_variables, local=False),
        _call("queries/{name}", queries.store),
        _call("drafts", drafts.create, limit=PAGE_BYTES),
        _call("drafts/{key}/view", drafts.show_page, "GET"),
        _call("drafts/{key}/trial", drafts.run_trial),
        _call("drafts/{key}/point", drafts.find_pin),
        _call("drafts/{key}/reach", drafts.try_paging),
        _call("drafts/{key}/save", drafts.save),
    ]


def _call(
    path: str,
    handler: Callable[..., Any],
    method: str = "POST",
    *,
    local: bool = True,
    limit: int = BODY_BYTES,
) -> Route:
    """A route whose handler takes the path's parameters. A `local` one is for the local user alone."""

    def reply(call: Call) -> Response:
        if method == "POST":
            _ = call.json  # No form of another site's can send this.
        answer = handler(call, **call.request.path_params)
        return answer if isinstance(answer, Response) else JSONResponse(answer)

    return route(f"/workbench/{path}", reply, [method], admit=require_local if local else None, limit=limit)


def _file(address: str, path: Path) -> Route:
    async def send(request: Request) -> Response:
        return FileResponse(path, headers=_HEADERS, media_type=_TYPES[path.suffix])

    return Route(address, send, include_in_schema=False)
