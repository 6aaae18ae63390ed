"""Typing one query by the XSDs of the sources that it can reach."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from xqmid.database.queries.documents import ViewDocument
from xqmid.database.settings import Settings
from xqmid.database.snapshot import Document, digest
from xqmid.database.source_uri import CATALOGUE, HISTORY, SEARCH, locate_all
from xqmid.database.workspace import Workspace, stamp
from xqmid.engine.runner import KEPT_PLANS, Query
from xqmid.engine.scanner import error_at
from xqmid.engine.static_types import ANY, PLAIN, Items, Shape

if TYPE_CHECKING:
    from xqmid.engine.atomization import TypedQuery

KEPT_SCHEMAS = 1024
_ROOT = re.compile(r"(?:\s*<!--.*?-->|\s*<\?.*?\?>)*+\s*<(?:[^\s/>:]+:)?([^\s/>]+)", re.DOTALL)
#: Recent queries, each with what it was told of the URIs that it asked for.
_typed: dict[object, tuple[dict[str | None, Items], "TypedQuery"]] = {}
_made_shapes: WeakKeyDictionary[Document, Shape | None] = WeakKeyDictionary()
_marked: WeakKeyDictionary[Document, tuple[object, Document]] = WeakKeyDictionary()


class SourceTypes:
    """What the XSDs say of the sources. `documents` are those that the query has read so far, by URI."""

    def __init__(self, workspace: Workspace, settings: Settings, documents: Mapping[str, Document]) -> None:
        self._workspace, self._settings, self._documents = workspace, settings, documents

    def apply(self, query: Query, context: str | None) -> Query:
        """The query with its fields typed. Raises `QueryError` for a step that can match nothing."""
        focus = self._lookup(context) if context else frozenset()
        key = query.text, frozenset(query.variable_items.items()), focus
        told, typed = _typed.get(key, ({}, None))
        if typed is None or any(self._lookup(uri) != items for uri, items in told.items()):
            from xqmid.engine.atomization import type_query

            def lookup(uri: str | None) -> Items:
                return told[uri] if uri in told else told.setdefault(uri, self._lookup(uri))

            told = {}
            typed = type_query(query.text, lookup, query.variable_items, focus)
            if len(_typed) >= KEPT_PLANS:
                _typed.clear()
            _typed[key] = told, typed
        for each in typed.misspellings:
            used = re.compile(rf"[<:]{re.escape(each.undeclared)}[\s/>]| {re.escape(each.undeclared)}=")
            read = (document for document in self._documents.values() if document.name in each.sources)
            if not (each.undeclared and any(used.search(document.xml) for document in read)):
                raise error_at(query.text, each.at, each.message, "XPST0005")
        return replace(query, typed=typed)

    def mark(self, document: Document) -> Document:
        """The document with each typed element marked."""
        shapes = self._shapes(document)
        if not any(shapes.values()):
            return document
        if document not in _marked or _marked[document][0] != shapes:
            from xqmid.database.queries.xsd_shapes import mark

            xml = mark(document.xml, shapes)
            version = f"{document.version}+{digest(xml)}"
            _marked[document] = shapes, Document(document.name, document.uri, version, xml)
        return _marked[document][1]

    def shapes(self) -> tuple[Shape, ...]:
        """The shapes of the documents that were read."""
        return tuple(
            filter(None, (one for each in self._documents.values() for one in self._shapes(each).values()))
        )

    def _shapes(self, document: Document) -> dict[str, Shape | None]:
        if document.name == SEARCH:
            return {name: self._source_shape(name) for name in self._settings.sources}
        return {"": self._shape(document)}

    def _lookup(self, uri: str | None) -> Items:
        sources = self._settings.sources
        if uri == "":
            return frozenset().union(*(self._lookup(each.name) for each in locate_all([], self._settings)))
        name = unquote((uri or SEARCH).removeprefix("xqmid:/").partition("?")[0])
        read = next((each for each in self._documents.values() if each.name == name), None)
        # A view's fields are settled by reading it, and collection() takes a holder of documents apart.
        if name in sources or (read and name != SEARCH):
            if not (shape := self._shape(read) if read else self._source_shape(name)):
                return frozenset({PLAIN})
            root = _ROOT.match(read.xml) if read else None
            fits = not root or any(each.name == root[1] for each in shape.parts)
            return frozenset({shape if fits else ANY})
        may_be_typed = name != CATALOGUE and any(map(self._source_shape, sources))
        return frozenset({ANY if may_be_typed else PLAIN})

    def named_shape(self, name: str) -> Shape | None:
        """The shape of a source, a view or a history, as far as it is known without reading it."""
        from xqmid.database.queries.xsd_shapes import history_shapes, view_shapes

        if name.startswith(HISTORY):
            return history_shapes(name.removeprefix(HISTORY), self.named_shape(name.removeprefix(HISTORY)))
        view = self._settings.views.get(name)
        return view_shapes(self._workspace, view) if view else self._source_shape(name)

    def _shape(self, document: Document) -> Shape | None:
        if not (isinstance(document, ViewDocument) or document.name.startswith(HISTORY)):
            return self._source_shape(document.name) if document.name in self._settings.sources else None
        if document not in _made_shapes:
            from xqmid.database.queries.xsd_shapes import view_shapes

            _made_shapes[document] = (
                view_shapes(self._workspace, document.view)
                if isinstance(document, ViewDocument)
                else self.named_shape(document.name)
            )
        return _made_shapes[document]

    def _source_shape(self, name: str) -> Shape | None:
        follows = bool(self._settings.sources[name].follow)
        stamps = tuple(map(stamp, _schema_files(self._workspace, name, follows)))
        return _read_source(self._workspace, name, stamps) if any(stamps) else None


@lru_cache(maxsize=KEPT_SCHEMAS)
def _schema_files(workspace: Workspace, name: str, follows: bool) -> list[str]:
    """A source's XSDs, and the sidecars that stand in for missing ones."""
    details = (False, True) if follows else (False,)
    return [
        str(path)
        for detail in details
        for path in (
            workspace.schema_path(name, detail=detail),
            workspace.rule_path(name, detail=detail).with_suffix(".json"),
        )
    ]


@lru_cache(maxsize=KEPT_SCHEMAS)
def _read_source(workspace: Workspace, name: str, stamps: object) -> Shape | None:
    from xqmid.database.queries.xsd_shapes import read_shapes
    from xqmid.database.schemas import source_schema

    schema = source_schema(workspace, workspace.source(name))
    return None if schema is None else read_shapes(schema, name)
