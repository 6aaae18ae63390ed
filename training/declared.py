"""Fits the model that chooses a declared field's column, and cross-validates it by site.

Each labelled list is asked for its own fields, for some of them under synonyms, and for fields that it lacks.
"""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from training.export import ship
from training.held_out import FOLDS, HeldOut
from xqmid.declaration import Declared
from xqmid.learning import column_choice
from xqmid.learning.column_choice import assign
from xqmid.learning.column_pairs import (
    FEATURES,
    Described,
    describe_columns,
    describe_pairs,
    find_meanings,
    is_hinted,
)
from xqmid.meaning.names import element_name
from xqmid.roles.vocabulary import CLUTTER, roles

#: A column is right if its F1 for the field is this high, and this close to the best column's.
GOOD, CLOSE = 0.6, 0.05
_TYPES = {"number": "decimal", "money": "money", "date": "date", "text": "text"}
#: What the corpus asks of a page that lacks it.
_DECOYS = {"price": "money", "rating": "number", "phone": "text"}
_RISING = (
    *("claim", "role", "role_alone", "words", "vocabulary", "sound_role", "soundness", "purity", "fits"),
    *("has_role", "has_name", "in_label", "is_label", "in_class", "is_favourite"),
)


@dataclass
class Offered:
    """One page's columns, beside its labels."""

    id: str
    fold: int
    columns: list[Described]
    #: For each column, in how many records it has each true field's value.
    hits: list[Counter[str]]
    truth: dict[str, Any]


@dataclass
class Asked:
    """One declaration for one page."""

    page: Offered
    fields: list[Declared]
    rows: Any
    #: For each field and column, in how many records the column has the field's value.
    hits: Any
    #: In how many records each field is; none for one that the page lacks.
    wanted: Any
    is_plain: bool

    @property
    def given(self) -> Any:
        return np.array([sum(map(bool, each.column.field.evidence.values)) for each in self.page.columns])

    def targets(self) -> Any:
        """Whether each pair is right."""
        agreement = 2 * self.hits / (self.given + self.wanted[:, None])
        return (agreement >= np.maximum(agreement.max(axis=1, keepdims=True) - CLOSE, GOOD)).ravel()


def offer(page: HeldOut) -> Offered:
    columns = [each for each in page.reading.columns if each.field.read == "text"]
    hits = [page.count_hits(each.field) for each in columns]
    return Offered(page.id, page.fold, describe_columns(columns) if columns else [], hits, page.truth)


def ask(page: Offered, usual: list[tuple[str, str]]) -> Iterator[Asked]:
    """The page, asked for all its fields under its labels' names, and for some of them under others."""
    rng, types = random.Random(page.id), page.truth["types"]
    wanted = Counter(name for record in page.truth["records"] for name in record)
    shown = {
        role for name in wanted for each in (name, *page.truth["names"][name]) for role in find_meanings(each)
    }
    shown |= {"price"} if "money" in types.values() else set()
    for is_plain in (True, False, False, False):
        own = [*wanted] if is_plain else rng.sample([*wanted], rng.randint(min(2, len(wanted)), len(wanted)))
        spelt = [name if is_plain else _find_synonym(name, wanted, page, rng) for name in own]
        lacking = [
            (name, kind)
            for name, kind in (_DECOYS if is_plain else dict(rng.sample(usual, 12))).items()
            if name not in wanted and shown.isdisjoint(find_meanings(name))
        ][: 1 if is_plain else 2]
        named = [*zip(spelt, (types.get(name, "text") for name in own), strict=True), *lacking]
        fields = [Declared(name, _TYPES[kind]) for name, kind in named]
        rows = describe_pairs(fields, page.columns).reshape(-1, len(FEATURES))
        own += [""] * len(lacking)
        hits = np.array([[each[name] for each in page.hits] for name in own])
        yield Asked(page, fields, rows, hits, np.array([wanted[name] for name in own]), is_plain)


