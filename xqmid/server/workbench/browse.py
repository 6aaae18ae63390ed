"""The calls that change nothing: the list of sources, their health, and queries."""

import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from typing import Any

from lxml import etree
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from xqmid.database import Database
from xqmid.database.answer import Answer
from xqmid.database.source_uri import CATALOGUE
from xqmid.database.sources.assembly import parse_xml
from xqmid.database.workspace import read_text
from xqmid.errors import UsageError, WorkspaceError
from xqmid.server.access import is_local
from xqmid.server.exchange import blocking, read_json
from xqmid.server.failures import told, without_paths
from xqmid.server.workbench import previews

LISTED_PAGES = 3
_MARKUP = ("element()", "document-node()")


class Reader:
    """Answers the workbench's read-only calls for one database."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # A check starts workers of its own, so checks take turns.
        self._checking = threading.Lock()

    async def workspace(self, request: Request) -> Response:
        """The sources, views, domains and stored queries. Nothing is fetched."""
        return JSONResponse(
            await blocking(request, self._for(request)._listed, is_local(request) and request.state.is_owner)
        )

    async def health(self, request: Request) -> Response:
        """Whether a source's rule still fits its pages."""
        return JSONResponse(await blocking(request, self._for(request)._checked, request.path_params["name"]))

    async def query(self, request: Request) -> Response:
        """One run of a `query`, both as a table and as XML."""
        return JSONResponse(await blocking(request, self._for(request)._answered, await read_json(request)))

    def _for(self, request: Request) -> "Reader":
        """This reader, on as much of the database as the client may see."""
        reader = copy(self)
        reader._database = request.state.database
        return reader

    def _listed(self, local: bool) -> dict[str, Any]:
        from xqmid.meaning.domain import names

        workspace = self._database.workspace
        entries = [self._entry(each, local) for each in parse_xml(self._database.document(CATALOGUE).xml)]
        queries = {}
        for name, path in workspace.stored_queries().items():
            # A file that cannot be read is reported when it is asked for by name.
            with suppress(WorkspaceError):
                queries[name] = read_text(path)
        return {"local": local, "entries": entries, "queries": queries, "domains": names(workspace.folder)}

    def _entry(self, listed: etree._Element, local: bool) -> dict[str, Any]:
        workspace, name = self._database.workspace, listed.attrib["name"]
        source = workspace.settings.sources.get(name)
        # Only the local user sees the pages: a path is one on this machine, and a URL may hold a key.
        pages = [re.sub(r"(?<=://)[^/?#]*@", "", page) for page in source.pages] if source and local else []
        if len(pages) > LISTED_PAGES:
            pages[LISTED_PAGES:] = [f"and {len(pages) - LISTED_PAGES} more"]
        return {
            "name": name,
            "kind": listed.tag,
            "domain": listed.get("domain", "").rpartition("/")[2],
            "pages": pages,
            "ruled": workspace.rule_path(name).exists(),
            "members": [each.get("name") for each in listed.iterchildren("member")],
            "key": listed.get("key", "").split(),
            "parameters": [dict(each.attrib) for each in listed.iterchildren("parameter")],
            "fields": list(_fields(listed)),
        }

    def _checked(self, name: str) -> dict[str, Any]:
        from xqmid.database.health import check

        workspace = self._database.workspace
        with self._checking:
            (health,) = check(workspace, [workspace.source(name).name])
        findings = (*health.problems, *health.moves, *health.notes)
        messages = [without_paths(each, self._database) for each in findings]
        return {"state": health.state, "records": health.records, "messages": messages}

    def _answered(self, body: dict[str, Any]) -> dict[str, Any]:
        text, variables = body.get("query"), body.get("variables", {})
        if not (isinstance(text, str) and text.strip() and isinstance(variables, dict)):
            raise UsageError("give a query as text, and any variables as an object")
        partial, refresh = bool(body.get("partial")), bool(body.get("refresh"))
        answer = self._database.query(text, variables, itemized=True, partial=partial, refresh=refresh)
        answer = told(answer, self._database)
        items = answer.items
        return {
            "items": len(items),
            "seconds": answer.explanation.reading + answer.explanation.running,
            "notes": [*(f"Missing from the answer: {each}" for each in answer.failures), *answer.notes],
            "table": _table(answer),
            "xml": previews.markup(
                [item.text for item in items], elements=[item.type in _MARKUP for item in items]
            ),
        }


def _fields(parent: etree._Element, above: str = "") -> Iterator[dict[str, Any]]:
    for field in parent.iterchildren("field"):
        path, kind = (
            above + field.attrib["name"],
            "" if len(field) else field.attrib["type"].removeprefix("xs:"),
        )
        yield {"path": path, "type": kind, "repeated": "repeated" in field.attrib}
        yield from _fields(field, f"{path}/")


def _table(answer: Answer) -> dict[str, Any]:
    try:
        return previews.table([answer.result])
    except UsageError as error:
        return {"problem": str(error)}
