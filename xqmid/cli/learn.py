"""xqmid learn"""

import os
from typing import Any

import click

from xqmid.cli import options
from xqmid.cli.sources import source_flags, source_keys
from xqmid.database.workspace import Workspace
from xqmid.errors import UsageError


@click.command("learn")
@click.argument("name")
@click.argument("pages", metavar="[PAGE]...", nargs=-1)
@options.steering
@click.option("--follow/--no-follow", default=None, help="Join each record with the page that it links to.")
@click.option("--forget", is_flag=True, help="Start afresh, without the steering that the source remembers.")
@options.param
@source_flags
def command(
    name: str, pages: tuple[str, ...], follow: bool | None, forget: bool, param: tuple[str, ...], **flags: Any
) -> None:
    """Write a site's rule and XSD, and add it as source NAME.

    PAGE may also be a quoted glob, or a URL with {parameters}. Without pages, learns the source again from
    the pages it has. A rule that you edited is never overwritten: the new one is written beside it, and the
    difference is shown.

    \b
    xqmid learn shop samples/shop/page1.html samples/shop/page2.html
    xqmid learn shop --fields 'title, price:money' --field 'rating:decimal=.rating'
    xqmid learn shop --forget --rename badge=offer --drop image
    """
    from xqmid.authoring.register import learn_source
    from xqmid.cli.field_table import tabulate_fields
    from xqmid.learning.overview import summarize_fields

    if "/" in name and not pages:
        raise UsageError(f"the source's name comes first: xqmid learn NAME {name}")
    keys = options.steered(flags) | source_keys(flags)
    if param:
        keys["samples"] = options.pairs("--param", param)
    registered = learn_source(Workspace.find(), name, pages, forget=forget, follow=follow, **keys)
    leads = f"{name}: {registered.records} records with", f"Following {registered.source.follow} adds"
    for lead, learnt in zip(leads, registered.rules, strict=False):
        saved, pattern = learnt.saved, learnt.rule.pattern
        click.echo(f"{lead} {', '.join(path for path, _ in pattern.walk()) if pattern else ''}", err=True)
        for line in (
            tabulate_fields(summarize_fields(pattern, learnt.results)) if pattern and learnt.results else ()
        ):
            click.echo(line, err=True)
        for doubt in learnt.rule.doubts:
            click.echo(f"Check: {doubt}", err=True)
        files = f"{os.path.relpath(saved.rule)} and {os.path.relpath(saved.schema)}"
        if saved.proposed:
            click.echo(saved.difference, nl=False)
            click.echo(f"Your edits stand. The new rule is a proposal, in {files}.", err=True)
        else:
            click.echo(f"Wrote {files}.", err=True)
    for note in registered.notes:
        click.echo(note, err=True)
