"""The computed style of each visible element: font, alignment, colour and decoration."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import cast

import turbohtml
from lxml import etree

from xqmid.page.cascade import (
    Declaration,
    compile_properties,
    find_sheets,
    list_rules,
    match_rules,
    read_declarations,
)
from xqmid.page.document import Page
from xqmid.page.outline import Node
from xqmid.page.style_values import Style, resolve

__all__ = ["Style", "computed_styles"]

#: On a rendered page: the browser's own values, where they differ from the parent's.
_RENDERED = "data-xqmid-style"

_PROPERTIES = compile_properties(
    r"font(?:-family|-size|-style|-weight)?|text-align|text-decoration(?:-line)?|color|--[\w-]++"
)
_declarations = partial(read_declarations, properties=_PROPERTIES)
_VARIABLE = re.compile(r"var\(\s*+(--[\w-]+)")
#: Selectors are matched against XML, in which case matters and nothing is known to be a link.
_CAPITALISED_TAG = re.compile(r"(?<![^\s>+~(])[A-Z][A-Za-z0-9]*")
_LINK = re.compile(r":(?:any-)?link\b")

_BROWSER_SHEET = {
    "h1": "font-size: 2em; font-weight: bold",
    "h2": "font-size: 1.5em; font-weight: bold",
    "h3": "font-size: 1.17em; font-weight: bold",
    "h4": "font-weight: bold",
    "h5": "font-size: 0.83em; font-weight: bold",
    "h6": "font-size: 0.67em; font-weight: bold",
    "b strong": "font-weight: bolder",
    "th": "font-weight: bold; text-align: center",
    "center caption": "text-align: center",
    "i em cite dfn var address": "font-style: italic",
    "u ins": "text-decoration: underline",
    "s strike del": "text-decoration: line-through",
    "blink": "text-decoration: blink",
    "big": "font-size: larger",
    "small sub sup": "font-size: smaller",
    "code kbd pre samp tt xmp": "font-family: monospace",
}
_DEFAULTS = {tag: _declarations(block) for tags, block in _BROWSER_SHEET.items() for tag in tags.split()}
_LINK_COLOR = "#0000ee"
#: On these, `align` moves the box and not the text in it.
_ALIGNED_AS_BOXES = frozenset(("table", "img", "hr", "input", "embed"))
_FONT_SIZES = ("x-small", "small", "medium", "large", "x-large", "xx-large", "xxx-large")
_FONT_SIZE = re.compile(r"\s*([+-]?)([0-9]{1,9})")
_BARE_HEX = re.compile("[0-9a-fA-F]{6}")


@dataclass
class _Context:
    """What an element hands down to its children."""

    style: Style
    root_size: float
    variables: Mapping[str, str]
    #: The contexts already worked out below this one: most elements repeat another's declarations.
    below: "dict[tuple[Declaration, ...], _Context]" = field(default_factory=dict)

    def child(self, declared: tuple[Declaration, ...]) -> "_Context":
        """The context of a child with these declarations, weakest first but for their importance."""
        if declared not in self.below:
            ordered = sorted(declared, key=lambda each: each.important)
            custom = {name: value for name, value, _ in ordered if name.startswith("--")}
            variables = {**self.variables, **custom} if custom else self.variables
            values = self.style._asdict()
            for name, value, _ in ordered:
                if name not in custom:
                    values.update(resolve(name, value, self.style, self.root_size, variables))
            self.below[declared] = _Context(Style(**values), self.root_size, variables)
        return self.below[declared]


def computed_styles(page: Page, linked: Sequence[str] = ()) -> list[Style]:
    """The style of each node of `page.body`, by its index. Broken CSS is skipped, never an error.

    `linked` holds the text of the page's linked sheets, which count as standing before its own.
    """
    root = page.tree
    rendered = _RENDERED in root.attrib
    from_sheets = {} if rendered else _apply_sheets(page, linked)
    link = (
        Declaration("color", _legacy_color(page.body.attrs.get("link", _LINK_COLOR))),
        Declaration("text-decoration", "underline"),
    )

    def declared(node: Node) -> tuple[Declaration, ...]:
        attrs = node.attrs
        if rendered:
            return _declarations(attrs.get(_RENDERED, ""))
        found = link if node.tag == "a" and "href" in attrs else _DEFAULTS.get(node.tag, ())
        if "align" in attrs or node.tag in ("font", "body"):
            found += _presentational(node)
        if from_sheets:
            found += from_sheets.get(node.element, ())
        return found + _declarations(attrs["style"]) if "style" in attrs else found

    html = Node("html", None, root, -1)
    html.attrs = dict(root.items())
    top = _Context(Style(), Style().font_size, {}).child(declared(html))
    top.root_size = top.style.font_size
    contexts: list[_Context] = []
    for node in page.body.walk():
        context = top if node.parent is None else contexts[node.parent.index]
        found = declared(node)
        contexts.append(context.child(found) if found else context)
    return [context.style for context in contexts]


def _apply_sheets(page: Page, linked: Sequence[str]) -> dict[etree._Element, tuple[Declaration, ...]]:
    """For each element of `page.tree` that a rule styles, its declarations from weakest to strongest."""
    if not linked and page.tree.find(".//{*}style") is None:
        return {}
    # Selecting from the document, not from its root element, lets a selector match the root too.
    root = cast(turbohtml.Element, turbohtml.parse_xml(page.xhtml))
    sheets = [*linked, *find_sheets(root)]
    used = set(_VARIABLE.findall(" ".join([*sheets, *page.tree.xpath("//@style", smart_strings=False)])))
    rules = []
    for rule in list_rules(root, sheets, _PROPERTIES):
        selector = _LINK.sub("[href]", _CAPITALISED_TAG.sub(lambda tag: tag[0].lower(), rule.selector))
        if found := tuple(each for each in rule.declarations if each.name[0] != "-" or each.name in used):
            rules.append(rule._replace(selector=selector, declarations=found))
    reached = match_rules(root, rules)
    twins = zip(root.select("*"), page.tree.iter("*"), strict=True) if reached else ()
    return {element: tuple(reached[twin]) for twin, element in twins if twin in reached}


def _presentational(node: Node) -> tuple[Declaration, ...]:
    """What the attributes of HTML before CSS declare."""
    attrs, found = node.attrs, {}
    if node.tag not in _ALIGNED_AS_BOXES:
        found["text-align"] = attrs.get("align", "").lower().replace("middle", "center")
    if node.tag == "body":
        found["color"] = _legacy_color(attrs.get("text", ""))
    if node.tag == "font":
        found["color"] = _legacy_color(attrs.get("color", ""))
        found["font-family"] = attrs.get("face", "")
        if size := _FONT_SIZE.match(attrs.get("size", "")):
            number = int(size[1] + size[2]) + (3 if size[1] else 0)
            found["font-size"] = _FONT_SIZES[min(max(number, 1), 7) - 1]
    return tuple(Declaration(name, value) for name, value in found.items() if value)


def _legacy_color(value: str) -> str:
    return f"#{value}" if _BARE_HEX.fullmatch(value) else value
