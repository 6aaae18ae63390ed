"""What a workspace's sources and views are about, and keeping that for the catalogue."""

from collections.abc import Sequence

from xqmid.database.database import Database
from xqmid.database.source_uri import Address, list_members, locate_all, member_address
from xqmid.meaning.keywords import DOMAIN_SUPPORT, Keyword, domain_keywords, site_keywords
from xqmid.page import Page

#: Keywords come from no more than this many of a source's pages.
MOST_PAGES = 100


def find_keywords(
    database: Database,
    uris: Sequence[str],
    top: int = 10,
    *,
    support: float | None = None,
    style: bool = True,
) -> list[Keyword]:
    """The site keywords of one source, or the domain keywords of several or of a view's.

    Each is named as in `doc()`, with any parameters. Raises `XqmidError` if one cannot be read.
    """
    sources = _sources(database, uris)
    if len(sources) == 1:
        return site_keywords(_pages(database, sources[0]), top, support=support or 0, style=style)
    sites = (_pages(database, source) for source in sources)
    return domain_keywords(sites, top, support=DOMAIN_SUPPORT if support is None else support, style=style)


def save_keywords(
    database: Database,
    uris: Sequence[str],
    top: int = 10,
    *,
    support: float | None = None,
    style: bool = True,
) -> dict[str, list[Keyword]]:
    """Stores each source's own keywords for the catalogue, in place of any in xqmid.toml, and gives them.

    If any source cannot be read, nothing is written.
    """
    found = {
        source.name: find_keywords(database, [source.uri], top, support=support, style=style)
        for source in _sources(database, uris)
    }
    for name, keywords in found.items():
        database.workspace.put_keywords(name, [keyword.text for keyword in keywords])
        database.workspace.put_source(name, keywords=None)
    return found


def _sources(database: Database, uris: Sequence[str]) -> list[Address]:
    settings = database.workspace.settings
    sources = [
        member_address(source, address, settings)
        for address in locate_all(uris, settings)
        for source in list_members(address.name, settings)
    ]
    return list(dict.fromkeys(sources))


def _pages(database: Database, source: Address) -> list[Page]:
    return database.pages(source.name, dict(source.parameters), MOST_PAGES)
