"""From the odds of single pairs to the chance of each pair, when a record has one partner at most."""

import numpy as np

from xqmid.meaning.matching.vectors import Floats, Indices

ROUNDS = 8
#: Beyond this, sums of odds would lose the smaller terms.
SUREST = 32.0


def propagate_odds(i: Indices, j: Indices, log_odds: Floats) -> Floats:
    """Belief propagation: a pair's odds are shared with its rivals, in so far as they are still free.

    Two equally good partners get under a half each, so neither is taken.
    """
    odds = np.exp(np.minimum(log_odds, SUREST))
    from_right = odds
    for _ in range(ROUNDS):
        from_left = odds / _rivals(i, from_right)
        from_right = odds / _rivals(j, from_left)
    return from_right / (_rivals(i, from_right) + from_right)


def _rivals(records: Indices, claims: Floats) -> Floats:
    """For each pair, the other claims on its record, counting 1 for staying single."""
    return 1 + np.maximum(np.bincount(records, claims)[records] - claims, 0)
