"""Giving the fields of one record their roles together."""

from collections.abc import Mapping, Sequence


def assign(probabilities: Sequence[Mapping[str, float]], least: float) -> list[str]:
    """For each field its role, or "" if none that is still free has the probability `least`.

    No two fields share a role. The surest pairs of a field and a role are settled first.
    """
    pairs = sorted(
        (-probability, at, role)
        for at, row in enumerate(probabilities)
        for role, probability in row.items()
        if probability >= least
    )
    assigned = [""] * len(probabilities)
    taken = set()
    for _, at, role in pairs:
        if not assigned[at] and role not in taken:
            assigned[at] = role
            taken.add(role)
    return assigned
