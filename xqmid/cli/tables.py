"""xqmid tables"""

import sys
from textwrap import shorten
from typing import Any, get_args

import click

from xqmid.cli import options
from xqmid.errors import LearnError
from xqmid.mine.tables import Kind, Table, table_at, tables_and_grids
from xqmid.mine.tables.sample import list_text_cells, sample_of
from xqmid.page import Page

_LINE = "{:>5}  {:<14}  {:>11}  {:>6}  {:>9}  {:>9}  {}"
_STARTS_WIDTH = 60


@click.command("tables")
@click.argument("page")
@click.option("--all", "everything", is_flag=True, help="List the layout tables too.")
@click.option("--table", "index", type=int, metavar="N", help="Write the records of this table.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(options.RECORD_FORMATS),
    help="Write records in this format: those of --table, or else of every data table.  [default: xml]",
)
@click.option(
    "--as", "kind", type=click.Choice(get_args(Kind)), help="What a record is, where the guess is wrong."
)
@options.totals
@options.reading
def command(
    page: str,
    everything: bool,
    index: int | None,
    output_format: str | None,
    kind: Kind | None,
    totals: bool | None,
    **reading: Any,
) -> None:
    """List a page's data tables, or write their records.

    \b
      xqmid tables samples/tables/index.html
      xqmid tables samples/tables/index.html --table 1 --format csv
      xqmid tables samples/tables/index.html --table 2 --as rows
    """
    [loaded] = options.load_pages([page], **reading)
    if index is None and not (output_format or kind):
        _list(loaded, everything)
        return
    if index is None:
        chosen = [table for table in tables_and_grids(loaded) if table.meaningful and table.shown]
    else:
        chosen = [table_at(loaded, index)]
    if not chosen:
        raise LearnError(f"{loaded.name} shows no data table; --all lists the others, and --table reads one")
    from xqmid.learning.table_records import extract_tables
    from xqmid.rule.formats import write

    write(
        extract_tables(loaded, chosen, kind, totals=bool(totals)), output_format or "xml", sys.stdout.buffer
    )
    sys.stdout.buffer.flush()


def _list(page: Page, everything: bool) -> None:
    found = tables_and_grids(page)
    listed = [table for table in found if everything or table.meaningful]
    if listed:
        click.echo(
            _LINE.format("table", "verdict", "probability", "rows", "head_rows", "head_cols", "starts")
        )
    for table in listed:
        click.echo(_describe(table))
    data = sum(table.meaningful for table in found)
    click.echo(f"{page.name}: {data} of {len(found)} tables hold data", err=True)


def _describe(table: Table) -> str:
    """The table's line. It ends with the column heads, or else the row heads, or else the first row."""
    sample = sample_of(table.node)
    lines = [row for row, at in zip(sample.rows, sample.row_places, strict=True) if at < table.head_rows]
    lines = [line for line in lines if len(list_text_cells(line)) > 1][-1:]
    lines += sample.columns[: table.head_cols > 0] + sample.rows[:1]
    starts = " | ".join(look.text for line in lines[:1] for look in list_text_cells(line))
    starts = shorten("".join(filter(str.isprintable, starts)), _STARTS_WIDTH, placeholder=" …")
    verdict = ("data" if table.meaningful else "layout") + ("" if table.shown else ", hidden")
    sizes = sample.row_count, table.head_rows, table.head_cols
    return _LINE.format(table.index, verdict, f"{table.probability:.2f}", *sizes, starts)
