"""Domains: what is known of a subject, and naming fields by it."""

from xqmid.meaning.domain.domain import Domain, names
from xqmid.meaning.domain.fit import grown, suggest
from xqmid.meaning.domain.knowledge import Entity
from xqmid.meaning.domain.recognition import recognise

__all__ = ["Domain", "Entity", "grown", "names", "recognise", "suggest"]
