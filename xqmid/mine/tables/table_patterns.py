"""A table as a `Pattern`: its records and fields, addressed by their heads."""

from dataclasses import dataclass, replace

from xqmid.errors import LearnError
from xqmid.mine.mirror.grid import slot, spans
from xqmid.mine.mirror.row_kinds import (
    Parts,
    Row,
    banner,
    distinct_heads,
    head,
    keys,
    path,
    says_total,
    sections,
    starting,
    sums_up,
    total_label,
)
from xqmid.mine.tables import anchors
from xqmid.mine.tables.cells import fields_of_columns
from xqmid.mine.tables.derived_cells import Column, affix_columns, read_figure, word_for
from xqmid.mine.tables.kinds import Kind, has_spanned_values, kind_of, label_columns
from xqmid.mine.tables.table import Table
from xqmid.page import Node, Page, visible_text
from xqmid.pattern import Pattern
from xqmid.xquery import literal

_BODY = "local:body($table, $head-rows, $grid)"
NO_TOTAL = "[not(local:sums-up(.))]"
_NO_TOTAL_COLUMN = "[not(local:says-total(.))]"
_TOP = "local:in-line(., $head-rows[last()], $grid)"
_NO_TOTAL_VALUE = f"[not(local:sums-up(local:row(.)) or local:says-total({_TOP}))]"
#: For each predicate that leaves totals out, the expression that marks them where they are kept.
_TOTALS = {
    NO_TOTAL: "local:total(.)",
    _NO_TOTAL_COLUMN: '.[local:says-total(.)] ! "total"',
    _NO_TOTAL_VALUE: f'(local:total(local:row(.)), {_TOP}[local:says-total(.)] ! "total")',
}
#: Holds of a table that has been emptied, or says that it has nothing to show.
_NO_COLUMNS = "[not(local:rows(.) ! local:cells(.)[2])]"


@dataclass(frozen=True)
class Reading:
    """A table's pattern, with the nodes of this page that it selects."""

    kind: Kind
    pattern: Pattern
    records: list[Node]
    #: One for each of the pattern's fields, bar those that stand beside a price or a figure.
    columns: list[Column]


@dataclass(frozen=True)
class _Plan:
    records: str
    nodes: list[Node]
    columns: list[Column]
    variables: tuple[tuple[str, str], ...] = ()
    #: Whether the few helpers for a plain table are enough.
    is_plain: bool = False


def table_pattern(page: Page, table: Table, kind: Kind | None = None) -> Pattern:
    """The table's records, with fields that are labelled but not yet named or typed."""
    return read_table(page, table, kind).pattern


def with_totals(pattern: Pattern) -> Pattern:
    """The pattern with a table's totals among its records, each marked `role="total"`."""
    for predicate, mark in _TOTALS.items():
        if pattern.records.endswith(predicate):
            marks = dict(pattern.marks) | {"role": mark}
            return replace(pattern, records=pattern.records.removesuffix(predicate), marks=(*marks.items(),))
    return pattern


def read_table(page: Page, table: Table, kind: Kind | None = None) -> Reading:
    """Reads the table as `kind`, or as its heads suggest. Raises `LearnError` where it cannot be."""
    node = next((each for each in page.body.walk() if each.element is table.node.element), None)
    if node is None:
        raise LearnError(
            f"table {table.index} of {page.name} is hidden, and rules read only what is shown; try --render"
        )
    return read_parts(page, Parts(replace(table, node=node)), kind)


