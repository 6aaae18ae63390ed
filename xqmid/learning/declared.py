"""Fitting a mined pattern to the fields that the user declared or pinned."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from xqmid.declaration import Declared
from xqmid.errors import LearnError
from xqmid.learning.column_choice import Match, fit_declared
from xqmid.page import Page
from xqmid.pattern import ABSENT, Evidence, Field, Pattern, TypeName, ValueType
from xqmid.roles.vocabulary import match_names
from xqmid.values import fit_type, type_pattern
from xqmid.xquery import literal

#: Below this probability, the choice of a column is worth a look.
_SURE = 0.6
#: A field with no value of its type is still read in the plainest spelling of that type.
_PLAINEST = {"money": "1.00", "date": "2024-01-31", "dateTime": "2024-01-31 23:59"}
_DECLARED_TEXT = ValueType("text", {"declared": True})


def with_declared(
    pattern: Pattern, fields: Sequence[Declared], matches: Mapping[str, Match], pages: Sequence[Page]
) -> Pattern:
    """The pattern with those fields in place of its own. Raises `LearnError` if a required one is missing."""
    doubts = list(pattern.doubts)
    found = tuple(fit_field(each, matches.get(each.name), pages, doubts) for each in fields)
    if all(each.select == ABSENT for each in found):
        shown = ", ".join(each.name for each in pattern.fields)
        raise LearnError(
            f"the records of {pages[0].name} show none of the declared fields; they have {shown}. "
            "Choose other records with --region, or point at a field with --field NAME=SELECTOR"
        )
    return type_pattern(replace(pattern, fields=found, closed=True, marks=(), doubts=tuple(doubts)), pages)


def fit_field(declared: Declared, match: Match | None, pages: Sequence[Page], doubts: list[str]) -> Field:
    """The matched column under the declared name, type and cardinality. Adds to `doubts`."""
    name, advice = declared.name, f"--field '{declared.name}=SELECTOR'"
    field = match.field if match else Field(ABSENT, evidence=Evidence(reason="the records do not show it"))
    rows, sample = field.evidence.values, "".join(field.evidence.texts[:1])[:40]
    if declared.required and not (rows and all(rows)):
        where = f"{sum(not row for row in rows)} of the {len(rows)}" if rows else "all the"
        raise LearnError(
            f"{name} is required, but cannot be filled in {where} records of {pages[0].name}; "
            f"make it optional, or point at it with {advice}"
        )
    if not match:
        doubts.append(f"The field {name} was not found and stays absent; if it is there, give {advice}.")
    elif match.probability < _SURE:
        doubts.append(f'The field {name} may be the wrong one: it holds such as "{sample}"; correct it with {advice}.')
    role = next((role for role, weight in match_names(name).items() if weight == 1), "")
    role = field.role if match_names(name).get(field.role, 0) == 1 else role or field.role
    if field.repeated and not declared.repeated and any(row[1:] for row in rows):
        if declared.type in ("", "text") and field.read == "text":
            field = _joined(field)
        else:
            doubts.append(f"The field {name} has only the first of several values; declare it as repeated.")
    field = replace(field, name=name, role=role, repeated=declared.repeated, required=declared.required)
    return replace(field, type=_declared_type(declared, declared.type, field, pages, doubts)) if declared.type else field


def _joined(field: Field) -> Field:
    """A repeated field as one text, so that none of its values is lost."""
    texts = f"local:cuts({field.select}, {literal(field.cut)})" if field.cut else f"local:texts({field.select})"
    values = tuple((", ".join(row),) if row else () for row in field.evidence.values)
    evidence = replace(field.evidence, values=values)
    return replace(field, select=f'string-join({texts}, ", ")', cut="", linked=False, evidence=evidence)


def _declared_type(
    declared: Declared, kind: TypeName, field: Field, pages: Sequence[Page], doubts: list[str]
) -> ValueType:
    if kind == "text":
        return _DECLARED_TEXT
    if kind == "uri" or (kind == field.type.name and "json" in field.type.spelling and not declared.unit):
        return field.type if kind == field.type.name else ValueType(kind)
    if any(field.evidence.values):
        if fit := fit_declared(declared, field, pages):
            doubts += fit.doubts
            return fit.type
        doubts.append(
            f'The field {field.name} is nil, since "{field.evidence.texts[0][:40]}" cannot be read as '
            f"{kind}; declare it as text, or cut the value out with --field."
        )
    plain = Field(ABSENT, evidence=Evidence(((f"{_PLAINEST.get(kind, 1)} {declared.unit}",),)))
    fit = fit_type(plain, kind, pages, unit=declared.unit)
    assert fit
    return fit.type
