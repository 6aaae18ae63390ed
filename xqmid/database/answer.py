"""What a query gives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from xqmid.database.errors import SourceError
from xqmid.database.snapshot import Document
from xqmid.engine.runner import Item


@dataclass(frozen=True)
class Explanation:
    """What a query took. `str()` gives it in words."""

    #: Each document, and whether it had to be read anew.
    documents: tuple[tuple[Document, bool], ...] = ()
    rewrites: tuple[str, ...] = ()
    #: Seconds until the sources known up front were read, and from then on.
    reading: float = 0
    running: float = 0

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        for document, anew in self.documents:
            yield document.summary() if anew else f"{document.uri}: in memory"
        yield from (f"rewrite: {rewrite}" for rewrite in self.rewrites)
        yield f"time: {self.reading * 1000:.0f} ms reading sources, {self.running * 1000:.0f} ms running"


class Answer(str):
    """A query's serialised result, with what is known of how it came about."""

    #: With `partial=True`, what could not be read.
    failures: tuple[SourceError, ...] = ()
    #: What the user should know of the sources although nothing failed, such as where paging stopped.
    notes: tuple[str, ...] = ()
    #: With `itemized=True`, each item and its type.
    items: tuple[Item, ...] = ()
    explanation: Explanation = Explanation()

    @classmethod
    def of(cls, text: str, documents: Sequence[Document], *, markup: bool = True) -> "Answer":
        """`text`, as made from these documents. Where it is markup, a comment ends it if it is partial."""
        failures = tuple(
            sorted({each for document in documents for each in document.report.failures}, key=str)
        )
        answer = cls("\n".join(filter(None, [text, partial_mark(failures)])) if failures and markup else text)
        answer.failures = failures
        answer.notes = tuple(dict.fromkeys(note for document in documents for note in document.report.notes))
        return answer

    @property
    def partial(self) -> bool:
        """Whether something that the query asked for is missing from it."""
        return bool(self.failures)


def partial_mark(failures: tuple[SourceError, ...]) -> str:
    """The XML comment that ends a partial result."""
    text = re.sub(r"[^\x20-\ud7ff\ue000-\ufffd]", " ", "; ".join(map(str, failures)))
    return f"<!-- partial result: {re.sub('-(?=-)', '- ', text)} -->"
