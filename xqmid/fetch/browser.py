"""Running a page's scripts in Chromium. The browser has no network: xqmid makes every request for it."""

import asyncio
import json
import os
import shutil
import threading
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from email.message import Message
from importlib.resources import files

from playwright import async_api as playwright

from xqmid import limits
from xqmid.errors import FetchError, GuardError, LimitError, UsageError, XqmidError
from xqmid.fetch.client import Answer, Client, Hop
from xqmid.fetch.urls import origin_of, split_credentials

PAGES_AT_ONCE = 4
REQUESTS_FOR_A_PAGE = 500
#: Seconds without a request, a change or a timer after which a page counts as drawn.
QUIET = 0.3
#: Seconds after which a page that never rests, such as one with a clock, is taken as it stands.
PATIENCE = 5
_GLANCE = 0.05
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
#: Requests whose failure would leave the page without some of its content.
_NEEDED = frozenset({"script", "xhr", "fetch"})
_LOADED = _NEEDED | {"document", "stylesheet"}
_OWN_HEADERS = frozenset({"host", "connection", "content-length", "accept-encoding", "user-agent"})
_FRAMING = frozenset({"content-length", "content-encoding", "transfer-encoding", "connection", "location"})


class Browser:
    """One Chromium, driven from a thread of its own so that any thread can render with it."""

    def __init__(self, client: Client) -> None:
        self._program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
        if not self._program:
            raise UsageError(
                "rendering needs Chromium or Chrome on PATH; install one, as with `apt install chromium`"
            )
        self._client = client
        self._driver: playwright.Playwright | None = None
        self._chromium: playwright.Browser | None = None
        self._starting = asyncio.Lock()
        self._slots = asyncio.Semaphore(PAGES_AT_ONCE)
        self._loop = asyncio.new_event_loop()
        self._renders: set[asyncio.Task[Answer] | None] = set()
        self._thread = threading.Thread(target=self._loop.run_forever, name="xqmid-browser", daemon=True)
        self._thread.start()

    def render(self, hop: Hop, answer: Answer) -> Answer:
        """The page that `answer` becomes once its scripts have run. Raises `FetchError` or `LimitError`."""
        try:
            return asyncio.run_coroutine_threadsafe(self._render(hop, answer), self._loop).result()
        except CancelledError:
            raise FetchError(f"{hop.url}: the fetch was cancelled") from None
        except TimeoutError:
            seconds = hop.request.timeout
            raise FetchError(f"{hop.url}: rendering timed out after {seconds:g} s; raise `timeout`") from None
        except playwright.Error as error:
            raise FetchError(f"{hop.url}: the browser failed: {error.message.splitlines()[0]}") from error

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _render(self, hop: Hop, answer: Answer) -> Answer:
        self._renders.add(task := asyncio.current_task())
        try:
            async with self._slots:
                chromium = await self._started()
                context = await chromium.new_context(service_workers="block", accept_downloads=False)
                try:
                    async with asyncio.timeout(hop.request.timeout):
                        return await _Tab(self._client, hop, answer).draw(await context.new_page())
                finally:
                    await context.close()
        finally:
            self._renders.discard(task)

    async def _started(self) -> playwright.Browser:
        async with self._starting:
            self._driver = self._driver or await playwright.async_playwright().start()
            if self._chromium is None or not self._chromium.is_connected():
                # Chromium refuses to start its sandbox for root.
                sandbox = not os.environ.get("XQMID_NO_SANDBOX") and getattr(os, "geteuid", lambda: 1)() != 0
                try:
                    self._chromium = await self._driver.chromium.launch(
                        executable_path=self._program, args=_NO_NETWORK, chromium_sandbox=sandbox
                    )
                except playwright.Error as error:
                    raise FetchError(
                        f"{self._program} did not start; in a container that does not allow its sandbox, "
                        "set XQMID_NO_SANDBOX=1"
                    ) from error
            return self._chromium

    async def _stop(self) -> None:
        async with self._starting:
            renders = [task for task in self._renders if task and task.cancel()]
        await asyncio.gather(*renders, return_exceptions=True)
        if self._chromium:
            with suppress(playwright.Error):
                await self._chromium.close()
        if self._driver:
            await self._driver.stop()
        for task in (others := asyncio.all_tasks() - {asyncio.current_task()}):
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)


