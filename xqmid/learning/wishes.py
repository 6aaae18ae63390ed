"""All that the user says of the fields, checked before any page is read and applied in one order."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING

from xqmid.declaration import Declarations, Declared, Pin, parse_fields, parse_pin
from xqmid.errors import UsageError
from xqmid.learning.columns import Reading
from xqmid.learning.examples import Examples, name_by_examples, read_examples
from xqmid.learning.steering import edit_fields
from xqmid.learning.trust import with_weakest
from xqmid.meaning.names import name_fields
from xqmid.page import Page
from xqmid.pattern import Field, Pattern
from xqmid.rule import Rule
from xqmid.values import type_pattern

if TYPE_CHECKING:
    from xqmid.rule.user_schema import UserSchema


@dataclass(frozen=True)
class Wishes:
    declared: tuple[Declared, ...]
    schema: "UserSchema | None"
    pins: tuple[Pin, ...]
    examples: Examples
    rename: Mapping[str, str]
    drop: Iterable[str]
    previous: Rule | None


def read_wishes(
    fields: Declarations | None,
    schema: str | PathLike[str] | None,
    pins: Iterable[str],
    examples: Mapping[str, object],
    rename: Mapping[str, str],
    drop: Iterable[str],
    previous: Rule | None,
) -> Wishes:
    """Raises `UsageError`."""
    declared, read = read_declaration(fields, schema)
    # An example's name may carry a type.
    typed = [name for name in examples if ":" in name]
    pinned = {
        pin.declared.name: pin
        for pin in map(parse_pin, [*typed, *([pins] if isinstance(pins, str) else pins)])
    }
    shown = read_examples({name.partition(":")[0]: values for name, values in examples.items()})
    names = [each.name for each in declared]
    for name in [*shown, *(pinned if read else ())] if declared else ():
        if name not in names and (read or name not in pinned):
            raise UsageError(f"{name} is not one of the declared fields, which are {', '.join(names)}")
    return Wishes(declared, read, tuple(pinned.values()), shown, rename, drop, previous)


def read_declaration(
    fields: Declarations | None, schema: str | PathLike[str] | None
) -> "tuple[tuple[Declared, ...], UserSchema | None]":
    """The fields that are declared either way, and the schema if that is the way. Raises `UsageError`."""
    if schema is None:
        return (() if fields is None else parse_fields(fields)), None
    if fields is not None:
        raise UsageError("both fields and a schema were given; give one of them")
    from xqmid.rule.user_schema import read_user_schema

    read = read_user_schema(schema)
    return read.fields, read


def fulfil_wishes(readings: Iterator[Reading], wishes: Wishes, pages: Sequence[Page]) -> Pattern:
    """The typed pattern of the reading that suits the wishes best. The readings' fields have names."""
    settled = {*wishes.examples, *wishes.rename.values()}
    if wishes.declared:
        from xqmid.learning.declared import choose_reading, with_declared

        reading = choose_reading(readings, wishes.declared, pages)
        reading = _edited(_exemplified(reading, wishes.examples), wishes.rename, wishes.drop)
        pattern = with_declared(reading, wishes.declared, wishes.pins, settled, pages, wishes.previous)
        return type_pattern(pattern, pages)
    reading = _exemplified(next(readings), wishes.examples)
    pattern, rename = reading.pattern, dict(wishes.rename)
    if wishes.pins:
        from xqmid.learning.declared import with_pins

        # A pin may call a field by the name that it is about to get.
        names = {pin.declared.name for pin in wishes.pins} - rename.keys()
        early = {old: rename.pop(old) for old, new in wishes.rename.items() if new in names}
        pattern = with_pins(_edited(reading, early, ()), wishes.pins, pages, wishes.previous)
    pattern = type_pattern(pattern, pages)
    pattern = replace(pattern, fields=edit_fields(pattern.fields, rename, wishes.drop))
    return with_weakest(pattern, reading, settled)


def _exemplified(reading: Reading, examples: Examples) -> Reading:
    if not examples:
        return reading
    fields = name_fields(name_by_examples(reading.pattern.fields, reading.columns, examples))
    return _with_fields(reading, fields)


def _edited(reading: Reading, rename: Mapping[str, str], drop: Iterable[str]) -> Reading:
    return (
        _with_fields(reading, edit_fields(reading.pattern.fields, rename, drop))
        if rename or drop
        else reading
    )


def _with_fields(reading: Reading, fields: tuple[Field, ...]) -> Reading:
    return replace(reading, pattern=replace(reading.pattern, fields=fields), matches={})
