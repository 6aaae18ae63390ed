"""Which of a page's links leads to the next page: each URL is scored by the cues that its links give."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from lxml import etree

from xqmid.mine.mirror import page_numbers
from xqmid.mine.mirror.page_numbers import LINK
from xqmid.mine.paging import pager_words
from xqmid.mine.paging.pager_words import Says
from xqmid.page import HIDDEN, XHTML, Page

#: A cue counts once for a URL. One that is plain enough suffices; the weaker ones need a second.
_ENOUGH = 3.0
_LABELS = {
    Says.NEXT_PAGE: 4.0,
    Says.NEXT: 3.0,
    Says.OLDER: 2.5,
    Says.ARROW: 1.6,
    Says.FAR_ARROW: 1.5,
    Says.MORE: 1.5,
}
_NAMES = {Says.NEXT: 2.0, Says.ARROW: 1.0}
_REL = 3.0
_AFTER_CURRENT = 2.0
_IN_PAGER = 1.5
_PAGED_URL = 1.5
_NUMBERED_URL = 1.0
_IN_SIDEBAR = -0.4
#: "Next" is also a brand, and its Korean word a portal: menus link to those, with no number or query.
_IN_MENU = -1.0
_MENU_LINKS = 6
#: A list goes on at its own site. A link to another that is labelled "Next" is a record of that name.
_OTHER_SITE = -4.0
#: A label that leads to more URLs than this belongs to the records, not to a pager.
_MOST_TARGETS = 3
#: How many elements above a link its pager, or a carousel, may be.
_REACH = 4
#: A pager has no more elements than this, or than `_ELEMENTS_A_NUMBER` for each of its numbers.
_PAGER_ELEMENTS = 60
_ELEMENTS_A_NUMBER = 5
#: Where every record has a linked number, only so many at each end of the page can be a pager's.
_NUMBERS_AN_END = 250
_DAYS_IN_MONTH = 28
_LONGEST_PAGE_LABEL = 30

_PAGE_LABEL = re.compile(r"\W*(?:[^\W\d]+\W+){0,3}[0-9]{1,5}\W*")
_HOST = re.compile(r"(?:https?:)?//([^/?#:]+)")
_DIGITS = re.compile(r"[0-9]+")
_HEAD_LINK = f"{{{XHTML}}}link"
_Rows = dict[etree._Element, list[page_numbers.Number]]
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

    @property
    def is_shown(self) -> bool:
        return not all(is_hidden(each) for each in (*self.links, self.pager) if each is not None)

    def credit(self, cues: dict[str, float]) -> "Target":
        """Takes in a link's cues, keeping the best of each kind."""
        self.cues |= {cue: max(weight, self.cues.get(cue, weight)) for cue, weight in cues.items()}
        return self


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
    onward = partial(page_numbers.onward, base=page.base)
    cued, numbered = [], []
    urls_of_label: dict[tuple[str | None, ...], set[str]] = defaultdict(set)
    for link in page.tree.iter(LINK, _HEAD_LINK):
        text = text_of(link)
        alike = urls_of_label[text, link.get("class"), link.get("title"), link.get("rel")]
        if len(alike) <= _MOST_TARGETS and (cues := own_cues(link, text)) and (url := onward(link)):
            cued.append((link, url, cues, alike))
            alike.add(url)
        if is_page_label(text):
            numbered.append(link)
    rows = number_rows(numbered, onward)
    last_pager = next((pager for pager, row in rows.items() if page_numbers.ends_at_current(row)), None)

    targets: dict[str, Target] = {}
    for link, url, cues, alike in cued:
        # A last page may keep an unseen link to the page after it.
        is_spare = last_pager is not None and (link.tag == _HEAD_LINK or is_hidden(link))
        if len(alike) <= _MOST_TARGETS and not is_spare and (around := _surroundings(link, rows)):
            targets.setdefault(url, Target(url)).credit(cues | around).links.append(link)
    for pager, row in rows.items():
        after = page_numbers.after_current(row)
        if after is None or not (url := onward(after)):
            continue
        if around := _surroundings(after, {pager: row} if _only_counts(row, after) else {}):
            target = targets.setdefault(url, Target(url)).credit(around | {"number": _AFTER_CURRENT})
            target.pager = pager if target.pager is None or is_hidden(target.pager) else target.pager
    lookalikes = any(target.pager is not None for target in targets.values()) or any(
        "rel" in cues or (cues != {"label": _LABELS[Says.MORE]} and (in_pager(link, {}) or "page" in url))
        for link, url, cues, _ in cued
    )
    return Paging(_best(list(targets.values()), page.url or ""), lookalikes, last_pager)


def is_page_label(text: str) -> bool:
    """Whether a control's text could be a page's number, such as "2" or "Go to page 2"."""
    return len(text) < _LONGEST_PAGE_LABEL and bool(_PAGE_LABEL.fullmatch(text))


def text_of(element: etree._Element) -> str:
    """Its text as `normalize-space` gives it."""
    return str(_TEXT(element))


def is_hidden(element: etree._Element) -> bool:
    """Whether it fails `local:shown`."""
    unread = (f"{{{XHTML}}}noscript", f"{{{XHTML}}}template")
    return any(HIDDEN in each.attrib or each.tag in unread for each in (element, *element.iterancestors()))


def in_widget(element: etree._Element) -> bool:
    """Whether it is part of a carousel, a calendar or the like."""
    return any(pager_words.WIDGET.search(_naming(each)) for each in _around(element))


