"""The grammar of operators, paths and primary expressions. Whatever it lets through, Saxon checks again."""

import re
from abc import ABC, abstractmethod

from xqmid.engine.constructors import parse_direct_constructor, parse_string_constructor
from xqmid.engine.scanner import NCNAME, Scanner, Token
from xqmid.engine.syntax import Node, local_name

COMPARISONS = "= != < <= > >= eq ne lt le gt ge is << >>"
ARITHMETIC = ("+", "-", "*", "div", "idiv", "mod")
_LEVELS = ("or", "and", COMPARISONS, "||", "to", "+ -", "* div idiv mod", "union |", "intersect except")
_TIGHTNESS = {operator: level for level, names in enumerate(_LEVELS, 1) for operator in names.split()}
_TYPE_OPERATORS = {"instance": "of", "treat": "as", "castable": "as", "cast": "as"}
_KIND_TESTS = "node text comment element attribute document-node namespace-node processing-instruction"
_KINDS = frozenset(f"{_KIND_TESTS} schema-element schema-attribute".split())
_NAMED = frozenset({"element", "attribute", "namespace", "processing-instruction"})
_BRACED = _NAMED | {"document", "text", "comment", "array", "ordered", "unordered", "validate"}
_STEP_STARTS = frozenset({"*", "@", ".", "..", "$", "(", "<", "[", "?", "%", "``["})
_IN_TYPES = frozenset("(),*?+%")
_KEY = re.compile(NCNAME)


