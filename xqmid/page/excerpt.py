"""A smaller XHTML of a page, for a rule to read: Saxon's parsing is the slowest stage of applying one."""

import re
from collections.abc import Sequence

from turbohtml import Element

from xqmid.page import writing
from xqmid.page.document import Page
from xqmid.page.outline import HIDDEN

#: Elements that often hold much and never hold a record's text, link or image.
_EMPTIED = f"script, style, svg, template, noscript, select, textarea, [{HIDDEN}]"
_KEPT = "data-xqmid-kept"
#: A selector names `o:p` as the XHTML does, `o_p`.
_RENAMED_TAG = re.compile(r"(?:^|[\s>+~,(/])[a-zA-Z0-9-]+_")


def excerpt(page: Page, keep: Sequence[str] | None = None, intact: Sequence[str] = ()) -> str:
    """The page's XHTML less what a rule does not read.

    Selectors are CSS, or XPath 1.0 without prefixes if they start with `/`. Only what `keep` and `intact`
    select is left, with its content and its ancestors; `keep=None` keeps the whole page. So a rule must
    not reach these elements by their position, or by their neighbours.

    Hidden and never-read elements stay in place, so that positions inside what is kept still hold. But
    they are emptied, unless they are in or around something that `intact` selects.
    """
    root = page.parsed()
    if any(_RENAMED_TAG.search(each) for each in keep or ()):
        writing.rename_elements(root)
    untouched = _selected(root, intact)
    if keep is not None:
        _prune(root, _selected(root, keep) | untouched)
    spared = {around for element in untouched for around in (element, *element.ancestors)}
    spared.update(inside for element in untouched for inside in element.select(_EMPTIED))
    for element in root.select(_EMPTIED):
        if element not in spared:
            # Whether two digits are cents depends on the character before them, seen or not.
            element.text = element.text[-1:]
    return writing.write(root)


def _selected(root: Element, selectors: Sequence[str]) -> set[Element]:
    found: set[Element] = set()
    for selector in selectors:
        matches = root.xpath(selector) if selector.startswith("/") else root.select(selector)
        if isinstance(matches, list):
            found.update(each for each in matches if isinstance(each, Element))
    return found


def _prune(root: Element, kept: set[Element]) -> None:
    if root in kept:
        return
    for element in kept:
        element.attrs[_KEPT] = ""
    root.prune(f"[{_KEPT}]")
    for element in kept:
        del element.attrs[_KEPT]
