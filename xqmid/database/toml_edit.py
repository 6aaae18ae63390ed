"""Changing values in TOML text, while its comments, order and line ends stay."""

import re
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from xqmid.errors import WorkspaceError

#: For the path of each table, its keys' new values. An empty value removes its key.
Changes = Mapping[tuple[str, ...], Mapping[str, Any]]


def edit_toml(text: str, changes: Changes) -> str:
    """`text` with the changes. Raises `WorkspaceError` rather than give text that means anything else."""
    wanted = tomllib.loads(text)
    _apply(wanted, changes, dict, dict)
    # Under dotted keys, tomlkit puts the head of a new table in the wrong place; an inline table has none.
    for new_table in (tomlkit.table, tomlkit.inline_table):
        with suppress(TOMLKitError, ValueError):
            document = tomlkit.parse(text.replace("\r\n", "\n"))
            _apply(document, changes, new_table, _inline)
            new = _spaced(tomlkit.dumps(document), text)
            if _filled(tomllib.loads(new)) == _filled(wanted):
                return new.replace("\n", "\r\n") if "\r\n" in text else new
    tables = ", ".join(f"[{'.'.join(path)}]" for path in changes)
    raise WorkspaceError(f"xqmid.toml: cannot change {tables} as it is written; give it a heading of its own")


def rename_key(text: str, path: tuple[str, ...], old: str, new: str) -> str:
    """`text` with a key of the table at `path` renamed. Under its own heading, the value stays in place."""
    table = tomllib.loads(text)
    for key in path:
        table = table[key]
    above = re.escape(".".join(path))
    heads = re.compile(rf"""^([ \t]*\[{above}\.)(["']?){re.escape(old)}\2(?=[].])""", re.MULTILINE)
    text = heads.sub(lambda head: head[1] + tomlkit.key(new).as_string(), text)
    return edit_toml(text, {path: {old: None}, (*path, new): table[old]})


def _apply(
    document: Any, changes: Changes, new_table: Callable[[], Any], as_table: Callable[[Any], Any]
) -> None:
    for path, values in changes.items():
        table = document
        for key in path:
            if key not in table:
                table[key] = tomlkit.inline_table() if isinstance(table, InlineTable) else new_table()
            table = table[key]
        for key, value in values.items():
            value = list(value) if isinstance(value, tuple) else value
            if value in (None, "", [], {}):
                table.pop(key, None)
            elif table.get(key) != value:
                table[key] = as_table(value) if isinstance(value, Mapping) else value


def _inline(values: Mapping[str, Any]) -> InlineTable:
    table = tomlkit.inline_table()
    table.update(values)
    return table


def _spaced(new: str, old: str) -> str:
    """Puts an empty line before each new table."""
    return re.sub(r"(?<=[^\n]\n)\[.*", lambda head: head[0] if head[0] in old else "\n" + head[0], new)


def _filled(table: Mapping[str, Any]) -> dict[str, Any]:
    """The table without empty tables, which may or may not be written."""
    values = {key: _filled(value) if isinstance(value, dict) else value for key, value in table.items()}
    return {key: value for key, value in values.items() if value != {}}
