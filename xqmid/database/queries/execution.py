"""One query, from its text to its answer."""

import logging
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from xqmid.database.answer import Answer, Explanation
from xqmid.database.errors import UnknownSourceError
from xqmid.database.parallel import in_parallel
from xqmid.database.queries.documents import WIDTH, Reading
from xqmid.database.session import KEPT_DOCUMENTS, Session
from xqmid.database.snapshot import Document
from xqmid.database.source_uri import CATALOGUE, Address, locate
from xqmid.engine.errors import EvaluationError, WorkerError
from xqmid.engine.runner import Query, read_items
from xqmid.engine.workers import Budget
from xqmid.errors import XqmidError

#: A query with one of these may name a source in order to see whether there is one.
_MAY_PROBE = re.compile(r"doc-available|\bcatch\b")
# Saxon drops the code of some errors that arise late.
_NO_DOCUMENT = ("FODC0002", "")
_NILS = "nil values are passed over where a number or a date is wanted"
_NOT_MARKUP = re.compile(r"""method\s*["'](text|json)""")
#: Gets each note when it is new, since a caller who takes an answer for plain text never sees `.notes`.
NOTES = logging.getLogger("xqmid.notes")


class Answering:
    """Reads the sources that a query reaches, and runs it."""

    def __init__(self, session: Session, query: Query, budget: Budget) -> None:
        self._session, self._query, self._budget = session, query, budget
        self._reading = Reading(session)
        self._borrow = partial(session.resources.queries.borrow, session.settings.limits.queue)
        #: Why sources known up front could not be read. That counts only if the query reaches them.
        self._unread: dict[Address, XqmidError] = {}
        #: What the worker was refused: an unknown name, which a query may catch, or anything else.
        self._unknown: UnknownSourceError | None = None
        self._failure: XqmidError | None = None
        #: The URIs that the query computed, in the order it reached them.
        self._computed: list[str] = []

    def answer(self, context: str | None) -> Answer:
        """Raises `XqmidError`. `context` is the URI of the document to serve as context item."""
        start, reading = time.perf_counter(), self._reading
        addresses = self._addresses()
        focus = locate(context, self._session.settings) if context else None
        self._read([*addresses.values(), *([focus] if focus else [])])
        if focus in self._unread:
            raise self._unread[focus]
        given = reading.documents
        documents = {uri: given[each.uri] for uri, each in addresses.items() if each.uri in given}
        self._type_fields()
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
        rewrites = self._query.plan.rewrites + (_NILS,) * self._query.passes_over_nils
        rewrites += tuple(f"{path} is ordered as a number" for path in sorted(self._query.numbers))
        return self._finish(written, Explanation(used, rewrites, read - start, time.perf_counter() - read))

    def _addresses(self) -> dict[str, Address]:
        addresses = {}
        for uri in filter(None, self._query.plan.sources):
            try:
                addresses[uri] = locate(uri, self._session.settings)
            except UnknownSourceError:
                if not _MAY_PROBE.search(self._query.text):
                    raise
        return addresses

    def _read(self, addresses: list[Address]) -> None:
        missing = [each for each in dict.fromkeys(addresses) if not self._reading.at_hand(each)]
        if missing:
            # The worker starts meanwhile, and a query that does not compile waits for no site.
            jobs: list[Callable[[], None]] = [self._check, *(partial(self._try, each) for each in missing)]
            in_parallel(lambda job: job(), jobs, WIDTH + 1)

    def _type_fields(self) -> None:
        """Tells the query which of the fields that it orders hold numbers."""
        if names := self._query.ordered_names:
            from xqmid.database.catalogue import numeric_fields

            catalogue = Reading(self._session).document(locate(CATALOGUE, self._session.settings))
            if numbers := {path for path in numeric_fields(catalogue) if path.rpartition("/")[2] in names}:
                self._query = replace(self._query, numbers=frozenset(numbers))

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
        try:
            with self._borrow() as worker:
                written = worker.run(self._query, documents, context, self._resolve, self._budget)
        except (EvaluationError, WorkerError) as error:
            code = getattr(error, "code", None)
            # Saxon knows only that a document did not come; the cause is here.
            if cause := self._failure or (code in _NO_DOCUMENT and self._unknown):
                raise cause from cause.__cause__
            if (query := self._another_way(code, str(error))) is None:
                raise
            self._query = query
            return self._run(documents, context)
        # A `catch *` meant for something else must not hide a failed source.
        if self._failure:
            raise self._failure
        return written

    def _another_way(self, code: str | None, message: str) -> Query | None:
        """The query planned so as to avoid this error, if there is such a way. Others pay nothing for it."""
        query = self._query
        if code == "FORG0001" or (not code and "Cannot convert" in message):
            has_nils = any(":nil=" in document.xml for document in self._reading.documents.values())
            return replace(query, passes_over_nils=True) if has_nils and not query.passes_over_nils else None
        # A few deeply nested rewritten joins crash Saxon's optimiser.
        return replace(query, rewrites_joins=False) if not code and query.plan.rewrites else None

    def _resolve(self, uri: str) -> str | None:
        if self._failure is None:
            try:
                address = locate(uri, self._session.settings)
                self._failure = self._unread.get(address)
                self._computed.append(uri)
                return None if self._failure else self._reading.document(address).xml
            except UnknownSourceError as error:
                self._unknown = error
            except XqmidError as error:
                self._failure = error
        return None

    def _finish(self, written: str, explanation: Explanation) -> Answer:
        query = self._query
        items = read_items(written) if query.itemized else ()
        text = "\n".join(item.text for item in items) if query.itemized else written
        plain = query.serialization.get("method") in ("text", "json") or _NOT_MARKUP.search(query.text)
        documents = [document for document, _ in explanation.documents]
        answer = Answer.of(text, documents, markup=bool(query.output or not plain))
        answer.items, answer.explanation = items, explanation
        for note in Answer.of("", [document for document, anew in explanation.documents if anew]).notes:
            NOTES.warning("xqmid: note: %s", note)
        return answer
