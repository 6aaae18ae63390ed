"""What a label is: a few words of the template that name the value beside them."""

import re

from xqmid.page import Node, visible_text
from xqmid.roles.vocabulary import find_role
from xqmid.values.shapes import COLONS, has_content, has_digit

LONGEST_LABEL = 40
LABEL_TAGS = frozenset(("dt", "th", "label"))

_LEADING = re.compile(r"(?!(?:Re|RE|AW):)[^\d:：]{1,30}?[:：](?!//)")
_LABEL_CLASS = re.compile(r"label$|^key$")


def may_label(text: str) -> bool:
    """Whether a text is a few words with no digits."""
    return 0 < len(text) <= LONGEST_LABEL and bool(has_content(text)) and not has_digit(text)


def is_marked_label(node: Node) -> bool:
    """Whether a colon, its tag or its class says that the node is a label."""
    text = visible_text(node)
    if not may_label(text) or text.endswith(COLONS):
        return may_label(text)
    if (node.element.tail or "").lstrip().startswith(COLONS) and node.tag not in ("a", "run"):
        return True
    is_marked = node.tag in LABEL_TAGS or any(map(_LABEL_CLASS.search, node.classes))
    return is_marked and all(each.tag != "a" for each in (node, *node.elements))


def is_label(node: Node) -> bool:
    """Whether the node is marked as a label, or is a known name that stands before just one value."""
    if is_marked_label(node):
        return True
    text = visible_text(node)
    if not node.parent or node.tag in ("a", "button", "run") or len(text) > 20 or not find_role(text):
        return False
    shown = [
        each
        for each in node.parent.children
        if has_content(each if isinstance(each, str) else visible_text(each))
    ]
    return len(shown) == 2 and shown[0] is node and all(each.tag != "a" for each in node.elements)


def leading_label(text: str) -> str:
    """The label that opens a text such as "Director: Ann Example", with its colon; empty if there is none."""
    found = _LEADING.match(text)
    return found[0] if found and has_content(found[0]) else ""


def bare_label(text: str) -> str:
    """A label without its colon and the punctuation around it."""
    return text.strip(" :：|,·•-–([")
