"""xqmid export: the workspace as files for XML tools."""

import click

from xqmid.cli import options
from xqmid.database import Database
from xqmid.database.workspace import Workspace
from xqmid.export import SERVER, export


@click.command()
@click.argument("target")
@click.option("--data", is_flag=True, help="Read the sources and views, and include their XML.")
@click.option(
    "--server", default=SERVER, show_default=True, metavar="URL", help="Where other sources are read from."
)
def command(target: str, data: bool, server: str) -> None:
    """Pack the workspace for tools with no Python.

    Writes the rules, the schemas, an OASIS catalog and an XQuery library.

    TARGET is a folder, or a file that ends in .zip, .tar.gz or .tgz.

    \b
      xqmid export books.zip --data
    """
    with Database(Workspace.find().folder) as database:
        notes = export(database, target, data=data, server=server)
    options.print_notes(notes)
    click.echo(f"xqmid: wrote {target}", err=True)
