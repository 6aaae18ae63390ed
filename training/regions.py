"""Fits the models that screen and rank regions, and prints how they do on sites that they have not seen.

python -m training.regions              fits both, and scores the blind sites
python -m training.regions --floor 0.9  cross-validates by site, and keeps each fold's model for `unseen`
"""

import argparse
import gc
import json
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import Mock, patch

import numpy as np
from sklearn.model_selection import GroupKFold

from training.labelled import CORPUS, labelled
from training.network import Choice, fit_network
from training.region_examples import (
    Case,
    Example,
    agreement,
    examples,
    made_cases,
    pool_case,
    real_cases,
    screening_rows,
)
from xqmid.mine.regions import find_doubts, main_list, region_model, regions

FOLDS = 4
FOLD_MODELS = Path(__file__).parents[1] / "build" / "region_folds.json"
# A page is right from this record F1 up. A candidate is the best when it is this close to its page's best.
RIGHT, CLOSE = 0.9, 0.02
REAL = ("recent", "lists", "drift", "pool", "same-site")


def fit_screening(cases: Iterable[Case]) -> None:
    """Writes the model that picks the groups from which candidates are made."""
    pages = (screening_rows(case) for case in cases if case.records)
    choices = [
        Choice(np.array(rows, dtype=np.float32), np.array(right)) for rows, right in pages if any(right)
    ]
    names = list(map(str, range(choices[0].rows.shape[1])))
    write(
        {"features": names} | fit_network(choices * 2, members=1, dropout=0.1), region_model.SCREENING_MODEL
    )


def write(model: dict[str, Any], path: Path) -> None:
    path.write_text(json.dumps(model, separators=(",", ":")) + "\n", encoding="utf-8")
    region_model.load_network.cache_clear()


def fit(known: list[Example]) -> dict[str, Any]:
    """The model, as `region_model.Network` reads it. Real pages count twice."""
    known = [example for example in known if example.rows]
    names = list(known[0].rows[0])
    choices = []
    for example in known:
        rows = np.array([[row[name] for name in names] for row in example.rows], dtype=np.float32)
        scores = np.array(example.agreement)
        is_best = scores >= max(RIGHT - 0.05, scores.max() - CLOSE)
        is_clear = is_best | (scores < RIGHT)
        choices += [Choice(rows[is_clear], is_best[is_clear])] * (1 + (example.form in REAL))
    return {"features": names} | fit_network(choices, members=5, dropout=0.3)


def folds(known: list[Example]) -> list[tuple[dict[str, Any], list[Example]]]:
    """For each fold, a model that saw none of its sites, and its examples."""
    sites = [each.site for each in known]
    found = []
    for train, test in GroupKFold(FOLDS, shuffle=True, random_state=0).split(known, groups=sites):
        unseen = {sites[at] for at in test}
        model = fit([known[at] for at in train if known[at].host not in unseen])
        found.append((model, [known[at] for at in test]))
    return found


def _ranking_by(network: region_model.Network) -> AbstractContextManager[object]:
    screening = region_model.load_network(region_model.SCREENING_MODEL)
    networks = {region_model.MODEL: network, region_model.SCREENING_MODEL: screening}
    return patch.object(region_model, "load_network", networks.get)


@cache
def _fold_networks() -> dict[str, region_model.Network]:
    folds = json.loads(FOLD_MODELS.read_bytes())
    networks = [region_model.Network(fold["model"]) for fold in folds]
    return {site: network for fold, network in zip(folds, networks, strict=True) for site in fold["sites"]}


def unseen(site: str) -> AbstractContextManager[object]:
    """Ranks regions by a model that never saw the site, for the fitting of models that read its figures."""
    network = _fold_networks().get(site.removeprefix("www."))
    return _ranking_by(network) if network else nullcontext()


def outcome(case: Case) -> tuple[bool, bool]:
    """Whether the records that a rule would read are right, and whether they are doubted."""
    found = regions([Mock(body=case.body)])
    best = main_list(found)
    if best is None:
        return False, True
    return agreement(best.records[0], case.records) >= RIGHT, bool(find_doubts(best, found))


def report(name: str, outcomes: list[tuple[bool, bool]]) -> float:
    """Prints the share of right pages, which it returns, and how often right and wrong ones are doubted."""
    share = fmean(right for right, _ in outcomes)
    right, wrong = ([doubted for is_right, doubted in outcomes if is_right == each] for each in (True, False))
    doubts = f"doubted: {sum(right)} of {len(right)} right, {sum(wrong)} of {len(wrong)} wrong"
    print(f"{name}: pages={share:.3f}; {doubts}")
    return share


def cross_validate(cases: list[Case], known: list[Example]) -> float:
    """Prints the share of right pages by site, which it returns."""
    outcomes, models = defaultdict(list), []
    for model, held_out in folds(known):
        sites = {each.site for each in held_out}
        models.append({"sites": sorted(sites), "model": model})
        with _ranking_by(region_model.Network(model)):
            for case in (case for case in cases if case.site in sites):
                outcomes[case.form].append(outcome(case))
    FOLD_MODELS.parent.mkdir(exist_ok=True)
    FOLD_MODELS.write_text(json.dumps(models), encoding="utf-8")
    for form, own in outcomes.items():
        report(f"{form} by site", own)
    return report("all by site", [each for own in outcomes.values() for each in own])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--floor", type=float, help="write no model, and fail if `pages` by site is under this"
    )
    options = parser.parse_args()
    if options.floor and not CORPUS.exists():
        print(f"no corpus in {CORPUS}: cross-validation skipped")
        return 0
    # Each collection would walk the trees of all the pages.
    gc.set_threshold(500_000)
    cases = list(real_cases(CORPUS))
    gc.freeze()
    if not options.floor:
        fit_screening([*cases, *made_cases()])
    known = list(examples(cases, CORPUS))
    ceiling = fmean(max(each.agreement, default=0) >= RIGHT for each in known if each.form in REAL)
    print(f"ceiling of the candidates: {ceiling:.3f}")
    if options.floor:
        return cross_validate(cases, known) < options.floor
    write(fit(known), region_model.MODEL)
    report("blind", [outcome(pool_case(page)) for page in labelled(blind=True, kind="list")])
    return 0


if __name__ == "__main__":
    sys.exit(main())
