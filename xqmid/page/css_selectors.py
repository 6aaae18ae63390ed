"""Finding a page's own style sheets, and matching their selectors. A broken selector matches nothing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from turbohtml import Element
from turbohtml.convert import css_specificity

from xqmid.page.stylesheets import media_applies

_BRACKETED = re.compile(r"(?<!\\)(?:\[[^\]]*+\]|\(.*\))", re.DOTALL)
_CLASS = re.compile(r"\.((?:[\w-]|\\[^0-9a-fA-F])++)(?!\\)")
_SUBJECT = re.compile(r"(?<!\\)[.#][\w-]++$")
_MANY_SELECTORS = 100
_FEW_ELEMENTS = 10
#: A rule for a pseudo-element styles no element, and one for `.no-js` ends when the page's script starts.
_STYLES_NO_ELEMENT = re.compile(r"(?<!\\)(?:::|:(?:before|after|first-l))|(?<!\()\.no-?js(?![\w-])")


def own_sheets(root: Element) -> Iterator[str]:
    """The text of each `<style>` that applies on a desktop screen."""
    for style in root.select("style"):
        is_css = (style.attr("type") or "text/css").strip().lower() == "text/css"
        if is_css and not style.closest("noscript, template") and media_applies(style.attr("media") or ""):
            yield style.text


def needed_classes(selector: str) -> list[str]:
    """Classes that a page must have for the selector to match anything."""
    return [name.replace("\\", "") for name in _CLASS.findall(_BRACKETED.sub(" ", selector))]


def specificity(selector: str) -> tuple[int, int, int] | None:
    """None if the selector is broken or styles no element."""
    if _STYLES_NO_ELEMENT.search(selector):
        return None
    try:
        return css_specificity(selector)[0]
    except (ValueError, RecursionError):
        return None


def select(root: Element, selector: str) -> list[Element]:
    """The elements below `root` that match."""
    try:
        return root.select(selector)
    except (ValueError, RecursionError):
        return []


def select_each(root: Element, selectors: Collection[str]) -> dict[str, list[Element]]:
    """What each selector matches. Many are not each tried on the whole page, but on what they name."""
    if len(selectors) <= _MANY_SELECTORS:
        return {selector: select(root, selector) for selector in selectors}
    named = defaultdict(list)
    for element in root.select("[class], [id]"):
        named[f"#{element.attr('id')}"].append(element)
        for token in (element.attr("class") or "").split():
            named[f".{token}"].append(element)
    found = {}
    for selector in selectors:
        subject = _SUBJECT.search(selector)
        if subject and len(named[subject[0]]) <= _FEW_ELEMENTS and specificity(selector) is not None:
            found[selector] = [element for element in named[subject[0]] if element.matches(selector)]
        else:
            found[selector] = select(root, selector)
    return found
