"""Rewriting a query so that it answers as a schema-aware processor would. Saxon-HE reads no schemas.

Wherever the query atomises what may be a typed field, the field is cast. If its type cannot be inferred
beforehand, typed.xq reads it from a mark on the node.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from xqmid.engine.edits import Copy, Edit, Edited, Layer, Pieces, apply
from xqmid.engine.expressions import ARITHMETIC
from xqmid.engine.misspellings import Misspelling, find_misspellings
from xqmid.engine.parser import parse
from xqmid.engine.scanner import error_at
from xqmid.engine.static_types import ANY, CASTS, PLAIN, Atom, Items, Shape, families, is_typed
from xqmid.engine.syntax import FN, PREDECLARED, TYPED, XQMID, Module, Node
from xqmid.engine.type_inference import Inference, Lookup, atomic_type
from xqmid.xquery import XS, literal

_FN, _XS, _TYPED = (f"Q{{{uri}}}" for uri in (FN, XS, TYPED))
_NIL = '@Q{http://www.w3.org/2001/XMLSchema-instance}nil = ("true", "1")'
_ORDERING, _EQUALITY = ("<", "<=", ">", ">=", "lt", "le", "gt", "ge"), ("=", "!=", "eq", "ne")
_NUMERALS = {"numeral", "year"}
#: Functions that atomise their first argument, other than to a string. A field's text suits the rest.
_ATOMIZING = re.compile(
    r"data|min|max|sum|avg|distinct-values|string-join|abs|round(-half-to-even)?|floor|ceiling|format-.*"
    r"|(?!.*QName).*-from-.*|adjust-.*|codepoints-to-string"
)
#: What tells amounts that cannot be added, and what messages call it.
_UNITS = {"currency": "currencies", "unit": "units"}
_AMOUNTS = f"${_FN}amounts"
#: A double holds any number of this many characters exactly enough to compare it.
_SHORT_NUMBER = 12
_MOST_ARGUMENTS = 100


@dataclass(frozen=True)
class TypedQuery:
    """A query's text with its fields typed."""

    edited: Edited
    #: Whether its documents must carry marks.
    marked: bool
    #: A sentence for each field that is cast.
    rewrites: tuple[str, ...]
    misspellings: tuple[Misspelling, ...]
    #: The types of the fields that it builds.
    built: Shape


def type_query(text: str, lookup: Lookup, variables: Mapping[str, Items], context: Items) -> TypedQuery:
    """Raises `QueryError`. A query that reads no XSD changes only where a variable stands beside `<`."""
    module = parse(text)
    try:
        inference = Inference(module, lookup, variables, context)
        rewriter = _Rewriter(module, inference)
        edited = apply(text, rewriter.edits, [Copy(0, len(text))])
    except RecursionError:
        raise error_at(text, 0, "the query is nested too deeply; name its parts with `let`") from None
    rewrites = sorted(rewriter.casts) + ["other fields are typed as the query runs"] * rewriter.marked
    misspellings = find_misspellings(module, inference)
    return TypedQuery(edited, rewriter.marked, tuple(rewrites), misspellings, inference.built_fields())


