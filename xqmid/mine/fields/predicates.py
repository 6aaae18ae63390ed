"""The predicates that tell like elements apart: by markup, by label, by icon, by link and by content."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lxml import etree

from xqmid.mine.labels import is_label, leading_label, may_label
from xqmid.mine.selectors import Test, has_attribute, has_class, is_generated, stable, starts_with
from xqmid.page import Node, visible_text
from xqmid.page.outline import local_name, squeeze
from xqmid.roles.vocabulary import CLUTTER, is_utility, match_names, match_values
from xqmid.values.shapes import COLONS, KINDS, has_content, has_digit
from xqmid.xquery import literal

#: Attributes whose value says what an element is.
NAMING_ATTRIBUTES = (
    *("itemprop", "data-label", "data-th", "data-testid", "data-test", "data-test-id", "data-cy"),
    *("data-qa", "data-hook", "data-field", "data-automation-id", "property", "rel"),
)
_ICON_ATTRIBUTES = (
    "data-icon",
    "data-testid",
    "aria-label",
    "alt",
    "href",
    "xlink_href",
    "class",
    "src",
    "d",
)
_LINK_KIND = re.compile(r"(?:[a-z]+://[^/]+|\.*)(/?[A-Za-z_.-]{1,24}[/?]|mailto:|tel:)")
_LINK_END = re.compile(r"/[a-z]{3,20}$")
_MOST_CLASSES = 8

#: What each way of selecting costs. Of the selectors that give the same nodes, a rule gets the cheapest:
#: the one that is likeliest to hold on the site's other pages, and never to give a neighbour's value.
COSTS = {
    "attribute": 0.9,
    "named": 0.95,
    "class": 1.0,
    "label": 1.0,
    "cut": 1.1,
    "unit": 0.1,
    "icon": 1.12,
    "link": 1.15,
    "tag": 1.3,
    "utility": 1.6,
    "kind": 1.7,
    "run": 1.8,
    "unstruck": 1.9,
    "position": 2.0,
    "neighbour": 2.6,
    "negation": 2.8,
    "generated": 8.0,
}


#: The ways in which the page's author called an element something.
NAMING_WAYS = frozenset(("attribute", "named", "class"))


class Predicate(NamedTuple):
    test: Test
    #: One of `COSTS`.
    way: str


def markup_predicates(node: Node) -> tuple[Predicate, ...]:
    """The predicates on classes and naming attributes that the node passes."""
    found = _class_predicates(node.classes) if node.classes else ()
    for name in node.attrs if len(node.attrs) > bool(found) else ():
        if name in NAMING_ATTRIBUTES and (value := node.attrs[name]) and not has_digit(value):
            found = found if name == "rel" and "no" in value else (*found, _attribute(name, value))
        elif name.startswith("data-") and not has_digit(name) and node.attrs[name] in ("", "true"):
            found = (*found, _attribute(name, None))
    return found


@lru_cache(maxsize=8192)
def _class_predicates(classes: tuple[str, ...]) -> tuple[Predicate, ...]:
    kept = [_class(token) for token in stable(classes) if "[" not in token][:_MOST_CLASSES]
    return (*kept, *[_class(token) for token in classes if is_generated(token)][-2:])


@lru_cache(maxsize=8192)
def _class(token: str) -> Predicate:
    way = (
        "generated"
        if is_generated(token) and token[-1] != "*"
        else "utility"
        if is_utility(token)
        else "class"
    )
    is_named = way == "class" and any(
        weight > 0.5 for role, weight in match_names(token).items() if role != CLUTTER
    )
    return Predicate(has_class(token), "named" if is_named else way)


@lru_cache(maxsize=1024)
def _attribute(name: str, value: str | None) -> Predicate:
    return Predicate(has_attribute(name, value), "attribute" if value else "utility")


def content_predicates(node: Node) -> Iterator[Predicate]:
    """The predicates on what the node holds, or stands beside, that it passes."""
    text, parts = visible_text(node), [each for each in node.elements if visible_text(each)]
    if label := leading_label(text):
        yield _starts(label, "label")
    elif (node.element.tail or "").lstrip().startswith(COLONS) and is_label(node):
        yield _starts(text, "label")
    elif parts and may_label(first := visible_text(parts[0])) and first != text and text.startswith(first):
        yield _starts(first, "label" if is_label(parts[0]) else "neighbour")
    if len(parts) == 2 and may_label(last := visible_text(parts[1])) and has_digit(text[:4]):
        yield _ends(last)
    elif (
        has_digit(text[:4])
        and len(text) < 30
        and may_label(unit := text.rpartition(" ")[2])
        and len(unit) > 3
        and (unit.islower() or match_names(unit) or match_values(unit) - {"location"})
    ):
        yield _ends(unit)
    for function in ("previous", "lead") if node.tag != "run" else ():
        before = preceding(node, other_tags=function == "lead")
        if may_label(words := _text(before)):
            is_marked = words.endswith(COLONS) or (isinstance(before, Node) and is_label(before))
            yield _after(function, words, "label" if is_marked else "neighbour")
    link = node.attrs.get("href", "")
    if found := _LINK_KIND.match(link):
        yield _links_to(found[1])
    if (found := _LINK_END.search(link)) and text[:1].isdigit():
        yield _links_to(found[0])
    if node.tag != "run":
        yield from _icons(node)


def preceding(node: Node, *, other_tags: bool = False) -> Node | str:
    """The nearest sibling before the node that has letters or digits, as `local:previous` finds it.

    With `other_tags`, as `local:lead` does, it passes over those with the node's own tag.
    """
    siblings = node.parent.children if node.parent and node.tag != "run" else [node]
    for at in range(siblings.index(node) - 1, -1, -1):
        sibling = siblings[at]
        is_passed = other_tags and isinstance(sibling, Node) and sibling.tag == node.tag
        if not is_passed and has_content(_text(sibling)):
            return sibling
    return ""


def _text(sibling: Node | str) -> str:
    return squeeze(sibling) if isinstance(sibling, str) else visible_text(sibling)


def icon_attributes(node: Node) -> Iterator[tuple[str, str]]:
    """The attributes of the icon with which an element opens, if it does."""
    element: etree._Element | None = node.element
    for _ in range(3):
        element = (
            next(iter(element), None) if element is not None and not (element.text or "").strip() else None
        )
        if element is not None and (
            local_name(str(element.tag)) == "svg" or not has_content(_all_text(element))
        ):
            for each in list(element.iter())[:3]:
                yield from ((name, value) for name in _ICON_ATTRIBUTES if (value := each.get(name)))
            return


def _all_text(element: etree._Element) -> str:
    return next((text for text in element.itertext() if text.strip()), "")


def _icons(node: Node) -> Iterator[Predicate]:
    for name in ("title", "aria-label"):
        if may_label(words := node.attrs.get(name, "")) and words != visible_text(node):
            yield Predicate(has_attribute(name, words), "icon")
    for name, value in icon_attributes(node):
        if name == "class":
            yield from (
                _holds(name, token, "icon") for token in stable(tuple(value.split()))[:3] if "*" not in token
            )
        else:
            yield _holds(
                name, value[:20] if name == "d" else value[-30:], "negation" if name == "d" else "icon"
            )


@lru_cache(maxsize=1024)
def _holds(name: str, part: str, way: str) -> Predicate:
    def holds(node: Node) -> bool:
        return any(part in each.get(name, "") for each in node.element.iterdescendants())

    return Predicate(Test(f"descendant::*[contains(@{name}, {literal(part)})]", holds), way)


@lru_cache(maxsize=1024)
def _starts(label: str, way: str) -> Predicate:
    """A label in the plural is the same label."""
    stem = re.sub(r"(?<=[a-z]{3})s? ?:$", "", label) if label.endswith("s:") else label
    return Predicate(starts_with(stem), way)


@lru_cache(maxsize=1024)
def _ends(caption: str) -> Predicate:
    xpath = f"ends-with(local:text(.), {literal(caption)})"
    return Predicate(Test(xpath, lambda node: visible_text(node).endswith(caption)), "unit")


@lru_cache(maxsize=1024)
def _after(function: str, words: str, way: str) -> Predicate:
    spellings = [words]
    if way == "label" and (stem := re.fullmatch(r"([A-Za-z ]{3,}?)s?( ?:)", words)):
        spellings = [stem[1] + stem[2], f"{stem[1]}s{stem[2]}"]
    listed = ", ".join(map(literal, spellings))
    xpath = f"local:{function}(.) = {f'({listed})' if spellings[1:] else listed}"
    return Predicate(
        Test(xpath, lambda node: _text(preceding(node, other_tags=function == "lead")) in spellings), way
    )


@lru_cache(maxsize=1024)
def _links_to(part: str) -> Predicate:
    xpath = f"contains(@href, {literal(part)})"
    return Predicate(Test(xpath, lambda node: part in node.attrs.get("href", "")), "link")


@lru_cache(maxsize=8)
def is_kind(kind: str) -> Test:
    """The test for a text of one of `shapes.KINDS`."""
    search = re.compile(KINDS[kind]).search
    return Test(f"local:is-{kind}(.)", lambda node: bool(search(visible_text(node))))


HAS_DIGITS = Test('matches(local:text(.), "\\d")', lambda node: bool(has_digit(visible_text(node))))
HAS_TEXT = Test("local:text(.)", lambda node: bool(visible_text(node)))
HAS_CLASS = has_attribute("class")
