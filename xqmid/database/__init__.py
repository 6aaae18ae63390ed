"""The workspace, its sources and views, and queries across them."""

from xqmid.database.answer import Answer
from xqmid.database.database import Database
from xqmid.database.document import Document

__all__ = ["Answer", "Database", "Document"]
