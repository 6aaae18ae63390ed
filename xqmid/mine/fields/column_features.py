"""The figures by which a candidate column is judged to be exactly one field, or not."""

import re
from bisect import bisect_left
from collections import Counter
from functools import lru_cache
from itertools import pairwise
from math import log1p

import numpy as np
from numpy.typing import NDArray

from xqmid.mine.fields.columns import Cell, Column
from xqmid.mine.fields.cuts import find_entities, find_extents
from xqmid.mine.fields.markup import HEADINGS, names_of, own_elements, wrappers
from xqmid.mine.fields.predicates import COSTS, icon_attributes
from xqmid.mine.fields.steps import is_struck
from xqmid.mine.fields.text_spans import TextSpans
from xqmid.mine.labels import is_label, leading_label, may_label
from xqmid.mine.mirror.runs import RUN, members
from xqmid.page import Node, visible_text
from xqmid.page.outline import BLOCKS, squeeze
from xqmid.roles.vocabulary import CLUTTER, match_names, match_values
from xqmid.values.shapes import A_PRICE, COLONS, classify, has_content, is_dated, text_shape

Matrix = NDArray[np.float32]

_KINDS = ("money", "date", "number", "time", "percent", "quantity", "code", "text")
_WAYS = (*COSTS, "first", *(f"cut {kind}" for kind in "date time money quantity number labelled gap".split()))
_TAGS = ("a", "p", "li", "td", "span", "div", "time", "dd", RUN)
#: Words that join the values of a line, and are never one.
_JOINERS = frozenset("and at by from in on with am und von et par por".split())
_NUMBERS = re.compile(r"\d[\d.,:/-]*")
_SEPARATORS = re.compile(r"[|·•»]| [–—/-] ")

TEXT_FEATURES = (
    *("length", "words", "digit_share", "numbers", "prices", "dated", "separators", "commas", "labelled"),
    *(
        "colons",
        "ends_in_colon",
        "opens_with_mark",
        "ends_with_mark",
        "opens_lower",
        "unbalanced",
        "wordless",
    ),
    *(
        "caption_words",
        "role_words",
        "entities",
        "entity_kinds",
        "is_role_name",
        *(f"is_{kind}" for kind in _KINDS),
    ),
)
NODE_FEATURES = (
    *(
        "pieces",
        "blocks",
        "breaks",
        "links",
        "in_link",
        "is_link",
        "in_heading",
        "is_heading",
        "holds_heading",
    ),
    *("struck", "holds_struck", "in_control", "stressed", "is_label", "holds_label", "has_image", "depth"),
    *("named", "named_around", "named_clutter", "roles_within", "loose_share", "like_before", "like_after"),
    *("alike", "child_kinds", *(f"tag_{tag}" for tag in _TAGS)),
)
CELL_FEATURES = (
    *("start", "record_share", "node_share", "words_before", "words_after", "mark_before", "mark_after"),
    *("colon_before", "glued_before", "glued_after", "digit_before", "digit_after"),
    *("splits_entity", "splits_series", "holds_caption", "holds_control"),
)
_SPREAD = [TEXT_FEATURES.index(name) for name in ("length", "digit_share", "numbers")]
COLUMN_FEATURES = (
    *(
        "fill",
        "filled",
        "records",
        "per_record",
        "distinct",
        "variety",
        "commonest",
        "shape_purity",
        "kind_purity",
    ),
    *("path_purity", "path_count", "path_cover", "leaf_purity", "same_start", "same_end", "same_before"),
    *(
        "same_after",
        "same_sign",
        "said_elsewhere",
        "said_earlier",
        "said_beside",
        "cost",
        "mixed_units",
        "steady_count",
        "shared_values",
        "steps",
        "is_record",
        "in_cell",
    ),
    *(f"way_{way}" for way in _WAYS),
)
FEATURES = (
    *TEXT_FEATURES,
    *NODE_FEATURES,
    *CELL_FEATURES,
    *(f"{TEXT_FEATURES[at]}_spread" for at in _SPREAD),
    "start_spread",
    "alike_spread",
    *COLUMN_FEATURES,
)


