"""The regions of one or more pages of a site, best first."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from weakref import WeakKeyDictionary

from xqmid.mine.regions import region_model
from xqmid.mine.regions.candidates import Candidate, find_candidates
from xqmid.mine.regions.features import describe
from xqmid.mine.regions.further_records import find_featured, with_replies
from xqmid.mine.regions.record_groups import are_apart
from xqmid.mine.regions.record_path import Location, locate, with_place
from xqmid.mine.regions.subtree_stats import SubtreeStats
from xqmid.page import Node, Page, visible_text
from xqmid.page.outline import has_text

# What is left of the score of a region whose records are the same on every page, as a menu's are.
_UNCHANGING = 0.01
# Regions are compared across at most this many pages; the others are read with the path that these give.
_MOST_COMPARED = 8
# The probability from which a region is likely to be a list, and the least with which it is taken for one.
_LIKELY, _CONCEIVABLE = 0.3, 0.02
# A rule is in doubt when the regions with other records have this share of the belief.
_CLOSE = 0.25
# A region with this share of the best one's score is in a near tie with it.
_NEAR = 1 / 3
# Two regions have the same records when this share of their records is in both.
_SAME = 0.9


@dataclass
class Region:
    """Where records repeat, on each of the pages that were given."""

    pages: Sequence[Page]
    #: On each page that has it: the records, the first node of each, or the parents that `separator` divides.
    found: list[Sequence[Node]]
    runs_on: bool = False
    separator: str = ""
    #: Its share, from 0 to 1, of the belief that one of the regions is the main list.
    score: float = 1.0
    #: How likely it is to be a main list at all.
    probability: float = 1.0
    #: Whether it is bare texts or lies in a margin, and so must be likely and not just possible.
    is_slight: bool = False
    #: For each page of `found`, if the region was mined and not chosen by the user.
    stats: Sequence[SubtreeStats] = field(default=(), repr=False)

    @cached_property
    def is_table(self) -> bool:
        """Whether its records are the rows of a data table."""
        lead = self.found[0][len(self.found[0]) // 2]
        node = next((each for each in lead.ancestors() if each.tag == "table"), None)
        if lead.tag != "tr" or node is None or self.runs_on or self.is_slight:
            return False
        from xqmid.mine.tables import judge_table

        return judge_table(node).meaningful

    @cached_property
    def location(self) -> Location:
        if self.runs_on or self.separator:
            return locate(self.found, runs_on=self.runs_on, separator=self.separator)
        found = [with_replies(nodes) for nodes in self.found]
        location = locate(found)
        if sum(map(len, found)) > sum(map(len, self.found)) and _overreaches(location, found):
            found, location = self.found, locate(self.found)
        featured = list(filter(None, map(find_featured, self.found, self.stats)))
        location = with_place(location, featured, found) if featured else location
        return replace(location, is_nested=not all(map(are_apart, found)))

    @cached_property
    def records(self) -> list[list[Node]]:
        """For each page, the records that a rule for this region will read."""
        return [self.location.select(page.body) for page in self.pages]


def _overreaches(location: Location, found: Sequence[Sequence[Node]]) -> bool:
    """Whether the location selects many more nodes with text than those found."""
    bodies = ([nodes[0], *nodes[0].ancestors()][-1] for nodes in found)
    selected = sum(has_text(node) for body in bodies for node in location.select(body))
    return _SAME * selected > sum(map(len, found))


@dataclass
class _Judged:
    candidate: Candidate
    score: float
    probability: float
    is_slight: bool
    stats: SubtreeStats

    @cached_property
    def kind(self) -> tuple[object, ...]:
        """What the same region has in common on any page of the site."""
        candidate = self.candidate
        lead = candidate.nodes[len(candidate.nodes) // 2]
        around = [node.tag for node in lead.ancestors()]
        return candidate.runs_on, candidate.separator, lead.tag, *around

    @cached_property
    def marks(self) -> set[str]:
        """The classes in and around a record, which tell it from others of its `kind`."""
        lead = self.candidate.nodes[len(self.candidate.nodes) // 2]
        nodes = [*list(lead.ancestors())[:4], *list(lead.walk())[:30]]
        return {f"{node.tag}.{name}" for node in nodes for name in (*node.classes, node.attrs.get("id", ""))}


#: Each living page's candidates: learning asks for them again, to profile the page.
_known: "WeakKeyDictionary[Page, list[list[_Judged]]]" = WeakKeyDictionary()


def regions(pages: Sequence[Page]) -> list[Region]:
    """The candidate regions, best first; none if nothing repeats.

    Ties go to the earlier page and candidate.
    """
    if len(pages) == 1 and pages[0] not in _known:
        _known[pages[0]] = _judged(pages)
    judged = _known[pages[0]] if len(pages) == 1 else _judged(pages[:_MOST_COMPARED])
    found = []
    taken: set[int] = set()
    for lead in sorted((each for own in judged for each in own), key=lambda each: -each.score):
        if id(lead) in taken:
            continue
        twins = [twin for own in judged if (twin := _twin(lead, own, taken))] if len(judged) > 1 else [lead]
        taken.update(map(id, twins))
        region = Region(
            pages,
            [twin.candidate.nodes for twin in twins],
            lead.candidate.runs_on,
            lead.candidate.separator,
            score=sum(twin.score for twin in twins),
            probability=max(twin.probability for twin in twins),
            is_slight=lead.is_slight,
            stats=[twin.stats for twin in twins],
        )
        found.append(region)
    total = sum(region.score for region in found) or 1
    for region in found:
        region.score /= total
    found.sort(key=lambda region: -region.score)
    # To lose records is worse than to have a few too many, so a near tie goes to the fuller list.
    if fuller := next((each for each in found[1:] if _is_fuller(each, found[0])), None):
        fuller.score, found[0].score = found[0].score, fuller.score
    return sorted(found, key=lambda region: -region.score)


def _is_fuller(rival: Region, best: Region) -> bool:
    """Whether a region is nearly as likely as the best, and has its records and others."""
    if rival.score < _NEAR * best.score or rival.probability < _SAME * best.probability:
        return False
    ours, theirs = _list_openings(best.records), _list_openings(rival.records)
    return len(theirs) > len(ours) and len(ours & theirs) >= _SAME * len(ours)


def _list_openings(records: Sequence[Sequence[Node]]) -> set[str]:
    return {visible_text(node)[:60] for nodes in records for node in nodes}


def main_list(found: Sequence[Region]) -> Region | None:
    """The best region if it is a list; failing that, as in an article, the best data table."""
    if found and found[0].probability > (_LIKELY if found[0].is_slight else _CONCEIVABLE):
        return found[0]
    return next((each for each in found if each.is_table), None)


def find_doubts(chosen: Region, found: Sequence[Region]) -> tuple[str, ...]:
    """A sentence if another of the regions that were found may well be the list that the user wants."""
    if chosen.score > 1 - _CLOSE:
        return ()
    rivals = [
        (number, region)
        for number, region in enumerate(found, 1)
        if region.score > _CLOSE / 10 and _differ(chosen.found, region.found)
    ]
    if sum(region.score for _, region in rivals) < _CLOSE or not _differ(
        chosen.records, rivals[0][1].records
    ):
        return ()
    number, rival = rivals[0]
    taken, other = (sum(map(len, region.records)) for region in (chosen, rival))
    return (
        f"The rule reads a list of {taken} records, but another of {other} may be the one that you want. "
        f"xqmid inspect shows both, and --region {number} picks the other.",
    )


def _differ(*regions: Sequence[Sequence[Node]]) -> bool:
    """Whether two regions' nodes are other records, as the starts of their texts show."""
    one, other = map(_list_openings, regions)
    return 2 * len(one & other) < _SAME * (len(one) + len(other))


