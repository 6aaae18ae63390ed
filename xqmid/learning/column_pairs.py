"""What the model of declared fields sees of each pair of a field and a column."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xqmid.declaration import DATES, QUANTITIES, Declared
from xqmid.learning.columns import Column, lies_within, measure_raggedness
from xqmid.roles.field_features import FIGURES, SOURCES, FieldFeatures, describe_fields
from xqmid.roles.role_model import predict_roles
from xqmid.roles.vocabulary import CLUTTER, match_names, roles, split_words

#: Roles that people often ask for under each other's names.
_KIN = (
    "description text subtitle features signature",
    "author company seller publisher source organizer brand director last-poster cast support",
    "location address city country venue",
    "category type tags genre level",
    "badge status availability promotion condition delivery user-title",
    "date updated deadline end-date last-post-date joined",
    "date year month day weekday time",
    "number code sku model rank",
    "comments replies reviews posts count",
    "votes likes points rating",
    "price salary price-with-tax monthly-payment",
    "discount saving promotion",
    "shipping delivery",
    "area size plot-area",
)
#: The roles that have a feature of their own.
_COMMON = ("title", "text", "description", "date", "time", "author", "price")
_OWN = (
    *("fill", "distinct", "length", "digit_share", "numbers", "dated", "priced", "per_record", "is_cut"),
    *("clock", "heading", "linked", "length_spread"),
)
#: Each of these is also compared with that of the other columns and the other fields.
_RELATED = ("claim", "role", "role_alone", "kin", "words", "vocabulary", "sound_role", "soundness", "purity")
_HINTS = ("role", "role_alone", "kin", "words", "vocabulary", "has_role", "has_name")
FEATURES = (
    *_RELATED,
    *("has_role", "has_other_role", "has_name", "other_role", "clutter", "known_name", "kind_fit"),
    *("wants_money", "wants_date", "wants_number", "fits", "is_mined", "is_whole", "is_ragged"),
    *("labelled", "in_label", "is_label", "in_class", "in_around", "in_values"),
    *SOURCES,
    *_OWN,
    *(f"asks_{role}" for role in _COMMON),
    *(f"{name}_{side}" for side in ("over_columns", "over_fields") for name in _RELATED),
    *(
        "best_claim",
        "rival_claim",
        "is_favourite",
        "own_inside",
        "own_around",
        "rival_inside",
        "rival_around",
    ),
    *("sound_inside", "sound_around", "holds", "fill_over_best", "length_over_best"),
)
_NONE = [0.0] * len(SOURCES)
_ENDING = re.compile(r"(?<=...)s$|(?<=....)(?:es|ed|ing|en?)$")


class Described(NamedTuple):
    """What is known of a column, whatever is asked for."""

    column: Column
    features: FieldFeatures
    #: Its roles' probabilities among the mined fields, and among all the columns.
    likely: Mapping[str, float]
    alone: Mapping[str, float]
    #: Its words in labels, in classes, around it, in its name, and in each of some values.
    words: Sequence[str]
    #: For each column, whether it lies within this one.
    holds: Sequence[bool]
    raggedness: float


def describe_columns(columns: Sequence[Column]) -> list[Described]:
    """The columns, which are of text and of one list."""
    fields = [each.field for each in columns]
    mined = [each.field for each in columns if each.origin in ("field", "part")]
    among = dict(zip(map(id, mined), predict_roles(mined), strict=True))
    features, alone = describe_fields(fields), predict_roles(fields)
    described = []
    for at, field in enumerate(fields):
        evidence, texts = field.evidence, field.evidence.texts[:8]
        names = (
            [field.label, evidence.beside, evidence.itemprop],
            [*evidence.classes[:8], *evidence.hints[:8]],
            evidence.around[:6],
            [field.name],
            *([text] * (len(text) < 60) for text in texts),
        )
        likely, words = evidence.roles or among.get(id(field), alone[at]), [*map(join_words, names)]
        holds = [lies_within(each, field) for each in fields]
        raggedness = measure_raggedness(field)
        described.append(Described(columns[at], features[at], likely, alone[at], words, holds, raggedness))
    return described


def describe_pairs(fields: Sequence[Declared], columns: Sequence[Described]) -> NDArray[np.float32]:
    """For each declared field and each column, the row of `FEATURES`."""
    rows = np.array([[_describe(declared, each) for each in columns] for declared in fields], np.float32)
    related = rows[:, :, : len(_RELATED)]
    margins = (related - _best_other(related, axis) for axis in (1, 0))
    claims, soundness, fill, length = (
        rows[:, :, FEATURES.index(name)] for name in ("claim", "soundness", "fill", "length")
    )
    best, favourites = claims.max(axis=1, keepdims=True), claims.argmax(axis=1)[:, None]
    # A field is a rival for a column only as far as it has no better one.
    rivals = _best_other(claims * (claims / np.maximum(best, 1e-6)) ** 2, 0)
    holds = np.array([each.holds for each in columns])
    holds &= ~holds.T
    # Where another field is part of a line, this one is likelier to be another part than the whole line.
    near = [
        (each[:, None] * side).max(axis=2)
        for each in (claims, rivals, soundness)
        for side in (holds, holds.T)
    ]
    sizes = (each - np.take_along_axis(each, favourites, axis=1) for each in (fill, length))
    inside = holds @ rows[0, :, FEATURES.index("is_mined")]
    more = np.broadcast_arrays(best, rivals, claims / np.maximum(best, 1e-6), *near, inside, *sizes)
    return np.concatenate([rows, *margins, np.stack(more, axis=2)], axis=2, dtype=np.float32)


def is_hinted(rows: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Whether anything speaks for each pair. A column is never taken only because it is left over."""

    def take(*names: str) -> NDArray[np.float32]:
        greatest: NDArray[np.float32] = rows[..., [FEATURES.index(name) for name in names]].max(axis=-1)
        return greatest

    # An amount with a role of its own, such as `old-price`, needs more than a fitting type.
    is_any_amount = take("wants_money") * ((take("known_name") < 1) | (take("asks_price") > 0))
    is_suggested = (take(*_HINTS) > 0.02) | (
        np.maximum(is_any_amount, take("wants_date")) * take("fits") > 0.5
    )
    # A bare number is no amount of money, unless the page says so.
    return is_suggested & (take("fits", "words", "vocabulary") >= 0.3 * take("wants_money"))


