"""Lists within lists: records in sections, such as days or shelves, and records within records."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence

from xqmid.mine import runs
from xqmid.mine.regions.candidates import Candidate
from xqmid.mine.regions.paper import RECORD_TAGS
from xqmid.mine.regions.survey import HEAD_CELL, HEADING, IMAGE, LINK, PRICE
from xqmid.mine.selectors import content_classes
from xqmid.page import Node


def sectioned(candidates: list[Candidate]) -> Iterator[tuple[Candidate, Candidate]]:
    """Each pair of a candidate and a list whose records fill its own: as a grid, under heads, or unevenly."""
    lists = list(filter(_is_listing, candidates))
    cells = [
        each for each in candidates if each.nodes[0].tag == "td" and not (each.runs_on or each.separator)
    ]
    for outer in candidates:
        yield from ((outer, inner) for inner in cells if _is_grid(inner, outer))
        for inner in lists:
            fills = 0.5 < inner.size / outer.size < 1.1 and len(inner.tallies) > 1.3 * len(outer.tallies)
            if fills and (_is_grid(inner, outer) or _divide(outer, inner)):
                yield outer, inner


def adds_only_headings(outer: Candidate, inner: Candidate) -> bool:
    """Whether the sections hold nothing of their own but a heading that is no link, or a table's head."""
    own_pieces, own_linked = (
        sum(getattr(each, measure) for each in outer.tallies)
        - sum(getattr(each, measure) for each in inner.tallies)
        for measure in ("pieces", "linked")
    )
    heads = inner.sample[0].pieces + 1 if _adds_heads(outer, inner) else 0
    return own_pieces <= (1.5 + heads) * len(outer.tallies) and own_linked < 2 * len(outer.tallies)


def with_replies(records: Sequence[Node]) -> Sequence[Node]:
    """The records and, within them, the nodes that have their class and open as they do."""
    first = records[0]
    token = next(iter(content_classes(first)), "")
    opening = [runs.kind(child) for child in first.elements[:1]]
    inner = [
        node
        for record in (records if token and opening else ())
        for node in record.walk()
        if node.tag == first.tag and token in node.classes and node is not record
        if [runs.kind(child) for child in node.elements[:1]] == opening != [runs.kind(node)]
    ]
    return sorted({*records, *inner}, key=lambda node: node.index) if inner else records


def _is_listing(candidate: Candidate) -> bool:
    tag = candidate.nodes[0].tag
    if candidate.separator or tag not in (("a",) if candidate.runs_on else RECORD_TAGS):
        return False
    full = [(bool(tally.holds & LINK), tally.pieces > 1) for tally in candidate.sample]
    if tag in ("a", "p") or candidate.nodes[0].parent is candidate.nodes[-1].parent:
        # These could as well be the paragraphs or fields of a record that a heading opens.
        return all(map(all, full)) and candidate.likeness > 0.9
    return sum(map(any, full)) > 0.8 * len(full) and candidate.likeness > 0.7


def _is_grid(cells: Candidate, rows: Candidate) -> bool:
    """Whether the rows hold nothing but cells that are all alike, each with a link and more to it."""
    if cells.size != rows.size or cells.span != rows.span or len(cells.tallies) <= len(rows.tallies):
        return False
    rich = all(tally.holds & LINK and tally.holds & (IMAGE | HEADING | PRICE) for tally in cells.sample)
    return rich and cells.likeness > 0.9


def _adds_heads(outer: Candidate, inner: Candidate) -> bool:
    return bool(outer.sample[0].holds & ~inner.sample[0].holds & HEAD_CELL)


def _divide(outer: Candidate, inner: Candidate) -> bool:
    """The fields of a record come in a steady number, and under no column heads, unlike a section's rows."""
    start, end = outer.span
    if inner.span[1] <= start or end <= inner.span[0]:
        return False
    starts = [tally.start for tally in outer.tallies]
    held = Counter(bisect_right(starts, tally.start) for tally in inner.tallies if start <= tally.start < end)
    counts = Counter(held.values())
    is_uneven = 4 * max(counts.values(), default=0) < 3 * counts.total()
    return held.total() > 0.8 * len(inner.tallies) and (is_uneven or _adds_heads(outer, inner))
