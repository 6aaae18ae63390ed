"""A source in the making: pages held in memory while the user tries regions and fields on them."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from xqmid.authoring.edits import Wishes, keyed, pinned_edits, remembered_edits, steer
from xqmid.database.database import Database
from xqmid.database.settings import Source, check_name, is_url, read_settings
from xqmid.database.snapshot import ReadReport
from xqmid.database.sources import locations
from xqmid.database.sources.page_loader import Origin, Sampler
from xqmid.engine.workers import Budget
from xqmid.errors import LearnError, LimitError, UsageError, WorkspaceError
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
_HOST = re.compile(r"(?:(localhost|[\d.]{7,})|(?:[\w-]+\.)+([^\W\d_]{2,}))(:\d+)?(?:[/?#]|$)")
_FILE_TYPES = frozenset(
    "htm html xhtml mht mhtml php asp aspx jsp xml rss json csv tsv txt pdf gz zip".split()
)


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
    _answers: dict[str, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def from_addresses(
        cls, database: Database, addresses: Sequence[str], name: str = "", **keys: Any
    ) -> "Draft":
        """The pages at URLs, or at paths or globs inside the workspace; with none, those of source `name`."""
        from xqmid.authoring.register import MOST_PAGES

        folder, old = database.workspace.folder, database.workspace.source(name) if name else None
        pages = tuple(with_scheme(each.strip(), folder) for each in addresses)
        if old and pages in ((), old.pages):
            given = _checked({**keys, "pages": old.pages})
            source = replace(old, **{key: getattr(given, key) for key in keys})
        else:
            source = _checked(keys := {**keys, "pages": pages})
            _check_allowed(source, folder)
        with database._session(refresh=True) as session:
            sampler = Sampler(session, source)
            loaded = sampler.pages({}, MOST_PAGES)
        if not (source.url or old) and (url := _own_url(loaded)):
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
        source = _checked({**keys, "pages": [UPLOADS]})
        pages, folder = [], database.workspace.folder
        for number, (file, content) in enumerate(files, 1):
            url = source.url or locations.public_url(folder / UPLOADS / f"{number}.html", folder)
            pages.append(parse(content, url=url, name=file, encoding=source.encoding))
        if not source.url and (url := _own_url(pages)):
            return cls.from_uploads(database, files, name, **keys | {"url": url})
        return cls(database, source, keys, name, pages, uploads=[content for _, content in files])

    def offers(self) -> "Offers":
        """The highlighted view of the pages, and the choices in it."""
        offers: Offers = self._in_worker("offers")
        return offers

    def remembered(self) -> Wishes:
        """What the edited source's settings ask for."""
        source = self.database.workspace.source(self.name)
        steering = {key: getattr(source, key) for key in _CHOSEN if getattr(source, key) not in (None, ())}
        wishes = Wishes(steering, pinned_edits(source), bool(source.follow))
        try:
            unedited = self._learnt(wishes.unedited).pattern
        except (LearnError, UsageError):
            return wishes  # The site has changed. The user is told so with the first trial.
        saved = self._saved_rule()
        return replace(
            wishes, edits=dict(remembered_edits(source, unedited, saved.pattern if saved else None))
        )

    def trial(self, wishes: Wishes) -> "tuple[Trial, list[Row]]":
        """What `learn` gives for the wishes, and a row for each field that it could give."""
        unedited = self._learnt(wishes.unedited)
        steering, paths = steer(unedited.pattern, wishes)
        tried = self._learnt(steering)
        rows = [
            Row(key, path, tried.summaries.get(paths.get(key, "")) or unedited.summaries[path])
            for key, (path, _) in keyed(unedited.pattern, wishes.edits).items()
        ]
        return tried, rows

    def cautions(self, tried: "Trial") -> Iterator[str]:
        """What saving would do to the edited source that the user may not expect."""
        if (saved := self._saved_rule()) and is_users(saved):
            yield "You have edited this rule by hand. Saving keeps it, and writes a proposal beside it."
        elif (
            saved
            and saved.pattern
            and (gone := [path for path, _ in saved.pattern.walk() if path not in tried.summaries])
        ):
            yield f"Queries that use {', '.join(gone)} will have to change: the new rule has no such field."

    def places(self, wishes: Wishes) -> "list[Located]":
        """Where the view shows each record, and in it the values of each of the trial's rows."""
        places: list[Located] = self._in_worker(
            "places", self.offers().shown, self._learnt(wishes.unedited).pattern
        )
        return places

    def point(self, wishes: Wishes, points: "Sequence[Point]", name: str = "") -> str:
        """The pin that reads these values of the view. It is a new field's, unless it is given a `name`."""
        pattern = self._learnt(wishes.unedited).pattern
        pin: str = self._in_worker("point", self.offers().shown, pattern, points, name)
        return pin

    def rule(self, wishes: Wishes) -> Rule:
        """The rule that `save` would write."""
        rule: Rule = self._in_worker("rule", self._terms(self._steering(wishes)))
        return rule

    def steered_source(self, steering: Mapping[str, Any]) -> Source:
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
        given = _checked({key: steering[key] for key in steering.keys() - kept.keys()} | {"pages": [UPLOADS]})
        return replace(self.source, **{key: getattr(given, key) for key in (*_CHOSEN, *_EDITED)} | kept)

    def save(self, name: str, wishes: Wishes) -> "Registered":
        """Writes the source that `trial` shows, or raises and writes nothing."""
        from xqmid.authoring.register import learn_source

        workspace, steering = self.database.workspace, self._steering(wishes)
        source, tried = self.steered_source(steering), self._learnt(steering).pattern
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
                _check_new(name, self.database)
            keys |= {**self.keys, "pages": self._placed(self.name or name, undo)}
            registered = learn_source(
                workspace, self.name or name, forget=True, follow=wishes.follow, verify=verify, **keys
            )
            undo.pop_all()
        return registered

    def _placed(self, name: str, undo: ExitStack) -> list[str]:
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

    def _saved_rule(self) -> Rule | None:
        path = self.database.workspace.rule_path(self.name) if self.name else None
        return Rule.load(path) if path and path.exists() else None

    def _steering(self, wishes: Wishes) -> dict[str, Any]:
        return steer(self._learnt(wishes.unedited).pattern, wishes)[0]

    def _learnt(self, steering: Mapping[str, Any]) -> "Trial":
        trial: Trial = self._in_worker("trial", self._terms(steering))
        return trial

    def _terms(self, steering: Mapping[str, Any]) -> dict[str, Any]:
        """What `learn` takes for some steering, with the workspace's folder for the domain."""
        source, workspace = self.steered_source(steering), self.database.workspace
        terms = {key: getattr(source, key) for key in (*_CHOSEN, *_EDITED, *_KEPT) if key != "max_pages"}
        terms["domain"] = source.domain and (workspace.domain(source.domain), workspace.folder)
        terms["schema"] = source.schema and workspace.folder / source.schema
        return {key: value for key, value in terms.items() if value not in (None, (), {})}

    def _in_worker(self, function: str, *more: object) -> Any:
        """Learning holds the interpreter and cannot be interrupted, so it runs under a query's limits."""
        if (answer := self._answers.pop(key := repr((function, more)), None)) is None:
            limits = self.database.workspace.settings.limits
            budget = Budget(limits.time, limits.memory, f"learning from {self.pages[0].name}")
            with self.database._session() as session, session.resources.rules.borrow(limits.queue) as worker:
                answer = worker.call(
                    f"xqmid.authoring.draft_worker.{function}", self.pages, *more, budget=budget
                )
        self._answers[key] = answer
        for old in list(self._answers)[:-_REMEMBERED]:
            self._answers.pop(old, None)
        return answer


