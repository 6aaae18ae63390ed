"""Which of a page's links leads to the next page: each URL is scored by the cues that its links give."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from lxml import etree

from xqmid.mine.paging import numbers, words
from xqmid.mine.paging.numbers import LINK
from xqmid.mine.paging.words import Says
from xqmid.page import HIDDEN, XHTML, Page

#: A cue counts once for a URL. One that is plain enough suffices; the weaker ones need a second.
_ENOUGH = 3.0
_LABELS = {Says.NEXT_PAGE: 4.0, Says.NEXT: 3.0, Says.MORE: 1.5, Says.ARROW: 1.6, Says.FAR_ARROW: 1.5}
_NAMES = {Says.NEXT: 2.0, Says.ARROW: 1.0}
_REL = 3.0
_AFTER_CURRENT = 2.0
_IN_PAGER = 1.5
_PAGED_URL = 1.5
_IN_SIDEBAR = -0.4
#: A label that leads to more URLs than this belongs to the records, not to a pager.
_MOST_TARGETS = 3
#: How many elements above a link its pager, or a carousel, may be.
_REACH = 4
#: A pager has no more elements than this, or than `_ELEMENTS_A_NUMBER` for each of its numbers.
_PAGER_ELEMENTS = 60
_ELEMENTS_A_NUMBER = 5
_DAYS_IN_MONTH = 28

_PAGE_LABEL = re.compile(r"\W*(?:[^\W\d]+\W+){0,3}[0-9]{1,5}\W*")
_DIGITS = re.compile(r"[0-9]+")
_HEAD_LINK = f"{{{XHTML}}}link"
_TEXT = etree.XPath("normalize-space()", smart_strings=False)


@dataclass
class Target:
    """A URL that may be the next page's."""

    url: str
    #: The links to it that say so by label, name or `rel`.
    links: list[etree._Element] = field(default_factory=list)
    #: The pager in which it is the number after the current one.
    pager: etree._Element | None = None
    cues: dict[str, float] = field(default_factory=dict)

    @property
    def score(self) -> float:
        return sum(self.cues.values())


@dataclass(frozen=True)
class Paging:
    """What a page shows of its paging."""

    next: Target | None
    #: Whether some link has the looks of a next link, rightly or not.
    has_lookalikes: bool
    #: A row of page numbers that ends at the current one.
    last_pager: etree._Element | None


def find_paging(page: Page) -> Paging:
    """The link to the next page, if the page has one that can be followed."""
    base = page.base
    cued, numbered = [], []
    for link in page.tree.iter(LINK, _HEAD_LINK):
        text = text_of(link)
        if cues := own_cues(link, text):
            cued.append((link, text, cues))
        elif len(text) < 30 and _PAGE_LABEL.fullmatch(text):
            numbered.append(link)
    rows = _rows(numbered, base)
    last_pager = next((pager for pager, row in rows.items() if numbers.ends_at_current(row)), None)

    targets: dict[str, Target] = {}
    followable = [(link, text, cues, url) for link, text, cues in cued if (url := numbers.onward(link, base))]
    urls_of_label = defaultdict(set)
    for link, text, _, url in followable:
        urls_of_label[text, link.get("class")].add(url)
    for link, text, cues, url in followable:
        is_spare = last_pager is not None and is_hidden(link)
        if len(urls_of_label[text, link.get("class")]) <= _MOST_TARGETS and not is_spare:
            _add(targets, link, url, cues, rows)
    for pager, row in rows.items():
        after = numbers.after_current(row)
        if after and after.link is not None and (to := numbers.onward(after.link, base)):
            _add(targets, after.link, to, {"number": _AFTER_CURRENT}, rows, pager)
    lookalikes = any(
        "rel" in cues or cues.get("label", 0) >= _ENOUGH or _in_pager(link, rows)
        for link, _, cues, _ in followable
    )
    return Paging(_best(list(targets.values()), page.url or ""), lookalikes or bool(targets), last_pager)


def text_of(element: etree._Element) -> str:
    """Its text as `normalize-space` gives it."""
    return str(_TEXT(element))


def is_hidden(element: etree._Element) -> bool:
    """Whether it fails `local:shown`."""
    unread = (f"{{{XHTML}}}noscript", f"{{{XHTML}}}template")
    return any(HIDDEN in each.attrib or each.tag in unread for each in (element, *element.iterancestors()))


def in_widget(element: etree._Element) -> bool:
    """Whether it is part of a carousel, a calendar or the like."""
    return any(words.WIDGET.search(_naming(each)) for each in _around(element))


def own_cues(link: etree._Element, text: str) -> dict[str, float]:
    """What a control's labels, names and `rel` say for it; nothing if they say that it leads elsewhere."""
    is_next = "next" in link.get("rel", "").lower().split()
    if not is_next and (link.tag == _HEAD_LINK or len(text) > 60):
        return {}
    inner = list(islice(link.iterdescendants(), 4)) if len(link) else []
    labels = [text, link.get("title"), link.get("aria-label")]
    labels += [each.get("alt") or each.get("title") or each.get("aria-label") for each in inner]
    said = {words.label_says(label) for label in labels if label}
    worded = max((_LABELS.get(each, 0) for each in said if each), default=0)
    # A link whose words are not those of paging is a headline or a menu entry, whatever its class.
    if not worded and len(text) > 2 and not is_next and len(text.split()) > 2:
        return {}
    parent = link.getparent()
    named = [link, *inner, *([parent] if parent is not None and len(parent) <= 2 else [])]
    names = {words.name_says(name) for each in named for name in _names(each) if name}
    if worded < _ENOUGH and (Says.ELSEWHERE in said or (Says.ELSEWHERE in names and not is_next)):
        return {}
    cues = {"label": worded, "name": max((_NAMES.get(each, 0) for each in names if each), default=0)}
    if is_next:
        # Blogs mark the next article so, and label it with its headline.
        headline = not worded and len((text or link.get("title", "")).split()) > 2
        cues["rel"] = _REL / 2 if headline else _REL
    return {cue: weight for cue, weight in cues.items() if weight}


