"""Making a query order the fields that a schema calls numbers as numbers.

Saxon-HE reads no schemas, so to it `order by $i/price` and `$a/price < $b/price` put 100 before 20.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from xqmid.engine.edits import Copy, Edit, Edited, Layer, Pieces, apply
from xqmid.engine.free_variables import focus_of
from xqmid.engine.parser import parse
from xqmid.engine.syntax import FN, PREDECLARED, XQMID, XS, Module, Node, local_name

KEPT_QUERIES = 256
_ORDERING = {"<", "<=", ">", ">=", "lt", "le", "gt", "ge"}
_IS_NUMBER = f". instance of Q{{{XS}}}decimal"
#: Functions whose result is some of their first argument's items, or those items' values.
_PASSING = set("data distinct-values head tail reverse subsequence remove sort unordered".split())


class _Operand(NamedTuple):
    """An expression that may be ordered as text by mistake."""

    node: Node
    #: The names of the elements that it may give.
    names: set[str]
    #: A side of a comparison, a key of `order by`, a key of `sort()`, or a call of `sort()` with no key.
    role: Literal["side", "order", "key", "sort"]


@lru_cache(maxsize=KEPT_QUERIES)
def ordered_names(text: str, numerals: frozenset[str]) -> frozenset[str]:
    """The names of the elements that the query sorts by, or compares with what may be text.

    `numerals` are the external variables that hold a number as untyped text.
    """
    if not (numerals or re.search(r"\b(order|sort|[lg][te])\b|[<>]", text)):
        return frozenset()
    return frozenset(name for each in _operands(parse(text), numerals) for name in each.names)


@lru_cache(maxsize=KEPT_QUERIES)
def ordering_numbers(text: str, numerals: frozenset[str], fields: frozenset[str]) -> Edited:
    """The query with `fields`, each as "source/field" or "source/field/part", ordered by their values."""
    edits = []
    for each in _operands(parse(text), numerals):
        if paths := [f'"{path}"' for path in sorted(fields) if path.rpartition("/")[2] in each.names]:
            edits.append(_typing(each, ", ".join(paths)))
    return apply(text, edits, [Copy(0, len(text))])


def _typing(operand: _Operand, paths: str) -> Edit:
    node, opening, closing = operand.node, f" Q{{{XQMID}}}typed((", f"), ({paths}))"
    if operand.role == "sort":
        comma = ", " * (node.children[-1].start > node.name_at)  # After `=>`, the parentheses may be empty.
        collation = "(), " * (len(node.children) == 1)
        key = f"function($item) {{{opening}$item{closing}}}"
        return Edit(node.end - 1, node.end, Layer.NAME, [f"{comma}{collation}{key})"])
    inner = _without_data(node)
    typed: Pieces = [opening, Copy(inner.start, inner.end, Layer.NAME), closing]
    if node.parent and node.parent.name == "=" and operand.role == "side":
        # Typing an item costs ten times what comparing it does, so only those that may be equal are typed.
        variable = "$" + next(each for each in node.parent.children if each is not node).bare().name
        typed = [opening, "(", typed[1], f")[fn:number(.) = {variable}]", closing]
    elif operand.role == "order":
        # Numbers and text get a key each, since one key may not hold both.
        typed = [*typed, f"[{_IS_NUMBER}] ", *_up_to_next_key(node), *typed, f"[fn:not({_IS_NUMBER})]"]
    elif operand.role == "key":
        # NaN holds the place of a missing number, so that later keys stay in step.
        typed = ["(", *typed, ", 0e0 div 0)"]
    return Edit(node.start, node.end, Layer.NAME, [*typed, " "])


def _up_to_next_key(key: Node) -> Pieces:
    """What follows a sort key, such as `descending`, and a comma."""
    assert key.parent
    later = [each.start for each in key.parent.children if each.start > key.start]
    return [Copy(key.end, later[0])] if later else [Copy(key.end, key.parent.end), ","]


def _operands(module: Module, numerals: frozenset[str]) -> Iterator[_Operand]:
    text, nodes = module.text, list(module.root.walk())
    bound: dict[str, set[str]] = {}

    def names(node: Node) -> set[str]:
        node = node.bare()
        if node.kind == "variable":
            return bound.get(node.local, set())
        if node.kind == "step":
            return {local_name(text[node.start : node.end])}
        return {name for each in _givers(node, text) for name in names(each)}

    def may_be_text(comparison: Node, side: Node) -> bool:
        # `lt` refuses a field beside a number, where `<` converts it.
        kind = side.bare().kind
        return bool(names(side)) or kind == "variable" or (kind == "number" and comparison.name.isalpha())

    def is_numeral(side: Node) -> bool:
        return side.kind == "variable" and side.name in numerals and side.name not in rebound

    def compares(node: Node) -> bool:
        if node.name in ("=", "!="):
            return any(is_numeral(side.bare()) for side in node.children)
        return node.name in _ORDERING and all(may_be_text(node, side) for side in node.children)

    rebound = {variable for node in nodes if node.kind != "global" for variable in node.binds}
    for node in nodes:
        for variable, value in _bindings(node, text):
            bound[variable] = bound.get(variable, set()) | names(value)
    for node in nodes:
        if node.kind == "clause" and node.name in ("order", "stable"):
            yield from (_Operand(key, names(key), "order") for key in node.children)
        elif node.kind == "operation" and compares(node):
            sides = (side for side in node.children if not is_numeral(side.bare()))
            yield from (_Operand(side, names(side), "side") for side in sides)
        elif _is_sort(node) and len(node.children) < 3:
            yield _Operand(node, names(node.children[0]), "sort")
        elif _is_sort(node):
            yield from (_Operand(key, names(key), "key") for key in _keys(node.children[2].bare(), text))


def _is_sort(node: Node) -> bool:
    is_call = node.kind == "call" and bool(node.children)
    return is_call and node.local == "sort" and node.uri in (FN, PREDECLARED["array"])


def _keys(function: Node, text: str) -> list[Node]:
    """What an inline function gives as keys, unless it declares their type."""
    if function.kind != "function" or not function.children:
        return []
    body = function.children[0].bare()
    if re.search(r"\)\s*as\b", text[function.start : body.start]):
        return []
    return body.children if body.kind == "sequence" else [body]


def _bindings(node: Node, text: str) -> Iterator[tuple[str, Node]]:
    """The variables that a node binds, each with the expression that its items come from."""
    if node.kind in ("for", "let", "global") and node.children:
        yield (node.binds or (node.local,))[0], node.children[0]
    elif node.kind == "clause" and node.name == "group":
        for key in node.children:
            yield local_name(re.findall(r"\$\s*([\w.:-]*[\w.-])", text[node.start : key.start])[-1]), key
    elif _is_sort(node) and len(node.children) == 3:
        yield from ((variable, node.children[0]) for variable in node.children[2].bare().binds)


def _givers(node: Node, text: str) -> list[Node]:
    """The expressions whose items, or whose items' values, this one gives."""
    if node.kind == "context":
        return focus_of(node)
    if node.kind == "call" and node.uri == FN and node.local in _PASSING:
        return node.children[:1] or focus_of(node)
    if node.kind == "operation" and node.name in ("/", "//", "!"):
        last = node.children[-1]
        return [node.children[0] if text[last.start : last.end] == "text()" else last]
    if node.kind == "other" and text.startswith("array", node.start):
        return node.children[:1]
    givers = {"filter": node.children[:1], "sequence": node.children, "flwor": node.children[-1:]}
    return givers.get(node.kind, [])


def _without_data(operand: Node) -> Node:
    """The argument of `data()`, which changes nothing in a sort key or a comparison."""
    node = operand.bare()
    is_data = node.kind == "call" and (node.uri, node.local, len(node.children)) == (FN, "data", 1)
    return node.children[0] if is_data else operand
