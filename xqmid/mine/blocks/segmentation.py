"""A page divided into visual blocks, with like neighbours clustered into one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from rapidfuzz.distance import Levenshtein

from xqmid.mine.blocks.boxes import NEAR, PAGE_WIDTH, Box, estimate_boxes, read_box
from xqmid.page import Node, visible_text
from xqmid.page.outline import BLOCKS

#: An image weighs as much as this many words, and a word is this many characters in any script.
_IMAGE_WORDS, _WORD = 4, 6
#: An element of no more words than this is one block.
_COHERENT = 40
#: The paper's greatest edit distance within a cluster. Between small blocks, a share of their tags.
_ALPHA, _ALPHA_SHARE = 10, 0.4
_MOST_TAGS = 60
#: These tell nothing of a block's structure.
_NEUTRAL = frozenset({"span", "div", "font"})
_UNDIVIDED = frozenset({"nav", "footer", "aside", "p"})
_WRAPPERS = (BLOCKS - {"br", "hr", "button"}) | {"body"}


@dataclass(eq=False)
class Block:
    """Elements that a reader sees as one part of the page."""

    nodes: list[Node]
    box: Box
    #: The paper's score: words and images, weighted.
    points: int

    @cached_property
    def tags(self) -> list[str]:
        """The structure of a typical member."""
        return list_tags(self.nodes[len(self.nodes) // 2])

    @cached_property
    def text(self) -> str:
        return " ".join(map(visible_text, self.nodes))


def list_tags(node: Node) -> list[str]:
    """The tags in and below a node that shape it."""
    return list(islice((each.tag for each in node.walk() if each.tag not in _NEUTRAL), _MOST_TAGS))


def segment_page(body: Node) -> list[Block]:
    """The page's blocks in document order; none if it shows nothing."""
    points = _points(body)
    # Unmeasured, each word is given the height that keeps a block's neighbours apart.
    page = read_box(body) or Box(0, 0, PAGE_WIDTH, NEAR * points[body])
    found = []
    todo = [Block([body], page, points[body])] if points[body] else []
    while todo:
        block = todo.pop()
        if children := _parts(block, points):
            boxes = estimate_boxes(block.nodes[0], block.box, children, [points[each] for each in children])
            parts = [Block([each], box, points[each]) for each, box in zip(children, boxes, strict=True)]
            todo += reversed(list(_clustered(parts)))
        else:
            found.append(block)
    return found


def _points(body: Node) -> dict[Node, int]:
    points: dict[Node, int] = {}
    for node in reversed(list(body.walk())):
        points[node] = _IMAGE_WORDS * (node.tag == "img") + sum(
            -(-len(child.strip()) // _WORD) if isinstance(child, str) else points[child]
            for child in node.children
        )
    return points


def _parts(block: Block, points: dict[Node, int]) -> list[Node]:
    """The children that a block divides into; none for a cluster, a small block or running text."""
    node, *others = block.nodes
    children = [child for child in node.elements if points[child]]
    is_whole = block.points <= _COHERENT and node.tag not in ("body", "main") and len(children) > 1
    if others or is_whole or node.tag in _UNDIVIDED:
        return []
    set_apart = sum(points[child] for child in children if child.tag in _WRAPPERS or len(child.element))
    return children if 2 * set_apart > block.points else []


def _clustered(blocks: list[Block]) -> Iterator[Block]:
    """Each run of like neighbours as one block. A lone advertisement among them does not end it."""
    run = blocks[:1]
    for at, block in enumerate(blocks[1:], 1):
        rivals = blocks[at : at + 1 + (len(run) > 1)]
        if any(_alike(member, rival) for rival in rivals for member in (run[-1], run[0])):
            run.append(block)
        else:
            yield _joined(run)
            run = [block]
    yield _joined(run)


def _alike(one: Block, other: Block) -> bool:
    if one.nodes[0].tag != other.nodes[0].tag:
        return False
    longest = max(len(one.tags), len(other.tags))
    # The tags of a long block are cut short, and say too little of the rest.
    if longest == _MOST_TAGS and max(one.points, other.points) > 3 * min(one.points, other.points):
        return False
    return Levenshtein.distance(one.tags, other.tags) <= min(_ALPHA, _ALPHA_SHARE * longest)


def _joined(run: list[Block]) -> Block:
    box = run[0].box
    for block in run[1:]:
        box = box.around(block.box)
    return Block([block.nodes[0] for block in run], box, sum(block.points for block in run))
