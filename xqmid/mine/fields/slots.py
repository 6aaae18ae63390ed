"""Aligning records: from their nodes to the slots that hold one value each."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Literal

from xqmid.mine import runs
from xqmid.mine.fields.flow import flowing
from xqmid.mine.fields.landmarks import landmarks
from xqmid.mine.fields.reader import Reader, is_backdrop
from xqmid.mine.fields.siblings import Rows, Share, share_out
from xqmid.mine.selectors import content_classes, has_class, is_utility, stable
from xqmid.mine.shapes import DAY, MONEY, TIME, has_content, has_digit, kind_of
from xqmid.page import Node, visible_text
from xqmid.page.outline import BLOCKS

_DEEPEST = 40
# Mean length from which loose text is a body of prose, which takes in what only some records have.
_PROSE = 100
_MOST_LINES = 6
# Content is kept as one text if it would make more fields than this that few records have.
_MOST_RARE_FIELDS = 5
# Mean number of like inline elements from which a line is a list in words.
_ENUMERATION = 7
_ONE_VALUE = re.compile(
    rf"(?:{MONEY})(?: ?[.,]? ?\d\d)?[*¹]?|(?:{DAY})(?:,? ?{TIME})?|[$€£] ?\d+ ?[.,] ?\d\d|\d\d? ?[A-Za-z]{{3,9}} ?(?:\d{{4}})?"
)
_UNBROKEN = frozenset("a address h1 h2 h3 h4 h5 h6".split())
_DIGITS = re.compile(r"\d+")
_RANGE = re.compile(rf"(?:{MONEY}|{DAY}|{TIME}) ?[–~-] ?(?:{MONEY}|{DAY}|{TIME}|[\d./]+)")
#: Words that may well be the same in every record of one page, and are values all the same.
_VALUE_WORDS = re.compile(
    r"(?:jan|feb|apr|ju[nl]|aug|sept?|oct|nov|dec|mar|may|mon|tue|wed|thu|fri|sat|sun)\.?|.*(?:day|uary|ember)|march|april"
    r"|june|july|august|october|new|sale|free.*|.*in stock|available",
    re.IGNORECASE,
)
_PROSE_BLOCKS = frozenset("p blockquote ul ol pre div center table figure h3 h4 h5 h6 hr".split())


@dataclass
class Slot:
    """A place in the records, with the nodes that each record has there."""

    #: Steps from the record, or from the repeated slot around it.
    path: tuple[str, ...]
    rows: Rows
    read: Literal["text", "url", "image"] = "text"
    label: str = ""
    #: Constant words beside it that are not a label.
    beside: str = ""
    parts: list["Slot"] = field(default_factory=list)
    #: Other places of the same value, in records that are marked up differently.
    variants: list["Slot"] = field(default_factory=list)
    #: A shorter way from the record to the same nodes.
    shortcut: tuple[str, ...] = ()
    #: Whether its last step is a class or a label, which any like value would share.
    named: bool = False
    #: Whether it is a price that no longer holds.
    former: bool = False
    #: Classes of an icon that stands before it.
    icon: tuple[str, ...] = ()

    @property
    def nodes(self) -> list[Node]:
        return list(chain.from_iterable(self.rows))

    @property
    def repeated(self) -> bool:
        return max(map(len, self.rows)) > 1


class Aligner:
    """Walks down a set of records in step."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._claimed: set[Node] = set()

    def align(self, records: Sequence[Node]) -> list[Slot]:
        """The slots of whole records."""
        marks = landmarks(records, self._reader)
        self._claimed = {row[0] for rows in marks.values() for row in rows if row}
        slots = self.slots(Slot((), [[record] for record in records]))
        for path, rows in marks.items():
            place = next((at for at, slot in enumerate(slots) if _follows(slot.rows, rows)), len(slots))
            slots[place:place] = self.slots(Slot((path,), rows, named=True))
        return slots

    def slots(self, slot: Slot) -> list[Slot]:
        """The slots that together hold all that `slot`'s nodes show."""
        reader, nodes = self._reader, slot.nodes
        if (
            nodes[0] in self._claimed
            and not slot.path[-1].startswith(".//")
            and self._claimed.issuperset(nodes)
        ):
            return []
        if nodes[0].tag == "img":
            return [replace(slot, read="image")]
        pieces = max(map(reader.pieces, nodes))
        if not pieces and reader.media.isdisjoint(nodes):
            return []
        if slot.repeated:
            return self._repeated(slot)
        found = [replace(slot, read="image")] if any(map(is_backdrop, nodes)) else []
        if nodes[0].tag == "a" and not pieces:
            found.append(replace(slot, read="url"))
        if pieces and (len(slot.path) > _DEEPEST or self._is_one_value(slot, nodes, pieces)):
            return [*found, slot, *self._images(slot)]
        if len(slot.path) > _DEEPEST:
            return found
        inside = self._inside(slot)
        if (
            slot.path
            and _is_free_form(inside, slot)
            and self._claimed.isdisjoint(each for node in nodes for each in node.walk())
        ):
            inside = [slot, *self._images(slot)]
        return found + inside

    def _repeated(self, slot: Slot) -> list[Slot]:
        """A slot that a record fills several times: plain values, or records of their own."""
        inner = Aligner(self._reader).slots(Slot((), [[node] for node in slot.nodes]))
        if len(inner) == 1 and inner[0].parts and not inner[0].path:
            inner = inner[0].parts
        texts = [each for each in inner if each.read == "text"]
        if len(texts) > 1:
            return [replace(slot, parts=inner)]
        found = [slot] if texts else []
        for each in inner:
            if each.read != "text" and not each.variants:
                rows = iter(each.rows)
                joined = [[node for _ in row for node in next(rows)] for row in slot.rows]
                shortcut = (*slot.shortcut, *each.path) if slot.shortcut else ()
                found.append(Slot((*slot.path, *each.path), joined, each.read, shortcut=shortcut))
        return found

    def _is_one_value(self, slot: Slot, nodes: list[Node], pieces: int) -> bool:
        reader = self._reader
        if pieces == 1:
            inner = [next((child for child in node.elements if reader.pieces(child)), None) for node in nodes]
            kinds = {(child.tag, stable(child.classes)[:1]) if child else None for child in inner}
            if len(kinds) > 1 or (kind := kinds.pop()) is None:
                return bool(slot.path) or not any(inner)
            # The wrapper is the safer place to read: a later record may lack the link or the bold type.
            tag, tokens = kind
            return (
                bool(slot.path) and tag not in BLOCKS and (tag == "a" or not tokens or is_utility(tokens[0]))
            )
        if pieces > 7:
            return False
        several = [node for node in nodes if reader.pieces(node) > 1]
        return all(
            _ONE_VALUE.fullmatch(text) or _RANGE.fullmatch(text) for text in map(visible_text, several)
        ) and not any(child.tag == "br" for node in several for child in node.elements)

    def _images(self, slot: Slot) -> list[Slot]:
        """The images within a slot that is read as one text."""
        media = self._reader.media
        rows = [
            [each for node in row if node in media for each in node.walk() if each.tag == "img"]
            for row in slot.rows
        ]
        return [_below(slot, ".//h:img", rows, read="image")] if any(rows) else []

    def _inside(self, slot: Slot) -> list[Slot]:
        reader, parents = self._reader, slot.nodes
        loose = any(
            isinstance(child, str) and has_content(child) for node in parents for child in node.children
        )
        flow = flowing(parents, reader) if loose else set()
        shares = self._shares(slot, flow, loose)
        fixed = self._apart_from_prose(shares, parents)
        if not any(reader.pieces(node) for share in fixed for row in share.rows for node in row) and not (
            loose and any(self._is_icon(share) for share in fixed)
        ):
            if any(map(reader.pieces, parents)):
                return self._lines(slot, own=True) + self._images(slot)
        if self._is_enumeration(fixed, parents) and slot.path:
            return [slot, *self._images(slot)]
        children = [self._child(slot, share) for share in fixed]
        if loose or len(fixed) < len(shares):
            children += self._loose_text(slot, fixed)
        found: list[list[Slot]] = []
        for child in _in_order(children, slot):
            is_run = child.nodes[0].tag == runs.RUN
            found.append((self._lines(child) + self._images(child)) if is_run else self.slots(child))
            if not found[-1] and loose:
                found[-1] = [replace(child, icon=child.nodes[0].classes)]
        slots = self._labelled(found)
        inline = not any(child.tag in BLOCKS for node in parents for child in node.elements)
        values = [each for each in slots if each.read == "text"]
        if slot.path and inline and len(values) > 1 and not all(each.label for each in values):
            joined = any(
                isinstance(child, str) and child.strip() for node in parents for child in node.children
            )
            if loose or (joined and not all(share.token for share in fixed)):
                return [replace(slot, parts=values), *(each for each in slots if each.read != "text")]
        return slots

    def _shares(self, slot: Slot, flow: set[Node], loose: bool) -> list[Share]:
        reader = self._reader
        by_tag: dict[str, Rows] = {}
        for at, row in enumerate(slot.rows):
            for child in row[0].children if row else ():
                if not isinstance(child, str) and child.tag != "br":
                    if child.tag not in by_tag:
                        by_tag[child.tag] = [[] for _ in slot.rows]
                    by_tag[child.tag][at].append(child)
        shares = []
        for tag, rows in by_tag.items():
            nodes = [node for row in rows for node in row if node not in flow]
            if any(reader.pieces(node) or node in reader.media or (loose and node.classes) for node in nodes):
                for share in share_out(tag, rows, reader):
                    own = [node for row in share.rows for node in row]
                    if own and 2 * sum(node in flow for node in own) < len(own):
                        shares.append(share)
        return shares

    def _apart_from_prose(self, shares: list[Share], parents: list[Node]) -> list[Share]:
        """The shares that are not just paragraphs, quotes and lists within a body of text."""
        reader = self._reader

        def is_paragraphs(share: Share) -> bool:
            nodes = [node for row in share.rows for node in row]
            return share.repeated and nodes[0].tag == "p" and not share.token.strip("-")

        fixed = [share for share in shares if not is_paragraphs(share)]
        apart = {node for share in fixed for row in share.rows for node in row}
        size = sum(
            len(child.strip()) if isinstance(child, str) else len(visible_text(child))
            for node in parents
            for child in node.children
            if child not in apart
        )
        if size < _PROSE * len(parents) and len(fixed) == len(shares):
            return fixed
        kept = []
        paragraphs = len(fixed) < len(shares)
        for share in fixed:
            fill = sum(map(bool, share.rows)) / len(parents)
            tag = next(row[0].tag for row in share.rows if row)
            named = share.token.strip("-") and not is_utility(share.token)
            if fill > (0.3 if named else 0.8) or (named and tag not in _PROSE_BLOCKS):
                if tag != "img" and (
                    named or (not share.repeated and not (paragraphs and share.counted and tag == "p"))
                ):
                    kept.append(share)
        return kept

    def _is_enumeration(self, fixed: list[Share], parents: list[Node]) -> bool:
        """Whether a line holds so many unlabelled bits, some linked and some not, that it is best kept whole."""
        nodes = [node for share in fixed for row in share.rows for node in row]
        if len(nodes) < _ENUMERATION * len(parents) or any(node.tag in BLOCKS for node in nodes):
            return False
        words = [
            child
            for node in parents
            for child in node.children
            if isinstance(child, str) and has_content(child)
        ]
        labelled = any(visible_text(node).endswith((":", "：")) for node in nodes)
        return 2 * len(words) > len(parents) and not labelled and len({runs.kind(node) for node in nodes}) < 3

    def _is_icon(self, share: Share) -> bool:
        nodes = [node for row in share.rows for node in row]
        return nodes[0].tag != "img" and bool(share.token) and not any(map(self._reader.pieces, nodes))

    def _child(self, slot: Slot, share: Share) -> Slot:
        child = _below(slot, share.select, share.rows)
        child.named = bool(share.token) and not share.counted
        nodes = child.nodes
        tag, census = nodes[0].tag, self._reader.census
        if not share.counted and slot.path and slot.nodes[0].tag != runs.RUN:
            if (
                share.token.strip("-")
                and not is_utility(share.token)
                and census[tag, share.token] == len(nodes)
            ):
                child.shortcut = (f".//h:{tag}[{has_class(share.token).xpath}]",)
            elif tag in ("h1", "h2", "h3", "h4", "time") and census[tag, ""] == len(nodes):
                child.shortcut = (f".//h:{tag}",)
        return child

    def _loose_text(self, slot: Slot, fixed: list[Share]) -> list[Slot]:
        """Slots for what lies between the fixed children, each known by the child before it."""
        reader = self._reader
        fixed = [share for share in fixed if next(row[0].tag for row in share.rows if row) != "img"]
        role = {node: at for at, share in enumerate(fixed) for row in share.rows for node in row}
        stops = " | ".join(share.select for share in fixed) or "()"
        found: dict[tuple[int, bool], Rows] = {}
        most = size = 0
        for at, row in enumerate(slot.rows):
            count = 0
            for anchor, run in _between(row[0], role) if row else ():
                node = runs.holder(row[0], run)
                if reader.pieces(node) and has_content(text := visible_text(node)):
                    last = anchor is None or fixed[role[anchor]].rows[at][-1] is anchor
                    key = role[anchor] if anchor else -1, last
                    if key not in found:
                        found[key] = [[] for _ in slot.rows]
                    found[key][at].append(node)
                    count, size = count + 1, size + len(text)
            most = max(most, count)
        labelled = any(
            at >= 0 and _is_label(self._constant(fixed[at].rows), fixed[at].rows) for at, _ in found
        )
        if len(found) > 1 and not labelled and (most == 1 or size > _PROSE * len(slot.nodes)):
            rest = [[_without(node, role) for node in row] for row in slot.rows]
            return [_below(slot, f"local:without(., {stops})", rest)]
        slots = []
        for (at, last), rows in found.items():
            if at < 0:
                slots.append(_below(slot, f"local:run-before(., {stops})", rows))
            else:
                which = ("[last()]" if last else "[position() < last()]") if fixed[at].repeated else ""
                slots.append(_below(slot, f"local:run-after({fixed[at].select}{which}, {stops})", rows))
        return [each for each in slots if not (each.repeated and self._are_connectives(each))]

    def _are_connectives(self, slot: Slot) -> bool:
        texts = {visible_text(node).strip(" ,;/|") for node in slot.nodes}
        return len(texts) < 4 and max(map(len, texts)) < 6

    def _lines(self, slot: Slot, *, own: bool = False) -> list[Slot]:
        """A text's lines as slots of their own where they hold different things, otherwise the text as one.

        The lines of an element's `own` text stay within a whole.
        """
        reader = self._reader
        if slot.repeated or not any(child.tag == "br" for node in slot.nodes for child in node.elements):
            return [slot]
        rows = [runs.divided(row[0], "br") if row else [] for row in slot.rows]
        counts = Counter(map(len, filter(None, rows)))
        if not counts or max(counts) < 2:
            return [slot]
        shares = [
            share for share in share_out(runs.RUN, rows, reader, 'local:divided(., "br")') if any(share.rows)
        ]
        lines = _in_order([_below(slot, share.select, share.rows) for share in shares], slot)
        told = sum(
            bool(share.token) and sum(map(bool, share.rows)) > 0.6 * counts.total() for share in shares
        )
        nested = own and bool(slot.path)
        if told:
            return [replace(slot, parts=lines)] if nested and told < 2 else lines
        if max(counts) > _MOST_LINES and slot.path:
            return [slot]
        if len(shares) == 1 and not nested:
            # Lines of no steady number: the first goes with what stands before it, or heads its record.
            source = shares[0].select
            first, rest = [row[:1] for row in rows], [row[1:] for row in rows]
            if not slot.path or (
                min(counts) > 1 and max(len(visible_text(row[0])) for row in first if row) < _PROSE
            ):
                return [_below(slot, f"{source}[1]", first), _below(slot, f"{source}[position() > 1]", rest)]
        if any(share.repeated for share in shares) and slot.path:
            return [slot]
        if not nested:
            return lines
        return [replace(slot, parts=lines)] if self._lines_differ(lines) else [slot]

    def _lines_differ(self, lines: list[Slot]) -> bool:
        """Whether one of an element's lines follows a template, as a date or a case number does."""
        around = [lines[0].nodes[0], *lines[0].nodes[0].ancestors()][:4]
        if any(node.tag in _UNBROKEN or "address" in node.attrs.get("class", "") for node in around):
            return False
        for line in lines:
            texts = [visible_text(node) for node in line.nodes]
            forms = Counter(_DIGITS.sub("0", text) if kind_of(text) == "text" else "0" for text in texts)
            form, count = forms.most_common(1)[0]
            if "0" in form and count > max(1, 0.5 * len(texts)):
                return True
        return False

    def _constant(self, rows: Rows) -> str:
        """The words that all the nodes have, if they are few and might be the template's own."""
        nodes = [node for row in rows for node in row]
        text = visible_text(nodes[0])
        if len(text) > 40 or has_digit(text) or not has_content(text) or _VALUE_WORDS.fullmatch(text):
            return ""
        if len(nodes) == 1 and text[-1] not in ":：" and nodes[0].tag not in ("dt", "th"):
            return ""
        stem = text.removesuffix("s")
        if not all(visible_text(node).removesuffix("s") == stem for node in nodes):
            return ""
        return max(map(visible_text, nodes), key=len)

    def _labelled(self, found: list[list[Slot]]) -> list[Slot]:
        """The children's slots, with constant texts turned into the labels of their neighbours."""
        slots: list[Slot] = []
        found = [group for group in found if group]
        for at, group in enumerate(found):
            first = group[0]
            after = (
                next((each for each in found[at + 1] if each.read == "text"), None)
                if at + 1 < len(found)
                else None
            )
            if first.icon and not any(map(self._reader.pieces, first.nodes)):
                if after:
                    after.icon = first.icon
                continue
            text = (
                self._constant(first.rows)
                if len(group) == 1 and first.read == "text" and not first.label
                else ""
            )
            if not text:
                slots += group
            elif _is_label(text, first.rows):
                if after and _accompanies(first, after):
                    after.label = after.label or text.strip(" :：|,·•-([")
                elif slots and not slots[-1].label and text[-1] not in ":：":
                    slots[-1].beside = text
                elif len(found) == 1:
                    slots += group
            elif (
                after
                and _accompanies(first, after)
                and self._leads_in(first, after, [each[0] for each in found])
            ):
                after.beside = text
                if first.nodes[0].tag != runs.RUN:
                    after.label = after.label or text
            elif slots and _accompanies(first, slots[-1]) and self._is_unit(first, slots[-1]):
                slots[-1].beside = text
            else:
                slots += group
        return slots

    def _leads_in(self, constant: Slot, value: Slot, siblings: list[Slot]) -> bool:
        """Whether constant words with no colon are still the label of the value after them."""
        node, first = constant.nodes[0], value.nodes[0]
        if node.tag == runs.RUN:
            return len(visible_text(node)) < 20
        if node.tag in ("a", "td") or node in self._reader.media or self._constant(value.rows):
            return False
        if len(siblings) == 2:
            return not content_classes(node) or kind_of(visible_text(first)) == "number"
        twins = [
            each
            for each in siblings
            if runs.kind(each.nodes[0]) == runs.kind(node) and self._constant(each.rows)
        ]
        return len(twins) > 1 or (
            first.tag == runs.RUN and node.tag not in BLOCKS and not content_classes(node)
        )

    def _is_unit(self, constant: Slot, value: Slot) -> bool:
        node = constant.nodes[0]
        counted = value.read == "text" and kind_of(visible_text(value.nodes[0])) == "number"
        return (counted and node.tag not in ("a", "td")) or (
            node.tag == runs.RUN and len(visible_text(node)) < 6
        )


