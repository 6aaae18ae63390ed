"""The tree of a parsed query. It keeps what planning needs, and where in the text each part stands."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from xqmid.xquery import XS

FN = "http://www.w3.org/2005/xpath-functions"
SAXON = "http://saxon.sf.net/"
XQMID = "urn:xqmid"
TYPED = "urn:xqmid:typed"
OUTPUT = "http://www.w3.org/2010/xslt-xquery-serialization"
PREDECLARED = {
    "fn": FN,
    "xs": XS,
    "map": f"{FN}/map",
    "array": f"{FN}/array",
    "math": f"{FN}/math",
    "local": "http://www.w3.org/2005/xquery-local-functions",
    "output": OUTPUT,
    "saxon": SAXON,
    "xqmid": XQMID,
}


@dataclass(eq=False, slots=True)
class Node:
    """An expression, clause or declaration, spanning `text[start:end]`.

    | kind | name | children |
    | string, number, variable | its value or name | |
    | step, root, context | a step's axis | |
    | call, reference, function | the function's | arguments; a declared function's body |
    | operation | the operator, `/` and `!` too | operands |
    | filter | | what is filtered, then the predicate |
    | flwor, some, every | | clauses, then the result |
    | for, let, global | the variable's | its expression |
    | grouping | the variable that `group by` names without a value | |
    | where, clause | the keyword | its expressions |
    | choice | the keyword | what is tested, then the branches |
    | sequence, constructor, dynamic, other | | its expressions |
    """

    kind: str
    start: int
    end: int = 0
    children: list["Node"] = field(default_factory=list, repr=False)
    name: str = ""
    #: Where a function's name stands, and the namespace that it is in.
    name_at: int = 0
    uri: str | None = None
    #: The local names of the variables that it binds.
    binds: tuple[str, ...] = ()
    #: A step's test, as `price` or `text(`; a direct constructor's name.
    label: str = ""
    #: A direct constructor's content, if that is one expression and nothing else.
    content: "Node | None" = field(default=None, repr=False)
    #: The variable that a key of `group by` binds.
    grouped_as: str = ""
    #: The types that it declares, as written: a function's parameters', then its result's. "" for none.
    types: tuple[str, ...] = ()
    #: Whether the grammar atomises it where it stands, other than as an operand, argument or sort key.
    atomized: bool = False
    #: The namespaces that a direct constructor declares, by prefix.
    namespaces: dict[str, str] | None = None
    parent: "Node | None" = field(default=None, repr=False)

    @property
    def local(self) -> str:
        return local_name(self.name)

    @property
    def is_placeholder(self) -> bool:
        """Whether it is the `?` of a partial call."""
        return self.kind == "dynamic" and not self.children

    def atomize(self) -> "Node":
        self.atomized = True
        return self

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the order of the text."""
        todo = [self]
        while todo:
            yield (node := todo.pop())
            todo += reversed(node.children)

    def bare(self) -> "Node":
        """The expression without its parentheses."""
        node = self
        while node.kind == "sequence" and len(node.children) == 1:
            node = node.children[0]
        return node


@dataclass
class Module:
    """A main module."""

    text: str
    #: Its children are the declared functions and variables, then the body.
    root: Node
    #: Where the version declaration ends.
    prolog_start: int = 0
    #: The prefixes that the prolog binds. The defaults are under "" for functions, and "default element".
    namespaces: dict[str, str] = field(default_factory=dict)
    imports: set[str] = field(default_factory=set)
    #: Each option's name and value.
    options: list[tuple[str, str]] = field(default_factory=list)
    has_collation: bool = False

    @property
    def body(self) -> Node:
        return self.root.children[-1]

    def declared(self, kind: str) -> dict[str, list[Node]]:
        """The declarations of one kind, "function" or "global", by local name."""
        found: dict[str, list[Node]] = {}
        for node in self.root.children[:-1]:
            if node.kind == kind:
                found.setdefault(node.local, []).append(node)
        return found


def local_name(name: str) -> str:
    return name.rpartition("}")[2].rpartition(":")[2]
