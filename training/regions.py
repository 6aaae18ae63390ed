"""Fits the model that ranks regions, and prints its site-grouped cross-validation.

python -m training.regions
"""

import argparse
import json
import runpy
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

import xqmid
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
    found = []
    for train, test in splits:
        unseen = {known[at].site for at in test}
        model = fit([known[at] for at in train if known[at].host not in unseen])
        found.append((model, [known[at] for at in test]))
    return found


def cross_validate(known: list[Example], corpus: Path) -> dict[str, float]:
    """The corpus's own figures, with each page learnt by a model that saw none of its site.

    For each altered form, the figure is how often that model puts the right region first.
    """
    score = runpy.run_path(str(corpus.parent / "score.py"))
    found = defaultdict(list)
    for model, held_out in folds(known):
        ranker = ranking.Ranker(model)
        for example in held_out:
            if not example.form:
                with patch.object(ranking, "shipped", return_value=ranker):
                    records, fields = _scored(corpus / "lists" / example.case, score)
                found["pages"].append(records >= score["RIGHT"])
                found["fields"].append(fields)
            elif example.form != "listless":
                scores = [each for each, _ in ranker.judge(example.rows)]
                found[example.form].append(
                    bool(scores) and example.agreement[np.argmax(scores)] >= score["RIGHT"]
                )
    return {name: fmean(values) for name, values in found.items()}


def _scored(case: Path, score: dict[str, Any]) -> tuple[float, float]:
    truth = json.loads((case / "truth.json").read_bytes())
    page = score["load"](case / "page.html", truth)
    try:
        root = xqmid.learn([page]).extract(page).root
    except xqmid.XqmidError:
        return 0, 0
    return score["compare"](score["rows_of"](root), truth["records"])[:2]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpus", type=Path, default=CORPUS)
    parser.add_argument("--floor", type=float, help="write no model, and fail if `pages` is under this")
    options = parser.parse_args()
    if options.floor and not options.corpus.exists():
        print(f"no corpus in {options.corpus}: cross-validation skipped")
        return 0
    known = list(examples(options.corpus))
    figures = cross_validate(known, options.corpus)
    print("by site: " + " ".join(f"{name}={value:.3f}" for name, value in figures.items()))
    if options.floor:
        return figures["pages"] < options.floor
    ranking.MODEL.write_text(json.dumps(fit(known), separators=(",", ":")) + "\n", encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
