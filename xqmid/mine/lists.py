"""From a region to its pattern."""

from collections.abc import Sequence
from dataclasses import replace

from xqmid.errors import LearnError, LimitError
from xqmid.mine.fields import fields_of
from xqmid.mine.fields.attributes import marks_of
from xqmid.mine.fields.sections import section_field
from xqmid.mine.mirror.runs import RUN
from xqmid.mine.regions import Region
from xqmid.mine.regions.further_records import sponsored_mark
from xqmid.mine.regions.record_path import Location
from xqmid.page import Node, Page
from xqmid.page.outline import has_text
from xqmid.pattern import POSTS, Field, Pattern

#: The parser flattens what lies much deeper, and would part records from their content.
MOST_NESTED = 450


def list_pattern(region: Region) -> Pattern:
    """The pattern of a region, without names or types. The rows of a data table are read by its heads."""
    if pattern := _as_table(region):
        return pattern
    pages = [[record for record in records if has_text(record)] for records in region.records]
    records = [record for records in pages for record in records]
    if not records:
        raise LearnError(f"the records of {region.pages[0].name} show no text; try xqmid inspect")
    around = [*records[-1].ancestors()]
    if len({each.element for each in records} & {each.element for each in around}) > MOST_NESTED:
        raise LimitError(
            f"over {MOST_NESTED} records of {region.pages[0].name} lie within one another, "
            f"as replies or for want of </{around[0].tag}>; ask the site for shorter pages"
        )
    fields, location = fields_of(records), region.location
    if section := _find_section(location, [records for records in pages if records]):
        if records[0].tag == RUN:
            location, section = replace(location, heading=section.select), replace(section, select="@section")
        fields += (section,)
    marks, every = marks_of(records) + sponsored_mark(records), set(records)
    is_thread = any(not every.isdisjoint(record.ancestors()) for record in records)
    variables = ((POSTS, location.records),) if is_thread else ()
    return Pattern(location.records, fields, location.container, variables=variables, marks=marks)


def _find_section(location: Location, pages: list[list[Node]]) -> Field | None:
    """The field for the records' headings. For a run, it starts from the first element or the parent."""
    if location.separator:
        return section_field([[run.parent or run for run in runs] for runs in pages], are_wrappers=True)
    if location.ends is not None:
        return section_field([[run.elements[0] for run in runs] for runs in pages])
    return None if pages[0][0].tag == RUN else section_field(pages)


def table_pattern_of(pages: Sequence[Page], index: int) -> Pattern:
    """The pattern of the table with this number, with the evidence of all the pages that have it."""
    from xqmid.mine.tables import table_at, table_pattern

    first, *others = (table_pattern(page, table_at(page, index)) for page in pages)
    return _with_evidence(first, others)


def _as_table(region: Region) -> Pattern | None:
    if region.runs_on or region.separator:
        return None
    patterns = []
    for page, records in zip(region.pages, region.records, strict=True):
        if records:
            pattern = _table_of(page, records)
            if pattern is None:
                return None
            patterns.append(pattern)
    return _with_evidence(patterns[0], patterns[1:]) if patterns else None


def _table_of(page: Page, records: list[Node]) -> Pattern | None:
    lead = records[len(records) // 2]
    if lead.tag != "tr" and lead.attrs.get("role") != "row":
        return None
    from xqmid.mine.tables import pattern_of_rows

    return pattern_of_rows(page, records)


def _with_evidence(pattern: Pattern, others: list[Pattern]) -> Pattern:
    """A table's pattern, with the values that the same columns have on other pages."""
    fields = pattern.fields
    for other in others:
        fields = _pooled(fields, other.fields)
    return replace(pattern, fields=fields)


def _pooled(fields: tuple[Field, ...], others: tuple[Field, ...]) -> tuple[Field, ...]:
    twins = {(other.label, other.select, other.cut): other for other in others}
    pooled = []
    for field in fields:
        if twin := twins.get((field.label, field.select, field.cut)):
            evidence = replace(field.evidence, values=field.evidence.values + twin.evidence.values)
            field = replace(
                field,
                evidence=evidence,
                parts=_pooled(field.parts, twin.parts),
                linked=field.linked or twin.linked,
            )
        pooled.append(field)
    return tuple(pooled)
