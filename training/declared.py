"""Fits the model that chooses a declared field's column, and cross-validates it by site.

python -m training.declared

Each labelled list is asked for its own fields, for some of them under synonyms, and for fields that it lacks.
The role model that describes a page's columns is fitted without that page's site, as it is for a new one.
"""

import gc
import json
import random
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from training import fields as field_training
from training import list_examples, roles
from training.export import export, ship
from training.labelled import CORPUS, labelled
from training.list_examples import ListExample
from xqmid.declaration import Declared
from xqmid.learning import column_choice
from xqmid.learning.column_choice import (
    FEATURES,
    Described,
    assign,
    describe_columns,
    describe_pairs,
    find_meanings,
)
from xqmid.learning.columns import Column, list_columns
from xqmid.meaning.names import name_fields
from xqmid.mine.fields import fields_of
from xqmid.mine.regions import Region
from xqmid.pattern import Pattern
from xqmid.roles import role_model
from xqmid.roles.vocabulary import CLUTTER
from xqmid.roles.vocabulary import roles as vocabulary

FOLDS = field_training.FOLDS
#: A column is right if its F1 for the field is this high, and this close to the best column's.
GOOD, CLOSE = 0.7, 0.05
_TYPES = {"number": "decimal", "money": "money", "date": "date", "text": "text"}


@dataclass
class Asked:
    """One declaration for one page."""

    fold: int
    fields: list[Declared]
    columns: list[Column]
    rows: Any
    #: For each field and column, in how many records the column has the field's value.
    hits: Any
    #: In how many records each field is; none for one that the page lacks.
    wanted: Any
    is_plain: bool

    @property
    def given(self) -> Any:
        return np.array([sum(map(bool, each.field.evidence.values)) for each in self.columns])

    def targets(self) -> tuple[Any, Any]:
        """Whether each pair is right, and whether that is clear."""
        agreement = 2 * self.hits / (self.given + self.wanted[:, None])
        right = agreement >= np.maximum(agreement.max(axis=1, keepdims=True) - CLOSE, GOOD)
        return right.ravel(), (right | (agreement < 0.9)).ravel()


def list_types() -> dict[str, dict[str, str]]:
    """The labelled type of each field that has one, by page."""
    types = {
        file.parent.name: json.loads(file.read_bytes())["types"]
        for file in CORPUS.glob("recent/*/truth.json")
    }
    for each in labelled(blind=False, kind="list"):
        types[each.id] = {field["name"]: field["type"] for field in each.fields if "type" in field}
    return types


@dataclass
class Offered:
    """One page's columns, beside its labels."""

    id: str
    fold: int
    columns: list[Described]
    truth: list[dict[str, set[str]]]
    roles: dict[str, str]
    types: dict[str, str]


def offer(example: ListExample, types: dict[str, str], fold: int) -> Offered:
    records = example.records[:40]
    region = Region([example.page], [records])
    region.records = [records]
    columns = list_columns(Pattern("", name_fields(fields_of(records))), region)
    described = describe_columns([each for each in columns if each.field.read == "text"])
    return Offered(example.id, fold, described, example.wanted[:40], example.roles, types)


def ask(page: Offered, usual: list[str]) -> Iterator[Asked]:
    """The page, asked for all its fields under its labels' names, and for some of them under others."""
    rng, fold = random.Random(page.id), list_examples.scorer().fold
    columns = [each.column for each in page.columns]
    values = [[fold("".join(row)) for row in each.field.evidence.values] for each in columns]
    wanted = Counter(name for row in page.truth for name in row)
    hits = {
        name: [
            sum(text in row.get(name, ()) for text, row in zip(each, page.truth, strict=True))
            for each in values
        ]
        for name in sorted(wanted)
    }
    shown = {role for name in hits for role in (page.roles[name], *find_meanings(name))}
    shown |= {"price"} if "money" in page.types.values() else set()
    for is_plain in (True, False, False):
        own = [*hits] if is_plain else rng.sample([*hits], rng.randint(min(2, len(hits)), len(hits)))
        lacking = [role for role in dict.fromkeys(rng.sample(usual, 12)) if role not in shown][: 3 - is_plain]
        spelt = [name if is_plain else _find_synonym(name, page.roles[name], shown, rng) for name in own]
        kinds = [page.types.get(name, "text") for name in own] + [vocabulary()[role].kind for role in lacking]
        fields = [Declared(name, _TYPES[kind]) for name, kind in zip([*spelt, *lacking], kinds, strict=True)]
        rows = describe_pairs(fields, page.columns).reshape(-1, len(FEATURES))
        found = np.array([hits[name] for name in own] + [[0] * len(columns)] * len(lacking))
        counts = np.array([wanted[name] for name in own] + [0] * len(lacking))
        yield Asked(page.fold, fields, columns, rows, found, counts, is_plain)


