"""Fits the network that `xqmid.mine.regions.region_model.Network` reads.

Its first output is fitted to put a page's right candidates before that page's others, a loss that
scikit-learn does not offer. Its second is fitted to tell right candidates from wrong ones on any page.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from xqmid.mine.regions.region_model import compress

Array = NDArray[Any]

_UNITS, _EPOCHS, _BATCH = 32, 20, 64
_RATE, _DECAY = 0.004, 0.5
#: What the second output's loss counts beside the first's.
_ABSOLUTE = 0.3


class Choice(NamedTuple):
    """The features of one page's candidates, and which of those are right."""

    rows: Array
    is_right: Array


def fit_network(choices: Sequence[Choice], members: int, dropout: float) -> dict[str, Any]:
    """The mean of several networks, as one that reads features before they are standardised.

    `dropout` is the share of the features that is hidden from each page at each step.
    """
    everything = np.vstack([choice.rows for choice in choices])
    mean, scale = compress(everything).mean(axis=0), compress(everything).std(axis=0) + 0.05
    scaled = [Choice((compress(rows) - mean) / scale, is_right) for rows, is_right in choices]
    hidden, bias, output, direct, offset = zip(
        *(_fit(scaled, seed, dropout) for seed in range(members)), strict=True
    )
    inward, across = np.hstack(hidden) / scale[:, None], np.mean(direct, axis=0) / scale[:, None]
    parts = {
        "highest": everything.max(axis=0),
        "hidden": inward,
        "hidden_bias": np.concatenate(bias) - mean @ inward,
        "output": np.vstack([np.vstack(output) / members, across]),
        "output_bias": np.mean(offset, axis=0) - mean @ across,
    }
    return {name: part.astype(float).round(4).tolist() for name, part in parts.items()}


def _fit(choices: Sequence[Choice], seed: int, dropout: float) -> list[Array]:
    """One network's weights, by Adam with weight decay and a falling rate."""
    chance, width = np.random.default_rng(seed), choices[0].rows.shape[1]
    starts = [
        chance.normal(0, 0.5 / width**0.5, (width, _UNITS)),
        np.zeros(_UNITS),
        chance.normal(0, 0.1, (_UNITS, 2)),
        np.zeros((width, 2)),
        np.zeros(2),
    ]
    weights = [each.astype(np.float32) for each in starts]
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    order = np.concatenate([chance.permutation(len(choices)) for _ in range(_EPOCHS)])
    batches = np.array_split(order, len(order) // _BATCH)
    for step, batch in enumerate(batches, 1):
        rate = _RATE * (1 - step / (len(batches) + 1))
        kept = (chance.random((len(batch), width)) > dropout) / np.float32(1 - dropout)
        slopes = _gradients(weights, [choices[at] for at in batch], kept)
        for weight, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            size = np.sqrt(square / (1 - 0.99**step)) + 1e-8
            weight -= rate * (mean / (1 - 0.9**step) / size + _DECAY * weight)
    return weights


def _gradients(weights: list[Array], batch: list[Choice], kept: Array) -> list[Array]:
    inward, bias, output, direct, offset = weights
    counts = [len(choice.rows) for choice in batch]
    page, starts = np.repeat(np.arange(len(batch)), counts), np.cumsum([0, *counts[:-1]])
    rows = np.vstack([choice.rows for choice in batch]) * kept[page]
    is_right = np.concatenate([choice.is_right for choice in batch])
    hidden = np.maximum(rows @ inward + bias, 0)
    scores, odds = (hidden @ output + rows @ direct + offset).T
    shares = np.exp(scores - np.maximum.reduceat(scores, starts)[page])
    shares /= np.add.reduceat(shares, starts)[page]
    right = np.add.reduceat(shares * is_right, starts)[page]
    ranking = np.where(right > 0, shares - shares * is_right / (right + 1e-30), 0)
    errors = np.stack([ranking, _ABSOLUTE * (expit(odds) - is_right)], axis=1) / len(batch)
    inner = errors @ output.T * (hidden > 0)
    return [rows.T @ inner, inner.sum(axis=0), hidden.T @ errors, rows.T @ errors, errors.sum(axis=0)]
