"""Flags that mean the same in every command, and the pages that PAGE arguments name."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource
from click.decorators import FC

from xqmid import limits
from xqmid.errors import UsageError
from xqmid.rule.exporting import BINARY, FILE_TYPES, format_of, require

if TYPE_CHECKING:
    from xqmid.meaning.domain import Domain
    from xqmid.page import Page

RECORD_FORMATS = ("xml", "json", "jsonl", "csv", "table")


def formats(*names: str) -> Callable[[FC], FC]:
    """The option `--format`, whose default is the first of the names."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(names),
        default=names[0],
        show_default=True,
        help="How to write the result.",
    )


output_format = formats(*RECORD_FORMATS)
param = click.option(
    "--param", multiple=True, metavar="NAME=VALUE", help="A value of {NAME} that finds records."
)
refresh = click.option("--refresh", is_flag=True, help="Ask the sites again, however fresh the cache is.")
offline = click.option("--offline", is_flag=True, help="Use only the cache, however old it is.")
output = click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    callback=lambda context, option, path: None if path == Path("-") else path,
    metavar="FILE",
    help=f"Write to this file, in the format that its ending names: .{', .'.join(FILE_TYPES)}.",
)
url = click.option("--url", metavar="URL", help="What a saved page's links are relative to.")
encoding = click.option(
    "--encoding", metavar="LABEL", help="Read pages in this encoding, whatever they declare."
)
tidier = click.option(
    "--tidier",
    type=click.Choice(["html5", "tidy"]),
    help="What makes the XHTML: a browser's parser (the default) or HTML Tidy.",
)
render = click.option("--render/--no-render", default=None, help="Run a URL's JavaScript in Chromium first.")
totals = click.option(
    "--totals/--no-totals", default=None, help='Keep the totals of a table, as records with role="total".'
)
robots = click.option("--robots/--no-robots", default=None, help="Obey a site's robots.txt, as by default.")


#: Endings that promise a format other than XML, which any unknown ending gets.
_UNWRITTEN = (".tsv", ".xls", ".ods", ".db", ".sqlite3", ".ndjson", ".arrow", ".feather")


def choose_format(output_format: str, output: Path | None) -> str:
    """What `--format` says, or else the ending of `--output`. Refuses now what would fail after the work."""
    if output is None:
        return output_format
    if not output.parent.is_dir():
        raise UsageError(f"--output {output}: there is no folder {output.parent}; make it first")
    if output.exists() and not output.is_file():
        raise UsageError(f"--output {output} is no plain file; name one, or leave the option out and use >")
    named = format_of(output)
    if click.get_current_context().get_parameter_source("output_format") is ParameterSource.DEFAULT:
        if output.suffix.lower() in _UNWRITTEN:
            endings = ", ".join(f".{each}" for each in FILE_TYPES)
            raise UsageError(f"xqmid writes no {output.suffix} files; end the name in one of {endings}")
        output_format = named or output_format
    elif named in BINARY:
        raise UsageError(f"--format {output_format} cannot go into a .{named} file; leave --format out")
    if output_format == "parquet":
        require("pyarrow.parquet")
    return output_format


def reading(command: Any) -> Any:
    """Adds the flags that `load_pages` takes."""
    return url(encoding(tidier(render(robots(command)))))


def load_pages(names: Iterable[str], **reading: Any) -> "Iterator[Page]":
    """Each file, URL or `-` in turn."""
    from xqmid.fetch.loading import load

    given = {key: value for key, value in reading.items() if value not in (None, "")}
    for name in names:
        yield load(sys.stdin.buffer.read(limits.PAGE_BYTES + 1) if name == "-" else name, **given)


def print_notes(notes: Iterable[str]) -> None:
    """Writes each note to standard error."""
    for note in notes:
        click.echo(f"xqmid: note: {note}", err=True)


def pairs(flag: str, items: Iterable[str]) -> dict[str, str]:
    """The NAME=VALUE arguments of a repeatable flag."""
    found = {}
    for item in items:
        name, sign, value = item.partition("=")
        if not (name and sign):
            raise UsageError(f"{flag} takes NAME=VALUE, not {item!r}")
        found[name] = value
    return found


def declaring(command: Any) -> Any:
    """Adds the flags that say which fields the records are to have."""
    fields = click.option(
        "--fields",
        metavar="LIST",
        multiple=True,
        help="Give just these fields, such as 'title, price:money'.",
    )
    return fields(click.option("--schema", metavar="FILE", help="Give the shape of this XSD.")(command))


def steering(command: Any) -> Any:
    """Adds the flags that steer learning. `steered` turns their values into arguments of `xqmid.learn`."""
    flags = [
        declaring,
        click.option(
            "--field",
            "pins",
            multiple=True,
            metavar="NAME[:TYPE]=SELECTOR",
            help="Add or correct one field, by CSS or XPath within the record. ' =~ REGEX' may follow.",
        ),
        click.option(
            "--region", metavar="WHICH", help="A number from `xqmid inspect`, an XPath or a CSS selector."
        ),
        click.option("--table", type=click.IntRange(0), metavar="N", help="A number from `xqmid tables`."),
        totals,
        click.option(
            "--example",
            "examples",
            multiple=True,
            metavar="NAME=VALUE",
            help="Find and name a field by a value. Repeat it to give several.",
        ),
        click.option("--rename", multiple=True, metavar="OLD=NEW", help="Give a field another name."),
        click.option("--drop", multiple=True, metavar="NAME", help="Leave a field out."),
        click.option(
            "--kind",
            type=click.Choice(["auto", "list", "table", "detail"]),
            help="Many records a page, a table's, or one.",
        ),
        click.option(
            "--domain", metavar="NAME", help="Name fields by what is known of a subject, such as film."
        ),
        click.option("--namespace", metavar="URI", help="Put the output in this XML namespace."),
    ]
    for flag in reversed(flags):
        command = flag(command)
    return command


def steered(flags: dict[str, Any]) -> dict[str, Any]:
    """Takes the steering flags out of `flags`, and gives those that were set."""
    region = flags.pop("region")
    examples: dict[str, list[str]] = {}
    for item in flags.pop("examples"):
        [(name, value)] = pairs("--example", [item]).items()
        examples.setdefault(name, []).append(value)
    taken = {
        "region": int(region) if region and region.isdecimal() else region,
        "examples": {name: values if values[1:] else values[0] for name, values in examples.items()},
        **{key: flags.pop(key) for key in ("fields", "schema", "pins")},
        "rename": pairs("--rename", flags.pop("rename")),
        **{key: flags.pop(key) for key in ("table", "totals", "drop", "kind", "domain", "namespace")},
    }
    return {key: value for key, value in taken.items() if value not in (None, {}, ())}


def domain_named(name: str | None) -> "Domain | None":
    """The workspace's domain of that name, or the shipped one, or the one in that file."""
    if not name:
        return None
    from xqmid.database.workspace import Workspace
    from xqmid.meaning.domain import Domain

    return Domain.load(name, Workspace.find().folder)
