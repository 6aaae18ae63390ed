"""From whatever names a page to the page."""

import re
from collections.abc import Iterable
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from xqmid import limits
from xqmid.errors import LimitError, PageError, UsageError
from xqmid.fetch.content import Content
from xqmid.fetch.fetcher import Fetcher
from xqmid.fetch.request import Request
from xqmid.files import path_of

if TYPE_CHECKING:
    from xqmid.page import Page

#: A page, or what `load` makes one of.
PageSource: TypeAlias = "Page | str | PathLike[str] | bytes"

_SCHEME = re.compile(r"\s*([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_MARKUP = re.compile(r"<[A-Za-z!?/]")
_BARE_HOST = re.compile(r"www\.|localhost[:/]|([\w-]+\.)+\w+[:/]")


def load(
    source: str | PathLike[str] | bytes,
    url: str | None = None,
    encoding: str | None = None,
    *,
    tidier: str = "html5",
    render: bool = False,
    robots: bool = True,
    fetcher: Fetcher | None = None,
) -> "Page":
    """Reads a page from a URL, a file or bytes. Only a URL touches the network.

    `url` says what the page's links are relative to, and `encoding` acts as an HTTP charset. `render` runs
    the scripts of a page at a URL. Pass a `fetcher` to pace and cache several loads together.
    """
    from xqmid.page import parse

    scheme = _SCHEME.match(source) if isinstance(source, str) else None
    if scheme and scheme[1].lower() != "file":
        with nullcontext(fetcher) if fetcher else Fetcher() as used:
            reply = used.fetch(Request(scheme.string, render=render, robots=robots))
        return reply.page(url=url, encoding=encoding, tidier=tidier)
    if render:
        raise UsageError(
            "only a page at a URL can be rendered; serve the file, as with `python -m http.server`"
        )
    if isinstance(source, bytes | bytearray | memoryview):
        return parse(bytes(source), url=url, encoding=encoding, tidier=tidier)
    if not isinstance(source, str | PathLike):
        raise UsageError(f"a page is loaded from a URL, a path or bytes, not from {type(source).__name__}")
    path = path_of(scheme.string) if scheme else Path(source)
    return read_content(path, str(path), url, encoding).page(tidier)


def as_page(source: PageSource) -> "Page":
    """The page itself, or else the one that `load` reads."""
    from xqmid.page import Page

    return source if isinstance(source, Page) else load(source)


def as_pages(sources: "PageSource | Iterable[PageSource]") -> "list[Page]":
    """The same for one page or several. Those at URLs are paced together."""
    from xqmid.page import Page

    several = (
        [sources] if isinstance(sources, str | bytes) or not isinstance(sources, Iterable) else [*sources]
    )
    has_urls = any(isinstance(each, str) and _SCHEME.match(each) for each in several)
    with Fetcher() if has_urls else nullcontext() as fetcher:
        return [each if isinstance(each, Page) else load(each, fetcher=fetcher) for each in several]


def read_content(path: Path, name: str, url: str | None, encoding: str | None) -> Content:
    """A saved page, whose URL is by default its file's. Raises as `read_file` does."""
    return Content(read_file(path), url or path.absolute().as_uri(), name, path.suffix.lower(), encoding)


def read_file(path: Path) -> bytes:
    """The content of a saved page. Raises `PageError`, or `LimitError` if it is too large."""
    try:
        with path.open("rb") as file:
            # A pipe or a device has no size to go by.
            large = path.stat().st_size > limits.PAGE_BYTES
            data = b"" if large else file.read(limits.PAGE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise PageError(_why_unread(path, error)) from error
    if large or len(data) > limits.PAGE_BYTES:
        raise LimitError(f"{path}: larger than the limit of {limits.PAGE_BYTES / 2**20:g} MiB for a page")
    return data


def _why_unread(path: Path, error: Exception) -> str:
    name = str(path)
    if _MARKUP.search(name):
        return (
            f"{name.strip()[:40]!r} looks like HTML, not a path or URL; pass it as bytes: load(text.encode())"
        )
    if isinstance(error, IsADirectoryError):
        return f"{name}: is a folder; name the pages in it, as in {path / '*.html'}"
    if isinstance(error, FileNotFoundError):
        advice = f"for a URL, write https://{name}" if _BARE_HOST.match(name) else "check the path"
        return f"{name}: no such file; {advice}"
    return f"{name[:200]}: cannot be read: {getattr(error, 'strerror', error)}"
