"""Plain resources under /sources: the catalogue, and each source or view with its schema and rule."""

import json
from typing import Any
from urllib.parse import quote, urlencode

from lxml import etree
from starlette.responses import Response
from starlette.routing import Route

from xqmid.database.source_uri import CATALOGUE, list_members
from xqmid.database.workspace import read_text
from xqmid.errors import RefusalError
from xqmid.rule.exporting import FILE_TYPES
from xqmid.server import feed
from xqmid.server.exchange import Call, route
from xqmid.server.replies import MEDIA_TYPES, XML, document_reply, reply_with_etag, text_reply

FORMATS = tuple(FILE_TYPES)
_SUFFIXES = (*FORMATS, "atom", "xsd", "xq", "detail.xq")


def routes() -> list[Route]:
    listings = [
        route(path, _catalogue) for path in ("/sources", "/sources/", "/sources.xml", "/sources.json")
    ]
    return [*listings, route("/sources/{file}", _resource)]


def catalogue_entries(xml: str) -> dict[str, list[dict[str, Any]]]:
    """The catalogue as JSON values."""
    root = etree.fromstring(xml)
    return {f"{kind}s": [_entry(each) for each in root.iterchildren(kind)] for kind in ("source", "view")}


def _entry(element: etree._Element) -> dict[str, Any]:
    entry: dict[str, Any] = {
        **element.attrib,
        "parameters": [dict(each.attrib) for each in element.iterchildren("parameter")],
        "fields": _fields(element),
        "keywords": [each.text for each in element.iterchildren("keyword")],
    }
    if element.tag == "view":
        entry["sources"] = [each.get("name") for each in element.iterchildren("member")]
        entry["key"] = element.get("key", "").split()
    return entry


def _fields(parent: etree._Element) -> list[dict[str, Any]]:
    return [
        {**each.attrib, "repeated": "repeated" in each.attrib, "fields": _fields(each)}
        for each in parent.iterchildren("field")
    ]


def _catalogue(call: Call) -> Response:
    xml = call.database.document(CATALOGUE).xml
    if (call.request.scope["path"].partition(".")[2] or _accepted(call)) == "json":
        return _text(call, json.dumps(catalogue_entries(xml), ensure_ascii=False), MEDIA_TYPES["json"])
    return _text(call, xml, XML)


def _resource(call: Call) -> Response:
    name, _, suffix = call.request.path_params["file"].partition(".")
    workspace = call.database.workspace
    list_members(name, workspace.settings)
    if suffix == "xsd":
        if schema := call.database.schema(name):
            return _text(call, schema, XML)
        raise RefusalError(404, f"{name} has no schema; only a rule or a view has one")
    if suffix in ("xq", "detail.xq"):
        path = workspace.rule_path(name, detail=suffix != "xq")
        if name in workspace.settings.sources and path.exists():
            return _text(call, read_text(path), "application/xquery")
        raise RefusalError(404, f"there is no rules/{path.name}; a view or an XML document needs no rule")
    if suffix and suffix not in _SUFFIXES:
        raise RefusalError(404, f"{name} has no form .{suffix}; it has .{', .'.join(_SUFFIXES)}")
    uri = f"{name}?{urlencode(call.parameters, quote_via=quote)}"
    if suffix == "atom":
        url = f"{call.site}/sources/{quote(name)}.atom{uri.removeprefix(name).removesuffix('?')}"
        return _text(call, feed.build_feed(call.database, uri, url), feed.MEDIA_TYPE)
    response = document_reply(call, uri, suffix or _accepted(call))
    if not suffix:
        response.headers["Vary"] = "Accept"
    return response


def _accepted(call: Call) -> str:
    """The format that the client names first. XML tools often name HTML or images there."""
    first = call.request.headers.get("accept", "").partition(",")[0].partition(";")[0].strip()
    return next((each for each in FORMATS if MEDIA_TYPES[each] == first), "xml")


def _text(call: Call, text: str, media_type: str) -> Response:
    return reply_with_etag(call, [text], lambda: text_reply(text, media_type))
