"""How much likelier a field's values and context are under an entity than under no entity, as log-odds.

Where a field stands on its page and what its markup says is judged by the role models. A domain adds what is
particular to its subject: labels, and the statistics of values.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import log
from statistics import fmean

from xqmid.meaning.domain import storage
from xqmid.meaning.domain.entity import Entity, Sighting, count, features, term, words
from xqmid.mine.detail.field_candidate import PageEvidence
from xqmid.pattern import Field
from xqmid.roles.vocabulary import match_names
from xqmid.values.shapes import classify, has_digit

# The weights were set by judgement and checked on real pages; none is fitted.
#: The chance that a site writes an entity in a way not seen before, for kind, shape and length.
_NOVELTY = (0.08, 0.5, 0.2)
#: The three overlap, so they do not count in full.
_VALUE_WEIGHTS = (0.8, 0.5, 0.7)
#: The share of any field's words that an entity's vocabulary holds by chance.
_CHANCE_WORDS = 0.02
_SAMPLE = 50
_UNLIKELY = 0.2
#: The weight of a label, of a property or a role, of a class, and of what speaks for another entity.
_LABEL, _ROLE, _CLASS, _OTHER = 6.0, 4.5, 2.5, -2.5
#: The weight of what all but rules an entity out.
_EXCLUDED = -7.0
#: Words of labels and markup that say nothing of meaning.
_IDLE = frozenset(
    words("a an and the of to in on for with at by from is it s item text type info value name")
)


@dataclass(frozen=True)
class Judgement:
    """The evidence that one field is one entity."""

    #: Each clue in words, with its log-odds.
    clues: tuple[tuple[str, float], ...]
    #: Whether the page itself says so, by a label or a property.
    stated: bool
    #: The entities that have the same label, and take the field if they have no other.
    yields_to: tuple[str, ...] = ()

    @cached_property
    def odds(self) -> float:
        """The log-odds of all the clues together."""
        return sum(odds for _, odds in self.clues)


class Observed:
    """What is seen of one field, worked out once for all entities."""

    def __init__(self, field: Field) -> None:
        evidence = field.evidence
        self.field = field
        self._texts = [text for values in evidence.values for text in _as_counted(values)][:_SAMPLE]
        if field.cut and evidence.beside and all(text[-1:].isdigit() for text in self._texts):
            self._texts = [f"{text} {evidence.beside}" for text in self._texts]  # With their unit.
        self.values = [features(text) for text in self._texts]
        self.terms = {term(text[:60]) for text in self._texts}
        self.label = field.label or evidence.beside
        self.classes = [set(words(each)) - _IDLE for each in evidence.classes[:4]]
        #: The probability of each role that it may have.
        self.roles = {**evidence.roles, **({"title": 1.0} if evidence.headline else {})}
        if prose := self.roles.get("text", 0) + self.roles.get("description", 0):
            # A domain has one entity for its running text, whether a site gives all of it or an excerpt.
            self.roles |= dict.fromkeys(("text", "description"), min(1.0, prose))
        if not (self.label or self.classes or isinstance(evidence, PageEvidence)) and "author" in self.roles:
            # The role model takes any bare column of people for authors.
            self.roles["director"] = self.roles["author"]
        #: Log-odds that it tells of the record at all, and the part of them that its gaps cost.
        self.prominence = self.patchiness = 0.0
        #: Whether the role model, which has seen many more prices than a domain, rules it out as the price.
        self.is_other_price = self.roles.get("price", 1) + self.roles.get("old-price", 0) < _UNLIKELY
        if isinstance(evidence, PageEvidence):
            self.patchiness = 2 * log(fmean(map(bool, evidence.values)))
            self.prominence = min(1.5, 1.5 + 0.7 * log(evidence.soundness + 1e-4)) + self.patchiness
            # A few pages may well share a team or a brand, but one telephone number or date is the site's.
            if len(self._texts) > 2 and len(self.terms) == 1:
                kind = classify(self._texts[0])
                if not field.label or kind == "phone":
                    self.label = "" if kind == "phone" else self.label
                    self.prominence += _OTHER / 2 if kind == "text" else _EXCLUDED

    def sighting(self) -> Sighting:
        """The statistics to keep of it."""
        headline = self.roles.get("title", 0) > 0.3
        return Sighting(len(self._texts), count(self._texts), "" if headline else self.label, headline)


class Model:
    """One entity's statistics, ready to judge fields."""

    def __init__(self, entity: Entity, entities: Sequence[Entity]) -> None:
        """`entities` are all those of its domain."""
        self.entity = entity
        self._rivals = all_terms(entities)
        self._commoner = [each for each in entities if entity.needs_label and not each.needs_label]
        samples = [*(each for each in entity.sightings if each.values), *_examples(entity)]
        # However many sites were seen, the next may well write as the examples do.
        self._rates = _rates(samples + _examples(entity) * len(entity.sightings))
        spoken = Counter[str]()
        for sample in samples:
            spoken.update({key: n for key, n in sample.counts.items() if key.startswith("word:")})
        self._words = spoken.keys()
        # Good-Turing: the share of words seen once estimates how many of the next will be new.
        once = sum(n == 1 for n in spoken.values()) / (spoken.total() or 1)
        self._coverage = min(0.6, max(0.15, 1 - once))
        self._labels = [set(words(label)) for label in entity.synonyms]
        self._properties = entity.terms | set(map(term, entity.properties))
        self._marks = [set(words(each)) - _IDLE for each in (*entity.synonyms, *entity.properties)]
        votes = [each.headline for each in entity.sightings if each.values]
        self.role = "title" if 2 * sum(votes) > len(votes) else entity.meaning

    def judge(self, seen: Observed) -> Judgement:
        """Weighs the field against this entity."""
        itemprop, entity = seen.field.evidence.itemprop, self.entity
        label, stated = self._weigh_label(seen), bool(itemprop) and term(itemprop) in self._properties
        stated = stated and not (self.role == "title" and seen.roles)  # The role model has weighed it.
        is_marked = any(mark and mark <= said for said in seen.classes for mark in self._marks)
        role, title = seen.roles.get(self.role, 0.0), seen.roles.get("title", 0.0)
        is_bare = entity.needs_label and not (
            label > 0 or stated or is_marked or role > 0.5 or entity.sightings
        )
        is_labelled = label == _LABEL
        rival = max(
            (value for each, value in seen.roles.items() if each != self.role and value != role), default=0.0
        )
        clues = (
            ("its lack of a label", _EXCLUDED * is_bare),
            ("its values being labels", _EXCLUDED * (len(seen.values) > 1 and seen.terms <= self._rivals)),
            (f"its label {seen.label!r}", label),
            (f"its property {itemprop!r}", _ROLE * stated),
            ("its classes", _CLASS * (is_marked and not stated)),
            (f"its role {self.role}", _LABEL * role + _OTHER * (rival if self.role else title)),
            ("its being another price", _EXCLUDED * (self.role == "price" and seen.is_other_price)),
            ("its being a former price", _OTHER * (self.role == "price" and seen.field.role == "old-price")),
            ("its not being the heading", _OTHER * (self.role == "title" and not is_labelled) * (1 - title)),
            ("its values", max(self._weigh_values(seen), -1 if is_labelled else _EXCLUDED)),
            (
                "its several values",
                _CLASS / 2 * (label > 0 and any(each[1:] for each in seen.field.evidence.values)),
            ),
            ("its type", _EXCLUDED * self._count_misfits(seen)),
            ("its place on the page", seen.prominence),
        )
        sharing = tuple(each.name for each in self._commoner if term(seen.label) in each.terms)
        return Judgement(clues, stated or is_labelled, sharing)

    def _weigh_label(self, seen: Observed) -> float:
        label, said = term(seen.label), set(words(seen.label))
        weight = 1.0 if seen.field.label else 0.7
        if label in self.entity.terms:
            return _LABEL * weight
        if label in self._rivals or any(each <= said and each not in self._labels for each in _foreign()):
            return _OTHER * weight
        if match_names(seen.label).get(self.role) == 1:
            return _ROLE * weight
        parts = (each for each in self._labels if (each & said) - _IDLE and (each <= said or said <= each))
        share = max((len(each & said) / len(each | said) for each in parts), default=0)
        return _LABEL * weight * min(share, 0.6) if share else _OTHER / 2 * bool(seen.field.label)

    def _weigh_values(self, seen: Observed) -> float:
        """The mean over the values: those of one field are too alike to count as separate trials."""
        return fmean(map(self._weigh_value, seen.values)) if self._rates else 0.0

    def _weigh_value(self, value: Sequence[str]) -> float:
        odds = 0.0
        for feature, novelty, weight in zip(value, _NOVELTY, _VALUE_WEIGHTS, strict=False):
            ratio = self._rates.get(feature, 0.0) / max(0.01, _background().get(feature, 0.0))
            odds += weight * log(novelty + (1 - novelty) * ratio)
        if spoken := [word for word in value[len(_NOVELTY) :] if word.removeprefix("word:") not in _IDLE]:
            share = fmean(word in self._words for word in spoken) ** 0.6
            odds += share * log(self._coverage / _CHANCE_WORDS) + (1 - share) * log(1 - self._coverage)
        return odds

    def _count_misfits(self, seen: Observed) -> float:
        """The share of the values that lack the digits which the entity's type needs."""
        if self.entity.type in ("text", "uri"):
            return 0.0
        return fmean("9" not in shape and kind != "kind:date" for kind, shape, *_ in seen.values)


