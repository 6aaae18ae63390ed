"""The style sheets that a fetched page links to."""

from contextlib import nullcontext, suppress
from dataclasses import replace

import webencodings

from xqmid.errors import XqmidError
from xqmid.fetch.fetcher import Fetcher
from xqmid.fetch.request import Reply, fetched_from
from xqmid.fetch.urls import resolve_link
from xqmid.page import XHTML, Page

MOST_SHEETS = 20


def fetch_linked_sheets(page: Page, fetcher: Fetcher | None = None) -> list[str]:
    """The text of the page's sheets for a screen, in document order. One that fails to load is left out.

    Empty for a page from a file or bytes, whatever its `url`, and for a rendered one, which has its styles.
    """
    reply = fetched_from.get(page)
    if reply is None or reply.request.render:
        return []
    sheets = []
    with nullcontext(fetcher) if fetcher else Fetcher() as used:
        for link in _links(page)[:MOST_SHEETS]:
            with suppress(XqmidError, ValueError):
                request = replace(reply.follow(resolve_link(page.base, link)), delay=0)
                sheet = used.fetch(request)
                if sheet.content_type != "text/html":
                    sheets.append(_text(sheet))
    return sheets


def _links(page: Page) -> list[str]:
    links = []
    for link in page.tree.iter(f"{{{XHTML}}}link"):
        relations = link.get("rel", "").lower().split()
        media = link.get("media", "").lower()
        on_screen = not media or "all" in media or "screen" in media or media.lstrip().startswith("(")
        if "stylesheet" in relations and "alternate" not in relations and on_screen:
            links.append(link.get("href", "").strip())
    return list(dict.fromkeys(filter(None, links)))


def _text(sheet: Reply) -> str:
    return str(webencodings.decode(sheet.content, sheet.charset or "utf-8")[0])
