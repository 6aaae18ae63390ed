"""Tables of a rule's or a view's fields, as lines for a person to read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size

if TYPE_CHECKING:
    from xqmid.database.views.supply import Supply
    from xqmid.learning.overview import FieldSummary

_LINE = 120
_SAMPLE = 40
#: A view of more sources than this counts them instead of giving each a column.
_MOST_SOURCES = 8


def tabulate_fields(fields: "Sequence[FieldSummary]", *, reasons: bool = False) -> list[str]:
    """Each field's name, role, type, fill and first values; with `reasons`, also why it has that name."""
    rows = [["field", "role", "type", "filled", *["named since"] * reasons, "values"]]
    for each in fields:
        kind = (each.type or "parts") + " repeated" * each.repeated
        values = " | ".join(_shorten(text, _SAMPLE) for text in each.samples)
        why = [_shorten(each.reason, _SAMPLE)] * reasons
        rows.append([each.path, each.role or "-", kind, f"{each.filled}/{each.records}", *why, values])
    return [_shorten(line, _LINE + _SAMPLE * reasons) for line in _align(rows)]


def tabulate_supplies(supplies: "Sequence[Supply]", sources: Sequence[str]) -> list[str]:
    """Each field of a view, with the name that it has in each source."""
    if len(sources) > _MOST_SOURCES:
        counted = (
            [each.name, each.type or "parts", f"{len(each.fields)}/{len(sources)}"] for each in supplies
        )
        return _align([["field", "type", "sources"], *counted])
    rows = (
        [each.name, each.type or "parts", *(each.fields.get(name, "-") for name in sources)]
        for each in supplies
    )
    return _align([["field", "type", *sources], *rows])


def _align(rows: list[list[str]]) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows]


def _shorten(text: str, width: int) -> str:
    text = "".join(each if each.isprintable() else " " for each in text)
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
