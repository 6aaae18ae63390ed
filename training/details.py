"""Fits the field and role models of detail pages, and prints their figures on sites held out in turn.

python -m training.details [--write]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from zlib import crc32

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from training.blend import Sample, fit_blend, save
from training.detail_examples import Case, cases, grade
from xqmid.mine.detail import structured_data
from xqmid.mine.detail.blend import Blend
from xqmid.mine.detail.field_model import ANY, FIELD_MODEL, ROLE_MODEL, build_rows
from xqmid.mine.detail.page_context import build_contexts
from xqmid.mine.detail.role_features import COMMON_ROLES
from xqmid.mine.detail.template import propose, role_threshold

FOLDS = 3
#: What can only speak for a candidate, and what only against it.
_FOR = tuple("_agrees kind_fits fill sole labelled covers_title is_headline varies numbered".split())
_AGAINST = tuple(
    "_differs elsewhere listed remoteness kinship amounts_first loose ends_label ends_range in_masthead"
    " untaxed".split()
)
#: The share of the plainly wrong rows that is kept. Their weight makes up for the rest.
_KEPT = 0.25
#: How much a row counts as a wrong field where the labels may simply have left it out.
_UNSURE = 0.2
#: The inverse strength of the linear models' penalty.
_LOOSENESS = 0.05


@dataclass
class Table:
    """Every row of every case."""

    names: list[str]
    rows: np.ndarray
    #: 1 for right, 0 for wrong, and NaN for unknown.
    grades: np.ndarray
    weights: np.ndarray
    roles: np.ndarray
    #: The number of each row's case, and each case's name, site and true roles.
    owners: np.ndarray
    cases: list[tuple[str, str, set[str]]]
    texts: list[str]

    def hide(self, chosen: np.ndarray, starts: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Which of the chosen rows there would be without the clues that start so, and how they would be."""
        chosen = chosen & ((self.column("unshown") == 0) | ("stated" not in starts))
        rows = self.rows[chosen]
        hidden = [at for at, name in enumerate(self.names) if name.startswith(starts)]
        rows[:, hidden] = np.minimum(rows[:, hidden], 0)
        return chosen, rows

    def column(self, name: str) -> np.ndarray:
        return self.rows[:, self.names.index(name)]


def tabulate(examples: Iterable[Case]) -> Table:
    parts, grades, weights, roles, owners, known, texts = [], [], [], [], [], [], []
    for number, case in enumerate(examples):
        contexts = build_contexts(case.layouts)
        candidates = propose(contexts, structured_data.described_type([each.page for each in case.layouts]))
        rows = build_rows(contexts, candidates)
        parts.append(rows)
        known.append((case.name, case.site, {truth.role for truth in case.truths[0]}))
        for at, page, role in rows.keys:
            candidate = candidates[at]
            mark = grade(candidate, page, role, case)
            is_unsure = mark == -1 or (mark == 0 and role == ANY and candidate.sole and not candidate.spare)
            grades.append(np.nan if mark is None else max(mark, 0))
            weights.append(case.weight * (_UNSURE if is_unsure else 1))
            roles.append(role)
            owners.append(number)
            texts.append(f"{candidate.field.label or candidate.itemprop}: {candidate.values[page][0][:50]}")
    names = sorted({name for part in parts for name in part.columns})
    matrix = np.vstack(
        [part.select(names, np.full(len(part.keys), True)).astype(np.float32) for part in parts]
    )
    return Table(names, matrix, *map(np.array, (grades, weights, roles, owners)), known, texts)


