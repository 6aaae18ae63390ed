"""Two graphs of one site's page: how far it has moved, what moved, and where its hot block went."""

from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from xqmid.mine.blocks.graph import WORD, Graph, StoredBlock, build_graph_around, hash_word, store_block
from xqmid.mine.blocks.segmentation import Block

#: Two blocks are one from this likeness up.
_SAME = 0.5
#: So many of the blocks with most points are tried as the hot one.
_CONTENDERS = 8
#: A block is known by so many of its first words.
_FIRST_WORDS = 5


def measure_distance(old: Graph, new: Graph) -> float:
    """From 0 for the same graph to 1: the share of blocks and edges that only one of the two has."""
    twins = _twins(old, new)
    ours = {(twins.get(at, -1 - at), twins.get(other, -1 - other)) for at, other in _edges(old)}
    theirs = set(_edges(new))
    return len(ours ^ theirs) / (len(ours | theirs) or 1)


def find_hot_block(old: Graph, blocks: Sequence[Block]) -> Block | None:
    """The block that now stands where the hot block stood: most like it, among most like neighbours."""
    if not old:
        return None
    contenders = sorted(range(len(blocks)), key=lambda at: -blocks[at].points)[:_CONTENDERS]

    def fit(at: int) -> float:
        new = build_graph_around(blocks, at)
        same_side = [old[ours].side == new[theirs].side for ours, theirs in _twins(old, new).items()]
        size = blocks[at].points / blocks[contenders[0]].points
        return (
            3 * _likeness(old[0], store_block(blocks[at]))
            + sum(same_side) / len(old)
            - measure_distance(old, new)
            + size
        )

    return blocks[max(contenders, key=fit)] if blocks else None


def count_landmarks(old: Graph, text: str) -> float | None:
    """The share of the blocks around the hot one that a page's text still shows; none if there were none."""
    openings = [" ".join(place.opening.split()[:_FIRST_WORDS]) for place in old[1:] if place.opening]
    shown = " ".join(map(hash_word, WORD.findall(text)))
    return sum(each in shown for each in openings) / len(openings) if openings else None


def changes(old: Graph, new: Graph) -> Iterator[str]:
    """What happened around the hot block, in words."""
    if not (old and new):
        return
    if old[0].name != new[0].name:
        yield f"the main block was {old[0].name} and is now {new[0].name}"
    elif Levenshtein.normalized_similarity(old[0].tags.split(), new[0].tags.split()) < _SAME:
        yield f"the markup within the main block, {old[0].name}, is new"
    twins = _twins(old, new)
    for at, place in enumerate(old):
        is_near = at in old[0].neighbours or twins.get(at) in new[0].neighbours
        if at in twins and is_near and place.side != new[twins[at]].side:
            yield f"{place.name} moved from {place.side} the main block to {new[twins[at]].side} it"
        elif at not in twins and at in old[0].neighbours:
            yield f"{place.name} is no longer {place.side} the main block"
    for at in new[0].neighbours:
        if at not in twins.values():
            yield f"{new[at].name} is new {new[at].side} the main block"


def _edges(graph: Graph) -> Iterator[tuple[int, int]]:
    """Each block counts as an edge to itself."""
    return ((at, other) for at, place in enumerate(graph) for other in (at, *place.neighbours))


def _twins(old: Graph, new: Graph) -> dict[int, int]:
    """Which old block is which new one. The hot blocks are taken to be the same."""
    twins = {0: 0} if old and new else {}
    pairs = [(-_likeness(old[a], new[b]), a, b) for a in range(1, len(old)) for b in range(1, len(new))]
    for likeness, ours, theirs in sorted(pairs):
        if -likeness >= _SAME and ours not in twins and theirs not in twins.values():
            twins[ours] = theirs
    return twins


def _likeness(one: StoredBlock, other: StoredBlock) -> float:
    words = Levenshtein.normalized_similarity(one.opening.split(), other.opening.split())
    tags = Levenshtein.normalized_similarity(one.tags.split(), other.tags.split())
    return 0.5 * words + 0.25 * tags + 0.25 * (one.name == other.name)
