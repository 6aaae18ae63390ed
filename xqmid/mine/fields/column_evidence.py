"""A column as a `Field`: its values in every record, its label, and what the markup says of it."""

import re
from collections import Counter
from collections.abc import Sequence

from xqmid.mine.fields import steps
from xqmid.mine.fields.columns import NUMBERED_TITLE, Cell, Column, first_cells
from xqmid.mine.fields.cuts import Cut, apply_cut, trim
from xqmid.mine.fields.line_parts import anchor_cut
from xqmid.mine.fields.markup import HEADINGS, link_of, names_of, own_elements, wrappers
from xqmid.mine.fields.predicates import icon_attributes
from xqmid.mine.fields.steps import Step
from xqmid.mine.fields.text_spans import TextSpans
from xqmid.mine.labels import bare_label, is_label, may_label
from xqmid.mine.mirror.runs import RUN, members
from xqmid.mine.sampling import spread
from xqmid.page import Node, visible_text
from xqmid.page.outline import squeeze
from xqmid.pattern import Evidence, Field
from xqmid.roles.vocabulary import CLUTTER, match_values
from xqmid.values.shapes import COLONS, has_content

#: Words are the template's if this share of the values have them.
_MOST = 0.8
_LAST_WORDS = re.compile(r"(?:[^\W\d][^\d,|·•:()]*)[:：]?\s*$")
_FIGURE = re.compile(r"\(?\d[\d.,]*[kKM]?\)?")
_SIGN = re.compile(r"\W*([^\W\d]{2,}(?: [^\W\d]+)?)\W*")
_LAST_WORD = re.compile(r"[/#]([a-z]{4,20})$")
_FIRST_WORDS = re.compile(r"\s*[^\W\d][^\d,|·•:()]*")


