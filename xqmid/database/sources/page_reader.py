"""One page of a source as XML: extracted in a worker, and cached."""

import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from xqmid.database.session import Session
from xqmid.database.settings import Source
from xqmid.database.snapshot import ReadReport
from xqmid.database.sources.locations import Place
from xqmid.database.sources.page_loader import Origin, PageLoader
from xqmid.database.sources.page_task import Extract, PageDriftError, Task
from xqmid.engine.workers import Budget
from xqmid.errors import DriftError
from xqmid.fetch.content import Content

if TYPE_CHECKING:
    from xqmid.fetch import Reply


@dataclass(frozen=True)
class Visit(Origin):
    """A page that was extracted. Its reply no longer holds the content."""

    #: A hash of all that `extract` was made from.
    key: str
    extract: Extract


class PageReader(PageLoader):
    """Runs the source's rules on the pages that it loads."""

    def __init__(self, session: Session, source: Source, report: ReadReport) -> None:
        super().__init__(session, source, report)
        self._counting, self._repairing = threading.Lock(), threading.Lock()
        self._tried: set[Path] = set()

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
        key = task.key(content)
        if stored := extraction_cache.get(slot, key):
            extract = Extract(stored[0], **stored[1])
        else:
            try:
                extract = self._extract(task, content)
            except PageDriftError as drift:
                if not self.source.auto_repair:
                    raise
                task = self._repaired(drift)
                key = task.key(content)
                extract = self._extract(task, content)
            facts = {name: value for name, value in vars(extract).items() if name != "xml"}
            extraction_cache.put(slot, key, extract.xml, facts)
        if reply:
            self._resources.fetcher.keep(reply)
        self._count(reply, extracted=not stored)
        return Visit(place, origin.url, reply and replace(reply, content=b""), key, extract)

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
        from xqmid.database.sources.rule_repair import auto_repair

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
