"""Which column each declared field is, by the model that `training/declared.py` fits."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from xqmid.declaration import QUANTITIES, Declared
from xqmid.forest import Forest
from xqmid.learning.column_pairs import (
    describe_columns,
    describe_pairs,
    find_kind,
    is_hinted,
    join_words,
    share_words,
)
from xqmid.learning.columns import Column, Match, agree, join_rows, lies_within
from xqmid.page import Page
from xqmid.pattern import Field
from xqmid.roles.vocabulary import find_role, split_words
from xqmid.values import Fit, find_unit, fit_type
from xqmid.values.number_parts import is_cut_short

MODEL = Path(__file__).with_name("column_choice.json")
#: From this probability on a column is taken for the field.
_LEAST = 0.35
#: What is left of the probability of a column that cannot be read as the declared type.
_MISFIT = 0.4

_PICTURES = frozenset("image img photo picture thumbnail thumb cover logo avatar poster bild foto".split())
_LINKS = frozenset("url link href uri permalink".split())


@cache
def load_model() -> Forest:
    return Forest.load(MODEL)


def match_columns(
    fields: Sequence[Declared], columns: Sequence[Column], pages: Sequence[Page], taken: Iterable[Field] = ()
) -> dict[str, Match]:
    """The column of each declared field that has one. No two have the same values, or those of `taken`."""
    matches = {each.name: found for each in fields if (found := _match_address(each, columns))}
    fields = [each for each in fields if each.name not in matches and not _is_address(each)]
    columns = [each for each in columns if each.field.read == "text"]
    if not (fields and columns):
        return matches
    rows = describe_pairs(fields, describe_columns(columns))
    hinted, probabilities = is_hinted(rows), np.zeros(rows.shape[:2])
    probabilities[hinted] = load_model().probabilities(rows[hinted])
    for at, (field, _) in enumerate(columns):
        # Stars that a class draws, as "Three" does, look like no number to the model.
        if field.role == "rating" and "@class" in field.select.rpartition("]")[2]:
            asked = [find_role(each.name) == "rating" for each in fields]
            probabilities[asked, at] = np.maximum(probabilities[asked, at], _LEAST)
    for row, at in np.argwhere(probabilities >= _LEAST).tolist():
        if fields[row].type and not fit_declared(fields[row], columns[at].field, pages):
            probabilities[row, at] *= _MISFIT
    for row, at in assign(probabilities, [each.field for each in columns], taken).items():
        field = _widen(fields[row], columns[at].field, columns, pages)
        reason = f'it is labelled "{field.label}"' if field.label else "it is most like what is declared"
        field = replace(field, evidence=replace(field.evidence, reason=reason))
        matches[fields[row].name] = Match(field, float(probabilities[row, at]))
    return matches


def _widen(declared: Declared, field: Field, columns: Sequence[Column], pages: Sequence[Page]) -> Field:
    """The column with the rest of a value that was cut short, or with a repeated field's further values."""
    if declared.repeated and not field.repeated:
        series = (each.field for each in columns if each.field.repeated)
        field = next((each for each in series if join_rows(each) == join_rows(field)), field)
    for wider in (each.field for each in columns if lies_within(field, each.field)):
        rows = zip(field.evidence.values, wider.evidence.values, strict=False)
        pairs = [(own[0], ours[0]) for own, ours in rows if own and ours]
        rests = [whole.removeprefix(part).strip() for part, whole in pairs]
        is_short = declared.type in (*QUANTITIES, "money") and any(is_cut_short(*each) for each in pairs)
        # A cut may have taken the M of "Members" for a million.
        is_short &= not (wider.cut and {"k", "K", "M"}.intersection(rests))
        if declared.type in QUANTITIES and not any(map(_has_unit, field.evidence.texts[:3])):
            is_short |= any(map(find_unit, rests[:1])) and max(map(len, rests)) < 12
        if declared.type in ("", "text") and find_role(declared.name) in ("description", "text"):
            # The first of several paragraphs.
            is_short = any(rests) and all(
                whole.startswith(part) and part[-1] == whole[-1] in ".。" for part, whole in pairs
            )
        if (
            is_short
            and wider.repeated == field.repeated
            and len(wider.evidence.texts) >= len(field.evidence.texts)
            and (not declared.type or fit_declared(declared, wider, pages))
        ) or (declared.repeated and wider.repeated and not field.repeated and agree(field, wider)):
            return replace(wider, evidence=replace(wider.evidence, reason=field.evidence.reason))
    return field


def _has_unit(text: str) -> bool:
    return bool(find_unit(re.sub(r"^[\d.,\s]+", "", text)))


def assign(
    probabilities: NDArray[np.float64], columns: Sequence[Field], taken: Iterable[Field] = ()
) -> dict[int, int]:
    """The column of each row that gets one. The surest pairs are settled first."""
    chosen: dict[int, int] = {}
    taken = list(taken)
    for row, at in sorted(
        np.argwhere(probabilities >= _LEAST).tolist(), key=lambda pair: -probabilities[*pair]
    ):
        if row not in chosen and not any(agree(columns[at], each) for each in taken):
            taken.append(columns[at])
            chosen[row] = at
    return chosen


def _is_address(declared: Declared) -> bool:
    last = split_words(declared.name)[-1:]
    return declared.type in ("", "text", "uri") and not (_PICTURES | _LINKS).isdisjoint(last)


def _match_address(declared: Declared, columns: Sequence[Column]) -> Match | None:
    """An image or a link: the one with the declared name, or the first image, or the headline's link."""
    if not (_is_address(declared) or declared.type == "uri"):
        return None
    words = {word.removesuffix("s") for word in split_words(declared.name)}
    fields = [each.field for each in columns if each.origin != "other"]
    if words & _PICTURES:
        found = [each for each in fields if each.read == "image"]
    else:
        linked = sorted((each for each in fields if each.linked), key=lambda each: each.role != "title")
        found = [replace(each, read="url", cut="", linked=False, role="") for each in linked]
        others = [each for each in fields if each.read == "url" or each.type.name == "uri"]
        found = [*found, *others] if linked and linked[0].role == "title" else [*others, *found]
    if own := words - _LINKS - {"image", "img", "photo", "picture", "main", "detail", "item", "product"}:
        named = [
            each
            for each in found
            if share_words("-".join(own), join_words([each.name, each.label, *each.evidence.classes]))
        ]
        found = named or (found if own <= _PICTURES - {"logo", "avatar"} else [])
    return Match(found[0]) if found else None


def fit_declared(declared: Declared, field: Field, pages: Sequence[Page]) -> Fit | None:
    """The declared type as the field's values spell it. An amount of money will do for a number."""
    assert declared.type
    field = replace(field, name=declared.name)
    if find_unit(field.evidence.beside):
        field = replace(field, label=f"{field.label} ({field.evidence.beside})")
    fit = fit_type(field, declared.type, pages, unit=declared.unit, order=declared.order)
    if not fit and declared.type in QUANTITIES and not declared.unit and find_kind(declared) == "money":
        return fit_type(field, "money", pages)
    return fit
