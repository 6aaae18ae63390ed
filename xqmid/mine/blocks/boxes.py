"""Where elements lie: as a browser measured them, or else as their structure and style suggest."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from xqmid.page import Node

#: Blocks no further apart than this many pixels are neighbours, as in the paper.
NEAR = 50
PAGE_WIDTH = 1280
_MEASURED = re.compile(r"(-?\d{1,9}) (-?\d{1,9}) (\d{1,9}) (\d{1,9})")
_FLOATS = re.compile(r"float: *(left|right)|display: *(inline-block|table-cell)")
_ROW = re.compile(r"display: *flex(?!.*column)")
_COLUMN = re.compile(r"side-?bar|^(col|span)[-_]?([a-z]{2}-)?\d$|(left|right)[-_]?col|^column", re.IGNORECASE)


class Box(NamedTuple):
    """A rectangle, in pixels from the page's top left corner."""

    left: float
    top: float
    right: float
    bottom: float

    def around(self, other: "Box") -> "Box":
        """The smallest box that holds both."""
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Box(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def touches(self, other: "Box") -> bool:
        """Whether they share a stretch of one axis, and are near on the other."""
        gaps = self._gaps(other)
        return min(gaps) < 0 and max(gaps) < NEAR

    def side_of(self, other: "Box") -> str:
        """Where this lies, seen from `other`."""
        across, down = self._gaps(other)
        if down >= 0 or down > across:
            return "above" if self.top < other.top else "below"
        return "left of" if self.left < other.left else "right of"

    def _gaps(self, other: "Box") -> tuple[float, float]:
        return (
            max(self.left, other.left) - min(self.right, other.right),
            max(self.top, other.top) - min(self.bottom, other.bottom),
        )


def read_box(node: Node) -> Box | None:
    """The rectangle that rendering gave the element, if any."""
    if sides := _MEASURED.fullmatch(node.attrs.get("data-xqmid-box", "")):
        left, top, width, height = map(int, sides.groups())
        return Box(left, top, left + width, top + height) if width and height else None
    return None


def estimate_boxes(parent: Node, box: Box, children: Sequence[Node], sizes: Sequence[int]) -> list[Box]:
    """A box for each child. One that was not measured gets a share of its parent's, by its size."""
    in_row = parent.tag == "tr" or bool(_ROW.search(parent.attrs.get("style", "")))
    beside = [in_row or _is_column(child) for child in children]
    if sum(beside) == 1 and len(children) > 1:
        # A lone column has the larger of its neighbours beside it.
        at = beside.index(True)
        beside[max((n for n in (at - 1, at + 1) if 0 <= n < len(beside)), key=sizes.__getitem__)] = True
    lines: list[list[int]] = []
    for at in range(len(children)):
        if at and beside[at] and beside[at - 1]:
            lines[-1].append(at)
        else:
            lines.append([at])
    boxes = []
    top, scale = box.top, (box.bottom - box.top) / sum(sizes)
    for line in lines:
        bottom, width = top + scale * sum(sizes[at] for at in line), (box.right - box.left) / len(line)
        for column, at in enumerate(line):
            left = box.left + column * width
            boxes.append(read_box(children[at]) or Box(left, top, left + width, bottom))
        top = bottom
    return boxes


def _is_column(node: Node) -> bool:
    names = (*node.classes, node.attrs.get("id", ""))
    return (
        node.tag == "aside"
        or any(map(_COLUMN.search, names))
        or bool(_FLOATS.search(node.attrs.get("style", "")))
    )
