"""The cookies of one login: those from its file, and those that sites set along the way."""

from collections import defaultdict
from email.message import Message
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from types import SimpleNamespace
from typing import Any
from urllib.request import Request

from xqmid.fetch.login import Login
from xqmid.fetch.urls import Origin


class Jar:
    """Unlike a browser's, it keeps the services on a host's different ports apart."""

    def __init__(self, login: Login) -> None:
        policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
        self._by_port: defaultdict[int | None, CookieJar] = defaultdict(lambda: CookieJar(policy))
        jar = self._by_port[login.home.unusual_port]
        for domain, wide, path, secure, expires, name, value, http_only in login.cookies:
            # http.cookiejar knows "localhost" as "localhost.local".
            domain = "." * wide + domain + ("" if "." in domain else ".local")
            scope = (domain, wide, wide, path, True, secure, expires)
            flags = {"HttpOnly": ""} if http_only else {}
            jar.set_cookie(Cookie(0, name, value, None, False, *scope, False, None, None, flags))

    def header(self, origin: Origin, target: str) -> str:
        """The Cookie header for a request; empty if no cookie applies."""
        request = Request(f"{origin}{target}")
        self._by_port[origin.unusual_port].add_cookie_header(request)
        return request.get_header("Cookie", "")

    def for_browser(self, origin: Origin) -> list[Any]:
        """The cookies of the origin's port, as Playwright takes them."""
        return [
            {
                "name": each.name,
                "value": each.value or "",
                "domain": origin.host if each.domain.strip(".") == f"{origin.host}.local" else each.domain,
                "path": each.path,
                "secure": each.secure,
                "httpOnly": any(
                    map(each.has_nonstandard_attr, ("HttpOnly", "httponly", "HTTPOnly", "Httponly"))
                ),
            }
            for each in self._by_port[origin.unusual_port]
            if not each.is_expired() and (each.value or "").isprintable()
        ]

    def update(self, origin: Origin, target: str, headers: Message) -> None:
        """Takes the cookies that a reply sets."""

        def get_all(name: str, _: object) -> list[str]:
            return [
                each.encode("latin-1").decode(errors="surrogateescape") for each in headers.get_all(name, [])
            ]

        response: Any = SimpleNamespace(info=lambda: SimpleNamespace(get_all=get_all))
        self._by_port[origin.unusual_port].extract_cookies(response, Request(f"{origin}{target}"))
