"""Runs a rule on a page, giving Saxon as little to compile and to read as leaves the output the same."""

from dataclasses import dataclass, field
from functools import lru_cache

from xqmid.engine.saxon import Function, call, run_rule
from xqmid.page import Page
from xqmid.page.excerpt import excerpt
from xqmid.pattern import Pattern
from xqmid.rule.linker import linked
from xqmid.rule.printer import body_of, print_body
from xqmid.rule.reach import Reach, reach_of

_COMPILED_RULES = 256


@dataclass(frozen=True)
class _Query:
    text: str
    pattern: Pattern = field(compare=False)


def evaluate(xquery: str, page: Page, pattern: Pattern | None) -> str:
    """The serialised result. `pattern` is what `xquery` was printed from, unless a person has changed it.

    Raises `RuleError`, or `LimitError`.
    """
    prepared = _prepared(_Query(xquery, pattern)) if pattern else None
    if prepared is None:
        return run_rule(xquery, page.xhtml)
    function, reach = prepared
    return call(function, excerpt(page, reach.keep, reach.beside) if reach else page.xhtml)


@lru_cache(maxsize=_COMPILED_RULES)
def _prepared(query: _Query) -> tuple[Function, Reach | None] | None:
    body = body_of(query.pattern, query.text)
    if body is None:
        return None
    is_the_rule = body.startswith(print_body(query.pattern))
    return linked(query.pattern, body), reach_of(query.pattern) if is_the_rule else None
