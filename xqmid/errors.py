"""The errors that xqmid raises on purpose, divided by what the caller would do next."""

from typing import TYPE_CHECKING

from xqmid.lazy import import_on_use

if TYPE_CHECKING:
    from xqmid.database.errors import FetchLimitError as FetchLimitError
    from xqmid.database.errors import SourceError as SourceError
    from xqmid.database.errors import UnknownDocumentError as UnknownDocumentError
    from xqmid.database.errors import UnknownSourceError as UnknownSourceError
    from xqmid.engine.errors import EvaluationError as EvaluationError
    from xqmid.engine.errors import MemoryLimitError as MemoryLimitError
    from xqmid.engine.errors import QuerySyntaxError as QuerySyntaxError
    from xqmid.engine.errors import QueueLimitError as QueueLimitError
    from xqmid.engine.errors import TimeLimitError as TimeLimitError
    from xqmid.engine.errors import WorkerError as WorkerError

#: The errors of queries and sources are defined beside the code that raises them.
_OF_QUERIES = "EvaluationError MemoryLimitError QuerySyntaxError QueueLimitError TimeLimitError WorkerError"
_HOMES = {
    **dict.fromkeys(_OF_QUERIES.split(), "xqmid.engine.errors"),
    **dict.fromkeys(
        ("FetchLimitError", "SourceError", "UnknownDocumentError", "UnknownSourceError"),
        "xqmid.database.errors",
    ),
    "PageDriftError": "xqmid.database.sources.page_task",
}
if not TYPE_CHECKING:
    __getattr__ = import_on_use(__name__, _HOMES)


class XqmidError(Exception):
    """Root of every error raised on purpose. The message says where, what and what to try."""


class UsageError(XqmidError):
    """An argument or option cannot be used as given."""


class PageError(XqmidError):
    """The input cannot be read as a web page."""


class IncompleteError(PageError):
    """A page is cut off or holds only a notice, or a list ends before the site says that it does."""


class LimitError(XqmidError):
    """The input or the job is past a stated limit."""


class FetchError(XqmidError):
    """A URL did not give a page."""


class LearnError(XqmidError):
    """The pages hold no records that a rule could be written for."""


class RuleError(XqmidError):
    """A rule or its sidecar cannot be read, compiled or run."""


class DriftError(XqmidError):
    """The page no longer looks like the pages that the rule was learnt from."""

    #: What was found, each in words, where the page is a changed one and not an error or a login page.
    signs: tuple[str, ...] = ()


class RepairError(XqmidError):
    """No repair could be verified; the old rule stands."""


class DomainError(XqmidError):
    """A domain is unknown, or its file is faulty."""


class WorkspaceError(XqmidError):
    """The workspace, or something that it names, is missing or faulty."""


class AccessError(XqmidError):
    """A source is behind a login, and a client of the server asked for it without the server's key."""


class RefusalError(XqmidError):
    """The server refuses a request for a reason that only HTTP has."""

    def __init__(self, status: int, message: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers or {}


class QueryError(XqmidError):
    """A query does not compile, or failed while running."""


class StatusError(FetchError):
    """The site answered, but with a status other than success."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class GuardError(FetchError):
    """A link or redirect leads where a page may not send us. Nothing was sent there."""


class RobotsError(FetchError):
    """The site's robots.txt forbids the page."""

    ADVICE = "pass --no-robots or give the source `robots = false`"


class RedirectError(FetchError):
    """The redirects do not end."""


class BrokenError(FetchError):
    """The connection failed in a way that another attempt may not."""


class ResumeError(XqmidError):
    """An interrupted run cannot go on as asked. What it wrote is left as it is."""


class ClusterError(XqmidError):
    """The Dask cluster cannot be reached, or cannot run the job."""


class AnalyserError(XqmidError):
    """The text is in a language whose analyser is not installed."""
