"""Learns from the two sides themselves, without labels, how alike the records of one thing are.

A record has one partner at most, so the runners-up show how alike different things get. A logistic model
is fitted to tell the likely pairs from those and from random pairs, the chances are worked out anew, and
so on in turn. Sides that overlap little thus ask for more likeness than sides that overlap much.
"""

import numpy as np

from xqmid.meaning.matching.features import features
from xqmid.meaning.matching.judging import CONTRADICTION, NEVER, Verdicts
from xqmid.meaning.matching.odds import chances
from xqmid.meaning.matching.sides import Sides
from xqmid.meaning.matching.vectors import Floats, Indices

ROUNDS = 25
#: These stand for all the pairs that are no candidates.
RANDOM_PAIRS = 20_000
#: How firmly each weight is drawn to its starting value: the precision of a normal prior.
STIFFNESS = 0.1
#: The log-odds of a pair with nothing in common, at the start. It is free to move.
START = -10.0
#: Newton steps in each round, and the most that one of them may change a weight.
STEPS, LONGEST_STEP = 3, 2.0


def fitted_odds(sides: Sides, i: Indices, j: Indices, verdicts: Verdicts) -> Floats:
    """The log-odds of each candidate pair. They never fall below what the fixed rules gave."""
    lefts, rights, count = sides.lefts, len(sides.right), len(i)
    drawn = np.setdiff1d(np.random.default_rng(0).integers(lefts * rights, size=RANDOM_PAIRS), i * rights + j)
    measures, starts = zip(
        *features(sides, np.append(i, drawn // rights), np.append(j, drawn % rights)), strict=True
    )
    table = np.column_stack([np.ones(count + len(drawn)), *measures])
    stands_for = np.append(
        ~verdicts.barred, np.full(len(drawn), (lefts * rights - count) / max(len(drawn), 1))
    )
    weights = prior = np.array([START, *starts])

    def log_odds(bonus: float) -> Floats:
        learnt = table[:count] @ weights + bonus + CONTRADICTION * verdicts.contradicted
        return np.where(verdicts.barred, NEVER, np.logaddexp(learnt, verdicts.log_odds))

    bonus = 0.0
    for _ in range(ROUNDS):
        likely = chances(i, j, log_odds(bonus))
        # The more records are taken, the fewer are left for a single one to be mistaken for.
        bonus = np.log(lefts * rights / ((lefts - likely.sum() + 1) * (rights - likely.sum() + 1)))
        labels = np.append(likely, np.zeros(len(drawn)))
        for _ in range(STEPS):
            weights = _newton_step(table, labels, stands_for, weights, prior)
    return log_odds(bonus)


def _newton_step(table: Floats, labels: Floats, stands_for: Floats, weights: Floats, prior: Floats) -> Floats:
    """Improves the weights, none of which but the first may be negative."""
    stiffness = np.append(STIFFNESS / 100, np.full(len(weights) - 1, STIFFNESS))
    said = (1 + np.tanh(table @ weights / 2)) / 2
    slope = table.T @ (stands_for * (labels - said)) - stiffness * (weights - prior)
    curvature = (table.T * (stands_for * said * (1 - said))) @ table + np.diag(stiffness)
    free = np.append(True, (weights[1:] > 0) | (slope[1:] > 0))
    step = np.zeros(len(weights))
    step[free] = np.linalg.solve(curvature[np.ix_(free, free)], slope[free])
    moved = weights + step / max(1, np.abs(step).max() / LONGEST_STEP)
    return np.append(moved[0], np.maximum(moved[1:], 0))
