"""One pass over a page that sums up what lies below each node."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache

from xqmid.mine.regions.context import find_surroundings, is_margin
from xqmid.mine.sampling import spread
from xqmid.page import Node
from xqmid.values.shapes import has_digit, is_dated, is_priced

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))

# What a subtree holds, as bits of `Tally.holds`.
IMAGE, HEADING, DATE, PRICE, DIGIT, LINK, CONTROL, EMPHASIS, HEAD_CELL = (1 << bit for bit in range(9))
_HOLDS = {
    "img": IMAGE,
    "time": DATE,
    "th": HEAD_CELL,
    **dict.fromkeys(HEADINGS, HEADING),
    **dict.fromkeys(("input", "button", "label"), CONTROL),
    **dict.fromkeys(("b", "strong"), EMPHASIS),
}
# Shapes share bits past this many, which bounds the cost of comparing two on a huge page.
_SHAPE_BITS = 2048
# Dates and prices are looked for this far into a text.
_SEARCHED = 60
# A menu of no more elements than this crowds no list out.
_SMALL_MENU = 10
_LONGEST_PAGER = 150
_PAGER = re.compile(r"pagina|paging|pager|page-?_?(?:nav|num|link|list|bar)|load-?_?more", re.IGNORECASE)
_SITE = re.compile(r"^(?:https?:)?//[^/]*")
_DIGIT = re.compile(r"\d")


class Tally:
    """Sums over a node and all below it, or over a run of siblings."""

    __slots__ = (
        "digest",
        "holds",
        "link",
        "linked",
        "longest_link",
        "nodes",
        "opening",
        "pieces",
        "shape",
        "size",
        "start",
        "tags",
    )

    def __init__(self, start: int) -> None:
        #: Characters of text on the page before it.
        self.start = start
        #: Characters of text: all, those within links, and those of the longest link.
        self.size = self.linked = self.longest_link = 0
        self.pieces = self.nodes = self.holds = self.digest = 0
        #: The first piece of text.
        self.opening = ""
        #: The address of the longest link.
        self.link = ""
        #: A bit for each kind of parent and child in it that shows something: by class, and by tag alone.
        self.shape = self.tags = 0

    def add(self, other: "Tally") -> None:
        self.opening = self.opening or other.opening
        self.size += other.size
        self.linked += other.linked
        self.pieces += other.pieces
        self.nodes += other.nodes
        self.holds |= other.holds
        self.digest += other.digest
        self.shape |= other.shape
        self.tags |= other.tags
        if other.longest_link > self.longest_link or not self.link:
            self.longest_link, self.link = other.longest_link, other.link

    def read(self, text: str) -> None:
        """Counts in a text that is stripped and not empty."""
        self.opening = self.opening or text
        size = len(text)
        self.size += len(" ".join(text.split())) if size > 20 and "  " in text else size
        self.pieces += 1
        self.digest += hash(text)
        if has_digit(text):
            self.holds |= _figures(_DIGIT.sub("1", text)) if size < _SEARCHED else DIGIT


@lru_cache(maxsize=4096)
def _figures(text: str) -> int:
    return DIGIT | (DATE if is_dated(text) else 0) | (PRICE if is_priced(text) else 0)


@lru_cache(maxsize=4096)
def _family(token: str) -> str:
    """A class token without the numbers that tell its bearers apart."""
    return _DIGIT.sub("", token)


class SubtreeStats:
    """A page's nodes in document order, with a tally and a tag path for each."""

    def __init__(self, body: Node) -> None:
        self.nodes = list(body.walk())
        self.tallies = [Tally(0) for _ in self.nodes]
        self._contexts: dict[Node, int] = {}
        self._pager_nodes: set[Node] = set()
        #: A number that nodes share when the tags from the body down to them are the same.
        self.paths = [0] * len(self.nodes)
        self.depths = [0] * len(self.nodes)
        #: Whether a node lies in a menu, or in the page's header or footer.
        self.margins = [False] * len(self.nodes)
        self._bits: dict[object, int] = {}
        #: The bits by which each node shows in its parent's `shape` and `tags`.
        self._own = [(0, 0)] * len(self.nodes)
        self._sum_up()
        self.size = self.tallies[0].size or 1
        self._number()
        self._pagers = sorted(self.tallies[node.index].start for node in self._pager_nodes)
        tops = [(node.tag, self.tallies[node.index]) for node in self.nodes if node.tag in ("main", "h1")]
        self.has_main = any(tag == "main" and tally.size for tag, tally in tops)
        #: Where the text after each main heading starts.
        self.headlines = [tally.start + tally.size for tag, tally in tops if tag == "h1" and tally.size]

    def context(self, node: Node) -> int:
        """What the node and those around it are named as, in the bits of `surroundings`."""
        known, line = self._contexts, []
        above: Node | None = node
        while above and above not in known:
            line.append(above)
            above = above.parent
        bits = known[above] if above else 0
        for each in reversed(line):
            bits = known[each] = find_surroundings(each, bits, self.tallies[each.index].size / self.size)
        return bits

    def tally(self, run: Iterable[Node | str]) -> Tally:
        """The sums over a run of siblings, as if one element held them."""
        total = Tally(-1)
        for child in run:
            if isinstance(child, str):
                if text := child.strip():
                    total.read(text)
                    total.shape |= self._bit("text")
                    total.tags |= self._bit("text")
                continue
            part = self.tallies[child.index]
            if total.start < 0:
                total.start = max(0, part.start - total.size)
            total.add(part)
            shape, tags = self._own[child.index]
            total.shape |= shape
            total.tags |= tags
        return total

    def to_pager(self, offset: int) -> int | None:
        """How much text lies between `offset` and the next set of page links."""
        at = bisect_left(self._pagers, offset)
        return self._pagers[at] - offset if at < len(self._pagers) else None

    def _bit(self, key: object) -> int:
        return self._bits.get(key) or self._bits.setdefault(key, 1 << len(self._bits) % _SHAPE_BITS)

    def _sum_up(self) -> None:
        tallies, own = self.tallies, self._own
        known: dict[tuple[str, str, str], tuple[int, int]] = {}
        for node, tally in zip(reversed(self.nodes), reversed(tallies), strict=True):
            tag = node.tag
            for child in node.children:
                if isinstance(child, str):
                    if text := child.strip():
                        tally.read(text)
                    continue
                part = tallies[child.index]
                part.start = tally.size
                if part.size or part.holds:
                    tally.add(part)
                    key = tag, child.tag, child.classes[0] if child.classes else ""
                    if key not in known:
                        tags = self._bit(key[:2])
                        known[key] = (
                            tags | self._bit((key[1], ".", _family(key[2]))) if key[2] else tags,
                            tags,
                        )
                    shape, tags = own[child.index] = known[key]
                    tally.shape |= shape
                    tally.tags |= tags
            tally.nodes += 1
            if tag == "a":
                tally.linked = tally.longest_link = tally.size
                tally.link = node.attrs.get("href", "")
                tally.holds |= LINK if "href" in node.attrs else 0
            elif tag in _HOLDS:
                tally.holds |= _HOLDS[tag]
            if tally.holds & LINK and tally.size < _LONGEST_PAGER and _looks_like_pager(node):
                self._pager_nodes.add(node)

    def _number(self) -> None:
        numbers: dict[tuple[int, str], int] = {}
        tallies, depths, margins, paths = self.tallies, self.depths, self.margins, self.paths
        for index, node in enumerate(self.nodes):
            if node.parent is None:
                continue
            above = node.parent.index
            tallies[index].start += tallies[above].start
            depths[index] = depths[above] + 1
            margins[index] = margins[above] or (
                node.end - index > _SMALL_MENU and is_margin(node, tallies[index].size / self.size)
            )
            paths[index] = numbers.setdefault((paths[above], node.tag), len(numbers) + 1)

    def is_pager(self, node: Node) -> bool:
        """Whether the node is a set of page links, or one of them."""
        return node in self._pager_nodes


