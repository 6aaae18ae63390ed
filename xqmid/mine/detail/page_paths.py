"""Selectors that find the same element on every page of a template."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

from xqmid.mine.detail.amounts import classify_value
from xqmid.mine.detail.page_text import Leaf, PageText, is_struck
from xqmid.mine.labels import LABEL_TAGS
from xqmid.mine.selectors import has_class, is_generated, stable
from xqmid.page.outline import Node, local_name
from xqmid.roles.vocabulary import is_utility, match_names
from xqmid.values.shapes import COLONS, classify
from xqmid.xquery import literal

#: Attributes that say what an element is, the most telling first.
_TELLING = ("itemprop", "property", "data-testid", "data-test", "id")
#: Pages without classes tell their elements apart by these.
_LOOKS = ("size", "color", "width", "bgcolor", "colspan", "align", "cellpadding", "style")
_LONGEST_LOOK = 60
#: The part of a link that tells what sort of page it leads to.
_FOLDER = re.compile(r"(https?://[^/]+)?/[a-z_-]+/|mailto:|tel:")
_TAG = re.compile(r"[a-z][a-z0-9-]*")
#: Tags that need no class to be found by, where a page has only one.
_LANDMARKS = frozenset(["h1", "main", "article", "address", "time"])
#: How many ancestors are tried as the start of a selector.
_REACH = 8
_MOST_MARKS = 4
#: Among more siblings than this, none is looked for by its label.
_MOST_SIBLINGS = 200
#: An element with more texts than this is no one value.
_LINE_LEAVES = 5
_INDEX = attrgetter("index")
_SHOWN = "[local:shown(.)]"
_CURRENT = "[not(local:struck(.))]"
#: A longer path would leave no room in its selector for a further step.
_LONGEST = 160
#: Short expressions that tell a line with a value of each kind from its neighbours.
_FORMS = {
    "money": r"[$€£¥₩] ?\d|\d ?[€원円]",
    "date": r"(19|20)\d\d|\d/\d\d?/\d| ago",
    "phone": r"\d{3}[ .)\-]+\d{3,4}[ .\-]\d{4}",
    "street": r"^\d+ [A-Z]",
    "place": r", ?[A-Z]{2}([ ,]|$)",
    "url": "^(http|www)",
}
_PARTED = r" [|·•/–—\-] "


@dataclass(frozen=True, eq=False)
class Path:
    """A selector, and the visible elements that it finds on each page."""

    select: str
    found: tuple[Sequence[Node], ...]
    #: Its length in steps. A step that hangs on looks rather than on meaning counts for more.
    steps: float = 0
    positions: int = 0
    #: Whether it counts among siblings whose number varies, so that it may find a neighbour.
    loose: bool = False

    @cached_property
    def pages(self) -> int:
        """On how many pages it finds something."""
        return sum(map(bool, self.found))

    @cached_property
    def single(self) -> bool:
        """Whether it finds at most one element on each page."""
        return all(len(nodes) <= 1 for nodes in self.found)


class Paths:
    """Finds selectors over some pages. Their context item is the root element."""

    def __init__(self, layouts: Sequence[PageText]) -> None:
        self._layouts = layouts
        self._tests: dict[Node, list[str]] = {}
        self._having: dict[str, tuple[list[Node], ...]] = defaultdict(lambda: tuple([] for _ in layouts))
        self._amounts: set[Node] = set()
        self._openings: dict[Node, str] = {}
        for number, layout in enumerate(layouts):
            for node in layout.nodes:
                if layout.size(node) > 1 and _is_label(
                    first := layout.leaves[layout.spans[node][0]], len(layouts) > 1
                ):
                    self._openings[node] = first.text
                if (
                    0 < layout.size(node) < 4
                    and classify_value(layout.text(node)) == "money"
                    and not is_struck(node)
                ):
                    self._amounts.add(node)
                self._tests[node] = list(_tests(node))
                for test in self._tests[node]:
                    self._having[test][number].append(node)
        self.body = Path("h:body", tuple([layout.body] for layout in layouts))
        self._known: dict[str, Path] = {}
        self._best = {layout.body: self.body for layout in layouts}

    def to(self, node: Node) -> Path:
        """The selector that finds this element alone on its page, and its like on the most other pages."""
        todo = []
        each: Node | None = node
        while each is not None and each not in self._best:
            todo.append(each)
            each = each.parent
        for each in reversed(todo):
            self._best[each] = self._choose(each)
        return self._best[node]

    def with_siblings(self, node: Node, parent: Node) -> Path:
        """The selector for this element and the siblings that are marked as it is."""
        return max((self._step(self.to(parent), "/", test) for test in self._marks(node)), key=_merit)

    def inside(self, scope: Path, node: Node) -> Path:
        """The selector for all elements in `scope` with this one's tag."""
        return self._step(scope, "//", self._tests[node][-1])

    def _marks(self, node: Node) -> list[str]:
        """The tests that the template, and not just this page, gives the element."""
        *marks, tag = self._tests[node]
        needed = min(2, len(self._layouts))
        return [mark for mark in marks if sum(map(bool, self._having[mark])) >= needed] or [tag]

    def _choose(self, node: Node) -> Path:
        assert node.parent is not None
        # On a day of sale, a former price may be marked just as the price is.
        current = _CURRENT * (
            (node in self._amounts and node.parent not in self._amounts)
            or (node.tag == "span" and node in self._amounts)
        )
        marks = [mark + current for mark in self._marks(node)[:_MOST_MARKS]]
        options = []
        for mark in marks:
            plain = "@" not in mark.replace("not(@class)", "")
            if not plain or node.tag in _LANDMARKS:
                options.append(self._step(self.body, "//", self._tests[node][-1] if plain else mark))
            options.append(self._step(self._best[node.parent], "/", mark))
            for ancestor, _ in zip(node.parent.ancestors(), range(_REACH), strict=False):
                if not plain or node.tag.startswith("h"):
                    options.append(self._step(self._best[ancestor], "//", mark))
        options = [path for path in options if path.single]
        siblings = self.with_siblings(node, node.parent)
        if not siblings.single:
            named = self._by_opening(siblings, node)
            if not named and len({len(nodes) for nodes in siblings.found if nodes}) > 1:
                named = self._by_content(siblings, node)
            options += [named] if named else self._by_position(siblings, node)
        if node in self._openings and (
            anywhere := self._by_opening(self._step(self.body, "//", marks[0]), node)
        ):
            options.append(replace(anywhere, steps=_REACH))
        options = [path for path in options if len(path.select) <= _LONGEST]
        return max(options, key=_merit) if options else self._count_from_afar(node, marks)

    def _count_from_afar(self, node: Node, marks: Sequence[str]) -> Path:
        """A short selector for a deep element: its position among the like descendants of some ancestor."""
        starts = [self._best[each] for each in node.ancestors()]
        for start in starts:
            for mark in marks:
                if len(start.select) + len(mark) + 2 * len(_SHOWN) <= _LONGEST or start is self.body:
                    peers = self._step(start, "/descendant::", mark)
                    return next(self._by_position(peers, node)) if not peers.single else peers
        raise AssertionError("the body is an ancestor")

    def _step(self, start: Path, axis: str, test: str) -> Path:
        select = ("." if start is self.body and axis == "//" else start.select) + axis + test
        if select not in self._known:
            found = []
            for starts, having in zip(start.found, self._having[test.removesuffix(_CURRENT)], strict=True):
                nodes: list[Node] = []
                for each in starts:
                    first = bisect_right(having, each.index, key=_INDEX)
                    below = having[first : bisect_right(having, each.end - 1, key=_INDEX)]
                    nodes += [node for node in below if node.parent is each] if axis == "/" else below
                found.append(
                    [node for node in nodes if not is_struck(node)] if test.endswith(_CURRENT) else nodes
                )
            token = test.partition('"')[2].partition('"')[0]
            steps = start.steps + (3 if is_utility(token) or test.startswith("h:ins") else 1)
            self._known[select] = Path(select, tuple(found), steps, start.positions, start.loose)
        return self._known[select]

    def _by_opening(self, siblings: Path, node: Node) -> Path | None:
        """The selector for the sibling that starts with the same label as this one, if it has a label."""
        opening = self._openings.get(node)
        if opening is None:
            return None
        test = f"local:opening(.) = {literal(opening)}"
        path = self._where(siblings, test, lambda _, each: self._openings.get(each) == opening)
        return path if path and path.pages >= min(2, len(self._layouts)) else None

    def _by_content(self, siblings: Path, node: Node) -> Path | None:
        """The selector for the one sibling with a value of this form, or that starts as this one does."""
        layout = next(layout for layout in self._layouts if node in layout.spans)
        if 0 < layout.size(node) <= _LINE_LEAVES and (form := form_of(layout.text(node))):
            path = self._where(
                siblings, has_form(form), lambda layout, each: bool(re.search(form, layout.text(each)))
            )
            if path and 2 * path.pages >= siblings.pages:
                return path
        if (first := _first_tag(node)) and _TAG.fullmatch(first):
            path = self._where(
                siblings, f'local-name(*[1]) = "{first}"', lambda _, each: _first_tag(each) == first
            )
            if path and path.pages == siblings.pages:
                return path
        return None

    def _where(self, siblings: Path, test: str, passes: Callable[[PageText, Node], bool]) -> Path | None:
        """The selector for the sibling that passes a test, unless a page has several that do."""
        if max(map(len, siblings.found)) > _MOST_SIBLINGS:
            return None
        select = f"{siblings.select}[{test}]"
        if select not in self._known:
            pages = zip(self._layouts, siblings.found, strict=True)
            found = tuple([each for each in nodes if passes(layout, each)] for layout, nodes in pages)
            self._known[select] = Path(select, found, siblings.steps, siblings.positions, siblings.loose)
        return self._known[select] if self._known[select].single else None

    def _by_position(self, siblings: Path, node: Node) -> Iterator[Path]:
        """A position holds only among as many siblings as here; a loose one holds among any number."""
        peers = next(nodes for nodes in siblings.found if nodes and nodes[0].order is node.order)
        place = bisect_right(peers, node.index, key=_INDEX)
        for loose in (False, True):
            select = f"{siblings.select}{_SHOWN}{position(place, None if loose else len(peers))}"
            if select not in self._known:
                found = tuple(
                    nodes[place - 1 : place] if loose or len(nodes) == len(peers) else []
                    for nodes in siblings.found
                )
                positions = siblings.positions + 1
                self._known[select] = Path(select, found, siblings.steps, positions, loose or siblings.loose)
            yield self._known[select]


