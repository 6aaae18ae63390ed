"""The documents that one query reads. Each is read once, so that the query sees one state of it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from xqmid.database.parallel import map_in_parallel
from xqmid.database.session import Session
from xqmid.database.settings import View
from xqmid.database.snapshot import Document, ReadReport, digest
from xqmid.database.source_uri import (
    CATALOGUE,
    HISTORY,
    SEARCH,
    Address,
    list_members,
    locate_all,
    member_address,
)
from xqmid.database.sources.reader import SourceReader
from xqmid.database.workspace import stamp
from xqmid.errors import UsageError

#: Sources that are read at once.
WIDTH = 64


@dataclass(frozen=True, eq=False, kw_only=True)
class ViewDocument(Document):
    """A view's document, with the names that reading it gave to its fields."""

    view: View


class DocumentReader:
    """Gives one query its documents: from memory where they are current, otherwise read anew."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._resources, self._settings = session.resources, session.settings
        #: Every document given so far, by URI, and the URIs of those that were read anew.
        self.documents: dict[str, Document] = {}
        self.anew: set[str] = set()

    def at_hand(self, address: Address) -> Document | None:
        """The document, if it takes no reading."""
        uri = address.uri
        document = self.documents.get(uri)
        if document is None and not self.session.refresh:
            document = self._resources.recall(uri, self._settings)
        return document and self.documents.setdefault(uri, document)

    def document(self, address: Address) -> Document:
        """The document at the address. Raises `SourceError`, unless the session is partial."""
        with self._resources.reader_lock(address.uri):
            if document := self.at_hand(address):
                return document
            start = time.perf_counter()
            document = self._read(address)
            document.report.seconds = time.perf_counter() - start
            self._resources.keep(document, self._settings)
            self.anew.add(address.uri)
            return self.documents.setdefault(address.uri, document)

    def several(self, addresses: Sequence[Address]) -> list[Document]:
        """The documents, read side by side."""
        return map_in_parallel(self.document, addresses, WIDTH)

    def _read(self, address: Address) -> Document:
        if address.name == CATALOGUE:
            from xqmid.database.catalogue import build_catalogue

            return build_catalogue(self._resources.workspace, self._settings)
        if address.name.startswith(HISTORY):
            from xqmid.database.changes.listing import build_history

            return build_history(self._resources, address)
        if address.name == SEARCH:
            return self._search(address)
        if address.name in self._settings.views:
            return self._view(self._settings.views[address.name], address)
        return SourceReader(self.session, address).read()

    def _parts(self, addresses: Sequence[Address]) -> tuple[list[Document], ReadReport]:
        parts, report = self.several(addresses), ReadReport()
        for part in parts:
            report.include(part.report)
        return parts, report

    def _view(self, view: View, address: Address) -> Document:
        workspace, extraction_cache = self._resources.workspace, self._resources.extraction_cache
        sources = list_members(view.name, self._settings)
        parts, report = self._parts([member_address(each, address, self._settings) for each in sources])
        schemas = [
            workspace.schema_path(name, detail=each) for name in view.sources for each in (False, True)
        ]
        schemas += [workspace.folder / view.schema] if view.schema else []
        stamps = [report.watch(stamp, str(path)) for path in schemas]
        version_of = partial(digest, [part.version for part in parts], stamps)
        slot = (str(workspace.folder), address.uri)
        if stored := extraction_cache.get(slot, version_of(_terms(view))):
            xml = stored[0]
        else:
            from xqmid.database.views.union import unite

            view, xml = unite(workspace, view, parts)
            if not report.failures:
                extraction_cache.put(slot, version_of(_terms(view)), xml)
        return ViewDocument(view.name, address.uri, version_of(_terms(view)), xml, report=report, view=view)

    def _search(self, address: Address) -> Document:
        from xqmid.database.search.fulltext import search

        asked = dict(address.parameters)
        if not asked.get("top", "0").isdecimal():
            raise UsageError(f"a search's top must be a whole number, not {asked['top']}")
        uris = [value for name, value in address.parameters if name == "source"]
        parts, report = self._parts(locate_all(uris, self._settings))
        folder = self._resources.cache / "search" / digest(str(self._resources.workspace.folder))
        xml = search(folder, parts, asked.get("words", ""), int(asked["top"]) if "top" in asked else None)
        return Document(SEARCH, address.uri, digest(xml), xml, report=report)


def _terms(view: View) -> object:
    """All that a view's XML depends on besides its sources."""
    names = sorted((source, sorted(each.items())) for source, each in view.fields.items())
    return view.name, view.key, view.domain, view.declared, view.schema, names
