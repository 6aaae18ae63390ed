"""Whether a page that gave no records has none, or has changed so that the rule cannot find them."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from xqmid.mine.blocks import count_landmarks
from xqmid.mine.regions import regions
from xqmid.page import Node, Page, notices, visible_text
from xqmid.page.block_page import detect_block_page
from xqmid.page.boilerplate import find_kinds
from xqmid.page.outline import BLOCKS
from xqmid.pattern import Pattern
from xqmid.rule.drift.notice import NOTHING_FOUND, SUGGESTING
from xqmid.rule.drift.observation import Observation
from xqmid.rule.drift.profile import Profile, hash_address
from xqmid.selector import parse
from xqmid.values.shapes import kind_of

#: A page is the site's if it shows this share of the landmarks. A pager and filters go with the records.
_LANDMARKS = 0.3
#: A notice is no longer than this.
_NOTICE = 300
#: A region of this probability is a list, and not a menu or the page's frame.
_A_LIST = 0.25
_REGIONS = 3
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
#: A notice in such a part of the page is about something else, such as the cart.
_FRAME = {"menu", "sidebar", "control"}
_NOT_THE_LIST = re.compile(r"cart|basket|bag\b|wish|compar|selected|^\W*0 \w+\W*(?:$|[\d$€£])", re.IGNORECASE)
_TROUBLES = (
    notices.MAINTENANCE,
    notices.ERROR,
    notices.BOT_BLOCK,
    notices.LOGIN_REQUIRED,
    notices.NEEDS_SCRIPT,
    notices.LOADING,
)


def explain_missing_records(seen: Observation, profile: Profile) -> str:
    """Why no records is not the page's answer, in words; empty if it is."""
    page, pattern = seen.page, seen.pattern
    if pattern and pattern.kind == "detail":
        return detect_block_page(page) or "the page is no longer of the template that was learnt"
    container = _find_node(pattern.container, seen) if pattern and pattern.container else None
    landmarks = count_landmarks(profile.graph, visible_text(page.body))
    is_of_the_site = landmarks is None or landmarks >= _LANDMARKS
    if container and (
        is_of_the_site or (pattern and (pattern.kind == "table" or parse(pattern.container).names))
    ):
        return _explain_container(container, page, profile)
    if cause := detect_block_page(page):
        return cause
    notice = _find_notice(page.body, profile)
    if is_of_the_site and notice and not _has_list(page, profile, notice):
        return ""
    return "the records' region is not on the page" if pattern else "the rule finds no records"


def are_suggestions(seen: Observation, pattern: Pattern, profile: Profile) -> bool:
    """Whether the records all stand under a new heading that suggests other things, as nothing was found."""
    page = seen.page
    notice = _find_notice(page.body, profile)
    first = notice and _find_node(pattern.records, seen)
    if not (notice and first):
        return False
    between = (node for node in page.body.walk() if notice.index <= node.index < first.index)
    return any(
        node.tag in _HEADINGS and SUGGESTING.search(visible_text(node)) and not profile.stood_around(node)
        for node in between
    )


def _find_node(selector: str, seen: Observation) -> Node | None:
    page = seen.page
    place = seen.ask(f"({selector})[1] ! string(count(preceding::* | ancestor::*))")
    element = next((each for at, each in enumerate(page.tree.iter("*")) if str(at) == place), None)
    return next((node for node in page.body.walk() if node.element is element), None)


def _explain_container(container: Node, page: Page, profile: Profile) -> str:
    text = visible_text(container)
    if text and (cause := detect_block_page(page)):
        return cause
    notice = _find_notice(container, profile) or _find_notice(page.body, profile)
    if len(text) <= _NOTICE and not notice and any(each.search(text) for each in _TROUBLES):
        return f'the list says "{text[:80]}"; try again later, or with --render'
    if not _find_notice(container, profile) and _has_entries(container, profile):
        return "the records' region holds entries that the rule cannot read"
    if _has_list(page, profile, notice):
        return "the records' region is empty, and a list stands elsewhere on the page"
    return ""


def _has_entries(container: Node, profile: Profile) -> bool:
    """Whether anything new in the container could be a record."""
    entries = {node for node in container.walk() if node is not container and _is_entry(node, profile)}
    kinds = Counter((node.parent, node.tag) for node in entries if node.tag != "td")
    if max(kinds.values(), default=0) > 1:
        return True
    # One alone must show what a record does: a value of a typed kind, or a link among many pieces of text.
    pieces = [piece for node in entries for piece in _list_own_texts(node)]
    typed = [each.values for each in profile.fields.values() if each.values.kinds.keys() & {"money", "date"}]
    has_value = any(values.admits(piece) for values in typed for piece in pieces if kind_of(piece) != "text")
    is_rich = len(pieces) >= profile.pieces and any(node.tag == "a" for node in entries)
    return has_value or is_rich or sum(map(len, pieces)) > _NOTICE


def _is_entry(node: Node, profile: Profile) -> bool:
    is_sentence = node.tag == "p" and not node.elements and kind_of(visible_text(node)) == "text"
    is_old = profile.stood_around(node) and not profile.recalls(node)
    is_head = any(map(_is_head, (node, *islice(node.ancestors(), 3))))
    return not (is_head or is_sentence or is_old) and bool(visible_text(node))


def _is_head(node: Node) -> bool:
    return node.tag in ("thead", "th") or (
        node.tag == "tr" and not any(each.tag == "td" for each in node.elements)
    )


def _list_own_texts(node: Node) -> Iterator[str]:
    return (" ".join(child.split()) for child in node.children if isinstance(child, str) and child.strip())


def _find_notice(top: Node, profile: Profile) -> Node | None:
    """A notice that nothing was found, below `top` and outside the page's frame."""
    todo = [top]
    while todo:
        node = todo.pop()
        if node is not top and (node.tag == "footer" or _FRAME & find_kinds(node)):
            continue
        todo += node.elements
        if (node is top or node.tag in BLOCKS or node.tag == "span") and any(_list_own_texts(node)):
            text = visible_text(node) if len(node.element) < 8 else " ".join(_list_own_texts(node))
            is_notice = len(text) <= _NOTICE and NOTHING_FOUND.search(text)
            if is_notice and not _NOT_THE_LIST.search(text) and not profile.stood_around(node):
                return node
    return None


def _has_list(page: Page, profile: Profile, notice: Node | None) -> bool:
    """Whether the page has a list that was not there before.

    One under a heading of its own after the notice only suggests other things. Any other belies the notice,
    which a style sheet that was not read may well hide.
    """
    headings = [node.index for node in page.body.walk() if node.tag in _HEADINGS]
    for region in regions([page])[:_REGIONS]:
        records = region.found[0]
        is_list = region.probability >= _A_LIST or 2 * sum(map(profile.recalls, records)) > len(records)
        is_suggested = notice and any(notice.index < at < records[0].index for at in headings)
        is_old = hash_address(records[0]) in profile.other_lists or 2 * sum(
            map(profile.stood_around, records)
        ) > len(records)
        if is_list and not (is_suggested or is_old or _is_head(records[0])):
            return True
    return False
