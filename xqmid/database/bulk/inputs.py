"""From PAGE arguments to the pieces of a run, in order. The same files always give the same pieces."""

import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from xqmid.errors import PageError
from xqmid.fetch.archives import HEAD, is_archive, looks_like_html
from xqmid.files import natural_order
from xqmid.page import Page

#: An archive is cut every so many bytes: about a tenth of a second's work if it is gzipped.
SLICE_BYTES = 256 * 1024
_PAGE_NAME = re.compile(r"(?i)\.([xs]?html?|mht(ml)?|webarchive)(\.gz)?$")
_ARCHIVE_NAME = re.compile(r"(?i)\.(warc(\.\w+)?|wacz)$")
URL = re.compile(r"(?i)\s*[a-z][a-z0-9+.-]+://")


@dataclass(frozen=True, slots=True)
class File:
    """A saved page, which a worker reads for itself."""

    name: str
    #: What a relative name is relative to.
    folder: Path
    size: int
    modified: int

    @property
    def path(self) -> Path:
        return self.folder / self.name


@dataclass(frozen=True, slots=True)
class Archive(File):
    """A WARC file."""


@dataclass(frozen=True)
class Slice:
    """The records that start in a range of an archive's bytes."""

    archive: Archive
    start: int
    stop: int
    #: Whether a record is known to start at `start`.
    exact: bool


@dataclass(frozen=True)
class FailedInput:
    """An input that gave no page."""

    message: str


#: A `str` names what only this process can read, and only once: a URL, a pipe, or `-`.
Input: TypeAlias = File | str | Page | FailedInput
Piece: TypeAlias = File | Slice | Page | FailedInput


class Inputs:
    """What some arguments name. Raises `PageError` for a folder or glob that holds no page."""

    def __init__(self, arguments: Iterable[str]) -> None:
        self._folder = Path.cwd()
        #: Files in folders that are no pages.
        self.skipped = 0
        self.items: list[Input] = [item for argument in arguments for item in self._named(argument)]
        self.has_archive = any(isinstance(item, Archive) for item in self.items)

    def __iter__(self) -> Iterator[Piece | str]:
        for item in self.items:
            if isinstance(item, Archive):
                for start in range(0, item.size, SLICE_BYTES):
                    yield Slice(item, start, min(start + SLICE_BYTES, item.size), exact=start == 0)
            else:
                yield item

    def __len__(self) -> int:
        return sum(-(-item.size // SLICE_BYTES) if isinstance(item, Archive) else 1 for item in self.items)

    def _named(self, argument: str) -> list[Input]:
        if argument in ("-", "") or URL.match(argument):
            return [argument]
        if os.path.isdir(argument):  # noqa: PTH112  Unlike a Path, this takes any text.
            found, nothing = self._within(argument), f"{argument}: no HTML or WARC file in this folder"
        elif re.search(r"[*?\[]", argument) and not os.path.lexists(argument):
            found, nothing = self._matching(argument), f"no file matches {argument}"
        else:
            return [self._file(argument) or argument]
        if items := list(found):
            return items
        raise PageError(f"{nothing}; check the path")

    def _matching(self, pattern: str) -> Iterator[Input]:
        """As if a shell had expanded it. `**` has gone into the folders already."""
        matches = glob.glob(os.path.expanduser(pattern), recursive=True)  # noqa: PTH111, PTH207
        for match in _in_order(set(matches)):
            if not Path(match).is_dir():
                yield self._file(match) or match
            elif "**" not in pattern:
                yield from self._within(match)

    def _within(self, folder: str) -> Iterator[Input]:
        try:
            names = set(os.listdir(folder))  # noqa: PTH208
        except OSError as error:
            yield FailedInput(f"{folder}: cannot be read: {error.strerror}")
            return
        for name in _in_order(name for name in names if not name.startswith(".")):
            path = os.path.join(folder, name)  # noqa: PTH118
            if not os.path.isdir(path):  # noqa: PTH112
                if item := self._file(path, if_page=True):
                    yield item
                else:
                    self.skipped += 1
            elif Path(path).is_symlink() or _holds_parts_of_a_page(name, names):
                self.skipped += 1
            else:
                yield from self._within(path)

    def _file(self, name: str, *, if_page: bool = False) -> Input | None:
        """None for what is no plain file, and with `if_page` for what is not meant to be a page."""
        named_page = _PAGE_NAME.search(name)
        try:
            status = os.stat(name)  # noqa: PTH116
            # Under /dev/fd, each process sees files of its own.
            if not stat.S_ISREG(status.st_mode) or name.startswith(("/dev/fd/", "/dev/std", "/proc/")):
                return None
            head = b"" if named_page else _head(name)
        except (OSError, ValueError):
            # Reading it will tell what is wrong.
            return name if named_page or _ARCHIVE_NAME.search(name) else None
        if is_archive(head):
            return Archive(name, self._folder, status.st_size, status.st_mtime_ns)
        if _ARCHIVE_NAME.search(name):
            return FailedInput(f"{name} does not start with a WARC record; give a .warc or .warc.gz file")
        if if_page and not (named_page or looks_like_html(head)):
            return None
        return File(name, self._folder, status.st_size, status.st_mtime_ns)


def _head(name: str) -> bytes:
    with Path(name).open("rb") as file:
        return file.read(HEAD)


def _holds_parts_of_a_page(folder: str, beside: set[str]) -> bool:
    """A browser saves the frames and images of NAME.html in NAME_files."""
    page = folder.removesuffix("_files")
    return page != folder and bool({f"{page}.html", f"{page}.htm"} & beside)


def _in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=natural_order)