@lru_cache(maxsize=16384)
def _text_row(text: str) -> tuple[float, ...]:
    start, kind = text[:200], classify(text)
    numbers = _NUMBERS.findall(start)
    entities = find_entities(text) if numbers else []
    roles = match_values(text) if len(text) < 50 else frozenset()
    return (
        log1p(len(text)),
        log1p(text.count(" ")),
        sum(map(len, numbers)) / len(start) if start else 0,
        min(len(numbers), 5),
        min(len(A_PRICE.findall(start)), 3) if numbers else 0,
        bool(numbers and is_dated(start)),
        min(len(_SEPARATORS.findall(start)), 4),
        min(start.count(", "), 4),
        bool(leading_label(start)),
        min(start.count(": "), 3),
        text.endswith(COLONS),
        not text[:1].isalnum() and text[:1] not in "$€£¥",
        text[-1:] in ",|·•-–(/",
        text[:1].islower(),
        start.count("(") != start.count(")"),
        not has_content(text) or text.lower() in _JOINERS,
        CLUTTER in roles,
        min(len(roles - {CLUTTER}), 3),
        min(len(entities), 4),
        len(set(entities)),
        len(text) < 25 and max(match_names(text).values(), default=0) == 1,
        *[kind == each for each in _KINDS],
    )


class _Describer:
    """Works out the features of each node and of each cell once."""

    def __init__(self, text: TextSpans) -> None:
        self._text = text
        self._nodes: dict[Node, tuple[tuple[float, ...], str, str, str]] = {}
        self._roles: dict[Node, frozenset[str]] = {}
        self._texts = [visible_text(record) for record in text.records]
        self._extents = [text.spans(record)[0] for record in text.records]
        #: The places within a date or a time; and those where little parts one from the next.
        self._in_entities: set[int] = set()
        self._between_entities: set[int] = set()
        #: Where the template's own words start in the records, and those of them that are links or buttons.
        self._captions, self._controls = _find_captions(text)
        for record, line in zip(text.records, self._texts, strict=True):
            places = list(text.places(record, (at for span in find_extents(line[:600]) for at in span)))
            for at, (start, end) in enumerate(pairwise(places)):
                if at % 2 == 0:
                    self._in_entities.update(range(start + 1, end))
                elif end - start < 3 and text.is_one_line((start - 1, end + 1)):
                    self._between_entities.update(range(start, end + 1))

    def row(self, cell: Cell) -> tuple[tuple[float, ...], tuple[object, ...]]:
        """The cell's figures, and the marks by which it is compared with the others of its column."""
        if cell.node not in self._nodes:
            self._nodes[cell.node] = (
                self._node_row(cell.node),
                _read_sign(cell.node),
                *self._neighbours(cell.node),
            )
        own, sign, before, after = self._nodes[cell.node]
        whole, value = visible_text(cell.node), cell.text
        if len(value) < len(whole):
            before, after = whole[: cell.offset] or before, whole[cell.offset + len(value) :] or after
        left, right = before.strip(), after.strip()
        first, last = self._extents[cell.record]
        leaf = self._text.leaves.get(cell.node, cell.node)
        record = self._texts[cell.record]
        figures = (
            *_text_row(value),
            *own,
            (cell.spans[0][0] - first) / max(last - first, 1),
            (cell.spans[-1][1] - cell.spans[0][0]) / max(last - first, 1),
            len(value) / max(len(whole), 1),
            log1p(len(left)),
            log1p(len(right)),
            bool(left) and not left[-1].isalnum(),
            bool(right) and not right[0].isalnum(),
            left.endswith(COLONS),
            before[-1:].isalnum(),
            after[:1].isalnum(),
            left[-1:].isdigit(),
            right[:1].isdigit(),
            not self._in_entities.isdisjoint((cell.spans[0][0], cell.spans[-1][1])),
            not self._between_entities.isdisjoint((cell.spans[0][0], cell.spans[-1][1])),
            *[
                self._text.pieces[cell.node] > 1
                and any(bisect_left(places, start) < bisect_left(places, end) for start, end in cell.spans)
                for places in (self._captions, self._controls)
            ],
        )
        copies = record.count(value) > 1 if len(value) > 3 else False
        is_later = copies and record.find(value) < 0.8 * (cell.spans[0][0] - first)
        marks = (
            *(
                value,
                text_shape(value),
                classify(value),
                self._text.paths[leaf],
                (leaf.tag, leaf.classes[:1]),
            ),
            *(value[:3], value[-3:], left[-3:], right[:3], sign, copies, is_later),
        )
        return figures, marks

    def _node_row(self, node: Node) -> tuple[float, ...]:
        text = self._text
        chain, around = own_elements(node, text), wrappers(node, text)
        inside = [each for each in chain[0].walk() if each is not chain[0]][:40]
        tags, outer, within = {n.tag for n in chain}, {n.tag for n in around}, [n.tag for n in inside]
        named = [match_names(name) for each in chain for name in names_of(each)]
        wider = [
            match_names(name) for each in around[:2] if not text.is_record(each) for name in names_of(each)
        ]
        loose = sum(len(child.strip()) for child in chain[0].children if isinstance(child, str))
        top = chain[-1]
        siblings = top.parent.elements if top.parent and top.tag != RUN and not text.is_record(top) else [top]
        at = siblings.index(top) if top in siblings else 0
        return (
            log1p(text.pieces[node]),
            log1p(sum(tag in BLOCKS for tag in within)),
            min(within.count("br"), 4),
            min(within.count("a"), 4),
            "a" in outer,
            "a" in tags,
            not HEADINGS.isdisjoint(outer),
            not HEADINGS.isdisjoint(tags),
            not HEADINGS.isdisjoint(within),
            any(map(is_struck, chain)),
            any(map(is_struck, inside)),
            any(
                n.tag in ("button", "label", "option") or n.attrs.get("role") == "button"
                for n in chain + around
            ),
            not tags.isdisjoint(("b", "strong", "em")),
            is_label(top),
            any(map(is_label, inside[:6])),
            "img" in within,
            len(around),
            max((weight for each in named for role, weight in each.items() if role != CLUTTER), default=0),
            max((weight for each in wider for role, weight in each.items() if role != CLUTTER), default=0),
            max((each.get(CLUTTER, 0) for each in named + wider), default=0),
            len(frozenset().union(*[self._named_roles(each) for each in inside if text.pieces[each]])),
            loose / max(len(visible_text(node)), 1),
            at > 0 and _are_alike(top, siblings[at - 1]),
            at + 1 < len(siblings) and _are_alike(top, siblings[at + 1]),
            log1p(sum(_are_alike(top, each) for each in siblings[:30])),
            len({(each.tag, each.classes[:1]) for each in chain[0].elements if text.pieces[each]}),
            *[tag in tags for tag in _TAGS],
        )

    def _named_roles(self, node: Node) -> frozenset[str]:
        if node not in self._roles:
            matches = (match_names(name) for name in names_of(node))
            self._roles[node] = frozenset(max(each, key=each.__getitem__) for each in matches if each)
        return self._roles[node]

    def _neighbours(self, node: Node) -> tuple[str, str]:
        """The text on each side of the node, within its line."""
        top = own_elements(node, self._text)[-1]
        if top.tag in BLOCKS or self._text.is_record(top) or not top.parent:
            return "", ""
        siblings = top.parent.children
        ends = members(top)
        places = [at for at, each in enumerate(siblings) if each is ends[0] or each is ends[-1]] or [0]
        return _beside(siblings[: places[0]][::-1], -1), _beside(siblings[places[-1] + 1 :], 1)


