"""xqmid inspect"""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from xqmid.cli import options
from xqmid.errors import UsageError
from xqmid.files import write_atomically

if TYPE_CHECKING:
    from xqmid.learning.overview import Choice

_FIRST_RECORDS = 3
_LINE = 160


@click.command("inspect")
@click.argument("pages", metavar="PAGE...", nargs=-1, required=True)
@click.option("--top", type=click.IntRange(1), default=5, show_default=True, help="How many regions to show.")
@click.option("--domain", metavar="NAME", help="Name fields by what is known of a subject, such as film.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, allow_dash=True),
    metavar="FILE",
    help="Also write the page with its regions highlighted, for a browser. With -, write only that.",
)
@options.reading
def command(pages: tuple[str, ...], top: int, domain: str | None, html: str | None, **reading: Any) -> None:
    """List the regions where records repeat, best first.

    For the best one, shows each field's role, type, fill and values, and why it has its name.

    Give a region's number to `learn` or `extract` as --region. Where they would take each page for one
    record, that reading comes first.

    \b
    xqmid inspect samples/shop/page1.html
    xqmid inspect samples/shop/page1.html --html regions.html
    """
    from xqmid.learning.highlight import render_standalone
    from xqmid.learning.overview import overview

    if html and html != "-" and os.path.realpath(html) in map(os.path.realpath, pages):
        raise UsageError(f"--html would overwrite the page {html}; name another file")
    loaded = list(options.load_pages(pages, **reading))
    found = overview(loaded, options.domain_named(domain), top, elsewhere=bool(html))
    if html == "-":
        sys.stdout.buffer.write(render_standalone(found).encode())
        return
    if html:
        write_atomically(Path(html), render_standalone(found))
    for choice in found.choices:
        _describe(choice, reasons=choice is found.choices[0])
    for doubt in found.doubts:
        click.echo(f"Check: {doubt}", err=True)
    if found.refusal:
        click.echo(f"Left to itself, learn would write no rule: {found.refusal}", err=True)
    if html:
        click.echo(f"Wrote {html}.", err=True)


def _describe(choice: "Choice", *, reasons: bool) -> None:
    from xqmid.cli.field_table import tabulate_fields
    from xqmid.learning.overview import summarize_fields

    pattern = choice.pattern
    _say(f"{choice.title}: {choice.summary}")
    if pattern.kind == "detail":
        _say("  learn takes each page for a detail page; for a list below, give its number as --region")
    else:
        _say(f"  {choice.place}" if choice.place else f"  at {pattern.records}")
    if reasons:
        for line in tabulate_fields(summarize_fields(pattern, choice.results), reasons=True):
            _say(line)
    else:
        _say("  fields: " + ", ".join(field.name for field in pattern.fields))
    for number, sample in enumerate(choice.samples(_FIRST_RECORDS), 1):
        _say(f"  {number}. {sample}")
    _say("")


def _say(line: str) -> None:
    line = "".join(each if each.isprintable() else " " for each in line)
    sys.stdout.buffer.write((line if len(line) <= _LINE else line[: _LINE - 1] + "…").encode() + b"\n")
