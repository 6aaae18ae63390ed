"""Wholes: a line that is split into several values, and the records within a record."""

from collections.abc import Sequence
from dataclasses import replace

from xqmid.mine.fields import steps
from xqmid.mine.fields.column_evidence import read_column
from xqmid.mine.fields.columns import Column
from xqmid.mine.fields.cuts import Cut
from xqmid.mine.fields.groups import Group
from xqmid.mine.fields.selection import Candidates
from xqmid.mine.fields.steps import Step
from xqmid.mine.fields.variants import Reading
from xqmid.page import Node
from xqmid.pattern import Field
from xqmid.roles.assignment import QUERIED, with_roles
from xqmid.roles.role_model import predict_roles

_LONGEST_PATH = 3
#: From this probability, a line of several values is kept as a field with parts.
_LIKELY_WHOLE = 0.12


def nest(readings: list[Reading], candidates: Candidates, records: Sequence[Node]) -> list[Field]:
    """The readings' fields, those that share a line or a repeated element within a field for it."""
    fields: dict[Reading, Field] = {each: each.field for each in readings}
    free = [each for each in readings if not each.is_joined]
    wholes = [
        each for each in candidates.columns if each.group.parent and not each.cut and "first" not in each.ways
    ]
    made = []
    for whole in sorted(wholes, key=lambda each: -each.probability):
        inner = [each for each in free if candidates.share(each.column, whole) > 0.97]
        parts = [each for each in inner if each.column is not whole]
        if (
            parts
            and _belong_together(parts, whole, candidates, is_read=parts != inner)
            and (field := _whole(whole, parts, candidates, records))
        ):
            free = [each for each in free if each not in inner]
            fields[inner[0]] = field
            made.append(inner[0])
            for part in inner[1:]:
                del fields[part]
    if made:
        # A whole may have a role of its own, such as a location that is a city and a distance.
        taken = {each.field.role for each in readings} | QUERIED
        for (reading, field), roles in zip(fields.items(), predict_roles([*fields.values()]), strict=True):
            if reading in made:
                [fields[reading]] = with_roles(
                    [field], [{role: p for role, p in roles.items() if role not in taken}]
                )
                taken.add(fields[reading].role)
    return list(fields.values())


def _belong_together(parts: list[Reading], whole: Column, candidates: Candidates, *, is_read: bool) -> bool:
    """Whether the whole is an element that repeats, a byline, or itself likely to be what users want."""
    if whole.repeated:
        are_rows = all(part.column.repeated and len(part.column.cells) <= len(whole.cells) for part in parts)
        return are_rows and len(parts) > 1
    if len(parts) < 2 and not is_read:
        return False
    # What queries across sites rest on stays a field of the record.
    roles = {part.field.role for part in parts}
    if roles & QUERIED:
        is_line = candidates.feature(whole, "loose_share") > 0 and not candidates.feature(whole, "blocks")
        return is_line and roles & QUERIED == {"author", "date"}
    return is_read or (whole.probability >= _LIKELY_WHOLE and not all(part.field.label for part in parts))


def _whole(
    whole: Column, parts: list[Reading], candidates: Candidates, records: Sequence[Node]
) -> Field | None:
    """The field for a whole, if each part can be selected from it."""
    for group in whole.sources[0][0]:
        paths = _paths_from(group)
        found = [_selector(part.column, paths) for part in parts]
        if all(found):
            nodes = [steps.follow(group.path, record) for record in records]
            contexts = (
                [node for row in nodes for node in row]
                if whole.repeated
                else [next(iter(row), None) for row in nodes]
            )
            fields = []
            for part, (path, cut) in zip(parts, filter(None, found), strict=True):
                field = read_column(part.column, candidates.text, contexts, path, cut)
                evidence = replace(part.field.evidence, values=field.evidence.values)
                fields.append(replace(field, role=part.field.role, evidence=evidence))
            field = read_column(whole, candidates.text, records, group.path, None)
            return replace(field, cut="", linked=False, parts=tuple(fields))
    return None


def _paths_from(start: Group) -> dict[Group, list[Step]]:
    paths: dict[Group, list[Step]] = {start: []}
    todo = [start]
    for group in todo:
        for step, reached in group.exits if len(paths[group]) < _LONGEST_PATH else ():
            if reached not in paths:
                paths[reached] = [*paths[group], step]
                todo.append(reached)
    return paths


def _selector(part: Column, paths: dict[Group, list[Step]]) -> tuple[list[Step], Cut | None] | None:
    """The cheapest way to a part that starts at its whole."""
    ways = [(paths[group], cut) for groups, cut in part.sources for group in groups if group in paths]
    return min(ways, key=lambda way: (bool(way[1]) != bool(part.cut), way[1] != part.cut), default=None)
