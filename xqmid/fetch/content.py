"""A page's bytes with all that says how to read them, whether they came from a file, a site or an archive."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xqmid.page import Page


@dataclass(frozen=True)
class Content:
    """A page's bytes and their origin. Nothing is parsed until `page` is called."""

    data: bytes = field(repr=False)
    url: str
    #: What messages call it.
    name: str
    #: A media type, or a file name's suffix.
    kind: str = ""
    encoding: str | None = None
    #: When a site sent it, in seconds since 1970.
    fetched: float | None = None

    def page(self, tidier: str | None = None) -> "Page":
        """The content as a page. Raises `PageError` or `LimitError`."""
        from xqmid.page import parse

        return parse(
            self.data,
            url=self.url,
            encoding=self.encoding,
            name=self.name,
            tidier=tidier or "html5",
            fetched=self.fetched,
            content_type=self.kind,
        )
