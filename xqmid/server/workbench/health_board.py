"""What was last found out about each source, by a check, a query or a repair."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from xqmid.database import Database
from xqmid.database.answer import Answer
from xqmid.database.errors import SourceError
from xqmid.database.sources.page_task import PageDriftError
from xqmid.database.workspace import stamp
from xqmid.errors import WorkerError
from xqmid.server.exchange import Call
from xqmid.server.workbench.wording import reword


class HealthBoard:
    """One server's findings. Each stands until its source or its rule is changed."""

    def __init__(self) -> None:
        self._found: dict[str, tuple[object, dict[str, Any]]] = {}
        # A check starts workers of its own, so those of one source take turns.
        self._checking: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def recall(self, database: Database, name: str) -> dict[str, Any] | None:
        """The latest finding, if there is one."""
        version, finding = self._found.get(name, (None, None))
        return finding if version == _version(database, name) else None

    def check(self, database: Database, name: str) -> dict[str, Any]:
        """Reads the source anew, as `xqmid check` does."""
        from xqmid.database.health import check

        with self._checking[database.workspace.source(name).name]:
            (health,) = check(database.workspace, [name])
        messages = (*health.problems, *health.moves, *health.notes)
        return self._note(database, name, health.state, health.records, messages)

    def note_answer(self, database: Database, answer: Answer) -> None:
        """Takes note of each source that a query has read."""
        for document, anew in answer.explanation.documents:
            if anew and document.name in database.workspace.settings.sources:
                records = sum(count for _, count in document.origins)
                self._note(database, document.name, "ok", records, document.report.notes)
        for failure in answer.failures:
            self._note_failure(database, failure)

    @contextmanager
    def watching(self, database: Database) -> Iterator[None]:
        """Takes note of a source that fails meanwhile."""
        try:
            yield
        except SourceError as failure:
            self._note_failure(database, failure)
            raise

    def _note_failure(self, database: Database, failure: SourceError) -> None:
        from xqmid.page.block_page import detect_block_page

        # A query that was stopped says nothing of its sources.
        if not isinstance(failure.cause, WorkerError):
            state, cause = "failed", failure.cause
            if isinstance(cause, PageDriftError):
                state = "blocked" if detect_block_page(cause.content.page(cause.task.tidier)) else "drift"
            self._note(database, failure.source.partition("?")[0], state, 0, [failure.reason])

    def _note(
        self, database: Database, name: str, state: str, records: int, messages: Sequence[str]
    ) -> dict[str, Any]:
        told = [reword(each, database) for each in messages]
        finding = {"state": state, "records": records, "messages": told, "when": time.time()}
        self._found[name] = _version(database, name), finding
        return finding


def board_of(call: Call) -> HealthBoard:
    """The board of the server that was called."""
    board: HealthBoard = call.request.app.state.health
    return board


def _version(database: Database, name: str) -> object:
    return database.workspace.settings.sources.get(name), stamp(database.workspace.rule_path(name))
