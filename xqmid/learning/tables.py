"""The records of a page's tables, each by a rule made for the occasion."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from xqmid.learning.pipeline import described
from xqmid.mine.tables import Kind, Table, table_pattern
from xqmid.page import Page
from xqmid.rule import Result, Rule


def table_results(page: Page, tables: Sequence[Table], kind: Kind | None = None) -> Iterator[Result]:
    """One result for each table. Where there are several, each record bears its table's number."""
    for table in tables:
        pattern = described(table_pattern(page, table, kind), [page])
        if len(tables) > 1:
            pattern = replace(pattern, marks=(("table", f'"{table.index}"'), *pattern.marks))
        yield Rule.from_pattern(pattern).run(page)
