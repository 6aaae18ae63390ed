"""Making a query order the fields that a schema calls numbers as numbers.

Saxon-HE reads no schemas, so to it `order by $i/price` and `$a/price < $b/price` put 100 before 20.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from xqmid.engine.dependence import sets_focus
from xqmid.engine.edits import Copy, Edit, Edited, Layer, Pieces, apply
from xqmid.engine.parser import parse
from xqmid.engine.syntax import XQMID, XS, Module, Node, local_name

KEPT_QUERIES = 256
_ORDERING = {"<", "<=", ">", ">=", "lt", "le", "gt", "ge"}
_IS_NUMBER = f". instance of Q{{{XS}}}decimal"


@lru_cache(maxsize=KEPT_QUERIES)
def ordered_names(text: str) -> frozenset[str]:
    """The names of the elements that the query sorts by, or compares with one another."""
    if not re.search(r"\border\b|[<>]|\b[lg][te]\b", text):
        return frozenset()
    return frozenset(name for _, names in _operands(parse(text)) for name in names)


@lru_cache(maxsize=KEPT_QUERIES)
def ordering_numbers(text: str, fields: frozenset[str]) -> Edited:
    """The query with `fields`, each as "source/field" or "source/field/part", ordered by their values."""
    edits = []
    for operand, names in _operands(parse(text)):
        if paths := ", ".join(f'"{path}"' for path in sorted(fields) if path.rpartition("/")[2] in names):
            value = Copy(operand.start, operand.end, Layer.NAME)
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


def _focus_of(node: Node) -> Node | None:
    """The expression whose items `.` stands for here."""
    while parent := node.parent:
        if sets_focus(parent) and node is parent.children[1]:
            return parent.children[0]
        node = parent
    return None


def _operands(module: Module) -> Iterator[tuple[Node, set[str]]]:
    """The expressions that may be ordered as text by mistake, each with the elements that it may give."""
    nodes = list(module.root.walk())
    bound: dict[str, set[str]] = {}

    def names(node: Node) -> set[str]:
        node = node.bare()
        if node.kind == "variable":
            return bound.get(node.local, set())
        if node.kind == "context":
            return names(focus) if (focus := _focus_of(node)) else set()
        if node.kind == "step":
            return {local_name(module.text[node.start : node.end])}
        if node.kind == "filter":
            return names(node.children[0])
        if node.kind == "sequence":
            return {name for each in node.children for name in names(each)}
        return (
            names(node.children[-1]) if node.kind == "operation" and node.name in ("/", "//", "!") else set()
        )

    for node in nodes:
        if node.kind in ("for", "let", "global") and node.children:
            for variable in node.binds[:1] or [node.local]:
                bound[variable] = bound.get(variable, set()) | names(node.children[0])
    for node in nodes:
        sorts = node.kind == "clause" and node.name in ("order", "stable")
        if sorts or (node.kind == "operation" and node.name in _ORDERING and all(map(names, node.children))):
            yield from ((each, names(each)) for each in node.children)
