"""Fits the models that `xqmid.mine.detail.blend.Blend` reads."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from training.export import export
from xqmid.mine.detail.blend import compress

_UNITS, _MEMBERS, _BATCH = 40, 2, 256
#: The share of the features that is hidden from each row at each step.
_DROPOUT = 0.17
#: The network sees at least so many rows, and each row at least so many times.
_LEAST_ROWS, _LEAST_EPOCHS = 300_000, 7


class Sample(NamedTuple):
    rows: np.ndarray
    answers: np.ndarray
    weights: np.ndarray

    def select(self, chosen: np.ndarray) -> "Sample":
        return Sample(*(each[chosen] for each in self))


def standardise(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The compressed rows with mean 0 and spread 1, and the mean and spread that they had."""
    rows = compress(rows)
    mean, spread = rows.mean(axis=0), np.maximum(rows.std(axis=0), 0.15)
    return ((rows - mean) / spread).astype(np.float32), mean, spread


def fit_linear(sample: Sample, looseness: float) -> list[float]:
    """The weights of the compressed features in a logistic regression, and its bias last."""
    rows, mean, spread = standardise(sample.rows)
    model = LogisticRegression(C=looseness, max_iter=300).fit(rows, sample.answers, sample.weights)
    slopes = model.coef_[0] / spread
    return np.append(slopes, model.intercept_ - slopes @ mean).astype(float).round(4).tolist()


def fit_network(sample: Sample) -> dict[str, Any]:
    """The mean of several networks of one hidden layer, as one."""
    rows, mean, spread = standardise(sample.rows)
    chance = np.random.default_rng(0)
    members = [
        MLPClassifier((_UNITS,), alpha=0.03, batch_size=_BATCH, learning_rate_init=0.002, random_state=seed)
        for seed in range(_MEMBERS)
    ]
    for _ in range(max(_LEAST_EPOCHS, _LEAST_ROWS // len(rows))):
        for member in members:
            kept = (chance.random(rows.shape, dtype=np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
            member.partial_fit(rows * kept, sample.answers, sample_weight=sample.weights, classes=[0, 1])
    hidden = np.hstack([each.coefs_[0] for each in members]) / spread[:, None]
    bias = np.concatenate([each.intercepts_[0] for each in members]) - mean @ hidden
    output = [*(each.coefs_[1][:, 0] for each in members), sum(each.intercepts_[1] for each in members)]
    parts = {
        "hidden": np.vstack([hidden, bias]),
        "output": np.concatenate(output) / _MEMBERS,
        "highest": sample.rows.max(axis=0),
    }
    return {name: part.astype(float).round(3).tolist() for name, part in parts.items()}


def fit_blend(
    sample: Sample,
    names: Sequence[str],
    trees: HistGradientBoostingClassifier,
    groups: Mapping[str, np.ndarray],
    looseness: float,
) -> dict[str, Any]:
    """`groups` marks the rows of each linear model, and `looseness` is the inverse of their penalty."""
    linear = {
        group: fit_linear(sample.select(own), looseness)
        for group, own in groups.items()
        if sample.answers[own].any()
    }
    return {"linear": linear, "trees": export(trees.fit(*sample), names), **fit_network(sample)}


def save(model: Mapping[str, Any], path: Path) -> None:
    path.write_text(json.dumps(model, separators=(",", ":")) + "\n", encoding="utf-8")