def _read_sign(node: Node) -> str:
    """What marks a short value without showing as text: its icon, its tooltip or the end of its link."""
    if node.tag == RUN or len(text := visible_text(node)) > 25:
        return ""
    hints = (
        node.attrs.get("title", "").replace(text, ""),
        node.attrs.get("href", "").rpartition("/")[2][:12] * text[:1].isdigit(),
    )
    return _NUMBERS.sub("", "".join([*hints, *(value for _, value in icon_attributes(node))]))


def _find_captions(text: TextSpans) -> tuple[list[int], list[int]]:
    places: dict[tuple[int, str], list[Node]] = {}
    for node, leaf in text.leaves.items():
        if node is leaf and text.pieces[node] == 1 and may_label(words := visible_text(node)):
            places.setdefault((text.paths[node], words), []).append(node)
    nodes = [
        node for same in places.values() if len(same) >= max(3, 0.8 * len(text.records)) for node in same
    ]
    controls = [
        node for node in nodes if any(each.tag in ("a", "button") for each in own_elements(node, text))
    ]
    return sorted(text.spans(node)[0][0] for node in nodes), sorted(
        text.spans(node)[0][0] for node in controls
    )


def _beside(siblings: list[Node | str], direction: int) -> str:
    gap = ""
    for sibling in siblings:
        if isinstance(sibling, str):
            if words := squeeze(sibling):
                edge = sibling[0 if direction > 0 else -1]
                gap = gap or (" " if edge.isspace() else "")
                return gap + words if direction > 0 else words + gap
            gap = " "
        elif sibling.tag in BLOCKS:
            break
        elif words := visible_text(sibling):
            return gap + words if direction > 0 else words + gap
    return ""


