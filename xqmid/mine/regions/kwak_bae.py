"""The structure tags and the region score of Kwak and Bae, "An Automatic Schema Generation System" (2008)."""

from collections.abc import Sequence
from math import prod

#: Class 1, which holds a region; the paper's tags, then those of HTML5.
REGION_TAGS = frozenset("table tbody ul ol dl".split() + "main section menu thead tfoot".split())
#: Class 2, which may be a record.
RECORD_TAGS = frozenset(
    "tr colgroup li dt dd div p".split() + "article section figure details blockquote".split()
)
#: Class 3, which may be a field.
FIELD_TAGS = frozenset(
    "td th col li dt dd div p".split()
    + "h1 h2 h3 h4 h5 h6 header footer figcaption summary time address".split()
)


def union(*shares: float) -> float:
    """The paper's combination, A + B - AB, over any number of shares."""
    return 1 - prod(1 - share for share in shares)


def scores(factors: Sequence[tuple[float, float, float]]) -> list[float]:
    """Each region's score from its depth, count and size, each as a share of the sum over all regions."""
    totals = [sum(column) or 1 for column in zip(*factors, strict=True)]
    return [union(*(value / total for value, total in zip(row, totals, strict=True))) for row in factors]
