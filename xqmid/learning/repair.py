"""Finding a rule's records and fields again after its site has changed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from xqmid.errors import DriftError, RepairError, UsageError
from xqmid.fetch.loading import PageSource, as_pages
from xqmid.learning.finishing import rule_for
from xqmid.learning.repairing.candidates import candidates
from xqmid.learning.repairing.grafting import grafted
from xqmid.learning.repairing.matching import NEARLY, Matching, best_fit, match
from xqmid.learning.repairing.offers import offers
from xqmid.learning.repairing.verifying import doubts, inversions, may_trade
from xqmid.mine import blocks
from xqmid.mine.paging import next_link
from xqmid.page import Page
from xqmid.page.block_page import detect_block_page
from xqmid.pattern import Pattern
from xqmid.rule import Rule
from xqmid.rule.drift.profile import Profile
from xqmid.rule.drift.strips import in_strips, without_strips
from xqmid.rule.rule import observe, read_profile

#: A second list that fits this nearly as well as the best leaves the choice unsure.
_RIVAL = 0.95


@dataclass(frozen=True)
class FieldChange:
    """What became of one field."""

    path: str
    #: A value that it had, and one that it has; empty where there is none.
    before: str
    after: str
    #: By what it was recognised; empty if it is gone.
    reason: str


@dataclass(frozen=True)
class Repair:
    """A verified rule, and how it differs from the old one."""

    rule: Rule
    #: Why the old rule failed; empty if it did not, and `rule` is the old one.
    drift: str = ""
    fields: tuple[FieldChange, ...] = ()
    #: What the records show now that no field holds, each as `label: value`.
    new: tuple[str, ...] = ()
    #: How far the page's block graph has moved, from 0 to 1, and how, in words.
    distance: float = 0
    moves: tuple[str, ...] = ()
    records: int = 0
    #: Those of the gone fields that nearly every record had.
    lost: tuple[str, ...] = ()

    @property
    def gone(self) -> tuple[str, ...]:
        """The fields that had values and were not found. They stay in the schema."""
        return tuple(each.path for each in self.fields if each.before and not each.reason)


def repair(rule: Rule, page: "PageSource | Iterable[PageSource]") -> Rule:
    """A rule with the same names, types and XSD that reads the page, or pages, as they are now.

    It is `rule` itself if that still works. Raises `RepairError` unless a repair can be verified.
    """
    return plan_repair(rule, as_pages(page)).rule


def plan_repair(rule: Rule, pages: Sequence[Page]) -> Repair:
    """As `repair`, with an account of what changed."""
    if not (isinstance(rule, Rule) and pages and all(isinstance(page, Page) for page in pages)):
        raise UsageError("repair takes a rule and one or more pages; xqmid.learn and xqmid.load make them")
    drifted = {page: error for page in pages if (error := _drift(rule, page))}
    if not drifted:
        return Repair(rule)
    first = next(iter(drifted))
    for page in drifted:
        if cause := detect_block_page(page):
            raise RepairError(f"{rule.name} cannot be repaired from {page.name}: {cause}")
    if rule.pattern is None:
        raise RepairError(
            f"{rule.name} was written by hand, so nothing says what its fields look like; "
            f"edit it, or get a proposal with: xqmid learn {rule.source}"
        )
    pages = [
        page.retidied(rule.pattern.tidier) for page in (*drifted, *(p for p in pages if p not in drifted))
    ]
    try:
        found = _repaired(rule.pattern, read_profile(rule), pages)
    except RepairError as error:
        raise RepairError(
            f"{rule.name} cannot be repaired from {first.name}: {error}. The old rule stands; "
            f"if the page is the right one, start afresh with: xqmid learn {rule.source}"
        ) from error
    old, new = read_profile(rule).graph, read_profile(found.rule).graph
    return replace(
        found,
        rule=replace(found.rule, name=rule.name),
        drift=drifted[first],
        lost=tuple(filter(read_profile(rule).is_steady, found.gone)),
        distance=round(blocks.distance(old, new), 2),
        moves=tuple(blocks.changes(old, new)),
    )


def movement(rule: Rule, page: Page) -> tuple[float | None, tuple[str, ...]]:
    """How far the page's block graph is from the learnt one, if that is known, and what moved, in words."""
    old, found = read_profile(rule).graph, blocks.blocks_of(page.body)
    hot = blocks.hot_again(old, found)
    if hot is None:
        return None, ()
    new = blocks.graph_around(found, found.index(hot))
    return round(blocks.distance(old, new), 2), tuple(blocks.changes(old, new))


def _drift(rule: Rule, page: Page) -> str:
    try:
        rule.extract(page)
    except DriftError as error:
        return str(error)
    return ""


def _repaired(old: Pattern, profile: Profile, pages: Sequence[Page]) -> Repair:
    matchings = _matchings(old, profile, pages)
    if not matchings:
        raise RepairError("it holds no records")
    best = matchings[0]
    if best.doubt:
        raise RepairError(best.doubt)
    if any(each.fit > _RIVAL * best.fit and best.offer.is_apart_from(each.offer) for each in matchings[1:]):
        raise RepairError("two of its lists are equally like the old one")
    following = "" if old.kind == "detail" else next_link(pages)
    pattern = replace(grafted(old, best, pages[0].language), next=following)
    rule = rule_for(pattern, pages)
    rank = next(inversions(rule, profile, pages), None)
    if rank and may_trade(rank, profile, best):
        best = best.traded(*rank)
        pattern = replace(grafted(old, best, pages[0].language), next=following)
        rule = rule_for(pattern, pages)
    if strays := sum(len(in_strips(page, observe(rule, page), pattern, profile)) for page in pages):
        pattern = without_strips(pattern)
        rule = rule_for(pattern, pages)
    if reason := next(doubts(rule, pattern, profile, best, pages, best.offer.count - strays), ""):
        raise RepairError(reason)
    rule = replace(rule, profile=best.remembered(read_profile(rule), profile).plain())
    return Repair(
        rule,
        fields=_changes(old, profile, read_profile(rule), best),
        new=best.unused(),
        records=read_profile(rule).records,
    )


def _matchings(old: Pattern, profile: Profile, pages: Sequence[Page]) -> list[Matching]:
    """Best first. An offer is passed over if its standing keeps it from coming near the best."""
    found: list[Matching] = []
    for offer in offers(old, profile, pages):
        if not found or best_fit(offer) > NEARLY * max(each.fit for each in found):
            records = offer.nodes if offer.pattern.kind == "list" else ()
            found.append(match(old, profile, offer, candidates(old, offer.pattern, records, pages)))
    kept = (each for each in found if not any(other.outdoes(each) for other in found))
    return sorted(kept, key=lambda each: -each.fit)


def _changes(old: Pattern, before: Profile, after: Profile, matching: Matching) -> tuple[FieldChange, ...]:
    def example(profile: Profile, path: str) -> str:
        known = profile.fields.get(path)
        return known.values.examples[0] if known and known.filled else ""

    def reason(path: str) -> str:
        if path in matching.pairs:
            return matching.pairs[path].reason
        return "its parts or its whole" if example(after, path) else ""

    return tuple(
        FieldChange(path, example(before, path), example(after, path), reason(path)) for path, _ in old.walk()
    )
