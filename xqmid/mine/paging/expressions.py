"""The XQuery expression that finds a site's next link again, on pages that were not seen.

Its paths keep to XPath 1.0, but for `contains-token`, so that they can be tried here without Saxon.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from lxml import etree

from xqmid import xquery
from xqmid.mine.paging import numbers, words
from xqmid.mine.paging.finding import Paging, Target, find_paging, is_hidden, text_of
from xqmid.mine.paging.words import Says
from xqmid.page import XHTML, Page

USUAL = "local:usual-next(.)"
#: All that `local:usual-next` looks at.
_USUAL_PARTS = '[rel~="next"], [class*="pagin" i], [class*="pager" i], [class*="pagenav" i], a[href*="page"]'
_SHOWN = "[local:shown(.)]"
_BY_LINK = "local:onward({}){}/@href"
_BY_NUMBER = "({} ! local:pager-next(.)){}/@href"
_PATH = re.compile(
    r"(?:local:onward)?\((/.*?)(?: ! local:pager-next\(\.\))?\)(?:\[local:shown\(\.\)\])?/@href"
)
_TOKEN_TEST = re.compile(r'contains-token\((@\w+), "([^"]*)"\)')
#: Names with digits or odd signs are generated, or change from page to page.
_STABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z_-]*")
_STATE = re.compile(r"first|last|active|current|selected|enabled", re.I)
_WORDED = (Says.NEXT_PAGE, Says.NEXT, Says.MORE)
_SCOPE_REACH = 6


def next_link(pages: Sequence[Page]) -> str:
    """`Pattern.next` for the site of these pages. With no pager to learn from, it looks in the usual places."""
    seen = [(page, find_paging(page)) for page in pages]
    best, most = "", 0
    for _, paging in seen:
        for template, path, element in _ways(paging.next) if paging.next else ():
            shown = not is_hidden(element)
            agreeing = sum(_agrees(template, path, shown, page, each) for page, each in seen)
            if agreeing > most and any(
                each.next and _agrees(template, path, shown, page, each) for page, each in seen
            ):
                best, most = template.format(path, _SHOWN if shown else ""), agreeing
            if most == len(pages):
                return best
    if best or any(paging.next for _, paging in seen):
        return best
    for _, paging in seen:
        if paging.last_pager is not None and not paging.has_lookalikes:
            for path in _pager_paths(paging.last_pager):
                return _BY_NUMBER.format(path, _SHOWN)
    return "" if any(paging.has_lookalikes for _, paging in seen) else f"{USUAL}{_SHOWN}/@href"


def pager_parts(expression: str) -> list[str] | None:
    """Selectors, for `excerpt`, of all that an expression of `next_link` reads; `None` for any other."""
    if not expression:
        return []
    if expression == f"{USUAL}{_SHOWN}/@href":
        return [_USUAL_PARTS]
    path = _PATH.fullmatch(expression)
    return [re.sub(r"(?<=[/:\[])h:", "", _as_xpath1(path[1]))] if path else None


def _ways(target: Target) -> Iterator[tuple[str, str, etree._Element]]:
    """(template, path, the element that it was made from) for each way to the target, the surest first."""
    links = sorted(target.links, key=is_hidden)
    for link in links:
        if "next" in link.get("rel", "").split():
            yield from _link_ways(link, ['[contains-token(@rel, "next")]'], scoped=False)
    for link in links:
        yield from _link_ways(link, [*_name_tests(link, Says.NEXT), *_label_tests(link, _WORDED)])
    if target.pager is not None:
        yield from ((_BY_NUMBER, path, target.pager) for path in _pager_paths(target.pager))
    for link in links:
        tests = [*_label_tests(link, (Says.ARROW, Says.FAR_ARROW)), *_name_tests(link, Says.ARROW)]
        yield from _link_ways(link, [*tests, *_label_tests(link, (None,))])


def _link_ways(
    link: etree._Element, tests: list[str], scoped: bool = True
) -> Iterator[tuple[str, str, etree._Element]]:
    scopes = list(_scopes(link))
    pagers = [scope for scope in scopes if scoped and words.PAGER.search(scope)]
    narrower = [f"[contains(@href, {xquery.literal(stem)})]" for stem in _stems(link)]
    for scope in dict.fromkeys([*pagers[:1], "", *scopes]):
        for narrowing in ("", *narrower):
            for test in tests:
                yield _BY_LINK, f"{scope}//h:{etree.QName(link).localname}{test}{narrowing}", link


def _name_tests(link: etree._Element, sense: Says) -> Iterator[str]:
    parent = link.getparent()
    places = [("{}", link), *((".//*[{}]", each) for each in islice(link.iterdescendants(), 4))]
    for place, element in places + ([("parent::*[{}]", parent)] if parent is not None else []):
        for name, test in _names(element):
            if words.name_says(name) is sense:
                yield f"[{place.format(test)}]"
        file = element.get("src", "").rpartition("/")[2].partition(".")[0]
        if _is_plain(file) and words.name_says(file) is sense:
            yield f"[.//h:img[contains(@src, {xquery.literal(file)})]]"


def _label_tests(link: etree._Element, senses: Sequence[Says | None]) -> Iterator[str]:
    labels = [(".", text_of(link)), *((f"@{name}", link.get(name, "")) for name in ("aria-label", "title"))]
    for each in islice(link.iterdescendants(), 4):
        labels += [(f".//@{name}", each.get(name, "")) for name in ("alt", "title", "aria-label")]
    for source, label in labels:
        label = re.sub("[ \t\r\n]+", " ", label).strip(" ")
        if not (label and _is_plain(label) and words.label_says(label) in senses):
            continue
        value = (
            f"normalize-space({'' if source == '.' else source if source[0] == '@' else f'({source})[1]'})"
        )
        # "Next 10 results" and "Next page (3)" change from page to page.
        before, *after = re.split("[0-9]", label, maxsplit=1)
        if not after:
            yield f"[{value} = {xquery.literal(label)}]"
        elif words.label_says(before) in _WORDED:
            yield f"[starts-with({value}, {xquery.literal(before)})]"
        elif bare := re.sub("[0-9]", "", label).strip() and re.sub("[0-9]", "", label):
            yield f'[translate({value}, "0123456789", "") = {xquery.literal(bare)}]'


def _pager_paths(pager: etree._Element) -> Iterator[str]:
    """Paths to a row of numbers, or to a little more, since page 1 may hold it in a part of its own."""
    named = [step for each in (pager, *islice(pager.iterancestors(), 2)) for step in _steps(each)]
    yield from (step for step in named if words.PAGER.search(step))
    yield from _steps(pager)
    for link in pager.iter(numbers.LINK):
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
    if paged := words.PAGE_NUMBER.search(href):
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


def _agrees(template: str, path: str, shown: bool, page: Page, paging: Paging) -> bool:
    """Whether the way finds the page's next URL and no other, or nothing where there is none."""
    found = page.tree.xpath(_as_xpath1(path), namespaces={"h": XHTML})
    if template == _BY_NUMBER:
        rows = [numbers.after_current(numbers.numbers(pager, page.base)) for pager in found]
        found = [after.link for after in rows if after and after.link is not None]
    urls = [
        url for link in found if not (shown and is_hidden(link)) and (url := numbers.onward(link, page.base))
    ]
    if paging.next is None:
        return not urls
    # Pagers above and below a list may spell one URL in two ways.
    return urls[:1] == [paging.next.url] and len(set(urls)) <= 2
