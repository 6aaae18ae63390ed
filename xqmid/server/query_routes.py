"""xqmid's own way to ask: /query, and /queries/NAME for a stored one."""

from dataclasses import dataclass, field, fields
from typing import Any

from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from xqmid.database.answer import Answer
from xqmid.database.errors import suggest_name
from xqmid.errors import RefusalError, UsageError
from xqmid.rule.exporting import FILE_TYPES
from xqmid.server.exchange import Call, media_type, parse_flag, parse_json, route
from xqmid.server.failures import mask_answer_paths
from xqmid.server.replies import answer_reply, records_reply

FORMATS = (*FILE_TYPES, "items")
_MARKUP = ("document-node()", "element()", "comment()", "processing-instruction()")
_TEXT_TYPES = ("application/xquery", "text/plain")
_JSON_NAMES = {str: "a string", bool: "true or false", dict: "an object"}


@dataclass(frozen=True)
class Question:
    """What a client may say. Each field is a key of the JSON body, or a parameter."""

    query: str = ""
    variables: dict[str, Any] = field(default_factory=dict)
    context: str = ""
    format: str = "xml"
    indent: bool = False
    strict: bool = False
    partial: bool = False
    refresh: bool = False


_KINDS = {each.name: type(getattr(Question(), each.name)) for each in fields(Question)}


def routes() -> list[Route]:
    return [
        route("/query", _answer, ("GET", "POST")),
        route("/queries", _stored),
        route("/queries/{name}", _answer, ("GET", "POST")),
    ]


def _stored(call: Call) -> Response:
    return JSONResponse({"queries": list(call.database.workspace.stored_queries())})


def _answer(call: Call) -> Response:
    question = _question(call)
    as_xml = question.format == "xml"
    answer = call.database.query(
        question.query,
        question.variables,
        context=question.context or None,
        serialization={"indent": "yes"} if question.indent else None,
        itemized=not as_xml,
        strict=question.strict,
        partial=question.partial,
        refresh=question.refresh,
        abandoned=call.abandoned,
    )
    answer = mask_answer_paths(answer, call.database)
    if as_xml:
        # Values and text nodes are written as they are, so a result that has any is no XML.
        is_text = any(item.type not in _MARKUP for item in answer.content or ())
        return answer_reply(answer, question.query, {"method": "text"} if is_text else {})
    return _items(answer) if question.format == "items" else records_reply(answer, question.format)


def _items(answer: Answer) -> Response:
    return JSONResponse(
        {
            "items": [item._asdict() for item in answer.items],
            "notes": answer.notes,
            "failures": [{"source": each.source, "cause": each.reason} for each in answer.failures],
            "seconds": round(answer.explanation.reading + answer.explanation.running, 4),
        }
    )


def _question(call: Call) -> Question:
    said = _from_parameters(call.parameters) | _from_body(call)
    if name := call.request.path_params.get("name"):
        if "query" in said:
            raise UsageError("give a query to /query, or name a stored one, but not both")
        said["query"] = call.database.workspace.stored_query(name)
    for key, value in said.items():
        if key not in _KINDS:
            hint = suggest_name(key, _KINDS, "options")
            raise UsageError(f"there is no option {key}; {hint} (a variable is ${key} in a URL)")
        if not isinstance(value, _KINDS[key]):
            raise UsageError(f"{key} must be {_JSON_NAMES[_KINDS[key]]}")
    question = Question(**said)
    if not question.query.strip():
        raise UsageError('give a query: as ?query=..., as {"query": "..."}, or as an application/xquery body')
    if question.format not in FORMATS:
        raise UsageError(f"there is no format {question.format!r}; choose one of {', '.join(FORMATS)}")
    return question


def _from_parameters(parameters: list[tuple[str, str]]) -> dict[str, Any]:
    said: dict[str, Any] = {}
    variables: dict[str, list[str]] = {}
    for name, value in parameters:
        if name.startswith("$"):
            variables.setdefault(name[1:], []).append(value)
        elif name in said:
            raise UsageError(f"{name} is given twice")
        else:
            said[name] = parse_flag(name, value) if _KINDS.get(name) is bool else value
    return {"variables": variables} | said if variables else said


def _from_body(call: Call) -> dict[str, Any]:
    kind = media_type(call.request)
    if not call.body or call.is_form:
        return {}
    if kind == "application/json":
        return {key: value for key, value in parse_json(call.body).items() if value is not None}
    if kind in _TEXT_TYPES:
        return {"query": call.text}
    raise RefusalError(415, f"send the body as application/json, {' or '.join(_TEXT_TYPES)}, or as a form")
