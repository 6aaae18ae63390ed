"""Fits the model that tells whether a column is an old field: `python -m training.similarity`.

A rule is learnt from one page, and its fields are paired with the columns of a later one. The later pages are
the corpus's real redesigns, other pages of a site, and the other half of a labelled page with changed markup.
"""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple
from zlib import crc32

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

import xqmid
from benchmarks.harness import load_scorer
from benchmarks.mutations import Draft, hashed, renamed, reordered, retagged
from training.labelled import CORPUS, labelled, load_page, site_pairs
from xqmid.learning.repairing.matching import score_pairs
from xqmid.learning.repairing.new_columns import find_candidates
from xqmid.learning.repairing.offers import find_offers
from xqmid.rule.drift.observation import read_columns
from xqmid.rule.drift.similarity import WEIGHTS, FieldProfile, compare_fields, compare_values
from xqmid.rule.drift.sketch import read_figure, sketch
from xqmid.rule.rule import read_profile
from xqmid.values.shapes import classify

#: Real redesigns are few, and are what the model is for.
WEIGHT = {"redesign": 4, "mutation": 1, "values": 0.4}
MUTATIONS = (retagged, renamed, hashed, reordered)


class Case(NamedTuple):
    """An old field, with each column that was offered for it and whether that is the field."""

    site: str
    #: `redesign` or `mutation`.
    origin: str
    old: FieldProfile
    columns: list[tuple["Column", bool]]


class Column(NamedTuple):
    profile: FieldProfile
    texts: list[str]
    fill: float
    is_selected: bool
    is_spare: bool
    is_text: bool


class Example(NamedTuple):
    site: str
    #: A case's, or `values` where labels and markup are not known.
    origin: str
    #: The same for all the columns that were offered for one field.
    field: tuple[int, int]
    features: dict[str, float]
    is_same: bool


def pair_up(
    site: str, origin: str, rule: xqmid.Rule, later: xqmid.Page, wanted: Mapping[str, set[str]]
) -> Iterator[Case]:
    """`wanted` holds the folded values that each field has on the later page."""
    fold, profile = load_scorer().fold, read_profile(rule)
    for offer in islice(find_offers(rule.pattern, replace(profile, frame=""), [later]), 2):
        candidates = find_candidates(rule.pattern, offer, [later])
        held = {each: {*map(fold, each.field.evidence.texts)} - {""} for each in candidates}
        columns = defaultdict(list)
        for pair in score_pairs(rule.pattern, profile, candidates):
            new, values = pair.candidate, wanted.get(pair.path, set())
            share = len(held[new] & values) / (len(held[new] | values) or 1)
            # What holds a part of the values, or holds them in a longer text, is neither right nor wrong.
            text = "\n".join(held[new])
            is_near = share > 0.3 or (
                not new.spare and sum(each in text for each in values) > len(values) / 2
            )
            if values and (share >= 0.7 or not is_near):
                facts = (
                    pair.features["fill"],
                    bool(pair.features["selector"]),
                    new.spare,
                    new.field.read == "text",
                )
                columns[pair.path].append(
                    (Column(new.profile, new.field.evidence.texts[:40], *facts), share >= 0.7)
                )
        if any(is_same for each in columns.values() for _, is_same in each):
            yield from (Case(site, origin, profile.fields[path], each) for path, each in columns.items())
            return


def respell(texts: list[str], chance: random.Random) -> list[str]:
    """Dates, amounts and numbers as another design might write them."""
    kinds = Counter(map(classify, texts))
    kind, figures = kinds.most_common(1)[0][0], [max(0, read_figure(text) - 1) for text in texts]
    if kind == "date":
        form = chance.choice(("%Y-%m-%d", "%d.%m.%Y", "%B %d, %Y", "%d %b %Y", "%m/%d/%y", "%A, %B %d, %Y"))
        return [(date(2020, 1, 1) + timedelta(crc32(text.encode()) % 900)).strftime(form) for text in texts]
    forms = {"money": ("{:,}.00 €", "${:,}", "EUR {},50"), "number": ("{} x", "({})"), "quantity": ("{}",)}
    return [*map(chance.choice(forms[kind]).format, figures)] if kind in forms else texts


def list_examples(cases: list[Case]) -> Iterator[Example]:
    """A redesign changes more than a mutation does, so labels, markup and spellings change here by chance."""
    for at, case in enumerate(cases):
        chance, is_real = random.Random(at), case.origin == "redesign"
        keeps_label, keeps_markup, keeps_spelling = (
            is_real or chance.random() < each for each in (0.7, 0.5, 0.5)
        )
        sizes = (1, chance.choice((2, 3, 4)), 12)
        for column, is_same in case.columns:
            new = column.profile
            if not keeps_label:
                new = replace(new, label=new.label and "new words")
            if not keeps_markup:
                # A field may keep its class in a place where its old selector misses it.
                new = replace(new, tags="", classes=case.old.classes * (is_same and at % 4 == 0))
            if (
                not keeps_spelling
                and column.is_text
                and (texts := respell(column.texts, chance)) != column.texts
            ):
                new = replace(new, values=sketch(texts))
            features = compare_fields(
                case.old, new, column.fill, selected=column.is_selected and keeps_markup
            )
            yield Example(case.site, case.origin, (at, 0), features | {"spare": column.is_spare}, is_same)
            for size in sizes if column.is_text and not (column.is_spare or is_real) else ():
                values = sketch(chance.sample(column.texts, min(size, len(column.texts))))
                yield Example(
                    case.site, "values", (at, size), compare_values(case.old.values, values), is_same
                )


def list_redesigns() -> Iterator[Case]:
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


def list_mutations(stride: int) -> Iterator[Case]:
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
    weights = [WEIGHT[each.origin] for each in examples]
    labels = [each.is_same for each in examples]
    return LogisticRegression(C=3, max_iter=2000).fit(
        tabulate(examples, names), labels, sample_weight=weights
    )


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
    train([*list_examples([*list_redesigns(), *list_mutations(stride=2)])])
