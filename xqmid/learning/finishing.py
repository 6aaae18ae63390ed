"""The last stage of learning: from a named, typed pattern to its rule."""

from collections.abc import Sequence

from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.rule import Rule
from xqmid.rule.drift.notice import guarded


def rule_for(pattern: Pattern, pages: Sequence[Page]) -> Rule:
    """The rule of a pattern that was learnt from `pages`, with their profile. Nothing is run yet."""
    return Rule.from_pattern(guarded(pattern)).profiled(pages)