class _Rewriter:
    def __init__(self, module: Module, inference: Inference) -> None:
        self.edits: list[Edit] = []
        self.marked = False
        self.casts: set[str] = set()
        self._text, self._inference = module.text, inference
        nodes = list(module.root.walk())
        for node in nodes:
            if node.kind == "operation" and node.name in _ORDERING + _EQUALITY:
                self._compare(node)
            if inference.reads_schemas:
                self._rewrite(node)
        for node in nodes if self.marked else ():
            if node.kind == "call" and node.uri == FN and node.local in ("serialize", "in-scope-prefixes"):
                self._wrap(node, f"{_TYPED}unmarked(", ")", Layer.PREDICATE)

    def _items(self, node: Node) -> Items:
        items = self._inference.items[node]
        return items if self._inference.reads_schemas or ANY not in items else items - {ANY} | {PLAIN}

    def _rewrite(self, node: Node) -> None:
        if node.atomized:
            self._atomize(node)
        if node.kind == "operation" and node.name in (*ARITHMETIC, "to", "||"):
            for each in node.children:
                self._atomize(each)
        elif node.kind == "clause" and node.name in ("order", "stable"):
            for each in node.children:
                self._order(each)
        elif node.kind == "grouping" and (cast := self._cast(self._items(node))):
            self._wrap(node, "", f" := {cast[0]}${node.name}{cast[1]}", bracket=False)
        elif node.kind == "call":
            self._call(node)
        elif node.kind == "reference":
            self._reference(node)
        elif node.kind == "function":
            self._function(node)
        elif node.kind == "dynamic" and len(node.children) == 2 and node.children[1].start > node.start:
            self._look_up(node)

    def _cast(self, items: Items, way: str = "data") -> tuple[str, str] | None:
        """What to put around an expression to get its typed values. `way` is a function of typed.xq."""
        nodes = {each for each in items if isinstance(each, Shape)}
        types = {_type_of(each, way) for each in nodes}
        if types <= {""}:
            return None
        kind = types.pop()
        if types or kind == "any" or "|" in kind or len({each.kind for each in nodes}) > 1:
            self.marked = True
            return (f"{_TYPED}data({_TYPED}fields((", ")))") if way == "order" else (f"{_TYPED}{way}((", "))")
        self.casts.update(f"{_path(each)} is read as xs:{kind}" for each in nodes)
        test = f"[{_FN}not({_NIL})]" if kind == "string" else "[text()]"
        step = test * (next(iter(nodes)).kind == "element") + f" ! {_XS}{kind}(.)"
        step = test if kind == "string" and way != "exact" else step
        return "(", f"){step}" if nodes == items else f") ! (if (. instance of node()) then .{step} else .)"

    def _atomize(self, node: Node, way: str = "data") -> None:
        if not node.is_placeholder and (cast := self._cast(self._items(node), way)):
            self._wrap(node, *cast)

    def _wrap(
        self, node: Node, before: str, after: str, layer: Layer = Layer.SEQUENCE, *, bracket: bool = True
    ) -> None:
        pieces: Pieces = [" (" * bracket + before, Copy(node.start, node.end, layer), after + ") " * bracket]
        self.edits.append(Edit(node.start, node.end, layer, pieces))

    def _compare(self, node: Node) -> None:
        sides = {each: self._items(each) for each in node.children}
        both, ordering = frozenset().union(*sides.values()), node.name in _ORDERING
        way = "order" if ordering else "data"
        kinds, typed = families(both), is_typed(both if ordering else _without_text_nodes(both))
        if self._compare_simply(node, sides):
            return
        as_numbers = typed and kinds <= {"number", *_NUMERALS}
        is_plain = as_numbers or not typed or _is_uniform(both)
        for side, other in (node.children, node.children[::-1]):
            items = sides[side]
            # A variable from a command line is text, where "100" < "20".
            given = ordering and all(isinstance(each, Atom) and each.given for each in items)
            given &= not any(isinstance(each, Atom) and each.family == "text" for each in sides[other])
            if items and families(items) <= _NUMERALS and (as_numbers or given):
                self._wrap(side, "(", f") ! {_XS}decimal(.)")
            elif as_numbers and any(isinstance(each, Atom) and each.family != "number" for each in items):
                is_plain = False
                self._atomize(side, way)
            elif is_plain or ANY not in items:
                self._atomize(side, way)
            else:
                self.marked = True
        if not is_plain:
            left, right = (Copy(each.start, each.end) for each in node.children)
            sure = any(is_typed(each) for each in sides.values() if ANY not in each)
            test = f"function($one, $other) {{ $one {node.name} $other }}"
            rest = f"), {literal(node.name)}, {_FN}{str(sure).lower()}(), {test}) "
            pieces: Pieces = [f" {_TYPED}compare((", left, "), (", right, rest]
            self.edits.append(Edit(node.start, node.end, Layer.NAME, pieces))

    def _compare_simply(self, node: Node, sides: Mapping[Node, Items]) -> bool:
        """Rewrites the commonest comparisons in ways that cost far less than the general one."""
        for side, other in (node.children, node.children[::-1]):
            items, beside = sides[side], families(sides[other])
            kinds = {each.type for each in items if isinstance(each, Shape)} if _are_elements(items) else {""}
            is_short = other.kind == "number" and other.end - other.start <= _SHORT_NUMBER
            is_exact = kinds <= {"integer", "decimal"} and bool(items)
            if kinds == {"date"} and beside <= {"iso", "year"}:
                self._wrap(side, "(", ")[text()]")
            elif is_exact and is_short and node.name in ("=", "<", "<=", ">", ">="):
                # A nil's NaN fails each of these tests.
                self._wrap(side, "(", f") ! {_FN}number()")
            elif ANY in items and is_short and node.name in ("<", "<=", ">", ">="):
                self.marked = True
                self._wrap(
                    side, "(", f") ! (if (. instance of element() and text()) then . else {_TYPED}data(.))"
                )
            elif is_exact and node.name == "=" and _is_text_field(other, sides[other]):
                self._atomize(side)
                number = (
                    f"(if (. castable as {_XS}decimal) then . else {_FN}number()[. castable as {_XS}decimal])"
                )
                self._wrap(other, "(", f") ! {number} ! {_XS}decimal(.)")
            else:
                continue
            return True
        return False

    def _order(self, key: Node) -> None:
        items = self._items(key)
        if _is_uniform(items):
            self._atomize(key, "order")
            return
        # One key may not hold both text and numbers, so each gets its own.
        assert key.parent
        before, after = self._cast(items, "order") or ("", "")
        value: Pieces = [f" {_TYPED}order(({before}", Copy(key.start, key.end, Layer.SEQUENCE), f"{after}))"]
        later = [each.start for each in key.parent.children if each.start > key.start]
        modifiers: Pieces = [Copy(key.end, later[0])] if later else [Copy(key.end, key.parent.end), ","]
        pieces = [*value, f"[{_FN}not({_TYPED}is-text(.))] ", *modifiers, *value, f"[{_TYPED}is-text(.)] "]
        self.edits.append(Edit(key.start, key.end, Layer.SEQUENCE, pieces))

    def _call(self, node: Node) -> None:
        name, arguments = node.local if node.uri == FN else "", node.children
        for at, way in self._atomized_arguments(node, len(arguments)).items():
            self._atomize(arguments[at], way)
        if name in ("sum", "avg") and arguments:
            self._check_units(arguments[0], name)
        elif name == "data" and not arguments and (cast := self._cast(self._inference.focus[node], "exact")):
            self.edits.append(Edit(node.start, node.end, Layer.NAME, [f" {_FN}data({cast[0]}.{cast[1]})"]))
        elif name == "nilled":
            self.marked = True
            end = node.name_at + len(node.name)
            self.edits.append(Edit(node.name_at, end, Layer.NAME, [f"{_TYPED}nilled"]))
            self.edits += [] if arguments else [Edit(node.end - 1, node.end, Layer.NAME, [".)"])]
        elif node.local == "sort" and node.uri in (FN, PREDECLARED["array"]) and arguments:
            self._sort(node)

    def _atomized_arguments(self, call: Node, arity: int) -> dict[int, str]:
        """The places of the arguments that a function atomises, each with its way."""
        name, places = call.local, list[int]()
        if declared := [each for each in self._inference.declarations(call) if len(each.binds) == arity]:
            places = [at for at, kind in enumerate(declared[0].types[:-1]) if _wants_values(kind)]
        elif call.uri in (XS, PREDECLARED["math"]) or (call.uri, name) in ((FN, "concat"), (FN, "dateTime")):
            places = list(range(arity))
        elif call.uri == FN:
            places = [0, 1] if name == "index-of" else [0] if _ATOMIZING.fullmatch(name) else []
        elif call.uri == PREDECLARED["map"]:
            places = [0] if name == "entry" else [1] * (name in ("get", "contains", "put", "remove", "find"))
        way = "exact" if call.uri == FN and name in ("data", "min", "max") else "data"
        return {at: way for at in places if at < arity}

    def _reference(self, node: Node) -> None:
        arity = int(re.split(r"\D", self._text[node.start : node.end])[-1])
        if arity <= _MOST_ARGUMENTS and (ways := self._atomized_arguments(node, arity)):
            self._adapt(node, arity, ways)

    def _function(self, node: Node) -> None:
        if node.children and _wants_values(node.types[-1]):
            self._atomize(node.children[0])
        ways = {at: "data" for at, kind in enumerate(node.types[:-1]) if _wants_values(kind)}
        if ways and not node.name:
            self._adapt(node, len(node.binds), ways)

    def _adapt(self, function: Node, arity: int, ways: Mapping[int, str]) -> None:
        """Puts a function item in another that types its arguments."""
        self.marked = True
        names = [f"${_TYPED}argument{at}" for at in range(arity)]
        passed = [f"{_TYPED}{ways[at]}({name})" if at in ways else name for at, name in enumerate(names)]
        self._wrap(function, f"function({', '.join(names)}) {{ (", f")({', '.join(passed)}) }}", Layer.NAME)

    def _look_up(self, call: Node) -> None:
        """`$map($key)`, which cannot be told from the call of a function before it runs."""
        callee, key = call.children
        is_arrow = "=>" in self._text[callee.end : key.start]
        callee, key = (key, callee) if is_arrow else (callee, key)
        if not key.is_placeholder and is_typed(_without_text_nodes(self._items(key))):
            self.marked = True
            self._wrap(callee, f"{_TYPED}callable(", ")")

    def _sort(self, call: Node) -> None:
        given, key = len(call.children), call.children[-1].bare()
        if (
            given == 3
            and key.kind == "function"
            and key.children
            and _is_uniform(self._items(key.children[0]))
        ):
            if not atomic_type(key.types[-1]):
                self._atomize(key.children[0], "order")
        elif given == 3 and not key.is_placeholder:
            self.marked = True
            self._wrap(call.children[2], f"{_TYPED}sort-key(", ")")
        elif given < 3 and is_typed(items := self._items(call.children[0])):
            before, after = self._cast(items, "order") or ("", "")
            function = f"function($item) {{ {before}$item{after} }}"
            function = function if _is_uniform(items) else f"{_TYPED}sort-key({function})"
            comma = ", " * (call.children[-1].start > call.name_at)  # After `=>`, there may be no argument.
            collation = f"{_FN}default-collation(), " * (given == 1)
            self.edits.append(Edit(call.end - 1, call.end, Layer.NAME, [f"{comma}{collation}{function})"]))

    def _check_units(self, amounts: Node, function: str) -> None:
        node = last = amounts.bare()
        while last.kind == "flwor" or (last.kind == "operation" and last.name in ("/", "!")):
            last = last.children[-1].bare()
        if last.label != "text(" and (last.kind, last.uri, last.local) != ("call", FN, "data"):
            if checks := self._unit_checks(self._items(node), function):
                self._wrap(node, f"let {_AMOUNTS} := (", f") return {checks}{_AMOUNTS}", Layer.PREDICATE)
            return
        # Values have lost their attributes, so the check reads a copy that stops short of the last step.
        inner = last.children[0] if last.children else None
        if checks := self._unit_checks(
            self._items(inner) if inner else self._inference.focus[last], function
        ):
            fields = Copy(inner.start, inner.end, Layer.SEQUENCE) if inner else "."
            copy: Pieces = [Copy(node.start, last.start), " (", fields, ") ", Copy(last.end, node.end)]
            whole = Copy(node.start, node.end, Layer.PREDICATE)
            pieces: Pieces = [f" (let {_AMOUNTS} := (", *copy, f") return {checks}", whole, ") "]
            self.edits.append(Edit(node.start, node.end, Layer.PREDICATE, pieces))

    def _unit_checks(self, items: Items, function: str) -> str:
        """The start of a conditional that fails if the items in `_AMOUNTS` differ in currency or unit."""
        checks = ""
        parts = {part.name for each in items if isinstance(each, Shape) and each.type for part in each.parts}
        for attribute, plural in _UNITS.items():
            if attribute in parts or ANY in items:
                self.marked |= not _are_elements(items)
                filled = f"{_AMOUNTS}[text()]" if _are_elements(items) else f"{_TYPED}filled({_AMOUNTS})"
                found = f"{_FN}distinct-values({filled} ! @{attribute})"
                advice = f"; group them by @{attribute}, or cast them with xs:decimal() to add them anyway"
                said = f'"{function}() of amounts in different {plural}: " || {_FN}string-join({found}, ", ")'
                error = f'{_FN}error({_FN}QName("{XQMID}", "XQUN0001"), {said} || "{advice}")'
                checks += f"if ({_FN}count({found}) > 1) then {error} else "
        return checks


