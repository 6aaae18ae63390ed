"""Which elements a reader does not see, by attribute, inline style and the page's own style sheets."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import chain

from turbohtml import Element, Node, Text

from xqmid.page.cascade import (
    Declaration,
    compile_properties,
    find_sheets,
    list_rules,
    match_rules,
    read_declarations,
)
from xqmid.page.outline import HIDDEN

#: The properties that can hide an element, and the values with which they do.
_HIDING = {
    "display": re.compile(r"none$"),
    "visibility": re.compile(r"hidden$|collapse$"),
    "clip": re.compile(r"rect\((?:[\s,]*[01](?:px)?\b){4}"),
    "clip-path": re.compile(r"inset\(\s*(?:50|100)%\s*\)"),
    "left": re.compile(r"-[0-9]{4,}px|-[0-9]{3,}r?em|-999px"),
}
_PROPERTIES = compile_properties("|".join(_HIDING))
_STYLED = '[style*="display" i], [style*="visibility" i], [style*="clip" i], [style*="left" i]'
#: React sends parts of a page in hidden elements with such ids, then moves them into place.
_HIDDEN_BY_ATTRIBUTE = '[hidden]:not([hidden="until-found" i], [id^="S:"]), dialog:not([open]), [popover]'
#: A script reveals these: the page itself, and images that load late.
_ALWAYS_SHOWN = "html, head, body, img[data-src], img[data-original], img[data-lazy-src], img[data-cfsrc]"
#: A hidden element with more than this share of the page's text is the page, waiting for its script.
_MOST_TEXT = 0.7
_NOT_PROSE = ("script", "style", "template", "noscript", "select", "title")

#: Linked sheets are never fetched, so the class names that mean the same on every site stand in for them.
_FOR_SCREEN_READERS = """
    .sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text, .screen-reader-only, .show-for-sr,
    .element-invisible, .u-visually-hidden, .blind, .sound_only { clip: rect(0, 0, 0, 0) }"""
#: A carousel that goes round keeps copies of its slides out of sight.
_COPIES = ".slick-cloned, .swiper-slide-duplicate, .owl-item.cloned, .splide__slide--clone { display: none }"
#: These are also ordinary words, so they count only on a page that does link to a sheet.
_UTILITIES = """
    .hidden, .hide, .d-none, .is-hidden, .hidden-lg, .visible-xs:not(.visible-lg) { display: none }
    .hidden:where([class*=":block"], [class*=":inline"], [class*=":flex"], [class*=":grid"],
      [class*=":table"], [class*=":contents"], [class*="visible-"]) { display: block }"""
_WIDTHS = ("sm", "md", "lg", "xl")
_DISPLAYS = ("block", "inline", "inline-block", "flex", "inline-flex", "grid", "table-row", "table-cell")


def mark_hidden(root: Element) -> None:
    """Puts the attribute `HIDDEN` on each element that is hidden, with all it holds, on a desktop screen."""
    hidden = set(root.select(_HIDDEN_BY_ATTRIBUTE))
    for name, values in _find_values(root).items():
        found = {element for element, value in values.items() if _HIDING[name].match(value)}
        if name == "visibility":
            found = _less_visible_parts(found, [each for each, value in values.items() if value == "visible"])
        hidden |= found if name == "display" else _keeping_cells(found, name)
    least = 0
    for size, element in sorted(((len(each.text), each) for each in hidden), key=lambda pair: -pair[0]):
        # What has no more text than an element that is not the page, is not the page either.
        if size > least:
            if _is_the_page(element, length := _measure_text(element)):
                continue
            least = max(least, length)
        if not element.matches(_ALWAYS_SHOWN):
            element.attrs[HIDDEN] = ""


def _find_values(root: Element) -> dict[str, dict[Element, str]]:
    """The winning value of each property, on the elements that something hides or makes visible.

    Most rules hide nothing, and are tried only on the few elements that another does hide.
    """
    assumed = _assume_sheet(root.select_one('link[rel~="stylesheet" i]') is not None)
    rules = list_rules(root, find_sheets(root), _PROPERTIES, assumed)
    inline = {each: read_declarations(each.attr("style") or "", _PROPERTIES) for each in root.select(_STYLED)}
    suspects = {element for element, found in inline.items() if _may_hide(found)}
    suspects.update(match_rules(root, [rule for rule in rules if _may_hide(rule.declarations)]))
    reached = match_rules(root, rules, suspects)
    values: dict[str, dict[Element, str]] = {name: {} for name in _HIDING}
    for element in suspects:
        declared = chain(reached.get(element, ()), inline.get(element, ()))
        for name, value, _ in sorted(declared, key=lambda each: each.important):
            values[name][element] = value.lower()
    return values


def _may_hide(declarations: Iterable[Declaration]) -> bool:
    return any(
        _HIDING[name].match(value.lower()) or (name == "visibility" and value.lower() == "visible")
        for name, value, _ in declarations
    )


@cache
def _assume_sheet(links_a_sheet: bool) -> str:
    """The sheet that stands in for linked ones, with Bootstrap's and Tailwind's classes for wide screens."""
    css = _FOR_SCREEN_READERS + _COPIES
    if links_a_sheet:
        css += _UTILITIES
        for width in _WIDTHS:
            shown = ", ".join(f".d-{width}-{display}, .{width}\\:{display}" for display in _DISPLAYS)
            css += f"{shown} {{ display: block }} .d-{width}-none, .{width}\\:hidden {{ display: none }}"
    return css + ", ".join(f".{width}\\:not-sr-only" for width in _WIDTHS) + "{ clip: auto }"


def _less_visible_parts(invisible: set[Element], visible: Iterable[Element]) -> set[Element]:
    """`visibility` is inherited, so an element can be seen inside one that is not: hide around it instead."""
    shown = set(visible)
    holders = {ancestor for element in shown for ancestor in element.ancestors}
    found, todo = set(), list(invisible)
    while todo:
        element = todo.pop()
        if element in holders:
            todo += [child for child in element.children if isinstance(child, Element) and child not in shown]
        else:
            found.add(element)
    return found


def _keeping_cells(unseen: set[Element], by: str) -> set[Element]:
    """An unseen cell keeps its place in its table, and a head for screen readers names its column."""
    found = set()
    for element in unseen:
        if element.tag not in ("td", "th", "thead"):
            found.add(element)
        elif element.tag == "td" or by == "visibility":
            cells = element.select("td, th") if element.tag == "thead" else [element]
            found |= {cell.wrap_children(Element("span")) for cell in cells}
    return found


def _is_the_page(element: Element, length: int) -> bool:
    """Whether the element, with so much text, holds most of the page's."""
    room = length * (1 - _MOST_TEXT) / _MOST_TEXT
    for holder in chain([element], element.ancestors):
        for sibling in chain(holder.previous_siblings, holder.next_siblings):
            if (room := room - _measure_text(sibling)) <= 0:
                return False
    return length > 0


def _measure_text(node: Node) -> int:
    """Roughly how many characters of text there are to read in a node, white space apart."""

    def length(text: str) -> int:
        return len(text) - text.count(" ") - text.count("\n") - text.count("\t")

    if not isinstance(node, Element):
        return length(node.data) if isinstance(node, Text) else 0
    if node.tag in _NOT_PROSE or node.tag == "head":
        return 0
    return length(node.text) - sum(length(each.text) for each in node.iter_elements(_NOT_PROSE))