def _describe(declared: Declared, described: Described) -> list[float]:
    (field, origin), features, likely = described[:3]
    meant, soundness = find_meanings(declared.name), field.evidence.soundness
    role, role_alone = (
        max((weight * each.get(name, 0) for name, weight in meant.items()), default=0)
        for each in (likely, described.alone)
    )
    kin = _list_kin(declared.name)
    matches = [
        [meant[name] * each for each in features.matches[name]] for name in meant if name in features.matches
    ]
    sources = [*map(max, _NONE, *matches)] if matches else _NONE
    labelled, classed, around, named, *values = (share_words(declared.name, each) for each in described.words)
    worded = max(labelled, classed, around / 2, in_values := sum(values) / len(values))
    if choices := {"".join(split_words(each)) for each in declared.choices}:
        chosen = fmean("".join(split_words(text)) in choices for text in field.evidence.texts[:50])
        role, worded = max(role, chosen), max(worded, chosen)
    figures = dict(zip(FIGURES, features.figures, strict=True))
    looks = {"money": figures["priced"], "date": figures["dated"], "number": min(figures["numbers"], 1)}
    pure = {
        "money": figures["is_money"],
        "date": figures["is_date"],
        "number": figures["is_number"] + figures["is_quantity"] + figures["is_percent"],
    }
    usual = find_kind(declared)
    kind = "date" if declared.type in DATES else "number" if declared.type in QUANTITIES else declared.type
    claim = (role + role_alone + labelled + (worded + max(sources)) / 2) / 4 * (0.2 + soundness) ** 0.5
    return [
        claim * (0.2 + looks.get(kind, 0.8)),
        *(role, role_alone, sum(likely[each] for each in likely if each in kin), worded, max(sources)),
        *(soundness * role, soundness, pure.get(kind, pure.get(usual, 0.5))),
        meant.get(field.role, 0),
        bool(field.role) and field.role not in meant and field.role not in kin,
        named,
        max((each for name, each in likely.items() if name not in meant and name not in kin), default=0),
        max(features.matches.get(CLUTTER, _NONE)),
        max(meant.values(), default=0),
        looks.get(usual, -1),
        *(kind == each for each in looks),
        looks.get(kind, 0.5),
        *(origin in ("field", "part"), origin == "whole", described.raggedness),
        *(
            bool(field.label),
            labelled,
            share_words(field.label, join_words([declared.name])) if labelled else 0,
        ),
        *(classed, around, in_values),
        *sources,
        *(figures[name] for name in _OWN),
        *(meant.get(name, 0) for name in _COMMON),
    ]


def find_kind(declared: Declared) -> str:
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


@lru_cache(maxsize=1024)
def _list_kin(name: str) -> set[str]:
    meant = find_meanings(name)
    families = (each for each in map(str.split, _KIN) if any(meant.get(role, 0) > 0.55 for role in each))
    return {role for family in families for role in family} - meant.keys()


def join_words(names: Iterable[str]) -> str:
    return f" {' '.join(word for name in names for word in split_words(name))} "


def share_words(name: str, words: str) -> float:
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
