"""Writes commands.md from the commands' own help: `python -m docs.commands`."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import click

from xqmid.cli import main

PAGE = Path(__file__).with_suffix(".md")
WIDTH = 100
OPENING = """\
<!-- Written by `python -m docs.commands`. Change the commands' help, not this file. -->
# Commands

PAGE is a file, a URL, or `-` for standard input. Data goes to standard output, and all else to standard
error. The examples are for the checkout, which is a [workspace](workspace.md).

| Exit status | Meaning |
| --- | --- |
| 0 | success |
| 1 | a failure, told in one message |
| 2 | a wrong argument |
| 3 | `query --partial` gave a part; `check` found drift; `repair` only wrote a proposal |
| 4 | `check` could not read a source |
| 130, 141 | interrupted; the reader closed the pipe |
"""


def below(parent: click.Context) -> Iterator[click.Context]:
    """A context for each command under the parent's, in the order of the help."""
    if isinstance(group := parent.command, click.Group):
        for name in group.list_commands(parent):
            command = group.get_command(parent, name)
            assert command is not None
            context = click.Context(command, parent, name)
            yield context
            yield from below(context)


def contexts() -> list[click.Context]:
    return list(below(click.Context(main, info_name="xqmid", terminal_width=WIDTH, **main.context_settings)))


def _row(context: click.Context) -> str:
    summary = inspect.cleandoc(context.command.help or "").partition("\n")[0]
    return f"| [`{context.info_name}`](#xqmid-{context.info_name}) | {summary} |"


def _section(context: click.Context) -> str:
    return f"## {context.command_path}\n\n```text\n{context.get_help()}\n```\n"


def text() -> str:
    """The whole page."""
    rows = [_row(each) for each in contexts() if each.parent and each.parent.command is main]
    table = "\n".join(["| Command | Does |", "| --- | --- |", *rows, ""])
    return "\n".join([OPENING, table, *map(_section, contexts())])


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
