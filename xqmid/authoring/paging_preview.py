"""How far a draft's pages lead: it is read as a query would read it, before anything is saved."""

from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from xqmid.authoring.draft import Draft
from xqmid.authoring.field_edits import Wishes
from xqmid.authoring.register import find_followed, find_paging
from xqmid.database.health import read_on_trial
from xqmid.database.session import ExtractionCache, Session
from xqmid.database.sources.page_loader import Sampler
from xqmid.database.workspace import Workspace
from xqmid.errors import LearnError
from xqmid.meaning.domain import Domain
from xqmid.rule.store import save


@dataclass(frozen=True)
class PagingPreview:
    """What reading a draft came to."""

    pages: int
    records: int
    #: Whether some of the pages were reached from others.
    paged: bool = False
    #: Whether the site has further pages.
    more: bool = False
    #: The fields that the records' own pages add, if they are followed.
    followed: tuple[str, ...] = ()
    #: What would make a query fail, and what else the user should know.
    problems: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class _Scratch(Workspace):
    """A workspace whose rules lie in another folder."""

    def __init__(self, folder: Path, rules: Path) -> None:
        super().__init__(folder)
        self._rules = rules

    def rule_path(self, name: str, *, detail: bool = False) -> Path:
        return self._rules / f"{name}.xq"


def preview_paging(draft: Draft, wishes: Wishes, most: int | None) -> PagingPreview:
    """Reads up to `most` pages from each of the draft's own on, and a few detail pages if they are wished."""
    rule, source = draft.learn_rule(wishes), draft.steer_source(wishes.steering)
    if draft.uploads:
        return PagingPreview(len(draft.pages), sum(len(rule.run(page)) for page in draft.pages))
    workspace = draft.database.workspace
    with TemporaryDirectory() as folder, draft.database._session() as own:
        own.resources.fetcher  # noqa: B018  The copy is to share it.
        resources = copy(own.resources)
        resources.workspace = _Scratch(workspace.folder, Path(folder))
        resources.extraction_cache = ExtractionCache(Path(folder, "extracted"))
        session = Session(resources, own.settings, partial=True, abandoned=draft.abandoned)
        sampler = Sampler(session, source)
        sampler.origins.update(draft.origins)
        sampler.keep()
        followed, problems = None, []
        try:
            if wishes.follow:
                domain = (
                    Domain.load(workspace.domain(source.domain), workspace.folder) if source.domain else None
                )
                followed = find_followed(rule, draft.pages, sampler, domain).rule.pattern
        except LearnError as error:
            problems.append(str(error).removeprefix(f"{rule.name}: "))
        paging, notes = find_paging(source, rule, draft.pages, sampler)
        limit = min(filter(None, (most, source.max_pages)), default=None)
        source = replace(source, paging=paging, max_pages=limit, follow=None, auto_repair=False)
        session.settings = replace(own.settings, sources={source.name: source}, views={})
        save(rule, resources.workspace.rule_path(source.name))
        document = read_on_trial(session, source, {})
    report = document.report
    problems += (failure.reason for failure in report.failures)
    return PagingPreview(
        len(document.origins),
        sum(records for _, records in document.origins),
        len(document.origins) > len(draft.pages),
        report.capped,
        tuple(path for path, _ in followed.walk()) if followed else (),
        tuple(problems),
        tuple(
            note.removeprefix(f"source {source.name}: ") for note in (*notes * (not problems), *report.notes)
        ),
    )
