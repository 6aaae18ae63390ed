"""What the markup around a value says of it."""

from functools import lru_cache

from xqmid.mine.fields.predicates import NAMING_ATTRIBUTES
from xqmid.mine.fields.text_spans import TextSpans
from xqmid.mine.selectors import stable
from xqmid.page import Node

HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())


def own_elements(node: Node, text: TextSpans) -> list[Node]:
    """The node, with the elements in it and around it that hold just its text; the innermost first."""
    pieces = text.pieces[node]
    chain = [node]
    while inner := next((each for each in chain[0].elements if text.pieces[each] == pieces), None):
        chain.insert(0, inner)
    for each in wrappers(node, text):
        if text.pieces[each] > pieces or text.is_record(each):
            break
        chain.append(each)
    return chain


def wrappers(node: Node, text: TextSpans) -> list[Node]:
    """The elements around a node, up to and with its record; the nearest first."""
    found: list[Node] = []
    while not text.is_record(node) and node.parent and node.parent in text.pieces:
        node = node.parent
        found.append(node)
    return found


def names_of(node: Node) -> tuple[str, ...]:
    """The class tokens, id, naming attributes and custom tag by which a page's author called an element."""
    if not node.attrs:
        return (node.tag,) if "-" in node.tag else ()
    named = [value for name, value in node.attrs.items() if name in NAMING_ATTRIBUTES or name == "id"]
    flags = [
        name[5:] for name, value in node.attrs.items() if name.startswith("data-") and value in ("", "true")
    ]
    return (*named, *_class_names(node.classes), *flags, *[node.tag] * ("-" in node.tag))


@lru_cache(maxsize=8192)
def _class_names(classes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(token.rstrip("*_-") for token in stable(classes))


def link_of(node: Node) -> str:
    """The link that `local:href` reads for a node, as the page spells it."""
    outer: Node | None = node
    while outer and not (outer.tag == "a" and "href" in outer.attrs):
        outer = outer.parent
    outer = outer or next((each for each in node.walk() if each.tag == "a" and "href" in each.attrs), None)
    link = outer.attrs["href"].strip() if outer else ""
    return "" if link == "#" or link.lower().startswith("javascript:") else link
