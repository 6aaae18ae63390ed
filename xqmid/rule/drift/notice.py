"""The notice that a search found nothing, which must be told from a record and from a broken page."""

import re

from xqmid.page.notices import NO_RESULTS, NO_RESULTS_IN

#: In the list's own place, looser words will do than would for a whole page.
_LOOSER = (
    r"\bno (?:\w+ ){1,3}(?:found|available|match)|\bno (?:data|hits)\b|"
    r"nothing (?:match|to show|here)|(?:not|n.t) (?:find|match|return) any|keine \w+ gefunden"
)
NOTHING_FOUND = re.compile(f"{NO_RESULTS.pattern}|{_LOOSER}", re.IGNORECASE)
#: The heading of what a site offers instead.
SUGGESTING = re.compile(
    r"(?:may|might) (?:also )?(?:like|be interested)|recommend|suggest|popular|best ?sell|trending|instead|"
    r"empfehl|beliebt|recommand|recomend",
    re.IGNORECASE,
)
#: In a page's bytes, the start of each heading that could be over a list. A title with a link is a record's.
HEADING = re.compile(rb"<h[1-4][^<>]*>(?:\s*<span[^<>]*>)?([^<]{4,80})")


def print_notice(language: str) -> str:
    """`Pattern.notice` for a site in that language."""
    own = NO_RESULTS_IN.get(language.partition("-")[0], "" if language else NO_RESULTS.pattern)
    words = "|".join(dict.fromkeys(filter(None, [NO_RESULTS_IN["en"], own, _LOOSER])))
    return words.replace(r"\b", r"\W").replace("(?:", "(")
