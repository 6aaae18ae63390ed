"""Fits the models that choose a list's columns and give them roles, and cross-validates them by site.

python -m training.fields
"""

import gc
import json
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from training import list_examples, roles
from training.export import checked
from training.list_examples import ListExample
from training.made_lists import made_examples
from xqmid.mine.fields import selection
from xqmid.mine.fields.column_evidence import read_column
from xqmid.mine.fields.column_features import FEATURES
from xqmid.mine.fields.columns import Column
from xqmid.mine.fields.cover import choose_columns
from xqmid.mine.fields.overlaps import OVERLAP_FEATURES, RELATIVE_FEATURES
from xqmid.mine.fields.selection import Candidates, sample_records
from xqmid.roles import role_model

FOLDS = 4
#: For each fold, the models that saw none of its sites. What is fitted on top of these models needs them.
FOLD_MODELS = Path(__file__).parents[1] / "build" / "fold_models.json"
#: A column is a true field if its F1 for the field is this high, and this close to the best column's.
GOOD, CLOSE = 0.75, 0.03


@dataclass
class Judged:
    """An example's candidate columns, beside its true fields."""

    example: ListExample
    candidates: Candidates
    names: list[str]
    #: For each column and true field, in how many records the column holds exactly the field's value.
    hits: Any
    #: How many records have each true field.
    wanted: Any
    scores: Any = None

    @property
    def fold(self) -> int:
        return zlib.crc32((self.example.id if self.example.is_made else self.example.site).encode()) % FOLDS

    def agreement(self) -> Any:
        """Each column's F1 for each true field."""
        given = np.array([len(column.records) for column in self.candidates.columns])
        return 2 * self.hits / (given[:, None] + self.wanted)

    def targets(self) -> tuple[Any, Any]:
        """Whether each column is a true field, and its weight: none where that is not known."""
        agreement = self.agreement()
        right = (agreement >= np.maximum(agreement.max(axis=0) - CLOSE, GOOD)).any(axis=1)
        touches = (self.candidates.overlaps.shared[:, right] > 0).any(axis=1)
        known = (right | (agreement.max(axis=1) < 0.9)) & (touches | self.example.is_complete)
        return right, known * np.where(right, 1, min(1, (120 / len(right)) ** 0.5)) * self.example.weight


def judge(example: ListExample) -> Judged:
    fold = cache(list_examples.scorer().fold)
    truth = dict(zip(example.records, example.wanted, strict=True))
    candidates = Candidates(sample_records(example.records), example.records)
    wanted = [truth[record] for record in candidates.text.records]
    names = sorted({name for row in wanted for name in row})
    hits = np.zeros((len(candidates.columns), len(names)))
    for at, column in enumerate(candidates.columns):
        joined: dict[int, str] = defaultdict(str)
        for cell in column.cells:
            joined[cell.record] += fold(cell.text)
        for record, value in joined.items():
            hits[at, [names.index(name) for name, forms in wanted[record].items() if value in forms]] += 1
    return Judged(
        example, candidates, names, hits, np.array([sum(name in row for row in wanted) for name in names])
    )


def _fit(known: list[Judged], rows: list[Any], trees: int) -> HistGradientBoostingClassifier:
    right, weights = (np.concatenate(each) for each in zip(*[each.targets() for each in known], strict=True))
    # Most columns are plainly wrong, and a part of those teaches as much as all of them.
    kept = (weights > 0) & (right | (np.random.default_rng(0).random(len(right)) < 0.5))
    model = HistGradientBoostingClassifier(
        max_iter=trees,
        learning_rate=12 / trees if trees > 100 else 0.06,
        max_leaf_nodes=24,
        max_depth=7,
        max_features=0.2,
        max_bins=48,
        l2_regularization=5,
        early_stopping=False,
        random_state=0,
    )
    return model.fit(np.vstack(rows)[kept], right[kept], np.where(right, weights, 2 * weights)[kept])


def _out_of_fold(known: list[Judged], rows: list[Any], trees: int) -> tuple[list[Any], list[Any]]:
    """Each example's probabilities by a model that saw none of its site, and each fold's model."""
    found: list[Any] = [None] * len(known)
    models = []
    for fold in range(FOLDS):
        seen = [at for at, each in enumerate(known) if each.fold != fold]
        unseen = [at for at, each in enumerate(known) if each.fold == fold]
        model = _fit([known[at] for at in seen], [rows[at] for at in seen], trees)
        models.append(model)
        scores = model.predict_proba(np.vstack([rows[at] for at in unseen]))[:, 1]
        for at, own in zip(
            unseen, np.split(scores, np.cumsum([len(rows[at]) for at in unseen])), strict=False
        ):
            found[at] = own
    return found, models


