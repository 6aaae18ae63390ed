"""Fits the model that gives a list's fields their roles. `training.fields` runs it."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from training.export import checked
from training.list_examples import MADE
from xqmid.pattern import Field
from xqmid.roles.assignment import with_roles
from xqmid.roles.field_features import SOURCES, FieldFeatures, describe_fields
from xqmid.roles.role_model import PAIR_FEATURES, LinearModel, describe_pairs

#: The linear model knows a role, or a word, that this many sites have. So it holds no page's own words.
LEAST_SITES = 5
#: Weights of words below this are left out.
SLIGHT = 0.04
#: More of this evidence never makes a role less likely.
_RISING = {
    "linear",
    "linear_rival",
    "match",
    "match_count",
    "match_rival",
    "kind_fit",
    "company",
    "follows",
    "precedes",
    *SOURCES,
}


@dataclass
class RoleExample:
    id: str
    site: str
    fold: int
    fields: list[Field]
    #: Each field's role: "" for none, and None where it is not known.
    roles: list[str | None]
    weight: float = 1.0

    @cached_property
    def features(self) -> list[FieldFeatures]:
        return describe_fields(self.fields)

    def disguised(self) -> "RoleExample":
        """The example as a site with hashed or utility classes, and with no labels, would show it."""
        bare = [
            replace(
                each, label="", evidence=replace(each.evidence, classes=(), around=(), itemprop="", hints=())
            )
            for each in self.fields
        ]
        # A labelled value may be anything without its label, so its role is then unknown.
        # So may a made figure without its icon.
        roles = [
            None if field.label or (self.site == MADE and field.evidence.texts[0].isdigit()) else role
            for field, role in zip(self.fields, self.roles, strict=True)
        ]
        return RoleExample(self.id, self.site, self.fold, bare, roles, 0.4 * self.weight)


def _on_enough_sites(keys: list[tuple[str, str]]) -> list[str]:
    return sorted(key for key, count in Counter(key for key, _ in set(keys)).items() if count >= LEAST_SITES)


def fit_linear(known: list[RoleExample]) -> dict[str, Any]:
    rows = [
        (each, features, role)
        for each in known
        for features, role in zip(each.features, each.roles, strict=True)
        if role is not None
    ]
    common = _on_enough_sites([(role, each.site) for each, _, role in rows])
    words = {
        word: at
        for at, word in enumerate(
            _on_enough_sites([(word, each.site) for each, features, _ in rows for word in features.words])
        )
    }
    entries = [
        (value, row, words[word])
        for row, (_, features, _) in enumerate(rows)
        for word, value in features.words.items()
        if word in words
    ]
    values, *places = zip(*entries, strict=True)
    figures = np.array([features.figures for _, features, _ in rows])
    centre, scale = figures.mean(axis=0), 2 * figures.std(axis=0) + 0.3
    table = sparse.hstack(
        [sparse.csr_array((values, places), shape=(len(rows), len(words))), (figures - centre) / scale]
    ).tocsr()
    model = LogisticRegression(C=0.8, max_iter=150, tol=1e-3)
    model.fit(
        table, [role if role in common else "" for *_, role in rows], [each.weight for each, *_ in rows]
    )
    dense = model.coef_[:, len(words) :] / scale
    kept = {word: np.nonzero(abs(model.coef_[:, at]) >= SLIGHT)[0] for word, at in words.items()}
    counts = Counter(role for *_, role in rows)
    return {
        "roles": model.classes_.tolist(),
        "frequencies": {
            role: round(float(np.log1p(counts[role] / len(known) * 100)), 1) for role in sorted(counts)
        },
        "affinities": _measure_affinities(known, model.classes_[1:].tolist()).round(1).tolist(),
        "successions": _measure_successions(known, model.classes_.tolist()).round(1).tolist(),
        "bias": (model.intercept_ - dense @ centre).round(3).tolist(),
        "figures": dense.T.round(3).tolist(),
        "words": {
            word: [own.tolist(), model.coef_[own, words[word]].round(2).tolist()]
            for word, own in kept.items()
            if len(own)
        },
    }


def _measure_affinities(known: list[RoleExample], roles: list[str]) -> Any:
    """The smoothed pointwise mutual information of each two roles within the records of real pages."""
    has = np.array(
        [[role in each.roles for role in roles] for each in known if each.weight == 1], dtype=float
    )
    together, expected = has.T @ has, np.outer(has.sum(axis=0), has.mean(axis=0))
    return np.log((together + 1) / (expected + 1)) * (1 - np.eye(len(roles)))


def _measure_successions(known: list[RoleExample], roles: list[str]) -> Any:
    """The same for one role standing next after another."""
    counts = np.zeros((len(roles), len(roles)))
    for each in known:
        places = [roles.index(role) for role in ["", *filter(None, each.roles), ""] if role in roles]
        np.add.at(counts, (places[:-1], places[1:]), each.weight == 1)
    return np.log((counts + 1) / (np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum() + 1))


def _fit_trees(known: list[RoleExample], pairs: list[Any]) -> HistGradientBoostingClassifier:
    truth = [
        (each.roles[at], role, each.weight)
        for each, (own, _) in zip(known, pairs, strict=True)
        for at, role in own
    ]
    kept = np.array([true is not None for true, _, _ in truth])
    model = HistGradientBoostingClassifier(
        max_iter=300,
        learning_rate=0.04,
        max_leaf_nodes=12,
        max_depth=6,
        max_features=0.25,
        max_bins=48,
        min_samples_leaf=25,
        l2_regularization=5,
        monotonic_cst=[int(name.removesuffix("_margin") in _RISING) for name in PAIR_FEATURES],
        early_stopping=False,
        random_state=0,
    )
    right, weights = np.array([(true == role, weight) for true, role, weight in truth]).T
    return model.fit(np.vstack([rows for _, rows in pairs])[kept], right[kept], weights[kept])


def cross_validate(
    known: list[RoleExample], pairs: list[Any]
) -> tuple[list[list[dict[str, float]]], list[Any]]:
    """Each example's fields' role probabilities by trees that saw none of its site, and each fold's trees."""
    found: list[list[dict[str, float]]] = [[{} for _ in each.fields] for each in known]
    models = []
    for fold in sorted({each.fold for each in known}):
        seen = [at for at, each in enumerate(known) if each.fold != fold]
        unseen = [at for at, each in enumerate(known) if each.fold == fold]
        trees = _fit_trees([known[at] for at in seen], [pairs[at] for at in seen])
        models.append(trees)
        scores = iter(trees.predict_proba(np.vstack([pairs[at][1] for at in unseen]))[:, 1])
        for at in unseen:
            for field, role in pairs[at][0]:
                found[at][field][role] = next(scores)
    return found, models


