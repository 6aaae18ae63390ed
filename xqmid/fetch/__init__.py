"""From a URL to bytes: HTTP, cache, politeness, browser and archives."""

from xqmid.fetch.fetcher import Fetcher
from xqmid.fetch.request import GuardError, Reply, Request, StatusError, verbatim

__all__ = ["Fetcher", "GuardError", "Reply", "Request", "StatusError", "verbatim"]
