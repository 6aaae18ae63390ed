"""Finding equi-joins: a sequence that a loop would search again and again for items with a given key."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from xqmid.engine.dependencies import reads_source
from xqmid.engine.free_variables import (
    LOOPS,
    ignores_position,
    is_repeatable,
    sets_focus,
    spellings,
    uses_focus,
    uses_position,
    variables,
)
from xqmid.engine.syntax import PREDECLARED, TYPED, Module, Node, local_name
from xqmid.xquery import XS

#: Each candidate costs a pass over part of the query, so a generated query's thousands are not all tried.
MOST_CANDIDATES = 200
#: How many clauses after a `for` are searched for its conditions, and how many of those get an index.
MOST_CLAUSES = 40
MOST_KEYS = 4
#: A condition with more alternatives stays a loop.
MOST_ALTERNATIVES = 8
#: Types that no index holds, so that a join on them stays a loop.
_UNINDEXED = ("float", "dateTime", "time", "gYear", "gYearMonth", "duration", "dayTimeDuration", "boolean")
#: Stands for the context item in a set of variables.
_FOCUS = "."


@dataclass(frozen=True)
class Equality:
    """A condition `key = probe`. The key is computed from the item searched, and the probe is not."""

    comparison: Node
    key: Node | None  # None is the item itself.
    probe: Node
    #: The `let` clauses between the item's `for` and the condition that each side needs.
    key_lets: tuple[Node, ...] = ()
    probe_lets: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Join:
    """A search that an index can narrow down."""

    #: The expression that is searched, and where it ends, less any predicates that stay with the search.
    searched: Node
    end: int
    equalities: list[Equality]
    #: The item's variable; empty if it is the context item.
    variable: str = ""
    #: Whether the equalities are alternatives, of which one must hold.
    either: bool = False
    #: The predicates from here on count positions among the children of one parent.
    by_parent_from: int | None = None
    #: The index is built after this clause, around this expression, or before this part of the module.
    home: Node = field(default_factory=lambda: Node("module", 0))
    #: The expressions that the searched sequence consists of.
    parts: list[Node] = field(default_factory=list)


def has_standard_meanings(module: Module) -> bool:
    """False where the query changes what comparisons or standard names mean. Nothing is then rewritten."""
    rebound = any(module.namespaces.get(prefix, uri) != uri for prefix, uri in PREDECLARED.items())
    for node in module.root.walk():
        declared = node.namespaces or {}
        rebound |= any(declared.get(f"xmlns:{prefix}", uri) != uri for prefix, uri in PREDECLARED.items())
    return not (module.has_collation or rebound or "" in module.namespaces)


def find_joins(module: Module) -> list[Join]:
    """The joins, inner ones first."""
    joins: list[Join] = []
    taken: set[Node] = set()
    for candidate in islice(_candidates(module), MOST_CANDIDATES):
        if taken.isdisjoint(equality.comparison for equality in candidate.equalities) and (
            join := _proved(module, candidate)
        ):
            joins.append(join)
            taken.update(equality.comparison for equality in join.equalities)
    return sorted(joins, key=lambda join: (join.end, -join.searched.start, bool(join.variable)))


def _candidates(module: Module) -> Iterator[Join]:
    nodes = list(module.root.walk())
    for node in nodes:
        if node.kind in ("flwor", "some"):
            yield from _in_clauses(node)
        elif node.kind == "filter" and not _is_first_child(node, "filter"):
            yield from _in_predicates(node)
    sources = _source_variables(nodes)
    comparisons = [node for node in nodes if _operator(node) == "="]
    for comparison in comparisons[:MOST_CANDIDATES]:
        yield from _in_comparison(comparison, sources)


def _in_clauses(loop: Node) -> Iterator[Join]:
    """`for $item in SEQUENCE ... where KEY = PROBE`, and the same with `some` and `satisfies`."""
    tests = {clause: clause.children[0] for clause in loop.children[:-1] if clause.kind == "where"}
    if loop.kind == "some":
        tests[loop.children[-1]] = loop.children[-1]
    sides = {clause: list(_sides(test)) for clause, test in tests.items()}
    for index, clause in enumerate(loop.children if any(sides.values()) else []):
        if clause.kind != "for" or not clause.name:
            continue
        equalities, between = [], list[Node]()
        for later in loop.children[index + 1 : index + 1 + MOST_CLAUSES]:
            for comparison, key, probe in sides.get(later, []):
                key_lets, probe_lets = _lets_for(key, between), _lets_for(probe, between)
                if key_lets is None or probe_lets is None or uses_focus(key, *key_lets):
                    continue
                if clause.local in variables([key, *key_lets]) - variables([probe, *probe_lets]):
                    equalities.append(Equality(comparison, key, probe, key_lets, probe_lets))
            if later.kind not in ("for", "let", "where") or clause.local in later.binds:
                break
            between.append(later)
        if equalities:
            [searched] = clause.children
            yield Join(searched, searched.end, equalities, clause.name, parts=[searched])


def _lets_for(expression: Node, clauses: list[Node]) -> tuple[Node, ...] | None:
    """Those of `clauses` that the expression needs, or None if it needs one that is not a `let`."""
    needed, lets = variables([expression]), []
    for clause in reversed(clauses):
        if needed.intersection(clause.binds):
            if clause.kind != "let":
                return None
            lets.append(clause)
            needed |= variables([clause])
    return tuple(reversed(lets))


def _in_predicates(last: Node) -> Iterator[Join]:
    """`SEQUENCE[KEY = PROBE]`, where `last` is the last of a run of predicates."""
    filters = [last]
    while filters[-1].children[0].kind == "filter":
        filters.append(filters[-1].children[0])
    filters.reverse()
    base, path = filters[0].children[0], last.parent
    whole, leading = last, [base]
    if base.kind == "step":
        if not (path and path.name in ("/", "//") and path.kind == "operation" and path.children[1] is last):
            return
        whole, leading = path, [path.children[0]]
    predicates = [node.children[1] for node in filters]
    counting = [index for index, predicate in enumerate(predicates) if not ignores_position(predicate)]
    for before, stop in zip([-1, *counting], [*counting, len(filters)], strict=True):
        equalities = [
            Equality(comparison, key, probe)
            for predicate in predicates[before + 1 : stop]
            for comparison, key, probe in _sides(predicate)
            if uses_focus(key) and not uses_focus(probe)
        ]
        by_parent = base.kind == "step" and stop < len(filters)
        if equalities and (not by_parent or base.name == "child"):
            end, split = filters[before + 1].children[0].end, filters[stop - 1].end if by_parent else None
            yield Join(whole, end, equalities, by_parent_from=split, parts=leading + predicates[: before + 1])
            return


def _in_comparison(comparison: Node, sources: set[str]) -> Iterator[Join]:
    """`PROBE = SEQUENCE`, where the sequence comes from a source."""
    for searched, probe in (comparison.children[1::-1], comparison.children[:2]):
        if _is_from_source(searched, sources):
            yield Join(searched, searched.end, [Equality(comparison, None, probe)], parts=[searched])


def _source_variables(nodes: list[Node]) -> set[str]:
    names: set[str] = set()
    for node in nodes:
        if node.kind in ("let", "global") and node.children and _is_from_source(node.children[0], names):
            names.add(node.local)
    return names


def _is_from_source(expression: Node, sources: set[str]) -> bool:
    node = expression
    while node.children and not reads_source(node):
        node = node.children[0]
    return reads_source(node) or (node.kind == "variable" and node.local in sources)


def _operator(node: Node) -> str:
    """An operation's operator, also where typing has made a call of it."""
    if node.kind == "call" and (node.uri, node.local, len(node.children)) == (TYPED, "compare", 5):
        return node.children[2].name
    return node.name if node.kind == "operation" else ""


