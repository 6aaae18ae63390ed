"""From a URL to bytes: HTTP, cache, politeness, browser and archives."""

from xqmid.errors import GuardError, RobotsError, StatusError
from xqmid.fetch.fetcher import Fetcher
from xqmid.fetch.httpcache import cache_folder
from xqmid.fetch.request import Reply, Request, escape_references

__all__ = [
    "Fetcher",
    "GuardError",
    "Reply",
    "Request",
    "RobotsError",
    "StatusError",
    "cache_folder",
    "escape_references",
]
