"""One rule over any number of pages: files, folders, globs and WARC archives, on all cores or a cluster."""

from xqmid.database.bulk.job import Settings, Sharing, Tally
from xqmid.database.bulk.run import extract_all

__all__ = ["Settings", "Sharing", "Tally", "extract_all"]
