"""What each row of a table is: head, title, record or total. It must agree with `rule/library/tables.xq`."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from lxml import etree

from xqmid.mine.mirror.grid import Line, cells_of, is_header, lay_out, rows_of, slot, spans
from xqmid.mine.mirror.runs import holder
from xqmid.mine.tables.heads import has_head_word
from xqmid.mine.tables.table import Table, head_table
from xqmid.page import XHTML, Node, visible_text
from xqmid.values.shapes import has_digit, kind_of

#: Arrows, marks of footnotes, the names of icons, words that offer sorting, and a closing colon.
_NOT_HEAD = re.compile(
    r"[↑↓↕⇅⇵⬆⬇⬍⇧⇩▲△▴▵▼▽▾▿\ufe0e\ufe0f]|\[([0-9]+|[a-c]|note [0-9]+|edit)\]"
    r"|arrow_(up|down)ward|arrow_drop_(up|down)|unfold_more|swap_vert|^(click to )?(sort|order) by:? "
    r"|[ :,(]*((click|activate) to )?sort(ed)?( column)?( in)? (a|de)scending( order)?\)?"
    r"| \(?(click to )?sort by .*|(오름|내림)차순( ?정렬)?|[:：]$",
    re.IGNORECASE,
)
_TOTAL = re.compile(
    r"(((grand|sub)[ -]?)?total(s|e|es)?|sum|summe|gesamt|insgesamt|totaal|итого|всего"
    r"|[합총소] ?계|[合总小][計计])( ?[(\[].*[)\]])?[:：]?",
    re.IGNORECASE,
)
_WORDS = re.compile(r"\D*[^\W\d_]{2}\D*")
_TITLE_CLASS = re.compile("group|section|head|title|categ|divid|separ", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")
_WIDE_TOTAL = re.compile("^total | total:?$", re.IGNORECASE)
#: So many rows show which columns hold figures.
_SAMPLED = 12
_FILTERS = etree.XPath(
    ".//h:select | .//h:input[not(@type = 'checkbox' or @type = 'hidden')]", namespaces={"h": XHTML}
)
_PAGER = etree.XPath("*[@colspan > 1][.//h:a or .//h:button][not(.//h:sup)]", namespaces={"h": XHTML})


class Row(NamedTuple):
    node: Node
    line: Line


class Parts:
    """A whole table, laid out and sorted into its parts."""

    def __init__(self, table: Table) -> None:
        nodes = rows_of(table.node)
        self.table = table
        self.rows = _laid_out(nodes)
        #: "bold" or "plain" if sections have such titles in the first column, with nothing beside them.
        self.titles = "bold" if self._shorten_bold_titles() else "plain" * self._shorten_plain_titles()
        top = [at for at in range(table.head_rows) if any(map(visible_text, cells_of(nodes[at])))]
        top[1:] = [at for at in top[1:] if not _is_toolbar(self.rows[at])]
        one_column = all(len(row.line) < 2 for row in self.rows)
        headed = [at for at in top if one_column or not _is_title(self.rows[at].line)]
        #: The rows of column heads, without the titles above and below them.
        self.heads = [self.rows[at] for at in top if headed and headed[0] <= at <= headed[-1]]
        #: The table above, where that holds the heads and this one only the body.
        self.head_table = head_table(table)
        if self.head_table:
            self.heads = _laid_out(rows_of(self.head_table))
        #: Every row after those.
        self.below = self.rows[headed[-1] + 1 :] if headed else self.rows
        #: The rows of data, totals included.
        self.body: list[Row] = []
        self.repeats_heads = False
        #: Whether the heads are repeated with a section's title in place of the first, as "Group B".
        self.retitles_heads = False
        self._sort_rows()
        self._figures = self._find_figures()
        while self.heads and not self.head_table and self.body[2:] and self._continues_heads(self.body[0]):
            self.heads.append(self.body.pop(0))
            self.below = self.below[self.below.index(self.heads[-1]) + 1 :]
        #: A row amid the body with heads of its own, under which the first heads no longer hold.
        self.other_heads = next((row.node for row in self.body[1:-1] if self._is_other_head(row)), None)
        self.width = max((len(row.line) for row in self.heads + self.body), default=0)

    def _shorten_bold_titles(self) -> bool:
        def is_bold(row: Row) -> bool:
            return bool(row.line and row.line[0] and _stands_out(row.line[0]))

        def is_alone(row: Row) -> bool:
            return not any(cell and cell is not row.line[0] and visible_text(cell) for cell in row.line)

        below = self.rows[self.table.head_rows :]
        bold = [row for row in below if is_bold(row)]
        titles = [row for row in bold if is_alone(row)]
        # Where most rows start in bold, such a row is a record that lacks its values.
        if all(banner(row.line) for row in titles) or 2 * (len(bold) - len(titles)) >= len(below) - len(
            titles
        ):
            return False
        for row in self.rows:
            if is_bold(row) and is_alone(row):
                del row.line[1:]
        return True

    def _shorten_plain_titles(self) -> bool:
        """Lone first cells over full rows are titles if one opens the body, or their rows are built apart."""
        below = self.rows[self.table.head_rows :]
        counts = [(row, count) for row in below if (count := len(_written(row.line)))]
        lone = [count == 1 and row.line[0] in _written(row.line) for row, count in counts]
        full = [count for (_, count), is_lone in zip(counts, lone, strict=True) if not is_lone]
        titles = [row for (row, _), is_lone in zip(counts, lone, strict=True) if is_lone]
        if not (self.table.head_rows and 0 < len(titles) < len(full) and not lone[-1] and min(full) > 1):
            return False
        looks = {_look(row) for (row, _), is_lone in zip(counts, lone, strict=True) if not is_lone}
        stand_apart = min(full) > 2 and looks.isdisjoint(map(_look, titles))
        if all(banner(row.line) for row in titles) or not (stand_apart or (lone[0] and titles[1:])):
            return False
        for row in self.rows:
            if (cell := slot(row.line, 0)) and _written(row.line) == [cell]:
                title = holder(cell, cell.children)
                title.tag = "th"
                row.line[:] = [title]
        return True

    def _find_figures(self) -> list[int]:
        """The columns in which nearly all the first rows have a number, an amount or a date."""
        rows = self.body[1:_SAMPLED]
        counts = Counter(
            at
            for row in rows
            for at, cell in enumerate(row.line)
            if cell and kind_of(visible_text(cell)) != "text"
        )
        return [at for at, count in counts.items() if count >= 0.8 * len(rows)]

    def _continues_heads(self, row: Row) -> bool:
        """Whether a row over columns of figures says more of them: their units, periods or lower heads."""
        texts = {at: text for at, cell in enumerate(row.line) if cell and (text := visible_text(cell))}
        over = {at: text for at, text in texts.items() if at in self._figures}
        if not over or len(self._figures) >= len(_written(self.body[1].line)):
            return False
        are_words = all(kind_of(text) == "text" and any(map(str.isalpha, text)) for text in over.values())
        tops = [slot(self.heads[-1].line, at) for at in over]
        divides_heads = (
            len(set(tops)) < len(tops) == len({(top, over[at]) for top, at in zip(tops, over, strict=True)})
        )
        if over == texts and 0 not in texts:
            return are_words or (divides_heads and all(map(_YEAR.fullmatch, over.values())))
        are_heads = all(text.startswith("(") or has_head_word(text) for text in texts.values())
        return are_words and (divides_heads or (len(over) > 1 and are_heads))

    def _sort_rows(self) -> None:
        wordings = {_wording(row.node) for row in self.heads}
        firsts = {wording[:1] for wording in wordings}
        for row in self.below:
            first = next(filter(None, map(head, cells_of(row.node))), "")
            if (first,) in firsts and _wording(row.node) in wordings:
                self.repeats_heads = True
            elif self._is_titled_head(row):
                self.retitles_heads = True
            elif (first or _has_picture(row.node)) and not (banner(row.line) or _is_toolbar(row)):
                self.body.append(row)

    def _is_titled_head(self, row: Row) -> bool:
        """Its cells must look like heads: the first row of a table of products repeats them too."""
        cells = cells_of(row.node)
        if not (self.heads and cells[2:] and _is_marked(cells[-1]) and _stands_out(cells[0])):
            return False
        rest = [head(cell) for cell in cells[1:]]
        return all(rest) and rest == [head(cell) for cell in cells_of(self.heads[-1].node)[1:]]

    def _is_other_head(self, row: Row) -> bool:
        """Header cells show it; or else, over columns of figures, bold type or words common in heads."""
        cells = cells_of(row.node)
        if not (self.heads and cells[1:]) or any(has_digit(visible_text(cell)) for cell in cells):
            return False
        words = [head(cell) for cell in cells]
        if not all(words) or not {head(cell) for cell in cells_of(self.heads[-1].node)}.isdisjoint(words):
            return False
        if all(cell.tag == "th" for cell in cells):
            return any(cell.tag == "td" for cell in cells_of(self.body[0].node))
        are_common = 2 * sum(map(has_head_word, words)) > len(words)
        return bool(self._figures) and (all(map(_is_marked, cells)) or are_common)

    def is_plain(self) -> bool:
        """Whether the few helpers of `rule/library/plain_table.xq` read the same rows and cells."""
        if len(self.heads) != 1 or self.head_table or self.titles or self.retitles_heads:
            return False
        top, body = self.heads[0], {row.node for row in self.body}
        if top.node.parent is self.table.node or len(set(top.line)) != self.width or self.width < 2:
            return False
        if any(
            row.node.tag != "tr" or any(spans(cell)[1] > 1 for cell in cells_of(row.node))
            for row in self.rows
        ):
            return False
        others = (
            row
            for row in self.below
            if row.node not in body and getattr(row.node.parent, "tag", "") != "thead"
        )
        return all(
            banner(row.line) or visible_text(row.node) in ("", visible_text(top.node)) for row in others
        )

    def with_head_titles(self) -> list[Row]:
        """All rows, with those of heads cut down to the title that opens them."""
        return [Row(row.node, row.line[:1]) if self._is_titled_head(row) else row for row in self.rows]

    def column_heads(self) -> list[str]:
        """For each column under the heads, its heads from the top down."""
        width = max((len(row.line) for row in self.heads), default=0)
        return [path(slot(row.line, column) for row in self.heads) for column in range(width)]

    def has_open_corner(self) -> bool:
        """Whether nothing names the row heads, or one cell names both directions, as "From / To" does."""
        corner = " ".join(self.column_heads()[: self.table.head_cols or 1]).strip()
        return not corner or "\\" in corner or " / " in corner

    def written_columns(self) -> list[int]:
        """The columns in which some text of the body starts."""
        return [
            column
            for column in range(self.width)
            if any((cell := starting(row.line, column)) and visible_text(cell) for row in self.body)
        ]


def _look(row: Row) -> tuple[object, ...]:
    """How a row is built, whatever its stripe."""
    classes = [name for name in row.node.classes if _TITLE_CLASS.search(name)]
    return len(row.line) > 1, bool(classes)


def _written(line: Line) -> list[Node]:
    return [cell for cell in dict.fromkeys(line) if cell and visible_text(cell)]


def _laid_out(nodes: list[Node]) -> list[Row]:
    return [Row(*each) for each in zip(nodes, lay_out(nodes), strict=True)]


def head(cell: Node) -> str:
    """A head's plain text, which stays the same however the table is sorted."""
    return " ".join(_NOT_HEAD.sub("", visible_text(cell)).split())


