"""The path that selects a region's records, on the pages it was found on and on later ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from xqmid.mine.mirror import runs
from xqmid.mine.regions.path_predicates import (
    LABEL,
    find_shared_tokens,
    list_name_tests,
    propose_tests,
    sort_telling,
)
from xqmid.mine.regions.record_groups import sort_nodes
from xqmid.mine.sampling import spread
from xqmid.mine.selectors import (
    Step,
    Test,
    has_class,
    stable,
    starts_with,
)
from xqmid.page import XHTML, Node, visible_text
from xqmid.page.outline import has_text
from xqmid.values.shapes import COLONS, has_digit
from xqmid.xquery import literal

_MOST_TESTS, _MOST_PLACES = 5, 3
#: A path longer than this many characters loses whatever makes no difference on the pages.
_LONGEST = 200
_ADVERTS = ("ad", "advert", "advertisement")
#: For the advert that a later page may dress as a record.
_NO_ADVERT = ~Test(
    f"tokenize(@class) = ({', '.join(map(literal, _ADVERTS))})",
    lambda node: any(token in _ADVERTS for token in node.classes),
)
_BEFORE_PARAGRAPHS = Test(
    "not(preceding-sibling::h:p)",
    lambda node: next(node.element.itersiblings(f"{{{XHTML}}}p", preceding=True), None) is None,
)


@dataclass(frozen=True)
class Location:
    """How to get from a page's body to its records."""

    steps: tuple[Step, ...]
    #: How many of the steps lead to the element that holds all the records.
    container_steps: int
    #: For records that run on over their siblings, the siblings that end one.
    ends: tuple[Step, ...] | None = None
    #: For records that are divided by one of `runs.SEPARATORS`; the steps then lead to their parent.
    separator: str = ""
    #: For paragraphs whose `<p>` only parts them, where the first record starts, which none holds.
    opening: Step | None = None
    #: For records that run on, their second element, which starts a record that lacks its first.
    second: Step | None = None
    #: Where further records stand, such as one that is featured above the list.
    others: tuple["Location", ...] = ()
    #: Whether records lie within one another, as replies do. Each is then read without those that it holds.
    is_nested: bool = False
    #: For runs, the path from a first element or a divided parent to its heading, which becomes `@section`.
    heading: str = ""

    @property
    def container(self) -> str:
        return _path(self.steps[: self.container_steps])

    @property
    def records(self) -> str:
        if self.is_nested:
            return f"local:unnested({replace(self, is_nested=False).records})"
        if self.others:
            return f"({' | '.join(each.records for each in self._places())})"
        if self.separator:
            return (
                f"{_path(self.steps)} ! {self._titled(f'local:divided(., {literal(self.separator)})', '.')}"
            )
        if self.opening:
            return f"{_path(self.steps[:-1])} ! (local:runs({self.opening}, h:p), {self.steps[-1]})"
        if self.ends is None:
            return _path(self.steps)
        ends = " | ".join(map(str, self.ends)) or "()"
        if self.steps[-1].deep:
            path = _path(self.steps)
            return self._titled(f"local:runs({path}, {path}/../({ends}))", path)
        starts = f"local:starts({self.steps[-1]}, {self.second})" if self.second else self.steps[-1]
        return f"{_path(self.steps[:-1])} ! {self._titled(f'local:runs({starts}, {ends})', str(starts))}"

    def _titled(self, found: str, starts: str) -> str:
        titles = f"{starts}[local:shown(.)] ! string({self.heading} ! local:text(.))"
        return f"local:titled({found}, {titles})" if self.heading else found

    def select(self, body: Node) -> list[Node]:
        """A node for each record on a page."""
        if self.is_nested:
            return runs.unnested(replace(self, is_nested=False).select(body))
        if self.others:
            return list(sort_nodes({node for each in self._places() for node in each.select(body)}))
        nodes = _select(self.steps, body)
        if self.separator:
            return [run for parent in nodes for run in runs.divided(parent, self.separator)]
        if self.second:
            nodes = runs.with_late_starts(nodes, self.second.select(_select(self.steps[:-1], body)))
        if (ends := self.ends) is not None:
            return runs.starting_at(nodes, lambda node: any(end.passes(node) for end in ends))
        if self.opening:
            return [*_up_to_paragraph(_select((*self.steps[:-1], self.opening), body)), *nodes]
        return nodes

    def _places(self) -> list["Location"]:
        return [replace(self, others=()), *self.others]


