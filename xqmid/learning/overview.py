"""What there is to choose from on some pages, and what `learn` would choose by itself."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from xqmid.errors import LearnError, XqmidError
from xqmid.learning.json_choice import LEAST_MERIT
from xqmid.learning.pipeline import described, learn
from xqmid.mine.json_records import json_regions
from xqmid.mine.lists import list_pattern
from xqmid.mine.regions import Region, regions
from xqmid.page import Node, Page
from xqmid.page.outline import has_text, squeeze
from xqmid.pattern import Pattern
from xqmid.rule import Result, Rule

if TYPE_CHECKING:
    from xqmid.meaning.domain import Domain

#: The number of the choice that takes each page for one record.
DETAIL = 0
#: How many regions from other parts of the page may follow the best ones.
_MOST_ELSEWHERE = 7
#: How many lists from a page's states are offered.
_MOST_STATES = 3
_SAMPLES = 3
_ADDRESSES = ("http:", "https:", "file:")


@dataclass(frozen=True)
class FieldSummary:
    """What a rule gave for one field."""

    path: str
    role: str
    #: Empty for a field that holds others.
    type: str
    repeated: bool
    #: How many records have it, of how many.
    filled: int
    records: int
    #: Its first few different values, as the pages show them.
    samples: tuple[str, ...]
    #: Why it has its name.
    reason: str
    pin: str

    @property
    def fill(self) -> float:
        return self.filled / max(self.records, 1)


def summarize_fields(pattern: Pattern, results: Sequence[Result]) -> list[FieldSummary]:
    """A summary of each of the pattern's fields, wholes before their parts."""
    records = [record for result in results for record in result.root.iterchildren("*")]
    summaries = []
    for path, field in pattern.walk():
        steps = "{*}" + path.replace("/", "/{*}")
        found = [each for record in records if (each := record.find(steps)) is not None]
        samples = tuple(dict.fromkeys(each.get("text") or each.text or "" for each in found))[:_SAMPLES]
        kind = "" if field.parts else f"{field.type.name} {field.type.spelling.get('unit') or ''}".strip()
        counts, reason = (len(found), len(records)), field.evidence.reason
        summaries.append(
            FieldSummary(path, field.role, kind, field.repeated, *counts, samples, reason, field.pin)
        )
    return summaries


@dataclass(frozen=True)
class Choice:
    """One way to read the pages, and what it gives."""

    #: What `region=` takes, or `DETAIL`.
    number: int
    pattern: Pattern
    #: One for each page.
    results: tuple[Result, ...]
    #: For each page, a node for each record; on a detail page, the nodes that show the record's values.
    nodes: Sequence[Sequence[Node]]
    #: A region's share of the belief that one of the regions is the main list.
    score: float = 1.0
    #: Whether it is the best choice for its part of the page.
    apart: bool = True
    #: For a list in JSON, where it is, in words.
    place: str = ""

    @property
    def count(self) -> int:
        """How many records it gives on all the pages."""
        return sum(map(len, self.results))

    @property
    def title(self) -> str:
        return "One record a page" if self.number == DETAIL else f"Region {self.number}"

    @property
    def summary(self) -> str:
        """Its count and a region's score, in words."""
        score = "" if self.number == DETAIL else f", score {self.score:.2f}"
        return f"{self.count} record{'s' * (self.count != 1)}{score}"

    def samples(self, count: int) -> list[str]:
        """The first records of the fullest page, each as a line of its values as shown, less addresses."""
        lines = []
        for record in max(self.results, key=len).root[:count]:
            texts = (each.get("text") or each.text for each in record.iterdescendants("*"))
            lines.append(" | ".join(each for each in texts if each and not each.startswith(_ADDRESSES)))
        return lines


@dataclass(frozen=True)
class Overview:
    """The choices for some pages. The first is the one that `learn` makes, unless it refuses."""

    pages: Sequence[Page]
    choices: tuple[Choice, ...]
    #: Why `learn`, left to itself, would write no rule; empty if it would write one.
    refusal: str = ""
    #: Those of the rule that it would write.
    doubts: tuple[str, ...] = ()


def overview(
    pages: Sequence[Page], domain: "Domain | None" = None, top: int = 5, *, elsewhere: bool = False
) -> Overview:
    """The best `top` regions, after the detail rule if `learn` would write that. `LearnError` for neither.

    The best regions are often one list cut in several ways. `elsewhere` adds the best regions of other
    parts of the page.
    """
    detail: list[Choice] = []
    refusal = learnt = None
    try:
        rule = learn(pages, domain=domain)
        learnt = rule.pattern
        if rule.pattern and rule.pattern.kind == "detail":
            results = tuple(map(rule.run, pages))
            detail.append(Choice(DETAIL, rule.pattern, results, list(map(_showing, pages, results))))
    except LearnError as error:
        refusal = error
    shown = [] if pages[0].is_data else regions(pages)
    visible = [*detail, *_region_choices(shown, domain, top, top + _MOST_ELSEWHERE * elsewhere)]
    in_json = [*_json_choices(pages, domain, len(shown), top if pages[0].is_data else min(top, _MOST_STATES))]
    choices = (*in_json, *visible) if learnt and learnt.kind == "json" else (*visible, *in_json)
    if refusal and not choices:
        raise refusal
    return Overview(pages, choices, str(refusal or ""), tuple(dict.fromkeys(learnt.doubts)) if learnt else ())


def _json_choices(pages: Sequence[Page], domain: "Domain | None", before: int, top: int) -> Iterator[Choice]:
    """The lists in JSON, numbered on from the page's regions, less a state's unlikely ones."""
    for number, region in enumerate(json_regions(pages)[:top], before + 1):
        if pages[0].is_data or region.is_of_records or region.merit >= LEAST_MERIT:
            with suppress(XqmidError):
                pattern = described(region.pattern, pages, domain)
                results = tuple(map(Rule.from_pattern(pattern).run, pages))
                place = f"in JSON at {region.address}" if region.address else "the whole file"
                yield Choice(number, pattern, results, [() for _ in pages], region.score, place=place)


def _region_choices(
    shown: Sequence[Region], domain: "Domain | None", top: int, most: int
) -> Iterator[Choice]:
    taken = 0
    covered: set[Node] = set()
    for number, region in enumerate(shown, 1):
        apart = covered.isdisjoint(_within(region.found))
        if taken >= top and not apart:
            continue
        # A poor candidate may give no rule, or one that fails on the very pages it was made from.
        with suppress(XqmidError):
            yield _region_choice(number, region, domain, apart=apart)
            covered.update(_within(region.found) if apart else ())
            taken += 1
        if taken == most:
            return


def _within(found: Sequence[Sequence[Node]]) -> Iterator[Node]:
    return (each for nodes in found for node in nodes for each in node.walk())


def _region_choice(number: int, region: Region, domain: "Domain | None", *, apart: bool) -> Choice:
    pattern = described(list_pattern(region), region.pages, domain)
    results = tuple(map(Rule.from_pattern(pattern).run, region.pages))
    nodes = [list(filter(has_text, records)) for records in region.records]
    return Choice(number, pattern, results, nodes, region.score, apart)


def _showing(page: Page, result: Result) -> list[Node]:
    """For each value of a detail page's record, the first node that has it as a text of its own."""
    wanted = {each.get("text") or each.text for each in result.root.iter("*")} - {""}
    found: dict[str, Node] = {}
    for node in page.body.walk():
        for child in node.children:
            if isinstance(child, str) and (text := squeeze(child).lstrip(":： ")) in wanted:
                found.setdefault(text, node)
    return list(found.values())
