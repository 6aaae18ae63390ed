"""Candidate columns: each group of nodes as it is, and as each of its cuts leaves it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from xqmid.mine.fields.cuts import LONGEST_LINE, Cut, find_cut, find_inseparable, is_town, propose_cuts
from xqmid.mine.fields.groups import Group, find_groups, root_group
from xqmid.mine.fields.predicates import COSTS
from xqmid.mine.fields.text_spans import Span, TextSpans, count_characters
from xqmid.page import Node, visible_text
from xqmid.values.shapes import has_content

#: A node with more bits of text than this is no line, and is not cut.
_MOST_PIECES = 7
_WITHIN_A_WORD = re.compile(
    r"(?<=\d)-?\d|(?<=\d-)\d|(?<=[a-z])[a-z]|(?<=[A-Za-z])\d|(?<=[A-Z]-)\d|(?<=\d)-[A-Z]{2}"
)
_JOINT = re.compile(
    r"(?<=\d)(?=[.,:]\d| [.,] ?\d\d\b|[⁰¹²³⁴-⁹]{2}(?![⁰¹²³⁴-⁹]))|(?<=\d[.,:])(?=[\d⁰¹²³⁴-⁹])"
    r"|(?<=[^\d ][$€£])(?=\d)|(?<=\D [$£])(?= ?\d)"
)
_TITLE_TAGS = ("a", "h1", "h2", "h3", "h4")
NUMBERED_TITLE = re.compile(r"(?:[^\W\d]+ ){1,3}#?\d+")


class Cell(NamedTuple):
    """One value of a column."""

    record: int
    node: Node
    text: str
    spans: tuple[Span, ...]
    #: Where the value starts in its node's text.
    offset: int = 0


@dataclass(eq=False)
class Column:
    """One way of reading one value from each record, or several."""

    group: Group
    cells: list[Cell]
    cost: float
    cut: Cut | None = None
    #: All the ways, of `COSTS` and `Cut.kind`, that give these very values.
    ways: set[str] = field(default_factory=set)
    #: Each group that gives these values, with the cut that it needs for them, cheapest first.
    sources: list[tuple[list[Group], Cut | None]] = field(default_factory=list)
    #: How likely it is to be exactly one field.
    probability: float = 0.0

    @cached_property
    def records(self) -> frozenset[int]:
        return frozenset(cell.record for cell in self.cells)

    @property
    def repeated(self) -> bool:
        return len(self.cells) > len(self.records)


def propose_columns(text: TextSpans, *, whole_only: bool = False) -> list[Column]:
    """The columns that the groups give. No two columns hold the same values."""
    if whole_only:
        root = root_group(text)
        return [Column(root, cells, 0)] if (cells := _cells(root, text)) else []
    groups = find_groups(text)
    columns: dict[tuple[tuple[Span, ...], ...], Column] = {}
    equals: dict[tuple[tuple[Span, ...], ...], list[Group]] = {}
    joints, titles = _joints(text), _find_numbered_titles(text)
    for group in groups:
        cells = _cells(group, text)
        key = tuple(cell.spans for cell in cells)
        found = [Column(group, cells, group.cost, ways=set(group.ways))] if cells else []
        equals.setdefault(key, []).append(group)
        if is_new := cells and len(equals[key]) == 1:
            found += _variants(found[0], text)
        for column in found:
            if 2 * sum(
                cell.spans[0][0] in joints or cell.spans[-1][1] in joints for cell in column.cells
            ) > len(column.cells):
                continue
            if column.cut and any(
                cell.spans[0][1] in titles and cell.text.isdecimal() for cell in column.cells
            ):
                continue
            known = columns.setdefault(tuple(cell.spans for cell in column.cells), column)
            known.ways |= column.ways
            known.sources += [(equals[key], column.cut)] if is_new else []
            if _is_better(column, known):
                known.group, known.cells, known.cost, known.cut = (
                    column.group,
                    column.cells,
                    column.cost,
                    column.cut,
                )
    return list(columns.values())


def _joints(text: TextSpans) -> set[int]:
    """The places within a figure, such as the one before its cents. No value starts or ends there."""
    return {
        place
        for record in text.records
        for place in text.places(record, (joint.start() for joint in _JOINT.finditer(visible_text(record))))
    }


def _find_numbered_titles(text: TextSpans) -> set[int]:
    """Where each record's title ends, if all are such as "Episode 7". That number is no value of its own."""
    ends, titles = set(), set()
    for record in text.records:
        nodes = (each for each in record.walk() if each.tag in _TITLE_TAGS and text.spans(each))
        if not (first := next(nodes, None)) or not NUMBERED_TITLE.fullmatch(title := visible_text(first)):
            return set()
        if first.tag != "a" or text.spans(first)[0][0] == text.spans(record)[0][0]:
            ends.add(text.spans(first)[-1][1])
            titles.add(title)
    return ends if 2 * len(titles) > len(text.records) else set()


