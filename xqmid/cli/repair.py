"""xqmid repair"""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from xqmid.cli import options
from xqmid.cli.progress import source_bars

if TYPE_CHECKING:
    from xqmid.learning.repair import Repair


@click.command("repair")
@click.argument("name")
@click.option("--dry-run", is_flag=True, help="Show the repair, and write nothing.")
@click.option("--diff", is_flag=True, help="Also show how the rule's text changes.")
@options.param
@click.pass_context
def command(context: click.Context, name: str, dry_run: bool, diff: bool, param: tuple[str, ...]) -> None:
    """Mend a source's rule after its site has changed.

    The fields keep their names and types, and the schema stays. If the rule still works, the text that it
    keeps as `other` becomes new fields.

    The rule that is replaced is kept as rules/NAME.previous.xq. A rule that you edited is never replaced:
    the repair is written beside it, and the exit status is 3, since the source still does not work.

    \b
    xqmid repair shop --dry-run
    xqmid repair shop
    """
    from xqmid.database.health import repair_source
    from xqmid.database.workspace import Workspace

    with source_bars() as progress:
        parameters = options.pairs("--param", param)
        done = repair_source(Workspace.find(), name, parameters, dry_run=dry_run, progress=progress)
    if not done:
        click.echo(f"{name} needs no repair.", err=True)
    for each in done:
        click.echo("\n".join(_account(each.repair)))
        is_proposal = each.saved and each.saved.proposed
        if diff or is_proposal:
            click.echo(each.difference, nl=False)
        if each.saved is None:
            click.echo("Nothing was written.", err=True)
        elif each.previous:
            kept = os.path.relpath(each.previous)
            click.echo(f"Wrote {os.path.relpath(each.path)}. The rule before it is {kept}.", err=True)
        else:
            click.echo(
                f"Your edits stand. The repair is a proposal, in {os.path.relpath(each.saved.rule)}.",
                err=True,
            )
            context.exit(3)


def _account(repair: "Repair") -> Iterator[str]:
    yield f"Before: {repair.drift}"
    yield from (f"  {move}" for move in repair.moves)
    yield f"After: {repair.records} record{'s' * (repair.records != 1)}"
    width = max(len(each.path) for each in repair.fields)
    for each in repair.fields:
        if each.path in repair.gone:
            yield f'  {each.path:{width}}  "{each.before}" -> gone; it stays in the schema'
        elif each.after and not (each.before or each.reason):
            yield f'  {each.path:{width}}  a new field: "{each.after}"'
        elif each.after:
            yield f'  {each.path:{width}}  "{each.before}" -> "{each.after}", by {each.reason}'
    yield from (f"  new, and no field yet: {each}" for each in repair.new)
    if repair.drops_edits:
        yield "  The selectors that you corrected are taken over. Check the difference for your other edits."
