"""Elements that each record has once, by class or as its heading, but under wrappers that differ."""

from collections.abc import Sequence

from xqmid.mine.fields.reader import Reader
from xqmid.mine.regions.subtree_stats import HEADINGS
from xqmid.mine.selectors import content_classes, has_class
from xqmid.page import Node

_ALONE = HEADINGS | {"cite", "time", "address"}


def landmarks(records: Sequence[Node], reader: Reader) -> dict[str, list[list[Node]]]:
    """For each such element: the path to it, and each record's node. Walking down in step would miss them."""
    found: dict[tuple[str, str], dict[int, Node]] = {}
    paths: dict[tuple[str, str], set[tuple[object, ...]]] = {}
    for at, record in enumerate(records):
        todo: list[tuple[Node, tuple[object, ...]]] = [(record, ())]
        while todo:
            parent, path = todo.pop()
            for node in parent.children:
                if not isinstance(node, str) and reader.pieces(node):
                    tokens = content_classes(node)
                    if tokens or node.tag in _ALONE:
                        key = node.tag, tokens[0] if tokens else ""
                        found.setdefault(key, {})[at] = node
                        paths.setdefault(key, set()).add(path)
                    todo.append((node, (*path, node.tag)))
    marks = {}
    for (tag, token), nodes in found.items():
        once = reader.census[tag, token] == len(nodes) and 2 * len(nodes) > len(records)
        if once and len(paths[tag, token]) > 1:
            select = f".//h:{tag}[{has_class(token).xpath}]" if token else f".//h:{tag}"
            marks[select] = [[nodes[at]] if at in nodes else [] for at in range(len(records))]
    return marks
