"""How the top left corner of a table looks: all that the verdict and the heads are judged by."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice

from lxml import etree

from xqmid.mine.mirror.grid import ROWS_SEARCHED, is_header, place, rows_of
from xqmid.page import HIDDEN, Node
from xqmid.page.outline import UNREAD, local_name

#: These bound the work on a table of any size.
SAMPLE_ROWS = 10
SAMPLE_COLUMNS = 8
_CELLS_SEARCHED = 32
_RUNS_READ = 16
_LETTERS_READ = 400

SHORT_TEXT = 25
LONG_TEXT = 80

_NUMBER = re.compile(r"[^\w]{0,4}\d[\d\s.,:/%()+*$€£-]*[^\W\d]{0,2}\W{0,2}")
_ADDRESS = re.compile(r"https?://|www\.|[\w.]+@\w")
_DIGIT = re.compile(r"\d")
_WORDY = re.compile(r"\w")
_DIGIT_RUN = re.compile(r"[-+−]?\d(?:[\d,. ]*\d)?")
_LETTER_RUN = re.compile(r"[^\W\d](?:[^\W\d]|[ .,'&-])*")
_BACKGROUND = re.compile(r"background(?:-color)?\s*:\s*([^;]+)")
_BOLD = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)")
_STRONG = frozenset(["b", "strong", "h1", "h2", "h3", "h4", "h5", "h6"])
_FONTS = frozenset(["font", "i", "em", "u", "small", "big", "span", "code", "tt"])
_CONTROLS = frozenset(("input", "button", "select", "textarea"))
_EMPTY = UNREAD | {"br", "img", "input"}
_BREAKS = frozenset(["br", "p", "li", "div", "tr"])

#: A piece of text, whether it is bold, whether it is a link, and its font.
_Run = tuple[str, bool, bool, str]
_NO_RUN: _Run = ("", False, False, "")
_SPACE: _Run = (" ", False, False, "")


class Content(IntEnum):
    """What a cell holds. From `NUMBER` up it has text."""

    NOTHING = 0
    IMAGE = 1
    CONTROL = 2
    MARK = 3
    NUMBER = 4
    CODE = 5
    WORDS = 6
    PROSE = 7


_WORDLESS = (Content.NOTHING, Content.IMAGE)


class Look:
    """What a reader takes in of one cell at a glance. These are the values of an empty one."""

    text = font = background = align = token = shape = ""
    bold = header = linked = image = control = digits = nests = nests_heads = False
    breaks = links = 0
    content = Content.NOTHING
    #: All by which it can differ from the cells of its line.
    traits = (content, shape, background, bold, font, token, align)

    def __init__(self, cell: Node | None = None, row: Node | None = None) -> None:
        if cell is not None and row is not None:
            self._read_style(cell, row)
            self._read_content(cell.element)
            self._classify()
            self.traits = (
                self.content,
                self.shape,
                self.background,
                self.bold,
                self.font,
                self.token,
                self.align,
            )

    def _read_style(self, cell: Node, row: Node) -> None:
        self.bold = self.header = is_header(cell)
        for attrs in (row.attrs, cell.attrs):
            if attrs:
                self.background = attrs.get("bgcolor", self.background).lower()
                self.align = attrs.get("align", self.align).lower()
                self.token += attrs.get("class", "")
                if style := attrs.get("style"):
                    self.bold |= bool(_BOLD.search(style))
                    if colour := _BACKGROUND.search(style):
                        self.background = colour[1]

    def _read_content(self, cell: etree._Element) -> None:
        if not len(cell):
            self.text = " ".join((cell.text or "")[:_LETTERS_READ].split())
            return
        runs: list[_Run] = []
        self._read_runs(cell, runs, self.bold, False, "")
        self.text = " ".join("".join([run[0] for run in runs]).split())
        letters = in_bold = in_links = 0
        for text, bold, linked, font in runs:
            if size := len(text.strip()):
                self.font = self.font if letters else font
                letters += size
                in_bold += size * bold
                in_links += size * linked
        self.bold = self.header or 2 * in_bold > letters
        # An address is there to be read, even if it is a link too.
        self.linked = 2 * in_links > letters and not _ADDRESS.match(self.text)

    def _read_runs(
        self, parent: etree._Element, runs: list[_Run], bold: bool, linked: bool, font: str
    ) -> None:
        text = parent.text
        runs.append((text[:_LETTERS_READ], bold, linked, font) if text else _NO_RUN)
        for child in parent:
            if len(runs) > _RUNS_READ:
                return
            tag, names = local_name(str(child.tag)), child.keys()
            if HIDDEN not in names and not (tag in _FONTS and not child.text and not len(child)):
                inner_font = font
                if tag in _FONTS:
                    get = child.get
                    inner_font += (
                        f"{tag}{get('color', '')}{get('size', '')}{get('class', '')}" if names else tag
                    )
                elif tag in _BREAKS:
                    self.breaks += 1
                    if "align" in names:
                        self.align = child.get("align", "").lower()
                    runs.append(_SPACE)
                elif tag == "img":
                    self.image = True
                elif tag == "table":
                    self.nests = True
                elif tag == "th":
                    self.nests_heads = True
                elif tag in _CONTROLS:
                    self.control = True
                if tag not in _EMPTY:
                    strong = bold or tag in _STRONG
                    strong = strong or ("style" in names and bool(_BOLD.search(child.get("style", ""))))
                    # A script may stand in for a link's address; an anchor with a name is only a place.
                    link = tag == "a" and ("href" in names or not ("name" in names or "id" in names))
                    self.links += link
                    self._read_runs(child, runs, strong, linked or link, inner_font)
            if (tail := child.tail) and not (tail.isspace() and runs[-1][0].isspace()):
                runs.append((tail[:_LETTERS_READ], bold, linked, font))

    def _classify(self) -> None:
        text = self.text
        if not text:
            self.content = Content.CONTROL if self.control else _WORDLESS[self.image]
            return
        self.digits = bool(_DIGIT.search(text))
        # A printed form rules a line where the answer goes.
        self.control |= "____" in text
        if len(text) > LONG_TEXT:
            self.content, self.shape = Content.PROSE, "a"
        elif not self.digits:
            self.content, self.shape = (Content.WORDS, "a") if _WORDY.search(text) else (Content.MARK, "-")
        elif len(text) > SHORT_TEXT:
            self.content, self.shape = Content.WORDS, "a"
        elif _DIGIT_RUN.fullmatch(text):
            self.content, self.shape = Content.NUMBER, "9"
        else:
            self.content = Content.NUMBER if _NUMBER.fullmatch(text) else Content.CODE
            self.shape = _LETTER_RUN.sub("a", _DIGIT_RUN.sub("9", text))


BLANK = Look()
Looks = Sequence[Look]


@dataclass(frozen=True)
class Sample:
    """A table's first rows and columns, less those that only make space."""

    table: Node
    row_count: int
    #: A rectangle. A cell that spans has the same look in each of its slots.
    rows: list[Looks]
    columns: list[Looks]
    #: For each row, the cells that start in it.
    starts: list[Looks]
    #: Where each row and column stands in the whole grid.
    row_places: list[int]
    column_places: list[int]
    #: How many of the rows are in a `<thead>`.
    thead: int


