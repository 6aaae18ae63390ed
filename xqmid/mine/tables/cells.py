"""The fields that a table's columns make, with whatever their cells hold nested inside them."""

from collections.abc import Container, Iterable
from dataclasses import replace

from xqmid.mine.fields.cuts import apply_cut
from xqmid.mine.fields.media import find_images
from xqmid.mine.mirror.grid import cells_of, is_header, rows_of, spans
from xqmid.mine.mirror.row_kinds import head, keys
from xqmid.mine.tables.cell_links import are_series, find_captions, strip_captions, with_links
from xqmid.mine.tables.cell_parts import split_cells, with_cut
from xqmid.mine.tables.derived_cells import (
    WITHOUT_NOTE_MARKS,
    Column,
    Texts,
    fill_in_words,
    find_icon_column,
    read_texts,
    stacked_figures,
    strip_labels,
    strip_note_marks,
)
from xqmid.page import Node, visible_text
from xqmid.pattern import Evidence, Field
from xqmid.values.shapes import has_content
from xqmid.xquery import literal, regex

#: Takes off the brackets and bars that stood around a caption.
_WITHOUT_REMAINS = r"^(?:\[ ?\]|\( ?\)|[ |·,])*(.*?[^ \[(|·,].*?)(?:\[ ?\]|\( ?\)|[ |·,])*$"


def fields_of_columns(columns: Iterable[Column]) -> tuple[Field, ...]:
    """A field for each column, and after it those of whatever else its cells hold."""
    columns = [strip_labels(column) for column in columns]
    texts = {read_texts(column.cells) for column in columns}
    found: list[Field] = []
    for before, column in zip([None, *columns], columns, strict=False):
        # One cell may span all the columns under a head.
        if before and (before.label, before.cells) == (column.label, column.cells) and any(column.cells):
            continue
        found += (
            replace(each, name=column.name or each.name) for each in _fields_of(fill_in_words(column), texts)
        )
        if beside := find_icon_column(column):
            found += _fields_of(beside)
    # The first picture is the record's own.
    pictures = [each for each in found if each.role == "image"][1:]
    return tuple(replace(each, role="") if each in pictures else each for each in found)


def _fields_of(column: Column, others: Container[Texts] = ()) -> list[Field]:
    """A cell may be split into parts, but is cut only in ways that any later row fits."""
    whole = Field(column.select, label=column.label, evidence=Evidence(read_texts(column.cells)))
    if figures := stacked_figures(column):
        select = f"({column.select})//text()[normalize-space()]"
        return [replace(whole, select=select, repeated=True, evidence=Evidence(figures))]
    if rows := _inner_rows(column.cells):
        return [replace(whole, parts=(rows,))]
    captions = find_captions(column)
    are_actions = bool(captions) and len(set(whole.evidence.texts)) == 1
    links = not are_actions and are_series(column.cells) and _items(column.cells, "a")
    if entries := _items(column.cells, "li") or links:
        return with_links([replace(whole, parts=(entries,))], column, {})
    fields = _text_fields(strip_captions(column, captions), others, is_stripped=bool(captions))
    fields = with_links(fields, column, captions)
    if any(cell and cell.element.find(".//{*}img") is not None for cell in column.cells):
        fields += (
            replace(each, select=f"({column.select}) ! ({each.select})", label="" if fields else column.label)
            for each in find_images(column.cells)[:1]
        )
    return fields or [whole] * (not captions)


def _text_fields(column: Column, others: Container[Texts], *, is_stripped: bool) -> list[Field]:
    """The fields of the cells' text, less the marks of footnotes, a repeated head and what captions left."""
    texts = [text for row in read_texts(column.cells) for text in row]
    if not texts or (is_stripped and not any(map(str.isalnum, "".join(texts)))):
        return []
    bare = strip_note_marks(column.cells)
    fields = split_cells(replace(column, cells=bare or column.cells), others)
    [field, *beside] = fields
    if field.parts or beside or field.cut:
        return fields
    if bare:
        return [replace(field, cut=WITHOUT_NOTE_MARKS)]
    cut = _WITHOUT_REMAINS * is_stripped
    if column.label and texts[1:] and all(text.startswith(f"{column.label}:") for text in texts):
        cut = f"^(?:{regex(column.label)}: ?)?(.+)$"
    if not cut or all(apply_cut(cut, text) == text for text in texts):
        return fields
    return [with_cut(field, cut)]


def _letters(texts: tuple[str, ...]) -> str:
    return "".join(filter(str.isalnum, "".join(texts)))


def _items(cells: list[Node | None], tag: str) -> Field | None:
    """A repeated field for the list items or links that fill the cells, where some cell has several."""
    items = [
        [node for node in cell.walk() if node.tag == tag] if cell and len(cell.element) else []
        for cell in cells
    ]
    values = tuple(tuple(filter(None, map(visible_text, each))) for each in items)
    if not any(sum(map(bool, map(has_content, row))) > 1 for row in values):
        return None
    pairs = list(zip(values, read_texts(cells), strict=True))
    if any(own and _letters(own) != _letters(whole) for own, whole in pairs):
        return None
    linked = any(node.tag == "a" for each in items for item in each for node in item.walk())
    select = f"(if (.//h:{tag}) then .//h:{tag} else .)"
    evidence = Evidence(tuple(own or whole for own, whole in pairs))
    return Field(select, repeated=True, linked=linked, name="entry", evidence=evidence)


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
        parts += _fields_of(Column(select, label, [cells_of(row)[at] for row in body if row]))
    select = f"local:inner-rows(.){'[position() > 1]' * headed}"
    return Field(select, repeated=True, name="row", parts=tuple(parts), evidence=Evidence(read_texts(body)))
