"""The form of the detail models: boosted trees, a small network and linear models that vote together."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xqmid.forest import Forest


def compress(rows: NDArray[Any]) -> NDArray[np.float64]:
    """Features on the signed logarithmic scale that the network and the linear models read."""
    return np.asarray(np.sign(rows) * np.log1p(np.abs(rows)))


class Blend:
    """The mean log-odds of the three. A group of rows may have a linear model of its own."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self._trees = Forest(data["trees"])
        self.features = self._trees.features
        #: In each, the bias comes after the weights.
        self._linear = {group: np.array(weights) for group, weights in data["linear"].items()}
        self._hidden, self._output = np.array(data["hidden"]), np.array(data["output"])
        #: The network knows nothing of figures beyond those that it was fitted on.
        self._highest = np.array(data["highest"])

    def predict(self, rows: NDArray[Any], groups: Sequence[str]) -> NDArray[np.float64]:
        """The probability of each row, in its group."""
        inputs = np.hstack([compress(np.minimum(rows, self._highest)), np.ones((len(rows), 1))])
        linear = (inputs * np.array([self._linear.get(each, self._linear[""]) for each in groups])).sum(
            axis=1
        )
        network = np.maximum(inputs @ self._hidden, 0) @ self._output[:-1] + self._output[-1]
        odds: NDArray[np.float64] = np.exp((linear + network + self._trees.predict(rows)) / 3)
        return odds / (1 + odds)


@cache
def load_blend(path: Path) -> Blend:
    """The model that is shipped at `path`."""
    return Blend(json.loads(path.read_bytes()))
