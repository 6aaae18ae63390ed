"""What a host may expect of us: few requests at once, pauses between them, and heed to its robots.txt."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from email.utils import mktime_tz, parsedate_tz

from protego import Protego

from xqmid.errors import FetchError, StatusError

#: The name that robots.txt knows us by.
AGENT = "xqmid"
AT_ONCE = 2
#: Seconds between requests to a public host, unless the request or robots.txt says otherwise.
PUBLIC_DELAY = 0.5
#: The most seconds that a site can make us wait, through Retry-After or Crawl-delay.
LONGEST_WAIT = 60
_ROBOTS_LIFETIME = 3600
#: RFC 9309 lets a reader stop after 500 KiB.
_ROBOTS_BYTES = 512 * 1024
_AGENT_LINE = re.compile(r"(?im)(?<![^\r\n])[ \t]*user[- ]?agent[ \t]*:?[ \t]*(\*|[a-z_-]*)[^\r\n]*")


class Host:
    """The pace and the robots.txt of one host and port."""

    def __init__(self, closed: threading.Event) -> None:
        self._closed = closed
        self._slots = threading.Semaphore(AT_ONCE)
        self._lock = threading.Lock()
        self._started = self._held_until = float("-inf")
        self._held_status = 0
        self._robots_lock = threading.Lock()
        self._robots: tuple[float, Protego] | None = None
        self._robots_failure: FetchError | None = None

    @contextmanager
    def turn(self, delay: float) -> Iterator[None]:
        """Waits for a free slot, for any hold to end, and until `delay` seconds after the last request."""
        with self._slots:
            while (seconds := self._claim(delay)) > 0 and not self._closed.wait(seconds):
                pass
            if self._closed.is_set():
                raise FetchError("the fetch was cancelled")
            yield

    def hold(self, seconds: float, status: int) -> None:
        """No request starts for this long. While that is past the limit, each raises `StatusError`."""
        with self._lock:
            self._held_until = max(self._held_until, time.monotonic() + seconds)
            self._held_status = status
            self._check_hold()

    def robots(self, download: Callable[[], bytes]) -> Protego:
        """The host's robots.txt, downloaded by one thread. Those that wait for it share its failure too."""
        earlier = self._robots_failure
        with self._robots_lock:
            if self._robots_failure and self._robots_failure is not earlier:
                raise copy(self._robots_failure)
            if self._robots is None or time.monotonic() > self._robots[0]:
                try:
                    text = download()[:_ROBOTS_BYTES].decode("utf-8-sig", "replace")
                except FetchError as error:
                    self._robots_failure = copy(error)
                    raise
                self._robots = time.monotonic() + _ROBOTS_LIFETIME, _parse_robots(text)
            return self._robots[1]

    def _claim(self, delay: float) -> float:
        with self._lock:
            self._check_hold()
            now = time.monotonic()
            seconds = max(self._started + delay, self._held_until) - now
            if seconds <= 0 and delay:
                self._started = now
            return seconds

    def _check_hold(self) -> None:
        if (seconds := self._held_until - time.monotonic()) > LONGEST_WAIT:
            raise StatusError(
                f"the site answered {self._held_status} and asks us to wait {seconds:.0f} s (Retry-After), "
                f"which is past the limit of {LONGEST_WAIT} s; try again then",
                self._held_status,
            )


def _parse_robots(text: str) -> Protego:
    """RFC 9309 compares whole product tokens, where Protego takes any start of our name, but no version."""

    def rename(line: re.Match[str]) -> str:
        return "User-agent: " + (line[1] if line[1].lower() in ("*", AGENT) else "another")

    return Protego.parse(_AGENT_LINE.sub(rename, text))


def retry_after(value: str, sent: str) -> float:
    """The seconds that a Retry-After header asks for; 0 if it is unreadable. `sent` is the Date header."""
    if value.strip().replace(".", "", 1).isdecimal():
        return float(value)
    try:
        then, now = parsedate_tz(value), parsedate_tz(sent)
        return max(0, mktime_tz(then) - (mktime_tz(now) if now else time.time())) if then else 0
    except (ValueError, OverflowError):
        return 0
