"""One page of a source as XML: extracted in a worker, and cached."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from xqmid.database.session import Session
from xqmid.database.settings import Source
from xqmid.database.snapshot import ReadReport
from xqmid.database.sources.locations import Place, identify_place
from xqmid.database.sources.page_loader import Origin, PageLoader
from xqmid.database.sources.page_task import Extract, Loaded, PageDriftError, Task
from xqmid.engine.workers import Budget
from xqmid.errors import DriftError, IncompleteError
from xqmid.fetch.content import Content

if TYPE_CHECKING:
    pass

#: Seconds before each further attempt at a page that came incomplete.
RETRY_PAUSES = (0.25, 1.0)
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Visit(Origin):
    """A page that was extracted."""

    #: A hash of all that `extract` was made from.
    key: str
    extract: Extract
    #: Whether its XML was not in the cache.
    is_new: bool
    #: None once the page has been kept.
    content: Content | None


class PageReader(PageLoader):
    """Runs the source's rules on the pages that it loads."""

    def __init__(self, session: Session, source: Source, report: ReadReport) -> None:
        super().__init__(session, source, report)
        self._counting, self._repairing = threading.Lock(), threading.Lock()
        self._tried: set[Path] = set()

    def visit(
        self,
        task: Task,
        place: Place,
        base: str | None = None,
        frame: Content | None = None,
        *,
        anew: bool = False,
    ) -> Visit:
        """The page as XML. The site's reply is cached only by `keep`. `frame` is for a fragment."""
        extraction_cache = self._resources.extraction_cache
        page = (str(place), self._resources.hides_paths) if isinstance(place, Path) else identify_place(place)
        slot = (str(task.rule), page)
        if self.session.refresh or not extraction_cache.has(slot):
            self._resources.rules.prepare()
        content, origin = self.content(place, base, anew=anew)
        loaded = origin.with_content(content, frame)
        if stored := extraction_cache.get(slot, task.key(loaded)):
            extract = Extract(stored[0], **stored[1])
        else:
            try:
                extract = self._extract(task, loaded)
            except PageDriftError as drift:
                if not self.source.auto_repair or frame:
                    raise
                task = self._repaired(drift)
                extract = self._extract(task, loaded)
            facts = {name: value for name, value in vars(extract).items() if name != "xml"}
            extraction_cache.put(slot, task.key(loaded), extract.xml, facts)
        return Visit(place, origin.url, origin.reply, task.key(loaded), extract, not stored, content)

    def retry(self, place: Place, attempt: Callable[[bool], _Value]) -> _Value:
        """`attempt(False)`, and `attempt(True)` after a pause for as long as a site's page is incomplete."""
        pauses = () if isinstance(place, Path) or self.session.offline else RETRY_PAUSES
        for number, pause in enumerate(pauses):
            try:
                return attempt(number > 0)
            except IncompleteError:
                time.sleep(pause)
        return attempt(bool(pauses))

    def keep(self, visit: Visit) -> Visit:
        """Caches and counts a page that has proved whole, and returns it without its bytes."""
        reply, report = visit.reply, self.report
        if visit.content is None:
            return visit
        if reply:
            self._resources.fetcher.keep(reply)
        with self._counting:
            report.pages += 1
            report.extracted += visit.is_new
            if reply:
                report.downloaded += not reply.cached
                report.expires = min(report.expires, reply.fetched + reply.request.lifetime)
        self.session.report(self.source.name, read=1)
        return replace(visit, reply=reply and replace(reply, content=b""), content=None)

    def call_worker(self, function: str, job: str, *arguments: object) -> Any:
        """A function of `page_worker`, under the workspace's limits. `job` names it in messages."""
        limits = self.session.settings.limits
        with self._resources.rules.borrow() as worker:
            budget = Budget(limits.time, limits.memory, job)
            return worker.call(f"xqmid.database.sources.page_worker.{function}", *arguments, budget=budget)

    def _extract(self, task: Task, loaded: Loaded) -> Extract:
        """The one place where a source's rule runs, and so where its `DriftError` first shows."""
        job = f"reading {loaded.content.name} with rules/{task.rule.name}"
        try:
            extract: Extract = self.call_worker("extract", job, task, loaded)
        except DriftError as error:
            raise PageDriftError(str(error), task, loaded.content) from error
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
