"""Changing a query's text while remembering where each part of the result came from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

from xqmid.engine.scanner import LINE_END, place


class Layer(IntEnum):
    """Of two edits to the same range, that of the higher layer is the outer one."""

    NAME = 0
    PREDICATE = 1
    SEQUENCE = 2
    INDEX = 3


class Copy(NamedTuple):
    """A range of the user's text, with the edits inside it. `plain` leaves out all but those of names."""

    start: int
    end: int
    #: An edit of exactly this range applies only if it is of a lower layer.
    below: Layer | None = None
    plain: bool = False


Pieces = list[str | Copy]


class Edit(NamedTuple):
    """Replaces a range. Edits may nest, but do not overlap otherwise."""

    start: int
    end: int
    layer: Layer
    pieces: Pieces


class _Run(NamedTuple):
    text: str
    #: The offset in the user's text that it was copied from, or else was written for.
    origin: int
    copied: bool


@dataclass(frozen=True, eq=False)
class Edited:
    """A new text, and the way back to the user's."""

    original: str
    text: str
    _starts: list[int]
    _runs: list[_Run]

    def quote(self, start: int, end: int) -> str:
        """The user's text that a range of `text` was made from."""
        runs = zip(self._starts, self._runs, strict=True)
        spans = [
            (run.origin + max(start - at, 0), run.origin + min(end - at, len(run.text)))
            for at, run in runs
            if run.copied and at < end and start < at + len(run.text)
        ]
        return self.original[min(spans)[0] : max(spans)[1]] if spans else ""

    def position(self, line: int, column: int) -> tuple[int, int]:
        """The user's line and column for those in `text`. Saxon's columns count UTF-16 units."""
        starts = [0, *(found.end() for found in LINE_END.finditer(self.text))]
        start = starts[min(max(line, 1), len(starts)) - 1]
        before = LINE_END.split(self.text[start:], 1)[0].encode("utf-16-le", "replace")[
            : 2 * max(column - 1, 0)
        ]
        at = start + len(before.decode("utf-16-le", "ignore"))
        index = bisect_right(self._starts, at) - 1
        run = self._runs[index]
        return place(self.original, run.origin + (at - self._starts[index] if run.copied else 0))


def apply(text: str, edits: list[Edit], parts: Pieces) -> Edited:
    """Joins `parts`, making `edits` in those that are copied from `text`."""
    ordered = sorted(edits, key=lambda edit: (edit.start, -edit.end, -edit.layer))
    starts = [edit.start for edit in ordered]

    def runs(pieces: Pieces, origin: int) -> Iterator[_Run]:
        for piece in pieces:
            if isinstance(piece, str):
                yield _Run(piece, origin, copied=False)
                continue
            at = piece.start
            for edit in ordered[bisect_left(starts, piece.start) : bisect_left(starts, piece.end)]:
                if edit.start >= at and _applies(edit, piece):
                    yield _Run(text[at : edit.start], at, copied=True)
                    yield from runs(edit.pieces, edit.start)
                    at = edit.end
            yield _Run(text[at : piece.end], at, copied=True)
            origin = piece.end

    found = [run for run in runs(parts, 0) if run.text]
    offsets = [0, *accumulate(len(run.text) for run in found[:-1])]
    return Edited(text, "".join(run.text for run in found), offsets, found)


def _applies(edit: Edit, copy: Copy) -> bool:
    if edit.end > copy.end or (copy.plain and edit.layer > Layer.NAME):
        return False
    return copy.below is None or edit.layer < copy.below or (edit.start, edit.end) != (copy.start, copy.end)
