"""From what a rule gave for a page to the signs that the page has drifted."""

import re
from collections.abc import Iterator

from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.rule.drift.notice import HEADING, NOTHING_FOUND, SUGGESTING
from xqmid.rule.drift.observation import Observation
from xqmid.rule.drift.profile import Profile
from xqmid.rule.drift.strips import in_strips
from xqmid.rule.drift.symptoms import Examination, Symptom

#: A quick sign that a page may link to a next one.
_NEXT_WORDS = re.compile(r'="next"|> ?(?:[Nn]ext|Weiter|Suivant|Siguiente|다음|次へ|下一)'.encode())
_TAG = re.compile(rb"(?:\s|<[^<>]*>)+")
_SOON = 1500


def symptoms(
    page: Page, seen: Observation, pattern: Pattern | None, profile: Profile, edited: str = ""
) -> list[Symptom]:
    """None for a healthy page. `edited` is the rule's text, if a person has changed it."""
    if pattern and pattern.kind == "json" and not seen.count:
        return []
    if not seen.count:
        from xqmid.rule.drift.emptiness import why_broken

        return [Symptom("empty", cause)] if (cause := why_broken(page, pattern, profile, seen)) else []
    if not (pattern and profile.records):
        return []
    fields = dict(pattern.walk())
    if edited:
        fields = {
            path: each
            for path, each in fields.items()
            if all(re.search(rf"<{re.escape(name)}[\s>]", edited) for name in path.split("/"))
        }
    found = [*Examination(profile, pattern, fields, seen).symptoms()]
    if edited:
        # An edit may mean a field to hold something else, but not to be empty.
        found = [each for each in found if each.key.startswith(("lost ", "type "))]
    else:
        if seen.census.is_divided and (strip := in_strips(page, seen, pattern, profile)):
            words = f'{len(strip)} entries under "{strip[0][:40]}" would be taken for records'
            found.append(Symptom("strip", words))
        found += _lost_pager(page) if profile.paged and not seen.result.next else ()
    return [each for each in found if each.key not in profile.excused]


def only_suggests(page: Page, seen: Observation, pattern: Pattern | None, profile: Profile) -> bool:
    """Whether what the rule took for records is only what the site offers when it has found nothing."""
    if not (pattern and pattern.kind != "detail" and seen.count and profile.records):
        return False
    if not _may_suggest(page.data):
        return False
    from xqmid.rule.drift.emptiness import are_suggestions

    return are_suggestions(page, pattern, profile, seen)


def _may_suggest(data: bytes) -> bool:
    """A quick sign in the page's bytes: a heading that suggests things, soon after words of a notice."""
    for heading in HEADING.finditer(data):
        if SUGGESTING.search(heading[1].decode(errors="replace")):
            before = data[max(0, heading.start() - _SOON) : heading.start()]
            if NOTHING_FOUND.search(_TAG.sub(b" ", before).decode(errors="replace")):
                return True
    return False


def _lost_pager(page: Page) -> Iterator[Symptom]:
    if _NEXT_WORDS.search(page.data):
        from xqmid.mine.paging.next_link_finder import find_paging

        if (target := find_paging(page).next) and target.is_shown:
            yield Symptom("next", "the page links to a next one, but the rule no longer finds that link")
