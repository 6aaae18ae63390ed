"""Fits the model that tells whether a column is an old field: `python -m training.similarity`.

A rule is learnt from one page, and its fields are paired with the columns of a later one. The later pages are
the corpus's real redesigns, other pages of a site, and the other half of a labelled page with changed markup.
"""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

import xqmid
from benchmarks.harness import load_scorer
from benchmarks.mutations import Draft, hashed, renamed, reordered, retagged
from training.labelled import CORPUS, labelled, load_page, site_pairs
from xqmid.learning.repairing.candidates import find_candidates
from xqmid.learning.repairing.matching import score_pairs
from xqmid.learning.repairing.offers import find_offers
from xqmid.rule.drift.observation import read_columns
from xqmid.rule.drift.similarity import WEIGHTS, compare_values
from xqmid.rule.drift.sketch import sketch
from xqmid.rule.rule import read_profile

#: Real redesigns are few, and are what the model is for.
REDESIGN_WEIGHT = 4
MUTATIONS = (retagged, renamed, hashed, reordered)


class Example(NamedTuple):
    site: str
    #: `redesign`, `mutation` or `values`, which has no labels and markup.
    origin: str
    #: The same for all the columns that were offered for one field.
    field: str
    features: dict[str, float]
    is_same: bool


def pair_up(
    site: str, origin: str, rule: xqmid.Rule, later: xqmid.Page, wanted: Mapping[str, set[str]]
) -> Iterator[Example]:
    """`wanted` holds the folded values that each field has on the later page."""
    fold, profile, chance = load_scorer().fold, read_profile(rule), random.Random(site)
    offers = find_offers(rule.pattern, replace(profile, frame=""), [later])
    for offer, _ in zip(offers, range(2), strict=False):
        candidates = find_candidates(rule.pattern, offer, [later])
        held = {each: {*map(fold, each.field.evidence.texts)} - {""} for each in candidates}
        pairs = [each for each in score_pairs(rule.pattern, profile, candidates) if wanted.get(each.path)]
        agreement = [
            len(held[each.candidate] & wanted[each.path]) / len(held[each.candidate] | wanted[each.path])
            for each in pairs
        ]
        if max(agreement, default=0) < 0.7:
            continue
        for pair, share in zip(pairs, agreement, strict=True):
            # What holds a part of the values, or holds them in a longer text, is neither right nor wrong.
            text = "\n".join(held[pair.candidate])
            is_near = not pair.candidate.spare and sum(each in text for each in wanted[pair.path]) > len(wanted[pair.path]) / 2
            if share < 0.7 and (share > 0.3 or is_near):
                continue
            key, features = f"{id(later)} {site} {pair.path}", pair.features
            if origin == "mutation" and chance.random() < 0.5:
                # A redesign changes more than a mutation does.
                features = features | {"label": 0, "other label": features["label"] > 0 or features["other label"]}
                features |= {"tags": 0, "classes": 0, "selector": 0}
                key += " bare"
            yield Example(site, origin, key, features, share >= 0.7)
            if not pair.candidate.spare and pair.candidate.field.read == "text" and origin == "mutation":
                texts = pair.candidate.field.evidence.texts
                for count in (1, chance.choice((2, 3, 4)), 12):
                    values = sketch(chance.sample(texts, min(count, len(texts))))
                    features = compare_values(profile.fields[pair.path].values, values)
                    yield Example(site, "values", f"{key} {count}", features, share >= 0.7)
        return


def list_redesigns() -> Iterator[Example]:
    scorer = load_scorer()
    for file in sorted(CORPUS.glob("drift/*/truth.json")):
        truth = json.loads(file.read_text(encoding="utf-8"))
        before, after = (scorer.load(file.with_name(f"{name}.html"), truth) for name in ("before", "after"))
        with suppress(xqmid.XqmidError):
            rule = xqmid.learn(before)
            mapping = scorer.compare(scorer.rows_of(rule.run(before).root), truth["before"])[2]
            wanted = {
                column.strip("/*"): {scorer.fold(each[name]) for each in truth["after"] if name in each}
                for name, column in mapping.items()
            }
            yield from pair_up(truth["site"], "redesign", rule, after, wanted)


def list_mutations(stride: int) -> Iterator[Example]:
    def list_pages() -> Iterator[tuple[str, xqmid.Page, Draft]]:
        for site, first, second in site_pairs(blind=False, most=1):
            with suppress(xqmid.XqmidError, IndexError):
                yield site, load_page(first), Draft.of(load_page(second))
        for at, case in enumerate([*labelled(blind=False, kind="list")][::stride]):
            if len(case.elements) >= 8:
                draft = Draft(case.root, case.elements[:40], case.page.url)
                # A page that is read again soon still shows the records that were learnt.
                yield case.site, draft.half(0).page(), draft.half(int(at % 4 > 0))

    for at, (site, first, draft) in enumerate(list_pages()):
        with suppress(xqmid.XqmidError):
            rule = xqmid.learn(first, kind="list")
            columns = read_columns(rule.run(draft.page()))
            wanted = {path: {*map(load_scorer().fold, each.texts)} - {""} for path, each in columns.items()}
            later = draft.changed(MUTATIONS[at % len(MUTATIONS)], at).page()
            yield from pair_up(site, "mutation", rule, later, wanted)


def fit(examples: list[Example], names: list[str]) -> LogisticRegression:
    weights = [REDESIGN_WEIGHT if each.origin == "redesign" else 1 for each in examples]
    labels = [each.is_same for each in examples]
    return LogisticRegression(C=0.5, max_iter=2000).fit(tabulate(examples, names), labels, sample_weight=weights)


def tabulate(examples: list[Example], names: list[str]) -> np.ndarray:
    return np.array([[float(each.features.get(name, 0)) for name in names] for each in examples])


def train(examples: list[Example]) -> None:
    """Prints the figures of five folds by site, and writes the weights."""
    names = sorted({name for each in examples for name in each.features})
    scores = np.zeros(len(examples))
    for known, unseen in GroupKFold(5).split(examples, groups=[each.site for each in examples]):
        model = fit([examples[at] for at in known], names)
        scores[unseen] = model.decision_function(tabulate([examples[at] for at in unseen], names))
    for origin in ("redesign", "mutation", "values"):
        own = [(score, each) for score, each in zip(scores, examples, strict=True) if each.origin == origin]
        fields = defaultdict(list)
        for score, each in own:
            fields[each.field].append((score, each.is_same))
        firsts = [max(options)[1] for options in fields.values() if any(is_same for _, is_same in options)]
        area = roc_auc_score([each.is_same for _, each in own], [score for score, _ in own])
        sites = len({each.site for _, each in own})
        print(f"{origin}: {len(own)} pairs of {sites} sites, AUC {area:.3f}, ", end="")
        print(f"the right column first for {np.mean(firsts):.3f} of {len(firsts)} fields")
    model = fit(examples, names)
    weights = {"bias": model.intercept_[0], **dict(zip(names, model.coef_[0], strict=True))}
    content = {"version": 1, "weights": {name: round(float(value), 2) for name, value in weights.items()}}
    WEIGHTS.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    train([*list_redesigns(), *list_mutations(stride=2)])
