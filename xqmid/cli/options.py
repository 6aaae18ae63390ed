"""Flags that mean the same in every command, and the pages that PAGE arguments name."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

import click

from xqmid import limits
from xqmid.errors import UsageError
from xqmid.fetch.loading import load
from xqmid.page import Page

output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(["xml", "json", "jsonl", "csv", "table"]),
    default="xml",
    show_default=True,
    help="How to write the records.",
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
render = click.option("--render", is_flag=True, help="Run a URL's JavaScript in Chromium first.")


def reading(command: Any) -> Any:
    """Adds the flags that `load_pages` takes."""
    return url(encoding(tidier(render(command))))


def load_pages(names: Iterable[str], **reading: Any) -> Iterator[Page]:
    """Each file, URL or `-` in turn."""
    given = {key: value for key, value in reading.items() if value}
    for name in names:
        yield load(sys.stdin.buffer.read(limits.PAGE_BYTES + 1) if name == "-" else name, **given)


def pairs(flag: str, items: Iterable[str]) -> dict[str, str]:
    """The NAME=VALUE arguments of a repeatable flag."""
    found = {}
    for item in items:
        name, sign, value = item.partition("=")
        if not (name and sign):
            raise UsageError(f"{flag} takes NAME=VALUE, not {item!r}")
        found[name] = value
    return found
