"""Finds the records of two lists that stand for the same thing."""

from xqmid.meaning.matching.columns import alike_fields
from xqmid.meaning.matching.pairing import match

__all__ = ["alike_fields", "match"]
