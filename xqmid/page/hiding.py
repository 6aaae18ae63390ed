"""Which elements a reader does not see, by attribute, inline style and the page's own style sheets."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from turbohtml import Element

from xqmid.page.css_selectors import needed_classes, own_sheets, select_each, specificity
from xqmid.page.outline import HIDDEN
from xqmid.page.stylesheets import split_list, style_rules

#: The properties that can hide an element, and the values with which they do.
_HIDING = {
    "display": re.compile(r"none$"),
    "visibility": re.compile(r"hidden$|collapse$"),
    "clip": re.compile(r"rect\((?:[\s,]*[01](?:px)?\b){4}"),
    "clip-path": re.compile(r"inset\(\s*(?:50|100)%\s*\)"),
    "left": re.compile(r"-[0-9]{4,}px|-[0-9]{3,}r?em|-999px"),
}
_DECLARATION = re.compile(r";\s*+(display|visibility|clip|clip-path|left)\s*+:([^;!]++)(!\s*important)?")
#: React sends parts of a page in hidden elements with such ids, then moves them into place.
_HIDDEN_BY_ATTRIBUTE = '[hidden]:not([hidden="until-found" i], [id^="S:"]), dialog:not([open]), [popover]'
#: A script reveals these: the page itself, and images that load late.
_ALWAYS_SHOWN = "html, head, body, img[data-src], img[data-original], img[data-lazy-src]"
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

_ASSUMED, _LAYERED, _SHEET, _INLINE = range(4)
#: Importance, origin, specificity, sheet and place in it: of two declarations the greater wins.
_Rank = tuple[bool, int, tuple[int, int, int], int, int]


class _Declaration(NamedTuple):
    selector: str
    #: Classes that the page must have for the selector to match anything.
    needs: frozenset[str]
    property: str
    value: str
    hides: bool
    rank: _Rank


def mark_hidden(root: Element) -> None:
    """Puts the attribute `HIDDEN` on each element that is hidden, with all it holds, on a desktop screen."""
    hidden = set(root.select(_HIDDEN_BY_ATTRIBUTE))
    for name, values in _cascade(root).items():
        found = {element for element, value in values.items() if _HIDING[name].match(value)}
        if name == "visibility":
            found = _less_visible_parts(found, [each for each, value in values.items() if value == "visible"])
        hidden |= found if name == "display" else _keeping_cells(found, name)
    if not hidden:
        return
    most = _MOST_TEXT * _text_length(root)
    for element in hidden:
        is_the_page = len(element.text) > most and _text_length(element) > most
        if not (is_the_page or element.matches(_ALWAYS_SHOWN)):
            element.attrs[HIDDEN] = ""


def _cascade(root: Element) -> dict[str, dict[Element, str]]:
    """For each property that hides something on the page, its winning value on every element that sets it."""
    styled = [(each, found) for each in root.select("[style]") if (found := _inline(each.attr("style")))]
    classes = set(" ".join(set(root.xpath("//@class"))).split())  # type: ignore[arg-type]
    declarations = [each for sheet in _sheets(root) for each in _possible(sheet, classes)]
    declarations.sort(key=lambda each: each.rank)
    matches = select_each(root, {each.selector for each in declarations if each.hides})
    hiding = {each.property for each in declarations if each.hides and matches[each.selector]}
    hiding |= {name for _, found in styled for name, value, _ in found if _HIDING[name].match(value)}
    matches |= select_each(
        root, {each.selector for each in declarations if each.property in hiding} - {*matches}
    )

    values: dict[str, dict[Element, str]] = {name: {} for name in hiding}
    for important in (False, True):
        for each in declarations:
            if each.rank[0] == important and each.property in hiding:
                values[each.property].update(dict.fromkeys(matches[each.selector], each.value))
        for element, found in styled:
            for name, value, marked in found:
                if marked == important and name in hiding:
                    values[name][element] = value
    return values


def _sheets(root: Element) -> Iterator[dict[str, list[_Declaration]]]:
    yield _assumed(root.select_one('link[rel~="stylesheet" i]') is not None)
    for place, css in enumerate(own_sheets(root)):
        yield _index(css, _SHEET, place)


def _possible(sheet: dict[str, list[_Declaration]], classes: set[str]) -> Iterator[_Declaration]:
    for key in ("", *(sheet.keys() & classes)):
        yield from (each for each in sheet.get(key, ()) if each.needs <= classes)


@cache
def _assumed(links_a_sheet: bool) -> dict[str, list[_Declaration]]:
    """The sheet that stands in for linked ones, with Bootstrap's and Tailwind's classes for wide screens."""
    css = _FOR_SCREEN_READERS + _COPIES
    if links_a_sheet:
        css += _UTILITIES
        for width in _WIDTHS:
            shown = ", ".join(f".d-{width}-{display}, .{width}\\:{display}" for display in _DISPLAYS)
            css += f"{shown} {{ display: block }} .d-{width}-none, .{width}\\:hidden {{ display: none }}"
    css += ", ".join(f".{width}\\:not-sr-only" for width in _WIDTHS) + "{ clip: auto }"
    return _index(css, _ASSUMED, 0)


@lru_cache(maxsize=64)  # The pages of one site repeat their sheets.
def _index(css: str, origin: int, place: int) -> dict[str, list[_Declaration]]:
    """The sheet's declarations that bear on hiding, by one of the classes that they need."""
    index = defaultdict(list)
    order = 0
    for rule in style_rules(css):
        if not (found := _declarations(rule.declarations)):
            continue
        for selector in split_list(rule.selectors):
            if (weight := specificity(selector)) is None:
                continue
            needs = needed_classes(selector)
            for name, value, important in found:
                order += 1
                rank = (important, _LAYERED if rule.layered else origin, weight, place, order)
                hides = bool(_HIDING[name].match(value))
                declaration = _Declaration(selector, frozenset(needs), name, value, hides, rank)
                index[needs[-1] if needs else ""].append(declaration)
    return dict(index)


def _declarations(block: str | None) -> tuple[tuple[str, str, bool], ...]:
    """(property, value, whether important) for those declarations of a block that bear on hiding."""
    found = _DECLARATION.findall(f";{block}".lower())
    return tuple((name, value.strip(), bool(important)) for name, value, important in found)


@lru_cache(maxsize=1024)
def _inline(style: str | None) -> tuple[tuple[str, str, bool], ...]:
    return _declarations(re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", style or ""))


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


def _text_length(element: Element) -> int:
    """Roughly how many characters of text there are to read in an element, white space apart."""

    def length(text: str) -> int:
        return len(text) - text.count(" ") - text.count("\n") - text.count("\t")

    return length(element.text) - sum(length(each.text) for each in element.iter_elements(_NOT_PROSE))
