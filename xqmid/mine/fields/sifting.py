"""From the slots that alignment found to those a reader would call fields."""

import re
from dataclasses import replace

from xqmid.mine.fields.contents import kind, link_of, surroundings, values
from xqmid.mine.fields.prices import priced
from xqmid.mine.fields.reader import Reader
from xqmid.mine.fields.slots import Slot
from xqmid.mine.fields.variants import joined
from xqmid.mine.regions.subtree_stats import HEADINGS
from xqmid.page import Node, visible_text
from xqmid.values.shapes import COLONS, has_content, has_digit

_CONTROL = re.compile(r"btn|button|more|cart|compare|wishlist|quick|share|action|toggle", re.IGNORECASE)
_HEAD = re.compile(r"header|label|caption|hint|tooltip", re.IGNORECASE)
_CAPTION = re.compile(
    r"\W*(?:(?:add to|read|learn|see|show|view|quick|buy|shop|order|"
    r"more)\b.{0,20}|details|share|tweet|like|compare|save"
    r"|close|reply|quote|edit|장바구니.*|바로 ?구매|구매하기|더 ?보기|자세히.*)\W*",
    re.IGNORECASE,
)
_STAR = re.compile(r"star|estrela|stern|rat(?:e|ing)|full|half|empty", re.IGNORECASE)
_SHARING = re.compile(r"share|tweet|like", re.IGNORECASE)
_ACTION = re.compile(
    r"share|facebook|twitter|pinterest|whatsapp|cart|basket|compare|wish|favou?rit|translat|login|report|cache|reply|quote|copy|hide|vote|^#",
    re.IGNORECASE,
)
_FORMAT = re.compile(r"\W*(?:pdf|docx?|xlsx?|csv|zip|mp[34]|hwp|html)\W*", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|csv|zip|mp[34]|hwp)\b|download", re.IGNORECASE)


def sifted(slots: list[Slot], reader: Reader) -> list[Slot]:
    """The slots with variants joined, and without captions, icons and repeats of one another."""
    kept = []
    for slot in slots:
        if slot.parts:
            parts = sifted(slot.parts, reader)
            texts = [part for part in parts if part.read == "text"]
            if len(texts) < 2 and not slot.repeated:
                kept += [replace(part, label=part.label or slot.label) for part in parts]
                continue
            slot = replace(slot, parts=parts if len(texts) > 1 else [])
        kept.append(slot)
    kept = [replace(slot, rows=_filled(slot, reader)) for slot in kept]
    kept = priced(joined([slot for slot in kept if any(slot.rows)], reader), reader)
    meant = [each for slot in kept if (each := _unless_furniture(slot, reader))]
    return _useful_links(
        _distinct(meant if any(slot.read == "text" for slot in meant) else kept, reader), reader
    )


def _filled(slot: Slot, reader: Reader) -> list[list[Node]]:
    if slot.read != "text" or slot.parts:
        return slot.rows
    return [[node for node in row if visible_text(node)] for row in slot.rows]


