"""Computing an aggregate over an item's siblings, as in `[price = max(../*/price)]`, once for each parent."""

from collections.abc import Iterator
from typing import NamedTuple

from xqmid.engine.edits import Copy, Edit, Layer, Pieces
from xqmid.engine.free_variables import focus_users, in_scope, is_repeatable, sets_focus, variables
from xqmid.engine.indexes import print_attempt
from xqmid.engine.joins import MOST_CANDIDATES, Join
from xqmid.engine.syntax import FN, Module, Node

_AGGREGATES = ("min", "max", "sum", "avg", "count")


class Aggregate(NamedTuple):
    """A call that depends on nothing but the parent of each item of a loop."""

    call: Node
    #: The loop, and the expression that gives its items.
    loop: Node
    items: Node
    #: How the call refers to the item: a variable, or `.`.
    item: str


def find_aggregates(module: Module, joins: list[Join]) -> list[Aggregate]:
    """The aggregates over siblings, in loops that no join rewrites."""
    calls = [each for each in module.root.walk() if each.uri == FN and each.local in _AGGREGATES]
    searched = [(join.searched.start, join.searched.end) for join in joins]
    found = [each for call in calls[:MOST_CANDIDATES] for each in _loop_of(call)]
    return [
        each
        for each in found
        if is_repeatable(module, [each.call, each.items])
        and not any(each.loop.start < end and start < each.loop.end for start, end in searched)
    ]


def _loop_of(call: Node) -> Iterator[Aggregate]:
    users, local = list(focus_users(call)), variables([call]) & in_scope(call)
    uses = [each for each in call.walk() if each.kind == "variable" and each.local in local]
    node = call
    while (parent := node.parent) and parent.kind != "function" and not parent.namespaces:
        if users and sets_focus(parent) and node is parent.children[1]:
            if parent.kind == "filter" and not local and all(map(_is_parent_step, users)):
                loop = parent
                while loop.parent and loop.parent.kind == "filter" and loop.parent.children[0] is loop:
                    loop = loop.parent
                yield Aggregate(call, loop, parent.children[0], ".")
            return
        first = parent.children[0]
        if parent.kind == "flwor" and first.kind == "for" and not users and local == {first.name}:
            is_rebound = sum(first.name in each.binds for each in parent.walk()) > 1
            if node is not first and not is_rebound and all(map(_leads_to_parent, uses)):
                yield Aggregate(call, parent, first.children[0], f"${first.name}")
            return
        node = parent


def _is_parent_step(node: Node) -> bool:
    return node.kind == "root" or (node.kind == "step" and node.name in ("", "parent", "ancestor"))


def _leads_to_parent(variable: Node) -> bool:
    path = variable.parent
    return path is not None and path.name == "/" and _is_parent_step(path.children[1])


def rewrite_aggregates(aggregates: list[Aggregate]) -> Iterator[Edit]:
    """Each loop gets a map from parents to results. A call that failed there runs as it was written."""
    tables: dict[Node, Pieces] = {}
    for number, (call, loop, items, item) in enumerate(aggregates):
        table, written = f"$xqmid-join:parents{number}", Copy(call.start, call.end, plain=True)
        name, focus = (item, "") if item != "." else ("$xqmid-join:item", "$xqmid-join:item ! ")
        tables.setdefault(loop, []).extend(
            [
                f"let {table} := map:merge(for $xqmid-join:child in (",
                Copy(items.start, items.end, plain=True),
                ") ! (if (. instance of node()) then .[..] else ())"
                " group by $xqmid-join:id := generate-id($xqmid-join:child/..)"
                " return map:entry($xqmid-join:id, ",
                *print_attempt([f"[{focus}(", written, ")]"], {name: "$xqmid-join:child[1]"}),
                ")) ",
            ]
        )
        known = f" (let $xqmid-join:known := {table}(generate-id({item}/..)) return "
        choice = "if ($xqmid-join:known instance of array(*)) then $xqmid-join:known(1) else "
        yield Edit(call.start, call.end, Layer.PREDICATE, [known + choice, written, ") "])
    for loop, lets in tables.items():
        whole = Copy(loop.start, loop.end, Layer.SEQUENCE)
        yield Edit(loop.start, loop.end, Layer.SEQUENCE, [" (", *lets, "return (", whole, ")) "])
