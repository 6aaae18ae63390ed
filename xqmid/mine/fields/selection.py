"""How likely each candidate column is to be a field, by the models that `training/fields.py` fits."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xqmid.forest import Forest
from xqmid.mine.fields.column_features import FEATURES, Matrix, describe_columns
from xqmid.mine.fields.columns import Column, propose_columns
from xqmid.mine.fields.overlaps import Overlaps
from xqmid.mine.fields.text_spans import TextSpans
from xqmid.mine.sampling import spread
from xqmid.page import Node

MODEL = Path(__file__).with_name("column_model.json")

#: Columns are judged on so many evenly spaced records, and on up to so many more that show something new.
_SAMPLE, _MOST_ODD = 10, 10
#: The share of a column that may lie in others that were chosen.
_STRAY = 0.03


class ColumnModel:
    """Two ensembles of trees. The second also sees how the first scored the columns that overlap each one."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self._first, self._second = Forest(data["first"]), Forest(data["second"])

    def predict(self, features: Matrix, overlaps: Overlaps) -> list[float]:
        first = self._first.probabilities(features)
        second = self._second.probabilities(np.hstack([features, overlaps.relate(first, features)]))
        return [*map(float, blend(first, second))]


def blend(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    return (first + 2 * second) / 3


@cache
def shipped() -> ColumnModel:
    return ColumnModel(json.loads(MODEL.read_bytes()))


def sample_records(records: Sequence[Node]) -> list[Node]:
    """Some of the records, among them two with each kind of element that has text, while there is room."""
    if len(records) <= _SAMPLE:
        return list(records)
    bearers: dict[tuple[object, ...], list[Node]] = {}
    for record in records:
        for kind in _kinds_with_text(record):
            bearers.setdefault(kind, []).append(record)
    chosen = set(spread(list(records), _SAMPLE))
    for having in sorted(bearers.values(), key=len, reverse=True):
        if len(chosen) >= _SAMPLE + _MOST_ODD:
            break
        if (count := len(chosen.intersection(having))) < 2:
            chosen.update([record for record in having if record not in chosen][: 2 - count])
    return [record for record in records if record in chosen]


def _kinds_with_text(record: Node) -> set[tuple[object, ...]]:
    return {
        (node.tag, node.classes[:1], node.parent and node.parent.classes[:1] * (node is not record))
        for node in record.walk()
        for child in node.children
        if isinstance(child, str) and not child.isspace()
    }


class Candidates:
    """The candidate columns of some records, with their features."""

    def __init__(
        self,
        records: Sequence[Node],
        others: Sequence[Node] = (),
        *,
        in_cell: bool = False,
        whole_only: bool = False,
    ) -> None:
        self.text = TextSpans(records, others)
        self.columns = propose_columns(self.text, whole_only=whole_only)
        self._places = {column: at for at, column in enumerate(self.columns)}
        if self.columns and not whole_only:
            self.overlaps = Overlaps(self.columns, self.text)
            own = describe_columns(self.columns, self.text, in_cell=in_cell)
            self.features = np.hstack([own, self.overlaps.describe()])

    def score(self) -> "Candidates":
        """Gives each column its probability."""
        scores = shipped().predict(self.features, self.overlaps) if self.columns else []
        for column, probability in zip(self.columns, scores, strict=True):
            column.probability = probability
        return self

    def place(self, column: Column) -> int:
        return self._places[column]

    def size(self, column: Column) -> float:
        """How many characters the column reads in all."""
        return float(self.overlaps.sizes[self._places[column]])

    def feature(self, column: Column, name: str) -> float:
        return float(self.features[self._places[column], FEATURES.index(name)])

    def share(self, column: Column, *others: Column) -> float:
        """How much of a column lies in others, which do not overlap."""
        at = self._places[column]
        shared = self.overlaps.shared[at]
        return float(sum(shared[self._places[other]] for other in others) / self.overlaps.sizes[at])

    def disjoint(self, columns: Sequence[Column]) -> list[Column]:
        """The likeliest of these columns, then the likeliest that overlaps none so far, and so on."""
        chosen = []
        taken = np.zeros(len(self.columns), dtype=np.float32)
        for column in sorted(columns, key=lambda each: (-each.probability, each.cost)):
            at = self._places[column]
            if taken[at] <= _STRAY * self.overlaps.sizes[at]:
                chosen.append(column)
                taken += self.overlaps.shared[at]
        return chosen

    def ordered(self, columns: list[Column]) -> list[Column]:
        """The columns in the order that the records have them, the fullest records deciding."""
        starts: dict[int, list[tuple[int, int]]] = {}
        for at, column in enumerate(columns):
            for cell in {cell.record: cell for cell in reversed(column.cells)}.values():
                starts.setdefault(cell.record, []).append((cell.spans[0][0], at))
        order: list[int] = []
        for row in sorted(starts.values(), key=len, reverse=True):
            after = 0
            for _, at in sorted(row):
                if at not in order:
                    order.insert(after, at)
                after = order.index(at) + 1
        return [columns[at] for at in order]
