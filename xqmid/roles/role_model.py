"""How likely each field of a list's record is to have each role, by the models that `training/roles.py` fits.

A linear model weighs a field's words and figures for each common role. Trees then judge each plausible pair
of a field and a role by that score, by its rivals' and by the vocabulary, which recognises the rare roles.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xqmid.forest import Forest
from xqmid.pattern import Field
from xqmid.roles.field_features import FIGURES, SOURCES, FieldFeatures, describe_fields
from xqmid.roles.vocabulary import CLUTTER, roles

MODEL = Path(__file__).with_name("role_model.json")

#: The roles that have a feature of their own in the trees.
_COMMON = (
    *(
        "title",
        "date",
        "description",
        "text",
        "author",
        "price",
        "old-price",
        "category",
        "location",
        "badge",
    ),
    *("number", "time", "subtitle"),
)
_KINDS = ("money", "number", "date", "text")
#: The figures that pages show with no word, unit or icon.
_BARE = "number rank count rating reviews views comments replies votes likes posts rooms photos".split()
#: What the page calls one of these is no author, however like a person's name it is.
_NO_AUTHORS = ("publisher", "company", "seller", "brand", "director", "cast", "judge", "venue", "location")
_PLAUSIBLE = 0.02
PAIR_FEATURES = (
    *("linear", "linear_margin", "linear_rival", "linear_none", "match", "match_count", "match_margin"),
    *("match_rival", "kind_fit", "frequency", "clutter", "company", "follows", "precedes"),
    *SOURCES,
    *(f"{source}_margin" for source in SOURCES),
    *(f"role_{kind}" for kind in _KINDS),
    *(f"role_is_{role}" for role in _COMMON),
    *FIGURES,
)
_FITS = {
    "money": ("priced", "is_money"),
    "number": ("is_number", "is_quantity", "is_percent"),
    "date": ("dated", "is_date"),
    "text": ("is_text", "is_place", "is_street"),
}
#: The sources that say more than a word within a value does.
_NAMING = [at for at, source in enumerate(SOURCES) if "value" not in source]
#: A match counts less towards `match` the further from the value it stands.
_NEARNESS = np.array(
    [
        {"around": 0.5, "link": 0.5, "value_name": 0.6, "value": 0.5, "shared_class": 0.4}.get(source, 1)
        for source in SOURCES
    ]
)


class LinearModel:
    """Multinomial logistic regression over the common roles. The role "" is none of them."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self.roles: list[str] = data["roles"]
        self.frequencies: dict[str, float] = data["frequencies"]
        self._bias, self._figures = np.array(data["bias"]), np.array(data["figures"])
        #: For each two roles, the log of how much likelier the first makes the second in a record.
        self.affinities = np.array(data["affinities"])
        #: The same for the second standing next after the first. The role "" stands for a record's ends too.
        self.successions = np.array(data["successions"])
        #: For each word, the numbers of some roles and their weights.
        self._words: dict[str, list[list[float]]] = data["words"]

    def predict(self, fields: Sequence[FieldFeatures]) -> NDArray[np.float64]:
        scores = np.array([each.figures for each in fields]) @ self._figures + self._bias
        for row, each in zip(scores, fields, strict=True):
            for word, value in each.words.items():
                if known := self._words.get(word):
                    row[known[0]] += value * np.array(known[1])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]