class _Tab:
    """One page being drawn, and the requests that it makes."""

    def __init__(self, client: Client, hop: Hop, answer: Answer) -> None:
        self._client = client
        self._hop = hop
        self._document = answer
        #: The answer for the tab's next navigation, when that has been fetched already.
        self._ready: Answer | None = answer
        self._public_only = not answer.private
        self._made = self._open = self._bytes = 0
        self._failure: XqmidError | None = None

    async def draw(self, page: playwright.Page) -> Answer:
        await page.add_init_script(_script("watch.js"))
        await page.context.route("**/*", lambda route: self._serve(route, page))
        await page.goto(self._document.url, timeout=0, wait_until="commit")
        html = await self._at_rest(page)
        content = self._hop.login.secrets.hide(html.encode())
        if len(content) > limits.PAGE_BYTES:
            raise LimitError(f"{self._hop.url}: once rendered, it is larger than the limit for a page")
        if not page.url.startswith(("http://", "https://")):
            raise FetchError(f"{self._hop.url}: a script left the page for {page.url[:80]}")
        headers = Message()
        headers["content-type"] = "text/html; charset=utf-8"
        url = self._hop.login.secrets.hide_text(page.url)
        return Answer(url, self._document.status, headers, content, private=not self._public_only)

    async def _at_rest(self, page: playwright.Page) -> str:
        loaded = stirred = requested = time.monotonic()
        made = self._made
        while not self._failure:
            await asyncio.sleep(_GLANCE)
            try:
                now = time.monotonic()
                if await page.evaluate("window.xqmidIsBusy?.()"):
                    stirred = now
                if self._open or self._ready or made != self._made:
                    stirred, requested, made = now, now, self._made
                if now - stirred >= QUIET or (now - loaded >= PATIENCE and now - requested >= _GLANCE):
                    return str(await page.evaluate(_script("annotate.js")))
            except playwright.Error as error:
                if "context was destroyed" not in error.message:  # As it is when a script navigates.
                    raise
        raise self._failure

    async def _serve(self, route: playwright.Route, page: playwright.Page) -> None:
        self._open += 1
        try:
            with suppress(playwright.Error):  # The tab may be closed by now.
                request = route.request
                navigation = request.is_navigation_request() and request.frame == page.main_frame
                answer = await (self._navigate(request) if navigation else self._load_part(request))
                if answer is None:
                    await route.abort("aborted")
                else:
                    await route.fulfill(status=answer.status, headers=_passed_on(answer), body=answer.content)
        finally:
            self._open -= 1

    async def _navigate(self, request: playwright.Request) -> Answer | None:
        answer, self._ready = self._ready, None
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
                return Answer(hop.url, 200, Message(), f"<script>{script}</script>".encode(), answer.private)
        self._document = answer
        return answer

    async def _load_part(self, request: playwright.Request) -> Answer | None:
        if request.resource_type not in _LOADED:
            return None
        own = False
        try:
            hop = await self._hop_for(request)
            own = origin_of(hop.url) == origin_of(self._document.url)
            answer = await self._get(
                replace(hop, request=replace(hop.request, robots=own and hop.request.robots))
            )
            if answer.status == 429 or answer.status >= 500:
                raise FetchError(f"{hop.url}: the site answered {answer.status}; try again later")
        except XqmidError as error:
            lacking = own and request.resource_type in _NEEDED and not isinstance(error, GuardError)
            if lacking or isinstance(error, LimitError):
                self._failure = type(error)(f"{self._hop.url} cannot be rendered whole: {error}")
            return None
        return answer

    async def _hop_for(self, request: playwright.Request) -> Hop:
        login = self._hop.login
        url = login.secrets.hide_text(split_credentials(request.url)[0])
        unsent = _OWN_HEADERS if login.trusts(origin_of(url)) else _OWN_HEADERS | {"cookie", "referer"}
        headers = {name: value for name, value in (await request.all_headers()).items() if name not in unsent}
        body = request.post_data_buffer and login.secrets.hide(request.post_data_buffer)
        return Hop(
            url, login, self._hop.request, self._public_only, request.method, body, headers, paced=False
        )

    async def _get(self, hop: Hop) -> Answer:
        self._made += 1
        if self._made > REQUESTS_FOR_A_PAGE or self._bytes > limits.PAGE_BYTES:
            most = f"{REQUESTS_FOR_A_PAGE} requests or {limits.PAGE_BYTES / 2**20:g} MiB"
            raise LimitError(f"its parts are past the limit of {most}")
        answer = await asyncio.to_thread(self._client.get, hop)
        self._bytes += len(answer.content)
        return answer


def _passed_on(answer: Answer) -> dict[str, str]:
    headers = {"content-type": "text/html"}
    for name in {name.lower() for name in answer.headers} - _FRAMING:
        headers[name] = ("\n" if name == "set-cookie" else ", ").join(answer.headers.get_all(name, []))
    return headers


def _script(name: str) -> str:
    return (files("xqmid.fetch") / name).read_text(encoding="utf-8")
