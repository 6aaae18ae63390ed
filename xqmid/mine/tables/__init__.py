"""Tables: which hold data, where their heads are, and the records they make."""

from xqmid.mine.tables.kinds import Kind
from xqmid.mine.tables.reading import Reading, read_table, table_pattern
from xqmid.mine.tables.regions import pattern_of_rows
from xqmid.mine.tables.table import Table, table_at, table_of, tables, tables_and_grids

__all__ = [
    "Kind",
    "Reading",
    "Table",
    "pattern_of_rows",
    "read_table",
    "table_at",
    "table_of",
    "table_pattern",
    "tables",
    "tables_and_grids",
]