def distinct_heads(row: Node | list[Node]) -> list[str]:
    """The heads in a row or in some cells, each once."""
    return list(dict.fromkeys(filter(None, map(head, cells_of(row) if isinstance(row, Node) else row))))


def path(cells: Iterable[Node | None]) -> str:
    """Stacked heads as one text."""
    each_once = (cell for before, cell in pairwise([None, *cells]) if cell and cell is not before)
    return " ".join(filter(None, map(head, each_once)))


def keys(heads: list[str]) -> list[str]:
    """What the rule calls each head. Blank and equal ones are counted, as in `Score [1/2]`."""
    counts, seen = Counter(heads), Counter[str]()
    found = []
    for each in heads:
        seen[each] += 1
        found.append(each if each and counts[each] == 1 else f"{each} [{seen[each]}/{counts[each]}]")
    return found


def starting(line: Line, column: int) -> Node | None:
    """The cell in a column of the line, unless it reaches there from the left."""
    cell = slot(line, column)
    return None if column and cell is slot(line, column - 1) else cell


def banner(line: Line) -> Node | None:
    """The line's only text, if it is set across the table as a title or note is."""
    cells = [cell for cell in dict.fromkeys(line) if cell]
    if len(cells) == len(line) > 1:
        return None
    written = _written(line)
    if len(written) != 1:
        return None
    count = len(cells) + line.count(None)
    return (
        written[0]
        if spans(written[0])[0] >= max(2, count) or (count == 1 and _stands_out(cells[0]))
        else None
    )


