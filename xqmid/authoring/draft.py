"""A source in the making: pages held in memory while the user tries regions and fields on them."""

import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, Any

from xqmid.authoring.field_edits import Wishes, key_fields, recall_edits, recall_pins, steer
from xqmid.authoring.given_source import add_scheme, check_allowed, check_new, find_own_url, read_source
from xqmid.database.database import Database
from xqmid.database.settings import Source, is_url
from xqmid.database.sources import locations
from xqmid.database.sources.page_loader import Origin, Sampler
from xqmid.engine.workers import Budget
from xqmid.errors import LearnError, LimitError, UsageError
from xqmid.files import write_atomically
from xqmid.pattern import Pattern
from xqmid.rule import Rule
from xqmid.rule.store import is_users

if TYPE_CHECKING:
    from xqmid.authoring.draft_worker import Offers, Trial
    from xqmid.authoring.pointing import Point
    from xqmid.authoring.register import Registered
    from xqmid.learning.highlight.places import Located
    from xqmid.learning.overview import FieldSummary
    from xqmid.page import Page

#: Where a workspace keeps uploaded pages, in a folder for each source.
UPLOADS = "pages"
#: The steering that the user chooses, that their edits come to, and that an edited source keeps as it is.
_CHOSEN = ("region", "table", "kind", "domain", "fields", "max_pages")
_EDITED = ("pins", "rename", "drop")
_KEPT = ("examples", "totals", "namespace", "schema")
#: So many of a worker's answers are remembered.
_REMEMBERED = 16


@dataclass(frozen=True)
class Row:
    """One of a draft's fields."""

    key: str
    #: Its path before the user's edits.
    path: str
    #: What it gives after them; for a dropped one, what it would give.
    summary: "FieldSummary"


