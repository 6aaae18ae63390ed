"""Tree ensembles that scikit-learn fitted, evaluated from plain data."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

VERSION = 1


class Forest:
    """Gives `bias` plus the sum of one leaf from each tree, as `training/export.py` lays them out."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        if data["version"] != VERSION:
            raise ValueError(f"model format {data['version']} is not {VERSION}")
        self.features: tuple[str, ...] = tuple(data["features"])
        self._bias = float(data["bias"])
        self._depth = int(data["depth"])
        self._roots = np.array(data["roots"], dtype=np.intp)
        self._feature = np.array(data["feature"], dtype=np.intp)
        # A leaf's number is its value, an inner node's its threshold.
        self._number = np.array(data["number"], dtype=np.float64)
        # A leaf is its own child on both sides, so that all trees can descend in step.
        self._children = np.array([data["left"], data["right"]], dtype=np.intp).T.ravel()

    @classmethod
    def load(cls, path: Path) -> "Forest":
        return cls(json.loads(path.read_bytes()))

    def probabilities(self, rows: NDArray[Any]) -> NDArray[np.float64]:
        """For a boosted classifier: the probability of each row."""
        odds: NDArray[np.float64] = np.exp(self.predict(rows))
        return odds / (1 + odds)

    def predict(self, rows: Sequence[Sequence[float]] | NDArray[np.float64]) -> NDArray[np.float64]:
        """One figure for each row of features."""
        width = len(self.features)
        # scikit-learn's trees compare single-precision inputs.
        flat = np.array(rows, dtype=np.float32).reshape(len(rows) * width)
        starts = (np.arange(len(rows)) * width)[:, None]
        at = np.tile(self._roots, (len(rows), 1))
        for _ in range(self._depth):
            at = self._children[2 * at + (flat[starts + self._feature[at]] > self._number[at])]
        result: NDArray[np.float64] = self._bias + self._number[at].sum(axis=1)
        return result
