"""How the XSD declares the value of a field that has no parts."""

from typing import NamedTuple

from xqmid.pattern import Field

_BASES = {"text": "string", "money": "decimal", "uri": "anyURI"}


class SimpleType(NamedTuple):
    """Types are XML Schema's own, without a prefix."""

    base: str
    nillable: bool
    #: The type of each attribute that the conversion may write.
    attributes: dict[str, str]


def simple_type(field: Field) -> SimpleType:
    """What `conversions.print_readers` gives for the field, as a schema states it."""
    base = _BASES.get(field.type.name, field.type.name)
    if field.read != "text" or field.type.name == "text":
        return SimpleType(base, False, {})
    currency = {"currency": "string"} if field.type.name == "money" else {}
    return SimpleType(base, True, {"text": "string", **currency})
