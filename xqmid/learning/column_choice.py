"""Which column each declared field is, by the model that `training/declared.py` fits."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xqmid.declaration import DATES, QUANTITIES, Declared
from xqmid.forest import Forest
from xqmid.learning.columns import Column, Match, agree, lies_within
from xqmid.page import Page
from xqmid.pattern import Field
from xqmid.roles.field_features import FIGURES, SOURCES, FieldFeatures, describe_fields
from xqmid.roles.role_model import predict_roles
from xqmid.roles.vocabulary import CLUTTER, match_names, roles, split_words
from xqmid.values import Fit, find_unit, fit_type

MODEL = Path(__file__).with_name("column_choice.json")
#: From this probability on a column is taken for the field.
LEAST = 0.25
#: What is left of the probability of a column that cannot be read as the declared type.
_MISFIT = 0.4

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
    *("wants_money", "wants_date", "wants_number", "fits", "is_mined", "is_whole", "holds", "is_held"),
    *("labelled", "in_label", "in_class", "in_around", "in_values"),
    *SOURCES,
    *_OWN,
    *(f"{name}_{side}" for side in ("over_columns", "over_fields") for name in _RELATED),
    *("best_claim", "rival_claim", "is_spare", "open_fields", "spare_columns", "spare_share"),
)
_NONE = [0.0] * len(SOURCES)
_ENDING = re.compile(r"(?<=...)s$|(?<=....)(?:es|ed|ing|en?)$")


@cache
def load_model() -> Forest:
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
    rows = describe_pairs(fields, describe_columns(columns))
    probabilities = load_model().probabilities(rows.reshape(-1, len(FEATURES))).reshape(rows.shape[:2])
    for row, at in np.argwhere(probabilities >= LEAST).tolist():
        if fields[row].type and not fit_declared(fields[row], columns[at].field, pages):
            probabilities[row, at] *= _MISFIT
    matches = assign(fields, columns, probabilities, taken)
    for each in (each for each in fields if each.name in matches):
        matches[each.name] = matches[each.name]._replace(
            field=_widen(each, matches[each.name].field, columns)
        )
    return addresses | matches


def _widen(declared: Declared, field: Field, columns: Sequence[Column]) -> Field:
    """The column with the unit that a number was cut from, or with the further values of a repeated field."""
    for wider in (each.field for each in columns if lies_within(field, each.field)):
        rests = [
            ours[0].removeprefix(own[0]).strip()
            for own, ours in zip(field.evidence.values, wider.evidence.values, strict=False)
            if own and ours
        ]
        is_measured = declared.type in QUANTITIES and not any(map(_has_unit, field.evidence.texts[:3]))
        if (
            is_measured
            and _has_unit(wider.evidence.texts[0])
            and max(map(len, rests)) < 12
            and wider.evidence.texts[0][0].isdigit()
            and len(wider.evidence.texts) >= len(field.evidence.texts)
        ) or (declared.repeated and wider.repeated and not field.repeated and agree(field, wider)):
            return replace(wider, evidence=replace(wider.evidence, reason=field.evidence.reason))
    return field


def _has_unit(text: str) -> bool:
    return bool(find_unit(re.sub(r"^[\d.,\s]+", "", text)))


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
        named = [
            each
            for each in found
            if _share("-".join(own), _join_words([each.name, each.label, *each.evidence.classes]))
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
    if not fit and declared.type in QUANTITIES and not declared.unit and _kind(declared) == "money":
        return fit_type(field, "money", pages)
    return fit


def _kind(declared: Declared) -> str:
    """What the values of the name's likeliest role usually are."""
    meant = find_meanings(declared.name)
    return roles()[max(meant, key=meant.__getitem__)].kind if meant else ""


@lru_cache(maxsize=1024)
def find_meanings(name: str) -> dict[str, float]:
    """The roles that a declared name speaks of. Where the whole name is known, its words do not count."""
    own = "-".join(split_words(name))
    found = {role: weight for role, weight in match_names(name).items() if role != CLUTTER}
    whole = {role: 0.5 if own in found and role != own else 1.0 for role in found if found[role] == 1}
    return whole or found


class Described(NamedTuple):
    """What is known of a column, whatever is asked for."""

    column: Column
    features: FieldFeatures
    #: Its roles' probabilities among the mined fields, and among all the columns.
    likely: Mapping[str, float]
    alone: Mapping[str, float]
    #: Its words in labels, in classes, around it, in its name, and in each of some values.
    words: Sequence[str]
    #: How many mined fields lie within it, and whether it lies within one.
    holds: int
    is_held: bool


