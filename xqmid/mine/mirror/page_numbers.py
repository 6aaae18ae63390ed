"""Which links can be followed, and rows of page numbers. `rule/library/paging.xq` judges both alike."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import urljoin

from lxml import etree

from xqmid.page import XHTML

LINK = f"{{{XHTML}}}a"

_LEADS_NOWHERE = re.compile(r"#|$|(?:javascript|vbscript|data|blob|about|mailto|tel):", re.I)
_DISABLED = re.compile(r"disabled(\s|$)", re.I)
_CURRENT = re.compile(
    r"(current|(^|[^n])active|selected)[a-z_-]*(\s|$)|(^|[\s_-])(on|curr?|sel|now)(\s|$)", re.I
)
_ONE_NUMBER = re.compile(r"[^0-9]*([0-9]{1,5})[^0-9]*")
_BARE = re.compile(r"^[\W\d_]*$|pag|seite|[页頁]|페이지", re.I)
_CONTROLS = (LINK, f"{{{XHTML}}}button")
_BOLD = (f"{{{XHTML}}}b", f"{{{XHTML}}}strong")
_NO_LINK = 4


class Number(NamedTuple):
    """A text with one number in it."""

    value: int
    #: The link around it, whether or not that can be followed.
    link: etree._Element | None
    #: How much it stands out, as the current page's number does.
    standing: int
    #: Whether it is a page's number rather than part of a title.
    bare: bool


def is_disabled(control: etree._Element) -> bool:
    """Whether it is greyed out."""
    return any(
        each.get("disabled") is not None
        or each.get("aria-disabled") == "true"
        or _DISABLED.search(each.get("class", ""))
        for each in (control, control.getparent())
        if each is not None
    )


def onward(link: etree._Element, base: str) -> str | None:
    """Where the link leads, unless it is greyed out, scripted, or back to this page."""
    href = link.get("href", "").strip()
    if _LEADS_NOWHERE.match(href) or is_disabled(link):
        return None
    try:
        url = urljoin(base, href).partition("#")[0]
    except ValueError:
        return None
    return url if url != base.partition("#")[0] else None


def numbers(pager: etree._Element, works: Callable[[etree._Element], object]) -> list[Number]:
    """The numbers that a pager shows, in order. `works` tells whether a link or button does anything."""
    found = []
    for text, holder in _texts(pager):
        if number := _ONE_NUMBER.fullmatch(text):
            link = holder if holder.tag in _CONTROLS else next(holder.iterancestors(*_CONTROLS), None)
            standing = _standing(holder, link) if link is not None and works(link) else _NO_LINK
            found.append(Number(int(number[1]), link, standing, bool(_BARE.search(text))))
    return found


def after_current(row: list[Number]) -> etree._Element | None:
    """The link of the number that follows the current page's."""
    for this, following in pairwise(row):
        if following.bare and following.value == this.value + 1 and this.standing > following.standing:
            return following.link
    return None


def ends_at_current(row: list[Number]) -> bool:
    """Whether the current page's number is the last of several."""
    if len(row) < 2 or after_current(row) is not None:
        return False
    return row[-1].value == row[-2].value + 1 and row[-1].standing > row[-2].standing


def _texts(element: etree._Element) -> Iterator[tuple[str, etree._Element]]:
    for event, each in etree.iterwalk(element, events=("start", "end")):
        if event == "start":
            yield each.text or "", each
        elif each is not element and (parent := each.getparent()) is not None:
            yield each.tail or "", parent


def _standing(holder: etree._Element, link: etree._Element) -> int:
    marked = any(
        each.get("aria-current", "false") != "false" or _CURRENT.search(each.get("class", ""))
        for each in (holder, link, link.getparent())
        if each is not None
    )
    return 2 * marked + (holder.tag in _BOLD)
