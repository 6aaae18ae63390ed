"""A source or view as one XML document, and what tells whether it is still current."""

import hashlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from xqmid.database.errors import SourceError


class Watch(NamedTuple):
    """Something that a document was made from: it is unchanged while `look(argument)` gives `seen`."""

    look: Callable[[Any], object]
    argument: Any
    seen: object


@dataclass
class ReadReport:
    """What reading a source or view took, and what came up. It is filled as the reading goes."""

    pages: int = 0
    #: Of the pages, those that a site sent, and those whose XML was not in the cache.
    downloaded: int = 0
    extracted: int = 0
    seconds: float = 0
    #: Whether a source's `max-pages` ended it while the site had more.
    capped: bool = False
    failures: list[SourceError] = field(default_factory=list)
    #: What the user should know, although nothing failed.
    notes: list[str] = field(default_factory=list)
    watches: list[Watch] = field(default_factory=list)
    #: When the first of its fetched pages outlives the source's lifetime.
    expires: float = math.inf

    def watch(self, look: Callable[[Any], Any], argument: Any) -> Any:
        """`look(argument)`, remembered so that a change is noticed."""
        seen = look(argument)
        self.watches.append(Watch(look, argument, seen))
        return seen

    def include(self, part: "ReadReport") -> None:
        """Makes this depend on all that a document it was made from depends on."""
        self.failures += part.failures
        self.notes += part.notes
        self.capped |= part.capped
        self.watches += part.watches
        self.expires = min(self.expires, part.expires)

    def is_current(self) -> bool:
        """Whether reading again would give the same."""
        return time.time() < self.expires and all(look(each) == seen for look, each, seen in self.watches)


@dataclass(frozen=True, eq=False)
class Document:
    """What `doc(uri)` gives."""

    name: str
    #: The name, with any parameters in one fixed spelling.
    uri: str
    #: Changes whenever `xml` does, so it can serve as an ETag.
    version: str
    xml: str = field(repr=False)
    #: (page's URL, number of records) for each page, in order.
    origins: tuple[tuple[str, int], ...] = field(default=(), repr=False)
    report: ReadReport = field(default_factory=ReadReport, repr=False)

    def summary(self) -> str:
        """What reading it took, on one line."""
        report, facts = self.report, []
        if report.pages:
            facts += [
                f"{sum(count for _, count in self.origins)} records",
                f"{report.pages} page{'s' * (report.pages != 1)}",
                f"{report.downloaded} downloaded",
                f"{report.pages - report.extracted} already extracted in the cache",
            ]
        if report.capped:
            facts.append("ended by max-pages")
        if report.failures:
            facts.append(f"{len(report.failures)} failed")
        return f"{self.uri}: {', '.join([*facts, f'{report.seconds * 1000:.0f} ms'])}"


def digest(*parts: object) -> str:
    """A short hash of bytes, and of other values by their `repr`."""
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode(errors="backslashreplace")
        total.update(b"%d:" % len(data))
        total.update(data)
    return total.hexdigest()[:32]