def fit_and_report(plain: list[RoleExample]) -> list[dict[str, Any]]:
    """The model as `RoleModel` reads it, then each fold's. Prints its recall and precision by site."""
    known = [*plain, *(each.disguised() for each in plain)]
    folds = sorted({each.fold for each in known})
    linears = [fit_linear([each for each in known if each.fold != fold]) for fold in folds]
    # The trees learn from the scores of a linear model that saw none of the example's site.
    held_out = dict(zip(folds, map(LinearModel, linears), strict=True))
    pairs = [describe_pairs(each.features, held_out[each.fold]) for each in known]
    found, trees = cross_validate(known, pairs)
    marks = defaultdict(list)
    for each, probabilities in zip(known, found, strict=True):
        form = "" if each.weight == 1 else "disguised-"
        for field, true in (
            [] if each.site == MADE else zip(with_roles(each.fields, probabilities), each.roles, strict=True)
        ):
            marks[f"{form}recall"] += [field.role == true] * bool(true)
            marks[f"{form}precision"] += [field.role == true] * bool(true and field.role)
    print("roles by site: " + " ".join(f"{name}={fmean(values):.3f}" for name, values in marks.items()))
    return [
        {"linear": linear, "trees": checked(own, PAIR_FEATURES, pairs[0][1])}
        for linear, own in zip([fit_linear(known), *linears], [_fit_trees(known, pairs), *trees], strict=True)
    ]
