"""The equations of Lee and Lee, "Keyword Extraction based on Style"."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from xqmid.page.style import Style

#: The properties of which more means more important.
_ORDERED = ("font_size", "font_weight")
#: By the letter of equation 3, a word in small print would count against itself.
_LEAST_OCCURRENCE = 0.25

#: For each field of `Style`, the weight of each of its values.
StyleWeights = dict[str, dict[Any, float]]


def style_weights(words: Mapping[Style, float]) -> StyleWeights:
    """Equations 1 and 2, given how many words have each style.

    Size and weight score by their value. The others score by their share of the words, with the sign
    that the paper's aim needs and its equation 2 lacks: the rarer, the higher.
    """
    weights = {}
    for place, name in enumerate(Style._fields):
        counts: dict[Any, float] = defaultdict(float)
        for style, count in words.items():
            counts[style[place]] += count
        total = sum(counts.values())
        values = list(counts) if name in _ORDERED else [-count / total for count in counts.values()]
        standard = _standard_score(values, list(counts.values()))
        weights[name] = dict(zip(counts, map(standard, values), strict=True))
    return weights


def occurrence_weight(style: Style, weights: StyleWeights) -> float:
    """Equation 3: one occurrence's weight. Their sum is the word's weighted frequency, equation 4."""
    lift = sum(weights[name][value] for name, value in zip(Style._fields, style, strict=True))
    return max(1 + lift, _LEAST_OCCURRENCE)


def fit_normaliser(values: Sequence[float]) -> Callable[[float], float]:
    """Equation 5: gives where a value stands, from 0 to 1, in a normal distribution fitted to `values`."""
    standard = _standard_score(values, [1] * len(values))
    return lambda value: math.erfc(-standard(value) / math.sqrt(2)) / 2


def site_weight(pages: int, pages_with_it: int) -> float:
    """Equation 6: a keyword's inverse page frequency."""
    return pages / pages_with_it


def domain_weight(site_weights: Iterable[float], sites: int) -> float:
    """Equation 7, given a keyword's weight on each site that has it."""
    return sum(site_weights) / sites


def _standard_score(values: Sequence[float], counts: Sequence[float]) -> Callable[[float], float]:
    """Gives how many standard deviations a value lies above the mean; 0 if the values are all the same."""
    if not values or math.isclose(min(values), max(values), abs_tol=1e-12):
        return lambda value: 0.0
    total = sum(counts)
    mean = sum(value * count for value, count in zip(values, counts, strict=True)) / total
    variance = sum((value - mean) ** 2 * count for value, count in zip(values, counts, strict=True)) / total
    return lambda value: (value - mean) / math.sqrt(variance)
