"""What release 0.1.0 stored in a sidecar, in today's terms."""

from dataclasses import replace

from xqmid.pattern import Field, Pattern
from xqmid.rule.schema import print_schema
from xqmid.rule.schema_types import BASES, SimpleType
from xqmid.selector import Selector, parse

_NOTICE = "nothing-found"


def upgrade_pattern(pattern: Pattern) -> Pattern:
    """A pattern of version 1. It keeps no `other`, since its schema allows none."""
    pattern = replace(pattern, closed=True)
    variables = dict(pattern.variables)
    if (words := variables.pop(_NOTICE, None)) is None:
        return pattern
    # Version 1 had local:unless-notice(RECORDS, $nothing-found), with the words as a string literal.
    arguments = parse(pattern.records).path[0].inner[0]
    records = str(Selector(arguments.parts[:-3]))
    return replace(pattern, records=records, variables=tuple(variables.items()), notice=words[1:-1])


def print_first_schema(pattern: Pattern) -> str:
    """The schema that version 1 wrote for a pattern. Its sidecar had no hash of that."""
    return print_schema(pattern, _first_type)


def _first_type(field: Field) -> SimpleType:
    base = BASES.get(field.type.name, field.type.name)
    if field.read != "text" or field.type.name == "text":
        return SimpleType(base, False, {})
    currency = {"currency": "string"} if field.type.name == "money" else {}
    return SimpleType(base, True, {"text": "string", **currency})