def _are_alike(one: Node, other: Node) -> bool:
    return one.tag == other.tag and one.classes[:1] == other.classes[:1]


def describe_columns(columns: list[Column], text: TextSpans, *, in_cell: bool) -> Matrix:
    """A row of `FEATURES` for each column."""
    describer = _Describer(text)
    numbers: dict[object, int] = {}
    figures: list[tuple[float, ...]] = []
    marks, members = [], []
    for column in columns:
        own = []
        for cell in _sample(column.cells):
            if (number := numbers.get(key := (cell.node, cell.spans))) is None:
                number = numbers[key] = len(figures)
                row, mark = describer.row(cell)
                figures.append(row)
                marks.append(mark)
            own.append(number)
        members.append(own)
    table = np.array(figures, dtype=np.float32)[np.concatenate(members)]
    sizes = np.array([len(own) for own in members], dtype=np.float32)[:, None]
    starts = np.concatenate([[0], np.cumsum(sizes[:-1, 0])]).astype(np.intp)
    means = np.add.reduceat(table, starts) / sizes
    varying = [*_SPREAD, FEATURES.index("start"), FEATURES.index("alike")]
    squares = np.add.reduceat(table[:, varying] ** 2, starts) / sizes
    spreads = np.sqrt(np.maximum(squares - means[:, varying] ** 2, 0))
    census = Counter(text.paths[leaf] for node, leaf in text.leaves.items() if node is leaf)
    said = Counter((text.paths[leaf], visible_text(leaf)) for leaf in set(text.leaves.values()))
    rest = [
        _column_row(column, [marks[at] for at in own], text, census, said, in_cell)
        for column, own in zip(columns, members, strict=True)
    ]
    return np.hstack([means, spreads, np.array(rest, dtype=np.float32)]).round(3)


def _sample(cells: list[Cell]) -> list[Cell]:
    return cells if len(cells) <= 24 else cells[:: len(cells) // 16]


def _column_row(
    column: Column,
    marks: list[tuple[object, ...]],
    text: TextSpans,
    census: Counter[int],
    said: Counter[tuple[int, str]],
    in_cell: bool,
) -> tuple[float, ...]:
    count, filled = len(marks), len(column.records)
    *kinds, copies, later = zip(*marks, strict=True)
    values, shapes, sorts, paths, leaves, starts, ends, befores, afters, signs = (
        max(map(each.count, set(each))) / count for each in kinds
    )
    own_paths = set(kinds[3])
    spelt = Counter((text.paths[text.leaves.get(cell.node, cell.node)], cell.text) for cell in column.cells)
    return (
        filled / len(text.records),
        log1p(filled),
        log1p(len(text.records)),
        len(column.cells) / filled,
        len(set(kinds[0])) / count,
        log1p(len(set(kinds[0]))),
        *(values, shapes, sorts, paths, len(own_paths)),
        min(len(column.cells) / max(sum(census[path] for path in own_paths), 1), 2),
        *(leaves, starts, ends, befores, afters, signs),
        copies.count(True) / count,
        later.count(True) / count,
        sum(said[key] > own for key, own in spelt.items()) / len(spelt),
        column.cost,
        len({end for end, sort in zip(kinds[6], kinds[2], strict=True) if sort != "text"}) / count,
        *_describe_series(column),
        len(column.group.path),
        not column.group.parent and not column.cut,
        in_cell,
        *[way in column.ways for way in _WAYS],
    )


def _describe_series(column: Column) -> tuple[float, float]:
    """Whether all records have equally many values, and how many values stand at more than one position."""
    if not column.repeated:
        return 0, 0
    counts: Counter[int] = Counter()
    positions: dict[str, set[int]] = {}
    for cell in column.cells:
        counts[cell.record] += 1
        positions.setdefault(cell.text, set()).add(counts[cell.record])
    return len(set(counts.values())) == 1, sum(len(each) > 1 for each in positions.values()) / len(positions)
