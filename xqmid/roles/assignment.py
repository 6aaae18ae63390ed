"""Giving the fields of one record their roles together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from xqmid.pattern import Field
from xqmid.roles.vocabulary import match_names, split_words

#: The roles that users query across sites without looking. They need more certainty than the others.
QUERIED = frozenset(("title", "price", "old-price", "sku", "date", "author"))
#: The probability from which a role is given. Nearly every record has a title.
_LEAST = {"": 0.15, **dict.fromkeys(QUERIED, 0.2), "title": 0.12}
#: A column takes a role that its head does not speak of only from this probability.
_DESPITE_HEAD = 0.5
#: A near tie goes to the role that a class of the value's own element spells out.
_SPELT_OUT = 1.3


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
    """The fields of one record, each with its likeliest free role unless it has one."""
    taken = {field.role for field in fields}
    rows = [
        {role: p for role, p in row.items() if role not in taken and p >= _LEAST.get(role, _LEAST[""])}
        if not field.role
        else {}
        for field, row in zip(fields, probabilities, strict=True)
    ]
    # Of two fields that may have a role, the one that more records show is the likelier.
    fills = [fmean(map(bool, field.evidence.values or [()])) for field in fields]
    rows = [
        {role: p * fill * (_SPELT_OUT if _is_spelt_out(role, field) else 1) for role, p in row.items()}
        for field, row, fill in zip(fields, rows, fills, strict=True)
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
        for field, role, row in zip(fields, assign(rows, 0), probabilities, strict=True)
    ]


def _is_spelt_out(role: str, field: Field) -> bool:
    return role.replace("-", "") in ("".join(split_words(name)) for name in field.evidence.classes)


def assign_roles(fields: Sequence[Field]) -> tuple[Field, ...]:
    """The fields of a table's or of JSON's records, with a role for each value.

    A field that its place has named takes none, and one whose only part is such takes the part's.
    """
    from xqmid.roles.role_model import predict_roles

    leaves = list(_leaves(fields))
    rows = [
        {
            role: p
            for role, p in row.items()
            if not leaf.label or p >= _DESPITE_HEAD or role in match_names(leaf.label)
        }
        for leaf, row in zip(leaves, predict_roles(leaves), strict=True)
    ]
    assigned = iter(with_roles(leaves, rows))

    def rebuild(siblings: Sequence[Field]) -> tuple[Field, ...]:
        return tuple(
            next(assigned) if _is_leaf(each) else replace(each, parts=rebuild(each.parts))
            for each in siblings
        )

    return rebuild(fields)


def _leaves(fields: Sequence[Field]) -> Iterator[Field]:
    for field in fields:
        yield from [field] if _is_leaf(field) else _leaves(field.parts)


def _is_leaf(field: Field) -> bool:
    return not field.name and all(part.name and not part.parts for part in field.parts)
