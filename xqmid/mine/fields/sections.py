"""The heading under which each record stands, where a list is divided into sections."""

import re
from collections.abc import Sequence

from xqmid.mine.fields.markup import HEADINGS
from xqmid.mine.selectors import Step, has_class, stable
from xqmid.page import Node, visible_text
from xqmid.page.outline import has_text
from xqmid.pattern import Evidence, Field

_HIGHEST = 4
_LONGEST_HEADING = 80
_HEADING_CLASS = re.compile("date|day|month|year|title|head|label|group|categ", re.IGNORECASE)
# A rule walks back from each record to its heading, which is slow in a section longer than this.
_LONGEST = 500


def section_field(pages: Sequence[Sequence[Node]], *, are_wrappers: bool = False) -> Field | None:
    """A field for the heading before each record or before its wrapper, if one page has several."""
    level = records = [record for records in pages for record in records]
    for height in range(_HIGHEST):
        if step := _find_heading(level[0], wrapper=height > 0 or are_wrappers):
            before = _nearest_before(level, step)
            texts = [visible_text(before[node]) for node in level if node in before]
            count = len({before.get(node) for node in level})
            are_titles = step.tag in HEADINGS or (
                len(set(texts)) > 1 and max(map(len, texts)) < _LONGEST_HEADING
            )
            if are_titles and len(pages) < count < len(texts) == len(records) <= _LONGEST * count:
                values = tuple((text,) for text in texts)
                evidence = Evidence(values, reason="the heading that the record stands under")
                select = f"{'../' * height}preceding-sibling::{step}[local:text(.)][1]"
                return Field(select, "section", evidence=evidence)
            if step.tag in HEADINGS:
                return None
        level = [node.parent or node for node in level]
    return None


def _find_heading(node: Node, *, wrapper: bool) -> Step | None:
    """The step to a heading before the node: by its tag, or as a short line of another kind just before."""
    siblings = node.parent.elements if node.parent else [node]
    before = [each for each in siblings[: siblings.index(node)] if has_text(each)]
    if before and before[-1].tag not in HEADINGS and len(visible_text(line := before[-1])) < _LONGEST_HEADING:
        if wrapper and line.tag != node.tag and line.tag in ("p", "div", "caption", "b", "strong"):
            return Step(line.tag)
        for token in [each for each in stable(line.classes) if each not in node.classes][:1]:
            if _HEADING_CLASS.search(token):
                return Step(line.tag, (has_class(token),))
    return next((Step(each.tag) for each in reversed(before) if each.tag in HEADINGS), None)


def _nearest_before(nodes: Sequence[Node], step: Step) -> dict[Node, Node]:
    found = {}
    for parent in dict.fromkeys(node.parent for node in nodes if node.parent):
        heading = None
        for child in parent.elements:
            if heading:
                found[child] = heading
            if step.passes(child) and has_text(child):
                heading = child
    return found
