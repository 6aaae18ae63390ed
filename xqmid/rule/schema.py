"""A `Pattern` printed as an XSD 1.0 schema."""

from collections.abc import Callable

from lxml import etree

from xqmid.pattern import Field, Pattern
from xqmid.rule.schema_types import SimpleType, simple_type
from xqmid.xquery import XS

#: The `source` of the `xs:appinfo` that holds a field's role.
ROLE = "urn:xqmid:role"
#: The role of `other`, which is no field.
UNREAD_ROLE = "unread"

Types = Callable[[Field], SimpleType]


def print_schema(pattern: Pattern, types: Types = simple_type) -> str:
    """The schema that every output of the pattern's rule meets.

    A field is optional unless it was declared as required; how often it is filled is watched as drift.
    """
    if pattern.schema:
        return pattern.schema
    schema = etree.Element(f"{{{XS}}}schema", nsmap={"xs": XS})
    if pattern.namespace:
        schema.set("targetNamespace", pattern.namespace)
        schema.set("elementFormDefault", "qualified")
    root = add_declaration(add_declaration(schema, "element", name=pattern.name), "complexType")
    record = add_declaration(
        add_declaration(root, "sequence"),
        "element",
        name=pattern.record,
        minOccurs="0",
        maxOccurs="unbounded",
    )
    _attributes(root, {"next": "anyURI"})
    other = (Field("", pattern.other, repeated=True, role=UNREAD_ROLE),) if pattern.other else ()
    _holder(record, pattern.fields + other, {name: "string" for name, _ in pattern.marks}, types)
    etree.indent(schema)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + etree.tostring(schema, encoding="unicode") + "\n"


def read_roles(xsd: str) -> dict[str, str]:
    """The role of each field that has one in a schema, by the field's path, such as `byline/date`."""
    schema = etree.fromstring(xsd.encode(), etree.XMLParser(resolve_entities=False))
    return {
        "/".join(each.xpath("ancestor-or-self::*/@name")[2:]): role
        for each in schema.iter(f"{{{XS}}}element")
        if (role := role_of(each))
    }


def role_of(declaration: etree._Element) -> str:
    """The role that an `xs:element` states, or nothing."""
    return declaration.findtext(f"{{{XS}}}annotation/{{{XS}}}appinfo[@source='{ROLE}']") or ""


def add_declaration(parent: etree._Element, kind: str, **attributes: str) -> etree._Element:
    """Appends an element of XML Schema's own."""
    return etree.SubElement(parent, f"{{{XS}}}{kind}", attributes)


def _attributes(parent: etree._Element, types: dict[str, str]) -> None:
    for name, base in types.items():
        add_declaration(parent, "attribute", name=name, type=f"xs:{base}")


def _holder(
    element: etree._Element, fields: tuple[Field, ...], attributes: dict[str, str], types: Types
) -> None:
    holder = add_declaration(element, "complexType")
    sequence = add_declaration(holder, "sequence")
    for field in fields:
        _field(sequence, field, types)
    _attributes(holder, attributes)


def _field(sequence: etree._Element, field: Field, types: Types) -> None:
    element = add_declaration(sequence, "element", name=field.name, minOccurs=str(int(field.required)))
    if field.repeated:
        element.set("maxOccurs", "unbounded")
    if field.label or field.role:
        annotation = add_declaration(element, "annotation")
        if field.label:
            add_declaration(annotation, "documentation").text = field.label
        if field.role:
            add_declaration(annotation, "appinfo", source=ROLE).text = field.role
    attributes = {"href": "anyURI"} if field.linked else {}
    if field.parts:
        _holder(element, field.parts, {"text": "string", **attributes}, types)
        return
    value = types(field)
    base = f"xs:{value.base}"
    attributes |= value.attributes
    if value.nillable:
        element.set("nillable", "true")
    if attributes:
        _attributes(
            add_declaration(
                add_declaration(add_declaration(element, "complexType"), "simpleContent"),
                "extension",
                base=base,
            ),
            attributes,
        )
    else:
        element.set("type", base)
