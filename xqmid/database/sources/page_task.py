"""What is sent to a worker for one page, and what comes back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from xqmid.database.snapshot import digest
from xqmid.errors import DriftError
from xqmid.fetch.content import Content

#: Hexadecimal digits of each record's fingerprint.
FINGERPRINT = 16


@dataclass(frozen=True)
class Task:
    """How one source reads its pages, or its detail pages."""

    source: str
    rule: Path
    #: A hash of the rule and its sidecar; empty if there is no rule.
    version: str
    tidier: str | None = None
    #: The path of the field whose links are wanted.
    follow: str | None = None
    detail: bool = False
    #: Whether the rule reads the time at which a page was fetched, for dates such as "2 days ago".
    dated: bool = False
    #: How the source pages where it has no link.
    paging: Mapping[str, str] = field(default_factory=dict)

    def key(self, loaded: "Loaded") -> str:
        """A hash of all that decides what the task gives for a page."""
        content, frame = loaded.content, loaded.frame
        read_as = content.url, content.kind, content.encoding, self.dated and content.fetched
        headers = loaded.link_header, loaded.total
        return digest(content.data, read_as, headers, frame.data if frame else b"", self)


@dataclass(frozen=True)
class Loaded:
    """A page as a worker gets it."""

    content: Content
    #: None for a saved page, of which nothing is asked about further pages.
    link_header: str | None = None
    #: For a fragment, the first page of its list.
    frame: Content | None = None
    #: The number of records that the reply's headers state; 0 if they state none.
    total: int = 0


@dataclass(frozen=True)
class Extract:
    """One page as XML."""

    xml: str = field(repr=False)
    count: int
    #: Whether it is an XML document as it came, and not a rule's output.
    as_is: bool = False
    #: The next page's URL, and the rest of its `Step`.
    next: str = ""
    form: list[tuple[str, str]] | None = None
    encoding: str = "utf-8"
    fragment: bool = False
    guessed: bool = False
    parameter: str = ""
    #: Its `Claims`.
    total: int = 0
    first: int = 0
    last: int = 0
    more: bool | None = None
    #: Whether further pages lie behind a form or a script.
    pager: bool = False
    #: Whether that form or script shows in the page. A bare `href="#"` may be a last page's dead link.
    scripted: bool = False
    #: The records' fingerprints, run together.
    fingerprints: str = field(default="", repr=False)
    #: For each record, where the followed field leads; empty where it has no link.
    links: list[str] = field(default_factory=list, repr=False)

    def records(self) -> set[str]:
        """A value for each record, equal for equal records."""
        return {
            self.fingerprints[at : at + FINGERPRINT] for at in range(0, len(self.fingerprints), FINGERPRINT)
        }


class PageDriftError(DriftError):
    """A `DriftError` with the page and the rule that it concerns. No cache holds that page."""

    def __init__(self, message: str, task: Task, content: Content) -> None:
        super().__init__(message)
        self.task, self.content = task, content

    def __reduce__(self) -> tuple[type[DriftError], tuple[str]]:
        return DriftError, (str(self),)
