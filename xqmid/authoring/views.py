"""Putting a view into a workspace, and fitting its sources to the fields that it declares."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import count
from os import PathLike
from typing import Any

from xqmid.authoring.register import MOST_PAGES, check_schema_place, read_steering
from xqmid.database.credentials import is_logged_in
from xqmid.database.schemas import fields_of, source_schema
from xqmid.database.session import Resources, Session
from xqmid.database.settings import Source, View
from xqmid.database.sources.page_loader import Sampler
from xqmid.database.views.supply import map_by_roles, map_declared, read_declared, suits
from xqmid.database.workspace import Workspace
from xqmid.declaration import Declarations, Declared, parse_fields
from xqmid.errors import LearnError, XqmidError
from xqmid.learning import learn
from xqmid.learning.finishing import rule_for
from xqmid.learning.pins import read_field
from xqmid.meaning.domain import Domain
from xqmid.page import Page
from xqmid.pattern import ABSENT, Field, Pattern
from xqmid.rule import Rule
from xqmid.rule.store import is_users, keep_previous, save


@dataclass
class _Fitted:
    """What one source gives a view."""

    source: Source
    mapping: dict[str, str]
    #: The rule with the fields that were added to it, if any were.
    rule: Rule | None = None
    added: list[Field] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def declare_view(
    workspace: Workspace,
    name: str,
    sources: Sequence[str],
    fields: Declarations | None = None,
    schema: str | PathLike[str] | None = None,
    key: Sequence[str] = (),
    domain: str | None = None,
) -> list[str]:
    """Adds a view or changes it, and returns notes for the user. Nothing is written if it raises.

    What is not given stays as it was. A declared field that a source's pages show and its rule lacks is
    added to that rule.
    """
    keys: dict[str, Any] = {
        "sources": sources,
        **{word: each for word, each in (("key", key), ("domain", domain)) if each},
    }
    if fields or schema:
        keys["declared"] = fields and tuple(map(str, parse_fields(fields)))
        keys["schema"] = schema and workspace.relative(str(schema))
    view = workspace.draft_view(name, **keys)
    check_schema_place(workspace, name, view.schema)
    wanted = read_declared(workspace, view)[0]
    if unknown := [each for each in view.key if wanted and each not in [own.name for own in wanted]]:
        raise LearnError(f"the key {unknown[0]} is not one of the view's declared fields")
    with closing(Resources(workspace)) as resources:
        session = Session(resources, workspace.settings)
        fitted = [_fit(session, view, workspace.source(each), wanted) for each in sources] if wanted else []
    with workspace.locked():
        for each in fitted:
            if each.rule:
                path, private = workspace.rule_path(each.source.name), is_logged_in(each.source)
                keep_previous(path, private=private)
                save(each.rule, path, private=private)
                workspace.put_source(
                    each.source.name, pins=[*each.source.pins, *(own.pin for own in each.added)]
                )
        workspace.put_view(name, {each.source.name: each.mapping for each in fitted}, **keys)
    return [note for each in fitted for note in each.notes]


def _fit(session: Session, view: View, source: Source, wanted: Sequence[Declared]) -> _Fitted:
    workspace = session.resources.workspace
    known, by_name = fields_of(source_schema(workspace, source)), {each.name: each for each in wanted}
    written = {
        theirs: ours
        for theirs, ours in view.fields.get(source.name, {}).items()
        if ours in by_name and (not known or (theirs in known and suits(known[theirs], by_name[ours])))
    }
    fitted = _Fitted(
        source,
        map_declared(
            workspace, replace(view, fields={source.name: written}), source.name, known, by_roles=False
        ),
    )
    path = workspace.rule_path(source.name)
    rule = Rule.load(path) if path.exists() else None
    if len(set(fitted.mapping.values())) < len(wanted) and rule:
        if is_users(rule) or source.schema:
            fitted.notes.append(
                f"{source.name}: its rule has your edits or your schema, so no field was added."
            )
        else:
            try:
                _search(fitted, rule, Sampler(session, source).pages({}, MOST_PAGES), wanted, workspace)
            except XqmidError as error:
                raise LearnError(f"source {source.name} cannot be fitted to the view: {error}") from error
            known = {
                name: each
                for name, each in known.items()
                if rule.pattern and name not in dict(rule.pattern.walk())
            }
    fitted.mapping |= map_by_roles(known, wanted, fitted.mapping)
    for theirs, own in rule.pattern.walk() if rule and rule.pattern else ():
        asked = by_name.get(fitted.mapping.get(theirs, ""))
        is_said = any(f"field {asked.name} has fractions" in note for note in fitted.notes if asked)
        if asked and (own.type.name, asked.type, asked.unit) == ("decimal", "integer", "") and not is_said:
            fitted.notes.append(f"{source.name}: fractions of {asked.name} are nil; declare it as decimal.")
    for each in wanted if rule else ():
        if each.name not in fitted.mapping.values():
            advice = f"xqmid learn {source.name} --field '{each.name}=SELECTOR'"
            if each.required:
                raise LearnError(
                    f"{each.name} is required, but {source.name} lacks it; if it is there: {advice}"
                )
            fitted.notes.append(f"{source.name}: {each.name} was not found; if it is there: {advice}")
    return fitted


def _search(
    fitted: _Fitted, rule: Rule, pages: Sequence[Page], wanted: Sequence[Declared], workspace: Workspace
) -> None:
    """Looks for the unmapped fields as `learn` would, and pins those that the rule lacks."""
    source, old = fitted.source, rule.pattern
    assert old
    for page in pages:
        rule.extract(page)
    names = {each.name for each in old.fields}
    asked = {}
    for each in (each for each in wanted if each.name not in fitted.mapping.values()):
        name = next(own for n in count(1) if (own := each.name + f"-{n}" * (n > 1)) not in names)
        asked[name] = replace(each, name=name, required=False), each.name
    steering = read_steering(workspace, source)
    pinned = {each.name for each in old.fields if each.pin}
    taken = [name for name in fitted.mapping if name in names - pinned]
    steering["pins"] = [*taken, *source.pins, *(str(each) for each, _ in asked.values())]
    steering["domain"] = source.domain and Domain.load(workspace.domain(source.domain), workspace.folder)
    new = learn(pages, **steering).pattern
    assert new
    for found in (each for each in new.fields if each.name in asked and each.select != ABSENT):
        if new.records != old.records and not _reads_alike(found, old, new, pages):
            raise LearnError(f"learning now finds other records than its rule; run xqmid learn {source.name}")
        if twin := _find_twin(found, old, fitted.mapping):
            fitted.mapping[twin.name] = asked[found.name][1]
        else:
            fitted.mapping[found.name] = asked[found.name][1]
            fitted.added.append(found)
        fitted.notes += (
            f"{source.name}: {each.replace('--field ', f'xqmid learn {source.name} --field ')}"
            for each in new.doubts
            if each.startswith(f"The field {found.name} ")
        )
    if fitted.added:
        roles = {each.role for each in old.fields}
        added = (replace(each, role="") if each.role in roles else each for each in fitted.added)
        fitted.rule = rule_for(replace(old, fields=(*old.fields, *added)), pages)
        fitted.notes.append(
            f"{source.name}: added {', '.join(each.name for each in fitted.added)} to its rule."
        )


def _reads_alike(found: Field, old: Pattern, new: Pattern, pages: Sequence[Page]) -> bool:
    """Whether a field has the same values in two patterns, as where a repair spelt the records otherwise."""
    one, other = (read_field(found, each, pages) for each in (old, new))
    return bool(one and other and one.evidence.texts == other.evidence.texts)


def _find_twin(found: Field, old: Pattern, taken: dict[str, str]) -> Field | None:
    """The rule's own field that reads the same values, in a type that converts to the wanted one."""
    for each in old.fields:
        kinds, ours, theirs = {each.type.name, found.type.name}, each.type.spelling, found.type.spelling
        converts = kinds <= {"integer", "decimal", "money"} or found.type.name in (each.type.name, "text")
        has_unit = bool(ours.get("unit")) >= bool(theirs.get("unit"))
        agrees = has_unit and theirs.get("order") in (None, ours.get("order"))
        is_same = (each.select, each.cut, each.read) == (found.select, found.cut, found.read)
        if is_same and converts and agrees and each.name not in taken:
            return each
    return None
