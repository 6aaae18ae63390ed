"""Scores the records that xqmid finds in the pool's JSON: `python -m training.json_score`.

`json_labels.json` gives the path of each reply's main list; it is model-labelled. A page counts if its
scripts or attributes spell the labelled titles of its main list; it is learnt with that list removed.
"""

import html
import json
import re
from collections.abc import Iterator
from copy import deepcopy
from functools import reduce
from pathlib import Path

from lxml import etree

import xqmid
from training.labelled import Labelled, is_blind, labelled, load_page, pool
from xqmid.page import Page
from xqmid.page.data_page import JSON

_MOST = 0.9


def fold(text: str) -> str:
    text = re.sub(r"\\+u([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)), text)
    return re.sub(r"[\W_]", "", html.unescape(text).casefold())


def titles_of(case: Labelled) -> list[str]:
    return [fold(row["title"][0])[:30] for row in case.values if "title" in row]


def is_embedded(case: Labelled) -> bool:
    """Whether scripts, or attributes that are JSON, hold the labelled titles as the values of keys."""
    scripts = [each.text or "" for each in case.root.iter("script") if each.get("type") != "text/plain"]
    code = "".join([*scripts, *case.root.xpath("//@*[starts-with(., '{')][string-length() > 1000]")])
    held = fold(" ".join(re.findall(r""":\s*\\*["']([^\n]{1,120}?)\\*["']\s*[,}]""", code)))
    titles = titles_of(case)
    return len(set(titles)) > 2 and sum(title in held for title in titles) >= _MOST * len(titles)


def without_list(case: Labelled) -> Page:
    root = deepcopy(case.root)
    twins = dict(zip(case.root.iter("*"), root.iter("*"), strict=True))
    for element in [*map(twins.get, case.elements), *root.xpath(f"//script[@{JSON}][@type='text/plain']")]:
        scripts = [] if element.tag == "script" else list(element.iter("script"))
        element.clear()
        element.tag = "template"
        root.find("head").extend(scripts)
    etree.strip_attributes(root, JSON, "{http://www.w3.org/XML/1998/namespace}space")
    return xqmid.load(etree.tostring(root, method="html", encoding="utf-8"), case.page.url, "utf-8")


def learn_records(page: Page) -> tuple[str, list[str]]:
    """The kind of rule that is learnt, and each record's text."""
    try:
        rule = xqmid.learn(page)
        return rule.pattern.kind, [fold("".join(each.itertext())) for each in rule.extract(page).root]
    except xqmid.XqmidError:
        return "", []


def score_replies(*, blind: bool) -> Iterator[tuple[str, bool]]:
    for page_id, path in json.loads(Path(__file__).with_name("json_labels.json").read_text()).items():
        if is_blind(pool()[page_id]["site"]) == blind:
            page = load_page(page_id)
            wanted = reduce(dict.get, filter(None, path.split(".")), page.json)
            rule = xqmid.learn(page)
            is_there = re.findall(r'"(.*?)"', rule.pattern.container) == list(filter(None, path.split(".")))
            yield page_id, is_there and len(rule.extract(page)) == len(wanted)


def score_pages(*, blind: bool) -> Iterator[tuple[str, bool]]:
    """Right if each title has a record of its own. The JSON may hold more records than the page showed."""
    for case in filter(is_embedded, labelled(blind=blind, kind="list")):
        titles, (_, records) = titles_of(case), learn_records(without_list(case))
        found = sum(any(title in record for record in records) for title in titles)
        holders = sum(any(title in record for title in titles) for record in records)
        yield case.id, min(found, holders) >= _MOST * len(titles)


def score_others(*, blind: bool) -> Iterator[tuple[str, bool]]:
    """Right if a page that has JSON, and shows its record or records, is not read from the JSON."""
    for case in labelled(blind=blind):
        if case.kind != "none" and case.page.states:
            yield case.id, learn_records(case.page)[0] != "json"


if __name__ == "__main__":
    for score in (score_replies, score_pages, score_others):
        for blind in (False, True):
            results = dict(score(blind=blind))
            wrong = [] if blind else [page_id for page_id, is_right in results.items() if not is_right]
            print(
                score.__name__,
                "blind" * blind,
                f"{sum(results.values())} of {len(results)}",
                *wrong,
                flush=True,
            )
