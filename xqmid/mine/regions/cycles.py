"""Records that nothing marks but their labels: siblings have one each, and the labels come round again."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from xqmid.mine.mirror import runs
from xqmid.mine.regions.record_groups import Group
from xqmid.mine.regions.subtree_stats import DATE, DIGIT, LINK, PRICE, SubtreeStats
from xqmid.page import Node
from xqmid.values.shapes import COLONS

_FEWEST_LINES = 6
_LABEL = re.compile(r"[^\W\d]\D{1,29}")


def label_cycles(stats: SubtreeStats) -> Iterator[tuple[Group, set[Node]]]:
    """For each such list: the siblings that start a record, and all of them."""
    tallies, taken = stats.tallies, set[Node]()
    for parent in stats.nodes:
        if (
            parent in taken
            or len(parent.children) < _FEWEST_LINES
            or tallies[parent.index].pieces < _FEWEST_LINES
        ):
            continue
        shown = [node for node in parent.elements if tallies[node.index].size]
        if len({tallies[node.index].opening for node in shown}) > len(shown) - 2:
            continue
        openings = {node: text for node in shown if _LABEL.fullmatch(text := tallies[node.index].opening)}
        counts = Counter(openings.values())
        labels = {node: text for node, text in openings.items() if counts[text] > 1}
        is_long = len(labels) >= max(_FEWEST_LINES, len(shown) / 3)
        if is_long and _are_labels(labels, stats) and (starts := _starts(labels)):
            heads = _headed(starts, shown, labels)
            if heads == starts:
                heads = _in_all_sections(starts, stats)
            parents = {node.parent or node for node in heads}
            taken |= parents
            yield heads, {node for each in parents for node in each.elements if tallies[node.index].size}


def _in_all_sections(starts: Group, stats: SubtreeStats) -> Group:
    """The starts, and the nodes with their label in elements like their parent."""
    path, label = stats.paths[starts[0].index], stats.tallies[starts[0].index].opening
    pairs = zip(stats.nodes, stats.paths, strict=True)
    return tuple(node for node, own in pairs if own == path and stats.tallies[node.index].opening == label)


def _are_labels(labels: dict[Node, str], stats: SubtreeStats) -> bool:
    """A colon or a `dt` shows it. A table's first column must stand beside values of unlike sorts."""
    if all(text.endswith(COLONS) or node.tag == "dt" for node, text in labels.items()):
        return True
    if not all(node.tag == "tr" and len(node.elements) == 2 for node in labels):
        return False
    table = next((each for each in next(iter(labels)).ancestors() if each.tag == "table"), None)
    top = table and next((node for node in table.walk() if node.tag == "tr"), None)
    if top and top not in labels and len(top.elements) == 2:
        return False  # It has column heads.
    sorts = {
        (text, stats.tallies[node.index].holds & (DATE | DIGIT | LINK | PRICE))
        for node, text in labels.items()
    }
    return len({sort for _, sort in sorts}) > 1 and len(sorts) == len(set(labels.values()))


def _starts(labels: dict[Node, str]) -> Group:
    """The lines with the label that follows the last one. The first record may lack that line."""
    texts = list(labels.values())
    following = Counter(after for text, after in pairwise(texts) if text == texts[-1])
    opening = texts[0] if texts[0] in following else max(following, key=following.__getitem__)
    places = [at for at, text in enumerate(texts) if text == opening]
    rounds = [texts[start:end] for start, end in pairwise(places)]
    if not rounds or not all(1 < len(each) == len(set(each)) for each in rounds):
        return ()
    return tuple(node for node, text in labels.items() if text == opening)


def _headed(starts: Group, shown: list[Node], labels: dict[Node, str]) -> Group:
    """The starts; or the lines above them, where each has a like one with no label, such as a name."""
    before = {node: above for above, node in pairwise(shown) if above not in labels}
    heads = tuple(before[node] for node in starts if node in before)
    return heads if len(heads) == len(starts) and len(set(map(runs.kind, heads))) == 1 else starts
