"""The XQuery expression that finds a site's next link again, on pages that were not seen.

Its paths keep to XPath 1.0, but for `contains-token`, so that they can be tried here without Saxon.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product
from typing import NamedTuple

from lxml import etree

from xqmid import xquery
from xqmid.mine.mirror import page_numbers
from xqmid.mine.paging import pager_words
from xqmid.mine.paging.next_link_finder import Paging, Target, find_paging, is_hidden, text_of
from xqmid.mine.paging.pager_words import Says
from xqmid.page import XHTML, Page

_SHOWN = "[local:shown(.)]"
_USUAL = f"local:usual-next(.){_SHOWN}/@href"
#: All that `local:usual-next` looks at.
_USUAL_PARTS = '[rel~="next"], [class*="pagin" i], [class*="pager" i], [class*="pagenav" i], a[href*="page"]'
_PATH = re.compile(r"(?:local:onward)?\((/.*?)(?: ! local:pager-next\(\.\))?\)\[local:shown\(\.\)\]/@href")
_TOKEN_TEST = re.compile(r'contains-token\((@\w+), "([^"]*)"\)')
#: Names with digits or odd signs are generated, or change from page to page.
_STABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z_-]*")
_STATE = re.compile(r"first|last|active|current|selected|enabled", re.I)
_WORDED = (Says.NEXT_PAGE, Says.NEXT, Says.OLDER, Says.MORE)
_SCOPE_REACH = 6


class _Way(NamedTuple):
    """One way to find a next link."""

    #: Gives the link itself, or else the row of numbers that holds it.
    path: str
    by_number: bool
    #: Whether the link must be visible. It need not be on a site that hides its pager for a script's sake.
    shown: bool

    def expression(self) -> str:
        links = f"({self.path} ! local:pager-next(.))" if self.by_number else f"local:onward({self.path})"
        return f"{links}{_SHOWN if self.shown else ''}/@href"

    def agrees(self, page: Page, paging: Paging) -> bool:
        """Whether it finds the page's next URL first, or nothing where there is none."""
        onward = partial(page_numbers.onward, base=page.base)
        links = page.tree.xpath(_as_xpath1(self.path), namespaces={"h": XHTML})
        if self.by_number:
            links = [page_numbers.after_current(page_numbers.numbers(pager, onward)) for pager in links]
        usable = [link for link in links if link is not None and not (self.shown and is_hidden(link))]
        urls = list(filter(None, map(onward, usable)))
        # Pagers above and below a list may spell one URL in two ways.
        return urls[:1] == ([paging.next.url] if paging.next else []) and len(set(urls)) <= 2


def next_link(pages: Sequence[Page]) -> str:
    """`Pattern.next` for these pages' site. With no pager to learn from, it looks in the usual places."""
    seen = [(page, find_paging(page)) for page in pages]
    linked = [(page, paging, paging.next) for page, paging in seen if paging.next]
    # A site that shows its link on one page hides it on another to say that no more follow.
    shown = [(page, paging, target) for page, paging, target in linked if target.is_shown]
    agreeing: dict[_Way, int] = {}
    for page, paging, target in shown or linked:
        for way in _ways(target):
            if way not in agreeing and way.agrees(page, paging):
                agreeing[way] = sum(other is page or way.agrees(other, its) for other, its in seen)
                if agreeing[way] == len(pages):
                    return way.expression()
    if agreeing:
        return max(agreeing, key=agreeing.__getitem__).expression()
    if any(paging.has_lookalikes for _, paging in seen):
        return ""
    for _, paging in seen:
        if paging.last_pager is not None:
            for path in _pager_paths(paging.last_pager):
                return _Way(path, by_number=True, shown=True).expression()
    return _USUAL


def pager_parts(expression: str) -> list[str] | None:
    """Selectors, for `excerpt`, of all that an expression of `next_link` reads.

    `None` for any other, and for a hidden pager, which may lie where selectors do not look.
    """
    if not expression:
        return []
    if expression == _USUAL:
        return [_USUAL_PARTS]
    path = _PATH.fullmatch(expression)
    return [re.sub(r"(?<=[/:\[])h:", "", _as_xpath1(path[1]))] if path else None


def _ways(target: Target) -> Iterator[_Way]:
    """Each way to the target, the surest first."""
    links = sorted(target.links, key=lambda link: (is_hidden(link), link.tag != page_numbers.LINK))
    for link in links:
        if "next" in link.get("rel", "").split():
            yield from _link_ways(link, ['[contains-token(@rel, "next")]'], in_pager=False)
    for link in links:
        yield from _link_ways(link, [*_name_tests(link, Says.NEXT), *_label_tests(link, _WORDED)])
    if target.pager is not None:
        yield from (_Way(path, True, not is_hidden(target.pager)) for path in _pager_paths(target.pager))
    for link in links:
        tests = [*_label_tests(link, (Says.ARROW, Says.FAR_ARROW)), *_name_tests(link, Says.ARROW)]
        yield from _link_ways(link, [*tests, *_label_tests(link, (None,))])


