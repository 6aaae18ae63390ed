"""The field that a column's cells make, with whatever they hold nested inside it."""

from dataclasses import dataclass, replace

from xqmid.mine.fields import cell_field
from xqmid.mine.tables.grid import cells_of, is_header, rows_of, spans
from xqmid.mine.tables.parts import head, keys
from xqmid.page import Node, visible_text
from xqmid.pattern import Evidence, Field
from xqmid.xquery import literal


@dataclass(frozen=True)
class Column:
    """One field of a table's records, whichever way it runs on the page."""

    #: Gives the cell. Its context item is the record.
    select: str
    label: str
    #: The cell for each record.
    cells: list[Node | None]


def field_of(column: Column) -> Field:
    """A cell may be split into parts, but none of it is cut off: a later row may not fit the cut."""
    field = cell_field(column.cells, column.select, column.label)
    if inner := _inner_rows(column.cells):
        field = replace(field, select=column.select, read="text", linked=False, parts=(inner,))
    elif not field.cut:
        return field
    evidence = replace(field.evidence, values=_texts(column.cells))
    return replace(field, cut="", label=column.label, evidence=evidence)


def _texts(nodes: list[Node | None]) -> tuple[tuple[str, ...], ...]:
    return tuple((text,) if node and (text := visible_text(node)) else () for node in nodes)


def _inner_rows(cells: list[Node | None]) -> Field | None:
    """A repeated field for the rows of tables in the cells, if those are plain and alike."""
    holders = (cell for cell in cells if cell and len(cell.element))
    firsts = (next((node for node in cell.walk() if node.tag == "table"), None) for cell in holders)
    tables = [rows for table in firsts if table and (rows := rows_of(table))]
    widths = {len(cells_of(row)) for rows in tables for row in rows}
    if len(widths) != 1 or max(widths) < 2 or max(map(len, tables)) < 2:
        return None
    if any(spans(cell) != (1, 1) for rows in tables for row in rows for cell in cells_of(row)):
        return None
    heads = {tuple(head(cell) for cell in cells_of(rows[0]) if is_header(cell)) for rows in tables}
    labels = list(min(heads))
    headed = len(heads) == 1 and len(labels) == max(widths)
    body: list[Node | None] = [row for rows in tables for row in rows[headed:]]
    if not headed:
        labels = [""] * max(widths)
    parts = []
    for at, (label, key) in enumerate(zip(labels, keys(labels), strict=True)):
        select = f"local:under(., {literal(key)})" if headed else f"local:cells(.)[{at + 1}]"
        parts.append(field_of(Column(select, label, [cells_of(row)[at] for row in body if row])))
    select = f"local:inner-rows(.){'[position() > 1]' * headed}"
    return Field(select, repeated=True, label="Row", parts=tuple(parts), evidence=Evidence(_texts(body)))
