"""The path that selects a region's records, on the pages it was found on and on later ones."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from xqmid.mine.mirror import runs
from xqmid.mine.regions.context import ROLES, roles_of_name
from xqmid.mine.sampling import spread
from xqmid.mine.selectors import (
    Step,
    Test,
    has_attribute,
    has_below,
    has_class,
    is_generated,
    is_utility,
    stable,
    starts_with,
)
from xqmid.page import XHTML, Node, visible_text
from xqmid.values.shapes import COLONS, has_digit
from xqmid.xquery import literal

_MOST_TESTS = 6
_LABEL = re.compile(r"[^\d:：]{2,30}[:：]|[^\W\d]{2,30}")
_ADVERTS = ("ad", "advert", "advertisement", "sponsored")
#: For the advert that a later page may dress as a record.
_NO_ADVERT = ~Test(
    f"tokenize(@class) = ({', '.join(map(literal, _ADVERTS))})",
    lambda node: any(token in _ADVERTS for token in node.classes),
)
_BEFORE_PARAGRAPHS = Test(
    "not(preceding-sibling::h:p)",
    lambda node: next(node.element.itersiblings(f"{{{XHTML}}}p", preceding=True), None) is None,
)
_TELLING = 1 << ROLES.index("record") | 1 << ROLES.index("main")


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

    @property
    def container(self) -> str:
        return _path(self.steps[: self.container_steps])

    @property
    def records(self) -> str:
        if self.separator:
            return f"{_path(self.steps)} ! local:divided(., {literal(self.separator)})"
        if self.opening:
            return f"{_path(self.steps[:-1])} ! (local:runs({self.opening}, h:p), {self.steps[-1]})"
        if self.ends is None:
            return _path(self.steps)
        ends = " | ".join(map(str, self.ends)) or "()"
        if self.steps[-1].deep:
            return f"local:runs({_path(self.steps)}, {_path(self.steps)}/../({ends}))"
        return f"{_path(self.steps[:-1])} ! local:runs({self.steps[-1]}, {ends})"

    def select(self, body: Node) -> list[Node]:
        """A node for each record on a page."""
        nodes = _select(self.steps, body)
        if self.separator:
            return [run for parent in nodes for run in runs.divided(parent, self.separator)]
        if (ends := self.ends) is not None:
            return runs.starting_at(nodes, lambda node: any(end.passes(node) for end in ends))
        if self.opening:
            return [*_up_to_paragraph(_select((*self.steps[:-1], self.opening), body)), *nodes]
        return nodes


def locate(found: Sequence[Sequence[Node]], *, runs_on: bool = False, separator: str = "") -> Location:
    """A path to the nodes found on some pages and, as far as tests can tell them apart, to no others."""
    lines = [[[*reversed([*node.ancestors()]), node] for node in nodes] for nodes in found]
    bodies = [each[0][0] for each in lines]
    shared = min(_shared_depth(each, own=bool(separator)) for each in lines)
    everyone = [line for each in lines for line in each]
    top, anchor = _anchor([each[0][:shared] for each in lines])
    uniform = len({tuple([node.tag for node in line[top:-1]]) for line in everyone}) == 1
    depths = [*range(top + 1, len(everyone[0]) if uniform else shared), *([] if uniform else [-1])]
    levels = [list(dict.fromkeys(line[depth] for line in everyone)) for depth in depths]
    steps = [_plain_step(level) for level in levels]
    if not uniform:
        steps[-1] = replace(steps[-1], deep=True)
    starts = [each[0][top] for each in lines]
    wanted = {line[-1] for line in everyone}
    steps = _narrowed(steps, levels, starts, wanted, empty_counts=runs_on)
    container_steps = len(anchor) + shared - top - 1
    location = Location((*anchor, *steps), container_steps, separator=separator)
    if runs_on:
        kinds = sorted({kind for nodes in found for kind in runs.intruders(nodes)})
        ends = [Step(tag, (has_class(token),) if token else ()) for tag, token in kinds]
        own = [node for nodes in found for run in runs.starting_at(nodes) for node in run.elements]
        return replace(location, ends=tuple(end for end in ends if not any(map(end.passes, own))))
    if not separator and all(map(_NO_ADVERT.holds, wanted)) and steps[-1].tests and not steps[-1].position:
        location = replace(location, steps=(*location.steps[:-1], steps[-1].also(_NO_ADVERT)))
    if not separator and len(location.steps) == container_steps + 1:
        location = replace(location, opening=_opening(found[0]))
    return _shortened(location, bodies)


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
    by_tag: list[dict[str, list[Node]]] = [{} for _ in lines]
    for line, index in zip(lines, by_tag, strict=True):
        for node in line[0].walk():
            index.setdefault(node.tag, []).append(node)
    for depth in range(len(lines[0]) - 1, 0, -1):
        node = lines[0][depth]
        steps = [Step(node.tag, (test,), deep=True) for test in _names(node)]
        if node.tag == "main":
            steps.append(Step(node.tag, deep=True))
        for step in steps:
            matches = ([each for each in index.get(node.tag, ()) if step.passes(each)] for index in by_tag)
            if all(found == [line[depth]] for found, line in zip(matches, lines, strict=True)):
                return depth, [step]
    return 0, []


def _names(node: Node) -> Iterator[Test]:
    name = node.attrs.get("id", "")
    if name and not is_generated(name) and not has_digit(name[-1]):
        yield has_attribute("id", name)
    for token in _telling(stable(node.classes)):
        if not has_digit(token):
            yield has_class(token)


def _telling(tokens: Sequence[str]) -> list[str]:
    """The tokens that say what their bearer is, those that speak of records or lists first."""
    tokens = [token for token in tokens if not is_utility(token)]
    return sorted(tokens, key=lambda token: not roles_of_name(token) & _TELLING)


def _shared_tokens(nodes: list[Node]) -> list[str]:
    lists = list(dict.fromkeys(stable(node.classes) for node in nodes))
    return [token for token in lists[0] if all(token in other for other in lists)]


def _plain_step(nodes: list[Node]) -> Step:
    tokens = [token for token in _telling(_shared_tokens(nodes)) if not has_digit(token)]
    tags = {node.tag for node in nodes}
    return Step("*" if len(tags) > 1 else tags.pop(), tuple(map(has_class, tokens[:1])))


def _narrowed(
    steps: list[Step], levels: list[list[Node]], starts: list[Node], wanted: set[Node], *, empty_counts: bool
) -> list[Step]:
    """The steps with tests added, one at a time, that shut out the most of what is not wanted."""
    for _ in range(_MOST_TESTS):
        selected = [node for start in starts for node in _select(steps, start)]
        # An element with no text gives no record, but it would cut a run short.
        extra = [node for node in selected if node not in wanted and (empty_counts or visible_text(node))]
        best: tuple[float, int, Step] | None = None
        others = Counter(spread(extra, 200))
        for at in reversed(range(len(steps))):
            members = set(levels[at])
            rivals = Counter({node: count for node, count in others.items() if node not in members})
            gain, step = _sharpened(steps[at], levels[at], rivals, len(starts))
            if gain > (best[0] if best else 0):
                best = gain, at, step
            if steps[at].deep:
                break
            others = _parents(others)
        if best is None:
            break
        steps = [*steps[: best[1]], best[2], *steps[best[1] + 1 :]]
    return steps


def _parents(nodes: Counter[Node]) -> Counter[Node]:
    parents: Counter[Node] = Counter()
    for node, count in nodes.items():
        parents[node.parent or node] += count
    return parents


def _sharpened(step: Step, members: list[Node], rivals: Counter[Node], pages: int) -> tuple[float, Step]:
    """The step with the one further test that shuts out the most rivals, and what that gains."""
    best = 0.0, step
    if not rivals or step.position:
        return best
    total = rivals.total()
    for trust, test in _tests(members, spread(list(rivals), 12), single=len(members) == pages):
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


def _tests(members: list[Node], rivals: list[Node], *, single: bool) -> Iterator[tuple[float, Test]]:
    """Tests to try, each with how far it can be trusted not to shut out a true record on a later page."""
    first = members[0]
    if single:
        yield from ((1.0, test) for test in _names(first))
    own = {token for node in members for token in stable(node.classes)}
    for token in dict.fromkeys(
        token for node in rivals for token in stable(node.classes) if token not in own
    ):
        yield 0.8 if is_utility(token) else 0.95, ~has_class(token)
    for token in _shared_tokens(members):
        yield 0.9, has_class(token)
    yield 0.95, ~_has_children("th", 1)
    for tag in dict.fromkeys(child.tag for child in first.elements):
        least = min(sum(child.tag == tag for child in node.elements) for node in members)
        for count in range(1, min(least, 6) + 1):
            yield 0.85 - count / 100, _has_children(tag, count)
    for name in first.attrs:
        if name != "style":
            yield 0.7, has_attribute(name)
    for rival in rivals:
        yield from ((0.7, ~has_attribute(name)) for name in rival.attrs if name not in first.attrs)
        yield from ((0.7, ~test) for test in _names(rival))
    below = [node for node in list(first.walk())[1:40] if node.tag != "br"]
    yield from ((0.75, has_below(tag)) for tag in dict.fromkeys(node.tag for node in below))
    for tag, token in dict.fromkeys(
        (node.tag, token) for node in below for token in stable(node.classes)[:1]
    ):
        yield 0.65, has_below(tag, token)
    unlike = (node for rival in rivals[:4] for node in list(rival.walk())[1:8])
    for tag, tokens in dict.fromkeys((node.tag, stable(node.classes)[:1]) for node in unlike):
        yield 0.6, ~has_below(tag, *tokens)
    for name in ("style", "width", "align", "valign", "bgcolor", "colspan"):
        if name in first.attrs:
            yield 0.5, has_attribute(name, first.attrs[name])
    if not single and (label := _LABEL.match(visible_text(first))):
        yield 0.9 if label[0].endswith(COLONS) else 0.45, starts_with(label[0])
    for text in dict.fromkeys(visible_text(rival) for rival in rivals[:4]):
        if len(text) < 200:
            yield 0.4, ~_reads(text)
    yield from ((0.3, has_class(token)) for token in first.classes if is_generated(token))


def _has_children(tag: str, count: int) -> Test:
    xpath = f"h:{tag}" if count == 1 else f"h:{tag}[{count}]"
    name = f"{{{XHTML}}}{tag}"
    return Test(xpath, lambda node: len(node.element.findall(name)) >= count)


def _reads(text: str) -> Test:
    return Test(f"local:text(.) = {literal(text)}", lambda node: visible_text(node) == text)


def _shortened(location: Location, bodies: list[Node]) -> Location:
    """The location without the wrappers between the container and records that a class picks out."""
    steps, count = location.steps, location.container_steps
    if len(steps) - count < 2 or not steps[-1].tests or not steps[-1].tests[0].xpath.startswith("contains"):
        return location
    short = replace(location, steps=(*steps[:count], replace(steps[-1], deep=True)))
    return short if all(short.select(body) == location.select(body) for body in bodies) else location
