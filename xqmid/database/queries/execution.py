"""One query, from its text to its answer."""

import logging
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from xqmid.database.answer import Answer, Explanation
from xqmid.database.errors import UnknownDocumentError, UnknownSourceError
from xqmid.database.parallel import map_in_parallel
from xqmid.database.queries.documents import WIDTH, DocumentReader
from xqmid.database.queries.source_types import SourceTypes
from xqmid.database.session import KEPT_DOCUMENTS, Session
from xqmid.database.snapshot import Document
from xqmid.database.source_uri import Address, locate
from xqmid.engine.dependencies import place_of_source
from xqmid.engine.errors import EvaluationError, WorkerError
from xqmid.engine.parser import parse
from xqmid.engine.runner import Query, read_items
from xqmid.engine.scanner import error_at
from xqmid.engine.workers import Budget
from xqmid.errors import XqmidError

#: A query with one of these may name a source in order to see whether there is one.
_MAY_PROBE = re.compile(r"doc-available|\bcatch\b")
# Saxon drops the code of some errors that arise late.
_NO_DOCUMENT = ("FODC0002", "")
_NOT_MARKUP = re.compile(r"""method\s*["'](text|json)""")
#: Gets each note when it is new, since a caller who takes an answer for plain text never sees `.notes`.
NOTES = logging.getLogger("xqmid.notes")


class Execution:
    """Reads the sources that a query reaches, and runs it."""

    def __init__(self, session: Session, query: Query, budget: Budget) -> None:
        self._session, self._query, self._budget = session, query, budget
        self._reading = DocumentReader(session)
        self._types = SourceTypes(session.resources.workspace, session.settings, self._reading.documents)
        self._borrow = partial(session.resources.queries.borrow, session.settings.limits.queue)
        #: Why sources known up front could not be read. That counts only if the query reaches them.
        self._unread: dict[Address, XqmidError] = {}
        #: What the worker was refused: an unknown name, which a query may catch, or anything else.
        self._unknown: tuple[str, UnknownSourceError] | None = None
        self._failure: XqmidError | None = None
        #: The URIs that the query computed, in the order it reached them.
        self._computed: list[str] = []

    def answer(self, context: str | None) -> Answer:
        """Runs the query. `context` is the URI of its context item. Raises `XqmidError`."""
        start, reading = time.perf_counter(), self._reading
        addresses = self._addresses()
        focus = locate(context, self._session.settings) if context else None
        self._read([*addresses.values(), *([focus] if focus else [])])
        if focus in self._unread:
            raise self._unread[focus]
        given = reading.documents
        documents = {uri: given[each.uri] for uri, each in addresses.items() if each.uri in given}
        if not self._query.strict:
            self._query = self._types.apply(self._query, focus.uri if focus else None)
        read = time.perf_counter()
        recent, key = (
            self._session.resources.computed,
            hash((self._query.text, repr(self._query.values), context)),
        )
        documents |= self._at_hand(recent.get(key, ()))
        written = self._run(documents, given[focus.uri] if focus else None)
        if self._computed:
            if len(recent) > KEPT_DOCUMENTS:
                recent.clear()
            recent[key] = tuple(dict.fromkeys(self._computed))
        used = tuple((document, uri in reading.anew) for uri, document in given.items())
        rewrites = (self._query.typed.rewrites if self._query.typed else ()) + self._query.plan.rewrites
        return self._finish(written, Explanation(used, rewrites, read - start, time.perf_counter() - read))

    def _addresses(self) -> dict[str, Address]:
        addresses = {}
        for uri in filter(None, self._query.plan.sources):
            try:
                addresses[uri] = locate(uri, self._session.settings)
            except UnknownSourceError as error:
                if not _MAY_PROBE.search(self._query.text):
                    raise self._placed(uri, error) from None
        return addresses

    def _read(self, addresses: list[Address]) -> None:
        missing = [each for each in dict.fromkeys(addresses) if not self._reading.at_hand(each)]
        if missing:
            # The worker starts meanwhile, and a query that does not compile waits for no site.
            jobs: list[Callable[[], None]] = [self._check, *(partial(self._try, each) for each in missing)]
            map_in_parallel(lambda job: job(), jobs, WIDTH + 1)

    def _at_hand(self, uris: Sequence[str]) -> dict[str, Document]:
        """Of the URIs that this query computed last time, the first that are still in memory.

        Given up front, they stay parsed in the worker. Nothing is fetched on such a guess.
        """
        documents = {}
        with suppress(XqmidError):
            for uri in uris:
                if not (document := self._reading.at_hand(locate(uri, self._session.settings))):
                    break
                documents[uri] = document
        self._computed += documents
        return documents

    def _check(self) -> None:
        with self._borrow() as worker:
            worker.check(self._query, self._budget)

    def _try(self, address: Address) -> None:
        try:
            self._reading.document(address)
        except XqmidError as error:
            self._unread[address] = error

    def _run(self, documents: dict[str, Document], context: Document | None) -> str:
        given = {uri: self._given(each) for uri, each in documents.items()}
        try:
            with self._borrow() as worker:
                focus = context and self._given(context)
                written = worker.run(self._query, given, focus, self._resolve, self._budget)
        except (EvaluationError, WorkerError) as error:
            code = getattr(error, "code", None)
            # Saxon knows only that a document did not come; the cause is here.
            if self._failure:
                raise self._failure from self._failure.__cause__
            if code in _NO_DOCUMENT and self._unknown:
                raise self._placed(*self._unknown) from None
            if code or not self._query.plan.rewrites:
                raise
            # A few deeply nested rewritten joins crash Saxon's optimiser.
            self._query = replace(self._query, rewrites_joins=False)
            return self._run(documents, context)
        # A `catch *` meant for something else must not hide a failed source.
        if self._failure:
            raise self._failure
        return written

    def _given(self, document: Document) -> Document:
        return self._types.mark(document) if self._query.marked else document

    def _placed(self, uri: str, error: UnknownSourceError) -> UnknownSourceError:
        """The error, at the place where the query names the source."""
        text = self._query.text
        placed = error_at(text, place_of_source(parse(text), uri), str(error), "FODC0002")
        return UnknownDocumentError(str(placed), placed.code, placed.line, placed.column)

    def _resolve(self, uri: str) -> str | None:
        if self._failure is None:
            try:
                address = locate(uri, self._session.settings)
                self._failure = self._unread.get(address)
                self._computed.append(uri)
                return None if self._failure else self._given(self._reading.document(address)).xml
            except UnknownSourceError as error:
                self._unknown = uri, error
            except XqmidError as error:
                self._failure = error
        return None

    def _finish(self, written: str, explanation: Explanation) -> Answer:
        query = self._query
        items = read_items(written) if query.output else ()
        text = "\n".join(item.text for item in items) if query.output else written
        plain = query.serialization.get("method") in ("text", "json") or _NOT_MARKUP.search(query.text)
        documents = [document for document, _ in explanation.documents]
        answer = Answer.of(text, documents, markup=bool(query.output or not plain))
        answer.items, answer.explanation = items if query.itemized else (), explanation
        answer.content = items if query.output else None
        answer.shapes = (*self._types.shapes(), query.typed.built) if query.typed else ()
        for note in Answer.of("", [document for document, anew in explanation.documents if anew]).notes:
            NOTES.warning("xqmid: note: %s", note)
        return answer
