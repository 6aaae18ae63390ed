"""The fields of a set of records, aligned so that a gap in one record never shifts its neighbours."""

import re
from collections.abc import Sequence
from dataclasses import replace

from xqmid.mine.fields import cutting, extras
from xqmid.mine.fields.aligning import Aligner
from xqmid.mine.fields.clues import NAMING_ATTRIBUTES, hint
from xqmid.mine.fields.contents import kind, link_of, surroundings, values
from xqmid.mine.fields.headlines import headline
from xqmid.mine.fields.reader import Reader
from xqmid.mine.fields.sifting import sifted
from xqmid.mine.fields.slots import Slot
from xqmid.mine.mirror import runs
from xqmid.mine.regions.subtree_stats import HEADINGS
from xqmid.mine.selectors import stable
from xqmid.page import Node, visible_text
from xqmid.pattern import Evidence, Field

__all__ = ["cell_field", "fields_of"]

_ICON = re.compile(r"#|\b\w*icon\w*[-_ ]?")


def fields_of(records: Sequence[Node]) -> tuple[Field, ...]:
    """The records' fields, with evidence but as yet no names or types."""
    reader = Reader(records)
    aligner = Aligner(reader)
    slots = extras.headed(sifted(aligner.align(records), reader), records)
    if not any(slot.read == "text" for slot in slots):
        slots.insert(0, Slot((), [[record] for record in records]))
    title = headline(slots, reader)
    opened = _opened(slots, title, reader)
    if len(opened) != len(slots):
        opened = sifted(opened, reader)
        title = headline(opened, reader)
    fields = _Writer(reader, title).fields(opened, 0)
    if title is None:
        fields += tuple(extras.captioned(opened, fields))
    if aligner.unplaced:
        evidence = Evidence(
            ((),) * len(records),
            reason="values that only their order names, in a record with more or fewer of them",
        )
        select = _select(replace(aligner.unplaced[0], variants=aligner.unplaced[1:]), 0)
        fields += (Field(select, "unplaced", repeated=True, evidence=evidence),)
    return fields


def cell_field(cells: Sequence[Node | None], select: str, label: str) -> Field:
    """The field for a table's column: a plain value, or a whole with parts where its cells hold several."""
    reader = Reader(cell for cell in cells if cell)
    rows = [[cell] if cell else [] for cell in cells]
    if not any(rows):
        return Field(select, label=label, evidence=Evidence(((),) * len(cells)))
    column = Slot((".",), rows, label=label)
    inner = sifted(Aligner(reader).slots(replace(column, label="")), reader)
    if len(inner) == 1 and inner[0].parts and not inner[0].repeated:
        inner = inner[0].parts
    texts = [slot for slot in inner if slot.read == "text"]
    writer = _Writer(reader, None)
    if len(texts) > 1 and all(len(slot.path) > 1 for slot in texts):
        column.parts = inner
    elif inner and not any(visible_text(cell) for cell in column.nodes):
        field = writer.fields([replace(inner[0], shortcut=())], 0)[0]
        return replace(field, select=f"({select})/{field.select}", label=label)
    return replace(writer.fields([column], 0)[0], select=select)


def _opened(slots: list[Slot], title: Slot | None, reader: Reader) -> list[Slot]:
    """The slots with the headline and prices out of their wholes, where queries expect them."""
    found = []
    for slot in slots:
        parts = _opened(slot.parts, title, reader) if not slot.repeated else []
        if any(part is title or kind(part, reader) == "money" for part in parts):
            parts[0].label = parts[0].label or slot.label
            found += parts
        else:
            found.append(slot)
    return found


