from importlib.util import find_spec

import pytest

import xqmid
from xqmid.meaning.keywords import signals
from xqmid.meaning.keywords.main_content import lay_out
from xqmid.meaning.keywords.ranking import read_words


def test_exported_weights_score_as_scikit_learn_does(need, samples, monkeypatch):
    need(find_spec("sklearn"), "scikit-learn")
    from training.keywords import examples, export, fit

    page = xqmid.load(samples / "news" / "index.html")
    rows, right = examples(read_words(page, lay_out(page.body), style=True), ["ferry", "bridgestreet"])
    model = fit([(rows, right)])
    monkeypatch.setattr(signals, "load_weights", lambda: export(model))
    scores = [signals.score(signals.Signals(*row)) + model.intercept_[0] for row in rows]
    assert scores == pytest.approx(model.decision_function(rows), abs=1e-3)
