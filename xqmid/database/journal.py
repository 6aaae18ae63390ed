"""The record of a source's repairs: `rules/NAME.repairs.jsonl`, a line for each."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from xqmid.database.workspace import Workspace
from xqmid.files import write_atomically

VERSION = 1


def journal_path(workspace: Workspace, source: str) -> Path:
    return workspace.rule_path(source).with_suffix(".repairs.jsonl")


def add(workspace: Workspace, source: str, *, automatic: bool, **facts: object) -> None:
    """Adds an entry. The caller holds the workspace's lock."""
    when = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    entry = json.dumps(
        {"version": VERSION, "when": when, "automatic": automatic, **facts}, ensure_ascii=False
    )
    write_atomically(
        journal_path(workspace, source),
        b"".join(line + b"\n" for line in [*_lines(workspace, source), entry.encode()]),
        like=workspace.rule_path(source),
    )


def read_last(workspace: Workspace, source: str) -> dict[str, Any] | None:
    """The latest entry that this xqmid can read, if there is one."""
    for line in reversed(_lines(workspace, source)):
        try:
            entry = json.loads(line)
            if entry["version"] == VERSION:
                return {**entry, "when": str(entry["when"]), "automatic": bool(entry["automatic"])}
        except (ValueError, KeyError, TypeError):
            continue  # The journal is for people to read; no rule depends on it.
    return None


def _lines(workspace: Workspace, source: str) -> list[bytes]:
    file = journal_path(workspace, source)
    return file.read_bytes().splitlines() if file.exists() else []
