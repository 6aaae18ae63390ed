"""From an eXist-db client's request to its response."""

from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from lxml import etree
from starlette.responses import Response
from starlette.routing import Route

from xqmid.database.answer import Answer
from xqmid.engine.runner import Item
from xqmid.errors import RefusalError, UsageError
from xqmid.server.exchange import Call, route
from xqmid.server.exist import serialization
from xqmid.server.exist.requests import RESERVED, ExistRequest, from_parameters
from xqmid.server.exist.sessions import Sessions
from xqmid.server.failures import Failure, strip_unprintable
from xqmid.server.paths import ResourcePath, find_place, list_names, steps_of
from xqmid.server.replies import (
    MEDIA_TYPES,
    XML,
    answer_reply,
    document_reply,
    read_declared_options,
    text_reply,
)
from xqmid.server.translation import Surroundings, Window, ask


class _Page(NamedTuple):
    """The items that were asked for, of `hits` in all."""

    answer: Answer
    hits: int
    items: tuple[Item, ...]
    session: str | None


def routes() -> list[Route]:
    answer = partial(_answer, Sessions())
    return [route(path, answer, ("GET", "POST")) for path in ("/exist/rest", "/exist/rest/{path:path}")]


def as_exception(failure: Failure, path: str) -> Response:
    """An error as eXist tells one in a query."""
    root = etree.Element("exception")
    etree.SubElement(root, "path").text = strip_unprintable(path.removeprefix("/exist/rest"))
    etree.SubElement(root, "message").text = failure.message
    headers = {**failure.headers, "Content-Type": f"{XML}; charset=UTF-8"}
    return Response(etree.tostring(root, encoding="unicode"), failure.status, headers)


def _answer(sessions: Sessions, call: Call) -> Response:
    steps = steps_of(call)
    # eXist takes a path without /db for one below it.
    steps = steps[1:] if steps[:1] == ["db"] else steps
    stored = steps.pop() if steps and steps[-1].endswith(".xq") else None
    place = find_place(call, steps, RESERVED)
    job = from_parameters(place.others)
    if stored:
        return _stored(call, place, job, stored)
    if call.has_document:
        job.add_body(call.xml)
    if job.release is not None:
        sessions.release(job.release)
        return Response()
    if job.query is not None or job.session:
        return _query(sessions, call, place, job)
    if job.variables:
        raise UsageError(f"unknown parameter {next(iter(job.variables))}; variables need _query")
    if place.is_document:
        return document_reply(call, str(place.uri), "xml", job.encoding)
    return text_reply(_listing(call, place.name), XML, job.encoding)


def _stored(call: Call, place: ResourcePath, job: ExistRequest, name: str) -> Response:
    text = call.database.workspace.stored_query(name)
    if job.source:
        return text_reply(text, MEDIA_TYPES["text"], job.encoding)
    if call.has_document and call.body:
        raise RefusalError(
            415, "a stored query takes its variables from the URL or a form, and no other body"
        )
    job.take_options(text)
    return _serialised(call, place, job, text, None)


def _query(sessions: Sessions, call: Call, place: ResourcePath, job: ExistRequest) -> Response:
    if job.query:
        job.take_options(job.query)
    is_own_way = job.serialization.keys() - {"indent"} or read_declared_options(job.query or "")
    if job.query and is_own_way and not (job.wrap or job.as_json):
        return _serialised(call, place, job, job.query, Window(max(job.start, 1), job.howmany))
    answer, hits, items, session = _page(sessions, call, place, job)
    if hits and not 1 <= job.start <= hits:
        raise UsageError(f"start is out of range: it must be from 1 to {hits}")
    counts = {"hits": hits, "start": job.start, "count": len(items)}
    if session:
        counts["session"] = int(session)
    if job.as_json:
        return text_reply(serialization.as_json(items, counts), MEDIA_TYPES["json"], job.encoding, answer)
    text = (
        serialization.serialize_wrapped(items, counts, job)
        if job.wrap
        else serialization.serialize_bare(items)
    )
    if job.serialization.get("omit-xml-declaration") == "no":
        text = f'<?xml version="1.0" encoding="UTF-8"?>\n{text}'
    media_type = job.serialization.get("media-type", XML).partition(";")[0].strip()
    response = text_reply(text, media_type, job.encoding, answer)
    if session:
        response.headers["X-Session-Id"] = session
    return response


def _page(sessions: Sessions, call: Call, place: ResourcePath, job: ExistRequest) -> _Page:
    start, asked = max(job.start, 1), (job.query, place.uri, job.variables)
    session = job.session
    answer = sessions.recall(session, asked if job.query else None) if session else None
    if answer is None:
        if job.query is None:
            raise UsageError(f"session {session} is unknown or has ended; give the query again")
        window = None if job.cache else Window(start, job.howmany, counted=True)
        indent = {"indent": job.serialization["indent"]}
        answer = _ask(call, place, job, job.query, window, serialization=indent, itemized=True)
        if window:
            return _Page(answer, int(answer.items[0].text), answer.items[1:], None)
        session = sessions.keep(asked, answer)
    return _Page(answer, len(answer.items), answer.items[start - 1 :][: job.howmany or None], session)


def _serialised(
    call: Call, place: ResourcePath, job: ExistRequest, text: str, window: Window | None
) -> Response:
    """A result that Saxon writes, by the query's own options where it declares any."""
    options = dict(job.serialization)
    if read_declared_options(text):
        del options["indent"]
    answer = _ask(call, place, job, text, window, serialization=options)
    return answer_reply(answer, text, options, job.encoding)


def _ask(
    call: Call, place: ResourcePath, job: ExistRequest, text: str, window: Window | None, **terms: object
) -> Answer:
    around = Surroundings(place.uri, None, tuple(job.namespaces.items()), window)
    return ask(call, text, job.variables, around, context=place.uri, **terms)


def _listing(call: Call, name: str) -> str:
    workspace = call.database.workspace
    changed = (workspace.file if workspace.file.exists() else workspace.folder).stat().st_mtime
    time = datetime.fromtimestamp(changed, UTC).isoformat(timespec="seconds")
    if name:
        return serialization.serialize_listing(f"/db/{name}", [], [f"{name}.xml"], time)
    return serialization.serialize_listing(
        "/db", list_names(call), [f"{each}.xq" for each in workspace.stored_queries()], time
    )
