"""The verdict on a table, data or layout, and the size of its heads."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from math import exp
from pathlib import Path
from typing import Any, NamedTuple

from xqmid.errors import UsageError
from xqmid.mine.tables import heads
from xqmid.mine.tables.features import features, is_date_picker
from xqmid.mine.tables.grid import TABLE_ROLES
from xqmid.mine.tables.sample import Sample, sample_of
from xqmid.page import XHTML, Node, Page
from xqmid.page.outline import outline

MODELS = Path(__file__).parent / "models"
#: With header cells over more rows than this, `role="presentation"` is not taken at its word.
_FEW_ROWS = 5


@dataclass(frozen=True)
class Table:
    """One `<table>` or ARIA grid."""

    #: Its number on the page, from 0. It is -1 for a table judged apart from its page.
    index: int
    #: Whether it holds data, rather than laying out the page.
    meaningful: bool
    #: How likely it is to hold data.
    probability: float
    #: The rows above the body, title rows included, and the columns left of it.
    head_rows: int
    head_cols: int
    node: Node = field(repr=False, compare=False)

    @property
    def shown(self) -> bool:
        """Whether a reader sees it."""
        *_, top = self.node, *self.node.ancestors()
        return top.tag in ("body", "html")


class Models(NamedTuple):
    """Each gives log odds for rows of features."""

    verdict: Callable[[list[list[float]]], Any]
    head_rows: Callable[[list[list[float]]], Any]
    head_columns: Callable[[list[list[float]]], Any]


def tables(page: Page) -> list[Table]:
    """One for each `<table>`, hidden ones too, in document order."""
    return [table_of(node, index) for index, node in enumerate(table_nodes(page))]


def table_nodes(page: Page) -> list[Node]:
    """Every `<table>`. A hidden one is outlined as if it were shown."""
    elements = list(page.tree.iter(f"{{{XHTML}}}table"))
    nodes = {node.element: node for node in page.body.walk() if node.tag == "table"} if elements else {}
    for element in elements:
        if element not in nodes:
            nodes |= {node.element: node for node in outline(element).walk() if node.tag == "table"}
    return [nodes[element] for element in elements]


def tables_and_grids(page: Page) -> list[Table]:
    """The page's tables, then its visible ARIA grids, numbered on from them."""
    found = tables(page)
    grids = (
        node for node in page.body.walk() if node.tag != "table" and node.attrs.get("role") in TABLE_ROLES
    )
    return found + [table_of(node, index) for index, node in enumerate(grids, len(found))]


def table_at(page: Page, index: int) -> Table:
    """The table or grid with this number. Raises `UsageError` if the page has none such."""
    found = tables_and_grids(page)
    if not 0 <= index < len(found):
        has = f"its tables are numbered 0 to {len(found) - 1}" if found else "it has no tables"
        raise UsageError(f"{page.name} has no table {index}: {has}; `xqmid tables --all` lists them")
    return found[index]


def table_of(node: Node, index: int = -1) -> Table:
    """Judges one table or ARIA grid by its first rows and columns, in a time that hardly grows with it."""
    return judge(sample_of(node), _shipped(), index)


def judge(sample: Sample, models: Models, index: int = -1) -> Table:
    """The verdict and the heads, as these models see them."""
    probability = settled(sample)
    if probability is None:
        probability = 1 / (1 + exp(-models.verdict([features(sample)])[0]))
    rows, columns = _heads(sample, models) if is_grid(sample) else (heads.declared_rows(sample) or 0, 0)
    rows, columns = (
        rows and sample.row_places[rows - 1] + 1,
        columns and sample.column_places[columns - 1] + 1,
    )
    return Table(index, probability >= 0.5, round(probability, 3), rows, columns, sample.table)


def is_grid(sample: Sample) -> bool:
    """Whether there is text in two rows and two columns, without which nothing relates to anything."""
    return len(sample.rows) > 1 and len(sample.columns) > 1


def settled(sample: Sample) -> float | None:
    """The verdict where it takes no model: the paper's filter, and what the markup declares."""
    if not is_grid(sample) or is_date_picker(sample):
        return 0.0
    headed = bool(heads.declared_rows(sample))
    if sample.table.attrs.get("role") in ("presentation", "none"):
        return None if headed and len(sample.rows) > _FEW_ROWS else 0.0
    return None


def _heads(sample: Sample, models: Models) -> tuple[int, int]:
    """The size of the heads within the sample."""
    rows = heads.declared_rows(sample)
    if rows is None:
        rows = int(models.head_rows(heads.row_candidates(sample)).argmax())
    if rows == len(sample.rows):
        return rows, 0
    columns = heads.declared_columns(sample, rows)
    if columns is None:
        columns = int(models.head_columns([heads.column_features(sample, rows)])[0] > 0)
    return rows, columns


@cache
def _shipped() -> Models:
    from xqmid.mine.forest import Forest

    return Models(*(Forest.load(MODELS / f"{name}.json").predict for name in Models._fields))
