"""The last check of a repair: what the new rule really gives, against the old profile."""

from collections.abc import Iterator, Sequence

from xqmid.errors import DriftError
from xqmid.learning.repairing.matching import Matching
from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.rule import Rule
from xqmid.rule.drift.absence import Absence
from xqmid.rule.drift.profile import FEW, FieldProfile, Profile
from xqmid.rule.drift.ranking import tally
from xqmid.rule.rule import observe, read_profile

#: By how much the records or a field's fill may fall short, and its share of nils exceed the old one.
_SHORTFALL, _MORE_NILS = 0.2, 0.2
#: Values that are longer by this factor may have taken in their neighbours.
_GROWN = 1.3


def inversions(rule: Rule, old: Profile, pages: Sequence[Page]) -> Iterator[tuple[str, str]]:
    """Each two fields of which the first was always the lesser, and with this rule is not."""
    results = [rule.run(page) for page in pages] if old.ranks else []
    for low, high in old.ranks:
        below, above = tally(low, high, results)
        if above > _SHORTFALL * (below + above):
            yield low, high


def may_trade(rank: tuple[str, str], old: Profile, matching: Matching) -> bool:
    """Whether nothing ties two fields to their new values: no whole, no label and no class of their own."""
    pairs = matching.pairs
    if any(
        path not in pairs or path.rpartition("/")[0] in pairs or "label" in pairs[path].reason
        for path in rank
    ):
        return False
    now = {path: matching.pairs[path].candidate.profile.classes for path in rank}
    return len(set(now.values())) == 1 or not any(
        old.fields[path].classes == now[path] != "" for path in rank
    )


def doubts(
    rule: Rule, pattern: Pattern, old: Profile, matching: Matching, pages: Sequence[Page], count: int
) -> Iterator[str]:
    """Why the rule, which is that of `pattern` and should read `count` records, cannot be accepted."""
    new = read_profile(rule)
    for page in pages:
        try:
            rule.validate(rule.extract(page))
        except DriftError:
            yield (
                f"no one rule reads both it and {page.name}" if pages[1:] else "the new rule does not read it"
            )
            return
    if new.records < (1 - _SHORTFALL) * count or not new.records:
        yield f"the new rule reads only {new.records} of its {count} records"
    seen = observe(rule, pages[0])
    if len(seen.census.missed) > _SHORTFALL * seen.count and not old.passed_over and seen.count < old.records:
        yield f"the new rule reads {seen.count} records but would miss {len(seen.census.missed)} like them"
    for low, high in inversions(rule, old, pages):
        if not all(path in matching.pairs and "label" in matching.pairs[path].reason for path in (low, high)):
            yield f"{low} was always below {high}, and would not be now"
    yield from _overgrown(pattern, old, new, matching)
    absence = Absence(old, pattern, seen)
    for path, each in pattern.walk():
        was, now = old.fields.get(path), new.fields[path]
        if not (was and was.filled):
            continue
        # Among a few records, one odd value is content.
        spared = 1 if now.nils < now.values.count else 0
        if now.nils > max(spared, now.values.count * (was.nils / was.values.count + _MORE_NILS)):
            yield f'{path} would have to change its type to hold "{now.values.examples[0]}"'
        is_thin = now.filled < (1 - _SHORTFALL) * new.records and old.is_steady(path) and each.read == "text"
        if is_thin and (text := absence.still_shown(path, by_values=path not in matching.pairs)):
            yield f'the new rule would not read "{text[:40]}" as {path}'
        if text := absence.stray(path) or (absence.second(path) if each.type.name == "money" else ""):
            yield f'the new rule would not read "{text[:40]}" as {path}'
        if is_thin and 0 < 2 * now.filled < new.records and min(old.records, new.records) >= FEW:
            yield f"the new rule would find {path} in only {now.filled} of {new.records} records"


def _overgrown(pattern: Pattern, old: Profile, new: Profile, matching: Matching) -> Iterator[str]:
    """Fields that would hold more than they did: several texts for one, or that of a field which is gone."""
    texts = {
        path: each
        for path, each in pattern.walk()
        if each.read == "text" and path in old.fields and old.fields[path].filled
    }
    gone = [path for path in texts if old.is_steady(path) and not new.fields[path].filled]
    for path, each in texts.items():
        was, now = old.fields[path], new.fields[path]
        if path not in matching.pairs or each.type.name != "text" or not _has_grown(was, now):
            continue
        words = f'{path} would hold more than it did: "{now.values.examples[0]}"'
        rows = matching.pairs[path].candidate.values
        if not (each.repeated or each.parts or was.label) and any(len(set(row)) > 1 for row in rows):
            yield words
        for other in gone:
            lost = old.fields[other].values
            is_apart = not (other.startswith(f"{path}/") or path.startswith(f"{other}/"))
            if is_apart and lost.shares_words(now.values) > lost.shares_words(was.values) + _SHORTFALL:
                yield f"{words}, which seems to include {other}"


def _has_grown(was: FieldProfile, now: FieldProfile) -> bool:
    return now.filled > 0 and now.values.lengths[1] > _GROWN * was.values.lengths[1]
