"""The last check of a repair: what the new rule really gives, against the old profile."""

from collections.abc import Iterator, Sequence

from xqmid.errors import DriftError
from xqmid.learning.repairing.matching import Matching
from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.rule import Rule
from xqmid.rule.drift.absence import Absence
from xqmid.rule.drift.profile import Profile

#: By how much the records or a field's fill may fall short, and its share of nils exceed the old one.
_SHORTFALL, _MORE_NILS = 0.2, 0.2


def doubts(
    rule: Rule, pattern: Pattern, old: Profile, matching: Matching, pages: Sequence[Page]
) -> Iterator[str]:
    """Why the rule, which is that of `pattern`, cannot be accepted."""
    new = rule.usual
    for page in pages:
        try:
            rule.validate(rule.extract(page))
        except DriftError:
            yield (
                f"no one rule reads both it and {page.name}" if pages[1:] else "the new rule does not read it"
            )
            return
    if new.records < (1 - _SHORTFALL) * matching.offer.count or not new.records:
        yield f"the new rule reads only {new.records} of its {matching.offer.count} records"
    seen = rule.observe(pages[0])
    if len(seen.census.missed) > _SHORTFALL * seen.count and not old.passed_over and seen.count < old.records:
        yield f"the new rule reads {seen.count} records but would miss {len(seen.census.missed)} like them"
    absence = Absence(old, pattern, seen)
    for path, each in pattern.walk():
        was, now = old.fields.get(path), new.fields[path]
        if not (was and was.filled):
            continue
        if now.nils > now.values.count * (was.nils / was.values.count + _MORE_NILS):
            yield f'{path} would have to change its type to hold "{now.values.examples[0]}"'
        is_thin = now.filled < (1 - _SHORTFALL) * new.records and old.is_steady(path) and each.read == "text"
        if is_thin and (text := absence.still_shown(path, by_values=path not in matching.pairs)):
            yield f'the new rule would not read "{text[:40]}" as {path}'
