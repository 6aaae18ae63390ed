"""The heading under which each record stands, where a list is divided into sections."""

from collections.abc import Sequence

from xqmid.mine import runs
from xqmid.mine.regions.survey import HEADINGS
from xqmid.mine.selectors import SHOWN
from xqmid.page import Node, visible_text
from xqmid.pattern import Evidence, Field

_HIGHEST = 4
# A rule walks back from each record to its heading, which is slow in a section longer than this.
_LONGEST = 500


def section_field(pages: Sequence[Sequence[Node]]) -> Field | None:
    """A field for the heading before each record or before its wrapper, if one page has several."""
    records = [record for records in pages for record in records]
    if records[0].tag == runs.RUN:
        return None
    level = records
    for height in range(_HIGHEST):
        before = _headings_before(level)
        tags = {before[node].tag if node in before else None for node in level}
        if len(tags) == 1 and None not in tags:
            count = len({before[node] for node in level})
            if not len(pages) < count < len(records) <= _LONGEST * count:
                return None
            texts = [visible_text(before[node]) for node in level]
            evidence = Evidence(
                tuple((text,) for text in texts), reason="the heading that the record stands under"
            )
            return Field(
                f"{'../' * height}preceding-sibling::h:{tags.pop()}[{SHOWN}][1]", "section", evidence=evidence
            )
        if tags != {None}:
            return None
        level = [node.parent or node for node in level]
    return None


def _headings_before(nodes: Sequence[Node]) -> dict[Node, Node]:
    found = {}
    for parent in dict.fromkeys(node.parent for node in nodes if node.parent):
        heading = None
        for child in parent.elements:
            if heading:
                found[child] = heading
            if child.tag in HEADINGS:
                heading = child
    return found