def _sides(test: Node) -> Iterator[tuple[Node, Node, Node]]:
    """The equalities that `test` joins by `and` and `or`, each both ways round."""
    todo = [test]
    while todo:
        node = todo.pop().bare()
        if _operator(node) in ("and", "or"):
            todo += reversed(node.children)
        elif _operator(node) in ("=", "eq"):
            left, right = node.children[:2]
            if not any(each.bare().uri == XS and each.bare().local in _UNINDEXED for each in node.children):
                yield from ((node, left, right), (node, right, left))


def _is_first_child(node: Node, kind: str) -> bool:
    return node.parent is not None and node.parent.kind == kind and node.parent.children[0] is node


def _proved(module: Module, join: Join) -> Join | None:
    """The join with a home for its index and the equalities that it serves, if there is a loop to leave."""
    if _in_other_clause(join.searched) or uses_focus(join.parts[0]) or not is_repeatable(module, join.parts):
        return None
    needed, equalities = variables(join.parts), join.equalities[:MOST_CANDIDATES]
    usable = [each for each in equalities if _can_look_up(module, each)]
    kept: list[Equality] = []
    for equality in usable:
        wider = needed | _outer_variables(equality, join.variable)
        is_required = equality.key is None or not _alternatives_around(equality.comparison)
        if len(kept) < MOST_KEYS and is_required and _varies(join, equality, wider):
            needed = wider
            kept.append(equality)
    if kept:
        return replace(join, equalities=kept, home=_climb(join.searched, needed)[0])
    by_comparison = {each.comparison: each for each in usable if each.key}
    for test in dict.fromkeys(filter(None, map(_alternatives_around, by_comparison))):
        kept = _covering(test, by_comparison, MOST_ALTERNATIVES)
        wider = needed.union(*(_outer_variables(each, join.variable) for each in kept))
        if len(kept) <= MOST_ALTERNATIVES and any(_varies(join, each, wider) for each in kept):
            return replace(join, equalities=kept, either=True, home=_climb(join.searched, wider)[0])
    return None


