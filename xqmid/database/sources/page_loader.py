"""One page of a source: fetched or read, extracted in a worker, and cached."""

import os
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from xqmid.database.drifting import PageDriftError
from xqmid.database.session import Session
from xqmid.database.settings import Source
from xqmid.database.snapshot import ReadReport, digest
from xqmid.database.sources import locations
from xqmid.database.sources.locations import Place
from xqmid.database.sources.page_task import Content, Extract, Task
from xqmid.database.workspace import stamp
from xqmid.engine.workers import Budget
from xqmid.errors import DriftError, PageError

if TYPE_CHECKING:
    from xqmid.fetch import Reply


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
        """What is the same for two visits that ended on the same page."""
        return self.url.partition("#")[0] if self.reply else locations.identity(self.place)

    @property
    def names(self) -> set[str]:
        """Its name, and that of the place that was asked for."""
        return {self.name, locations.identity(self.place)}


@dataclass(frozen=True)
class Visit(Origin):
    """A page that was extracted. Its reply no longer holds the content."""

    #: A hash of all that `extract` was made from.
    key: str
    extract: Extract


class Visitor:
    """Reads pages for one source in one query. Threads may share it."""

    def __init__(self, session: Session, source: Source, report: ReadReport) -> None:
        self.session, self.source, self.report = session, source, report
        self._resources = session.resources
        self._counting, self._repairing = threading.Lock(), threading.Lock()
        self._tried: set[Path] = set()

    def task(self, *, detail: bool = False) -> Task:
        """How the source's pages, or its detail pages, are to be read now."""
        rule = self._resources.workspace.rule_path(self.source.name, detail=detail)
        files = [path for path in (rule, rule.with_suffix(".json")) if self.report.watch(stamp, str(path))]
        version = digest(*(path.read_bytes() for path in files)) if rule in files else ""
        follow = None if detail else self.source.follow
        return Task(self.source.name, rule, version, self.source.tidier, follow, detail)

    def visit(self, task: Task, place: Place, base: str | None = None) -> Visit:
        """The page as XML. Nothing reaches either cache unless that succeeds."""
        extraction_cache = self._resources.extraction_cache
        page = (
            (str(place), self._resources.hides_paths) if isinstance(place, Path) else (place.url, place.form)
        )
        slot = (str(task.rule), page)
        if self.session.refresh or not extraction_cache.has(slot):
            self._resources.rules.prepare()
        content, origin = self.content(place, base)
        reply = origin.reply
        key = digest(content.data, content.url, content.kind, content.encoding, task)
        if stored := extraction_cache.get(slot, key):
            extract = Extract(stored[0], **stored[1])
        else:
            try:
                extract = self._extract(task, content)
            except PageDriftError as drift:
                if not self.source.auto_repair:
                    raise
                task = self._repaired(drift)
                key = digest(content.data, content.url, content.kind, content.encoding, task)
                extract = self._extract(task, content)
            facts = {name: value for name, value in vars(extract).items() if name != "xml"}
            extraction_cache.put(slot, key, extract.xml, facts)
        if reply:
            self._resources.fetcher.keep(reply)
        self._count(reply, extracted=not stored)
        return Visit(place, origin.url, reply and replace(reply, content=b""), key, extract)

    def content(self, place: Place, base: str | None = None) -> tuple[Content, Origin]:
        """The page's bytes. `base` is the URL that a saved page stands for, where a link to it said so."""
        source, session = self.source, self.session
        session.before_page(fetched=not isinstance(place, Path))
        if isinstance(place, Path):
            from xqmid.fetch.loading import read_file

            self.report.watch(stamp, str(place))
            folder, hidden = self._resources.workspace.folder, self._resources.hides_paths
            name = (
                place.name if hidden and not place.is_relative_to(folder) else os.path.relpath(place, folder)
            )
            url = base or source.url or (locations.shown(place, folder) if hidden else place).as_uri()
            return Content(read_file(place), url, name, place.suffix.lower(), source.encoding), Origin(
                place, url, None
            )
        reply = self._resources.fetcher.fetch(
            place, refresh=session.refresh, offline=session.offline, keep=False
        )
        encoding = reply.charset if source.render else source.encoding or reply.charset
        return Content(reply.content, reply.url, reply.url, reply.content_type, encoding), Origin(
            place, reply.url, reply
        )

    def lead(self, origin: Origin, link: str) -> "tuple[Place, str | None] | None":
        """The place and base that a page's link leads to; none from a saved page to one not beside it."""
        if origin.reply:
            return origin.reply.follow(link), None
        path = locations.saved(link, Path(str(origin.place)), origin.url, self.report)
        return (path, link if self.source.url else None) if path else None

    def detail_place(self, origin: Origin, link: str) -> "tuple[Place, str | None]":
        """As `lead`, but raises `PageError` for a link that leads nowhere."""
        if led := self.lead(origin, link):
            return led
        raise PageError(f"the detail page {link} is not saved in the folder of the page that links to it")

    def _extract(self, task: Task, content: Content) -> Extract:
        """The one place where a source's rule runs, and so where its `DriftError` first shows."""
        limits = self.session.settings.limits
        budget = Budget(limits.time, limits.memory, f"reading {content.name} with rules/{task.rule.name}")
        try:
            with self._resources.rules.borrow() as worker:
                extract: Extract = worker.call(
                    "xqmid.database.sources.page_worker.extract", task, content, budget=budget
                )
        except DriftError as error:
            raise PageDriftError(str(error), task, content) from error
        return extract

    def _repaired(self, drift: PageDriftError) -> Task:
        """The task with its rule repaired. That is tried once in a query, by the first page to drift."""
        from xqmid.database.source_repair import auto_repair

        with self._repairing:
            task = self.task(detail=drift.task.detail)
            if task.version == drift.task.version and task.rule not in self._tried:
                self._tried.add(task.rule)
                auto_repair(self, drift)
            return self.task(detail=task.detail)

    def _count(self, reply: "Reply | None", *, extracted: bool) -> None:
        report = self.report
        with self._counting:
            report.pages += 1
            report.extracted += extracted
            if reply:
                report.downloaded += not reply.cached
                report.expires = min(report.expires, reply.fetched + reply.request.lifetime)
        self.session.report(self.source.name, read=1)
