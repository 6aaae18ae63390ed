"""A source's or view's history as an Atom feed. It reads no site: `xqmid changes` does that."""

import math
import uuid

from lxml import etree
from lxml.builder import ElementMaker

from xqmid.database import Database

ATOM = "http://www.w3.org/2005/Atom"
MEDIA_TYPE = "application/atom+xml"
MOST_ENTRIES = 1000
_NEVER = "1970-01-01T00:00:00Z"


def build_feed(database: Database, uri: str, url: str) -> str:
    """The latest changes, newest first. `url` is the feed's own."""
    changes, atom = (
        database.recorded_changes(uri, math.inf, MOST_ENTRIES),
        ElementMaker(namespace=ATOM, nsmap={None: ATOM}),
    )
    entries = changes.entries[::-1]
    own = uuid.UUID(changes.uuid) if changes.uuid else uuid.uuid5(uuid.NAMESPACE_URL, url)
    root = atom.feed(
        atom.id(own.urn),
        atom.title(f"Changes in {uri.removesuffix('?')}"),
        atom.updated(entries[0].when if entries else changes.last_read or _NEVER),
        atom.author(atom.name("xqmid")),
        atom.link(rel="self", href=url),
    )
    for each in entries:
        entry = atom.entry(
            atom.id(uuid.uuid5(own, str(each.number)).urn),
            atom.title(f"{each.change.capitalize()}: {each.title}"),
            atom.updated(each.when),
            atom.category(term=each.change),
            atom.content(each.details),
        )
        if each.link.startswith(("http://", "https://")):
            entry.append(atom.link(href=each.link))
        root.append(entry)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{etree.tostring(root, encoding="unicode")}\n'
