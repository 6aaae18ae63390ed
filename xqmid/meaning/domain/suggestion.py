"""Which domain some fields clearly belong to, and what a domain learns from them."""

from collections.abc import Sequence
from dataclasses import replace

from xqmid.meaning.domain.domain import Domain, Workspace, names
from xqmid.meaning.domain.entity import term, words
from xqmid.meaning.domain.likelihood import all_terms
from xqmid.meaning.domain.recognition import list_recognitions, observe, walk
from xqmid.pattern import Field

#: A clear fit scores this much, and this much more than any other. An entity that only this domain's
#: labels state counts 1; one that is known by its values, or by a label that domains share, counts less.
_CLEAR_FIT = 2.5
_CLEAR_LEAD = 1.0
_SHARED = 0.5
_SURE = 0.8
#: A site keyword counts 1 if it names the subject, and this much if it is a label or value of the domain.
_KNOWN_WORD = 0.25
#: Keywords alone make no clear fit: an article about films is no film.
_MOST_BY_KEYWORDS = 2.0


def suggest(
    fields: Sequence[Field], workspace: Workspace | None = None, keywords: Sequence[str] = ()
) -> Domain | None:
    """The one domain that clearly fits the fields and their site's keywords; else nothing.

    It does not matter what the fields are called now.
    """
    unnamed = [replace(field, name="", parts=()) for field in walk(fields)]
    domains = [Domain.load(name, workspace) for name in names(workspace)]
    scores = []
    for domain in domains:
        rivals = [other for other in domains if other.definition != domain.definition]
        scores.append(_fit_of_fields(unnamed, domain, rivals) + _fit_of_keywords(keywords, domain, rivals))
    best = max(range(len(domains)), key=lambda index: (scores[index], len(domains[index].learnt)))
    others = (
        score
        for score, each in zip(scores, domains, strict=True)
        if each.definition != domains[best].definition
    )
    return domains[best] if scores[best] >= max(_CLEAR_FIT, max(others, default=0) + _CLEAR_LEAD) else None


def _fit_of_fields(fields: Sequence[Field], domain: Domain, rivals: Sequence[Domain]) -> float:
    shared = all_terms(entity for rival in rivals for entity in rival.entities)
    return sum(
        1
        if found.judgement.stated and term(found.field.label or found.field.evidence.itemprop) not in shared
        else _SHARED * (found.probability >= _SURE)
        for found in list_recognitions(fields, domain)
    )


def _fit_of_keywords(keywords: Sequence[str], domain: Domain, rivals: Sequence[Domain]) -> float:
    said = {each for keyword in keywords for each in (term(keyword), *words(keyword))}
    subject = said & set(map(term, (domain.name, *domain.definition.aliases, *domain.definition.keywords)))
    own = _vocabulary(domain).difference(subject, *map(_vocabulary, rivals))
    return min(_MOST_BY_KEYWORDS, len(subject) + _KNOWN_WORD * len(own.intersection(map(term, keywords))))


def _vocabulary(domain: Domain) -> frozenset[str]:
    """The terms of its labels and of its typical values."""
    values = (part for entity in domain.entities for each in entity.examples for part in each.split(","))
    return all_terms(domain.entities).union(map(term, values))


def add_statistics(domain: Domain, source: str, fields: Sequence[Field]) -> Domain:
    """The domain with the statistics of a source's named fields, in place of any it had from that source.

    A name that was merely guessed teaches nothing, or a mistake would feed on itself.
    """
    entities = {entity.name for entity in domain.entities}

    def is_sure(field: Field) -> bool:
        found = list_recognitions([replace(field, name="", parts=())], domain)
        return bool(field.label) or any(
            each.name == field.name and each.probability >= _SURE for each in found
        )

    named = [field for field in walk(fields) if field.name in entities and is_sure(field)]
    sightings = {seen.field.name: seen.sighting() for seen in observe(named)}
    return replace(domain, learnt={**domain.learnt, source: sightings})
