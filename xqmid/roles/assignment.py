"""Giving the fields of one record their roles together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from xqmid.pattern import Field

#: The roles that users query across sites without looking. They need more certainty than the others.
QUERIED = frozenset(("title", "price", "old-price", "sku", "date", "author"))
_LEAST, _LEAST_IF_QUERIED = 0.15, 0.2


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


def with_roles(fields: Sequence[Field], probabilities: Sequence[Mapping[str, float]]) -> list[Field]:
    """The fields of one record, each with the role that `assign` gives it unless it has one."""
    taken = {field.role for field in fields}
    rows = [
        {
            role: p
            for role, p in row.items()
            if role not in taken and (role not in QUERIED or p >= _LEAST_IF_QUERIED)
        }
        if not field.role
        else {}
        for field, row in zip(fields, probabilities, strict=True)
    ]
    return [
        replace(
            field,
            role=field.role or role,
            evidence=replace(
                field.evidence,
                roles=dict(row),
                certainty=row.get(role, field.evidence.certainty),
                headline=field.evidence.headline or role == "title",
            ),
        )
        for field, role, row in zip(fields, assign(rows, _LEAST), probabilities, strict=True)
    ]


def assign_roles(fields: Sequence[Field]) -> tuple[Field, ...]:
    """The fields of a table's or of JSON's records, with roles for those that have no parts."""
    from xqmid.roles.role_model import predict_roles

    leaves = list(_leaves(fields))
    assigned = iter(with_roles(leaves, predict_roles(leaves)))

    def rebuild(siblings: Sequence[Field]) -> tuple[Field, ...]:
        return tuple(
            replace(each, parts=rebuild(each.parts)) if each.parts else next(assigned) for each in siblings
        )

    return rebuild(fields)


def _leaves(fields: Sequence[Field]) -> Iterator[Field]:
    for field in fields:
        yield from _leaves(field.parts) if field.parts else [field]
