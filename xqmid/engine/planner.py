"""From the text that a user wrote to the text that Saxon runs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from xqmid.engine.aggregates import find_aggregates, rewrite_aggregates
from xqmid.engine.dependencies import find_certain_sources, reads_source
from xqmid.engine.edits import Copy, Edit, Edited, Layer, Pieces, apply
from xqmid.engine.indexes import describe, rewrite
from xqmid.engine.joins import find_joins, has_standard_meanings
from xqmid.engine.library import JOIN, declarations_for, expand
from xqmid.engine.parser import namespace_of, parse
from xqmid.engine.scanner import QNAME, error_at, place
from xqmid.engine.syntax import FN, OUTPUT, PREDECLARED, SAXON, TYPED, XQMID, Module, local_name
from xqmid.errors import QueryError, RuleError, UsageError

#: fn:transform reads files whatever Saxon's settings, and the other two would reach it unseen.
_REFUSED = frozenset({"transform", "function-lookup", "load-xquery-module"})


@dataclass(frozen=True)
class Plan:
    """A query made ready to run."""

    #: The literal arguments of doc() and its relatives that the query is sure to reach.
    sources: tuple[str, ...]
    #: A sentence for each join that became a look-up.
    rewrites: tuple[str, ...]
    #: Whether the prolog says how the result is to be written.
    serialises: bool
    _edited: Edited = field(repr=False)
    _library_lines: range = field(repr=False)

    @property
    def text(self) -> str:
        """The query to run. It reads its sources through functions.xq."""
        return self._edited.text

    def position(self, line: int, column: int) -> tuple[int, int]:
        """The line and column in the user's text for those in `text`; zeros for our own functions."""
        return (0, 0) if line in self._library_lines else self._edited.position(line, column)


def check(text: str) -> Module:
    """The parsed query. Raises `QueryError` for a syntax error, or a function that could read files."""
    module = parse(text.removeprefix("\ufeff"))
    declared = module.declared("function")
    for node in module.root.walk():
        if node.kind in ("call", "reference") and (node.local in _REFUSED or node.uri == SAXON):
            own = any(function.uri == node.uri for function in declared.get(node.local, []))
            if not own or node.uri in (FN, SAXON):
                message = f"{node.name}() is not allowed, since it could read more than the query's sources"
                raise error_at(module.text, node.name_at, message, "XPST0017")
    return module


def check_rule(text: str, file: object) -> None:
    """As `check`, but raises `RuleError`, naming the rule's file."""
    try:
        check(text)
    except QueryError as error:
        raise RuleError(f"{file}{str(error).removeprefix('query')}") from error


def plan(
    text: str, variables: Iterable[str] = (), *, joins: bool = True, typed: Edited | None = None
) -> Plan:
    """Checks a query and rewrites it. Those of `variables` that it does not declare are declared external.

    `typed` leads back to the user's text, if `text` is what typing made of that.
    """
    module = check(text)
    text, prolog, first = module.text, module.prolog_start, module.root.children[0].start
    edits = [
        Edit(node.name_at, node.name_at + len(node.name), Layer.NAME, [f"Q{{{XQMID}}}{node.local}"])
        for node in module.root.walk()
        if reads_source(node)
    ]
    is_standard = has_standard_meanings(module)
    joins &= is_standard
    found = find_joins(module) if joins else []
    aggregates = find_aggregates(module, found) if joins else []
    edits += [*rewrite(text, found), *rewrite_aggregates(aggregates)]
    # Copied declarations would take on the query's own meanings of names, so such a query imports them.
    copies = is_standard and not (XQMID in module.imports or "default element" in module.namespaces)
    opening = ("" if copies else _imports(module)) + _namespaces(module, bool(found or aggregates))
    library = declarations_for(_named(module, edits, copies))
    declarations = library + _externals(module, variables)
    parts: Pieces = [Copy(0, prolog), opening, Copy(prolog, first), declarations, Copy(first, len(text))]
    line = place(text, first)[0]
    library_lines = range(line + 1, line + library.count("\n"))
    rewrites = tuple(describe(join, text, typed) for join in found)
    rewrites += tuple(f"{each.call.local}() is computed once for each parent" for each in aggregates)
    serialises = bool(options_in(module, OUTPUT))
    return Plan(find_certain_sources(module), rewrites, serialises, apply(text, edits, parts), library_lines)


def options_in(module: Module, namespace: str, prefixes: Mapping[str, str] = PREDECLARED) -> dict[str, str]:
    """The options of one namespace that a query declares, by local name."""
    known = {**prefixes, **module.namespaces}
    return {local_name(name): text for name, text in module.options if namespace_of(name, known) == namespace}


def _imports(module: Module) -> str:
    wanted = {XQMID} | {node.uri for node in module.root.walk() if node.uri == TYPED}
    return "".join(f'import module "{uri}"; ' for uri in sorted(wanted - module.imports))


def _namespaces(module: Module, joins: bool) -> str:
    own = "xqmid:" in module.text and "xqmid" not in module.namespaces
    return (
        f'declare namespace xqmid = "{XQMID}"; ' * own + f'declare namespace xqmid-join = "{JOIN}"; ' * joins
    )


def _named(module: Module, edits: list[Edit], copies: bool) -> list[str]:
    """The names of those of our functions that the query must be given copies of."""
    added = expand(
        " ".join(each for edit in edits for each in edit.pieces if isinstance(each, str)), "xqmid-join", JOIN
    )
    if not copies:
        return re.findall(rf"Q\{{{JOIN}\}}[\w-]+", added)
    return [
        added,
        *(f"Q{{{node.uri}}}{node.local}" for node in module.root.walk() if node.uri in (XQMID, TYPED)),
    ]


def _externals(module: Module, variables: Iterable[str]) -> str:
    declared = {node.name for node in module.root.children[:-1] if node.kind == "global"}
    names = [name for name in dict.fromkeys(variables) if name not in declared]
    for name in names:
        if not re.fullmatch(QNAME, name):
            raise UsageError(f"{name!r} cannot be a variable's name; write it like `year`, without the $")
    return "".join(f"declare variable ${name} external; " for name in names)
