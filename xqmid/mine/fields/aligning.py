"""Walking down a set of records in step, to the slots that hold one value each."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from xqmid.mine.fields import prose
from xqmid.mine.fields.flow import flowing
from xqmid.mine.fields.labels import labelled
from xqmid.mine.fields.landmarks import landmarks
from xqmid.mine.fields.loose import lines, loose_text
from xqmid.mine.fields.reader import Reader, is_backdrop
from xqmid.mine.fields.shares import Share, filled_by
from xqmid.mine.fields.siblings import share_out
from xqmid.mine.fields.slots import Rows, Slot, flat, in_order
from xqmid.mine.mirror import runs
from xqmid.mine.selectors import content_classes, has_class, stable
from xqmid.page import Node, visible_text
from xqmid.page.outline import BLOCKS
from xqmid.values.shapes import A_DAY, A_PRICE, MONTH, TIME, has_content

# Below this many steps, whatever is left is one text.
_DEEPEST = 40
#: Times, prices with loose cents, and days, however many elements spell them.
_SHORT_VALUE = re.compile(rf"{TIME}|[$€£] ?\d+ ?[.,] ?\d\d|\d\d? ?{MONTH} ?(?:\d{{4}})?")
_PRICE_END, _DAY_END = re.compile(r"(?: ?[.,]? ?\d\d)?[*¹]?"), re.compile(rf"(?:,? ?{TIME})?")
_DASH = re.compile(" ?[–~] ?| - |-(?=[^\\d])")
_MOST_PIECES_OF_A_VALUE = 7


class Aligner:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        #: Nodes that are aligned on their own, wherever they stand.
        self._claimed: set[Node] = set()
        #: Where to find the siblings that a record has too many or too few of for their order to place them.
        self.unplaced: list[Slot] = []

    def align(self, records: Sequence[Node]) -> list[Slot]:
        """The slots of whole records."""
        marks = landmarks(records, self._reader)
        # Records may lie within records, as replies do; each is aligned as one.
        self._claimed = {*records, *(node for rows in marks.values() for node in flat(rows))}
        slots = self.slots(Slot((), [[record] for record in records]))
        for path, rows in marks.items():
            place = next((at for at, slot in enumerate(slots) if _follows(slot.rows, rows)), len(slots))
            slots[place:place] = self.slots(Slot((path,), rows))
        return slots

    def slots(self, slot: Slot) -> list[Slot]:
        """The slots that together hold all that `slot`'s nodes show."""
        reader, nodes = self._reader, slot.nodes
        if slot.path and self._claimed.issuperset(nodes) and not slot.path[-1].startswith(".//"):
            return []
        if nodes[0].tag == "img":
            return [replace(slot, read="image")]
        pieces = max(map(reader.pieces, nodes))
        if not pieces and reader.media.isdisjoint(nodes):
            return []
        if slot.repeated:
            return self._repeated(slot)
        own = [replace(slot, read="image")] if any(map(is_backdrop, nodes)) else []
        if nodes[0].tag == "a" and not pieces:
            own.append(replace(slot, read="url"))
        if len(slot.path) > _DEEPEST or (pieces and self._is_one_value(slot, pieces)):
            return own + self._as_one(slot)
        inside = self._inside(slot)
        if slot.path and prose.is_free_form(inside, slot):
            claimed = any(each in self._claimed for node in nodes for each in node.walk())
            inside = inside if claimed else self._as_one(slot)
        return own + inside

    def _as_one(self, slot: Slot, texts: list[Slot] | None = None) -> list[Slot]:
        """The slot as one text, or as `texts`, and the images within it."""
        media = self._reader.media
        rows = [
            [each for node in row if node in media for each in node.walk() if each.tag == "img"]
            for row in slot.rows
        ]
        return [*(texts or [slot]), *([slot.below(".//h:img", rows, "image")] if any(rows) else [])]

    def _repeated(self, slot: Slot) -> list[Slot]:
        """A slot that a record fills several times: plain values, or records of their own."""
        inner = Aligner(self._reader).slots(Slot((), [[node] for node in slot.nodes]))
        texts = sum(each.read == "text" for each in inner)
        if texts > 1:
            return [replace(slot, parts=inner)]
        found = [slot] if texts else []
        for each in inner:
            if each.read != "text":
                own = iter(each.rows)
                rows = [[node for _ in row for node in next(own)] for row in slot.rows]
                shortcut = (*slot.shortcut, *each.path) if slot.shortcut else ()
                found.append(Slot((*slot.path, *each.path), rows, each.read, shortcut=shortcut))
        return found

    def _is_one_value(self, slot: Slot, most_pieces: int) -> bool:
        pieces = self._reader.pieces
        if most_pieces == 1:
            inner = [next(filter(pieces, node.elements), None) for node in slot.nodes]
            if not slot.path:
                return not any(inner)
            if inner[0] is None or len({each and (each.tag, stable(each.classes)[:1]) for each in inner}) > 1:
                return True
            # The wrapper is the safer place to read: a later record may lack the link or the bold type.
            return inner[0].tag == "a" or (inner[0].tag not in BLOCKS and not content_classes(inner[0]))
        several = [node for node in slot.nodes if pieces(node) > 1]
        return (
            most_pieces <= _MOST_PIECES_OF_A_VALUE
            and all(_is_figure(visible_text(node)) for node in several)
            and not any(child.tag == "br" for node in several for child in node.elements)
        )

    def _inside(self, slot: Slot) -> list[Slot]:
        reader, parents = self._reader, slot.nodes
        between = [
            child
            for node in parents
            for child in node.children
            if isinstance(child, str) and not child.isspace()
        ]
        loose = any(map(has_content, between))
        shares = self._shares(slot, loose=loose)
        fixed = prose.apart_from_prose(shares, parents)
        if any(map(reader.pieces, parents)) and not any(self._divides(share, loose=loose) for share in fixed):
            return self._as_one(slot, lines(slot, reader, own=True))
        if slot.path and prose.is_enumeration(fixed, parents):
            return self._as_one(slot)
        children = [self._child(slot, share) for share in fixed]
        if loose or len(fixed) < len(shares):
            children += loose_text(slot, fixed, reader)
        found = []
        for child in in_order(children, slot):
            if child.first.tag == runs.RUN:
                found.append(self._as_one(child, lines(child, reader)))
            elif own := self.slots(child):
                found.append(own)
            elif loose and not any(map(reader.pieces, child.nodes)):
                found.append([replace(child, icon=child.first.classes or ("icon",))])
        slots = labelled(found, reader) if found else []
        # A line that joins several values by words or marks is a whole, unless each is labelled or named.
        values = [each for each in slots if each.read == "text"]
        joined = loose or (between and not all(share.told for share in fixed))
        whole = slot.path and joined and len(values) > 1 and not all(each.label for each in values)
        if whole and not any(child.tag in BLOCKS for node in parents for child in node.elements):
            return [replace(slot, parts=values), *(each for each in slots if each.read != "text")]
        return slots

    def _shares(self, slot: Slot, *, loose: bool) -> list[Share]:
        """The children by role, less those that are part of the running text."""
        reader = self._reader
        flow = flowing(slot.nodes, reader) if loose else set()
        by_tag: dict[str, Rows] = {}
        for at, row in enumerate(slot.rows):
            for child in row[0].children if row else ():
                if not isinstance(child, str) and child.tag != "br":
                    if child.tag not in by_tag:
                        by_tag[child.tag] = [[] for _ in slot.rows]
                    by_tag[child.tag][at].append(child)
        shares = []
        for tag, rows in by_tag.items():
            nodes = [node for node in flat(rows) if node not in flow]
            if any(reader.pieces(node) or node in reader.media or (loose and node.classes) for node in nodes):
                shares += share_out(tag, rows, reader)
        return [share for share in shares if 2 * len(flow.intersection(share.nodes)) < len(share.nodes)]

    def _divides(self, share: Share, *, loose: bool) -> bool:
        """Whether a share sets values apart: it holds text, or is an icon within loose text."""
        return any(map(self._reader.pieces, share.nodes)) or (loose and share.told and share.tag != "img")

    def _child(self, slot: Slot, share: Share) -> Slot:
        child = filled_by(share, slot)
        if share.unplaced:
            self.unplaced.append(slot.below(share.unplaced, []))
        census, count = self._reader.census, len(share.nodes)
        if not share.counted and (share.tag == "img" or (slot.path and slot.first.tag != runs.RUN)):
            if share.token and census[share.tag, share.token] == count:
                child.shortcut = (f".//h:{share.tag}[{has_class(share.token).xpath}]",)
            elif share.tag in ("h1", "h2", "h3", "h4", "time", "img") and census[share.tag, ""] == count:
                child.shortcut = (f".//h:{share.tag}",)
        return child


def _is_figure(text: str) -> bool:
    """Whether a text is one price, date or time, or a range of them."""
    first, *rest = _DASH.split(text, 1)
    if rest and not (_is_figure(rest[0]) or not rest[0].strip("0123456789./")):
        return False
    for figure, end in ((A_PRICE, _PRICE_END), (A_DAY, _DAY_END)):
        if (found := figure.match(first)) and end.fullmatch(first, found.end()):
            return True
    return bool(_SHORT_VALUE.fullmatch(first))


def _follows(these: Rows, those: Rows) -> bool:
    """Whether `these` come after `those`, in the first record that has both."""
    pairs = ((one[0], other[0]) for one, other in zip(these, those, strict=True) if one and other)
    return any(one.index > other.index for one, other in islice(pairs, 1))
