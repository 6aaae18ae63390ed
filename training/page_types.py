"""Fits the model that tells lists from detail pages, and prints its figures on sites held out in turn.

python -m training.page_types [--write] [-v]

Run it again whenever the region model changes, whose verdict is one of its features.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from scipy.special import logit
from sklearn.ensemble import HistGradientBoostingClassifier

import xqmid
from training.blend import Sample, fit_blend, fit_linear, save
from training.detail_examples import corpus_sites
from training.labelled import CORPUS, LABELS, is_blind, load_page, pool
from training.made_details import make_detail_site, make_list_site
from training.made_pages import Maker
from training.regions import unseen
from xqmid.mine.detail.blend import Blend
from xqmid.mine.detail.page_type import MODEL, PLAIN_LIST, PREFILTER, describe_briefly, describe_pages, weigh
from xqmid.mine.regions import regions
from xqmid.page import XHTML, Page, visible_text

FOLDS = 5
_MADE_SITES = 480
#: The weight of a page with its second region, and the inverse strength of the linear models' penalty.
_SECOND_REGION, _LOOSENESS = 0.25, 0.06
#: What the pool's own types stand for, on the pages that have no label.
_TYPES = {"article": True, **dict.fromkeys(("forum", "collection", "list", "paged"), False)}
#: Product pages are what the decision matters most for, and articles least.
_WEIGHTS = {"product detail": 2, "article unlabelled": 0.3, "none": 0.2}
#: What can only speak for a detail page, and what only for a list.
_FOR = """headlines_differ labels labels_between prose prose_between price_before_list list_elsewhere
stated_product stated_thing stated_article stated_og_product stated_price class_single class_related
class_teaser varying_between records_facts facts_unopposed bylines_near varying_bylines
roles_near paragraphs codes stated_address_product""".split()
_AGAINST = """probability records list_share list_against_rest list_against_prose sorting buy_distance
price_distance stated_list stated_next class_several records_alike stated_address_list stated_address_thread
stated_thread counted_between node_share sure_share grid_share column_heads""".split()


class Example(NamedTuple):
    name: str
    site: str
    #: What the figures are given by.
    group: str
    is_detail: bool
    weight: float
    features: list[dict[str, float]]


def _describe(pages: Sequence[Page], site: str = "") -> list[dict[str, float]]:
    """The features with the best region and, for a real lone page, as if the second had been the best.

    The regions are ranked by a model that never saw the site, since the shipped one is too sure of it.
    """
    with unseen(site):
        found = regions(pages)[: 2 if len(pages) == 1 and pages[0].url else 1]
    chosen = [(each.records, each.probability) for each in found] or [([()] * len(pages), 0.0)]
    return [describe_pages(pages, *each) for each in chosen]


def _load_table_page(path: Path, truth: dict[str, Any]) -> Page | None:
    """The page, if tables with column heads hold most of its text."""
    headed = [each["index"] for each in truth["tables"] if each["meaningful"] and each.get("head_rows")]
    if not headed:
        return None
    page = xqmid.load(path.read_bytes(), url=truth.get("url"), encoding=truth.get("encoding"))
    elements = list(page.tree.iter(f"{{{XHTML}}}table"))
    tables = {elements[index] for index in headed}
    size = sum(len(visible_text(node)) for node in page.body.walk() if node.element in tables)
    return page if 2 * size > len(visible_text(page.body)) else None


def examples() -> Iterator[Example]:
    """The pool less its blind sites, the corpus's lists, tables and detail pages, and made sites."""
    paged = defaultdict(list)
    for name, entry in pool().items():
        label, site, group = LABELS / f"{name}.json", entry["site"], entry["type"]
        kind = json.loads(label.read_bytes())["kind"] if label.exists() else None
        if is_blind(site) or (kind is None and group not in _TYPES) or len(paged[site]) > 1:
            continue
        is_detail = kind == "detail" if kind else _TYPES[group]
        features = _describe([page := load_page(name)], site)
        if group == "paged" and kind != "none":
            paged[site].append(page)
        if kind or is_detail or features[0]["probability"] > 0.5:
            subject = group if group in ("product", "article", "forum") else "other"
            group = "none" if kind == "none" else f"{subject} {kind or 'unlabelled'}"
            yield Example(name, site, group, is_detail, _WEIGHTS.get(group, 1 if kind else 0.5), features)
    for site, pages in paged.items():
        if len(pages) > 1 and (features := _describe(pages, site))[0]["probability"] > 0.5:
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
        yield Example(name, truth["site"], "corpus list", False, 1, _describe(pages[:1], truth["site"]))
        if paths[-1].name == "second.html":
            yield Example(name, truth["site"], "several lists", False, 1, _describe(pages, truth["site"]))
    for file in sorted(CORPUS.glob("tables/*/truth.json")):
        truth = json.loads(file.read_bytes())
        if page := _load_table_page(file.with_name("page.html"), truth):
            features = _describe([page], truth["site"])
            yield Example(file.parent.name, truth["site"], "corpus table", False, 0.5, features)
    for site, name, pages, _ in corpus_sites():
        yield from (Example(name, site, "corpus detail", True, 0.7, _describe([page])) for page in pages[:2])
        yield from (
            Example(name, site, "several details", True, 1, _describe(each))
            for each in (pages[:2], pages[-3:])
        )
    for seed in range(_MADE_SITES):
        count = 3 if seed % 3 == 0 else 1
        made = {"detail": make_detail_site(seed, count), "list": make_list_site(seed, count)}
        made |= {"none": [Maker(seed).listless_page()]} if seed % 4 == 1 else {}
        for kind, pages in made.items():
            features = _describe([xqmid.load(html) for html in pages])
            yield Example(f"made-{seed}", f"made-{seed}", f"made {kind}", kind == "detail", 0.25, features)