def read_parts(page: Page, parts: Parts, kind: Kind | None = None) -> Reading:
    """`read_table`, for a table that is laid out."""
    where = f"table {parts.table.index} of {page.name}"
    if parts.head_table and kind not in (None, "rows"):
        raise LearnError(f"{where} has its heads in the table above it, and can be read only as rows")
    if parts.other_heads:
        raise LearnError(
            f'{where} has a second row of heads, "{visible_text(parts.other_heads)}"; '
            "choose the rows of one part with --region"
        )
    kind = kind or kind_of(parts)
    plan = {"rows": _rows, "columns": _columns, "key-value": _key_value, "matrix": _matrix}[kind](parts)
    if plan is None or not plan.columns:
        raise LearnError(
            f"{where} has no heads and cells that can be read as {kind}; xqmid tables lists others"
        )
    variables, container = _finding_plain(page, parts) if plan.is_plain else _finding(page, parts, kind)
    # "Total sales" amid ordinary rows may or may not sum them up.
    has_subtotals = kind == "rows" and any(total_label(row) for row in _without_totals(parts))
    pattern = Pattern(
        plan.records,
        fields_of_columns(plan.columns),
        container,
        kind="table",
        variables=variables + plan.variables,
        marks=(("role", _TOTALS[NO_TOTAL]),) if has_subtotals else (),
    )
    return Reading(kind, pattern, plan.nodes, plan.columns)


def _without_totals(parts: Parts) -> list[Row]:
    return [row for row in parts.body if not sums_up(row)]


def _finding_plain(page: Page, parts: Parts) -> tuple[tuple[tuple[str, str], ...], str]:
    """`_finding`, for a plain table."""
    heads = distinct_heads(parts.heads[0].node)
    variables = {
        "heads": f"({', '.join(map(literal, heads))})",
        "table": anchors.locate(page, parts.table.node, anchors.by_column_heads(heads, plain=True))[0],
        "head-row": "local:head-row($table, $heads)",
        "cell": "local:cells-by-head($head-row)",
    }
    return (*variables.items(),), "$table"


def _finding(page: Page, parts: Parts, kind: Kind) -> tuple[tuple[tuple[str, str], ...], str]:
    """The variables that find the table and lay it out, and the pattern's container."""
    node = parts.table.node
    by_columns = bool(parts.heads) and kind in ("rows", "matrix")
    heads: list[str] = []
    if by_columns:
        heads = distinct_heads(parts.heads[0].node)
        likeness = anchors.by_column_heads(heads)
    elif kind != "rows":
        heads = distinct_heads(anchors.first_cells([row.node for row in parts.body]))
        likeness = anchors.by_row_heads(heads)
    else:
        likeness = anchors.by_width(node)
    head_table = parts.head_table if by_columns else None
    table, anchored = anchors.locate(page, head_table or node, likeness)
    variables = [("heads", f"({', '.join(map(literal, heads))})")] if heads else []
    if head_table:
        variables.append(("head-table", table))
        table = "local:headless($head-table)"
    grid = f"local:{parts.titles}-titles(local:grid($table))" if parts.titles else "local:grid($table)"
    variables += [("table", table), ("grid", grid)]
    if by_columns:
        holder = "$head-table" if head_table else "$table"
        variables.append(("head-rows", f"local:head-rows({holder}, $heads, {len(parts.heads)})"))
    elif parts.heads:
        places = [at for at, row in enumerate(parts.rows[: parts.table.head_rows], 1) if row in parts.heads]
        variables.append(("head-rows", f"local:rows($table)[position() = ({', '.join(map(str, places))})]"))
    else:
        variables.append(("head-rows", "()"))
    if head_table:
        return tuple(variables), f"($table, local:table-below($head-table){_NO_COLUMNS})"
    emptied = f"($table, {anchored}{_NO_COLUMNS})"
    return tuple(variables), emptied if anchored and not heads else "$table"


