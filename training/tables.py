"""Rebuilds the table models and prints their cross-validated figures: `python -m training.tables`.

The pages are those of `../shared/corpus/tables`. Most were labelled by Yalin Wang and Jianying Hu
("A Machine Learning Based Approach for Table Detection on the Web", WWW 2002); the later pages and all
heads are model-labelled. Made-up tables, and variants of the training folds' own tables, are trained on but
never scored.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from random import Random
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.model_selection import GroupKFold, KFold

from benchmarks.harness import CORPUS
from training.export import export, ship
from training.table_examples import examples
from training.table_kernel import fit_kernel
from training.table_kinds import kinds
from training.table_lookalikes import lookalikes
from training.table_variants import variants
from xqmid.forest import Forest
from xqmid.mine.tables import heads
from xqmid.mine.tables.layout_features import features
from xqmid.mine.tables.sample import Sample, sample_of
from xqmid.mine.tables.svm import Kernel
from xqmid.mine.tables.table import MODELS, Models, is_grid, judge, judge_by_markup, table_nodes
from xqmid.page import parse

FOLDS = 9
#: One division into folds can move a figure by 0.01, so each is the mean over several.
SEEDS = (0, 1, 2)
EXAMPLES = 480
#: In the figures no site weighs more than this many data tables; some repeat one template 60 times.
SITE_CAP = 10
#: In training, a site's tables of one class share this much weight at most.
SITE_WEIGHT = 2
#: So many of a site's tables of one class are varied.
SITE_VARIED = 4
#: The later pages are few, and more like today's. Made-up tables and variants have the lesser weight.
WEIGHTS = {"wh": 1.0, "ml": 3.0}
LESSER_WEIGHT = 0.4
TREES = {"verdict": 120, "head_rows": 150}
BOOSTING = {"max_depth": 6, "min_samples_leaf": 15, "max_features": 0.08, "subsample": 0.7, "random_state": 0}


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
    def row_candidates(self) -> list[list[float]]:
        return heads.row_candidates(self.sample)

    @cached_property
    def column_features(self) -> list[float]:
        return heads.column_features(self.sample, self.head_rows)

    @cached_property
    def is_layout_by_rule(self) -> bool:
        return judge_by_markup(self.sample) == 0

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
    for at, (html, truth) in enumerate(chain(examples(count), lookalikes(count // 2), kinds(count * 5 // 8))):
        yield Case(
            "made-up", str(at), truth, sample_of(table_nodes(parse(html.encode(), encoding="utf-8"))[0])
        )


def varied(cases: Sequence[Case]) -> dict[Case, list[Case]]:
    """The variants of the first few tables of each site."""
    random, seen, found = Random(0), Counter[tuple[str, bool, bool]](), {}
    for case in cases:
        alike = case.site, case.truth["meaningful"], "head_rows" in case.truth
        if not case.is_layout_by_rule and seen[alike] < SITE_VARIED:
            seen[alike] += 1
            found[case] = [
                Case(kind, case.site, case.truth, sample)
                for kind, sample in variants(case.sample, case.truth, random)
            ]
    return found


def training_sets(cases: Sequence[Case]) -> dict[str, tuple[Any, Any, Any]]:
    """For each model, its features, answers and weights."""
    found = defaultdict(list)
    judged = [case for case in cases if "meaningful" in case.truth and not case.is_layout_by_rule]
    alike = Counter((case.origin, case.site, case.truth["meaningful"]) for case in judged)
    for case in judged:
        part = min(1, SITE_WEIGHT / alike[case.origin, case.site, case.truth["meaningful"]])
        weight = part * WEIGHTS.get(case.origin, LESSER_WEIGHT)
        found["verdict"].append((case.features, case.truth["meaningful"], weight))
    for case in cases:
        if "head_rows" in case.truth and is_grid(case.sample) and case.head_rows < len(case.sample.rows):
            weight = WEIGHTS.get(case.origin, LESSER_WEIGHT)
            for size, candidate in enumerate(case.row_candidates):
                found["head_rows"].append((candidate, size == case.head_rows, weight))
            if "head_cols" in case.truth:
                found["head_columns"].append((case.column_features, case.truth["head_cols"] > 0, weight))
    return {name: tuple(map(np.array, zip(*rows, strict=True))) for name, rows in found.items()}


def fit(name: str, rows: Any, answers: Any, weights: Any) -> GradientBoostingClassifier:
    return GradientBoostingClassifier(n_estimators=TREES[name], **BOOSTING).fit(rows, answers, weights)


def with_variants(cases: list[Case], variants_of: dict[Case, list[Case]]) -> list[Case]:
    return cases + [variant for case in cases for variant in variants_of.get(case, ())]


def cross_validate(
    cases: list[Case], variants_of: dict[Case, list[Case]], extra: list[Case], splitter: Any
) -> dict[str, float]:
    """The figures, each table being judged by models that have not seen its fold."""
    said = {}
    sites = [case.site for case in cases] if isinstance(splitter, GroupKFold) else None
    for train, test in splitter.split(cases, groups=sites):
        sets = training_sets(with_variants([cases[at] for at in train], variants_of) + extra)
        models = Models(
            **{
                name: Forest(export(fit(name, *sets[name]), _columns(name, sets[name][0]))).predict
                for name in TREES
            },
            head_columns=Kernel(fit_kernel(*sets["head_columns"])).predict,
        )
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


def _columns(name: str, rows: Any) -> list[str]:
    return [f"{name}_{at}" for at in range(rows.shape[1])]


def main() -> None:
    cases, extra = list(corpus()), list(made_up())
    variants_of = varied(cases)
    sets = training_sets(with_variants(cases, variants_of) + extra)
    for name in TREES:
        rows = sets[name][0]
        ship(fit(name, *sets[name]), _columns(name, rows), rows, MODELS / f"{name}.json")
    kernel = json.dumps(fit_kernel(*sets["head_columns"]), separators=(",", ":"))
    (MODELS / "head_columns.json").write_text(kernel + "\n", encoding="utf-8")
    for name, splitter in (("by site", GroupKFold), ("random folds", KFold)):
        runs = [
            cross_validate(cases, variants_of, extra, splitter(FOLDS, shuffle=True, random_state=n))
            for n in SEEDS
        ]
        means = (f"{figure}={np.mean([run[figure] for run in runs]):.3f}" for figure in runs[0])
        print(f"{name}:", *means, flush=True)


if __name__ == "__main__":
    main()
