"""What a slot holds, and the elements around it."""

from collections import Counter
from itertools import takewhile

from xqmid.mine.fields.reader import Reader
from xqmid.mine.fields.slots import Slot
from xqmid.mine.sampling import spread
from xqmid.page import Node, visible_text
from xqmid.values.shapes import kind_of

_IMAGE_SOURCES = (
    "data-src",
    "data-original",
    "data-lazy-src",
    "data-lazy",
    "data-ks-lazyload",
    "data-srcset",
    "src",
)


def surroundings(slot: Slot, reader: Reader, *, sole: bool = False) -> list[Node]:
    """One of the slot's nodes, those within it that hold all its text, and its wrappers; innermost first.

    With `sole`, only the wrappers that hold nothing else, or nothing but the slot's label or other values.
    """
    row = next(
        (row for row in slot.rows[len(slot.rows) // 2 :] + slot.rows if row and reader.pieces(row[0])), None
    )
    row = row or slot.nodes[:1]
    node, pieces = row[0], reader.pieces(row[0])
    chain = [node]
    while pieces and (inner := [each for each in chain[0].elements if reader.pieces(each) == pieces]):
        chain.insert(0, inner[0])
    wrappers = list(takewhile(reader.is_within, node.ancestors()))
    most = 2 * len(row) * pieces if len(row) > 1 else pieces + bool(slot.label or slot.beside)
    return chain + [each for each in wrappers if not sole or reader.pieces(each) <= most]


def link_of(node: Node, reader: Reader) -> str:
    """The link that `local:href` reads for a node, as the page spells it."""
    outer: Node | None = node
    while outer and not (outer.tag == "a" and "href" in outer.attrs):
        outer = outer.parent
    if outer is None and node in reader.media:
        outer = next((each for each in node.walk() if each.tag == "a" and "href" in each.attrs), None)
    link = outer.attrs["href"].strip() if outer else ""
    return "" if link == "#" or link.lower().startswith("javascript:") else link


def values(slot: Slot, reader: Reader) -> list[tuple[str, ...]]:
    """For each record, what the slot holds."""
    read = {"text": visible_text, "url": lambda node: link_of(node, reader), "image": _image_of}[slot.read]
    return [tuple(filter(None, map(read, row))) if row else () for row in slot.rows]


def _image_of(node: Node) -> str:
    attrs = node.attrs
    found = (attrs.get(name, "") for name in (*_IMAGE_SOURCES, "srcset", "data-bg", "style"))
    lazy = (value for name, value in attrs.items() if name.startswith("data-") and "/" in value)
    return " ".join(
        [next((each for each in found if each and not each.startswith("data:")), ""), *lazy]
    ).strip()


def kind(slot: Slot, reader: Reader) -> str:
    """The commonest kind among the slot's values."""
    return Counter(kind_of(visible_text(node)) for node in spread(slot.nodes, 12)).most_common(1)[0][0]
