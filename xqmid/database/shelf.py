"""The disk cache of extracted XML. Processes share it without locks, since each file is replaced whole."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import xqmid
from xqmid.database.document import digest
from xqmid.database.workspace import stamp
from xqmid.files import write_atomically

#: A file is a line of JSON and then the XML. Another installation of xqmid may tidy pages otherwise.
VERSION = [1, digest(stamp(xqmid.__file__))]


class Shelf:
    """Each slot holds the latest XML made for one purpose, with the key of what it was made from."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        #: Bytes that may be written before the folder's size is looked at again.
        self._room = 0

    def has(self, slot: object) -> bool:
        """Whether the slot was ever filled."""
        return self._path(slot).exists()

    def get(self, slot: object, key: str) -> tuple[str, Any] | None:
        """The XML and the facts stored with it, if they were made from `key` and are undamaged."""
        with suppress(OSError, ValueError, KeyError, TypeError), self._path(slot).open("rb") as file:
            head = json.loads(file.readline())
            if (head["version"], head["key"]) == (VERSION, key) and digest(xml := file.read()) == head["sum"]:
                return xml.decode(), head["facts"]
        return None

    def put(self, slot: object, key: str, xml: str, facts: object = None) -> None:
        """Fills the slot. A cache that cannot be written only costs time."""
        from xqmid.fetch.cache import CACHE_BYTES, prune

        content = xml.encode()
        head = {"version": VERSION, "key": key, "sum": digest(content), "facts": facts}
        with suppress(OSError):
            # It may hold what only a login shows.
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._path(slot), json.dumps(head).encode() + b"\n" + content)
            self._room -= len(content)
            if self._room < 0:
                prune(self._folder)
                self._room = CACHE_BYTES // 10

    def _path(self, slot: object) -> Path:
        return self._folder / digest(slot)
