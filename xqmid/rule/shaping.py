"""A user's schema printed as the XQuery that gives plain records its shape, and as a self-contained XSD."""

import re
from collections.abc import Iterator
from textwrap import indent

from lxml import etree

from xqmid.rule.schema import add_declaration
from xqmid.rule.user_schema import Place
from xqmid.xquery import XS, literal

_XML = "http://www.w3.org/XML/1998/namespace"
_LIMITS = {"minInclusive": "ge", "maxInclusive": "le", "minExclusive": "gt", "maxExclusive": "lt"}
_SIZES = {
    "length": "string-length() eq",
    "minLength": "string-length() ge",
    "maxLength": "string-length() le",
    "totalDigits": 'string-length(replace(string(abs(xs:decimal(.))), "^0|\\.", "")) le',
    "fractionDigits": 'string-length(substring-after(string(xs:decimal(.)), ".")) le',
}
_TRUTH = 'map { "yes": "true", "no": "false" }'
#: In an XSD's pattern, ^ and $ outside a class stand for themselves.
_ANCHOR = re.compile(r"(\\.|\[(?:\\.|[^\]\\])*\])|([$^])")


def print_shape(root: Place) -> str:
    """The expression for the output's root, given the plain one as `$records`."""
    *fixed, record = root.parts
    made = _print_element(record, root.namespace, "")
    records = f"for $record in $records/*\nreturn {made}"
    if record.least or record.most is not None:
        most = f" or count($records/*) gt {record.most}" * (record.most is not None)
        number = literal(f"number of {record.name} elements, {record.least} to {record.most or 'any'},")
        records = (
            f"if (count($records/*) lt {record.least}{most}) then local:lacks({number}, ()) else\n{records}"
        )
    return _print_constructor(root, "", [*(_print_place(each, "", "") for each in fixed), records])


def _print_place(place: Place, namespace: str, within: str) -> str:
    """All the nodes for a place. `within` is the field that `$field` holds one value of, if any."""
    if place.fixed is not None:
        return _print_constructor(place, namespace, [literal(place.fixed)])
    if not place.base:
        names = [each.field for each in place.walk() if each.field and each.field[0] != "@"]
        if place.most == 1 or within or not names:
            made = _print_element(place, namespace, within)
            fields = ", ".join(f"*:{name}" for name in names)
            return made if place.least or within else f"if (not($record/({fields}))) then () else {made}"
        fields, made = f"$record/*:{names[0]}", _print_element(place, namespace, names[0])
    else:
        fields = "$field" if place.field == within else f"$record/*:{place.field}"
        if place.field.startswith("@"):
            fields = f"$field/{place.field}"
        elif place.is_attribute and place.field != within:
            fields = f"head(({fields}, $record/@{place.field}))"
        made = _print_value(place, namespace)
        if place.nillable and place.least:
            fields = f'let $fields := {fields} return if ($fields) then $fields else <none xsi:nil="true"/>'
    most = "()" if place.most is None else place.most
    make = f"function($field) {{\n{indent(made, '  ')}\n}}"
    return f"local:allowed($record, {literal(place.name)}, {fields}, {place.least}, {most}, {make})"


def _print_element(place: Place, namespace: str, within: str) -> str:
    """An element that holds others, or a record that is one value."""
    content = [_print_place(each, place.namespace, within) for each in place.parts]
    if place.base:
        return f"for $field in $record/*:{place.field} return {_print_value(place, namespace)}"
    return _print_constructor(place, namespace, content)


def _print_value(place: Place, namespace: str) -> str:
    """The node for the value of `$field`; nothing, or a nil, if the schema does not allow it."""
    given = "".join(
        f"[not({each.field} != {literal(each.fixed)})]"
        for each in place.parts
        if each.field == "@currency" and each.fixed is not None
    )
    value = f"$field[not(@xsi:nil)]{given} ! string(){''.join(_print_tests(place))}"
    parts = [_print_place(each, place.namespace, place.field) for each in place.parts]
    if place.nillable:
        content = [*parts, 'if (exists($value)) then $value else attribute xsi:nil { "true" }']
        return f"let $value := {value}\nreturn {_print_constructor(place, namespace, content)}"
    return f"{value} ! {_print_constructor(place, namespace, [*parts, '.'])}"


