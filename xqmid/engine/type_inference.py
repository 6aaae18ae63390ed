"""Inferring from the sources' XSDs what each expression of a query may give. It errs towards `ANY`."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from xqmid.engine.dependencies import reads_source
from xqmid.engine.expressions import ARITHMETIC
from xqmid.engine.free_variables import sets_focus, spellings
from xqmid.engine.static_types import (
    ANY,
    PLAIN,
    Atom,
    Items,
    Shape,
    families,
    family,
    follow_axis,
    is_typed,
    text_family,
)
from xqmid.engine.syntax import FN, XQMID, Module, Node, local_name
from xqmid.xquery import XS

#: Gives the documents that a URI names. "" is all of `collection()`, and None a URI that is computed.
Lookup = Callable[[str | None], Items]
_Scope = Mapping[str, Items]

NOTHING: Items = frozenset()
_ANY, _PLAIN = frozenset({ANY}), frozenset({PLAIN})
#: Functions that give items of their first argument, or those items' values.
_PASSING = "head tail reverse subsequence remove unordered zero-or-one one-or-more exactly-one sort filter"
_RESULTS = {
    "items": f"{_PASSING} innermost outermost trace",
    "values": "data distinct-values min max",
    "opaque": "for-each for-each-pair fold-left fold-right apply id idref element-with-id",
    "number": "count sum avg number abs round round-half-to-even floor ceiling string-length position last",
    "text": "string concat string-join substring substring-before substring-after normalize-space replace",
    "date": "current-date",
    "dateTime": "current-dateTime",
}
_RESULT_OF = {name: result for result, names in _RESULTS.items() for name in names.split()}


def atomize(items: Items) -> Items:
    """The items' values."""
    return frozenset(
        each
        if isinstance(each, Atom) or each in (ANY, PLAIN)
        else Atom(family(each.type), is_typed(frozenset({each})))
        for each in items
    )


