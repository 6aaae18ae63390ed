"""Drift and repair on the corpus's list pages: mutations, false alarms, Scrapling, and what detection costs.

By default every third page is mutated in three of the ways, to end in about a minute. `--all` does all.
"""

import importlib.util
import json
import logging
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import xqmid
from benchmarks.harness import CORPUS, Figure, load_scorer, seconds, show
from benchmarks.mutations import MUTATIONS, Draft
from xqmid import DriftError, Page, Rule, XqmidError

RIGHT = 0.9
NOTICE = b"<title>Maintenance</title><main><div><h1>Down for maintenance</h1><p>Back soon.</p></div></main>"


@dataclass
class Case:
    """A page whose rule is right."""

    truth: dict[str, Any]
    draft: Draft
    page: Page
    rule: Rule

    def score(self, roots: list[Any], columns: dict[str, str] | None = None) -> tuple[float, dict[str, str]]:
        """Field F1 of the records against the truth, and the column that stands for each true field."""
        rows = [row for root in roots for row in load_scorer().rows_of(root)]
        return load_scorer().compare(rows, self.truth["records"], columns)[1:]


def cases(stride: int) -> Iterator[Case]:
    for file in sorted(CORPUS.glob("lists/*/truth.json"))[::stride]:
        truth = json.loads(file.read_text(encoding="utf-8"))
        try:
            draft = Draft.of(load_scorer().load(file.with_name("page.html"), truth))
            case = Case(truth, draft, page := draft.page(), xqmid.learn(page))
        except (XqmidError, IndexError):
            continue
        if len(draft.records) >= 4 and case.score([case.rule.run(page).root])[0] >= RIGHT:
            yield case


def ours(case: Case, changed: Page) -> str:
    """What the learnt rule holds only as `other` is not judged, since a repair makes new fields of it."""
    columns = case.score([case.rule.run(case.page).root])[1]
    unread = {name for name, column in columns.items() if column.rstrip("*") == "/other"}
    records = [{name: each[name] for name in each.keys() - unread} for each in case.truth["records"]]
    case = replace(case, truth={**case.truth, "records": records})
    try:
        rule = xqmid.repair(case.rule, changed)
    except XqmidError:
        return "refused"
    if case.score([rule.extract(changed).root], columns)[0] < RIGHT:
        return "wrong"
    return "survived" if rule is case.rule else "repaired"


def scraplings(case: Case, changed: bytes, folder: str) -> int:
    """How many records Scrapling finds when given the right selector for the first page."""
    from scrapling.parser import Selector

    logging.getLogger("scrapling").setLevel(logging.ERROR)
    lead = case.draft.records[0]
    shared = set.intersection(*(set(each.get("class", "").split()) for each in case.draft.records))
    steps = [each.tag.rpartition("}")[2] for each in (*reversed([*lead.iterancestors()]), lead)]
    test = "".join(
        f'[contains(concat(" ", @class, " "), " {each} ")]' for each in sorted(shared)[:1] if '"' not in each
    )
    path = "/" + "/".join(steps) + test
    storage = {"storage_file": str(Path(folder, "scrapling.db")), "url": case.page.url}
    name = f"{id(case)}"
    Selector(case.page.data, adaptive=True, storage_args=storage).xpath(path, identifier=name, auto_save=True)
    later = Selector(changed, adaptive=True, storage_args=storage)
    found = later.xpath(path, identifier=name, adaptive=True)
    # Relocation gives one element. Its manual has find_similar() for the rest.
    return 1 + len(found[0].find_similar()) if len(found) == 1 else len(found)


