"""Asking a site: the address guard, robots.txt, pacing, retries and redirects around each exchange."""

import threading
from dataclasses import dataclass, field, replace
from email.message import Message
from functools import partial
from typing import TypeVar
from urllib.request import getproxies, proxy_bypass

from xqmid.errors import (
    BrokenError,
    FetchError,
    GuardError,
    LimitError,
    RedirectError,
    RobotsError,
    StatusError,
    XqmidError,
)
from xqmid.fetch import addresses
from xqmid.fetch.cookie_jar import Jar
from xqmid.fetch.login import Login
from xqmid.fetch.request import Reply, Request
from xqmid.fetch.throttle import AGENT, LONGEST_WAIT, PUBLIC_DELAY, Host, retry_after
from xqmid.fetch.transport import Route, Wire, readable_encodings
from xqmid.fetch.urls import Origin, origin_of, resolve_link, split_credentials, target_of

REDIRECTS = 10
#: Seconds before each further attempt, unless the site asks for longer.
BACKOFF = (0.25, 1.0)
_REMEMBERED = 1024
_MOVED = frozenset({301, 302, 303, 307, 308})
_PASSING = frozenset({408, 429, 500, 502, 503, 504})
_HEADERS = {
    "user-agent": f"{AGENT}/0.2",
    "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "accept-encoding": "gzip, deflate",
}
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Hop:
    """One request on the way to a page. Its URL and body have their secrets hidden."""

    url: str
    login: Login
    #: Gives the timeout, the delay and whether robots.txt applies.
    request: Request
    public_only: bool
    method: str = "GET"
    body: bytes | None = None
    headers: dict[str, str] = field(default_factory=dict)
    #: An earlier reply, which the site is asked to confirm.
    known: Reply | None = None
    #: False for the parts of a page, which a browser would ask for without pausing.
    paced: bool = True
    #: False for what a page's script posts, which may have taken effect although it failed.
    retried: bool = True


@dataclass(frozen=True)
class RawReply:
    """A site's reply of any status, with secrets hidden in its URL and content."""

    url: str
    status: int
    headers: Message
    content: bytes
    private: bool


class Client:
    """Safe across threads. Setting `closed` cancels whatever is waiting or reading."""

    def __init__(self, closed: threading.Event) -> None:
        self._closed = closed
        self._wire = Wire(closed)
        self._lock = threading.Lock()
        self._hosts: dict[tuple[str, int], Host] = {}
        self._jars: dict[str, Jar] = {}

    def get(self, hop: Hop) -> RawReply:
        """The answer at the end of the redirects. Raises `FetchError` or `LimitError` if there is none."""
        start = hop.url
        try:
            for _ in range(REDIRECTS + 1):
                answer = self._ask(hop)
                if answer.status not in _MOVED or "location" not in answer.headers:
                    return answer
                hop = _redirected(hop, answer)
        except XqmidError as error:
            where = start if hop.url == start else f"{start}, redirected to {hop.url}"
            error.args = (f"{where}: {error}",)
            raise
        raise RedirectError(f"{start}: more than {REDIRECTS} redirects, probably a loop; it may want a login")

    def jar(self, login: Login) -> Jar:
        """The login's cookies."""
        return self._recall(self._jars, login.identity, Jar(login))

    def close(self) -> None:
        self._wire.close()

    def _ask(self, hop: Hop) -> RawReply:
        try:
            origin = origin_of(hop.url)
        except FetchError:
            raise GuardError("refused, since a page may lead only to an http:// or https:// URL") from None
        route, private = _route(origin, hop)
        host = self._recall(self._hosts, (origin.host, origin.port), Host(self._closed))
        delay = hop.request.delay if hop.request.delay is not None else 0 if private else PUBLIC_DELAY
        if hop.request.robots:
            robots = host.robots(partial(self._robots, origin, hop))
            if not robots.can_fetch(f"{origin}{target_of(hop.login.reveal(hop.url, origin))}", AGENT):
                raise RobotsError(
                    "the site's robots.txt forbids it; if you have leave, " + RobotsError.ADVICE
                )
            delay = max(delay, min(robots.crawl_delay(AGENT) or 0, LONGEST_WAIT))
        attempts = iter(BACKOFF if hop.retried else ())
        while True:
            pause = next(attempts, None)
            with host.turn(delay if hop.paced else 0):
                try:
                    answer = self._send(hop, route, private)
                except BrokenError:
                    if pause is None:
                        raise
                else:
                    if answer.status not in _PASSING:
                        return answer
                    host.hold(_wait_asked(answer), answer.status)
                    if pause is None:
                        return answer
            self._closed.wait(pause)

    def _send(self, hop: Hop, route: Route, private: bool) -> RawReply:
        origin, login = route.origin, hop.login
        target = target_of(login.reveal(hop.url, origin))
        jar = self.jar(login)
        headers = _HEADERS | hop.headers | login.headers(origin) | _conditions(hop)
        headers["accept-encoding"] = readable_encodings(headers["accept-encoding"])
        if cookies := _joined(jar.header(origin, target), headers.get("cookie", "")):
            headers["cookie"] = cookies
        body = (
            None if hop.body is None else login.reveal(hop.body.decode("latin-1"), origin).encode("latin-1")
        )
        seconds = hop.request.timeout
        status, received, content = self._wire.exchange(route, hop.method, target, headers, body, seconds)
        jar.update(origin, target, received)
        return RawReply(hop.url, status, received, login.secrets.hide(content), private)

    def _robots(self, origin: Origin, hop: Hop) -> bytes:
        """As RFC 9309 has it, a missing robots.txt allows everything and a failing one nothing."""
        request = replace(hop.request, robots=False)
        try:
            answer = self.get(Hop(f"{origin}/robots.txt", hop.login, request, hop.public_only, paced=False))
        except (RedirectError, GuardError, LimitError):
            return b""
        if answer.status in _PASSING or answer.status >= 500:
            raise StatusError(
                f"the site answered {answer.status} when asked for its robots.txt; "
                f"try again later, or {RobotsError.ADVICE}",
                answer.status,
            )
        return answer.content if 200 <= answer.status < 300 else b""

    def _recall(self, kept: dict[_Key, _Value], key: _Key, new: _Value) -> _Value:
        """The value kept under `key`, or else `new`. Those unused for longest are forgotten."""
        with self._lock:
            value = kept[key] = kept.pop(key, new)
            if len(kept) > _REMEMBERED:
                del kept[next(iter(kept))]
            return value