def describe_pairs(
    fields: Sequence[FieldFeatures], linear: LinearModel
) -> tuple[list[tuple[int, str]], NDArray[np.float32]]:
    """Each plausible pair of a field's number and a role, and its row of `PAIR_FEATURES`."""
    names = [name for name in roles() if name != CLUTTER]
    place = {name: at for at, name in enumerate(names)}
    predicted, common = linear.predict(fields), [place[name] for name in linear.roles[1:]]
    scores, matches = np.zeros((len(fields), len(names))), np.zeros((len(fields), len(names), len(SOURCES)))
    scores[:, common] = predicted[:, 1:]
    for at, each in enumerate(fields):
        for name, row in each.matches.items():
            if name != CLUTTER:
                matches[at, place[name]] = row
    match = (matches * _NEARNESS).sum(axis=2)
    figures = np.array([each.figures for each in fields])
    field, role = np.nonzero(
        ((scores > _PLAUSIBLE) | (match > 0.1)) & _find_possible(figures, matches, names)
    )
    kinds = np.array([_KINDS.index(roles()[name].kind) for name in names])
    fits = np.array(
        [figures[:, [FIGURES.index(name) for name in _FITS[kind]]].max(axis=1) for kind in _KINDS]
    ).T
    company = np.zeros_like(scores)
    others = np.minimum(predicted[:, 1:].sum(axis=0) - predicted[:, 1:], 1)
    company[:, common] = others @ linear.affinities / np.sqrt(len(fields))
    ends = np.eye(len(linear.roles))[:1]
    follows, precedes = np.zeros_like(scores), np.zeros_like(scores)
    follows[:, common] = np.vstack([ends, predicted[:-1]]) @ linear.successions[:, 1:]
    precedes[:, common] = np.vstack([predicted[1:], ends]) @ linear.successions[1:].T
    columns = [
        scores[field, role],
        (scores - _best_other(scores, 1))[field, role],
        (scores - _best_other(scores, 0))[field, role],
        predicted[field, 0],
        match[field, role],
        (matches > 0.3).sum(axis=2)[field, role],
        (match - _best_other(match, 1))[field, role],
        (match - _best_other(match, 0))[field, role],
        fits[field, kinds[role]],
        np.array([linear.frequencies.get(name, 0) for name in names])[role],
        np.array([max(each.matches.get(CLUTTER, [0])) for each in fields])[field],
        *(each[field, role] for each in (company, follows, precedes)),
        matches[field, role],
        (matches - _best_other(matches, 1))[field, role],
        kinds[role][:, None] == np.arange(len(_KINDS)),
        role[:, None] == np.array([place[name] for name in _COMMON]),
        figures[field],
    ]
    pairs = [(at, names[number]) for at, number in zip(field.tolist(), role.tolist(), strict=True)]
    return pairs, np.column_stack(columns).astype(np.float32).round(3)


def _find_possible(
    figures: NDArray[np.float64], matches: NDArray[np.float64], names: list[str]
) -> NDArray[np.bool_]:
    """For each field and role, whether the values allow it.

    A count has digits, and no words that speak of something else. A name has letters, no rating is 250,
    and a bare number is no money.
    """
    numbers, digits, typical, priced, fraction, worded, day_of_month = (
        figures[:, [FIGURES.index(name)]]
        for name in ("numbers", "digit_share", "typical", "priced", "fraction", "worded", "day_of_month")
    )
    kinds = np.array([roles()[name].kind for name in names])
    match, named = matches.sum(axis=2), matches[:, :, _NAMING].sum(axis=2)
    stated = matches[:, np.isin(names, _NO_AUTHORS), : SOURCES.index("around")].max(axis=(1, 2))[:, None]
    possible: NDArray[np.bool_] = np.logical_and.reduce(
        [
            ((numbers > 0) & ((worded < 0.5) | (match > 0))) | (kinds != "number"),
            (match > 0) | (kinds != "number") | np.isin(names, _BARE),
            (match > 0) | ~np.isin(names, ("availability", "shipping", "delivery", "condition")),
            (digits < 0.8) | ~np.isin(names, ("author", "company", "description")),
            (matches[:, :, : SOURCES.index("value")].sum(axis=2) > 0.5)
            | (stated < 0.75)
            | ~np.isin(names, ("author",)),
            (numbers < 0.5) | ~np.isin(names, ("weekday",)),
            (day_of_month + fraction < 0.5) | ~np.isin(names, ("day", "month")),
            (priced + fraction + named > 0) | (typical > np.log(1000)) | (kinds != "money"),
            typical <= np.log1p([roles()[name].most for name in names]) + 0.01,
        ]
    )
    return possible


def _best_other(values: NDArray[np.float64], axis: int) -> NDArray[np.float64]:
    """For each entry, the greatest of the others along an axis."""
    if values.shape[axis] < 2:
        return np.zeros_like(values)
    ranked = np.sort(values, axis=axis)
    best, second = np.take(ranked, [-1], axis=axis), np.take(ranked, [-2], axis=axis)
    return np.where(values == best, second, best)


class RoleModel:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self._linear, self._trees = LinearModel(data["linear"]), Forest(data["trees"])

    def predict(self, fields: Sequence[FieldFeatures]) -> list[dict[str, float]]:
        pairs, rows = describe_pairs(fields, self._linear)
        found: list[dict[str, float]] = [{} for _ in fields]
        for (at, role), probability in zip(pairs, self._trees.probabilities(rows).tolist(), strict=True):
            found[at][role] = probability
        return found


@cache
def shipped() -> RoleModel:
    return RoleModel(json.loads(MODEL.read_bytes()))


def predict_roles(fields: Sequence[Field]) -> list[dict[str, float]]:
    """For each field of a record, the probabilities of its plausible roles. A field without text has none."""
    read = [at for at, field in enumerate(fields) if field.read == "text" and any(field.evidence.values)]
    found = dict(
        zip(
            read, shipped().predict(describe_fields([fields[at] for at in read])) if read else (), strict=True
        )
    )
    return [found.get(at, {}) for at in range(len(fields))]
