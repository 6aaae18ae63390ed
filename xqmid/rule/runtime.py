"""Runs a rule on a page, giving Saxon as little to compile and to read as leaves the output the same."""

from dataclasses import dataclass, field
from functools import lru_cache
from weakref import WeakKeyDictionary

from xqmid.engine.saxon import Function, call, run_rule
from xqmid.page import Page
from xqmid.page.excerpt import excerpt
from xqmid.pattern import Pattern
from xqmid.rule.linker import link
from xqmid.rule.printer import is_rule, print_shaping
from xqmid.rule.projection import Projection, find_projection
from xqmid.xquery import regex_literal

_COMPILED_RULES = 256
#: The rule that was last learnt from a page, and its output there.
_learnt: WeakKeyDictionary[Page, tuple[str, str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class _Query:
    text: str
    pattern: Pattern = field(compare=False)


def evaluate(xquery: str, page: Page, pattern: Pattern | None) -> str:
    """The serialised result. `pattern` is what `xquery` was printed from, unless a person has changed it.

    Raises `RuleError`, or `LimitError`.
    """
    rule, output = _learnt.get(page, ("", ""))
    if rule and rule == xquery:
        return output
    if pattern is None:
        return run_rule(xquery, page.xhtml)
    function, projection = _prepare(_Query(xquery, pattern))
    return call(function, excerpt(page, projection.keep, projection.beside) if projection else page.xhtml)


def apply_shape(shape: str, records: str) -> str:
    """Plain records in the shape of a user's schema. Raises `DriftError` where that needs what they lack."""
    return call(_link_shape(shape), records)


@lru_cache(maxsize=_COMPILED_RULES)
def _link_shape(shape: str) -> Function:
    return link(print_shaping(shape))


def remember(xquery: str, page: Page, output: str) -> None:
    """Keeps what learning found a rule to give for a page, as long as the page is kept."""
    _learnt[page] = xquery, output


@lru_cache(maxsize=_COMPILED_RULES)
def _prepare(query: _Query) -> tuple[Function, Projection | None]:
    cuts = [regex_literal(each.cut) for _, each in query.pattern.walk() if each.cut]
    return link(query.text, cuts), find_projection(query.pattern) if is_rule(query.text) else None
