"""From a query's text to its tree: the prolog, and the expressions that begin with a keyword."""

from functools import lru_cache

from xqmid.engine.expressions import Operands
from xqmid.engine.scanner import error_at, string_value, unescape
from xqmid.engine.syntax import FN, PREDECLARED, Module, Node, local_name

_SETTINGS = (
    "boundary-space default base-uri construction ordering copy-namespaces decimal-format namespace option"
)
_OPENINGS = {
    "xquery": {"version", "encoding"},
    "import": {"module", "schema"},
    "declare": {*_SETTINGS.split(), "function", "variable", "context", "%"},
}
_ORDER_WORDS = (("ascending",), ("descending",), ("empty", "greatest"), ("empty", "least"))


@lru_cache(maxsize=16)
def parse(text: str) -> Module:
    """The tree of an XQuery 3.1 main module, with function names resolved. Raises `QueryError`."""
    if "\0" in text:  # Saxon would take it for the end of the query.
        raise error_at(text, text.index("\0"), "a NUL character; save the query as UTF-8")
    parser = _Parser(text)
    try:
        module = parser.module()
    except RecursionError:
        raise error_at(text, parser.at, "the query is nested too deeply; name its parts with `let`") from None
    _link(module)
    return module


class _Parser(Operands):
    def module(self) -> Module:
        module = Module(self.text, Node("module", 0, len(self.text)))
        while self.peek().text in _OPENINGS and self.peek(1).text in _OPENINGS[self.peek().text]:
            self._declaration(module)
        if self.sees("module", "namespace"):
            self.fail("this is a library module; a query needs a body to evaluate", self.peek().start)
        module.root.children.append(self.expression())
        if self.peek().kind != "end":
            self.expected("an operator or the end of the query")
        return module

    def single(self) -> Node:
        word, start = self.peek().text, self.peek().start
        if word in ("for", "let") and self.peek(1).text in ("$", "tumbling", "sliding"):
            return self._flwor(start)
        if word in ("some", "every") and self.sees(word, "$"):
            bindings = self._bindings("for", "in")
            self.expect("satisfies")
            return self.node(word, start, [*bindings, self.single()])
        if word in ("if", "switch", "typeswitch") and self.sees(word, "("):
            self.take()
            tested = self.enclosed("(", ")")
            tested.atomized = word == "switch"
            return self.node(
                "choice", start, [tested, *(self._if() if word == "if" else self._cases(word))], word
            )
        if word == "try" and self.sees(word, "{"):
            self.take()
            return self.node("choice", start, [self.enclosed(), *self._catches()], word)
        return self.operation()

    def _declaration(self, module: Module) -> None:
        first = self.take()
        self.annotations()
        if self.accept("function"):
            module.root.children.append(self.function(first.start, self.take_a("name").text))
        elif self.accept("variable"):
            module.root.children.append(self._global(first.start, self.variable()))
        elif self.accept("context", "item"):
            module.root.children.append(self._global(first.start, "."))
        else:
            self._setting(module)
        self.expect(";")
        if first.text == "xquery":
            module.prolog_start = self.at

    def _global(self, start: int, name: str) -> Node:
        types = (self.declared_type(),)
        self.accept("external")
        value = [self.single()] if self.accept(":=") else []
        return Node("global", start, self.at, value, name, types=types)

    def _setting(self, module: Module) -> None:
        words, strings = [], []
        while self.peek().kind in ("name", "string") or self.peek().text in ("=", ","):
            if self.sees("declare") and self.peek(1).text in _OPENINGS["declare"]:
                break
            token = self.take()
            words.append(token.text)
            strings += [string_value(token.text).strip()] if token.kind == "string" else []
        match words:
            case ["namespace", prefix, "=", _] | [_, "namespace", prefix, "=", *_] if strings:
                module.namespaces[prefix] = strings[0]
            case ["default", "function", "namespace", _] if strings:
                module.namespaces[""] = strings[0]
            case ["default", "element", "namespace", _] if strings:
                module.namespaces["default element"] = strings[0]
            case ["default", "collation", _]:
                module.has_collation = True
            case ["option", name, _] if strings:
                module.options.append((name, strings[0]))
        if words[:1] == ["module"]:
            module.imports.update(strings[:1])

    def _flwor(self, start: int) -> Node:
        clauses: list[Node] = []
        while not self.accept("return"):
            if self.sees("for", "$"):
                clauses += self._bindings("for", "in")
            elif self.sees("let", "$"):
                clauses += self._bindings("let", ":=")
            else:
                clauses.append(self._clause(clauses))
        return self.node("flwor", start, [*clauses, self.single()])

    def _bindings(self, kind: str, link: str) -> list[Node]:
        """A clause for each variable, without the keyword but with any comma after it."""
        clauses, more = [], True
        start = self.take().end
        while more:
            names = [self.typed_variable()]
            plain = not self.accept("allowing", "empty")
            if self.accept("at"):
                names.append(self.variable())
            self.expect(link)
            value = self.single()
            more = self.accept(",")
            name = names[0] if plain and len(names) == 1 else ""
            clauses.append(Node(kind, start, self.at, [value], name, binds=tuple(map(local_name, names))))
            start = self.at
        return clauses

    def _clause(self, earlier: list[Node]) -> Node:
        word, start = self.peek().text, self.peek().start
        node = Node("where" if word == "where" else "clause", start, name=word)
        if self.accept("where"):
            node.children.append(self.single())
        elif self.accept("count"):
            node.binds = (local_name(self.variable()),)
        elif self.accept("order", "by") or self.accept("stable", "order", "by"):
            self._keys(node)
        elif self.accept("group", "by"):
            node.binds = tuple({name: None for clause in earlier for name in clause.binds})
            self._keys(node)
        elif self.accept("for", "tumbling", "window") or self.accept("for", "sliding", "window"):
            self._window(node)
        else:
            self.expected("`return` or another clause")
        node.end = self.at
        return node

    def _keys(self, clause: Node) -> None:
        while True:
            clause.children.append(self._grouping(clause) if clause.name == "group" else self.single())
            for words in _ORDER_WORDS:
                self.accept(*words)
            if self.accept("collation"):
                self.take_a("string")
            if not self.accept(","):
                return

    def _grouping(self, clause: Node) -> Node:
        start, name = self.peek().start, self.typed_variable()
        key = self.single().atomize() if self.accept(":=") else self.node("grouping", start, name=name)
        clause.binds += (local_name(name),)
        key.grouped_as = local_name(name)
        return key

    def _window(self, clause: Node) -> None:
        names = [self.typed_variable()]
        self.expect("in")
        clause.children.append(self.single())
        while self.accept("start") or self.accept("end") or self.accept("only", "end"):
            while self.sees("$") or any(map(self.accept, ("at", "previous", "next"))):
                names.append(self.variable())
            self.expect("when")
            clause.children.append(self.single())
        clause.binds = tuple(map(local_name, names))

    def _if(self) -> list[Node]:
        self.expect("then")
        chosen = self.single()
        self.expect("else")
        return [chosen, self.single()]

    def _cases(self, word: str) -> list[Node]:
        branches, last = [], False
        while not last:
            branch = Node("other", self.peek().start, name="case")
            if not (last := self.accept("default")):
                self.expect("case")
            if word == "typeswitch" and self.sees("$"):
                branch.binds = (local_name(self.variable()),)
                self.accept("as")
            while not last:
                if word == "switch":
                    branch.children.append(self.single().atomize())
                else:
                    self.sequence_type()
                if not self.accept("case" if word == "switch" else "|"):
                    break
            self.expect("return")
            branch.children.append(self.single())
            branch.end = self.at
            branches.append(branch)
        return branches

    def _catches(self) -> list[Node]:
        branches: list[Node] = []
        while not branches or self.sees("catch"):
            start = self.peek().start
            self.expect("catch")
            while self.peek().kind == "name" or self.peek().text in ("*", "|"):
                self.take()
            body = self.enclosed()
            names = "code description value module line-number column-number additional"
            branches.append(Node("other", start, self.at, [body], "case", binds=tuple(names.split())))
        return branches


def namespace_of(name: str, prefixes: dict[str, str]) -> str | None:
    """The name's namespace; None if its prefix is not among `prefixes`."""
    if name.startswith("Q{"):
        return unescape(name[2 : name.index("}")]).strip()
    return prefixes.get(name.rpartition(":")[0])


def _link(module: Module) -> None:
    """Gives each node its parent, and each function name its namespace."""
    todo = [(module.root, PREDECLARED | {"": FN} | module.namespaces)]
    while todo:
        node, prefixes = todo.pop()
        if node.namespaces:
            declared = {name[len("xmlns:") :]: uri.strip() for name, uri in node.namespaces.items()}
            prefixes = prefixes | declared | {"": prefixes[""]}
        if node.kind in ("call", "reference", "function"):
            node.uri = namespace_of(node.name, prefixes)
        for child in node.children:
            child.parent = node
            todo.append((child, prefixes))
