"""Decides each field's type from its values, and how the site spells them.

A field gets a type only where its values leave one reading. Whatever is in doubt stays text.
"""

from xqmid.values.inference import infer_type, type_fields

__all__ = ["infer_type", "type_fields"]
