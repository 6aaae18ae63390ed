"""Repairing a source's rules in its workspace: when asked to, or in the middle of a query."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from xqmid.database import journal
from xqmid.database.drifting import PageDriftError
from xqmid.database.health import Progress, drifts_of, trial_read, trial_session, trial_values
from xqmid.database.session import Session
from xqmid.database.settings import Source
from xqmid.database.snapshot import ReadReport
from xqmid.database.sources import locations
from xqmid.database.sources.page_loader import Visitor
from xqmid.database.sources.page_task import Content, Task
from xqmid.database.workspace import Workspace
from xqmid.engine.workers import Budget
from xqmid.errors import RepairError, XqmidError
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


def repair_source(
    workspace: Workspace,
    name: str,
    parameters: Mapping[str, str] | None = None,
    *,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> list[Mended]:
    """Repairs the source's rule, and that of its detail pages, where they have drifted; none if neither has.

    Raises `RepairError`, or `SourceError` if the source cannot be read for another reason.
    """
    source, values = workspace.source(name), parameters or {}
    done: list[Mended] = []
    with trial_session(workspace, progress) as session:
        document = trial_read(session, source, values)
        for detail in (False, True):
            if drifts := [each for each in drifts_of(document) if each.task.detail == detail]:
                repair = _planned(session, source, drifts, values)
                done.append(_applied(session, source, drifts[0].task, repair, dry_run=dry_run))
                if source.follow and not detail and done[0].previous:
                    # Only now can the detail pages be reached.
                    document = trial_read(session, source, values)
    if not done and document.report.failures:
        raise document.report.failures[0]
    return done


def auto_repair(visitor: Visitor, drift: PageDriftError) -> None:
    """Applies and notes a verified repair that loses no field. Otherwise raises the drift, with why not."""
    session, source = visitor.session, visitor.source
    try:
        if is_users(Rule.load(drift.task.rule)):
            raise RepairError("the rule has your edits")
        repair = _planned(session, source, [drift], None)
        if repair.lost:
            raise RepairError(f"the repair would lose {', '.join(repair.lost)}")
        _applied(session, source, drift.task, repair, automatic=True)
    except (XqmidError, OSError) as error:
        raise PageDriftError(
            f"{drift} (not repaired automatically: {error})", drift.task, drift.content
        ) from error
    entry = journal.path(session.resources.workspace, source.name).name
    visitor.report.notes.append(
        f"source {source.name}: its rule was repaired automatically; see rules/{entry}"
    )


def plan(task: Task, contents: Sequence[Content]) -> Repair:
    """A rule worker's side: the repair of the task's rule from these pages."""
    return plan_repair(Rule.load(task.rule), [each.page(task.tidier) for each in contents])


def _planned(
    session: Session, source: Source, drifts: Sequence[PageDriftError], parameters: Mapping[str, str] | None
) -> Repair:
    task = drifts[0].task
    contents = [each.content for each in drifts]
    if not task.detail and (parameters is not None or not source.takes):
        # The new rule must read the source's own pages too, or two layouts would take turns for ever.
        visitor = Visitor(replace(session, refresh=not session.offline), source, ReadReport())
        values = trial_values(source, parameters or {})
        starts = locations.starts(source, values, session.resources.workspace.folder, ReadReport())
        contents = contents[: MOST_PAGES // 2] + [
            visitor.content(each)[0] for each in starts[: MOST_PAGES // 2]
        ]
    contents = list({each.name: each for each in contents}.values())[:MOST_PAGES]
    limits = session.settings.limits
    budget = Budget(limits.time * len(contents), limits.memory, f"repairing rules/{task.rule.name}")
    with session.resources.rules.borrow() as worker:
        repair: Repair = worker.call("xqmid.database.source_repair.plan", task, contents, budget=budget)
    if not repair.drift:
        raise RepairError(
            f"{source.name} gives different pages from one request to the next; try again later"
        )
    return repair


def _applied(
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
        if Visitor(session, source, ReadReport()).task(detail=task.detail).version != task.version:
            if automatic:
                return mended  # Another process was quicker.
            raise RepairError(f"rules/{path.name} was changed during the repair; run it again")
        previous = None if is_users(Rule.load(path)) else keep_previous(path)
        saved = save(repair.rule, path)
        if previous:
            facts = {"rule": path.name, "drift": repair.drift, "gone": repair.gone, "new": repair.new}
            journal.add(workspace, source.name, automatic=automatic, **facts)
    return replace(mended, saved=saved, previous=previous)
