"""Joining the columns that hold one field in records that are marked up differently."""

import dataclasses
from dataclasses import dataclass, replace
from itertools import combinations

from xqmid.mine.fields import steps
from xqmid.mine.fields.columns import Column
from xqmid.mine.fields.selection import Candidates
from xqmid.pattern import Field
from xqmid.values.shapes import classify

#: The roles whose values may stand side by side in one record.
_SERIES = frozenset(
    ("tags", "features", "badge", "category", "genre", "cast", "text", "description", "author")
)
#: Two columns have one role if both have it with this probability.
_SHARED = 0.15


@dataclass(eq=False)
class Reading:
    """A chosen column, as the field that it gives."""

    column: Column
    field: Field
    roles: dict[str, float] = dataclasses.field(default_factory=dict)
    #: Whether the field reads more than this column, so that it cannot be a part of a whole.
    is_joined: bool = False


def merge_variants(readings: list[Reading], candidates: Candidates) -> list[Reading]:
    """The readings, with those made one that are the same field in different records, or one series."""
    kept = list(readings)
    by_size = sorted(readings, key=lambda each: -len(each.column.records))
    for main, other in combinations(by_size, 2):
        are_free = main in kept and other in kept and main.field.cut == other.field.cut
        if are_free and (joined := _join(main, other, candidates)):
            main.field, main.is_joined = joined, True
            kept.remove(other)
    return kept


def _join(main: Reading, other: Reading, candidates: Candidates) -> Field | None:
    one, two = main.field, other.field
    if one.label != two.label or one.evidence.struck != two.evidence.struck:
        return None
    role = max(main.roles, key=main.roles.__getitem__, default="")
    agree = min(main.roles.get(role, 0), other.roles.get(role, 0)) >= _SHARED
    leaves = [candidates.text.leaves[each.column.cells[0].node] for each in (main, other)]
    is_alike = len({(leaf.tag, leaf.classes[:1]) for leaf in leaves}) == 1
    is_alike = is_alike and classify(one.evidence.texts[0]) == classify(two.evidence.texts[0])
    rows = list(zip(one.evidence.values, two.evidence.values, strict=True))
    if not any(first and second for first, second in rows):
        is_stray = len(other.column.records) < 3 and not any(
            each > 0.5 for name, each in other.roles.items() if name != role
        )
        if agree or (is_alike and is_stray):
            return _with_values(
                one, f"({one.select}, {two.select})", [first or second for first, second in rows], two
            )
    elif (
        is_alike
        and role in _SERIES
        and (one.repeated or two.repeated)
        and not one.cut
        and (
            leaves[0].parent is not None
            and candidates.text.paths[leaves[0]] == candidates.text.paths[leaves[1]]
        )
    ):
        is_later = main.column.cells[0].spans > other.column.cells[0].spans
        values = [second + first if is_later else first + second for first, second in rows]
        return _with_values(one, f"({one.select} | {two.select})", values, two)
    return None


def _with_values(one: Field, select: str, values: list[tuple[str, ...]], two: Field) -> Field:
    evidence = replace(one.evidence, values=tuple(values))
    return replace(
        one,
        select=select,
        repeated=one.repeated or two.repeated,
        linked=one.linked or two.linked,
        evidence=evidence,
    )


def settle_prices(readings: list[Reading]) -> None:
    """Makes `price` what a thing costs now, whether or not it is reduced."""
    by_role = {each.field.role: each for each in readings}
    price, former = by_role.get("price"), by_role.get("old-price")
    if not price:
        return
    nodes = [cell.node for cell in price.column.cells]
    is_plain = not any(
        steps.is_struck(each) for node in nodes for each in [*node.walk(), node.parent or node]
    )
    if (
        is_plain
        and not price.field.repeated
        and "local:" not in price.field.select
        and price.field.select != "."
    ):
        # A later page may show a former price in the same element.
        price.field = replace(price.field, select=f"local:unstruck({price.field.select})")
    if former and former.field.cut == price.field.cut:
        now, before = price.field, former.field
        rows = list(zip(now.evidence.values, before.evidence.values, strict=True))
        if any(old and not new for new, old in rows):
            price.field = _with_values(
                now, f"({now.select}, {before.select})", [new or old for new, old in rows], now
            )
            reduced = [old if new else () for new, old in rows]
            former.field = _with_values(before, f".[{now.select}] ! {before.select}", reduced, before)
