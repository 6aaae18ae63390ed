"""Strips of other things, such as "Recently viewed", that have the very markup of the records."""

import html
import re
from dataclasses import replace

from xqmid.page import Page
from xqmid.page.outline import squeeze
from xqmid.pattern import Pattern
from xqmid.rule.drift.notice import HEADING
from xqmid.rule.drift.observation import Observation
from xqmid.rule.drift.profile import Profile
from xqmid.xquery import literal

#: It means the same in XQuery.
_WORDS = (
    "(may|might) (also )?(like|be interested)|recommend|recently (viewed|seen)|also (bought|viewed)|"
    "^(related|similar) |zuletzt angesehen|empfehl|ähnliche |recommand|récemment|recomend|최근 본|最近[浏見]"
)
_is_strip = re.compile(_WORDS, re.IGNORECASE).search
#: A record's heading: the nearest among its siblings, or that just before a wrapper of some of the records.
_OWN_HEADING = (
    "normalize-space(((preceding-sibling::*, ancestor::*[position() le 3][$records except .//*]"
    "/preceding-sibling::*[1]) except $records)[self::h:h2 or self::h:h3 or self::h:h4][last()])"
)


def in_strips(page: Page, seen: Observation, pattern: Pattern, profile: Profile) -> list[str]:
    """The heading of each record that stands in a strip which the learnt page did not have."""
    texts = (squeeze(html.unescape(each[1].decode(errors="replace"))) for each in HEADING.finditer(page.data))
    if pattern.kind == "detail" or not any(_is_strip(text) and not profile.showed(text) for text in texts):
        return []
    query = f"let $records := {pattern.records} return $records ! {_OWN_HEADING}"
    headings = html.unescape(seen.ask(f'string-join({query}, "&#10;")')).split("\n")
    found = list(filter(_is_strip, headings))
    return found if len(found) < len(headings) else []


def without_strips(pattern: Pattern) -> Pattern:
    """The pattern, with no records from strips unless the page has no others."""
    own = f'$records[not(matches({_OWN_HEADING}, {literal(_WORDS)}, "i"))]'
    chosen = f"let $own := {own} return if ($own) then $own else $records"
    return replace(pattern, records=f"(let $records := {pattern.records} {chosen})")
