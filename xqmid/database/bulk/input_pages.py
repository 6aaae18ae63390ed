"""From a run's inputs to pages."""

import sys
from collections.abc import Iterator

from xqmid import limits
from xqmid.database.bulk.inputs import URL, Archive, FailedInput, File, Inputs, Slice
from xqmid.database.bulk.job import Settings
from xqmid.errors import PageError, XqmidError
from xqmid.fetch import Fetcher
from xqmid.fetch.archives import Capture, Stretch, is_archive
from xqmid.fetch.content import Content
from xqmid.fetch.loading import load, read_content
from xqmid.page import Page


def load_input(name: str, settings: Settings, fetcher: Fetcher | None = None) -> Page | FailedInput:
    """The page at a URL, in a pipe or on standard input."""
    try:
        page = load(
            sys.stdin.buffer.read(limits.PAGE_BYTES + 1) if name == "-" else name,
            settings.url,
            settings.encoding,
            tidier=settings.tidier,
            render=settings.render,
            robots=settings.robots,
            fetcher=fetcher,
        )
    except XqmidError as error:
        return FailedInput(str(error))
    if is_archive(page.data):
        return FailedInput(
            f"{page.name} is a WARC archive, which is read only from a file; save it, and name that"
        )
    return page


def read_pipes(inputs: Inputs, settings: Settings) -> None:
    """Puts in `inputs` the pages that a second reading would not give, so that their content is known."""
    for index, item in enumerate(inputs.items):
        if isinstance(item, str) and not URL.match(item):
            inputs.items[index] = load_input(item, settings)


def open_stretch(piece: Slice, settings: Settings) -> Stretch:
    """The slice's pages."""
    archive = piece.archive
    return Stretch(
        archive.path, archive.name, piece.start, piece.stop, exact=piece.exact, sites=settings.sites
    )


def read_page(item: File | Capture | Page | FailedInput, settings: Settings) -> Page:
    """The item as a page. Raises `PageError` or `LimitError`."""
    match item:
        case Page():
            return item
        case FailedInput(message):
            raise PageError(message)
        case Capture(fault=fault) if fault:
            raise PageError(fault)
        case Capture():
            content = Content(
                item.data, item.url, item.name, "", settings.encoding or item.charset, item.fetched
            )
        case File():
            content = read_content(item.path, item.name, settings.url, settings.encoding)
    return content.page(settings.tidier)


def read_first_pages(inputs: Inputs, count: int, settings: Settings, fetcher: Fetcher) -> list[Page]:
    """Up to `count` readable pages. They take their places in `inputs`, so none is fetched twice.

    Raises `PageError` if there are only unreadable ones.
    """

    failures = []

    def tried() -> Iterator[Page | FailedInput]:
        for index, item in enumerate(inputs.items):
            if isinstance(item, Archive):
                for capture in open_stretch(Slice(item, 0, item.size, exact=True), settings):
                    yield _tried(capture, settings)
            else:
                item = load_input(item, settings, fetcher) if isinstance(item, str) else item
                inputs.items[index] = kept = _tried(item, settings)
                yield kept

    pages = []
    for each in tried():
        if isinstance(each, FailedInput):
            failures.append(each.message)
            continue
        pages.append(each)
        if len(pages) == count:
            break
    if failures and not pages:
        others = f" (and {len(failures) - 1} more failed)" * (len(failures) > 1)
        raise PageError(failures[0] + others)
    return pages


def _tried(item: File | Capture | Page | FailedInput, settings: Settings) -> Page | FailedInput:
    try:
        return read_page(item, settings)
    except XqmidError as error:
        return FailedInput(str(error))