def _looks_like_pager(node: Node) -> bool:
    if node.tag == "a" and (node.attrs.get("rel") == "next" or node.children in (["2"], ["3"])):
        return True
    return _names_pager(node.classes)


@lru_cache(maxsize=4096)
def _names_pager(classes: tuple[str, ...]) -> bool:
    return bool(_PAGER.search(" ".join(classes)))


@lru_cache(maxsize=4096)
def link_shape(address: str) -> tuple[str, int]:
    """What the links to a site's pages of one kind have in common: their first folder, and their depth."""
    path, query, _ = _SITE.sub("", address).partition("?")
    steps = path.strip("/").split("/")
    return _family(steps[0]) if query or steps[1:] else "", len(steps)


def find_common_bits(shapes: list[int]) -> int:
    """The bits that more than half of some evenly spaced `shapes` have."""
    sample = spread(shapes, 9)
    at_least = [-1] + [0] * (len(sample) // 2 + 1)
    for shape in sample:
        for count in range(len(at_least) - 1, 0, -1):
            at_least[count] |= at_least[count - 1] & shape
    return at_least[-1]


def compare_shapes(one: int, other: int) -> float:
    """The share of two shapes' bits that both have."""
    return (one & other).bit_count() / (one | other).bit_count() if one or other else 1.0
