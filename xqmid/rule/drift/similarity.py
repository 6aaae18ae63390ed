"""Is this the old field? One logistic model decides, for drift and for repair.

`python -m training.similarity` fits it. Drift knows only values; repair knows labels and markup too.
"""

import json
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, cached_property
from math import log
from pathlib import Path

from xqmid.pattern import Field
from xqmid.roles.vocabulary import match_names, split_words
from xqmid.rule.drift.sketch import Sketch

WEIGHTS = Path(__file__).with_name("similarity.json")
#: So many classes and tags of a field are remembered.
_HINTS = 4


class Clue(Enum):
    """What can speak for a match, in words for the user."""

    VALUES = "its values"
    LABEL = "its label"
    ROLE = "its role"
    MARKUP = "its markup"
    SIZE = "its size"
    LOOK = "its look"


#: The feature that gives each clue, and from which value up.
_CLUES = (
    (Clue.VALUES, "values", 0.4),
    (Clue.LABEL, "label", 0.2),
    (Clue.ROLE, "sense", 0.8),
    (Clue.MARKUP, "classes", 0.5),
    (Clue.MARKUP, "selector", 1),
)


@dataclass(frozen=True)
class FieldProfile:
    """One field over some records."""

    values: Sketch = field(default_factory=Sketch)
    #: How many records have it.
    filled: int = 0
    #: How many of its values did not fit its type, and how many had a link.
    nils: int = 0
    links: int = 0
    #: How many records showed a text like its values that no field read.
    decoys: int = 0
    #: What the page called it, and what its markup said: for finding it again.
    label: str = ""
    role: str = ""
    itemprop: str = ""
    classes: str = ""
    tags: str = ""
    headline: bool = False

    @classmethod
    def of(cls, each: Field, values: Sketch, filled: int) -> "FieldProfile":
        """The profile of a field as far as mining knows it."""
        evidence = each.evidence
        return cls(
            values,
            filled,
            label=each.label or evidence.beside,
            role=each.role or max(named := match_names(each.name), key=named.__getitem__, default=""),
            itemprop=evidence.itemprop,
            classes=" ".join(evidence.classes[:_HINTS]),
            tags=" ".join(evidence.tags[:_HINTS]),
            headline=evidence.headline or each.role == "title",
        )

    @cached_property
    def senses(self) -> dict[str, float]:
        """The roles that its role, its label or its markup point to, each with how firmly."""
        senses: dict[str, float] = {}
        for name in (*self.classes.split()[:2], self.itemprop, self.label):
            senses |= {role: max(firm, senses.get(role, 0)) for role, firm in match_names(name).items()}
        return senses | {self.role: 1} if self.role not in ("", "note") else senses


def compare_values(old: Sketch, new: Sketch) -> dict[str, float]:
    """The features that need only the values."""
    shared = len(old.known & new.known) / (min(len(old.known), len(new.known)) + 0.5)
    fewer = min(old.count, new.count)
    # A few values show little of their field, so that a difference in look says less.
    doubt = 2 / (fewer + 1)
    look = old.compare_look(new)
    kinds = {kind: min(share, new.kinds.get(kind, 0)) for kind, share in old.kinds.items()}
    is_typed = kinds.get("date", 0) + kinds.get("money", 0)
    are_figures = min(old.magnitude, new.magnitude) >= 0 and "date" not in old.kinds and old.lengths[1] < 20
    return {
        "look": look,
        "unlike few": (1 - look) * doubt,
        "unlike typed": (1 - look) * is_typed,
        "kind": sum(kinds.values()),
        "typed": is_typed,
        "length": min(2, abs(log((old.lengths[1] + 2) / (new.lengths[1] + 2)))),
        # Short values meet by chance, but hardly all of several.
        "values": shared if old.lengths[1] > 2 or (old.known == new.known and len(old.known) > 4) else 0,
        "words": len(old.vocabulary & new.vocabulary) / (min(len(old.vocabulary), len(new.vocabulary)) + 1),
        "no repeat": old.repetition * (not shared),
        "repetition": abs(old.repetition - new.repetition) * (1 - doubt),
        "digits": (old.magnitude < 0) != (new.magnitude < 0),
        "figures": are_figures,
        "magnitude": are_figures * min(2, abs(old.magnitude - new.magnitude)),
    }


def compare_fields(old: FieldProfile, new: FieldProfile, fill: float, *, selected: bool) -> dict[str, float]:
    """All the features. `fill` is the difference in the shares of records that have each.

    `selected` tells that the old selector gives the new values, by a name and not by position.
    """
    label = _overlap(split_words(old.label), split_words(new.label))
    sense = max((min(firm, new.senses.get(role, 0)) for role, firm in old.senses.items()), default=0)
    claim = min(max(old.senses.values(), default=0), max(new.senses.values(), default=0))
    classes = _overlap(split_words(old.classes), split_words(new.classes))
    values = compare_values(old.values, new.values)
    return values | {
        "context": 1,
        "label": label**2 * (values["kind"] > 0.5 or (label == 1 and values["length"] < 1)),
        "other label": bool(old.label and new.label and not label),
        "sense": sense,
        "other sense": claim - sense,
        "classes": (1 if old.itemprop == new.itemprop != "" else classes**2)
        * values["look"]
        * (not selected),
        "tags": _overlap(tuple(old.tags.split()), tuple(new.tags.split())),
        "headline": old.headline and new.headline,
        "fill": abs(fill),
        "selector": selected,
    }


def weigh(features: dict[str, float]) -> float:
    """The log odds that the two are one field."""
    weights = _load_weights()
    return weights["bias"] + sum(weights[name] * value for name, value in features.items())


def judge_values(old: Sketch, new: Sketch) -> float:
    """The log odds that the new values are the old field's, by the values alone."""
    return weigh(compare_values(old, new))


def find_clues(features: dict[str, float]) -> tuple[Clue, ...]:
    """What speaks for the match beyond the look of the values."""
    return tuple(clue for clue, name, least in _CLUES if features[name] >= least)


def _overlap(ours: tuple[str, ...], theirs: tuple[str, ...]) -> float:
    return len({*ours} & {*theirs}) / (len({*ours, *theirs}) or 1)


@cache
def _load_weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_bytes())["weights"]
    return weights
