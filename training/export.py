"""Fitted scikit-learn tree ensembles as the plain data that `xqmid.forest.Forest` reads."""

import json
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier

from xqmid.forest import VERSION, Forest


def export(model: Any, features: Sequence[str]) -> dict[str, Any]:
    """Takes a forest, extra trees or gradient boosting, with one output or two classes.

    The exported model gives what `expected` does. Fit histogram boosting on single-precision rows.
    """
    boosted = hasattr(model, "learning_rate")
    if isinstance(model, HistGradientBoostingClassifier):
        trees, scale = [_as_tree(each.nodes) for (each,) in model._predictors], 1
    else:
        trees = [each.tree_ for each in (model.estimators_[:, 0] if boosted else model.estimators_)]
        scale = model.learning_rate if boosted else 1 / len(trees)
    data: dict[str, Any] = {"version": VERSION, "features": list(features), "bias": 0.0}
    data["depth"] = max(tree.max_depth for tree in trees)
    data |= {key: [] for key in ("roots", "feature", "number", "left", "right")}
    for tree in trees:
        start = len(data["feature"])
        leaf, own = tree.children_left < 0, np.arange(tree.node_count)
        data["roots"].append(start)
        data["feature"] += np.where(leaf, 0, tree.feature).tolist()
        data["number"] += np.where(leaf, (tree.value[:, 0, -1] * scale).round(9), tree.threshold).tolist()
        data["left"] += (start + np.where(leaf, own, tree.children_left)).tolist()
        data["right"] += (start + np.where(leaf, own, tree.children_right)).tolist()
    if boosted:
        origin = [[0.0] * len(features)]
        data["bias"] = float(expected(model, origin)[0] - Forest(data).predict(origin)[0])
    return data


def _as_tree(nodes: Any) -> SimpleNamespace:
    """A tree of histogram boosting, with the attributes that scikit-learn's other trees have."""
    return SimpleNamespace(
        max_depth=int(nodes["depth"].max()),
        node_count=len(nodes),
        children_left=np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)),
        children_right=nodes["right"].astype(int),
        feature=nodes["feature_idx"],
        threshold=nodes["num_threshold"],
        value=nodes["value"][:, None, None],
    )


def expected(model: Any, rows: Any) -> Any:
    """scikit-learn's own answer: a forest's probability, boosting's log odds, or a regressor's value."""
    if isinstance(model, GradientBoostingClassifier | HistGradientBoostingClassifier):
        return model.decision_function(rows)
    return model.predict_proba(rows)[:, 1] if is_classifier(model) else model.predict(rows)


def checked(model: Any, features: Sequence[str], rows: Any) -> dict[str, Any]:
    """The exported model, once it is shown to agree with scikit-learn on `rows`."""
    data = export(model, features)
    np.testing.assert_allclose(Forest(data).predict(rows), expected(model, rows), atol=1e-6)
    return data


def ship(model: Any, features: Sequence[str], rows: Any, path: Path) -> None:
    """Writes the checked model to `path`."""
    path.write_text(
        json.dumps(checked(model, features, rows), separators=(",", ":")) + "\n", encoding="utf-8"
    )
