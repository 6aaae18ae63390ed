"""The disk cache of extracted XML."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import xqmid
from xqmid.database.snapshot import digest
from xqmid.database.workspace import stamp

#: Another installation of xqmid may tidy pages otherwise.
VERSION = [1, digest(stamp(xqmid.__file__))]


class ExtractionCache:
    """Each slot holds the latest XML made for one purpose, with the key of what it was made from."""

    def __init__(self, folder: Path) -> None:
        from xqmid.fetch.httpcache import Entries

        self._entries = Entries(folder, VERSION)

    def has(self, slot: object) -> bool:
        """Whether the slot was ever filled."""
        return (self._entries.folder / digest(slot)).exists()

    def get(self, slot: object, key: str) -> tuple[str, Any] | None:
        """The XML and the facts stored with it, if they were made from `key` and are undamaged."""
        entry = self._entries.read(digest(slot), key=key)
        return (entry[1].decode(), entry[0]["facts"]) if entry and "facts" in entry[0] else None

    def put(self, slot: object, key: str, xml: str, facts: object = None) -> None:
        """Fills the slot. A cache that cannot be written only costs time."""
        with suppress(OSError):
            self._entries.write(digest(slot), {"key": key, "facts": facts}, xml.encode())
