"""xqmid changes: what is new in a source or view."""

import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xqmid.cli import options
from xqmid.cli.progress import source_bars
from xqmid.database import Database
from xqmid.database.workspace import Workspace
from xqmid.errors import UsageError

if TYPE_CHECKING:
    from xqmid.database.changes.listing import Changes

#: The exit status that `--exit-code` asks for. The lower ones are failures.
CHANGED = 4


@click.command()
@click.argument("name")
@click.option("--since", metavar="TIME", help="Look this far back, such as 7d, and move no mark.")
@options.formats("text", *options.RECORD_FORMATS)
@options.output
@click.option("--exit-code", is_flag=True, help=f"Exit with status {CHANGED} if anything has changed.")
@click.option("--prune", metavar="TIME", help="Read nothing, but forget what ended longer ago than this.")
def command(
    name: str, since: str | None, output_format: str, output: Path | None, exit_code: bool, prune: str | None
) -> None:
    """Read a source or view anew, and list the records added, changed and removed since the last run.

    The first run only takes the baseline. NAME may have parameters, as in 'shop?q=xml'.

    \b
      xqmid changes shop --since 7d --format json
    """
    from xqmid.rule import formats
    from xqmid.rule.terminal import defuse

    if (output_format := options.choose_format(output_format, output)) == "text" and output:
        raise UsageError(f"--output {output}: the ending names no format; add --format, or use >")
    bars = ExitStack()

    def deliver(changes: "Changes") -> None:
        bars.close()
        if output:
            changes.save(output, output_format)
        elif output_format == "text":
            sys.stdout.buffer.writelines(
                f"{defuse(' '.join(line.splitlines()))}\n".encode() for line in changes.lines
            )
        else:
            formats.write([changes], output_format, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    with Database(Workspace.find().folder) as database, bars:
        if prune:
            click.echo(f"xqmid: {name}: forgot {database.prune(name, prune):,} former states", err=True)
            return
        changes = database.changes(name, since, progress=bars.enter_context(source_bars()), deliver=deliver)
    options.print_notes(changes.notes)
    # A scheduled run that finds nothing says nothing, so that cron sends no mail.
    if len(changes) or changes.is_baseline or sys.stderr.isatty():
        kinds: Counter[str] = Counter(changes.root.xpath("*/@change"))
        counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
        found = counts or ("took the baseline" if changes.is_baseline else "no changes")
        key = " and ".join(changes.key) or "all their fields"
        click.echo(f"xqmid: {name}: {found}; records are told apart by {key}", err=True)
    sys.exit(CHANGED if exit_code and len(changes) else 0)