@dataclass(frozen=True)
class Draft:
    """Pages that may become a source, or those of one that is edited. Only `save` writes anything."""

    database: Database
    #: The source that the pages were loaded as.
    source: Source
    #: Those of its keys that the user gave with the pages. Uploads have no `pages` yet.
    keys: Mapping[str, Any]
    #: The name of the source that is being edited; empty for a new one.
    name: str
    pages: "Sequence[Page]" = field(repr=False)
    origins: "Mapping[Page, Origin]" = field(default_factory=dict, repr=False)
    #: The files as they were uploaded: an archive also says where its page came from.
    uploads: Sequence[bytes] = field(default=(), repr=False)
    #: Set once nobody waits for the next answer.
    abandoned: threading.Event | None = None
    _answers: dict[str, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def from_addresses(
        cls, database: Database, addresses: Sequence[str], name: str = "", **keys: Any
    ) -> "Draft":
        """The pages at URLs, or at paths or globs inside the workspace; with none, those of source `name`."""
        from xqmid.authoring.register import MOST_PAGES

        folder, old = database.workspace.folder, database.workspace.source(name) if name else None
        pages = tuple(add_scheme(each.strip(), folder) for each in addresses)
        if old and pages in ((), old.pages):
            given = read_source({**keys, "pages": old.pages})
            source = replace(old, **{key: getattr(given, key) for key in keys})
        else:
            source = read_source(keys := {**keys, "pages": pages})
            check_allowed(source, folder)
        with database._session(refresh=True) as session:
            sampler = Sampler(session, source)
            loaded = sampler.pages({}, MOST_PAGES)
        if not (source.url or old) and (url := find_own_url(loaded)):
            return cls.from_addresses(database, pages, **keys | {"url": url})
        return cls(database, source, keys, name, loaded, sampler.origins)

    @classmethod
    def from_uploads(
        cls, database: Database, files: Sequence[tuple[str, bytes]], name: str = "", **keys: Any
    ) -> "Draft":
        """The pages in (name, content) pairs. The names serve only in messages."""
        from xqmid.authoring.register import MOST_PAGES
        from xqmid.page import parse

        if len(files) > MOST_PAGES:
            raise LimitError(f"a rule is learnt from at most {MOST_PAGES} pages; upload fewer")
        source = read_source({**keys, "pages": [UPLOADS]})
        pages, folder = [], database.workspace.folder
        for number, (file, content) in enumerate(files, 1):
            url = source.url or locations.public_url(folder / UPLOADS / f"{number}.html", folder)
            pages.append(parse(content, url=url, name=file, encoding=source.encoding))
        if not source.url and (url := find_own_url(pages)):
            return cls.from_uploads(database, files, name, **keys | {"url": url})
        return cls(database, source, keys, name, pages, uploads=[content for _, content in files])

    def list_offers(self) -> "Offers":
        """The highlighted view of the pages, and the choices in it."""
        offers: Offers = self._ask_worker("list_offers")
        return offers

    def recall_wishes(self) -> Wishes:
        """What the edited source's settings ask for."""
        source = self.database.workspace.source(self.name)
        steering = {key: getattr(source, key) for key in _CHOSEN if getattr(source, key) not in (None, ())}
        wishes = Wishes(steering, recall_pins(source), bool(source.follow))
        try:
            unedited = self._learn(wishes.unedited).pattern
        except (LearnError, UsageError):
            return wishes  # The site has changed. The user is told so with the first trial.
        saved = self._load_saved_rule()
        names = self._ask_worker("match_names", saved.pattern, unedited) if saved and saved.pattern else {}
        return replace(wishes, edits=dict(recall_edits(source, unedited, names)))

    def run_trial(self, wishes: Wishes) -> "tuple[Trial, list[Row]]":
        """What `learn` gives for the wishes, and a row for each field that it could give."""
        unedited = self._learn(wishes.unedited)
        steering, paths = steer(unedited.pattern, wishes)
        tried = self._learn(steering)
        rows = [
            Row(key, path, tried.summaries.get(paths.get(key, "")) or unedited.summaries[path])
            for key, (path, _) in key_fields(unedited.pattern, wishes.edits).items()
        ]
        return tried, rows

    def list_cautions(self, tried: "Trial") -> Iterator[str]:
        """What saving would do to the edited source that the user may not expect."""
        if (saved := self._load_saved_rule()) and is_users(saved):
            yield "You have edited this rule by hand. Saving keeps it, and writes a proposal beside it."
        elif (
            saved
            and saved.pattern
            and (gone := [path for path, _ in saved.pattern.walk() if path not in tried.summaries])
        ):
            yield f"Queries that use {', '.join(gone)} will have to change: the new rule has no such field."

    def locate_fields(self, wishes: Wishes) -> "list[Located]":
        """Where the view shows each record, and in it the values of each of the trial's rows."""
        places: list[Located] = self._ask_worker(
            "locate_fields", self.list_offers().shown, self._learn(wishes.unedited).pattern
        )
        return places

    def find_pin(self, wishes: Wishes, points: "Sequence[Point]", name: str = "") -> str:
        """The pin that reads these values of the view. It is a new field's, unless it is given a `name`."""
        pattern = self._learn(wishes.unedited).pattern
        pin: str = self._ask_worker("find_shown_pin", self.list_offers().shown, pattern, points, name)
        return pin

    def learn_rule(self, wishes: Wishes) -> Rule:
        """The rule that `save` would write."""
        rule: Rule = self._ask_worker("learn_rule", self._terms(self._steering(wishes)))
        return rule

    def steer_source(self, steering: Mapping[str, Any]) -> Source:
        """The source with this steering in place of its own. Raises `UsageError`."""
        if unknown := steering.keys() - {*_CHOSEN, *_EDITED}:
            raise UsageError(f"there is no steering {min(unknown)!r}; use {', '.join(_CHOSEN)}")
        old = self.database.workspace.settings.sources.get(self.name)
        # The domain of an edited source may be a file, which nobody may name here.
        kept = {key: getattr(old, key) for key in _KEPT} if old else {}
        kept |= {"domain": old.domain} if old and old.domain == steering.get("domain") else {}
        # Where fields are declared, these come first and help to find them.
        if old and (old.schema or (old.fields and steering.get("fields"))):
            kept |= {"rename": old.rename, "drop": old.drop}
        given = read_source(
            {key: steering[key] for key in steering.keys() - kept.keys()} | {"pages": [UPLOADS]}
        )
        return replace(self.source, **{key: getattr(given, key) for key in (*_CHOSEN, *_EDITED)} | kept)

    def save(self, name: str, wishes: Wishes) -> "Registered":
        """Writes the source that `run_trial` shows, or raises and writes nothing."""
        from xqmid.authoring.register import learn_source

        workspace, steering = self.database.workspace, self._steering(wishes)
        source, tried = self.steer_source(steering), self._learn(steering).pattern
        keys = {key: getattr(source, key) for key in (*_CHOSEN, *_EDITED, *_KEPT)}
        keys["domain"] = source.domain and str(workspace.domain(source.domain))
        keys["schema"] = source.schema and str(workspace.folder / source.schema)
        keys = {key: value for key, value in keys.items() if value not in (None, (), {})}
        keys["max_pages"] = source.max_pages

        def verify(rule: Rule) -> None:
            if _reading(rule.pattern) != _reading(tried):
                raise LearnError(
                    "the page has changed since its preview, so nothing was saved; load it again"
                )

        with workspace.locked(), ExitStack() as undo:
            if not self.name:
                check_new(name, self.database)
            keys |= {**self.keys, "pages": self._place_pages(self.name or name, undo)}
            registered = learn_source(
                workspace, self.name or name, forget=True, follow=wishes.follow, verify=verify, **keys
            )
            undo.pop_all()
        return registered

    def _place_pages(self, name: str, undo: ExitStack) -> list[str]:
        """The source's new pages, once any uploads have been written to a new folder."""
        folder = self.database.workspace.folder
        if not self.uploads:
            return [page if is_url(page) else str(folder / page) for page in self.keys.get("pages", ())]
        free = (folder / UPLOADS / (f"{name}-{number}" if number > 1 else name) for number in count(1))
        home = next(each for each in free if not os.path.lexists(each))
        home.mkdir(parents=True)
        undo.callback(home.rmdir)
        paths = [home / f"{number}.html" for number in range(1, len(self.uploads) + 1)]
        for path, content in zip(paths, self.uploads, strict=True):
            write_atomically(path, content)
            undo.callback(path.unlink)
        return list(map(str, paths))

    def _load_saved_rule(self) -> Rule | None:
        path = self.database.workspace.rule_path(self.name) if self.name else None
        return Rule.load(path) if path and path.exists() else None

    def _steering(self, wishes: Wishes) -> dict[str, Any]:
        return steer(self._learn(wishes.unedited).pattern, wishes)[0]

    def _learn(self, steering: Mapping[str, Any]) -> "Trial":
        trial: Trial = self._ask_worker("run_trial", self._terms(steering))
        return trial

    def _terms(self, steering: Mapping[str, Any]) -> dict[str, Any]:
        """What `learn` takes for some steering, with the workspace's folder for the domain."""
        source, workspace = self.steer_source(steering), self.database.workspace
        terms = {key: getattr(source, key) for key in (*_CHOSEN, *_EDITED, *_KEPT) if key != "max_pages"}
        terms["domain"] = source.domain and (workspace.domain(source.domain), workspace.folder)
        terms["schema"] = source.schema and workspace.folder / source.schema
        return {key: value for key, value in terms.items() if value not in (None, (), {})}

    def _ask_worker(self, function: str, *more: object) -> Any:
        """Learning holds the interpreter and cannot be interrupted, so it runs under a query's limits."""
        if (answer := self._answers.pop(key := repr((function, more)), None)) is None:
            limits = self.database.workspace.settings.limits
            budget = Budget(limits.time, limits.memory, f"learning from {self.pages[0].name}")
            with self.database._session() as session, session.resources.rules.borrow(limits.queue) as worker:
                # Work that has begun goes on, since a new worker would take longer than it does.
                replace(budget, abandoned=self.abandoned).check_wanted()
                answer = worker.call(
                    f"xqmid.authoring.draft_worker.{function}", self.pages, *more, budget=budget
                )
        self._answers[key] = answer
        for old in list(self._answers)[:-_REMEMBERED]:
            self._answers.pop(old, None)
        return answer


def _reading(pattern: Pattern | None) -> object:
    """Where a pattern finds its records and each of its fields."""
    return pattern and (pattern.records, [(path, each.select) for path, each in pattern.walk()])
