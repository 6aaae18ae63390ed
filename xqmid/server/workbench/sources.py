"""The calls on sources and views: list, check, repair, rename and remove them, and show their changes."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from lxml import etree

from xqmid.authoring.given_source import add_xml_source
from xqmid.database.snapshot import digest
from xqmid.database.source_uri import CATALOGUE
from xqmid.database.sources.source_xml import parse_xml
from xqmid.database.views.supply import list_supplies
from xqmid.errors import UsageError
from xqmid.rule.exporting import FILE_TYPES
from xqmid.rule.schema import UNREAD_ROLE
from xqmid.server.access import is_local
from xqmid.server.exchange import Call
from xqmid.server.workbench import queries
from xqmid.server.workbench.health_board import board_of
from xqmid.server.workbench.previews import MOST_ROWS
from xqmid.server.workbench.wording import reword

#: How far back the changes are shown.
SINCE = "30d"


def list_workspace(call: Call) -> dict[str, Any]:
    """The sources, views, domains and stored queries. Nothing is fetched."""
    from xqmid.declaration import TYPES
    from xqmid.meaning.domain import names

    folder, local = call.database.workspace.folder, is_local(call.request) and call.request.state.is_owner
    return {
        "id": digest(str(folder))[:8],
        "local": local,
        "entries": [
            _describe(call, each, local) for each in parse_xml(call.database.document(CATALOGUE).xml)
        ],
        "queries": queries.read_stored(call.database.workspace),
        "domains": names(folder),
        "types": [*TYPES, "date dmy", "date mdy"],
        "formats": list(FILE_TYPES),
    }


def add_xml(call: Call, name: str) -> dict[str, Any]:
    """Adds the XML or the feed at an `address` as it is."""
    return {"records": add_xml_source(call.database, name, call.text_of("address"))}


def check(call: Call, name: str) -> dict[str, Any]:
    """Whether a source's rule still fits its pages."""
    return board_of(call).check(call.database, name)


def repair(call: Call, name: str) -> dict[str, Any]:
    """What a repair would change. With `apply`, it is made."""
    from xqmid.database.health import repair_source

    done = repair_source(call.database.workspace, name, dry_run=not call.json.get("apply"))
    if not done or done[0].saved:
        check(call, name)
    repairs = [
        {
            "drift": reword(each.repair.drift, call.database),
            "records": each.repair.records,
            "fields": [asdict(field) for field in each.repair.fields],
            "new": each.repair.new,
            "proposal": each.saved.rule.name if each.saved and each.saved.proposed else "",
        }
        for each in done
    ]
    return {"repairs": repairs}


def rename(call: Call, name: str) -> dict[str, Any]:
    """Gives a source or view the `name` in the body."""
    from xqmid.authoring.renaming import rename_source

    return {"notes": rename_source(call.database.workspace, name, call.text_of("name"))}


def remove(call: Call, name: str) -> dict[str, Any]:
    """Takes a source or view out of the workspace."""
    call.database.workspace.remove(name)
    return {}


def put_view(call: Call, name: str) -> dict[str, Any]:
    """Makes a view of `sources`, with any `key` and declared `fields`; or with `replace`, changes it."""
    from xqmid.authoring.views import declare_view

    workspace, key = call.database.workspace, call.json.get("key") or ()
    if name in workspace.settings.views and not call.json.get("replace"):
        raise UsageError(f"there is a view {name} already; choose another name")
    if not (members := call.json.get("sources")):
        raise UsageError("tick at least one source")
    notes = declare_view(workspace, name, members, fields := call.json.get("fields") or None, key=key)
    # What `declare_view` is not given stays, but here an empty input takes it away.
    workspace.put_view(name, {}, key=key, **({} if fields else {"declared": ()}))
    return {"notes": [reword(note, call.database) for note in notes]}


def list_changes(call: Call, name: str) -> dict[str, Any]:
    """Reads a source or view anew, and gives its latest changes. The mark of `xqmid changes` stays."""
    with board_of(call).watching(call.database):
        changes = call.database.changes(name, since=SINCE)
    entries = changes.entries[: -MOST_ROWS - 1 : -1]
    return {
        "rows": [(each.when, each.change, each.title, each.details) for each in entries],
        "count": len(changes),
        "key": changes.key,
        "first": changes.is_baseline,
        "notes": [reword(note, call.database) for note in changes.notes],
    }


def _describe(call: Call, listed: etree._Element, local: bool) -> dict[str, Any]:
    workspace, name = call.database.workspace, listed.attrib["name"]
    entry = {
        "name": name,
        "kind": listed.tag,
        "domain": listed.get("domain", "").rpartition("/")[2],
        "parameters": [dict(each.attrib) for each in listed.iterchildren("parameter")],
        "fields": list(_list_fields(listed)),
    }
    if view := workspace.settings.views.get(name):
        supplied = [
            {"path": each.name, "type": each.type, "from": each.fields, "repeated": each.repeated}
            for each in list_supplies(workspace, view)
            if each.role != UNREAD_ROLE
        ]
        # The card has what some source supplies, and the parts of that.
        repeats = {each["path"]: each["repeated"] for each in supplied if each["from"]}
        fields = [
            each | {"repeated": repeats.get(each["path"], each["repeated"])}
            for each in _list_fields(listed)
            if each["path"].partition("/")[0] in repeats
        ]
        return entry | {
            "fields": fields,
            "supplies": supplied,
            "members": view.sources,
            "key": view.key,
            "declared": view.declared,
        }
    source = workspace.source(name)
    return entry | {
        # Only the local user sees the pages: a path is one on this machine, and a URL may hold a key.
        "pages": [re.sub(r"(?<=://)[^/?#]*@", "", page) for page in source.pages if local],
        "ruled": workspace.rule_path(name).exists(),
        "namespace": source.namespace,
        "health": board_of(call).recall(call.database, name),
    }


def _list_fields(parent: etree._Element, above: str = "") -> Iterator[dict[str, Any]]:
    for field in parent.iterchildren("field"):
        path = above + field.attrib["name"]
        kind = "" if len(field) else field.attrib["type"].removeprefix("xs:")
        yield {"path": path, "type": kind, "repeated": "repeated" in field.attrib}
        yield from _list_fields(field, f"{path}/")
