"""The XSD of a view."""

from lxml import etree

from xqmid.database.schemas import type_of
from xqmid.database.settings import View
from xqmid.database.views.conversion import ATTRIBUTES
from xqmid.database.views.lifting import PARTS
from xqmid.database.views.supply import Supply, list_supplies, read_declared
from xqmid.database.workspace import Workspace
from xqmid.rule.schema import ROLE
from xqmid.rule.schema import add_declaration as _add
from xqmid.xquery import XS

#: A merged value lists several sources and links, with spaces between them.
_ORIGIN = {"source": "xs:NMTOKENS", "links": "xs:string"}


def view_schema(workspace: Workspace, view: View) -> etree._Element:
    """The XSD that the view meets, whichever of its sources gave a record."""
    if own := read_declared(workspace, view)[1]:
        from xqmid.rule.shaping import print_shape_schema

        return etree.fromstring(print_shape_schema(own.root).encode())
    schema = etree.Element(f"{{{XS}}}schema", nsmap={"xs": XS})
    records = _add(_add(_add(schema, "element", name=view.name), "complexType"), "sequence")
    record = _add(_add(records, "element", name="item", minOccurs="0", maxOccurs="unbounded"), "complexType")
    choice = _add(record, "choice", minOccurs="0", maxOccurs="unbounded")
    for supply in list_supplies(workspace, view):
        _declare(choice, supply, is_part=False)
    _attributes(record, {"source": "xs:NMTOKENS", "url": "xs:string"}, use="required")
    _add(record, "anyAttribute", processContents="skip")
    return schema


def _declare(parent: etree._Element, supply: Supply, *, is_part: bool) -> None:
    element = _add(parent, "element", name=supply.name)
    known = [each for each in supply.declarations if each is not None]
    is_whole = len(known) == len(supply.declarations) and all(each.find(PARTS) is not None for each in known)
    if (
        supply.declared
        or len(known) < len(supply.declarations)
        or any(each.get("nillable") for each in known)
    ):
        element.set("nillable", "true")
    if supply.role:
        _add(_add(element, "annotation"), "appinfo", source=ROLE).text = supply.role
    holder = _add(element, "complexType")
    # Only the fields of the record itself are made alike.
    if supply.bases and not (is_part and None in map(type_of, known)):
        holder = _add(_add(holder, "simpleContent"), "extension", base=_base(parent, supply.bases))
    elif is_whole:
        parts: dict[str, Supply] = {}
        for part in (part for each in known for part in each.iterfind(PARTS)):
            parts.setdefault(part.attrib["name"], Supply(part.attrib["name"])).declarations.append(part)
        choice = _add(holder, "choice", minOccurs="0", maxOccurs="unbounded")
        for each in parts.values():
            _declare(choice, each, is_part=True)
    else:
        # What no XSD describes is text with any markup.
        holder.set("mixed", "true")
        _add(_add(holder, "sequence"), "any", processContents="skip", minOccurs="0", maxOccurs="unbounded")
        _add(holder, "anyAttribute", processContents="skip")
        return
    attributes = {
        at.attrib["name"]: at.attrib["type"]
        for each in known
        for at in each.iter(f"{{{XS}}}attribute")
        if at.get("type")
    }
    if supply.declared:
        attributes |= {"href": "xs:anyURI"} if supply.bases == ["string"] else ATTRIBUTES
    _attributes(holder, attributes | _ORIGIN)


def _base(within: etree._Element, bases: list[str]) -> str:
    """The name of the type that has the values of all `bases`. A union is added to the schema."""
    schema, members, name = (
        within.getroottree().getroot(),
        [f"xs:{each}" for each in bases],
        "-or-".join(bases),
    )
    if len(members) > 1 and schema.find(f"{{{XS}}}simpleType[@name='{name}']") is None:
        _add(_add(schema, "simpleType", name=name), "union", memberTypes=" ".join(members))
    return name if len(members) > 1 else members[0]


def _attributes(parent: etree._Element, types: dict[str, str], **more: str) -> None:
    for name, kind in types.items():
        _add(parent, "attribute", name=name, type=kind, **more)
