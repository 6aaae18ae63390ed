"""Joining the columns that hold one field in records that are marked up differently."""

import dataclasses
from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations

from xqmid.mine.fields.columns import Column
from xqmid.mine.fields.cuts import apply_cut
from xqmid.mine.fields.selection import Candidates
from xqmid.pattern import Field
from xqmid.values.shapes import classify

#: The roles whose values may stand side by side in one record.
_SERIES = frozenset(
    ("tags", "features", "badge", "category", "genre", "cast", "text", "description", "author")
)
#: Two columns have one role if both have it with this probability.
_SHARED = 0.15
_SURELY_ITS_OWN = 0.85
_NEARLY_ALL = 0.85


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
        if main in kept and other in kept and (joined := _join(main, other, candidates)):
            main.field, main.is_joined = joined, True
            kept.remove(other)
    return kept


def shared_cut(one: Reading, other: Reading) -> str | None:
    """A cut that gives the values of both; None if neither's does."""
    for own, theirs in ((one.field, other.field), (other.field, one.field)):
        is_harmless = not theirs.cut and all(
            apply_cut(own.cut, text) == text for text in theirs.evidence.texts
        )
        if own.cut == theirs.cut or is_harmless:
            return own.cut
    return None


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
    joined = replace(one, repeated=one.repeated or two.repeated, linked=one.linked or two.linked)
    is_series = role in _SERIES and joined.repeated and one.cut == two.cut and not main.column.cut
    if not any(first and second for first, second in rows):
        has_other_role = any(each > 0.5 for name, each in other.roles.items() if name != role)
        is_stray = is_alike and len(other.column.records) < 3 and not has_other_role
        if (agree or is_stray) and (cut := shared_cut(main, other)) is not None:
            values = [first or second for first, second in rows]
            return with_values(replace(joined, cut=cut), f"({one.select}, {two.select})", values)
    elif is_alike and is_series and candidates.text.paths[leaves[0]] == candidates.text.paths[leaves[1]]:
        is_later = main.column.cells[0].spans > other.column.cells[0].spans
        values = [second + first if is_later else first + second for first, second in rows]
        return with_values(joined, f"({one.select} | {two.select})", values)
    return None


def with_values(field: Field, select: str, values: list[tuple[str, ...]]) -> Field:
    return replace(field, select=select, evidence=replace(field.evidence, values=tuple(values)))


def drop_copies(readings: list[Reading]) -> list[Reading]:
    """The readings, less those that repeat another's words, as tooltips and avatars' initials do."""
    kept: list[Reading] = []
    for reading in sorted(readings, key=_measure_originality, reverse=True):
        if not any(_is_copy(reading, each) for each in kept):
            kept.append(reading)
    return [each for each in readings if each in kept]


def _measure_originality(reading: Reading) -> float:
    has_words = any(len(cell.text) > 2 for cell in reading.column.cells)
    return len(reading.column.records) * reading.column.probability * (1 if has_words else 0.01)


def _is_copy(copy: Reading, original: Reading) -> bool:
    one, two = copy.field, original.field
    rows = [
        (own, theirs) for own, theirs in zip(one.evidence.values, two.evidence.values, strict=True) if own
    ]
    pairs = {(" ".join(own), " ".join(theirs)) for own, theirs in rows}
    if len(pairs) < 2 or not all(theirs for _, theirs in pairs):
        return False
    if classify(rows[0][0][0]) in ("number", "date", "money"):
        # Two figures that are equal on this page may well differ on the next.
        is_own = one.label not in ("", two.label) or copy.column.probability > _SURELY_ITS_OWN
        return not is_own and all(own == theirs for own, theirs in pairs)
    initials = [own for own, theirs in pairs if len(own) < 3 <= len(theirs) and own[0] == theirs[0].upper()]
    if len(initials) >= _NEARLY_ALL * len(pairs):
        return True
    frames = Counter(
        own.replace(theirs, "", 1) if len(theirs) > 2 and theirs in own else None for own, theirs in pairs
    )
    frame = frames.most_common(1)[0][0]
    is_unlabelled = one.label in ("", two.label) or len(rows[0][0][0]) > 15
    return is_unlabelled and frame is not None and frames[frame] >= _NEARLY_ALL * len(pairs)
