"""Siblings that only their order tells apart, selected so that a missing one never shifts the others."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from xqmid.mine.fields.clues import is_kind
from xqmid.mine.fields.reader import Reader
from xqmid.mine.fields.shares import Share
from xqmid.mine.fields.slots import Rows, flat
from xqmid.mine.selectors import Test, has_below
from xqmid.page import Node, visible_text
from xqmid.values.shapes import KINDS, has_digit, kind_of

#: Parents have "the same" number of children when this share of them does.
STEADY = 0.85
_WIDEST = 8


def by_position(base: str, rows: Rows, usual: int, reader: Reader) -> list[Share]:
    """A share for each position among the children that `base` selects. Most parents have `usual`."""
    full = [row for row in rows if len(row) == usual > 0]
    columns = [list(column) for column in zip(*full, strict=True)]
    # Cells keep their place when empty, and the content of wrappers is told apart further down.
    if (
        not full
        or full[0][0].tag in ("td", "th")
        or usual > _WIDEST
        or not all(0 < reader.pieces(node) <= 3 for node in full[0])
    ):
        width = max(map(len, rows))
        return [
            Share(f"{base}[{at + 1}]", [row[at : at + 1] for row in rows], counted=True)
            for at in range(width)
        ]
    signs = {at: sign for at in range(usual) if (sign := _sign(at, columns))}
    others = [at for at in range(usual) if at not in signs]
    # What opens a record is its headline, which no record lacks.
    opens = not reader.leads(full[0][0])[0] and not reader.is_within(full[0][0].parent or full[0][0])
    rest = base + "".join(f"[{(~sign).xpath}]" for sign in signs.values())
    shares = []
    for at in range(usual):
        if at in signs:
            otherwise = f"{base}[{signs[at].xpath}]"
            found = [
                row[at : at + 1] if len(row) == usual else list(filter(signs[at].holds, row))[:1]
                for row in rows
            ]
        elif at == 0 and opens:
            shares.append(Share(f"{base}[1]", [row[:1] for row in rows], counted=True))
            continue
        else:
            rank = others.index(at)
            otherwise = f"{rest}[last() = {len(others)}][{rank + 1}]"
            found = [
                row[at : at + 1] if len(row) == usual else _ranked(row, signs, rank, len(others))
                for row in rows
            ]
        select = (
            f"(if (count({base}) = {usual}) then {base}[{at + 1}] else {otherwise})" if signs else otherwise
        )
        shares.append(Share(select, found, counted=True))
    skip = "[position() > 1]" if opens and 0 in others else ""
    if len(others) > bool(skip):
        shares[-1].unplaced = f".[count({base}) != {usual}]/{rest}[last() != {len(others)}]{skip}"
    return shares


def _ranked(row: list[Node], signs: dict[int, Test], rank: int, count: int) -> list[Node]:
    rest = [node for node in row if not any(sign.holds(node) for sign in signs.values())]
    return rest[rank : rank + 1] if len(rest) == count else []


def _sign(at: int, columns: list[list[Node]]) -> Test | None:
    """A test that all the nodes at one position pass, and none at another."""
    others = [node for number, column in enumerate(columns) if number != at for node in column]
    return next(
        (
            test
            for test in _signs(columns[at], others)
            if all(map(test.holds, columns[at])) and not any(map(test.holds, others))
        ),
        None,
    )


def _signs(own: list[Node], others: list[Node]) -> Iterator[Test]:
    if (kind := kind_of(visible_text(own[0]))) in KINDS:
        yield is_kind(kind)
    yield from (has_below(child.tag) for child in own[0].elements if child.tag != "br")
    shortest, longest = (
        min(len(visible_text(node)) for node in own),
        max(len(visible_text(node)) for node in others),
    )
    if shortest > 1.5 * longest:
        bound = (shortest + longest) // 2
        yield Test(f"string-length(local:text(.)) > {bound}", lambda node: len(visible_text(node)) > bound)


def odd_end(rows: Rows) -> int | None:
    """0 or -1, where the first or the last of a varying number of children is plainly unlike the others."""
    for end, others in ((0, slice(1, None)), (-1, slice(-1))):
        if _unlike([row[end] for row in rows if row], flat([row[others] for row in rows])):
            return end
    return None


def _unlike(these: list[Node], those: list[Node]) -> bool:
    def look(node: Node) -> tuple[object, ...]:
        text = visible_text(node)
        children = [(child.tag, child.classes[:1]) for child in node.elements[:2]]
        return kind_of(text), bool(text), bool(has_digit(text)), text[:1].isdigit(), *children

    usual, count = Counter(map(look, these)).most_common(1)[0]
    if count >= STEADY * len(these) and sum(look(node) == usual for node in those) <= (1 - STEADY) * len(
        those
    ):
        return True
    if these[0].tag in ("p", "run") or len(these) < 3:
        return False
    sizes = sorted(median([len(visible_text(node)) for node in nodes]) for nodes in (these, those))
    return sizes[1] > 2.5 * sizes[0] > 0
