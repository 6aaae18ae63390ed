"""A quick look at pages with a good list, which spares most of them the search for a record of their own."""

import re
from collections.abc import Sequence
from itertools import chain, dropwhile, takewhile

from xqmid.mine.detail.furniture import is_furniture, leads_elsewhere, relates
from xqmid.mine.detail.page_text import marks
from xqmid.page import Node, Page, visible_text

#: Below this probability a list is doubtful enough for a close look at the page.
SURE_LIST = 0.7
#: How many facts make a record that outranks a real list below it.
FACTS_BESIDE_LIST = 4
#: A specification has no more rows than this.
_MOST_ROWS = 80
#: Nor has a list of related items more than this.
_MOST_RELATED = 24
#: The facts of a record start within this many elements of its headline.
_REACH = 120
_HEADINGS = ("h1", "h2", "h3", "b")
_LABELLED = re.compile(r"[^:：\d]{0,40}(1[03])?[:：](?!/)")
_PAGE_NUMBER = re.compile(
    r"\b(page|seite|p|página|страница)\W*\d+( of \d+)?|\d+ ?(페이지|页|頁|ページ)", re.IGNORECASE
)


def subject(title: str) -> list[str]:
    """The words of a title or headline, less any page number."""
    return re.findall(r"\w+", _PAGE_NUMBER.sub("", title))


def may_hold_records(pages: Sequence[Page], records: Sequence[Node]) -> bool:
    """Whether anything speaks for detail pages, given the best list's records on the first page."""
    if any(subject(page.title) != subject(pages[0].title) for page in pages[1:]):
        return True
    if len(records) <= _MOST_ROWS and _is_labelled_row(records[len(records) // 2]):
        return True
    before = list(takewhile(lambda node: node.index < records[0].index, pages[0].body.walk()))
    title = pages[0].title.casefold()
    headings = [node for node in before if node.tag in _HEADINGS and node.children]
    named = (
        node for node in headings if len(text := visible_text(node)) > 3 and title.startswith(text.casefold())
    )
    ranked = (node for tag in _HEADINGS[:2] for node in headings if node.tag == tag)
    headline = next(chain(named, ranked), None)
    above = list(dropwhile(lambda node: node is not headline, before))
    if not above:
        return False
    if len(records) <= _MOST_RELATED and is_sideline(records[0], above[0], _texts(above[-_REACH:])):
        return True
    near = above[:_REACH]
    labels = sum(node.tag == "dt" or "itemprop" in node.attrs or _is_fact_row(node) for node in near)
    return labels + sum(bool(_LABELLED.match(text)) for text in _texts(near)) >= FACTS_BESIDE_LIST


def is_sideline(first: Node, headline: Node, texts_before: Sequence[str], *, surely: bool = False) -> bool:
    """Whether the list that starts at `first` is, by its markup or heading, an aside to `headline`.

    `surely` passes over words that a main list may have too, such as "popular" and "menu".
    """
    around = [node for node in (first, *first.ancestors()) if node.index > headline.index]
    headings = [text for text in texts_before[-2:] if len(text) < 60]
    if any(node.tag == "aside" for node in around):
        return True
    if surely:
        return any(map(relates, [*headings, *(mark for node in around for mark in marks(node))]))
    return any(map(is_furniture, around)) or any(map(leads_elsewhere, headings))


def _texts(nodes: Sequence[Node]) -> list[str]:
    return [
        text
        for node in nodes
        for child in node.children
        if isinstance(child, str) and (text := child.strip())
    ]


def _is_fact_row(node: Node) -> bool:
    return node.tag == "tr" and len(node.elements) == 2 and 0 < len(visible_text(node.elements[0])) <= 40


def _is_labelled_row(record: Node) -> bool:
    """Whether a record may be a row of a specification: short, and starting with a label that is no link."""
    if len(record.elements) > 4 or len(visible_text(record)) > 200:
        return False
    cells = (
        [cell for cell in record.elements if visible_text(cell)] if record.tag == "tr" else record.elements
    )
    opening = cells[0] if cells and visible_text(record).startswith(visible_text(cells[0])) else None
    if opening and any(node.tag in ("a", "img") for node in opening.walk()):
        return False
    return len(cells) == 2 or bool(_LABELLED.match(visible_text(record)))
