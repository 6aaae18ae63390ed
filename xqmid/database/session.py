"""What a database keeps between queries, and what one query shares among its sources."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from xqmid.database.errors import FetchLimitError
from xqmid.database.settings import Settings
from xqmid.database.snapshot import Document, digest
from xqmid.database.workspace import Workspace, stamp
from xqmid.engine.errors import WorkerError
from xqmid.engine.runner import QueryWorker
from xqmid.engine.workers import Pool, Worker

if TYPE_CHECKING:
    from xqmid.fetch import Fetcher

CORES = os.cpu_count() or 1
#: More than the cores of a small machine, so that runaway queries leave room for others.
QUERY_WORKERS = max(CORES, 4)
RULE_WORKERS = min(max(CORES, 2), 8)
#: Seconds; about twice what a rule worker takes to start.
RULE_PATIENCE = 0.5
#: Characters of XML, and documents, that stay in memory besides the one last read.
KEPT_CHARACTERS, KEPT_DOCUMENTS = 256_000_000, 1024
#: Another installation of xqmid may tidy pages otherwise.
CACHE_VERSION = [2, digest(stamp(__file__))]

#: Told of work in pages: (source, pages newly known of, pages newly read). Called from any thread.
Progress = Callable[[str, int, int], None]


class ExtractionCache:
    """Extracted XML on disk. Each slot holds the latest made for one purpose, with the key of its input."""

    def __init__(self, folder: Path) -> None:
        from xqmid.fetch.httpcache import Entries

        self._entries = Entries(folder, CACHE_VERSION)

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


class Resources:
    """A database's workers, caches and connections."""

    def __init__(self, workspace: Workspace, cache: Path | None = None, workers: int | None = None) -> None:
        self.workspace = workspace
        self.queries = Pool(QueryWorker, workers or QUERY_WORKERS)
        # A query may hold its worker while it waits for a source, so rules need workers of their own.
        self.rules = Pool(partial(Worker, "xqmid.database.sources.page_worker"), RULE_WORKERS, RULE_PATIENCE)
        #: For recent queries, by their hash, the URIs that they computed.
        self.computed: dict[int, tuple[str, ...]] = {}
        #: Whether the URLs of saved pages keep this machine's folders to themselves.
        self.hides_paths = False
        self._cache = cache
        self._fetcher: Fetcher | None = None
        self._lock = threading.Lock()
        self._documents: dict[str, tuple[Settings, Document]] = {}
        self._readers: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()

    @cached_property
    def cache(self) -> Path:
        from xqmid.fetch import cache_folder

        return self._cache or cache_folder()

    @cached_property
    def extraction_cache(self) -> ExtractionCache:
        return ExtractionCache(self.cache / "extracted")

    @property
    def fetcher(self) -> "Fetcher":
        from xqmid.fetch import Fetcher

        with self._lock:
            self._fetcher = self._fetcher or Fetcher(self.cache)
            return self._fetcher

    def hide_paths(self) -> None:
        with self._lock:
            self.hides_paths = True
            self._documents.clear()

    def reader_lock(self, uri: str) -> "threading.RLock":
        """Held while a document is read, so that threads that want the same one fetch it once."""
        with self._lock:
            return self._readers.setdefault(uri, threading.RLock())

    def recall(self, uri: str, settings: Settings) -> Document | None:
        """The document last read for `uri`, if nothing that it was made from has changed."""
        with self._lock:
            if uri not in self._documents:
                return None
            under, document = self._documents[uri] = self._documents.pop(uri)
        return document if under is settings and document.report.is_current() else None

    def keep(self, document: Document, settings: Settings) -> None:
        """Holds a complete document in memory, at the cost of those least recently used."""
        with self._lock:
            kept = self._documents
            kept.pop(document.uri, None)
            size = sum(len(each.xml) for _, each in kept.values())
            while size > KEPT_CHARACTERS or len(kept) > KEPT_DOCUMENTS:
                size -= len(kept.pop(next(iter(kept)))[1].xml)
            if not document.report.failures:
                kept[document.uri] = settings, document

    def close(self) -> None:
        self.queries.close()
        self.rules.close()
        if self._fetcher:
            self._fetcher.close()


@dataclass
class Session:
    """One query's options for reading sources."""

    resources: Resources
    settings: Settings
    partial: bool = False
    refresh: bool = False
    offline: bool = False
    progress: Progress | None = None
    #: Set once nobody waits for the answer.
    abandoned: threading.Event | None = None
    #: Set when the query has ended, so that threads still reading for it stop.
    over: bool = False
    _fetches: "count[int]" = field(default_factory=lambda: count(1))

    def before_page(self, *, fetched: bool) -> None:
        """Raises if the query may read no further page."""
        if self.over or (self.abandoned and self.abandoned.is_set()):
            raise WorkerError("the query has ended")
        if fetched and next(self._fetches) > (limit := self.settings.limits.fetches):
            raise FetchLimitError(
                f"the query asked for more than {limit} URLs; "
                "to allow more, raise fetches under [limits] in xqmid.toml"
            )

    def report(self, source: str, *, known: int = 0, read: int = 0) -> None:
        if self.progress:
            self.progress(source, known, read)
