"""The old pattern's names, types and structure, on the selectors of a new one."""

from dataclasses import replace

from xqmid.learning.repairing.candidates import Candidate, shares_terms
from xqmid.learning.repairing.matching import Matching
from xqmid.pattern import Field, Pattern, ValueType
from xqmid.values import infer_type
from xqmid.xquery import literal

_NOTHING = "()"
#: Types whose spellings can stand in for each other.
_FAMILIES = ({"integer", "decimal", "money"}, {"date", "dateTime"})


def grafted(old: Pattern, matching: Matching, language: str) -> Pattern:
    """A pattern with the same XSD as `old`. A field that was not found stays declared, but empty."""
    new = matching.offer.pattern
    grafter = _Grafter(old, matching, language)
    marks = dict(new.marks)
    return replace(
        old,
        records=new.records,
        container=new.container,
        kind=new.kind,
        variables=new.variables,
        fields=tuple(grafter.field(each, each.name, None) for each in old.fields),
        marks=tuple(
            (name, marks.get(name, was if was.startswith("@") else _NOTHING)) for name, was in old.marks
        ),
    )


class _Grafter:
    def __init__(self, old: Pattern, matching: Matching, language: str) -> None:
        self._pairs, self._language = matching.pairs, language
        taken = {each.kept for each in matching.candidates}
        #: Old selectors that find nothing, and so can stay: an optional field may only be absent here.
        self._idle = {path for path, _ in old.walk() if shares_terms(old, matching.offer.pattern)} - taken

    def field(self, old: Field, path: str, whole: Candidate | None) -> Field:
        """`whole` is what the enclosing field reads, if anything."""
        pair = self._pairs.get(path)
        found = pair.candidate if pair else None
        parts = tuple(self.field(part, f"{path}/{part.name}", found) for part in old.parts)
        if found is None:
            if joined := self._joined(old, path):
                return replace(old, select=joined, cut="", parts=parts)
            is_kept = path in self._idle and ("/" not in path or whole is not None)
            return old if is_kept else replace(old, select=_NOTHING, cut="", parts=parts)
        select = _select(found, whole, is_part="/" in path)
        if (
            _has_several(found)
            and not found.spare
            and not old.repeated
            and not (old.parts or found.field.cut)
            and old.type.name == "text"
        ):
            select = f"let $all := {select} return if ($all[2]) then {_one_text(old)} else $all"
        return replace(
            old,
            select=select,
            cut=found.field.cut,
            type=self._spelt(old, found),
            parts=parts,
            evidence=found.field.evidence,
        )

    def _joined(self, old: Field, path: str) -> str:
        """For a whole whose parts now stand apart: their texts together, with the first link among them."""
        found = [pair.candidate for part in old.parts if (pair := self._pairs.get(f"{path}/{part.name}"))]
        texts = [_text(each) for each in found if each.field.read == "text"]
        linked = [each for each in found if old.linked and (each.whole or each).field.linked][:1]
        link = "".join(f"({_select(each, None, is_part=True)})[1] ! local:href(.), " for each in linked)
        return f'<h:a>{{ {link}string-join(({", ".join(texts)})[.], " ") }}</h:a>' if texts else ""

    def _spelt(self, old: Field, found: Candidate) -> ValueType:
        """The old type, spelt as the site spells it now."""
        if old.read != "text" or old.parts or old.type.name in ("text", "uri"):
            return old.type
        hint = f"{old.name} {old.label}"
        now = infer_type(found.field.evidence.texts, language=self._language, hint=hint)
        if not any({old.type.name, now.name} <= family for family in _FAMILIES):
            return old.type
        return ValueType(old.type.name, now.spelling)


def _select(found: Candidate, whole: Candidate | None, *, is_part: bool) -> str:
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


def _text(found: Candidate) -> str:
    text = f"({_select(found, None, is_part=True)}) ! local:text(.)"
    return f"{text} ! local:cut(., {literal(found.field.cut)})" if found.field.cut else text


def _has_several(found: Candidate) -> bool:
    return any(len(values) > 1 for values in found.field.evidence.values)


def _one_text(old: Field) -> str:
    """Several values where the schema allows one. The first link is kept with them."""
    link = "$all[1] ! local:href(.), " * old.linked
    return f'<h:a>{{ {link}string-join(distinct-values($all ! local:text(.)[.]), ", ") }}</h:a>'
