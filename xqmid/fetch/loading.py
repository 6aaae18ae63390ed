"""From whatever names a page to the page."""

from os import PathLike
from pathlib import Path

from xqmid.page import Page, parse


def load(
    source: str | PathLike[str] | bytes,
    url: str | None = None,
    encoding: str | None = None,
    *,
    tidier: str = "html5",
) -> Page:
    """Reads a page from a file or from bytes."""
    if isinstance(source, bytes):
        return parse(source, url=url, encoding=encoding, tidier=tidier)
    path = Path(source)
    url = url or path.absolute().as_uri()
    return parse(path.read_bytes(), url=url, encoding=encoding, name=str(path), tidier=tidier)
