"""Fits the check of whether a rule can be trusted unread, and cross-validates it by site."""

import json
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from training.held_out import FOLDS, HeldOut
from training.list_examples import scorer
from xqmid.learning import trust

_PENALTY = 0.1


class Judged(NamedTuple):
    fold: int
    weaknesses: dict[str, float]
    #: Whether its records and fields are right, and no title, price, date or author is something else.
    is_right: bool


def judge(page: HeldOut) -> Judged:
    found, exact, _ = scorer().compare(scorer().rows_of(page.root), page.truth["records"])
    is_unmistaken = all(scorer().usability(page.root, page.truth)[0]["unmistaken"])
    weaknesses = trust.find_weaknesses(page.reading.pattern, page.reading, ())
    sizes = {name: each.size for name, each in weaknesses.items()}
    return Judged(page.fold, sizes, is_unmistaken and min(found, exact) >= scorer().RIGHT)


def fit(rows: Any, right: Any) -> Any:
    """A logistic regression's bias and weights. No weakness may make a rule likelier to be right."""

    def loss(weights: Any) -> float:
        odds = weights[0] - rows @ weights[1:]
        return _PENALTY * (weights[1:] ** 2).sum() - log_expit(np.where(right, odds, -odds)).sum()

    return minimize(loss, np.ones(rows.shape[1] + 1), bounds=[(0, None)] * (rows.shape[1] + 1)).x


def fit_and_report(known: list[Judged]) -> None:
    rows = np.array([[*each.weaknesses.values()] for each in known])
    right, folds = np.array([each.is_right for each in known]), np.array([each.fold for each in known])
    found = np.zeros(len(known))
    for fold in range(FOLDS):
        weights = fit(rows[folds != fold], right[folds != fold])
        found[folds == fold] = expit(weights[0] - rows[folds == fold] @ weights[1:])
    sure = found >= trust.SURE
    print(
        f"trust by site, on {len(known)} pages: right={right.mean():.3f} sure={sure.mean():.3f} "
        f"trusty={right[sure].mean():.3f} expected={found[sure].mean():.3f} "
        f"doubted-right={right[~sure].mean():.3f}"
    )
    model = dict(zip(("bias", *known[0].weaknesses), fit(rows, right).round(3).tolist(), strict=True))
    trust.MODEL.write_text(json.dumps(model, indent=1) + "\n", encoding="utf-8")
