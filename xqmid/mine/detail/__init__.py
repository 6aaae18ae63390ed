"""Finds the fields of pages that hold one record each.

`Template` is imported when it is first used, since learning a list needs only `glance`.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xqmid.mine.detail.template import Template

__all__ = ["Template"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from xqmid.mine.detail.template import Template

    return Template