def _route(origin: Origin, hop: Hop) -> tuple[Route, bool]:
    """The way to `origin`, and whether it is private."""
    found = addresses.resolve(origin.host)
    public = [address for address in found if addresses.is_public(address)]
    if hop.public_only and found != public:
        raise GuardError(
            "refused, since a public site may not lead to a private address; "
            "if you trust it, load it yourself"
        )
    private = bool(found) and not public
    proxies = getproxies()
    if proxy_bypass(origin.authority) or addresses.is_within(origin.host, proxies.get("no", "")):
        proxies = {}
    if proxy := hop.login.proxy or proxies.get(origin.scheme) or proxies.get("all"):
        return _through(proxy, origin, hop.login), private
    if not found:
        raise FetchError(f"cannot find the host {origin.host}; check its spelling and your connection")
    return Route(origin, tuple(sorted(found, key=lambda address: (":" in address, address)))), private


def _through(proxy: str, origin: Origin, login: Login) -> Route:
    # A secret may be the whole URL, or a password with characters that would break the URL apart.
    proxy = proxy if "@" in proxy else login.secrets.reveal(proxy)
    url, credentials = split_credentials(proxy if "://" in proxy else f"http://{proxy}")
    try:
        address = origin_of(login.secrets.reveal(url))
    except FetchError:
        raise FetchError("the proxy is not an http:// or https:// URL; check `proxy`") from None
    return Route(origin, (), address, login.basic(credentials) if credentials else None)


def _redirected(hop: Hop, answer: RawReply) -> Hop:
    location = answer.headers["location"].encode("latin-1").decode(errors="surrogateescape")
    hide = hop.login.secrets.hide_text
    try:
        url = hide(split_credentials(resolve_link(hop.url, hide(location)))[0])
    except ValueError:
        raise FetchError("it redirects to something that is not a URL") from None
    moved = replace(hop, url=url, public_only=not answer.private, paced=False)
    same_origin = url.startswith(f"{origin_of(hop.url)}/")
    if hop.body is None or answer.status < 307:
        headers = {
            name: value for name, value in hop.headers.items() if name != "content-type" and same_origin
        }
        return replace(moved, method="GET", body=None, headers=headers)
    if not same_origin and not hop.login.trusts(origin_of(url)):
        raise GuardError(f"refused to post the form on to {url}; if you trust it, name it as the page")
    return moved


def _wait_asked(answer: RawReply) -> float:
    return retry_after(answer.headers.get("retry-after", ""), answer.headers.get("date", ""))


def _conditions(hop: Hop) -> dict[str, str]:
    if hop.known is None or hop.known.url != hop.url or hop.method != "GET":
        return {}
    conditions = {"if-none-match": hop.known.etag, "if-modified-since": hop.known.last_modified}
    return {name: value for name, value in conditions.items() if value}


def _joined(kept: str, given: str) -> str:
    """Two Cookie headers as one. A name in `given` replaces the same name in `kept`."""
    names = {cookie.partition("=")[0].strip() for cookie in given.split(";")}
    others = [cookie for cookie in kept.split("; ") if cookie.partition("=")[0] not in names]
    return "; ".join(filter(None, [*others, given]))
