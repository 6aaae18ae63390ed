"""What a reader sees of a page: a light tree of its visible elements, and their text.

`visible_text` must agree with `local:text` in `rule/library/text.xq`.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from lxml import etree

XHTML = "http://www.w3.org/1999/xhtml"
#: Tidying puts this attribute on each element that an attribute, inline style or style sheet hides.
HIDDEN = "data-xqmid-hidden"

#: Elements whose content is never read as text.
UNREAD = frozenset(
    "script style template noscript svg iframe object video audio canvas select textarea datalist "
    "title rp rt noembed noframes".split()
)
#: Elements that set their text apart from its neighbours. The last three are those of JSON as XML.
BLOCKS = frozenset(
    "address article aside blockquote br button caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre "
    "section summary table tbody td tfoot th thead tr ul string number boolean".split()
)

_SMALL = frozenset(("sup", "span", "small"))
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_NO_WIDTH = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff\ue000-\uf8ff]")
_CLASS_TOKEN = re.compile("[^ \t\n\r]+")


class Node:
    """A visible element. Its children are nodes and strings, in document order."""

    __slots__ = ("attrs", "children", "classes", "element", "end", "index", "order", "parent", "tag", "text")

    def __init__(self, tag: str, parent: "Node | None", element: etree._Element, index: int) -> None:
        self.tag = tag
        self.parent = parent
        self.element = element
        #: The page's nodes in document order; `index` and `end` bound this one and those below it.
        self.order: list[Node] | None = None
        self.index = self.end = index
        self.attrs: dict[str, str] = {}
        self.classes: tuple[str, ...] = ()
        self.children: list[Node | str] = []
        #: What `visible_text` gave, once it has been asked.
        self.text: str | None = None

    @property
    def elements(self) -> "list[Node]":
        """The children that are nodes."""
        return [child for child in self.children if type(child) is Node]

    def walk(self) -> "Iterator[Node]":
        """This node and all below it, in document order."""
        if self.order is not None:
            return iter(self.order[self.index : self.end])
        return chain([self], *[child.walk() for child in self.elements])

    def ancestors(self) -> "Iterator[Node]":
        """The nodes around this one, nearest first."""
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def __repr__(self) -> str:
        return f"<{'.'.join((self.tag, *self.classes))} #{self.index}>"


@lru_cache(maxsize=256)
def local_name(tag: str) -> str:
    """An element's tag without its namespace."""
    return tag.rpartition("}")[2]


def outline(root: etree._Element) -> Node:
    """The tree of `root` less all that is hidden or never read."""
    tags: dict[object, str] = {}
    tokens: dict[str, tuple[str, ...]] = {}
    order: list[Node] = []
    path = [(Node("", None, root, -1), iter([root]))]
    while path:
        parent, elements = path[-1]
        siblings = parent.children
        for element in elements:
            qualified = element.tag
            tag = tags.get(qualified) or tags.setdefault(qualified, local_name(str(qualified)))
            attrs = dict(element.items())
            if tag in UNREAD or (HIDDEN in attrs and order):
                if tail := element.tail:
                    siblings.append(tail)
                continue
            node = Node(tag, parent, element, len(order))
            order.append(node)
            node.order, node.attrs, node.end = order, attrs, len(order)
            if "class" in attrs:
                listed = attrs["class"]
                node.classes = tokens.get(listed) or tokens.setdefault(
                    listed, tuple(dict.fromkeys(_CLASS_TOKEN.findall(listed)))
                )
            if text := element.text:
                node.children.append(text)
            siblings.append(node)
            if tail := element.tail:
                siblings.append(tail)
            if len(element):
                path.append((node, iter(element)))
                break
        else:
            parent.end = len(order)
            path.pop()
    order[0].parent = None
    return order[0]


def squeeze(text: str) -> str:
    """`text` with each run of white space as one space, and without invisible marks or icon glyphs."""
    return " ".join((text if text.isascii() else _NO_WIDTH.sub("", text)).split())


def visible_text(node: Node) -> str:
    """The node's text as a reader sees it. Raised digits stay raised: `$12<sup>99</sup>` is `$12⁹⁹`."""
    if node.text is None:
        pieces: list[str] = []
        todo = node.children[::-1]
        while todo:
            child = todo.pop()
            if isinstance(child, str):
                pieces.append(child)
            elif child.tag in BLOCKS:
                if child.text is None:
                    pieces.append(" ")
                    todo.append(" ")
                    todo += child.children[::-1]
                else:
                    pieces.append(f" {child.text} ")
            elif child.tag in _SMALL and is_raised(child):
                pieces.append(str(child.children[0]).strip().translate(_RAISED))
            else:
                todo += child.children[::-1]
        node.text = squeeze("".join(pieces))
    return node.text


def has_text(node: Node) -> bool:
    """Whether `visible_text` would give anything."""
    return any(isinstance(child, str) and squeeze(child) for each in node.walk() for child in each.children)


def is_raised(node: Node) -> bool:
    """Whether the node is digits in `<sup>`, or two digits set hard against a number, as cents are."""
    if node.tag not in _SMALL or len(node.children) != 1 or len(node.element):
        return False
    digits = str(node.children[0]).strip(" \t\n\r")
    if not (digits.isascii() and digits.isdigit()):
        return False
    if node.tag == "sup":
        return True
    if len(str(node.children[0])) != 2 or len(digits) != 2:
        return False
    previous, parent = node.element.getprevious(), node.element.getparent()
    if previous is None:
        before = "" if parent is None else parent.text or ""
    else:
        before = previous.tail or "".join(previous.itertext())
    return "0" <= before[-1:] <= "9"
