"""Finds two fields that have exchanged their values in single records, which whole columns do not show."""

from collections.abc import Iterator, Mapping
from itertools import islice

from xqmid.rule.drift.observation import Column
from xqmid.rule.drift.similarity import judge_values
from xqmid.rule.drift.sketch import Sketch, sketch

#: So many of a field's odd values are looked into.
_MOST = 8
#: By so much, in log odds, each of the two values must be more like the other field.
_MARGIN = 1.0


def find_exchanges(
    learnt: Mapping[str, Sketch], columns: Mapping[str, Column]
) -> Iterator[tuple[str, str, str]]:
    """Each field, a second one that holds its value in some record, and that value."""
    for path, ours in learnt.items():
        for at, odd in islice(_find_odd(ours, columns[path]), _MOST):
            for other, theirs in learnt.items():
                for text in columns[other].rows.get(at, ())[:1]:
                    is_ours = ours.admits(text) if at in columns[path].nils else ours.knows(text)
                    is_astray = is_ours and not theirs.knows(text) and _suits(text, ours, theirs)
                    if is_astray and _suits(odd, theirs, ours):
                        yield path, other, text


def _find_odd(values: Sketch, column: Column) -> Iterator[tuple[int, str]]:
    """The values that miss the field's type, or are new to a field of few different ones, by record."""
    yield from column.nils.items()
    if values.repetition >= 0.5:
        pairs = zip(column.positions, column.texts, strict=True)
        yield from ((at, text) for at, text in pairs if not values.knows(text))


def _suits(text: str, values: Sketch, rather_than: Sketch) -> bool:
    value = sketch([text])
    return judge_values(values, value) > judge_values(rather_than, value) + _MARGIN
