"""Makes web sites one XML database. Each public name is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from xqmid.errors import DriftError, XqmidError

if TYPE_CHECKING:
    from xqmid.database import Database
    from xqmid.fetch.loading import load
    from xqmid.learning import learn
    from xqmid.learning.repair import repair
    from xqmid.meaning.domain import Domain
    from xqmid.meaning.keywords import keywords
    from xqmid.meaning.matching import match
    from xqmid.mine.tables import tables
    from xqmid.page import Page
    from xqmid.rule import Result, Rule

__all__ = [
    "Database",
    "Domain",
    "DriftError",
    "Page",
    "Result",
    "Rule",
    "XqmidError",
    "keywords",
    "learn",
    "load",
    "match",
    "repair",
    "tables",
]

_HOMES = {
    "Database": "database",
    "Domain": "meaning.domain",
    "Page": "page",
    "Result": "rule",
    "Rule": "rule",
    "keywords": "meaning.keywords",
    "learn": "learning",
    "load": "fetch.loading",
    "match": "meaning.matching",
    "repair": "learning.repair",
    "tables": "mine.tables",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'xqmid' has no attribute {name!r}")
    return getattr(import_module(f"xqmid.{_HOMES[name]}"), name)
