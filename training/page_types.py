"""Fits the model that tells lists from detail pages, and prints its figures on sites held out in turn.

python -m training.page_types [--write] [-v]

Run it again whenever the region model changes, whose verdict is one of its features.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

import xqmid
from training.detail_examples import corpus_sites
from training.export import ship
from training.labelled import CORPUS, LABELS, is_blind, load_page, pool
from training.made_details import make_detail_site, make_list_site
from training.made_pages import Maker
from xqmid.mine.detail.page_type import MODEL, describe_pages
from xqmid.mine.regions import regions
from xqmid.page import Page

FOLDS = 5
_MADE_SITES = 240
#: What the pool's own types stand for, on the pages that have no label.
_TYPES = {"article": True, **dict.fromkeys(("forum", "collection", "list", "paged"), False)}
#: Product pages are what the decision matters most for, and articles least.
_WEIGHTS = {"product detail": 2, "article unlabelled": 0.3, "none": 0.2}
#: What can only speak for a detail page, and what only for a list.
_FOR = """headlines_differ labels labels_between prose prose_between price_before_list list_elsewhere
stated_product stated_thing stated_article stated_og_product stated_price class_single class_extra class_side
roles_near paragraphs codes stated_address_product""".split()
_AGAINST = """probability records list_share list_against_rest list_against_prose sorting buy_distance
price_distance stated_list stated_next class_several records_alike stated_address_list stated_address_thread
stated_thread""".split()


class Example(NamedTuple):
    name: str
    site: str
    #: What the figures are given by.
    group: str
    is_detail: bool
    weight: float
    features: dict[str, float]


def _describe(pages: Sequence[Page]) -> dict[str, float]:
    best = next(iter(regions(pages)), None)
    return describe_pages(
        pages, best.records if best else [()] * len(pages), best.probability if best else 0.0
    )


def examples() -> Iterator[Example]:
    """The pool less its blind sites, the corpus's lists and detail pages, and made sites."""
    paged = defaultdict(list)
    for name, entry in pool().items():
        label, site, group = LABELS / f"{name}.json", entry["site"], entry["type"]
        kind = json.loads(label.read_bytes())["kind"] if label.exists() else None
        if is_blind(site) or (kind is None and group not in _TYPES) or len(paged[site]) > 1:
            continue
        is_detail = kind == "detail" if kind else _TYPES[group]
        features = _describe([page := load_page(name)])
        if group == "paged" and kind != "none":
            paged[site].append(page)
        if kind or is_detail or features["probability"] > 0.5:
            subject = group if group in ("product", "article", "forum") else "other"
            group = "none" if kind == "none" else f"{subject} {kind or 'unlabelled'}"
            yield Example(name, site, group, is_detail, _WEIGHTS.get(group, 1 if kind else 0.5), features)
    for site, pages in paged.items():
        if len(pages) > 1 and (features := _describe(pages))["probability"] > 0.5:
            yield Example(f"paged-{site}", site, "several lists", False, 0.5, features)
    for file in sorted(
        file for kind in ("recent", "lists", "drift") for file in CORPUS.glob(f"{kind}/*/truth.json")
    ):
        truth, name = json.loads(file.read_bytes()), file.parent.name
        paths = sorted(file.parent.glob("*.html"))
        pages = [
            xqmid.load(path.read_bytes(), url=truth.get("url"), encoding=truth.get("encoding"))
            for path in paths
        ]
        yield Example(name, truth["site"], "corpus list", False, 1, _describe(pages[:1]))
        if paths[-1].name == "second.html":
            yield Example(name, truth["site"], "several lists", False, 1, _describe(pages))
    for site, name, pages, _ in corpus_sites():
        yield from (Example(name, site, "corpus detail", True, 0.7, _describe([page])) for page in pages[:2])
        yield from (
            Example(name, site, "several details", True, 1, _describe(each))
            for each in (pages[:2], pages[-3:])
        )
    for seed in range(_MADE_SITES):
        count = 3 if seed % 4 == 0 else 1
        made = {"detail": make_detail_site(seed, count), "list": make_list_site(seed, count)}
        made |= {"none": [Maker(seed).listless_page()]} if seed % 4 == 1 else {}
        for kind, pages in made.items():
            features = _describe([xqmid.load(html) for html in pages])
            yield Example(f"made-{seed}", f"made-{seed}", f"made {kind}", kind == "detail", 0.35, features)


def tabulate(chosen: Iterable[Example], names: Sequence[str], hidden: tuple[str, ...] = ()) -> np.ndarray:
    return np.array(
        [[0 if name.startswith(hidden) else each.features[name] for name in names] for each in chosen],
        np.float32,
    )


def fit(chosen: Sequence[Example], names: Sequence[str]) -> HistGradientBoostingClassifier:
    """A model of the examples as they are, without structured data, and without that or telling classes."""
    views = {(): 1.0, ("stated",): 0.5, ("stated", "class"): 0.3}
    model = HistGradientBoostingClassifier(
        max_iter=300,
        learning_rate=0.05,
        max_depth=4,
        min_samples_leaf=20,
        l2_regularization=3,
        max_features=0.2,
        max_bins=32,
        early_stopping=False,
        monotonic_cst=[(name in _FOR) - (name in _AGAINST) for name in names],
        random_state=0,
    )
    return model.fit(
        np.vstack([tabulate(chosen, names, hidden) for hidden in views]),
        [each.is_detail for _ in views for each in chosen],
        sample_weight=[share * each.weight for share in views.values() for each in chosen],
    )


def cross_validate(chosen: Sequence[Example], names: Sequence[str], *, verbose: bool = False) -> None:
    """Prints the share that is decided rightly, of each group and at each degree of belief."""
    right, total = Counter[str](), Counter[str]()
    for fold in range(FOLDS):
        held = [each for each in chosen if crc32(each.site.encode()) % FOLDS == fold]
        model = fit([each for each in chosen if crc32(each.site.encode()) % FOLDS != fold], names)
        for each, probability in zip(held, model.predict_proba(tabulate(held, names))[:, 1], strict=True):
            is_right = (probability > 0.5) == each.is_detail
            belief = f"belief from {min(9, int(10 * max(probability, 1 - probability))) / 10}"
            total.update([each.group, belief])
            right.update([each.group, belief] if is_right else [])
            if verbose and not is_right:
                print(f"{each.group}: {each.name} {probability:.2f}")
    for group in sorted(total):
        print(f"{group}: {right[group]}/{total[group]} = {right[group] / total[group]:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped model")
    parser.add_argument("-v", action="store_true", help="print each mistake")
    arguments = parser.parse_args()
    chosen = list(examples())
    names = sorted(chosen[0].features)
    cross_validate(chosen, names, verbose=arguments.v)
    if arguments.write:
        ship(fit(chosen, names), names, tabulate(chosen, names), MODEL)


if __name__ == "__main__":
    main()
