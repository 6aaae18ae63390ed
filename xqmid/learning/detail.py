"""Detail pages, which hold one record each: telling them from lists, and learning their pattern."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xqmid.errors import LearnError, LimitError
from xqmid.mine.detail.glance import SURE_LIST, may_hold_records
from xqmid.page import Node, Page
from xqmid.pattern import Pattern

if TYPE_CHECKING:
    from xqmid.meaning.domain import Domain
    from xqmid.mine.detail.template import Template

#: No list of this many records is an aside to one record.
_MOST_ROWS = 500
#: A page nested this deep is a run of unclosed elements, in which every label would introduce all the rest.
_DEEPEST = 150
#: How many pages decide between list and detail.
_DECIDING_PAGES = 8


def is_detail(
    pages: Sequence[Page],
    records: Sequence[Sequence[Node]],
    confidence: float,
    domain: "Domain | None" = None,
) -> bool:
    """Whether the pages hold one record each, given the best list's records on each and its probability."""
    if records and len(records[0]) > _MOST_ROWS and confidence >= SURE_LIST:
        return False
    records = [*records, *[()] * (len(pages) - len(records))]
    if confidence >= SURE_LIST and records[0] and not may_hold_records(pages, records[0]):
        return False
    if any(page.tree.xpath("/*" * _DEEPEST) for page in pages[:_DECIDING_PAGES]):
        return False
    from xqmid.mine.detail.kind import Rivalry
    from xqmid.mine.detail.template import Template

    template = Template(pages[:_DECIDING_PAGES])
    # What a domain recognises on several pages speaks for their records, and never against them.
    patterns = (_pattern(template, each) for each in ([None, domain] if domain and pages[1:] else [None]))
    return any(
        Rivalry(template, each.fields, records[:_DECIDING_PAGES], confidence).is_detail() for each in patterns
    )


def detail_pattern(pages: Sequence[Page], domain: "Domain | None" = None) -> Pattern:
    """The pattern of pages that hold one record each. Fields that the domain recognises have their names.

    Raises `LearnError` if the pages show no record.
    """
    from xqmid.mine.detail.template import MOST_FIELDS, Template

    pattern = _pattern(Template(pages), domain)
    if len(pattern.fields) > MOST_FIELDS:
        raise LimitError(
            f"{pages[0].name} would give a record of over {MOST_FIELDS} fields; try it as a list"
        )
    if all(field.evidence.headline for field in pattern.fields) and (len(pages) == 1 or not pattern.fields):
        raise LearnError(
            f"{pages[0].name} has no labels, microdata or JSON-LD to make a record of; give more like it"
            if len(pages) == 1
            else f"{pages[0].name} and the others show no record; give pages of one site that differ"
        )
    return pattern


def _pattern(template: "Template", domain: "Domain | None") -> Pattern:
    if not domain:
        return template.pattern(template.candidates)
    from xqmid.meaning.domain import recognise

    return template.pattern(recognise(template.candidates, domain))
