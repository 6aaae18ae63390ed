"""A source in the making: pages held in memory while the user tries regions and field names on them."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xqmid.database.database import Database
from xqmid.database.settings import Source, check_name, is_url, read_settings
from xqmid.database.snapshot import ReadReport
from xqmid.database.sources import locations
from xqmid.database.sources.page_loader import Sampler
from xqmid.engine.workers import Budget
from xqmid.errors import LearnError, LimitError, UsageError, WorkspaceError
from xqmid.files import write_atomically
from xqmid.pattern import Pattern
from xqmid.rule.rule import sidecar_path

if TYPE_CHECKING:
    from xqmid.authoring.draft_worker import Offers, Trial
    from xqmid.authoring.register import Registered
    from xqmid.page import Page

#: Where a workspace keeps uploaded pages, in a folder for each source.
UPLOADS = "pages"
_STEERING = ("region", "kind", "rename", "drop")


@dataclass(frozen=True)
class Draft:
    """Pages that may become a source. Nothing is written before `save`."""

    database: Database
    #: The keys that the source will have in xqmid.toml, but for its steering. Uploads have no `pages` yet.
    keys: Mapping[str, Any]
    pages: "Sequence[Page]" = field(repr=False)
    #: The files as they were uploaded: an archive also says where its page came from.
    uploads: Sequence[bytes] = field(default=(), repr=False)

    @classmethod
    def from_address(cls, database: Database, address: str, **keys: Any) -> "Draft":
        """The pages at a URL, or at a path or glob inside the workspace, loaded as a query loads them."""
        from xqmid.authoring.register import MOST_PAGES

        source = _checked({**keys, "pages": [address]})
        if "${" in address:
            raise UsageError("a URL given here cannot name an environment variable; use xqmid learn for it")
        if not is_url(address):
            _check_inside(source, database.workspace.folder)
        with database._session(refresh=True) as session:
            return cls(database, {**keys, "pages": [address]}, Sampler(session, source).pages({}, MOST_PAGES))

    @classmethod
    def from_uploads(cls, database: Database, files: Sequence[tuple[str, bytes]], **keys: Any) -> "Draft":
        """The pages in (name, content) pairs. The names serve only in messages."""
        from xqmid.authoring.register import MOST_PAGES
        from xqmid.page import parse

        if len(files) > MOST_PAGES:
            raise LimitError(f"a rule is learnt from at most {MOST_PAGES} pages; upload fewer")
        source = _checked({**keys, "pages": [UPLOADS]})
        pages, folder = [], database.workspace.folder
        for number, (name, content) in enumerate(files, 1):
            url = source.url or locations.shown(folder / UPLOADS / f"{number}.html", folder).as_uri()
            pages.append(parse(content, url=url, name=name))
        return cls(database, keys, pages, [content for _, content in files])

    def offers(self) -> "Offers":
        """The highlighted view of the pages, and the choices in it."""
        offers: Offers = self._in_worker("offers")
        return offers

    def trial(self, steering: Mapping[str, Any]) -> "Trial":
        """What `learn` gives with this `region`, `kind`, `rename` and `drop`."""
        if unknown := steering.keys() - set(_STEERING):
            raise UsageError(f"there is no steering {min(unknown)!r}; use {', '.join(_STEERING)}")
        source = _checked({**steering, "pages": [UPLOADS]})
        trial: Trial = self._in_worker("trial", {key: getattr(source, key) for key in steering})
        return trial

    def save(self, name: str, steering: Mapping[str, Any]) -> "Registered":
        """Adds the source that `trial` shows, or raises and adds nothing."""
        from xqmid.authoring.register import learn_source

        workspace = self.database.workspace
        tried = self.trial(steering).pattern
        with workspace.locked(), ExitStack() as undo:
            try:
                check_name(name, "the source's name")
                if name in workspace.settings.sources:
                    raise WorkspaceError(f"there is a source {name} already; choose another name")
                workspace.add_source(name, **self._placed(name, undo), **steering)
            except WorkspaceError as error:
                raise UsageError(str(error)) from error
            undo.callback(workspace.remove, name)
            rule = workspace.rule_path(name)
            for path in (
                rule,
                sidecar_path(rule),
                workspace.schema_path(name),
                workspace.keywords_path(name),
            ):
                if not path.exists():
                    undo.callback(path.unlink, missing_ok=True)
            registered = learn_source(workspace, name)
            if _reading(registered.rules[0].rule.pattern) != _reading(tried):
                raise LearnError(
                    "the page has changed since its preview, so no source was added; load it again"
                )
            undo.pop_all()
        return registered

    def _placed(self, name: str, undo: ExitStack) -> dict[str, Any]:
        """The source's keys, once any uploads have been written to a new folder."""
        folder, keys = self.database.workspace.folder, dict(self.keys)
        if uploads := self.uploads:
            free = (folder / UPLOADS / (f"{name}-{number}" if number > 1 else name) for number in count(1))
            home = next(each for each in free if not os.path.lexists(each))
            home.mkdir(parents=True)
            undo.callback(home.rmdir)
            keys["pages"] = [home / f"{number}.html" for number in range(1, len(uploads) + 1)]
            for path, content in zip(keys["pages"], uploads, strict=True):
                write_atomically(path, content)
                undo.callback(path.unlink)
        else:
            keys["pages"] = [page if is_url(page) else folder / page for page in keys["pages"]]
        return keys

    def _in_worker(self, function: str, *more: object) -> Any:
        """Learning holds the interpreter and cannot be interrupted, so it runs under a query's limits."""
        workspace = self.database.workspace
        limits = workspace.settings.limits
        budget = Budget(limits.time, limits.memory, f"learning from {self.pages[0].name}")
        arguments = self.pages, self.keys.get("domain"), workspace.folder, *more
        with self.database._session() as session, session.resources.rules.borrow(limits.queue) as worker:
            return worker.call(f"xqmid.authoring.draft_worker.{function}", *arguments, budget=budget)


def _checked(keys: Mapping[str, Any]) -> Source:
    """The source that xqmid.toml would give for these keys. Raises `UsageError`."""
    try:
        source = read_settings({"sources": {"draft": dict(keys)}}).sources["draft"]
        if source.domain:
            check_name(source.domain, "domain")
    except WorkspaceError as error:
        raise UsageError(str(error).removeprefix("sources.draft.")) from error
    return source


def _check_inside(source: Source, folder: Path) -> None:
    """Refuses a path or a glob's match that leads out of the workspace, even through a link."""
    (pattern,) = source.pages
    outside = UsageError("that path leads out of the workspace; upload the page, or copy it in")
    if pattern.startswith("~") or not Path(os.path.normpath(folder / pattern)).is_relative_to(folder):
        raise outside
    for path in locations.starts(source, {}, folder, ReadReport()):
        if not Path(os.path.realpath(str(path))).is_relative_to(folder):
            raise outside


def _reading(pattern: Pattern | None) -> object:
    """Where a pattern finds its records and each of its fields."""
    return pattern and (pattern.records, [(path, each.select) for path, each in pattern.walk()])
