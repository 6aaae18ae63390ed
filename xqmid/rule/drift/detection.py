"""From what a rule gave for a page to the signs that the page has drifted."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from xqmid.pattern import Field
from xqmid.rule.drift.account import Account, Symptom
from xqmid.rule.drift.notice import find_recommendations
from xqmid.rule.drift.observation import Observation
from xqmid.rule.drift.profile import FEW, Profile

#: A share of the records that may not go missing unnoticed.
_NOTICEABLE = 0.1
#: An entry with this share of a record's usual pieces of text is no advertisement or note.
_FULL = 0.7
_SPECIAL = re.compile(r"featur|highlight|premium|sticky|pinned|[._-](?:hot|new|top|sale|sold)", re.IGNORECASE)
#: A quick sign that a page may link to a next one.
_NEXT_WORDS = re.compile(r'="next"|> ?(?:[Nn]ext|Weiter|Suivant|Siguiente|다음|次へ|下一)'.encode())


def find_symptoms(seen: Observation, profile: Profile, edited: str = "") -> list[Symptom]:
    """None for a healthy page. `edited` is the rule's text, if a person has changed it."""
    # A rule for JSON stops itself if its array is gone.
    if not seen.count and seen.pattern and seen.pattern.kind == "json":
        return []
    if not seen.count:
        from xqmid.rule.drift.empty_page import explain_missing_records

        return [Symptom("empty", "", cause)] if (cause := explain_missing_records(seen, profile)) else []
    if not (seen.pattern and profile.records):
        return []
    fields = dict(seen.pattern.walk())
    if edited:
        # An edit may drop a field, or mean it to hold something else, but not to be empty.
        built = set(re.findall(r"<([^\s<>/]+)", edited))
        fields = {path: each for path, each in fields.items() if built.issuperset(path.split("/"))}
    account = Account(profile, fields, seen)
    found = [*_check_records(seen, profile), *account.find_losses()]
    if not edited:
        found += [*account.find_misreadings(), *_find_strangers(seen, profile, fields)]
        found += _check_pager(seen) if profile.paged and not seen.result.next else ()
    return [*{each.key: each for each in found if each.key not in profile.excused}.values()]


def _check_records(seen: Observation, profile: Profile) -> Iterator[Symptom]:
    """Entries that should be records and are not, and those that are and should not be."""
    census, count = seen.census, seen.count
    missed = [name for name in census.missed if name not in profile.passed_over]
    # Even one counts if it is marked as a special record, and not as something else.
    if len(missed) >= _NOTICEABLE * (count + len(missed)) or any(map(_SPECIAL.search, missed)):
        name = Counter(missed).most_common(1)[0][0]
        yield Symptom(
            "missed", "", f"the rule reads {count} records but misses {len(missed)} like them ({name})"
        )
    full = sum(pieces >= _FULL * profile.pieces > 0 for pieces in census.pieces)
    if full > count and seen.pattern and seen.pattern.kind == "list":
        yield Symptom("hollow", "", f"the rule reads only {count} of {full} entries; the rest give no field")
    if census.is_divided and (recommended := find_recommendations(seen, profile)):
        words = f'{len(recommended)} entries under "{recommended[0][:40]}" would be taken for records'
        yield Symptom("strip", "", words)


def _find_strangers(seen: Observation, profile: Profile, fields: Mapping[str, Field]) -> Iterator[Symptom]:
    """Records that lack most of what every record had: banners, notices, or another template."""
    count = seen.count
    always = [
        path
        for path, learnt in profile.fields.items()
        if learnt.filled == profile.records and path in fields and "/" not in path
    ]
    columns = [seen.columns[path].records for path in always]
    if len(always) < 2 or all(len(each) == count for each in columns):
        return
    if seen.pattern and seen.pattern.kind == "detail":
        # A detail page may lack any one field, but hardly all that are found by a class or an id.
        named = [each for path, each in zip(always, columns, strict=True) if fields[path].selector.names]
        least = len(always) * (0.5 if profile.records > 1 else 0.34)
        bare = int(sum(map(bool, columns)) < least or (len(named) > 1 and not any(named)))
    else:
        # What the page does not show at all is not held against a record.
        shown = [each for each in columns if each or count == 1]
        held = Counter(at for each in shown for at in each)
        least = (len(shown) + (count == 1)) / 2 if profile.records >= FEW or count == 1 else 0
        bare = sum(held[at] < least for at in range(count))
    if bare >= _NOTICEABLE / 2 * count:
        which = "the record lacks" if count == 1 else f"{bare} of {count} records lack"
        yield Symptom("foreign", "", f"{which} most of the fields that every record had")


def _check_pager(seen: Observation) -> Iterator[Symptom]:
    if _NEXT_WORDS.search(seen.page.data):
        from xqmid.mine.paging.next_link_finder import find_paging

        if (target := find_paging(seen.page).next) and target.is_shown:
            yield Symptom("next", "", "the page links to a next one, but the rule no longer finds that link")
