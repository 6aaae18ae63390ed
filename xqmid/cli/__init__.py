"""The command line. Command NAME is `command` in the module of that name, imported only when it runs."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module

import click

from xqmid.errors import UsageError, XqmidError

COMMANDS = (
    "extract",
    "inspect",
    "learn",
    "query",
    "sources",
    "changes",
    "search",
    "tables",
    "keywords",
    "tidy",
    "domain",
    "check",
    "repair",
    "reprint",
    "serve",
    "export",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"xqmid.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        if isinstance(raw := getattr(sys.stdout, "buffer", None), io.RawIOBase):
            # Under PYTHONUNBUFFERED, a write may take only a part of its data and raise nothing.
            buffered = open(raw.fileno(), "wb", closefd=False)  # noqa: SIM115
            sys.stdout = io.TextIOWrapper(
                buffered, sys.stdout.encoding, sys.stdout.errors, line_buffering=True
            )
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            # The reader, such as `head`, has all it wants.
            _discard_output()
            ctx.exit(141)
        except (XqmidError, OSError) as error:
            click.echo(f"xqmid: {error}", err=True)
            try:
                sys.stdout.flush()
            except OSError:
                _discard_output()
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except KeyboardInterrupt:
            ctx.exit(130)


def _discard_output() -> None:
    """Keeps Python from failing again, with a traceback, on what is left to write when it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="xqmid")
def main() -> None:
    """Make web sites one XML database.

    PAGE is a file, a URL, or - for standard input.
    """
    # Imports make many objects and no garbage, and looking for it would be a tenth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