def position(place: int, count: int | None) -> str:
    """The predicates for the item at `place`, counted from 1, among exactly `count` if that is given."""
    return f"[{place}]" if count is None else f"[last() = {count}][{place}]"


def form_of(text: str) -> str:
    """An expression for the texts that have this one's form; empty if it has none that tells."""
    form = _FORMS.get(classify(text), _PARTED)
    return form if len(text) <= 120 and re.search(form, text) else ""


def has_form(form: str) -> str:
    """The predicate for a text that has a form."""
    return f"matches(local:text(.), {literal(form)})"


def _first_tag(node: Node) -> str:
    first = next(node.element.iterchildren("*"), None)
    return "" if first is None else local_name(str(first.tag))


def _is_label(leaf: Leaf, can_recur: bool) -> bool:
    """Whether the text may name what follows. Any heading may, if other pages can show that it recurs."""
    tags = {leaf.parent.tag, leaf.parent.parent.tag if leaf.parent.parent else ""}
    if len(leaf.text) > 30:
        return False
    is_named = (can_recur or 1 in match_names(leaf.text).values()) and not tags.isdisjoint(
        ("h2", "h3", "h4", "h5", "summary")
    )
    return is_named or leaf.text.endswith(COLONS) or not tags.isdisjoint(LABEL_TAGS)