def _print_tests(place: Place) -> Iterator[str]:
    cast = f"xs:{place.base}"
    if place.base == "boolean":
        yield f" ! lower-case(.) ! head(({_TRUTH}(.), .))"
    choices = next((each["enumeration"] for each in place.facets if "enumeration" in each), None)
    if choices:
        listed = ", ".join(map(literal, choices))
        is_text = place.base in ("string", "token", "normalizedString", "NMTOKEN", "NCName", "Name")
        yield (
            f" ! local:choice(., ({listed}))"
            if is_text
            else f"[. castable as {cast}][{cast}(.) = ({listed}) ! {cast}(.)]"
        )
    if place.base != "string":
        yield f"[. castable as {cast}]"
    for facet, values in (each for facets in place.facets for each in facets.items()):
        if facet == "pattern":
            either = "|".join(_ANCHOR.sub(lambda found: found[1] or f"\\{found[2]}", each) for each in values)
            yield f"[matches(., {literal(f'^({either})$')})]"
        elif facet in _LIMITS:
            yield f"[{cast}(.) {_LIMITS[facet]} {cast}({literal(values[0])})]"
        elif facet in _SIZES:
            yield f"[{_SIZES[facet]} {int(values[0])}]"


def _print_constructor(place: Place, namespace: str, content: list[str]) -> str:
    if place.is_attribute:
        prefixed = f"{'xml' if place.namespace == _XML else 'a'}:{place.name}"
        name = (
            f"{{ QName({literal(place.namespace)}, {literal(prefixed)}) }}" if place.namespace else place.name
        )
        return f"attribute {name} {{ {content[0]} }}"
    uri = literal(place.namespace).replace("{", "{{").replace("}", "}}").replace("<", "&lt;")
    start = place.name + f" xmlns={uri}" * (place.namespace != namespace)
    listed = indent(",\n".join(content), "  ")
    inside = f"local:ordered((\n{listed}\n))" if content[1:] else "".join(content) or "()"
    return f"<{start}>{{ {inside} }}</{place.name}>"


def print_shape_schema(root: Place) -> str:
    """An XSD in one file that says how the output is built and typed. The user's own is stricter."""
    schema = etree.Element(f"{{{XS}}}schema", nsmap={"xs": XS})
    if root.namespace:
        schema.attrib.update({"targetNamespace": root.namespace, "elementFormDefault": "qualified"})
    _declare(add_declaration(schema, "element", name=root.name), root, root.namespace)
    etree.indent(schema)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + etree.tostring(schema, encoding="unicode") + "\n"


def _declare(element: etree._Element, place: Place, target: str) -> None:
    if place.nillable:
        element.set("nillable", "true")
    if place.base and not place.parts:
        element.set("type", f"xs:{place.base}")
        return
    holder = add_declaration(element, "complexType")
    if place.base:
        holder = add_declaration(
            add_declaration(holder, "simpleContent"), "extension", base=f"xs:{place.base}"
        )
    sequence = holder if place.base else add_declaration(holder, "sequence")
    for part in (each for each in place.parts if not each.is_attribute):
        limits = {"minOccurs": str(part.least), "maxOccurs": "1" if part.most == 1 else "unbounded"}
        if part.namespace in ("", target):
            form = {"form": "unqualified"} if part.namespace != target else {}
            _declare(add_declaration(sequence, "element", name=part.name, **limits, **form), part, target)
        elif not len(sequence) or sequence[-1].get("namespace") is None:
            add_declaration(
                sequence,
                "any",
                namespace="##other",
                processContents="skip",
                minOccurs="0",
                maxOccurs="unbounded",
            )
    attributes = [each for each in place.parts if each.is_attribute]
    for part in (each for each in attributes if not each.namespace):
        add_declaration(holder, "attribute", name=part.name, type=f"xs:{part.base}")
    if any(each.namespace for each in attributes):
        add_declaration(holder, "anyAttribute", processContents="skip")