class _Writer:
    """Turns slots into fields."""

    def __init__(self, reader: Reader, title: Slot | None) -> None:
        self._reader, self._title = reader, title

    def fields(self, slots: list[Slot], depth: int) -> tuple[Field, ...]:
        """`depth` is how many steps of each slot's path lead to the enclosing field."""
        fields = [(slot, self._field(slot, depth)) for slot in slots]
        return tuple(each for slot, field in fields for each in (field, *extras.fuller(slot, field)))

    def _field(self, slot: Slot, depth: int) -> Field:
        held = values(slot, self._reader)
        field = Field(
            _select(slot, depth, self._guards(slot, depth)),
            read=slot.read,
            repeated=slot.repeated,
            label=slot.label,
            linked=self._is_linked(slot),
            evidence=self._evidence(slot, held),
        )
        if slot.parts:
            return replace(field, parts=self.fields(slot.parts, 0 if slot.repeated else len(slot.path)))
        if slot.read != "text":
            return field
        texts = field.evidence.texts
        is_title = slot is self._title
        plain = not (is_title and (field.linked or not HEADINGS.isdisjoint(field.evidence.tags)))
        cut = cutting.trimmed(texts, loose=slot.first.tag == runs.RUN, labelled=plain)
        parts = [] if is_title or slot.repeated else cutting.parts(texts)
        if not parts:
            return _cut(field, cut)
        part = Field(".", evidence=Evidence(field.evidence.values))
        return replace(field, parts=tuple(_cut(part, each) for each in parts))

    def _guards(self, slot: Slot, depth: int) -> list[str]:
        """The functions that keep a single value right where a later page has several nodes in its place."""
        if (
            slot.read != "text"
            or slot.repeated
            or slot.parts
            or slot is self._title
            or len(slot.path) == depth
        ):
            return []
        if kind(slot, self._reader) == "money" and not slot.former:
            return ["unstruck", "as-one"]
        return [] if slot.counted or slot.first.tag in (runs.RUN, "td") or slot.path == (".",) else ["as-one"]

    def _is_linked(self, slot: Slot) -> bool:
        """Whether the slot is a link's text. Of the fields within one link, only the headline is."""
        reader = self._reader
        if slot.read != "text" or slot.parts:
            return False
        for node in slot.nodes:
            if link_of(node, reader):
                outer = next((each for each in node.ancestors() if each.tag == "a"), None)
                if outer:
                    return (
                        slot is self._title
                        or visible_text(outer) == visible_text(node)
                        or self._title is None
                    )
                inner = next(each for each in node.walk() if each.tag == "a")
                if (
                    slot is self._title
                    or 2 * len(visible_text(inner)) >= len(visible_text(node))
                    or node.tag == "td"
                ):
                    return True
        return False

    def _evidence(self, slot: Slot, held: list[tuple[str, ...]]) -> Evidence:
        reader = self._reader
        chain = surroundings(slot, reader, sole=True)
        classes = [
            *slot.icon,
            *(name for node in chain for name in (*stable(node.classes), node.attrs.get("id", ""))),
        ]
        classes += [
            name for icon in chain[0].elements[:1] if not reader.pieces(icon) for name in icon.classes
        ]
        classes += [node.tag for node in chain[:2] if "-" in node.tag]
        classes[:0] = [node.attrs.get(name, "") for node in chain[:2] for name in NAMING_ATTRIBUTES[1][:3]]
        if slot.former:
            classes.insert(0, "old-price")
        stated = (node.attrs.get(name) for node in chain[:3] for name in NAMING_ATTRIBUTES[0])
        return Evidence(
            tuple(held),
            itemprop=next(filter(None, stated), ""),
            classes=tuple(filter(None, classes)),
            tags=tuple(node.tag for node in chain),
            links=tuple(filter(None, (link_of(node, reader) for node in slot.nodes[:5]))),
            headline=slot is self._title,
            beside=slot.beside or _hinted(slot),
        )


def _hinted(slot: Slot) -> str:
    """The words of the tooltip or icon that a count has in every record."""
    words = hint(slot.first)[1]
    return (
        _ICON.sub("", words).strip() if words and all(hint(node)[1] == words for node in slot.nodes) else ""
    )


def _select(slot: Slot, depth: int, through: Sequence[str] = ()) -> str:
    """The slot's selector, with what each variant selects passed `through` some functions in turn."""
    selects = []
    for each in (slot, *slot.variants):
        path = each.shortcut if each.shortcut and not depth else each.path[depth:]
        select = "/".join(step for step in path if step != ".").replace("/.//", "//") or "."
        for function in through:
            select = f"local:{function}({select})"
        selects.append(select)
    return selects[0] if len(selects) == 1 else f"({', '.join(selects)})"


def _cut(field: Field, cut: cutting.Cut) -> Field:
    if not cut.expression:
        return field
    texts = iter(cut.apply(field.evidence.texts))
    held = tuple(tuple(filter(None, [next(texts) for _ in row])) for row in field.evidence.values)
    evidence = replace(field.evidence, values=held, beside=field.evidence.beside or cut.beside)
    return replace(field, cut=cut.expression, label=field.label or cut.label, evidence=evidence)