def with_scheme(address: str, folder: Path) -> str:
    """The address as a URL, if it starts with a host's name and with nothing that the workspace has."""
    host = _HOST.match(address)
    if not host or (host[2] or "").lower() in _FILE_TYPES or (folder / host[0].rstrip("/?#")).exists():
        return address
    return f"http://{address}" if host[1] or host[3] else f"https://{address}"


def _own_url(pages: "Sequence[Page]") -> str:
    """Where saved pages say that they came from, if they agree on the folder and have no base but a file."""
    stated = "//*[local-name() = 'link'][@rel = 'canonical']/@href | //*[@property = 'og:url']/@content"
    urls = [next(filter(is_url, page.tree.xpath(stated)), "") for page in pages if not is_url(page.base)]
    folders = {urljoin(url, ".") for url in urls}
    return str(urls[0]) if len(urls) == len(pages) and len(folders) == 1 and "${" not in urls[0] else ""


def _checked(keys: Mapping[str, Any]) -> Source:
    """The source that xqmid.toml would give for these keys. Raises `UsageError`."""
    table = {
        key.replace("_", "-"): list(value) if isinstance(value, tuple) else value
        for key, value in keys.items()
        if value not in (None, "", [], ())
    }
    try:
        source = read_settings({"sources": {"draft": table}}).sources["draft"]
        if source.domain:
            check_name(source.domain, "domain")
    except WorkspaceError as error:
        raise UsageError(re.sub(r"^sources\.draft\.(?:(?:fields|pins): )?", "", str(error))) from error
    return source


def _check_new(name: str, database: Database) -> None:
    settings = database.workspace.settings
    try:
        check_name(name, "the source's name")
    except WorkspaceError as error:
        raise UsageError(str(error)) from error
    if name.casefold() in map(str.casefold, (*settings.sources, *settings.views)):
        raise UsageError(f"there is a source or view {name} already; choose another name")


def _check_allowed(source: Source, folder: Path) -> None:
    """Refuses a secret's name, and a path, glob or link that leads out of the workspace."""
    outside = UsageError("that path leads out of the workspace; upload the page, or copy it in")
    if "${" in repr(source.pages):
        raise UsageError("a URL given here cannot name an environment variable; write that in xqmid.toml")
    for pattern in (page for page in source.pages if not is_url(page)):
        if pattern.startswith("~") or not Path(os.path.normpath(folder / pattern)).is_relative_to(folder):
            raise outside
        for path in locations.starts(replace(source, pages=(pattern,)), {}, folder, ReadReport()):
            if not Path(os.path.realpath(str(path))).is_relative_to(folder):
                raise outside


def _reading(pattern: Pattern | None) -> object:
    """Where a pattern finds its records and each of its fields."""
    return pattern and (pattern.records, [(path, each.select) for path, each in pattern.walk()])
