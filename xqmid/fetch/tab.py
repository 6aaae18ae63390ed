"""One page in the browser: the requests that it makes, and bringing in the rest of its list."""

import asyncio
import base64
import json
import time
from contextlib import suppress
from dataclasses import replace
from email.message import Message
from importlib.resources import files
from typing import Any

from playwright import async_api as playwright

from xqmid import limits
from xqmid.errors import FetchError, GuardError, LimitError, XqmidError
from xqmid.fetch.client import Client, Hop, RawReply
from xqmid.fetch.request import DATA_LINK
from xqmid.fetch.urls import origin_of, resolve_link, split_credentials

REQUESTS_FOR_A_PAGE = 500
#: Seconds without a request, a change or a timer after which a page counts as drawn.
QUIET = 0.3
#: Seconds after which a page that never rests, such as one with a clock, is taken as it stands.
PATIENCE = 5
_POLL = 0.05
#: How many requests for JSON the rendered page names.
_MOST_NAMED = 20
#: Requests whose failure would leave the page without some of its content.
_NEEDED = frozenset({"script", "xhr", "fetch"})
_LOADED = _NEEDED | {"document", "stylesheet"}
_OWN_HEADERS = frozenset({"host", "connection", "content-length", "accept-encoding", "user-agent"})
_FRAMING = frozenset({"content-length", "content-encoding", "transfer-encoding", "connection", "location"})