def _can_look_up(module: Module, equality: Equality) -> bool:
    key = [equality.key, *equality.key_lets] if equality.key else []
    probe = [equality.probe, *equality.probe_lets]
    # A probe is evaluated with the context item, but not with its position.
    return is_repeatable(module, key + probe) and not (uses_focus(*probe) and uses_position(*probe))


def _varies(join: Join, equality: Equality, needed: set[str]) -> bool:
    """Whether the probe changes in a loop that an index built from `needed` can stand outside."""
    probe = [equality.probe, *equality.probe_lets]
    _, changing = _climb(join.searched, needed)
    return bool(changing & (variables(probe) | ({_FOCUS} if uses_focus(*probe) else set())))


def _alternatives_around(comparison: Node) -> Node | None:
    """The outermost `or` of the condition that a comparison is part of."""
    node, found = comparison, None
    while (parent := node.parent) and (parent.bare() is not parent or _operator(parent) in ("and", "or")):
        node, found = parent, parent if _operator(parent) == "or" else found
    return found


def _covering(test: Node, equalities: dict[Node, Equality], depth: int) -> list[Equality]:
    """Equalities of which one holds whenever `test` does; empty if there are no such."""
    node = test.bare()
    if not depth or _operator(node) not in ("and", "or"):
        return [equalities[node]] if node in equalities else []
    left, right = (_covering(each, equalities, depth - 1) for each in node.children)
    return (left or right) if node.name == "and" else left + right if left and right else []


def _in_other_clause(node: Node) -> bool:
    """Whether it is within a window or `group by` clause, whose variables come into scope one by one."""
    while node.parent and not (node.kind == "clause" and node.binds):
        node = node.parent
    return node.kind == "clause"


def _outer_variables(equality: Equality, item: str) -> set[str]:
    """The variables from around the search that its key needs."""
    names = spellings([equality.key] if equality.key else [])
    for clause in reversed(equality.key_lets):
        names = (names - {clause.name}) | spellings([clause])
    return {local_name(name) for name in names - {item}}


def _climb(start: Node, needed: set[str]) -> tuple[Node, set[str]]:
    """The outermost home at which `needed` mean the same as at `start`, and what a loop varies in between."""
    passed: set[str] = set()
    changing: set[str] = set()
    child = expression = start
    while (parent := child.parent) and parent.kind != "module":
        # An element written inside another is markup, which no `let` can be put around.
        expression = expression if child.kind == "constructor" else child
        if parent.kind in LOOPS:
            clauses = parent.children[: parent.children.index(child)]
            if parent.kind != "flwor" and any(needed.intersection(clause.binds) for clause in clauses):
                # No clause can stand between two bindings of `some` or `every`.
                return child.children[0] if child.kind == "for" else child, changing
            for clause in reversed(clauses):
                if needed.intersection(clause.binds):
                    return clause, changing
                passed.update(clause.binds)
                if clause.kind == "for" or (clause.kind, clause.name) == ("clause", "for"):
                    changing = set(passed)
        elif parent.kind not in ("for", "let"):
            if needed.intersection(parent.binds) or parent.namespaces:
                return expression, changing
            passed.update(parent.binds)
            if sets_focus(parent) and child is parent.children[1]:
                passed.add(_FOCUS)
                changing = set(passed)
            elif parent.kind == "function":
                changing = set(passed)
        child = parent
    return child, changing
