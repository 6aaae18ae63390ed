"""Which column each declared field is, by the model that `training/declared.py` fits."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from xqmid.declaration import DATES, QUANTITIES, Declared
from xqmid.forest import Forest
from xqmid.learning.columns import Column, Match, agree
from xqmid.page import Page
from xqmid.pattern import Field
from xqmid.roles.field_features import FIGURES, SOURCES, FieldFeatures, describe_fields
from xqmid.roles.role_model import predict_roles
from xqmid.roles.vocabulary import CLUTTER, match_names, roles, split_words
from xqmid.values import Fit, fit_type

MODEL = Path(__file__).with_name("column_choice.json")
#: From this probability on a column is taken for the field.
LEAST = 0.25

#: Roles that people often ask for under each other's names.
_KIN = (
    "description text subtitle features",
    "author company seller publisher source organizer brand director",
    "location address city country venue",
    "category type tags genre",
    "badge status availability promotion condition",
    "date updated deadline end-date last-post-date joined",
    "number code sku model rank",
    "comments replies reviews posts count",
    "votes likes points",
    "price salary member-price price-with-tax monthly-payment",
    "discount saving promotion",
    "shipping delivery",
    "area size plot-area",
)
_PICTURES = frozenset("image img photo picture thumbnail thumb cover logo avatar poster bild foto".split())
_LINKS = frozenset("url link href uri permalink".split())
_OWN = ("fill", "distinct", "length", "digit_share", "numbers", "dated", "priced", "per_record", "is_cut")
_RELATED = ("role", "role_alone", "kin", "words", "vocabulary", "sound_role", "sound_words", "soundness")
FEATURES = (
    *_RELATED,
    *("has_role", "has_other_role", "has_name", "other_role", "clutter", "known_name", "kind_fit"),
    *("wants_money", "wants_number", "wants_date", "fits", "is_mined", "is_whole", "labelled"),
    *("in_label", "in_class", "in_around", "in_values"),
    *SOURCES,
    *_OWN,
    *(f"{name}_{side}" for side in ("over_columns", "over_fields") for name in _RELATED),
)


@cache
def shipped() -> Forest:
    return Forest.load(MODEL)


def match_columns(
    fields: Sequence[Declared], columns: Sequence[Column], pages: Sequence[Page], taken: Iterable[Field] = ()
) -> dict[str, Match]:
    """The column of each declared field that has one. No two have the same values, or those of `taken`."""
    addresses = {each.name: found for each in fields if (found := _match_address(each, columns))}
    fields = [each for each in fields if each.name not in addresses and not _is_address(each)]
    columns = [each for each in columns if each.field.read == "text"]
    if not (fields and columns):
        return addresses
    rows = describe_pairs(fields, columns, pages)
    probabilities = shipped().probabilities(rows.reshape(-1, len(FEATURES))).reshape(rows.shape[:2])
    return addresses | assign(fields, columns, probabilities, taken)


def assign(
    fields: Sequence[Declared],
    columns: Sequence[Column],
    probabilities: NDArray[np.float64],
    taken: Iterable[Field] = (),
) -> dict[str, Match]:
    """Settles the surest pairs of a field and a column first."""
    matches: dict[str, Match] = {}
    taken = list(taken)
    for row, at in sorted(
        np.argwhere(probabilities >= LEAST).tolist(), key=lambda pair: -probabilities[*pair]
    ):
        name, field = fields[row].name, columns[at].field
        if name not in matches and not any(agree(field, each) for each in taken):
            taken.append(field)
            reason = f'it is labelled "{field.label}"' if field.label else "it is most like what is declared"
            field = replace(field, evidence=replace(field.evidence, reason=reason))
            matches[name] = Match(field, float(probabilities[row, at]))
    return matches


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
        named = [each for each in found if _share(own, [each.name, each.label, *each.evidence.classes])]
        found = named or (found if own <= _PICTURES - {"logo", "avatar"} else [])
    return Match(found[0]) if found else None


def fit_declared(declared: Declared, field: Field, pages: Sequence[Page]) -> Fit | None:
    """The declared type as the field's values spell it. An amount of money will do for a number."""
    assert declared.type
    field = replace(field, name=declared.name)
    fit = fit_type(field, declared.type, pages, unit=declared.unit, order=declared.order)
    if not fit and declared.type in QUANTITIES and not declared.unit and _kind(declared) == "money":
        return fit_type(field, "money", pages)
    return fit


def _kind(declared: Declared) -> str:
    """What the values of the name's likeliest role usually are."""
    meant = meanings(declared.name)
    return roles()[max(meant, key=meant.__getitem__)].kind if meant else ""