def read_column(
    column: Column, text: TextSpans, contexts: Sequence[Node | None], path: list[Step], cut: Cut | None
) -> Field:
    """The field that `path` and `cut` give from each of `contexts`, which are records or wholes."""
    cells = spread(column.cells, 8)
    cell = cells[len(cells) // 2]
    chain, around = own_elements(cell.node, text), wrappers(cell.node, text)
    tags = [node.tag for node in chain] + [node.tag for node in around if node.tag in ("a", *HEADINGS)]
    is_first = cell.spans[0][0] == text.spans(text.records[cell.record])[0][0]
    is_numbered = is_first and bool(NUMBERED_TITLE.fullmatch(cell.text))
    is_title = not HEADINGS.isdisjoint(tags) or ("a" in tags and (len(cell.text) > 25 or is_numbered))
    cut = cut or trim([each.text for each in column.cells], labelled=not is_title)
    lines = [[*map(visible_text, steps.follow(path, each))] for each in contexts]
    expression = anchor_cut(cut.expression, [line for row in lines for line in row]) if cut else ""
    rows = [[apply_cut(expression, line) for line in row] for row in lines]
    values = [tuple(filter(None, row)) for row in rows]
    repeated = column.repeated or (
        not column.cut and "first" not in column.ways and any(row[1:] for row in values)
    )
    repeated = repeated and any(row[1:] for row in values)
    label, beside = _label(spread(first_cells(column.cells), 8), text, cut)
    evidence = Evidence(
        tuple(values if repeated else [row[:1] for row in values]),
        itemprop=next(filter(None, (node.attrs.get("itemprop") for node in chain + around[:1])), ""),
        classes=_common(
            [[name for node in own_elements(each.node, text) for name in names_of(node)] for each in cells]
        ),
        tags=tuple(tags),
        links=tuple(filter(None, (link_of(each.node) for each in cells[:5]))),
        beside=beside or _constant([_sign_words(each, text) for each in cells]),
        around=tuple(
            name
            for node in around
            if node not in chain and not text.is_record(node)
            for name in names_of(node)[:4]
        ),
        hints=_common([_hints(each, text) for each in cells]),
        struck=2 * sum(any(map(steps.is_struck, own_elements(each.node, text))) for each in cells)
        > len(cells),
        soundness=column.probability,
    )
    is_linked = not column.cut and any(_is_link_text(each.node) for each in column.cells)
    return Field(
        steps.join(path), cut=expression, repeated=repeated, linked=is_linked, label=label, evidence=evidence
    )


def _is_link_text(node: Node) -> bool:
    """Whether the node shows most of a link's text, or a link shows most of the node's."""
    outer = next((each for each in node.ancestors() if each.tag == "a"), None)
    link = outer or next((each for each in node.walk() if each.tag == "a"), None)
    if not (link and link_of(link)):
        return False
    own, linked = len(visible_text(node)), len(visible_text(link))
    return own == linked if outer else 2 * linked >= own


def _common(lists: list[list[str]]) -> tuple[str, ...]:
    counts = Counter(name for names in lists for name in dict.fromkeys(names))
    return tuple(name for name, count in counts.items() if 2 * count >= len(lists))


def _hints(cell: Cell, text: TextSpans) -> list[str]:
    """The words of tooltips and icons on and just before the value, and the names of its attributes."""
    chain = own_elements(cell.node, text)
    top = chain[-1]
    has_icon = any(any(icon_attributes(node)) for node in chain if node.tag != RUN)
    near = [*chain, *[top.parent] * bool(top.parent and text.pieces.get(top.parent, 9) < 3 and not has_icon)]
    found = []
    for node in filter(None, near):
        for name, value in node.attrs.items():
            if name in ("title", "aria-label"):
                found.append(" ".join(re.sub(r"[\d.,]+", " ", value.replace(cell.text, "")).split())[:60])
            elif name.startswith("data-") or name == "datetime":
                found.append(name.removeprefix("data-"))
        found += (
            [value[-40:] for name, value in icon_attributes(node) if name != "d"] if node.tag != RUN else []
        )
    before = _sibling(top, -1, empty=True)
    if isinstance(before, Node) and not visible_text(before):
        found += [*before.classes, before.attrs.get("alt", ""), before.attrs.get("title", "")]
    return list(filter(None, found))


def _sign_words(cell: Cell, text: TextSpans) -> str:
    """What a bare figure's tooltip, icon or link calls it."""
    chain = [node for node in own_elements(cell.node, text) if node.tag != RUN]
    for node in chain if _FIGURE.fullmatch(cell.text) else ():
        signs = [*node.attrs.items(), *icon_attributes(node)]
        for name, value in signs:
            if name in ("title", "aria-label", "alt") and (
                words := _SIGN.fullmatch(value.replace(cell.text, ""))
            ):
                return "" if CLUTTER in match_values(words[1]) else words[1]
            if name.endswith("href") and (words := _LAST_WORD.search(value)):
                return words[1]
    return ""


def _sibling(node: Node, direction: int, *, empty: bool = False) -> Node | str:
    """The nearest sibling on one side that has letters or digits; with `empty`, also an element without."""
    siblings = node.parent.children if node.parent else []
    ends = members(node)
    at = next(
        (at for at, each in enumerate(siblings) if ends and each is ends[0 if direction < 0 else -1]), None
    )
    for sibling in [] if at is None else siblings[:at][::-1] if direction < 0 else siblings[at + 1 :]:
        if has_content(_text(sibling)) or (empty and isinstance(sibling, Node) and sibling.tag != "br"):
            return sibling
    return ""


def _text(sibling: Node | str) -> str:
    return squeeze(sibling) if isinstance(sibling, str) else visible_text(sibling)


def _label(cells: list[Cell], text: TextSpans, cut: Cut | None) -> tuple[str, str]:
    """The column's label; and else, or also, the other constant words beside it."""
    sides = [_sides(cell, text, cut) for cell in cells]
    before, after = (_constant([side[at][0] for side in sides]) for at in (0, 1))
    label = cut.label if cut else ""
    if (
        before.endswith(label)
        and before
        and (before.endswith(COLONS) or all(side[0][1] for side in sides if side[0][0] == before))
    ):
        label = before
    elif not label and after and all(side[1][1] for side in sides if side[1][0] == after):
        label = after
    label = label or _column_head(cells[0].node, text)
    return bare_label(label), " ".join(
        filter(None, (bare_label(each) for each in (before, after) if each != label))
    )


def _constant(texts: list[str]) -> str:
    """The words that most of the texts are, in the singular or the plural, if they may be a label."""
    stems = [re.sub(r"s(?= ?[:：]?$)", "", each) for each in texts]
    stem, count = Counter(stems).most_common(1)[0]
    words = max((each for each, own in zip(texts, stems, strict=True) if own == stem), key=len)
    is_constant = count >= _MOST * len(texts) and (count > 1 or words.endswith(COLONS))
    return words if is_constant and may_label(words) else ""


def _sides(cell: Cell, text: TextSpans, cut: Cut | None) -> list[tuple[str, bool]]:
    """The words before and after a value, each with whether markup makes them its label."""
    whole = visible_text(cell.node)
    value = apply_cut(cut.expression, whole) if cut and cell.text == whole else cell.text
    start = cell.offset or max(whole.find(value), 0)
    rests = whole[:start], whole[start + len(value) :]
    words = _LAST_WORDS.search(rests[0][-40:]), _FIRST_WORDS.match(rests[1])
    top = own_elements(cell.node, text)[-1]
    sides = []
    for found, direction, rest in zip(words, (-1, 1), rests, strict=True):
        sibling = "" if has_content(rest) or text.is_record(top) else _sibling(top, direction)
        if direction > 0 and isinstance(sibling, Node) and sibling.tag != "dt" and is_label(sibling):
            # It is the next value's, unless nothing follows it.
            sibling = "" if _sibling(sibling, 1) else sibling
        own = found[0].strip() if found else "" if _is_control(sibling) else _text(sibling)
        sides.append((own, isinstance(sibling, Node) and not found and _names(sibling, top, direction, text)))
    return sides


def _is_control(sibling: Node | str) -> bool:
    """Whether a neighbour is a link or button such as "Share", which says nothing of the value."""
    is_pressed = isinstance(sibling, Node) and any(node.tag in ("a", "button") for node in sibling.walk())
    return is_pressed or CLUTTER in match_values(_text(sibling)[:40])


def _names(words: Node, value: Node, direction: int, text: TextSpans) -> bool:
    """Whether an element with constant words is the label of the value beside it."""
    if is_label(words):
        return direction < 0 or (words.tag == "dt" and _is_pair(words, text) and not _sibling(value, -1))
    return direction < 0 and _is_pair(words, text) and words.tag in ("b", "strong")


def _is_pair(node: Node, text: TextSpans) -> bool:
    parent = node.parent
    return bool(
        parent
        and not text.is_record(parent)
        and sum(bool(has_content(_text(each))) for each in parent.children) == 2
    )


def _column_head(node: Node, text: TextSpans) -> str:
    """The words over the value in a row of heads that precedes the records and is laid out like them."""
    *inner, record = [node, *wrappers(node, text)]
    if (
        not inner
        or record.tag in ("td", "th")
        or text.pieces[inner[-1]] > text.pieces[node]
        or inner[-1] not in record.elements
    ):
        return ""
    first = text.records[0]
    top = (
        first.parent
        if first.parent and first.parent.tag == "tbody" and first.parent.elements[0] is first
        else first
    )
    siblings = top.parent.elements if top.parent else []
    head = siblings[0] if top in siblings[1:] and not text.is_record(siblings[0]) else None
    head = head.elements[-1] if head and head.tag == "thead" and head.elements else head
    words = [visible_text(each) for each in head.elements] if head and head.tag == first.tag else []
    if len(words) != len(record.elements) or sum(map(may_label, words)) < max(2, len(words) - 2):
        return ""
    rows = [row.elements for row in first.parent.elements] if first.parent and first.tag == "tr" else []
    heads = ([*map(visible_text, row)] for row in rows if row[1:] and all(cell.tag == "th" for cell in row))
    if any(each != words for each in heads):
        return ""  # Some of the records stand under other heads.
    found = words[record.elements.index(inner[-1])]
    return found if may_label(found) else ""
