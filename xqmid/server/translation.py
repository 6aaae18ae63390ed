"""A query as BaseX's or eXist-db's clients write it, made one that xqmid runs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from xqmid.database.answer import Answer
from xqmid.engine.dependencies import reads_source
from xqmid.engine.edits import Copy, Edit, Edited, Layer, Pieces, apply
from xqmid.engine.errors import EvaluationError, QuerySyntaxError
from xqmid.engine.free_variables import focus_of
from xqmid.engine.messages import quote_line
from xqmid.engine.parser import parse
from xqmid.engine.planner import options_in
from xqmid.engine.syntax import OUTPUT, Module, Node
from xqmid.errors import RefusalError
from xqmid.server.exchange import Call
from xqmid.server.failures import mask_answer_paths
from xqmid.xquery import literal

KEPT_TRANSLATIONS = 256
READ_ONLY = "the database is read-only: its documents are made from their sources' pages"
#: /db/shop, /db/shop.xml, shop/shop.xml and the like, with any parameters; /db alone is every source.
#: Python and XQuery read this alike.
_PATH = r"^(?:xmldb:exist://[^/]*)?(?:/db/?|(?:/db)?/?([^/?.:]+)(?:/\1\.xml|\.xml|/)?(\?.*)?)$"
_UPDATE = re.compile(
    r"\b(update\s+(insert|replace|value|delete|rename)|(insert|delete|rename|replace)\s+(value\s+of\s+)?nodes?)\b"
)
_WRITER = re.compile(
    r"(db|xmldb):(add|alter|copy|create|delete|drop|move|put|remove|rename|replace|store)(-.*)?"
)
#: eXist takes attributes with no space between them, and snakesist's xpath() writes them so.
_UNSPACED = re.compile(r"(<snakesist:result xmlns:snakesist='[^']*')(?=nodeid=)")
_NAMESPACES = {"db": "http://basex.org/modules/db", "util": "http://exist-db.org/xquery/util"}
_NAME = 'fn:replace(fn:string(fn:base-uri(fn:root($node))), "^xqmid:/|\\?.*", "")'
_OPEN = f"xqmid:collection(fn:replace($path, {literal(_PATH)}, '$1$2'))"
_ESCAPED = 'fn:serialize(., map { "method": "xml", "omit-xml-declaration": fn:true() })'
#: The products' own functions that clients rely on, by name and arity.
_FUNCTIONS = {
    ("db:get", 1): f"($path) {{ {_OPEN} }}",
    ("db:get", 2): '($name, $file) { db:get($name || "/" || $file) }',
    ("db:open", 1): "($path) { db:get($path) }",
    ("db:open", 2): "($name, $file) { db:get($name, $file) }",
    ("db:list", 0): '() { xqmid:doc("xqmid:catalogue")/*/*/fn:string(@name) }',
    ("util:collection-name", 1): f'($node) {{ "/db/" || {_NAME} }}',
    ("util:document-name", 1): f'($node) {{ {_NAME} || ".xml" }}',
    ("util:absolute-resource-id", 1): f"""($node) {{
        fn:fold-left(fn:string-to-codepoints({_NAME}), 0, function($id, $code) {{
          ($id * 65599 + $code) mod 9007199254740881 }}) }}""",
    ("util:node-id", 1): """($node) { fn:string-join(
        $node/ancestor-or-self::node()[..] ! (fn:count(preceding-sibling::node()) + 1), ".") }""",
}


class Window(NamedTuple):
    """The part of a result that is wanted. Only that is written out."""

    start: int
    #: 0 for all that follow.
    length: int
    #: Whether the number of all items is to come first.
    counted: bool = False


@dataclass(frozen=True)
class Surroundings:
    """What a dialect's request says about its query besides the text."""

    #: The URI of the source that the path names. With none, `/` and `collection()` stand for them all.
    source: str | None = None
    #: XML to serve as the context item.
    context: str | None = None
    #: (prefix, URI) of namespaces that the query need not declare.
    namespaces: tuple[tuple[str, str], ...] = ()
    window: Window | None = None


