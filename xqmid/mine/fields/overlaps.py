"""How candidate columns overlap, and what the scores of those that it overlaps say of a column."""

import numpy as np
from numpy.typing import NDArray

from xqmid.mine.fields.column_features import FEATURES, Matrix
from xqmid.mine.fields.columns import Column
from xqmid.mine.fields.text_spans import TextSpans

_RELATIONS = ("extension", "restriction", "whole", "part", "rival")
#: So many of the likeliest columns are weighed as alternatives to each.
_RIVALS = 40
_COMPARED = [FEATURES.index(name) for name in ("fill", "shape_purity", "path_purity", "length", "distinct")]
#: What the second model sees beyond `FEATURES`.
RELATIVE_FEATURES = (
    "score",
    "margin",
    "parts_cover",
    "good_parts",
    "parts_score",
    "regret",
    *(f"best_{relation}" for relation in _RELATIONS),
    *(f"rival_{FEATURES[at]}" for at in _COMPARED),
)
#: What the first model sees beyond `FEATURES`.
OVERLAP_FEATURES = (
    *(f"{relation}s" for relation in _RELATIONS),
    "steady_parts",
    "tightest_whole",
    "widest_part",
)


class Overlaps:
    """For each pair of columns, how many characters they share."""

    def __init__(self, columns: list[Column], text: TextSpans) -> None:
        rows = [
            (at, cell.record, *span)
            for at, each in enumerate(columns)
            for cell in each.cells
            for span in cell.spans
        ]
        owner, record, start, end = np.array(rows, dtype=np.intp).T
        bounds = np.unique(np.concatenate([start, end, [*text.starts, text.size]]))
        self.bounds: list[int] = bounds.tolist()
        edges = np.zeros((len(columns), len(bounds)), dtype=np.float32)
        np.add.at(edges, (owner, np.searchsorted(bounds, start)), 1)
        np.add.at(edges, (owner, np.searchsorted(bounds, end)), -1)
        #: Which of the stretches between the bounds each column covers, and how long those are.
        self.covers = (edges.cumsum(axis=1)[:, :-1] > 0).astype(np.float32)
        self.lengths = np.diff(bounds).astype(np.float32)
        self.shared = (self.covers * self.lengths) @ self.covers.T
        self.sizes = np.maximum(self.shared.diagonal(), 1)
        by_record = np.zeros((len(columns), len(text.records)), dtype=np.float32)
        np.add.at(by_record, (owner, record), end - start)
        present = (by_record > 0).astype(np.float32)
        self._filled = present.sum(axis=1)
        # How much the second column holds in the records that have the first.
        self._beside = present @ by_record.T
        others = ~np.eye(len(columns), dtype=bool)
        within = (self.shared >= 0.97 * self.sizes[:, None]) & others
        extension = within & (self._beside <= 1.02 * self.shared)
        whole = within & ~extension
        self._relations = (extension, extension.T, whole, whole.T, (self.shared > 0) & others)

    def describe(self) -> Matrix:
        """A row of `OVERLAP_FEATURES` for each column."""
        _, _, whole, part, _ = self._relations
        steady = part & (self._filled[None, :] >= 0.8 * self._filled[:, None])
        tightness = self.shared / np.maximum(self._beside, 1)
        counts = [np.log1p(relation.sum(axis=1)) for relation in (*self._relations, steady)]
        shares = [(tightness * whole).max(axis=1), (tightness.T * steady).max(axis=1)]
        return np.column_stack([*counts, *shares]).astype(np.float32).round(3)

    def relate(self, scores: NDArray[np.float64], features: Matrix) -> Matrix:
        """A row of `RELATIVE_FEATURES` for each column, given the first model's probabilities."""
        best = [(relation * scores).max(axis=1) for relation in self._relations]
        good = self._relations[3] & (scores > 0.3)
        covered = ((good.astype(np.float32) @ self.covers > 0) * self.covers) @ self.lengths / self.sizes
        rival = (self._relations[4] * scores).argmax(axis=1)
        gaps = (features[:, _COMPARED] - features[rival][:, _COMPARED]) * (best[4] > 0)[:, None]
        own = [scores, scores - best[4], covered, good.sum(axis=1), *self._alternatives(scores)]
        return np.column_stack([*own, *best, gaps]).astype(np.float32)

    def _alternatives(self, scores: NDArray[np.float64]) -> tuple[NDArray[np.floating], ...]:
        """How well each column's parts would read its text; and how much worse, with it, the rest is read."""
        likely = np.argsort(-scores)[:_RIVALS]
        by_parts, beside = np.zeros_like(self.covers), np.zeros_like(self.covers)
        best = np.zeros_like(self.lengths)
        for at in likely[::-1].tolist():
            stretches = np.nonzero(self.covers[at])[0]
            best[stretches] = scores[at]
            by_parts[np.ix_(self._relations[3][:, at], stretches)] = scores[at]
            beside[np.ix_(self.shared[:, at] == 0, stretches)] = scores[at]
        lost = ((best - beside) * (1 - self.covers)) @ self.lengths
        return (by_parts * self.covers) @ self.lengths / self.sizes, np.log1p(lost / self._filled)