def sample_of(table: Node) -> Sample:
    """The table's sample."""
    every = rows_of(table)
    looks: dict[Node, Look] = {}
    kept, starts, places = [], [], []
    lefts = set()
    for top, placed in enumerate(place(islice(every, ROWS_SEARCHED), _CELLS_SEARCHED)):
        own, filled = [], 0
        for each in placed:
            if each.top == top and filled < SAMPLE_COLUMNS:
                look = looks[each.cell] = Look(each.cell, every[top])
                own.append(look)
                if look.content >= Content.CONTROL:
                    filled += 1
                    lefts.add(each.left)
        if filled:
            kept.append(placed)
            starts.append(own)
            places.append(top)
            if len(kept) == SAMPLE_ROWS:
                break
    columns = sorted(lefts)[:SAMPLE_COLUMNS]
    rows: list[Looks] = []
    for placed in kept:
        row = [BLANK] * len(columns)
        at = 0
        for each in placed:
            while at < len(columns) and columns[at] < each.right:
                if columns[at] >= each.left:
                    row[at] = looks.get(each.cell, BLANK)
                at += 1
        rows.append(row)
    thead = sum(getattr(every[top].parent, "tag", "") == "thead" for top in places)
    return Sample(
        table, len(every), rows, list(zip(*rows, strict=True)), list(starts), places, columns, thead
    )


def list_text_cells(line: Looks) -> list[Look]:
    """The line's cells that hold text, each once."""
    return [look for look in dict.fromkeys(line) if look.text]


def share(part: float, whole: float) -> float:
    """`part` of `whole`, and 0 of nothing."""
    return part / whole if whole else 0.0
