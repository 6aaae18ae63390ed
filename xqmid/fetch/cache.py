"""Replies on disk. An entry is one file, replaced in one step, so processes share a cache without locks."""

import json
import logging
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from xqmid.fetch.request import Reply, Request

VERSION = 1
#: Past this size, the entries written longest ago are removed.
CACHE_BYTES = 2 * 1024**3
#: A draft this many seconds old was left by a process that died while writing.
_ABANDONED = 3600
_STORED = ("url", "content_type", "charset", "fetched", "private", "etag", "last_modified")


def cache_folder() -> Path:
    """$XQMID_CACHE, or else xqmid's folder in the user's cache directory."""
    if chosen := os.environ.get("XQMID_CACHE"):
        return Path(chosen).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("xqmid")


class Cache:
    """Each entry is a line of JSON, then the content. Only the owner may read it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "pages"
        self._room = 0

    def read(self, key: str, request: Request) -> Reply | None:
        """None if the entry is missing, damaged or of another version."""
        try:
            with (self._folder / key).open("rb") as file:
                head = json.loads(file.readline())
                reply = Reply(
                    request, content=file.read(), cached=True, **{name: head[name] for name in _STORED}
                )
            return reply if (head["version"], head["digest"]) == (VERSION, reply.digest) else None
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def write(self, key: str, reply: Reply) -> None:
        """A cache that cannot be written costs a warning, not the page."""
        head = {"version": VERSION, "digest": reply.digest} | {name: getattr(reply, name) for name in _STORED}
        try:
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(mode=0o700, exist_ok=True)
            handle, draft = tempfile.mkstemp(dir=self._folder, suffix=".tmp")
            try:
                with os.fdopen(handle, "wb") as file:
                    file.writelines([json.dumps(head).encode(), b"\n", reply.content])
                Path(draft).replace(self._folder / key)
            finally:
                Path(draft).unlink(missing_ok=True)
            self._room -= len(reply.content)
            if self._room < 0:
                prune(self._folder)
                self._room = CACHE_BYTES // 10
        except OSError as error:
            logging.getLogger("xqmid").warning("%s was not cached in %s: %s", reply.url, self._folder, error)

    def remove(self, key: str) -> None:
        (self._folder / key).unlink(missing_ok=True)


def prune(folder: Path) -> None:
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
