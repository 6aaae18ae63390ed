"""What kind of value a text is, and how a field's values are read as numbers, amounts and dates."""

from xqmid.values.inference import infer_type, type_fields

__all__ = ["infer_type", "type_fields"]
