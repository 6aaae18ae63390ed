"""Columns whose values are not just their cells' text. It must agree with `rule/library/cells.xq`."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from itertools import islice, tee

from lxml import etree

from xqmid.mine.mirror.grid import Line, slot
from xqmid.mine.mirror.row_kinds import Parts, head
from xqmid.page import HIDDEN, XHTML, Node, visible_text
from xqmid.page.outline import local_name, squeeze
from xqmid.xquery import literal

_PREFIX = re.compile(r"[A-Z]{0,2}[$€£¥₩₹] ?\(?|\(")
_SUFFIX = re.compile(r"\) ?%?|% ?\)?")
_BRIEF = re.compile(r"\D{1,8}|\(\d\)")
_TICK = re.compile(r"(?<!\S)(?:fa|bi|mdi|icon|glyphicon)-(check|ok|tick|times|xmark|x|cross)(?![^\s-])")
_PARTS = etree.XPath(f".//*[not(ancestor-or-self::*[@{HIDDEN}])]")
_WORDLESS_PARTS = etree.XPath(f"{_PARTS.path}[not(normalize-space()) or local-name() = 'select']")
_FIGURE = re.compile(r"\W{0,2}\d[\d,. ]*%?")
_MOST_ICONS = 4
_NOTE_MARK = re.compile(r"\[[^\[\]]{1,20}\]")
#: Takes the marks of footnotes off the end of a text. Any text matches.
WITHOUT_NOTE_MARKS = r"^(.+?)(?: ?\[[^\[\]]{1,20}\])*$"


@dataclass(frozen=True)
class Column:
    """One field of a table's records, whichever way it runs on the page."""

    #: Gives the cell. Its context item is the record.
    select: str
    label: str
    #: The cell for each record.
    cells: list[Node | None]
    #: The field's name, where the table's layout gives it and no head does.
    name: str = ""


#: A field's values in each record.
Texts = tuple[tuple[str, ...], ...]


def read_texts(cells: list[Node | None]) -> Texts:
    return tuple((text,) if cell and (text := visible_text(cell)) else () for cell in cells)


