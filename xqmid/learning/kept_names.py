"""Learning a source again without changing the names that its queries use."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from xqmid.errors import XqmidError
from xqmid.page import Page
from xqmid.pattern import Field, Pattern
from xqmid.rule import Rule
from xqmid.rule.drift.observation import read_columns

if TYPE_CHECKING:
    from xqmid.meaning.domain import Domain

#: A field is an earlier one if they have this share of their values in common.
_SAME = 0.8


def keep_names(
    pattern: Pattern,
    previous: Rule,
    pages: Sequence[Page],
    domain: "Domain | None",
    rename: Mapping[str, str] | None = None,
    drop: Iterable[str] = (),
) -> Pattern:
    """The pattern, with each field named as the `previous` rule's field that has its values on the pages.

    The names are those before `rename`. A field that the domain or an edit names keeps its own.
    """
    rename = rename or {}
    fixed = {path.rpartition("/")[2] for path in (*rename, *drop)}
    fixed |= {each.name for each in domain.entities} if domain else set()
    before = {new: old.rpartition("/")[2] for old, new in rename.items()}
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for page in pages:
        with suppress(XqmidError):
            for path, column in read_columns(previous.run(page)).items():
                values[path.rpartition("/")[2]].update(column.texts)
    values.pop(previous.pattern.other if previous.pattern else "", None)

    def find_name(field: Field) -> str:
        own = Counter(field.evidence.texts)
        shares = {name: 2 * (own & old).total() / (own.total() + old.total()) for name, old in values.items()}
        best = max(shares, key=lambda name: (shares[name], name == field.name), default="")
        is_kept = shares.get(best, 0) >= _SAME and field.name not in fixed
        return before.get(best, best) if is_kept else field.name

    def name_all(siblings: Sequence[Field]) -> tuple[Field, ...]:
        names = [find_name(each) for each in siblings]
        while clashes := {name for name, count in Counter(names).items() if count > 1}:
            names = [
                each.name if name in clashes else name for each, name in zip(siblings, names, strict=True)
            ]
        return tuple(
            replace(each, name=name, parts=name_all(each.parts))
            for each, name in zip(siblings, names, strict=True)
        )

    return replace(pattern, fields=name_all(pattern.fields))
