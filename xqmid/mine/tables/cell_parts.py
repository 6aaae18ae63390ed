"""The values that share a column's cells, and which of them the column's head speaks of."""

import re
from collections.abc import Container
from dataclasses import replace

from xqmid.mine.fields.assembly import read_fields
from xqmid.mine.fields.column_evidence import read_column
from xqmid.mine.fields.cuts import apply_cut, find_extents
from xqmid.mine.fields.markup import link_of
from xqmid.mine.fields.selection import Candidates, sample_records
from xqmid.mine.fields.variants import Reading
from xqmid.mine.mirror.runs import RUN
from xqmid.mine.tables.derived_cells import Column, Texts, read_texts
from xqmid.page import Node, visible_text
from xqmid.pattern import Evidence, Field
from xqmid.roles.vocabulary import match_names
from xqmid.values.shapes import has_content, kind_of
from xqmid.xquery import literal

#: So many cells tell what a column holds.
_FIRST = 20
#: The share of the cells that have a steady part, and that at most have a rare one.
_STEADY, _RARE = 0.85, 0.25
#: From this probability of a role that the head names, a part is what the head speaks of.
_MEANT = 0.3
_RANGE_MARK = re.compile(" ?(?:[~～–—]|(?<= )(?:-|to|bis)(?= )) ?")


def split_cells(column: Column, others: Container[Texts] = ()) -> list[Field]:
    """The fields of a column with text: its own, then any that stand beside it.

    A part that only repeats one of the `others`, as for narrow screens, is left out.
    """
    sample = sample_records([cell for cell in dict.fromkeys(column.cells) if cell and visible_text(cell)])
    candidates = Candidates(sample, in_cell=True, whole_only=all(map(_is_plain, sample)))
    own = next((each for each in candidates.columns if not each.group.parent and not each.cut), None)
    whole = read_column(own, candidates.text, sample, [], None) if own else Field(".")
    evidence = replace(whole.evidence, values=read_texts(column.cells), soundness=1)
    whole = replace(whole, select=column.select, label=column.label, cut="", evidence=evidence)
    if parts := _split_range(whole) or _split_as_head(whole):
        return [replace(whole, parts=parts)]
    readings = read_fields(candidates.score(), column.cells) if candidates.columns[1:] else []
    if not _is_divided(readings, whole):
        return [whole]
    found = [each.field for each in readings]
    readings = [each for each in readings if each.field.evidence.values not in others] or readings
    main = _find_main(readings, whole)
    lead = main or max(readings, key=lambda each: sum(map(len, each.field.evidence.texts)))
    if not lead.field.cut and any(link_of(cell.node) for cell in lead.column.cells):
        lead.field = replace(lead.field, linked=True)
    for each in readings:
        around = (column.label, *each.field.evidence.around)
        each.field = replace(each.field, evidence=replace(each.field.evidence, around=around))
    parts = tuple(each.field for each in readings)
    if main and _is_price(main.field):
        return _beside_price(main.field, replace(whole, parts=parts))
    # Only a whole keeps words that no part reads. A constant "Started by" is no loss.
    unread = [text for row in _find_unread(whole, found) for text in row]
    is_constant = len(set(unread)) == 1 and len(unread) > _STEADY * len(whole.evidence.texts)
    if main and (not unread or (is_constant and unread[0].count(" ") < 2)):
        return _beside(main.field, replace(whole, parts=parts))
    return [replace(whole, linked=False, parts=parts)]


def _is_plain(cell: Node) -> bool:
    """Whether a cell has one bit of text, which no mark divides."""
    children = (child for node in cell.walk() for child in node.children)
    texts = [child for child in children if isinstance(child, str) and not child.isspace()]
    return len(texts) == 1 and not any(mark in texts[0] for mark in "|·•")


def with_cut(field: Field, cut: str) -> Field:
    """The field that reads only this much of each value."""
    rows = ((apply_cut(cut, text) for text in row) for row in field.evidence.values)
    values = tuple(tuple(filter(None, row)) for row in rows)
    return replace(field, cut=cut, evidence=replace(field.evidence, values=values))


def _cut_part(whole: Field, cut: str, label: str) -> Field:
    evidence = Evidence(whole.evidence.values, around=(whole.label,))
    return with_cut(Field(".", label=label, evidence=evidence), cut)


