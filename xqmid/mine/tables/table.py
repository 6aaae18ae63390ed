"""The verdict on a table, data or layout, and the size of its heads."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from math import exp
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from lxml import etree

from xqmid.errors import UsageError
from xqmid.fetch.loading import PageSource, as_page
from xqmid.mine.mirror.grid import cells_of, is_header, is_table, rows_of, spans, width_of
from xqmid.mine.tables import heads
from xqmid.mine.tables.layout_features import features, is_date_picker, is_month
from xqmid.mine.tables.lazy_outline import LazyNode
from xqmid.mine.tables.sample import Content, Sample, list_text_cells, sample_of
from xqmid.page import HIDDEN, XHTML, Node, Page, visible_text
from xqmid.page.outline import UNREAD

if TYPE_CHECKING:
    from xqmid.forest import Forest
    from xqmid.mine.tables.svm import Kernel

MODELS = Path(__file__).parent / "models"
#: With header cells over more rows than this, `role="presentation"` is not taken at its word.
_FEW_ROWS = 5
#: Below this probability only declared heads are looked for.
_HOPELESS = 0.005
#: A table of heads starts within so many elements of its body, and has at most so many rows.
_NEARBY = 400
_MOST_LEVELS = 3
#: With no head on top: a single row or column, or a few rows around tables within tables.
_PLAINLY_LAYOUT = etree.XPath(
    "not(h:tr or */h:tr[1]/h:th) and (not(*/h:tr/*[2] and (*/h:tr[2] or *[h:tr][2]))"
    " or (not(*/h:tr[6] or *[h:tr][2] or */h:tr/h:th) and descendant::h:table[descendant::h:table][1]))",
    namespaces={"h": XHTML},
)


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
        return not any(
            node.tag in UNREAD or HIDDEN in node.attrs for node in (self.node, *self.node.ancestors())
        )


class Models(NamedTuple):
    """Each gives a score for each row of features, above 0 for yes. The verdict's is the log odds."""

    verdict: Callable[[list[list[float]]], Any]
    head_rows: Callable[[list[list[float]]], Any]
    head_columns: Callable[[list[list[float]]], Any]


def tables(page: PageSource) -> list[Table]:
    """One for each `<table>`, hidden ones too, in document order."""
    return [judge_table(node, index) for index, node in enumerate(table_nodes(as_page(page)))]


def table_nodes(page: Page) -> list[Node]:
    """Every `<table>`. A hidden one is read as if it were shown."""
    return [LazyNode(element) for element in page.tree.iter(f"{{{XHTML}}}table")]


def tables_and_grids(page: Page) -> list[Table]:
    """The page's tables, then its ARIA grids, numbered on from them."""
    found = tables(page)
    with_roles = (LazyNode(element) for element in page.tree.iterfind(".//*[@role]"))
    grids = (node for node in with_roles if node.tag != "table" and is_table(node))
    return found + [judge_table(node, index) for index, node in enumerate(grids, len(found))]


def table_at(page: Page, index: int) -> Table:
    """The table or grid with this number. Raises `UsageError` if the page has none such."""
    found = tables_and_grids(page)
    if not 0 <= index < len(found):
        has = f"its tables are numbered 0 to {len(found) - 1}" if found else "it has no tables"
        raise UsageError(f"{page.name} has no table {index}: {has}; `xqmid tables --all` lists them")
    return found[index]


def judge_table(node: Node, index: int = -1) -> Table:
    """Judges one table or ARIA grid by its first rows and columns, in a time that hardly grows with it."""
    return judge(node, _SHIPPED, index)


def head_table(table: Table) -> Node | None:
    """The table just above this one that holds nothing but its heads, as over a body that scrolls."""
    if table.head_rows or table.node.tag != "table" or table.node.order is None:
        return None
    order, start = table.node.order, table.node.index
    above = next((node for node in order[max(0, start - _NEARBY) : start][::-1] if node.tag == "table"), None)
    if above is None or above.end > start or not 0 < len(rows := rows_of(above)) <= _MOST_LEVELS:
        return None
    if any(visible_text(node) for node in order[above.end : start] if node.end <= start):
        return None
    cells = cells_of(rows[0])
    named = [cell for row in rows for cell in cells_of(row) if visible_text(cell)]
    declared = all(map(is_header, named)) or getattr(rows[-1].parent, "tag", "") == "thead"
    if len(named) < 2 or not (declared or (len(rows) == 1 and _has_head_words(above))):
        return None
    width = sum(spans(cell)[0] for cell in cells)
    # A blank last head may only stand over the scroll bar.
    return above if cells and width_of(table.node) in (width, width - (not visible_text(cells[-1]))) else None


