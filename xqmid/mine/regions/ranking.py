"""Which candidate region is a page's main list, by the models that `training/regions.py` fits."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xqmid.forest import Forest

MODEL = Path(__file__).with_name("model.json")
SCREENING_MODEL = Path(__file__).with_name("screening.json")
# Mere sections, and the cells of a data table, are no records. The corpus has too few to teach that.
_NO_RECORDS, _PENALTY = ("only_sections", "data_cells"), 12


def compress(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """Features on the logarithmic scale that the linear half of the model reads."""
    return np.log(rows + 0.05)


class Ranker:
    """Boosted trees say whether a candidate is a main list at all; a linear model helps to order them.

    The trees alone rank worse on unseen sites: they cannot prefer the larger of two like candidates.
    """

    def __init__(self, data: Mapping[str, Any]) -> None:
        self._trees = Forest(data)
        self._weights = np.array(data["weights"])
        self._temperature = data["temperature"]

    def judge(self, described: list[dict[str, float]]) -> list[tuple[float, float]]:
        """For each of a page's candidates, the probabilities that it is the best of them, and a main list."""
        if not described:
            return []
        names = self._trees.features
        rows = np.array([[row[name] for name in names] for row in described], dtype=np.float64)
        odds = self._trees.predict(rows)
        unfit = rows[:, [names.index(name) for name in _NO_RECORDS]].max(axis=1)
        scores = (odds + compress(rows) @ self._weights - _PENALTY * unfit) / self._temperature
        shares = np.exp(scores - scores.max())
        return list(zip((shares / shares.sum()).tolist(), (1 / (1 + np.exp(-odds))).tolist(), strict=True))


@cache
def shipped() -> Ranker:
    return Ranker(json.loads(MODEL.read_bytes()))


def screen(rows: list[list[float]]) -> list[float]:
    """The log odds that each group of like nodes is a main list, from its `screening_features`."""
    return list(_screening().predict(rows).tolist()) if rows else []


@cache
def _screening() -> Forest:
    return Forest.load(SCREENING_MODEL)