def _split_range(whole: Field) -> tuple[Field, ...]:
    """The first and the last day, where nearly all cells give a period."""
    texts = whole.evidence.texts[:_FIRST]
    marks = [found[0] for text in texts if (found := _RANGE_MARK.search(text)) and _is_period(found)]
    if len(marks) < _STEADY * len(texts):
        return ()
    mark = f" {marks[0].strip()} " if marks[0].strip() in ("-", "to", "bis") else marks[0].strip()
    start, end = f"^(.+?)(?:{mark}.*)?$", f"^.*?{mark}(.+)$"
    return _cut_part(whole, start, "Start date"), _cut_part(whole, end, "End date")


def _is_period(mark: re.Match[str]) -> bool:
    sides = mark.string[: mark.start()], mark.string[mark.end() :]
    return all(find_extents(side) and kind_of(side) == "date" for side in sides)


def _split_as_head(whole: Field) -> tuple[Field, ...]:
    """The two values of cells that are divided as their head is: "12 / 340" under "Replies / Views"."""
    words = [each.strip() for each in whole.label.split("/")]
    if len(words) != 2 or not all(text.count(" / ") == 1 for text in whole.evidence.texts):
        return ()
    return _cut_part(whole, "^(.+?)(?: / .*)?$", words[0]), _cut_part(whole, "^.*? / (.+)$", words[1])


def _share(part: Field, whole: Field) -> float:
    return sum(map(bool, part.evidence.values)) / sum(map(bool, whole.evidence.values))


def _is_divided(readings: list[Reading], whole: Field) -> bool:
    """Whether the cells hold several values. A rare second line of plain text only continues the first."""
    firm = [
        each
        for each in readings
        if _share(each.field, whole) > _RARE or not (each.field.cut or each.column.cells[0].node.tag == RUN)
    ]
    return len(firm) > 1 or any(each.field.repeated for each in firm)


def _find_main(readings: list[Reading], whole: Field) -> Reading | None:
    """The part that the head stands for: a price, one with a role that it names, or the only steady one."""
    first = next((each for each in readings if not each.field.evidence.struck), readings[0])
    if not whole.label or "/" in whole.label:
        return None
    if _is_price(first.field):
        return first
    steady = [each for each in readings if _share(each.field, whole) > _STEADY]
    named = [role for role, weight in match_names(whole.label).items() if weight > 0.5]
    meant = [each for each in steady if sum(each.roles.get(role, 0) for role in named) > _MEANT] or steady
    return meant[0] if len(meant) == 1 and not meant[0].field.repeated else None


def _is_price(field: Field) -> bool:
    texts = field.evidence.texts[:_FIRST]
    return not (field.repeated or field.cut) and 2 * sum(kind_of(text) == "money" for text in texts) > len(
        texts
    )


def _beside(main: Field, whole: Field, select: str = "") -> list[Field]:
    """The main part under the column's head, and the others beside it. A cell that lacks it is read whole."""
    pairs = zip(main.evidence.values, whole.evidence.values, strict=True)
    values = main.evidence.values if main.cut else tuple(held or cell for held, cell in pairs)
    select = select or (main.select if main.cut else f"(({main.select})[local:text(.)], .)[1]")
    own = replace(main, select=select, label=whole.label, evidence=replace(main.evidence, values=values))
    fields = [own, *(part for part in whole.parts if part is not main)]
    return [replace(field, select=f"({whole.select}) ! ({field.select})") for field in fields]


def _beside_price(price: Field, whole: Field) -> list[Field]:
    """`_beside`, where any further word changes the value's meaning, as "from" and "a night" do."""
    others = [part for part in whole.parts if part is not price]
    own, labels = f"({price.select})[local:text(.)]", [part.label for part in whole.parts if part.label]
    known = ", ".join([own, *(part.select for part in others), *map(literal, labels)])
    rest, select = f"local:less(., ({known}))", ""
    if any(unread := _find_unread(whole, [price, *others])):
        others.append(Field(f".[{own}] ! {rest}", evidence=Evidence(unread)))
    else:
        select = f"(if ({rest}) then . else ({own}, .)[1])"
    labelled = [
        replace(
            part,
            label=f"Old {whole.label}" if part.evidence.struck else f"{whole.label} {part.label or 'note'}",
        )
        for part in others
    ]
    return _beside(price, replace(whole, parts=(price, *labelled)), select)


def _find_unread(whole: Field, parts: list[Field]) -> Texts:
    """For each record that has the first part, the words of its cell that no part or label holds."""
    found = []
    for at, texts in enumerate(whole.evidence.values):
        rest = " ".join(texts) if parts[0].evidence.values[at] else ""
        values = [text for part in parts for text in (*part.evidence.values[at], part.label) if text]
        for text in sorted(values, key=len, reverse=True):
            rest = rest.replace(text, " ", 1)
        found.append((" ".join(rest.split()),) if has_content(rest) else ())
    return tuple(found)