def fill_in_words(column: Column) -> Column:
    """The column with words for its ticks, icons and boxes. Pictures that differ by row stay pictures."""
    silent = [cell for cell in column.cells if cell and len(cell.element) and not visible_text(cell)]
    words = {cell: word for cell in silent if (word := word_for(cell))}
    if not words:
        return column
    if not any(visible_text(cell) for cell in column.cells if cell):
        tags = {node.tag for cell in words for node in cell.walk()}
        are_pictures = "img" in tags and len(set(words.values())) > max(2, len(words) // 2)
        if are_pictures or not tags.isdisjoint(("a", "button")) or not column.label:
            return column
    cells = [_holding(cell, [words[cell]]) if cell in words else cell for cell in column.cells]
    return replace(column, select=f"local:filled({column.select})", cells=cells)


def find_icon_column(column: Column) -> Column | None:
    """A column for the few icons that qualify its figures, as arrows for "up" and "down" do."""
    written = [cell for cell in column.cells if cell and visible_text(cell)]
    if not all(_FIGURE.fullmatch(visible_text(cell)) for cell in written):
        return None
    words = {cell: word_for(cell) if len(cell.element) else "" for cell in written}
    if not 1 < len(set(words.values())) <= _MOST_ICONS:
        return None
    cells = [_holding(cell, [words[cell]]) if cell and words.get(cell) else None for cell in column.cells]
    return Column(f"({column.select})[local:text(.)] ! local:icon(.)", f"{column.label} icon".strip(), cells)


def stacked_figures(column: Column) -> Texts:
    """Each cell's figures, if some cell has several on lines of their own and none has anything else."""
    if not any(cell and len(cell.element) for cell in column.cells):
        return ()
    found = []
    for cell in column.cells:
        nodes = list(cell.walk()) if cell else []
        if any(node.tag not in ("p", "div", "br") for node in nodes[1:]):
            return ()
        figures = tuple(filter(None, map(squeeze, map(str, cell.element.itertext())))) if cell else ()
        if cell and (
            " ".join(figures) != visible_text(cell)
            or (figures[1:] and not all(map(_FIGURE.fullmatch, figures)))
        ):
            return ()
        found.append(figures)
    return tuple(found) if max(map(len, found)) > 1 else ()


def word_for(cell: Node) -> str:
    """What a cell says without text: the name of a picture or icon, or what a control shows."""
    parts = _WORDLESS_PARTS(cell.element) if visible_text(cell) else _PARTS(cell.element)
    return next((word for part in parts for word in map(squeeze, _words(part)) if word), "")


def _words(part: etree._Element) -> list[str]:
    tag, kind = local_name(str(part.tag)), part.get("type", "text")
    if tag == "select":
        options = list(part.iter(f"{{{XHTML}}}option"))
        return [
            each.text or "" for each in [each for each in options if "selected" in each.attrib] or options
        ][:1]
    if tag != "input":
        names = [part.get(name, "") for name in ("alt", "aria-label", "title")]
        return names + _TICK.findall(part.get("class", ""))
    if kind in ("checkbox", "radio"):
        return ["checked"] * ("checked" in part.attrib)
    return [part.get("value", "")] * (kind in ("text", "number", "date"))


def strip_labels(column: Column) -> Column:
    """The column less the copy of its head that opens each cell for narrow screens, if one does."""
    words, copies = column.label.lower(), set()
    for cell in column.cells:
        if cell and (text := visible_text(cell)):
            inner = islice(cell.walk(), 1, None) if words and text.lower().startswith(words) else ()
            copy = next((node for node in inner if head(node).lower() == words), None)
            if copy is None:
                return column
            copies.add(copy)
    bare = [cell and mute(cell, copies) for cell in column.cells]
    if not any(read_texts(bare)):
        return column
    return replace(column, select=f"local:unlabelled({column.select}, {literal(words)})", cells=bare)


def mute(node: Node, parts: Container[Node], parent: Node | None = None) -> Node:
    """A copy of the node in which these parts of it are empty."""
    copy = _holding(node, [])
    copy.parent, copy.end = parent or node.parent, node.end
    if node not in parts:
        copy.children = [each if isinstance(each, str) else mute(each, parts, copy) for each in node.children]
    return copy


def strip_note_marks(cells: list[Node | None]) -> list[Node | None] | None:
    """The cells less the raised "[1]" that ends some of them, if any does."""
    bare = [_without_note_marks(cell) if cell and len(cell.element) else cell for cell in cells]
    return None if bare == cells else bare


def _without_note_marks(cell: Node) -> Node:
    kept = cell.children[:]
    marked = False
    while kept:
        last = kept[-1]
        if isinstance(last, Node) and last.tag == "sup" and _NOTE_MARK.fullmatch(visible_text(last)):
            marked = True
        elif isinstance(last, Node) or squeeze(last):
            break
        kept.pop()
    return _holding(cell, kept) if marked and kept else cell


def affix_columns(parts: Parts) -> dict[int, int]:
    """Columns of currency signs or closing brackets, each with the column of its figures.

    Financial statements set these apart so that the digits line up. Such a column may also hold a
    unit or the mark of a note, unless it has a head of its own.
    """
    lines = [row.line for row in parts.body]
    found = {}
    for at in range(parts.width):
        for affix, beside in ((_PREFIX, at + 1), (_SUFFIX, at - 1)):
            if not 0 <= beside < parts.width:
                continue
            fits = _BRIEF if parts.heads and _under_one_head(parts, at, beside) else affix
            own = (cell for line in lines if (cell := slot(line, at)) and cell is not slot(line, beside))
            one, two = tee(filter(None, map(visible_text, own)))
            if all(map(fits.fullmatch, one)) and any(map(affix.fullmatch, two)):
                figures = (visible_text(cell) for line in lines if (cell := slot(line, beside)))
                if any(text[:1].isdigit() or text[1:2].isdigit() for text in figures):
                    found[at] = beside
    return found


def _under_one_head(parts: Parts, column: int, figures: int) -> bool:
    """Whether a column has no head but that of the figures beside it."""
    cells = ((slot(row.line, column), slot(row.line, figures)) for row in parts.heads)
    return all(own is theirs or not (own and visible_text(own)) for own, theirs in cells)


def read_figure(line: Line, column: int, sides: list[int]) -> Node | None:
    """The line's cell in a column, with the affixes beside it, and all that stands on these `sides`."""
    cell = slot(line, column)
    if cell is None:
        return None

    def beside(side: int, affix: re.Pattern[str]) -> str:
        other = slot(line, column + side) if column + side >= 0 else None
        text = visible_text(other) if other and other is not cell else ""
        return text if side in sides or affix.fullmatch(text) else ""

    before, own, after = beside(-1, _PREFIX), visible_text(cell), beside(1, _SUFFIX)
    if not (own or any(map(str.isalnum, before + after))):
        return None
    text = (
        before + " " * before[-1:].isalnum() + own + " " * (after[:1].isalnum() or after[:1] == "(") + after
    )
    return _holding(cell, [squeeze(text)])


def _holding(cell: Node, children: list[Node | str]) -> Node:
    """A node in the cell's place with other content."""
    node = Node(cell.tag, cell.parent, cell.element, cell.index)
    node.attrs, node.classes, node.children = cell.attrs, cell.classes, children
    return node