def _merit(path: Path) -> tuple[int, bool, int, float]:
    return path.pages, not path.loose, -path.positions, -path.steps


def _tests(node: Node) -> Iterator[str]:
    """The node tests that the element passes, the most telling first and its bare tag last."""
    tag = f"h:{node.tag}" if _TAG.fullmatch(node.tag) and "xhtml}" in str(node.element.tag) else "*"
    for name in _TELLING:
        if (
            (value := node.attrs.get(name))
            and len(value) <= _LONGEST_LOOK
            and not (name != "itemprop" and is_generated(value))
        ):
            yield f"{tag}[@{name} = {literal(value)}]"
    for token in stable(node.classes):
        yield f"{tag}[{has_class(token).xpath}]"
    if "class" not in node.attrs:
        if node.tag == "a" and (folder := _FOLDER.match(node.attrs.get("href", ""))):
            yield f"{tag}[not(@class)][starts-with(@href, {literal(folder[0])})]"
        yield f"{tag}[not(@class)]"
        for name in _LOOKS:
            if 0 < len(value := node.attrs.get(name, "")) <= _LONGEST_LOOK and value.isprintable():
                yield f"{tag}[not(@class)][@{name} = {literal(value)}]"
    yield tag if tag != "*" else f"*[local-name() = {literal(node.tag)}]"
