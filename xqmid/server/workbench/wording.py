"""The library's messages as the workbench tells them: with its buttons in place of commands and flags."""

import re
from dataclasses import replace

from starlette.responses import Response

from xqmid.database import Database
from xqmid.server.failures import Failure, as_json, mask_paths

#: Each pattern in turn, and what replaces it.
_ADVICE = {
    r"try: xqmid repair ([\w-]+)": r"press Repair on the card of \1",
    r"run: xqmid repair [\w-]+": "choose Repair under More",
    r"(?:name one with: )?xqmid learn ([\w-]+) --field(?: '[^']*')?": (
        r"press Edit on the card of \1, and point at it"
    ),
    r"(?:give|point at it with|correct (?:it|the field) with) --field(?: '?[\w-]+=SELECTOR'?)?": (
        "press Point beside it, and click its value"
    ),
    r"add a field with --field '[^']*'": "click one on the page",
    r"--field '?[\w-]+:(\w+(?: dmy| mdy)?)'?": r"the type \1",
    r"use --drop [\w/-]+": "untick it",
    r"use --rename [\w/-]+=NAME": "type another name in its row",
    r"with --region, or point at a field with \S+ \S+": "in the list, or click a value",
    r"cut the value out with --field": "select the value within the text on the page",
    r"add one with: xqmid learn NAME PAGE": "add one under Add a source",
    r"add it as it is with: xqmid sources add NAME PAGE": "press “Add XML or a feed” under More",
    r"(?:Give a URL with \{1\.\.\}|run xqmid learn \S+ to look).*?without them(?::.*)?": (
        "give a URL with {1..} in place of the page's number, or choose “This page only”"
    ),
    r"xqmid learn \S+ (.+) --no-render --forget": r"press Edit, untick JavaScript under More, and load \1",
    r"set max-pages = (\d+) on the source": r"set Pages to the first \1",
    r"xqmid learn \S+ --domain (\S+)": r"press Edit, and choose the Domain \1",
    r"(?:(?:start afresh|get a proposal) with|run):? xqmid learn ([\w-]+)(?: --follow)?": (
        r"press Edit on the card of \1"
    ),
    r"xqmid inspect shows both, and --region \d+ picks the other": "Look for it in the list of regions",
    r"xqmid inspect shows (?:what does repeat|others), and --region picks \w+": "pick a region",
    r"[;:] (?:try )?`?xqmid (?:tidy|inspect|tables)\b[^;]*| \(a source remembers earlier steering[^)]*\)": "",
    r"learn it without --follow|use --fields instead": "untick “Add each record's own page”",
    r"--param ([\w-]+)=VALUE": r"fill in {\1}",
    r"--kind detail": "“One record a page”",
    r"--kind list|--region\b(?: \d+)?": "a region in the list",
    r"--render": "“Run a URL's JavaScript first” under More",
    r"with --encoding": "as Encoding under More",
    r"pass --no-robots or give": "give",
}


def reword(text: str, database: Database) -> str:
    """A note for the workbench, with no path of this machine."""
    return _name_buttons(mask_paths(text, database))


def as_worded_json(failure: Failure, path: str) -> Response:
    """A failure as the workbench tells it."""
    return as_json(replace(failure, message=_name_buttons(failure.message)), path)


def _name_buttons(text: str) -> str:
    for command, button in _ADVICE.items():
        text = re.sub(command, button, text)
    return text