class Inference:
    """The items of every expression, and the steps that can match nothing."""

    def __init__(self, module: Module, lookup: Lookup, variables: _Scope, context: Items) -> None:
        self.items: dict[Node, Items] = {}
        self.focus: dict[Node, Items] = {}
        #: For each step that matches nothing, the nodes that it starts from.
        self.misses: dict[Node, list[Shape]] = {}
        self.reads_schemas = bool(context - _PLAIN)
        self._lookup, self._functions = lookup, module.declared("function")
        self._has_default_namespace = "default element" in module.namespaces or any(
            "xmlns" in (node.namespaces or ()) for node in module.root.walk()
        )
        # Variables are told apart by their local names, so nothing is known of those that have a prefix.
        self._unsure = {local_name(name) for name in spellings([module.root]) if ":" in name or "}" in name}
        #: What reaches each declared function's parameters, each global variable and each function's caller.
        self._known: defaultdict[object, Items] = defaultdict(frozenset, {".": context})
        self._known.update((name, variables[name]) for name in variables.keys() - module.declared("global"))
        before = None
        while before != self._known:
            before = dict(self._known)
            self.misses.clear()
            for node in module.root.children[:-1]:
                self._declare(node, variables)
            self._infer(module.body, {}, self._known["."])

    def declarations(self, call: Node) -> list[Node]:
        """The query's own functions that a call or a reference may name."""
        return [
            each
            for each in self._functions.get(call.local, [])
            if each.uri == call.uri and (call.kind == "reference" or len(each.binds) == len(call.children))
        ]

    def built_fields(self) -> Shape:
        """A document of records with the fields that the query makes of numbers or dates that it computes."""
        types = defaultdict(set)
        for node in self.items:
            if node.kind == "constructor" and node.label:
                types[local_name(node.label)].add(self._value_type(node.content) if node.content else "")
        document = Shape("document-node")
        record = document.add("element").add("element")
        for name, kinds in types.items():
            if len(kinds) == 1 and "" not in kinds:
                record.add("element", name).type = kinds.pop()
        return document

    def _value_type(self, node: Node) -> str:
        items = self.items[node]
        kinds = families(items) if all(isinstance(each, Atom) for each in items) else set()
        if kinds == {"number"}:
            return "integer" if (node.bare().uri, node.bare().local) == (FN, "count") else "decimal"
        return kinds.pop() if kinds in ({"date"}, {"dateTime"}) else ""

    def _declare(self, node: Node, variables: _Scope) -> None:
        if node.kind == "function":
            scope = {name: self._known[node, at] for at, name in enumerate(node.binds)}
            self._known[node] |= _converted(self._all(node.children, scope, NOTHING), node.types[-1])
            return
        value = self._all(node.children, {}, self._known["."])
        if node.local in variables or not node.children:
            value = variables.get(node.local, NOTHING if node.name == "." else _PLAIN)
        self._known[node.local] |= _converted(value, node.types[0])

    def _all(self, nodes: list[Node], scope: _Scope, focus: Items) -> Items:
        return NOTHING.union(*[self._infer(each, scope, focus) for each in nodes])

    def _infer(self, node: Node, scope: _Scope, focus: Items) -> Items:
        # A long chain of operators leans left, and is followed without recursion.
        chain = [node]
        while chain[-1].kind in ("operation", "filter"):
            chain.append(chain[-1].children[0])
        self.focus[chain[-1]] = focus
        items = self.items[chain[-1]] = self._primary(chain[-1], scope, focus)
        for each in reversed(chain[:-1]):
            inner = _descendants(items) if each.name == "//" else items
            right = self._infer(each.children[1], scope, inner if sets_focus(each) else focus)
            items = self.items[each] = _operation(each, items, right)
        return items

    def _primary(self, node: Node, scope: _Scope, focus: Items) -> Items:
        match node.kind:
            case "string":
                return frozenset({Atom(text_family(node.name), literal=node.name)})
            case "number":
                return frozenset({Atom("number")})
            case "variable" | "grouping":
                known = scope[node.local] if node.local in scope else self._known[node.local]
                return _ANY if node.local in self._unsure else known
            case "context":
                return focus
            case "root":
                return _roots(focus)
            case "step":
                return self._match(node, focus)
            case "flwor" | "some" | "every":
                result = self._infer(node.children[-1], self._bind(node.children[:-1], scope, focus), focus)
                return result if node.kind == "flwor" else _PLAIN
            case "call":
                return self._call(node, [self._infer(each, scope, focus) for each in node.children], focus)
            case "reference":
                self._call(node, [_ANY], focus)
                return _ANY
        inner = {**scope, **dict.fromkeys(node.binds, self._passed(node))} if node.binds else scope
        parts = [self._infer(each, inner, focus) for each in node.children]
        if node.kind == "choice":
            return NOTHING.union(*parts[node.name != "try" :])
        if node.kind == "sequence" or node.name in ("case", "treat"):
            return NOTHING.union(*(parts[-1:] if node.name == "case" else parts))
        if node.name in ("cast", "sign"):
            return _converted(_PLAIN, node.types[0] if node.types else "xs:double")
        if node.name in ("castable", "instance") or (node.kind == "other" and not parts):
            return _PLAIN if node.end > node.start else NOTHING
        return _opaque(parts) if node.children or node.kind == "constructor" else _ANY

    def _passed(self, node: Node) -> Items:
        """What a node's variables may hold. That is known of a function written in `sort` or the like."""
        call = node.parent
        if call and call.uri == FN and call.local in ("sort", "filter", "for-each") and call.kind == "call":
            is_plain = node.kind == "function" and node is not call.children[0]
            if is_plain and not call.children[0].is_placeholder:
                return _converted(self.items[call.children[0]], node.types[0])
        return _ANY

    def _bind(self, clauses: list[Node], outer: _Scope, focus: Items) -> _Scope:
        scope = dict(outer)
        for clause in clauses:
            if clause.kind == "clause" and clause.name == "group":
                for key in clause.children:
                    scope[key.grouped_as] = atomize(self._infer(key, scope, focus))
            elif clause.kind in ("for", "let"):
                value = self._infer(clause.children[0], scope, focus)
                scope |= zip(clause.binds, (value, frozenset({Atom("number")})), strict=False)
            else:
                self._all(clause.children[:1], scope, focus)
                scope |= dict.fromkeys(clause.binds, _ANY if clause.children else _PLAIN)
                self._all(clause.children[1:], scope, focus)
        return scope

    def _match(self, step: Node, focus: Items) -> Items:
        starts = [each for each in focus if isinstance(each, Shape) and each not in (ANY, PLAIN)]
        found = set(focus & {ANY, PLAIN})
        for start in starts:
            near = follow_axis(step.name or "parent", start)
            matching = [each for each in near if each is not PLAIN and self._passes(each, step)]
            is_settled = matching and step.name in ("child", "attribute") and step.label[-1] not in "*("
            found.update(matching, [PLAIN] if PLAIN in near and not is_settled else [])
        if starts and not found and step.label[-1:] not in "*(" and step.name != "self":
            self.misses[step] = starts
            return _PLAIN
        return frozenset(found)

    def _passes(self, shape: Shape, step: Node) -> bool:
        test = step.label or "node("
        if test.endswith("("):
            return test == "node(" or test.removeprefix("schema-")[:-1] == shape.kind
        if shape.namespace and test == local_name(test) != "*" and not self._has_default_namespace:
            return False
        return shape.kind in ("element", "attribute") and local_name(test) in ("*", shape.name)

    def _call(self, node: Node, arguments: list[Items], focus: Items) -> Items:
        first = arguments[0] if arguments else focus
        if declared := self.declarations(node):
            for function in declared:
                for at, kind in enumerate(function.types[:-1]):
                    given = arguments[at] if node.kind == "call" else _ANY
                    self._known[function, at] |= _converted(given, kind)
            results = [self._known[function] for function in declared]
        elif (reads_source(node) and node.local in ("doc", "collection")) or node.uri == XQMID:
            uris = {each.literal if isinstance(each, Atom) else None for each in first}
            uris = (uris or {""}) if arguments else {""}
            results = [self._lookup(uri) for uri in (uris if reads_source(node) else [None])]
            self.reads_schemas |= any(each - _PLAIN for each in results)
        elif node.uri == XS:
            results = [_converted(_PLAIN, node.name)]
        else:
            results = [_standard(node.local, first, arguments) if node.uri == FN else _opaque(arguments)]
        is_partial = any(each.is_placeholder for each in node.children)
        return _ANY if is_partial else NOTHING.union(*results)


