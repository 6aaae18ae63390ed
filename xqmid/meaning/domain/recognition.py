"""Yun and Cho's recogniser: labelled fields first, then the rest by a Bayesian model, each entity once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import exp

from xqmid.meaning.domain.domain import Domain
from xqmid.meaning.domain.entity import Entity
from xqmid.meaning.domain.likelihood import Judgement, Model, Observed
from xqmid.mine.detail.field_candidate import PageEvidence
from xqmid.pattern import Field
from xqmid.values.shapes import classify

#: A field is named only if the entity is at least this probable.
THRESHOLD = 0.5
#: The prior odds that a field is none of the entities: in a list's record, and anywhere on a whole page.
_NONE_IN_RECORD = 1.0
_NONE_ON_PAGE = 5.0
#: Each source that an entity was seen on raises its prior by this much, from 1, up to three sources.
_PER_SOURCE = 4.0
_RARE = 0.1
#: The least prior of an entity whose label or property a field bears, however many entities there are.
_STATED_PRIOR = 0.15
_NESTED = ("date", "phone", "url")
#: A clue with lower log-odds than this is not worth telling.
_TELLING = 1.0

_Table = dict[Observed, dict[str, Judgement]]


@dataclass(frozen=True)
class Recognised:
    """A field that is taken for an entity."""

    field: Field
    name: str
    role: str
    probability: float
    judgement: Judgement

    def reason(self, domain: Domain) -> str:
        """Why, in words for the user."""
        clues = [
            text for text, odds in sorted(self.judgement.clues, key=lambda clue: -clue[1]) if odds >= _TELLING
        ]
        because = ", ".join(clues) or "its values"
        return f"{domain.name} domain, by {because} (probability {self.probability:.2f})"


def recognise(fields: Sequence[Field], domain: Domain) -> tuple[Field, ...]:
    """The fields, with a name and a reason on each that is one of the domain's entities, parts included.

    A field that has a name keeps it. An entity's role goes with its name.
    """
    found = {id(each.field): each for each in list_recognitions(fields, domain)}
    taken = {each.role for each in found.values()}

    def named(field: Field) -> Field:
        each = found.get(id(field))
        field = replace(field, parts=tuple(map(named, field.parts)))
        if not each:
            return replace(field, role="") if field.role in taken and not field.name else field
        seen = replace(field.evidence, reason=each.reason(domain))
        role = each.role or ("" if field.role in taken else field.role)
        return replace(field, name=each.name, role=role, evidence=seen)

    return tuple(map(named, fields))


def list_recognitions(fields: Sequence[Field], domain: Domain) -> Iterator[Recognised]:
    """Each field that is an entity, the surest first."""
    every = list(walk(fields))
    taken = {field.name for field in every}
    models = [Model(entity, domain.entities) for entity in domain.entities if entity.name not in taken]
    priors = {model.entity.name: _prior(model.entity) for model in models}
    observed = [seen for seen in observe(every) if not seen.field.name]
    table = {seen: {model.entity.name: model.judge(seen) for model in models} for seen in observed}
    roles = {model.entity.name: model.role for model in models}
    while best := _surest(table, priors, roles):
        yield best
        del priors[best.name]
        table = {seen: row for seen, row in table.items() if not _clashes(seen.field, best.field)}


def walk(fields: Sequence[Field]) -> Iterator[Field]:
    """The fields and their parts."""
    for field in fields:
        yield field
        yield from walk(field.parts)


def observe(fields: Sequence[Field]) -> list[Observed]:
    """What is seen of each field that has text."""
    return [Observed(field) for field in fields if field.read == "text" and field.evidence.texts]


def _prior(entity: Entity) -> float:
    return (_RARE if entity.needs_label else 1) + _PER_SOURCE * min(3, len(entity.sightings))


def _surest(table: _Table, priors: dict[str, float], roles: dict[str, str]) -> Recognised | None:
    """The next field to name. The priors are shared out anew among the entities that are left."""
    total = sum(priors.values())
    highest = {
        name: max((row[name].odds + seen.patchiness for seen, row in table.items()), default=0.0)
        for name in priors
    }
    options = []
    for seen, row in table.items():
        weights = {
            name: max(prior / total, _STATED_PRIOR * row[name].stated) * exp(row[name].odds)
            for name, prior in priors.items()
            if priors.keys().isdisjoint(row[name].yields_to)
        }
        none = _NONE_ON_PAGE if isinstance(seen.field.evidence, PageEvidence) else _NONE_IN_RECORD
        everything = none + sum(weights.values())
        for name, weight in weights.items():
            if weight >= THRESHOLD * everything:
                # A label comes first, unless some other field is still likelier to be the entity.
                # Between rivals, gaps count twice.
                first = row[name].stated and row[name].odds + seen.patchiness == highest[name]
                rank = first, weight * exp(seen.patchiness)
                options.append(
                    (rank, Recognised(seen.field, name, roles[name], weight / everything, row[name]))
                )
    return max(options, key=lambda option: option[0])[1] if options else None


def _clashes(field: Field, named: Field) -> bool:
    """Whether `field` reads a text that is already given to an entity."""
    if field is named:
        return True
    if not isinstance(field.evidence, PageEvidence):
        return False
    same = sum(
        ours == theirs != ()
        for ours, theirs in zip(field.evidence.values, named.evidence.values, strict=True)
    )
    if named.evidence.headline and 2 * same > len(field.evidence.values):
        return True
    # A date or a telephone number within a text is a value besides that text.
    short, long = sorted((field, named), key=lambda each: len(each.evidence.texts[0]))
    kind = classify(short.evidence.texts[0])
    is_other = classify(long.evidence.texts[0]) != kind or long.role not in ("", short.role)
    if short.cut and kind in _NESTED and is_other:
        return False
    apart = (
        field.select == named.select
        and field.cut
        and named.cut
        and not any(
            one in other or other in one
            for one, other in zip(field.evidence.texts, named.evidence.texts, strict=False)
        )
    )
    return not apart and field.evidence.overlaps(named.evidence)