def locate(found: Sequence[Sequence[Node]], *, runs_on: bool = False, separator: str = "") -> Location:
    """A path to the nodes found on some pages and, as far as tests can tell them apart, to no others.

    Where no one path does that, records that stand in a few places get a path for each.
    """
    location, extras = _locate_together(found, runs_on, separator)
    if extras and not (runs_on or separator or location.opening):
        places: dict[object, list[list[Node]]] = defaultdict(lambda: [[] for _ in found])
        for page, nodes in enumerate(found):
            for node in nodes:
                places[node.tag, *(each.tag for each in node.ancestors())][page].append(node)
        if 1 < len(places) <= _MOST_PLACES:
            largest_first = sorted(places.values(), key=lambda place: -sum(map(len, place)))
            parts = [_locate_together(list(filter(None, place)), False, "") for place in largest_first]
            if sum(count for _, count in parts) < extras and not any(each.opening for each, _ in parts):
                location = replace(parts[0][0], others=tuple(each for each, _ in parts[1:]))
    return _within_limit(location, found)


def with_place(
    location: Location, found: Sequence[Sequence[Node]], records: Sequence[Sequence[Node]]
) -> Location:
    """The location of `records` with a path to some further nodes, if one selects no others."""
    other, extras = _locate_together(found, False, "")
    if extras or other.opening or location.opening:
        return location
    return _within_limit(replace(location, others=(*location.others, other)), [*found, *records])


def _locate_together(found: Sequence[Sequence[Node]], runs_on: bool, separator: str) -> tuple[Location, int]:
    """One path to all the nodes, and how many others it selects."""
    lines = [[[*reversed([*node.ancestors()]), node] for node in nodes] for nodes in found]
    shared = min(_shared_depth(each, own=bool(separator)) for each in lines)
    everyone = [line for each in lines for line in each]
    top, anchor = _anchor([each[0][:shared] for each in lines])
    starts, wanted = [each[0][top] for each in lines], {line[-1] for line in everyone}
    tried = []
    for depths in _depths(everyone, top, shared):
        levels = [list(dict.fromkeys(line[depth] for line in everyone)) for depth in depths]
        # The steps that count from the record up start with one that skips what lies between.
        steps = [
            replace(_plain_step(level), deep=depth == min(depths) < 0)
            for depth, level in zip(depths, levels, strict=True)
        ]
        tried.append(_narrowed(steps, levels, starts, wanted, runs_on=runs_on))
        if not tried[-1][1]:
            break
    steps, extras = min(tried, key=lambda each: each[1])
    container_steps = len(anchor) + shared - top - 1
    location = Location((*anchor, *steps), container_steps, separator=separator)
    if runs_on:
        kinds = sorted({kind for nodes in found for kind in runs.intruders(nodes)})
        ends = [Step(tag, (has_class(token),) if token else ()) for tag, token in kinds]
        records = [run for nodes in found for run in runs.starting_at(nodes)]
        own = [node for run in records for node in run.elements]
        ends = [end for end in ends if not any(map(end.passes, own))]
        return replace(
            location, ends=tuple(ends), second=None if steps[-1].deep else _second(records)
        ), extras
    if not separator and all(map(_NO_ADVERT.holds, wanted)) and steps[-1].tests and not steps[-1].position:
        location = replace(location, steps=(*location.steps[:-1], steps[-1].also(_NO_ADVERT)))
    if not separator and len(location.steps) == container_steps + 1:
        location = replace(location, opening=_opening(found[0]))
    return _shortened(location, [each[0][0] for each in lines]), extras


