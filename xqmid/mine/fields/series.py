"""Whether siblings are several values of one field, rather than several fields."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median

from xqmid.mine.fields.clues import NAMING_ATTRIBUTES, link_kind
from xqmid.mine.fields.labels import may_label
from xqmid.mine.fields.reader import Reader
from xqmid.mine.fields.slots import Rows, flat
from xqmid.mine.selectors import content_classes
from xqmid.page import Node, visible_text
from xqmid.page.outline import BLOCKS
from xqmid.values.shapes import COLONS, has_digit, kind_of

_JOINT = re.compile(r"\s*(?:[,、&]|,?\s*(?:and|und|et|en|y|e|и|및))\s*")


def are_records(rows: Rows, reader: Reader) -> bool:
    """Whether the children are records of their own: they have the same named parts, and none is a label."""
    nodes, pieces = flat(rows), reader.pieces
    if nodes[0].tag in ("td", "th") or not all(pieces(node) > 1 for node in nodes):
        return False
    if len({content_classes(node)[:1] for node in nodes}) > 1:
        return False
    shared: set[object] | None = None
    most = 0
    for node in nodes:
        named = (each for each in node.walk() if each is not node and (each.classes or each.tag in BLOCKS))
        parts: set[object] = {content_classes(each)[:1] or each.tag for each in named if pieces(each)}
        parts.update(range(len(node.elements) if node.tag == "tr" and node.elements[2:] else 0))
        shared, most = parts if shared is None else shared & parts, max(most, len(parts))
        if len(shared) < max(2, most / 2):
            return False
    if min(map(pieces, nodes)) > 2 and len(set(map(len, filter(None, rows)))) > 1:
        return True
    # Where one part is the same in most parents and differs between siblings, it names the other.
    parents = sum(map(bool, rows))
    for end in (0, -1):
        words = Counter((visible_text(node).split() or [""])[end] for node in nodes)
        usual = sum(count > 0.7 * parents and may_label(word) for word, count in words.items())
        if usual > 1 or any(word.endswith(COLONS) for word in words):
            return False
    return True


def are_enumerated(rows: Rows) -> bool:
    """Whether a varying number of like inline elements have only commas or an "and" between them."""
    nodes = flat(rows)
    if nodes[0].tag not in ("a", "span") or len(set(map(len, filter(None, rows)))) < 2:
        return False
    neighbours = [pair for row in rows for pair in pairwise(row)]
    return all(
        one.element.getnext() is other.element
        and _JOINT.fullmatch(one.element.tail or "")
        and _sort(one) == _sort(other)
        for one, other in neighbours
    )


def _sort(node: Node) -> tuple[object, ...]:
    named = [node.attrs.get(name) for names in NAMING_ATTRIBUTES for name in names]
    return content_classes(node)[:1], kind_of(visible_text(node)), link_kind(node), *named


def are_values(rows: Rows, reader: Reader) -> bool:
    """Whether children that come in a steady number are still values of one kind, such as two authors."""
    nodes = flat(rows)
    first, second = ([visible_text(row[at]) for row in rows if len(row) > at] for at in (0, 1))
    if not all(text and kind_of(text) == "text" for text in (*first, *second)):
        return False
    shorter, longer = sorted(median(map(len, texts)) for texts in (first, second))
    if longer > 2 * shorter:
        return False
    if len(set(first) & set(second)) > len(set(first)) // 4:
        return True
    if nodes[0].tag in ("a", "span") and longer < 25 and all(map(content_classes, nodes)):
        return True
    plain = all(reader.pieces(node) == 1 and not has_digit(visible_text(node)) for node in nodes)
    return nodes[0].tag in ("a", "li") and longer < 30 and plain
