"""Checking a workspace's sources, and repairing one when asked to."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from xqmid.database import journal
from xqmid.database.parallel import map_in_parallel
from xqmid.database.session import Progress, Resources, Session
from xqmid.database.settings import Source
from xqmid.database.snapshot import Document, ReadReport
from xqmid.database.source_uri import list_members, make_address
from xqmid.database.sources.page_loader import WIDTH, PageLoader
from xqmid.database.sources.page_task import PageDriftError
from xqmid.database.sources.reader import SourceReader
from xqmid.database.sources.source_xml import field_name, parse_xml
from xqmid.database.workspace import Workspace
from xqmid.errors import WorkspaceError, XqmidError
from xqmid.xquery import NIL

if TYPE_CHECKING:
    from xqmid.database.sources.rule_repair import Mended

State = Literal["ok", "drift", "blocked", "failed"]

#: Of a source's failures, so many are told.
_TOLD = 5


@dataclass(frozen=True)
class Health:
    """The outcome of checking one source."""

    source: str
    #: `blocked`: an error, login, consent or block page came instead. `failed`: anything else went wrong.
    state: State
    #: On the pages that could be read.
    records: int = 0
    pages: int = 0
    problems: tuple[str, ...] = ()
    #: How far the first drifted page's block graph has moved, from 0 to 1, and how, in words.
    distance: float | None = None
    moves: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    #: How many values did not fit their type, and how many texts no field read.
    nils: int = 0
    other: int = 0


def check(
    workspace: Workspace,
    names: Sequence[str] = (),
    parameters: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> list[Health]:
    """Reads the sources anew, as a query would: by default all. A view stands for its sources."""
    settings = workspace.settings
    sources = {each.name: each for name in names or settings.sources for each in list_members(name, settings)}
    if not sources:
        raise WorkspaceError(
            f"{workspace.folder} has no sources to check; add one with: xqmid learn NAME PAGE"
        )
    with open_trial_session(workspace, progress) as session:
        return map_in_parallel(
            lambda each: _check_source(session, each, parameters or {}), list(sources.values()), WIDTH
        )


def repair_source(
    workspace: Workspace,
    name: str,
    parameters: Mapping[str, str] | None = None,
    *,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> "list[Mended]":
    """Repairs the source's rule, and that of its detail pages, where they have drifted.

    If neither has, the `other` text of its records becomes fields. The list is empty if there is none.
    Raises `RepairError`, or `SourceError` if the source cannot be read for another reason.
    """
    from xqmid.database.sources.rule_repair import apply_repair, plan_fields, plan_in_worker

    source, values = workspace.source(name), parameters or {}
    done: list[Mended] = []
    with open_trial_session(workspace, progress) as session:
        document = read_on_trial(session, source, values)
        for detail in (False, True):
            if drifts := [each for each in list_drifts(document) if each.task.detail == detail]:
                repair = plan_in_worker(session, source, drifts, values)
                done.append(apply_repair(session, source, drifts[0].task, repair, dry_run=dry_run))
                if source.follow and not detail and done[0].previous:
                    # Only now can the detail pages be reached.
                    document = read_on_trial(session, source, values)
        if not done and document.report.failures:
            raise document.report.failures[0]
        if not done and (unread := _find_unread(workspace, source, document)):
            task = PageLoader(session, source, ReadReport()).task()
            repair = plan_fields(session, source, task, [*unread], values)
            done.append(apply_repair(session, source, task, repair, dry_run=dry_run))
    return done


@contextmanager
def open_trial_session(workspace: Workspace, progress: Progress | None = None) -> Iterator[Session]:
    """A session that asks the sites, goes on past failures, and repairs nothing by itself."""
    settings = workspace.settings
    sources = {name: replace(each, auto_repair=False) for name, each in settings.sources.items()}
    with closing(Resources(workspace)) as resources:
        session = Session(
            resources, replace(settings, sources=sources), partial=True, refresh=True, progress=progress
        )
        try:
            yield session
        finally:
            session.over = True


def read_on_trial(session: Session, source: Source, parameters: Mapping[str, str]) -> Document:
    """All of the source that can be read. Its report lists the failures."""
    return SourceReader(
        session, make_address(source.name, source.sample_values(parameters), session.settings)
    ).read()


def list_drifts(document: Document) -> list[PageDriftError]:
    """The pages on which a rule failed, in a fixed order."""
    causes = (failure.cause for failure in document.report.failures)
    return sorted(
        (each for each in causes if isinstance(each, PageDriftError)), key=lambda each: each.content.name
    )


def _check_source(session: Session, source: Source, parameters: Mapping[str, str]) -> Health:
    try:
        document = read_on_trial(session, source, parameters)
    except (XqmidError, OSError) as error:
        return Health(source.name, "failed", problems=(str(error),))
    problems = sorted({failure.reason for failure in document.report.failures})
    notes = list(document.report.notes)
    if entry := journal.read_last(session.resources.workspace, source.name):
        notes.append(f"last repaired {'automatically ' * entry['automatic']}on {entry['when']}")
    nils = Counter(map(field_name, parse_xml(document.xml).iterfind(f".//*[@{NIL}]")))
    if nils:
        counts = ", ".join(f"{count} in {name}" for name, count in nils.most_common(_TOLD))
        notes.append(f"values that do not fit their type, and are nil with their text: {counts}")
    unread = [
        text
        for texts in _find_unread(session.resources.workspace, source, document).values()
        for text in texts
    ]
    if unread:
        samples = ", ".join(f'"{text[:40]}"' for text, _ in Counter(unread).most_common(3))
        notes.append(
            f"texts that no field reads, and are kept as other: {len(unread)}, such as {samples}; "
            f"to make fields of them, run: xqmid repair {source.name}"
        )
    health = Health(
        source.name,
        "failed" if problems else "ok",
        sum(count for _, count in document.origins),
        len(document.origins),
        (*problems[:_TOLD], *[f"and {len(problems) - _TOLD} more"] * (len(problems) > _TOLD)),
        notes=tuple(notes),
        nils=nils.total(),
        other=len(unread),
    )
    drifts = list_drifts(document)
    return _explain_drift(health, drifts) if drifts else health


def _find_unread(workspace: Workspace, source: Source, document: Document) -> dict[str, list[str]]:
    """The `other` texts of the source's records, by the URL of their page."""
    from xqmid.rule import Rule

    path = workspace.rule_path(source.name)
    pattern = Rule.load(path).pattern if document.origins and path.exists() else None
    if not (pattern and pattern.other):
        return {}
    urls = (url for url, count in document.origins for _ in range(count))
    unread: dict[str, list[str]] = {}
    for url, record in zip(urls, parse_xml(document.xml).iterchildren("*"), strict=False):
        for each in record.iterchildren(f"{{*}}{pattern.other}"):
            unread.setdefault(url, []).append(each.text or "")
    return unread


def _explain_drift(health: Health, drifts: Sequence[PageDriftError]) -> Health:
    from xqmid.learning.repair import measure_movement
    from xqmid.page.block_page import detect_block_page
    from xqmid.rule import Rule

    for drift in drifts[:_TOLD]:
        page = drift.content.page(drift.task.tidier)
        if not detect_block_page(page):
            distance, moves = measure_movement(Rule.load(drift.task.rule), page)
            return replace(health, state="drift", distance=distance, moves=moves)
    return replace(health, state="blocked")
