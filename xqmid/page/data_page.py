"""A JSON or CSV file as a page: XHTML whose only text is the data as JSON. No HTML parser reads it."""

import html
import re

import turbohtml.detect
import webencodings

from xqmid.errors import PageError
from xqmid.page import xhtml_writer
from xqmid.page.json_text import looks_like_json, normalize_json

#: Marks an element whose text is JSON. Its value names a page's state, and is empty for a whole file.
JSON = "data-xqmid-json"
#: How the XHTML of a JSON or CSV file starts.
DATA_PAGE = re.compile(rf'{xhtml_writer.OPENING}[^<]*<body><pre {JSON}=""(?: class="(csv)")?'.encode())

_SAID_LINES = re.compile(r"jsonl|ndjson|json-?lines|json-seq")
_SAID_CSV = re.compile(r"\b[ct]sv\b|separated-values|\.tab$")
_MARKUP = re.compile(r"\A\s*<|</[a-zA-Z]|<(?:br|p|html|body|img)\b", re.IGNORECASE)
_NOT_XML = re.compile("[\ufffe\uffff]")
#: As data is copied from Markdown.
_FENCED = re.compile(r"\s*```\w*\r?\n(.*)```\s*", re.DOTALL)
_HEAD = 4096


def data_as_xhtml(data: bytes, content_type: str, encoding: str | None, name: str) -> bytes | None:
    """`None` unless the data is JSON, JSON Lines or CSV. Raises `PageError` or `LimitError`."""
    head = webencodings.decode(data[:_HEAD], encoding or "utf-8")[0]
    if head.lstrip().startswith("<"):
        return None
    from xqmid.page.csv_text import csv_as_json, looks_like_csv

    is_csv = bool(_SAID_CSV.search(content_type))
    if is_json := not is_csv and (looks_like_json(head) or "json" in content_type):
        is_lines = bool(_SAID_LINES.search(content_type))
        text = normalize_json(_decode(data, encoding, name), name, lines=is_lines)
    elif is_csv or ("htm" not in content_type and not _MARKUP.search(head) and looks_like_csv(head)):
        text = csv_as_json(_decode(data, encoding, name), name)
    else:
        return None
    text = html.escape(_NOT_XML.sub("\ufffd", text), quote=False)
    pre = f'<pre {JSON}="" class="{"json" if is_json else "csv"}">{text}</pre>'
    return f"{xhtml_writer.OPENING}><body>{pre}</body></html>".encode()


def _decode(data: bytes, encoding: str | None, name: str) -> str:
    label = encoding or (turbohtml.detect.detect(data).encoding or "utf-8").removesuffix("-SIG")
    try:
        text = str(webencodings.decode(data, label, errors="strict")[0])
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise PageError(f"{name}, line {line}: the text is not {label}; give its encoding") from error
    return "\n" + fenced[1] if (fenced := _FENCED.fullmatch(text)) else text
