"""Whether a page that gave no records has none, or has changed so that the rule cannot find them."""

import re
from collections import Counter
from collections.abc import Iterator

from xqmid.mine.blocks import standing
from xqmid.mine.regions import regions
from xqmid.page import Node, Page, notices, visible_text
from xqmid.page.outline import BLOCKS
from xqmid.page.verdict import obstacle
from xqmid.pattern import Pattern
from xqmid.rule.drift.notice import NOTHING_FOUND
from xqmid.rule.drift.observation import Observation
from xqmid.rule.drift.profile import Profile
from xqmid.rule.drift.sketch import hashed

#: The landmarks stand when the page shows this share of them. A pager and filters go with the records.
_STANDING = 0.3
#: A notice is no longer than this.
_NOTICE = 300
#: A region of this probability is a list, and not a menu or the page's frame.
_A_LIST = 0.25
_REGIONS = 3
_FRAME = re.compile(r"^(?:nav|footer|aside|mini-?)|cart|basket|sidebar|wish|compare", re.IGNORECASE)
_NOT_THE_LIST = re.compile(r"cart|basket|bag\b|wish|compar|selected|^\W*0 \w+\W*(?:$|[\d$€£])", re.IGNORECASE)
_TROUBLES = (
    notices.MAINTENANCE,
    notices.ERROR,
    notices.BOT_BLOCK,
    notices.LOGIN_REQUIRED,
    notices.NEEDS_SCRIPT,
    notices.LOADING,
)


def why_broken(page: Page, pattern: Pattern | None, profile: Profile, seen: Observation) -> str:
    """Why no records is not the page's answer, in words; empty if it is."""
    if pattern and pattern.kind == "detail":
        return obstacle(page) or "the page is no longer of the template that was learnt"
    container = _container(page, pattern, seen)
    landmarks = standing(profile.graph, visible_text(page.body))
    is_of_the_site = landmarks is None or landmarks >= _STANDING
    if container and (is_of_the_site or (pattern and re.search(r"[@$]", pattern.container))):
        return _why_not_empty(container, page, profile)
    if cause := obstacle(page):
        return cause
    if is_of_the_site and _says_so(page.body, profile) and not _moved(page, profile, by_values=True):
        return (
            "" if pattern or not _moved(page, profile) else "the rule finds nothing, though there is a list"
        )
    return "the records' region is not on the page" if pattern else "the rule finds no records"


def _container(page: Page, pattern: Pattern | None, seen: Observation) -> Node | None:
    if not (pattern and pattern.container):
        return None
    place = seen.ask(f"({pattern.container})[1] ! string(count(preceding::* | ancestor::*))")
    element = next((each for at, each in enumerate(page.tree.iter("*")) if str(at) == place), None)
    return next((node for node in page.body.walk() if node.element is element), None)


def _why_not_empty(container: Node, page: Page, profile: Profile) -> str:
    text = visible_text(container)
    if text and (cause := obstacle(page)):
        return cause
    says_so = _says_so(container, profile) or _says_so(page.body, profile)
    if len(text) <= _NOTICE and not says_so and any(each.search(text) for each in _TROUBLES):
        return f'the list says "{text[:80]}"; try again later, or with --render'
    if not _says_so(container, profile) and (count := _entries(container, profile)):
        return f"the records' region holds {count} {'entry' if count == 1 else 'entries'} that the rule cannot read"
    if _moved(page, profile, by_values=says_so):
        return "the records' region is empty, and a list stands elsewhere on the page"
    return ""


def _entries(container: Node, profile: Profile) -> int:
    """How many things in the container could be records."""
    nodes = [node for node in container.walk() if node.tag not in ("thead", "th", "caption")]
    parents = [node for node in nodes if node.tag != "tr" and not _is_landmark(node, profile)]
    counts = (
        Counter(each.tag for each in parent.elements if _is_entry(each, profile)).most_common(1)
        for parent in parents
    )
    most = max((found[0][1] for found in counts if found), default=0)
    if most > 1:
        return most
    # One alone must show what a record does: a value of a typed kind, or many pieces of text.
    pieces = [piece for node in nodes if node.tag != "th" for piece in _own_texts(node)]
    typed = [each.values for each in profile.fields.values() if "text" not in each.values.kinds]
    has_value = any(values.admits(piece) for values in typed for piece in pieces)
    is_rich = len(pieces) >= max(2, profile.pieces) and any(node.tag == "a" for node in nodes)
    return int(bool(most) and (has_value or is_rich) or len(visible_text(container)) > 2 * _NOTICE)


def _is_entry(node: Node, profile: Profile) -> bool:
    is_head = node.tag == "thead" or (
        node.tag == "tr" and not any(each.tag == "td" for each in node.elements)
    )
    is_sentence = node.tag == "p" and not node.elements
    return not (is_head or is_sentence or _is_landmark(node, profile)) and bool(visible_text(node))


def _is_landmark(node: Node, profile: Profile) -> bool:
    """Whether the node is one of the blocks that stood around the records."""
    text = visible_text(node)
    return bool(text) and any(
        text[:80] == block["opening"] or (len(text) > 8 and text in block["opening"])
        for block in profile.blocks[1:]
    )


def _own_texts(node: Node) -> Iterator[str]:
    return (" ".join(child.split()) for child in node.children if isinstance(child, str) and child.strip())


def _says_so(top: Node, profile: Profile) -> bool:
    """Whether a notice that nothing was found stands below `top`, outside the page's frame."""
    todo = [top]
    while todo:
        node = todo.pop()
        if node is not top and any(map(_FRAME.match, (node.tag, *node.classes, node.attrs.get("id", "")))):
            continue
        todo += node.elements
        if (node is top or node.tag in BLOCKS or node.tag == "span") and any(_own_texts(node)):
            text = visible_text(node) if len(node.element) < 8 else " ".join(_own_texts(node))
            is_notice = len(text) <= _NOTICE and NOTHING_FOUND.search(text)
            if is_notice and not _NOT_THE_LIST.search(text) and not _is_landmark(node, profile):
                return True
    return False


def _moved(page: Page, profile: Profile, *, by_values: bool = False) -> bool:
    """Whether the page has a list that was not there before; `by_values`, one that shows learnt values."""
    known = {
        each for field in profile.fields.values() if field.values.is_varied for each in field.values.known
    }
    for region in regions([page])[:_REGIONS]:
        records = [record for nodes in region.found for record in nodes]
        if any(_is_landmark(record, profile) for record in records[:2]):
            continue
        familiar = sum(
            any(hashed(text) in known for node in record.walk() for text in _own_texts(node))
            for record in records
        )
        if (familiar > max(len(records), profile.records) / 2) or (
            not by_values and region.probability >= _A_LIST
        ):
            return True
    return False
