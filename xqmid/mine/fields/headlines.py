"""Which of a record's values names it."""

import re
from statistics import median

from xqmid.mine.fields.contents import link_of, surroundings
from xqmid.mine.fields.reader import Reader
from xqmid.mine.fields.slots import Slot
from xqmid.mine.regions.subtree_stats import HEADINGS
from xqmid.mine.sampling import spread
from xqmid.page import visible_text
from xqmid.values.shapes import kind_of

_TITLE = re.compile(r"tit(?:le|el|re|ulo)?(?:$|[^a-z])|headline|heading|subject|name")
_NOT_TITLE = re.compile(
    r"author|user|categor|brand|tag|date|sub-?_?title|desc|summary|excerpt|price|meta|poster"
)


def headline(slots: list[Slot], reader: Reader) -> Slot | None:
    """The slot, at any depth, that best names its record."""
    leaves = [leaf for slot in slots for leaf in slot.leaves() if leaf.read == "text" and not leaf.repeated]
    scores = [_prominence(leaf, reader) - min(at, 8) / 10 for at, leaf in enumerate(leaves)]
    return leaves[scores.index(max(scores))] if scores and max(scores) > 0 else None


def _prominence(slot: Slot, reader: Reader) -> float:
    nodes = spread(slot.nodes, 24)
    texts = [visible_text(node) for node in nodes]
    size, fill = median(map(len, texts)), sum(map(bool, slot.rows)) / len(slot.rows)
    if fill < 0.6 or 2 * sum(kind_of(text) != "text" for text in texts) > len(texts):
        return -9
    chain = surroundings(slot, reader)
    names = " ".join(
        name for node in chain[:3] for name in (*node.classes, node.attrs.get("itemprop", ""))
    ).lower()
    heading = next((int(node.tag[1]) for node in chain if node.tag in HEADINGS), 0)
    digits = sum(map(str.isdigit, "".join(texts))) / sum(map(len, texts))
    score = 2 * len(set(texts)) / len(texts) + 2 * fill - 3 + min(size, 30) / 30 - 3 * digits
    score += (2.6 - heading / 10 if heading else 0) + 1.2 * bool(link_of(chain[0], reader))
    score += 1.5 * bool(_TITLE.search(names)) - 2 * bool(_NOT_TITLE.search(names) and not heading)
    score += 0.6 * any(node.tag in ("b", "strong", "dt", "th") for node in chain[:3])
    return score - 1.5 * (size > 140) - 1.5 * bool(slot.label) - 2 * texts[0].startswith(("http", "www."))
