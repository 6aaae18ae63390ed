"""The field that a column's cells make, with whatever they hold nested inside it."""

from collections.abc import Iterable
from dataclasses import replace

from xqmid.mine.fields import cell_field
from xqmid.mine.mirror.grid import cells_of, is_header, rows_of, spans
from xqmid.mine.mirror.row_kinds import head, keys
from xqmid.mine.tables.derived_cells import (
    WITHOUT_NOTE_MARKS,
    Column,
    fill_in_words,
    find_icon_column,
    stacked_figures,
    strip_labels,
    strip_note_marks,
)
from xqmid.page import Node, visible_text
from xqmid.pattern import Evidence, Field
from xqmid.values.shapes import kind_of
from xqmid.xquery import literal

#: So many cells tell what a column holds.
_FIRST = 20


def fields_of_columns(columns: Iterable[Column]) -> tuple[Field, ...]:
    """A field for each column; after a price or a figure, also those of whatever shares its cell."""
    found = []
    for column in map(strip_labels, columns):
        found += _opened(_field_of(fill_in_words(column)))
        if beside := find_icon_column(column):
            found.append(_field_of(beside))
    return tuple(found)


def _field_of(column: Column) -> Field:
    """A cell may be split into parts, but is cut only in ways that any later row fits."""
    if figures := stacked_figures(column):
        select = f"({column.select})//text()[normalize-space()]"
        return Field(select, repeated=True, label=column.label, evidence=Evidence(figures))
    bare = strip_note_marks(column.cells)
    field = cell_field(bare or column.cells, column.select, column.label)
    if inner := _inner_rows(column.cells) or _items(column.cells, "li") or _items(column.cells, "a"):
        field = replace(field, select=column.select, read="text", linked=False, parts=(inner,))
    elif field.parts or not bare or field.read != "text":
        return field
    evidence = replace(field.evidence, values=_texts(bare or column.cells))
    return replace(field, cut=WITHOUT_NOTE_MARKS if bare else "", label=column.label, evidence=evidence)


def _opened(whole: Field) -> list[Field]:
    """A price stays a simple element that can be summed; a former price or a remark stands beside it."""
    price = next((part for part in whole.parts if not part.evidence.struck), None)
    if price is None or price.cut or price.parts or not (whole.label and _is_price(price)):
        return [whole]
    others = [part for part in whole.parts if part is not price]
    own = f"({price.select})[local:text(.)]"
    worded = [part for part in others if part.read == "text"]
    labels = [part.label for part in whole.parts if part.label]
    known = ", ".join([own, *(part.select for part in worded), *map(literal, labels)])
    rest = f"local:less(., ({known}))"
    if any(unread := _unread(whole, [price, *worded], labels)):
        others.append(Field(f".[{own}] ! {rest}", evidence=Evidence(unread)))
        select = f"({own}, .)[1]"
    else:
        # Words that a later page adds, such as "from" or "a night", must not be lost.
        select = f"(if ({rest}) then . else ({own}, .)[1])"
    # A cell without the price's markup, such as "Sold out", is read whole.
    values = tuple(
        held or cell for held, cell in zip(price.evidence.values, whole.evidence.values, strict=True)
    )
    opened = [
        replace(price, select=select, label=whole.label, evidence=replace(price.evidence, values=values))
    ]
    for part in others:
        label = f"Old {whole.label}" if part.evidence.struck else f"{whole.label} {part.label or 'note'}"
        opened.append(replace(part, label=label))
    return [replace(field, select=f"({whole.select}) ! ({field.select})") for field in opened]


def _is_price(field: Field) -> bool:
    texts = field.evidence.texts[:_FIRST]
    return not field.repeated and 2 * sum(kind_of(text) == "money" for text in texts) > len(texts)


def _unread(whole: Field, parts: list[Field], labels: list[str]) -> tuple[tuple[str, ...], ...]:
    """For each record that has the first part, the words of its cell that none of them holds."""
    found = []
    for at, texts in enumerate(whole.evidence.values):
        rest = " ".join(texts) if parts[0].evidence.values[at] else ""
        for text in [value for part in parts for value in part.evidence.values[at]] + labels:
            rest = rest.replace(text, " ", 1)
        found.append((" ".join(rest.split()),) if any(map(str.isalnum, rest)) else ())
    return tuple(found)


def _texts(nodes: list[Node | None]) -> tuple[tuple[str, ...], ...]:
    return tuple((text,) if node and (text := visible_text(node)) else () for node in nodes)


def _letters(texts: tuple[str, ...]) -> str:
    return "".join(filter(str.isalnum, "".join(texts)))


def _items(cells: list[Node | None], tag: str) -> Field | None:
    """A repeated field for the list items or links that fill the cells, where some cell has several."""
    items = [
        [node for node in cell.walk() if node.tag == tag] if cell and len(cell.element) else []
        for cell in cells
    ]
    values = tuple(tuple(filter(None, map(visible_text, each))) for each in items)
    if max(map(len, values), default=0) < 2:
        return None
    pairs = list(zip(values, _texts(cells), strict=True))
    if any(own and _letters(own) != _letters(whole) for own, whole in pairs):
        return None
    linked = any(node.tag == "a" for each in items for item in each for node in item.walk())
    select = f"(if (.//h:{tag}) then .//h:{tag} else .)"
    evidence = Evidence(tuple(own or whole for own, whole in pairs))
    return Field(select, repeated=True, linked=linked, label="Entry", evidence=evidence)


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
        parts.append(_field_of(Column(select, label, [cells_of(row)[at] for row in body if row])))
    select = f"local:inner-rows(.){'[position() > 1]' * headed}"
    return Field(select, repeated=True, label="Row", parts=tuple(parts), evidence=Evidence(_texts(body)))
