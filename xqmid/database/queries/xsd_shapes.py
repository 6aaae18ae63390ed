"""An XSD as the shapes that typing a query needs, and a document marked with their types."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy

from lxml import etree

from xqmid.database.schemas import source_schema, type_of, unite_types
from xqmid.database.settings import View
from xqmid.database.source_uri import HISTORY
from xqmid.database.sources.source_xml import DOCUMENTS, field_name, parse_xml
from xqmid.database.views.supply import list_supplies
from xqmid.database.views.view_schema import view_schema
from xqmid.database.workspace import Workspace
from xqmid.engine.static_types import CASTS, MARK, Shape
from xqmid.xquery import XS

#: Types that hold one another can declare more places than are worth listing. The rest stay untyped.
MOST_SHAPES = 20_000
_Element = etree._Element


def read_shapes(schema: _Element, name: str) -> Shape:
    """The document node of a source that meets `schema`. What cannot be followed is left open."""
    document, reader = Shape("document-node", name), _SchemaReader(schema)
    for declaration in schema.iterchildren(f"{{{XS}}}element"):
        reader.declare(document, declaration, ())
    return document


class _SchemaReader:
    def __init__(self, schema: _Element) -> None:
        self._schema, self._count = schema, 0
        self._named = {(field_name(each), each.get("name")): each for each in schema.iterchildren("*")}
        self._substitutes = any("substitutionGroup" in each.attrib for each in self._named.values())

    def declare(self, parent: Shape, declaration: _Element, within: tuple[_Element, ...]) -> None:
        """Adds an element or an attribute. `within` are the definitions that it stands in."""
        kind = field_name(declaration)
        if "ref" in declaration.attrib:
            parent.open |= self._substitutes
            self._follow(parent, declaration, "ref", (kind,), within, self.declare)
            return
        self._count += 1
        shape = parent.add(kind, declaration.get("name", ""))
        form = declaration.get("form", self._schema.get(f"{kind}FormDefault"))
        if form == "qualified" or declaration.getparent() is self._schema:
            shape.namespace = self._schema.get("targetNamespace", "")
        shape.nillable = declaration.get("nillable") in ("true", "1")
        shape.repeated = declaration.get("maxOccurs", "1") not in ("0", "1")
        is_defined = any(field_name(each).endswith("Type") for each in declaration.iterchildren("*"))
        shape.open = not (is_defined or "type" in declaration.attrib)
        self._define(shape, declaration, within)
        if kind == "element":
            shape.add("text").type = shape.type
        elif shape.type == "string":
            shape.type = ""

    def _define(self, shape: Shape, definition: _Element, within: tuple[_Element, ...]) -> None:
        for attribute in ("type", "base", "memberTypes"):
            self._follow(shape, definition, attribute, ("simpleType", "complexType"), within, self._define)
        for child in definition.iterchildren("*"):
            match field_name(child):
                case "element" | "attribute":
                    self.declare(shape, child, within)
                case "group" | "attributeGroup" as kind:
                    self._follow(shape, child, "ref", (kind,), within, self._define)
                case "any":
                    shape.open = True
                case "anyAttribute":
                    shape.any_attribute = True
                case "list":
                    shape.type = "string"
                case kind if kind != "annotation":
                    self._define(shape, child, within)

    def _follow(
        self,
        shape: Shape,
        holder: _Element,
        attribute: str,
        kinds: tuple[str, ...],
        within: tuple[_Element, ...],
        read: Callable[[Shape, _Element, tuple[_Element, ...]], None],
    ) -> None:
        for reference in holder.get(attribute, "").split():
            prefix, _, name = reference.rpartition(":")
            found = next((self._named[kind, name] for kind in kinds if (kind, name) in self._named), None)
            if holder.nsmap.get(prefix or None) == XS and not name.startswith("anyType"):
                shape.type = "|".join(filter(None, [shape.type, CASTS.get(name, "string")]))
            elif found is None or found in within or self._count > MOST_SHAPES:
                shape.open = True
            else:
                read(shape, found, (*within, found))


def mark(xml: str, shapes: Mapping[str, Shape | None]) -> str:
    """`xml` with types bound to `MARK`. `shapes` has its own under "", or else its records' by `@source`."""
    root = parse_xml(xml)
    plans: dict[Shape, tuple[str, dict[str, Shape]]] = {}
    undeclared = Shape("element")

    def visit(element: _Element, shape: Shape, inherited: str) -> None:
        if shape not in plans:
            typed = [each for each in shape.parts if each.kind == "attribute" and each.type]
            label = ";".join([shape.type, *(f"{each.name}={each.type}" for each in typed), ""])
            plans[shape] = label, {each.name: each for each in shape.parts if each.kind == "element"}
        label, children = plans[shape]
        if label != inherited:
            element.set(MARK, label)
        if len(element) and (children or label != ";"):
            for child in element.iterchildren("*"):
                visit(child, children.get(field_name(child), undeclared), label)

    own = shapes.get("")
    for element, shape in _roots(root, own) if own else _records(root, shapes):
        visit(element, shape, ";")
    # lxml cannot add a namespace to an element.
    return etree.tostring(root.getroottree(), encoding="unicode").replace(f" {MARK}=", f" xmlns:{MARK}=")


def _roots(root: _Element, document: Shape) -> list[tuple[_Element, Shape]]:
    """A source's root, or the roots of the XML documents that it holds, each with its shape."""
    is_holder = getattr(root.getprevious(), "target", "") == DOCUMENTS
    roots = root.iterchildren("*") if is_holder else [root]
    return [(each, shape) for each in roots for shape in document.parts if shape.name == field_name(each)]


def _records(root: _Element, shapes: Mapping[str, Shape | None]) -> Iterator[tuple[_Element, Shape]]:
    """A search's results, each with the shape of a record of the source that it came from."""
    for record in root:
        if (document := shapes.get(record.get("source", "").partition(" ")[0])) and document.parts:
            yield from ((record, each) for each in document.parts[0].parts[:1])


def view_shapes(workspace: Workspace, view: View) -> Shape:
    """A view's shapes. A field that a source without an XSD shares is typed wherever its text allows."""
    document = read_shapes(view_schema(workspace, view), view.name)
    record, fields = (
        document.parts[0].parts[0],
        {each.name: each.declarations for each in list_supplies(workspace, view)},
    )
    record.open |= not (view.declared or view.schema) and any(
        source_schema(workspace, workspace.source(each)) is None for each in view.sources
    )
    for shape in record.parts:
        shape.repeated = any(
            each is not None and each.get("maxOccurs", "1") != "1" for each in fields.get(shape.name, ())
        )
        if shape.open and shape.kind == "element":
            bases = {type_of(each) for each in fields.get(shape.name, ()) if each is not None}
            if casts := [CASTS[name] for name in unite_types(bases) if name in CASTS]:
                shape.type = shape.parts[-1].type = "|".join([*casts, "string"])
    return document


def history_shapes(name: str, own: Shape | None) -> Shape:
    """The shapes of a history, whose records may have fields that their source has since lost."""
    root = (document := Shape("document-node", f"{HISTORY}{name}")).add("element", name)
    declared = [each for top in (deepcopy(own).parts[:1] if own else ()) for each in top.parts]
    root.parts = [each for each in declared if each.kind == "element"] or [Shape("element", "item")]
    root.open = not declared
    for record in root.parts:
        record.parent, record.open, record.any_attribute = root, True, True
        record.add("attribute", "record").type = "integer"
        for each in ("when", "first-seen", "last-seen"):
            record.add("attribute", each).type = "dateTime"
    return document
