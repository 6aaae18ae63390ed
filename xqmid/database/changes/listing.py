"""A history's changes as records and as sentences, and the whole of it as a document."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lxml import etree

from xqmid.database.changes import history_file
from xqmid.database.changes.identity import find_links, find_titles
from xqmid.database.queries.documents import DocumentReader
from xqmid.database.queries.output import declared_slot
from xqmid.database.queries.source_types import SourceTypes
from xqmid.database.schemas import serialize_schema, source_schema
from xqmid.database.session import Resources, Session
from xqmid.database.snapshot import Document, ReadReport, digest
from xqmid.database.source_uri import HISTORY, Address, list_members
from xqmid.database.sources.source_xml import parse_xml
from xqmid.database.workspace import stamp
from xqmid.rule.records import Reader, Slot, as_text
from xqmid.rule.result import Result
from xqmid.rule.schema import read_roles


class Entry(NamedTuple):
    """A change in words."""

    #: Never used again in this history.
    number: int
    change: str
    when: str
    title: str
    link: str
    #: What a changed record had and has; all that any other has.
    details: str


@dataclass(frozen=True, repr=False, kw_only=True)
class Changes(Result):
    """Records with `change` and `when`, oldest first. A changed one has its former values in `old`."""

    #: The fields that tell records apart; none if only their whole content does.
    key: tuple[str, ...]
    #: Whether this read only took the baseline.
    is_baseline: bool
    #: Empty if the source was never read.
    last_read: str
    notes: tuple[str, ...]
    #: The same for as long as the history lasts, whatever the source is called.
    uuid: str
    _states: list[sqlite3.Row] = field(compare=False)
    _roles: Mapping[str, str] = field(compare=False)

    @property
    def entries(self) -> list[Entry]:
        """The changes in words."""
        states, reader = self._states, Reader(flat=True)
        both = "".join([*(each["xml"] for each in states), *(each["old"] or "<old/>" for each in states)])
        columns = reader.columns(parse_xml(f"<records>{both}</records>"), self.slot)
        rows: list[dict[str, str]] = [{} for _ in range(2 * len(states))]
        for name, column in columns.items():
            for row, value in zip(column.rows, column.values, strict=True):
                rows[row][name] = as_text(value)
        titles, links = [*find_titles(columns, self._roles), *self.key], find_links(columns, self._roles)
        owners = {name: each.path.partition("/")[0].lstrip("@") for name, each in columns.items()}
        entries = []
        for state, new, old in zip(states, rows, rows[len(states) :], strict=False):
            title = next(filter(None, map(new.get, [*titles, *new])), "")
            link = next(filter(None, map(new.get, links)), "")
            if changed := {owners[name] for name in old}:
                details = [
                    f"{name}: {old.get(name) or 'nothing'} → {new.get(name) or 'nothing'}"
                    for name in old | new
                    if owners[name] in changed and old.get(name, "") != new.get(name, "")
                ]
            else:
                details = [f"{name}: {text}" for name, text in new.items() if text not in ("", title, link)]
            entries.append(Entry(state["id"], state["change"], state["at"], title, link, "; ".join(details)))
        return entries

    @property
    def lines(self) -> list[str]:
        """A line for each change."""
        return [
            f"{each.change:8}{each.title}  {each.details if each.change == 'changed' else each.link}".rstrip()
            for each in self.entries
        ]


def track(
    session: Session, address: Address, since: float | None, deliver: Callable[[Changes], object] | None
) -> Changes:
    """Reads and records. Gives the changes of the last `since` seconds, or those since the mark."""
    from xqmid.database.changes.recording import Recording, hide_folders

    workspace, reading = session.resources.workspace, DocumentReader(session)
    list_members(address.name, session.settings)
    with workspace.locked_history(address.name):
        document = reading.document(address)
        xml = hide_folders(document.xml, reading.documents.values(), workspace.folder)
        with history_file.open_history(workspace, address.name, create=True) as history:
            recording = Recording(history, workspace, document, *_describe(session.resources, address.name))
            recording.record(xml)
        notes = (*document.report.notes, *(f"{address.name}: {each}" for each in recording.notes))
        changes = recall(session.resources, address, since, notes=notes, is_baseline=recording.is_baseline)
        # A process that is killed before it has told the changes leaves them for the next.
        if deliver:
            deliver(changes)
        if since is None and changes._states:
            with history_file.open_history(workspace, address.name, create=True) as history:
                history.execute(
                    "UPDATE lists SET mark = ? WHERE uuid = ?", [changes._states[-1]["id"], changes.uuid]
                )
    return changes


def recall(
    resources: Resources,
    address: Address,
    since: float | None,
    *,
    most: int = -1,
    notes: tuple[str, ...] = (),
    is_baseline: bool = False,
) -> Changes:
    """The changes since the mark, or of the last `since` seconds; of these, the `most` recent."""
    slot, roles = _describe(resources, address.name)
    with history_file.open_history(resources.workspace, address.name) as history:
        found = history.execute(
            "SELECT * FROM lists WHERE parameters = ?", [address.uri.partition("?")[2]]
        ).fetchone()
        known = found or {"id": 0, "mark": 0, "key": "", "last_read": "", "uuid": ""}
        after = ("id > ?", known["mark"]) if since is None else ("at >= ?", history_file.format_time(since))
        states = history.execute(
            "SELECT id, change, at, xml, old FROM states "
            f"WHERE list = ? AND change != 'baseline' AND {after[0]} ORDER BY id DESC LIMIT ?",
            [known["id"], after[1], most],
        ).fetchall()[::-1]
    root = _gather(
        resources,
        address.name,
        ((each["xml"], {"change": each["change"], "when": each["at"]}) for each in states),
    )
    old = "old"
    while old in slot.parts or root.find(f"*/{{*}}{old}") is not None:
        old += "_"
    for record, state in zip(root, states, strict=True):
        if state["old"]:
            record.append(former := parse_xml(_located(resources, state["old"])))
            former.tag = old
    return Changes(
        etree.tostring(root, encoding="unicode"),
        declared=replace(
            slot,
            attributes=slot.attributes | {"when": "dateTime"},
            parts=slot.parts | {old: Slot(parts=slot.parts)},
        ),
        key=tuple(known["key"].split()),
        is_baseline=is_baseline,
        last_read=known["last_read"],
        notes=notes,
        uuid=known["uuid"],
        _states=states,
        _roles=roles,
    )


def build_history(resources: Resources, address: Address) -> Document:
    """What `doc("xqmid:history/NAME")` gives: a record for each state that a record has had."""
    name, report = address.name.removeprefix(HISTORY), ReadReport()
    report.watch(stamp, str(resources.workspace.history_path(name)))
    report.watch(stamp, str(resources.workspace.schema_path(name)))
    with history_file.open_history(resources.workspace, name) as history:
        states = history.execute(
            """SELECT xml, coalesce(record, states.id) AS record, change, at AS "when",
            first_seen AS "first-seen", coalesce(last_seen, last_read) AS "last-seen"
            FROM states JOIN lists ON list = lists.id WHERE parameters = ? ORDER BY states.id""",
            [address.uri.partition("?")[2]],
        )
        names = [each[0] for each in states.description[1:]]
        root = _gather(
            resources, name, ((each[0], dict(zip(names, each[1:], strict=True))) for each in states)
        )
    xml = etree.tostring(root, encoding="unicode")
    return Document(address.name, address.uri, digest(xml), xml, report=report)


def _gather(
    resources: Resources, name: str, records: Iterable[tuple[str, dict[str, object]]]
) -> etree._Element:
    """The records under one root, with further attributes. Their own of such a name gain a `_`."""
    records = list(records)
    root = parse_xml(_located(resources, f"<{name}>{''.join(xml for xml, _ in records)}</{name}>"))
    for record, (_, attributes) in zip(list(root), records, strict=True):
        if not len(record) and (record.text or "").strip():
            record.addprevious(holder := etree.Element("item"))
            holder.append(record)
            record = holder
        for key, value in attributes.items():
            if (own := record.get(key)) is not None:
                record.set(f"{key}_", own)
            record.set(key, str(value))
    return root


def _located(resources: Resources, xml: str) -> str:
    """Links in the workspace's saved pages, as a query of this database gives them."""
    here = f"{resources.workspace.folder.as_uri()}/"
    return xml if resources.hides_paths else xml.replace("file:///workspace/", here)


def _describe(resources: Resources, name: str) -> tuple[Slot, dict[str, str]]:
    """The types and roles of a source's or view's fields."""
    workspace = resources.workspace
    view = workspace.settings.views.get(name)
    roles: dict[str, str] = {}
    for source in list_members(name, workspace.settings):
        if (schema := source_schema(workspace, source)) is not None:
            names = view.fields.get(source.name, {}) if view else {}
            roles |= {
                names.get(path, path): role for path, role in read_roles(serialize_schema(schema)).items()
            }
    shape = SourceTypes(workspace, workspace.settings, {}).named_shape(name)
    return declared_slot([shape] if shape else []), roles
