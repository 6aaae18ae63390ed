"""How a source can fail a query."""

from collections.abc import Iterable
from difflib import get_close_matches

from xqmid.engine.errors import EvaluationError
from xqmid.errors import LimitError, XqmidError


class UnknownSourceError(XqmidError):
    """A name or URI is no source, view or stored query of the workspace."""


class UnknownDocumentError(UnknownSourceError, EvaluationError):
    """A query names a source that there is not, at its `line` and `column`."""


class SourceError(XqmidError):
    """A source could not be read. `cause` is what went wrong, such as a `FetchError` or a `DriftError`."""

    def __init__(self, source: str, cause: Exception) -> None:
        super().__init__(source, cause)
        self.source = source
        self.cause = self.__cause__ = cause

    @property
    def reason(self) -> str:
        """The cause in words, without the source's name."""
        return str(self.cause).removeprefix(f"{self.source}: ")

    def __str__(self) -> str:
        return f"source {self.source}: {self.reason}"


class FetchLimitError(LimitError):
    """One query asked for more pages than `limits.fetches` allows."""


def suggest_name(word: str, known: Iterable[str], what: str) -> str:
    """The end of a message about an unknown word: the nearest known one, or else all of them."""
    known = sorted(known)
    if near := get_close_matches(word.lower(), known, n=1, cutoff=0.7):
        return f"did you mean {near[0]}?"
    return f"the {what} are {', '.join(known)}" if known else f"there are no {what}"
