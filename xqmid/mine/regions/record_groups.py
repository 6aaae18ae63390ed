"""Sets of like nodes that might be records: siblings, cousins on one tag path, and bearers of one class."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import chain, groupby, pairwise
from operator import attrgetter
from statistics import median_high

from xqmid.mine.regions.subtree_stats import (
    DATE,
    DIGIT,
    HEAD_CELL,
    HEADING,
    LINK,
    PRICE,
    SubtreeStats,
    Tally,
    compare_shapes,
    find_common_bits,
)
from xqmid.mine.sampling import spread
from xqmid.mine.selectors import content_classes
from xqmid.page import Node

Group = tuple[Node, ...]

# The share of a group's common shape from which a sibling joins it, and below which a member leaves it.
_JOINS, _STRAYS = 0.6, 0.3
_ADVERT_NAME = re.compile(
    r"(?:^|[^a-z])(?:ads?|adv|advert\w*|adsbygoogle|adsense|adslot|banner|werbung)(?:$|[^a-z])"
)
is_advert_text = re.compile(
    r"(?i:ad|advertisement|sponsored(?: links?)?|promoted|anzeige|광고|広告|广告|廣告|реклама)\W*"
).fullmatch


def like_nodes(stats: SubtreeStats) -> Counter[Group]:
    """Each group, at the level where its members hold the most, with the number of ways it was found."""
    by_path: dict[int, list[Node]] = defaultdict(list)
    for node, tally, path in zip(stats.nodes, stats.tallies, stats.paths, strict=True):
        if tally.size:
            by_path[path].append(node)
    found: list[Group] = []
    known: dict[Group, list[Group]] = {}
    by_class: dict[tuple[str, str], list[list[Node]]] = defaultdict(list)
    for nodes in by_path.values():
        bearers = _by_token(nodes)
        if len(nodes) > 1:
            for group in dict.fromkeys(tuple(each) for each in (nodes, *bearers.values()) if len(each) > 1):
                found += _clusters(group, known)
        for token, each in bearers.items():
            by_class[nodes[0].tag, token].append(each)
    scattered = (paths for (_, token), paths in by_class.items() if len(paths) > 1 and token[0] != " ")
    for group in dict.fromkeys(sort_nodes(chain(*paths)) for paths in scattered):
        if len(group) > 2 and are_apart(group):
            found.append(_raised(group))
    return Counter(found)


def sort_nodes(nodes: Iterable[Node]) -> Group:
    """The nodes in document order."""
    return tuple(sorted(nodes, key=attrgetter("index")))


def _by_token(nodes: list[Node]) -> dict[str, list[Node]]:
    """The bearers of each class. A node with none goes by its parent's first, after a space."""
    classes = nodes[0].classes
    if classes and all(node.classes is classes for node in nodes):
        return dict.fromkeys(classes, nodes)
    found = defaultdict(list)
    for node in nodes:
        for token in node.classes:
            found[token].append(node)
        if not node.classes and node.parent and node.parent.classes:
            found[" " + node.parent.classes[0]].append(node)
    return found


def _clusters(nodes: Group, known: dict[Group, list[Group]]) -> list[Group]:
    """Nodes of one depth, and those under each lower ancestor, each raised as far as they stay apart."""
    below = []
    while nodes not in known:
        below.append(nodes)
        parents = tuple([node.parent or node for node in nodes])
        count = len(set(parents))
        if count == len(nodes):
            nodes = parents
            continue
        # Each look-up hashes all the nodes, so the list is kept at hand.
        found = known[nodes] = [nodes]
        if count > 1:
            top = nodes[0]
            while top.parent and top.parent.end <= nodes[-1].index:
                top = top.parent
            ends = [child.end for child in (top.parent or top).elements]
            for _, part in groupby(nodes, partial(_place_among, ends)):
                if len(own := tuple(part)) > 1:
                    found += _clusters(own, known)
    known.update(dict.fromkeys(below, known[nodes]))
    return known[nodes]


def _place_among(ends: list[int], node: Node) -> int:
    return bisect_right(ends, node.index)


def are_apart(nodes: Sequence[Node]) -> bool:
    """Whether no node lies within another."""
    return all(one.end <= other.index for one, other in pairwise(nodes))


def _raised(nodes: Group) -> Group:
    """Nodes of several depths, raised while their parents are alike and each holds one of them."""
    while True:
        parents = tuple([node.parent or node for node in nodes])
        if len({parent.tag for parent in parents}) > 1 or not are_apart(parents):
            return nodes
        nodes = parents