def region_of(pages: Sequence[Page], records: list[list[Node]]) -> Region:
    """The region of records that the user chose: on each page, its nodes."""
    return Region(pages, [nodes for nodes in records if nodes])


def _judged(pages: Sequence[Page]) -> list[list[_Judged]]:
    """Each page's candidates.

    What is the same on all of several pages gives way to any likely list that is not.
    """
    all_stats = [SubtreeStats(page.body) for page in pages]
    found = [find_candidates(stats) for stats in all_stats]
    if len(pages) > 1:
        same = set.intersection(*({each.content for each in own} for own in found))
        # So does what is made up for the most part of such a list.
        same |= {
            each.content
            for own in found
            for each in own
            if any(fixed < each.content and 2 * len(fixed) > len(each.content) for fixed in same)
        }
        changing = [
            _judge([each for each in own if each.content not in same], stats)
            for own, stats in zip(found, all_stats, strict=True)
        ]
        if any(each.probability > _LIKELY for own in changing for each in own):
            for judged, own, stats in zip(changing, found, all_stats, strict=True):
                judged += _judge([each for each in own if each.content in same], stats, _UNCHANGING)
            return changing
    return [_judge(own, stats) for own, stats in zip(found, all_stats, strict=True)]


def _judge(found: list[Candidate], stats: SubtreeStats, trust: float = 1.0) -> list[_Judged]:
    rows = describe(found, stats)
    shares, probabilities = region_model.judge(rows)
    # A page with no hits has a best candidate too, but should not outvote a page with a list.
    weight = trust * max(probabilities, default=0)
    return [
        _Judged(candidate, share * weight, probability, _is_slight(row), stats)
        for candidate, share, probability, row in zip(found, shares, probabilities, rows, strict=True)
    ]


def _is_slight(row: dict[str, float]) -> bool:
    is_bare = row["pieces"] < 2 and row["link"] + row["dated_or_priced"] + row["is_li"] < 0.5
    return bool(is_bare or row["in_margin"])


def _twin(lead: _Judged, others: list[_Judged], taken: set[int]) -> _Judged | None:
    """The same region as `lead` among one page's candidates."""
    if any(other is lead for other in others):
        return lead
    alike = [
        other
        for other in others
        if id(other) not in taken
        and other.kind == lead.kind
        and 2 * len(other.marks & lead.marks) >= len(other.marks | lead.marks)
    ]
    return max(alike, key=lambda other: other.score, default=None)
