"""xqmid learn"""

import os
from typing import Any

import click

from xqmid.cli import options


@click.command("learn")
@click.argument("name")
@click.argument("pages", metavar="[PAGE]...", nargs=-1)
@options.steering
@click.option("--forget", is_flag=True, help="Start afresh, without the steering that the source remembers.")
@options.reading
def command(name: str, pages: tuple[str, ...], forget: bool, **flags: Any) -> None:
    """Write a rule and an XSD for a site, and add it to the workspace as source NAME.

    Without pages, learns the source again from the pages it has. A rule that you edited is never
    overwritten: the new one is written beside it, and the difference is shown.

    \b
    xqmid learn shop samples/shop/page1.html samples/shop/page2.html
    xqmid learn shop --rename price=cost --drop image
    """
    from xqmid.database.registering import learn_source
    from xqmid.database.workspace import Workspace

    steering = options.steered(flags)
    reading = {key: value for key, value in flags.items() if value is not None}
    learnt = learn_source(Workspace.find(), name, pages, forget=forget, **steering, **reading)
    saved, pattern = learnt.saved, learnt.rule.pattern
    fields = ", ".join(path for path, _ in pattern.walk()) if pattern else ""
    click.echo(f"{name}: {learnt.records} records with {fields}", err=True)
    files = f"{os.path.relpath(saved.rule)} and {os.path.relpath(saved.schema)}"
    if saved.proposed:
        click.echo(saved.difference, nl=False)
        click.echo(f"Your edits stand. The new rule is a proposal, in {files}.", err=True)
    else:
        click.echo(f"Wrote {files}.", err=True)
    for note in learnt.notes:
        click.echo(note, err=True)