def tabulate(chosen: Sequence[Example], names: Sequence[str]) -> Sample:
    """Rows, answers and weights: as the pages are, without structured data, and without classes too."""
    views = {(): 1.0, ("stated",): 0.4, ("stated", "class"): 0.2}
    rows = [
        ([0 if name.startswith(hidden) else features[name] for name in names], each, share * part)
        for hidden, share in views.items()
        for each in chosen
        for features, part in zip(each.features, (1, _SECOND_REGION), strict=False)
    ]
    matrix = np.array([row for row, *_ in rows], np.float32)
    answers, weights = zip(*((each.is_detail, each.weight * share) for _, each, share in rows), strict=True)
    return Sample(matrix, np.array(answers, int), np.array(weights))


def fit_prefilter(chosen: Sequence[Example]) -> dict[str, float]:
    names = sorted(describe_briefly(xqmid.load(b"<p>Any page"), (), 0))
    return dict(zip([*names, ""], fit_linear(tabulate(chosen, names), _LOOSENESS), strict=True))


def fit(chosen: Sequence[Example]) -> dict[str, Any]:
    """The model, as it is shipped."""
    names = sorted(chosen[0].features[0])
    trees = HistGradientBoostingClassifier(
        max_iter=200,
        learning_rate=0.07,
        max_depth=4,
        min_samples_leaf=30,
        l2_regularization=3,
        max_features=0.2,
        max_bins=32,
        early_stopping=False,
        monotonic_cst=[(name in _FOR) - (name in _AGAINST) for name in names],
        random_state=0,
    )
    sample = tabulate(chosen, names)
    return fit_blend(sample, names, trees, {"": np.full(len(sample.rows), True)}, _LOOSENESS)


def cross_validate(chosen: Sequence[Example], *, verbose: bool = False) -> None:
    """Prints the share that is decided rightly, of each group and at each degree of belief."""
    right, total, filtered = Counter[str](), Counter[str](), Counter[str]()
    for fold in range(FOLDS):
        others = [each for each in chosen if crc32(each.site.encode()) % FOLDS != fold]
        model, prefilter = Blend(fit(others)), fit_prefilter(others)
        for each in (each for each in chosen if crc32(each.site.encode()) % FOLDS == fold):
            row = each.features[0]
            if not (is_plain := (odds := weigh(prefilter, row)) <= PLAIN_LIST):
                odds = logit(model.predict(np.array([[row[name] for name in model.features]]), [""])[0])
            groups = [each.group, f"belief from {min(9, int(10 / (1 + np.exp(-abs(odds))))) / 10}"]
            total.update(groups)
            filtered.update(groups if is_plain else [])
            if (odds > 0) == each.is_detail:
                right.update(groups)
            elif verbose:
                print(f"{each.group}: {each.name} {odds:.1f}")
    for group, count in sorted(total.items()):
        print(f"{group}: {right[group]}/{count} = {right[group] / count:.3f}; {filtered[group]} prefiltered")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the shipped model")
    parser.add_argument("-v", action="store_true", help="print each mistake")
    arguments = parser.parse_args()
    chosen = list(examples())
    cross_validate(chosen, verbose=arguments.v)
    if arguments.write:
        save(fit(chosen), MODEL)
        save(fit_prefilter(chosen), PREFILTER)


if __name__ == "__main__":
    main()
