"""Writes commands.md from the commands' own help: `python -m docs.commands`."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

import click

from xqmid.cli import main, options
from xqmid.cli.sources import source_flags

PAGE = Path(__file__).with_suffix(".md")
WIDTH = 110
#: Options that several commands take together. They are listed once, at the end.
SHARED = {"Steering": options.steering, "Source": source_flags, "Page": options.reading}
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
| 4 | `check` could not read a source; `changes --exit-code` found changes |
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


def _section(context: click.Context) -> str:
    command, formatter = context.command, context.make_formatter()
    own = [each for each in command.params if isinstance(each, click.Option)]
    names = {each.name for each in own}
    links = []
    for title, group in _groups().items():
        if (shared := {each.name for each in group}) <= names:
            own = [each for each in own if each.name not in shared]
            links.append(f"[{title.lower()}](#{title.lower()}-options)")
    arguments = [each for each in command.collect_usage_pieces(context) if each != "[OPTIONS]"]
    formatter.write_usage(context.command_path, " ".join(arguments))
    command.format_help_text(context, formatter)
    also = f"\nShared options: {', '.join(links)}.\n" if links else ""
    return f"## {context.command_path}\n\n{_block(formatter, own, context)}{also}"


def _groups() -> dict[str, list[click.Option]]:
    """The options of each shared group, less those of the groups after it."""
    groups: dict[str, list[click.Option]] = {}
    for title, add in reversed(SHARED.items()):
        listed = {each.name for group in groups.values() for each in group}
        groups[title] = [
            each for each in click.command()(add(lambda: None)).params if each.name not in listed
        ]
    return groups


def _block(formatter: click.HelpFormatter, own: list[click.Option], context: click.Context) -> str:
    if own:
        formatter.write_paragraph()
        with formatter.indentation():
            formatter.write_dl([record for each in own if (record := each.get_help_record(context))])
    return f"```text\n{formatter.getvalue().rstrip()}\n```\n"


def text() -> str:
    """The whole page."""
    names = [each.info_name for each in contexts() if each.parent and each.parent.command is main]
    listed = ", ".join(f"[{name}](#xqmid-{name})" for name in names)
    index = textwrap.fill(f"The commands are {listed}.", WIDTH, break_on_hyphens=False) + "\n"
    root = contexts()[0].find_root()
    shared = [
        f"## {title} options\n\n{_block(root.make_formatter(), group, root)}"
        for title, group in _groups().items()
    ]
    return "\n".join([OPENING, index, *map(_section, contexts()), *shared])


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
