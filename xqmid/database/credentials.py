"""A source's keys and passwords. They lie in a private file, and read `${NAME}` everywhere else."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_plus

from xqmid.database.settings import Source
from xqmid.errors import WorkspaceError
from xqmid.files import write_atomically

VERSION = 1
FILE = Path(".xqmid", "secrets.json")
#: For each source, its `values` by name, and the `origins` that they belong to.
Stored = Mapping[str, Mapping[str, Any]]

_ORIGIN = re.compile(r"(https?://)(?:[^/?#]*@)?([^/?#]*)", re.IGNORECASE)
_USER = re.compile(r"^(\w+://)?([^/?#:]*:)?([^/?#]+)(?=@[^/?#@]*(?:[/?#]|$))")
_QUERY_PAIR = re.compile(r"(?<=[?&;])([^=&#?]+)=([^&#]+)")
_SECRET_HEADER = re.compile(r"auth|key|token|secret|cookie|session|passw|signature|credential", re.IGNORECASE)
_SECRET_PARAMETER = re.compile(
    r".*(?:(?:api|access|auth|service|secret|private|app|client|license|subscription|cert)[_-]?(?:key|token)|"
    r"secret|password|passwd|signature|session_?id|sessid|credential)|pwd?|pass|jwt",
    re.IGNORECASE,
)
#: These may as well choose a column or a page, so they count only with a value that is no word.
_MAYBE_SECRET = re.compile(r"key|token|auth|sig|sid|app_?id|(?!page|next)\w+[_-](?:token|key)", re.IGNORECASE)
_NO_WORD = re.compile(r"(?=.*[\d_-])\S{8,}|\S{16,}")
#: Headers that say how to answer, and not who asks.
_ANONYMOUS_HEADER = re.compile(
    r"user-agent|accept(?:-\w+)?|referer|x-requested-with|content-type", re.IGNORECASE
)


def origins_of(pages: Iterable[str]) -> set[str]:
    """The scheme, host and port of each page that is a URL."""
    return {"".join(found.groups()).lower() for page in pages if (found := _ORIGIN.match(page))}


def anonymous_headers(source: Source) -> dict[str, str]:
    """Those of the source's headers that any site may see."""
    headers = source.headers.items()
    return {name: value for name, value in headers if _ANONYMOUS_HEADER.fullmatch(name) and "${" not in value}


def is_logged_in(source: Source) -> bool:
    """Whether its pages are asked for with credentials, and so may not be for everyone's eyes."""
    urls = [page for page in source.pages if _ORIGIN.match(page)]
    has_secret = any("${" in text or _USER.match(text) for text in [*urls, *source.form.values()])
    return bool(has_secret or source.cookies or anonymous_headers(source) != source.headers)


def with_secrets(source: Source, stored: Stored) -> Source:
    """The source with its stored secrets, and with a name in place of each that it spells out."""
    entry = stored.get(source.name, {})
    is_at_home = origins_of(source.pages) <= set(entry.get("origins", ()))
    written = repr((source.pages, source.url, source.proxy, source.form, source.headers))
    secrets = {
        name: text
        for name, text in entry.get("values", {}).items()
        if is_at_home and f"${{{name}}}" in written
    }

    def hide(what: str, text: str, value: str) -> str:
        if "{" in text:
            return text
        name = "XQMID_" + re.sub("[^A-Z0-9]+", "_", f"{source.name}_{what}".upper()).strip("_")
        while secrets.setdefault(name, value) != value:
            name += "_"
        return f"${{{name}}}"

    def in_url(url: str) -> str:
        url = _USER.sub(
            lambda at: f"{at[1] or ''}{at[2] or ''}{hide('password', at[3], unquote(at[3]))}", url
        )
        return _QUERY_PAIR.sub(
            lambda pair: f"{pair[1]}={in_pair(pair[1], pair[2], unquote_plus(pair[2]))}", url
        )

    def in_pair(name: str, text: str, value: str) -> str:
        is_secret = _SECRET_PARAMETER.fullmatch(name) or (
            _MAYBE_SECRET.fullmatch(name) and _NO_WORD.fullmatch(value)
        )
        return hide(name, text, value) if is_secret and text else text

    def in_header(name: str, text: str) -> str:
        scheme, value = re.findall(r"(?is)((?:bearer|basic|token) +)?(.*)", text)[0]
        return scheme + hide(name, value, value) if _SECRET_HEADER.search(name) and value else text

    return replace(
        source,
        pages=tuple(in_url(page) if _ORIGIN.match(page) else page for page in source.pages),
        url=source.url and in_url(source.url),
        proxy=source.proxy and in_url(source.proxy),
        form={name: in_pair(name, text, text) for name, text in source.form.items()},
        headers={name: in_header(name, text) for name, text in source.headers.items()},
        secrets=secrets,
    )


def entry_of(source: Source) -> Stored:
    """What the private file holds for the source."""
    return {source.name: {"origins": sorted(origins_of(source.pages)), "values": dict(source.secrets)}}


def read_secrets(folder: Path) -> Stored:
    """The stored secrets; none if the file cannot be read. Raises `WorkspaceError` if it is damaged."""
    try:
        content = json.loads((folder / FILE).read_bytes())
        if content["version"] != VERSION:
            raise WorkspaceError(f"{FILE} was written by a later xqmid; upgrade it")
        return {
            name: {**entry, "values": dict(entry["values"])} for name, entry in content["sources"].items()
        }
    except OSError:
        return {}
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise WorkspaceError(f"{FILE} is damaged; delete it, and give the credentials again") from error


def write_secrets(folder: Path, stored: Stored) -> None:
    """Writes the file for its owner alone, in a folder that Git leaves out."""
    (folder / FILE).parent.mkdir(mode=0o700, exist_ok=True)
    write_atomically((folder / FILE).with_name(".gitignore"), "*\n")
    sources = {name: entry for name, entry in stored.items() if entry["values"]}
    write_atomically(
        folder / FILE, json.dumps({"version": VERSION, "sources": sources}, indent=2), private=True
    )
