"""Which domain some fields clearly belong to, and what a domain learns from them."""

from collections.abc import Sequence
from dataclasses import replace

from xqmid.meaning.domain.domain import Domain, Workspace, names
from xqmid.meaning.domain.knowledge import term
from xqmid.meaning.domain.likelihood import all_terms
from xqmid.meaning.domain.recognition import observe, recognitions, walk
from xqmid.pattern import Field

#: A clear fit scores this much, and this much more than any other. An entity that only this domain's
#: labels state counts 1; one that is known by its values, or by a label that domains share, counts less.
_CLEAR_FIT = 2.5
_CLEAR_LEAD = 1.0
_SHARED = 0.5
_SURE = 0.8


def suggest(fields: Sequence[Field], workspace: Workspace | None = None) -> Domain | None:
    """The one domain that clearly fits the fields, whatever they are called now; else nothing."""
    unnamed = [replace(field, name="", parts=()) for field in walk(fields)]
    domains = [Domain.load(name, workspace) for name in names(workspace)]
    scores = []
    for domain in domains:
        shared = all_terms(
            e for other in domains if other.definition != domain.definition for e in other.entities
        )
        score = 0.0
        for found in recognitions(unnamed, domain):
            said = term(found.field.label or found.field.evidence.itemprop)
            score += (
                1 if found.judgement.stated and said not in shared else _SHARED * (found.probability >= _SURE)
            )
        scores.append(score)
    best = max(range(len(domains)), key=lambda index: (scores[index], len(domains[index].learnt)))
    others = (
        score
        for score, each in zip(scores, domains, strict=True)
        if each.definition != domains[best].definition
    )
    return domains[best] if scores[best] >= max(_CLEAR_FIT, max(others, default=0) + _CLEAR_LEAD) else None


def grown(domain: Domain, source: str, fields: Sequence[Field]) -> Domain:
    """The domain with the statistics of a source's named fields, in place of any it had from that source.

    A name that was merely guessed teaches nothing, or a mistake would feed on itself.
    """
    entities = {entity.name for entity in domain.entities}

    def is_sure(field: Field) -> bool:
        found = recognitions([replace(field, name="", parts=())], domain)
        return bool(field.label) or any(
            each.name == field.name and each.probability >= _SURE for each in found
        )

    named = [field for field in walk(fields) if field.name in entities and is_sure(field)]
    sightings = {seen.field.name: seen.sighting() for seen in observe(named)}
    return replace(domain, learnt={**domain.learnt, source: sightings})
