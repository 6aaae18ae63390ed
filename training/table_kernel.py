"""Fits a support vector machine, as the plain data that `xqmid.mine.tables.svm.Kernel` reads."""

from typing import Any

import numpy as np
from sklearn.svm import SVC

from xqmid.mine.tables.svm import VERSION, Kernel, log_scale, standardize

#: A feature's standard deviation is about so many units.
_STEPS = 4
#: Added to each standard deviation, so that a rare trait does not outweigh all others.
_LEAST_SPREAD = 0.1


def fit_kernel(rows: Any, answers: Any, weights: Any) -> dict[str, Any]:
    """The model's data, once it is shown to agree with scikit-learn on `rows`."""
    centre = log_scale(rows).mean(axis=0).round(6)
    unit = ((log_scale(rows).std(axis=0) + _LEAST_SPREAD) / _STEPS).round(6)
    points = standardize(rows, centre, unit)
    gamma = float(1 / (points.shape[1] * points.var()))
    model = SVC(C=2, gamma=gamma).fit(points, answers, weights)
    data = {
        "version": VERSION,
        "bias": float(model.intercept_[0]),
        "gamma": gamma,
        "centre": centre.tolist(),
        "unit": unit.tolist(),
        "vectors": model.support_vectors_.astype(int).tolist(),
        "weights": model.dual_coef_[0].round(9).tolist(),
    }
    np.testing.assert_allclose(Kernel(data).predict(rows), model.decision_function(points), atol=1e-6)
    return data
