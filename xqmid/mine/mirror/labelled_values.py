"""What a label introduces on one page. Each function here must agree with its namesake in `detail.xq`."""

import re
from collections.abc import Iterator
from itertools import dropwhile, islice, takewhile

from xqmid.mine.detail.field_candidate import Occurrence
from xqmid.mine.detail.page_text import Leaf, PageText
from xqmid.page.outline import BLOCKS, Node, squeeze, visible_text

Run = list[Node | Leaf]

_HEAD = re.compile(" ?[:：].*")
_UP_TO_COLON = re.compile("^[^:：]+[:：]?")
_ENDS_LABEL = re.compile("[^ :：] ?[:：]$")
_EDGES = re.compile("^[ :：|·•,;]+|[ |·•,;/]+$")
_MARKS = r"[ :：|·•,;/／、&.…»›>+()\[\]\-]*"
_MORE = "(see|view|show|read) (all|more|full).*|((and )?[0-9]+ )?more( credits?)?|더보기|更多"
_FILLER = re.compile(rf"{_MARKS}(and|edit|著|\(.*\)|{_MORE})?{_MARKS}", re.IGNORECASE)
#: A run of more siblings than this is running text, or a list of records.
_LONGEST_RUN = 200


def head(text: str) -> str:
    """The text up to its first colon."""
    return _HEAD.sub("", text)


def introduced(layout: PageText, label: Node | Leaf) -> Run:
    """The next block after the label, or the rest of its line; nothing if another label comes first."""
    following = dropwhile(lambda each: not _says_something(layout, each), _following(layout, label))
    first = next(following, None)
    if first is None:
        return []
    in_label = isinstance(first, Leaf) and isinstance(label, Leaf) and first.number == label.number
    if not in_label and _is_label(layout, first, label):
        return []

    def continues(each: Node | Leaf) -> bool:
        if _tag(first) == "dd":
            return _tag(each) in ("", "dd")
        return not (_tag(first) in BLOCKS or _tag(each) in BLOCKS or _is_label(layout, each, label))

    run = [first, *islice(takewhile(continues, following), _LONGEST_RUN)]
    return run if len(run) <= _LONGEST_RUN else []


def below(cell: Node) -> Run:
    """The cell under a column's head; nothing if the two rows differ in length."""
    assert cell.parent is not None
    row = next((row for row in _rows_around(cell) if row.index > cell.index), None)
    if row is None or len(row.element) != len(cell.parent.element):
        return []
    under = row.element[cell.parent.element.index(cell.element)]
    return [each for each in row.elements if each.element is under]


def column(layout: PageText, cell: Node | None) -> tuple[Occurrence, ...]:
    """The values under a column's head, in the rows that are as long as its own."""
    if cell is None or cell.parent is None:
        return ()
    width, place = len(cell.parent.element), cell.parent.element.index(cell.element)
    rows = (row for row in _rows_around(cell) if row.index > cell.index and len(row.element) == width)
    cells = (each for row in rows for each in row.elements if each.element is row.element[place])
    return tuple(Occurrence(text, each, layout.spans[each]) for each in cells if (text := layout.text(each)))


def first_rows(cell: Node) -> list[Node]:
    """Up to three rows from the top of the table that the cell is in."""
    return list(islice(_rows_around(cell), 3))


def _rows_around(cell: Node) -> Iterator[Node]:
    table = next((node for node in cell.ancestors() if node.tag == "table"), cell)
    rows = (row for section in table.elements for row in section.children if isinstance(row, Node))
    return (row for row in rows if row.tag == "tr")


def leaves(layout: PageText, run: Run) -> list[Leaf]:
    """The texts of a run that are not blank."""
    found = (layout.within(each) if isinstance(each, Node) else [each] for each in run)
    return [leaf for each in found for leaf in each if leaf.text.strip()]


def line(layout: PageText, run: Run) -> tuple[Occurrence, ...]:
    """The run as one value, or as none if it is blank."""
    texts = leaves(layout, run)
    if not texts:
        return ()
    whole = Node("line", None, layout.body.element, -1)
    whole.children = [each if isinstance(each, Node) else each.text for each in run]
    text = _EDGES.sub("", visible_text(whole))
    return (Occurrence(text, texts[0].parent, (texts[0].number, texts[-1].number + 1)),) if text else ()


def items(layout: PageText, run: Run) -> list[Leaf]:
    """The run as a list of values: each text but separators, remarks in brackets and links to more."""
    return [leaf for leaf in leaves(layout, run) if not _FILLER.fullmatch(squeeze(leaf.text))]


def _following(layout: PageText, label: Node | Leaf) -> Iterator[Node | Leaf]:
    """The label's later siblings. Texts keep their white space, and the label's own starts at its colon."""
    parent = label.parent
    assert parent is not None
    start = label.place if isinstance(label, Leaf) else layout.places[label]
    number = label.number + 1 if isinstance(label, Leaf) else layout.spans[label][1]
    if isinstance(label, Leaf):
        yield Leaf(parent, start, label.number, _UP_TO_COLON.sub("", str(parent.children[start])))
    for place in range(start + 1, len(parent.children)):
        child = parent.children[place]
        if isinstance(child, Node):
            number = layout.spans[child][1]
            yield child
        else:
            yield Leaf(parent, place, number, child if squeeze(child) else " ")
            number += bool(squeeze(child))


def _tag(each: Node | Leaf) -> str:
    return each.tag if isinstance(each, Node) else ""


def _says_something(layout: PageText, each: Node | Leaf) -> bool:
    return any(squeeze(leaf.text).strip(" :：") for leaf in leaves(layout, [each]))


def _is_label(layout: PageText, each: Node | Leaf, label: Node | Leaf) -> bool:
    opening = leaves(layout, [each])[:1]
    if _tag(each) in ("th", "dt") or (opening and _ENDS_LABEL.search(squeeze(opening[0].text))):
        return True
    if not (isinstance(each, Node) and isinstance(label, Node) and _look(each) == _look(label)):
        return False
    # Its partner follows it at once, or ends the row after cells that only make room.
    return (label.element.getnext() is each.element) + (each.element.getnext() is None) + (
        each.tag == "td"
    ) < 2


def _look(node: Node) -> tuple[object, ...]:
    return node.tag, node.attrs.get("class", ""), node.element[0].tag if len(node.element) else ""
