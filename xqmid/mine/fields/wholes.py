"""Wholes: a line that is split into several values, and the records within a record."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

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

#: A line is split into parts that are this likely, since it keeps its own text too.
_LIKELY_PART = 0.04
#: The share of a line that its parts must hold.
_MOST_OF_A_LINE = 0.6
_LONGEST_PATH = 3


def split_lines(chosen: list[Column], candidates: Candidates) -> list[Column]:
    """The columns, with each line whose marks set several values apart replaced by those values."""
    found = []
    for line in chosen:
        feature = partial(candidates.feature, line)
        is_one = (
            feature("is_heading") + feature("in_heading") + feature("is_money") + feature("is_date") > 0.5
        )
        is_divided = feature("separators") > 0.6 or feature("entity_kinds") > 1.6
        parts = []
        if is_divided and not (is_one or line.repeated or line.cut):
            likely = [
                each for each in candidates.columns if each.probability >= _LIKELY_PART and not each.repeated
            ]
            inner = [
                each for each in likely if candidates.share(each, line) > 0.97 and _part_of(each, line) < 0.9
            ]
            parts = candidates.disjoint(
                [each for each in inner if 2 * len(each.records) >= len(line.records)]
            )
        is_split = len(parts) > 1 and candidates.share(line, *parts) >= _MOST_OF_A_LINE
        found += candidates.ordered(parts) if is_split else [line]
    return found


def _part_of(part: Column, line: Column) -> float:
    return sum(len(cell.text) for cell in part.cells) / sum(
        len(cell.text) for cell in line.cells if cell.record in part.records
    )


def nest(readings: list[Reading], candidates: Candidates, records: Sequence[Node]) -> list[Field]:
    """The readings' fields, those that share a line or a repeated element within a field for it."""
    fields: dict[Reading, Field] = {each: each.field for each in readings}
    free = [each for each in readings if not each.is_joined]
    wholes = [
        each
        for each in candidates.columns
        if each.group.parent and not each.cut and _is_whole(each, candidates)
    ]
    made = []
    for whole in sorted(
        wholes,
        key=lambda each: (
            not each.repeated,
            sum(len(cell.text) for cell in each.cells) * (1 if each.repeated else -1),
        ),
    ):
        parts = [each for each in free if candidates.share(each.column, whole) > 0.97]
        if (
            len(parts) > 1
            and _belong_together(parts, whole)
            and (field := _whole(whole, parts, candidates, records))
        ):
            free = [each for each in free if each not in parts]
            fields[parts[0]] = field
            made.append(parts[0])
            for part in parts[1:]:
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


def _is_whole(column: Column, candidates: Candidates) -> bool:
    """Whether the column is a line that words or marks hold together, or an element that repeats."""
    if column.repeated:
        return candidates.feature(column, "pieces") > 1
    is_joined = (
        candidates.feature(column, "loose_share") > 0 or candidates.feature(column, "separators") > 0.6
    )
    return is_joined and candidates.feature(column, "blocks") == 0 and "first" not in column.ways


def _belong_together(parts: list[Reading], whole: Column) -> bool:
    if whole.repeated:
        return all(part.column.repeated and len(part.column.cells) <= len(whole.cells) for part in parts)
    # What queries across sites rest on stays a field of the record. A byline keeps its author and date.
    roles = {part.field.role for part in parts}
    queried = roles & (QUERIED - {"author", "date"} if "author" in roles else QUERIED)
    return not queried and not all(part.field.label for part in parts)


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
