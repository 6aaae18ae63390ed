"""What the URI in `doc("shop?q=xml")` names."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl, quote, unquote, urlencode

from xqmid.database.errors import UnknownSourceError, suggest_name
from xqmid.database.settings import Settings, Source
from xqmid.errors import AccessError, UsageError

CATALOGUE, SEARCH = "xqmid:catalogue", "xqmid:search"
#: Followed by what names a source or view.
HISTORY = "xqmid:history/"


@dataclass(frozen=True)
class Address:
    """A source, view or built-in document, with a value for each of its parameters."""

    name: str
    parameters: tuple[tuple[str, str], ...] = ()

    @property
    def uri(self) -> str:
        return f"{self.name}?{urlencode(self.parameters, quote_via=quote)}" if self.parameters else self.name


def locate(uri: str, settings: Settings) -> Address:
    """The address that a URI names. Raises `UnknownSourceError`, or `UsageError` for a bad parameter."""
    name, _, query = uri.removeprefix("xqmid:/").partition("?")
    name = unicodedata.normalize("NFC", unquote(name))
    try:
        pairs = parse_qsl(query, keep_blank_values=True, errors="strict")
    except UnicodeDecodeError as error:
        raise UsageError(f"{uri}: a % in a parameter is not UTF-8; use encode-for-uri() on values") from error
    if name in (CATALOGUE, SEARCH):
        return Address(name, tuple(pairs))
    if len(given := dict(pairs)) < len(pairs):
        list_members(name, settings)
        raise UsageError(f"{uri}: a parameter is given twice; use encode-for-uri() on values")
    return replace(make_address(name.removeprefix(HISTORY), given, settings), name=name)


def locate_all(uris: Sequence[str], settings: Settings) -> list[Address]:
    """These sources and views, each once; given none, every source that needs no parameter."""
    plain = [
        source.name for source in settings.sources.values() if source.parameters.keys() >= {*source.takes}
    ]
    addresses = list(
        dict.fromkeys(locate(uri, settings) for uri in uris or [*plain, *sorted(settings.locked)])
    )
    for each in addresses:
        list_members(each.name, settings)
    return addresses


def make_address(name: str, given: Mapping[str, str], settings: Settings) -> Address:
    """The address of a source or view with these parameters. Raises as `locate` does."""
    sources = list_members(name, settings)
    takes = {each for source in sources for each in source.takes}
    for each in given:
        if each not in takes:
            raise UsageError(f"{name} has no parameter {each!r}; {suggest_name(each, takes, 'parameters')}")
    for source in sources:
        for each in source.takes:
            if each not in given and each not in source.parameters:
                raise UsageError(f'{name} needs the parameter {each}, as in doc("{name}?{each}=...")')
    defaults = settings.sources[name].parameters if name in settings.sources else {}
    return Address(name, tuple(sorted({**defaults, **given}.items())))


def member_address(source: Source, view: Address, settings: Settings) -> Address:
    """The address at which a view reads one of its sources."""
    return make_address(
        source.name, {name: text for name, text in view.parameters if name in source.takes}, settings
    )


def list_members(name: str, settings: Settings) -> list[Source]:
    """A view's sources, or the source itself. Raises `UnknownSourceError`."""
    if name in settings.sources:
        return [settings.sources[name]]
    if name in settings.views:
        return [settings.sources[each] for each in settings.views[name].sources]
    if name in settings.locked:
        raise AccessError(f"{name} is behind a login; give the key in the address that xqmid serve printed")
    known = [*settings.sources, *settings.views]
    if re.search(r"[:/\\]", name) or not known:
        problem = "is not a source, and a query reads nothing else" if known else "is not a source"
        where = "" if known else "no xqmid.toml here names any; "
        raise UnknownSourceError(f"{name} {problem}; {where}add one with: xqmid learn NAME PAGE")
    hint = suggest_name(name, [*known, CATALOGUE] if "catalog" in name else known, "sources and views")
    raise UnknownSourceError(f"there is no source {name}; {hint}")
