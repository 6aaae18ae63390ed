"""The records of a page's tables, each by a rule made for the occasion."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from xqmid.errors import LearnError
from xqmid.learning.pipeline import described
from xqmid.mine.tables import Kind, Table, table_pattern, tables_and_grids
from xqmid.page import Page
from xqmid.rule import Result, Rule


def find_main_table(page: Page) -> int:
    """The number of the data table with the most words. Raises `LearnError` if no table holds data."""
    found = [table for table in tables_and_grids(page) if table.meaningful]
    if not found:
        raise LearnError(f"{page.name} has no table of data; xqmid tables lists them, and --table picks one")
    return max(found, key=lambda table: len("".join(table.node.element.itertext()).split())).index


def table_results(page: Page, tables: Sequence[Table], kind: Kind | None = None) -> Iterator[Result]:
    """One result for each table. Where there are several, each record bears its table's number."""
    for table in tables:
        pattern = described(table_pattern(page, table, kind), [page])
        if len(tables) > 1:
            pattern = replace(pattern, marks=(("table", f'"{table.index}"'), *pattern.marks))
        yield Rule.from_pattern(pattern).run(page)
