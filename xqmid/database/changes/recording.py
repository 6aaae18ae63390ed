"""Writing one read of a source or view into its history."""

import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from xqmid.database.changes.comparison import Comparison, pair_equal
from xqmid.database.changes.history_file import format_time
from xqmid.database.changes.identity import find_ranks, find_titles, infer_keys, resolve_key
from xqmid.database.snapshot import Document, digest
from xqmid.database.source_uri import list_members
from xqmid.database.sources.locations import public_url
from xqmid.database.sources.source_xml import parse_xml, records_of
from xqmid.database.workspace import Workspace
from xqmid.files import path_of
from xqmid.rule.records import Reader, Slot

#: So many records show which fields are a key or a rank.
SAMPLE = 1000


class _State(NamedTuple):
    """A row to be written. It goes on from the row `before`, unless its record is new."""

    change: str
    xml: str
    before: sqlite3.Row | None = None
    old: str | None = None


def hide_folders(xml: str, documents: Iterable[Document], folder: Path) -> str:
    """Links in saved pages as the server shows them, which is the same whoever reads and from where."""
    urls = {url.rpartition("/")[0] for each in documents for url, _ in each.origins if url[:5] == "file:"}
    folders = {path_of(url) for url in urls}
    outside = [each for each in folders if not each.is_relative_to(folder) and each.name and each.is_dir()]
    for each in [folder, *sorted(outside, reverse=True)]:
        xml = xml.replace(f"{each.as_uri()}/", public_url(each / "_", folder)[:-1])
    return xml


