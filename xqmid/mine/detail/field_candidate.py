"""What the ways of finding a detail page's values all give."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from xqmid.mine.detail.page_text import PageText, Span
from xqmid.page.outline import Node
from xqmid.pattern import Evidence, Field
from xqmid.xquery import regex_literal

#: How many elements around a value still tell of it, and how many other texts they may hold.
_WRAPPERS = 3
_NEIGHBOURS = 8


@dataclass(frozen=True)
class Occurrence:
    """One value on one page. Data that the page states without showing it has no node."""

    text: str
    node: Node | None = None
    span: Span = (0, 0)


@dataclass(frozen=True)
class FieldCandidate:
    """A field that the pages may have, with its values on each page."""

    field: Field
    hits: tuple[tuple[Occurrence, ...], ...]
    #: The property that the markup gives it.
    itemprop: str = ""
    #: Whether its label is one beyond doubt, and not just a constant text that stands before it.
    labelled: bool = False
    #: Whether that label is the page's only one of its kind, and belongs to no form.
    sole: bool = False
    #: Whether it is another way of cutting a text that another candidate reads, for use if recognised.
    spare: bool = False
    #: Whether its selector may find a neighbour where the value is missing.
    loose: bool = False
    #: How many positions its selector counts.
    positions: int = 0
    #: If its text holds several values side by side, which of them it is, from 1.
    piece: int = 0
    #: Whether it is a column of a table, whose rows may be the record's variants or other things.
    column: bool = False

    @cached_property
    def values(self) -> tuple[tuple[str, ...], ...]:
        """Its texts on each page."""
        return tuple(tuple(hit.text for hit in hits) for hits in self.hits)

    @cached_property
    def pages(self) -> int:
        """On how many pages it has a value."""
        return sum(map(bool, self.hits))

    @cached_property
    def constant(self) -> bool:
        """Whether several pages have it, and all say the same."""
        return self.pages > 1 and len({values for values in self.values if values}) == 1


def list_surrounding(layout: PageText, hits: Sequence[Occurrence]) -> list[Node]:
    """The elements that tell of a page's values: the innermost of the first value, and those close around."""
    node, (start, end) = hits[0].node, hits[0].span
    if node is None:
        return []
    inner = layout.leaves[start].parent if end - start == 1 else node
    chain = [inner, *inner.ancestors()]
    own, room = chain.index(node) + 1, hits[-1].span[1] - start + _NEIGHBOURS
    return chain[:own] + [each for each in chain[own : own + _WRAPPERS] if layout.size(each) <= room]


def find_itemprop(wrappers: Sequence[Node]) -> str:
    """The element's property. The `name` of an inner item, such as a director, is that item's."""
    for node in wrappers:
        if name := re.split("[:/]", node.attrs.get("itemprop") or node.attrs.get("property", ""))[-1]:
            scope = next((each for each in node.ancestors() if "itemscope" in each.attrs), node)
            return scope.attrs.get("itemprop", name) if name == "name" else name
    return ""


@dataclass(frozen=True)
class PageEvidence(Evidence):
    """What a whole page tells of a field, beyond what a record in a list does."""

    #: Where its values lie on each page.
    spans: tuple[tuple[Span, ...], ...] = ()
    #: As in `FieldCandidate`.
    piece: int = 0
    labelled: bool = False
    spare: bool = False
    positions: int = 0

    def overlaps(self, other: Evidence) -> bool:
        """Whether the two fields read some of the same text on most pages that have both."""
        if not isinstance(other, PageEvidence) or 0 != self.piece != other.piece != 0:
            return False
        shared = [
            any(
                start < other_end and other_start < end
                for start, end in ours
                for other_start, other_end in theirs
            )
            for ours, theirs in zip(self.spans, other.spans, strict=True)
            if ours and theirs
        ]
        return 2 * sum(shared) > len(shared)


def are_alternatives(one: Field, other: Field) -> bool:
    """Whether no page has both fields."""
    return not any(map(all, zip(one.evidence.values, other.evidence.values, strict=True)))


def merge_alternatives(one: Field, other: Field) -> Field:
    """The field that is `one` on the pages that have it, and `other` on the rest."""
    ours, theirs = one.evidence, other.evidence
    assert isinstance(ours, PageEvidence)
    assert isinstance(theirs, PageEvidence)
    repeated, alike = one.repeated or other.repeated, one.cut == other.cut

    def select(each: Field) -> str:
        if each.cut and not alike:
            return f"({each.select}) ! local:cut(local:text(.), {regex_literal(each.cut)})"
        return f"head(({each.select})[local:text(.)])" if repeated and not each.repeated else each.select

    evidence = replace(
        ours,
        values=tuple(a or b for a, b in zip(ours.values, theirs.values, strict=True)),
        spans=tuple(a or b for a, b in zip(ours.spans, theirs.spans, strict=True)),
    )
    return replace(
        one,
        select=f"local:either({select(one)}, {select(other)})",
        cut=one.cut if alike else "",
        linked=one.linked and other.linked and alike,
        repeated=repeated,
        evidence=evidence,
    )
