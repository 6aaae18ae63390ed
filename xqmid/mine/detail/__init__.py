"""Finds the fields of pages that hold one record each.

`Template` is imported when it is first used, since learning a list needs only `page_type`.
"""

from typing import TYPE_CHECKING

from xqmid.lazy import import_on_use

if TYPE_CHECKING:
    from xqmid.mine.detail.template import Template

__all__ = ["Template"]
__getattr__ = import_on_use(__name__, {"Template": "xqmid.mine.detail.template"})
