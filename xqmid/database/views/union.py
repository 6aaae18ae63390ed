"""Several sources as one document."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from lxml import etree

from xqmid.database.errors import suggest_name
from xqmid.database.schemas import serialize_schema
from xqmid.database.settings import View
from xqmid.database.snapshot import Document
from xqmid.database.sources.source_xml import parse_xml, records_of
from xqmid.database.views.conversion import convert, convert_unit, flatten
from xqmid.database.views.lifting import read_members
from xqmid.database.views.mapping import map_fields
from xqmid.database.views.supply import Supply, list_roles, list_supplies, map_declared, read_declared
from xqmid.database.views.view_schema import view_schema
from xqmid.database.workspace import Workspace
from xqmid.errors import DriftError, WorkspaceError
from xqmid.files import write_atomically
from xqmid.xquery import XSI

_Schemas = Mapping[str, Mapping[str, etree._Element]]
_Records = Mapping[str, Sequence[etree._Element]]


def unite(workspace: Workspace, view: View, documents: Sequence[Document]) -> tuple[View, str]:
    """The view's XML, and the view with a name for every field. New names are written to xqmid.toml."""
    records = {document.name: _records(document) for document in documents}
    members = read_members(workspace, view)
    for name, member in members.items():
        member.lift(records.get(name, ()))
    schemas = {name: member.fields for name, member in members.items()}
    _check_mappings(view, schemas, records)
    wanted, own_schema = read_declared(workspace, view)
    complete = replace(view, fields=_mappings(workspace, view, schemas, records))
    fields = {each.name: each for each in list_supplies(workspace, complete)}
    if not any(document.report.failures for document in documents):
        # A workspace that cannot be written still answers.
        with suppress(OSError):
            _write_down(workspace, complete if wanted else view, complete)
    united = []
    for source, each in records.items():
        names = complete.fields.get(source, {})
        for record in each:
            for field in list(record):
                if wanted and field.tag not in names:
                    record.remove(field)
                field.tag = names.get(str(field.tag), field.tag)
        united += each
    _make_alike(view, united, fields)
    # A source that failed or found nothing may have been the only one with a field of the key.
    if view.key and united and (all(records.values()) or _have_key(united, view.key)):
        from xqmid.database.views.deduplication import merge_records

        try:
            united = merge_records(united, view.key)
        except WorkspaceError as error:
            raise WorkspaceError(f"view {view.name}: {error}") from error
    root = etree.Element(view.name, nsmap={"xsi": XSI})
    root.extend(united)
    etree.cleanup_namespaces(root)
    xml = etree.tostring(root, encoding="unicode")
    if own_schema:
        from xqmid.rule.runtime import apply_shape
        from xqmid.rule.shaping import print_shape

        try:
            xml = apply_shape(print_shape(own_schema.root), xml)
        except DriftError as error:
            raise WorkspaceError(f"view {view.name} cannot meet {view.schema}: {error}") from error
    return complete, xml


def _make_alike(view: View, records: Sequence[etree._Element], fields: Mapping[str, Supply]) -> None:
    """Gives each field one type and one unit; and, if they are declared, their order."""
    bases = {name: each.bases for name, each in fields.items()}
    declared = {name: each.declared for name, each in fields.items() if each.declared}
    units = {name: each.unit for name, each in declared.items() if each.unit}
    order = {name: at for at, name in enumerate(declared)}
    required = [name for name, each in declared.items() if each.required]
    for record in records:
        for element in record:
            name = str(element.tag)
            unit = units.setdefault(name, own) if (own := element.get("unit")) else units.get(name, "")
            if name in declared and declared[name].type:
                convert(element, bases[name][0], unit)
            elif len(element) and bases.get(name):
                flatten(element, bases[name][0])
            elif own:
                convert_unit(element, unit)
        if declared:
            record[:] = sorted(record, key=lambda element: order[str(element.tag)])
        for name in (name for name in required if record.find(name) is None):
            raise WorkspaceError(
                f"view {view.name}: {name} is required, but a record of {record.get('url')} lacks it"
            )


def _records(document: Document) -> list[etree._Element]:
    """The source's records in no namespace, each saying where it came from."""
    urls = [url.replace(" ", "%20") for url, count in document.origins for _ in range(count)]
    namespaced = "xmlns" in document.xml.replace("xmlns:xsi", "")
    records = []
    for record, url in zip(records_of(parse_xml(document.xml)), urls, strict=True):
        for element in record.iter("*") if namespaced else ():
            element.tag = etree.QName(element).localname
        item = etree.Element("item")
        if len(record) == 0 and (record.text or "").strip():
            item.append(record)
        else:
            item.attrib.update(record.attrib)
            item.extend(record.findall("*"))
        for field in item:
            field.tail = None
        item.attrib.update({"source": document.name, "url": url})
        records.append(item)
    return records


def _names(records: Sequence[etree._Element]) -> set[str]:
    return {str(field.tag) for record in records for field in record}


def _have_key(records: Sequence[etree._Element], key: Sequence[str]) -> bool:
    return _names(records) >= set(key)


def _mappings(
    workspace: Workspace, view: View, schemas: _Schemas, records: _Records
) -> Mapping[str, Mapping[str, str]]:
    if view.declared or view.schema:
        shown = {source: dict.fromkeys(sorted(_names(each))) for source, each in records.items()}
        return {
            name: map_declared(workspace, view, name, shown[name] | dict(schemas[name])) for name in records
        }
    if all(_names(each) <= view.fields.get(source, {}).keys() for source, each in records.items()):
        return view.fields
    from xqmid.meaning.domain import Domain

    name = next(filter(None, [view.domain, *(workspace.source(each).domain for each in view.sources)]), None)
    domain = Domain.load(workspace.domain(name), workspace.folder) if name else None
    found = map_fields(records, view.fields, key=view.key, domain=domain, roles=list_roles(schemas))
    return {**view.fields, **{source: names for source, names in found.items() if names}}


def _check_mappings(view: View, schemas: _Schemas, records: _Records) -> None:
    """Refuses a mapping for a field that the source's schema lacks, as it would do nothing."""
    for source, names in view.fields.items():
        if declared := schemas[source].keys():
            known = declared | _names(records[source])
            for theirs, ours in names.items():
                if theirs not in known and theirs != ours:
                    raise WorkspaceError(
                        f"xqmid.toml: views.{view.name}.fields.{source}.{theirs}: "
                        f"{source} has no such field; {suggest_name(theirs, known, 'fields')}"
                    )


def _write_down(workspace: Workspace, written: View, complete: View) -> None:
    if complete.fields != written.fields:
        workspace.add_mappings(complete.name, complete.fields)
    path, xsd = (
        workspace.schema_path(complete.name),
        serialize_schema(view_schema(workspace, complete)).encode(),
    )
    # A source that once had the view's name may have left a schema with edits in it.
    if not path.exists() or (path.read_bytes() != xsd and not workspace.rule_path(complete.name).exists()):
        write_atomically(path, xsd)
