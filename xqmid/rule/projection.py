"""The parts of a page that a pattern's rule can read. What is not understood here reaches the whole page."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from xqmid.mine.paging import pager_parts
from xqmid.pattern import Pattern
from xqmid.rule.prolog import find_needed, load_library
from xqmid.selector import Path, Selector, Step, parse

_BODY = parse("/h:html/h:body").path
_TAG = re.compile(r"h:([a-z][a-z0-9-]*)")
_NAME = re.compile(r'"[\w:.-]+"', re.ASCII)
_READS_CODE = re.compile(r":(?:script|style)\b|local:json-(?!ld)")
_OUTWARD = ("ancestor", "parent", "preceding", "following")
_HEADINGS = {f"preceding-sibling::h:h{level}[local:text(.)][1]": f"h{level}" for level in range(1, 7)}
#: A function of the library that has such a step may read anything on the page,
_ROAMS = re.compile(r"preceding::|following::|\broot\(|[ (]//?[h*](?!/@)|table/(?:\.\.|[a-z]+-sibling)")
#: unless it is known to read only this.
_BEYOND = {"local:caption": "h1, h2, h3, h4", "local:headless": "table"}


class Projection(NamedTuple):
    """Selectors for `page.excerpt.excerpt`."""

    keep: tuple[str, ...]
    #: The list's container, where its neighbours lie outside what is kept: the check for drift reads them.
    beside: str = ""


def find_projection(pattern: Pattern) -> Projection | None:
    """`None` for the whole page with its scripts."""
    selectors = [pattern.records, pattern.next, *(field.select for _, field in pattern.walk())]
    selectors += [expression for _, expression in (*pattern.variables, *pattern.marks)]
    if pattern.kind == "json" or _READS_CODE.search(" ".join(selectors)):
        return None
    return _find_parts(pattern) or Projection(("/html",))


def _find_parts(pattern: Pattern) -> Projection | None:
    pager = pager_parts(pattern.next)
    if pager is None or pattern.kind == "detail":
        return None
    headings = {field.selector: _find_heading(field.selector.path) for _, field in pattern.walk()}
    inner = [selector for selector, heading in headings.items() if not heading]
    inner += [parse(expression) for _, expression in (*pattern.variables, *pattern.marks)]
    records, container = parse(pattern.records), parse(pattern.container).path
    if pattern.kind == "table":
        keep, beside, container = "table", "", (Step("//", "h:table"),)
    else:
        keep, is_container = _leading_css(container)
        beside = keep * is_container
        if not any(_starts_with(path, container) for path in records.paths()):
            return None
    selectors = [records, *inner]
    roaming = {
        name for name in find_needed(" ".join(map(str, selectors))) if _ROAMS.search(load_library()[name][0])
    }
    if not keep or _leaves(selectors, container) or roaming - _BEYOND.keys():
        return None
    beyond = [_BEYOND[name] for name in sorted(roaming)]
    return Projection((keep, *filter(None, headings.values()), *beyond, *pager), beside)


def _find_heading(path: Path) -> str:
    """The tag, if the path leads to the nearest such heading before the record or before what holds it."""
    if not path or any(step.head != ".." or step.predicates for step in path[:-1]):
        return ""
    return _HEADINGS.get(str(path[-1]._replace(slash="")), "")


def _starts_with(path: Path, start: Path) -> bool:
    """Whether the path selects only within what `start` does, unless a later step leads outward."""
    if not start or len(path) < len(start):
        return False
    ours, theirs = path[len(start) - 1], start[-1]
    narrowed = ours._replace(predicates=ours.predicates[: len(theirs.predicates)])
    return path[: len(start) - 1] == start[:-1] and narrowed == theirs


def _leaves(selectors: Iterable[Selector], container: Path) -> bool:
    """Whether some path starts outside the container, or leads outward."""
    return any(
        (path[0].slash and not _starts_with(path, container)) or any(map(_is_outward, path))
        for selector in selectors
        for path in selector.paths()
    ) or any(len(each.parts) == 1 and isinstance(each.parts[0], str) for each in selectors)


def _is_outward(step: Step) -> bool:
    return step.axis.startswith(_OUTWARD) or step.head in ("root", "id")


def _leading_css(path: Path) -> tuple[str, bool]:
    """CSS for at least what the path's first steps select, and whether those are all its steps.

    It ends with the first step that has a test other than of class or id, since that may look at anything
    below the element, or count its fellows.
    """
    css, steps = ("body", path[2:]) if path[:2] == _BODY else ("", path)
    for step in steps:
        if not ((tag := _TAG.fullmatch(step.head)) and (css or step.slash == "//")):
            return css.strip(), False
        css += (" > " if step.slash == "/" else " ") + tag[1]
        for predicate in step.predicates:
            if not (test := _css_test(predicate)):
                return css.strip(), True
            css += test
    return css.strip() if steps else "", True


def _css_test(predicate: Selector) -> str:
    """A test of one class or of the id, in CSS; empty for any other."""
    name = next((step.head for step in predicate.steps() if _NAME.fullmatch(step.head)), "")
    tests = {f"contains-token(@class, {name})": f"[class~={name}]", f"@id = {name}": f"[id={name}]"}
    return tests.get(str(predicate), "")
