"""The calls that add a source. All are for the local user alone."""

import base64
import os
import secrets
from dataclasses import asdict
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from xqmid.authoring.draft import Draft
from xqmid.database import Database
from xqmid.errors import UsageError
from xqmid.limits import PAGE_BYTES
from xqmid.server.access import require_local
from xqmid.server.exchange import blocking, read_json
from xqmid.server.failures import RefusalError, without_paths
from xqmid.server.workbench import previews

#: How many drafts stay in memory; the oldest makes room.
KEPT_DRAFTS = 4
#: The keys of xqmid.toml that may be given with the pages.
_KEYS = ("url", "domain", "samples", "render")


class Drafts:
    """The drafts of one server, each with its highlighted view."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._kept: dict[str, tuple[Draft, str]] = {}

    async def create(self, request: Request) -> Response:
        """Loads an `address`, or `files` with a `name` and base64 `content`, and lists the choices."""
        require_local(request)
        draft = await blocking(request, self._load, await read_json(request, limit=PAGE_BYTES))
        offers = await blocking(request, draft.offers)
        self._kept[key := secrets.token_urlsafe()] = draft, offers.view
        while len(self._kept) > KEPT_DRAFTS:
            del self._kept[next(iter(self._kept))]
        choices = [asdict(choice) for choice in offers.choices]
        refusal = without_paths(offers.refusal, self._database)
        return JSONResponse({"draft": key, "pages": len(draft.pages), "choices": choices, "refusal": refusal})

    async def view(self, request: Request) -> Response:
        """The highlighted view. It shares the workbench's origin, which sees its clicks, but runs nothing."""
        from xqmid.learning.highlight import POLICY

        _, view = self._found(request)
        policy = f"sandbox allow-same-origin; {POLICY}; frame-ancestors 'self'"
        return HTMLResponse(view, headers={"Content-Security-Policy": policy, "Cache-Control": "no-store"})

    async def trial(self, request: Request) -> Response:
        """The fields, records and rule that the `steering` gives."""
        draft, _ = self._found(request)
        return JSONResponse(await blocking(request, _tried, draft, _steering(await read_json(request))))

    async def save(self, request: Request) -> Response:
        """Adds the draft to the workspace under a `name`, with the `steering`."""
        draft, _ = self._found(request)
        body = await read_json(request)
        if not isinstance(name := body.get("name"), str):
            raise UsageError("give the source a name")
        registered = await blocking(request, draft.save, name, _steering(body))
        saved = registered.rules[0].saved
        rule = os.path.relpath(saved.rule, self._database.workspace.folder)
        notes = [f"The rule that you edited stands; the new one is a proposal, in {rule}."] * saved.proposed
        notes += [without_paths(note, self._database) for note in registered.notes]
        return JSONResponse({"name": name, "records": registered.records, "rule": rule, "notes": notes}, 201)

    def _found(self, request: Request) -> tuple[Draft, str]:
        require_local(request)
        if found := self._kept.get(request.path_params["draft"]):
            return found
        raise RefusalError(404, "the server no longer holds this page; load it again")

    def _load(self, body: dict[str, Any]) -> Draft:
        keys = {key: body[key] for key in _KEYS if body.get(key)}
        match body:
            case {"files": [_, *_] as files}:
                return Draft.from_uploads(self._database, [_decoded(file) for file in files], **keys)
            case {"address": str(address)} if address.strip():
                return Draft.from_address(self._database, address.strip(), **keys)
        raise UsageError("give a page: a URL, a path inside the workspace, or a file")


def _decoded(file: Any) -> tuple[str, bytes]:
    try:
        return str(file["name"]), base64.b64decode(file["content"], validate=True)
    except (KeyError, TypeError, ValueError) as error:
        raise UsageError("each file needs a name, and its content in base64") from error


def _steering(body: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(steering := body.get("steering", {}), dict):
        raise UsageError("steering must be an object with any of region, kind, rename and drop")
    return steering


def _tried(draft: Draft, steering: dict[str, Any]) -> dict[str, Any]:
    trial = draft.trial(steering)
    fields = [
        {"path": path, "type": field.type.name, "repeated": field.repeated, "reason": field.evidence.reason}
        for path, field in trial.pattern.walk()
    ]
    xml = previews.markup([result.xml for result in trial.results], elements=[True] * len(trial.results))
    return {"fields": fields, "table": previews.table(trial.results), "xml": xml, "rule": trial.xquery}
