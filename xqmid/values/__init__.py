"""What kind of value a text is, and how a field's values are read as numbers, amounts and dates."""

from xqmid.values.inference import Fit, fit_type, infer_type, type_pattern
from xqmid.values.units import find_unit

__all__ = ["Fit", "find_unit", "fit_type", "infer_type", "type_pattern"]