def _rows(parts: Parts) -> _Plan:
    """A record for each row."""
    labels, rows = parts.column_heads(), _without_totals(parts)
    names = keys(labels)
    head_grid = "local:grid($head-table)" if parts.head_table else "$grid"
    variables = [("columns", f"local:columns($head-rows, {head_grid})")] if labels else []
    affixes = affix_columns(parts)
    line = "$grid"
    if any((total := total_label(row)) and spans(total)[0] > 1 for row in parts.body):
        line = "$line"
        variables.append(("line", "local:total-once($grid)"))
    columns, places = [], []
    for at in range(parts.width):
        has_head = bool(parts.heads) and any(map(_has_text, (starting(row.line, at) for row in parts.heads)))
        is_figure = at in affixes.values()
        if at in affixes or not (
            has_head or is_figure or any(_has_content(starting(row.line, at)) for row in rows)
        ):
            continue
        places.append(at)
        if at < len(labels):
            position, label = f"$columns({literal(names[at])})", labels[at] or _pictured_head(parts, at)
        else:
            position, label = f"map:size($columns) + {at + 1 - len(labels)}" if labels else str(at + 1), ""
        if is_figure:
            label = label or next(
                (labels[each] for each in affixes if affixes[each] == at and each < len(labels)), ""
            )
            sides = [
                side for side in (-1, 1) if affixes.get(at + side) == at or _shares_head(parts, at, side)
            ]
            select = f"local:figure({line}(.), {position}, ({', '.join(map(str, sides))}))"
            columns.append(Column(select, label, [read_figure(row.line, at, sides) for row in rows]))
        else:
            columns.append(Column(f"{line}(.)[{position}]", label, [slot(row.line, at) for row in rows]))
    bare = _Plan(_BODY + NO_TOTAL, [row.node for row in rows], columns, tuple(variables))
    plan = _with_banners(bare, parts, rows, ".")
    if plan is not bare or affixes or line != "$grid" or not parts.is_plain():
        return plan
    columns = [
        replace(each, select=f"$cell(., {literal(names[at])})")
        for at, each in zip(places, columns, strict=True)
    ]
    return _Plan(f"local:rows-under($head-row){NO_TOTAL}", plan.nodes, columns, is_plain=True)


def _pictured_head(parts: Parts, column: int) -> str:
    """The name of the picture that heads a column, such as a medal."""
    cell = slot(parts.heads[-1].line, column)
    return word_for(cell) if cell and any(node.tag == "img" for node in cell.walk()) else ""


def _shares_head(parts: Parts, column: int, side: int) -> bool:
    """Whether the column on that side is blank, and under the same head."""
    if not parts.heads or column + side < 0:
        return False
    heads = parts.heads[-1].line
    return slot(heads, column + side) is slot(heads, column) and not any(
        _has_text(cell)
        for row in parts.body
        if (cell := slot(row.line, column + side)) is not slot(row.line, column)
    )


def _with_banners(plan: _Plan, parts: Parts, rows: list[Row], select_row: str) -> _Plan:
    """Adds the field that rows set across the table make: a note under each record, or a section's title."""
    if parts.retitles_heads:
        titled = "local:rows($table), local:head-titles($grid, $head-rows)"
        return _with_sections(plan, sections(parts.with_head_titles()), titled, rows, select_row)
    body = {row.node for row in parts.body}
    shown = [row for row in parts.below if row.node in body or banner(row.line)]
    first = next((at for at, row in enumerate(shown) if row.node in body), len(shown))
    between = sum(row.node not in body for row in shown[first:-1])
    notes = {above.node: banner(row.line) for above, row in zip(parts.below, parts.below[1:], strict=False)}
    noted = sum(notes.get(node) is not None for node in body)
    if (not first or shown[-1].node not in body) and noted > 1 and 2 * noted > len(body):
        select = f"{select_row}/following-sibling::*[1] ! local:banner($grid(.))".removeprefix("./")
        return replace(
            plan, columns=[*plan.columns, Column(select, "Note", [notes.get(r.node) for r in rows])]
        )
    if not between and not (parts.heads and 0 < first < len(shown)):
        return plan
    # Where each section repeats the heads, the first one's title stands above them.
    from_top = parts.repeats_heads or not parts.heads
    titles = sections(parts.rows if from_top else parts.below)
    scope = "local:rows($table)" + ("" if from_top else "[. >> $head-rows[last()]]")
    return _with_sections(plan, titles, f"{scope}, $grid", rows, select_row)


def _with_sections(
    plan: _Plan, titles: dict[Node, Node | None], arguments: str, rows: list[Row], select_row: str
) -> _Plan:
    section = Column(f"$section({select_row})", "Section", [titles.get(row.node) for row in rows], "section")
    variable = ("section", f"local:sections({arguments})")
    return replace(plan, columns=[section, *plan.columns], variables=(*plan.variables, variable))


