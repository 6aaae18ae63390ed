"""Makes fields of the text that a working rule keeps as `other`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from xqmid.learning.finishing import rule_for
from xqmid.learning.pipeline import described
from xqmid.learning.repairing.new_columns import Candidate, find_candidates, shares_terms
from xqmid.learning.repairing.offers import find_offers
from xqmid.learning.repairing.remap import print_select
from xqmid.learning.repairing.user_edits import Edits
from xqmid.pattern import Field, Pattern
from xqmid.rule import Rule
from xqmid.rule.drift.observation import Observation, read_columns
from xqmid.rule.rule import with_profile


def add_fields(edits: Edits, seen: Sequence[Observation]) -> Rule | None:
    """The rule with further fields and the old ones as they are; none if no column holds the text."""
    old, pages = edits.pattern, [each.page for each in seen]
    unread = [each.unread.get(at, []) for each in seen for at in range(each.count)]
    for offer in find_offers(old, edits.profile, pages):
        if offer.count != len(unread) or not shares_terms(offer.pattern, old):
            continue
        chosen = _cover(unread, find_candidates(old, offer, pages))
        fields = tuple(replace(each.field, select=print_select(each, None), name="") for each in chosen)
        fields = described(replace(offer.pattern, fields=fields), pages).fields
        pattern = replace(
            old, fields=(*old.fields, *name_apart(fields, old)), records=old.records + edits.condition
        )
        trial = rule_for(pattern, pages)
        results = [trial.run(page) for page in pages]
        # A new field that a banner has too would make a record of it.
        if sum(map(len, results)) != len(unread):
            continue
        given = [*map(read_columns, results)]
        if (
            fields
            and trial.pattern
            and all(
                any(columns[each.name].texts for columns in given)
                for each in pattern.fields[len(old.fields) :]
            )
        ):
            # The new fields' captions become known. All else that is unread stays `other`.
            labels = [text for texts in unread for text in texts if _is_caption(text, fields)]
            known = tuple(dict.fromkeys([*(old.known or ()), *labels]))
            return with_profile(Rule.from_pattern(replace(trial.pattern, known=known)), pages)
    return None


def name_apart(fields: Sequence[Field], pattern: Pattern) -> list[Field]:
    """The fields, under names and roles that the pattern does not have yet."""
    taken, roles = (
        {pattern.other, *(each.name for each in pattern.fields)},
        {each.role for each in pattern.fields},
    )
    named = []
    for each in fields:
        names = (f"{each.name}-{number}" if number > 1 else each.name for number in count(1))
        taken.add(name := next(name for name in names if name not in taken))
        named.append(replace(each, name=name, role="" if each.role in roles else each.role))
    return named


def _cover(unread: list[list[str]], candidates: Sequence[Candidate]) -> list[Candidate]:
    """Columns that hold nothing but unread text, as few as hold most of it."""
    left, chosen = [" ".join(texts) for texts in unread], []

    def measure(each: Candidate) -> float:
        rows = [(text, rest) for row, rest in zip(each.values, left, strict=False) for text in row]
        is_value = each.field.read == "text" and not (each.field.parts or each.kept)
        is_unread = is_value and all(text in rest and f"{text}:" not in rest for text, rest in rows)
        return is_unread * sum(len(text) for text, _ in rows) * (1 if each.spare else 4)

    while (best := max(candidates, key=measure, default=None)) and measure(best):
        chosen.append(best)
        label = best.field.label
        for at, row in enumerate(best.values[: len(left)]):
            for text in (*row, *[f"{label}:", label] * bool(label and row)):
                left[at] = left[at].replace(text, "", 1)
    return chosen


def _is_caption(text: str, fields: Sequence[Field]) -> bool:
    return text.endswith((":", "：")) or any(text == each.label for each in fields)