class _Usual:
    """What most members of a group are like."""

    def __init__(self, group: Group, stats: SubtreeStats) -> None:
        self._members, self._tallies = set(group), stats.tallies
        sample = spread(list(group), 9)
        tallies = sorted([stats.tallies[node.index] for node in sample], key=lambda each: each.size)
        self._first, self._middle = sample[0], tallies[len(sample) // 2]
        self._shape = find_common_bits([each.shape for each in tallies])
        self._tags = find_common_bits([each.tags for each in tallies])
        self._holds = find_common_bits([each.holds for each in tallies]) & (LINK | HEADING)
        self._classes = set(content_classes(sample[0])).intersection(*[node.classes for node in sample])
        self._cells = median_high([len(node.elements) for node in sample]) if sample[0].tag == "tr" else 0

    def admits(self, node: Node) -> bool:
        """Whether a member, or a sibling of one, is a record like the others."""
        tally, tag, shape = self._tallies[node.index], self._first.tag, self._shape
        named = bool(self._classes) and self._classes.issubset(node.classes)
        if not tally.size or node.tag != tag:
            # A card is a link, unless it has nowhere to lead.
            return named and "a" in (tag, node.tag) and self._reads_alike(tally)
        if len(node.elements) == 1 and self._cells > (2 if tally.holds & self._holds == self._holds else 1):
            return False  # A title, a banner or a pager, set across the table.
        if tally.shape == shape and node in self._members:
            return True
        is_marked = tally.holds & self._holds == self._holds > 0
        if is_marked and ((named and 10 * tally.size > self._middle.size) or self._is_other_stripe(tally)):
            return True
        is_row = self._cells > 2 and tally.pieces > 1 and (named or not self._classes)
        if is_row and len(node.elements) == self._cells:
            return True
        if tag == "li" and node.classes == self._first.classes and self._is_unlinked_entry(tally):
            return True
        if node in self._members:
            return _share(tally.shape, shape) >= _STRAYS or _share(tally.tags, self._tags) > 2 * _STRAYS
        if self._classes and not named and shape.bit_count() < 3:
            return False
        return _share(tally.shape, shape) >= _JOINS and compare_shapes(tally.shape, shape) >= _STRAYS

    def _is_other_stripe(self, tally: Tally) -> bool:
        return (
            tally.tags == self._tags and tally.pieces == self._middle.pieces > 2 and self._reads_alike(tally)
        )

    def _is_unlinked_entry(self, tally: Tally) -> bool:
        return bool(self._middle.holds & tally.holds & (DATE | PRICE)) and self._reads_alike(tally)

    def _reads_alike(self, tally: Tally) -> bool:
        """Whether its text has about the usual length, and a date or heading if that is usual."""
        usual = self._middle
        return (
            not (tally.holds ^ usual.holds) & (DATE | HEADING)
            and tally.size / 3 < usual.size < 3 * tally.size
        )


def complete_group(group: Group, stats: SubtreeStats) -> Group:
    """The group with the siblings that are like its members, and without strays, head rows and adverts."""
    admits = _Usual(group, stats).admits
    parents = dict.fromkeys([node.parent for node in group if node.parent])
    kept = [node for parent in parents for node in parent.elements if admits(node)]
    kept.sort(key=lambda node: node.index)
    # Where one member stands apart, as a thread's first post does, its sibling may hold all the others.
    kept = [node for node, after in pairwise(kept) if node.end <= after.index] + kept[-1:]
    if len(kept) > 2:
        adverts = {node for node in kept if _is_advert(node, stats)}
        if 2 * len(adverts) < len(kept):
            kept = [node for node in kept if node not in adverts]
        kept = _without_heads(kept, stats)
    return tuple(kept) if len(kept) > 1 else ()


def _share(shape: int, wanted: int) -> float:
    return (shape & wanted).bit_count() / wanted.bit_count() if wanted else 1.0


def _is_advert(node: Node, stats: SubtreeStats) -> bool:
    """Whether the node is an advert or a set of page links."""
    if stats.is_pager(node) or _names_advert(node.classes, node.attrs.get("id", "")):
        return True
    tally = stats.tallies[node.index]
    return tally.size < 16 and tally.pieces == 1 and bool(is_advert_text(tally.opening))


@lru_cache(maxsize=4096)
def _names_advert(classes: tuple[str, ...], identifier: str) -> bool:
    return any(_ADVERT_NAME.search(name.lower()) for name in (*classes, identifier) if len(name) < 25)


def _without_heads(nodes: list[Node], stats: SubtreeStats) -> list[Node]:
    """The nodes less a first one that names the columns, and less its repeats."""
    first, *rest = (stats.tallies[node.index] for node in nodes)
    rest = [tally for tally in rest if tally.digest != first.digest]
    always, ever = -1, 0
    for tally in rest:
        always, ever = always & tally.holds, ever | tally.holds
    lacks = always & ~first.holds
    short = first.pieces > 1 and first.size < 14 * first.pieces
    named = any("head" in token.lower() for token in set(nodes[0].classes).difference(nodes[1].classes))
    plain = nodes[0].tag == "tr" or lacks & LINK
    if rest and (first.holds & ~ever & HEAD_CELL or (short and (named or (plain and lacks & DIGIT)))):
        return [node for node in nodes if stats.tallies[node.index].digest != first.digest]
    return nodes
