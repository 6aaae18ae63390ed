"""Every way in which a page might be read as a list of records."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from xqmid.mine.mirror import runs
from xqmid.mine.regions import region_model
from xqmid.mine.regions.cycles import label_cycles
from xqmid.mine.regions.record_groups import Group, complete_group, like_nodes, sort_nodes
from xqmid.mine.regions.subtree_stats import (
    DATE,
    HEADING,
    HEADINGS,
    IMAGE,
    LINK,
    PRICE,
    SubtreeStats,
    Tally,
    compare_shapes,
    find_common_bits,
    link_shape,
)
from xqmid.mine.sampling import spread
from xqmid.mine.selectors import content_classes
from xqmid.page import Node

# So many groups are looked at closely; past the fewest, only those with this share of the best one's promise.
_FEWEST_GROUPS, _MOST_GROUPS, _UNLIKELY = 8, 28, 0.002
_MOST_ALIKE, _MOST_OPENERS = 3, 6
# Only so many groups, those with the most text, are screened.
_MOST_SCREENED = 120
#: Beyond this many characters, a longer record is no likelier to be one of a list.
LONG_RECORD = 400
# Records are runs of siblings when this share of a group's members is followed by more text.
_FOLLOWED = 0.5
# The likeness from which runs are taken for the records, rather than any one of their nodes.
_REGULAR = 0.8
# Fewer like elements within one another are mere wrappers.
_SHORTEST_CHAIN = 4


@dataclass
class Candidate:
    """A possible region."""

    #: The records, or the first node of each, or the parents whose content `separator` divides.
    nodes: Group
    #: One for each record.
    tallies: list[Tally]
    #: Whether each record runs on from its node over the siblings that follow.
    runs_on: bool = False
    #: One of `runs.SEPARATORS`, if that is what divides the records.
    separator: str = ""
    #: In how many ways it was found, which grows with the number of fields that its records share.
    support: int = 0

    @cached_property
    def size(self) -> int:
        return sum([tally.size for tally in self.tallies])

    @cached_property
    def sample(self) -> list[Tally]:
        return spread(self.tallies, 16)

    @cached_property
    def shape(self) -> int:
        return find_common_bits([tally.shape for tally in self.tallies])

    @cached_property
    def likeness(self) -> float:
        """How like the common shape its records are, on average."""
        return sum([compare_shapes(tally.shape, self.shape) for tally in self.sample]) / len(self.sample)

    @cached_property
    def container(self) -> Node:
        """The lowest node that holds all the records."""
        if self.separator and not self.nodes[1:]:
            return self.nodes[0]
        above = set(self.nodes[0].ancestors())
        return next(node for node in self.nodes[-1].ancestors() if node in above)

    @cached_property
    def content(self) -> frozenset[int]:
        """Stands for its records' texts."""
        return frozenset(tally.digest for tally in self.tallies)

    @cached_property
    def span(self) -> tuple[int, int]:
        """Where its text starts and ends within the page's."""
        return self.tallies[0].start, self.tallies[-1].start + self.tallies[-1].size

    def records(self) -> list[Node]:
        """A node for each record."""
        if self.separator:
            return [run for parent in self.nodes for run in runs.divided(parent, self.separator)]
        return runs.starting_at(self.nodes) if self.runs_on else list(self.nodes)


def find_candidates(stats: SubtreeStats) -> list[Candidate]:
    """The page's possible regions, in an order that depends on the page alone."""
    tallies = stats.tallies
    groups, sizes = find_groups(stats)
    found: dict[Group, Candidate] = {}
    for group in _promising(groups, sizes, stats):
        if members := complete_group(group, stats):
            if members not in found:
                found[members] = Candidate(members, [tallies[node.index] for node in members])
            found[members].support += groups[group]
    running = []
    for group in _openers(sizes, stats):
        if candidate := _running_on(group, stats):
            candidate.support = groups[group] or 1
            running.append(candidate)
    for starts, lines in label_cycles(stats):
        running.append(
            Candidate(
                starts,
                list(map(stats.tally, runs.split_at(starts))),
                runs_on=True,
                support=len(lines) // len(starts),
            )
        )
        found = {group: each for group, each in found.items() if not lines.issuperset(group)}
    whole = [each for each in found.values() if not any(_absorbs(run, each) for run in running)]
    return [*whole, *running, *_divided(stats), *_unclosed(stats)]


def find_groups(stats: SubtreeStats) -> tuple[Counter[Group], dict[Group, int]]:
    """The groups to screen, with the support of each; and the size of every group's text."""
    groups, tallies = like_nodes(stats), stats.tallies
    sizes = {group: sum([tallies[node.index].size for node in group]) for group in groups}
    largest = sorted(groups, key=lambda group: -min(sizes[group], LONG_RECORD * len(group)))
    return Counter({group: groups[group] for group in largest[:_MOST_SCREENED]}), sizes