def _link_ways(link: etree._Element, tests: list[str], in_pager: bool = True) -> Iterator[_Way]:
    """The link by each test: first within its pager, since later pages may have other "next" links."""
    scopes = list(_scopes(link))
    pagers = [scope for scope in scopes if in_pager and pager_words.PAGER.search(scope)]
    narrower = [f"[contains(@href, {xquery.literal(stem)})]" for stem in _stems(link)]
    for narrowing, scope, test in product(["", *narrower], dict.fromkeys([*pagers[:1], "", *scopes]), tests):
        yield _Way(f"{scope}//h:{etree.QName(link).localname}{test}{narrowing}", False, not is_hidden(link))


def _name_tests(link: etree._Element, sense: Says) -> Iterator[str]:
    parent = link.getparent()
    places = [("{}", link), *((".//*[{}]", each) for each in islice(link.iterdescendants(), 4))]
    for place, element in places + ([("parent::*[{}]", parent)] if parent is not None else []):
        for name, test in _names(element):
            if pager_words.name_says(name) is sense:
                yield f"[{place.format(test)}]"
        file = element.get("src", "").rpartition("/")[2].partition(".")[0]
        if _is_plain(file) and pager_words.name_says(file) is sense:
            yield f"[.//h:img[contains(@src, {xquery.literal(file)})]]"


def _label_tests(link: etree._Element, senses: Sequence[Says | None]) -> Iterator[str]:
    labels = [("", text_of(link)), *((f"@{name}", link.get(name, "")) for name in ("aria-label", "title"))]
    for each in islice(link.iterdescendants(), 4):
        labels += [(f"(.//@{name})[1]", each.get(name, "")) for name in ("alt", "title", "aria-label")]
    for source, label in labels:
        label = re.sub("[ \t\r\n]+", " ", label).strip(" ")
        if not (label and _is_plain(label) and pager_words.label_says(label) in senses):
            continue
        value = f"normalize-space({source})"
        # "Next 10 results" and "Next page (3)" change from page to page.
        before, bare = re.split("[0-9]", label)[0], re.sub("[0-9]", "", label)
        if bare == label:
            yield f"[{value} = {xquery.literal(label)}]"
        elif pager_words.label_says(before) in _WORDED:
            yield f"[starts-with({value}, {xquery.literal(before)})]"
        elif pager_words.label_says(bare):
            yield f'[translate({value}, "0123456789", "") = {xquery.literal(bare)}]'


def _pager_paths(pager: etree._Element) -> Iterator[str]:
    """Paths to a row of numbers, or to a little more, since page 1 may hold it in a part of its own."""
    named = [step for each in (pager, *islice(pager.iterancestors(), 2)) for step in _steps(each)]
    yield from (step for step in named if pager_words.PAGER.search(step))
    yield from _steps(pager)
    for link in pager.iter(page_numbers.LINK):
        if any(character.isdigit() for character in text_of(link)):
            climb = "/.." * (1 + list(link.iterancestors()).index(pager))
            for stem in _stems(link):
                yield f"//h:a[contains(@href, {xquery.literal(stem)})]{climb}"
            if list(_stems(link)):
                break
    yield from (f"{scope}//h:{etree.QName(pager).localname}[.//h:a]" for scope in _scopes(pager))


def _stems(link: etree._Element) -> Iterator[str]:
    """What stands before a number in its URL, such as `page=`."""
    href = link.get("href", "")
    if paged := pager_words.PAGE_NUMBER.search(href):
        yield href[paged.start() : paged.start(1)]
    yield from reversed(re.findall(r"([A-Za-z_]{1,20}[=/.-]?)[0-9]", href)[-2:])


def _scopes(element: etree._Element) -> Iterator[str]:
    for ancestor in islice(element.iterancestors(), _SCOPE_REACH):
        if etree.QName(ancestor).localname not in ("body", "html") and len(ancestor) > 1:
            yield from _steps(ancestor)


def _steps(element: etree._Element) -> Iterator[str]:
    tag = etree.QName(element).localname
    if "_" not in tag:
        yield from (f"//h:{tag}[{test}]" for name, test in _names(element) if not _STATE.search(name))


def _names(element: etree._Element) -> Iterator[tuple[str, str]]:
    """Its stable class tokens and id, each with the test for it."""
    for token in element.get("class", "").split(" "):
        if _STABLE_NAME.fullmatch(token):
            yield token, f'contains-token(@class, "{token}")'
    if _STABLE_NAME.fullmatch(name := element.get("id", "")):
        yield name, f'@id = "{name}"'


def _is_plain(text: str) -> bool:
    """Whether its XQuery literal can be read back as XPath 1.0, and holds nothing like a path's syntax."""
    return not re.search(r'["&]|h:|contains-token|local:', text)


def _as_xpath1(path: str) -> str:
    path = _TOKEN_TEST.sub(r'contains(concat(" ", normalize-space(\1), " "), " \2 ")', path)
    return re.sub(r"&#x([0-9A-F]+);", lambda reference: chr(int(reference[1], 16)), path)
