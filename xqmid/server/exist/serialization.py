"""Listings and results as eXist-db writes them. Clients rely on the prefix and the double quotes."""

import json
from collections.abc import Iterable, Mapping, Sequence
from xml.sax.saxutils import escape

from xqmid.engine.runner import Item
from xqmid.server.exchange import parse_xml
from xqmid.server.exist.requests import EXIST, ExistRequest

_OPENING = f'<exist:result xmlns:exist="{EXIST}"'
_OWNED = 'owner="guest" group="guest"'
_MARKUP = ("element()", "document-node()", "comment()", "processing-instruction()")


def serialize_listing(path: str, collections: Iterable[str], resources: Iterable[str], changed: str) -> str:
    """A collection's entries. `changed` is the time given for each."""
    folder = f'created="{changed}" {_OWNED} permissions="r-xr-xr-x"'
    file = f'created="{changed}" last-modified="{changed}" {_OWNED} permissions="r--r--r--"'
    lines = [
        f"{_OPENING}>",
        f"  <exist:collection name={_quoted(path)} {folder}>",
        *(f"    <exist:collection name={_quoted(name)} {folder}/>" for name in collections),
        *(f"    <exist:resource name={_quoted(name)} {file}/>" for name in resources),
        "  </exist:collection>",
        "</exist:result>\n",
    ]
    return "\n".join(lines)


def serialize_wrapped(items: Sequence[Item], counts: Mapping[str, int], job: ExistRequest) -> str:
    """One page of a result, in an `exist:result`."""
    attributes = "".join(f' exist:{name}="{value}"' for name, value in counts.items())
    between = "\n" if items and job.serialization["indent"] == "yes" else ""
    written = (_wrapped(item, job.typed) for item in items)
    return between.join([f"{_OPENING}{attributes}>", *written, "</exist:result>"])


def serialize_bare(items: Sequence[Item]) -> str:
    """One page of a result, an item to a line."""
    return "\n".join(item.text if item.type in _MARKUP else _escaped(item.text) for item in items)


def as_json(items: Sequence[Item], counts: Mapping[str, int]) -> str:
    """One page of a result, with each item as a string."""
    return json.dumps({**counts, "data": [item.text for item in items]}, ensure_ascii=False)


def _wrapped(item: Item, typed: bool) -> str:
    if item.type == "attribute()":
        name, _, quoted = item.text.partition("=")
        value = parse_xml(f"<a b={quoted}/>".encode()).attrib["b"]
        return f'<exist:attribute exist:local="{name.rpartition(":")[2]}">{_escaped(value)}</exist:attribute>'
    if item.type == "text()":
        return f"<exist:text>{_escaped(item.text)}</exist:text>" if typed else _escaped(item.text)
    if item.type == "document-node()" and typed:
        return f"<exist:document>{item.text}</exist:document>"
    if item.type in _MARKUP:
        return item.text
    return f'<exist:value exist:type="{item.type}">{_escaped(item.text)}</exist:value>'


def _escaped(text: str) -> str:
    return escape(text, {"\r": "&#13;"})


def _quoted(text: str) -> str:
    return '"' + escape(text, {'"': "&quot;"}) + '"'
