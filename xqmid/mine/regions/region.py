"""The regions of one or more pages of a site, best first."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp

from xqmid.mine.regions import ranking
from xqmid.mine.regions.candidates import Candidate, candidates
from xqmid.mine.regions.features import describe
from xqmid.mine.regions.nesting import with_replies
from xqmid.mine.regions.record_path import Location, locate
from xqmid.mine.regions.subtree_stats import SubtreeStats
from xqmid.page import Node, Page

# What is left of the score of a region whose records are the same on every page, as a menu's are.
_UNCHANGING = 0.01
# Regions are compared across at most this many pages; the others are read with the path that these give.
_MOST_COMPARED = 8
# The probability that a list needs: if it looks like a menu, a form or prose, and otherwise.
# In cross-validation 97% of the main lists pass the first, and 99% the second.
_LIKELY, _CONCEIVABLE = 0.3, 0.02
# The least that so many regular records count for, against taking the page for one record.
_SEVERAL, _DOUBTFUL = 5, 0.15
# Characters from which a bit of text is a sentence, and below which a link is a menu's.
_SENTENCE, _MENU_ENTRY = 40, 20


@dataclass
class Region:
    """Where records repeat, on each of the pages that were given."""

    pages: Sequence[Page]
    #: On each page that has it: the records, the first node of each, or the parent that `separator` divides.
    found: list[Sequence[Node]]
    runs_on: bool = False
    separator: str = ""
    #: Its share, from 0 to 1, of the belief that one of the regions is the main list.
    score: float = 1.0
    #: How likely it is to be a main list at all.
    probability: float = 1.0
    #: False for what is more likely a menu, a form or the paragraphs of a text.
    is_list: bool = True
    #: Whether its records are the rows of a data table.
    is_table: bool = False

    @cached_property
    def location(self) -> Location:
        found = (
            self.found if self.runs_on or self.separator else [with_replies(nodes) for nodes in self.found]
        )
        return locate(found, runs_on=self.runs_on, separator=self.separator)

    @cached_property
    def records(self) -> list[list[Node]]:
        """For each page, the records that a rule for this region will read."""
        return [self.location.select(page.body) for page in self.pages]


@dataclass
class _Judged:
    candidate: Candidate
    score: float
    probability: float
    features: dict[str, float]

    @property
    def is_list(self) -> bool:
        """Menus, forms and prose repeat too, so what looks like them must be likely, not just possible."""
        row = self.features
        margin = self._is_slight and (row["in_margin"] or row["near_menu"] or row["within_edge"])
        form = row["control"] > 0.9 and row["pieces"] < 2
        links = (
            row["bare_links"]
            and row["longest_link"] < _MENU_ENTRY
            and row["page_share"] < 0.5
            and row["digit"] < 1
        )
        flowing = row["paragraphs"] or row["separated"] or (row["runs_on"] and not row["opens_with_heading"])
        prose = flowing and row["link"] < 0.5 and row["piece_size"] > _SENTENCE
        plain = row["pieces"] < 2 and row["link"] < 0.5 and row["dated_or_priced"] < 0.8
        if row["count"] == 2 and ((row["pieces"] < 2 and row["link"] < 1) or row["least_likeness"] < 0.4):
            return False
        if plain and (prose or row["count"] < (5 if flowing else 3)):
            return False
        is_menu = row["link_share"] > 0.6 and row["longest_link"] < _MENU_ENTRY
        if row["in_margin"] and is_menu and max(row["digit"], row["image"]) < 0.5:
            return False
        if margin or form or links or prose:
            return self.probability > _LIKELY
        return self.probability > _CONCEIVABLE or self.is_table or self._is_regular

    @property
    def confidence(self) -> float:
        """Its probability; but none for what is no list, and some for a long and regular one."""
        is_plain_to_see = (
            self._is_regular and self.features["count"] >= _SEVERAL and self.features["distinct"] > 0.9
        )
        return max(self.probability, _DOUBTFUL * is_plain_to_see) if self.is_list else 0

    @property
    def _is_regular(self) -> bool:
        row = self.features
        is_even = row["count"] > 2 and row["likeness"] > 0.7 and row["evenness"] > 0.6 and row["pieces"] > 1
        return is_even and not (self._is_slight and row["off_centre"])

    @property
    def _is_slight(self) -> bool:
        return self.features["pieces"] < 4 or self.features["link_share"] > 0.6

    @property
    def is_table(self) -> bool:
        return self.features["data_table"] > 0.4 and not self.features["in_margin"]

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


def regions(pages: Sequence[Page]) -> list[Region]:
    """The candidate regions, best first; none if nothing repeats.

    Ties go to the earlier page and candidate.
    """
    judged = _judged(pages[:_MOST_COMPARED])
    found = []
    taken: set[int] = set()
    for lead in sorted((each for own in judged for each in own), key=lambda each: -each.score):
        if id(lead) in taken:
            continue
        twins = [twin for own in judged if (twin := _twin(lead, own, taken))] if len(judged) > 1 else [lead]
        taken.update(map(id, twins))
        region = Region(
            pages, [twin.candidate.nodes for twin in twins], lead.candidate.runs_on, lead.candidate.separator
        )
        region.score = sum(twin.score for twin in twins)
        region.is_list = any(twin.is_list for twin in twins)
        region.is_table = lead.is_table
        region.probability = max(twin.confidence for twin in twins)
        found.append(region)
    total = sum(region.score for region in found)
    for region in found:
        region.score /= total
    return sorted(found, key=lambda region: -region.score)


def main_list(found: Sequence[Region]) -> Region | None:
    """The best region if it is a list; failing that, as in an article, the best data table."""
    return found[0] if found and found[0].is_list else next((each for each in found if each.is_table), None)


def region_of(pages: Sequence[Page], records: list[list[Node]]) -> Region:
    """The region of records that the user chose: on each page, its nodes."""
    return Region(pages, [nodes for nodes in records if nodes])


def _judged(pages: Sequence[Page]) -> list[list[_Judged]]:
    """Each page's candidates.

    What is the same on all of several pages gives way to any likely list that is not.
    """
    all_stats = [SubtreeStats(page.body) for page in pages]
    found = [candidates(stats) for stats in all_stats]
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
    verdicts = ranking.shipped().judge(rows)
    top = max((score for score, _ in verdicts), default=0)
    shares = [exp(score - top) for score, _ in verdicts]
    # A page with no hits has a best candidate too, but should not outvote a page with a list.
    weight = trust * max((probability for _, probability in verdicts), default=0) / (sum(shares) or 1)
    return [
        _Judged(candidate, share * weight, probability, row)
        for candidate, share, (_, probability), row in zip(found, shares, verdicts, rows, strict=True)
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
