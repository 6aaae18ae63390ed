"""What tags, classes and ids say that a part of a page is for."""

import re
from functools import lru_cache
from itertools import chain

from xqmid.page import Node
from xqmid.page.boilerplate import WORDS

_FRAME = {
    "menu": ("menu", "toolbar"),
    "edge": ("edge",),
    "side": ("sidebar", "widget"),
    "extra": ("related", "teaser", "ad", "notes"),
    "control": ("filter", "pager", "share", "dialog", "consent", "control"),
}
_KINDS = WORDS | {"notes": frozenset("references reflist refbegin footnotes navbox".split())}
_WORDS = {role: frozenset().union(*(_KINDS[kind] for kind in kinds)) for role, kinds in _FRAME.items()} | {
    "main": "main content contents primary results result listing listings search catalog board".split(),
    "record": """item product products post posts article articles result card entry story thread topic
        row hit teaser listing event job news goods tile hentry record""".split(),
    "talk": "comment comments reply replies review reviews".split(),
}
ROLES = tuple(_WORDS)
_EDGE = 1 << ROLES.index("edge")
_MARGIN = 1 << ROLES.index("menu") | _EDGE
OFF_CENTRE = sum(1 << ROLES.index(role) for role in ("menu", "edge", "side", "extra", "control"))
#: Further bits of `find_surroundings`, for the nearest landmark.
IN_MAIN, IN_MARGIN = 1 << len(ROLES), 2 << len(ROLES)
_LANDMARKS = {"main": IN_MAIN} | dict.fromkeys(
    "nav aside footer header navigation complementary contentinfo banner dialog menu".split(), IN_MARGIN
)
# A wrapper of nearly the whole page says nothing of its parts, whatever it is called ("with-sidebar").
_WHOLE_PAGE = 0.7
_BITS = {
    word: sum(1 << bit for bit, words in enumerate(_WORDS.values()) if word in words)
    for word in chain(*_WORDS.values())
}
#: A class such as `has-sidebar` speaks of some other element, and a hash of nothing.
_OF_ANOTHER = re.compile(r"(?<![a-z])(?:has|no|with|without)[-_]\S+|[0-9a-f]{8,}")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def roles(node: Node) -> int:
    """A bit for each of `ROLES` that the node's own names suggest."""
    attrs = node.attrs
    bits = roles_of_name(node.tag, attrs.get("class", ""), attrs.get("id", ""), attrs.get("role", ""))
    # A table's "sticky-header" speaks of its own heads.
    return bits & ~_EDGE if node.tag == "table" and "-header" in attrs.get("class", "") else bits


def find_surroundings(node: Node, above: int, share: float) -> int:
    """The roles and the landmark around a node's content, given its parent's and its share of the page."""
    if landmark := _LANDMARKS.get(node.attrs.get("role") or node.tag):
        above = above & ~(IN_MAIN | IN_MARGIN) | landmark
    return above if share > _WHOLE_PAGE and node.tag not in ("nav", "footer", "main") else above | roles(node)


def is_margin(node: Node, share: float) -> bool:
    """Whether a node with this share of the page is named as a menu, a header or a footer."""
    return bool(find_surroundings(node, 0, share) & _MARGIN)


@lru_cache(maxsize=8192)
def roles_of_name(*names: str) -> int:
    """`roles`, for names alone."""
    bits = 0
    for word in _WORD.findall(_OF_ANOTHER.sub("", " ".join(names))):
        bits |= _BITS.get(word.lower(), 0)
    return bits
