"""The disk cache. An entry is one file, replaced in one step, so processes share it without locks."""

import hashlib
import json
import logging
import os
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from xqmid.fetch.request import Reply, Request

VERSION = 1
#: Past this size, the entries written longest ago are removed.
CACHE_BYTES = 2 * 1024**3
#: A draft this many seconds old was left by a process that died while writing.
_ABANDONED = 3600
#: The entries of release 0.1.0 lack the last two.
_STORED = ("url", "content_type", "charset", "fetched", "private", "etag", "last_modified", "link", "total")


def cache_folder() -> Path:
    """$XQMID_CACHE, or else xqmid's folder in the user's cache directory."""
    if chosen := os.environ.get("XQMID_CACHE"):
        return Path(chosen).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("xqmid")


class Entries:
    """A folder of files, each a line of JSON and then its content. Only the owner may read them."""

    def __init__(self, folder: Path, version: object) -> None:
        self.folder, self._version = folder, version
        #: Bytes that may be written before the folder's size is looked at again.
        self._room = 0

    def read(self, name: str, **wanted: object) -> tuple[dict[str, Any], bytes] | None:
        """The head and content. None if the entry is missing, damaged, of another version or not `wanted`."""
        with suppress(OSError, ValueError, LookupError, TypeError), (self.folder / name).open("rb") as file:
            head = json.loads(file.readline())
            if all(head[key] == value for key, value in {"version": self._version, **wanted}.items()):
                content = file.read()
                return (head, content) if head["digest"] == hashlib.sha256(content).hexdigest() else None
        return None

    def write(self, name: str, head: Mapping[str, object], content: bytes) -> None:
        """Raises `OSError`. It does not wait for the disk, since `read` notices a damaged entry."""
        head = {"version": self._version, "digest": hashlib.sha256(content).hexdigest(), **head}
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=self.folder, suffix=".tmp")
        try:
            with os.fdopen(handle, "wb") as file:
                file.writelines([json.dumps(head).encode(), b"\n", content])
            Path(draft).replace(self.folder / name)
        finally:
            Path(draft).unlink(missing_ok=True)
        self._room -= len(content)
        if self._room < 0:
            _prune(self.folder)
            self._room = CACHE_BYTES // 10


class Cache:
    """The replies that sites gave."""

    def __init__(self, folder: Path) -> None:
        self._entries = Entries(folder / "pages", VERSION)

    def read(self, key: str, request: Request) -> Reply | None:
        """None if the entry is missing, damaged or of another version."""
        if (entry := self._entries.read(key)) is None or not entry[0].keys() >= {*_STORED[:-2]}:
            return None
        stored = {name: entry[0][name] for name in _STORED if name in entry[0]}
        return Reply(request, content=entry[1], cached=True, **stored)

    def write(self, key: str, reply: Reply) -> None:
        """Stores a reply. If the cache cannot be written, it only warns."""
        try:
            self._entries.write(key, {name: getattr(reply, name) for name in _STORED}, reply.content)
        except OSError as error:
            folder = self._entries.folder
            logging.getLogger("xqmid").warning("%s was not cached in %s: %s", reply.url, folder, error)


def _prune(folder: Path) -> None:
    """Removes abandoned drafts, and the oldest files past `CACHE_BYTES`."""
    entries = []
    for path in folder.iterdir():
        with suppress(FileNotFoundError):  # Another process may be pruning too.
            status = path.stat()
            if path.suffix != ".tmp":
                entries.append((status.st_mtime_ns, status.st_size, path))
            elif status.st_mtime < time.time() - _ABANDONED:
                path.unlink()
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        total += size
        if total > CACHE_BYTES:
            path.unlink(missing_ok=True)