def _standard(name: str, first: Items, arguments: list[Items]) -> Items:
    """What a function of the namespace fn gives."""
    match _RESULT_OF.get(name, "number" if "-from-" in name and "zone" not in name else name):
        case "items":
            return first
        case "values":
            # min() and max() take untyped text for numbers.
            return atomize(first) | (_PLAIN if name[0] == "m" and "text" in families(first) else NOTHING)
        case "insert-before":
            return first.union(*arguments[2:])
        case "root":
            return _roots(first)
        case "opaque":
            return _opaque([first, *arguments])
        case "text" if name == "concat":
            return _joined(first)
        case "number" | "text" | "date" | "dateTime" as result:
            return frozenset({Atom(result)})
    return _PLAIN


def _operation(node: Node, left: Items, right: Items) -> Items:
    if node.kind == "filter" or node.name in ("intersect", "except"):
        return left
    if node.name in ("|", "union"):
        return left | right
    if node.name in (*ARITHMETIC, "to"):
        return frozenset({Atom("number" if families(left | right) <= {"number", "text"} else "unknown")})
    return right if sets_focus(node) else _joined(left) if node.name == "||" else _PLAIN


def _joined(start: Items) -> Items:
    """Text that begins with `start`. Once a URI has reached its parameters, its source is known."""
    literals = (each.literal if isinstance(each, Atom) else None for each in start)
    return frozenset(Atom("text", literal=each if "?" in (each or "") else None) for each in literals)


def _descendants(items: Items) -> Items:
    declared = (each for each in items - {ANY, PLAIN} if isinstance(each, Shape))
    return (items & {ANY, PLAIN}).union(*(follow_axis("descendant-or-self", each) for each in declared))


def _roots(items: Items) -> Items:
    return frozenset(each.lineage()[-1] for each in items if isinstance(each, Shape))


def _opaque(parts: list[Items]) -> Items:
    """What is made of these in a way that is not followed, such as a map or a new element."""
    inside = NOTHING.union(*parts) - _PLAIN
    return _ANY if any(isinstance(each, Shape) or each.typed for each in inside) else _PLAIN


def _converted(items: Items, declared: str) -> Items:
    """The items as a declared type makes them."""
    name = atomic_type(declared)
    if name in ("anyAtomicType", "numeric"):
        return atomize(items) if name == "anyAtomicType" else frozenset({Atom("number")})
    return frozenset({Atom(family(name))}) if name else items


def atomic_type(declared: str) -> str:
    """The local name of a sequence type's atomic type; empty if it is of nodes, functions or any items."""
    return "" if "(" in declared else local_name(declared).strip("?*+ \t\r\n")