def fit_columns(known: list[Judged]) -> list[dict[str, Any]]:
    """The model as `ColumnModel` reads it, then each fold's. Columns keep their out-of-fold probability."""
    plain = [each.candidates.features for each in known]
    first, firsts = _out_of_fold(known, plain, 160)
    related = [
        np.hstack([rows, each.candidates.overlaps.relate(scores, rows)])
        for each, rows, scores in zip(known, plain, first, strict=True)
    ]
    second, seconds = _out_of_fold(known, related, 70)
    for each, one, two in zip(known, first, second, strict=True):
        for column, probability in zip(
            each.candidates.columns, selection.blend(one, two).tolist(), strict=True
        ):
            column.probability = probability
    names = [*FEATURES, *OVERLAP_FEATURES]
    return [
        {
            "first": checked(one, names, plain[0]),
            "second": checked(two, [*names, *RELATIVE_FEATURES], related[0]),
        }
        for one, two in zip(
            [_fit(known, plain, 160), *firsts], [_fit(known, related, 70), *seconds], strict=True
        )
    ]


def field_score(each: Judged) -> float:
    """The corpus's field F1 for the columns that are chosen, before any are joined or nested."""
    chosen = [each.candidates.columns.index(column) for column in choose_columns(each.candidates)]
    hits = each.hits[chosen]
    given = np.array([len(each.candidates.columns[at].records) for at in chosen])[hits.argmax(axis=0)]
    return 2 * hits.max(axis=0).sum() / ((given * hits.any(axis=0)).sum() + each.wanted.sum())


def role_example(each: Judged) -> roles.RoleExample:
    """The true fields' columns with their roles, and the others that would be chosen beside them."""
    candidates, agreement = each.candidates, each.agreement()
    likelihood = np.array([column.probability for column in candidates.columns])
    true: dict[Column, str | None] = {}
    for at, name in enumerate(each.names):
        if agreement[:, at].max() >= GOOD:
            true.setdefault(
                candidates.columns[(agreement[:, at] + likelihood / 20).argmax()], each.example.roles[name]
            )
    others = [column for column in choose_columns(candidates) if not candidates.share(column, *true)]
    # A copy of a true field has its role too, and would teach that the role is doubtful.
    texts = [{cell.text for cell in column.cells} for column in true]
    others = [
        column for column in others if not any({cell.text for cell in column.cells} <= own for own in texts)
    ]
    columns = candidates.ordered([*true, *others])
    fields = [
        read_column(column, candidates.text, candidates.text.records, column.group.path, column.cut)
        for column in columns
    ]
    unknown = "" if each.example.is_complete else None
    pairs = [
        (field, true.get(column, unknown))
        for field, column in zip(fields, columns, strict=True)
        if any(field.evidence.values)
    ]
    return roles.RoleExample(
        each.example.id,
        each.example.site,
        each.fold,
        [field for field, _ in pairs],
        [role for _, role in pairs],
        0.3 if each.example.is_made else 1.0,
    )


def main() -> None:
    gc.disable()
    examples = [*list_examples.examples(), *made_examples()]
    known = [judged for example in examples if (judged := judge(example)).hits.any()]
    columns, *fold_columns = fit_columns(known)
    selection.MODEL.write_text(json.dumps(columns, separators=(",", ":")) + "\n", encoding="utf-8")
    scores = [field_score(each) for each in known if each.example.is_complete and not each.example.is_made]
    print(f"columns by site, on {len(scores)} pages: fields={fmean(scores):.3f}")
    model, *fold_roles = roles.fit_and_report(
        [example for each in known if (example := role_example(each)).fields]
    )
    role_model.MODEL.write_text(
        json.dumps(model, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8"
    )
    FOLD_MODELS.parent.mkdir(exist_ok=True)
    FOLD_MODELS.write_text(json.dumps([*zip(fold_columns, fold_roles, strict=True)]), encoding="utf-8")


if __name__ == "__main__":
    main()
