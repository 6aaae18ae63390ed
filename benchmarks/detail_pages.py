"""How often `learn` with no options gets a detail page right, on the blind sites of the labelled pool.

python -m benchmarks.detail_pages [--at-least price=0.9 ...] [--lists] [--by-site]

It prints totals only. --by-site then refits the models with each training site held out in turn.
With --training it measures the other sites, which the models were fitted to, and prints each mistake.
"""

import argparse
import sys
from collections import Counter, defaultdict
from statistics import median

from lxml import etree

import xqmid
from training import details, page_types
from training.detail_examples import cases, is_same
from training.labelled import Labelled, labelled
from xqmid.learning.detail import choose_threshold, judge_detail
from xqmid.mine.detail.amounts import read_numbers
from xqmid.mine.detail.page_text import fold
from xqmid.mine.regions import main_list, regions

_ROLES = {
    "product": ("price", "sku", "title", "old-price"),
    "article": ("title", "author", "date", "text"),
}


def read_record(label: Labelled) -> dict[str, etree._Element] | None:
    """The one record's fields, by role except for `price` and `sku`; nothing if there is not one record."""
    try:
        rule = xqmid.learn([label.page])
        records = list(rule.extract(label.page).root)
    except xqmid.XqmidError:
        return None
    if len(records) != 1 or rule.pattern is None:
        return None
    by_role = {
        field.role: field.name for field in rule.pattern.fields if field.role not in ("", "price", "sku")
    }
    elements = {element.tag: element for element in reversed(records[0])}
    return elements | {role: elements[name] for role, name in by_role.items() if name in elements}


def is_right(role: str, element: etree._Element, true: str) -> bool:
    text = element.get("text") or "".join(element.itertext())
    if role in ("price", "old-price"):
        number = (element.text or "").replace(".", "", 1)
        return number.isdigit() and [float(element.text or 0)] == read_numbers(true)[:1]
    ours, theirs = fold(text), fold(true)
    if role == "text":
        return theirs[:200] in ours and theirs[-200:] in ours and len(ours) < 1.25 * len(theirs)
    if role == "date" and ours != theirs and (element.text or "")[:10] == true[:10]:
        return True
    return ours == theirs or (
        role == "date" and (ours in theirs or theirs in ours or is_same(true, text, role))
    )


def measure(*, blind: bool, lists: bool) -> dict[str, float]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    shares: dict[str, list[bool]] = defaultdict(list)
    sizes = []
    for label in labelled(blind=blind, kind="detail"):
        subject = label.id.partition("-")[0]
        record = read_record(label)
        shares[f"{subject if subject in _ROLES else 'other'}-one-record"].append(record is not None)
        sizes += [len(set(record.values()))] if record else []
        for role in _ROLES.get(subject, ()):
            true, given = " ".join(label.values[0].get(role, ())), (record or {}).get(role)
            right = bool(true) and given is not None and is_right(role, given, true)
            counts[role].update(right=int(right), given=int(given is not None), true=int(bool(true)))
            if not (blind or right) and (true or given is not None):
                shown = None if given is None else etree.tostring(given, encoding="unicode")[:200]
                print(label.id, role, repr(true[:50]), shown if record else "no record")
    for label in labelled(blind=blind, kind="list") if lists else ():
        found = regions([label.page])
        best = (found[0].records, found[0].probability) if found else ([], 0.0)
        is_list = judge_detail([label.page], *best) <= choose_threshold(main_list(found))
        shares["threads-as-lists" if label.id.startswith("forum") else "lists-as-lists"].append(is_list)
    figures = {name: sum(each) / len(each) for name, each in shares.items()}
    figures |= {
        role: 2 * each["right"] / max(1, each["given"] + each["true"]) for role, each in counts.items()
    }
    print("pages:", *(f"{name} {len(each)}" for name, each in shares.items()), file=sys.stderr)
    return figures | {"median-fields": median(sizes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--at-least", nargs="+", default=[], metavar="NAME=FLOOR")
    parser.add_argument(
        "--lists", action="store_true", help="also see that lists are not taken for one record"
    )
    parser.add_argument("--training", action="store_true")
    parser.add_argument("--by-site", action="store_true")
    arguments = parser.parse_args()
    figures = measure(blind=not arguments.training, lists=arguments.lists)
    print(*(f"{name}={figure:.3f}" for name, figure in figures.items()))
    if arguments.by_site:
        page_types.cross_validate(list(page_types.examples()))
        details.cross_validate(details.tabulate(cases()))
    floors = dict(each.split("=") for each in arguments.at_least)
    if low := [name for name, floor in floors.items() if figures[name] < float(floor)]:
        sys.exit(f"below its floor: {', '.join(low)}")


if __name__ == "__main__":
    main()
