"""The parts of a page that a pattern's rule can read. What is not understood here reaches the whole page."""

import re
from typing import NamedTuple

from xqmid.mine.paging import pager_parts
from xqmid.pattern import Pattern
from xqmid.rule.prolog import library, needed

_STRING = re.compile(r'"[^"]*"')
_BODY = "/h:html/h:body"
_STEP = re.compile(r"(//?)h:([a-z][a-z0-9-]*)(?=[\[/]|$)")
_TEST = re.compile(r'\[(?:contains-token\(@(class), "([\w-]+)"\)|@(id) = "([\w:.-]+)")\]', re.ASCII)
#: A slash that starts at the root.
_ABSOLUTE = re.compile(r"(?<![\w\])*./])/")
_OUTWARD = re.compile(r"\.\.|(?<![\w:-])(?:(?:ancestor|parent|preceding|following)[a-z-]*::|(?:root|id)\()")
_SECTION = re.compile(r"(?:\.\./)*preceding-sibling::h:(h[1-6])\[local:text\(\.\)\]\[1\]")
_TABLES = re.compile(r"//h:table\b")
#: A function of the library that has such a step may read anything on the page,
_ROAMS = re.compile(r"preceding::|following::|\broot\(|[ (]//?[h*]|table/(?:\.\.|[a-z]+-sibling)")
#: unless it is known to read only this.
_BEYOND = {"local:base": "", "local:caption": "h1, h2, h3, h4", "local:headless": "table"}


class Reach(NamedTuple):
    """Selectors for `page.excerpt.excerpt`."""

    keep: tuple[str, ...]
    #: The list's container, where its neighbours lie outside what is kept: the check for drift reads them.
    beside: str = ""


def reach_of(pattern: Pattern) -> Reach | None:
    """`None` for the whole page."""
    pager = pager_parts(pattern.next)
    if pager is None or pattern.kind == "detail":
        return None
    selects = [field.select for _, field in pattern.walk()]
    sections = [found[1] for each in selects if (found := _SECTION.fullmatch(each))]
    inner = [each for each in selects if not _SECTION.fullmatch(each)]
    inner += [expression for _, expression in (*pattern.variables, *pattern.marks)]
    source = "\n".join([pattern.records, *inner])
    if pattern.kind == "table":
        keep, beside = "table", ""
        rest = _TABLES.sub("$tables", source)
    else:
        keep, is_container = _leading_css(pattern.container)
        beside = keep * is_container
        rest = (
            source.replace(pattern.container, "$container") if pattern.container in pattern.records else "/"
        )
    rest = _STRING.sub('""', rest)
    roaming = {name for name in needed(source) if _ROAMS.search(library()[name][0])}
    if not keep or _ABSOLUTE.search(rest) or _OUTWARD.search(rest) or roaming - _BEYOND.keys():
        return None
    beyond = filter(None, map(_BEYOND.get, sorted(roaming)))
    return Reach((keep, *sections, *beyond, *pager), beside)


def _leading_css(path: str) -> tuple[str, bool]:
    """CSS for at least what the path's first steps select, and whether those are all its steps.

    It ends with the first step that has a test other than of class or id, since that may look at anything
    below the element, or count its fellows.
    """
    if path == _BODY or _OUTWARD.search(_STRING.sub("", path)):
        return "", False
    css, at = ("body", len(_BODY)) if path.startswith(_BODY + "/") else ("", 0)
    while (step := _STEP.match(path, at)) and (css or step[1] == "//"):
        css += (" > " if step[1] == "/" else " ") + step[2]
        at = step.end()
        while test := _TEST.match(path, at):
            css += f'[class~="{test[2]}"]' if test[1] else f'[id="{test[4]}"]'
            at = test.end()
    return css.strip(), "/" not in _STRING.sub("", path[at:]) or "[" in path[at:]
