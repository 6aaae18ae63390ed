"""A source's or view's history: `history/NAME.sqlite`, with a row for each state that a record has had."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from xqmid.database.credentials import is_logged_in
from xqmid.database.source_uri import list_members
from xqmid.database.workspace import Workspace
from xqmid.errors import WorkspaceError

VERSION = 1
#: Seconds that one process waits for another's reading or writing of the file.
PATIENCE = 120
_TABLES = f"""
BEGIN;
CREATE TABLE lists (                    -- One for each set of the source's parameters.
  id INTEGER PRIMARY KEY,
  parameters TEXT NOT NULL UNIQUE,
  uuid TEXT NOT NULL,
  last_read TEXT NOT NULL DEFAULT '',
  rules TEXT NOT NULL DEFAULT '',       -- A hash of what last read it.
  key TEXT NOT NULL DEFAULT '',         -- Names, with spaces between them.
  ranks TEXT NOT NULL DEFAULT '',       -- The fields that followed the records' order.
  mark INTEGER NOT NULL DEFAULT 0       -- The last state that was reported.
);
CREATE TABLE states (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  list INTEGER NOT NULL REFERENCES lists,
  record INTEGER,                       -- The id of the record's first state; NULL in that one.
  change TEXT NOT NULL,                 -- baseline, added, changed or removed.
  at TEXT NOT NULL,
  first_seen TEXT NOT NULL,             -- Of the record.
  last_seen TEXT,                       -- Of this state; NULL if it was in the list's last read.
  is_latest INTEGER NOT NULL DEFAULT 1,
  xml TEXT NOT NULL,
  old TEXT                              -- An element with the former values of the fields that changed.
);
CREATE INDEX changes ON states (list) WHERE change != 'baseline';
PRAGMA user_version = {VERSION};
COMMIT;
"""


def format_time(seconds_ago: float = 0) -> str:
    """A time as the history spells it, which sorts as text."""
    return datetime.fromtimestamp(max(0, time.time() - seconds_ago), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@contextmanager
def open_history(workspace: Workspace, name: str, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """The history, in a transaction; an empty one if there is none. Raises `WorkspaceError`."""
    path = workspace.history_path(name)
    if create:
        is_private = any(map(is_logged_in, list_members(name, workspace.settings)))
        if not path.exists():
            path.touch(0o600 if is_private else 0o666)
        elif is_private:
            path.chmod(0o600)
    try:
        with closing(_connect(path, create=create)) as history, history:
            history.row_factory = sqlite3.Row
            history.execute("BEGIN IMMEDIATE" if create else "BEGIN")
            yield history
    except sqlite3.Error as error:
        is_damaged = not isinstance(error, sqlite3.OperationalError)
        advice = "; restore it from a backup, or move it away to start anew" * is_damaged
        raise WorkspaceError(f"history/{path.name}: {error}{advice}") from error


def _connect(path: Path, *, create: bool) -> sqlite3.Connection:
    history = sqlite3.connect(path if path.exists() else ":memory:", PATIENCE, isolation_level=None)
    try:
        (version,) = history.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise WorkspaceError(f"history/{path.name} was written by a later xqmid; upgrade it")
        if not version:
            if not create:
                history.close()
                history = sqlite3.connect(":memory:", isolation_level=None)
            history.executescript(_TABLES)
    except BaseException:
        history.close()
        raise
    return history


def prune(workspace: Workspace, name: str, seconds: float) -> int:
    """Forgets the states that ended longer ago than this, and returns how many. Present records stay."""
    list_members(name, workspace.settings)
    if not workspace.history_path(name).exists():
        return 0
    with workspace.locked_history(name), open_history(workspace, name, create=True) as history:
        ended = "last_seen IS NOT NULL AND max(last_seen, at) <= ?"
        count = history.execute(f"DELETE FROM states WHERE {ended}", [format_time(seconds)]).rowcount
        history.commit()
        history.execute("VACUUM")
    return count