def _is_better(column: Column, known: Column) -> bool:
    """Of two equally cheap selectors, the one that goes further in says more exactly what the value is."""
    if column.cost == known.cost and not column.cut:
        return column.cells[0].node.index > known.cells[0].node.index
    return column.cost < known.cost


def _cells(group: Group, text: TextSpans) -> list[Cell]:
    cells = [
        Cell(record, node, visible_text(node), spans)
        for record, nodes in group.batches
        for node in nodes
        if (spans := text.spans(node)) and text.pieces[node]
    ]
    return [] if not text.nesting.isdisjoint(group.nodes) else cells


def _variants(whole: Column, text: TextSpans) -> Iterator[Column]:
    if whole.repeated:
        yield Column(whole.group, first_cells(whole.cells), whole.cost + COSTS["negation"], ways={"first"})
    cells = whole.cells
    if len(cells) > 4 * len(whole.records) or any(
        cell.spans[1:] or text.pieces[cell.node] > _MOST_PIECES for cell in cells
    ):
        return
    texts = [cell.text for cell in cells]
    pieces = sum(text.pieces[cell.node] for cell in cells) / len(cells)
    is_line = 2 * sum(text.is_one_line(cell.spans[0]) for cell in cells) > len(cells)
    # What lies between elements is reached by steps, which are safer than cuts.
    is_flat = is_line and pieces < 3.5 and sorted(map(len, texts))[len(texts) // 2] <= LONGEST_LINE
    towns = {cell.node for cell in cells if is_town(cell.text)}
    for cut in dict.fromkeys(propose_cuts(texts, len(whole.records), gaps=is_flat and not whole.repeated)):
        if is_line or cut.kind in ("money", "date", "labelled"):
            found = first_cells([cell for line in cells if (cell := _cut_cell(line, cut))])
            faults = sum(_is_fragment(cell) or not text.is_one_line(cell.spans[0]) for cell in found)
            are_postcodes = all(cell.node in towns for cell in found)
            is_sound = faults * (3 if cut.kind == "gap" else 8) < len(found)
            if len(found) >= min(2, len(text.records)) and is_sound and not are_postcodes:
                # A cut of a wrapper may meet more on a later page than one of the very element does.
                cost = whole.cost + COSTS["cut"] + cut.cost + 2 * (pieces - 1) + 4 * (not is_line)
                yield Column(whole.group, found, cost, cut, {f"cut {cut.kind}"})


def _is_fragment(cell: Cell) -> bool:
    """Whether a cut falls within a word, a date or a figure, or between a pair of brackets."""
    line = visible_text(cell.node)
    if any(
        line.count(opening) == line.count(closing) and cell.text.count(opening) != cell.text.count(closing)
        for opening, closing in ("()", "[]", "（）")
    ):
        return True
    return any(
        _WITHIN_A_WORD.match(line, at) or any(start < at < end for start, end in find_inseparable(line))
        for at in (cell.offset, cell.offset + len(cell.text))
    )


def _cut_cell(line: Cell, cut: Cut) -> Cell | None:
    offset, value = find_cut(cut.expression, line.text)
    if not value or not has_content(value):
        return None
    start = line.spans[0][0] + offset - line.text.count(" ", 0, offset)
    return Cell(line.record, line.node, value, ((start, start + count_characters(value)),), offset)


def first_cells(cells: list[Cell]) -> list[Cell]:
    return list({cell.record: cell for cell in reversed(cells)}.values())[::-1]
