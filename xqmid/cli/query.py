"""xqmid query: XQuery across the workspace's sources."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from xqmid.cli import options
from xqmid.cli.progress import source_bars
from xqmid.engine.workers import EVALUATION, start_early
from xqmid.errors import UsageError
from xqmid.files import write_atomically
from xqmid.rule.exporting import format_of

if TYPE_CHECKING:
    from xqmid.database import Answer
    from xqmid.database.workspace import Workspace

#: The exit status of a result that lacks what some source should have given.
PARTIAL = 3
# The command prints the notes itself, after the result.
logging.getLogger("xqmid.notes").addHandler(logging.NullHandler())


@click.command()
@click.argument("text", required=False)
@click.option(
    "-f", "--file", metavar="FILE", help="Read the query from a file, or from - for standard input."
)
@click.option("--run", metavar="NAME", help="Run the stored query queries/NAME.xq.")
@click.option("--var", multiple=True, metavar="NAME=VALUE", help="Bind $NAME. Repeat a name for a sequence.")
@click.option("--context", metavar="SOURCE", help="The source or view that / stands for.")
@options.output_format
@options.output
@click.option("--indent/--no-indent", default=None, help="Indent XML.  [default: on a terminal]")
@click.option("--strict", is_flag=True, help="Ignore the XSDs: every field is untyped, as in plain Saxon.")
@click.option("--partial", is_flag=True, help="If a source fails, give the rest, and exit with status 3.")
@options.refresh
@options.offline
@click.option(
    "--timeout", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="Limit the running time."
)
@click.option("--explain", is_flag=True, help="Also show sources, pages, cache hits, rewrites and times.")
def command(
    text: str | None,
    file: str | None,
    run: str | None,
    var: tuple[str, ...],
    output_format: str,
    output: Path | None,
    indent: bool | None,
    explain: bool,
    **terms: Any,
) -> None:
    """Answer an XQuery across the workspace's sources.

    Each source or view is doc("NAME"), and doc("xqmid:catalogue") lists them.

    \b
      xqmid query 'doc("shop")/*/*[price < $most]/title' --var most=20
    """
    if "xqmid.database.database" not in sys.modules:
        start_early(EVALUATION)
    from xqmid.database import Database
    from xqmid.database.workspace import Workspace

    variables: dict[str, list[str]] = {}
    for each in var:
        [(name, value)] = options.pairs("--var", [each]).items()
        variables.setdefault(name, []).append(value)
    output_format = options.choose_format(output_format, output)
    as_xml = output_format == "xml"
    indent = as_xml and (sys.stdout.isatty() and not output if indent is None else indent)
    with Database(Workspace.find().folder) as database, source_bars() as progress:
        answer = database.query(
            _text(database.workspace, text, file, run),
            variables,
            serialization={"indent": "yes"} if indent else None,
            itemized=not as_xml,
            progress=progress,
            **terms,
        )
    if output:
        _save(answer, output, output_format)
    elif not as_xml:
        from xqmid.database.queries.output import write

        write(answer, output_format, sys.stdout.buffer)
    elif answer:
        sys.stdout.buffer.write(answer.encode() + b"\n" * (not answer.endswith("\n")))
    sys.stdout.buffer.flush()
    options.print_notes(answer.notes)
    for failure in answer.failures:
        click.echo(f"xqmid: partial result: {failure}", err=True)
    if explain:
        click.echo(answer.explanation, err=True)
    sys.exit(PARTIAL if answer.partial else 0)


def _save(answer: "Answer", path: Path, format: str) -> None:
    is_plain = format == "xml" != format_of(path)
    if answer.partial and path.exists() and path.stat().st_size:
        click.echo(f"xqmid: {path} is left as it was, since sources failed; see {path}.partial", err=True)
        path = path.with_name(f"{path.name}.partial")
    if is_plain:
        write_atomically(path.resolve(), answer + "\n" * (answer[-1:] not in "\n"))
    else:
        answer.save(path, format)


def _text(workspace: "Workspace", text: str | None, file: str | None, run: str | None) -> str:
    from xqmid.database.workspace import decode_text, read_text

    match text, file, run:
        case ("-", None, None) | (None, "-", None):
            return decode_text(sys.stdin.buffer.read(), "standard input")
        case str(), None, None if text.endswith((".xq", ".xqy", ".xquery")) and Path(text).is_file():
            raise UsageError(f"{text} is a file; to run it, write: xqmid query -f {text}")
        case str(), None, None:
            return text
        case None, str(), None:
            return read_text(Path(file))
        case None, None, str():
            return workspace.stored_query(run)
    raise UsageError("give one query: as TEXT, with -f FILE, or with --run NAME")
