"""The old pattern on the selectors of a new one. All that is no selector stays as it was."""

from collections.abc import Sequence
from dataclasses import replace

from xqmid.learning.repairing.matching import Matching
from xqmid.learning.repairing.new_columns import Candidate, shares_terms
from xqmid.mine.tables import with_totals
from xqmid.page import Page
from xqmid.pattern import ABSENT, Field, Pattern, ValueType
from xqmid.rule.schema_types import simple_type
from xqmid.values import fit_type
from xqmid.xquery import literal, regex_literal

_DECLARED = ("fractions", "unit", "ranged", "rounded", "spans")


def remap(old: Pattern, matching: Matching, pages: Sequence[Page]) -> Pattern:
    """A pattern with the same XSD as `old`. A field that was not found stays declared, but empty."""
    new = matching.offer.pattern
    if old.kind == "table" and "role" in dict(old.marks) and with_totals(old) is old:
        new = with_totals(new)
    marks, unread = dict(new.marks), {each.field.label for each in matching.unused}
    # An old selector that finds nothing can stay, as an optional field may only be absent here.
    idle = {path for path, _ in old.walk() if shares_terms(old, new)} - {
        each.kept for each in matching.candidates
    }

    def remap_field(field: Field, path: str, whole: Candidate | None) -> Field:
        pair = matching.pairs.get(path)
        found = pair.candidate if pair else None
        parts = tuple(remap_field(part, f"{path}/{part.name}", found) for part in field.parts)
        if pair is None or found is None:
            if joined := _join_parts(field, path, matching):
                return replace(field, select=joined, cut="", parts=parts)
            is_kept = path in idle and ("/" not in path or whole is not None)
            return field if is_kept else replace(field, select=ABSENT, cut="", parts=parts)
        selects = [print_select(each, whole, is_part="/" in path) for each in (found, *pair.fallbacks)]
        select = f"({', '.join(f'({each})' for each in selects)})" if selects[1:] else selects[0]
        is_single = field.type.name == "text" and not (field.repeated or field.parts or found.field.cut)
        if is_single and field.read == "text" and not found.spare and any(row[1:] for row in found.values):
            # The schema allows one value, so several become one text.
            link = "$all[1] ! local:href(.), " * field.linked
            text = f'<h:a>{{ {link}string-join(distinct-values($all ! local:text(.)[.]), ", ") }}</h:a>'
            select = f"let $all := {select} return if ($all[2]) then {text} else $all"
        spelt = _respell(field, found, pages)
        return replace(
            field, select=select, cut=found.field.cut, type=spelt, parts=parts, evidence=found.field.evidence
        )

    return replace(
        old,
        records=new.records,
        container=new.container,
        kind=new.kind,
        variables=new.variables,
        # For JSON these are the keys. Those that no field reads are to come out as `other`.
        known=tuple(each for each in new.known or () if each not in unread),
        fields=tuple(remap_field(each, each.name, None) for each in old.fields),
        marks=tuple(
            (name, marks.get(name, ABSENT if new.kind != old.kind else was)) for name, was in old.marks
        ),
    )


def leave_out(field: Field, badges: Sequence[str]) -> Field:
    """The field, reading nothing that has one of these texts or markups."""
    marks = ", ".join(map(literal, badges))
    return replace(field, select=f"local:unbadged({field.select}, ({marks}))") if badges else field


def _join_parts(old: Field, path: str, matching: Matching) -> str:
    """For a whole whose parts now stand apart: their texts together, with the first link among them."""
    found = [pair.candidate for part in old.parts if (pair := matching.pairs.get(f"{path}/{part.name}"))]
    texts = [
        f"({print_select(each, None, is_part=True)}) ! local:text(.)"
        + f" ! local:cuts(., {regex_literal(each.field.cut)})" * bool(each.field.cut)
        for each in found
        if each.field.read == "text"
    ]
    linked = [each for each in found if old.linked and (each.whole or each).field.linked][:1]
    link = "".join(f"({print_select(each, None, is_part=True)})[1] ! local:href(.), " for each in linked)
    return f'<h:a>{{ {link}string-join(({", ".join(texts)})[.], " ") }}</h:a>' if texts else ""


def _respell(old: Field, found: Candidate, pages: Sequence[Page]) -> ValueType:
    """The old type, spelt as the site spells it now."""
    if old.read != "text" or old.parts or old.type.name in ("text", "uri"):
        return old.type
    if found.field.type.name == old.type.name and found.field.type.spelling.get("json"):
        return found.field.type
    field = replace(old, evidence=found.field.evidence)
    fit = fit_type(field, old.type.name, pages, unit=old.type.spelling.get("unit", ""))
    if fit is None:
        return old.type
    # The schema must not change, so what it declares of the spelling stays.
    spelling = {key: value for key, value in fit.type.spelling.items() if key not in _DECLARED}
    spelling |= {key: value for key, value in old.type.spelling.items() if key in _DECLARED}
    if "signs" in spelling and "currency" not in simple_type(old).attributes:
        spelling["signs"] = dict.fromkeys(spelling["signs"], "")
    is_same = simple_type(replace(old, type=fit.type)) == simple_type(old)
    return fit.type if is_same else replace(old.type, spelling=spelling)


def print_select(found: Candidate, whole: Candidate | None, *, is_part: bool = False) -> str:
    """The candidate's selector, starting from `whole` if it lies within it, and otherwise from the record."""
    steps = []
    at: Candidate | None = found
    while at is not None and at is not whole:
        steps.append(at.field.select)
        at = at.whole
    if is_part and at is None:
        steps.append("$record")
    steps = [step for step in reversed(steps) if step != "."]
    return steps[0] if len(steps) == 1 else " ! ".join(f"({step})" for step in steps) or "."
