"""Paths in both dialects: a source is a folder of one document, and its parameters are the URL's."""

from dataclasses import dataclass
from urllib.parse import quote, urlencode

from xqmid.database.errors import UnknownSourceError
from xqmid.database.source_uri import list_members
from xqmid.server.exchange import Call


@dataclass(frozen=True)
class ResourcePath:
    """What a path names: with no `name`, all sources."""

    name: str = ""
    #: Whether it is the source's document, not its folder.
    is_document: bool = False
    #: What `doc()` takes for it.
    uri: str | None = None
    #: The request's parameters that are not the source's.
    others: tuple[tuple[str, str], ...] = ()


def find_place(call: Call, steps: list[str], reserved: frozenset[str]) -> ResourcePath:
    """NAME, NAME.xml or NAME/NAME.xml. `reserved` parameters are the dialect's, whatever the source takes."""
    if not steps:
        return ResourcePath(others=tuple(call.parameters))
    name = steps[0].removesuffix(".xml")
    sources = list_members(name, call.database.workspace.settings)
    if steps not in ([name], [f"{name}.xml"], [name, f"{name}.xml"]):
        raise UnknownSourceError(f"there is no {'/'.join(steps)}; {name} holds only {name}.xml")
    takes = {each for source in sources for each in source.takes} - reserved
    own = urlencode([pair for pair in call.parameters if pair[0] in takes], quote_via=quote)
    others = tuple(pair for pair in call.parameters if pair[0] not in takes)
    return ResourcePath(name, steps != [name], f"{name}?{own}" if own else name, others)


def steps_of(call: Call) -> list[str]:
    """The steps of the path below the dialect's own."""
    return [step for step in call.request.path_params.get("path", "").split("/") if step]


def list_names(call: Call) -> list[str]:
    """The names of all sources and views."""
    settings = call.database.workspace.settings
    return [*settings.sources, *settings.views]
