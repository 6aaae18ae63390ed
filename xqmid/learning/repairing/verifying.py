"""The last check of a repair: what the new rule really gives, against the old profile."""

from collections.abc import Sequence

from xqmid.errors import DriftError
from xqmid.learning.repairing.matching import Matching
from xqmid.page import Page
from xqmid.rule import Rule
from xqmid.rule.drift.profile import Profile

#: By how much a field's fill may fall short of what mining saw, and its share of nils exceed the old one.
_SHORTFALL, _MORE_NILS = 0.2, 0.3


def doubt(rule: Rule, old: Profile, matching: Matching, pages: Sequence[Page]) -> str:
    """Why the rule cannot be accepted, in words; empty if it can."""
    new = rule.usual
    for page in pages:
        try:
            rule.validate(rule.extract(page))
        except DriftError:
            return f"no one rule reads it and {page.name}" if pages[1:] else "the new rule does not read it"
    if new.records < (1 - _SHORTFALL) * matching.offer.count or not new.records:
        return f"the new rule reads only {new.records} of its {matching.offer.count} records"
    if (
        new.passed_over
        and rule.observe(pages[0]).census.missed[max(1, new.records // 4) :]
        and not old.passed_over
    ):
        return "the new rule would miss some of its records"
    for path, pair in matching.pairs.items():
        was, now = old.fields.get(path), new.fields[path]
        if now.filled < (1 - _SHORTFALL) * pair.candidate.profile.filled and "/" not in path:
            return f"the new rule reads {path} in only {now.filled} of {new.records} records"
        if not (was and was.values.count and now.values.count):
            continue
        if now.nils / now.values.count > was.nils / was.values.count + _MORE_NILS:
            return f'{path} would have to change its type to hold "{now.values.examples[0]}"'
        if (
            was.filled == old.records > 3
            and now.filled < 0.6 * new.records
            and "/" not in path
            and was.headline
        ):
            return f"{path} would be in only {now.filled} of {new.records} records"
    return ""
