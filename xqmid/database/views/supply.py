"""Which source supplies which of a view's fields, going by xqmid.toml and the sources' XSDs alone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from lxml import etree

from xqmid.database.schemas import type_of, unite_types
from xqmid.database.settings import View
from xqmid.database.views.lifting import read_members
from xqmid.database.views.mapping import map_fields
from xqmid.database.workspace import Workspace, stamp
from xqmid.rule.schema import UNREAD_ROLE, role_of
from xqmid.rule.schema_types import BASES

if TYPE_CHECKING:
    from xqmid.declaration import Declared
    from xqmid.rule.user_schema import UserSchema

#: The types that convert to each other. Any value can be text.
_FAMILIES = ({"integer", "decimal", "money"}, {"date", "dateTime"}, {"uri", "anyURI", "string", "text"})


@dataclass
class Supply:
    """One field of a view."""

    name: str
    declared: "Declared | None" = None
    #: The name of the field in each source that has it.
    fields: dict[str, str] = field(default_factory=dict)
    #: How their XSDs declare it; `None` for a source without one.
    declarations: list[etree._Element | None] = field(default_factory=list, repr=False)

    @property
    def role(self) -> str:
        return next(filter(None, (role_of(each) for each in self.declarations if each is not None)), "")

    @property
    def repeated(self) -> bool:
        """Whether one source's record may have several values of it."""
        known = (each for each in self.declarations if each is not None)
        return (
            self.declared.repeated
            if self.declared
            else any(each.get("maxOccurs") == "unbounded" for each in known)
        )

    @property
    def bases(self) -> list[str]:
        """The built-in types that its value is read as in turn; none if it may hold elements."""
        if self.declared and self.declared.type:
            return [BASES.get(self.declared.type, self.declared.type)]
        types = [type_of(each) if each is not None else "" for each in self.declarations]
        if not self.declared and not (
            any(types) and all(each is None or each[:3] == "xs:" for each in types)
        ):
            return []
        # Converting a unit may give a fraction.
        is_measured = types[1:] and any(
            each is not None and each.find(".//*[@name='unit']") is not None for each in self.declarations
        )
        types = ["xs:decimal" if each == "xs:integer" and is_measured else each for each in types]
        return unite_types({each or "xs:string" for each in types} or {"xs:string"})

    @property
    def type(self) -> str:
        """Its type in words; empty if it may hold elements."""
        if self.declared and self.declared.type:
            return f"{self.declared.type} {self.declared.unit}".strip()
        return " or ".join({"string": "text", "anyURI": "uri"}.get(each, each) for each in self.bases)


def list_supplies(workspace: Workspace, view: View) -> list[Supply]:
    """The view's fields, with what supplies each. Nothing is fetched."""
    declared = {source: member.fields for source, member in read_members(workspace, view).items()}
    wanted = read_declared(workspace, view)[0]
    if wanted:
        mapping = {source: map_declared(workspace, view, source, own) for source, own in declared.items()}
    else:
        mapping = map_fields({}, view.fields, key=view.key, roles=list_roles(declared))
    found = {each.name: Supply(each.name, each) for each in wanted}
    for source, names in mapping.items():
        for theirs, ours in names.items():
            supply = found.setdefault(ours, Supply(ours))
            supply.fields.setdefault(source, theirs)
            supply.declarations.append(declared[source].get(theirs))
    return list(found.values())


def list_roles(declared: Mapping[str, Mapping[str, etree._Element]]) -> dict[str, dict[str, str]]:
    """For each source, the role of each field that its XSD declares."""
    return {source: {name: role_of(each) for name, each in own.items()} for source, own in declared.items()}


def read_declared(workspace: Workspace, view: View) -> "tuple[tuple[Declared, ...], UserSchema | None]":
    """The fields that a view declares, and its user's schema if that declares them."""
    path = workspace.folder / view.schema if view.schema else None
    return _read(view.declared, path, path and stamp(path)) if view.declared or path else ((), None)


@lru_cache(maxsize=64)
def _read(
    fields: tuple[str, ...], path: Path | None, version: object
) -> "tuple[tuple[Declared, ...], UserSchema | None]":
    from xqmid.learning.wishes import read_declaration

    declared, schema = read_declaration(fields or None, path)
    # The view itself says which source a record came from.
    own = (
        [each.field for each in schema.root.parts[-1].parts if each.is_attribute and each.name == "source"]
        if schema
        else []
    )
    return tuple(each for each in declared if each.name not in own), schema


def map_declared(
    workspace: Workspace,
    view: View,
    source: str,
    fields: Mapping[str, etree._Element | None],
    *,
    by_roles: bool = True,
) -> dict[str, str]:
    """For a view that declares its fields: its name for each of a source's `fields` that it takes.

    A field that is pinned under the view's name comes first, then what is written, and then a namesake.
    Where nothing is written for the source, `by_roles` takes further fields by their roles.
    """
    from xqmid.declaration import parse_pin

    wanted, written = read_declared(workspace, view)[0], view.fields.get(source, {})
    pinned = {pin.declared.name for pin in map(parse_pin, workspace.source(source).pins) if pin.selector}
    mapping: dict[str, str] = {}
    for each in wanted:
        given = [theirs for theirs, ours in written.items() if ours == each.name]
        is_free = each.name in fields and written.get(each.name, each.name) == each.name
        if is_free and (each.name in pinned or (not given and suits(fields[each.name], each))):
            given = [each.name]
        mapping |= dict.fromkeys(given, each.name)
    return mapping if written or not by_roles else mapping | map_by_roles(fields, wanted, mapping)


def map_by_roles(
    fields: Mapping[str, etree._Element | None], wanted: "Iterable[Declared]", mapping: Mapping[str, str]
) -> dict[str, str]:
    """What can be added to `mapping` by the fields' roles, or else by what their names mean."""
    from xqmid.roles.vocabulary import find_role

    added: dict[str, str] = {}
    for each in (each for each in wanted if each.name not in mapping.values()):
        for name, declaration in fields.items():
            role = (role_of(declaration) if declaration is not None else "") or find_role(name)
            is_free = name not in mapping and name not in added and role not in ("", UNREAD_ROLE)
            if is_free and role == find_role(each.name) and suits(declaration, each):
                added[name] = each.name
                break
    return added


def suits(declaration: etree._Element | None, declared: "Declared") -> bool:
    """Whether a source's field can be given the declared type. One that no XSD declares may be anything."""
    if declaration is None or declared.type in ("", "text"):
        return True
    if declared.unit and declaration.find(".//*[@name='unit']") is None:
        return False
    base = (type_of(declaration) or "").removeprefix("xs:")
    return any({base, declared.type} <= family for family in _FAMILIES)
