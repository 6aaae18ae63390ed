"""The workspace, its sources and views, and queries across them. Each name is imported when first used."""

from typing import TYPE_CHECKING

from xqmid.lazy import import_on_use

if TYPE_CHECKING:
    from xqmid.database.answer import Answer
    from xqmid.database.database import Database
    from xqmid.database.snapshot import Document

__all__ = ["Answer", "Database", "Document"]

_HOMES = {"Answer": "answer", "Database": "database", "Document": "snapshot"}
__getattr__ = import_on_use(__name__, {name: f"{__name__}.{home}" for name, home in _HOMES.items()})