def _depths(lines: list[list[Node]], top: int, shared: int) -> Iterator[list[int]]:
    """Choices of the places in the lines of ancestors that get a step, counted from either end."""
    if len({tuple([node.tag for node in line[top:-1]]) for line in lines}) == 1:
        yield [*range(top + 1, len(lines[0]))]
        return
    for count in range(1, min(4, min(map(len, lines)) - shared + 1)):
        yield [*range(top + 1, shared), *range(-count, 0)]


def _within_limit(location: Location, found: Sequence[Sequence[Node]]) -> Location:
    """The location, made simpler while it is too long and still selects the same."""
    if len(location.records) <= _LONGEST:
        return location
    bodies = {[node, *node.ancestors()][-1] for node, *_ in found}

    def selected(each: Location) -> list[object]:
        return [[node.children for node in each.select(body)] for body in bodies]

    wanted = selected(location)
    while len(location.records) > _LONGEST:
        simpler = next((each for each in _simpler(location) if selected(each) == wanted), None)
        if simpler is None:
            break
        location = simpler
    return location


def _simpler(location: Location) -> Iterator[Location]:
    """The location with one test or wrapper fewer: first of its other places, then from the top down."""
    others, steps = location.others, location.steps
    if location.second:
        yield replace(location, second=None)
    for at, other in enumerate(others):
        yield from (
            replace(location, others=(*others[:at], each, *others[at + 1 :])) for each in _simpler(other)
        )
    for at in range(1, location.container_steps - 1):
        if not steps[at + 1].position:
            skipping = (*steps[:at], replace(steps[at + 1], deep=True), *steps[at + 2 :])
            yield replace(location, steps=skipping, container_steps=location.container_steps - 1)
    for at, step in enumerate(steps):
        # The tests that the first and the last step open with say what the list and its records are.
        for test in reversed(step.tests[at in (0, len(steps) - 1) :]):
            fewer = replace(step, tests=tuple(each for each in step.tests if each != test))
            yield replace(location, steps=(*steps[:at], fewer, *steps[at + 1 :]))


def _second(records: list[Node]) -> Step | None:
    """The step to the element that a class or a label shows to be each record's second, and no other."""
    parts = [run.elements for run in records]
    if not all(len(each) > 1 for each in parts):
        return None
    node = parts[0][1]
    label = LABEL.match(visible_text(node))
    tests = [has_class(token) for token in sort_telling(stable(node.classes))[:1]]
    tests += [starts_with(label[0])] if label and label[0].endswith(COLONS) else []
    usual = Counter(tuple(map(runs.kind, each)) for each in parts).most_common(1)[0][0]

    def opens(step: Step, own: list[Node]) -> bool:
        """Whether the step passes the second element, and then only the start of a record's whole rest."""
        places = [at for at, each in enumerate(own) if step.passes(each)]
        rests = (tuple(map(runs.kind, own[at : at + len(usual) - 1])) for at in places[1:])
        return places[:1] == [1] and all(rest == usual[1:] and len(set(usual)) > 2 for rest in rests)

    steps = (Step(node.tag, (test,)) for test in tests)
    return next((step for step in steps if all(opens(step, each) for each in parts)), None)


def _opening(records: Sequence[Node]) -> Step | None:
    """The step to an element before the first paragraph, from which on the markup is that of a record."""
    first = records[0]
    if first.tag != "p" or not first.parent or not (lead := first.elements[:1]):
        return None
    step = Step(lead[0].tag, (_BEFORE_PARAGRAPHS,), position=1)
    for run in _up_to_paragraph(step.select([first.parent])):
        own = {node.tag for node in run.walk()} - {runs.RUN}
        if len(own) > 1 and any(own == {node.tag for node in each.walk()} - {"p"} for each in records[:8]):
            return step
    return None


def _up_to_paragraph(starts: list[Node]) -> list[Node]:
    return runs.starting_at(starts, lambda node: node.tag == "p")


def _path(steps: Sequence[Step]) -> str:
    tail = "".join(f"/{step}" for step in steps)
    return tail if steps and steps[0].deep else "/h:html/h:body" + tail


def _select(steps: Sequence[Step], start: Node) -> list[Node]:
    nodes = [start]
    for step in steps:
        nodes = step.select(nodes)
    return nodes


