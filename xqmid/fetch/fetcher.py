"""Pages by URL: from the cache while they are fresh, and otherwise from their sites."""

import hashlib
import re
import threading
import time
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Self

from xqmid.errors import FetchError, StatusError, UsageError
from xqmid.fetch.httpcache import Cache
from xqmid.fetch.login import Login
from xqmid.fetch.request import Reply, Request

if TYPE_CHECKING:
    from xqmid.fetch.browser import Browser
    from xqmid.fetch.client import Client, RawReply

_FORM = {"content-type": "application/x-www-form-urlencoded"}
_WHOLE_PAGE = (HTTPStatus.OK, HTTPStatus.CREATED, HTTPStatus.NON_AUTHORITATIVE_INFORMATION)
_TOTAL_HEADERS = ("x-total-count", "x-total", "x-wp-total", "x-pagination-total-count")
_LOGIN_ADVICE = "it may want a login, which a source can give in `headers` or `cookies`"
_ADVICE = {401: _LOGIN_ADVICE, 403: _LOGIN_ADVICE, 404: "check the URL", 407: "check `proxy`"}


class Fetcher:
    """Fetches for any number of threads at once, and paces each host. `cache` is a folder, if any."""

    def __init__(self, cache: Path | None = None) -> None:
        self._cache = Cache(cache) if cache else None
        self._closed = threading.Event()
        self._lock = threading.Lock()
        self._client: Client | None = None
        self._browser: Browser | None = None

    def fetch(
        self, request: Request, *, refresh: bool = False, offline: bool = False, keep: bool = True
    ) -> Reply:
        """The page. Raises `FetchError` or `LimitError`, and then leaves the cache as it was.

        `refresh` asks the site however fresh the cached page is; `offline` takes it however old.
        Without `keep`, the reply is cached only once it is passed to `Fetcher.keep`.
        """
        if refresh and offline:
            raise UsageError("--refresh and --offline exclude each other; leave one out")
        login = Login(request.first or request)
        key = _key(request, login)
        known = self._cache.read(key, request) if self._cache and not refresh else None
        if known and (offline or 0 <= time.time() - known.fetched < request.lifetime):
            return known
        if offline:
            raise FetchError(f"{login.address(request)[0]}: not in the cache; run once without --offline")
        reply = replace(self._download(request, login, known), fetched=time.time(), cache_key=key)
        if keep:
            self.keep(reply)
        return reply

    def keep(self, reply: Reply) -> None:
        """Caches a reply that was fetched with `keep=False`."""
        if self._cache and reply.cache_key:
            self._cache.write(reply.cache_key, reply)

    def close(self) -> None:
        """Cancels the fetches under way and ends the connections and the browser."""
        self._closed.set()
        with self._lock:
            if self._browser:
                self._browser.close()
            if self._client:
                self._client.close()
            self._browser = self._client = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _download(self, request: Request, login: Login, known: Reply | None) -> Reply:
        from xqmid.fetch.client import Client, Hop
        from xqmid.page import find_encoding

        with self._lock:
            client = self._client = self._client or Client(self._closed)
        url, form = login.address(request)
        # What a script draws can change while the HTML stays the same, so that is never merely confirmed.
        hop = Hop(url, login, request, request.public_only, headers=dict(request.script_headers))
        hop = replace(hop, known=None if request.render else known)
        if form is not None:
            hop = replace(hop, method="POST", body=form.encode(), headers=hop.headers | _FORM)
        answer = client.get(hop)
        if hop.known and answer.status == HTTPStatus.NOT_MODIFIED:
            return hop.known
        _check_status(url, answer)
        if request.render:
            answer = self._started_browser(client).render(hop, answer)
            _check_status(url, answer)
        return Reply(
            request,
            answer.url,
            answer.content,
            answer.headers.get_content_type() if "content-type" in answer.headers else "",
            find_encoding(answer.headers.get_content_charset()),
            private=answer.private,
            etag=_validator(answer, "etag", login),
            last_modified=_validator(answer, "last-modified", login),
            link=login.secrets.hide_text(", ".join(answer.headers.get_all("link", ()))),
            total=_stated_total(answer),
        )

    def _started_browser(self, client: "Client") -> "Browser":
        try:
            from xqmid.fetch.browser import Browser
        except ModuleNotFoundError as error:
            raise UsageError("rendering needs Playwright; run `pip install 'xqmid[render]'`") from error
        with self._lock:
            if self._closed.is_set():
                raise FetchError("the fetch was cancelled")
            self._browser = self._browser or Browser(client)
            return self._browser


def _key(request: Request, login: Login) -> str:
    parts = (
        login.identity,
        login.address(request),
        request.render,
        request.public_only,
        *request.script_headers,
        *([request.max_loads] if request.render else ()),
    )
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _validator(answer: "RawReply", name: str, login: Login) -> str | None:
    value = answer.headers.get(name, "")
    return login.secrets.hide_text(value) if value and value.isascii() else None


def _stated_total(answer: "RawReply") -> int:
    values = (answer.headers.get(name, "").strip() for name in _TOTAL_HEADERS)
    return next((int(value) for value in values if re.fullmatch("[0-9]{1,12}", value)), 0)


def _check_status(url: str, answer: "RawReply") -> None:
    from http.client import responses

    if answer.status not in _WHOLE_PAGE:
        where = url if answer.url == url else f"{url}, redirected to {answer.url}"
        status = f"{answer.status} {responses.get(answer.status, '')}".strip()
        advice = _ADVICE.get(answer.status, "check the URL, or try again later")
        raise StatusError(f"{where}: the site answered {status}; {advice}", answer.status)