def _below(slot: Slot, step: str, rows: Rows, read: Literal["text", "url", "image"] = "text") -> Slot:
    return Slot((*slot.path, step), rows, read, shortcut=(*slot.shortcut, step) if slot.shortcut else ())


def _is_free_form(inside: list[Slot], slot: Slot) -> bool:
    """Whether a slot's content follows no template: it falls into many slots that few records fill."""
    present = sum(map(bool, slot.rows))
    texts = [
        leaf
        for each in inside
        for leaf in ([each] if each.repeated else each.parts or [each])
        if leaf.read == "text"
    ]
    few = max(min(2, len(slot.rows) / 4), 0.25 * present)
    rare = sum(not each.label and sum(map(bool, each.rows)) <= few for each in texts)
    steady = any(sum(map(bool, each.rows)) > 0.8 * present > 2 and not each.repeated for each in texts)
    return rare > _MOST_RARE_FIELDS * (3 if steady else 1) and rare > 0.7 * len(texts)


def _follows(these: Rows, those: Rows) -> bool:
    """Whether `these` come after `those`, in the first record that has both."""
    pairs = ((one[0], other[0]) for one, other in zip(these, those, strict=True) if one and other)
    return any(one.index > other.index for one, other in islice(pairs, 1))


def _is_label(text: str, rows: Rows) -> bool:
    node = next(row[0] for row in rows if row)
    if not text or (text[-1] not in ":：" and any(each.tag == "a" for each in node.elements)):
        return False
    named = node.tag in ("dt", "th", "label") or any(
        re.search(r"label$|^key$", token) for token in node.classes
    )
    return text[-1] in ":：" or (named and node.tag != "a")


