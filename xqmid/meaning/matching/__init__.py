"""Finds the records of two lists that stand for the same thing."""

from xqmid.meaning.matching.pairing import match

__all__ = ["match"]
