"""A quick look at pages with a good list, which spares most of them the search for a record of their own."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from xqmid.mine.detail.furniture import is_furniture, leads_elsewhere
from xqmid.page import Node, Page, visible_text

#: How many facts make a record that outranks a real list below it.
FACTS_BESIDE_LIST = 4
#: A specification has no more rows than this.
_MOST_ROWS = 80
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
    before = takewhile(lambda node: node.index < records[0].index, pages[0].body.walk())
    above = list(dropwhile(lambda node: node.tag not in ("h1", "h2"), before))
    texts = [
        text
        for node in above
        for child in node.children
        if isinstance(child, str) and (text := child.strip())
    ]
    labels = sum(node.tag in ("dt", "th", "tr") or "itemprop" in node.attrs for node in above)
    labels += sum(":" in text[:40] or "：" in text[:40] for text in texts)
    return labels >= FACTS_BESIDE_LIST or (bool(above) and is_sideline(records[0], above[0], texts))


def is_sideline(first: Node, headline: Node, texts_before: Sequence[str]) -> bool:
    """Whether the markup or the heading of the list that starts at `first` calls it an aside to `headline`."""
    around = [node for node in (first, *first.ancestors()) if node.index > headline.index]
    marked = any(is_furniture(node) or node.tag == "aside" for node in around)
    return marked or any(len(text) < 60 and leads_elsewhere(text) for text in texts_before[-2:])


def _is_labelled_row(record: Node) -> bool:
    cells = record.elements
    opening = visible_text(cells[0] if cells else record)
    if record.tag == "dt" or ":" in opening[:40] or "：" in opening[:40]:
        return len(cells) <= 4
    return len(cells) == 2 and not any(node.tag in ("a", "img") for node in cells[0].walk())
