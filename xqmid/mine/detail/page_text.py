"""One page as the detail miner sees it: its texts in reading order, and where each element lies in them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from lxml import etree

from xqmid.mine.fields import steps
from xqmid.page import XHTML, Page
from xqmid.page.outline import BLOCKS, Node, squeeze, visible_text

#: From the first leaf of something up to, and without, the first leaf after it.
Span = tuple[int, int]

#: A line this long is prose, whatever links it has.
PROSE_CHARACTERS = 160

_UNWORDY = re.compile(r"[\W_]+")
_CONTROLS = [f"{{{XHTML}}}{tag}" for tag in ("input", "select", "textarea")]
#: This many siblings built alike are a list of other things. With a class and a link each, two are.
_LIST_MEMBERS = 3


@dataclass(frozen=True, slots=True, eq=False)
class Leaf:
    """A text node that is not blank."""

    parent: Node
    #: Its place among the parent's children.
    place: int
    #: Its place among the page's leaves.
    number: int
    text: str

    @property
    def span(self) -> Span:
        """Where it lies."""
        return self.number, self.number + 1


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """The text's letters and digits, in lower case."""
    return _UNWORDY.sub("", text.casefold())


def link_around(node: Node) -> Node | None:
    """The link that the node is, or is in."""
    return next(
        (each for each in (node, *node.ancestors()) if each.tag == "a" and "href" in each.attrs), None
    )


def find_block(leaf: Leaf) -> Node:
    """The innermost block that holds the text."""
    return next((node for node in (leaf.parent, *leaf.parent.ancestors()) if node.tag in BLOCKS), leaf.parent)


def is_struck(node: Node) -> bool:
    """Whether the node is struck out, or it or its parent is named a former price. See `local:struck`."""
    return any(map(steps.is_struck, (node, node.parent or node))) or any(
        each.tag in ("del", "s", "strike") or "line-through" in each.attrs.get("style", "")
        for each in node.ancestors()
    )


def has_control(elements: Iterable[etree._Element]) -> bool:
    """Whether one of the elements is a form's field that is shown."""
    return any(each.tag in _CONTROLS and each.get("type") != "hidden" for each in elements)


def marks(node: Node) -> list[str]:
    """The names that the markup gives the element."""
    named = (
        node.attrs.get(name) for name in ("id", "data-testid", "data-test", "data-qa", "data-hook", "rel")
    )
    return [*node.classes, *filter(None, named)]


class PageText:
    """A page's leaves, and what follows from them."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.body = page.body
        self.nodes = list(self.body.walk())
        self.leaves: list[Leaf] = []
        self.spans: dict[Node, Span] = {}
        #: The leaves that are children of each element.
        self.own: dict[Node, list[Leaf]] = defaultdict(list)
        #: Each element's place among its parent's children.
        self.places: dict[Node, int] = {}
        self._texts: dict[Node, str] = {}
        path = [(self.body, enumerate(self.body.children), 0)]
        while path:
            node, children, start = path[-1]
            for place, child in children:
                if isinstance(child, Node):
                    self.places[child] = place
                    path.append((child, enumerate(child.children), len(self.leaves)))
                    break
                if text := squeeze(child):
                    self.leaves.append(Leaf(node, place, len(self.leaves), text))
                    self.own[node].append(self.leaves[-1])
            else:
                self.spans[node] = start, len(self.leaves)
                path.pop()

    def text(self, node: Node) -> str:
        """The node's visible text."""
        if node not in self._texts:
            self._texts[node] = visible_text(node)
        return self._texts[node]

    def size(self, node: Node) -> int:
        """How many leaves the node holds."""
        start, end = self.spans[node]
        return end - start

    def within(self, node: Node) -> list[Leaf]:
        """The leaves that the node holds."""
        return self.leaves[slice(*self.spans[node])]

    @cached_property
    def stacked(self) -> set[Node]:
        """The elements with a block inside, which therefore are more than a line."""
        found: set[Node] = set()
        for node in reversed(self.nodes):
            if node.parent and (
                node in found or (node.tag in BLOCKS and node.tag != "br" and self.size(node))
            ):
                found.add(node.parent)
        return found

    @cached_property
    def members(self) -> set[Node]:
        """The items of lists of linked things, such as related records."""
        builds: dict[Node, frozenset[str]] = {}
        members: set[Node] = set()
        for node in reversed(self.nodes):
            children = node.elements
            builds[node] = frozenset([node.tag]).union(*(builds[child] for child in children))
            kinds = {
                child: (child.tag, child.classes[:1], builds[child])
                for child in children
                if "a" in builds[child] and child.tag != "p" and self.size(child)
            }
            counts = Counter(kinds.values())
            for child, kind in kinds.items():
                twins = (
                    counts[kind] == 2 and child.classes and self.size(child) > 1 and "img" in builds[child]
                )
                if counts[kind] >= _LIST_MEMBERS or twins:
                    members.add(child)
        return members

    @cached_property
    def lists(self) -> dict[Node, Node]:
        """For each element in such a list, what holds the list."""
        members = self.members
        found: dict[Node, Node] = {}
        for node in self.nodes:
            if node.parent and (node in members or node.parent in found):
                found[node] = node.parent if node in members else found[node.parent]
        return found
