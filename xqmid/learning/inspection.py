"""The candidate regions of some pages, each with the rule it would get."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from xqmid.errors import LearnError
from xqmid.learning.stages import described
from xqmid.mine.lists import list_pattern
from xqmid.mine.regions import Region, regions
from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.rule import Result, Rule

if TYPE_CHECKING:
    from xqmid.meaning.domain import Domain


@dataclass(frozen=True)
class Preview:
    """What choosing one region would give."""

    #: What `region=` takes.
    number: int
    region: Region
    pattern: Pattern
    #: One for each page.
    results: tuple[Result, ...]


def previews(pages: Sequence[Page], domain: "Domain | None" = None) -> Iterator[Preview]:
    """The regions that give records, best first."""
    for number, region in enumerate(regions(pages), 1):
        try:
            pattern = described(list_pattern(region), pages, domain)
        except LearnError:
            continue
        rule = Rule.from_pattern(pattern)
        yield Preview(number, region, pattern, tuple(map(rule.run, pages)))
