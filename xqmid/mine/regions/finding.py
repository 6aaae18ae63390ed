"""The regions of one or more pages of a site, best first."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp

from xqmid.mine.regions import ranking
from xqmid.mine.regions.candidates import Candidate, candidates
from xqmid.mine.regions.features import describe
from xqmid.mine.regions.locating import Location, locate
from xqmid.mine.regions.survey import Survey
from xqmid.page import Node, Page

# What is left of the score of a region whose records are the same on every page, as a menu's are.
_UNCHANGING = 0.02
# Regions are compared across at most this many pages; the others are read with the path that these give.
_MOST_COMPARED = 8


@dataclass
class Region:
    """Where records repeat, on each of the pages that were given."""

    pages: Sequence[Page]
    #: On the pages where it was found: the records, the first node of each, or the parent that `separator` divides.
    found: list[Sequence[Node]]
    runs_on: bool = False
    separator: str = ""
    #: Its share, from 0 to 1, of the belief that one of the regions is the main list.
    score: float = 1.0
    #: How likely it is to be a main list at all.
    probability: float = 1.0

    @cached_property
    def location(self) -> Location:
        return locate(self.found, runs_on=self.runs_on, separator=self.separator)

    @cached_property
    def records(self) -> list[list[Node]]:
        """For each page, the records that a rule for this region will read."""
        return [self.location.select(page.body) for page in self.pages]


@dataclass
class _Judged:
    candidate: Candidate
    score: float
    probability: float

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

    @cached_property
    def content(self) -> set[int]:
        return {tally.digest for tally in self.candidate.tallies}


def regions(pages: Sequence[Page]) -> list[Region]:
    """The candidate regions, best first; none if nothing repeats. Ties go to the earlier page and candidate."""
    judged = [_judge(page) for page in pages[:_MOST_COMPARED]]
    differ = len({page.data for page in pages[:_MOST_COMPARED]}) > 1
    found = []
    taken: set[int] = set()
    for lead in sorted((each for own in judged for each in own), key=lambda each: -each.score):
        if id(lead) in taken:
            continue
        twins = [twin for own in judged if (twin := _twin(lead, own, taken))] if len(judged) > 1 else [lead]
        taken.update(map(id, twins))
        unchanging = differ and len(twins) > 1 and all(twin.content == lead.content for twin in twins)
        factor = _UNCHANGING if unchanging else 1
        region = Region(
            pages, [twin.candidate.nodes for twin in twins], lead.candidate.runs_on, lead.candidate.separator
        )
        region.score = factor * sum(twin.score for twin in twins)
        region.probability = max(twin.probability for twin in twins)
        found.append(region)
    total = sum(region.score for region in found)
    for region in found:
        region.score /= total
    return sorted(found, key=lambda region: -region.score)


def region_of(pages: Sequence[Page], records: list[list[Node]]) -> Region:
    """The region of records that the user chose: on each page, its nodes."""
    return Region(pages, [nodes for nodes in records if nodes])


def _judge(page: Page) -> list[_Judged]:
    survey = Survey(page.body)
    found = candidates(survey)
    verdicts = ranking.shipped().judge(describe(found, survey))
    top = max((score for score, _ in verdicts), default=0)
    shares = [exp(score - top) for score, _ in verdicts]
    # A page with no hits has a best candidate too, but should not outvote a page with a list.
    weight = max((probability for _, probability in verdicts), default=0) / (sum(shares) or 1)
    return [
        _Judged(candidate, share * weight, probability)
        for candidate, share, (_, probability) in zip(found, shares, verdicts, strict=True)
    ]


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
