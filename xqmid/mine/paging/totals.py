"""What a page says of the size of its list: "21-30 of 40", "60 results" or "Page 2 of 4"."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from xqmid import lazy
from xqmid.mine.paging.next_link_finder import find_paging
from xqmid.page import Node, Page, visible_text
from xqmid.page.boilerplate import FRAME_TAGS, find_kinds, spell_names
from xqmid.page.outline import BLOCKS, squeeze

_LONGEST_STATEMENT = 120
_N = r"(\d{1,3}(?:[,. ]\d{3})+|\d+)"
_OF = r"(?:out of|of|von|sur|de|di|van|z|из|av|af|/)"
_RANGE = lazy.regex(
    rf"(?<![\d.,/$€£]){_N} ?(?:[-–—~]|to|bis|à|al?|through) ?{_N} (?:\w+ )?\(?{_OF} (?:[^\W\d]+ ){{0,3}}{_N}",
    re.IGNORECASE,
)
_PAGE_OF = lazy.regex(
    rf"(?:\bpage|seite|p[áa]gina|страница|페이지):? ?(\d+) ?{_OF} ?{_N}|"
    r"(\d+) ?/ ?(\d+) ?(?:페이지|ページ|页)",
    re.IGNORECASE,
)
_THINGS = (
    r"(?:results?|items|products|records|entries|hits|matches|jobs|listings|books|ergebnisse|treffer|"
    r"artikel|produkte|résultats|produits|resultados|productos|produtos|risultati|prodotti|resultaten|"
    r"результат\w*)"
)
_SHOWN = lazy.regex(
    rf"(?:show|display|view|seen)\w*:? {_N} (?:\w+ )?{_OF} {_N}|^{_N} {_OF} {_N} {_THINGS}", re.IGNORECASE
)
_ABOUT = r"(?:(?:about|around|approximately|over|more than|ungefähr|environ|cerca de) )?"
_FOUND = r"(?:found|in total|total|gefunden|trouvés|encontrados|trovati)"
_TOTAL = lazy.regex(
    rf"(?:(?:\w+ ){{0,2}}(?:found|returned|total|there are):? |showing (?:all )?)?{_ABOUT}{_N}\+? "
    rf"(?:(?:search |matching |total )?{_THINGS}(?: {_FOUND})?|\w+ {_FOUND})"
    r"(?: (?:for|für|pour|para|match\w*) .+| ?[,.|·–—] \D+)?\W*|"
    rf"(?:total |search )?{_THINGS}(?: {_FOUND})?:? \(?{_N}\)?|"
    rf"\W*(?:총|전체|검색 ?결과|全|共|合計)\D{{0,10}}{_N} ?[건개件条條个筆].*|"
    rf"{_N} ?(?:[건개]의 (?:검색 ?)?결과|件中).*",
    re.IGNORECASE,
)
_COUNTS_OTHERS = lazy.regex(r"(?:cart|basket|footer|stats)(?:$|\s)")


class Claims(NamedTuple):
    """What a page says of its list. A number that it does not give is 0."""

    total: int = 0
    #: The places in the whole list of its first and last record.
    first: int = 0
    last: int = 0
    #: Whether its pager shows a later page, or else shows that this one is the last; None if neither.
    more: bool | None = None


def read_claims(page: Page, count: int) -> Claims:
    """The claims of a page with `count` records. Totals that may count something else are left out."""
    statements = dict(_statements(page.body))
    # What every record says, such as "5 items", is not about the list.
    shapes = Counter(re.sub(r"[\d,.]+", "", text) for text in statements)
    texts = [text for text in statements if shapes[re.sub(r"[\d,.]+", "", text)] <= 2]
    paging = find_paging(page)
    is_numbered = paging.next is not None and paging.next.pager is not None and paging.next.is_shown
    more = True if is_numbered else False if paging.last_pager is not None else None
    places = {_numbers(found) for text in texts if (found := _PAGE_OF.search(text))}
    if len(places) == 1 and more is None:
        more = any(current < last for current, last in places)
    for text in texts:
        if found := _RANGE.search(text):
            first, last, total = _numbers(found)
            if first <= last <= total and abs(last - first + 1 - count) <= max(2, count // 5):
                return Claims(total, first, last, more)
        if (found := _SHOWN.search(text)) and _numbers(found)[0] == count:
            return Claims(_numbers(found)[1], more=more)
    totals = {
        _numbers(found)[0]
        for text in texts
        if (found := _TOTAL.fullmatch(text)) and not _is_aside(statements[text])
    }
    return Claims(totals.pop() if len(totals) == 1 else 0, more=more)


def own_texts(page: Page, *, frame: bool = False) -> list[str]:
    """The page's stretches of visible text in order; those of its menus and footer only with `frame`."""
    texts = []
    todo: list[Node | str] = [page.body]
    while todo:
        if isinstance(node := todo.pop(), str):
            texts.append(squeeze(node))
        elif frame or not _is_frame(node):
            todo += node.children[::-1]
    return list(filter(None, texts))


def _statements(body: Node) -> Iterator[tuple[str, Node]]:
    """The short lines with a number in them, and the parts of those."""
    for node in body.walk():
        if (
            not any(each.tag in BLOCKS and each.tag != "br" for each in node.elements)
            and node.end - node.index < 12
        ):
            text = visible_text(node)
        else:
            text = squeeze(" ".join(child for child in node.children if isinstance(child, str)))
        if len(text) <= _LONGEST_STATEMENT and re.search(r"\d", text):
            yield text, node


def _numbers(found: re.Match[str]) -> tuple[int, ...]:
    return tuple(int(re.sub(r"\D", "", each)) for each in found.groups() if each)


def _is_frame(node: Node) -> bool:
    if node.tag in FRAME_TAGS:
        return not (
            node.tag == "header" and any(each.tag in ("main", "section") for each in node.ancestors())
        )
    is_named = find_kinds(node) & {"menu", "sidebar"} or _COUNTS_OTHERS.search(spell_names(node))
    # A wrapper of the whole page may be named for what it has beside the content.
    return bool(is_named) and 2 * (node.end - node.index) < len(node.order or ())


def _is_aside(node: Node) -> bool:
    """Whether it is in the page's frame, is a link to some other list, or is only part of a sentence."""
    around = node.parent.children if node.parent and node.tag not in BLOCKS else ()
    if any(isinstance(each, str) and re.search(r"\w", each) for each in around):
        return True
    return any(_is_frame(each) or each.tag in ("a", "button", "label") for each in (node, *node.ancestors()))