def _names(element: etree._Element) -> tuple[str | None, ...]:
    source = element.get("src")
    return element.get("class"), element.get("id"), source and source.rpartition("/")[2][:60]


def _naming(element: etree._Element) -> str:
    return f"{element.get('class', '')} {element.get('id', '')} {element.get('aria-label', '')}"


def _around(element: etree._Element) -> Iterator[etree._Element]:
    yield element
    for ancestor in islice(element.iterancestors(), _REACH):
        if ancestor.tag == f"{{{XHTML}}}body":
            return
        yield ancestor


def _rows(numbered: list[etree._Element], base: str) -> dict[etree._Element, list[numbers.Number]]:
    """The nearest element around each numbered link that shows numbers in a row, with those numbers."""
    read: dict[etree._Element, list[numbers.Number] | None] = {}
    rows = {}
    for link in numbered:
        for holder in islice(link.iterancestors(), _REACH):
            if holder not in read:
                read[holder] = _row(holder, base)
            row = read[holder]
            if row is None:
                break
            if numbers.after_current(row) or numbers.ends_at_current(row):
                rows[holder] = row
                break
    return rows


def _row(holder: etree._Element, base: str) -> list[numbers.Number] | None:
    """Its numbers, or `None` if it is too large to be a pager."""
    size = sum(1 for _ in islice(holder.iter(), 20 * _PAGER_ELEMENTS))
    if size > _PAGER_ELEMENTS:
        short = sum(text_of(link).strip("[]").isdigit() for link in islice(holder.iter(LINK), size))
        if size > _ELEMENTS_A_NUMBER * short:
            # On a flat page the numbers stand among the records.
            flat = any(text_of(link).strip("[]") == "2" for link in holder.iterchildren(LINK))
            return numbers.numbers(holder, base) if flat else None
    return numbers.numbers(holder, base)


def _in_pager(link: etree._Element, rows: dict[etree._Element, list[numbers.Number]]) -> bool:
    return any(each in rows or words.PAGER.search(_naming(each)) for each in _around(link))


def _add(
    targets: dict[str, Target],
    link: etree._Element,
    url: str,
    cues: dict[str, float],
    rows: dict[etree._Element, list[numbers.Number]],
    pager: etree._Element | None = None,
) -> None:
    """Credits `url` with a link's cues and those of its surroundings."""
    href = link.get("href", "")
    paged = bool(words.PAGE_NUMBER.search(href) or words.OFFSET.search(href))
    if not paged and (in_widget(link) or words.DATED.search(href) or _in_month(link)):
        return
    if next(link.iterancestors(f"{{{XHTML}}}template"), None) is not None:
        return
    target = targets.setdefault(url, Target(url))
    if pager is None:
        target.links.append(link)
    elif target.pager is None or is_hidden(target.pager):
        target.pager = pager
    in_pager = _in_pager(link, {} if pager is not None else rows) or (
        pager is not None and _counts(rows[pager])
    )
    found = {**cues, "pager": _IN_PAGER * in_pager, "url": _PAGED_URL * paged}
    if in_widget(link) or next(link.iterancestors(f"{{{XHTML}}}aside"), None) is not None:
        found["aside"] = _IN_SIDEBAR
    for cue, weight in found.items():
        target.cues[cue] = max(weight, target.cues.get(cue, weight))


def _counts(row: list[numbers.Number]) -> bool:
    """Whether the row is nothing but bare numbers that rise, linked but for one."""
    values = [number.value for number in row]
    bare = all(number.link is None or text_of(number.link).strip("[]() ").isdigit() for number in row)
    return bare and values == sorted(set(values)) and sum(number.link is None for number in row) <= 1


def _in_month(link: etree._Element) -> bool:
    table = next(link.iterancestors(f"{{{XHTML}}}table"), None)
    if table is None:
        return False
    cells = [text_of(cell) for cell in islice(table.iter(f"{{{XHTML}}}td"), 50) if len(cell) <= 1]
    return {str(day + 1) for day in range(_DAYS_IN_MONTH)} <= set(cells)


def _best(targets: list[Target], own_url: str) -> Target | None:
    likely = [target for target in targets if target.score >= _ENOUGH and not _goes_back(target.url, own_url)]
    best = max(likely, key=lambda target: target.score, default=None)
    if best is None or best.pager is not None:
        return best
    # Beside a row of numbers, "next" often skips to the next ten pages, and an arrow to the last.
    for target in likely:
        if target.pager is not None and _DIGITS.sub("", target.url) == _DIGITS.sub("", best.url):
            return target
    return best


def _goes_back(url: str, own_url: str) -> bool:
    here, there = words.PAGE_NUMBER.search(own_url), words.PAGE_NUMBER.search(url)
    if not (here and there) or own_url[: here.start(1)] != url[: there.start(1)]:
        return False
    return int(there[1]) < int(here[1])
