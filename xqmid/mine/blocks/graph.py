"""The neighbour graph of a page's blocks, in a form that can be stored beside a rule."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

from xqmid.mine.blocks.segmentation import Block
from xqmid.mine.selectors import content_classes, is_generated

#: A graph keeps this many blocks: those nearest to the hot one, and the page's first and last.
_MOST, _AT_EACH_END = 20, 3
#: So many characters of a block are remembered, as the hashes of their words.
_OPENING = 60
_KEPT_TAGS = 24
#: In scripts without spaces, each character counts as a word.
WORD = re.compile(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+")


@dataclass(frozen=True)
class StoredBlock:
    """A block as a sidecar stores it."""

    #: Its element, as in `ul#results` or `div.card`.
    name: str
    #: How its text begins, as `hash_opening` gives it.
    opening: str
    tags: str
    #: Where it lies, seen from the hot block; empty for that one.
    side: str
    #: The positions of its neighbours in the graph.
    neighbours: Sequence[int]


#: The hot block comes first.
Graph = Sequence[StoredBlock]


def build_graph(blocks: Sequence[Block], held: Sequence[str] = ()) -> Graph:
    """The pruned graph around the block that shows most of the `held` texts, or else has most points."""
    if not blocks:
        return []
    hot = max(
        range(len(blocks)), key=lambda at: (sum(map(blocks[at].text.__contains__, held)), blocks[at].points)
    )
    return build_graph_around(blocks, hot)


def build_graph_around(blocks: Sequence[Block], hot: int) -> Graph:
    """The pruned graph whose hot block is the one at `hot`."""
    ends = {*range(_AT_EACH_END), *range(len(blocks) - _AT_EACH_END, len(blocks))}
    nearest = sorted(range(len(blocks)), key=lambda at: (at != hot, at not in ends, abs(at - hot)))[:_MOST]
    kept = [blocks[at] for at in (hot, *sorted(nearest[1:]))]
    neighbours = [
        [at for at, other in enumerate(kept) if other is not block and block.box.touches(other.box)]
        for block in kept
    ]
    # Pruning: what borders on the hot block is joined through it, and not among itself.
    for at in neighbours[0]:
        neighbours[at] = [other for other in neighbours[at] if other not in neighbours[0]]
    return [
        store_block(block, block.box.side_of(kept[0].box) if at else "", neighbours[at])
        for at, block in enumerate(kept)
    ]


def store_block(block: Block, side: str = "", neighbours: Sequence[int] = ()) -> StoredBlock:
    """The block as a sidecar stores it."""
    node = block.nodes[0]
    name = node.attrs.get("id", "")
    if name and len(block.nodes) == 1 and not is_generated(name):
        name = f"{node.tag}#{name}"
    else:
        name = ".".join((node.tag, *content_classes(node)[:1]))
    return StoredBlock(name, hash_opening(block.text), " ".join(block.tags[:_KEPT_TAGS]), side, neighbours)


def hash_opening(text: str) -> str:
    """The hashes of a text's first whole words, divided by spaces."""
    words = WORD.findall(text[:_OPENING])
    return " ".join(map(hash_word, words[:-1] if len(text) > _OPENING else words))


def hash_word(word: str) -> str:
    return f"{crc32(word.encode(errors='replace')) % 2**24:06x}"
