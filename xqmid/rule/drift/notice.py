"""The notice that a search found nothing, which must be told from a record and from a broken page."""

import re
from dataclasses import replace

from xqmid.page.notices import NO_RESULTS
from xqmid.pattern import Pattern
from xqmid.xquery import literal

#: In the list's own place, looser words will do than would for a whole page.
NOTHING_FOUND = re.compile(
    NO_RESULTS.pattern + r"|\bno (?:\w+ ){1,3}(?:found|available|match)|\bno (?:data|hits)\b|"
    r"nothing (?:match|to show|here)|(?:not|n.t) (?:find|match|return) any|keine \w+ gefunden",
    re.IGNORECASE,
)
#: The heading of what a site offers instead.
SUGGESTING = re.compile(
    r"(?:may|might) (?:also )?(?:like|be interested)|recommend|suggest|popular|best ?sell|trending|instead|"
    r"empfehl|beliebt|recommand|recomend",
    re.IGNORECASE,
)
#: In a page's bytes, the start of each heading that could be over a list. A title with a link is a record's.
HEADING = re.compile(rb"<h[1-4][^<>]*>(?:\s*<span[^<>]*>)?([^<]{4,80})")
_VARIABLE = "nothing-found"
_GUARDED = re.compile(rf"local:unless-notice\((.*), \${_VARIABLE}\)", re.DOTALL)


def guarded(pattern: Pattern) -> Pattern:
    """The pattern of a list or table, with a lone row that says "no results" no longer a record."""
    if pattern.kind == "detail" or _GUARDED.fullmatch(pattern.records):
        return pattern
    words = literal(NOTHING_FOUND.pattern.replace(r"\b", r"(^|\W|$)").replace("(?:", "("))
    return replace(
        pattern,
        records=f"local:unless-notice({pattern.records}, ${_VARIABLE})",
        variables=(*pattern.variables, (_VARIABLE, words)),
    )


def bare_records(pattern: Pattern) -> str:
    """The pattern's selector of records, without that guard."""
    return found[1] if (found := _GUARDED.fullmatch(pattern.records)) else pattern.records
