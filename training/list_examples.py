"""List pages with known fields, as the field models learn from them: records, and each one's true values."""

import json
import runpy
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace
from typing import Any

from training.labelled import CORPUS, Labelled, labelled
from xqmid.mine.regions import regions
from xqmid.page import Node, Page, visible_text
from xqmid.roles.vocabulary import roles

#: The site of all invented examples.
MADE = "made"
#: The roles of the corpus's field names, where the two differ.
_ROLES = {
    "name": "title",
    "list-price": "old-price",
    "rent": "price",
    "store": "seller",
    "shop": "seller",
    "wage": "salary",
    "release-date": "date",
    "message": "text",
    "authors": "author",
    "url": "website",
    "site": "source",
    "coupon": "promotion",
    "difficulty": "level",
    "instalments": "monthly-payment",
    "topics": "threads",
    "zip": "postcode",
    "age-group": "audience",
    "certificate": "age-rating",
}


@cache
def scorer() -> Any:
    """The corpus's own score.py, so that training and judging agree on what is right."""
    return SimpleNamespace(**runpy.run_path(str(CORPUS.parent / "score.py")))


@dataclass
class ListExample:
    id: str
    site: str
    page: Page
    records: list[Node]
    #: For each record, the accepted spellings of each of its true fields, folded.
    wanted: list[dict[str, set[str]]]
    #: The role of each true field; empty for one that has none in the vocabulary.
    roles: dict[str, str]
    #: Whether every field is labelled, so that all other text is clutter.
    is_complete: bool

    @property
    def is_made(self) -> bool:
        return self.site == MADE

    @property
    def weight(self) -> float:
        return 0.4 if self.is_made else 1.0 if self.is_complete else 0.6


def examples() -> Iterator[ListExample]:
    """The corpus's `recent` and `lists` pages, and the labelled lists of the pool that are not blind."""
    for kind in ("recent", "lists"):
        for file in sorted((CORPUS / kind).glob("*/truth.json")):
            truth = json.loads(file.read_text(encoding="utf-8"))
            page = scorer().load(file.with_name("page.html"), truth)
            names = {name for record in truth["records"] for name in record}
            named = {name: name.replace("_", "-") for name in names}
            yield from _example(
                file.parent.name, truth["site"], page, truth["records"], named, kind == "recent"
            )
    for each in labelled(blind=False, kind="list"):
        named = {
            field["name"]: field["name" if field["role"] == "other" else "role"] for field in each.fields
        }
        yield from _example(each.id, each.site, each.page, each.records, named, True, each)


def _example(
    name: str,
    site: str,
    page: Page,
    truth: list[dict[str, str]],
    named: dict[str, str],
    is_complete: bool,
    label: Labelled | None = None,
) -> Iterator[ListExample]:
    """The example, with the reading of the page that holds the true records best; nothing if none does."""
    wanted = scorer().spellings(truth)
    readings = [label.nodes] if label else []
    pairs = _paired(readings[0], wanted) if readings else []
    if len(pairs) < 0.9 * len(truth):
        found = [_paired(region.records[0], wanted) for region in regions([page])[:6]]
        pairs = max([pairs, *found], key=len)
    if len(pairs) >= max(2, 0.6 * len(truth)):
        named = {field: _ROLES.get(role, role) for field, role in named.items()}
        named = {field: role if role in roles() else "" for field, role in named.items()}
        records, values = map(list, zip(*pairs, strict=True))
        yield ListExample(name, site.removeprefix("www."), page, records, values, named, is_complete)


def _paired(records: list[Node], wanted: list[dict[str, set[str]]]) -> list[tuple[Node, dict[str, set[str]]]]:
    """Each record with the next true one that it holds nearly all values of."""
    pairs, start = [], 0
    for record in records[:400]:
        text = scorer().fold(visible_text(record))
        for at in range(start, min(start + 6, len(wanted))):
            held = sum(any(form in text for form in forms) for forms in wanted[at].values())
            if wanted[at] and held > 0.7 * len(wanted[at]):
                pairs.append((record, wanted[at]))
                start = at + 1
                break
    return pairs
