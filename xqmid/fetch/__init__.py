"""From a URL to bytes: HTTP, cache, politeness, browser and archives."""

from xqmid.fetch.fetcher import Fetcher
from xqmid.fetch.httpcache import cache_folder
from xqmid.fetch.request import GuardError, Reply, Request, RobotsError, StatusError, verbatim

__all__ = [
    "Fetcher",
    "GuardError",
    "Reply",
    "Request",
    "RobotsError",
    "StatusError",
    "cache_folder",
    "verbatim",
]
