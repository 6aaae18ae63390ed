"""A table's rows and cells, placed as a browser places them. It must agree with `rule/library/tables.xq`."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xqmid.errors import LimitError
from xqmid.page import Node

#: HTML's own ceilings: a browser clamps a greater span to these.
MOST_COLUMNS = 1000
MOST_ROWS = 65534
#: A table is refused if spans make its grid so many slots larger than its number of cells.
SPANNED_SLOTS = 1_000_000
#: How far down a table its heads and first rows are looked for.
ROWS_SEARCHED = 64

_TABLE_ROLES = ("table", "grid", "treegrid")
_CELL_ROLES = ("cell", "gridcell", "columnheader", "rowheader")
_GROUP_ORDER = {"thead": 0, "tbody": 1, "tr": 1, "tfoot": 2}
_DIGITS = re.compile(r"[ \t\n\r]*\+?0*([0-9]{1,6})")

#: The cell in each slot of one row. A cell that spans stands in every slot it covers.
Line = list[Node | None]


class Placed(NamedTuple):
    """A cell, with the slots that it covers: from `left` and `top` up to `right` and `bottom`."""

    left: int
    right: int
    top: int
    bottom: int
    cell: Node


def is_table(node: Node) -> bool:
    """Whether the node is a `<table>` or an ARIA grid."""
    return node.tag == "table" or node.attrs.get("role") in _TABLE_ROLES


def rows_of(table: Node) -> list[Node]:
    """The table's own rows as they are shown: the head first and the foot last."""
    if table.tag != "table":
        return _with_role(table, ("row",))
    groups = [group for group in table.elements if group.tag in _GROUP_ORDER]
    groups.sort(key=lambda group: _GROUP_ORDER[group.tag])
    rows = (row for group in groups for row in ([group] if group.tag == "tr" else group.elements))
    return [row for row in rows if row.tag == "tr"]


def cells_of(row: Node) -> list[Node]:
    """The row's own cells."""
    if row.tag != "tr":
        return _with_role(row, _CELL_ROLES)
    return [cell for cell in row.children if isinstance(cell, Node) and cell.tag in ("td", "th")]


def width_of(table: Node) -> int:
    """How many cells the widest row near the top has."""
    return max((len(cells_of(row)) for row in rows_of(table)[:ROWS_SEARCHED]), default=0)


def _with_role(top: Node, roles: tuple[str, ...]) -> list[Node]:
    found = []
    todo = top.elements[::-1]
    while todo:
        node = todo.pop()
        if node.attrs.get("role") in roles:
            found.append(node)
        elif not is_table(node):
            todo += node.elements[::-1]
    return found


def is_header(cell: Node) -> bool:
    """Whether the markup calls the cell a head."""
    return cell.tag == "th" or cell.attrs.get("role") in ("columnheader", "rowheader")


def spans(cell: Node) -> tuple[int, int]:
    """How many columns and rows the cell covers. `rowspan=0` reaches to the end of its row group."""
    attrs = cell.attrs
    across = attrs.get("colspan") or attrs.get("aria-colspan")
    down = attrs.get("rowspan") or attrs.get("aria-rowspan")
    return (
        min(_number(across) or 1, MOST_COLUMNS) if across else 1,
        min(_number(down) or MOST_ROWS, MOST_ROWS) if down else 1,
    )


def _number(text: str) -> int:
    digits = _DIGITS.match(text)
    return int(digits[1]) if digits else 1


def place(rows: Iterable[Node], most: int | None = None) -> Iterator[list[Placed]]:
    """For each row, the cells that reach it, from the left; only the first `most`, if that is given."""
    above: list[Placed] = []
    group = None
    for top, row in enumerate(rows):
        above = [each for each in above if each.bottom > top] if row.parent is group else []
        group = row.parent
        placed = above[:]
        left = passed = 0
        for cell in cells_of(row)[:most]:
            while passed < len(above) and above[passed].left <= left:
                left = max(left, above[passed].right)
                passed += 1
            across, down = spans(cell) if cell.attrs else (1, 1)
            placed.append(Placed(left, left + across, top, top + down, cell))
            left += across
        if above:
            placed.sort(key=lambda each: each.left)
        above = placed[:most]
        yield above


def lay_out(rows: list[Node]) -> list[Line]:
    """One line for each row. Raises `LimitError` past `SPANNED_SLOTS`."""
    lines: list[Line] = []
    room = SPANNED_SLOTS
    for top, placed in enumerate(place(rows)):
        width = max((each.right for each in placed), default=0)
        room -= width - sum(each.top == top for each in placed)
        if room < 0:
            raise LimitError(
                f"a table's spans add more than {SPANNED_SLOTS:,} slots to its grid by row {top + 1:,}; "
                "check its rowspan and colspan attributes, or split it"
            )
        line: Line = [None] * width
        # Where cells overlap, the one that reaches further down has the slot, or else the higher one.
        for each in sorted(placed, key=lambda each: (each.bottom, -each.top)):
            line[each.left : each.right] = [each.cell] * (each.right - each.left)
        lines.append(line)
    return lines


def slot(line: Line, column: int) -> Node | None:
    """The cell in a column of the line; none where the row falls short."""
    return line[column] if column < len(line) else None
