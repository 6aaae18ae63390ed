"""Which candidate region is a page's main list, by the models that `training/regions.py` fits."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

MODEL = Path(__file__).with_name("model.json")
SCREENING_MODEL = Path(__file__).with_name("screening.json")


def compress(rows: NDArray[Any]) -> NDArray[Any]:
    """Features on the logarithmic scale that the network reads."""
    return np.asarray(np.log(rows + 0.5))


class Network:
    """One hidden layer, and two outputs that read both that layer and the features."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self.features: list[str] = data["features"]
        self._highest, self._hidden, self._hidden_bias, self._output, self._output_bias = (
            np.array(data[name]) for name in ("highest", "hidden", "hidden_bias", "output", "output_bias")
        )

    def predict(self, described: Sequence[Sequence[float]]) -> tuple[list[float], list[float]]:
        """For each row of one page, the probabilities that it is the best of them, and that it is right."""
        if not described:
            return [], []
        # The network knows nothing of figures beyond those that it was fitted on.
        rows = compress(np.minimum(np.array(described, dtype=float), self._highest))
        hidden = np.maximum(rows @ self._hidden + self._hidden_bias, 0)
        scores, odds = (np.hstack([hidden, rows]) @ self._output + self._output_bias).T
        shares = np.exp(scores - scores.max())
        return (shares / shares.sum()).tolist(), (1 / (1 + np.exp(-odds))).tolist()


@cache
def load_network(path: Path) -> Network:
    return Network(json.loads(path.read_bytes()))


def judge(described: list[dict[str, float]]) -> tuple[list[float], list[float]]:
    """For each of a page's candidates, the probabilities that it is the best of them, and a main list."""
    network = load_network(MODEL)
    return network.predict(list(map(itemgetter(*network.features), described)))


def screen(rows: list[list[float]]) -> list[float]:
    """The probability that each group of like nodes is a page's best, from its `screening_features`."""
    return load_network(SCREENING_MODEL).predict(rows)[0]
