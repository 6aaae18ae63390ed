"""eXist-db's REST dialect, under /exist/rest/db. Each source or view is a collection of one document."""

from xqmid.server.exist.handlers import as_exception, routes

__all__ = ["as_exception", "routes"]
