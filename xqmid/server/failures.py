"""The one place where errors become HTTP statuses, and lose the server's paths."""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from starlette.responses import JSONResponse, Response

from xqmid import errors
from xqmid.database import Database
from xqmid.database.answer import Answer, print_partial_mark
from xqmid.database.errors import FetchLimitError, SourceError, UnknownSourceError
from xqmid.engine.errors import EvaluationError, MemoryLimitError, QueueLimitError, TimeLimitError

#: An error has the status of its nearest class here, and otherwise 500.
STATUSES: dict[type, int] = {
    errors.UsageError: 400,
    errors.QueryError: 400,
    errors.AccessError: 403,
    UnknownSourceError: 404,
    errors.LimitError: 413,
    errors.PageError: 422,
    errors.LearnError: 422,
    errors.DomainError: 422,
    errors.DriftError: 422,
    errors.RepairError: 422,
    FetchLimitError: 429,
    SourceError: 502,
    errors.FetchError: 502,
    QueueLimitError: 503,
    TimeLimitError: 504,
    MemoryLimitError: 507,
}
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_FOLDERS = re.compile(r"""(?:file:/+|(?<![^\s"'(=])/)(?:[^\s/"']+/)+""")


@dataclass(frozen=True)
class Failure:
    """What a client is told of an error."""

    error: errors.XqmidError
    status: int
    message: str
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, error: errors.XqmidError, database: Database) -> "Failure":
        # The lines after a query error's first are the client's own, in which /root/item is no file.
        own, *quoted = str(error).split("\n", 1 if isinstance(error, EvaluationError) else 0)
        own = mask_paths(own, database, elsewhere=isinstance(error, SourceError))
        message = "\n".join([own, *map(strip_unprintable, quoted)])
        if isinstance(error, errors.RefusalError):
            return cls(error, error.status, message, error.headers)
        status = next((STATUSES[each] for each in type(error).__mro__ if each in STATUSES), 500)
        return cls(error, status, message, {"Retry-After": "1"} if isinstance(error, QueueLimitError) else {})


def as_json(failure: Failure, path: str) -> Response:
    """A failure as it is told outside the two dialects."""
    error = failure.error
    told = {"kind": type(error).__name__, "status": failure.status, "message": failure.message}
    if isinstance(error, EvaluationError):
        told |= {"code": error.code, "line": error.line, "column": error.column}
    if isinstance(error, SourceError):
        told["source"] = error.source
    return JSONResponse({"error": told}, failure.status, failure.headers)


def strip_unprintable(text: str) -> str:
    """`text` without the characters that XML, UTF-8 or a terminal cannot take."""
    return _UNPRINTABLE.sub("\ufffd", text)


def mask_paths(text: str, database: Database, *, elsewhere: bool = True) -> str:
    """A message with files named from the workspace on. `elsewhere`: any other file by its name alone."""
    folders = (database.workspace.folder, Path(__file__).parents[2], Path(sys.prefix), Path.home())
    for folder in folders:
        if folder.parent != folder:
            spellings = "|".join(map(re.escape, (folder.as_uri(), f"file:{folder}", str(folder))))
            text = re.sub(rf"(?<![\w/.-])(?:{spellings})(?:/|(?![\w.-]))", "", text)
    return strip_unprintable(_FOLDERS.sub("", text) if elsewhere else text)


def mask_answer_paths(answer: Answer, database: Database) -> Answer:
    """The answer with no paths in what it says of its failures and notes."""
    if not (answer.partial or answer.notes):
        return answer
    failures = tuple(
        SourceError(each.source, errors.XqmidError(mask_paths(each.reason, database)))
        for each in answer.failures
    )
    new = Answer(answer.replace(print_partial_mark(answer.failures), print_partial_mark(failures)))
    vars(new).update(vars(answer), failures=failures)
    new.notes = tuple(mask_paths(note, database) for note in answer.notes)
    return new