def screening_features(
    groups: Counter[Group], sizes: dict[Group, int], stats: SubtreeStats
) -> list[list[float]]:
    """For each group, the few cheap figures by which most groups are set aside."""
    tallies, rows = stats.tallies, []
    for group, support in groups.items():
        count, size, lead = len(group), sizes[group], group[len(group) // 2]
        first, usual, last = tallies[group[0].index], tallies[lead.index], tallies[group[-1].index]
        worth = min(usual.size, first.size + last.size, LONG_RECORD) * (count - 1)
        rows.append(
            [
                *(worth, count, support, size / stats.size, usual.size, usual.size * count / size),
                *(usual.pieces, usual.nodes, usual.linked / usual.size, usual.longest_link),
                *(compare_shapes(first.shape, usual.shape), size / (last.start + last.size - first.start)),
                *(stats.margins[lead.index], lead.tag in ("tr", "li", "article")),
                *[usual.holds & bit for bit in (DATE, PRICE, HEADING, IMAGE)],
            ]
        )
    most = max([row[0] for row in rows], default=1)
    return [[*row, row[0] / most] for row in rows]


def _promising(groups: Counter[Group], sizes: dict[Group, int], stats: SubtreeStats) -> list[Group]:
    """The groups that are worth a close look."""
    promise = dict(zip(groups, region_model.screen(screening_features(groups, sizes, stats)), strict=True))
    # Every record repeats the groups among its own parts, and a few of them stand for all.
    apart: Counter[int] = Counter()
    taken: set[Node] = set()
    chosen: list[Group] = []
    for group in sorted(groups, key=promise.__getitem__, reverse=True):
        is_unlikely = bool(chosen) and promise[group] < _UNLIKELY * promise[chosen[0]]
        if len(chosen) >= (_FEWEST_GROUPS if is_unlikely else _MOST_GROUPS):
            break
        # The places that are left go to the page's other lists, which a user may ask for.
        if is_unlikely and chosen[0][0].index < group[0].index < chosen[0][-1].end:
            continue
        path, is_apart = stats.paths[group[0].index], taken.isdisjoint(group)
        apart[path] += is_apart
        if apart[path] <= _MOST_ALIKE or not is_apart:
            chosen.append(group)
            taken.update(group)
    return chosen


def _absorbs(running: Candidate, single: Candidate) -> bool:
    """Whether `single`'s records are only parts of `running`'s, as a post's body is beside its head."""
    count = len(running.tallies)
    if abs(count - len(single.tallies)) > count / 10 or running.nodes[0].parent is not single.nodes[0].parent:
        return False
    if running.likeness < _REGULAR or count < 3:
        return False
    starts = [run.start for run in running.tallies]
    held = {bisect_right(starts, own.start) - 1: own for own in single.tallies if own.start >= starts[0]}
    rests = [running.tallies[at].digest - own.digest for at, own in held.items()]
    if sum(map(bool, rests)) < _REGULAR * count or 2 * len(set(rests)) <= count:
        return False
    running.support = max(running.support, single.support)
    return True


def _openers(sizes: dict[Group, int], stats: SubtreeStats) -> list[Group]:
    """The groups that have the most text between their members, and some between most."""
    between = {}
    for group in sizes:
        first, last = stats.tallies[group[0].index], stats.tallies[group[-1].index]
        gap = last.start + last.size - first.start - sizes[group]
        wide = gap * (50 if len(group) > 2 else 8) > stats.size
        # A term or a heading may well be alone in its section.
        most_parents = len(group) - 1 if group[0].tag in ("dt", *HEADINGS) else len(group) / 2
        if wide and len({node.parent for node in group}) <= most_parents and _are_spaced(group, stats):
            size = min(gap + sizes[group], 2 * LONG_RECORD * len(group))
            between[group] = size / (10 if stats.margins[group[0].index] else 1)
    return sorted(between, key=between.__getitem__, reverse=True)[:_MOST_OPENERS]


def _are_spaced(group: Group, stats: SubtreeStats) -> bool:
    """Whether a good share of the members have text after them, before the next or their parent's end."""
    tallies, followed = stats.tallies, 0
    for node, after in pairwise(group):
        own, parent = tallies[node.index], tallies[(node.parent or node).index]
        followed += min(tallies[after.index].start, parent.start + parent.size) > own.start + own.size + 2
    # A directory listing opens with a few bare links.
    return followed + (4 if getattr(group[0].parent, "tag", "") == "pre" else 1) > _FOLLOWED * len(group)


def _running_on(group: Group, stats: SubtreeStats) -> Candidate | None:
    split = runs.split_at(group)
    tallies = [stats.tally(run) for run in split]
    # The links that sort a directory listing, and the one to its parent, stand before the dated lines.
    undated = next((at for at, tally in enumerate(tallies) if tally.holds & DATE), 0)
    is_listing = group[0].tag == "a" and all(tally.holds & DATE for tally in tallies[undated:])
    if is_listing and 0 < undated < len(group) - 1:
        group, split, tallies = group[undated:], split[undated:], tallies[undated:]
    followed = sum(
        run.size > stats.tallies[node.index].size + 2 for run, node in zip(tallies, group, strict=True)
    )
    if followed <= _FOLLOWED * len(group) or _out_of_step(group, split, stats):
        return None
    if 2 * sum(_ends_with_heading(run, stats) for run in split) > len(split):
        return None
    if 2 * sum(_holds_twin(run, stats) for run in spread(split, 9)) > min(9, len(split)):
        return None
    return Candidate(group, tallies, runs_on=True)


def _ends_with_heading(run: runs.Run, stats: SubtreeStats) -> bool:
    """Whether a run's only heading is its last part, and so the next record's."""
    *before, last = (node for node in run if not isinstance(node, str) and stats.tallies[node.index].size)
    return (
        last.tag in HEADINGS
        and not any(stats.tallies[node.index].holds & HEADING for node in before)
        and bool(before)
    )


def _holds_twin(run: runs.Run, stats: SubtreeStats) -> bool:
    """Whether a run holds a second record: a node like its first, with a heading or link of its own."""
    first, *rest = (node for node in run if not isinstance(node, str))
    own = stats.tallies[first.index]
    marks = own.holds & (HEADING | LINK)
    named = bool(content_classes(first)) and own.pieces > 1

    def is_twin(node: Node) -> bool:
        twin = stats.tallies[node.index]
        marked = twin.holds & marks == marks > 0
        if node.classes[:1] == first.classes[:1] and (node.tag == first.tag or node.classes):
            return named or (marked and compare_shapes(twin.tags, own.tags) >= 0.5)
        # Stripes alternate between two classes.
        is_stripe = node.tag == first.tag and twin.tags == own.tags and twin.pieces > 1
        return marked and is_stripe and link_shape(twin.link) == link_shape(own.link)

    return own.nodes > 2 and any(map(is_twin, rest))


def _out_of_step(starts: Group, split: list[runs.Run], stats: SubtreeStats) -> bool:
    """Whether each run ends with the next record's head: one stands before the first, none after the last."""

    def shown(siblings: Iterable[Node | str]) -> list[Node]:
        return [each for each in siblings if not isinstance(each, str) and stats.tallies[each.index].size]

    def look(node: Node) -> tuple[object, ...]:
        return *runs.kind(node), stats.tallies[node.index].tags

    siblings = starts[0].parent.children if starts[0].parent else []
    before = shown(siblings[: siblings.index(starts[0])])
    if not before:
        return False
    ends = [look(shown(run)[-1]) == look(before[-1]) for run in spread(split[:-1], 9)]
    last = shown(split[-1])
    return 2 * sum(ends) > len(ends) and sum(look(node) == look(before[-1]) for node in last) < sum(
        look(node) == look(before[-1]) for node in shown(split[0])
    )


def _divided(stats: SubtreeStats) -> Iterator[Candidate]:
    """Records between separators: in one element, or in like ones, as the lines under each of some dates."""
    breaks = Counter(node.parent for node in stats.nodes if node.tag in ("br", "hr"))
    alike: dict[object, list[Node]] = defaultdict(list)
    for parent in sort_nodes(filter(None, breaks)):
        alike[stats.paths[parent.index], parent.classes[:1]].append(parent)
    sections = [
        tuple(parents) for parents in alike.values() if parents[1:] and _are_sections(parents, breaks)
    ]
    for parents in [*((parent,) for parent, count in breaks.items() if parent and count > 1), *sections]:
        if sum(stats.tallies[parent.index].size for parent in parents) * 20 > stats.size:
            counts = {0, len(parents)}
            for separator in runs.SEPARATORS:
                tallies = [tally for parent in parents for tally in _tally_parts(parent, separator, stats)]
                if len(tallies) not in counts:
                    counts.add(len(tallies))
                    yield Candidate(parents, tallies, separator=separator)


def _are_sections(parents: list[Node], breaks: Counter[Node | None]) -> bool:
    """Whether like elements are blocks of a few lines each, and so may be a list's sections."""
    return parents[0].tag not in ("td", "a", "span") and sum(breaks[each] for each in parents) > 1.5 * len(
        parents
    )


def _tally_parts(parent: Node, separator: str, stats: SubtreeStats) -> Iterator[Tally]:
    start = stats.tallies[parent.index].start
    for tally in map(stats.tally, runs.split_by(parent, separator)):
        if tally.size:
            tally.start, start = start, start + tally.size
            yield tally


def _unclosed(stats: SubtreeStats) -> Iterator[Candidate]:
    """Records whose end tag is missing, so that each lies at the end of the one before."""
    inner: dict[Node, Node] = {}
    for node in stats.nodes:
        parent = node.parent
        if (
            parent
            and parent.end == node.end
            and parent.tag == node.tag
            and parent.classes[:1] == node.classes[:1]
        ):
            inner[parent] = node
    held = set(inner.values())
    for first in (node for node in inner if node not in held):
        chain = [first]
        while chain[-1] in inner:
            chain.append(inner[chain[-1]])
        if len(chain) >= _SHORTEST_CHAIN:
            tallies = [stats.tally(child for child in node.children if child not in held) for node in chain]
            if all(tally.pieces > 1 for tally in tallies):
                yield Candidate(tuple(chain), tallies)
