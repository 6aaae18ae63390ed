"""xqmid sources: list, add, rename, remove and refresh sources and views."""

import os
import re
import sys
from typing import Any

import click

from xqmid.cli import options
from xqmid.cli.progress import source_bars
from xqmid.database import Database
from xqmid.database.source_uri import CATALOGUE
from xqmid.database.workspace import Workspace


def source_flags(command: Any) -> Any:
    """Adds the flags that say how a source's pages are got. `source_keys` reads them."""
    flags = [
        click.option(
            "--form", multiple=True, metavar="FIELD=VALUE", help="Post this field; {q} is a parameter."
        ),
        click.option(
            "--header", "headers", multiple=True, metavar="NAME=VALUE", help="Send this; ${NAME} is a secret."
        ),
        click.option("--cookies", metavar="FILE", help="Send the cookies of this file, as curl writes it."),
        click.option(
            "--max-pages", type=click.IntRange(1), metavar="N", help="Read N pages from each PAGE on."
        ),
        click.option("--lifetime", metavar="TIME", help="How long fetched pages stay fresh, such as 10m."),
    ]
    command = options.reading(command)
    for flag in reversed(flags):
        command = flag(command)
    return command


def source_keys(flags: dict[str, Any]) -> dict[str, Any]:
    """The keys of xqmid.toml for those flags that were set."""
    # "Name: value" is how curl takes a header.
    headers = (re.sub(r"^([\w-]+): *", r"\1=", header) for header in flags["headers"])
    tables = {"form": options.pairs("--form", flags["form"]), "headers": options.pairs("--header", headers)}
    return {key: value for key, value in (flags | tables).items() if value not in (None, {})}


@click.group(invoke_without_command=True)
@click.pass_context
def command(context: click.Context) -> None:
    """List the workspace's sources and views, or change them.

    \b
      xqmid sources
      xqmid sources add feed https://news.example/feed.rss
    """
    if context.invoked_subcommand is None:
        context.invoke(list_sources)


@command.command("list")
@click.option("--xml", is_flag=True, help="Write the catalogue document instead.")
def list_sources(xml: bool) -> None:
    """List each source and view with its fields and their types. Nothing is fetched.

    \b
      xqmid sources list --xml
    """
    from xqmid.database.catalogue import print_catalogue

    with _database() as database:
        catalogue = database.document(CATALOGUE)
        if text := catalogue.xml if xml else print_catalogue(catalogue, database.workspace.settings):
            sys.stdout.buffer.write(text.encode() + b"\n")
        else:
            click.echo("xqmid: no sources here yet; add one with: xqmid learn NAME PAGE", err=True)


@command.command()
@click.argument("name")
@click.argument("pages", metavar="PAGE...", nargs=-1, required=True)
@click.option("--default", multiple=True, metavar="NAME=VALUE", help="A parameter's default value.")
@source_flags
def add(name: str, pages: tuple[str, ...], default: tuple[str, ...], **flags: Any) -> None:
    """Add a source without learning a rule: XML, a feed, or pages that rules/NAME.xq reads.

    PAGE is a URL, a URL with {parameters}, a file or a quoted glob.

    \b
      xqmid sources add news 'feeds/*.rss' --lifetime 10m
    """
    workspace = Workspace.find()
    workspace.add_source(
        name, pages=pages, parameters=options.pairs("--default", default), **source_keys(flags)
    )
    click.echo(f'Added {name} to {workspace.file}; query it as doc("{name}")', err=True)


@command.command()
@click.argument("name")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--key", multiple=True, metavar="FIELD", help="Merge records that agree on these fields.")
@click.option("--domain", metavar="NAME", help="Name the view's fields by this domain.")
@options.declaring
def view(name: str, sources: tuple[str, ...], **keys: Any) -> None:
    """Put several sources under one name, or change the view of that name.

    Shows which source supplies which field. With --fields or --schema, the view has just those fields, and
    any that a source's pages show and its rule lacks is added to the rule.

    \b
      xqmid sources view books shop library --key title --key author
      xqmid sources view offers shop library --fields 'title, price:money'
    """
    from xqmid.authoring.views import declare_view
    from xqmid.cli.field_table import tabulate_supplies
    from xqmid.database.views.supply import list_supplies

    workspace = Workspace.find()
    notes = declare_view(workspace, name, sources, **keys)
    table = tabulate_supplies(list_supplies(workspace, workspace.settings.views[name]), sources)
    for line in (
        f'Wrote view {name} to {os.path.relpath(workspace.file)}; query it as doc("{name}")',
        *table,
        *notes,
    ):
        click.echo(line, err=True)


@command.command()
@click.argument("old")
@click.argument("new")
def rename(old: str, new: str) -> None:
    """Give a source or view another name. Its rule, schema and history follow, as do the views it is in.

    \b
      xqmid sources rename news headlines
    """
    from xqmid.authoring.renaming import rename_source

    notes = rename_source(Workspace.find(), old, new)
    click.echo("\n".join([f'Renamed {old}; query it as doc("{new}")', *notes]), err=True)


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Take a source or view out of xqmid.toml. Its rule and schema stay.

    \b
      xqmid sources remove news
    """
    Workspace.find().remove(name)
    click.echo(f"Removed {name}; any rule and schema of that name were kept", err=True)


@command.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
def refresh(names: tuple[str, ...]) -> None:
    """Read sources again, however fresh the cache is: by default, all that need no parameter.

    \b
      xqmid sources refresh shop
    """
    with _database() as database, source_bars() as progress:
        documents = database.refresh(names, progress=progress)
    for document in documents:
        click.echo(document.summary())
        for failure in document.report.failures:
            click.echo(f"xqmid: {failure}", err=True)
    sys.exit(any(document.report.failures for document in documents))


def _database() -> Database:
    return Database(Workspace.find().folder)
