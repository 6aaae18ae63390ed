"""A smaller XHTML of a page, for a rule to read: Saxon's parsing is a slow stage of applying one."""

from collections.abc import Iterable, Sequence
from itertools import islice

from turbohtml import Element, Node

from xqmid.page import writing
from xqmid.page.document import Page

_KEPT = "data-xqmid-kept"
#: So many siblings on either side of a container are its neighbours.
_NEAR = 2


def excerpt(page: Page, keep: Sequence[str], beside: str = "") -> str:
    """The page's XHTML with only what `keep` selects, its content and its ancestors.

    Selectors are CSS, or XPath 1.0 without prefixes if they start with `/`. The neighbours of what `beside`
    selects keep their places, and those with the same tag their content too.
    """
    root = page.parsed()
    kept = {each for selector in keep for each in _selected(root, selector)}
    stubs = []
    for container in _selected(root, beside) if beside else ():
        before = _first(container.previous_siblings, _NEAR + 1)
        near = [*before[:_NEAR], *_first(container.next_siblings, _NEAR)]
        if alike := [each for each in near if each.tag == container.tag]:
            kept.update(alike)
            for each in {*before, *near}.difference(alike):
                stubs.append(Element(_KEPT))
                each.append(stubs[-1])
    if root not in kept:
        _prune(root, [*kept, *stubs])
    for stub in stubs:
        stub.extract()
    return writing.write(root)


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
