"""CSV as spreadsheets and people save it, made into a JSON array with an object for each row."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice
from typing import NamedTuple

from xqmid import limits
from xqmid.errors import PageError

_DELIMITERS = "\t;,|"
#: How many rows decide the delimiter and the place of the heads.
_SAMPLE = 200
#: Excel's note of the delimiter, and the comments that programs put first.
_PREAMBLE = re.compile(r'(?:"?sep=(.)"?.*\n|# .*\n)*')
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\W{0,2}\d[\d.,:/ -]*\W?")
_TOTAL = re.compile(r"(?i)(?:(?:grand |sub)?totale?s?|sum|summe|gesamt|합계|총계|合計|合计|итого):?")


class _Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


def looks_like_csv(head: str) -> bool:
    """Whether most lines of a text that starts so have the same number of cells, and more than one."""
    return max(_regularity(head, each) for each in _DELIMITERS)[0] >= max(2, head.count("\n") // 3)


def csv_as_json(text: str, name: str) -> str:
    """The rows below the heads, less titles, blank rows and a closing total. Raises `PageError`."""
    text = io.StringIO(text, newline=None).read()
    preamble = _PREAMBLE.match(text)
    assert preamble
    text = "\n" * preamble[0].count("\n") + text[preamble.end() :]
    delimiter = preamble[1] or max(_DELIMITERS, key=lambda each: _regularity(text, each))
    rows = list(_rows(text, delimiter, name))
    used = sorted({at for row in rows for at, cell in enumerate(row.cells) if cell})
    start = next((at for at in range(len(rows)) if not _is_title(rows, at, used)), 0)
    rows = _without_footer(rows[start:], len(used))
    if not rows:
        return "[]"
    heads = rows[0].cells
    if _is_data(rows):
        heads = [""] * len(heads)
    else:
        rows = [row for row in rows[1:] if row.cells != heads]
    for row in rows:
        if any(row.cells[len(heads) :]):
            raise PageError(
                f"{name}, line {row.line}: the row has {len(row.cells)} cells but the first has "
                f"{len(heads)}; put quotes around a value that holds {delimiter!r}"
            )
    keys = _keys(heads)
    objects = ({key: cell for key, cell in zip(keys, row.cells, strict=False) if cell} for row in rows)
    blank = {key: "" for key, head in zip(keys, heads, strict=True) if head}
    return "[" + ",\n".join(json.dumps(blank | each, ensure_ascii=False) for each in objects) + "]"


def _rows(text: str, delimiter: str, name: str) -> Iterator[_Row]:
    """The rows that hold anything."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.PAGE_BYTES))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield _Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise PageError(
            f"{name}, line {line}: a quoted value is not closed where it should be ({error}); "
            "write a quote within a value twice"
        ) from error


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows have the usual number of cells, and that number; 0 for single cells."""
    widths: Counter[int] = Counter()
    with suppress(PageError):
        for row in islice(_rows(text[: 2**18], delimiter, ""), _SAMPLE):
            widths[len(row.cells)] += 1
    width, rows = max(widths.items(), key=lambda each: each[::-1], default=(0, 0))
    # A comma is the default, and the only delimiter that may leave the rows ragged or whole.
    return (rows, width) if width > 1 else (0, delimiter == ",")


def _is_title(rows: list[_Row], at: int, used: list[int]) -> bool:
    """Whether a row above the table fills too few of the columns in use to be its heads."""
    row, below = rows[at], rows[at + 1 : at + _SAMPLE]
    width = max((len(each.filled) for each in below), default=0)
    if len(row.filled) >= width or not any(row.cells[: used[0] + 1]):
        return False
    stands_apart = below[0].line > row.line + 1 and below[-1].line < below[0].line + 2 * len(below) - 2
    return 2 * len(row.filled) <= width or stands_apart


def _without_footer(rows: list[_Row], width: int) -> list[_Row]:
    """The rows less a closing total, and less notes that a blank line parts from the table."""
    end = len(rows)
    while end > 2 and width > 2 and len(rows[end - 1].filled) == 1:
        end -= 1
    if end < len(rows) and rows[end].line > rows[end - 1].line + 1 == rows[end - 2].line + 2:
        rows = rows[:end]
    if len(rows) > 2:
        first, *others = rows[-1].filled
        if _TOTAL.fullmatch(first) and others and all(map(_NUMBER.fullmatch, others)):
            return rows[:-1]
    return rows


def _is_data(rows: list[_Row]) -> bool:
    """Whether the first row is a record: it has a number over each column of numbers, and there is one."""
    columns = zip(*(row.cells for row in rows[:_SAMPLE]), strict=False)
    numeric = [
        first for first, *rest in columns if any(rest) and all(map(_NUMBER.fullmatch, filter(None, rest)))
    ]
    return any(numeric) and all(map(_NUMBER.fullmatch, filter(None, numeric)))


def _keys(heads: list[str]) -> list[str]:
    keys: dict[str, None] = {}
    for at, head in enumerate(heads, 1):
        stem = " ".join(head.split()) or f"column {at}"
        numbered = (f"{stem} {number}" if number > 1 else stem for number in count(1))
        keys[next(key for key in numbered if key not in keys)] = None
    return list(keys)
