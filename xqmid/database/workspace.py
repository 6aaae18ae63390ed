"""A workspace: the folder with xqmid.toml, `rules/` and `schemas/`."""

import json
import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xqmid.database import credentials
from xqmid.database.errors import UnknownSourceError, suggest_name
from xqmid.database.settings import VERSION, Settings, Source, View, check_name, read_settings
from xqmid.errors import UsageError, WorkspaceError
from xqmid.files import path_of, relative_path, write_atomically

if TYPE_CHECKING:
    from xqmid.database.toml_edit import Changes

FILE = "xqmid.toml"
KEYWORDS_VERSION = 1
_MAY_HOLD_SECRETS = ("pages", "url", "proxy", "form", "headers")
Stamp = tuple[int, ...]


def stamp(path: str | Path) -> Stamp:
    """What changes whenever the file does; empty while there is no file."""
    try:
        status = os.stat(path)  # noqa: PTH116  Every query calls this, and a Path costs more than the call.
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Workspace:
    """Reads and edits one xqmid.toml. The first edit creates it."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        path = Path(folder).resolve()
        self.folder = path.parent if path.name == FILE else path
        self.file = self.folder / FILE
        self._secrets_file = str(self.folder / credentials.FILE)
        self._read: tuple[Stamp, Settings] = ((), Settings())

    def __repr__(self) -> str:
        return f"Workspace({str(self.folder)!r})"

    @classmethod
    def find(cls) -> "Workspace":
        """The workspace that holds the current folder; where there is none, a new one in that folder."""
        here = Path.cwd()
        return cls(next((folder for folder in (here, *here.parents) if (folder / FILE).exists()), here))

    @property
    def settings(self) -> Settings:
        """What the file says now: the same object for as long as the file stays the same."""
        known, now = self._read, stamp(self.file) + stamp(self._secrets_file)
        if now != known[0]:
            known = self._read = now, self._parse(self._text())
        return known[1]

    def source(self, name: str) -> Source:
        """The source of this name. Raises `UnknownSourceError`."""
        sources = self.settings.sources
        if name not in sources:
            raise UnknownSourceError(f"there is no source {name}; {suggest_name(name, sources, 'sources')}")
        return sources[name]

    def rule_path(self, name: str, *, detail: bool = False) -> Path:
        """Where the source's rule lies, or the rule for the pages that it follows."""
        return self.folder / "rules" / f"{check_name(name)}{'.detail' if detail else ''}.xq"

    def schema_path(self, name: str, *, detail: bool = False) -> Path:
        """Where that rule's XSD lies, or a view's."""
        return self.folder / "schemas" / self.rule_path(name, detail=detail).with_suffix(".xsd").name

    def history_path(self, name: str) -> Path:
        """Where the changes of a source or view are recorded."""
        return self.folder / "history" / f"{check_name(name)}.sqlite"

    def keywords_path(self, name: str) -> Path:
        """Where the keywords that were learnt for a source lie."""
        return self.rule_path(name).with_suffix(".keywords.json")

    def keywords(self, source: Source) -> Sequence[str]:
        """The keywords that xqmid.toml gives the source, or else those that were learnt for it."""
        with suppress(OSError, ValueError, LookupError, TypeError):  # They are learnt again at little cost.
            stored = json.loads(self.keywords_path(source.name).read_bytes())
            if stored["version"] == KEYWORDS_VERSION and not source.keywords:
                return [str(word) for word in stored["keywords"]]
        return source.keywords

    def put_keywords(self, name: str, keywords: Sequence[str]) -> None:
        """Stores the keywords that were learnt for a source."""
        stored = {"version": KEYWORDS_VERSION, "keywords": keywords}
        write_atomically(
            self.keywords_path(name), json.dumps(stored, ensure_ascii=False) + "\n", like=self.rule_path(name)
        )

    def domain(self, name: str) -> str | Path:
        """What `Domain.load` takes for a `domain` of xqmid.toml, which may be a file's path."""
        return self.folder / name if name.endswith(".toml") else name

    def stored_query(self, name: str) -> str:
        """The text of queries/NAME.xq. Raises `UnknownSourceError`."""
        stored = self.stored_queries()
        if (path := stored.get(name.removesuffix(".xq"))) is None:
            hint = suggest_name(name, stored, "stored queries")
            raise UnknownSourceError(
                f"there is no stored query queries/{name.removesuffix('.xq')}.xq; {hint}"
            )
        return read_text(path)

    def stored_queries(self) -> dict[str, Path]:
        """The files of `queries/`, by name."""
        return {path.stem: path for path in sorted((self.folder / "queries").glob("*.xq"))}

    def relative(self, page: str) -> str:
        """A URL as it is; a path or glob, given from the current folder, as xqmid.toml holds it."""
        if page.startswith("file://"):
            page = str(path_of(page))
        elif "://" in page:
            return page
        path = Path(page).expanduser()
        return Path(relative_path(path.parent.resolve() / path.name, self.folder)).as_posix()

    def put_source(self, name: str, **keys: Any) -> Source:
        """Adds a source, or changes the keys given and keeps the rest. An empty value removes its key.

        Paths are given from the current folder. A faulty value changes nothing. Secrets that are
        spelt out go to the private file.
        """
        with self.locked():
            source, changes = self.draft_source(name, **keys), self._source_changes(name, keys)
            if source.secrets:
                hidden = {key: getattr(source, key) for key in _MAY_HOLD_SECRETS}
                changes = {path: {**values, **hidden} for path, values in changes.items()}
            self._store_secrets(source)
            self._edit(changes)
            return self.source(name)

    def draft_source(self, name: str, **keys: Any) -> Source:
        """The source as `put_source` would leave it. Nothing is written."""
        old = self.settings.sources.get(name)
        text = self._edited(self._source_changes(name, keys))
        return self._parse(text, credentials.entry_of(old) if old else {}).sources[name]

    def keep_entry(self, name: str) -> Path:
        """Copies what xqmid.toml says of a source to rules/NAME.previous.toml."""
        import tomlkit

        source, path = self.source(name), self.rule_path(name).with_suffix(".previous.toml")
        entry = tomllib.loads(self._text())["sources"][name]
        entry |= {key: getattr(source, key) for key in _MAY_HOLD_SECRETS if key in entry}
        write_atomically(path, tomlkit.dumps({"version": VERSION, "sources": {name: entry}}), like=self.file)
        return path

    def add_source(self, name: str, **keys: Any) -> Source:
        """As `put_source`, but refuses to change a source that is there."""
        with self.locked():
            if name in self.settings.sources:
                raise WorkspaceError(f"there is a source {name} already; edit {FILE}, or remove it first")
            return self.put_source(name, **keys)

    def put_view(
        self, name: str, mappings: Mapping[str, Mapping[str, str]] | None = None, **keys: Any
    ) -> None:
        """Adds a view, or changes the keys given and keeps the rest. `mappings` replace those of sources."""
        with self.locked():
            self._edit(self._view_changes(name, mappings or {}, keys))

    def draft_view(self, name: str, **keys: Any) -> View:
        """The view as `put_view` would leave it. Nothing is written."""
        return self._parse(self._edited(self._view_changes(name, {}, keys))).views[name]

    def _view_changes(
        self, name: str, mappings: Mapping[str, Mapping[str, str]], keys: dict[str, Any]
    ) -> "Changes":
        old = self.settings.views.get(check_name(name))
        written = old.fields if old else {}
        changes: dict[tuple[str, ...], Mapping[str, Any]] = {("views", name): _spelt(keys)}
        if gone := written.keys() - set(keys.get("sources", written)):
            changes["views", name, "fields"] = dict.fromkeys(gone)
        for source, names in mappings.items():
            if names or source in written:
                changes["views", name, "fields", source] = {**dict.fromkeys(written.get(source, ())), **names}
        return changes

    def add_mappings(self, view: str, fields: Mapping[str, Mapping[str, str]]) -> None:
        """Writes down a view's names for its sources' fields, except where the file has one already."""
        with self.locked():
            if now := self.settings.views.get(view):
                self._edit(
                    {
                        ("views", view, "fields", source): {**names, **now.fields.get(source, {})}
                        for source, names in fields.items()
                        if source in now.sources
                    }
                )

    def remove(self, name: str) -> None:
        """Takes a source or view out of the file. Rules and schemas stay, since they may hold edits."""
        with self.locked():
            views = self.settings.views
            if name not in views:
                self.source(name)
            if users := ", ".join(view.name for view in views.values() if name in view.sources):
                raise WorkspaceError(f"source {name} is in view {users}; take it out of there first")
            if name not in views:
                self._store_secrets(replace(self.source(name), secrets={}))
            self._edit({("views" if name in views else "sources",): {name: None}})
            # A later source of this name is another, and may be public where this one was not.
            self.move_history(name, None)

    def move_history(self, old: str, new: str | None) -> None:
        """Gives a history to another name; with none, sets it aside as `history/NAME.previous.sqlite`."""
        if new:
            self.move_history(new, None)
        path = self.history_path(old)
        target = self.history_path(new) if new else path.with_suffix(".previous.sqlite")
        if path.exists():
            with self.locked_history(old):
                # SQLite undoes from the journal what a killed process began.
                Path(f"{target}-journal").unlink(missing_ok=True)
                with suppress(FileNotFoundError):
                    Path(f"{path}-journal").replace(f"{target}-journal")
                path.replace(target)

    def locked_history(self, name: str) -> AbstractContextManager[object]:
        """The lock that is held from reading a source until that is recorded, to keep reads in order."""
        from filelock import FileLock

        return FileLock(self.history_path(name).with_name(f".{name}.lock"))

    def rename(self, old: str, new: str, *, dry_run: bool = False) -> None:
        """Renames a source or view in the file, also where views name it. `rename_source` does the rest."""
        from xqmid.database.toml_edit import edit_toml, rename_key

        with self.locked():
            settings, text = self.settings, self._text()
            source = None if old in settings.views else self.source(old)
            if check_name(new) in (*settings.sources, *settings.views):
                raise WorkspaceError(f"there is a source or view {new} already; choose another name")
            views = [view for view in settings.views.values() if old in view.sources]
            text = rename_key(text, ("sources" if source else "views",), old, new)
            for view in views:
                if old in view.fields:
                    text = rename_key(text, ("views", view.name, "fields"), old, new)
                members = [new if each == old else each for each in view.sources]
                text = edit_toml(text, {("views", view.name): {"sources": members}})
            self._parse(text)
            if dry_run:
                return
            if source:
                self._store_secrets(replace(source, name=new))
            write_atomically(self.file.resolve(), text)
            if source:
                self._store_secrets(replace(source, secrets={}))

    def locked(self) -> AbstractContextManager[object]:
        """Keeps other threads and processes from editing the workspace. It may be nested."""
        from filelock import FileLock

        return FileLock(self.folder / ".xqmid.lock", is_singleton=True)

    def _source_changes(self, name: str, keys: dict[str, Any]) -> "Changes":
        if "-" in keys.get("pages", ()):
            raise UsageError("standard input cannot be a source's page; save it as a file first")
        if "pages" in keys:
            keys["pages"] = [self.relative(str(page)) for page in keys["pages"]]
        keys |= {key: self.relative(str(keys[key])) for key in ("cookies", "schema") if keys.get(key)}
        if (keys.get("domain") or "").endswith(".toml"):
            keys["domain"] = self.relative(keys["domain"])
        return {("sources", check_name(name)): _spelt(keys)}

    def _store_secrets(self, source: Source) -> None:
        stored = credentials.read_secrets(self.folder)
        if source.secrets or source.name in stored:
            credentials.write_secrets(self.folder, {**stored, **credentials.entry_of(source)})

    def _edit(self, changes: "Changes") -> None:
        with self.locked():
            new = self._edited(changes)
            self._parse(new)
            if new != self._text():
                write_atomically(self.file.resolve(), new)

    def _edited(self, changes: "Changes") -> str:
        from xqmid.database.toml_edit import edit_toml

        old = self._text()
        self._parse(old)
        return edit_toml(old if old.strip() else f"version = {VERSION}\n", changes)

    def _text(self) -> str:
        return read_text(self.file) if self.file.exists() else ""

    def _parse(self, text: str, secrets: credentials.Stored | None = None) -> Settings:
        try:
            settings = read_settings(tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise WorkspaceError(f"{FILE}: {error}{_stray(text, str(error))}") from error
        except WorkspaceError as error:
            raise WorkspaceError(f"{FILE}: {error}") from error
        stored = {**credentials.read_secrets(self.folder), **(secrets or {})}
        sources = {name: credentials.with_secrets(each, stored) for name, each in settings.sources.items()}
        return replace(settings, sources=sources)


class GuestWorkspace(Workspace):
    """A workspace as another user may see it: without the sources behind a login, and their views."""

    def __init__(self, whole: Workspace) -> None:
        super().__init__(whole.folder)
        self._whole, self._seen = whole, (Settings(), Settings())

    @property
    def settings(self) -> Settings:
        (known, shown), whole = self._seen, self._whole.settings
        if whole is not known:
            sources = {
                name: each for name, each in whole.sources.items() if not credentials.is_logged_in(each)
            }
            views = {name: each for name, each in whole.views.items() if sources.keys() >= {*each.sources}}
            locked = frozenset({*whole.sources, *whole.views} - {*sources, *views})
            shown = replace(whole, sources=sources, views=views, locked=locked) if locked else whole
            self._seen = whole, shown
        return shown


def read_text(path: Path) -> str:
    """A file that a person wrote. Raises `WorkspaceError`."""
    try:
        return decode_text(path.read_bytes(), path.name)
    except OSError as error:
        raise WorkspaceError(f"{path.name}: {error.strerror}") from error


def decode_text(data: bytes, name: str) -> str:
    """Text that a person wrote. Raises `WorkspaceError`."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise WorkspaceError(f"{name}: not UTF-8 text; save it as UTF-8") from error


def _stray(text: str, message: str) -> str:
    """Names the character at a TOML error's place, if it is one that an editor hides or a user mistakes."""
    place = re.search(r"line (\d+), column (\d+)", message)
    character = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    if character.isascii():
        return ""
    return f"; that is a {unicodedata.name(character, 'control character').lower()}"


def _spelt(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key.replace("_", "-"): value for key, value in keys.items()}
