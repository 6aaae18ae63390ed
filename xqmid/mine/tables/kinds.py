"""How a table's heads relate to its cells, which decides what a record is."""

from typing import Literal

from xqmid.mine.mirror.grid import spans
from xqmid.mine.mirror.row_kinds import Parts, head, path
from xqmid.mine.tables.derived_cells import affix_columns
from xqmid.mine.tables.heads import measure_uniformity
from xqmid.mine.tables.sample import Content, Look, Looks, list_text_cells, sample_of, share
from xqmid.values.shapes import COLONS

#: A record for each row, for each column, for the whole table, or for each value.
Kind = Literal["rows", "columns", "key-value", "matrix"]

#: More row heads than this are data, whatever their markup: nobody wants a record of so many fields.
MOST_FIELDS = 100
#: The likeness from which values count as being of one sort.
_ALIKE = 0.8
#: How much more alike values must be along rows than down columns for the columns to be the records.
_MARGIN = 0.2


def kind_of(parts: Parts) -> Kind:
    """The relation that the table's heads and values suggest. In doubt, each row is a record."""
    table = parts.table
    if parts.head_table or (parts.heads and affix_columns(parts)):
        return "rows"
    sample = sample_of(table.node)
    skip = sum(place < table.head_cols for place in sample.column_places)
    in_body = {row.node for row in parts.body}
    body = [
        row for row, at in zip(sample.rows, sample.row_places, strict=True) if parts.rows[at].node in in_body
    ]
    if not body or not 0 < skip < len(sample.columns):
        return "rows"
    values = [row[skip:] for row in body]
    labels = [row[skip - 1] for row in body]
    along, down = measure_uniformity(values), measure_uniformity(list(zip(*values, strict=True)))
    if parts.heads and len(values[0]) > 1 and _is_matrix(parts, values, min(along, down)):
        return "matrix"
    names = {path(row.line[: table.head_cols]) for row in parts.body[: MOST_FIELDS + 1]}
    if len(parts.body) > MOST_FIELDS or 4 * len(names) < 3 * len(parts.body):
        return "rows"
    if parts.heads and len(body) < 2:
        return "rows"
    if parts.heads:
        return "columns" if along - down >= (_MARGIN if parts.has_open_corner() else 2 * _MARGIN) else "rows"
    declared = 2 * sum(look.header or look.text.endswith(COLONS) for look in labels) > len(labels)
    if label_columns(parts):
        words = all(look.content != Content.NUMBER for look in labels)
        figures = all(
            look.content in (Content.NUMBER, Content.CODE) for row in values for look in list_text_cells(row)
        )
        is_list = len(body) > 3 and ((figures and down >= _ALIKE) or all(look.linked for look in labels))
        return "key-value" if declared or (words and not is_list) else "rows"
    by_markup = declared and along >= down
    return "columns" if by_markup or along - down >= _MARGIN else "rows"


def label_columns(parts: Parts) -> tuple[list[int], int] | None:
    """If the table is labels with one value each: the labels' columns, and how far right the values are."""
    columns = [
        column
        for column in parts.written_columns()
        if any(cell and head(cell) for row in parts.body for cell in row.line[column : column + 1])
    ]
    labels, values = columns[::2], columns[1::2]
    if len(labels) != len(values) or len({b - a for a, b in zip(labels, values, strict=True)}) != 1:
        return None
    marked = [_labels_share(parts, column) for column in columns]
    if len(columns) > 2 and not (min(marked[::2]) > 0.5 > max(marked[1::2])):
        return None
    return labels, values[0] - labels[0]


def has_spanned_values(parts: Parts, skip: int) -> bool:
    """Whether a cell of the body, past the first `skip` columns, covers several slots."""
    values = (cell for row in parts.body for cell in row.line[skip:] if cell and cell.attrs)
    return any(spans(cell) != (1, 1) for cell in values)


def _labels_share(parts: Parts, column: int) -> float:
    looks = [Look(cell, row.node) for row in parts.body for cell in row.line[column : column + 1] if cell]
    texts = list_text_cells(looks)
    return share(sum(look.bold or look.text.endswith(COLONS) for look in texts), len(texts))


def _is_matrix(parts: Parts, values: list[Looks], alike: float) -> bool:
    """Values of one sort, under column heads that are values themselves."""
    every = parts.column_heads()
    heads = [
        every[at] if at < len(every) else "" for at in parts.written_columns() if at >= parts.table.head_cols
    ]
    cells = [look for row in values for look in list_text_cells(row)]
    figures = all(look.content <= Content.CODE for look in cells)
    few_words = 2 * len({look.text for look in cells}) <= len(cells)
    if len(set(heads)) < len(heads) or "" in heads:
        return False
    if not (figures or few_words) or has_spanned_values(parts, parts.table.head_cols):
        return False
    # Under years, "$1,200", "(700)" and "—" are of one sort.
    if figures and all(each.isdecimal() for each in heads):
        return alike >= _ALIKE or len({look.shape.strip("$€£¥()") for look in cells} - {"-"}) == 1
    return alike >= _ALIKE and (parts.has_open_corner() or all(each.isdecimal() for each in heads))
