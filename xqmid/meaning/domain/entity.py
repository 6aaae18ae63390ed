"""What is known of a subject: its entities, and what was seen of them on each source."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from xqmid.pattern import TypeName
from xqmid.roles.vocabulary import roles
from xqmid.values.shapes import classify

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_NAME = r"[A-ZÀ-ÞА-Я](?:[^\W\d_]|[.'’-]){0,20}"
_PERSON = re.compile(rf"{_NAME}(?: (?:van|von|de|del|da|la))?(?: {_NAME}){{1,2}}")
_LENGTHS = (3, 8, 18, 36, 80, 200)
_SHAPE_CHARACTERS = 10
_COUNTED_WORDS = 12
#: The kind of role that goes with each type.
_ROLE_KINDS = {"integer": "number", "decimal": "number", "dateTime": "date", "uri": "text"}


@lru_cache(maxsize=8192)
def words(text: str) -> tuple[str, ...]:
    """The words of a label or of a name in markup, in lower case and without a plural's `s`."""
    found = _WORD.findall(_HUMP.sub(" ", unicodedata.normalize("NFKC", text).replace("(s)", "")).casefold())
    return tuple(word[:-1] if len(word) > 3 and word.endswith("s") else word for word in found)


def term(text: str) -> str:
    """What is left of a label when case, spacing, punctuation and number do not count."""
    return "".join(words(text))


@lru_cache(maxsize=8192)
def features(value: str) -> tuple[str, ...]:
    """What the recogniser counts in a value: its kind, shape (`Aa 9, 9`) and length, then its words."""
    spoken = dict.fromkeys(word for word in words(value[: _LENGTHS[-1]]) if not word.isdigit())
    shape = re.sub(r"(.)\1+", r"\1", "".join(map(_classify_character, value[: 6 * _SHAPE_CHARACTERS])))
    return (
        f"kind:{'name' if _PERSON.fullmatch(value) else classify(value)}",
        f"shape:{shape[:_SHAPE_CHARACTERS]}",
        f"length:{sum(len(value) > limit for limit in _LENGTHS)}",
        *(f"word:{word}" for word in list(spoken)[:_COUNTED_WORDS]),
    )


def _classify_character(character: str) -> str:
    return {"Nd": "9", "Lu": "A", "Ll": "a", "Lo": "x"}.get(unicodedata.category(character), character)


def count(values: Iterable[str]) -> dict[str, int]:
    """In how many of the values each feature is found."""
    return dict(sorted(Counter(feature for value in values for feature in features(value)).items()))


@dataclass(frozen=True)
class Sighting:
    """The statistics of one entity on one source."""

    #: How many values were counted.
    values: int
    #: In how many of them each feature was found, such as `word:drama` or `shape:9-9`.
    counts: Mapping[str, int]
    label: str = ""
    #: Whether it was what the record is called.
    headline: bool = False


@dataclass(frozen=True)
class Entity:
    """One thing that the records of a subject tell, such as a film's director."""

    name: str
    #: The role that it stands for, if its name or its being the headline does not tell.
    role: str = ""
    #: What pages call it, besides the words of its role.
    labels: tuple[str, ...] = ()
    #: What markup calls it: microdata and JSON-LD properties, class names.
    properties: tuple[str, ...] = ()
    type: TypeName = "text"
    #: Whether it is among the fields that tell one record from another.
    key: bool = False
    #: Whether it is what the record is called, which pages show as a heading.
    headline: bool = False
    #: Whether its values look like those of a commoner entity, so that only a label or markup can name it.
    needs_label: bool = False
    examples: tuple[str, ...] = field(default=(), repr=False)
    sightings: tuple[Sighting, ...] = field(default=(), repr=False)

    @cached_property
    def meaning(self) -> str:
        """Its role: the one given, `title` for a headline, or the role of its name and type; else none."""
        if self.role or self.headline:
            return self.role or "title"
        named = roles().get(self.name)
        return self.name if named and named.kind == _ROLE_KINDS.get(self.type, self.type) else ""

    @cached_property
    def synonyms(self) -> tuple[str, ...]:
        """Its name, its labels and the labels that it was seen under."""
        seen = (sighting.label for sighting in self.sightings if sighting.label)
        return tuple(dict.fromkeys((self.name, *self.labels, *seen)))

    @cached_property
    def terms(self) -> frozenset[str]:
        """The terms of its synonyms."""
        return frozenset(map(term, self.synonyms)) - {""}


def find_entity(entities: Iterable[Entity], name: str) -> Entity | None:
    """The entity that a field name or label stands for: by its name, else a label, else a property."""
    wanted, entities = term(name), list(entities)
    found = (
        [entity for entity in entities if entity.name == name]
        or [entity for entity in entities if term(entity.name) == wanted]
        or [entity for entity in entities if wanted in entity.terms]
        or [entity for entity in entities if wanted in map(term, entity.properties)]
    )
    return found[0] if found else None
