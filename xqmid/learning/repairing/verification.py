"""The last check of a repair: what the new rule really gives, against the old profile."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from xqmid.errors import DriftError
from xqmid.learning.repairing.matching import Matching
from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.rule import Rule
from xqmid.rule.drift.account import Account, count_ranks
from xqmid.rule.drift.profile import FEW, Profile
from xqmid.rule.drift.similarity import Clue
from xqmid.rule.rule import observe, read_profile

#: By how much the records may fall short, and a field's share of nils exceed the old one.
_SHORTFALL = 0.2
#: The symptoms that a new look of the values does not explain.
_UNMENDED = ("lost", "shifted", "undercut", "badge", "misplaced", "caption")


def find_inversions(rule: Rule, old: Profile, pages: Sequence[Page]) -> Iterator[tuple[str, str]]:
    """Each two fields of which the first was always the lesser, and with this rule is mostly not."""
    results = [rule.run(page) for page in pages] if old.ranks else []
    for low, high in old.ranks:
        below, above = count_ranks(low, high, results)
        if above > below:
            yield low, high


def find_faults(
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
    if new.records < (1 - _SHORTFALL) * count or not new.records:
        yield f"the new rule reads only {new.records} of its {count} records"
    seen = observe(rule, pages[0])
    if len(seen.census.missed) > _SHORTFALL * seen.count and not old.passed_over and seen.count < old.records:
        yield f"the new rule reads {seen.count} records but would miss {len(seen.census.missed)} like them"
    for low, high in find_inversions(rule, old, pages):
        if not all(Clue.LABEL in _clues(matching, path) for path in (low, high)):
            yield f"{low} was always below {high}, and would not be now"
    for path, each in pattern.walk():
        was, now = old.fields.get(path), new.fields[path]
        if not (was and was.filled):
            continue
        # Among a few records, one odd value is content.
        spared = 1 if now.nils < now.values.count else 0
        if now.nils > max(spared, now.values.count * (was.nils / was.values.count + _SHORTFALL)):
            yield f'{path} would have to change its type to hold "{now.values.example}"'
        is_thin = 0 < 2 * now.filled < new.records and min(old.records, new.records) >= FEW
        if (
            is_thin
            and old.is_steady(path)
            and each.read == "text"
            and Clue.LABEL not in _clues(matching, path)
        ):
            yield f"the new rule would find {path} in only {now.filled} of {new.records} records"
    # Text that the new rule takes for known counts as unread here.
    seen = replace(seen, pattern=replace(pattern, closed=True))
    account = Account(old, dict(pattern.walk()), seen)
    for symptom in (*account.find_losses(), *account.find_misreadings()):
        # Where the values belie the old markup, it is unknown which of the two is right.
        pair = matching.pairs.get(symptom.path)
        is_unmoved = symptom.kind == "swapped" and pair and pair.candidate.kept == symptom.path
        if (symptom.kind in _UNMENDED or is_unmoved) and symptom.key not in old.excused:
            yield f"with the new rule too, {symptom.words}"


def _clues(matching: Matching, path: str) -> tuple[Clue, ...]:
    return matching.pairs[path].clues if path in matching.pairs else ()
