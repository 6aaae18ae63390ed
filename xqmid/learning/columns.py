"""The columns among which a declared field or an example is looked for."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import Literal, NamedTuple

from xqmid.mine.fields import candidate_fields
from xqmid.mine.fields.cuts import LONGEST_LINE, apply_cut, propose_cuts
from xqmid.mine.regions import Region
from xqmid.page.outline import Node, has_text, squeeze
from xqmid.pattern import Evidence, Field, Pattern, ValueType

#: A value that is cut from a cell or a detail page's field is this likely to be a field of its own.
_SOUNDNESS_OF_CUT = 0.05
#: A text that was cut in the wrong place, or that still has several values.
_RAGGED = re.compile(r"^[^(]*\)|\([^)]*$|[·•|]|^[,:;/-]|[,:;/-]$")


class Column(NamedTuple):
    field: Field
    #: Whether mining chose it, as a field or a part of one; or whether it is only another way to read values.
    origin: Literal["field", "part", "whole", "other"]


class Match(NamedTuple):
    """The column of a declared field."""

    field: Field
    probability: float = 1.0


@dataclass
class Reading:
    """One way to take the pages' records, with its mined and named fields."""

    pattern: Pattern
    region: Region | None = None
    #: How many more of the declared fields it must show than the likeliest reading, to be preferred.
    handicap: float = 0.0
    #: Whether the user chose the records, by a region or by examples.
    is_chosen: bool = False
    #: What has been found for declared fields so far.
    matches: dict[object, dict[str, Match]] = dataclasses.field(default_factory=dict)

    @cached_property
    def columns(self) -> list[Column]:
        return list_columns(self.pattern, self.region)


def list_columns(pattern: Pattern, region: Region | None) -> list[Column]:
    """The mined fields and their parts, and then the other ways of reading the records. No two are equal."""
    columns = list(_flatten(pattern.fields, None))
    if region and pattern.kind == "list":
        records = [each for records in region.records for each in records if has_text(each)]
        others = [*candidate_fields(records), *(_mark_field(*each, records) for each in pattern.marks)]
    else:
        others = [cut for each in columns if each.origin != "whole" for cut in _cut_up(each.field)]
    series = [each.field for each in columns if each.field.repeated]
    seen = {each.field.evidence.values for each in columns} | set(map(join_rows, series))
    for field in others:
        if field.evidence.values not in seen and not (series and join_rows(field) in seen):
            seen.add(field.evidence.values)
            columns.append(Column(field, "other"))
    return [each for each in columns if any(each.field.evidence.values)]


def join_rows(field: Field) -> tuple[tuple[str, ...], ...]:
    """Each record's words, which a series shares with the element that holds it."""
    return tuple((" ".join(re.findall(r"\w+", " ".join(row))),) for row in field.evidence.values)


def _flatten(fields: Sequence[Field], whole: Field | None) -> Iterator[Column]:
    for field in fields:
        lifted = lift(field, whole) if whole else field
        if field.parts:
            yield from _flatten(field.parts, lifted)
            if "json" not in field.type.spelling:
                yield Column(replace(lifted, parts=()), "whole")
        else:
            yield Column(lifted, "part" if whole else "field")


def lift(part: Field, whole: Field) -> Field:
    """A part of `whole` as a field that stands beside it."""
    start, rest = (each.select if each.selector.path else f"({each.select})" for each in (whole, part))
    rest = "" if rest == "." else rest[1:] if rest.startswith("./") else f"/{rest}"
    return replace(part, select=start + rest, repeated=part.repeated or whole.repeated)


def _mark_field(name: str, select: str, records: Sequence[Node]) -> Field:
    """An attribute of the record's own element, such as `data-sku`."""
    texts = (squeeze(each.attrs.get(select.removeprefix("@"), "")) for each in records)
    evidence = Evidence(tuple((text,) if text else () for text in texts), itemprop=name, classes=(name,))
    return Field(select, name, evidence=evidence)


def _cut_up(field: Field) -> Iterator[Field]:
    lines = [text for text in field.evidence.texts[:50] if len(text) <= LONGEST_LINE]
    if lines and field.read == "text" and not field.cut:
        for cut in propose_cuts(lines, len(lines), gaps=not field.repeated):
            found = cut_field(field, cut.expression)
            evidence = replace(found.evidence, soundness=_SOUNDNESS_OF_CUT)
            yield replace(found, label=cut.label or field.label, evidence=evidence)


def cut_field(field: Field, cut: str) -> Field:
    """The field for what an expression cuts from the texts of one that has no cut."""
    rows = ([apply_cut(cut, text) for text in row] for row in field.evidence.values)
    evidence = replace(field.evidence, values=tuple(tuple(filter(None, row)) for row in rows), roles={})
    return replace(field, name="", role="", cut=cut, linked=False, type=ValueType(), evidence=evidence)


def measure_raggedness(field: Field) -> float:
    """The share of a column's first values that are short, and cut in the wrong place or not at all."""
    return fmean(len(text) < 120 and bool(_RAGGED.search(text)) for text in field.evidence.texts[:20])


def agree(one: Field, other: Field) -> bool:
    """Whether two columns have the same values in most of the records that have both."""
    rows = zip(one.evidence.values, other.evidence.values, strict=False)
    same = [ours[0] == theirs[0] for ours, theirs in rows if ours and theirs]
    return sum(same) > 0.8 * len(same)


def lies_within(part: Field, whole: Field) -> bool:
    """Whether another column holds the first one's values in the first records that have any."""
    rows = (pair for pair in zip(part.evidence.values, whole.evidence.values, strict=False) if pair[0])
    return part is not whole and all(ours[0] in "\n".join(theirs) for ours, theirs in islice(rows, 6))
