"""Fits the models that screen and rank regions, and prints how they do on sites that they have not seen.

python -m training.regions
"""

import argparse
import gc
import json
import sys
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from training.export import export, ship
from training.labelled import CORPUS, labelled
from training.region_examples import (
    Case,
    Example,
    agreement,
    examples,
    made_cases,
    pool_case,
    real_cases,
    screening_rows,
)
from xqmid.mine.regions import find_doubts, main_list, ranking, regions

FOLDS = 4
# A page is right from this record F1 up. A candidate is the best when it is this close to its page's best.
RIGHT, CLOSE = 0.9, 0.02
# How much the linear model counts beside the trees' log odds.
LINEAR_WEIGHT = 2.0


def fit_screening(cases: Iterable[Case]) -> None:
    """Writes the model that picks the groups from which candidates are made."""
    pages = [screening_rows(case) for case in cases]
    rows = np.array([row for own, right in pages if any(right) for row in own], dtype=np.float32)
    labels = [each for _, right in pages if any(right) for each in right]
    model = _boosting(max_iter=50, max_depth=4, learning_rate=0.15, max_features=0.3).fit(rows, labels)
    ship(model, [str(at) for at in range(rows.shape[1])], rows, ranking.SCREENING_MODEL)


def fit(known: list[Example], temperature: float = 1.0) -> dict[str, Any]:
    """The model, as `ranking.Ranker` reads it."""
    known = [example for example in known if example.rows]
    names = list(known[0].rows[0])
    right, wrong = [], []
    for example in known:
        rows = np.array([[row[name] for name in names] for row in example.rows], dtype=np.float32)
        scores = np.array(example.agreement)
        is_best = scores >= max(RIGHT - 0.05, scores.max() - CLOSE)
        right.append(rows[is_best])
        wrong.append(rows[~is_best & (scores < RIGHT)])
    labels = [True] * sum(map(len, right)) + [False] * sum(map(len, wrong))
    trees = _boosting(max_iter=200, max_depth=5, learning_rate=0.07, max_features=0.15)
    trees.fit(np.vstack([*right, *wrong]), labels)
    return export(trees, names) | {"weights": _weights(right, wrong), "temperature": temperature}


def _boosting(**options: float) -> HistGradientBoostingClassifier:
    return HistGradientBoostingClassifier(
        l2_regularization=3, early_stopping=False, max_bins=48, random_state=0, **options
    )


def _weights(right: list[Any], wrong: list[Any]) -> list[float]:
    """Logistic regression on the differences between a page's right candidate and each wrong one."""
    spread = ranking.compress(np.vstack(wrong)).std(axis=0, dtype=float) + 1e-3
    pairs = [
        ranking.compress(good[:1]) - ranking.compress(bad)
        for good, bad in zip(right, wrong, strict=True)
        if len(good)
    ]
    gaps = np.vstack(pairs) / spread
    signs = np.where(np.arange(len(gaps)) % 2, 1, -1)
    linear = LogisticRegression(C=0.01, fit_intercept=False, max_iter=500)
    linear.fit(gaps * signs[:, None], signs > 0)
    return (LINEAR_WEIGHT * linear.coef_[0] / spread).round(6).tolist()


def folds(known: list[Example]) -> list[tuple[dict[str, Any], list[Example]]]:
    """For each fold, a model that saw none of its sites, and its examples."""
    sites = [each.site for each in known]
    found = []
    for train, test in GroupKFold(FOLDS, shuffle=True, random_state=0).split(known, groups=sites):
        unseen = {sites[at] for at in test}
        model = fit([known[at] for at in train if known[at].host not in unseen])
        found.append((model, [known[at] for at in test]))
    return found


def calibrate(fitted: list[tuple[dict[str, Any], list[Example]]], forms: set[str]) -> float:
    """The temperature at which the right candidates of held-out pages of these forms are likeliest."""
    pages = []
    for model, held_out in fitted:
        ranker = ranking.Ranker(model)
        for each in held_out:
            if each.form in forms and max(each.agreement, default=0) >= RIGHT:
                shares = np.array([share for share, _ in ranker.judge(each.rows)])
                pages.append((shares, np.array(each.agreement) >= RIGHT))

    def likelihood(temperature: float) -> float:
        softened = ((shares ** (1 / temperature), right) for shares, right in pages)
        return sum(np.log(shares[right].sum() / shares.sum()) for shares, right in softened)

    return max((step / 10 for step in range(10, 50)), key=likelihood)


def outcome(case: Case) -> tuple[bool, bool]:
    """Whether the records that a rule would read are right, and whether they are doubted."""
    found = regions([SimpleNamespace(body=case.body)])
    best = main_list(found)
    if best is None:
        return False, True
    return agreement(best.records[0], case.records) >= RIGHT, bool(find_doubts(best, found))


def report(name: str, outcomes: list[tuple[bool, bool]]) -> float:
    """Prints the share of right pages, which it returns, and how often right and wrong ones are doubted."""
    share = fmean(right for right, _ in outcomes)
    right, wrong = ([doubted for is_right, doubted in outcomes if is_right == each] for each in (True, False))
    doubts = f"doubted: {sum(right)} of {len(right)} right, {sum(wrong)} of {len(wrong)} wrong"
    print(f"{name}: pages={share:.3f}; {doubts}")
    return share


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--floor", type=float, help="write no model, and fail if `pages` by site is under this"
    )
    options = parser.parse_args()
    if options.floor and not CORPUS.exists():
        print(f"no corpus in {CORPUS}: cross-validation skipped")
        return 0
    # Each collection would walk the trees of all the pages.
    gc.set_threshold(500_000)
    cases = list(real_cases(CORPUS))
    gc.freeze()
    if not options.floor:
        fit_screening([*cases, *made_cases()])
    known = list(examples(cases, CORPUS))
    fitted, forms = folds(known), {case.form for case in cases}
    temperature = calibrate(fitted, forms)
    ceiling = fmean(max(each.agreement, default=0) >= RIGHT for each in known if each.form in forms)
    print(f"ceiling of the candidates: {ceiling:.3f}")
    outcomes = defaultdict(list)
    for model, held_out in fitted:
        sites = {each.site for each in held_out}
        with patch.object(
            ranking, "shipped", return_value=ranking.Ranker(model | {"temperature": temperature})
        ):
            for case in (case for case in cases if case.site in sites):
                outcomes[case.form].append(outcome(case))
    for form, own in outcomes.items():
        report(f"{form} by site", own)
    share = report("all by site", [each for own in outcomes.values() for each in own])
    if options.floor:
        return share < options.floor
    model = fit(known, temperature)
    ranking.MODEL.write_text(json.dumps(model, separators=(",", ":")) + "\n", encoding="utf-8")
    ranking.shipped.cache_clear()
    report("blind", [outcome(pool_case(page)) for page in labelled(blind=True, kind="list")])
    return 0


if __name__ == "__main__":
    sys.exit(main())
