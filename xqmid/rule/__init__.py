"""A `Pattern` as XQuery and XSD; saving and running a rule; noticing drift."""

from xqmid.rule.result import Result
from xqmid.rule.rule import Rule

__all__ = ["Result", "Rule"]
