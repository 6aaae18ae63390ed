"""Telling content that follows the site's template from content that somebody wrote freely."""

from xqmid.mine.fields.loose import PROSE
from xqmid.mine.fields.shares import Share
from xqmid.mine.fields.siblings import is_running_text
from xqmid.mine.fields.slots import Slot
from xqmid.mine.mirror import runs
from xqmid.page import Node, visible_text
from xqmid.page.outline import BLOCKS
from xqmid.values.shapes import COLONS, has_content

_PROSE_BLOCKS = frozenset("p blockquote ul ol pre div center table figure h3 h4 h5 h6 hr".split())
# Content is kept as one text if it would make more fields than this that few records have.
_MOST_RARE_FIELDS = 5
# Mean number of like inline elements from which a line is a list in words.
_ENUMERATION = 7


def apart_from_prose(shares: list[Share], parents: list[Node]) -> list[Share]:
    """The shares that are not just paragraphs, quotes and lists within a body of text."""
    fixed = [
        share
        for share in shares
        if not (share.tag == "p" and share.repeated and not share.token and is_running_text(share))
    ]
    has_paragraphs = len(fixed) < len(shares)
    apart = {node for share in fixed for node in share.nodes}
    size = sum(
        len(child.strip() if isinstance(child, str) else visible_text(child))
        for node in parents
        for child in node.children
        if child not in apart
    )
    if size < PROSE * len(parents) and not has_paragraphs:
        return fixed

    def stands_apart(share: Share) -> bool:
        fill = share.filled / len(parents)
        if share.token:
            return fill > 0.3 or share.tag not in _PROSE_BLOCKS
        return (
            fill > 0.8 and not share.repeated and not (has_paragraphs and share.counted and share.tag == "p")
        )

    return [share for share in fixed if share.tag != "img" and stands_apart(share)]


def is_enumeration(fixed: list[Share], parents: list[Node]) -> bool:
    """Whether a line holds so many unlabelled bits, some linked and some not, that it is best kept whole."""
    nodes = [node for share in fixed for node in share.nodes]
    if len(nodes) < _ENUMERATION * len(parents) or any(node.tag in BLOCKS for node in nodes):
        return False
    words = sum(
        isinstance(child, str) and bool(has_content(child)) for node in parents for child in node.children
    )
    labelled = any(visible_text(node).endswith(COLONS) for node in nodes)
    return 2 * words > len(parents) and not labelled and len(set(map(runs.kind, nodes))) < 3


def is_free_form(inside: list[Slot], slot: Slot) -> bool:
    """Whether a slot's content falls into many slots that few records fill."""
    if len(inside) < 2 and not any(each.parts for each in inside):
        return False
    texts = [leaf for each in inside for leaf in each.leaves() if leaf.read == "text"]
    present = slot.filled
    few = max(min(2, len(slot.rows) / 4), 0.25 * present)
    rare = sum(not each.label and each.filled <= few for each in texts)
    steady = any(each.filled > 0.8 * present > 2 and not each.repeated for each in texts)
    return rare > _MOST_RARE_FIELDS * (3 if steady else 1) and rare > 0.7 * len(texts)
