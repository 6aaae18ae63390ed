"""Documents and answers as HTTP responses."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from urllib.parse import quote

from starlette.responses import Response

from xqmid.database import Database
from xqmid.database.answer import Answer
from xqmid.database.snapshot import Document, digest
from xqmid.engine.runner import Item
from xqmid.errors import UsageError
from xqmid.server.exchange import Call
from xqmid.server.failures import told

XML = "application/xml"
#: By format, and by serialisation method.
MEDIA_TYPES = {
    "xml": XML,
    "json": "application/json",
    "jsonl": "application/jsonl",
    "csv": "text/csv",
    "html": "text/html",
    "xhtml": "text/html",
    "text": "text/plain",
    "adaptive": "text/plain",
}
RECORD_FORMATS = ("json", "jsonl", "csv")
#: Clients refuse a response whose head is very long.
NOTES_LENGTH = 2000
_XSI = "http://www.w3.org/2001/XMLSchema-instance"
_ROOT = re.compile(r"<[^?!][^>]*?(?=/?>)")
_TARGET = re.compile(r'<[^?!][^>]*\stargetNamespace="([^"]+)"')
_DECLARED = re.compile(r"""declare\s+option\s+(?:output:|Q\{[^}]*\})([\w-]+)\s*["']([^"']*)""")


def text_reply(text: str, media_type: str, encoding: str = "UTF-8", answer: Answer | None = None) -> Response:
    """A response that names its encoding, and says in its head what is known of `answer`."""
    if not re.fullmatch(r"[\w.+-]+/[\w.+-]+", media_type, re.ASCII):
        raise UsageError(f"{media_type!r} is not a media type such as application/xml")
    headers = {"Content-Type": f"{media_type}; charset={encoding}"}
    if answer is not None and answer.partial:
        headers["Xqmid-Partial"] = "true"
    if answer is not None and answer.notes:
        headers["Xqmid-Notes"] = quote("; ".join(answer.notes), safe=" :;,/?=&()'")[:NOTES_LENGTH].strip()
    return Response(_encoded(text, encoding, markup=media_type.endswith("ml")), headers=headers)


def declared(query: str) -> dict[str, str]:
    """The serialisation options that a query declares."""
    return dict(_DECLARED.findall(query))


def answer_reply(
    answer: Answer, query: str, serialization: Mapping[str, str], encoding: str = "UTF-8"
) -> Response:
    """A serialised answer, under the media type that the request or else the query asks for."""
    options = {**declared(query), **serialization}
    media_type = options.get("media-type") or MEDIA_TYPES.get(options.get("method", "xml"), XML)
    return text_reply(answer, media_type.partition(";")[0].strip(), encoding, answer)


def records_reply(answer: Answer, format: str, encoding: str = "UTF-8") -> Response:
    """An itemized answer in one of `RECORD_FORMATS`."""
    from xqmid.database.queries.output import write

    write(answer, format, out := io.BytesIO())
    return text_reply(out.getvalue().decode(), MEDIA_TYPES[format], encoding, answer)


def document_reply(call: Call, uri: str, format: str = "xml", encoding: str = "UTF-8") -> Response:
    """A source or view. Its XML links to its schema."""
    database = call.database
    document = database.document(uri)
    schema = database.schema(document.name) if format == "xml" else None
    link = _schema_link(schema, f"{call.site}/sources/{quote(document.name)}.xsd") if schema else ""

    def reply() -> Response:
        text = _linked(document.xml, link) if format == "xml" else _as_records(database, document, format)
        if format == "xml":
            text = f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
        return text_reply(text, MEDIA_TYPES[format], encoding, told(Answer.of("", [document]), database))

    return versioned(call, (document.version, format, link, encoding), reply)


def versioned(call: Call, version: Sequence[str], reply: Callable[[], Response]) -> Response:
    """`reply()` with an ETag, or status 304 if the client has that version."""
    tag = f'"{digest(*version)}"'
    known = call.request.headers.get("if-none-match", "")
    response = Response(status_code=304) if tag in known or known == "*" else reply()
    response.headers.update({"ETag": tag, "Cache-Control": "private, no-cache"})
    return response


def _schema_link(schema: str, url: str) -> str:
    if target := _TARGET.search(schema):
        return f'xsi:schemaLocation="{target[1]} {url}"'
    return f'xsi:noNamespaceSchemaLocation="{url}"'


def _linked(xml: str, link: str) -> str:
    root = _ROOT.search(xml)
    if not (link and root) or "chemaLocation=" in root[0]:
        return xml
    binding = "" if "xmlns:xsi=" in root[0] else f' xmlns:xsi="{_XSI}"'
    return f"{xml[: root.end()]}{binding} {link}{xml[root.end() :]}"


@lru_cache(maxsize=4)
def _as_records(database: Database, document: Document, format: str) -> str:
    """With a learnt rule's pattern, a field has one shape in JSON whatever the pages hold today."""
    from xqmid.database.queries.output import as_result
    from xqmid.rule import Result, Rule, formats

    path = database.workspace.rule_path(document.name)
    rule = Rule.load(path) if document.name in database.workspace.settings.sources and path.exists() else None
    if rule and not rule.edited:
        result = Result(document.xml, rule.pattern)
    else:
        whole = Answer()
        whole.items = (Item("document-node()", document.xml),)
        result = as_result(whole)
    formats.write([result], format, out := io.BytesIO())
    return out.getvalue().decode()


def _encoded(text: str, encoding: str, *, markup: bool) -> bytes:
    if encoding.upper() == "UTF-8":
        return text.encode()
    try:
        if not re.fullmatch(r"[\w-]+", encoding, re.ASCII):
            raise LookupError(encoding)
        text = re.sub(r'\A(<\?xml [^>]*encoding=")UTF-8', rf"\g<1>{encoding}", text)
        return text.encode(encoding, "xmlcharrefreplace" if markup else "strict")
    except LookupError as error:
        raise UsageError(f"there is no encoding {encoding!r}; try UTF-8") from error
    except UnicodeError as error:
        raise UsageError(f"the result cannot be written in {encoding}; ask for UTF-8") from error
