"""A region whose records are rows of data tables, read by those tables' heads."""

from xqmid.mine.labels import is_marked_label, may_label
from xqmid.mine.mirror.grid import is_table, slot
from xqmid.mine.mirror.row_kinds import Parts, banner, distinct_heads, keys, sums_up
from xqmid.mine.mirror.runs import holder
from xqmid.mine.tables import anchors
from xqmid.mine.tables.cells import fields_of_columns
from xqmid.mine.tables.derived_cells import Column
from xqmid.mine.tables.kinds import kind_of
from xqmid.mine.tables.table import Table, head_table, judge_table
from xqmid.mine.tables.table_patterns import NO_TOTAL, read_parts, read_table
from xqmid.page import Node, Page, visible_text
from xqmid.pattern import Pattern
from xqmid.xquery import literal

#: A table's own reading is used when the region holds more than this share of its records.
_SAME_ROWS = 0.55


def pattern_of_rows(page: Page, records: list[Node]) -> Pattern | None:
    """The pattern that reads rows by their heads; none unless they are those of data tables."""
    first, *others = dict.fromkeys(next(filter(is_table, each.ancestors()), None) for each in records)
    if first is None or None in others:
        return None
    tables = [judge_table(node) for node in (first, *others) if node]
    table = tables[-1]
    if others and not (len(others) == 1 and head_table(table) is first):
        return _of_twins(page, tables, records)
    if not table.meaningful:
        return None
    if table.head_rows or head_table(table):
        parts = Parts(table)
        if parts.other_heads or not _are_same(records, [row.node for row in parts.body]):
            return None
        is_comparison = table.head_cols and parts.has_open_corner() and kind_of(parts) == "columns"
        return read_parts(page, parts, "columns" if is_comparison else "rows").pattern
    if table.head_cols and all(_opens_with_head(row) for row in records if row.elements[1:]):
        reading = read_table(page, table)
        return None if reading.kind == "rows" else reading.pattern
    return None


def _are_same(records: list[Node], rows: list[Node]) -> bool:
    return len(set(records) & set(rows)) > _SAME_ROWS * len(rows)


def _opens_with_head(row: Node) -> bool:
    cell = next(iter(row.elements), row)
    return (
        is_marked_label(cell)
        or cell.tag == "th"
        or (may_label(visible_text(cell)) and len(row.elements) == 2)
    )


def _of_twins(page: Page, tables: list[Table], records: list[Node]) -> Pattern | None:
    """One list of records from several tables with the same heads, such as one for each section."""
    if not all(table.head_rows and table.node.tag == "table" for table in tables):
        return None
    twins = [Parts(table) for table in tables]
    labels = twins[0].column_heads()
    if not labels or any(
        parts.column_heads() != labels
        or parts.width > len(labels)
        or parts.retitles_heads
        or any(banner(row.line) for row in parts.below)
        for parts in twins
    ):
        return None
    rows = [(parts.table.node, row) for parts in twins for row in parts.body if not sums_up(row)]
    heads, nodes = distinct_heads(twins[0].heads[0].node), [table.node for table in tables]
    path = anchors.locate_all(page, nodes, anchors.by_column_heads(heads))
    if not path or not _are_same(records, [row.node for _, row in rows]):
        return None
    columns = [
        Column(
            f"local:twin(., $twins)?cell(., {literal(key)})", label, [slot(row.line, at) for _, row in rows]
        )
        for at, (label, key) in enumerate(zip(labels, keys(labels), strict=True))
    ]
    titles = anchors.captions(page, set(nodes))
    if len({visible_text(title) for title in titles.values() if title}) > 1:
        # The rule has each title as a string, with no link or markup.
        texts = {node: title and holder(title, [visible_text(title)]) for node, title in titles.items()}
        cells = [texts[node] for node, _ in rows]
        columns.append(Column("local:twin(., $twins)?title", "Section", cells, "section"))
    variables = (
        ("heads", f"({', '.join(map(literal, heads))})"),
        ("tables", path),
        ("twins", f"local:twins($tables, $heads, {len(twins[0].heads)})"),
    )
    return Pattern(
        f"($tables ! $twins(generate-id())?records){NO_TOTAL}",
        fields_of_columns(columns),
        "$tables",
        kind="table",
        variables=variables,
    )
