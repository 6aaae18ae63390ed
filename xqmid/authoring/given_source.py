"""A source as it is given in the workbench: it may read no secret, and no file outside the workspace."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from xqmid.database.database import Database
from xqmid.database.settings import Source, check_name, is_url, read_settings
from xqmid.database.snapshot import ReadReport
from xqmid.database.sources import locations
from xqmid.errors import RuleError, UsageError, WorkspaceError

if TYPE_CHECKING:
    from xqmid.page import Page

_HOST = re.compile(r"(?:(localhost|[\d.]{7,})|(?:[\w-]+\.)+([^\W\d_]{2,}))(:\d+)?(?:[/?#]|$)")
_FILE_TYPES = frozenset(
    "htm html xhtml mht mhtml php asp aspx jsp xml rss json csv tsv txt pdf gz zip".split()
)


def add_xml_source(database: Database, name: str, address: str) -> int:
    """Adds XML or a feed, which needs no rule, and counts its records. Nothing is added unless it is read."""
    from xqmid.database.health import read_on_trial

    folder = database.workspace.folder
    check_new(name, database)
    source = replace(read_source({"pages": [add_scheme(address.strip(), folder)]}), name=name)
    check_allowed(source, folder)
    with database._session(partial=True, refresh=True) as session:
        session.settings = replace(session.settings, sources={name: source}, views={})
        document = read_on_trial(session, source, {})
    for failure in document.report.failures:
        if isinstance(failure.cause, RuleError):
            raise UsageError("that is no XML, so it needs a rule; press Find records")
        raise failure
    database.workspace.add_source(
        name, pages=[page if is_url(page) else folder / page for page in source.pages]
    )
    return sum(records for _, records in document.origins)


def add_scheme(address: str, folder: Path) -> str:
    """The address as a URL, if it starts with a host's name and with nothing that the workspace has."""
    host = _HOST.match(address)
    if not host or (host[2] or "").lower() in _FILE_TYPES or (folder / host[0].rstrip("/?#")).exists():
        return address
    return f"http://{address}" if host[1] or host[3] else f"https://{address}"


def find_own_url(pages: "Sequence[Page]") -> str:
    """Where saved pages say that they came from, if they agree on the folder and have no base but a file."""
    stated = "//*[local-name() = 'link'][@rel = 'canonical']/@href | //*[@property = 'og:url']/@content"
    urls = [next(filter(is_url, page.tree.xpath(stated)), "") for page in pages if not is_url(page.base)]
    folders = {urljoin(url, ".") for url in urls}
    return str(urls[0]) if len(urls) == len(pages) and len(folders) == 1 and "${" not in urls[0] else ""


def read_source(keys: Mapping[str, Any]) -> Source:
    """The source that xqmid.toml would give for these keys. Raises `UsageError`."""
    table = {
        key.replace("_", "-"): list(value) if isinstance(value, tuple) else value
        for key, value in keys.items()
        if value not in (None, "", [], ())
    }
    try:
        source = read_settings({"sources": {"draft": table}}).sources["draft"]
        if source.domain:
            check_name(source.domain, "domain")
    except WorkspaceError as error:
        raise UsageError(re.sub(r"^sources\.draft\.(?:(?:fields|pins): )?", "", str(error))) from error
    return source


def check_new(name: str, database: Database) -> None:
    """Refuses a name that is no name, or is taken."""
    settings = database.workspace.settings
    try:
        check_name(name, "the source's name")
    except WorkspaceError as error:
        raise UsageError(str(error)) from error
    if name.casefold() in map(str.casefold, (*settings.sources, *settings.views)):
        raise UsageError(f"there is a source or view {name} already; choose another name")


def check_allowed(source: Source, folder: Path) -> None:
    """Refuses a secret's name, and a path, glob or link that leads out of the workspace."""
    outside = UsageError("that path leads out of the workspace; upload the page, or copy it in")
    if "${" in repr(source.pages):
        raise UsageError("a URL given here cannot name an environment variable; write that in xqmid.toml")
    for pattern in (page for page in source.pages if not is_url(page)):
        if pattern.startswith("~") or not Path(os.path.normpath(folder / pattern)).is_relative_to(folder):
            raise outside
        for path in locations.starts(replace(source, pages=(pattern,)), {}, folder, ReadReport()):
            if not Path(os.path.realpath(str(path))).is_relative_to(folder):
                raise outside
