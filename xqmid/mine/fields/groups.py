"""The search for groups of nodes that one selector gives in all the records, cheapest selector first."""

import heapq
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, pairwise

from xqmid.mine.fields import steps
from xqmid.mine.fields.predicates import (
    COSTS,
    HAS_CLASS,
    HAS_DIGITS,
    HAS_TEXT,
    NAMING_WAYS,
    Predicate,
    content_predicates,
    is_kind,
    markup_predicates,
)
from xqmid.mine.fields.steps import Step
from xqmid.mine.fields.text_spans import TextSpans
from xqmid.mine.mirror.runs import RUN
from xqmid.page import Node, visible_text
from xqmid.page.outline import BLOCKS
from xqmid.values.shapes import has_content, is_priced, kind_of

#: A step's nodes from one context node, after the number of their record.
Batch = tuple[int, list[Node]]
_Move = tuple[Step, str, float, list[Batch]]

#: Tags that say enough by themselves for a search of the whole record.
_TELLING_TAGS = frozenset("h1 h2 h3 h4 h5 h6 time address cite del s ins".split())
#: The search ends after so many groups, plus a few for each text of a record.
_MOST_GROUPS = 160
_MOST_POSITIONS = 8
#: Loose text of this length, beside elements, is prose with links and stress in it.
_PROSE = 250


@dataclass(eq=False)
class Group:
    """The nodes that a path of steps gives in each record."""

    parent: "Group | None"
    step: Step | None
    cost: float
    batches: list[Batch]
    #: All the ways, of `COSTS`, in which its last step could be taken.
    ways: set[str] = field(default_factory=set)
    #: The steps that lead from it to other groups.
    exits: list[tuple[Step, "Group"]] = field(default_factory=list)

    @cached_property
    def nodes(self) -> list[Node]:
        return [node for _, nodes in self.batches for node in nodes]

    @cached_property
    def filled(self) -> int:
        """How many records have it."""
        return len({record for record, _ in self.batches})

    @property
    def path(self) -> list[Step]:
        return [*self.parent.path, self.step] if self.parent and self.step else []


def root_group(text: TextSpans) -> Group:
    """The records themselves."""
    return Group(None, None, 0, [(at, [record]) for at, record in enumerate(text.records)])


def find_groups(text: TextSpans) -> list[Group]:
    """The records themselves, and then every group that shows text in enough of them."""
    return _Search(text).run()


