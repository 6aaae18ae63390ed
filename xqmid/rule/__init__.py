"""A `Pattern` as XQuery and XSD; saving and running a rule; noticing drift."""

from typing import TYPE_CHECKING

from xqmid.lazy import import_on_use

if TYPE_CHECKING:
    from xqmid.rule.result import Result
    from xqmid.rule.rule import Rule

__all__ = ["Result", "Rule"]
__getattr__ = import_on_use(__name__, {"Result": "xqmid.rule.result", "Rule": "xqmid.rule.rule"})
