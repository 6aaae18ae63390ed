"""Where a source's pages are: its URL templates filled in, its globs expanded, its saved links found."""

import glob
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, TypeAlias
from urllib.parse import quote, unquote, unquote_plus, urldefrag

from xqmid.database.settings import COUNTER, PARAMETER, Source, is_url
from xqmid.database.snapshot import ReadReport, digest
from xqmid.database.workspace import stamp
from xqmid.errors import PageError, UsageError
from xqmid.files import natural_order

if TYPE_CHECKING:
    from xqmid.fetch import Request

Place: TypeAlias = "Path | Request"
#: Enough of a hash to tell folders apart.
_FOLDER_DIGITS = 8


def starts(source: Source, values: Mapping[str, str], folder: Path, report: ReadReport) -> list[Place]:
    """The source's own pages, in order and each once. Raises `PageError` for a glob that matches nothing."""
    for name in re.findall(r"\$\{(\w+)\}", repr((source.pages, source.form, source.headers, source.proxy))):
        report.watch(os.environ.get, name)
    if source.cookies:
        report.watch(stamp, str(folder / _expanded(source.cookies)))
    places: list[Place] = []
    for page in source.pages:
        if is_url(page):
            places.append(_request(source, page, values, folder))
        else:
            places += _files(_expanded(page), folder, report)
    return list({identify_place(place): place for place in places}.values())


def expand_counters(
    source: Source, values: Mapping[str, str], folder: Path
) -> "dict[str, Callable[[], Iterator[Request]]]":
    """The pages after each of the source's that has a counter such as `{1..}`, by its identity."""

    def later(page: str, counter: re.Match[str]) -> "Iterator[Request]":
        first, step = int(counter[1]), int(counter[3] or 1)
        numbers = range(first + step, int(counter[2]) + 1, step) if counter[2] else count(first + step, step)
        return (
            _request(
                source, page, values, folder, str(each).zfill(len(counter[1]) * counter[1].startswith("0"))
            )
            for each in numbers
        )

    return {
        identify_place(_request(source, page, values, folder)): partial(later, page, counter)
        for page in filter(is_url, source.pages)
        if (counter := COUNTER.search(" ".join([page, *source.form.values()])))
    }


def match_parameters(source: Source, url: str) -> dict[str, str] | None:
    """The parameters' values, if `url` is one of the source's URL templates filled in."""
    for template in source.pages:
        parts = PARAMETER.split(template)
        found = re.fullmatch("([^/?&#{}]+)".join(map(re.escape, parts[::2])), url)
        if found and found.groups():
            with suppress(LookupError):
                values = (unquote_plus(value, source.sends_in) for value in found.groups())
                return dict(zip(parts[1::2], values, strict=True))
    return None


def identify_place(place: Place) -> str:
    """A key that is equal for two places that hold the same page."""
    if isinstance(place, Path):
        return os.path.realpath(place)
    return urldefrag(place.url).url + (f"#{digest(place.form)}" if place.form else "")


def public_url(path: PurePath, folder: PurePath) -> str:
    """Stands for a saved page's URL before those who are not to know this machine's folders."""
    if path.is_relative_to(folder):
        parts = ["workspace", *path.relative_to(folder).parts]
    else:
        parts = ["elsewhere", digest(str(path.parent))[:_FOLDER_DIGITS], path.name]
    return "file:///" + quote(os.fsencode("/".join(parts)))


def find_saved_file(link: str, page: Path, base: str, report: ReadReport) -> Path | None:
    """The file that a link in a saved page stands for, if there is one in the page's own folder."""
    link, folder = unquote(link.partition("#")[0]), unquote(base.partition("?")[0].rpartition("/")[0]) + "/"
    if not link.startswith(folder) or "\0" in link:
        return None
    # A query string stays part of the name, as wget saves it: list.php is not list.php?page=2.
    path = page.parent / link.removeprefix(folder).lstrip("/")
    inside = Path(os.path.realpath(path)).is_relative_to(os.path.realpath(page.parent))
    return path if inside and report.watch(stamp, str(path)) and path.is_file() else None


def _expanded(path: str) -> str:
    return os.path.expanduser(path)  # noqa: PTH111  Unlike a Path, this leaves an unknown user's ~ as it is.


def _files(pattern: str, folder: Path, report: ReadReport) -> list[Path]:
    path = Path(os.path.normpath(folder / pattern))
    if not re.search(r"[*?\[]", pattern) or path.exists():
        return [path]
    if matches := report.watch(_matches, (pattern, folder)):
        return [Path(os.path.normpath(folder / match)) for match in matches]
    raise PageError(f"no file matches {pattern}; correct pages in xqmid.toml")


def _matches(where: tuple[str, Path]) -> list[str]:
    pattern, folder = where
    found = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207  The pattern may be absolute.
    return sorted((match for match in found if (folder / match).is_file()), key=natural_order)


def _request(
    source: Source, template: str, values: Mapping[str, str], folder: Path, number: str = ""
) -> "Request":
    from xqmid.fetch import Request, escape_references
    from xqmid.fetch.urls import as_sent

    def fill(text: str, escape: Callable[[str], str]) -> str:
        text = COUNTER.sub(lambda counter: number or counter[1], text)
        return PARAMETER.sub(lambda name: escape(values[name[1]]), text)

    url = fill(template, lambda value: quote(as_sent(value, source.sends_in), safe=""))
    if _climbs(url) > _climbs(template):
        raise UsageError("a parameter in a URL's path cannot be . or ..")
    given = {"lifetime": source.lifetime, "timeout": source.timeout}
    return Request(
        url,
        method="POST" if source.form else "GET",
        form=tuple((name, fill(text, escape_references)) for name, text in source.form.items()),
        form_encoding=source.sends_in,
        headers=tuple(source.headers.items()),
        cookies=folder / _expanded(source.cookies) if source.cookies else None,
        proxy=source.proxy,
        secrets=tuple(source.secrets.items()),
        render=source.render,
        robots=source.robots,
        delay=source.delay,
        **{name: value for name, value in given.items() if value is not None},  # type: ignore[arg-type]
    )


def _climbs(url: str) -> int:
    return sum(segment in (".", "..") for segment in url.partition("?")[0].split("/"))
