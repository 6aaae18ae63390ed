"""Detail pages, which hold one record each: telling them from lists, and learning their pattern."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from xqmid.page import Node, Page
from xqmid.pattern import Pattern

if TYPE_CHECKING:
    from xqmid.meaning.domain import Domain


def is_detail(pages: Sequence[Page], records: Sequence[Sequence[Node]], confidence: float) -> bool:
    return False


def detail_pattern(pages: Sequence[Page], domain: "Domain | None" = None) -> Pattern:
    """The pattern of pages that hold one record each. Fields that the domain recognises have their names.

    Raises `LearnError` if the pages show no record.
    """
    from xqmid.mine.detail import Template

    template = Template(pages)
    candidates = tuple(template.candidates)
    if domain:
        from xqmid.meaning.domain import recognise

        candidates = recognise(candidates, domain)
    return template.pattern(candidates)