def _columns(parts: Parts) -> _Plan | None:
    """A record for each column."""
    skip = max(1, parts.table.head_cols)
    tops: list[tuple[int, Node]] = []
    for at in range(skip, parts.width):
        line = next((row.line for row in parts.heads + parts.body if _has_text(starting(row.line, at))), None)
        if line and (top := line[at]) and not says_total(top):
            # Where cells overlap, one may start further left in its own row.
            own = next(row.line for row in parts.heads + parts.rows if top in row.line)
            tops.append((own.index(top), top))
    if not parts.body:
        return None

    def column(row: Row, select_row: str, label: str) -> Column:
        return Column(f"local:in-line(., {select_row}, $grid)", label, [slot(row.line, at) for at, _ in tops])

    columns = [
        column(
            row,
            f"$head-rows[{level}]",
            path(row.line[:skip]) or ("Name" if row is parts.heads[-1] else "Group"),
        )
        for level, row in enumerate(parts.heads, 1)
    ]
    labels = [path(row.line[:skip]) for row in parts.body]
    for row, label, key in zip(parts.body, labels, keys(labels), strict=True):
        columns.append(column(row, f"$rows[$places({literal(key)})]", label))
    places = f"local:positions($rows ! local:path(subsequence($grid(.), 1, {skip})))"
    records = f"local:column-tops(($head-rows, $rows), {skip}, $grid){_NO_TOTAL_COLUMN}"
    return _Plan(records, [top for _, top in tops], columns, (("rows", _BODY), ("places", places)))


def _key_value(parts: Parts) -> _Plan | None:
    """One record, with a field for each label."""
    if not (found := label_columns(parts)):
        return None
    places, step = found
    pairs = [
        (head(label), slot(row.line, at + step), row.node)
        for row in parts.body
        for at in places
        if (label := starting(row.line, at)) and label is not slot(row.line, at + step)
    ]
    labels, titles = [label for label, _, _ in pairs], sections(parts.rows)
    columns = []
    for key, (text, cell, node) in zip(keys(labels), pairs, strict=True):
        # A label that recurs is told apart by its section: "Area total", "Population total".
        title = head(above) if text and key != text and (above := titles.get(node)) else ""
        if text or _has_content(cell):
            columns.append(Column(f"$value({literal(key)})", f"{title} {text}".strip(), [cell]))
    listed = ", ".join(str(at + 1) for at in places)
    value = f"local:pairs({_BODY}, {f'({listed})' if places[1:] else listed}, {step}, $grid)"
    return _Plan("$table", [parts.table.node], columns, (("value", value),))


def _matrix(parts: Parts) -> _Plan | None:
    """A record for each value, with its row heads and column heads."""
    skip = max(1, parts.table.head_cols)
    if not parts.heads or has_spanned_values(parts, skip):
        return None
    totals = {at for at, top in enumerate(parts.heads[-1].line) if top and says_total(top)}
    values = [
        (row, at, cell)
        for row in _without_totals(parts)
        for at, cell in enumerate(row.line)
        if at >= skip and cell and visible_text(cell) and at not in totals
    ]
    corner = parts.column_heads()
    columns = []
    for at in range(skip):
        cells = [slot(row.line, at) for row, _, _ in values]
        if any(map(_has_text, cells)):
            label = corner[at] if at < len(corner) and not parts.has_open_corner() else "Row"
            columns.append(Column(f"$grid(local:row(.))[{at + 1}]", label, cells))
    for level, row in enumerate(parts.heads, 1):
        select = f"local:in-line(., $head-rows[{level}], $grid)"
        label = "Column" if level == len(parts.heads) else "Group"
        columns.append(Column(select, label, [slot(row.line, at) for _, at, _ in values]))
    columns.append(Column(".", "Value", [cell for _, _, cell in values]))
    plan = _Plan(
        f"local:values({_BODY}, {skip}, $grid){_NO_TOTAL_VALUE}", [cell for _, _, cell in values], columns
    )
    return _with_banners(plan, parts, [row for row, _, _ in values], "local:row(.)")


def _has_text(cell: Node | None) -> bool:
    return bool(cell and visible_text(cell))


def _has_content(cell: Node | None) -> bool:
    """Text, or an image that is more than a spacer."""
    if cell is None:
        return False
    return _has_text(cell) or any(node.attrs.get("alt") or "href" in node.attrs for node in cell.walk())
