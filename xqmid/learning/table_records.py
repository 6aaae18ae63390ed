"""The records of a page's tables, each by a rule made for the occasion."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lxml import etree

from xqmid.errors import LearnError
from xqmid.learning.pipeline import described
from xqmid.mine.tables import Kind, Table, table_pattern, tables_and_grids, with_totals
from xqmid.mine.tables.table import head_table
from xqmid.page import Page
from xqmid.rule import Result, Rule

#: Of more tables than this, each is read apart from its page, so that the time grows only with their number.
_FEW = 20


def find_main_table(page: Page) -> int:
    """The number of the data table with the most words. Raises `LearnError` if no table holds data."""
    found = [table for table in tables_and_grids(page) if table.meaningful]
    if not found:
        raise LearnError(f"{page.name} has no table of data; xqmid tables lists them, and --table picks one")
    return max(found, key=lambda table: len("".join(table.node.element.itertext()).split())).index


def extract_tables(
    page: Page, tables: Sequence[Table], kind: Kind | None = None, *, totals: bool = False
) -> Iterator[Result]:
    """One result for each table. Where there are several, each record bears its table's number."""
    nodes = {node.element: node for node in page.body.walk()} if len(tables) > _FEW else {}
    for table in tables:
        own, copy = (
            _set_apart(page, replace(table, node=nodes[table.node.element])) if nodes else (page, table)
        )
        pattern = described(table_pattern(own, copy, kind), [own])
        if len(tables) > 1:
            # With the number on its page, like tables share one compiled rule.
            number = "ancestor::h:body/@id" if nodes else f'"{table.index}"'
            pattern = replace(pattern, marks=(("table", number), *pattern.marks))
        yield Rule.from_pattern(with_totals(pattern) if totals else pattern).run(own)


def _set_apart(page: Page, table: Table) -> tuple[Page, Table]:
    """A page that holds only the table, after that of its heads if it has one; and the table on that page."""
    nodes = filter(None, (head_table(table), table.node))
    markup = "".join(etree.tostring(node.element, encoding="unicode", with_tail=False) for node in nodes)
    start = page.xhtml[: page.xhtml.index(">") + 1]
    own = replace(page, data=f"{start}<body id='{table.index}'>{markup}</body></html>".encode())
    vars(own)["language"] = page.language
    return own, replace(table, node=own.body.elements[-1])