class _Search:
    def __init__(self, text: TextSpans) -> None:
        self._text = text
        self._queue: list[tuple[float, int, Hashable, str, Group]] = []
        self._order = count(0, -1)
        self._found: dict[Hashable, Group] = {}
        self._content: dict[Node, list[Predicate]] = {}
        self._selected: dict[tuple[str, Node], list[Node]] = {}
        self._equals: dict[Hashable, Node] = {}

    def run(self) -> list[Group]:
        text = self._text
        root = root_group(text)
        self._found[None] = root
        self._expand(root)
        budget = _MOST_GROUPS + 4 * max(text.pieces[record] for record in text.records)
        while self._queue and len(self._found) < budget:
            _, _, key, way, group = heapq.heappop(self._queue)
            known = self._found.setdefault(key, group)
            self._note(known, way, group.parent, group.step)
            if known is group:
                self._expand(group)
        return list(self._found.values())

    def _note(self, known: Group, way: str, parent: Group | None, step: Step | None) -> None:
        known.ways.add(way)
        if parent and step:
            parent.exits.append((step, known))

    def _expand(self, group: Group) -> None:
        if group.parent and group.step and not group.step.counted and group.step.refinements < 2:
            for move in self._refinements(group, group.step):
                self._push(group.parent, group.cost, *move)
        # What one record alone has is kept whole, and a run's children are reached through its parent.
        is_run = group.parent and any(node.tag == RUN for node in group.nodes)
        if not is_run and (group.filled > 1 or len(self._text.records) < 3) and not self._is_plain(group):
            for move in self._descents(group):
                self._push(group, group.cost, *move)

    def _is_plain(self, group: Group) -> bool:
        """Whether each node has one bit of text, marked up alike, so that its children tell nothing more."""
        text = self._text
        shown = [node for node in group.nodes if text.pieces[node]]
        return (
            all(text.pieces[node] == 1 for node in shown)
            and len({text.paths[text.leaves[node]] for node in shown}) == 1
        )

    def _push(
        self, parent: Group, base: float, step: Step, way: str, extra: float, batches: list[Batch]
    ) -> None:
        text = self._text
        nodes = [node for _, batch in batches for node in batch]
        if nodes and (nodes[0].tag == RUN or way == "unstruck"):
            key: Hashable = tuple(map(text.spans, nodes))
        elif any(map(text.pieces.__getitem__, nodes)):
            key = tuple(nodes)
        else:
            return
        if known := self._found.get(key):
            self._note(known, way, parent, step)
        else:
            group = Group(parent, step, base + COSTS[way] + extra, batches)
            heapq.heappush(self._queue, (group.cost, next(self._order), key, way, group))

    def _descents(self, group: Group) -> Iterator[_Move]:
        text = self._text
        parents = [(record, node) for record, nodes in group.batches for node in nodes if text.pieces[node]]
        found = _by_markup(
            [(at, [n for n in node.elements if not text.is_record(n)]) for at, node in parents]
        )
        moves = [
            (
                steps.children(tag, predicate and predicate.test),
                predicate.way if predicate else "tag",
                0.0,
                batches,
            )
            for (tag, predicate), batches in found.items()
        ]
        yield from moves
        is_named = group.parent is None or (len(group.path) == 1 and group.cost <= COSTS["tag"])
        if is_named and not text.nesting:
            yield from self._searches(parents)
        loose = sorted(size for _, node in parents if (size := _loose_size(node)))
        is_mixed = any(text.pieces[node] > 1 and _loose_size(node) for _, node in parents)
        if is_mixed and loose[len(loose) // 2] < _PROSE and len(parents) <= 6 * group.filled:
            yield from self._runs(parents, moves)

    def _searches(self, parents: list[tuple[int, Node]]) -> Iterator[_Move]:
        """Steps to descendants, which pass over wrappers that differ from record to record."""
        pieces = self._text.pieces
        found = _by_markup(
            [(at, [n for n in steps.below(node) if pieces[n]]) for at, node in parents], any_tag=True
        )
        for (tag, predicate), batches in found.items():
            way = predicate.way if predicate else "tag"
            is_telling = way in NAMING_WAYS or (not predicate and tag in _TELLING_TAGS)
            is_single = all(len(nodes) == 1 for _, nodes in batches)
            if is_single or ((is_telling or tag in ("a", "li", "p")) and not _are_nested(batches)):
                extra = (0.05 if is_telling else 1.5) + 0.1 * (tag == "*")
                yield steps.descendants(tag, predicate and predicate.test), way, extra, batches

    def _runs(self, parents: list[tuple[int, Node]], moves: list[_Move]) -> Iterator[_Move]:
        """Steps to the text that lies loose between the children."""
        found = [(steps.TEXTS, 0.5), (steps.without(steps.children("*")), 0.4)]
        seen: set[tuple[Node, ...]] = set()
        for step, way, _, batches in sorted(moves, key=lambda move: COSTS[move[1]]):
            nodes = tuple(node for _, batch in batches for node in batch)
            if nodes in seen or len(seen) > _MOST_POSITIONS or len(batches) < 0.2 * len(parents):
                continue
            seen.add(nodes)
            tag, extra = nodes[0].tag, COSTS[way] / 10
            if tag == "br":
                # A block ends a line too, and would join the next one where that is the first.
                has_blocks = any(each.tag in BLOCKS - {"br"} for each in parents[0][1].elements)
                found.append((steps.LINES, 0.6 * has_blocks))
                continue
            found += [(steps.without(step), extra), (steps.run_before(step), extra + 0.1)]
            found.append((steps.run_after(step, "*"), extra + 0.2))
            for predicate, _ in _common(self._bucket(batches), len(parents)):
                if predicate.way == "label" and predicate.test.xpath.startswith("starts-with"):
                    found.append((steps.run_after(step.where(predicate.test), tag, "br"), -1.0))
        for step, extra in found:
            yield (
                step,
                "run",
                extra,
                [(at, runs) for at, node in parents if (runs := self._select(step, node))],
            )

    def _select(self, step: Step, parent: Node) -> list[Node]:
        """The runs that a step gives. Runs of the same children are one node, which is described once."""
        key = step.xpath, parent
        if key not in self._selected:
            runs = step.select(parent)
            self._selected[key] = [self._equals.setdefault((parent, *run.children), run) for run in runs]
        return self._selected[key]

    def _bucket(self, batches: list[Batch]) -> dict[Predicate, list[Batch]]:
        """For each predicate that some of the nodes pass, those nodes."""
        found: dict[Predicate, list[Batch]] = {}
        for record, nodes in batches:
            own: dict[Predicate, list[Node]] = {}
            for node in nodes:
                if node not in self._content:
                    shown = self._text.pieces[node]
                    self._content[node] = [*dict.fromkeys(content_predicates(node))] if 0 < shown < 20 else []
                for predicate in self._content[node]:
                    own.setdefault(predicate, []).append(node)
            for predicate, passed in own.items():
                found.setdefault(predicate, []).append((record, passed))
        return found

    def _refinements(self, group: Group, step: Step) -> Iterator[_Move]:
        """Predicates that take a part of the group."""
        batches, size = group.batches, len(group.nodes)
        widest = max(len(nodes) for _, nodes in batches)
        if size < 3 and len(self._text.records) > 3:
            return
        for predicate, part in _common(self._bucket(batches), group.filled):
            if widest > 1 or predicate.way != "neighbour":
                # A label is worth a predicate even where every node has it: a later page may have others.
                yield step.where(predicate.test), predicate.way, -1.05 * (predicate.way == "label"), part
        kinds = Counter(kind_of(visible_text(node)) for node in group.nodes)
        tests = [(is_kind(kind), "kind") for kind in kinds if kind != "text" and len(kinds) > 1]
        if widest > 1:
            tests += [(~test, "kind") for test, _ in tests]
            tests += [(~HAS_DIGITS, "negation"), (~HAS_CLASS, "kind")]
            marks = Counter(each for node in group.nodes for each in markup_predicates(node)[:3])
            tests += [(~each.test, "negation") for each, n in marks.most_common(6) if 1 < n < size][:3]
        for test, way in tests if not step.refinements else ():
            part = [(at, kept) for at, nodes in batches if (kept := list(filter(test.holds, nodes)))]
            if 0 < sum(len(nodes) for _, nodes in part) < size:
                yield step.where(test), way, -0.8, part
        if "money" in kinds or any(is_priced(visible_text(node)) for node in group.nodes[:3]):
            yield from self._current_prices(group, step)
        if widest > 1:
            yield from self._positions(group, step, widest)

    def _current_prices(self, group: Group, step: Step) -> Iterator[_Move]:
        nodes = [node for node in group.nodes if node.tag != RUN and self._text.pieces[node] < 9]
        if (
            group.parent
            and len(nodes) == len(group.nodes)
            and any(steps.is_struck(n) for node in nodes for n in node.walk())
        ):
            current = steps.unstruck(step)
            parents = [(at, node) for at, batch in group.parent.batches for node in batch]
            yield (
                current,
                "unstruck",
                -0.8,
                [(at, kept) for at, node in parents if (kept := current.select(node))],
            )

    def _positions(self, group: Group, step: Step, widest: int) -> Iterator[_Move]:
        batches, pieces = group.batches, self._text.pieces
        is_steady = all(len(nodes) == widest for _, nodes in batches)
        is_cell = group.nodes[0].tag in ("td", "th")
        # Values that only their order tells apart are left unread, and never shifted, where one is missing.
        among = (
            widest if is_steady and not is_cell and all(0 < pieces[node] <= 3 for node in group.nodes) else 0
        )
        # A search passes over elements without text, so they must not be counted.
        is_search = step.xpath.startswith(".//")
        step = step.where(HAS_TEXT) if is_search else step
        shown = not is_search and steps.has_hidden_siblings(group.nodes)
        places = [
            (str(at + 1), slice(at, at + 1))
            for at in range(widest if is_steady else min(widest, _MOST_POSITIONS))
        ]
        if not is_steady:
            places += [("last()", slice(-1, None)), ("last() - 1", slice(-2, -1))]
        if widest > 2:
            places += [("position() > 1", slice(1, None)), ("position() < last()", slice(-1))]
        for rank, (position, part) in enumerate(places):
            opens = position == "1" and self._opens_record(group)
            refined = step.at(position, part, among=0 if opens else among, shown=shown)
            taken = [(at, nodes[part]) for at, nodes in batches if nodes[part]]
            yield refined, "position", min(rank, 9) / 100 - 0.8, taken

    def _opens_record(self, group: Group) -> bool:
        text = self._text
        record, nodes = group.batches[0]
        return (
            text.spans(nodes[0])[:1] == ()
            or text.spans(nodes[0])[0][0] == text.spans(text.records[record])[0][0]
        )


def _by_markup(
    batches: list[Batch], *, any_tag: bool = False
) -> dict[tuple[str, Predicate | None], list[Batch]]:
    """The nodes by their tag, and by their tag and each predicate on markup."""
    found: dict[tuple[str, Predicate | None], list[Batch]] = {}
    for record, nodes in batches:
        own: dict[tuple[str, Predicate | None], list[Node]] = {}
        for node in nodes:
            own.setdefault((node.tag, None), []).append(node)
            for predicate in markup_predicates(node):
                own.setdefault((node.tag, predicate), []).append(node)
                if any_tag and predicate.way in NAMING_WAYS:
                    own.setdefault(("*", predicate), []).append(node)
        for key, kept in own.items():
            found.setdefault(key, []).append((record, kept))
    return found


def _common(found: dict[Predicate, list[Batch]], filled: int) -> Iterator[tuple[Predicate, list[Batch]]]:
    """The predicates that hold in enough records to be the template's, and not the data's."""
    for key, batches in found.items():
        way = key.way
        least = 0.7 * filled if way == "neighbour" else 0 if way in ("label", "unit") else 0.1 * filled
        if len({record for record, _ in batches}) >= max(min(2, filled), least):
            yield key, batches


def _are_nested(batches: list[Batch]) -> bool:
    return any(one.end > other.index for _, nodes in batches for one, other in pairwise(nodes))


def _loose_size(node: Node) -> int:
    """The length of the text with letters or digits that stands directly in a node."""
    return sum(len(child.strip()) for child in node.children if isinstance(child, str) and has_content(child))
