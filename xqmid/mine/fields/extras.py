"""Fields and labels that come from beside the records' text: column heads, and attributes that say more."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from xqmid.mine.fields.labels import may_label
from xqmid.mine.fields.slots import Slot
from xqmid.page import Node, visible_text
from xqmid.page.outline import squeeze
from xqmid.pattern import Evidence, Field
from xqmid.values.shapes import A_DAY, has_content


def headed(slots: list[Slot], records: Sequence[Node]) -> list[Slot]:
    """The slots with the labels of a head row: an element before the records, with words for each child."""
    first = records[0]
    siblings = first.parent.elements if first.parent else []
    head = siblings[siblings.index(first) - 1] if first in siblings[1:] else None
    words = [visible_text(cell) for cell in head.elements] if head and head.tag == first.tag else []
    if (
        len(words) < 2
        or not all(map(may_label, words))
        or any(len(each.elements) != len(words) for each in records)
    ):
        return slots
    if head and any(node.tag == "a" for node in head.walk()) and "head" not in head.attrs.get("class", ""):
        return slots
    cells = first.elements

    def column(slot: Slot) -> int | None:
        around = (
            [slot.rows[0][0], *slot.rows[0][0].ancestors()] if slot.rows[0] and slot.read == "text" else []
        )
        return next((cells.index(node) for node in around if node in cells), None)

    columns = list(map(column, slots))
    return [
        replace(slot, label=slot.label or words[at]) if at is not None and columns.count(at) == 1 else slot
        for slot, at in zip(slots, columns, strict=True)
    ]


def fuller(slot: Slot, field: Field) -> Iterator[Field]:
    """A field for what an attribute says in full: the date behind "2 days ago", or a shortened headline."""
    if slot.read != "text" or slot.parts or slot.repeated or field.cut:
        return
    texts = field.evidence.texts
    if field.evidence.headline and any(text.endswith(("…", "...")) for text in texts):
        titles = _attribute(slot, "title")
        if all(
            title and title.startswith(text.rstrip("…. ")) for title, text in zip(titles, texts, strict=True)
        ):
            yield _field(slot, field, "title", titles, "full-title")
    elif "time" in field.evidence.tags[:3] and not all(map(A_DAY.search, texts)):
        stamps = _attribute(slot, "datetime")
        if all(stamps):
            yield _field(slot, field, "datetime", stamps, "datetime")


def captioned(slots: list[Slot], fields: tuple[Field, ...]) -> Iterator[Field]:
    """For records with no headline: the `alt` of their image, if that names each of them."""
    images = [field for field in fields if field.read == "image"]
    for slot, field in zip([slot for slot in slots if slot.read == "image"], images, strict=True):
        names = _attribute(slot, "alt")
        if not slot.repeated and len(set(filter(has_content, names))) > 0.8 * len(slot.rows):
            yield _field(slot, field, "alt", names, "title")
            return


def _attribute(slot: Slot, name: str) -> list[str]:
    found = (
        next((each.attrs[name] for each in node.walk() if name in each.attrs), "") for node in slot.nodes
    )
    return list(map(squeeze, found))


def _field(slot: Slot, shown: Field, attribute: str, values: list[str], name: str) -> Field:
    each = iter(values)
    evidence = Evidence(
        tuple(tuple(filter(None, [next(each) for _ in row])) for row in slot.rows), itemprop=name
    )
    return Field(f"{shown.select}/descendant-or-self::*/@{attribute}", evidence=evidence)
