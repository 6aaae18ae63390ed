"""Fitting a mined pattern to the fields that the user declared or pinned."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from xqmid.declaration import DATES, Declared, Pin
from xqmid.errors import LearnError
from xqmid.learning.column_choice import fit_declared, match_columns
from xqmid.learning.columns import Match, Reading, lift
from xqmid.learning.pins import pin_field, selects_several
from xqmid.page import Page
from xqmid.pattern import ABSENT, Evidence, Field, Pattern, TypeName, ValueType
from xqmid.roles.vocabulary import find_role, match_names
from xqmid.rule import Rule
from xqmid.values import fit_type
from xqmid.xquery import literal

#: Below this probability, the choice of a column is worth a look.
_SURE = 0.6
#: Where this share of the declared fields is found, no other list is tried.
_ENOUGH = 0.65
#: A field with no value of its type is still read in the plainest spelling of that type.
_PLAINEST = {"money": "1.00", "date": "2024-01-31", "dateTime": "2024-01-31 23:59"}
_ONLY_FIRST = "The field {} has only the first of several values; declare it as repeated."
_DECLARED_TEXT = ValueType("text", {"declared": True})


def choose_reading(
    readings: Iterable[Reading], declared: tuple[Declared, ...], pages: Sequence[Page]
) -> Reading:
    """The first reading, unless a later one shows enough more of the declared fields."""
    readings = iter(readings)

    def weigh(reading: Reading) -> float:
        matches = _match(reading, declared, pages, [])
        return sum(each.probability for each in matches.values()) - reading.handicap

    best = next(readings)
    while weigh(best) < _ENOUGH * len(declared) and (rival := next(readings, None)):
        if len(declared) - rival.handicap <= weigh(best):
            break
        best = max(best, rival, key=weigh)
    return best


def with_declared(
    reading: Reading,
    declared: Sequence[Declared],
    pins: Sequence[Pin],
    settled: Collection[str],
    pages: Sequence[Page],
    previous: Rule | None,
) -> Pattern:
    """The pattern with the declared and pinned fields in place of its own. Raises `LearnError`.

    Its fields whose names are `settled` are taken as they are.
    """
    pattern = reading.pattern
    wanted = {each.name: each for each in declared}
    for pin in pins:
        own = pin.declared
        wanted[own.name] = _merged(wanted.get(own.name, own), own)
    given = {each.name: Match(replace(each, parts=())) for each in pattern.fields if each.name in settled}
    fields, doubts = _fit_all(list(wanted.values()), given, reading, pins, pages, previous)
    if all(each.select == ABSENT for each in fields):
        raise LearnError(
            f"the records of {pages[0].name} show none of the declared fields; they have "
            f"{', '.join(each.name for each in pattern.fields)}. "
            "Choose other records with --region, or point at a field with --field NAME=SELECTOR"
        )
    marks = tuple(each for each in pattern.marks if each[0] == "role")
    return replace(pattern, fields=fields, closed=True, marks=marks, doubts=(*pattern.doubts, *doubts))


def with_pins(reading: Reading, pins: Sequence[Pin], pages: Sequence[Page], previous: Rule | None) -> Pattern:
    """The pattern with each pinned field in place of its namesake, or else added."""
    pattern = reading.pattern
    named = {part.name: lift(part, each) for each in pattern.fields for part in each.parts if not part.parts}
    named |= {each.name: replace(each, parts=()) for each in pattern.fields}
    wanted, given = [], {}
    for pin in pins:
        declared = pin.declared
        if not pin.selector and (field := named.get(declared.name)):
            given[declared.name] = Match(field)
            declared = replace(declared, repeated=declared.repeated or field.repeated)
        wanted.append(declared)
    pinned, doubts = _fit_all(wanted, given, reading, pins, pages, previous)
    roles = {each.role for each in pinned}
    fields = {each.name: replace(each, role="") if each.role in roles else each for each in pattern.fields}
    fields |= {each.name: each for each in pinned}
    return replace(pattern, fields=tuple(fields.values()), doubts=(*pattern.doubts, *doubts))


def _match(
    reading: Reading, fields: tuple[Declared, ...], pages: Sequence[Page], taken: list[Field]
) -> dict[str, Match]:
    if taken or fields not in reading.matches:
        reading.matches[fields] = match_columns(fields, reading.columns, pages, taken)
    return reading.matches[fields]


def _merged(declared: Declared, pinned: Declared) -> Declared:
    """What a pin leaves unsaid stays as it is declared."""
    return replace(declared, **{key: value for key, value in vars(pinned).items() if value})


def _fit_all(
    wanted: Sequence[Declared],
    given: dict[str, Match],
    reading: Reading,
    pins: Sequence[Pin],
    pages: Sequence[Page],
    previous: Rule | None,
) -> tuple[tuple[Field, ...], list[str]]:
    """The wanted fields, each from its pin's selector, from `given` or from the likeliest column."""
    pinned = {each.declared.name: each for each in pins}
    doubts: list[str] = []
    for each in wanted:
        if (pin := pinned.get(each.name)) and pin.selector:
            given[each.name] = Match(pin_field(pin, each, reading.pattern, pages, previous))
            if selects_several(given[each.name].field, reading.pattern, pages):
                doubts.append(_ONLY_FIRST.format(each.name))
    open_fields = [each for each in wanted if each.name not in given]
    taken = [given[each.name].field for each in wanted if each.name in given]
    matches = given | (_match(reading, tuple(open_fields), pages, taken) if open_fields else {})
    fields = (fit_field(each, matches.get(each.name), pages, doubts) for each in wanted)
    return tuple(replace(each, pin=str(pinned.get(each.name, ""))) for each in fields), doubts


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
        doubts.append(
            f'The field {name} may be the wrong one: it holds such as "{sample}"; correct it with {advice}.'
        )
    role = field.role if match_names(name).get(field.role) == 1 else find_role(name) or field.role
    if field.repeated and not declared.repeated and any(row[1:] for row in rows):
        if declared.type in ("", "text") and field.read == "text":
            field = _joined(field)
        else:
            doubts.append(_ONLY_FIRST.format(name))
    field = replace(field, name=name, role=role, repeated=declared.repeated, required=declared.required)
    return (
        replace(field, type=_declared_type(declared, declared.type, field, pages, doubts))
        if declared.type
        else field
    )


def _joined(field: Field) -> Field:
    """A repeated field as one text, so that none of its values is lost."""
    texts = (
        f"local:cuts({field.select}, {literal(field.cut)})" if field.cut else f"local:texts({field.select})"
    )
    is_prose = any(text.endswith(tuple(".!?。")) for row in field.evidence.values for text in row[:-1])
    between = " " if is_prose else ", "
    values = tuple((between.join(row),) if row else () for row in field.evidence.values)
    evidence = replace(field.evidence, values=values)
    return replace(
        field, select=f'string-join({texts}, "{between}")', cut="", linked=False, evidence=evidence
    )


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
        cause = f"cannot be read as {kind}; declare it as text, or cut the value out with --field"
        if (
            kind in DATES
            and not declared.order
            and fit_declared(replace(declared, order="dmy"), field, pages)
        ):
            cause = f"does not show the order of day and month; declare it as {kind} dmy or {kind} mdy"
        doubts.append(f'The field {field.name} is nil, since "{field.evidence.texts[0][:40]}" {cause}.')
    plain = Field(ABSENT, evidence=Evidence(((f"{_PLAINEST.get(kind, 1)} {declared.unit}",),)))
    fit = fit_type(plain, kind, pages, unit=declared.unit)
    assert fit
    return fit.type