def _find_synonym(name: str, role: str, shown: set[str], rng: random.Random) -> str:
    words = vocabulary()[role].names[1:5] if role else ()
    clear = [word for word in words if shown & find_meanings(word).keys() == {role}]
    return rng.choice(clear) if clear and rng.random() < 0.6 else name


def fit_role_models(examples: list[ListExample]) -> list[role_model.RoleModel]:
    """For each fold, a role model that saw none of its sites."""
    judged = (field_training.judge(each) for each in examples)
    known = [
        field_training.role_example(each) for each in judged if each.hits.any() and each.candidates.score()
    ]
    known = [form for each in known if each.fields for form in (each, each.disguised())]
    pairs, models = roles.describe_all(known), []
    for fold in range(FOLDS):
        seen = [at for at, each in enumerate(known) if each.fold != fold]
        trees = roles._fit_trees([known[at] for at in seen], [pairs[at] for at in seen])
        linear = roles.fit_linear([known[at] for at in seen])
        models.append(
            role_model.RoleModel({"linear": linear, "trees": export(trees, role_model.PAIR_FEATURES)})
        )
    return models


def gather() -> list[Offered]:
    examples, types, pages = list(list_examples.examples()), list_types(), []
    for fold, model in enumerate(fit_role_models(examples)):
        with patch.object(role_model, "shipped", return_value=model):
            for each in examples:
                if each.is_complete and zlib.crc32(each.site.encode()) % FOLDS == fold:
                    pages.append(offer(each, types[each.id], fold))
    return [each for each in pages if each.columns]


def ask_all(pages: list[Offered]) -> list[Asked]:
    usual = [role for each in pages for role in each.roles.values() if role not in ("", "title", CLUTTER)]
    # A number or an amount that a page lacks is the most easily mistaken for one that it has.
    usual += [name for name, role in vocabulary().items() if role.kind != "text"] * 10
    usual += ["price", "old-price", "rating", "phone"] * 80
    return [asked for each in pages for asked in ask(each, usual)]


def fit(asked: list[Asked]) -> HistGradientBoostingClassifier:
    right, clear = (np.concatenate(each) for each in zip(*(each.targets() for each in asked), strict=True))
    rows = np.vstack([each.rows for each in asked])
    # Most pairs are plainly wrong, and a part of those teaches as much as all of them.
    is_dull = ~right & (rows[:, : FEATURES.index("sound_role")].max(axis=1) < 0.02)
    kept = clear & (~is_dull | (np.random.default_rng(0).random(len(rows)) < 0.2))
    rising = (
        "role",
        "role_alone",
        "words",
        "vocabulary",
        "sound_role",
        "sound_words",
        "soundness",
        "fits",
        "has_role",
        "has_name",
        "in_label",
        "in_class",
    )
    model = HistGradientBoostingClassifier(
        max_iter=200,
        learning_rate=0.05,
        max_leaf_nodes=16,
        max_depth=6,
        max_features=0.3,
        max_bins=48,
        min_samples_leaf=25,
        l2_regularization=5,
        monotonic_cst=[int(name.partition("_over_")[0] in rising) for name in FEATURES],
        early_stopping=False,
        random_state=0,
    )
    return model.fit(rows[kept], right[kept], np.where(is_dull, 5, 1)[kept])


def cross_validate(asked: list[Asked]) -> list[Any]:
    """Each declaration's probabilities, by a model that saw none of its site."""
    models = [fit([each for each in asked if each.fold != fold]) for fold in range(FOLDS)]
    return [models[each.fold].predict_proba(each.rows)[:, 1].reshape(each.hits.shape) for each in asked]


def report(asked: list[Asked], probabilities: list[Any]) -> str:
    """The corpus's figures, given the right records."""
    marks: dict[str, list[float]] = {}
    for each, own in zip(asked, probabilities, strict=True):
        matches, counts = assign(each.fields, each.columns, own), Counter[str]()
        form = "" if each.is_plain else "synonyms-"
        for row, field in enumerate(each.fields):
            if not each.wanted[row]:
                marks.setdefault(f"{form}absent", []).append(field.name not in matches)
            elif match := matches.get(field.name):
                at = [column.field.evidence.values for column in each.columns].index(
                    match.field.evidence.values
                )
                counts.update(hits=each.hits[row, at], given=each.given[at])
        marks.setdefault(f"{form}fields", []).append(
            2 * counts["hits"] / (counts["given"] + each.wanted.sum())
        )
        if counts["given"]:
            marks.setdefault(f"{form}precision", []).append(counts["hits"] / counts["given"])
    return " ".join(f"{name}={fmean(values):.3f}" for name, values in sorted(marks.items()))


def main() -> None:
    gc.disable()
    asked = ask_all(gather())
    figures = report(asked, cross_validate(asked))
    print(f"declared by site, on {sum(each.is_plain for each in asked)} pages: {figures}")
    ship(fit(asked), FEATURES, asked[0].rows, column_choice.MODEL)


if __name__ == "__main__":
    main()