def _as_counted(values: Sequence[str]) -> Sequence[str]:
    """One site's list of names is another's text with commas. Figures are counted one by one."""
    return values if all(map(has_digit, values)) else [", ".join(values)]


def _examples(entity: Entity) -> list[Sighting]:
    return [Sighting(len(entity.examples), count(entity.examples))] if entity.examples else []


def _rates(samples: Sequence[Sighting]) -> dict[str, float]:
    """How often each feature is found in a value. Each source weighs the same, whatever its size."""
    rates: dict[str, float] = {}
    for sample in samples:
        for feature, found in sample.counts.items():
            rates[feature] = rates.get(feature, 0.0) + found / sample.values / len(samples)
    return rates


@cache
def _background() -> dict[str, float]:
    """The same rates for any field at all: half the entities of all subjects, half boilerplate."""
    distinct = {entity.examples[:3]: entity for entity in storage.common_entities()}
    samples = [sample for entity in distinct.values() for sample in _examples(entity)]
    return _rates(samples + _examples(_other()) * len(samples))


@cache
def _foreign() -> list[set[str]]:
    """The words of labels that resemble an entity's and mean something else, such as "Invoice price"."""
    return [set(words(label)) for label in _other().labels]


def _other() -> Entity:
    return next(entity for entity in storage.common_entities() if entity.name == "other")


def all_terms(entities: Iterable[Entity]) -> frozenset[str]:
    """The terms of all the entities' labels."""
    return frozenset().union(*(entity.terms for entity in entities))
