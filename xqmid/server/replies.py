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
from xqmid.errors import UsageError
from xqmid.rule.exporting import BINARY, BOM, FILE_TYPES
from xqmid.server.exchange import Call
from xqmid.server.failures import mask_answer_paths
from xqmid.xquery import XSI

XML = "application/xml"
#: By format, and by serialisation method.
MEDIA_TYPES = {
    **FILE_TYPES,
    "html": "text/html",
    "xhtml": "text/html",
    "text": "text/plain",
    "adaptive": "text/plain",
}
#: Clients refuse a response whose head is very long.
NOTES_LENGTH = 2000
_ROOT = re.compile(r"<[^?!][^>]*?(?=/?>)")
_TARGET = re.compile(r'<[^?!][^>]*\stargetNamespace="([^"]+)"')
_DECLARED = re.compile(r"""declare\s+option\s+(?:output:|Q\{[^}]*\})([\w-]+)\s*["']([^"']*)""")


def text_reply(text: str, media_type: str, encoding: str = "UTF-8", answer: Answer | None = None) -> Response:
    """A response that names its encoding, and says in its head what is known of `answer`."""
    if not re.fullmatch(r"[\w.+-]+/[\w.+-]+", media_type, re.ASCII):
        raise UsageError(f"{media_type!r} is not a media type such as application/xml")
    content = _encoded(text, encoding, markup=media_type.endswith("ml"))
    return _reply(content, f"{media_type}; charset={encoding}", answer)


def _reply(content: bytes, content_type: str, answer: Answer | None) -> Response:
    headers = {"Content-Type": content_type}
    if answer is not None and answer.partial:
        headers["Xqmid-Partial"] = "true"
    if answer is not None and answer.notes:
        headers["Xqmid-Notes"] = quote("; ".join(answer.notes), safe=" :;,/?=&()'")[:NOTES_LENGTH].strip()
    return Response(content, headers=headers)


def read_declared_options(query: str) -> dict[str, str]:
    """The serialisation options that a query declares."""
    return dict(_DECLARED.findall(query))


def answer_reply(
    answer: Answer, query: str, serialization: Mapping[str, str], encoding: str = "UTF-8"
) -> Response:
    """A serialised answer, under the media type that the request or else the query asks for."""
    options = {**read_declared_options(query), **serialization}
    media_type = options.get("media-type") or MEDIA_TYPES.get(options.get("method", "xml"), XML)
    return text_reply(answer, media_type.partition(";")[0].strip(), encoding, answer)


def records_reply(answer: Answer, format: str, encoding: str | None = None) -> Response:
    """An answer as a file in one of `FILE_TYPES`. In an `encoding` that a client names, CSV has no BOM."""
    answer.write(format, out := io.BytesIO())
    return _file_reply(out.getvalue(), format, encoding, answer)


def _file_reply(content: bytes, format: str, encoding: str | None, answer: Answer) -> Response:
    if encoding:
        return text_reply(content.removeprefix(BOM).decode(), FILE_TYPES[format], encoding, answer)
    return _reply(content, FILE_TYPES[format] + "; charset=UTF-8" * (format not in BINARY), answer)


def document_reply(call: Call, uri: str, format: str = "xml", encoding: str | None = None) -> Response:
    """A source or view. Its XML links to its schema."""
    database = call.database
    document = database.document(uri)
    schema = database.schema(document.name) if format == "xml" else None
    link = _schema_link(schema, f"{call.site}/sources/{quote(document.name)}.xsd") if schema else ""

    def reply() -> Response:
        answer = mask_answer_paths(Answer.of("", [document]), database)
        if format != "xml":
            return _file_reply(_as_file(database, document, format), format, encoding, answer)
        text = f'<?xml version="1.0" encoding="UTF-8"?>\n{_linked(document.xml, link)}\n'
        return text_reply(text, XML, encoding or "UTF-8", answer)

    return reply_with_etag(call, (document.version, format, link, encoding or ""), reply)


def reply_with_etag(call: Call, version: Sequence[str], reply: Callable[[], Response]) -> Response:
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
    binding = "" if "xmlns:xsi=" in root[0] else f' xmlns:xsi="{XSI}"'
    return f"{xml[: root.end()]}{binding} {link}{xml[root.end() :]}"


@lru_cache(maxsize=4)
def _as_file(database: Database, document: Document, format: str) -> bytes:
    database.as_answer(document).write(format, out := io.BytesIO())
    return out.getvalue()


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
