"""Cookie files, as curl and browser extensions write them."""

import re
from pathlib import Path
from typing import NamedTuple

from xqmid.errors import FetchError

# Editors turn tabs into spaces and trim the tab before an empty value, so neither is insisted on.
_LINE = re.compile(
    r"(\S+)\s+(TRUE|FALSE)\s+(\S+)\s+(TRUE|FALSE)\s+(-?\d+)(?:\.\d*)?\s+([^\t]+?(?= *\t)|\S+)\s*(.*)",
    re.IGNORECASE | re.ASCII,
)


class Cookie(NamedTuple):
    domain: str
    subdomains: bool
    path: str
    secure: bool
    #: Seconds since 1970; None for a session cookie.
    expires: int | None
    name: str
    value: str
    #: Whether a page's scripts may not read it.
    http_only: bool


def read_cookies(path: Path, host: str) -> list[Cookie]:
    """The file's cookies for `host` and the domains above and below it. Other sites' are left alone."""
    try:
        lines = path.expanduser().read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise FetchError(f"{path}: cannot read the cookie file: {error.strerror}") from error
    except UnicodeError:
        raise FetchError(f"{path}: the cookie file is not UTF-8 text; save it as UTF-8") from None
    is_http_only = [line.strip().startswith("#HttpOnly_") for line in lines]
    lines = [line.strip().removeprefix("#HttpOnly_") for line in lines]
    if all(line[:1] in ("", "#") for line in lines):
        raise FetchError(f"{path}: the cookie file holds no cookie; sign in and write it again")
    cookies = []
    for number, line in enumerate(lines, 1):
        if not line or line.startswith("#"):
            continue
        if not (found := _LINE.fullmatch(line)):
            raise FetchError(
                f"{path}, line {number}: expected a cookie's seven fields, divided by tabs; "
                "write the file with `curl --cookie-jar`, or export it as cookies.txt"
            )
        domain, subdomains, prefix, secure, expires, name, value = found.groups()
        domain = domain.lower().lstrip(".")
        if f".{host}".endswith(f".{domain}") or domain.endswith(f".{host}"):
            wide, safe = subdomains.upper() == "TRUE", secure.upper() == "TRUE"
            until = max(int(expires), 0) or None
            cookies.append(Cookie(domain, wide, prefix, safe, until, name, value, is_http_only[number - 1]))
    return cookies
