"""Learns from the two sides themselves, without labels, how alike the records of one thing are.

A record has one partner at most, so the runners-up show how alike different things get. A logistic model
is fitted to tell the likely pairs from those and from random pairs, the chances are worked out anew, and
so on in turn. Sides that overlap little thus ask for more likeness than sides that overlap much.
"""

import numpy as np

from xqmid.meaning.matching.blocking import CandidatePairs
from xqmid.meaning.matching.match_rules import CONTRADICTION, NEVER, Verdicts
from xqmid.meaning.matching.odds import propagate_odds
from xqmid.meaning.matching.sides import Sides
from xqmid.meaning.matching.similarities import compute_features
from xqmid.meaning.matching.vectors import Floats, Indices

ROUNDS = 25
#: Log-odds taken off differently worded pairs while learning, the more so the more pairs are spelt alike.
#: Without it, a kind of pair that the records say nothing for or against keeps the chance it started with.
DOUBT = 0.9
#: The rounds end early once they move less than this share of the chances.
SETTLED = 0.0005
#: How many pairs of each kind stand for all the false ones.
SAMPLE = 20_000
#: How firmly each weight is drawn to its starting value: the precision of a normal prior.
STIFFNESS = 0.1
#: The log-odds of a pair with nothing in common, at the start. It is free to move.
START = -9.0
#: Newton steps in each round, and the most that one of them may change a weight.
STEPS, LONGEST_STEP = 3, 2.0


def fit_odds(sides: Sides, candidates: CandidatePairs, verdicts: Verdicts) -> Floats:
    """The log-odds of each candidate, never below what the fixed rules gave."""
    i, j, lefts, rights = candidates.i, candidates.j, len(sides.left), len(sides.right)
    false, stands_for = _false_pairs(candidates, lefts, rights)
    every = np.append(i, false // rights), np.append(j, false % rights)
    measures, starts = zip(*compute_features(sides, *every, candidates.crowding), strict=True)
    table = np.column_stack([np.ones(len(i) + len(false)), *measures])
    stands_for = np.append(~verdicts.barred, stands_for)
    weights = prior = np.array([START, *starts])
    loose = verdicts.log_odds < 0
    likely, bonus = np.zeros(len(i)), 0.0
    for _ in range(ROUNDS):
        learnt = table[: len(i)] @ weights + bonus + CONTRADICTION * verdicts.contradicted
        log_odds = np.where(verdicts.barred, NEVER, np.logaddexp(learnt, verdicts.log_odds))
        doubt = DOUBT * (likely[~loose].sum() / (likely.sum() + 1)) ** 2
        before, likely = likely, propagate_odds(i, j, log_odds - doubt * loose)
        if np.abs(likely - before).sum() < SETTLED * likely.sum():
            break
        # The more records are taken, the fewer are left for a single one to be mistaken for.
        bonus = np.log(lefts * rights / ((lefts - likely.sum() + 1) * (rights - likely.sum() + 1)))
        labels = np.append(likely, np.zeros(len(false)))
        for _ in range(STEPS):
            weights = _newton_step(table, labels, stands_for, weights, prior)
    return np.asarray(log_odds)


def _false_pairs(candidates: CandidatePairs, lefts: int, rights: int) -> tuple[Indices, Floats]:
    """Samples of the beaten pairs and of those never compared, and how many pairs each stands for.

    Pairs are numbered row by row.
    """
    beaten, total = candidates.beaten[0] * rights + candidates.beaten[1], lefts * rights
    compared = np.append(candidates.i * rights + candidates.j, beaten)
    drawn = np.random.default_rng(0).choice(total, min(total, SAMPLE), replace=False)
    drawn = np.setdiff1d(drawn, compared, assume_unique=True)
    kept = beaten[:: len(beaten) // SAMPLE + 1]
    shares = [len(beaten) / max(len(kept), 1), (total - len(compared)) / max(len(drawn), 1)]
    return np.append(kept, drawn), np.repeat(shares, [len(kept), len(drawn)])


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
