"""The one XSD of a source, with its detail pages' fields, and of a view."""

from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy

from lxml import etree

from xqmid.database.settings import Source, View
from xqmid.database.snapshot import ReadReport
from xqmid.database.sources.assembly import detail_name
from xqmid.database.workspace import Workspace, stamp
from xqmid.errors import WorkspaceError

XS = "http://www.w3.org/2001/XMLSchema"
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


def view_fields(workspace: Workspace, view: View) -> dict[str, list[_Element | None]]:
    """For each of a view's fields, how its sources declare it; none where one has no XSD."""
    fields: dict[str, list[_Element | None]] = {}
    for name in view.sources:
        declared = fields_of(source_schema(workspace, workspace.source(name)))
        mapping = view.fields.get(name, {})
        for theirs in {**declared, **mapping}:
            fields.setdefault(mapping.get(theirs, theirs), []).append(declared.get(theirs))
    return fields


def view_schema(workspace: Workspace, view: View) -> _Element:
    """The XSD that the view meets, whichever of its sources gave a record."""
    schema = etree.Element(f"{{{XS}}}schema", nsmap=_IN)
    records = _add(_add(_add(schema, "element", name=view.name), "complexType"), "sequence")
    record = _add(_add(records, "element", name="item", minOccurs="0", maxOccurs="unbounded"), "complexType")
    choice = _add(record, "choice", minOccurs="0", maxOccurs="unbounded")
    for name, declarations in view_fields(workspace, view).items():
        _declare(_add(choice, "element", name=name), declarations)
    # A merged record lists several sources and URLs, with spaces between them.
    _attributes(record, {"source": "xs:NMTOKENS", "url": "xs:string"}, use="required")
    _add(record, "anyAttribute", processContents="skip")
    return schema


def printed(schema: _Element) -> str:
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


def united_types(types: Collection[str | None]) -> list[str]:
    """The built-in types, without their prefix, that a field of several sources is read as in turn."""
    names = {str(each).removeprefix("xs:") for each in types}
    names -= {"integer"} if "decimal" in names else set()
    typed = sorted(names & {"decimal", "integer", "date", "dateTime"})
    return list(names) if len(names) == 1 else typed + ["string"] * (len(typed) < len(names))


def _base(schema: _Element, types: Collection[str | None]) -> str:
    """The name of the type that has the values of all `types`. A union is added to the schema."""
    members = [f"xs:{each}" for each in united_types(types)]
    name = "-or-".join(united_types(types))
    if len(members) > 1 and schema.find(f"xs:simpleType[@name='{name}']", _IN) is None:
        _add(_add(schema, "simpleType", name=name), "union", memberTypes=" ".join(members))
    return name if len(members) > 1 else members[0]


def _declare(element: _Element, declarations: Sequence[_Element | None]) -> None:
    known = [each for each in declarations if each is not None]
    types = {type_of(each) for each in known}
    if len(known) < len(declarations) or any(each.get("nillable") for each in known):
        element.set("nillable", "true")
    if len(known) < len(declarations):
        return
    attributes = {"source": "xs:NMTOKENS"}
    if all(kind and kind.startswith("xs:") for kind in types):
        base = _base(element.getroottree().getroot(), types)
        holder = _add(_add(_add(element, "complexType"), "simpleContent"), "extension", base=base)
        for each in known:
            attributes |= {
                at.attrib["name"]: at.attrib["type"] for at in each.iterfind(".//xs:attribute", _IN)
            }
        if "href" in attributes:
            attributes["links"] = "xs:string"
    elif len(known) == 1 and (whole := known[0].find("xs:complexType", _IN)) is not None:
        element.append(holder := deepcopy(whole))
        attributes["links"] = "xs:string"
    else:
        return
    _attributes(holder, attributes)


def _attributes(parent: _Element, types: Mapping[str, str], **more: str) -> None:
    for name, kind in types.items():
        _add(parent, "attribute", name=name, type=kind, **more)


def _add(parent: _Element, kind: str, **attributes: str) -> _Element:
    return etree.SubElement(parent, f"{{{XS}}}{kind}", attributes)
