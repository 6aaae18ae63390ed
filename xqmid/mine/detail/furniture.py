"""The parts of a detail page that are not about its record."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from xqmid.mine.detail.page_text import Layout, marks
from xqmid.mine.mirror.labelled_values import head
from xqmid.page.outline import Node

_FURNITURE_TAGS = frozenset(["nav", "button"])
_FURNITURE = re.compile(
    r"related|similar|recommend|also|popular|trending|upsell|cross-?sell|carousel|comment|crumb|navbar|navigation"
    r"|menu|advert|sponsor|promo|share|newsletter|(^|[-_ ])(nav|ads?|prev|previous|next)($|[-_ ])",
    re.IGNORECASE,
)
_ASIDE = re.compile("sidebar|footer", re.IGNORECASE)
#: Words for other records that presuppose one which the page is about, and then words that do not.
_RELATED = (
    r"related|similar|compare (to|with)|also.?(like|viewed|bought|enjoy)|see also|might|more (from|by|like)"
    r"|nearby|competitors|관련|비슷한|ähnlich|похож|相关|関連"
)
_ELSEWHERE = re.compile(
    rf"{_RELATED}|recommend|popular|most (read|viewed)|best.?sell|top sell|^prev|^next|추천|이전|다음|推荐",
    re.IGNORECASE,
)
_DEPENDENT = re.compile(rf"{_RELATED}|upsell|cross-?sell|comment|recommend(ations|ed for you)", re.IGNORECASE)
_REMARKS = re.compile(
    r"\W*(\d+ |one |customer |user |reader |owner |top )?(comments?|responses?|replies|reviews)\b|댓글|리뷰",
    re.IGNORECASE,
)
_HEADINGS = ("h2", "h3", "h4", "h5")
_HEADING_CHARACTERS = 80
_COPYRIGHT = re.compile(r"©|\bcopyright (\(c\) ?)?\d{4}|all rights reserved", re.IGNORECASE)
#: A site's own name and address are among this many texts at the end of its pages.
_IMPRINT_LEAVES = 40


def imprint(layout: Layout) -> Iterator[Node]:
    """The elements that end the page and are its footer, by their markup or by a copyright notice."""
    for last in layout.leaves[-1:]:
        for node in (last.parent, *last.parent.ancestors()):
            small = layout.size(node) <= _IMPRINT_LEAVES
            notice = small and any(_COPYRIGHT.search(leaf.text) for leaf in layout.within(node))
            if notice or "footer" in (node.tag, *marks(node)):
                yield node


def sidelines(layout: Layout, cores: set[Node]) -> Iterator[Node]:
    """The headings of other records or of readers' remarks, each with what stands under it."""
    for heading in layout.nodes:
        if (
            heading.tag not in _HEADINGS
            or heading in cores
            or len(text := layout.text(heading)) > _HEADING_CHARACTERS
        ):
            continue
        if leads_elsewhere(text) or _REMARKS.match(text):
            top, ends = heading, _HEADINGS[: _HEADINGS.index(heading.tag) + 1]
            while (
                top.parent and top.parent not in cores and layout.spans[top.parent] == layout.spans[heading]
            ):
                top = top.parent
            yield top
            for node in top.parent.children[layout.places[top] + 1 :] if top.parent else ():
                if isinstance(node, Node):
                    if node in cores or any(each.tag in ends for each in (node, *node.elements[:1])):
                        break
                    yield node


def teasers(layout: Layout, cores: set[Node], labels: set[str]) -> Iterator[Node]:
    """The items of lists that each tell several things of another record. Facts each have their own label."""
    lists: dict[Node | None, list[Node]] = defaultdict(list)
    for node in layout.members:
        lists[node.parent].append(node)
    for members in lists.values():
        openings = {node: head(layout.within(node)[0].text) for node in members}
        uses = Counter(openings.values())
        others = [
            node
            for node, opening in openings.items()
            if layout.size(node) > 1 and not (opening in labels and uses[opening] == 1)
        ]
        if 2 * len(others) > len(members) and cores.isdisjoint(members):
            yield from others


def is_furniture(node: Node) -> bool:
    """Whether the markup says that the element holds menus, advertisements, comments or other records."""
    return node.tag in _FURNITURE_TAGS or bool(_FURNITURE.search(" ".join(marks(node))))


def is_aside(node: Node) -> bool:
    """Whether the element stands beside or below the main text. It may still hold the record's facts."""
    return node.tag in ("aside", "footer") or bool(_ASIDE.search(" ".join(marks(node))))


def leads_elsewhere(label: str) -> bool:
    """Whether a label or heading introduces other records."""
    return bool(_ELSEWHERE.search(label))


def relates(words: str) -> bool:
    """Whether a heading or a name in markup is that of things which depend on the page's own record."""
    return bool(_DEPENDENT.search(words))
