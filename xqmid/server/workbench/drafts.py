"""The calls that add or edit a source."""

import base64
import os
import secrets
from dataclasses import asdict, replace
from typing import Any

from starlette.responses import HTMLResponse, Response

from xqmid.authoring.draft import Draft
from xqmid.authoring.field_edits import Edit, Wishes
from xqmid.engine.runner import Item
from xqmid.errors import RefusalError, UsageError
from xqmid.server.exchange import Call
from xqmid.server.workbench import previews
from xqmid.server.workbench.wording import reword

#: How many drafts stay in memory; the oldest makes room.
KEPT_DRAFTS = 4
#: How many pages are read before saving, unless the user asks for all.
TRIED_PAGES = 3
#: The keys of xqmid.toml that may be given with the pages.
_KEYS = ("url", "samples", "render", "encoding")


def create(call: Call) -> dict[str, Any]:
    """Loads an `address`, `files` with a `name` and base64 `content`, or a `source`; lists the choices."""
    draft, kept = _load(call), call.request.app.state.drafts
    offers = draft.list_offers()
    kept[key := secrets.token_urlsafe()] = draft
    for old in list(kept)[:-KEPT_DRAFTS]:
        kept.pop(old, None)
    return {
        "key": key,
        "address": ", ".join(() if draft.uploads else draft.source.pages),
        "files": [page.name for page in draft.pages if draft.uploads],
        "keys": {key: getattr(draft.source, key) for key in _KEYS},
        "choices": [asdict(choice) for choice in offers.choices],
        "refusal": reword(offers.refusal, call.database),
        "wishes": asdict(draft.recall_wishes()) if call.json.keys() == {"source"} else None,
    }


def show_page(call: Call, key: str) -> Response:
    """The highlighted view. It shares the workbench's origin, which sees its clicks, but runs nothing."""
    from xqmid.learning.highlight import POLICY

    policy = f"sandbox allow-same-origin; {POLICY}; frame-ancestors 'self'"
    headers = {"Content-Security-Policy": policy, "Cache-Control": "no-store"}
    return HTMLResponse(_find_draft(call, key).list_offers().view, headers=headers)


def run_trial(call: Call, key: str) -> dict[str, Any]:
    """The fields, their places on the page, the records and the rule that the `wishes` give."""
    draft, wishes = _find_draft(call, key), _read_wishes(call)
    tried, rows = draft.run_trial(wishes)
    doubts = [reword(each, call.database) for each in (*tried.pattern.doubts, *draft.list_cautions(tried))]
    # A doubt about one field stands beside it.
    owned = {
        row.key: [each for each in doubts if each.startswith(f"The field {row.summary.path} ")]
        for row in rows
    }
    return {
        "fields": [asdict(row) | {"doubts": owned[row.key]} for row in rows],
        "closed": tried.pattern.closed,
        "places": [asdict(each) for each in draft.locate_fields(wishes)],
        "doubts": [each for each in dict.fromkeys(doubts) if not any(each in own for own in owned.values())],
        "table": previews.tabulate(tried.results),
        "xml": previews.serialize([Item("element()", result.xml) for result in tried.results]),
        "rule": tried.xquery,
    }


def find_pin(call: Call, key: str) -> dict[str, Any]:
    """The pin that reads what the user pointed at: `points`, each a `node` and the `text` chosen in it."""
    from xqmid.authoring.pointing import Point

    try:
        points = [
            Point(int(each["node"]), str(each["text"]), str(each["before"])) for each in call.json["points"]
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise UsageError("each point needs a node, a text, and the text before that") from error
    return {
        "pin": _find_draft(call, key).find_pin(_read_wishes(call), points, str(call.json.get("name") or ""))
    }


def try_paging(call: Call, key: str) -> dict[str, Any]:
    """How far a query would get in the source's pages: the first few, or with `all` to their end."""
    from xqmid.authoring.paging_preview import preview_paging

    most = None if call.json.get("all") else TRIED_PAGES
    found = preview_paging(_find_draft(call, key), _read_wishes(call), most)
    told = {
        name: [reword(each, call.database) for each in getattr(found, name)] for name in ("problems", "notes")
    }
    return asdict(found) | told


def save(call: Call, key: str) -> dict[str, Any]:
    """Saves the draft under a `name`, as the `wishes` have it."""
    registered = _find_draft(call, key).save(call.text_of("name"), _read_wishes(call))
    saved = registered.rules[0].saved
    rule = os.path.relpath(saved.rule, call.database.workspace.folder)
    notes = [f"The rule that you edited stands; the new one is a proposal, in {rule}."] * saved.proposed
    return {"rule": rule, "notes": notes + [reword(note, call.database) for note in registered.notes]}


def _find_draft(call: Call, key: str) -> Draft:
    draft: Draft | None = call.request.app.state.drafts.get(key)
    if draft is None:
        raise RefusalError(410, "the server no longer holds this page; load it again")
    return replace(draft, abandoned=call.abandoned)


def _load(call: Call) -> Draft:
    keys = {key: call.json[key] or ({} if key == "samples" else None) for key in _KEYS if key in call.json}
    name = call.text_of("source") if call.json.get("source") else ""
    match call.json:
        case {"files": [_, *_] as files}:
            return Draft.from_uploads(call.database, [_decode(file) for file in files], name, **keys)
        case {"address": str(address)} if address.strip():
            return Draft.from_addresses(call.database, address.split(", "), name, **keys)
        case _ if name:
            return Draft.from_addresses(call.database, [], name, **keys)
    raise UsageError("give a page: a URL, a path inside the workspace, or a file")


def _decode(file: Any) -> tuple[str, bytes]:
    try:
        return str(file["name"]), base64.b64decode(file["content"], validate=True)
    except (KeyError, TypeError, ValueError) as error:
        raise UsageError("each file needs a name, and its content in base64") from error


def _read_wishes(call: Call) -> Wishes:
    try:
        given = call.json.get("wishes", {})
        edits = {
            key: Edit(**{name: type(unset)(edit.get(name, unset)) for name, unset in asdict(Edit()).items()})
            for key, edit in given.get("edits", {}).items()
        }
        return Wishes(dict(given.get("steering", {})), edits, bool(given.get("follow")))
    except (AttributeError, TypeError, ValueError) as error:
        raise UsageError("the wishes must be an object with any of steering, edits and follow") from error
