"""A workspace as one database."""

import os
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from xqmid.database.answer import Answer
from xqmid.database.queries.documents import DocumentReader
from xqmid.database.queries.execution import Execution
from xqmid.database.queries.source_types import SourceTypes
from xqmid.database.session import Progress, Resources, Session
from xqmid.database.settings import read_duration
from xqmid.database.snapshot import Document
from xqmid.database.source_uri import SEARCH, Address, list_members, locate, locate_all
from xqmid.database.sources.page_loader import Sampler
from xqmid.database.workspace import GuestWorkspace, Workspace
from xqmid.engine.runner import Item, Query
from xqmid.engine.workers import Budget
from xqmid.errors import UsageError, WorkspaceError

if TYPE_CHECKING:
    from xqmid.database.changes.listing import Changes
    from xqmid.page import Page


class Database:
    """Answers XQuery across a workspace's sources. Threads may share it, and it notices edits by itself.

    `cache` is the folder for pages and extracted XML; `workers` is how many queries may run at once.
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str] = ".",
        *,
        cache: str | os.PathLike[str] | None = None,
        workers: int | None = None,
    ) -> None:
        self.workspace = Workspace(workspace)
        if not self.workspace.folder.is_dir():
            raise WorkspaceError(f"{workspace}: no such folder; a workspace is the folder with xqmid.toml")
        _ = self.workspace.settings
        self._resources = Resources(self.workspace, None if cache is None else Path(cache).resolve(), workers)
        self._closing = weakref.finalize(self, self._resources.close)

    def __repr__(self) -> str:
        return f"Database({str(self.workspace.folder)!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the workers and connections. Queries under way raise `WorkerError`."""
        self._closing()

    def prepare(self) -> None:
        """Starts a worker ahead of the first query, without waiting for it."""
        self._resources.queries.prepare()

    def hide_paths(self) -> None:
        """From now on saved pages, and their links, read file:///workspace/... For data that others get."""
        self._resources.hide_paths()

    def for_guests(self) -> "Database":
        """The same database, with the same workers, but without the sources that are behind a login."""
        guest = copy(self)
        guest.workspace = GuestWorkspace(self.workspace)
        return guest

    def query(
        self,
        text: str,
        variables: Mapping[str, object] | None = None,
        *,
        context: str | None = None,
        serialization: Mapping[str, str] | None = None,
        itemized: bool = False,
        strict: bool = False,
        partial: bool = False,
        refresh: bool = False,
        offline: bool = False,
        timeout: float | None = None,
        abandoned: threading.Event | None = None,
        progress: Progress | None = None,
    ) -> Answer:
        """The result as text, an item to a line; empty for no items. Raises `XqmidError`.

        `context` names the source that `/` stands for. `partial` gives the rest when a source fails.
        `timeout` replaces the workspace's time limit, and setting `abandoned` stops the query.
        `strict` leaves every field untyped, as plain Saxon does. docs/querying.md has the rest.
        """
        if not isinstance(text, str):
            raise UsageError(f"a query is text, not {type(text).__name__}")
        self.prepare()
        query = Query(text.removeprefix("\ufeff"), variables or {}, serialization or {}, itemized, strict)
        with self._session(
            partial=partial, refresh=refresh, offline=offline, progress=progress, abandoned=abandoned
        ) as session:
            limits = session.settings.limits
            budget = Budget(timeout or limits.time, limits.memory, abandoned=abandoned)
            return Execution(session, query, budget).answer(context)

    def document(
        self,
        uri: str,
        *,
        partial: bool = False,
        refresh: bool = False,
        offline: bool = False,
        progress: Progress | None = None,
    ) -> Document:
        """What `doc(uri)` gives in a query: its `.xml`, with a `.version`. Raises as `query` does."""
        with self._session(partial=partial, refresh=refresh, offline=offline, progress=progress) as session:
            return DocumentReader(session).document(locate(uri, session.settings))

    def refresh(self, uris: Sequence[str] = (), *, progress: Progress | None = None) -> list[Document]:
        """Reads sources anew: by default, all that need no parameter. Each report lists its failures."""
        with self._session(partial=True, refresh=True, progress=progress) as session:
            return DocumentReader(session).several(locate_all(uris, session.settings))

    def schema(self, name: str) -> str | None:
        """The XSD that a source or view meets; none for a source that has no schema.

        Nothing is fetched, so a view's XSD has its final names once the view has been read.
        """
        from xqmid.database import schemas

        settings = self.workspace.settings
        sources = list_members(name, settings)
        if name in settings.views:
            from xqmid.database.views.view_schema import view_schema

            return schemas.serialize_schema(view_schema(self.workspace, settings.views[name]))
        schema = schemas.source_schema(self.workspace, sources[0])
        return None if schema is None else schemas.serialize_schema(schema)

    def search(self, words: str, sources: Sequence[str] = (), top: int | None = None, **terms: Any) -> Answer:
        """A `results` element of the records that hold the words, best first. `terms` as in `document`."""
        asked = [("words", words), *(("source", each) for each in sources)]
        if top is not None:
            asked.append(("top", str(top)))
        found = self.document(Address(SEARCH, tuple(asked)).uri, **terms)
        return self.as_answer(found)

    def as_answer(self, document: Document) -> Answer:
        """A document as the answer to the query that only names it."""
        answer = Answer.of(document.xml, [document])
        answer.content = (Item("document-node()", document.xml),)
        answer.shapes = SourceTypes(self.workspace, self.workspace.settings, {"": document}).shapes()
        return answer

    def changes(
        self,
        uri: str,
        since: str | float | None = None,
        *,
        deliver: "Callable[[Changes], object] | None" = None,
        progress: Progress | None = None,
    ) -> "Changes":
        """Reads a source or view anew, and gives what was added, changed and removed since the last call.

        With `since`, such as "7d", it looks that far back and moves no mark. Otherwise the mark moves once
        `deliver` has had the changes. A read that fails raises, and records nothing.
        """
        from xqmid.database.changes.listing import track

        with self._session(refresh=True, progress=progress) as session:
            return track(session, locate(uri, session.settings), _seconds(since, "since"), deliver)

    def recorded_changes(self, uri: str, since: str | float | None = None, most: int = -1) -> "Changes":
        """As `changes`, but from the history alone, and only the `most` recent."""
        from xqmid.database.changes.listing import recall

        address = locate(uri, self.workspace.settings)
        return recall(self._resources, address, _seconds(since, "since"), most=most)

    def prune(self, name: str, age: str | float) -> int:
        """Forgets the states of records that ended longer ago than `age`, and returns how many."""
        from xqmid.database.changes.history_file import prune

        return prune(self.workspace, name, _seconds(age, "the age to prune") or 0)

    def pages(
        self,
        name: str,
        parameters: Mapping[str, str] | None = None,
        limit: int | None = None,
        *,
        refresh: bool = False,
    ) -> "list[Page]":
        """The pages that a source, or each source of a view, lists; up to `limit` of each. No rule runs."""
        with self._session(refresh=refresh) as session:
            sources = list_members(name, session.settings)
            return [
                page for each in sources for page in Sampler(session, each).pages(parameters or {}, limit)
            ]

    @contextmanager
    def _session(self, **terms: Any) -> Iterator[Session]:
        session = Session(self._resources, self.workspace.settings, **terms)
        if session.refresh and session.offline:
            raise UsageError("refresh asks the sites and offline forbids that; choose one")
        try:
            yield session
        finally:
            session.over = True


def _seconds(time: str | float | None, what: str) -> float | None:
    try:
        return None if time is None else read_duration(time, what)
    except WorkspaceError:
        raise UsageError(f"{what} must be a time such as 30m, 12h or 7d, not {time!r}") from None
