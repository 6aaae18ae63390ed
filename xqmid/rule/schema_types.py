"""How the XSD declares the value of a field that has no parts."""

from typing import NamedTuple

from xqmid.pattern import Field

#: The XSD type of each type whose name is another.
BASES = {"text": "string", "money": "decimal", "uri": "anyURI"}
_ATTRIBUTES = {
    "text": "string",
    "currency": "string",
    "unit": "string",
    "max": "decimal",
    "approximate": "boolean",
}


class SimpleType(NamedTuple):
    """Types are XML Schema's own, without a prefix."""

    base: str
    nillable: bool
    #: The type of each attribute that the conversion may write.
    attributes: dict[str, str]


def simple_type(field: Field) -> SimpleType:
    """What `conversions.print_readers` gives for the field, as a schema states it."""
    base = BASES.get(field.type.name, field.type.name)
    if field.read != "text" or field.type.name == "text":
        return SimpleType(base, False, {})
    spelling = field.type.spelling
    # A field of whole numbers may show its first fraction on a later page.
    base = "decimal" if spelling.get("fractions") else base
    types = _ATTRIBUTES | ({"max": base} if base in ("date", "dateTime") else {})
    return SimpleType(base, True, {name: types[name] for name in list_attributes(field)})


def list_attributes(field: Field) -> list[str]:
    """The attributes that the conversion of a typed field may write."""
    name, spelling = field.type.name, field.type.spelling
    is_rounded = name == "integer" and spelling.get("unit") and not spelling.get("fractions")
    may_have = {
        "text": True,
        "currency": name == "money" or any(spelling.get("signs", {}).values()),
        "unit": spelling.get("unit"),
        "max": spelling.get("ranged"),
        "approximate": name == "dateTime" or spelling.get("rounded") or spelling.get("spans") or is_rounded,
    }
    return [attribute for attribute, may in may_have.items() if may]
