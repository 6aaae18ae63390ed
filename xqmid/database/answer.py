"""What a query gives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, BinaryIO

from xqmid.database.errors import SourceError
from xqmid.database.snapshot import Document
from xqmid.engine.runner import Item
from xqmid.engine.static_types import Shape
from xqmid.rule.exporting import BOM, Exportable

if TYPE_CHECKING:
    from xqmid.rule.result import Result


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


class Answer(str, Exportable):
    """A query's serialised result, with what is known of how it came about."""

    #: With `partial=True`, what could not be read.
    failures: tuple[SourceError, ...] = ()
    #: What the user should know of the sources although nothing failed, such as where paging stopped.
    notes: tuple[str, ...] = ()
    #: With `itemized=True`, each item and its type.
    items: tuple[Item, ...] = ()
    explanation: Explanation = Explanation()
    #: What the text is made of; None where the query chose its own serialisation.
    content: tuple[Item, ...] | None = None
    #: What the XSDs say of the documents that it came from.
    shapes: tuple[Shape, ...] = ()

    @classmethod
    def of(cls, text: str, documents: Sequence[Document], *, markup: bool = True) -> "Answer":
        """`text`, as made from these documents. Where it is markup, a comment ends it if it is partial."""
        failures = tuple(
            sorted({each for document in documents for each in document.report.failures}, key=str)
        )
        answer = cls(
            "\n".join(filter(None, [text, print_partial_mark(failures)])) if failures and markup else text
        )
        answer.failures = failures
        answer.notes = tuple(dict.fromkeys(note for document in documents for note in document.report.notes))
        return answer

    @property
    def partial(self) -> bool:
        """Whether something that the query asked for is missing from it."""
        return bool(self.failures)

    @cached_property
    def result(self) -> "Result":
        """A record for each item. Raises `UsageError` for an item that can be none."""
        from xqmid.database.queries.output import as_result

        return as_result(self)

    @property
    def records(self) -> list[dict[str, Any]]:
        """A dictionary of typed values for each record, as docs/output.md describes."""
        return self.result.records

    def write(self, format: str, out: BinaryIO) -> None:
        """Writes the content of a file in one of `FILE_TYPES`. A partial one says so, if it is text."""
        from xqmid.database.queries.output import write

        out.write(BOM * (format == "csv"))
        write(self, format, out)


def print_partial_mark(failures: tuple[SourceError, ...]) -> str:
    """The XML comment that ends a partial result."""
    text = re.sub(r"[^\x20-\ud7ff\ue000-\ufffd]", " ", "; ".join(map(str, failures)))
    return f"<!-- partial result: {re.sub('-(?=-)', '- ', text)} -->"
