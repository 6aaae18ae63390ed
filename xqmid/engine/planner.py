"""From the text that a user wrote to the text that Saxon runs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from xqmid.engine.aggregates import find_aggregates, rewrite_aggregates
from xqmid.engine.dependencies import reads_source, sure_sources
from xqmid.engine.edits import Copy, Edit, Edited, Layer, Pieces, apply
from xqmid.engine.indexes import NAMESPACE, describe, functions, rewrite
from xqmid.engine.joins import find_joins, has_standard_meanings
from xqmid.engine.parser import namespace_of, parse
from xqmid.engine.scanner import QNAME, error_at
from xqmid.engine.syntax import FN, OUTPUT, PREDECLARED, SAXON, XQMID, Module, local_name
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

    @property
    def text(self) -> str:
        """The query to run. It reads its sources through the module urn:xqmid."""
        return self._edited.text

    def position(self, line: int, column: int) -> tuple[int, int]:
        """The line and column in the user's text for those that Saxon reports in `text`."""
        return self._edited.position(line, column)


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
    opening, declarations = _import(module), _externals(module, variables)
    joins = joins and has_standard_meanings(module)
    found = find_joins(module) if joins else []
    aggregates = find_aggregates(module, found) if joins else []
    if found or aggregates:
        edits += [*rewrite(text, found), *rewrite_aggregates(aggregates)]
        opening += NAMESPACE
        declarations += functions()
    parts: Pieces = [Copy(0, prolog), opening, Copy(prolog, first), declarations, Copy(first, len(text))]
    rewrites = tuple(describe(join, text, typed) for join in found)
    rewrites += tuple(f"{each.call.local}() is computed once for each parent" for each in aggregates)
    serialises = bool(options_in(module, OUTPUT))
    return Plan(sure_sources(module), rewrites, serialises, apply(text, edits, parts))


def options_in(module: Module, namespace: str, prefixes: Mapping[str, str] = PREDECLARED) -> dict[str, str]:
    """The options of one namespace that a query declares, by local name."""
    known = {**prefixes, **module.namespaces}
    return {local_name(name): text for name, text in module.options if namespace_of(name, known) == namespace}


def _import(module: Module) -> str:
    if XQMID in module.imports:
        return ""
    binding = "" if "xqmid" in module.namespaces else "namespace xqmid = "
    return f'import module {binding}"{XQMID}"; '


def _externals(module: Module, variables: Iterable[str]) -> str:
    declared = {node.name for node in module.root.children[:-1] if node.kind == "global"}
    names = [name for name in dict.fromkeys(variables) if name not in declared]
    for name in names:
        if not re.fullmatch(QNAME, name):
            raise UsageError(f"{name!r} cannot be a variable's name; write it like `year`, without the $")
    return "".join(f"declare variable ${name} external; " for name in names)
