"""Detail pages, which hold one record each: telling them from lists, and learning their pattern."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from xqmid.errors import LearnError, LimitError
from xqmid.mine.detail.page_type import estimate_detail, same_template
from xqmid.mine.regions import Region
from xqmid.page import Node, Page
from xqmid.page.block_page import detect_block_page
from xqmid.pattern import Field, Pattern

if TYPE_CHECKING:
    from xqmid.meaning.domain import Domain

#: No likely list of this many records is an aside to one record.
_MOST_ROWS = 500
#: A page nested this deep is a run of unclosed elements, in which every label would introduce all the rest.
_DEEPEST = 150
#: How many pages decide between list and detail.
_DECIDING_PAGES = 4
#: The probability that one record needs where there is no list to take instead.
_UNOPPOSED = 0.15
#: A decision that is less sure than this is a close call.
_SURE = 0.8
#: Each entity that a domain finds multiplies the odds of detail pages so, unless they are hopeless.
_PER_ENTITY, _HOPELESS = 2.5, 0.03


def judge_detail(pages: Sequence[Page], records: Sequence[Sequence[Node]], confidence: float) -> float:
    """The probability that the pages hold one record each, given their best list and its probability."""
    first, *others = pages = pages[:_DECIDING_PAGES]
    if records and len(records[0]) > _MOST_ROWS and confidence > 0.5:
        return 0.0
    if any(page.tree.xpath("/*" * _DEEPEST) for page in pages):
        return 0.0
    probability = estimate_detail(pages, [*records, *[()] * len(pages)][: len(pages)], confidence)
    is_mixed = probability > _UNOPPOSED and 2 * sum(same_template(first, each) for each in others) < len(
        others
    )
    return 0.0 if is_mixed or (probability > _UNOPPOSED and detect_block_page(first)) else probability


def with_domain(probability: float, pages: Sequence[Page], domain: "Domain | None") -> float:
    """The probability of detail pages, raised by each of a domain's entities that varies between them."""
    if not (domain and pages[1:] and _HOPELESS < probability < _SURE):
        return probability
    try:
        fields = detail_pattern(pages[:_DECIDING_PAGES], domain).fields
    except LearnError:
        return probability
    facts = [each for each in fields if each.name and each.role not in ("title", "description")]
    odds: float = _PER_ENTITY ** sum(len(set(each.evidence.values)) > 1 for each in facts)
    return odds * probability / (odds * probability + 1 - probability)


def choose_threshold(rival: Region | None) -> float:
    """The probability that one record needs against this list: the less, the less likely the list is."""
    if rival is None:
        return _UNOPPOSED
    return 0.5 if rival.is_table else min(0.5, _UNOPPOSED + 2 * rival.probability)


def has_facts(pattern: Pattern) -> bool:
    """Whether the record holds more than a headline and prose, which any page has."""
    return any(field.role not in ("title", "description", "text") for field in pattern.fields)


def with_doubt(pattern: Pattern, probability: float) -> Pattern:
    """The pattern, with a doubt if its kind was a close call. `probability` is that of detail pages."""
    if pattern.kind == "detail" and probability < _SURE:
        doubt = "The page was taken for one record, but may be a list; if it is, use --kind list."
    elif pattern.kind != "detail" and probability > 1 - _SURE:
        doubt = "The page was taken for a list, but may be about one thing; if it is, use --kind detail."
    else:
        return pattern
    return replace(pattern, doubts=(*pattern.doubts, doubt))


def detail_pattern(pages: Sequence[Page], domain: "Domain | None" = None) -> Pattern:
    """The pattern of pages that hold one record each. Fields that the domain recognises have their names.

    Raises `LearnError` if the pages show no record.
    """
    from xqmid.mine.detail.template import MOST_FIELDS, Template

    template = Template(pages)
    candidates: Sequence[Field] = template.candidates
    if domain:
        from xqmid.meaning.domain import recognise

        candidates = recognise(candidates, domain)
    pattern = template.pattern(candidates)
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
