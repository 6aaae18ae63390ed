"""Telling apart the children that share a tag: by class, label, content and, last, position."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import median

from xqmid.mine.fields.reader import Reader
from xqmid.mine.regions.survey import spread
from xqmid.mine.selectors import (
    SHOWN,
    Test,
    content_classes,
    has_attribute,
    has_below,
    has_class,
    is_generated,
    is_utility,
    stable,
)
from xqmid.mine.shapes import KINDS, has_content, has_digit, kind_of
from xqmid.page import HIDDEN, Node, visible_text
from xqmid.page.outline import BLOCKS
from xqmid.xquery import literal, regex

#: For each parent, its children of one tag.
Rows = list[list[Node]]

_LONGEST_LABEL = 40
_OWN_LABEL = re.compile(r"[^\d:：]{1,30}[:：]|[^\W\d][^\d:：]{0,20}(?=\d[\d.,]*$)")
_UNIT = re.compile(r"\d[\d.,]*[kKmM]? ?([^\W\d]{1,3})[^\d]{0,14}")
_LINK_KIND = re.compile(r"(?:[a-z]+://[^/]+|\.*)(/?[A-Za-z_.-]{2,24}[/?]|mailto:)")
_NAMING_ATTRIBUTES = (
    "itemprop",
    "data-label",
    "data-th",
    "data-testid",
    "data-test",
    "data-field",
    "property",
    "rel",
)
# Parents have "the same" number of children when this share of them does.
_STEADY = 0.85
_MOST_PEELS = 60
# Mean length from which sibling paragraphs are taken for running text.
_PARAGRAPH = 60


@dataclass
class Share:
    """The children that fill one role."""

    select: str
    rows: Rows
    #: The class token that picks them out, where that is all it takes.
    token: str = ""
    #: Whether only their order tells them from their siblings.
    counted: bool = False

    @property
    def repeated(self) -> bool:
        return max(map(len, self.rows)) > 1


@dataclass(frozen=True)
class _Clue:
    """One way to tell siblings apart."""

    keys: Callable[[Node], tuple[str, ...]]
    test: Callable[[str], Test]
    #: Whether the page's author meant it to say what the node is.
    meant: bool = False
    #: Whether a key is a label, which holds wherever it stands.
    label: bool = False
    is_class: bool = False


def share_out(tag: str, rows: Rows, reader: Reader, source: str = "") -> list[Share]:
    """The children by role. `source` selects them all, if their tag does not."""
    return _Sorter(tag, reader, source).sort(source or f"h:{tag}", rows)


class _Sorter:
    def __init__(self, tag: str, reader: Reader, source: str) -> None:
        self._tag, self._reader, self._real = tag, reader, not source
        self._peels = 0

    def sort(self, base: str, rows: Rows, token: str = "") -> list[Share]:
        counts = Counter(map(len, filter(None, rows)))
        if not counts:
            return []
        if max(counts) == 1 and not self._mixed(rows):
            return [self._single(base, rows, token)]
        usual, often = counts.most_common(1)[0]
        steady = usual if often >= _STEADY * counts.total() else 0
        if max(counts) > 1 and self._are_records(rows):
            return [self._single(base, rows, token)]
        for clue in self._clues(steady):
            if self._peels < _MOST_PEELS and (shares := self._peel(base, rows, clue, steady)):
                return shares
        if max(counts) == 1:
            return [self._single(base, rows, token)]
        if self._tag in ("td", "th") or (steady > 1 and not self._is_series(rows)):
            return self._by_position(base, rows, steady)
        return self._ends_apart(base, rows) or [self._single(base, rows, token)]

    def _single(self, base: str, rows: Rows, token: str) -> Share:
        """One role. It is pinned to a class that all have, lest a later page put another element first."""
        lists = list({stable(node.classes): None for row in rows for node in row})
        shared = [each for each in lists[0] if all(each in other for other in lists) and not is_utility(each)]
        if not token and shared and not has_digit(shared[0]):
            return Share(f"{base}[{has_class(shared[0]).xpath}]", rows, shared[0])
        return Share(base, rows, token)

    def _mixed(self, rows: Rows) -> bool:
        """Whether only children have different labels or classes, and so may be different fields."""
        nodes = [node for row in rows for node in row]
        if len({stable(node.classes)[:1] for node in nodes}) > 1 and self._tag != "img":
            kinds = {(stable(node.classes)[:1], kind_of(visible_text(node))) for node in nodes}
            if len({kind for _, kind in kinds}) > 1 and len({token for token, _ in kinds}) == len(kinds) < 5:
                return True
        nodes = spread(nodes, 16)
        if any(
            self._reader.pieces(node) > 3 or ":" not in visible_text(node).replace("：", ":")
            for node in nodes[:2]
        ):
            return False
        labels = Counter(key for node in nodes for key in self._own_label(node) if key[-1] in ":：")
        return 1 < len(labels) <= labels.total() / 2 and labels.total() > _STEADY * len(nodes)

    def _clues(self, steady: int) -> Iterator[_Clue]:
        text, leads = visible_text, self._reader.leads
        cells = self._tag in ("td", "th")
        if self._real:
            for name in _NAMING_ATTRIBUTES[:3]:
                yield _attribute_clue(name)
            yield _Clue(content_classes, has_class, meant=True, is_class=True)
            for name in _NAMING_ATTRIBUTES[3:]:
                yield _attribute_clue(name)
        yield _Clue(self._caption, lambda key: _equal("text", key, text), meant=True, label=True)
        if self._real:
            lead, previous = (lambda node: leads(node)[1]), (lambda node: leads(node)[0])
            if not (cells and steady > 4):
                yield _Clue(
                    self._labelled(lead, words=True),
                    lambda key: _equal("lead", key, lead),
                    meant=True,
                    label=True,
                )
                yield _Clue(
                    self._labelled(previous, words=False),
                    lambda key: _equal("previous", key, previous),
                    label=True,
                )
        if cells and steady:
            return
        yield _Clue(self._own_label, self._starts, meant=True, label=True)
        yield _Clue(self._unit, self._counts, label=True)
        yield _Clue(_inner_classes, lambda key: has_below(*key.split(" ")))
        if not steady:
            yield _Clue(lambda node: stable(node.classes), has_class, is_class=True)
            yield _Clue(lambda node: tuple(filter(is_generated, node.classes)), has_class, meant=True)
            yield _Clue(self._kind, self._is_kind)
        yield _Clue(_link_kind, _links_to)
        if not steady:
            yield _Clue(self._inner_tags, has_below)
            for name in ("style", "color", "size", "align", "width", "target"):
                yield _attribute_clue(name, meant=False)

    def _peel(self, base: str, rows: Rows, clue: _Clue, steady: int) -> list[Share]:
        """The shares that a clue's keys pick out, and those of what is left; none if it tells nothing."""
        places: dict[str, list[tuple[int, int]]] = {}
        for at, row in enumerate(rows):
            for position, node in enumerate(row):
                for key in clue.keys(node):
                    places.setdefault(key, []).append((at, position))
        if not places:
            return []
        total, filled = sum(map(len, rows)), sum(map(bool, rows))
        prose = self._tag == "p" and not steady and self._mean_size(rows) > _PARAGRAPH
        usable = {
            key: len({at for at, _ in found})
            for key, found in places.items()
            if len(found) < total and self._usable(key, found, clue, rows, steady, filled, prose)
        }
        if not clue.label and self._are_values(usable, filled, clue):
            usable = {key: count for key, count in usable.items() if 2 * count > filled}
        taken: list[tuple[Test, set[Node]]] = []
        shares: list[Share] = []
        rest = rows
        # Keys that pick one child of a parent go first, the commonest first.
        for key in sorted(usable, key=lambda key: (len(places[key]) > 1.2 * usable[key], -usable[key])):
            test = clue.test(key)
            if clue.is_class or clue.meant and not clue.label:
                chosen = {rows[at][position] for at, position in places[key]}
            else:
                chosen = {node for row in rows for node in row if test.holds(node)}
            picked = [[node for node in row if node in chosen] for row in rest]
            if not any(picked) or sum(map(len, picked)) == total or self._peels >= _MOST_PEELS:
                continue
            self._peels += 1
            others = "".join(f"[{(~each).xpath}]" for each, nodes in taken if not nodes.isdisjoint(chosen))
            token = key if clue.is_class else "-"
            shares += self.sort(f"{base}[{test.xpath}]{others}", picked, token)
            taken.append((test, chosen))
            rest = [[node for node in row if node not in chosen] for row in rest]
        if not taken:
            return []
        return shares + self.sort(base + "".join(f"[{(~test).xpath}]" for test, _ in taken), rest)

    def _usable(
        self,
        key: str,
        found: list[tuple[int, int]],
        clue: _Clue,
        rows: Rows,
        steady: int,
        filled: int,
        prose: bool,
    ) -> bool:
        parents = len({at for at, _ in found})
        once = len(found) <= 1.1 * parents
        if clue.label:
            sure = key[-1] in ":：" and not prose and (parents > 1 or filled < 4 or self._tag in ("dt", "dd"))
            least = 0.8 if self._tag in ("a", "span") else 0.5 if prose else 0.25
            return (once or clue.meant) and (sure or parents > max(1, least * filled))
        if steady > 1:
            positions = {position for at, position in found if len(rows[at]) == steady}
            if len(positions) == 1 or self._tag in ("td", "th") or not clue.meant:
                # A key that only some have at one position is a state, not a role.
                return len(found) >= filled * len(positions) > 0 and (once or clue.meant)
        if clue.meant:
            return not prose or 2 * parents > filled or len(rows) < 4
        return once and parents >= max(2, (0.7 if prose else 0.3) * filled)

    @staticmethod
    def _are_values(usable: dict[str, int], filled: int, clue: _Clue) -> bool:
        """Whether the keys are so many and so rare that they vary with the values, as tags' classes do."""
        rare = sum(3 * count < filled or count == 1 for count in usable.values())
        return rare > (5 if clue.meant else 2)

    def _are_records(self, rows: Rows) -> bool:
        """Whether the children are records of their own: they have the same named parts, and none is a label."""
        nodes = [node for row in rows for node in row]
        pieces = self._reader.pieces
        if self._tag in ("td", "th") or not all(pieces(node) > 1 for node in nodes):
            return False
        shared: set[object] | None = None
        most = 0
        for node in nodes:
            parts = {
                content_classes(each)[:1] or each.tag
                for each in node.walk()
                if pieces(each) and (each.classes or each.tag in BLOCKS) and each is not node
            }
            shared, most = parts if shared is None else shared & parts, max(most, len(parts))
            if (
                len(shared) < 2
                or 2 * len(shared) < most
                or len({content_classes(each)[:1] for each in (node, nodes[0])}) > 1
            ):
                return False
        if min(map(pieces, nodes)) > 2 and len(set(map(len, filter(None, rows)))) > 1:
            return True
        # Where one part is the same in most parents and differs between siblings, it names the other.
        for end in (0, -1):
            words = Counter((visible_text(node).split() or [""])[end] for node in nodes)
            usual = [
                word
                for word, count in words.items()
                if count > 0.7 * sum(map(bool, rows)) and _may_label(word)
            ]
            if len(usual) > 1 or any(word.endswith((":", "：")) for word in words):
                return False
        return True

    def _is_series(self, rows: Rows) -> bool:
        """Whether children that come in a steady number are still values of one kind, such as two authors."""
        nodes = [node for row in rows for node in row]
        if self._tag == "img":
            return False
        columns = [[visible_text(row[at]) for row in rows if len(row) > at] for at in (0, 1)]
        kinds = {kind_of(text) for column in columns for text in column}
        if kinds != {"text"} or not all(map(all, columns)):
            return False
        sizes = sorted(median(map(len, column)) for column in columns)
        if sizes[1] > 2 * sizes[0]:
            return False
        named = all(content_classes(node) for node in nodes) and self._tag in ("a", "span")
        shared = len(set(columns[0]) & set(columns[1])) > max(0, len(set(columns[0])) // 4)
        return (
            shared
            or (self._tag in ("a", "li") and sizes[1] < 30 and self._plain(nodes))
            or (named and sizes[1] < 25)
        )

    def _plain(self, nodes: list[Node]) -> bool:
        return all(self._reader.pieces(node) == 1 and not has_digit(visible_text(node)) for node in nodes)

    def _by_position(self, base: str, rows: Rows, steady: int) -> list[Share]:
        """A share for each position. Where a parent lacks a child, dates, prices and numbers keep their place."""
        base = self._visible(base, rows)
        width = max(map(len, rows))
        columns = [[row[at : at + 1] for row in rows] for at in range(width)]
        plain = [Share(f"{base}[{at + 1}]", column, counted=True) for at, column in enumerate(columns)]
        if self._tag in ("td", "th") or width != steady or width > 8:
            return plain
        full = [row for row in rows if len(row) == width]
        if any(self._reader.pieces(node) > 3 for node in full[0]):
            return plain
        kinds = [{kind_of(visible_text(row[at])) for row in full} for at in range(width)]
        typed = {
            at: next(iter(kind)) for at, kind in enumerate(kinds) if len(kind) == 1 and kinds.count(kind) == 1
        }
        typed = {at: kind for at, kind in typed.items() if kind != "text"}
        if not typed:
            return plain
        shares = []
        for at in range(width):
            tests = (
                [self._is_kind(typed[at])]
                if at in typed
                else [~self._is_kind(each) for each in typed.values()]
            )
            rank = 0 if at in typed else sum(other not in typed for other in range(at))
            short = base + "".join(f"[{test.xpath}]" for test in tests) + f"[{rank + 1}]"
            column = [
                row[at : at + 1]
                if len(row) == width
                else [node for node in row if all(test.holds(node) for test in tests)][rank : rank + 1]
                for row in rows
            ]
            select = f"(if (count({base}) = {width}) then {base}[{at + 1}] else {short})"
            shares.append(Share(select, column, counted=True))
        return shares

    def _ends_apart(self, base: str, rows: Rows) -> list[Share]:
        """The first or last child on its own, where it is plainly unlike the others."""
        many = [row for row in rows if len(row) > 1]
        base = self._visible(base, rows)
        for own, others, which, rest in (
            (slice(1), slice(1, None), "1", "position() > 1"),
            (slice(-1, None), slice(-1), "last()", "position() < last()"),
        ):
            ends = [node for row in rows for node in row[own]]
            if self._unlike(ends, [node for row in many for node in row[others]]):
                end = Share(f"{base}[{which}]", [row[own] for row in rows], counted=True)
                return [end, *self.sort(f"{base}[{rest}]", [row[others] for row in rows])]
        return []

    def _unlike(self, these: list[Node], those: list[Node]) -> bool:
        def look(node: Node) -> tuple[object, ...]:
            text = visible_text(node)
            return kind_of(text), bool(text), *[(child.tag, child.classes[:1]) for child in node.elements[:2]]

        usual, count = Counter(map(look, these)).most_common(1)[0]
        if count >= _STEADY * len(these) and sum(look(node) == usual for node in those) <= 0.15 * len(those):
            return True
        if self._tag in ("p", "run") or len(these) < 3:
            return False
        sizes = sorted(median([len(visible_text(node)) for node in nodes]) for nodes in (these, those))
        return sizes[1] > 2.5 * sizes[0] > 0

    def _visible(self, base: str, rows: Rows) -> str:
        """`base`, made to skip hidden siblings if there are any."""
        if self._real and SHOWN not in base:
            for row in rows:
                if row and any(
                    HIDDEN in each.attrib
                    for each in row[0].element.getparent().iterchildren(row[0].element.tag)
                ):  # type: ignore[union-attr]
                    return f"h:{self._tag}[{SHOWN}]" + _rest(base, self._tag)
        return base

    def _mean_size(self, rows: Rows) -> float:
        return sum(len(visible_text(node)) for row in rows for node in row) / sum(map(len, rows))

    def _caption(self, node: Node) -> tuple[str, ...]:
        text = visible_text(node) if self._reader.pieces(node) < 3 else ""
        if not _may_label(text):
            return ()
        if node.tag in ("a", "button"):
            return (text,) if _acts(node) else ()
        may_name = node.tag in ("dt", "th", "b", "strong", "label") or (node.tag == "span" and len(text) < 12)
        return (text,) if text[-1] in ":：" or (may_name and node not in self._reader.media) else ()

    def _labelled(self, lead: Callable[[Node], str], *, words: bool) -> Callable[[Node], tuple[str, ...]]:
        """Keys from the text before a node: a label or, if `words`, any few words of the template."""

        def keys(node: Node) -> tuple[str, ...]:
            text = lead(node)
            plain = self._tag in ("dd", "td") or (words and len(text) < 16 and self._tag not in BLOCKS)
            return (text,) if _may_label(text) and (plain or text[-1] in ":：") else ()

        return keys

    def _own_label(self, node: Node) -> tuple[str, ...]:
        if not 0 < self._reader.pieces(node) < 20:
            return ()
        text = visible_text(node)
        if found := _OWN_LABEL.match(text):
            return (found[0].strip(),)
        first = next((child for child in node.elements if self._reader.pieces(child)), None)
        label = visible_text(first) if first and first.tag != "a" else ""
        return (label,) if _may_label(label) and label != text and text.startswith(label) else ()

    def _starts(self, label: str) -> Test:
        text = visible_text
        return Test(
            f"starts-with(local:text(.), {literal(label)})", lambda node: text(node).startswith(label)
        )

    def _unit(self, node: Node) -> tuple[str, ...]:
        found = self._reader.pieces(node) < 4 and _UNIT.fullmatch(visible_text(node))
        return (found[1],) if found and kind_of(found[0]) == "text" else ()

    def _counts(self, unit: str) -> Test:
        return self._matches(rf"^\d[\d.,]*[kKmM]? ?{regex(unit)}")

    def _kind(self, node: Node) -> tuple[str, ...]:
        kind = kind_of(visible_text(node)) if self._reader.pieces(node) < 6 else "text"
        return () if kind == "text" else (kind,)

    def _is_kind(self, kind: str) -> Test:
        return Test(f"local:is-{kind}(.)", self._matches(KINDS[kind]).holds)

    def _matches(self, expression: str) -> Test:
        search, text = re.compile(expression).search, visible_text
        return Test(f"matches(local:text(.), {literal(expression)})", lambda node: bool(search(text(node))))

    def _inner_tags(self, node: Node) -> tuple[str, ...]:
        return tuple({child.tag: None for child in node.elements if child.tag != "br"})


def _rest(base: str, tag: str) -> str:
    return base.removeprefix(f"h:{tag}")


def _may_label(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_LABEL and bool(has_content(text)) and not has_digit(text)


def _acts(node: Node) -> bool:
    link = node.attrs.get("href", "#")
    return link.startswith(("#", "javascript:")) or bool(has_digit(link))


def _inner_classes(node: Node) -> tuple[str, ...]:
    near = [inner for child in node.elements[:4] for inner in (child, *child.elements[:2])]
    return tuple({f"{each.tag} {token}": None for each in near for token in stable(each.classes)[:3]})


def _attribute_clue(name: str, *, meant: bool = True) -> _Clue:
    return _Clue(
        lambda node: (
            (node.attrs[name],) if name in node.attrs and not (meant and has_digit(node.attrs[name])) else ()
        ),
        lambda value: has_attribute(name, value),
        meant,
    )


def _equal(function: str, key: str, read: Callable[[Node], str]) -> Test:
    return Test(f"local:{function}(.) = {literal(key)}", lambda node: read(node) == key)


def _link_kind(node: Node) -> tuple[str, ...]:
    found = _LINK_KIND.match(node.attrs.get("href", ""))
    return (found[1],) if found else ()


def _links_to(part: str) -> Test:
    return Test(f"contains(@href, {literal(part)})", lambda node: part in node.attrs.get("href", ""))