def _accompanies(constant: Slot, value: Slot) -> bool:
    """Whether the constant is there in nearly every record that has the value."""
    pairs = [bool(own) for own, other in zip(constant.rows, value.rows, strict=True) if other]
    return sum(pairs) >= 0.8 * len(pairs)


def _between(parent: Node, fixed: dict[Node, int]) -> list[tuple[Node | None, runs.Run]]:
    """The runs between fixed children, each with the child before it."""
    found: list[tuple[Node | None, runs.Run]] = [(None, [])]
    for child in parent.children:
        if not isinstance(child, str) and child in fixed:
            found.append((child, []))
        else:
            found[-1][1].append(child)
    return [(anchor, run) for anchor, run in found if run]


def _without(parent: Node, fixed: dict[Node, int]) -> Node:
    return runs.holder(parent, [" " if child in fixed else child for child in parent.children])


def _in_order(children: list[Slot], parent: Slot) -> list[Slot]:
    """The children in the order that the records have them, the fullest records deciding."""
    if len(children) < 2:
        return children
    order: list[int] = []
    fullest = sorted(
        range(len(parent.rows)), key=lambda at: -sum([bool(child.rows[at]) for child in children])
    )
    for at in fullest:
        here = [number for number, child in enumerate(children) if child.rows[at]]
        if all(number in order for number in here):
            continue
        places = {id(child): place for place, child in enumerate(parent.rows[at][0].children)}

        def place(number: int, at: int = at, places: dict[int, int] = places) -> int:
            node = children[number].rows[at][0]
            own = [each for each in node.children if not isinstance(each, str) or each.strip()]
            return places.get(id(own[0] if node.tag == runs.RUN and own else node), 0)

        after = 0
        for number in sorted(here, key=place):
            if number not in order:
                order.insert(after, number)
            after = order.index(number) + 1
        if len(order) == len(children):
            break
    return [children[number] for number in order]
