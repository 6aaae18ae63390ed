"""xqmid check"""

import json
from dataclasses import asdict

import click

from xqmid.cli import options
from xqmid.cli.progress import source_bars

VERSION = 1
#: Exit statuses: some rule has drifted; none has, but some source could not be read.
DRIFTED, UNREAD = 3, 4


@click.command("check")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@options.formats("text", "json")
@click.option("--json", "as_json", is_flag=True, help="The same as --format json.")
@options.param
@click.pass_context
def command(
    context: click.Context, names: tuple[str, ...], output_format: str, as_json: bool, param: tuple[str, ...]
) -> None:
    """Tell whether sources' rules still fit their sites.

    Reads the sources named, or all of them, anew. Also counts the values that do not fit their type, and the
    texts that no field reads.

    The exit status is 0 if all are well, 3 if a rule has drifted, and 4 if none has but a source could not
    be read.

    \b
    xqmid check
    xqmid check shop --format json
    """
    from xqmid.database.health import check
    from xqmid.database.workspace import Workspace

    with source_bars() as progress:
        found = check(Workspace.find(), names, options.pairs("--param", param), progress)
    if as_json or output_format == "json":
        click.echo(
            json.dumps({"version": VERSION, "sources": [*map(asdict, found)]}, ensure_ascii=False, indent=2)
        )
    else:
        for each in found:
            counts = f", {each.records} records on {each.pages} page{'s' * (each.pages != 1)}" * bool(
                each.pages
            )
            click.echo(f"{each.source}: {each.state}{counts}")
            moved = [f"the page's layout has moved by {each.distance:.0%}"] if each.distance else []
            for line in (*each.problems, *moved, *each.moves, *each.notes):
                click.echo(f"  {line}")
    if states := {each.state for each in found} - {"ok"}:
        context.exit(DRIFTED if "drift" in states else UNREAD)
