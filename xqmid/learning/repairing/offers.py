"""The ways of finding records on a changed page: its lists, its tables, its template or its JSON arrays."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from xqmid.errors import LearnError
from xqmid.learning.pipeline import described
from xqmid.mine.blocks import find_hot_block, segment_page
from xqmid.mine.lists import list_pattern, table_pattern_of
from xqmid.mine.regions import Region, regions
from xqmid.page import Node, Page
from xqmid.page.outline import has_text
from xqmid.pattern import Field, Pattern
from xqmid.rule.drift.profile import Profile, hash_address

#: So many of the best regions are tried, and so many more that show learnt values or stand in the old place.
_REGIONS, _FURTHER_REGIONS = 5, 3
_TABLES = 12
#: The block graph's part in a region's prominence. The rest is its rank as a main list.
_BY_GRAPH = 0.3
#: A less prominent list is a sidebar or a menu, unless its values or labels say otherwise.
MARGINAL = 0.15


@dataclass(frozen=True)
class Offer:
    """One way of finding records on the changed pages."""

    #: With the fields that learning would give it.
    pattern: Pattern
    #: From 0 to 1, how far the page's own look and its block graph speak for it.
    prominence: float
    #: The records, or the table that holds them; none for a detail page or JSON.
    nodes: Sequence[Node] = ()
    #: Further fields, which learning would pass over.
    spares: Sequence[Field] = ()

    @property
    def count(self) -> int:
        """How many records it has."""
        return max((len(each.evidence.values) for each in (*self.pattern.fields, *self.spares)), default=0)

    def is_apart_from(self, other: "Offer") -> bool:
        """Whether the two are different lists, and not two readings of one."""

        def reaches(inner: Sequence[Node], outer: Sequence[Node]) -> bool:
            elements = {node.element for node in outer}
            return any(each.element in elements for node in inner for each in (node, *node.ancestors()))

        return not (reaches(self.nodes, other.nodes) or reaches(other.nodes, self.nodes))


def find_offers(old: Pattern, profile: Profile, pages: Sequence[Page]) -> Iterator[Offer]:
    """Each reading of the pages that could be the old rule's, the likeliest first, with named fields."""
    seen = set()
    for offer in _read(old, profile, pages):
        if (key := (offer.pattern.records, offer.pattern.variables)) not in seen:
            seen.add(key)
            yield replace(offer, pattern=described(offer.pattern, pages))


def _read(old: Pattern, profile: Profile, pages: Sequence[Page]) -> Iterator[Offer]:
    if old.kind == "json" or pages[0].is_data:
        from xqmid.mine.json_records import json_regions

        for rank, array in enumerate(json_regions(pages)[:_REGIONS]):
            yield Offer(array.pattern, 1 / (1 + 3 * rank))
    elif old.kind == "detail":
        from xqmid.mine.detail import Template

        template = Template(pages)
        if spares := template.candidates:
            yield Offer(template.pattern(spares), 1, spares=spares)
    else:
        yield from _read_lists(profile, pages)
        if old.kind == "table":
            yield from _read_tables(pages[0])


def _read_lists(profile: Profile, pages: Sequence[Page]) -> Iterator[Offer]:
    found = regions(pages)
    hot = find_hot_block(profile.graph, segment_page(pages[0].body))
    inside = {each for node in hot.nodes for each in node.walk()} if hot else set()

    def is_hot(region: Region) -> bool:
        return 2 * len(inside.intersection(region.found[0])) >= len(region.found[0])

    main = {node for record in found[0].records[0] for node in record.walk()} if found else set()
    promise = [(sum(map(profile.recalls, each.found[0][:20])), is_hot(each)) for each in found]
    further = sorted(range(_REGIONS, len(found)), key=promise.__getitem__, reverse=True)[:_FURTHER_REGIONS]
    for region in (*found[:_REGIONS], *(found[at] for at in further if any(promise[at]))):
        first = region.found[0][:20]
        # A list that stood beside the old records is not they, however alike the two are.
        was_beside = 2 * sum(map(profile.stood_around, first)) > len(first)
        if was_beside and 2 * sum(map(profile.recalls, first)) <= len(first):
            continue
        prominence = (1 - _BY_GRAPH) * (region.score / found[0].score) ** 0.5 + _BY_GRAPH * is_hot(region)
        if hash_address(first[0]) in profile.other_lists:
            prominence = 0
        elif not main.isdisjoint(first):
            prominence = max(prominence, MARGINAL)
        with suppress(LearnError):
            records = [record for each in region.records for record in each if has_text(record)]
            yield Offer(list_pattern(region), prominence, records)


def _read_tables(page: Page) -> Iterator[Offer]:
    """Tables that are read otherwise than by rows are no regions."""
    from xqmid.mine.tables import tables

    for table in [each for each in tables(page) if each.meaningful][:_TABLES]:
        with suppress(LearnError):
            yield Offer(table_pattern_of([page], table.index), 0.5, [table.node])
