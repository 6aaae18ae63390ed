"""Domains: what is known of a subject, and naming fields by it."""

from xqmid.meaning.domain.domain import Domain, names
from xqmid.meaning.domain.knowledge import Entity

__all__ = ["Domain", "Entity", "names"]
