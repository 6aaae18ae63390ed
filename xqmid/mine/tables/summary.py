"""A table in a few words, for a person choosing among those of a page."""

from typing import NamedTuple

from xqmid.mine.tables.sample import sample_of, written
from xqmid.mine.tables.table import Table


class Summary(NamedTuple):
    """What `xqmid tables` lists."""

    table: int
    verdict: str
    probability: str
    rows: int
    head_rows: int
    head_cols: int
    #: The column heads, or else the row heads, or else the first row.
    starts: str


def summary(table: Table) -> Summary:
    sample = sample_of(table.node)
    lines = [row for row, at in zip(sample.rows, sample.row_places, strict=True) if at < table.head_rows]
    lines = [line for line in lines if len(written(line)) > 1][-1:]
    lines += sample.columns[: table.head_cols > 0] + sample.rows[:1]
    starts = " | ".join(look.text for line in lines[:1] for look in written(line))
    verdict = ("data" if table.meaningful else "layout") + ("" if table.shown else ", hidden")
    sizes = (sample.row_count, table.head_rows, table.head_cols)
    return Summary(table.index, verdict, f"{table.probability:.2f}", *sizes, starts)
