"""xqmid tables"""

import sys
from textwrap import shorten
from typing import Any, get_args

import click

from xqmid.cli import options
from xqmid.errors import LearnError
from xqmid.mine.tables import Kind, Table, table_at, tables_and_grids
from xqmid.mine.tables.summary import Summary, summary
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
    type=click.Choice(["xml", "json", "jsonl", "csv", "table"]),
    help="Write records in this format: those of --table, or else of every data table.  [default: xml]",
)
@click.option(
    "--as", "kind", type=click.Choice(get_args(Kind)), help="What a record is, where the guess is wrong."
)
@options.reading
def command(
    page: str,
    everything: bool,
    index: int | None,
    output_format: str | None,
    kind: Kind | None,
    **reading: Any,
) -> None:
    """List a page's data tables, or write their records.

    \b
    Examples:
      xqmid tables samples/tables/index.html
      xqmid tables samples/tables/index.html --table 1 --format csv
      xqmid tables samples/tables/index.html --table 2 --as rows
    """
    [loaded] = options.load_pages([page], **reading)
    if index is not None:
        _export(loaded, [table_at(loaded, index)], kind, output_format or "xml")
    elif output_format or kind:
        chosen = [table for table in tables_and_grids(loaded) if table.meaningful and table.shown]
        if not chosen:
            raise LearnError(
                f"{loaded.name} shows no data table; --all lists the others, and --table reads one"
            )
        _export(loaded, chosen, kind, output_format or "xml")
    else:
        _list(loaded, everything)


def _list(page: Page, everything: bool) -> None:
    found = tables_and_grids(page)
    listed = [summary(table) for table in found if everything or table.meaningful]
    if listed:
        click.echo(_LINE.format(*Summary._fields))
    for *figures, starts in listed:
        printable = "".join(filter(str.isprintable, str(starts)))
        click.echo(_LINE.format(*figures, shorten(printable, _STARTS_WIDTH, placeholder=" …")))
    data = sum(table.meaningful for table in found)
    click.echo(f"{page.name}: {data} of {len(found)} tables hold data", err=True)


def _export(page: Page, chosen: list[Table], kind: Kind | None, output_format: str) -> None:
    from xqmid.learning.tables import table_results
    from xqmid.rule.formats import write

    write(table_results(page, chosen, kind), output_format, sys.stdout.buffer)
    sys.stdout.buffer.flush()