def sections(rows: list[Row]) -> dict[Node, Node | None]:
    """Each row's section title. The table's foot belongs to no section, nor does a grand total."""
    totals = [at for at, row in enumerate(rows) if total_label(row)]
    grand = totals[-1:] if len(totals) == 1 or (totals and totals[-1] - totals[-2] == 1) else []
    titles, title = {}, None
    for at, row in enumerate(rows):
        title = banner(row.line) or title
        if at not in grand and getattr(row.node.parent, "tag", "") != "tfoot":
            titles[row.node] = title
    return titles


def total_label(row: Row) -> Node | None:
    """The cell in which a row says that it is a total."""
    first = next(filter(visible_text, cells_of(row.node)), None)
    return first if first and says_total(first) else None


def says_total(cell: Node) -> bool:
    """Whether a head stands for a total. "Total sales" does; "Total Recall" is a name."""
    text = visible_text(cell)
    return _is_surely_total(cell) or text.startswith("TOTAL ") or (text[:6] == "Total " and text[6].islower())


def sums_up(row: Row) -> bool:
    """Whether a row is a total, and so no record. "Total sales" is one only where no ordinary row follows."""
    if getattr(row.node.parent, "tag", "") == "tfoot":
        return True
    label = total_label(row)
    if not label or any(
        node.tag == "a" and getattr(node.parent, "tag", "") != "sup" for node in label.walk()
    ):
        return False
    after = _cell_texts(row.node.element.getnext())
    if len(after) < 2 or "total" in "".join(after).lower():
        return True
    # Amid other rows, one with words beside "Total" may be about the firm of that name.
    return _is_surely_total(label) and not any(map(_WORDS.fullmatch, _cell_texts(row.node.element)[1:]))


