"""The heading under which each record stands, where a list is divided into sections."""

from collections.abc import Sequence

from xqmid.mine.fields.markup import HEADINGS
from xqmid.mine.mirror import runs
from xqmid.page import Node, visible_text
from xqmid.page.outline import has_text
from xqmid.pattern import Evidence, Field

_HIGHEST = 4
_LONGEST_HEADING = 80
# A rule walks back from each record to its heading, which is slow in a section longer than this.
_LONGEST = 500


def section_field(pages: Sequence[Sequence[Node]]) -> Field | None:
    """A field for the heading before each record or before its wrapper, if one page has several."""
    level = records = [record for records in pages for record in records]
    if records[0].tag == runs.RUN:
        return None
    for height in range(_HIGHEST):
        if tag := _heading_tag(level[0], wrapper=height > 0):
            before = _nearest_before(level, tag)
            count = len({before.get(node) for node in level})
            if (
                all(node in before for node in level)
                and len(pages) < count < len(records) <= _LONGEST * count
            ):
                values = tuple((visible_text(before[node]),) for node in level)
                evidence = Evidence(values, reason="the heading that the record stands under")
                select = f"{'../' * height}preceding-sibling::h:{tag}[local:text(.)][1]"
                return Field(select, "section", evidence=evidence)
            return None
        level = [node.parent or node for node in level]
    return None


def _heading_tag(node: Node, *, wrapper: bool) -> str:
    """The tag of a heading before the node. Just before a wrapper of records, any short line is one."""
    siblings = node.parent.elements if node.parent else [node]
    before = [each for each in siblings[: siblings.index(node)] if has_text(each)]
    lines = {"p", "div", "caption"} - {node.tag}
    if wrapper and before and before[-1].tag in lines and len(visible_text(before[-1])) < _LONGEST_HEADING:
        return before[-1].tag
    return next((each.tag for each in reversed(before) if each.tag in HEADINGS), "")


def _nearest_before(nodes: Sequence[Node], tag: str) -> dict[Node, Node]:
    found = {}
    for parent in dict.fromkeys(node.parent for node in nodes if node.parent):
        heading = None
        for child in parent.elements:
            if heading:
                found[child] = heading
            if child.tag == tag and has_text(child):
                heading = child
    return found
