"""Constant words in the records, turned into the labels and units of the values beside them."""

import re

from xqmid.mine.fields.reader import Reader
from xqmid.mine.fields.slots import Rows, Slot, flat
from xqmid.mine.mirror import runs
from xqmid.mine.selectors import content_classes
from xqmid.page import Node, visible_text
from xqmid.page.outline import BLOCKS
from xqmid.values.shapes import COLONS, has_content, has_digit, is_dated, kind_of

LONGEST_LABEL = 40
#: Words that may well be the same in every record of one page, and are values all the same.
_VALUE_WORDS = re.compile(
    r"(?:jan|feb|mar|apr|may|ju[nl]|aug|sept?|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)\.?|.*(?:day|uary|ember)"
    r"|march|april|june|july|august|october|new|sale|free.*|.*in stock|available",
    re.IGNORECASE,
)
_NAMES_VALUE = re.compile(r"name|author|user|categor|status|type|tag|brand", re.IGNORECASE)
_PLURAL = re.compile(r"s(?= ?[:：]?$)")
_NAMES_LABEL = re.compile(r"label$|^key$")


def may_label(text: str) -> bool:
    """Whether a text is a few words with no digits."""
    return 0 < len(text) <= LONGEST_LABEL and bool(has_content(text)) and not has_digit(text)


def singular(label: str) -> str:
    """The label without an English plural's ending."""
    return _PLURAL.sub("", label)


def constant(rows: Rows) -> str:
    """The words that all the nodes have, if they might be the template's own. A plural is the same word."""
    nodes = flat(rows)
    text = visible_text(nodes[0])
    if not may_label(text) or _VALUE_WORDS.fullmatch(text):
        return ""
    if len(nodes) == 1 and not text.endswith(COLONS) and nodes[0].tag not in ("dt", "th"):
        return ""
    if not all(singular(visible_text(node)) == singular(text) for node in nodes):
        return ""
    return max(map(visible_text, nodes), key=len)


def is_label(rows: Rows) -> bool:
    """Whether the nodes are constant words that a colon, a tag or a class marks as a label."""
    text, node = constant(rows), next(row[0] for row in rows if row)
    if not text or text.endswith(COLONS):
        return bool(text)
    marked = node.tag in ("dt", "th", "label") or any(map(_NAMES_LABEL.search, node.classes))
    return marked and all(each.tag != "a" for each in (node, *node.elements))


def caption_below(node: Node | None) -> str:
    """The words under the figure in one of a row of like tiles, as "Rooms" under "3"."""
    if not (node and node.parent and len(parts := node.elements) == 2):
        return ""
    is_tile = sum(runs.kind(each) == runs.kind(node) for each in node.parent.elements[:8]) > 1
    words = visible_text(parts[1]) if is_tile and parts[1].tag != "a" else ""
    figure = visible_text(parts[0])
    is_amount = has_digit(figure[:4]) and not is_dated(figure)
    return words if may_label(words) and is_amount else ""


def labelled(children: list[list[Slot]], reader: Reader) -> list[Slot]:
    """The slots of one parent's children, less the icons and constants that name their neighbours."""
    slots: list[Slot] = []
    for own, following in zip(children, [*children[1:], []], strict=True):
        first, after = own[0], next((each for each in following if each.read == "text"), None)
        if first.icon and not any(map(reader.pieces, first.nodes)):
            if after:
                after.icon = first.icon
            continue
        text = constant(first.rows) if len(own) == 1 and first.read == "text" and not first.label else ""
        after = after if text and after and _accompanies(first, after) else None
        if not text:
            slots += own
        elif is_label(first.rows):
            if after:
                after.label = after.label or text.strip(" :：|,·•-([")
            elif slots and not slots[-1].label and not text.endswith(COLONS):
                slots[-1].beside = text
            elif len(children) == 1:
                slots += own
        elif after and _leads_in(first, after, [each[0] for each in children], reader):
            after.beside = text
            if first.first.tag != runs.RUN:
                after.label = after.label or text
        elif len(children) == 2 and len(slots) == 1 and caption_below(first.first.parent):
            slots[0].label = slots[0].label or text
        elif slots and _accompanies(first, slots[-1]) and _is_unit(first, slots[-1]):
            slots[-1].beside = text
        else:
            slots += own
    return slots


def _accompanies(words: Slot, value: Slot) -> bool:
    """Whether the words are there in nearly every record that has the value."""
    pairs = [bool(own) for own, other in zip(words.rows, value.rows, strict=True) if other]
    return sum(pairs) >= 0.8 * len(pairs)


def _leads_in(words: Slot, value: Slot, siblings: list[Slot], reader: Reader) -> bool:
    """Whether constant words with no colon are still the label of the value after them."""
    node = words.first
    if node.tag == runs.RUN:
        return len(visible_text(node)) < LONGEST_LABEL / 2
    own_cell = node.tag == "td" and not reader.is_within(node.parent or node)
    if node.tag == "a" or own_cell or node in reader.media or constant(value.rows):
        return False
    if len(siblings) == 2:
        return not content_classes(node) or kind_of(visible_text(value.first)) == "number"
    if sum(runs.kind(each.first) == runs.kind(node) and bool(constant(each.rows)) for each in siblings) > 1:
        return True
    return value.first.tag == runs.RUN and node.tag not in BLOCKS and not content_classes(node)


def _is_unit(words: Slot, value: Slot) -> bool:
    node = words.first
    if node.tag == runs.RUN and len(visible_text(node)) < 6:
        return True
    counted = value.read == "text" and kind_of(visible_text(value.first)) == "number"
    return counted and node.tag not in ("a", "td") and not _NAMES_VALUE.search(node.attrs.get("class", ""))