def _cell_texts(row: etree._Element | None) -> list[str]:
    cells = () if row is None else row
    return [text for cell in cells if (text := "".join(map(str, cell.itertext())).strip())]


def _is_surely_total(cell: Node) -> bool:
    text = visible_text(cell)
    return bool(_TOTAL.fullmatch(text) or (spans(cell)[0] > 1 and _WIDE_TOTAL.search(text)))


def _is_toolbar(row: Row) -> bool:
    """Whether the row holds filters in the table's head, or a pager or buttons in its foot."""
    group = getattr(row.node.parent, "tag", "")
    if group not in ("thead", "tfoot") or total_label(row):
        return False
    return bool(_FILTERS(row.node.element) or (group == "tfoot" and _PAGER(row.node.element)))


def _is_title(line: Line) -> bool:
    """A banner that starts further right may be the head of a group of columns."""
    return bool(line[0] and banner(line) is line[0]) or len(line) == 1


def _stands_out(cell: Node) -> bool:
    """Whether the cell is a header cell, ends in a colon, or is bold throughout."""
    return _is_marked(cell) or visible_text(cell).endswith(":")


def _is_marked(cell: Node) -> bool:
    if is_header(cell) or not len(cell.element):
        return is_header(cell)
    bold = (visible_text(node) for node in cell.walk() if node.tag in ("b", "strong"))
    return any(text and text == visible_text(cell) for text in bold)


def _has_picture(row: Node) -> bool:
    return any(node.tag == "img" and node.attrs.get("alt") for node in row.walk())


def _wording(row: Node) -> tuple[str, ...]:
    return tuple(filter(None, map(head, cells_of(row))))
