"""The library's messages as the workbench tells them: with its buttons in place of commands and flags."""

import re
from dataclasses import replace

from starlette.responses import Response

from xqmid.database import Database
from xqmid.server.failures import Failure, as_json, without_paths

_RENDER = "“Run a URL's JavaScript first” under More"
#: The first that fits a stretch of text replaces it.
_ADVICE = {
    r"try: xqmid repair ([\w-]+)": r"press Repair on the card of \1",
    r"run: xqmid repair [\w-]+": "choose Repair under More",
    r"xqmid learn ([\w-]+) --field '[^']*'": r"press Edit on the card of \1, and point at it",
    r"add one with: xqmid learn NAME PAGE": "add one under Add a source",
    r"(?:Give a URL with \{1\.\.\}|run xqmid learn \S+ to look).*?without them(?::.*)?": (
        "give a URL with {1..} in place of the page's number, or choose “This page only”"
    ),
    r"set max-pages = (\d+) on the source": r"set Pages to \1 when you edit the source",
    r"xqmid learn \S+ --domain (\S+)": r"press Edit, and choose the Domain \1",
    r"(?:with|run): xqmid learn ([\w-]+)(?: --follow)?": r"by Edit on the card of \1",
    r"xqmid inspect shows both, and --region (\d+) picks the other": r"the other is Region \1",
    r"xqmid inspect shows what does repeat, and --region picks it": "pick a region",
    r"; (?:try )?xqmid (?:tidy|inspect|tables)\b[^;]*| \(a source remembers earlier steering[^)]*\)": "",
    r"learn it without --follow": "untick “Add each record's own page”",
    r"--param ([\w-]+)=VALUE": r"fill in {\1}",
    r"--kind detail": "“One record a page”",
    r"--kind list|--region\b(?: \d+)?": "a region in the list",
    r"--render": _RENDER,
    r"with --encoding": "as Encoding under More",
    r"pass --no-robots or give": "give",
}


def worded(text: str, database: Database) -> str:
    """A note for the workbench, with no path of this machine."""
    return _advised(without_paths(text, database))


def as_worded_json(failure: Failure, path: str) -> Response:
    """A failure as the workbench tells it."""
    return as_json(replace(failure, message=_advised(failure.message)), path)


def _advised(text: str) -> str:
    for command, button in _ADVICE.items():
        text = re.sub(command, button, text)
    return text
