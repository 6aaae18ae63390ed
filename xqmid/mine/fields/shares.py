"""A share: those children of some parents that fill one role."""

from dataclasses import dataclass
from functools import cached_property

from xqmid.mine.fields.slots import Rows, Slot, flat
from xqmid.page import Node


@dataclass
class Share:
    select: str
    #: For each parent in turn, its children in this role.
    rows: Rows
    #: Whether a class, a label or their content picks them out.
    told: bool = False
    #: The class token that does, if it is one that says what they are.
    token: str = ""
    #: Whether only their order tells them from their siblings.
    counted: bool = False
    #: Selects the siblings that order cannot place, in a parent that has more or fewer of them than usual.
    unplaced: str = ""

    @cached_property
    def nodes(self) -> list[Node]:
        return flat(self.rows)

    @property
    def tag(self) -> str:
        return self.nodes[0].tag

    @property
    def repeated(self) -> bool:
        return max(map(len, self.rows)) > 1

    @property
    def filled(self) -> int:
        return sum(map(bool, self.rows))


def filled_by(share: Share, parent: Slot) -> Slot:
    """The slot of a share of `parent`'s children."""
    slot = parent.below(share.select, share.rows)
    slot.counted = share.counted
    return slot