def meanings(name: str) -> dict[str, float]:
    """The roles that a declared name speaks of. The role of that very name outweighs those that share it."""
    own = "-".join(split_words(name))
    found = {role: weight for role, weight in match_names(name).items() if role != CLUTTER}
    return (
        {role: weight if role == own else weight / 2 for role, weight in found.items()}
        if own in found
        else found
    )


def describe_pairs(
    fields: Sequence[Declared], columns: Sequence[Column], pages: Sequence[Page]
) -> NDArray[np.float32]:
    """For each declared field and each column of text, the row of `FEATURES`."""
    offered = [each.field for each in columns]
    described, alone = describe_fields(offered), predict_roles(offered)
    mined = [each.field for each in columns if each.origin in ("field", "part")]
    among = dict(zip(map(id, mined), predict_roles(mined), strict=True))
    seen = [
        (column, features, column.field.evidence.roles or among.get(id(column.field), own), own)
        for column, features, own in zip(columns, described, alone, strict=True)
    ]
    rows = np.array([[_describe(declared, *each, pages) for each in seen] for declared in fields], np.float32)
    related = rows[:, :, : len(_RELATED)]
    return np.concatenate([rows, *(related - _best_other(related, axis) for axis in (1, 0))], axis=2)


def _describe(
    declared: Declared,
    column: Column,
    features: FieldFeatures,
    likely: Mapping[str, float],
    alone: Mapping[str, float],
    pages: Sequence[Page],
) -> list[float]:
    field, evidence, meant = column.field, column.field.evidence, meanings(declared.name)
    words = set(split_words(declared.name))
    role, role_alone = (
        max((weight * each.get(name, 0) for name, weight in meant.items()), default=0)
        for each in (likely, alone)
    )
    kin = {other for name in meant if meant[name] > 0.55 for other in _list_kin(name)} - meant.keys()
    sources = np.max(
        [
            np.zeros(len(SOURCES)),
            *(
                weight * np.array(features.matches[name])
                for name, weight in meant.items()
                if name in features.matches
            ),
        ],
        axis=0,
    )
    shown = [
        _share(words, [field.label, evidence.beside, evidence.itemprop]),
        _share(words, [*evidence.classes[:8], *evidence.hints[:8]]),
        _share(words, evidence.around[:6]),
        float(np.mean([_share(words, [text]) if len(text) < 60 else 0 for text in evidence.texts[:8]])),
    ]
    worded = max(shown[0], shown[1], shown[2] / 2, shown[3])
    if declared.choices:
        choices = {each.casefold() for each in declared.choices}
        role = worded = float(np.mean([text.casefold() in choices for text in evidence.texts]))
    figures = dict(zip(FIGURES, features.figures, strict=True))
    kind = _kind(declared)
    is_typed = declared.type not in ("", "text", "uri")
    has_digits = figures["digit_share"] > 0 or role > 0.1
    sample = replace(field, evidence=replace(evidence, values=tuple(filter(None, evidence.values))[:12]))
    return [
        *(role, role_alone, sum(likely.get(each, 0) for each in kin), worded, sources.max()),
        *(evidence.soundness * role, evidence.soundness * max(worded, sources.max()), evidence.soundness),
        meant.get(field.role, 0),
        bool(field.role) and field.role not in meant and field.role not in kin,
        _share(words, [field.name]),
        max((each for name, each in likely.items() if name not in meant and name not in kin), default=0),
        max(features.matches.get(CLUTTER, [0])),
        max(meant.values(), default=0),
        {"money": figures["priced"], "date": figures["dated"], "number": min(figures["numbers"], 1)}.get(
            kind, -1
        ),
        declared.type == "money",
        declared.type in QUANTITIES,
        declared.type in DATES,
        bool(has_digits and fit_declared(declared, sample, pages)) if is_typed else 0.5,
        column.origin in ("field", "part"),
        column.origin == "whole",
        bool(field.label),
        *shown,
        *sources,
        *(figures[name] for name in _OWN),
    ]


@cache
def _list_kin(role: str) -> list[str]:
    return [other for family in map(str.split, _KIN) if role in family for other in family]


def _share(words: set[str], names: Iterable[str]) -> float:
    """The share of the words that the names have, in another form or within a compound too."""
    own = " ".join(word for name in names for word in split_words(name))
    stems = [re.sub(r"(?<=...)(?:e?s|ed|ing|en?)$", "", word) for word in words]
    return sum(
        stem in own if len(stem) > 3 or not stem.isascii() else f" {stem} " in f" {own} ".replace("s ", " ")
        for stem in stems
    ) / max(len(stems), 1)


def _best_other(values: NDArray[np.float32], axis: int) -> NDArray[np.float32]:
    """For each entry, the greatest of the others along an axis."""
    ranked = np.sort(np.concatenate([values, np.zeros_like(np.take(values, [0], axis))], axis), axis)
    best, second = np.take(ranked, [-1], axis), np.take(ranked, [-2], axis)
    return np.where(values == best, second, best)
