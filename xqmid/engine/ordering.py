"""Making a query order the fields that a schema calls numbers as numbers.

Saxon-HE reads no schemas, so to it `order by $i/price` and `$a/price < $b/price` put 100 before 20.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from xqmid.engine.dependence import sets_focus
from xqmid.engine.edits import Copy, Edit, Edited, Layer, Pieces, apply
from xqmid.engine.parser import parse
from xqmid.engine.syntax import FN, XQMID, XS, Module, Node, local_name

KEPT_QUERIES = 256
_ORDERING = {"<", "<=", ">", ">=", "lt", "le", "gt", "ge"}
_IS_NUMBER = f". instance of Q{{{XS}}}decimal"


@lru_cache(maxsize=KEPT_QUERIES)
def ordered_names(text: str) -> frozenset[str]:
    """The names of the elements that the query sorts by, or compares with what may be text."""
    if not re.search(r"\border\b|[<>]|\b[lg][te]\b", text):
        return frozenset()
    return frozenset(name for _, names in _operands(parse(text)) for name in names)


@lru_cache(maxsize=KEPT_QUERIES)
def ordering_numbers(text: str, fields: frozenset[str]) -> Edited:
    """The query with `fields`, each as "source/field" or "source/field/part", ordered by their values."""
    edits = []
    for operand, names in _operands(parse(text)):
        if paths := ", ".join(f'"{path}"' for path in sorted(fields) if path.rpartition("/")[2] in names):
            inner = _without_data(operand)
            value = Copy(inner.start, inner.end, Layer.NAME)
            typed: Pieces = [f" Q{{{XQMID}}}typed((", value, f"), ({paths}))"]
            if operand.parent and operand.parent.kind == "clause":
                # Numbers and text get a key each, since one key may not hold both.
                typed = [*typed, f"[{_IS_NUMBER}] ", *_up_to_next_key(operand), *typed]
                typed.append(f"[fn:not({_IS_NUMBER})]")
            edits.append(Edit(operand.start, operand.end, Layer.NAME, [*typed, " "]))
    return apply(text, edits, [Copy(0, len(text))])


def _up_to_next_key(key: Node) -> Pieces:
    """What follows a sort key, such as `descending`, and a comma."""
    assert key.parent
    later = [each.start for each in key.parent.children if each.start > key.start]
    return [Copy(key.end, later[0])] if later else [Copy(key.end, key.parent.end), ","]


def _focus_of(node: Node) -> list[Node]:
    """The expression whose items `.` stands for here."""
    while parent := node.parent:
        if sets_focus(parent) and node is parent.children[1]:
            return parent.children[:1]
        node = parent
    return []


def _operands(module: Module) -> Iterator[tuple[Node, set[str]]]:
    """The expressions that may be ordered as text by mistake, each with the elements that it may give."""
    nodes = list(module.root.walk())
    bound: dict[str, set[str]] = {}

    def names(node: Node) -> set[str]:
        node = node.bare()
        if node.kind == "variable":
            return bound.get(node.local, set())
        if node.kind == "step":
            return {local_name(module.text[node.start : node.end])}
        return {name for each in _givers(node, module.text) for name in names(each)}

    def may_be_text(comparison: Node, side: Node) -> bool:
        # `lt` refuses a field beside a number, where `<` converts it.
        kind = side.bare().kind
        return bool(names(side)) or kind == "variable" or (kind == "number" and comparison.name.isalpha())

    for node in nodes:
        if node.kind in ("for", "let", "global") and node.children:
            for variable in node.binds[:1] or [node.local]:
                bound[variable] = bound.get(variable, set()) | names(node.children[0])
    for node in nodes:
        sorts = node.kind == "clause" and node.name in ("order", "stable")
        compares = node.kind == "operation" and node.name in _ORDERING
        if sorts or (compares and all(may_be_text(node, side) for side in node.children)):
            yield from ((each, names(_without_data(each))) for each in node.children)


def _givers(node: Node, text: str) -> list[Node]:
    """The expressions whose items, or whose items' text, this one gives."""
    if node.kind == "context":
        return _focus_of(node)
    if node.kind == "operation" and node.name in ("/", "//", "!"):
        last = node.children[-1]
        return [node.children[0] if text[last.start : last.end] == "text()" else last]
    return {"filter": node.children[:1], "sequence": node.children}.get(node.kind, [])


def _without_data(operand: Node) -> Node:
    """The argument of `data()`, which changes nothing in a sort key or a comparison."""
    node = operand.bare()
    is_data = node.kind == "call" and (node.uri, node.local, len(node.children)) == (FN, "data", 1)
    return node.children[0] if is_data else operand
