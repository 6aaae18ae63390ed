"""Fits the model that ranks regions, and prints its site-grouped cross-validation.

python -m training.regions [CORPUS]
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from training.export import export
from training.region_examples import Example, examples
from xqmid.mine.regions import ranking

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"
FOLDS = 5
# A candidate is wrong below this record F1, and right when it is this close to its page's best.
WRONG, CLOSE = 0.85, 0.02
# How much the linear model counts beside the trees' log odds.
LINEAR_WEIGHT = 3.0


def fit(known: list[Example]) -> dict[str, Any]:
    """The model, as `ranking.Ranker` reads it."""
    known = [example for example in known if example.rows]
    names = list(known[0].rows[0])
    right, wrong = [], []
    for example in known:
        rows = np.array([[row[name] for name in names] for row in example.rows], dtype=float)
        agreement = np.array(example.agreement)
        right.append(rows[agreement >= max(WRONG, agreement.max() - CLOSE)])
        wrong.append(rows[agreement < WRONG])
    return export(_trees(right, wrong), names) | {"weights": _weights(right, wrong)}


def _trees(right: list[Any], wrong: list[Any]) -> GradientBoostingClassifier:
    trees = GradientBoostingClassifier(
        n_estimators=200,
        max_depth=4,
        learning_rate=0.06,
        subsample=0.6,
        max_features=0.12,
        min_samples_leaf=15,
        random_state=0,
    )
    labels = [True] * sum(map(len, right)) + [False] * sum(map(len, wrong))
    return trees.fit(np.vstack([*right, *wrong]), labels)


def _weights(right: list[Any], wrong: list[Any]) -> list[float]:
    """Logistic regression on the differences between a page's right candidate and each wrong one."""
    spread = ranking.compressed(np.vstack(wrong)).std(axis=0) + 1e-9
    pairs = [
        ranking.compressed(good[:1]) - ranking.compressed(bad)
        for good, bad in zip(right, wrong, strict=True)
        if len(good)
    ]
    gaps = np.vstack(pairs) / spread
    signs = np.where(np.arange(len(gaps)) % 2, 1, -1)
    linear = LogisticRegression(C=0.01, fit_intercept=False, max_iter=500).fit(
        gaps * signs[:, None], signs > 0
    )
    return (LINEAR_WEIGHT * linear.coef_[0] / spread).round(6).tolist()


def folds(known: list[Example]) -> list[tuple[dict[str, Any], list[Example]]]:
    """For each fold, a model that saw none of its sites, and its examples."""
    splits = GroupKFold(FOLDS, shuffle=True, random_state=0).split(
        known, groups=[each.site for each in known]
    )
    return [(fit([known[at] for at in train]), [known[at] for at in test]) for train, test in splits]


def main(corpus: Path) -> None:
    known = list(examples(corpus))
    hits = defaultdict(list)
    for model, held_out in folds(known):
        ranker = ranking.Ranker(model)
        for example in held_out:
            scores = [score for score, _ in ranker.judge(example.rows)]
            if example.form != "listless":
                hits[example.form].append(bool(scores) and example.agreement[np.argmax(scores)] >= 0.9)
    for form, found in hits.items():
        print(f"right region, {form or 'as saved'}: {fmean(found):.3f} of {len(found)} pages")
    ranking.MODEL.write_text(json.dumps(fit(known), separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else CORPUS)
