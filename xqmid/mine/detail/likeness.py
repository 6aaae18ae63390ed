"""Whether two pages were made from one template."""

from math import sqrt

from xqmid.page import Page

#: The share of their kinds of element that two pages must have in common.
_SHARED = 0.6


def same_template(one: Page, other: Page) -> bool:
    """Whether the pages are built of mostly the same kinds of element."""
    ours, theirs = _kinds(one), _kinds(other)
    return len(ours & theirs) >= _SHARED * sqrt(len(ours) * len(theirs))


def _kinds(page: Page) -> set[tuple[object, ...]]:
    return {(node.parent and node.parent.tag, node.tag, node.classes[:1]) for node in page.body.walk()}
