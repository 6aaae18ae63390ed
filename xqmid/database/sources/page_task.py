"""What is sent to a worker for one page, and what comes back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xqmid.page import Page

#: Hexadecimal digits of each record's fingerprint.
FINGERPRINT = 16


@dataclass(frozen=True)
class Content:
    """A page's bytes, and how to read them."""

    data: bytes = field(repr=False)
    url: str
    #: What messages call it.
    name: str
    #: A media type, or a file name's suffix.
    kind: str
    encoding: str | None

    def page(self, tidier: str | None) -> "Page":
        """The bytes read as HTML."""
        from xqmid.page import parse

        return parse(
            self.data, url=self.url, encoding=self.encoding, name=self.name, tidier=tidier or "html5"
        )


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


@dataclass(frozen=True)
class Extract:
    """One page as XML."""

    xml: str = field(repr=False)
    count: int
    #: Whether it is an XML document as it came, and not a rule's output.
    as_is: bool = False
    next: str = ""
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
