"""A worker's tasks, with a page that ends the worker as a fault in native code would."""

import os
import signal

from xqmid.database.bulk.shard_worker import extract_alone, extract_shard
from xqmid.rule import Rule

__all__ = ["extract_alone", "extract_shard"]
_extract = Rule.extract


def _crash(rule, page):
    if b"crash" in page.data:
        os.kill(os.getpid(), signal.SIGKILL)
    return _extract(rule, page)


Rule.extract = _crash
