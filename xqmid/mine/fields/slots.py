"""A slot: a place in the records, with the nodes that each record has there."""

from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from xqmid.mine.mirror import runs
from xqmid.page import Node, visible_text
from xqmid.values.shapes import has_content

#: For each record in turn, some of its nodes.
Rows = list[list[Node]]


@dataclass
class Slot:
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
    #: Whether its last step goes by position.
    counted: bool = False
    #: Whether it is a price that no longer holds.
    former: bool = False
    #: Classes of an icon that stands before it.
    icon: tuple[str, ...] = ()

    @property
    def nodes(self) -> list[Node]:
        return flat(self.rows)

    @property
    def first(self) -> Node:
        return next(chain.from_iterable(self.rows))

    @property
    def repeated(self) -> bool:
        return max(map(len, self.rows)) > 1

    @property
    def filled(self) -> int:
        """How many records have it."""
        return sum(map(bool, self.rows))

    def below(self, step: str, rows: Rows, read: Literal["text", "url", "image"] = "text") -> "Slot":
        """The slot one step further down."""
        return Slot((*self.path, step), rows, read, shortcut=(*self.shortcut, step) if self.shortcut else ())

    def leaves(self) -> list["Slot"]:
        """Its parts at any depth that have none of their own; itself if it has none, or repeats."""
        return (
            [leaf for part in self.parts for leaf in part.leaves()]
            if self.parts and not self.repeated
            else [self]
        )


def flat(rows: Rows) -> list[Node]:
    return list(chain.from_iterable(rows))


def in_order(children: list[Slot], parent: Slot) -> list[Slot]:
    """The children in the order that the records have them, the fullest records deciding."""
    if len(children) < 2:
        return children
    order: list[int] = []
    fills = [sum(map(bool, row)) for row in zip(*[child.rows for child in children], strict=True)]
    for at in sorted(range(len(fills)), key=fills.__getitem__, reverse=True):
        here = {number: child.rows[at][0] for number, child in enumerate(children) if child.rows[at]}
        if all(number in order for number in here):
            continue
        places = {id(child): place for place, child in enumerate(parent.rows[at][0].children)}
        after = 0
        for _, number in sorted((places.get(id(_start(node)), 0), number) for number, node in here.items()):
            if number not in order:
                order.insert(after, number)
            after = order.index(number) + 1
        if len(order) == len(children):
            break
    return [children[number] for number in order]


def _start(node: Node) -> Node | str:
    """The node, or the first thing that a run shows."""
    if node.tag != runs.RUN:
        return node
    shown = (
        each for each in node.children if has_content(each if isinstance(each, str) else visible_text(each))
    )
    return next(shown, node)