def describe_columns(columns: Sequence[Column]) -> list[Described]:
    """The columns, which are of text and of one list."""
    offered = [each.field for each in columns]
    mined = [each.field for each in columns if each.origin in ("field", "part")]
    among = dict(zip(map(id, mined), predict_roles(mined), strict=True))
    described = []
    for column, features, alone in zip(
        columns, describe_fields(offered), predict_roles(offered), strict=True
    ):
        field, evidence = column.field, column.field.evidence
        names = (
            [field.label, evidence.beside, evidence.itemprop],
            [*evidence.classes[:8], *evidence.hints[:8]],
            evidence.around[:6],
            [field.name],
            *([text[:60]] * (len(text) < 60) for text in evidence.texts[:8]),
        )
        others = [each for each in mined if each is not field]
        holds, is_held = (
            sum(lies_within(each, field) for each in others),
            any(lies_within(field, each) for each in others),
        )
        likely = evidence.roles or among.get(id(field), alone)
        described.append(
            Described(column, features, likely, alone, [*map(_join_words, names)], holds, is_held)
        )
    return described


def describe_pairs(fields: Sequence[Declared], columns: Sequence[Described]) -> NDArray[np.float32]:
    """For each declared field and each column, the row of `FEATURES`."""
    rows = np.array([[_describe(declared, each) for each in columns] for declared in fields], np.float32)
    related = rows[:, :, : len(_RELATED)]
    # Where few fields and few columns are left without a partner, they are likelier to be each other's.
    claims = related[:, :, [_RELATED.index("role"), _RELATED.index("words")]].max(axis=2)
    is_spare = (claims.max(axis=0) < 0.3) & (rows[0, :, FEATURES.index("is_mined")] > 0)
    counts = [(claims.max(axis=1) < 0.3).sum(), is_spare.sum(), is_spare.sum() / len(fields)]
    left = np.broadcast_arrays(claims.max(axis=1)[:, None], _best_other(claims, 0), is_spare, *counts)
    margins = (related - _best_other(related, axis) for axis in (1, 0))
    return np.concatenate([rows, *margins, np.stack(left, axis=2)], axis=2, dtype=np.float32)


def _describe(declared: Declared, described: Described) -> list[float]:
    (field, origin), features, likely = described[:3]
    meant, soundness = find_meanings(declared.name), field.evidence.soundness
    role, role_alone = (
        max((weight * each.get(name, 0) for name, weight in meant.items()), default=0)
        for each in (likely, described.alone)
    )
    kin = {other for name in meant if meant[name] > 0.55 for other in _list_kin(name)} - meant.keys()
    matches = [
        [weight * each for each in features.matches.get(name, _NONE)] for name, weight in meant.items()
    ]
    sources = [max(each) for each in zip(_NONE, *matches, strict=True)]
    labelled, classed, around, named, *values = (_share(declared.name, each) for each in described.words)
    worded = max(labelled, classed, around / 2, fmean(values))
    if choices := {"".join(split_words(each)) for each in declared.choices}:
        chosen = fmean("".join(split_words(text)) in choices for text in field.evidence.texts[:50])
        role, worded = max(role, chosen), max(worded, chosen)
    figures = dict(zip(FIGURES, features.figures, strict=True))
    looks = {"money": figures["priced"], "date": figures["dated"], "number": min(figures["numbers"], 1)}
    kind = "date" if declared.type in DATES else "number" if declared.type in QUANTITIES else declared.type
    return [
        *(role, role_alone, sum(likely.get(each, 0) for each in kin), worded, max(sources)),
        *(soundness * role, soundness * max(worded, *sources), soundness),
        meant.get(field.role, 0),
        bool(field.role) and field.role not in meant and field.role not in kin,
        named,
        max((each for name, each in likely.items() if name not in meant and name not in kin), default=0),
        max(features.matches.get(CLUTTER, _NONE)),
        max(meant.values(), default=0),
        looks.get(_kind(declared), -1),
        *(kind == each for each in looks),
        looks.get(kind, 0.5),
        *(origin in ("field", "part"), origin == "whole", described.holds, described.is_held),
        *(bool(field.label), labelled, classed, around, fmean(values)),
        *sources,
        *(figures[name] for name in _OWN),
    ]


@cache
def _list_kin(role: str) -> list[str]:
    return [other for family in map(str.split, _KIN) if role in family for other in family]


def _join_words(names: Iterable[str]) -> str:
    return f" {' '.join(word for name in names for word in split_words(name))} "


def _share(name: str, words: str) -> float:
    """The share of a name's words that are among `words`, in another form or within a compound too."""
    stems = _list_stems(name)
    return sum(stem in words or (stem[0] == " " and f"{stem[:-1]}s " in words) for stem in stems) / max(
        len(stems), 1
    )


@lru_cache(maxsize=1024)
def _list_stems(name: str) -> list[str]:
    """A short Latin one has a space on each side, since it counts only as a word."""
    stems = (_ENDING.sub("", word) for word in split_words(name))
    return [f" {stem} " if len(stem) < 4 and stem.isascii() else stem for stem in stems]


def _best_other(values: NDArray[np.float32], axis: int) -> NDArray[np.float32]:
    """For each entry, the greatest of the others along an axis."""
    ranked = np.sort(np.concatenate([values, np.zeros_like(np.take(values, [0], axis))], axis), axis)
    best, second = np.take(ranked, [-1], axis), np.take(ranked, [-2], axis)
    return np.where(values == best, second, best)
