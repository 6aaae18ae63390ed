"""Domains: what is known of a subject, and naming fields by it."""

from xqmid.meaning.domain.domain import Domain, names
from xqmid.meaning.domain.entity import Entity
from xqmid.meaning.domain.recognition import recognise
from xqmid.meaning.domain.suggestion import add_statistics, suggest

__all__ = ["Domain", "Entity", "add_statistics", "names", "recognise", "suggest"]
