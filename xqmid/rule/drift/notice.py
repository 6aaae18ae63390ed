"""What stands in a list's markup and is no record: a notice that nothing was found, and recommendations."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from xqmid.page.notices import NO_RESULTS, NO_RESULTS_IN
from xqmid.page.outline import squeeze
from xqmid.pattern import Pattern
from xqmid.rule.drift.observation import Observation
from xqmid.rule.drift.profile import Profile
from xqmid.xquery import literal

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
_HEADING = re.compile(rb"<h[1-4][^<>]*>(?:\s*<span[^<>]*>)?([^<]{4,80})")
_TAGS = re.compile(rb"(?:\s|<[^<>]*>)+")
#: Suggestions follow a notice within so many bytes.
_SOON = 1500
#: The heading of other things that a site recommends. It means the same in XQuery.
_RECOMMENDING = re.compile(
    "(may|might) (also )?(like|be interested)|recommend|recently (viewed|seen)|also (bought|viewed)|"
    "^(related|similar) |zuletzt angesehen|empfehl|ähnliche |recommand|récemment|recomend|최근 본|最近[浏見]",
    re.IGNORECASE,
)
#: A record's heading: the nearest among its siblings, or that just before a wrapper of some of the records.
_OWN_HEADING = (
    "normalize-space(((preceding-sibling::*, ancestor::*[position() le 3][$records except .//*]"
    "/preceding-sibling::*[1]) except $records)[self::h:h2 or self::h:h3 or self::h:h4][last()])"
)


def print_notice(language: str) -> str:
    """`Pattern.notice` for a site in that language."""
    own = NO_RESULTS_IN.get(language.partition("-")[0], "" if language else NO_RESULTS.pattern)
    words = "|".join(dict.fromkeys(filter(None, [NO_RESULTS_IN["en"], own, _LOOSER])))
    return words.replace(r"\b", r"\W").replace("(?:", "(")


def is_only_suggestions(seen: Observation, profile: Profile) -> bool:
    """Whether what the rule took for records is only what the site offers when it has found nothing."""
    if not (seen.pattern and seen.pattern.kind in ("list", "table") and seen.count and profile.records):
        return False
    data = seen.page.data
    before = (data[max(0, at - _SOON) : at] for at in _find_headings(seen, profile, SUGGESTING))
    if not any(NOTHING_FOUND.search(_TAGS.sub(b" ", each).decode(errors="replace")) for each in before):
        return False
    from xqmid.rule.drift.empty_page import are_suggestions

    return are_suggestions(seen, seen.pattern, profile)


def find_recommendations(seen: Observation, profile: Profile) -> list[str]:
    """The heading of each record that is recommended under a new one, such as "Recently viewed"."""
    if not (seen.pattern and seen.pattern.kind == "list" and [*_find_headings(seen, profile, _RECOMMENDING)]):
        return []
    query = f"let $records := {seen.pattern.records} return $records ! {_OWN_HEADING}"
    headings = html.unescape(seen.ask(f'string-join({query}, "&#10;")')).split("\n")
    found = [*filter(_RECOMMENDING.search, headings)]
    return found if len(found) < len(headings) else []


def exclude_recommendations(pattern: Pattern) -> Pattern:
    """The pattern, with no recommended records unless the page has no others."""
    own = f'$records[not(matches({_OWN_HEADING}, {literal(_RECOMMENDING.pattern)}, "i"))]'
    chosen = f"let $own := {own} return if ($own) then $own else $records"
    return replace(pattern, records=f"(let $records := {pattern.records} {chosen})")


def _find_headings(seen: Observation, profile: Profile, words: re.Pattern[str]) -> Iterator[int]:
    """Where the page's bytes have a new heading with such words."""
    for heading in _HEADING.finditer(seen.page.data):
        text = heading[1].decode(errors="replace")
        if words.search(text) and not profile.showed(squeeze(html.unescape(text))):
            yield heading.start()
