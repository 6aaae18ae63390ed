"""The expression by which a rule finds its table: by heads, then id, class and caption, and position last."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from xqmid.mine.mirror.grid import ROWS_SEARCHED, cells_of, rows_of, width_of
from xqmid.mine.mirror.row_kinds import head
from xqmid.mine.selectors import Test, has_attribute, has_class, is_generated, stable
from xqmid.page import Node, Page, visible_text
from xqmid.xquery import literal

_HEADINGS = ("h1", "h2", "h3", "h4")


class Likeness(NamedTuple):
    """A function of `rule/library/tables.xq` that narrows tables down, with its twin in Python."""

    #: The call, with `{}` for the tables.
    call: str
    #: How well a table fits; 0 where the function turns it away.
    fit: Callable[[Node], int]


def by_column_heads(heads: list[str], *, plain: bool = False) -> Likeness:
    """For a rule whose `$heads` stand in one row, of any table or of a `plain` one."""

    def fit(table: Node) -> int:
        return max((_hits(cells_of(row), heads) for row in rows_of(table)[:ROWS_SEARCHED]), default=0)

    return Likeness("local:headed({}, $heads)" if plain else "local:with-heads({}, $heads)", fit)


def by_row_heads(heads: list[str]) -> Likeness:
    """For a rule whose `$heads` each start a row."""
    return Likeness(
        "local:with-row-heads({}, $heads)", lambda table: _hits(first_cells(rows_of(table)), heads)
    )


def by_width(table: Node) -> Likeness:
    """For a table without heads, whose columns can only be counted."""
    width = width_of(table)
    return Likeness(f"local:with-width({{}}, {width})", lambda other: width_of(other) == width)


def first_cells(rows: list[Node]) -> list[Node]:
    """Each row's first cell with text."""
    firsts = (next(filter(visible_text, cells_of(row)), None) for row in rows)
    return [cell for cell in firsts if cell]


def locate(page: Page, table: Node, likeness: Likeness) -> tuple[str, str]:
    """The expression that gives the table alone, and a path to it by its markup, if that is telling."""
    role = table.attrs.get("role", "")
    path = "//h:table" if table.tag == "table" else f"//*[@role = {literal(role)}]"
    peers = [
        node
        for node in page.body.walk()
        if (node.tag == "table" if table.tag == "table" else node.attrs.get("role") == role)
    ]
    fits = {node: fit for node in peers if (fit := likeness.fit(node))}
    anchored = ""
    for test in _markup_tests(table):
        kept = {node: fit for node, fit in fits.items() if test.holds(node)}
        if test.xpath.startswith("@id") or len(kept) < len(fits):
            anchored = path = f"{path}[{test.xpath}]"
            fits = kept
            break
    found = likeness.call.format(path)
    rivals = [node for node in fits if fits[node] == fits[table]]
    if len(fits) > 1:
        titles = {
            node: visible_text(title) if title else "" for node, title in captions(page, set(fits)).items()
        }
        if titles[table] and len(set(titles.values())) > 1:
            found += f"[local:caption(.) = {literal(titles[table])}]"
            rivals = [node for node in rivals if titles[node] == titles[table]]
    if len(rivals) > 1:
        return (
            f"{found}[last() = {len(rivals)}][{rivals.index(table) + 1}] (: told apart by position :)",
            anchored,
        )
    return f"local:only({found})", anchored


def locate_all(page: Page, tables: list[Node], likeness: Likeness) -> str:
    """The expression that gives just these tables, however many a later page has; "" if there is none."""
    fitting = [node for node in page.body.walk() if node.tag == "table" and likeness.fit(node)]
    # Each is tested alone, so that one which lacks a column is not outdone by the others.
    test = likeness.call.format(".")
    if fitting == tables:
        return f"//h:table[{test}]"
    for markup in _markup_tests(tables[0]):
        if list(filter(markup.holds, fitting)) == tables:
            return f"//h:table[{markup.xpath}][{test}]"
    return ""


def _markup_tests(table: Node) -> Iterator[Test]:
    if (name := table.attrs.get("id")) and not is_generated(name):
        yield has_attribute("id", name)
    yield from map(has_class, stable(table.classes))


def captions(page: Page, tables: set[Node]) -> dict[Node, Node | None]:
    """Each table's caption, or else the heading before it."""
    found = {}
    heading = None
    for node in page.body.walk():
        if node in tables:
            found[node] = next((child for child in node.elements if child.tag == "caption"), heading)
        elif node.tag in _HEADINGS and tables.isdisjoint(node.walk()):
            heading = node
    return found


def _hits(cells: list[Node], heads: list[str]) -> int:
    count = len(set(map(head, cells)).intersection(heads))
    return count if 2 * count >= len(heads) else 0
