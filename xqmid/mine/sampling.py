"""Looking at a part of a long list."""

from typing import TypeVar

T = TypeVar("T")


def spread(items: list[T], most: int) -> list[T]:
    """At most `most` of the items, evenly spaced."""
    if len(items) <= most:
        return items
    return [items[(2 * step + 1) * len(items) // (2 * most)] for step in range(most)]