def _unless_furniture(slot: Slot, reader: Reader) -> Slot | None:
    """The slot; its link alone if its text is a caption; nothing if it is furniture of every record."""
    if slot.read == "text" and len({visible_text(row[0]) for row in slot.rows[:8] if row}) > 3:
        return slot
    found = [value for row in values(slot, reader) for value in row]
    distinct = set(found)
    if not found:
        return None
    if slot.read == "image":
        are_icons = (
            len(found) > 2 * slot.filled
            and len(distinct) <= 3 < slot.filled
            and all(map(_STAR.search, distinct))
        )
        is_alone = len(found) == 1 and len(slot.rows) < 4
        return slot if (len(distinct) > 1 and not are_icons) or is_alone else None
    if slot.read == "url":
        return slot if len(distinct) > len(found) / 2 else None
    if len(distinct) > 3 or (slot.label and not all(map(_SHARING.match, (slot.label, *distinct)))):
        return slot
    if len(distinct) == 1 and found[0].endswith(COLONS):
        return None
    if not any(map(has_content, distinct)):
        return slot if len(distinct) > 1 and max(map(len, distinct)) > 2 else None
    if len(found) == len(distinct) or any(map(has_digit, distinct)):
        return slot
    chain = surroundings(slot, reader)
    control = any(
        node.tag in ("button", "label") or _CONTROL.search(" ".join(node.classes)) for node in chain[:3]
    )
    if len(distinct) == 1 and _FORMAT.fullmatch(found[0]) and link_of(slot.first, reader):
        return replace(slot, read="url", beside=found[0], parts=[])
    if all(map(_CAPTION.fullmatch, distinct)) or any(
        "material-" in " ".join(node.classes) for node in chain[:2]
    ):
        control = True
    anchor = next((node for node in chain[:3] if node.tag == "a"), None)
    if anchor is None or visible_text(anchor) not in distinct:
        pressed = any(node.tag in ("button", "label") for node in chain[:3])
        heads = len(found) >= len(slot.rows) > 2 and any(
            _HEAD.search(" ".join(node.classes)) and node.tag not in HEADINGS for node in chain[:3]
        )
        return None if (control and pressed) or ((control or heads) and len(distinct) == 1) else slot
    links = {link_of(node, reader) for node in slot.nodes}
    if len(links) > len(distinct) and (len(distinct) == 1 or control):
        return replace(slot, read="url", beside=found[0], parts=[])
    return None if control or (links == {""} and len(distinct) == 1) else slot


def _useful_links(slots: list[Slot], reader: Reader) -> list[Slot]:
    """The slots less links with no text of their own that only act on the page, or add nothing."""
    linked = any(
        link_of(leaf.nodes[0], reader) for slot in slots for leaf in slot.leaves() if leaf.read == "text"
    )
    kept = []
    for slot in slots:
        if slot.read == "url":
            link = link_of(slot.nodes[0], reader)
            names = " ".join(
                [
                    link,
                    slot.beside,
                    *(name for node in surroundings(slot, reader)[:3] for name in node.classes),
                ]
            )
            if not _DOCUMENT.search(link) and (_ACTION.search(names) or (linked and not slot.beside)):
                continue
            linked = True
        kept.append(slot)
    return kept


def _distinct(slots: list[Slot], reader: Reader) -> list[Slot]:
    """The slots less those that only say again what another says."""
    held = [values(slot, reader) for slot in slots]
    links: set[tuple[int, str]] = set()
    if any(slot.read == "url" for slot in slots):
        linked = [leaf for slot in slots for leaf in slot.leaves() if leaf.read == "text"]
        links = {(at, link_of(row[0], reader)) for slot in linked for at, row in enumerate(slot.rows) if row}
    kept: list[int] = []
    for at in sorted(range(len(slots)), key=lambda at: (-slots[at].filled, not _in_heading(slots[at]))):
        slot, own = slots[at], [(number, row) for number, row in enumerate(held[at]) if row]
        if slot.read == "url" and all((number, row[0].partition("#")[0]) in links for number, row in own):
            continue
        repeats = any(all(held[other][number] == row for number, row in own) for other in kept)
        if not repeats or _may_agree_by_chance(slot, {row[0] for _, row in own}, reader):
            kept.append(at)
    return [slots[at] for at in sorted(kept)]


def _may_agree_by_chance(slot: Slot, texts: set[str], reader: Reader) -> bool:
    """Two counts, or two fields that the page names apart, may agree on this page and differ on the next."""
    if slot.read != "text":
        return False
    if slot.label or slot.former or len(texts) < 2 or (slot.first.tag == "td" and max(map(len, texts)) < 12):
        return True
    return kind(slot, reader) == "number" or (len(texts) < 4 and kind(slot, reader) != "text")


def _in_heading(slot: Slot) -> bool:
    node = slot.nodes[0]
    return node.tag in HEADINGS or bool(node.parent and node.parent.tag in HEADINGS)