def own_cues(link: etree._Element, text: str) -> dict[str, float]:
    """What a control's labels, names and `rel` say for it; nothing if they say that it leads elsewhere."""
    is_next = "next" in link.get("rel", "").lower().split()
    if not is_next and (link.tag == _HEAD_LINK or len(text) > pager_words.LONGEST_LABEL):
        return {}
    inner = list(islice(link.iterdescendants(), 4)) if len(link) else []
    labels = [text, link.get("title"), link.get("aria-label")]
    labels += [each.get("alt") or each.get("title") or each.get("aria-label") for each in inner]
    said = {pager_words.label_says(label) for label in labels if label}
    worded = max((_LABELS.get(each, 0) for each in said if each), default=0)
    # A link whose words are not those of paging is a headline or a menu entry, whatever its class.
    if not worded and not is_next and len(text.split()) > 2:
        return {}
    parent = link.getparent()
    named = [link, *inner, *([parent] if parent is not None and len(list(islice(parent, 3))) <= 2 else [])]
    names = {pager_words.name_says(name) for each in named for name in _names(each) if name}
    if Says.ELSEWHERE in said and Says.NEXT_PAGE not in said:
        return {}
    # Blogs give "Older posts" the class "previous".
    if Says.ELSEWHERE in names and not is_next and worded < _LABELS[Says.OLDER]:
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


def number_rows(numbered: list[etree._Element], works: Callable[[etree._Element], object]) -> _Rows:
    """The nearest element around each numbered control that shows the current page among its numbers."""
    read: _Rows = {}
    rows = {}
    for control in numbered[:_NUMBERS_AN_END] + numbered[_NUMBERS_AN_END:][-_NUMBERS_AN_END:]:
        for holder in islice(control.iterancestors(), _REACH):
            if holder not in read:
                row = read[holder] = page_numbers.numbers(holder, works) if _may_be_pager(holder) else []
                if page_numbers.after_current(row) is not None or page_numbers.ends_at_current(row):
                    rows[holder] = row
            if holder in rows or not read[holder]:
                break
    return rows


def in_pager(control: etree._Element, rows: _Rows) -> bool:
    """Whether it stands beside one of the rows of numbers, or in something named like a pager."""
    return any(each in rows or pager_words.PAGER.search(_naming(each)) for each in _around(control))


def _may_be_pager(holder: etree._Element) -> bool:
    inside = list(islice(holder.iter(), _PAGER_ELEMENTS**2))
    if len(inside) <= _PAGER_ELEMENTS:
        return True
    numbered = sum(each.tag == LINK and _is_number(each) for each in inside)
    # On a flat page the numbers stand among the records.
    return len(inside) <= _ELEMENTS_A_NUMBER * numbered or any(map(_is_number, holder.iterchildren(LINK)))


def _is_number(link: etree._Element) -> bool:
    return text_of(link).strip("[]").isdigit()


def _surroundings(link: etree._Element, rows: _Rows) -> dict[str, float]:
    """The cues of a link's URL and place; nothing if they rule it out."""
    href = link.get("href", "")
    paged = bool(pager_words.PAGE_NUMBER.search(href) or pager_words.OFFSET.search(href))
    if _within(link, "template"):
        return {}
    if not paged and (
        in_widget(link)
        or _in_month(link)
        or pager_words.DATED.search(href)
        or pager_words.HEADLINE.search(href)
    ):
        return {}
    numbered = pager_words.SMALL_NUMBER.search(href) and not text_of(link).isdigit()
    return {
        "url": _PAGED_URL if paged else _NUMBERED_URL if numbered else _IN_MENU * _in_menu(link),
        "pager": _IN_PAGER * in_pager(link, rows),
        "site": _OTHER_SITE * _leaves_site(link),
        "aside": _IN_SIDEBAR * (in_widget(link) or _within(link, "aside")),
    }


def _leaves_site(link: etree._Element) -> bool:
    """Whether it names a host that shares no name with the page's, and no page number."""
    href = link.get("href", "").strip()
    hosts = [_HOST.match(url) for url in (href, link.base or "")]
    names = [set(host[1].lower().split(".")[:-1]) - {"www", "co", "com"} for host in hosts if host]
    return (
        len(names) == 2
        and all(names)
        and not names[0] & names[1]
        and not pager_words.PAGE_NUMBER.search(href)
    )


def _within(element: etree._Element, tag: str) -> bool:
    return next(element.iterancestors(f"{{{XHTML}}}{tag}"), None) is not None


def _in_menu(link: etree._Element) -> bool:
    if link.tag == _HEAD_LINK or re.search("[0-9?]", link.get("href", "")):
        return False
    item = link.getparent()
    menu = item.getparent() if item is not None and len(item) == 1 else item
    links = (
        []
        if menu is None or menu.tag == f"{{{XHTML}}}body"
        else menu.findall(f"*/{LINK}") + menu.findall(LINK)
    )
    return len(links) > _MENU_LINKS or bool(re.fullmatch(r"(?:https?:)?//[^/]*/?", link.get("href", "")))


def _only_counts(row: list[page_numbers.Number], after: etree._Element) -> bool:
    """Whether a row is a pager by its numbers alone: they rise, linked but for one, and are in the URLs."""
    values = [number.value for number in row]
    unlinked = sum(number.link is None for number in row)
    bare = all(number.bare for number in row if number.link is not None)
    in_url = set(_DIGITS.findall(text_of(after))) <= set(_DIGITS.findall(after.get("href", "")))
    return bare and values == sorted(set(values)) and unlinked <= 1 and (len(row) > 2 or in_url)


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
    here, there = pager_words.PAGE_NUMBER.search(own_url), pager_words.PAGE_NUMBER.search(url)
    if not (here and there) or own_url[: here.start(1)] != url[: there.start(1)]:
        return False
    return int(there[1]) < int(here[1])
