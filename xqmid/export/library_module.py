"""A rule, which is a main module, as a library module with one function of a page.

A library's variables cannot depend on a page. So the rule's become local to that function, and further
parameters of the functions that use them.
"""

import re
from graphlib import CycleError, TopologicalSorter

from xqmid.engine.edits import Copy, Edit, Layer, Pieces, apply
from xqmid.engine.free_variables import LOOPS
from xqmid.engine.planner import check
from xqmid.engine.scanner import Scanner
from xqmid.engine.syntax import Node
from xqmid.errors import QueryError, RuleError
from xqmid.xquery import literal

#: The one public function of each module, and its parameter.
ENTRY, _PAGE = "records-of-page", "$xqmid-page"
#: A library module may have no serialisation options.
_OPTION = re.compile(r"""^[ \t]*declare\s+option\s+\S+\s*("[^"]*"|'[^']*')\s*;""", re.MULTILINE)


def print_library_module(xquery: str, namespace: str) -> str:
    """The rule as a library module in this namespace. Raises `RuleError` if it cannot be one."""
    try:
        return _Conversion(xquery.removeprefix("\ufeff")).text(namespace)
    except (QueryError, CycleError) as error:
        raise RuleError(str(error.args[0])) from error


class _Conversion:
    def __init__(self, xquery: str) -> None:
        self._module = module = check(xquery)
        self._xquery = module.text
        self._declarations = declarations = module.root.children[:-1]
        self._variables = {each.name: each for each in declarations if each.kind == "global"}
        self._functions = {
            (each.name, len(each.binds)): each for each in declarations if each.kind == "function"
        }
        if "local" in module.namespaces or module.imports:
            raise RuleError("it imports a module, or binds the prefix local")
        for name, variable in self._variables.items():
            if name != "." and not variable.children:
                raise RuleError(f"its variable ${name} has no value")
        self._variables.pop(".", None)
        self._needs = {each: self._needed_by(each) for each in declarations}

    def text(self, namespace: str) -> str:
        xquery, module = self._xquery, self._module
        start = module.prolog_start
        parts: Pieces = [
            Copy(0, start),
            "\n" * bool(start),
            f"module namespace local = {literal(namespace)};\n",
        ]
        for each in self._declarations:
            parts += [self._settings(start, each.start)]
            start = self._after(each)
            parts += [Copy(each.start, start)] if each.kind == "function" else []
        parts += [self._settings(start, module.body.start)]
        edits = [edit for node in module.root.walk() for edit in self._edits(node)]
        return apply(xquery, edits, parts + self._entry()).text

    def _settings(self, start: int, end: int) -> str:
        """What stands between two declarations, less the comment on a variable that moves."""
        text = _OPTION.sub("", self._xquery[start:end])
        moves = any(each.start == end and each.kind == "global" for each in self._declarations)
        return re.sub(r"\s*(\(:~(?:(?!\(:|:\)).)*:\)\s*)?\Z", "", text, flags=re.DOTALL) if moves else text

    def _entry(self) -> Pieces:
        body = self._module.body
        parts: Pieces = [
            "(:~ The records of a page's XHTML. :)\n"
            f"declare function local:{ENTRY}({_PAGE} as document-node()) as item()* {{\n  {_PAGE} ! (\n"
        ]
        order = TopologicalSorter({name: self._needs[each] for name, each in self._variables.items()})
        for name in order.static_order():
            value = self._variables[name].children[0]
            parts += [f"let {self._typed(name)} := ", Copy(value.start, value.end), "\n"]
        return [*parts, "return " * bool(self._variables), "(\n", Copy(body.start, body.end), "\n))\n};\n"]

    def _typed(self, name: str) -> str:
        """A variable's name with the type that it was declared to have."""
        variable = self._variables[name]
        head = self._xquery[variable.start : variable.children[0].start]
        return re.sub(r"\s*(external\s*)?:=.*", "", head[head.index("$") :], flags=re.DOTALL)

    def _after(self, declaration: Node) -> int:
        scanner = self._scanner(declaration.end)
        scanner.expect(";")
        return scanner.at

    def _scanner(self, at: int) -> Scanner:
        scanner = Scanner(self._xquery)
        scanner.at = at
        return scanner

    def _called(self, node: Node) -> Node | None:
        """The rule's own function that a call or a reference names."""
        if node.kind == "reference":
            return self._functions.get(
                (node.name, int(self._xquery[node.start : node.end].rpartition("#")[2]))
            )
        return self._functions.get((node.name, len(node.children))) if node.kind == "call" else None

    def _needed_by(self, declaration: Node) -> list[str]:
        """The rule's variables that it reads, itself or through the functions that it calls."""
        reached, names = [declaration], set()
        for each in reached:
            for node in each.walk():
                if (
                    node.kind == "variable"
                    and node.name in self._variables
                    and not _is_hidden(node.name, node)
                ):
                    names.add(node.name)
                if (function := self._called(node)) and function not in reached:
                    reached.append(function)
        return [name for name in self._variables if name in names]

    def _edits(self, node: Node) -> list[Edit]:
        if node in self._functions.values():
            return self._declared(node)
        if not (function := self._called(node)):
            return []
        name, further = _own_name(node.name), [f"${each}" for each in self._needs[function]]
        if hidden := [each for each in self._needs[function] if _is_hidden(each, node)]:
            raise RuleError(f"${hidden[0]} names two variables where {node.name} is called; rename one")
        if node.kind == "reference" and further:
            # A partial call would be shorter, but Saxon can fail on one in a library module.
            own = [f"$xqmid-{number}" for number in range(len(function.binds))]
            inline = f"function({', '.join(own)}) {{ {name}({', '.join(own + further)}) }}"
            return [_edit(node.start, node.end, inline)]
        edits = [_edit(node.name_at, node.name_at + len(node.name), name)]
        if further:
            is_empty = all(each.start < node.name_at for each in node.children)
            edits.append(_edit(node.end - 1, node.end, ", " * (not is_empty) + ", ".join(further) + ")"))
        return edits

    def _declared(self, function: Node) -> list[Edit]:
        scanner = self._scanner(function.start)
        while not scanner.accept("function"):
            scanner.take()
        named = scanner.take()
        edits = [_edit(function.start, named.end, f"declare %private function {_own_name(function.name)}")]
        if needs := self._needs[function]:
            if hidden := [each for each in needs if each in function.binds]:
                raise RuleError(
                    f"${hidden[0]} is both a variable and a parameter of {function.name}; rename one"
                )
            depth = 0
            while depth := depth + {"(": 1, ")": -1}.get(scanner.take().text, 0):
                pass
            further = ", " * bool(function.binds) + ", ".join(map(self._typed, needs))
            edits.append(_edit(scanner.at - 1, scanner.at, f"{further})"))
        return edits


def _edit(start: int, end: int, text: str) -> Edit:
    return Edit(start, end, Layer.NAME, [text])


def _own_name(name: str) -> str:
    """The function's name in the library's namespace, which all its functions must be in."""
    return "local:" + re.sub(r"[^\w.-]", "_", name.removeprefix("local:"))


def _is_hidden(name: str, node: Node) -> bool:
    """Whether a parameter or a clause binds `name` anew where `node` stands."""
    while parent := node.parent:
        earlier = parent.children[: parent.children.index(node)] if parent.kind in LOOPS else []
        scopes = [*earlier, *([parent] if parent.kind not in ("for", "let") else [])]
        if any(name in each.binds for each in scopes):
            return True
        node = parent
    return False
