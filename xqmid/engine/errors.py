"""How a query or a rule can fail in a worker."""

from xqmid.errors import LimitError, QueryError, XqmidError


class EvaluationError(QueryError):
    """Saxon's own complaint. `line` and `column` are in the user's text, or 0 where they are not known."""

    def __init__(self, message: str, code: str = "", line: int = 0, column: int = 0) -> None:
        super().__init__(message)
        self.code, self.line, self.column = code, line, column


class QuerySyntaxError(EvaluationError):
    """The query does not compile."""


class TimeLimitError(LimitError):
    """A query or a rule ran for longer than `limits.time`."""


class MemoryLimitError(LimitError):
    """A worker held more than `limits.memory`."""


class QueueLimitError(LimitError):
    """More than `limits.queue` queries were waiting for a worker."""


class WorkerError(XqmidError):
    """A worker died during its job, or the database was closed."""
