"""Joining the slots that hold one field in records that are marked up differently."""

from dataclasses import replace
from statistics import median

from xqmid.mine.fields.contents import kind, link_of, surroundings
from xqmid.mine.fields.prices import is_former
from xqmid.mine.fields.reader import Reader
from xqmid.mine.fields.slots import Slot
from xqmid.mine.regions.subtree_stats import HEADINGS
from xqmid.mine.sampling import spread
from xqmid.mine.selectors import is_utility, stable
from xqmid.page import visible_text


def joined(slots: list[Slot], reader: Reader) -> list[Slot]:
    """The slots with each pair made one that no record has both of, and that hold the same kind of value."""
    filled = [sum(1 << at for at, row in enumerate(slot.rows) if row) for slot in slots]
    looks: dict[int, _Look] = {}
    pairs = []
    for one in range(len(slots)):
        for other in range(one + 1, len(slots)):
            if not filled[one] & filled[other] and slots[one].read == slots[other].read:
                for at in (one, other):
                    looks[at] = looks.get(at) or _Look(slots[at], reader)
                if (score := looks[one].kinship(looks[other], (filled[one] | filled[other]).bit_count())) > 0:
                    pairs.append((-score, other - one, one, other))
    home = list(range(len(slots)))
    for _, _, one, other in sorted(pairs):
        one, other = home[one], home[other]
        if one != other and not filled[one] & filled[other]:
            main, variant = sorted((one, other), key=lambda at: -filled[at].bit_count())
            rows = [own or others for own, others in zip(slots[main].rows, slots[variant].rows, strict=True)]
            variants = [*slots[main].variants, slots[variant], *slots[variant].variants]
            slots[main] = replace(slots[main], rows=rows, variants=variants)
            filled[main] |= filled[variant]
            home = [main if each == variant else each for each in home]
    return [slot for at, slot in enumerate(slots) if home[at] == at]


class _Look:
    """What a slot's values and markup look like."""

    def __init__(self, slot: Slot, reader: Reader) -> None:
        self.slot = slot
        chain = surroundings(slot, reader)
        texts = [visible_text(node) for node in spread(slot.nodes, 12)]
        self.kind = kind(slot, reader)
        self.size = median(map(len, texts)) + 4
        self.classes = {
            token for node in chain[:2] for token in stable(node.classes) if not is_utility(token)
        }
        self.tag = chain[0].tag
        self.heading = any(node.tag in HEADINGS for node in chain)
        self.linked = bool(link_of(chain[0], reader))
        self.former = self.kind == "money" and is_former(slot, reader)
        self.label = slot.label or (
            texts[0].partition(":")[0] if ":" in texts[0][:20] and self.kind == "text" else ""
        )
        self.constant = len(slot.nodes) > 2 and len(set(texts)) == 1

    def kinship(self, other: "_Look", filled: int) -> float:
        """Above zero where two slots are likely to be one field."""
        if self.kind != other.kind or self.former != other.former or self.slot.parts or other.slot.parts:
            return 0
        if self.label != other.label and self.slot.label + other.slot.label and self.kind != "money":
            return 0
        if self.constant != other.constant and self.kind == "text":
            return 0
        share = filled / len(self.slot.rows)
        if self.slot.read != "text":
            return share - 0.7
        near = sum(one == two for one, two in zip(self.slot.path, other.slot.path, strict=False))
        score: float = (
            2 * bool(self.classes & other.classes) + (self.heading and other.heading) + (share > 0.9)
        )
        score += (self.tag == other.tag) / 2 + (self.linked and other.linked) / 2 + min(near, 3) / 4
        score += 1.5 * (
            self.slot.path[-1:] == other.slot.path[-1:] and len(self.slot.path) != len(other.slot.path)
        )
        score += {"money": 1.5, "date": 1.5}.get(self.kind, 0)
        score -= max(self.size, other.size) > 3 * min(self.size, other.size)
        score -= bool(self.classes and other.classes and not self.classes & other.classes) * (
            self.kind != "money"
        )
        return score - 1.6