class Operands(Scanner, ABC):
    @abstractmethod
    def single(self) -> Node:
        """An expression without a comma outside brackets."""

    def expression(self) -> Node:
        items = [self.single()]
        while self.accept(","):
            items.append(self.single())
        return items[0] if len(items) == 1 else self.node("sequence", items[0].start, items)

    def node(self, kind: str, start: int, children: list[Node] | None = None, name: str = "") -> Node:
        """A node that ends with the last thing taken."""
        return Node(kind, start, self.at, children or [], name)

    def enclosed(self, opener: str = "{", closer: str = "}") -> Node:
        """What stands between two brackets, which may be nothing."""
        self.expect(opener)
        inner = self.node("other", self.at) if self.sees(closer) else self.expression()
        self.expect(closer)
        return inner

    def variable(self) -> str:
        self.expect("$")
        return self.take_a("name").text

    def typed_variable(self) -> str:
        name = self.variable()
        self.declared_type()
        return name

    def declared_type(self) -> str:
        """Takes any `as` and its type, and gives the type's text."""
        if not self.accept("as"):
            return ""
        start = self.peek().start
        self.sequence_type()
        return self.text[start : self.at]

    def annotations(self) -> None:
        while self.accept("%"):
            self.take_a("name")
            if self.sees("("):
                self._skip_parentheses()

    def function(self, start: int, name: str = "") -> Node:
        """A function from its parameters on. Only a declared one has a name."""
        self.expect("(")
        parameters: dict[str, str] = {}
        while not self.accept(")"):
            if parameters:
                self.expect(",")
            parameter = self.variable()
            parameters[parameter] = self.declared_type()
        binds, types = tuple(map(local_name, parameters)), (*parameters.values(), self.declared_type())
        body = [] if name and self.accept("external") else [self.enclosed()]
        return Node("function", start, self.at, body, name, binds=binds, types=types)

    def sequence_type(self) -> None:
        self.annotations()
        name = "" if self.sees("(") else self.take_a("name").text
        if self.sees("("):
            any_function = self.sees("(", "*")
            self._skip_parentheses()
            if name == "function" and not any_function and self.accept("as"):
                self.sequence_type()
        if name != "empty-sequence" and self.peek().text in ("?", "*", "+"):
            self.take()

    def operation(self, loosest: int = 1) -> Node:
        left = self._unary()
        while (level := _TIGHTNESS.get(self.peek().text, 0)) >= loosest:
            operator = self.take().text
            left = self.node("operation", left.start, [left, self.operation(level + 1)], operator)
        return left

    def _unary(self) -> Node:
        start = self.peek().start
        while self.peek().text in ("-", "+"):
            self.take()
        node = self._path()
        while self.accept("!"):
            node = self.node("operation", node.start, [node, self._path()], "!")
        if node.start != start:
            node = self.node("other", start, [node.atomize()], "sign")
        while self.accept("=>"):
            if self.peek().kind == "name":
                node = self._call(start, self.take(), [node])
            else:
                node = self.node("dynamic", start, [node, self._primary(), *self._arguments()])
        while (word := self.peek().text) in _TYPE_OPERATORS and self.accept(word, _TYPE_OPERATORS[word]):
            target = self.peek().text
            if word.startswith("cast"):
                self.take_a("name")
                self.accept("?")
                node.atomize()
            else:
                self.sequence_type()
            node = Node("other", start, self.at, [node], word, types=(target,))
        return node

    def _path(self) -> Node:
        first = self.peek()
        if (
            first.text == "/"
            and self.peek(1).kind in ("symbol", "end")
            and self.peek(1).text not in _STEP_STARTS
        ):
            return self.node("root", self.take().start)
        node = Node("root", first.start, first.start) if first.text in ("/", "//") else self._step()
        while self.peek().text in ("/", "//"):
            operator = self.take().text
            node = self.node("operation", node.start, [node, self._step()], operator)
        return node

    def _step(self) -> Node:
        node = self._primary()
        while True:
            if self.sees("["):
                node = self.node("filter", node.start, [node, self.enclosed("[", "]")])
            elif self.sees("("):
                node = self.node("dynamic", node.start, [node, *self._arguments()])
            elif self.accept("?"):
                node = self.node("other", node.start, [node, *self._key()])
            else:
                return node

    def _primary(self) -> Node:
        token = self.peek()
        start = token.start
        if token.kind == "name":
            return self._named(token)
        if token.kind == "string":
            return self.node("string", start, name=self.string())
        if token.kind == "number":
            return self.node("number", self.take().start)
        match token.text:
            case "$":
                return self.node("variable", start, name=self.variable())
            case "(":
                return self.node("sequence", start, [self.enclosed("(", ")")])
            case "[":
                return self.node("other", start, [self.enclosed("[", "]")])
            case "." | "..":
                return self.node("context" if self.take().text == "." else "step", start)
            case "@" | "*":
                return self._test(start, "attribute" if self.accept("@") else "child")
            case "?":
                return self.node("other", start, [self.node("context", self.take().start), *self._key()])
            case "%":
                self.annotations()
                self.expect("function")
                return self.function(start)
            case "<":
                self.at = start
                return parse_direct_constructor(self, self.enclosed)
            case "``[":
                return parse_string_constructor(self, self.enclosed)
            case "(#":
                while self.sees("(#"):
                    self.skip_past("#)", "pragma", self.take().start)
                return self.node("dynamic", start, [self.enclosed()])
        return self.expected("an expression")

    def _named(self, token: Token) -> Node:
        name, start, after = token.text, token.start, self.peek(1)
        if self.accept("function", "("):
            self.at = token.end
            return self.function(start)
        if after.text == "(" and name not in _KINDS:
            return self._call(start, self.take(), [])
        if self.accept(name, "#"):
            self.take_a("number")
            return Node("reference", start, self.at, name=name, name_at=start)
        if self.accept(name, "::"):
            return self._test(start, name)
        if self.accept("map", "{"):
            return self._map(start)
        labelled = (
            (name in _NAMED or name == "validate") and after.kind == "name" and self.peek(2).text == "{"
        )
        if labelled or (name in _BRACED and after.text == "{"):
            self.at = after.end if labelled else token.end
            parts = [self.enclosed() for _ in range(2 if name in _NAMED and not labelled else 1)]
            holds_nodes = name in ("element", "document", "array", "ordered", "unordered", "validate")
            for part in parts[: -1 if holds_nodes else None]:
                part.atomize()
            return self.node("other" if name == "array" else "constructor", start, parts)
        return self._test(start, "child")

    def _test(self, start: int, axis: str) -> Node:
        test = "*" if self.accept("*") else self.take_a("name").text
        if test in _KINDS and self.sees("("):
            self._skip_parentheses()
            test += "("
        is_attribute = axis == "child" and test.endswith("attribute(")
        return Node("step", start, self.at, name="attribute" if is_attribute else axis, label=test)

    def _call(self, start: int, name: Token, arguments: list[Node]) -> Node:
        arguments += self._arguments()
        return Node("call", start, self.at, arguments, name.text, name.start)

    def _arguments(self) -> list[Node]:
        self.expect("(")
        arguments: list[Node] = []
        while not self.accept(")"):
            if arguments and not self.accept(","):
                self.expected("`,` or `)`")
            placeholder = self.sees("?", ",") or self.sees("?", ")")
            arguments.append(self.node("dynamic", self.take().start) if placeholder else self.single())
        return arguments

    def _map(self, start: int) -> Node:
        parts: list[Node] = []
        while not self.accept("}"):
            if parts and not self.accept(","):
                self.expected("`,` or `}`")
            parts.append(self.single().atomize())
            self.expect(":")
            parts.append(self.single())
        return self.node("other", start, parts)

    def _key(self) -> list[Node]:
        """What follows the `?` of a look-up."""
        token = self.peek()
        if token.text == "(":
            return [self.enclosed("(", ")").atomize()]
        if token.kind == "name":  # A key has no prefix, so a colon after it belongs to a map.
            self.at = token.start
            if not self.match(_KEY):
                self.at += len("*")
        elif not self.accept("*"):
            self.take_a("number")
        return []

    def _skip_parentheses(self) -> None:
        """Skips the parentheses of a type or an annotation, which hold no expression."""
        depth = 0
        while True:
            if self.peek().kind in ("symbol", "end") and self.peek().text not in _IN_TYPES:
                self.expected("`)`")
            depth += {"(": 1, ")": -1}.get(self.take().text, 0)
            if not depth:
                return
