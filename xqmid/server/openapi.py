"""The server described in OpenAPI 3.1, with a path for each of the workspace's sources and views."""

from collections.abc import Iterable, Mapping
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from xqmid.database.source_uri import CATALOGUE
from xqmid.server import feed, query_routes
from xqmid.server.exchange import Call, route
from xqmid.server.replies import MEDIA_TYPES, XML
from xqmid.server.resources import FORMATS, catalogue_entries

_Json = dict[str, Any]
_JSON, _XQUERY = MEDIA_TYPES["json"], "application/xquery"
_TEXT, _FLAG, _WHOLE = {"type": "string"}, {"type": "boolean"}, {"type": "integer"}
_OPTIONS: _Json = {
    "context": _TEXT,
    "format": {**_TEXT, "enum": list(query_routes.FORMATS)},
    **dict.fromkeys(("indent", "strict", "partial", "refresh"), _FLAG),
}
_QUESTION = {"type": "object", "properties": {"query": _TEXT, "variables": {"type": "object"}, **_OPTIONS}}
_ERROR = {
    "type": "object",
    "required": ["kind", "status", "message"],
    "properties": dict.fromkeys(("kind", "message", "code", "source"), _TEXT)
    | dict.fromkeys(("status", "line", "column"), _WHOLE),
}
_COMPONENTS = {
    "schemas": {"Error": {"type": "object", "properties": {"error": _ERROR}}},
    "securitySchemes": {each: {"type": "http", "scheme": each} for each in ("bearer", "basic")},
}
_BASEX = dict.fromkeys(("query", "run", "context", "method", "indent", "encoding", "media-type"), _TEXT)
_EXIST = {"_start": _WHOLE, "_howmany": _WHOLE} | dict.fromkeys(
    ("_query", "_variables", "_wrap", "_indent", "_encoding", "_cache", "_session", "_release"), _TEXT
)


def routes() -> list[Route]:
    return [route("/openapi.json", _description)]


def _description(call: Call) -> Response:
    paths = _fixed_paths()
    entries = catalogue_entries(call.database.document(CATALOGUE).xml)
    for entry in [*entries["sources"], *entries["views"]]:
        paths[f"/sources/{quote(entry['name'])}.{{format}}"] = {"get": _source(entry)}
    return JSONResponse(
        {
            "openapi": "3.1.0",
            "info": {
                "title": "xqmid",
                "summary": "Web sites as one XML database.",
                "version": version("xqmid"),
            },
            "servers": [{"url": call.site or "/"}],
            "security": [{}, {"bearer": []}, {"basic": []}],
            "paths": paths,
            "components": _COMPONENTS,
        }
    )


def _fixed_paths() -> _Json:
    name, results = [_in_path("name")], [MEDIA_TYPES[each] for each in FORMATS]
    asking = _in_query({"query": _TEXT, **_OPTIONS})
    return {
        "/health": {"get": _operation("Whether the server lives", [_JSON])},
        "/sources.xml": {"get": _operation("The catalogue of sources and views", [XML])},
        "/sources.json": {"get": _operation("The catalogue of sources and views", [_JSON])},
        "/sources/{name}.xsd": {"get": _operation("A source's or view's schema", [XML], name)},
        "/sources/{name}.xq": {"get": _operation("A source's rule", [_XQUERY], name)},
        "/sources/{name}.atom": {"get": _operation("A source's or view's changes", [feed.MEDIA_TYPE], name)},
        "/query": {
            "get": _operation("Answer an XQuery; $NAME=VALUE binds a variable", results, asking),
            "post": _operation("Answer an XQuery", results, body={_JSON: _QUESTION, _XQUERY: _TEXT}),
        },
        "/queries": {"get": _operation("The names of the stored queries", [_JSON])},
        "/queries/{name}": {"get": _operation("Answer a stored query", results, name + _in_query(_OPTIONS))},
        **_dialect("BaseX", "/rest", _BASEX, MEDIA_TYPES["text"]),
        **_dialect("eXist-db", "/exist/rest/db", _EXIST, XML),
    }


def _dialect(product: str, root: str, parameters: _Json, errors: str) -> _Json:
    failure = {"description": f"An error, as {product} tells it", "content": {errors: {}}}
    paths: _Json = {}
    for path, name in ((root, []), (f"{root}/{{name}}", [_in_path("name")])):
        paths[path] = {
            "get": _operation(f"List or query, as {product} does", [XML], name + _in_query(parameters)),
            "post": _operation(f"Query, as {product} does", [XML], name, {XML: _TEXT}),
        }
        for operation in paths[path].values():
            operation["responses"]["default"] = failure
    return paths


def _source(entry: _Json) -> _Json:
    parameters = [_in_path("format", {**_TEXT, "enum": list(FORMATS)})]
    for each in entry["parameters"]:
        default = {"default": each["default"]} if "default" in each else {}
        parameters.append(
            {"name": each["name"], "in": "query", "required": not default, "schema": _TEXT | default}
        )
    operation = _operation(
        f"The records of {entry['name']}", [MEDIA_TYPES[each] for each in FORMATS], parameters
    )
    operation["description"] = (
        f"Fields: {', '.join(each['name'] for each in entry['fields']) or 'not declared'}."
    )
    operation["responses"]["304"] = {"description": "The same as the version named in If-None-Match"}
    return operation


def _operation(
    summary: str, media_types: Iterable[str], parameters: Iterable[_Json] = (), body: _Json | None = None
) -> _Json:
    error = {_JSON: {"schema": {"$ref": "#/components/schemas/Error"}}}
    operation: _Json = {
        "summary": summary,
        "parameters": list(parameters),
        "responses": {
            "200": {"description": "The result", "content": {each: {} for each in media_types}},
            "default": {"description": "An error", "content": error},
        },
    }
    if body:
        operation["requestBody"] = {"content": {each: {"schema": schema} for each, schema in body.items()}}
    return operation


def _in_path(name: str, schema: Mapping[str, Any] = _TEXT) -> _Json:
    return {"name": name, "in": "path", "required": True, "schema": schema}


def _in_query(schemas: Mapping[str, Any]) -> list[_Json]:
    return [{"name": name, "in": "query", "schema": schema} for name, schema in schemas.items()]
