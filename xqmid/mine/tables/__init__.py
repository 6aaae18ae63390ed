"""Tables: which hold data, where their heads are, and the records they make."""

from typing import TYPE_CHECKING

from xqmid.lazy import import_on_use
from xqmid.mine.tables.table import Table, judge_table, table_at, tables, tables_and_grids

if TYPE_CHECKING:
    from xqmid.mine.tables.kinds import Kind
    from xqmid.mine.tables.regions import pattern_of_rows
    from xqmid.mine.tables.table_patterns import Reading, read_table, table_pattern, with_totals

__all__ = [
    "Kind",
    "Reading",
    "Table",
    "judge_table",
    "pattern_of_rows",
    "read_table",
    "table_at",
    "table_pattern",
    "tables",
    "tables_and_grids",
    "with_totals",
]

#: A verdict needs none of these, so they are imported when first used.
_HOMES = {
    "Kind": "kinds",
    "Reading": "table_patterns",
    "pattern_of_rows": "regions",
    "read_table": "table_patterns",
    "table_pattern": "table_patterns",
    "with_totals": "table_patterns",
}
__getattr__ = import_on_use(__name__, {name: f"{__name__}.{home}" for name, home in _HOMES.items()})
