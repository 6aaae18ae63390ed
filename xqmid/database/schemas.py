"""The one XSD of a source, with its detail pages' fields."""

from collections.abc import Collection, Sequence

from lxml import etree

from xqmid.database.settings import Source
from xqmid.database.snapshot import ReadReport
from xqmid.database.sources.source_xml import detail_name
from xqmid.database.workspace import Workspace, stamp
from xqmid.errors import WorkspaceError
from xqmid.xquery import XS

_IN = {"xs": XS}
_FIELDS = "xs:element[1]/xs:complexType/*/xs:element[1]/xs:complexType/*/xs:element[@name]"
_Element = etree._Element


def declared_fields(workspace: Workspace, name: str, report: ReadReport) -> dict[str, _Element]:
    """The declarations of the fields of a source's own rule, by name."""
    report.watch(stamp, str(workspace.schema_path(name)))
    return fields_of(_stored(workspace, name))


def source_schema(workspace: Workspace, source: Source) -> _Element | None:
    """The rule's XSD, with the fields of the pages that it follows. None if it has no XSD."""
    schema = _stored(workspace, source.name)
    if source.follow and (fields := fields_of(schema)):
        last = list(fields.values())[-1]
        details = fields_of(_stored(workspace, source.name, detail=True))
        if not details:
            return None
        for name, declaration in reversed(details.items()):
            declaration.attrib.update({"name": detail_name(name, fields), "minOccurs": "0"})
            last.addnext(declaration)
    return schema


def fields_of(schema: _Element | None) -> dict[str, _Element]:
    """The declarations of a record's fields, by name."""
    found: Sequence[_Element] = [] if schema is None else schema.xpath(_FIELDS, namespaces=_IN)
    return {each.attrib["name"]: each for each in found}


def type_of(declaration: _Element) -> str | None:
    """The type of a field's value, such as `xs:decimal`; none for a field that holds others."""
    extension = declaration.find("xs:complexType/xs:simpleContent/xs:extension", _IN)
    return declaration.get("type") if extension is None else extension.get("base")


def serialize_schema(schema: _Element) -> str:
    etree.indent(schema)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + etree.tostring(schema, encoding="unicode") + "\n"


def _stored(workspace: Workspace, name: str, *, detail: bool = False) -> _Element | None:
    path = workspace.schema_path(name, detail=detail)
    try:
        if path.exists():
            return etree.fromstring(path.read_bytes())
    except etree.XMLSyntaxError as error:
        raise WorkspaceError(f"schemas/{path.name} is not well-formed XML: {error.msg}") from error
    # A learnt rule's sidecar holds all that its XSD was printed from.
    if (sidecar := workspace.rule_path(name, detail=detail).with_suffix(".json")).exists():
        from xqmid.rule.schema import print_schema
        from xqmid.rule.sidecar import Sidecar

        return etree.fromstring(print_schema(Sidecar.read(sidecar).pattern).encode())
    return None


def unite_types(types: Collection[str | None]) -> list[str]:
    """The built-in types, without their prefix, that a field of several sources is read as in turn."""
    names = {str(each).removeprefix("xs:") for each in types}
    names -= {"integer"} if "decimal" in names else set()
    typed = sorted(names & {"decimal", "integer", "date", "dateTime"})
    return list(names) if len(names) == 1 else typed + ["string"] * (len(typed) < len(names))
