"""A support vector machine that scikit-learn fitted, evaluated from plain data."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

VERSION = 1

Rows = Sequence[Sequence[float]] | NDArray[np.float64]


def log_scale(rows: Rows) -> NDArray[np.float64]:
    """Features on a logarithmic scale, so that one great count does not drown the rest."""
    return np.log1p(np.array(rows, dtype=np.float64))


def standardize(rows: Rows, centre: NDArray[np.float64], unit: NDArray[np.float64]) -> NDArray[np.float64]:
    """Features in whole units from the centre, which keeps the stored vectors short."""
    return np.rint((log_scale(rows) - centre) / unit)


class Kernel:
    """Gives `bias` plus the weighted nearness of a row to each of the stored vectors."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        if data["version"] != VERSION:
            raise ValueError(f"model format {data['version']} is not {VERSION}")
        self._bias, self._gamma = float(data["bias"]), float(data["gamma"])
        self._centre, self._unit, self._vectors, self._weights = (
            np.array(data[name], dtype=np.float64) for name in ("centre", "unit", "vectors", "weights")
        )
        self._squares = (self._vectors**2).sum(axis=1)

    @classmethod
    def load(cls, path: Path) -> "Kernel":
        return cls(json.loads(path.read_bytes()))

    def predict(self, rows: Rows) -> NDArray[np.float64]:
        """One figure for each row of features, none of which may be negative. Above 0 means yes."""
        points = standardize(rows, self._centre, self._unit)
        distances = (points**2).sum(axis=1)[:, None] + self._squares - 2 * points @ self._vectors.T
        result: NDArray[np.float64] = self._bias + np.exp(-self._gamma * distances) @ self._weights
        return result