def _type_of(shape: Shape, way: str) -> str:
    """What a node is cast to; empty if it is left alone."""
    if shape is ANY:
        return "any"
    if shape.type == "string":
        return "string" if shape.kind != "text" and (shape.nillable or way == "exact") else ""
    return shape.type if shape.kind != "text" or way == "order" else ""


def _wants_values(declared: str) -> bool:
    return atomic_type(declared) in (*CASTS, "anyAtomicType", "numeric")


def _is_uniform(items: Items) -> bool:
    """Whether typing leaves the items' values as fit to be compared with each other as they were."""
    return not is_typed(items) or (len(kinds := families(items)) == 1 and "unknown" not in kinds)


def _are_elements(items: Items) -> bool:
    return all(isinstance(each, Shape) and each.kind == "element" and each.type for each in items)


def _is_text_field(node: Node, items: Items) -> bool:
    """Whether it is a path to nodes that have no type but text."""
    last = node.children[1] if node.name in ("/", "//") and node.kind == "operation" else node
    return last.kind == "step" and not is_typed(items)


def _without_text_nodes(items: Items) -> Items:
    return frozenset(each for each in items if isinstance(each, Atom) or each.kind != "text")


def _path(shape: Shape) -> str:
    *inner, _, document = [each.name for each in shape.lineage() if each.kind != "text"]
    return "/".join([document, *inner[-2::-1]] if len(inner) > 1 else [document, *inner])
