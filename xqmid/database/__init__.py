"""The workspace, its sources and views, and queries across them. Each name is imported when first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xqmid.database.answer import Answer
    from xqmid.database.database import Database
    from xqmid.database.snapshot import Document

__all__ = ["Answer", "Database", "Document"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{name.lower()}"), name)
