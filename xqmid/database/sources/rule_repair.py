"""Repairing one rule of a source from the pages on which it failed, and saving the result."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from xqmid.database import journal
from xqmid.database.credentials import is_logged_in
from xqmid.database.session import Session
from xqmid.database.settings import Source
from xqmid.database.snapshot import ReadReport
from xqmid.database.sources import locations
from xqmid.database.sources.page_loader import PageLoader
from xqmid.database.sources.page_task import PageDriftError, Task
from xqmid.engine.workers import Budget
from xqmid.errors import RepairError, XqmidError
from xqmid.fetch.content import Content
from xqmid.learning.repair import Repair, plan_repair
from xqmid.rule import Rule
from xqmid.rule.store import Saved, difference, is_users, keep_previous, save

#: A repair is made from, and verified on, no more than this many pages.
MOST_PAGES = 8


@dataclass(frozen=True)
class Mended:
    """One rule's repair, and what was done with it."""

    path: Path
    repair: Repair
    #: A unified diff of the rule's text.
    difference: str
    #: None in a dry run.
    saved: Saved | None = None
    #: Where the rule that was replaced is kept.
    previous: Path | None = None


def auto_repair(loader: PageLoader, drift: PageDriftError) -> None:
    """Applies and notes a verified repair that loses no field. Otherwise raises the drift, with why not."""
    session, source = loader.session, loader.source
    try:
        if is_users(Rule.load(drift.task.rule)):
            raise RepairError("the rule has your edits")
        repair = plan_in_worker(session, source, [drift], None)
        if repair.lost:
            raise RepairError(f"the repair would lose {', '.join(repair.lost)}")
        apply_repair(session, source, drift.task, repair, automatic=True)
    except (XqmidError, OSError) as error:
        raise PageDriftError(
            f"{drift} (not repaired automatically: {error})", drift.task, drift.content
        ) from error
    entry = journal.journal_path(session.resources.workspace, source.name).name
    loader.report.notes.append(
        f"source {source.name}: its rule was repaired automatically; see rules/{entry}"
    )


def plan(task: Task, contents: Sequence[Content], earlier: Sequence[Content]) -> Repair:
    """A rule worker's side: the repair of the task's rule from these pages."""
    now, before = ([each.page(task.tidier) for each in group] for group in (contents, earlier))
    return plan_repair(Rule.load(task.rule), now, before)


def plan_in_worker(
    session: Session, source: Source, drifts: Sequence[PageDriftError], parameters: Mapping[str, str] | None
) -> Repair:
    """The repair of the rule that failed on these pages."""
    task, contents, earlier = drifts[0].task, [each.content for each in drifts], []
    if not task.detail and (parameters is not None or not source.takes):
        starts = _list_starts(session, source, parameters or {})
        if Rule.load(task.rule).edited:
            # The cache holds no page on which the rule failed, so it shows what the edits gave.
            cache = PageLoader(replace(session, refresh=False, offline=True), source, ReadReport())
            with suppress(XqmidError):
                earlier = [cache.content(each)[0] for each in starts]
        # The new rule must read the source's own pages too, or two layouts would take turns for ever.
        loader = PageLoader(replace(session, refresh=not session.offline), source, ReadReport())
        contents = contents[: MOST_PAGES // 2] + [loader.content(each)[0] for each in starts]
    repair = _call_worker(session, task, contents, earlier)
    if not repair.drift:
        raise RepairError(
            f"{source.name} gives different pages from one request to the next; try again later"
        )
    return repair


def plan_fields(
    session: Session, source: Source, task: Task, urls: Sequence[str], parameters: Mapping[str, str]
) -> Repair:
    """The task's rule with fields for the `other` text on the pages at `urls`, which were just read."""
    loader = PageLoader(replace(session, refresh=False), source, ReadReport())
    starts = [loader.content(each) for each in _list_starts(session, source, parameters, every=True)]
    contents = [content for content, origin in starts if origin.url in urls]
    for url in [url for url in urls if all(origin.url != url for _, origin in starts)][:MOST_PAGES]:
        if place := loader.lead(starts[0][1], url):
            contents.append(loader.content(*place)[0])
    repair = _call_worker(session, task, contents or [starts[0][0]], [])
    if not repair.drift:
        raise RepairError(
            f"no field can be made of the other text of {source.name}, and its rule stands; "
            f"name one with: xqmid learn {source.name} --field"
        )
    return repair


def _list_starts(
    session: Session, source: Source, parameters: Mapping[str, str], *, every: bool = False
) -> list[locations.Place]:
    folder = session.resources.workspace.folder
    starts = locations.starts(source, source.sample_values(parameters), folder, ReadReport())
    return starts if every else starts[: MOST_PAGES // 2]


def _call_worker(
    session: Session, task: Task, contents: Sequence[Content], earlier: Sequence[Content]
) -> Repair:
    contents = list({each.name: each for each in contents}.values())[:MOST_PAGES]
    limits = session.settings.limits
    budget = Budget(limits.time * len(contents), limits.memory, f"repairing rules/{task.rule.name}")
    with session.resources.rules.borrow() as worker:
        repair: Repair = worker.call(f"{__name__}.plan", task, contents, earlier, budget=budget)
    return repair


def apply_repair(
    session: Session,
    source: Source,
    task: Task,
    repair: Repair,
    *,
    dry_run: bool = False,
    automatic: bool = False,
) -> Mended:
    workspace, path = session.resources.workspace, task.rule
    mended = Mended(path, repair, difference(Rule.load(path), repair.rule, path, path))
    if dry_run:
        return mended
    with workspace.locked():
        if PageLoader(session, source, ReadReport()).task(detail=task.detail).version != task.version:
            if automatic:
                return mended  # Another process was quicker.
            raise RepairError(f"rules/{path.name} was changed during the repair; run it again")
        previous = None if is_users(Rule.load(path)) else keep_previous(path)
        saved = save(repair.rule, path, private=is_logged_in(source))
        if previous:
            facts = {"rule": path.name, "drift": repair.drift, "gone": repair.gone, "new": repair.new}
            journal.add(workspace, source.name, automatic=automatic, **facts)
    return replace(mended, saved=saved, previous=previous)
