"""What a changed page has to offer: its lists, its tables or its template."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from xqmid.errors import LearnError
from xqmid.meaning.names import name_fields
from xqmid.mine.blocks import blocks_of, hot_again
from xqmid.mine.lists import list_pattern, table_pattern_of
from xqmid.mine.regions import Region, regions
from xqmid.page import Node, Page, visible_text
from xqmid.pattern import Pattern
from xqmid.rule.drift.profile import Profile

#: So many of the best regions are tried, and so many more that show learnt values or stand in the old place.
_REGIONS, _FURTHER_REGIONS = 5, 3
_TABLES = 12
#: The block graph's part in a region's standing. The rest is its rank as a main list.
_BY_GRAPH = 0.3
#: A list of a lower standing is a sidebar or a menu, unless its values or labels say otherwise.
MARGINAL = 0.15


@dataclass(frozen=True)
class Offer:
    """One way of finding records on the changed pages."""

    pattern: Pattern
    #: From 0 to 1, how far the page's own look and its block graph speak for it.
    standing: float
    #: The records, or the table that holds them; none for a detail page.
    nodes: Sequence[Node] = ()

    @property
    def count(self) -> int:
        """How many records it has."""
        return max((len(each.evidence.values) for each in self.pattern.fields), default=0)

    def is_apart_from(self, other: "Offer") -> bool:
        """Whether the two are different lists, and not two readings of one."""

        def reaches(inner: Sequence[Node], outer: Sequence[Node]) -> bool:
            elements = {node.element for node in outer}
            return any(each.element in elements for node in inner for each in (node, *node.ancestors()))

        return not (reaches(self.nodes, other.nodes) or reaches(other.nodes, self.nodes))


def offers(old: Pattern, profile: Profile, pages: Sequence[Page]) -> Iterator[Offer]:
    """Each reading of the pages that could be the old rule's, with names for its fields."""
    seen = set()
    for offer in _readings(old, profile, pages):
        if (key := (offer.pattern.records, offer.pattern.variables)) not in seen:
            seen.add(key)
            yield replace(offer, pattern=replace(offer.pattern, fields=name_fields(offer.pattern.fields)))


def _readings(old: Pattern, profile: Profile, pages: Sequence[Page]) -> Iterator[Offer]:
    if old.kind == "detail":
        from xqmid.mine.detail import Template

        template = Template(pages)
        if template.candidates:
            yield Offer(replace(template.pattern(template.candidates), fields=tuple(template.candidates)), 1)
        return
    yield from _lists(profile, pages)
    if old.kind == "table":
        yield from _tables(pages[0])


def _lists(profile: Profile, pages: Sequence[Page]) -> Iterator[Offer]:
    found = regions(pages)
    hot = hot_again(profile.graph, blocks_of(pages[0].body))
    inside = {each for node in hot.nodes for each in node.walk()} if hot else set()

    def is_hot(region: Region) -> bool:
        return 2 * len(inside.intersection(region.found[0])) >= len(region.found[0])

    main = {node for record in found[0].records[0] for node in record.walk()} if found else set()
    promise = [(sum(map(profile.recalls, each.found[0][:20])), is_hot(each)) for each in found]
    further = sorted(range(_REGIONS, len(found)), key=promise.__getitem__, reverse=True)[:_FURTHER_REGIONS]
    for region in (*found[:_REGIONS], *(found[at] for at in further if any(promise[at]))):
        with suppress(LearnError):
            standing = (1 - _BY_GRAPH) * (region.score / found[0].score) ** 0.5 + _BY_GRAPH * is_hot(region)
            if not main.isdisjoint(region.found[0]):
                standing = max(standing, MARGINAL)
            records = [record for each in region.records for record in each if visible_text(record)]
            yield Offer(list_pattern(region), standing, records)


def _tables(page: Page) -> Iterator[Offer]:
    """Tables that are read otherwise than by rows are no regions."""
    from xqmid.mine.tables import tables

    for table in [each for each in tables(page) if each.meaningful][:_TABLES]:
        with suppress(LearnError):
            yield Offer(table_pattern_of([page], table.index), 0.5, [table.node])
