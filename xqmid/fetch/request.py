"""What is asked of a site, and what it answered."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from weakref import WeakKeyDictionary

from xqmid.errors import FetchError
from xqmid.fetch.content import Content
from xqmid.fetch.urls import resolve_link, split_credentials

if TYPE_CHECKING:
    from xqmid.page import Page

Pairs = tuple[tuple[str, str], ...]
#: The `rel` of the links by which a rendered page names the JSON that its scripts asked for.
DATA_LINK = "xqmid-data"
MOST_LOADS = 200


@dataclass(frozen=True)
class Request:
    """One page to fetch. `${NAME}` in the URL, form, headers or proxy is a secret from the environment.

    Make a request for a link found in a page with `Reply.follow`, which applies the guards.
    """

    url: str
    method: Literal["GET", "POST"] = "GET"
    #: The body of a POST; added to the query string of a GET.
    form: Pairs = ()
    headers: Pairs = ()
    #: A cookie file as curl writes it. It is only read.
    cookies: Path | None = None
    proxy: str | None = None
    #: Seconds for which a cached reply is used without asking the site.
    lifetime: float = 3600
    render: bool = False
    #: Whether to obey robots.txt.
    robots: bool = True
    #: Seconds between requests to the host. None is half a second for public hosts, nothing for private ones.
    delay: float | None = None
    #: Seconds that one attempt may take, from connecting to the last byte.
    timeout: float = 30
    form_encoding: str = "utf-8"
    #: For a link: the user's own request that led to it. Headers and secrets go to its origin alone.
    first: "Request | None" = None
    #: For a link: it stood in a page from a public address, so it may not lead to a private one.
    public_only: bool = False
    #: For a link: what the page's script would have sent with it, such as `HX-Request`.
    script_headers: Pairs = ()
    #: (NAME, value) pairs that `${NAME}` stands for, ahead of the environment.
    secrets: Pairs = ()
    #: For a rendered list: after how many loads, the first included, to stop; or else to fail.
    max_loads: int | None = None
    load_limit: int = MOST_LOADS

    def __repr__(self) -> str:
        return f"<Request {self.method} {split_credentials(self.url)[0]}>"


@dataclass(frozen=True)
class Reply:
    """A successful answer. Secrets that the site echoed read `${NAME}` in `url` and `content`."""

    request: Request
    #: Where the redirects ended, less any credentials.
    url: str
    content: bytes = field(repr=False)
    #: Such as "text/html"; empty if the site named none.
    content_type: str = ""
    charset: str | None = None
    #: Whether the content is the cache's, be it fresh or confirmed by the site.
    cached: bool = False
    #: When the site last sent or confirmed it, in seconds since 1970.
    fetched: float = 0
    #: Whether it came from a private address, such as loopback.
    private: bool = False
    etag: str | None = None
    last_modified: str | None = None
    #: The `Link` header, which may name the next page.
    link: str = ""
    #: How many records a header such as `X-Total-Count` says that the whole list has; 0 if none does.
    total: int = 0
    #: Where the cache would keep it; empty if it is there already.
    cache_key: str = field(default="", repr=False)

    def page(self, *, url: str | None = None, encoding: str | None = None, tidier: str = "html5") -> "Page":
        """The content as a page. `url` and `encoding` override what the site gave."""
        page = self.as_content(url, encoding).page(tidier)
        fetched_from[page] = replace(self, content=b"")
        return page

    def as_content(self, url: str | None = None, encoding: str | None = None) -> Content:
        """The content, not yet parsed. `url` and `encoding` override what the site gave."""
        charset = self.charset if self.request.render else encoding or self.charset
        return Content(self.content, url or self.url, self.url, self.content_type, charset, self.fetched)

    def follow(self, link: str, form: Pairs | None = None) -> Request:
        """The request for a link in this page or, given `form`, for posting that to the link."""
        try:
            url = resolve_link(self.url, link)
        except ValueError as error:
            raise FetchError(f"{self.url}: the link {link!r} is not a URL") from error
        return replace(
            self.request,
            url=url,
            method="GET" if form is None else "POST",
            form=form or (),
            script_headers=(),
            first=self.request.first or self.request,
            public_only=not self.private,
        )


#: Which pages came over the network. Their `url` cannot tell, since a saved page may have one too.
fetched_from: "WeakKeyDictionary[Page, Reply]" = WeakKeyDictionary()


def escape_references(text: str) -> str:
    """`text` for use in a `Request`, such that no part of it is taken for a secret's name."""
    return text.replace("$", "${$}")
