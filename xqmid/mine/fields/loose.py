"""Text that no element of its own holds: between the children of an element, and in lines."""

import re
from collections import Counter
from dataclasses import replace

from xqmid.mine.fields.clues import is_kind
from xqmid.mine.fields.labels import constant, is_label
from xqmid.mine.fields.reader import Reader
from xqmid.mine.fields.shares import Share, filled_by
from xqmid.mine.fields.siblings import share_out
from xqmid.mine.fields.slots import Rows, Slot, flat, in_order
from xqmid.mine.mirror import runs
from xqmid.page import Node, visible_text
from xqmid.values.shapes import has_colon, has_content, kind_of

#: Mean length from which loose text is a body of prose.
PROSE = 100
_MOST_LINES = 6
_UNBROKEN = frozenset("a address h1 h2 h3 h4 h5 h6".split())
_DIGITS = re.compile(r"\d+")


def loose_text(slot: Slot, fixed: list[Share], reader: Reader) -> list[Slot]:
    """Slots for what lies between the `fixed` children, each known by the child before it."""
    fixed = [share for share in fixed if share.tag != "img"]
    role = {node: at for at, share in enumerate(fixed) for node in share.nodes}
    selects = [share.select for share in fixed]
    stops = " | ".join(selects) or "()"
    # Runs go by the role of the child before them, and by whether that is the last child in its role.
    found: dict[tuple[int, bool], Rows] = {}
    counts: Counter[int] = Counter()
    size = 0
    for at, row in enumerate(slot.rows):
        for anchor, run in _between(row[0], role) if row else ():
            if reader.pieces(run) and has_content(visible_text(run)):
                key = (role[anchor], fixed[role[anchor]].rows[at][-1] is anchor) if anchor else (-1, True)
                if key not in found:
                    found[key] = [[] for _ in slot.rows]
                found[key][at].append(run)
                counts[at] += 1
                size += len(visible_text(run))
    labelled = any(at >= 0 and is_label(fixed[at].rows) for at, _ in found)
    varies = len(found) > 1 or not all(map(constant, found.values()))
    if varies and not labelled and (max(counts.values()) == 1 or size > PROSE * slot.filled):
        rest = [[_without(row[0], role)] if counts[at] else [] for at, row in enumerate(slot.rows)]
        return [slot.below(f"local:without(., {stops})", rest)]
    slots = []
    for (at, last), rows in found.items():
        if at < 0:
            slots.append(slot.below(f"local:run-before(., {stops})", rows))
        else:
            which = ("[last()]" if last else "[position() < last()]") if fixed[at].repeated else ""
            ends = _ends(fixed[at], rows) if labelled else []
            until = " | ".join(dict.fromkeys(selects + ends))
            after = slot.below(f"local:run-after({fixed[at].select}{which}, {until})", rows)
            if not ((after.repeated or not last) and _are_connectives(after)):
                slots += [after] if labelled else _dates_apart(after)
    return slots


def _dates_apart(slot: Slot) -> list[Slot]:
    """A date that some records have where others have the template's words, as a slot of its own."""
    test = is_kind("date")
    dates = [[node for node in row if test.holds(node)] for row in slot.rows]
    others = [[node for node in row if not test.holds(node)] for row in slot.rows]
    if not (any(dates) and any(others) and constant(others)):
        return [slot]
    return [
        replace(slot, path=(*slot.path[:-1], f"{slot.path[-1]}[{each.xpath}]"), rows=rows, shortcut=())
        for each, rows in ((test, dates), (~test, others))
    ]


def _ends(label: Share, values: Rows) -> list[str]:
    """What else ends a labelled value, so that a label which a later page adds is not read as part of it."""
    nodes = flat(values)
    ends = [label.tag] if all(each.tag != label.tag for node in nodes for each in node.elements) else []
    if all(
        visible_text(runs.holder(node, next(runs.split_by(node, "br")))) == visible_text(node)
        for node in nodes
    ):
        ends.append("br")
    return [f"h:{tag}" for tag in ends]


def _between(parent: Node, fixed: dict[Node, int]) -> list[tuple[Node | None, Node]]:
    """The runs between fixed children, each with the child before it."""
    found: list[tuple[Node | None, runs.Run]] = [(None, [])]
    for child in parent.children:
        if not isinstance(child, str) and child in fixed:
            found.append((child, []))
        else:
            found[-1][1].append(child)
    return [(anchor, runs.holder(parent, run)) for anchor, run in found if run]


def _without(parent: Node, fixed: dict[Node, int]) -> Node:
    return runs.holder(parent, [" " if child in fixed else child for child in parent.children])


def _are_connectives(slot: Slot) -> bool:
    texts = {visible_text(node).strip(" ,;/|") for node in slot.nodes}
    return len(texts) < 4 and max(map(len, texts)) < 6


def lines(slot: Slot, reader: Reader, *, own: bool = False) -> list[Slot]:
    """A text's lines as slots of their own where they hold different things, otherwise the text as one.

    The lines of an element's `own` text stay within a whole, unless they are labelled.
    """
    if slot.repeated or not any(child.tag == "br" for node in slot.nodes for child in node.elements):
        return [slot]
    rows = [runs.divided(row[0], "br") if row else [] for row in slot.rows]
    counts = Counter(map(len, filter(None, rows)))
    if not counts or max(counts) < 2:
        return [slot]
    shares = share_out(runs.RUN, rows, reader, 'local:divided(., "br")')
    found = in_order([filled_by(share, slot) for share in shares], slot)
    nested = own and bool(slot.path)
    if any(share.told and share.filled > 0.6 * counts.total() for share in shares):
        labelled = sum(all(has_colon(visible_text(node)) for node in line.nodes) for line in found)
        return [replace(slot, parts=found)] if nested and labelled < 2 else found
    if slot.path and max(counts) > _MOST_LINES:
        return [slot]
    if len(shares) == 1 and not nested:
        # Lines of no steady number: the first goes with what stands before it, or heads its record.
        first = slot.below(f"{shares[0].select}[1]", [row[:1] for row in rows])
        if not slot.path or (
            min(counts) > 1 and max(len(visible_text(node)) for node in first.nodes) < PROSE
        ):
            return [first, slot.below(f"{shares[0].select}[position() > 1]", [row[1:] for row in rows])]
    if slot.path and any(share.repeated for share in shares):
        return [slot]
    if not nested:
        return found
    return [replace(slot, parts=found)] if _follow_a_template(found) else [slot]


def _follow_a_template(found: list[Slot]) -> bool:
    """Whether one of an element's lines has a form of its own, as a date or a case number has."""
    around = [found[0].first, *found[0].first.ancestors()][:4]
    if any(node.tag in _UNBROKEN or "address" in node.attrs.get("class", "") for node in around):
        return False
    for line in found:
        texts = [visible_text(node) for node in line.nodes]
        forms = Counter(_DIGITS.sub("0", text) if kind_of(text) == "text" else "0" for text in texts)
        form, count = forms.most_common(1)[0]
        if "0" in form and count > max(1, 0.5 * len(texts)):
            return True
    return False
