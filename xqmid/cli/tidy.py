"""xqmid tidy"""

import sys
from typing import Any

import click

from xqmid.cli import options


@click.command("tidy")
@click.argument("page")
@click.option("--report", is_flag=True, help="List the faults that HTML Tidy finds in the markup instead.")
@options.reading
def command(page: str, report: bool, **reading: Any) -> None:
    """Write a page as the XHTML that rules read.

    \b
      xqmid tidy samples/hanbit/index.html > hanbit.xhtml
      xqmid tidy --report samples/news/index.html
    """
    [loaded] = options.load_pages([page], **reading)
    if report:
        lines = [f"{loaded.name}:{line}:{column}: {message}" for line, column, message in loaded.faults()]
        click.echo(f"{loaded.name}: {len(lines)} markup faults", err=True)
    else:
        lines = [loaded.xhtml]
    # XML with no declaration is UTF-8, whatever the terminal's encoding.
    sys.stdout.buffer.writelines(f"{line}\n".encode(errors="replace") for line in lines)
    sys.stdout.buffer.flush()