def fit(table: Table, chosen: np.ndarray) -> dict[str, Any]:
    """A `Blend` of the chosen rows: as they are, without telling classes, and without structured data."""
    chance, parts = np.random.default_rng(0), []
    firm = [table.names.index(f"{clue}_agrees") for clue in ("label", "class", "stated_as", "stated_alike")]
    is_plain = (table.grades == 0) & (table.rows[:, firm].max(axis=1) < 0.5)
    is_near = (table.column("remoteness") < 3) & (table.column("unshown") == 0)
    odds = np.where(is_plain, np.where(is_near, _KEPT, _KEPT / 5), np.where(table.grades == 0, 0.5, 1))
    for starts, share in (((), 1), (("class",), 0.3), (("stated",), 0.5), (("class", "stated"), 0.2)):
        kept, shown = table.hide(
            chosen
            & ~np.isnan(table.grades)
            & (chance.random(len(odds)) < np.maximum(odds * share, table.grades)),
            starts,
        )
        weights = table.weights * np.where(table.grades == 1, share, 1 / odds)
        parts.append((shown, table.grades[kept], weights[kept], table.roles[kept]))
    rows, grades, weights, roles = map(np.concatenate, zip(*parts, strict=True))
    groups = {role: roles == role for role in COMMON_ROLES} | {ANY: ~np.isin(roles, COMMON_ROLES)}
    model = HistGradientBoostingClassifier(
        max_iter=200,
        learning_rate=0.1,
        max_depth=7,
        max_leaf_nodes=24,
        min_samples_leaf=20,
        l2_regularization=2,
        max_features=0.25,
        max_bins=48,
        early_stopping=False,
        monotonic_cst=[name.endswith(_FOR) - name.endswith(_AGAINST) for name in table.names],
        random_state=0,
    )
    return fit_blend(Sample(rows, grades, weights), table.names, model, groups, _LOOSENESS)


def cross_validate(table: Table, *, verbose: bool = False) -> None:
    """Prints each role's F1 on the labelled pool, by models that did not see the page's site."""
    folds = np.array([crc32(site.encode()) % FOLDS for _, site, _ in table.cases])[table.owners]
    is_role = table.roles != ANY
    views = {"as they are": (), "no structured data": ("stated",)}
    odds = {view: np.zeros(len(folds)) for view in views}
    for fold in range(FOLDS):
        model, held = Blend(fit(table, is_role & (folds != fold))), is_role & (folds == fold)
        for view, starts in views.items():
            kept, rows = table.hide(held, starts)
            odds[view][kept] = model.predict(rows, table.roles[kept].tolist())
    for view, probabilities in odds.items():
        counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(3))
        for number, (name, _, true) in enumerate(table.cases):
            own = np.flatnonzero(table.owners == number)
            for role in COMMON_ROLES if not name.startswith(("made", "details")) else ():
                rows = own[table.roles[own] == role]
                best = rows[probabilities[rows].argmax()] if len(rows) else None
                is_given = best is not None and probabilities[best] >= role_threshold(role)
                if is_given and role not in true and np.isnan(table.grades[best]):
                    continue
                is_right = is_given and table.grades[best] != 0
                counts[role] += is_right, is_given, role in true or is_right
                if verbose and not is_right and (is_given or role in true) and view == "as they are":
                    right = [
                        f"{table.texts[at]} {probabilities[at]:.2f}" for at in rows if table.grades[at] == 1
                    ]
                    given = "" if best is None else f"{table.texts[best]} {probabilities[best]:.2f}"
                    print(role, name, "gave", given, "| true:", right[:2] if role in true else "none")
        figures = (
            f"{role}={2 * right / max(1, given + true):.2f}" for role, (right, given, true) in counts.items()
        )
        print(f"{view}:", *figures)


def write(table: Table) -> None:
    for path, chosen in ((FIELD_MODEL, table.roles == ANY), (ROLE_MODEL, table.roles != ANY)):
        save(fit(table, chosen), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped models")
    parser.add_argument("-v", action="store_true", help="print each mistake")
    arguments = parser.parse_args()
    table = tabulate(cases())
    cross_validate(table, verbose=arguments.v)
    if arguments.write:
        write(table)


if __name__ == "__main__":
    main()
