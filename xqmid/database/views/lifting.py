"""Lifts a part out of its whole where another source of a view has that role as a field of the record."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import NamedTuple

from lxml import etree

from xqmid.database.schemas import fields_of, source_schema
from xqmid.database.settings import View
from xqmid.database.workspace import Workspace
from xqmid.rule.schema import role_of
from xqmid.xquery import XS

#: From a field's declaration to those of its parts.
PARTS = f"{{{XS}}}complexType/{{{XS}}}sequence/{{{XS}}}element[@name]"


class Member(NamedTuple):
    """A source as its view sees it."""

    #: The declaration of each field of its records.
    fields: Mapping[str, etree._Element]
    #: The paths of the parts that have become such fields.
    lifted: tuple[str, ...] = ()
    #: The wholes that have no part left, and so are their text.
    emptied: tuple[str, ...] = ()

    def lift(self, records: Iterable[etree._Element]) -> None:
        for record in records if self.lifted else ():
            record.extend([part for path in self.lifted for part in record.iterfind(path)])
            for each in record:
                if each.tag in self.emptied:
                    each.text = each.attrib.pop("text", None)


def read_members(workspace: Workspace, view: View) -> dict[str, Member]:
    """A view that declares its fields lifts nothing, since declaring adds them to the sources' rules."""
    own = {name: fields_of(source_schema(workspace, workspace.source(name))) for name in view.sources}
    if view.declared or view.schema:
        return {name: Member(fields) for name, fields in own.items()}
    roles = {role_of(each) for fields in own.values() for each in fields.values()} - {""}
    return {name: _lift(fields, roles, view.fields.get(name, {})) for name, fields in own.items()}


def _lift(own: Mapping[str, etree._Element], roles: set[str], written: Mapping[str, str]) -> Member:
    fields, lifted, emptied = dict(own), [], []
    lacking = roles - {role_of(each) for each in own.values()}
    for name, whole in own.items():
        if whole.get("maxOccurs") == "unbounded" or whole.find(PARTS) is None:
            continue
        fields[name] = whole = deepcopy(whole)
        for part in whole.findall(PARTS):
            called, role = part.attrib["name"], role_of(part)
            if called not in fields and (role in lacking or called in written):
                next(part.iterancestors()).remove(part)
                fields[called] = part
                lifted.append(f"{name}/{called}")
                lacking.discard(role)
        if whole.find(PARTS) is None:
            whole.set("type", "xs:string")
            emptied.append(name)
    return Member(fields, tuple(lifted), tuple(emptied))