def _find_synonym(name: str, others: Counter[str], page: Offered, rng: random.Random) -> str:
    """Another name of the field's role, or the page's own word for it, or the name itself."""
    best = max(range(len(page.hits)), key=lambda at: page.hits[at][name])
    label = element_name(page.columns[best].column.field.label)
    if label and 2 * page.hits[best][name] > others[name] and label not in others and rng.random() < 0.6:
        return label
    words = roles()[role].names[1:5] if (role := name.replace("_", "-")) in roles() else ()
    taken = {each for other in others if other != name for each in find_meanings(other)}
    clear = [word for word in words if taken.isdisjoint(find_meanings(word)) and word not in others]
    return rng.choice(clear) if clear and rng.random() < 0.5 else name


def ask_all(pages: list[Offered]) -> list[Asked]:
    usual = [
        (name, each.truth["types"].get(name, "text"))
        for each in pages
        for name in each.truth["names"]
        if name not in ("title", "name")
    ]
    # A number or an amount that a page lacks is the most easily mistaken for one that it has.
    usual += [(name, role.kind) for name, role in roles().items() if name != CLUTTER] * 6
    usual += [*_DECOYS.items(), ("old-price", "money")] * 60
    return [asked for each in pages if each.columns for asked in ask(each, usual)]


def fit(asked: list[Asked]) -> HistGradientBoostingClassifier:
    right, rows = np.concatenate([each.targets() for each in asked]), np.vstack([each.rows for each in asked])
    # Most pairs are plainly wrong, and a part of those teaches as much as all of them.
    is_dull = ~right & (rows[:, FEATURES.index("soundness")] < 0.05)
    kept = is_hinted(rows) & (~is_dull | (np.random.default_rng(0).random(len(rows)) < 0.25))
    model = HistGradientBoostingClassifier(
        max_iter=200,
        learning_rate=0.05,
        max_leaf_nodes=16,
        max_depth=6,
        max_features=0.2,
        max_bins=48,
        min_samples_leaf=40,
        l2_regularization=10,
        monotonic_cst=[int(name.partition("_over_")[0] in _RISING) for name in FEATURES],
        early_stopping=False,
        random_state=0,
    )
    return model.fit(rows[kept], right[kept], np.where(is_dull, 4, 1)[kept])


def cross_validate(asked: list[Asked]) -> list[Any]:
    """Each declaration's probabilities, by a model that saw none of its site."""
    found = {}
    for fold in range(FOLDS):
        unseen = [each for each in asked if each.page.fold == fold]
        rows = np.vstack([each.rows for each in unseen])
        scores, hinted = np.zeros(len(rows)), is_hinted(rows)
        scores[hinted] = fit([each for each in asked if each.page.fold != fold]).predict_proba(rows[hinted])[
            :, 1
        ]
        for each, own in zip(
            unseen, np.split(scores, np.cumsum([len(each.rows) for each in unseen])), strict=False
        ):
            found[id(each)] = own.reshape(each.hits.shape)
    return [found[id(each)] for each in asked]


def report(asked: list[Asked], probabilities: list[Any]) -> str:
    """The corpus's figures, for the labels' names and for synonyms among other fields that a page lacks."""
    marks: dict[str, list[float]] = {}
    for each, own in zip(asked, probabilities, strict=True):
        chosen = assign(own, [column.column.field for column in each.page.columns])
        form = "" if each.is_plain else "varied-"
        marks.setdefault(f"{form}absent", []).extend(
            row not in chosen for row in np.where(each.wanted == 0)[0]
        )
        pairs = [(row, at) for row, at in chosen.items() if each.wanted[row]]
        hits, given = sum(each.hits[pair] for pair in pairs), each.given[[at for _, at in pairs]].sum()
        marks.setdefault(f"{form}fields", []).append(2 * hits / (given + each.wanted.sum()))
        if given:
            marks.setdefault(f"{form}precision", []).append(hits / given)
    return " ".join(f"{name}={fmean(values):.3f}" for name, values in sorted(marks.items()))


def fit_and_report(pages: list[Offered]) -> None:
    asked = ask_all(pages)
    print(f"declared by site, on {len(pages)} pages: {report(asked, cross_validate(asked))}")
    ship(fit(asked), FEATURES, asked[0].rows, column_choice.MODEL)
