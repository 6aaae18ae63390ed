"""Who we are to a site, and which origin may know it."""

import base64
import hashlib
import re
from functools import partial
from urllib.parse import quote, unquote

from xqmid.errors import FetchError
from xqmid.fetch.cookie_file import read_cookies
from xqmid.fetch.request import Request
from xqmid.fetch.secrets import Secrets, escape, names_in
from xqmid.fetch.urls import Origin, origin_of, split_credentials

#: The user's headers that every origin gets, unless they hold a secret.
_HARMLESS = frozenset({"user-agent", "accept", "accept-language"})
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f]")


class Login:
    """The secrets, headers and cookies of a request that the user wrote, shared by the links it leads to."""

    def __init__(self, first: Request) -> None:
        url, credentials = split_credentials(first.url.strip())
        #: The origin that the user addressed.
        self.home = origin_of(url)
        in_url = [url, *(text for pair in first.form for text in pair)]
        elsewhere = [credentials, first.proxy or "", *(value for _, value in first.headers)]
        self.secrets = Secrets(names_in(in_url + elsewhere), url, dict(first.secrets))
        self._url_secrets = Secrets(names_in(in_url), url, dict(first.secrets))
        self.proxy = first.proxy
        self.cookies = read_cookies(first.cookies, self.home.host) if first.cookies else []
        self._headers = {"authorization": self.basic(credentials)} if credentials else {}
        self._harmless = {}
        for name, written in first.headers:
            value = self._headers[name.lower()] = self.secrets.reveal(written).strip()
            if not _HEADER_NAME.fullmatch(name) or _CONTROL.search(value):
                raise FetchError(f"{url}: the header {name!r} holds a character that HTTP does not allow")
            if name.lower() in _HARMLESS and value == written:
                self._harmless[name.lower()] = value
        known = (
            url,
            first.method,
            _encode(first),
            self._headers,
            self.cookies,
            self.proxy,
            self.secrets.values,
        )
        #: Differs between any two requests that a site could answer differently.
        self.identity = hashlib.sha256(ascii(known).encode()).hexdigest()

    def trusts(self, origin: Origin) -> bool:
        """Whether `origin` is the one the user addressed, or its move from HTTP to HTTPS."""
        host = self.home.host
        return origin == self.home or (self.home, origin) == (("http", host, 80), ("https", host, 443))

    def headers(self, origin: Origin) -> dict[str, str]:
        """The user's headers that `origin` may see, under lower-case names."""
        return self._headers if self.trusts(origin) else self._harmless

    def reveal(self, encoded: str, origin: Origin) -> str:
        """Part of a URL or form as it is sent to `origin`: only a trusted one gets the secrets' values."""
        return self._url_secrets.reveal(encoded, partial(quote, safe="")) if self.trusts(origin) else encoded

    def basic(self, credentials: str) -> str:
        """The Basic authorization for the `user:password` of a URL."""
        user, _, password = credentials.partition(":")
        pair = ":".join(self.secrets.reveal(unquote(part)) for part in (user, password))
        return "Basic " + base64.b64encode(pair.encode()).decode()

    def address(self, request: Request) -> tuple[str, str | None]:
        """The URL and the body of `request`, both free of credentials and with secrets hidden."""
        url = split_credentials(request.url.strip())[0].replace("${$}", "%24")
        url = self.secrets.hide_text(url) if request.first else url
        if request.method == "POST":
            return url, _encode(request)
        if request.form:
            url = url.partition("#")[0]
            url += ("&" if "?" in url else "?") + _encode(request)
        return url, None


def _encode(request: Request) -> str:
    return "&".join("=".join(escape(text, request.form_encoding) for text in pair) for pair in request.form)
