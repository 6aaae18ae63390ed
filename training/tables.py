"""Rebuilds the table models and prints their cross-validated figures: `python -m training.tables`.

The pages are those of `../shared/corpus/tables`. Most were labelled by Yalin Wang and Jianying Hu
("A Machine Learning Based Approach for Table Detection on the Web", WWW 2002); the later pages and all
heads are model-labelled. Made-up tables are trained on but never scored.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.model_selection import GroupKFold, KFold

from benchmarks.harness import CORPUS
from training.export import ship
from training.table_examples import examples
from training.table_lookalikes import lookalikes
from xqmid.mine.tables import heads
from xqmid.mine.tables.features import features
from xqmid.mine.tables.sample import Sample, sample_of
from xqmid.mine.tables.table import MODELS, Models, is_grid, judge, settled, table_nodes
from xqmid.page import parse

FOLDS = 9
#: One division into folds can move a figure by 0.01, so each is the mean over several.
SEEDS = (0, 1, 2)
EXAMPLES = 480
#: In the figures no site weighs more than this many data tables; some repeat one template 60 times.
SITE_CAP = 10
#: In training, a site's tables of one class share this much weight at most.
SITE_WEIGHT = 4
#: The later pages are few, and more like today's.
WEIGHTS = {"wh": 1.0, "ml": 2.0, "made-up": 0.4}
#: More trees did nothing for the verdict, which every page with rows has to load, and gave the heads 0.01.
VERDICT = {
    "n_estimators": 120,
    "learning_rate": 0.1,
    "max_depth": 5,
    "min_samples_leaf": 8,
    "max_features": 0.08,
}
HEADS = {
    "n_estimators": 300,
    "learning_rate": 0.05,
    "max_depth": 4,
    "min_samples_leaf": 5,
    "max_features": 0.12,
}


@dataclass(frozen=True, eq=False)
class Case:
    """One labelled table."""

    origin: str
    site: str
    truth: dict[str, Any]
    sample: Sample

    @cached_property
    def features(self) -> list[float]:
        return features(self.sample)

    @cached_property
    def head_rows(self) -> int:
        """The true head, in rows of the sample."""
        return sum(place < self.truth["head_rows"] for place in self.sample.row_places)


def corpus() -> Iterator[Case]:
    for file in sorted((CORPUS / "tables").glob("*/truth.json")):
        truth = json.loads(file.read_bytes())
        nodes = table_nodes(parse(file.with_name("page.html").read_bytes(), encoding=truth["encoding"]))
        for table in truth["tables"]:
            yield Case(file.parent.name[:2], truth["site"], table, sample_of(nodes[table["index"]]))


def made_up(count: int = EXAMPLES) -> Iterator[Case]:
    for at, (html, truth) in enumerate(chain(examples(count), lookalikes(count // 2))):
        yield Case(
            "made-up", str(at), truth, sample_of(table_nodes(parse(html.encode(), encoding="utf-8"))[0])
        )


def training_sets(cases: Sequence[Case]) -> dict[str, tuple[Any, Any, Any]]:
    """For each model, its features, answers and weights."""
    found = defaultdict(list)
    judged = [case for case in cases if "meaningful" in case.truth and settled(case.sample) != 0]
    alike = Counter((case.site, case.truth["meaningful"]) for case in judged)
    for case in judged:
        weight = min(1, SITE_WEIGHT / alike[case.site, case.truth["meaningful"]]) * WEIGHTS[case.origin]
        found["verdict"].append((case.features, case.truth["meaningful"], weight))
    for case in cases:
        if "head_rows" in case.truth and is_grid(case.sample) and case.head_rows < len(case.sample.rows):
            weight = WEIGHTS[case.origin]
            for size, candidate in enumerate(heads.row_candidates(case.sample)):
                found["head_rows"].append((candidate, size == case.head_rows, weight))
            if "head_cols" in case.truth:
                described = heads.column_features(case.sample, case.head_rows)
                found["head_columns"].append((described, case.truth["head_cols"] > 0, weight))
    return {name: tuple(map(np.array, zip(*rows, strict=True))) for name, rows in found.items()}


def fit(name: str, rows: Any, answers: Any, weights: Any) -> GradientBoostingClassifier:
    model = GradientBoostingClassifier(
        subsample=0.7, random_state=0, **(VERDICT if name == "verdict" else HEADS)
    )
    return model.fit(rows, answers, weights)


def cross_validate(cases: list[Case], extra: list[Case], splitter: Any) -> dict[str, float]:
    """The figures, each table being judged by models that have not seen its fold."""
    said = {}
    sites = [case.site for case in cases] if isinstance(splitter, GroupKFold) else None
    for train, test in splitter.split(cases, groups=sites):
        sets = training_sets([cases[at] for at in train] + extra)
        models = Models(**{name: fit(name, *each).decision_function for name, each in sets.items()})
        said |= {cases[at]: judge(cases[at].sample.table, models) for at in test}
    right_heads = [
        (table.head_rows, table.head_cols)
        == (case.truth["head_rows"], case.truth.get("head_cols", table.head_cols))
        for case, table in said.items()
        if "head_rows" in case.truth
    ]
    return {
        "wang-hu": _f1(said, "wh", SITE_CAP),
        "later": _f1(said, "ml", SITE_CAP),
        "heads": float(np.mean(right_heads)),
        "wang-hu-uncapped": _f1(said, "wh", len(cases)),
    }


def _f1(said: dict[Case, Any], origin: str, cap: int) -> float:
    sites: dict[str, Any] = defaultdict(lambda: np.zeros(3))
    for case, table in said.items():
        if case.origin == origin:
            wanted = case.truth["meaningful"]
            sites[case.site] += (table.meaningful and wanted, table.meaningful, wanted)
    hits, given, wanted = sum(counts * cap / max(cap, *counts) for counts in sites.values())
    return float(2 * hits / (given + wanted))


def main() -> None:
    cases, extra = list(corpus()), list(made_up())
    for name, (rows, answers, weights) in training_sets(cases + extra).items():
        columns = [f"{name}_{at}" for at in range(rows.shape[1])]
        ship(fit(name, rows, answers, weights), columns, rows, MODELS / f"{name}.json")
    for name, splitter in (("by site", GroupKFold), ("random folds", KFold)):
        runs = [cross_validate(cases, extra, splitter(FOLDS, shuffle=True, random_state=n)) for n in SEEDS]
        means = (f"{figure}={np.mean([run[figure] for run in runs]):.3f}" for figure in runs[0])
        print(f"{name}:", *means, flush=True)


if __name__ == "__main__":
    main()
