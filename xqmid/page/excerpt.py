"""A smaller XHTML of a page, for a rule to read: Saxon's parsing is a slow stage of applying one."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from turbohtml import Element, Node

from xqmid.page import xhtml_writer
from xqmid.page.document import Page

_KEPT = "data-xqmid-kept"
#: Often most of a page's bytes. Rules read none of it but JSON-LD.
_CODE = ':is(head, body) > :is(style, script:not([type*="ld+json"]))'
#: So many siblings on either side of a container are its neighbours.
_NEAR = 2
#: Found only in text, since a line break in an attribute is written as a reference.
_INDENT = re.compile(r"\n[ \t\n]+")


def excerpt(page: Page, keep: Sequence[str], beside: str = "") -> str:
    """The page's XHTML with only what `keep` selects, its content and its ancestors, and no indentation.

    Selectors are CSS, or XPath 1.0 without prefixes if they start with `/`. The neighbours of what `beside`
    selects keep their places, and those with the same tag their content too. Where the root is kept, the
    page's own scripts and style sheets are still emptied.
    """
    if page.data.startswith(xhtml_writer.OPENING.encode()):
        return page.xhtml  # Read back as XML, its elements are in a namespace that the selectors do not name.
    root = page.parsed()
    found = {selector: _selected(root, selector) for selector in {*keep, beside} - {""}}
    kept = {each for selector in keep for each in found[selector]}
    stubs = []
    for container in found.get(beside, ()):
        before = _first(container.previous_siblings, _NEAR + 1)
        near = [*before[:_NEAR], *_first(container.next_siblings, _NEAR)]
        if alike := [each for each in near if each.tag == container.tag]:
            kept.update(alike)
            for each in {*before, *near}.difference(alike):
                stubs.append(Element(_KEPT))
                each.append(stubs[-1])
    if root not in kept:
        _prune(root, [*kept, *stubs])
    else:
        for code in root.select(_CODE):
            code.clear()
    for stub in stubs:
        stub.extract()
    return _INDENT.sub("\n", xhtml_writer.write(root))


def _first(siblings: Iterable[Node], count: int) -> list[Element]:
    return [*islice((each for each in siblings if isinstance(each, Element)), count)]


def _selected(root: Element, selector: str) -> list[Element]:
    if not selector.startswith("/"):
        return root.select(selector)
    matches = root.xpath(selector)
    return [each for each in matches if isinstance(each, Element)] if isinstance(matches, list) else []


def _prune(root: Element, kept: list[Element]) -> None:
    for element in kept:
        element.attrs[_KEPT] = ""
    root.prune(f"[{_KEPT}]")
    for element in kept:
        del element.attrs[_KEPT]
