"""Makes web sites one XML database. Each public name is imported when it is first used."""

from typing import TYPE_CHECKING

from xqmid.errors import DriftError, XqmidError
from xqmid.lazy import import_on_use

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
    "Database": "xqmid.database",
    "Domain": "xqmid.meaning.domain",
    "Page": "xqmid.page",
    "Result": "xqmid.rule",
    "Rule": "xqmid.rule",
    "keywords": "xqmid.meaning.keywords",
    "learn": "xqmid.learning",
    "load": "xqmid.fetch.loading",
    "match": "xqmid.meaning.matching",
    "repair": "xqmid.learning.repair",
    "tables": "xqmid.mine.tables",
}
__getattr__ = import_on_use(__name__, _HOMES)
