"""Pagers that only a script or a form can work."""

import re
from itertools import chain, islice

from lxml import etree

from xqmid.mine.mirror import page_numbers
from xqmid.mine.paging import next_link_finder, pager_words
from xqmid.mine.paging.pager_words import Says
from xqmid.page import XHTML, Page

_BUTTONS = [f"{{{XHTML}}}{tag}" for tag in ("button", "input")]
_LOADS_MORE = re.compile(r"load[-_ ]?more|more (?:results|products|items|posts|stories)|mehr laden", re.I)
_PAGES_BY_SCRIPT = re.compile(r"page|paging|seite", re.I)


def unfollowable_pager(page: Page) -> bool:
    """Whether the page offers a next page, but by no link that a rule could give."""
    controls = [each for each in page.tree.iter(page_numbers.LINK, *_BUTTONS) if _is_scripted(each)]
    labels = {
        each: next_link_finder.text_of(each) or each.get("value") or each.get("alt") or ""
        for each in controls
    }
    numbered = [
        each for each in controls if next_link_finder.is_page_label(labels[each]) and _is_for_paging(each)
    ]
    rows = next_link_finder.number_rows(numbered, _is_scripted)
    if any(page_numbers.ends_at_current(row) for row in rows.values()):
        return False
    offered = chain(
        (after for row in rows.values() if (after := page_numbers.after_current(row)) is not None),
        (each for each in controls if _says_next(each, labels[each])),
    )
    return (
        any(_is_live(each, page.base) for each in offered) and next_link_finder.find_paging(page).next is None
    )


def _is_live(control: etree._Element, base: str) -> bool:
    return not (
        next_link_finder.is_hidden(control)
        or next_link_finder.in_widget(control)
        or _beside_real_links(control, base)
    )


def _is_scripted(control: etree._Element) -> bool:
    """Whether it is a button, or a link that only a script gives a use."""
    if control.tag == page_numbers.LINK:
        href = control.get("href", "#" if control.get("onclick") else "none")
        usable = href.strip().lower().startswith(("#", "javascript:"))
    else:
        usable = control.tag == _BUTTONS[0] or control.get("type", "").lower() in (
            "submit",
            "image",
            "button",
        )
    return usable and not page_numbers.is_disabled(control)


def _is_for_paging(control: etree._Element) -> bool:
    handler = " ".join(control.get(name, "") for name in ("href", "onclick", "name"))
    return (
        bool(_PAGES_BY_SCRIPT.search(handler))
        or "data-page" in control.attrib
        or next_link_finder.in_pager(control, {})
    )


def _says_next(control: etree._Element, label: str) -> bool:
    if _LOADS_MORE.search(f"{label} {control.get('class', '')} {control.get('id', '')}"):
        return True
    said = {
        pager_words.label_says(each)
        for each in (label, control.get("title"), control.get("aria-label"))
        if each
    }
    # Galleries label an icon "Next"; a pager shows the word, or is known by its name or its script.
    if Says.NEXT_PAGE in said or (pager_words.label_says(label) is Says.NEXT and not _is_anchor(control)):
        return True
    return (
        bool(next_link_finder.own_cues(control, label)) and Says.MORE not in said and _is_for_paging(control)
    )


def _is_anchor(control: etree._Element) -> bool:
    """Whether it names a part of this page, as the controls of carousels do."""
    return bool(re.match("#.", control.get("href", "")))


def _beside_real_links(control: etree._Element, base: str) -> bool:
    """Where the other pages have links of their own, a dead "next" marks the last page."""
    for holder in islice(control.iterancestors(), 2):
        links = [
            link for link in islice(holder.iter(page_numbers.LINK), 20) if page_numbers.onward(link, base)
        ]
        if any(pager_words.PAGE_NUMBER.search(link.get("href", "")) for link in links):
            return control.tag == page_numbers.LINK
    return False