def mutated(found: list[Case], stride: int) -> Iterator[Figure]:
    cards = [case for case in found if case.truth["shape"] == "cards"]
    outcomes: Counter[str] = Counter()
    peer: Counter[str] = Counter()
    wrong = ""
    has_peer = importlib.util.find_spec("scrapling")
    with tempfile.TemporaryDirectory() as folder:
        for seed, case in enumerate(cards):
            count = len(case.draft.records)
            is_fair = has_peer and scraplings(case, case.page.data, folder) == count
            for mutation in MUTATIONS[seed % stride :: stride]:
                changed = case.draft.changed(mutation, seed).page()
                outcomes[outcome := ours(case, changed)] += 1
                if outcome == "wrong":
                    wrong += f"; {case.truth['site']} {mutation.__name__}"
                if is_fair:
                    peer.update(
                        all=1,
                        ours=outcome in ("survived", "repaired"),
                        theirs=scraplings(case, changed.data, folder) == count,
                    )
            if is_fair:
                peer.update(
                    pages=1,
                    noticed=scraplings(case, NOTICE, folder) > 0,
                    taken=ours(case, xqmid.load(NOTICE)) != "refused",
                )
    right, broken = outcomes["repaired"], outcomes.total() - outcomes["survived"]
    counts = (
        f"{outcomes.total()} mutations of {len(cards)} card pages; {outcomes['survived']} needed no repair"
    )
    yield Figure(
        "Mutated pages repaired",
        f"{right / broken:.1%} of {broken} ({counts})",
        "95%",
        right >= 0.95 * broken,
    )
    yield Figure(
        "Mutated pages wrong in silence",
        f"{outcomes['wrong']} of {outcomes.total()}{wrong}",
        "0",
        not outcomes["wrong"],
    )
    if has_peer:
        measured = f"{peer['ours']} of {peer['all']} with the right values; "
        measured += f"Scrapling {peer['theirs']} with the right count"
        yield Figure(
            "Mutated pages read, beside Scrapling's adaptive mode",
            measured,
            "more",
            peer["ours"] > peer["theirs"],
        )
        measured = f"{peer['taken']} of {peer['pages']}; Scrapling {peer['noticed']}"
        yield Figure("Maintenance notices taken for records", measured, "0", not peer["taken"])


def false_alarms(found: list[Case]) -> Figure:
    """An alarm is false if the rule, unchecked, reads the whole page's true fields without a fault."""
    counts: Counter[str] = Counter()
    for case in found:
        halves = [case.draft.half(which).page() for which in (0, 1)]
        for learnt, other in (halves, halves[::-1]):
            try:
                rule = xqmid.learn(learnt, kind="list")
                counts["all"] += 1
                rule.extract(other)
            except DriftError:
                counts["alarms"] += 1
                best = case.score([case.rule.run(case.page).root])[0]
                counts["false"] += case.score([rule.run(each).root for each in halves])[0] >= best
            except XqmidError:
                continue
    share = counts["false"] / counts["all"]
    true = counts["alarms"] - counts["false"]
    measured = f"{share:.1%} of {counts['all']}; {true} more alarms where the rule did lose data"
    return Figure("False alarms, half a page against the other half", measured, "under 2%", share < 0.02)


def overheads(found: list[Case]) -> Iterator[Figure]:
    yield _overhead("on the page that was learnt", [(case.rule, case.page) for case in found])
    pairs = []
    for case in found:
        with suppress(XqmidError):
            rule, other = xqmid.learn(case.draft.half(0).page(), kind="list"), case.draft.half(1).page()
            rule.extract(other)
            pairs.append((rule, other))
    yield _overhead("on a page of other records", pairs)


def _overhead(where: str, pairs: list[tuple[Rule, Page]]) -> Figure:
    """From bytes to the parsed result, with and without the check."""
    times = Counter[str]()
    for learnt, page in pairs:
        rule = replace(learnt, profile=dict(learnt.profile))
        load = partial(xqmid.load, page.data, url=page.url, encoding="utf-8")
        for job in (rule.run, rule.extract):
            times[job.__name__] += seconds(lambda job=job, load=load: job(load()).root, repeats=4)
    added = times["extract"] / times["run"] - 1
    measured = f"{added:+.0%} on {1000 * times['run'] / len(pairs):.1f} ms a page"
    return Figure(f"What detection adds to an extraction, {where}", measured, "at most 10%", added <= 0.1)


def run(stride: int = 3) -> Iterator[Figure]:
    found = list(cases(stride))
    yield from overheads(found)
    yield false_alarms(found)
    yield from mutated(found, stride)


if __name__ == "__main__":
    show(run(1 if "--all" in sys.argv else 3))
