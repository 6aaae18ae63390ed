"""How much likelier a field's values and context are under an entity than under no entity, as log-odds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import inf, log
from statistics import fmean

from xqmid.meaning.domain import storage
from xqmid.meaning.domain.entity import Entity, Sighting, term, words
from xqmid.meaning.domain.value_features import count, features
from xqmid.mine.detail.field_candidate import PageEvidence
from xqmid.pattern import Field
from xqmid.values.shapes import has_digit

# The weights were set by judgement and checked on real pages; none is fitted.
#: The chance that a site writes an entity in a way not seen before, for kind, shape and length.
_NOVELTY = (0.08, 0.5, 0.2)
#: The three overlap, so they do not count in full.
_VALUE_WEIGHTS = (0.8, 0.4, 0.7)
#: The share of any field's words that an entity's vocabulary holds by chance.
_CHANCE_WORDS = 0.02
_RAREST = 0.01
_SAMPLE = 50
_LONGEST_LABEL = 60
_LABEL = 6.0
#: Values of an unknown sort count no more than this against a label, unless it is far from the record.
_DOUBT = -1.0
_FAR = -1.0
#: A label made of the words of known ones, and one that only has some of them.
_LABEL_WORDS = 4.5
_LABEL_PART = 3.0
#: A label that is rather a rarer entity's, as "Updated" is.
_SHARED_LABEL = -0.5
_OTHER_LABEL = -2.5
_PROPERTY = 4.0
_CLASS = 2.5
_LINK = 1.5
_REPEATED = 2.0
#: The most that two capitalised words on a lone page say for a name.
_LONE_WORDS = 1.0
_HEADLINE = 6.0
_NO_HEADLINE = -3.0
_UNLABELLED = -8.0
_WRONG_TYPE = -6.0
_CAPTIONS = -10.0
_STRUCK = -7.0
_SITE_WIDE = -8.0
_OWN_KINDS = frozenset(f"kind:{kind}" for kind in ("phone", "email", "url", "isbn", "street"))
_KINDS_OF_TYPE = {
    "date": {"date", "year"},
    "dateTime": {"date"},
    "money": {"money", "number"},
    "integer": {"number", "year", "measure"},
    "decimal": {"number", "numbers", "measure"},
    "uri": {"url"},
}
#: Words of markup that say nothing of meaning.
_IDLE = frozenset(
    [
        "by",
        "on",
        "of",
        "in",
        "the",
        "with",
        "now",
        "was",
        "item",
        "text",
        "content",
        "type",
        "class",
        "info",
        "value",
        "main",
        "post",
        "name",
    ]
)
#: From here up, a field whose values are known is the headline or the most of it.
_IN_HEADLINE = 0.3
#: How sure the headline of a record in a list is.
_LIST_HEADLINE = 0.8


@dataclass(frozen=True)
class Judgement:
    """The evidence that one field is one entity."""

    #: Each clue in words, with its log-odds.
    clues: tuple[tuple[str, float], ...]
    #: Whether the page itself says so, by a label or a property.
    stated: bool
    #: The entities that have the same label, and take the field if they have no other.
    yields_to: tuple[str, ...] = ()

    def less(self, odds: float) -> "Judgement":
        """The judgement without these log-odds."""
        return replace(self, clues=(*self.clues, ("", -odds)))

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
        self.values = [features(text) for text in self._texts]
        self.terms = {term(text[:_LONGEST_LABEL]) for text in self._texts}
        self.struck = not {"s", "strike", "del"}.isdisjoint(evidence.tags[:2])
        self.head = len(self.terms) == 1 and evidence.tags[:1] in (("th",), ("dt",), ("label",))
        self.label, self.near = field.label, evidence.beside
        self.classes = [set(words(each)) for each in evidence.classes]
        self.classes += [{tag} for tag in evidence.tags[:2] if tag in ("time", "address")]
        self.link_words = {
            word for link in evidence.links[:1] for word in words(link.split("//")[-1].partition("/")[2])
        }
        self.prominence = self.patchiness = 0.0
        #: Whether several pages show the same telephone number or the like, which then is the site's own.
        self.shared = False
        #: Whether it is a few words on a lone page, where nothing tells them from a caption.
        self.lone_words = False
        if isinstance(evidence, PageEvidence):
            self.headline, self.prominence = evidence.heading, evidence.prominence
            self.patchiness = evidence.patchiness
            self.lone_words = len(evidence.values) == 1 and self.values[0][0] == "kind:name"
            self.shared = len(self._texts) > 2 and len(self.terms) == 1 and self.values[0][0] in _OWN_KINDS
        else:
            self.headline = _LIST_HEADLINE * evidence.headline

    def sighting(self) -> Sighting:
        """The statistics to keep of it."""
        evidence = self.field.evidence
        marks = (evidence.itemprop, *evidence.classes[:2])
        headline = self.headline > _IN_HEADLINE
        label = "" if headline else self.label or self.near
        counts, repeated = count(self._texts), any(values[1:] for values in evidence.values)
        return Sighting(len(self._texts), counts, label, tuple(filter(None, marks)), headline, repeated)


class Model:
    """One entity's statistics, ready to judge fields."""

    def __init__(self, entity: Entity, entities: Sequence[Entity]) -> None:
        """`entities` are all those of its domain."""
        self.entity = entity
        self._rivals = all_terms(entities)
        self._commoner = [each for each in entities if entity.needs_label and not each.needs_label]
        rarer = (each for each in storage.common_entities() if each.needs_label and each.type == entity.type)
        #: The terms of its labels that are rather a rarer entity's.
        self._shared = all_terms(rarer if entity.type != "text" and not entity.needs_label else ())
        own = " ".join(map(term, (entity.name, *(each.label for each in entity.sightings))))
        self._shared = frozenset(each for each in self._shared if each not in own)
        samples = [*(each for each in entity.sightings if each.values), *_examples(entity)]
        # However many sites were seen, the next may well write as the examples do.
        self._rates = _rates(samples + _examples(entity) * (len(entity.sightings) // 2))
        spoken = Counter[str]()
        for sample in samples:
            spoken.update({key: n for key, n in sample.counts.items() if key.startswith("word:")})
        self._words = spoken.keys() - _idle_words()
        # Good-Turing: the share of words seen once estimates how many of the next will be new.
        once = sum(n == 1 for n in spoken.values()) / (spoken.total() or 1)
        self._coverage = min(0.6, max(0.15, 1 - once))
        self._labels = [set(words(label)) for label in entity.synonyms]
        self._label_words = set[str]().union(*self._labels)
        #: Whether its values are words, so that bare numbers cannot be it.
        shapes = {key[6:]: rate for key, rate in self._rates.items() if key.startswith("shape:")}
        self._wordy = sum(rate for shape, rate in shapes.items() if shape[:1].isalpha()) > 0.5 and all(
            any(map(str.isalpha, shape)) for shape in shapes
        )
        self._properties = {term(each) for each in (entity.name, *entity.properties)}
        self._marks = [set(words(each)) for each in (*entity.synonyms, *entity.properties)]
        self._marks = [mark for mark in self._marks if mark - _IDLE or (entity.headline and mark == {"name"})]
        self._seen_marks = [set(words(mark)) - _IDLE for each in entity.sightings for mark in each.marks]
        votes = [each.headline for each in entity.sightings if each.values]
        self._repeats = 2 * sum(each.repeated for each in entity.sightings) > len(entity.sightings)
        self._defined = {term(label) for label in entity.labels}
        self._headline = entity.headline or 2 * sum(votes) > len(votes)

    def judge(self, seen: Observed) -> Judgement:
        """Weighs the field against this entity."""
        itemprop = seen.field.evidence.itemprop
        sharing = tuple(each.name for each in self._commoner if term(seen.label or seen.near) in each.terms)
        label = self._label(seen)
        stated = bool(itemprop) and (
            term(itemprop) in self._properties or term(itemprop) in self.entity.terms
        )
        classes = self._classes(seen)
        bare = self.entity.needs_label and not (label > 0 or stated or classes or self.entity.sightings)
        clues = (
            ("its lack of a label", _UNLABELLED * bare),
            (
                "its values being labels",
                _CAPTIONS * (len(seen.values) > 1 and (seen.head or seen.terms <= self._rivals)),
            ),
            ("its being the same on every page", _SITE_WIDE * seen.shared),
            ("its being struck out", _STRUCK * (seen.struck and not self.entity.needs_label)),
            (f"its label {seen.label or seen.near!r}", label),
            (f"its property {itemprop!r}", _PROPERTY * stated),
            ("its several values", _REPEATED * (self._repeats and seen.field.repeated and label == _LABEL)),
            ("its classes", classes * (0.4 if stated else 1)),
            ("where it links to", _LINK * any(mark <= seen.link_words for mark in self._marks)),
            (
                "its values",
                max(self._values(seen), _DOUBT if label == _LABEL and seen.prominence > _FAR else -inf)
                + self._type(seen),
            ),
            ("its place as the heading", self._heading(seen, label == _LABEL)),
            ("its place on the page", seen.prominence),
        )
        return Judgement(clues, stated or label == _LABEL, sharing)

    def _label(self, seen: Observed) -> float:
        label = seen.label or seen.near
        weight = 1.0 if seen.label else 0.7
        if term(label) in self.entity.terms:
            return _SHARED_LABEL if term(label) in self._shared else _LABEL * weight
        said = set(words(label))
        if term(label) in self._rivals or any(
            each <= said and each not in self._labels for each in _foreign()
        ):
            return _OTHER_LABEL * weight
        shares = [
            len(each & said) / len(each | said)
            for each in self._labels
            if (each & said) - _IDLE and (each <= said or said <= each)
        ]
        if shares and len(said) > 1 and said - _IDLE <= self._label_words:
            return _LABEL_WORDS * weight
        if shares:
            return _LABEL_PART * weight * min(1.0, 2 * max(shares))
        return _OTHER_LABEL / 2 if seen.label and not seen.headline > 0.6 else 0.0

    def _classes(self, seen: Observed) -> float:
        best = 0.0
        for place, said in enumerate(seen.classes):
            known = max(
                (0.6 + 0.4 * len(mark) / len(said) for mark in self._marks if mark <= said), default=0.0
            )
            if not known and any(mark and mark == said - _IDLE for mark in self._seen_marks):
                known = 0.4
            best = max(best, known * 0.9**place)
        return _CLASS * best

    def _values(self, seen: Observed) -> float:
        """The mean over the values: those of one field are too alike to count as separate trials."""
        odds = fmean(map(self._value, seen.values)) if self._rates else 0.0
        return min(odds, _LONE_WORDS) if seen.lone_words else odds

    def _value(self, value: Sequence[str]) -> float:
        odds = 0.0
        for feature, novelty, weight in zip(value, _NOVELTY, _VALUE_WEIGHTS, strict=False):
            ratio = self._rates.get(feature, 0.0) / max(_RAREST, _background().get(feature, 0.0))
            odds += weight * log(novelty + (1 - novelty) * ratio)
        spoken = [word for word in value[len(_NOVELTY) :] if word not in _idle_words()]
        if spoken:
            share = fmean(word in self._words for word in spoken) ** 0.6
            odds += share * log(self._coverage / _CHANCE_WORDS) + (1 - share) * log(1 - self._coverage)
        return odds

    def _type(self, seen: Observed) -> float:
        kinds = _KINDS_OF_TYPE.get(self.entity.type)
        if not kinds:
            numbers = self._wordy and not self._headline
            return _WRONG_TYPE * numbers * fmean(len(value) == len(_NOVELTY) for value in seen.values)
        misfits = (
            0.0 if value[0][5:] in kinds else 0.3 if "9" in value[1] or "digits" in value[0] else 1.0
            for value in seen.values
        )
        return _WRONG_TYPE * fmean(misfits)

    def _heading(self, seen: Observed, labelled: bool) -> float:
        if not self._headline:
            return _NO_HEADLINE * seen.headline**2
        named = labelled and term(seen.label) in self._defined
        return _HEADLINE * seen.headline + _NO_HEADLINE * (1 - seen.headline) * (not named)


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
    """The same rates for any field at all: half the entities of all subjects, half page furniture."""
    distinct = {entity.examples[:3]: entity for entity in storage.common_entities()}
    samples = [sample for entity in distinct.values() for sample in _examples(entity)]
    furniture = [
        sample
        for entity in storage.common_entities()
        if entity.name == "other"
        for sample in _examples(entity)
    ]
    return _rates(samples + furniture * len(samples))


@cache
def _foreign() -> list[set[str]]:
    """The words of labels that resemble an entity's and mean something else, such as "Invoice price"."""
    other = next(entity for entity in storage.common_entities() if entity.name == "other")
    return [set(words(label)) for label in other.labels]


@cache
def _idle_words() -> frozenset[str]:
    return frozenset(f"word:{word}" for word in words("a an and the of to in on for with at by from is it s"))


def all_terms(entities: Iterable[Entity]) -> frozenset[str]:
    """The terms of all the entities' labels."""
    return frozenset().union(*(entity.terms for entity in entities))
