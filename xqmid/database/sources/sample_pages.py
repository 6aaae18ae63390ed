"""A source's pages themselves, for learning from them. They are loaded as a query loads them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from xqmid.database.parallel import in_parallel
from xqmid.database.session import Session
from xqmid.database.settings import Source
from xqmid.database.snapshot import ReadReport
from xqmid.database.sources import locations
from xqmid.database.sources.page_loader import Origin, Visitor
from xqmid.database.sources.reader import WIDTH
from xqmid.errors import UsageError

if TYPE_CHECKING:
    from xqmid.page import Page


class Sampler:
    """Loads pages with one source's settings. The source need not be in xqmid.toml yet."""

    def __init__(self, session: Session, source: Source) -> None:
        self._resources, self._source = session.resources, source
        self._visitor = Visitor(session, source, ReadReport())
        self._origins: dict[Page, Origin] = {}

    def pages(self, parameters: Mapping[str, str], limit: int | None = None) -> "list[Page]":
        """The first `limit` pages that the source lists. Its defaults and samples stand in for parameters."""
        source = self._source
        values = {**source.parameters, **source.samples, **parameters}
        if missing := [name for name in source.takes if name not in values]:
            raise UsageError(
                f"{source.name} has the parameter {missing[0]}; give a value that finds records, "
                f"by adding --param {missing[0]}=VALUE to xqmid learn"
            )
        starts = locations.starts(source, values, self._resources.workspace.folder, ReadReport())
        return in_parallel(self._load, starts[:limit], WIDTH)

    def linked(self, page: "Page", link: str) -> "Page":
        """The page that a link in one of `pages` leads to, if a query may follow it."""
        return self._load(*self._visitor.detail_place(self._origins[page], link))

    def keep(self) -> None:
        """Caches the pages loaded so far, once they have proved to be what the source is about."""
        for origin in self._origins.values():
            if origin.reply:
                self._resources.fetcher.keep(origin.reply)

    def _load(self, place: "locations.Place", base: str | None = None) -> "Page":
        content, origin = self._visitor.content(place, base)
        page = content.page(self._source.tidier)
        self._origins[page] = origin
        return page
