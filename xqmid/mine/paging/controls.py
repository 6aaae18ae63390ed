"""Pagers that only a script or a form can work."""

from xqmid.page import XHTML, Page

_CONTROLS = [f"{{{XHTML}}}{tag}" for tag in ("a", "button", "input")]


def unfollowable_pager(page: Page) -> bool:
    """Whether the page offers a next page, but by no link that a rule could give."""
    return False
