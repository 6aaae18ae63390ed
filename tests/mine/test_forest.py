"""What ships as data predicts what scikit-learn does."""

import json

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, GradientBoostingClassifier, HistGradientBoostingClassifier

from training import regions
from training.export import expected, export
from training.region_examples import example_of, made_cases
from xqmid.forest import Forest
from xqmid.mine.regions import region_model


@pytest.mark.parametrize(
    "kind",
    [
        ExtraTreesClassifier(20),
        GradientBoostingClassifier(n_estimators=20),
        HistGradientBoostingClassifier(max_iter=20),
    ],
)
def test_exported_trees_equal_scikit_learns(kind):
    rows = np.random.default_rng(0).normal(size=(400, 4)).astype(np.float32)
    model = kind.set_params(random_state=0).fit(rows[:200], rows[:200, 0] * rows[:200, 1] > rows[:200, 2])
    forest = Forest(json.loads(json.dumps(export(model, list("abcd")))))
    assert forest.predict(rows) == pytest.approx(expected(model, rows), abs=1e-6)


def test_training_makes_a_ranker_that_reads_the_shipped_models_features():
    known = list(map(example_of, made_cases(60)))
    model = regions.fit(known[:40])
    assert model["features"] == json.loads(region_model.MODEL.read_bytes())["features"]
    unseen = [example for example in known[40:] if example.form == "made"]
    network = region_model.Network(model)
    firsts = [np.argmax(network.predict([[*row.values()] for row in each.rows])[0]) for each in unseen]
    right = sum(example.agreement[first] > 0.9 for example, first in zip(unseen, firsts, strict=True))
    assert right > len(unseen) / 2
