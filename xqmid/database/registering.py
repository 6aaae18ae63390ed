"""Learning a source's rule into a workspace."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xqmid.database.database import Database
from xqmid.database.workspace import Workspace
from xqmid.errors import UsageError
from xqmid.fetch.loading import load
from xqmid.learning import learn
from xqmid.rule import Rule
from xqmid.rule.store import Saved, save

_STEERING = ("region", "table", "examples", "rename", "drop", "kind", "domain", "namespace")
_READING = ("url", "encoding", "tidier", "render", "robots")


@dataclass(frozen=True)
class Registered:
    """What learning a source came to."""

    rule: Rule
    saved: Saved
    #: How many records the rule found on the pages it was learnt from.
    records: int
    #: Things that the user may want to know, in words.
    notes: tuple[str, ...] = ()


def learn_source(
    workspace: Workspace, name: str, pages: Sequence[str] = (), *, forget: bool = False, **given: Any
) -> Registered:
    """Learns the rule of source `name` from `pages`, or from the pages it has, and saves both.

    `given` holds steering and reading keys of xqmid.toml. They add to those that the source remembers,
    unless it is told to `forget` its steering. Nothing is written unless the rule ran and its output is valid.
    """
    path = workspace.rule_path(name)
    source = workspace.settings.sources.get(name)
    if not (pages or source):
        raise UsageError(f"there is no source {name} yet; give its pages: xqmid learn {name} PAGE...")
    if "-" in pages:
        raise UsageError("standard input cannot be a source's page; save it as a file first")
    keys = _with_remembered(given, source, forget)
    if pages:
        loaded = [
            load(page, **{key: keys[key] for key in _READING if keys.get(key) is not None}) for page in pages
        ]
    else:
        with Database(workspace.folder) as database:
            loaded = database.pages(name)
    rule = learn(loaded, name, **{key: keys[key] for key in _STEERING if keys.get(key) is not None})
    results = [rule.extract(page) for page in loaded]
    for result in results:
        rule.validate(result)
    changed = {key: keys.get(key) for key in (*_STEERING, *given)} | ({"pages": list(pages)} if pages else {})
    with workspace.locked():
        saved = save(rule, path)
        workspace.put_source(name, **changed)
    return Registered(rule, saved, sum(map(len, results)))


def _with_remembered(given: dict[str, Any], source: object, forget: bool) -> dict[str, Any]:
    keys = {key: getattr(source, key, None) for key in (*_READING, *(() if forget else _STEERING))}
    if "region" in given or "table" in given:
        keys["region"] = keys["table"] = None
    renamed = dict(keys.get("rename") or {})
    for old, new in given.get("rename", {}).items():
        # A field that was renamed before is known to the user by its new name.
        renamed[next((first for first, second in renamed.items() if second == old), old)] = new
    return (
        keys
        | given
        | {
            "examples": {**(keys.get("examples") or {}), **given.get("examples", {})},
            "rename": renamed,
            "drop": tuple(dict.fromkeys([*(keys.get("drop") or ()), *given.get("drop", ())])),
        }
    )