def ask(call: Call, text: str, variables: Mapping[str, object], around: Surroundings, **terms: Any) -> Answer:
    """As `Database.query`. Errors are placed in the client's own text."""
    by_line = not (terms.get("itemized") or terms.get("serialization", {}).keys() - {"indent"})
    edited = _translated(text, around, by_line)
    try:
        answer = call.database.query(edited.text, variables, abandoned=call.abandoned, **terms)
    except EvaluationError as error:
        if not error.line:
            raise
        line, column = edited.position(error.line, error.column)
        cause = str(error).partition("\n")[0].partition(": ")[2]
        message = f"query, line {line}, column {column}: {cause}{quote_line(edited.original, line, column)}"
        raise type(error)(message, error.code, line, column) from error
    return mask_answer_paths(answer, call.database)


@lru_cache(maxsize=KEPT_TRANSLATIONS)
def _translated(text: str, around: Surroundings, by_line: bool) -> Edited:
    module = parse_request(text)
    text = module.text
    prolog, first, body = module.prolog_start, module.root.children[0].start, module.body
    edits = [edit for node in module.root.walk() for edit in _edits(node, around)]
    functions = _functions(module)
    opening = "".join(
        f"declare namespace {prefix} = {literal(uri)}; "
        for prefix, uri in (_NAMESPACES | dict(around.namespaces)).items()
        if prefix not in module.namespaces and f"{prefix}:" in text
    )
    declarations = "".join(f"declare function {name}{_FUNCTIONS[name, arity]}; " for name, arity in functions)
    if around.context is not None:
        declarations += f"declare context item := fn:parse-xml({literal(around.context)}); "
    parts: Pieces = [Copy(0, prolog), opening, Copy(prolog, first), declarations, Copy(first, body.start)]
    whole: Pieces = [Copy(body.start, len(text))]
    if around.window:
        start, length, counted = around.window
        part = f"fn:subsequence($xqmid:hits, {start}{f', {length}' if length else ''})"
        whole = ["let $xqmid:hits := (", *whole, f") return ({'fn:count($xqmid:hits), ' * counted}{part})"]
    if by_line and not options_in(module, OUTPUT):
        # The reply is XML, where a query's own result has a text node as it is.
        whole = ["(", *whole, f") ! (if (. instance of text()) then {_ESCAPED} else .)"]
    return apply(text, edits, parts + whole)


def parse_request(text: str) -> Module:
    """A client's query. Raises `RefusalError` if it would write, and `QueryError`."""
    text = _UNSPACED.sub(r"\1 ", text.removeprefix("\ufeff"))
    try:
        module = parse(text)
    except QuerySyntaxError as error:
        if _UPDATE.search(text):
            raise RefusalError(403, READ_ONLY) from error
        raise
    if any(node.kind == "call" and _WRITER.fullmatch(node.name) for node in module.root.walk()):
        raise RefusalError(403, READ_ONLY)
    return module


def _functions(module: Module) -> list[tuple[str, int]]:
    """The functions of each product's module that the query calls into."""
    called = {node.name for node in module.root.walk() if node.kind in ("call", "reference")}
    prefixes = {
        prefix
        for prefix, uri in _NAMESPACES.items()
        if module.namespaces.get(prefix, uri) == uri and any(name.startswith(f"{prefix}:") for name in called)
    }
    return [(name, arity) for name, arity in _FUNCTIONS if name.partition(":")[0] in prefixes]


def _edits(node: Node, around: Surroundings) -> Iterator[Edit]:
    if node.kind == "root" and not (around.source or around.context) and not focus_of(node):
        yield Edit(node.start, node.end, Layer.NAME, ["fn:collection()"])
    is_bare = all(each.bare().start == each.bare().end for each in node.children)
    if node.kind == "call" and reads_source(node) and "collection" in node.local and is_bare:
        if around.source:
            yield Edit(node.start, node.end, Layer.NAME, [f"{node.name}({literal(around.source)})"])
    elif node.kind == "call" and reads_source(node) and len(node.children) == 1:
        path = node.children[0]
        if path.kind == "string":
            yield Edit(path.start, path.end, Layer.NAME, [literal(re.sub(_PATH, r"\1\2", path.name))])
        elif path.children or path.kind != "dynamic":  # The other is the ? of a partial call.
            inner = Copy(path.start, path.end, Layer.SEQUENCE)
            pieces: Pieces = ["((", inner, f") ! fn:replace(., {literal(_PATH)}, '$1$2'))"]
            yield Edit(path.start, path.end, Layer.SEQUENCE, pieces)
