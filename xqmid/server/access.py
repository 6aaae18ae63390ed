"""Who may ask: this machine's user or the token's holder, and never another site's page."""

import base64
import hmac
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.requests import Request
from starlette.types import Scope

from xqmid.errors import RefusalError

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::[0-9]{1,5})?", re.ASCII)
_FORWARDING = frozenset({"forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"})
_CHALLENGE = {"WWW-Authenticate": 'Basic realm="xqmid", charset="UTF-8"'}


@dataclass(frozen=True)
class Access:
    """With no token, only this machine is served, and its users need the `key` for what is the owner's."""

    token: str | None = field(default=None, repr=False)
    #: The names, in lower case, under which a token's holder may reach the server, besides any IP address.
    hosts: frozenset[str] = frozenset()
    #: Opens the sources that are behind a login, and allows changes to the workspace. A token does so too.
    key: str | None = field(default=None, repr=False)

    def check(self, request: Request) -> None:
        """Raises `RefusalError` unless the request may go on."""
        self._check_host(request)
        _check_site(request)
        if self.token and not _is_same(_authorization(request), self.token):
            raise RefusalError(
                401, "give the server's token, as a Bearer token or as the password of any user", _CHALLENGE
            )
        if not (self.token or is_local(request)):
            raise RefusalError(403, "this server has no token, so it answers only its own machine")

    def is_owner(self, request: Request) -> bool:
        """Whether a request that passed `check` has the token, or the key in a header or a cookie."""
        cookie = request.cookies.get(_cookie_name(request.scope), "").encode(errors="replace")
        return bool(self.token) or any(_is_same(each, self.key) for each in (cookie, _authorization(request)))

    def take_key(self, scope: Scope) -> str:
        """Takes `key=KEY` out of a request's URL. Returns the cookie that then stands for it, if any."""
        pairs = scope["query_string"].split(b"&")
        others = [pair for pair in pairs if not (self.key and _is_same(pair, f"key={self.key}"))]
        if others == pairs:
            return ""
        scope["query_string"] = b"&".join(others)
        return f"{_cookie_name(scope)}={self.key}; Path=/; HttpOnly; SameSite=Strict"

    def _check_host(self, request: Request) -> None:
        # A site can point its own name at this machine. Its pages then differ from ours only by Host.
        host = _host(request)
        if not (is_loopback(host) or (self.token and (host in self.hosts or _address(host)))):
            raise RefusalError(
                403, "the Host header names another server; use localhost, or a token with --allow-host NAME"
            )


def _authorization(request: Request) -> bytes:
    """The Bearer token, or the Basic password."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    secret = given.strip().encode("latin-1")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            user, _, password = base64.b64decode(secret).partition(b":")
            return password or user
    return secret if scheme.lower() == "bearer" else b""


def _is_same(given: bytes, secret: str | None) -> bool:
    return bool(secret and hmac.compare_digest(given, secret.encode(errors="surrogateescape")))


def _cookie_name(scope: Scope) -> str:
    # A host's ports share their cookies.
    return f"xqmid-key-{(scope.get('server') or ('', 0))[1]}"


def is_local(request: Request) -> bool:
    """Whether the request comes from this machine, and through no proxy that says so."""
    peer = request.client.host if request.client else ""
    return is_loopback(peer) and is_loopback(_host(request)) and _FORWARDING.isdisjoint(request.headers)


def require_local(request: Request) -> None:
    """Raises `RefusalError` for anyone but the server's owner, on its machine."""
    if not is_local(request):
        raise RefusalError(
            403, "only the local user may do this; open the server as localhost, on its machine"
        )
    if not request.state.is_owner:
        raise RefusalError(403, "this needs the server's key; open the address that xqmid serve printed")


def is_loopback(host: str) -> bool:
    """Whether a name or an address can only mean this machine."""
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


@lru_cache(maxsize=256)
def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _host(request: Request) -> str:
    """The name that the request is addressed to. HTTP/1.0 needs none, and no browser speaks that."""
    match = _HOST.fullmatch(request.headers.get("host", "localhost").lower())
    return (match[1] or match[2]) if match else ""


def _check_site(request: Request) -> None:
    headers = request.headers
    own = re.compile(rf"https?://{re.escape(headers.get('host', ''))}(/.*)?", re.IGNORECASE).fullmatch
    origin, site = headers.get("origin"), headers.get("sec-fetch-site")
    if origin is not None and not own(origin):
        raise RefusalError(403, "the Origin header names another site, whose pages may not use this server")
    if origin or _opens_workbench(request):
        return
    if site not in (None, "same-origin", "none"):
        raise RefusalError(403, "another site's page may not use this server; enter the address yourself")
    if site is None and _is_browser(request) and not own(headers.get("referer", "")):
        raise RefusalError(
            403, "this browser does not say which site asks; use the workbench at /, HTTPS or a Bearer token"
        )


def _opens_workbench(request: Request) -> bool:
    """A link from elsewhere may lead to the workbench, which does nothing by itself."""
    is_page = request.headers.get("sec-fetch-dest", "document") == "document"
    return request.method == "GET" and request.scope["path"] == "/" and is_page


def _is_browser(request: Request) -> bool:
    """Over plain HTTP to another machine, browsers send no Sec-Fetch-Site but do send a known password.

    A page cannot remove either header, nor add a Bearer token, without a preflight that is refused.
    """
    headers = request.headers
    return (
        "accept-language" in headers
        and headers.get("user-agent", "").startswith("Mozilla/")
        and not headers.get("authorization", "").lower().startswith("bearer ")
    )