class Recording:
    """Compares one read with the latest states in a history, and writes what differs."""

    def __init__(
        self,
        history: sqlite3.Connection,
        workspace: Workspace,
        document: Document,
        slot: Slot,
        roles: dict[str, str],
    ) -> None:
        self._history, self._workspace, self._document = history, workspace, document
        self._slot, self._roles, self._now = slot, roles, format_time()
        parameters = document.uri.partition("?")[2]
        history.execute(
            "INSERT OR IGNORE INTO lists (parameters, uuid) VALUES (?, ?)", [parameters, str(uuid.uuid4())]
        )
        self._list = history.execute("SELECT * FROM lists WHERE parameters = ?", [parameters]).fetchone()
        self._is_view = document.name in workspace.settings.views
        self.notes: list[str] = []
        self.is_baseline = not self._list["last_read"]

    def record(self, xml: str) -> None:
        """Writes the read into the history. Raises `WorkspaceError` for a key that no record has."""
        name, settings = self._document.name, self._workspace.settings
        new = [
            etree.tostring(each, encoding="unicode", with_tail=False) for each in records_of(parse_xml(xml))
        ]
        sample = parse_xml(f"<records>{''.join(new[:SAMPLE])}</records>")
        columns = Reader(flat=True).columns(sample, self._slot)
        self._ranks = find_ranks(columns, self._roles)
        self._titles = tuple(find_titles(columns, self._roles)[:1])
        if key := (settings.views[name] if self._is_view else settings.sources[name]).key:
            where = f"xqmid.toml: {'views' if self._is_view else 'sources'}.{name}"
            self._keys = [resolve_key(key, columns, where)]
        elif new:
            self._keys = infer_keys(columns, len(sample), self._roles, self._ranks)
        else:
            self._keys = [tuple(self._list["key"].split())]
        rules = self._hash_rules()
        if self.is_baseline:
            self._insert(_State("baseline", each) for each in new)
        else:
            self._update(new, is_new_rule=rules != self._list["rules"])
        self._history.execute(
            "UPDATE lists SET last_read = ?, rules = ?, key = ?, ranks = ? WHERE id = ?",
            [self._now, rules, " ".join(self._keys[0]), " ".join(self._ranks), self._list["id"]],
        )

    def _hash_rules(self) -> str:
        name, workspace = self._document.name, self._workspace
        sources, view = list_members(name, workspace.settings), workspace.settings.views.get(name)
        paths = [
            workspace.rule_path(each.name, detail=detail) for each in sources for detail in (False, True)
        ]
        names = [sorted(each.items()) for each in view.fields.values()] if view else []
        return digest(
            [each.follow for each in sources], names, *(path.read_bytes() for path in paths if path.exists())
        )

    def _update(self, new: list[str], *, is_new_rule: bool) -> None:
        latest = self._history.execute(
            "SELECT id, coalesce(record, id) AS record, first_seen, last_seen, xml, "
            "change = 'removed' AS is_removed FROM states "
            "WHERE list = ? AND is_latest ORDER BY is_removed, last_seen IS NOT NULL, id",
            [self._list["id"]],
        ).fetchall()
        # Most records are as they were, letter for letter, and need no closer look.
        standing = (
            (at, each["xml"]) for at, each in enumerate(latest) if not (each["last_seen"] or is_new_rule)
        )
        same = pair_equal(standing, enumerate(new))
        kept = set(same.values())
        old = [each for at, each in enumerate(latest) if at not in kept]
        new = [each for at, each in enumerate(new) if at not in same]
        ignored = self._ranks & set(self._list["ranks"].split()) | ({"@url"} if self._is_view else set())
        comparison = Comparison([each["xml"] for each in old], new, self._slot, ignored)
        pairs = self._pair(comparison, min(len(new), sum(not each["last_seen"] for each in old)), len(same))
        if is_new_rule and not pairs and old and comparison.lacks(self._keys[0]):
            self.is_baseline = True
            self.notes.append("its new rule has other fields, so this read is a new baseline")
            self._end(old, is_latest=False)
            self._insert(_State("baseline", each) for each in new)
            return
        changed, reread = self._differences(comparison, pairs, is_new_rule=is_new_rule)
        states, restated = [], []
        for at, xml in zip(comparison.new, new, strict=True):
            before = old[pairs[at]] if at in pairs else None
            if before is None or before["is_removed"]:
                states.append(_State("added", xml, before))
            elif at in changed:
                states.append(
                    _State("changed", xml, before, comparison.former_values(changed[at], pairs[at]))
                )
            elif at in reread:
                states.append(_State("baseline", xml, before))
            else:
                restated.append((xml, before["id"]))
        self._history.executemany("UPDATE states SET xml = ?, last_seen = NULL WHERE id = ?", restated)
        self._end([each.before for each in states if each.before], is_latest=False)
        self._insert(states)
        found = set(pairs.values())
        self._lose([each for at, each in enumerate(old) if at not in found and not each["is_removed"]])

    def _pair(self, comparison: Comparison, possible: int, settled: int) -> dict[int, int]:
        """By the best key, unless another finds far more: links may differ at each visit."""
        pairs = comparison.pair(self._keys[0], self._titles)
        for key in self._keys[1:] if 2 * len(pairs) < possible - settled else ():
            if 2 * len(others := comparison.pair(key, self._titles)) > possible + len(pairs):
                comparison.drop_queries(self._keys[0])
                self._keys = [key]
                return others
        return pairs

    def _differences(
        self, comparison: Comparison, pairs: dict[int, int], *, is_new_rule: bool
    ) -> tuple[dict[int, list[str]], set[int]]:
        """The paths that have changed in each record, and the records that a new rule reads otherwise."""
        changed, reread, last_read = defaultdict(list), {}, datetime.fromisoformat(self._list["last_read"])
        for path, records in comparison.differences(pairs, last_read).items():
            if is_new_rule and comparison.is_reread(path, records, pairs):
                reread[path] = records
            else:
                for at in records:
                    changed[at].append(path)
        if reread:
            self.notes.append(
                f"its rule is new and reads {', '.join(reread)} otherwise; that counts as no change"
            )
        return changed, set().union(*reread.values())

    def _lose(self, missing: list[sqlite3.Row]) -> None:
        self._end(missing, is_latest=self._document.report.capped)
        if not self._document.report.capped:
            self._insert(_State("removed", each["xml"], each) for each in missing)
        elif count := sum(not each["last_seen"] for each in missing):
            self.notes.append(
                f"{count:,} no longer seen, but not counted as removed: max-pages leaves pages unread"
            )

    def _end(self, states: list[sqlite3.Row], *, is_latest: bool) -> None:
        self._history.executemany(
            "UPDATE states SET last_seen = coalesce(last_seen, ?), is_latest = ? WHERE id = ?",
            ((self._list["last_read"], is_latest, each["id"]) for each in states),
        )

    def _insert(self, states: Iterable[_State]) -> None:
        def row(change: str, xml: str, before: sqlite3.Row | None, old: str | None) -> tuple[object, ...]:
            record, first = (before["record"], before["first_seen"]) if before else (None, self._now)
            last = before["last_seen"] or self._list["last_read"] if before and change == "removed" else None
            return self._list["id"], record, change, self._now, first, last, xml, old

        self._history.executemany(
            "INSERT INTO states (list, record, change, at, first_seen, last_seen, xml, old) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (row(*each) for each in states),
        )
