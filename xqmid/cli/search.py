"""xqmid search: the records of the workspace's sources that have some words."""

import sys

import click

from xqmid.cli import options
from xqmid.database import Database
from xqmid.database.workspace import Workspace
from xqmid.rule import formats
from xqmid.rule.result import Result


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
def command(words: tuple[str, ...], sources: tuple[str, ...], top: int | None, output_format: str) -> None:
    """Find the records that have all the WORDS, best first.

    In a query, the same search is xqmid:search("WORDS").

    \b
      xqmid search lighthouse keeper --top 5 --format table
    """
    with Database(Workspace.find().folder) as database:
        found = database.search(" ".join(words), sources, top)
    formats.write([Result(found)], output_format, sys.stdout.buffer)
    sys.stdout.buffer.flush()
