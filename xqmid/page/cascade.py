"""Which declarations of a page's style sheets reach each element, for the properties that set text apart."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, cast

import turbohtml
from lxml import etree

from xqmid.page.css_selectors import needed_classes, own_sheets, select, specificity
from xqmid.page.document import Page
from xqmid.page.stylesheets import split_list, style_rules

_DECLARATION = re.compile(
    r";\s*+(font(?:-family|-size|-style|-weight)?|text-align|text-decoration(?:-line)?|color|--[\w-]++)"
    r"\s*+:([^;!]++)(!\s*important)?",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_VARIABLE = re.compile(r"var\(\s*+(--[\w-]+)")
#: Selectors are matched against XML, in which case matters and nothing is known to be a link.
_CAPITALISED_TAG = re.compile(r"(?<![^\s>+~(])[A-Z][A-Za-z0-9]*")
_LINK = re.compile(r":(?:any-)?link\b")


class Declaration(NamedTuple):
    """One property and its value, as written but for the case of the name."""

    name: str
    value: str
    important: bool = False


class _Match(NamedTuple):
    """A selector and what it declares. They sort from the weakest to the strongest."""

    unlayered: bool
    specificity: tuple[int, int, int]
    place: int
    selector: str
    declarations: tuple[Declaration, ...]


def declarations(block: str) -> tuple[Declaration, ...]:
    """Those declarations of a block that bear on text, and its custom properties, in order."""
    return tuple(
        Declaration(name if name.startswith("--") else name.lower(), value.strip(), bool(important))
        for name, value, important in _DECLARATION.findall(";" + _COMMENT.sub("", block))
    )


def cascade(page: Page, linked: Sequence[str]) -> dict[etree._Element, tuple[Declaration, ...]]:
    """For each element of `page.tree` that a rule styles, its declarations from weakest to strongest.

    Importance is left to the caller, which has the inline style to weigh in. What is broken is skipped.
    """
    if not linked and page.tree.find(".//{*}style") is None:
        return {}
    # Selecting from the document, not from its root element, lets a selector match the root too.
    root = cast(turbohtml.Element, turbohtml.parse_xml(page.xhtml))
    reached: dict[turbohtml.Element, list[Declaration]] = defaultdict(list)
    for match in sorted(_possible(page, [*linked, *own_sheets(root)])):
        for element in select(root, match.selector):
            reached[element] += match.declarations
    if not reached:
        return {}
    twins = zip(root.select("*"), page.tree.iter("*"), strict=True)
    return {element: tuple(reached[twin]) for twin, element in twins if twin in reached}


def _possible(page: Page, sheets: Sequence[str]) -> Iterator[_Match]:
    """The selectors that need no class which the page lacks."""
    classes = set(" ".join(page.tree.xpath("//@class", smart_strings=False)).split())
    used = set(_VARIABLE.findall(" ".join([*sheets, *page.tree.xpath("//@style", smart_strings=False)])))
    rules = (rule for sheet in sheets for rule in _text_rules(sheet))
    for place, (selector, needs, block, layered) in enumerate(rules):
        if needs <= classes:
            found = tuple(each for each in declarations(block) if each.name[0] != "-" or each.name in used)
            selector = _LINK.sub("[href]", _CAPITALISED_TAG.sub(lambda tag: tag[0].lower(), selector))
            if found and (weight := specificity(selector)) is not None:
                yield _Match(not layered, weight, place, selector, found)


@lru_cache(maxsize=32)  # The pages of one site repeat their sheets.
def _text_rules(css: str) -> list[tuple[str, frozenset[str], str, bool]]:
    return [
        (selector, frozenset(needed_classes(selector)), rule.declarations, rule.layered)
        for rule in style_rules(css)
        if _DECLARATION.search(";" + rule.declarations)
        for selector in split_list(rule.selectors)
    ]
