"""Which sources a query reads whatever the data turn out to be."""

from xqmid.engine.free_variables import sets_focus
from xqmid.engine.syntax import FN, XQMID, Module, Node

READERS = frozenset({"doc", "doc-available", "collection", "uri-collection"})


def reads_source(node: Node) -> bool:
    return node.kind in ("call", "reference") and node.uri in (FN, XQMID) and node.local in READERS


def find_certain_sources(module: Module) -> tuple[str, ...]:
    """The literal arguments of doc() and its relatives, less those in a branch or in what is never used."""
    unused = {"call": module.declared("function"), "variable": module.declared("global")}
    found: list[str] = []
    todo = [module.body, *unused["variable"].get(".", [])]
    while todo:
        node = todo.pop()
        if reads_source(node) and len(node.children) == 1:
            found += _literals(_bound_value(node.children[0].bare()))
        elif node.kind in unused:
            todo += unused[node.kind].pop(node.local, [])
        todo += node.children[:1] if node.kind == "choice" else reversed(node.children)
    return tuple(dict.fromkeys(found))


def place_of_source(module: Module, uri: str) -> int:
    """Where the query spells this URI, or else first computes one."""
    nodes = list(module.root.walk())
    arguments = [node.children[0].bare() for node in nodes if reads_source(node) and node.children]
    spelt = [node for node in (*arguments, *nodes) if node.kind == "string" and node.name == uri]
    return [*spelt, *(node for node in arguments if node.kind != "string"), module.body][0].start


def _bound_value(argument: Node) -> Node:
    """For `$name` in `for $name in LIST return ...` and `.` in `LIST ! doc(.)`, the list."""
    child = argument
    while argument.kind in ("variable", "context") and (parent := child.parent):
        if argument.kind == "context" and sets_focus(parent) and child is parent.children[1]:
            return parent.children[0]
        if (
            argument.kind == "variable"
            and argument.local in parent.binds
            and parent.kind not in ("for", "let")
        ):
            break
        if argument.kind == "variable" and parent.kind in ("flwor", "some", "every"):
            for clause in reversed(parent.children[: parent.children.index(child)]):
                if clause.kind not in ("for", "let"):
                    return argument
                if argument.local in clause.binds:
                    return clause.children[0] if clause.name == argument.name else argument
        child = parent
    return argument


def _literals(node: Node) -> list[str]:
    node = node.bare()
    items = [item.bare() for item in node.children] if node.kind == "sequence" else [node]
    return [item.name for item in items if item.kind == "string"]
