"""Making a query pass over nil values, as a processor that reads schemas would.

To Saxon-HE, `<price xsi:nil="true" text="Sold out"/>` is an empty string, and `price < 20` fails on it.
"""

from collections.abc import Iterator

from xqmid.engine.edits import Copy, Edit, Edited, Layer, apply
from xqmid.engine.parser import parse
from xqmid.engine.syntax import FN, XS, Node

_NOT_NIL = ")[fn:not(. instance of element() and @Q{http://www.w3.org/2001/XMLSchema-instance}nil)]"
_COMPARISONS = {"=", "!=", "<", "<=", ">", ">="}
_ARITHMETIC = {"+", "-", "*", "div", "idiv", "mod"}
_CONVERTING = {
    FN: {
        *("sum", "avg", "min", "max", "abs", "round", "round-half-to-even", "floor", "ceiling"),
        *(
            "format-number",
            "format-date",
            "format-dateTime",
            "year-from-date",
            "month-from-date",
            "day-from-date",
        ),
    },
    XS: {"integer", "int", "long", "decimal", "double", "float", "date", "dateTime"},
}


def passing_over_nils(text: str) -> Edited:
    """The query, with nil elements left out wherever it takes a value for a number or a date."""
    edits = [
        Edit(each.start, each.end, Layer.NAME, ["(", Copy(each.start, each.end, Layer.NAME), _NOT_NIL])
        for node in parse(text).root.walk()
        for each in _converted(node)
        if _is_path(each) or each.bare().kind in ("variable", "context", "flwor", "sequence")
    ]
    return apply(text, edits, [Copy(0, len(text))])


def _converted(node: Node) -> Iterator[Node]:
    if node.kind == "call" and node.local in _CONVERTING.get(node.uri or "", ()):
        yield from node.children[:1]
    elif node.kind == "operation":
        # Two fields, or a field and a string, are compared as text, on which nothing fails.
        as_text = all(_is_path(each) or each.bare().kind == "string" for each in node.children)
        if node.name in _ARITHMETIC or (node.name in _COMPARISONS and not as_text):
            yield from node.children


def _is_path(node: Node) -> bool:
    node = node.bare()
    return node.kind in ("step", "filter") or (node.kind == "operation" and node.name in ("/", "//", "!"))
