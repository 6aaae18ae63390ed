"""xqmid search: the records of the workspace's sources that have some words."""

import sys

import click

from xqmid.cli import options
from xqmid.cli.progress import source_bars
from xqmid.database import Database
from xqmid.database.workspace import Workspace
from xqmid.rule import formats


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--source",
    "sources",
    multiple=True,
    metavar="NAME",
    help="Search this source or view. Repeatable.  [default: every source that needs no parameter]",
)
@click.option("--top", type=click.IntRange(1), help="Give only this many records.  [default: all]")
@options.output_format
@options.refresh
@options.offline
def command(
    words: tuple[str, ...], sources: tuple[str, ...], top: int | None, output_format: str, **terms: bool
) -> None:
    """Find the records that have all the WORDS, best first.

    In a query, the same search is xqmid:search("WORDS").

    \b
      xqmid search lighthouse keeper --top 5 --format table
    """
    with Database(Workspace.find().folder) as database, source_bars() as progress:
        found = database.search(" ".join(words), sources, top, progress=progress, **terms)
    formats.write([found.result], output_format, sys.stdout.buffer)
    sys.stdout.buffer.flush()
    options.print_notes(found.notes)