class Tab:
    """One page being drawn, and the requests that it makes."""

    def __init__(self, client: Client, hop: Hop, answer: RawReply, deadline: asyncio.Timeout) -> None:
        self._client = client
        self._deadline = deadline
        self._hop = hop
        self._document = answer
        #: The answer for the tab's next navigation, when that has been fetched already.
        self._ready: RawReply | None = answer
        self._public_only = not answer.private
        self._made = self._open = self._bytes = 0
        self._failure: XqmidError | None = None
        #: The answers at which the redirects of scripts and style sheets ended, by URL.
        self._moved: dict[str, RawReply] = {}
        self._json_urls: list[str] = []
        self._is_paging = self._is_restless = False

    async def draw(self, page: playwright.Page) -> RawReply:
        await page.add_init_script(_script("watch.js"))
        await page.add_init_script(_script("more.js"))
        await self._serve_redirects(page)
        await self._share_cookies(page, self._document)
        await page.context.route("**/*", lambda route: self._serve(route, page))
        await page.goto(self._document.url, timeout=0, wait_until="commit")
        await self._wait_for_rest(page, QUIET)
        # Scrolling may change the address, but the list still starts at this one.
        url = page.url
        if not url.startswith(("http://", "https://")):
            raise FetchError(f"{self._hop.url}: a script left the page for {url[:80]}")
        await self._load_more(page)
        drawn = await page.evaluate(_script("annotate.js"), [DATA_LINK, self._json_urls[:_MOST_NAMED]])
        content = self._hop.login.secrets.hide(drawn.encode())
        if len(content) > limits.PAGE_BYTES:
            raise LimitError(f"{self._hop.url}: once rendered, it is larger than the limit for a page")
        headers = Message()
        headers["content-type"] = "text/html; charset=utf-8"
        url = self._hop.login.secrets.hide_text(url)
        return RawReply(url, self._document.status, headers, content, private=not self._public_only)

    async def _load_more(self, page: playwright.Page) -> None:
        """Scrolls and presses until no new row comes. Each step that loads some has the whole timeout."""
        self._is_paging, request = True, self._hop.request
        loads, is_settled, is_loading = 1, True, False
        await page.evaluate("xqmidMore.observe()")
        while loads != request.max_loads:
            made, height = self._made, await page.evaluate("xqmidMore.extent()")
            action = await page.evaluate("xqmidMore.advance()")
            if not action and is_settled:
                return
            # A step of scrolling waits only for what it has set off; the end of the list waits longer.
            await self._wait_for_rest(page, 0 if action else QUIET)
            is_settled = not action
            # The rows that a step has asked for may come only during a later one.
            is_loading |= action == "press" or self._made > made
            if await page.evaluate("last => xqmidMore.observe(last)", is_settled):
                self._deadline.reschedule(asyncio.get_running_loop().time() + request.timeout)
                loads += is_loading or await page.evaluate("xqmidMore.extent()") > height
                is_settled = is_loading = False
            if loads > (request.max_loads or request.load_limit):
                raise LimitError(
                    f"{self._hop.url}: more records still come after the limit of {request.load_limit} "
                    'loads by scrolling or "load more"; give the source `max-pages` to read only the first'
                )

    async def _wait_for_rest(self, page: playwright.Page, quiet: float) -> None:
        loaded = stirred = requested = time.monotonic()
        made = self._made
        while not self._failure:
            try:
                is_busy = await page.evaluate("window.xqmidIsBusy?.() ?? true")
                now = time.monotonic()
                stirred = now if is_busy else stirred
                if self._open or self._ready or made != self._made:
                    stirred, requested, made = now, now, self._made
                if now > stirred + quiet:
                    return
                if (
                    now - loaded >= (quiet + _POLL if self._is_restless else PATIENCE)
                    and now - requested >= _POLL
                ):
                    self._is_restless = True
                    return
            except playwright.Error as error:
                if "context was destroyed" not in error.message:  # As it is when a script navigates.
                    raise
            await asyncio.sleep(_POLL if quiet else _POLL / 5)
        raise self._failure

    async def _share_cookies(self, page: playwright.Page, answer: RawReply) -> None:
        """Gives the browser the cookies that it has not seen set: those of the file, and of redirects."""
        for cookie in self._client.jar(self._hop.login).for_browser(origin_of(answer.url)):
            with suppress(playwright.Error):  # One that no browser would take.
                await page.context.add_cookies([cookie])

    async def _serve_redirects(self, page: playwright.Page) -> None:
        """Playwright routes no request that follows a redirect, so those are answered below it."""
        session = await page.context.new_cdp_session(page)

        async def serve(event: dict[str, Any]) -> None:
            reply = {"requestId": event["requestId"]}
            with suppress(playwright.Error):
                if answer := self._moved.get(event["request"]["url"]):
                    headers = [
                        {"name": name, "value": value}
                        for name, value in _passed_on(answer).items()
                        if name != "set-cookie"
                    ]
                    reply |= {"responseCode": answer.status, "responseHeaders": headers}
                    await session.send(
                        "Fetch.fulfillRequest", reply | {"body": base64.b64encode(answer.content).decode()}
                    )
                else:
                    await session.send("Fetch.continueRequest", reply)

        session.on("Fetch.requestPaused", serve)
        await session.send(
            "Fetch.enable", {"patterns": [{"resourceType": "Script"}, {"resourceType": "Stylesheet"}]}
        )

    async def _serve(self, route: playwright.Route, page: playwright.Page) -> None:
        self._open += 1
        try:
            with suppress(playwright.Error):  # The tab may be closed by now.
                request = route.request
                navigation = request.is_navigation_request() and request.frame == page.main_frame
                answer = await (self._navigate(request) if navigation else self._load_part(request))
                if answer is None:
                    await route.abort("aborted")
                    return
                is_moved = answer.url != self._hop.login.secrets.hide_text(request.url)
                if is_moved or self._ready:
                    await self._share_cookies(page, self._ready or answer)
                if (
                    is_moved
                    and request.resource_type in ("script", "stylesheet")
                    and request.frame == page.main_frame
                ):
                    # What it imports is relative to where it ended.
                    self._moved[url := resolve_link(answer.url, "")] = answer
                    await route.fulfill(
                        status=302, headers={"location": url, "access-control-allow-origin": "*"}
                    )
                else:
                    await route.fulfill(status=answer.status, headers=_passed_on(answer), body=answer.content)
        finally:
            self._open -= 1

    async def _navigate(self, request: playwright.Request) -> RawReply | None:
        answer, self._ready = self._ready, None
        if answer is None and self._is_paging:
            return None
        if answer is None:
            try:
                hop = await self._hop_for(request)
                answer = await self._get(hop)
            except XqmidError as error:
                self._failure = error
                return None
            self._public_only |= not answer.private
            if answer.url != hop.url:
                # The browser would follow a real redirect by itself, and it has no network.
                self._ready = answer
                script = f"location.replace({json.dumps(answer.url)})".replace("<", "\\u003c")
                return RawReply(
                    hop.url, 200, Message(), f"<script>{script}</script>".encode(), answer.private
                )
        self._document = answer
        return answer

    async def _load_part(self, request: playwright.Request) -> RawReply | None:
        if request.resource_type not in _LOADED:
            return None
        own = False
        try:
            hop = await self._hop_for(request)
            own = origin_of(hop.url) == origin_of(self._document.url)
            answer = await self._get(
                replace(hop, request=replace(hop.request, robots=own and hop.request.robots))
            )
            # The end of a list may well be answered with 404, but not with a refusal.
            if (
                answer.status == 429
                or answer.status >= 500
                or (self._is_paging and answer.status in (401, 403) and self._gave_json(hop.url))
            ):
                raise FetchError(f"{hop.url}: the site answered {answer.status}; try again later")
            if hop.method == "GET" and answer.status == 200 and answer.content.lstrip()[:1] in (b"{", b"["):
                self._json_urls += [hop.url] if request.resource_type in ("xhr", "fetch") else []
        except XqmidError as error:
            lacking = (
                (own or self._gave_json(request.url))
                and request.resource_type in _NEEDED
                and not isinstance(error, GuardError)
            )
            if lacking or isinstance(error, LimitError):
                self._failure = type(error)(f"{self._hop.url} cannot be rendered whole: {error}")
            return None
        return answer

    def _gave_json(self, url: str) -> bool:
        """Whether the page has had data from this address, with whatever query."""
        return any(each.partition("?")[0] == url.partition("?")[0] for each in self._json_urls)

    async def _hop_for(self, request: playwright.Request) -> Hop:
        login = self._hop.login
        url = login.secrets.hide_text(split_credentials(request.url)[0])
        unsent = _OWN_HEADERS if login.trusts(origin_of(url)) else _OWN_HEADERS | {"cookie", "referer"}
        headers = {name: value for name, value in (await request.all_headers()).items() if name not in unsent}
        body = request.post_data_buffer and login.secrets.hide(request.post_data_buffer)
        return Hop(
            url,
            login,
            self._hop.request,
            self._public_only,
            request.method,
            body,
            headers,
            paced=False,
            retried=request.method in ("GET", "HEAD"),
        )

    async def _get(self, hop: Hop) -> RawReply:
        self._made += 1
        if self._made > REQUESTS_FOR_A_PAGE or self._bytes > limits.PAGE_BYTES:
            most = f"{REQUESTS_FOR_A_PAGE} requests or {limits.PAGE_BYTES / 2**20:g} MiB"
            raise LimitError(f"its parts are past the limit of {most}")
        answer = await asyncio.to_thread(self._client.get, hop)
        self._bytes += len(answer.content)
        return answer


def _passed_on(answer: RawReply) -> dict[str, str]:
    headers = {"content-type": "text/html"}
    for name in {name.lower() for name in answer.headers} - _FRAMING:
        headers[name] = ("\n" if name == "set-cookie" else ", ").join(answer.headers.get_all(name, []))
    return headers


def _script(name: str) -> str:
    return (files("xqmid.fetch") / name).read_text(encoding="utf-8")
