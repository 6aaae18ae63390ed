"""What an expression's value depends on. Each answer errs towards more dependence, never less."""

from collections.abc import Iterable, Iterator

from xqmid.engine.expressions import COMPARISONS
from xqmid.engine.syntax import FN, PREDECLARED, TYPED, XQMID, Module, Node, local_name
from xqmid.xquery import XS

LOOPS = ("flwor", "some", "every")
_STANDARD = frozenset({FN, XS, PREDECLARED["map"], PREDECLARED["array"], PREDECLARED["math"]})
#: Standard functions that make new nodes, have an effect, or call a function that they are given.
_UNREPEATABLE = frozenset(
    {
        "parse-xml",
        "parse-xml-fragment",
        "json-to-xml",
        "analyze-string",
        "trace",
        "error",
        "random-number-generator",
        "parse-json",
        "json-doc",
        "for-each",
        "for-each-pair",
        "filter",
        "fold-left",
        "fold-right",
        "sort",
        "apply",
    }
)
_CONSTANT = frozenset({"true", "false", "current-date", "current-time", "current-dateTime", "pi"})
#: With one argument, these look at the context item too.
_IN_CONTEXT = frozenset({"lang", "id", "idref", "element-with-id"})
_TESTS = frozenset(
    {"not", "exists", "empty", "boolean", "contains", "contains-token", "starts-with", "ends-with", "matches"}
)
_TRUTHS = frozenset({*COMPARISONS.split(), "and", "or"})


def spellings(nodes: Iterable[Node]) -> set[str]:
    """The names of all variables that the expressions mention, as they are written."""
    return {inner.name for node in nodes for inner in node.walk() if inner.kind == "variable"}


def variables(nodes: Iterable[Node]) -> set[str]:
    """The local names of the variables that the expressions mention."""
    return set(map(local_name, spellings(nodes)))


def in_scope(node: Node) -> set[str]:
    """The local names of the variables bound around a node, other than those of the prolog."""
    names: set[str] = set()
    while parent := node.parent:
        if parent.kind in LOOPS:
            earlier = parent.children[: parent.children.index(node)]
            names.update(name for clause in earlier for name in clause.binds)
        elif parent.kind not in ("for", "let"):
            names.update(parent.binds)
        node = parent
    return names


def sets_focus(node: Node) -> bool:
    """Whether its second child is evaluated once for each item of its first."""
    return node.kind == "filter" or (node.kind == "operation" and node.name in ("/", "//", "!"))


def focus_of(node: Node) -> list[Node]:
    """The expression whose items `.` stands for here; none outside a step or a predicate."""
    while parent := node.parent:
        if sets_focus(parent) and node is parent.children[1]:
            return parent.children[:1]
        node = parent
    return []


def uses_focus(*nodes: Node) -> bool:
    """Whether any of the expressions reads the context item, position or size from around it."""
    return any(focus_users(*nodes))


def focus_users(*nodes: Node) -> Iterator[Node]:
    """The parts of the expressions that read the context item, position or size."""
    todo = list(nodes)
    while todo:
        node = todo.pop()
        if node.kind in ("context", "root", "step", "reference"):
            yield node
        if node.kind == "call" and node.uri in _STANDARD:
            implicit = len(node.children) == (1 if node.local in _IN_CONTEXT else 0)
            if implicit and node.local not in _CONSTANT:
                yield node
        todo += node.children[:1] if sets_focus(node) else node.children


def uses_position(*nodes: Node) -> bool:
    """Whether position() or last() is called anywhere in the expressions."""
    calls = (inner for node in nodes for inner in node.walk() if inner.kind in ("call", "reference"))
    return any(call.local in ("position", "last") for call in calls)


def ignores_position(predicate: Node) -> bool:
    """Whether a predicate keeps an item whatever its place: it is no number, and asks for none."""
    if uses_position(predicate):
        return False
    node = predicate.bare()
    if node.kind == "operation" and node.name in _TRUTHS:
        return True
    if node.kind == "call":
        return (node.uri == FN and node.local in _TESTS) or (node.uri, node.local) == (TYPED, "compare")
    if node.kind == "operation" and node.name in ("/", "//"):
        node = node.children[1]
    while node.kind == "filter":
        node = node.children[0]
    return node.kind in ("step", "some", "every") or (
        node.kind == "other" and node.name in ("castable", "instance")
    )


def _is_ours(call: Node) -> bool:
    """Whether it is the error that typing adds to a sum."""
    return call.local == "error" and any(each.name == XQMID for each in call.walk())


def is_repeatable(module: Module, nodes: Iterable[Node]) -> bool:
    """Whether evaluating the expressions once or many times gives the same items, and does nothing else."""
    functions = module.declared("function")
    todo, called = list(nodes), set()
    declaration = todo[0]
    while declaration.parent and declaration.parent.parent:
        declaration = declaration.parent
    while todo:
        for node in todo.pop().walk():
            if node.kind == "function" and node.parent and node.parent.uri == TYPED and not node.name:
                continue
            if node.kind in ("constructor", "dynamic", "reference", "function"):
                return False
            if node.kind != "call" or node.uri in (XQMID, TYPED) or _is_ours(node):
                continue
            if node.uri in _STANDARD:
                if node.local in _UNREPEATABLE:
                    return False
            elif node.local not in functions or declaration in functions[node.local]:
                return False
            elif node.local not in called:
                called.add(node.local)
                todo += [body for function in functions[node.local] for body in function.children]
    return True
