"""Giving a source or a view another name, with all that is stored under its name."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from xqmid.database.credentials import is_logged_in
from xqmid.database.workspace import Workspace
from xqmid.errors import WorkspaceError
from xqmid.files import write_atomically
from xqmid.rule import Rule
from xqmid.rule.store import is_users, reprint, save


def rename_source(workspace: Workspace, old: str, new: str) -> list[str]:
    """Renames a source or view, and returns notes for the user. Raises, and changes nothing, if it cannot.

    The files are copied before xqmid.toml changes, so one of the two names works whenever this is cut off.
    """
    with workspace.locked():
        source = workspace.settings.sources.get(old)
        workspace.rename(old, new, dry_run=True)
        own = _files(workspace, old)
        # A source that was removed has left its files under its name.
        left = [path for path in _files(workspace, new) if not any(map(path.samefile, own))]
        if workspace.rule_path(new) in left and is_users(Rule.load(workspace.rule_path(new))):
            raise WorkspaceError(f"rules/{new}.xq is a rule that you edited; move it, or choose another name")
        copies = {path: path.with_name(new + path.name.removeprefix(old)) for path in own}
        with ExitStack() as undo:
            for path in left:
                undo.callback(write_atomically, path, path.read_bytes())
                path.unlink()
            for path, copy in copies.items():
                if not copy.exists():
                    undo.callback(copy.unlink, missing_ok=True)
                    write_atomically(copy, path.read_bytes(), like=path)
            workspace.rename(old, new)
            undo.pop_all()
        for path, copy in copies.items():
            path.replace(copy)
        workspace.move_history(old, new)
        notes = list(_rename_roots(workspace, old, new, private=is_logged_in(source))) if source else []
    naming = re.compile(rf"""["'/]{re.escape(old)}["'?/]""".encode())
    users = [path.name for path in workspace.stored_queries().values() if naming.search(path.read_bytes())]
    return notes + [f"queries/{each} still names {old}." for each in users]


def _files(workspace: Workspace, name: str) -> list[Path]:
    folders = workspace.rule_path(name).parent, workspace.schema_path(name).parent
    return [path for folder in folders for path in sorted(folder.glob(f"{name}.*"))]


def _rename_roots(workspace: Workspace, old: str, new: str, *, private: bool) -> Iterator[str]:
    """Gives the new name to the root element of each learnt rule."""
    for path in filter(Path.exists, [workspace.rule_path(new, detail=each) for each in (False, True)]):
        rule = Rule.load(path)
        if is_users(rule):
            yield f"rules/{path.name} has your edits, so its root element keeps its name."
        elif rule.pattern and rule.pattern.name == old:
            save(reprint(replace(rule, pattern=replace(rule.pattern, name=new))), path, private=private)
