"""The last stage of learning: from a named, typed pattern to its rule."""

from collections.abc import Sequence

from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.rule import Rule


def rule_for(pattern: Pattern, pages: Sequence[Page]) -> Rule:
    """The rule of a pattern that was learnt from `pages`."""
    return Rule.from_pattern(pattern)