def _shared_depth(lines: list[list[Node]], *, own: bool) -> int:
    """How many nodes, from the body down, lie around all the records."""
    first, last = lines[0], lines[-1]
    depth = sum(one is other for one, other in zip(first, last, strict=False))
    return depth if own else min(depth, len(first) - 1)


def _anchor(lines: list[list[Node]]) -> tuple[int, list[Step]]:
    """The lowest ancestor that an id, class or tag picks out on every page: its depth, and the step to it."""
    for depth in range(len(lines[0]) - 1, 0, -1):
        node = lines[0][depth]
        steps = [Step(node.tag, (test,), deep=True) for test in list_name_tests(node)]
        if node.tag == "main":
            steps.append(Step(node.tag, deep=True))
        for step in steps:
            if all(step.select(line[:1]) == [line[depth]] for line in lines):
                return depth, [step]
    return 0, []


def _plain_step(nodes: list[Node]) -> Step:
    tokens = [token for token in sort_telling(find_shared_tokens(nodes)) if not has_digit(token)]
    tags = {node.tag for node in nodes}
    return Step("*" if len(tags) > 1 else tags.pop(), tuple(map(has_class, tokens[:1])))


def _narrowed(
    steps: list[Step], levels: list[list[Node]], starts: list[Node], wanted: set[Node], *, runs_on: bool
) -> tuple[list[Step], int]:
    """The steps with the tests that shut out the most of what is not wanted, and how much is left of that."""
    for left in reversed(range(_MOST_TESTS + 1)):
        selected = [node for start in starts for node in _select(steps, start)]
        # An element that shows nothing gives no record, but it would cut a run short.
        extra = [node for node in selected if node not in wanted and (runs_on or _shows_something(node))]
        if not (extra and left):
            break
        best: tuple[float, int, Step] | None = None
        others = Counter(spread(extra, 200))
        for at in reversed(range(len(steps))):
            members = set(levels[at])
            rivals = Counter({node: count for node, count in others.items() if node not in members})
            gain, step = _sharpened(steps[at], levels[at], rivals, len(starts), runs_on)
            if gain > (best[0] if best else 0):
                best = gain, at, step
            if steps[at].deep:
                break
            others = _parents(others)
        if best is None:
            break
        steps = [*steps[: best[1]], best[2], *steps[best[1] + 1 :]]
    return steps, len(extra)


def _shows_something(node: Node) -> bool:
    return has_text(node) or any(each.tag == "img" for each in node.walk())


def _parents(nodes: Counter[Node]) -> Counter[Node]:
    parents: Counter[Node] = Counter()
    for node, count in nodes.items():
        parents[node.parent or node] += count
    return parents


def _sharpened(
    step: Step, members: list[Node], rivals: Counter[Node], pages: int, runs_on: bool
) -> tuple[float, Step]:
    """The step with the one further test that shuts out the most rivals, and what that gains."""
    best = 0.0, step
    if not rivals or step.position:
        return best
    total = rivals.total()
    for trust, test in propose_tests(
        members, spread(list(rivals), 12), single=len(members) == pages, runs_on=runs_on
    ):
        if trust * total > best[0]:
            gain = trust * sum(count for node, count in rivals.items() if not test.holds(node))
            if gain > best[0] and all(map(test.holds, members)):
                best = gain, step.also(test)
    if len(members) == pages and not step.deep and _POSITION_TRUST * total > best[0]:
        positions = {step.select([node.parent or node]).index(node) + 1 for node in members}
        if len(positions) == 1:
            return _POSITION_TRUST * total, replace(step, position=positions.pop())
    return best


_POSITION_TRUST = 0.45


def _shortened(location: Location, bodies: list[Node]) -> Location:
    """The location without the wrappers between the container and records that a class picks out."""
    steps, count = location.steps, location.container_steps
    if len(steps) - count < 2 or not steps[-1].tests or not steps[-1].tests[0].xpath.startswith("contains"):
        return location
    short = replace(location, steps=(*steps[:count], replace(steps[-1], deep=True)))
    return short if all(short.select(body) == location.select(body) for body in bodies) else location
