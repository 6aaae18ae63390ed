"""Works out which fields of a view's sources are one field, by domain, name, role and values."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import TYPE_CHECKING

from lxml import etree

from xqmid.database.views.rows import row_of

if TYPE_CHECKING:
    from xqmid.meaning.domain import Domain

#: Names that tell what a field looks like and not what it means, so that two of them need not be one field.
_PLAIN = re.compile(r"(?:field|text|value|column|number|code|percent|details|note|count)(?:-?\d+)?")
#: A source's values are compared with those of so many of the first sources.
_COMPARED = 8


@dataclass(eq=False)
class _Column:
    """One field of the view."""

    #: The field that each source has for it.
    fields: dict[str, str] = field(default_factory=dict)
    #: The name that the user or the domain gave it, if either did.
    name: str = ""
    role: str = ""

    @property
    def names(self) -> list[str]:
        """What it could be called, best first."""
        own = sorted(dict.fromkeys(self.fields.values()), key=_is_plain)
        return [self.name] if self.name else [self.role, *own] if self.role and own[1:] else own


def map_fields(
    records: Mapping[str, Sequence[etree._Element]],
    written: Mapping[str, Mapping[str, str]],
    *,
    key: Sequence[str] = (),
    domain: "Domain | None" = None,
    roles: Mapping[str, Mapping[str, str]] | None = None,
) -> dict[str, dict[str, str]]:
    """For each source, the view's name for each of its fields. What is `written` already stays as it is.

    No two fields of one source get one name, unless that is written. `roles` has those of each source's
    fields; a source that is not among `records` is taken to have just these fields.
    """
    rows = {source: [row_of(record) for record in found] for source, found in records.items()}
    roles = roles or {}
    own = {source: list(names) for source, names in roles.items()}
    own |= {source: list(dict.fromkeys(name for row in rows[source] for name in row)) for source in rows}
    columns: list[_Column] = []
    for source, names in own.items():
        for name, view_name in _settled(names, written.get(source, {}), key, domain).items():
            _named(columns, view_name).fields.setdefault(source, name)
    for source, names in own.items():
        for name in names:
            if name not in written.get(source, {}) and not any(c.fields.get(source) == name for c in columns):
                _place_by_name(columns, source, name)
    _join_by_roles(columns, roles)
    _join_by_values(columns, rows, key)
    _give_names(columns)
    mapping = {}
    for source, names in own.items():
        found = {column.fields[source]: column.name for column in columns if source in column.fields}
        mapping[source] = {name: found[name] for name in names if name in found} | dict(
            written.get(source, {})
        )
    return mapping


def _is_plain(name: str) -> bool:
    return bool(_PLAIN.fullmatch(name))


def _settled(
    names: list[str], written: Mapping[str, str], key: Sequence[str], domain: "Domain | None"
) -> dict[str, str]:
    """The fields of one source whose name in the view is written, or is the key's or an entity's."""
    settled = dict(written)
    meant = {name: name for name in names if name in key}
    if domain:
        entities = {name: entity.name for name in (*names, *key) if (entity := domain.entity_for(name))}
        called = {entities[name]: name for name in key if name in entities}
        for name in sorted(names, key=lambda name: entities.get(name) != name):
            if name in entities and not _is_plain(name):
                meant.setdefault(name, called.get(entities[name], entities[name]))
    for name, view_name in meant.items():
        if name not in settled and view_name not in settled.values():
            settled[name] = view_name
    return settled


def _named(columns: list[_Column], name: str) -> _Column:
    column = next((each for each in columns if each.name == name), None)
    if column is None:
        columns.append(column := _Column(name=name))
    return column


def _place_by_name(columns: list[_Column], source: str, name: str) -> None:
    free = (each for each in columns if source not in each.fields)
    namesakes = (each for each in free if name == (each.name or next(iter(each.fields.values()))))
    column = None if _is_plain(name) else next(namesakes, None)
    if column is None:
        columns.append(column := _Column())
    column.fields[source] = name


def _join_by_roles(columns: list[_Column], roles: Mapping[str, Mapping[str, str]]) -> None:
    earlier: dict[str, list[_Column]] = {}
    for column in list(columns):
        own = (roles.get(source, {}).get(name, "") for source, name in column.fields.items())
        column.role = next((role for role in own if role and not _is_plain(role)), "")
        alike = earlier.setdefault(column.role, []) if column.role else []
        if first := next((each for each in alike if _joinable(each, column)), None):
            _join(columns, first, column)
        else:
            alike.append(column)


def _join(columns: list[_Column], one: _Column, other: _Column) -> None:
    one.fields |= other.fields
    one.name, one.role = one.name or other.name, one.role or other.role
    columns.remove(other)


def _join_by_values(
    columns: list[_Column], rows: Mapping[str, list[dict[str, str]]], key: Sequence[str]
) -> None:
    """Joins the columns that two sources fill alike. Two that both have a given name stay two."""
    sources = list(rows)
    for n, theirs in enumerate(sources):
        for ours in sources[: min(n, _COMPARED)]:
            from xqmid.meaning.matching.schema_matching import match_fields

            left, right = ({c.fields[s]: c for c in columns if s in c.fields} for s in (ours, theirs))
            shared = {name: c.fields[theirs] for name, c in left.items() if theirs in c.fields}
            allowed = [(a, b) for a in left for b in right if _joinable(left[a], right[b])]
            keyed = {a: b for a, b in shared.items() if left[a].name in key}
            for a, b in match_fields(rows[ours], rows[theirs], allowed, keyed or shared).items():
                _join(columns, left[a], right[b])


def _joinable(one: _Column, other: _Column) -> bool:
    return one.fields.keys().isdisjoint(other.fields) and not (one.name and other.name)


def _give_names(columns: list[_Column]) -> None:
    """A column whose name is taken gets its source's name in front."""
    taken = {column.name for column in columns}
    for column in columns:
        if not column.name:
            source, name = next(iter(column.fields.items()))
            prefixed = f"{source}-{name}" if source[0].isalpha() else f"{name}-{source}"
            numbered = (f"{prefixed}-{n}" for n in count(2))
            column.name = next((each for each in (*column.names, prefixed) if each not in taken), "")
            column.name = column.name or next(each for each in numbered if each not in taken)
            taken.add(column.name)
