"""Running a page's scripts in Chromium. The browser has no network: xqmid makes every request for it."""

import asyncio
import os
import shutil
import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path

from playwright import async_api as playwright

from xqmid.errors import FetchError, UsageError
from xqmid.fetch.client import Client, Hop, RawReply
from xqmid.fetch.tab import Tab

PAGES_AT_ONCE = 4
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "msedge")
#: Where macOS and Windows install browsers, which is not on PATH.
_APPLICATIONS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_FOLDERS = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]


def find_browser() -> str | None:
    """The path of Chromium, Chrome or Edge."""
    on_mac = (
        Path(home, "Applications", f"{name}.app/Contents/MacOS/{name}")
        for name in _APPLICATIONS
        for home in ("/", Path.home())
    )
    folders = [os.environ[name] for name in _WINDOWS_FOLDERS if name in os.environ]
    on_windows = (Path(folder, program) for program in _WINDOWS_PROGRAMS for folder in folders)
    return next(filter(None, map(shutil.which, (*_PROGRAMS, *map(str, (*on_mac, *on_windows))))), None)


class Browser:
    """One Chromium, driven from a thread of its own so that any thread can render with it."""

    def __init__(self, client: Client) -> None:
        self._program = find_browser()
        if not self._program:
            raise UsageError(
                "rendering needs Chromium, Chrome or Edge; install one, as with `apt install chromium`"
            )
        self._client = client
        self._driver: playwright.Playwright | None = None
        self._chromium: playwright.Browser | None = None
        self._starting = asyncio.Lock()
        self._slots = asyncio.Semaphore(PAGES_AT_ONCE)
        self._loop = asyncio.new_event_loop()
        self._renders: set[asyncio.Task[RawReply] | None] = set()
        self._thread = threading.Thread(target=self._loop.run_forever, name="xqmid-browser", daemon=True)
        self._thread.start()

    def render(self, hop: Hop, answer: RawReply) -> RawReply:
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

    async def _render(self, hop: Hop, answer: RawReply) -> RawReply:
        self._renders.add(task := asyncio.current_task())
        try:
            async with self._slots:
                chromium = await self._started()
                context = await chromium.new_context(service_workers="block", accept_downloads=False)
                try:
                    async with asyncio.timeout(hop.request.timeout) as deadline:
                        return await Tab(self._client, hop, answer, deadline).draw(await context.new_page())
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
