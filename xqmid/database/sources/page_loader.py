"""Loading a source's pages from their files or sites, for a query or for learning."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlsplit

from xqmid.database.parallel import map_in_parallel
from xqmid.database.session import Session
from xqmid.database.settings import Source
from xqmid.database.snapshot import ReadReport, digest
from xqmid.database.sources import locations
from xqmid.database.sources.locations import Place
from xqmid.database.sources.page_task import Extract, Loaded, Task
from xqmid.database.workspace import stamp
from xqmid.errors import PageError
from xqmid.fetch.content import Content
from xqmid.fetch.request import escape_references
from xqmid.files import finish_writing, relative_path

if TYPE_CHECKING:
    from xqmid.fetch import Reply
    from xqmid.page import Page

#: Pages of one source that are asked for at once. The fetcher paces each host.
WIDTH = 8
#: By these a site knows that a script asks, and so sends a fragment.
_SCRIPT_HEADERS = (("hx-request", "true"), ("x-requested-with", "XMLHttpRequest"))


@dataclass(frozen=True)
class Origin:
    """Where a page came from."""

    place: Place
    #: Where redirects ended. For a saved page, what its links are relative to.
    url: str
    #: The site's answer; none for a saved page.
    reply: "Reply | None"

    @property
    def name(self) -> str:
        """A key that is equal for two visits that ended on the same page."""
        is_got = self.reply and self.reply.request.method == "GET"
        return self.url.partition("#")[0] if is_got else locations.identify_place(self.place)

    @property
    def names(self) -> set[str]:
        """Its name, and that of the place that was asked for."""
        return {self.name, locations.identify_place(self.place)}

    def with_content(self, content: Content, frame: Content | None = None) -> Loaded:
        """The page as a worker gets it, with what the reply's headers say of further pages."""
        if not self.reply:
            return Loaded(content, frame=frame)
        return Loaded(content, self.reply.link, frame, self.reply.total)


class PageLoader:
    """Loads pages for one source in one query. Threads may share it."""

    def __init__(self, session: Session, source: Source, report: ReadReport) -> None:
        self.session, self.source, self.report = session, source, report
        self._resources = session.resources

    def task(self, *, detail: bool = False) -> Task:
        """How the source's pages, or its detail pages, are to be read now."""
        rule = self._resources.workspace.rule_path(self.source.name, detail=detail)
        finish_writing(
            [
                self._resources.workspace.schema_path(self.source.name, detail=detail),
                rule.with_suffix(".json"),
                rule,
            ]
        )
        files = [path for path in (rule, rule.with_suffix(".json")) if self.report.watch(stamp, str(path))]
        texts = [path.read_bytes() for path in files]
        version = digest(*texts) if rule in files else ""
        dated = any(b"data-xqmid-fetched" in text for text in texts)
        follow = None if detail else self.source.follow
        return Task(
            self.source.name, rule, version, self.source.tidier, follow, detail, dated, self.source.paging
        )

    def content(self, place: Place, base: str | None = None, *, anew: bool = False) -> tuple[Content, Origin]:
        """The page's bytes; with `anew`, not the cache's.

        `base` is the URL that a saved page stands for, where a link to it said so.
        """
        source, session = self.source, self.session
        session.before_page(fetched=not isinstance(place, Path))
        if isinstance(place, Path):
            from xqmid.fetch.loading import read_content

            self.report.watch(stamp, str(place))
            folder, hidden = self._resources.workspace.folder, self._resources.hides_paths
            name = place.name if hidden and not place.is_relative_to(folder) else relative_path(place, folder)
            url = base or source.url or (locations.public_url(place, folder) if hidden else place.as_uri())
            return read_content(place, name, url, source.encoding), Origin(place, url, None)
        if place.render:
            limit = min(place.load_limit, session.settings.limits.pages)
            place = replace(place, max_loads=source.max_pages, load_limit=limit)
        reply = self._resources.fetcher.fetch(
            place, refresh=session.refresh or anew, offline=session.offline, keep=False
        )
        return reply.as_content(encoding=source.encoding), Origin(place, reply.url, reply)

    def lead(self, origin: Origin, link: str) -> "tuple[Place, str | None] | None":
        """The place and base that a page's link leads to; none from a saved page to one not beside it."""
        if origin.reply:
            return origin.reply.follow(link), None
        path = locations.find_saved_file(link, Path(str(origin.place)), origin.url, self.report)
        return (path, link if self.source.url else None) if path else None

    def next_place(self, origin: Origin, extract: Extract) -> "tuple[Place, str | None] | None":
        """As `lead`, for the page after this one."""
        if not (extract.next and origin.reply):
            return self.lead(origin, extract.next) if extract.next else None
        form = None if extract.form is None else tuple((name, value) for name, value in extract.form)
        if (name := extract.parameter) and (posted := origin.reply.request.form):
            # The source's form goes along. The address keeps the parameter too, so that counting can go on.
            value = escape_references(dict(parse_qsl(urlsplit(extract.next).query))[name])
            form = (*(each for each in posted if each[0] != name), (name, value))
        headers = _SCRIPT_HEADERS if extract.fragment else ()
        request = origin.reply.follow(extract.next, form)
        return replace(request, form_encoding=extract.encoding, script_headers=headers), None

    def detail_place(self, origin: Origin, link: str) -> "tuple[Place, str | None]":
        """As `lead`, but raises `PageError` for a link that leads nowhere."""
        if led := self.lead(origin, link):
            return led
        raise PageError(f"the detail page {link} is not saved in the folder of the page that links to it")


class Sampler:
    """Loads pages with one source's settings. The source need not be in xqmid.toml yet."""

    def __init__(self, session: Session, source: Source) -> None:
        self._resources, self._source = session.resources, source
        self.loader = PageLoader(session, source, ReadReport())
        #: How each page that was loaded came.
        self.origins: dict[Page, Origin] = {}

    def pages(self, parameters: Mapping[str, str], limit: int | None = None) -> "list[Page]":
        """The first `limit` pages that the source lists. Its defaults and samples stand in for parameters."""
        source = self._source
        values = source.sample_values(parameters)
        starts = locations.starts(source, values, self._resources.workspace.folder, ReadReport())
        return map_in_parallel(self._load, starts[:limit], WIDTH)

    def linked(self, page: "Page", link: str) -> "Page":
        """The page that a link in one of `pages` leads to, if a query may follow it."""
        return self._load(*self.loader.detail_place(self.origins[page], link))

    def keep(self) -> None:
        """Caches the pages loaded so far, once they have proved to be what the source is about."""
        for origin in self.origins.values():
            if origin.reply:
                self._resources.fetcher.keep(origin.reply)

    def _load(self, place: "locations.Place", base: str | None = None) -> "Page":
        content, origin = self.loader.content(place, base)
        page = content.page(self._source.tidier)
        self.origins[page] = origin
        return page
