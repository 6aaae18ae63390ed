"""An inert copy of what a reader sees of a page. Only listed tags and attributes are written, all escaped."""

import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from xqmid.page import XHTML, Node, Page

#: A node, or a text by its parent and its place among the children.
Place = Node | tuple[Node, int]
#: The numbers of regions, by place.
Marks = Mapping[Place, Sequence[int]]
#: The attribute that holds an element's number, where a script is to find it.
NUMBER = "data-xqmid-node"

_VOID = frozenset({"br", "col", "hr", "img", "input", "wbr"})
#: Any other element becomes a span. Custom ones, with a dash, mean nothing without their script.
_TAG = re.compile(
    "a|abbr|address|article|aside|b|bdi|bdo|big|blockquote|body|br|button|caption|center|cite|code|col|"
    "colgroup|data|dd|del|details|dfn|dir|div|dl|dt|em|fieldset|figcaption|figure|font|footer|form|h[1-6]|"
    "header|hgroup|hr|i|img|input|ins|kbd|label|legend|li|main|mark|menu|nav|nobr|ol|p|picture|pre|q|ruby|s|"
    "samp|search|section|small|span|strike|strong|sub|summary|sup|table|tbody|td|tfoot|th|thead|time|tr|tt|"
    "u|ul|var|wbr|(?!xqmid-)[a-z][a-z0-9]*-[a-z0-9-]*"
)
_ATTRIBUTE = re.compile(
    "align|alt|bgcolor|border|cellpadding|cellspacing|class|color|colspan|dir|face|height|id|lang|nowrap|"
    "open|placeholder|role|rowspan|size|span|start|text|type|valign|value|width"
)
_CONTROLS = frozenset({"button", "input", "summary"})
#: The policy stops these loads in any case; without them the browser does not even try.
_LOADING = re.compile(r"""@import|(?:url|image-set)\((?!\s*["']?data:image/)""", re.IGNORECASE)
_PLACEHOLDER = (
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='48' height='32'%3E"
    "%3Crect width='100%25' height='100%25' fill='%23888' opacity='.2'/%3E%3C/svg%3E"
)


def own_styles(page: Page) -> str:
    """The page's `<style>` elements."""
    written = []
    for style in page.tree.iter(f"{{{XHTML}}}style"):
        if next(style.iterancestors(f"{{{XHTML}}}noscript", f"{{{XHTML}}}template"), None) is None:
            # CSS ignores the comment marks that old pages put around it, and reads any other `<` escaped.
            css = _without_loads(style.text or "").replace("<!--", "").replace("<", r"\3c ")
            written.append(f'<style media="{escape(style.get("media", ""))}">{css}</style>')
    return "".join(written)


def sanitize_body(page: Page, regions: Marks, firsts: Marks, *, numbered: bool = False) -> str:
    """The page's `<body>`. Links lead nowhere, controls do nothing, and images are grey boxes.

    Records get their `regions` in `data-xqmid-regions`. The first of region N holds an anchor, `#xqmid-N`.
    """
    pieces: list[str] = []
    waiting: list[int] = []
    todo: list[tuple[Place | None, Node | str]] = [(page.body, page.body)]
    while todo:
        place, node = todo.pop()
        if place is None:
            pieces.append(str(node))
            continue
        marked = {"data-xqmid-regions": " ".join(map(str, regions[place]))} if place in regions else {}
        waiting += firsts.get(place, ())
        if isinstance(node, Node):
            tag = node.tag if _TAG.fullmatch(node.tag) else "span"
            marked |= {NUMBER: str(node.index)} if numbered else {}
            pieces.append(f"<{tag}{print_attributes(_attributes(node) | marked)}>")
            if tag not in _VOID:
                todo += [(None, f"</{tag}>"), *reversed([*_children(node)])]
            continue
        # An anchor waits for the next text, since not every element can hold one.
        while waiting and node.strip():
            pieces.append(f'<xqmid-anchor id="xqmid-{waiting.pop()}"></xqmid-anchor>')
        pieces.append(f"<span{print_attributes(marked)}>{escape(node)}</span>" if marked else escape(node))
    return "".join(pieces)


def print_attributes(attributes: Mapping[str, str]) -> str:
    """Attributes as they stand in a start tag."""
    return "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())


def _children(node: Node) -> Iterator[tuple[Place, Node | str]]:
    for index, child in enumerate(node.children):
        yield (child if isinstance(child, Node) else (node, index)), child


def _attributes(node: Node) -> dict[str, str]:
    kept = {name: value for name, value in node.attrs.items() if _ATTRIBUTE.fullmatch(name)}
    if style := node.attrs.get("style"):
        kept["style"] = _without_loads(style)
    if node.tag == "img":
        own = node.attrs.get("src", "")
        kept |= (
            {"src": own}
            if own.startswith("data:image/")
            else {"src": _PLACEHOLDER, "data-xqmid-unloaded": ""}
        )
    if node.tag in _CONTROLS:
        kept["inert"] = ""
    return kept


def _without_loads(css: str) -> str:
    return _LOADING.sub(lambda match: "@unloaded" if match[0][0] == "@" else "unloaded(", css)