def _has_head_words(table: Node) -> bool:
    cells = list_text_cells(sample_of(table).rows[0])
    return heads.head_words(cells) >= 0.5 and all(
        look.content <= Content.WORDS and look.shape in "a-" for look in cells
    )


def judge(node: Node, models: Models, index: int = -1) -> Table:
    """The verdict and the heads, as these models see them."""
    if _is_plainly_layout(node):
        return Table(index, False, 0.0, 0, 0, node)
    sample = sample_of(node)
    probability = judge_by_markup(sample)
    if probability is None:
        probability = 1 / (1 + exp(-models.verdict([features(sample)])[0]))
    rows, columns = _heads(sample, models if is_grid(sample) and probability > _HOPELESS else None)
    rows, columns = (
        rows and sample.row_places[rows - 1] + 1,
        columns and sample.column_places[columns - 1] + 1,
    )
    return Table(index, probability >= 0.5, round(probability, 3), rows, columns, node)


def _is_plainly_layout(table: Node) -> bool:
    """Whether the markup alone gives the verdict, as it does for most layout tables."""
    return table.tag == "table" and bool(_PLAINLY_LAYOUT(table.element))


def is_grid(sample: Sample) -> bool:
    """Whether there is text in two rows and two columns, without which nothing relates to anything."""
    return len(sample.rows) > 1 and len(sample.columns) > 1


def judge_by_markup(sample: Sample) -> float | None:
    """The verdict where it takes no model: the paper's filter, and what the markup declares."""
    if not is_grid(sample) or is_date_picker(sample):
        return 0.0
    rows = heads.declared_rows(sample)
    if sample.table.attrs.get("role") in ("presentation", "none"):
        return None if rows and len(sample.rows) > _FEW_ROWS else 0.0
    values = [look for row in sample.starts[rows or 0 :] for look in row if look.content and not look.header]
    if rows is None:
        return 0.0 if any(look.nests_heads for look in values) else None
    if len(values) < 2 or is_month(sample) or any(look.nests for look in values):
        return None
    # Links under heads may be a menu, unless the heads are such as data has.
    links_count = rows > 0 and heads.head_words(list_text_cells(sample.rows[rows - 1])) >= 0.5
    plain = [look for look in values if look.text and not look.control and look.breaks < 3]
    return 1.0 if 2 * sum(links_count or not look.linked for look in plain) >= len(values) else None


def _heads(sample: Sample, models: Models | None) -> tuple[int, int]:
    """The size of the heads within the sample. Without models, only what the markup declares."""
    rows = heads.declared_rows(sample)
    if rows is None:
        rows = int(models.head_rows(heads.row_candidates(sample)).argmax()) if models else 0
        # "Revenue:" alone in its row titles the first section.
        rows -= rows > 1 and [look.text[-1] for look in list_text_cells(sample.rows[rows - 1])] == [":"]
    if rows == len(sample.rows):
        return rows, 0
    columns = heads.declared_columns(sample, rows)
    if columns is None:
        columns = int(models.head_columns([heads.column_features(sample, rows)])[0] > 0) if models else 0
    return rows, columns


def _shipped(name: str, rows: list[list[float]]) -> Any:
    return _model(name).predict(rows)


@cache
def _model(name: str) -> "Forest | Kernel":
    """Each model is loaded when a table first needs it. Most tables with header cells need one or none."""
    from xqmid.forest import Forest
    from xqmid.mine.tables.svm import Kernel

    return (Kernel if name == "head_columns" else Forest).load(MODELS / f"{name}.json")


_SHIPPED = Models(*(partial(_shipped, name) for name in Models._fields))
