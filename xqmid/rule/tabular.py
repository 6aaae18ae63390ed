"""Records as typed columns: in Arrow, pandas, Parquet, SQLite and Excel, and as a notebook's table."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from copy import copy
from datetime import UTC, date, datetime
from decimal import Decimal
from html import escape
from itertools import accumulate, chain, islice
from typing import IO, Any

from lxml import etree

from xqmid import lazy
from xqmid.errors import LimitError
from xqmid.rule.exporting import require
from xqmid.rule.records import Column, Reader, as_json, as_text
from xqmid.rule.result import Result

NOTEBOOK_ROWS = 25
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS, EXCEL_DIGITS = 1_048_575, 16_384, 32_767, 15
_DECLARED = {"integer": int, "decimal": Decimal, "money": Decimal, "boolean": bool, "date": date}
_DECLARED |= {"dateTime": datetime}
_SQL_TYPES = {int: "INTEGER", Decimal: "REAL", bool: "BOOLEAN", date: "DATE", datetime: "DATETIME"}


def write(result: Result, format: str, out: IO[bytes]) -> None:
    """Writes one of the `BINARY` formats."""
    if format == "parquet":
        require("pyarrow.parquet").write_table(build_arrow_table(result), out)
    else:
        (_write_sqlite if format == "sqlite" else _write_xlsx)(result, out)


def _columns(result: Result, fraction: type = Decimal) -> Iterator[tuple[str, Column]]:
    """Each with a value for every record. There is always one, since SQL knows no table without."""
    columns, count = result.columns(Reader(True, fraction)) or {"value": Column([], [])}, len(result)
    for name, column in columns.items():
        yield name, column._replace(values=column.padded(count))


def _unify(values: list[Any], declared: str) -> tuple[type, list[Any]]:
    """The one type of a column, and its values in that type. It is text if they share no other."""
    kinds = set(map(type, values)) - {type(None)} or {_DECLARED.get(declared, str)}
    whole = [each for each in values if type(each) is int] if int in kinds else []
    if whole and not -(2**63) <= min(whole) <= max(whole) < 2**63:
        kinds.add(str)
    if datetime in kinds and len({each.tzinfo is None for each in values if type(each) is datetime}) > 1:
        kinds.add(str)
    kind = kinds.pop() if len(kinds) == 1 else None
    if not kind:
        kind = next((each for each in (Decimal, float) if kinds == {int, each}), str)
        convert: Any = as_text if kind is str else kind
        values = [None if each is None else convert(each) for each in values]
    return kind, values


@lazy.pause_collector()
def build_arrow_table(result: Result, fraction: type = Decimal) -> Any:
    """A `pyarrow.Table`, in which a repeated field is a list."""
    arrow, arrays = require("pyarrow"), {}
    for name, (_, values, slot, _) in _columns(result, fraction):
        if slot.repeated:
            offsets = list(accumulate((len(each or ()) for each in values), initial=0))
            items = _array(list(chain.from_iterable(filter(None, values))), slot.type, fraction)
            arrays[name] = arrow.ListArray.from_arrays(offsets, items)
        else:
            arrays[name] = _array(values, slot.type, fraction)
    return arrow.table(arrays)


def _array(values: list[Any], declared: str, fraction: type) -> Any:
    arrow = require("pyarrow")
    kind, values = _unify(values, declared)
    types = {str: "string", int: "int64", bool: "bool", date: "date32", datetime: "timestamp[us]"}
    wanted = types.get(kind, "float64" if kind is not dict and fraction is float else None)
    if kind is datetime and any(each and each.tzinfo for each in values):
        wanted = arrow.timestamp("us", "UTC")
    # A decimal may have too many digits, and the parts of wholes may differ in type.
    with suppress(arrow.ArrowException, OverflowError):
        array = arrow.array(values, wanted)
        # The full width leaves room for sums and products.
        return (
            array
            if wanted or kind is dict
            else array.cast(arrow.decimal128(38, getattr(array.type, "scale", 2)))
        )
    return arrow.array([None if each is None else as_text(each) for each in values], "string")


def build_pandas_frame(result: Result) -> Any:
    """A `pandas.DataFrame`, in which a missing value turns no whole number into a float."""
    pandas, arrow = require("pandas"), require("pyarrow")
    nullable = {arrow.int64(): pandas.Int64Dtype(), arrow.bool_(): pandas.BooleanDtype()}
    return build_arrow_table(result, float).to_pandas(types_mapper=nullable.get, date_as_object=False)


def _write_sqlite(result: Result, out: IO[bytes]) -> None:
    heads: dict[str, str] = {}
    columns = []
    for name, (_, values, slot, _) in _columns(result):
        kind, values = (list, values) if slot.repeated else _unify(values, slot.type)
        convert = {list: as_json, Decimal: float, date: as_text, datetime: as_text}.get(kind)
        columns.append([None if each is None else convert(each) for each in values] if convert else values)
        while name.lower() in heads:
            name += "_"
        heads[name.lower()] = f'"{name.replace(chr(34), "")}" {_SQL_TYPES.get(kind, "TEXT")}'
    with closing(sqlite3.connect(":memory:")) as database:
        if len(heads) > database.getlimit(sqlite3.SQLITE_LIMIT_COLUMN):
            raise LimitError(f"{len(heads):,} columns are too many for SQLite; write Parquet or JSON")
        with database:
            database.execute(f"CREATE TABLE records ({', '.join(heads.values())})")
            marks = ", ".join("?" * len(heads))
            database.executemany(f"INSERT INTO records VALUES ({marks})", zip(*columns, strict=True))
        out.write(database.serialize())


def _write_xlsx(result: Result, out: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    columns = {name: column.values for name, column in _columns(result)}
    if len(result) > EXCEL_ROWS or len(columns) > EXCEL_COLUMNS:
        raise LimitError(f"{len(result):,} records of {len(columns):,} columns fit no sheet; write Parquet")
    book = Workbook(out, {"in_memory": True})
    sheet, bold = book.add_worksheet("records"), book.add_format({"bold": True})
    day, time, zoned = (
        book.add_format({"num_format": f"yyyy-mm-dd{clock}"})
        for clock in ("", " hh:mm:ss", ' hh:mm:ss "UTC"')
    )
    for at, (name, values) in enumerate(columns.items()):
        sheet.write_string(0, at, name, bold)
        sheet.set_column(at, at, min(50, 4 + max(len(as_text(each)) for each in [name, *values[:100]])))
        for row, value in enumerate(values, 1):
            if isinstance(value, bool):
                sheet.write_boolean(row, at, value)
            elif (
                isinstance(value, int | Decimal)
                and len(str(value).strip("-0.").replace(".", "")) <= EXCEL_DIGITS
            ):
                sheet.write_number(row, at, float(value))
            elif isinstance(value, datetime) and value.year > 1900:
                moment = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
                sheet.write_datetime(row, at, moment, zoned if value.tzinfo else time)
            elif isinstance(value, date) and value.year > 1900:
                sheet.write_datetime(row, at, value, day)
            elif len(text := as_text(value)) > EXCEL_CHARACTERS:
                raise LimitError(
                    f"{name} of record {row} is too long for a cell of Excel; write Parquet or CSV"
                )
            elif text.startswith("<r>"):
                # XlsxWriter would take such a text for its own markup.
                sheet.write_rich_string(row, at, text[0], text[1], text[2:])
            elif text:
                sheet.write_string(row, at, text)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(result), len(columns) - 1)
    book.close()


def render_html_table(result: Result) -> str:
    """The first records, and how many there are."""
    first = etree.Element("records")
    first.extend(map(copy, islice(result.root.iterchildren("*"), NOTEBOOK_ROWS)))
    columns = {
        name: each for name, each in Reader(flat=True).columns(first, result.slot).items() if each.rows
    }
    rows = zip(*(each.padded(len(first)) for each in columns.values()), strict=True)
    head = "".join(f"<th>{escape(name)}</th>" for name in columns)
    body = "".join(f"<tr>{''.join(f'<td>{escape(as_text(each))}</td>' for each in row)}</tr>" for row in rows)
    count = (
        f"{len(first)} of " * (len(result) > len(first)) + f"{len(result):,} record{'s' * (len(result) != 1)}"
    )
    # The classes keep text between two prices in dollars from being set as a formula.
    start = '<table class="tex2jax_ignore mathjax_ignore">'
    return f"{start}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{count}</p>"
