"""Prints rows as a table that a person reads in a terminal."""

import io
import re
import shutil
from collections.abc import Mapping, Sequence
from typing import BinaryIO

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

#: A column narrower than this folds its words past reading.
_NARROWEST = 14
#: Between two columns stand two spaces of padding and one of border.
_GAP = 3
#: Characters that would steer the terminal or turn the line around.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_NUMBER = re.compile(r"(-?[0-9]*\.?[0-9]+)?")


def print_table(rows: Sequence[Mapping[str, str]], out: BinaryIO) -> None:
    """Prints a line for each row; or, where the columns cannot fit side by side, a block for each."""
    filled = {column for row in rows for column, cell in row.items() if cell}
    columns = [column for column in dict.fromkeys(key for row in rows for key in row) if column in filled]
    if not columns:
        return
    width = shutil.get_terminal_size((120, 24)).columns
    least = {column: min(_NARROWEST, _widest(column, rows)) for column in columns}
    fits = sum(least.values()) + _GAP * len(columns) <= width
    text = io.StringIO()
    console = Console(file=text, width=width, force_terminal=out.isatty(), force_jupyter=False)
    console.print(_side_by_side(columns, rows) if fits else _stacked(columns, rows))
    out.write("".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines()).encode())


def _widest(column: str, rows: Sequence[Mapping[str, str]]) -> int:
    return max(cell_len(column), *(cell_len(row.get(column, "")) for row in rows))


def _text(cell: str) -> Text:
    return Text(defuse(cell))


def defuse(text: str) -> str:
    """The text without what would steer a terminal."""
    return _CONTROLS.sub(" ", text)


def _side_by_side(columns: Sequence[str], rows: Sequence[Mapping[str, str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        numeric = all(_NUMBER.fullmatch(row.get(column, "")) for row in rows)
        table.add_column(_text(column), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*(_text(row.get(column, "")) for column in columns))
    return table


def _stacked(columns: Sequence[str], rows: Sequence[Mapping[str, str]]) -> Table:
    table = Table(box=box.HORIZONTALS, show_header=False, show_edge=False, pad_edge=False)
    table.add_column(style="bold", overflow="fold")
    table.add_column(overflow="fold")
    for row in rows:
        for column in columns:
            if row.get(column):
                table.add_row(_text(column), _text(row[column]))
        table.add_section()
    return table
