"""Detail pages with their true fields, and which of their candidates are right."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lxml import etree

import xqmid
from training.labelled import CORPUS, LABELS, Labelled, is_blind, labelled, load_page, pool, select, values_of
from training.made_details import make_detail_site
from xqmid.mine.detail import structured_data
from xqmid.mine.detail.amounts import read_numbers
from xqmid.mine.detail.field_candidate import FieldCandidate
from xqmid.mine.detail.field_model import ANY
from xqmid.mine.detail.page_text import PageText, Span, fold
from xqmid.page import Page
from xqmid.roles.vocabulary import match_names, roles
from xqmid.values.shapes import is_dated

_MADE_SITES = 360
#: The roles of the fields of the corpus's `details`, where their names are none.
_ROLES = {
    **dict.fromkeys(("name", "model"), "title"),
    **dict.fromkeys(("publication_date", "date_posted"), "date"),
    "manufacturer": "brand",
    "isbn_13": "gtin",
}
#: The JSON-LD properties that label an article for free.
_STATED = {"author": "author", "datePublished": "date"}
_OF_PRODUCTS = ("brand", "availability", "gtin", "rating", "reviews", "color", "weight")
_PROSE = ("description", "text", "features")


@dataclass(frozen=True)
class Truth:
    """One true field of one page. It has no span if the page only states it, or its place is unknown."""

    role: str
    texts: Sequence[str]
    span: Span | None = None


@dataclass(frozen=True)
class Case:
    """Some pages of one site."""

    name: str
    site: str
    layouts: Sequence[PageText]
    truths: Sequence[Sequence[Truth]]
    #: Whether a role that is not among the truths is absent from the page.
    is_complete: bool = True
    weight: float = 1.0


def cases() -> Iterator[Case]:
    """The labelled pool, its other articles, the corpus's `details`, and made sites. No blind site."""
    sites = Counter(each.site for each in labelled(blind=False, kind="detail"))
    for each in labelled(blind=False, kind="detail"):
        layout = PageText(each.page)
        yield Case(
            each.id, each.site, [layout], [list(_read_label(each, layout))], weight=sites[each.site] ** -0.5
        )
    for name, entry in list(pool().items())[::2]:
        if (
            entry["type"] == "article"
            and not is_blind(entry["site"])
            and not (LABELS / f"{name}.json").exists()
        ):
            page = load_page(name)
            if len(truths := list(_read_statements(page))) > 1:
                yield Case(name, entry["site"], [PageText(page)], [truths], is_complete=False, weight=0.5)
    for site, name, pages, values in corpus_sites():
        truths = [
            [
                Truth(_ROLES.get(key, key if key in roles() else "other"), texts)
                for key, texts in each.items()
                if texts
            ]
            for each in values
        ]
        layouts = [PageText(page) for page in pages[:3]]
        yield Case(f"details-{name}", site, layouts, truths[:3], is_complete=False, weight=0.7)
        yield Case(f"details-{name}-alone", site, layouts[-1:], truths[2:3], is_complete=False)
    for seed in range(_MADE_SITES):
        layouts = [PageText(xqmid.load(html)) for html in make_detail_site(seed, 3 if seed % 3 == 0 else 1)]
        truths = [list(_read_marks(layout)) for layout in layouts]
        yield Case(f"made-{seed}", f"made-{seed}", layouts, truths, weight=0.3)


def corpus_sites() -> Iterator[tuple[str, str, list[Page], list[dict[str, list[str]]]]]:
    """(site, name, pages, their values) for each site of the corpus's `details`."""
    for file in sorted(CORPUS.glob("details/*/truth.json")):
        truth = json.loads(file.read_bytes())
        pages = [xqmid.load((file.parent / name).read_bytes()) for name in truth["pages"]]
        yield truth["site"], file.parent.name, pages, list(truth["pages"].values())


def _read_label(label: Labelled, layout: PageText) -> Iterator[Truth]:
    twins = dict(zip(label.root.iter("*"), label.page.tree.iter("*"), strict=True))
    spans = {node.element: span for node, span in layout.spans.items()}
    for each in label.fields:
        if texts := values_of(each, label.root):
            items = select(each["select"], label.root)
            elements = [item if isinstance(item, etree._Element) else _holder(item) for item in items]
            found = [spans[twins[element]] for element in elements if twins.get(element) in spans]
            found = [span for span in found if span[0] < span[1]]
            span = (
                (found[0][0], found[-1 if each.get("repeated") or "cut" in each else 0][1]) if found else None
            )
            yield Truth(each["role"] if each["name"] == each["role"] else "other", texts, span)


def _holder(text: etree._ElementUnicodeResult) -> etree._Element:
    return text.getparent().getparent() if text.is_tail else text.getparent()


def _read_statements(page: Page) -> Iterator[Truth]:
    for each in structured_data.json_candidates([page], structured_data.described_type([page])):
        if each.itemprop in _STATED and each.values[0]:
            yield Truth(_STATED[each.itemprop], each.values[0])


def _read_marks(layout: PageText) -> Iterator[Truth]:
    marked = [node for node in layout.nodes if "data-truth" in node.attrs]
    yield from (Truth(node.attrs["data-truth"], [layout.text(node)], layout.spans[node]) for node in marked)
    for each in structured_data.json_candidates([layout.page], "Product"):
        if each.itemprop == "sku" and all(node.attrs["data-truth"] != "sku" for node in marked):
            yield Truth("sku", each.values[0])


def grade(candidate: FieldCandidate, page: int, role: str, case: Case) -> float | None:
    """1 if the candidate has the role on that page, 0 if not, and None where the labels cannot tell."""
    truths = [truth for truth in case.truths[page] if role in (ANY, truth.role)]
    grades = [_compare(candidate, page, truth) for truth in truths]
    if 1 in grades:
        return 1
    if role == ANY and not case.is_complete:
        return 0 if len(case.layouts) > 1 and candidate.constant else None if None in grades else -1
    if not truths and case.is_complete and role not in ("price", "old-price", "sku", "title"):
        # The labels leave out what a page only states, and the less telling of many labelled facts.
        is_sold = any(truth.role == "price" for truth in case.truths[page])
        if match_names(candidate.field.label if candidate.sole else candidate.itemprop).get(role) == 1:
            return (
                1
                if role in (_OF_PRODUCTS if is_sold else ("author", "date"))
                else None
                if candidate.sole
                else 0
            )
    return None if None in grades or not (truths or case.is_complete) else 0


def _compare(candidate: FieldCandidate, page: int, truth: Truth) -> float | None:
    hits = candidate.hits[page]
    text, true = " ".join(hit.text for hit in hits), " ".join(truth.texts)
    start, end = hits[0].span[0], hits[-1].span[1]
    is_shown = hits[0].node is not None
    is_there = truth.span is not None and start < truth.span[1] and truth.span[0] < end
    kind = roles()[truth.role].kind if truth.role in roles() else "text"
    if truth.role in _PROSE:
        if not is_shown or truth.span is None:
            return None if fold(text)[:30] == fold(true)[:30] or candidate.itemprop == "description" else 0
        shorter, longer = sorted((len(text), len(true)))
        return 0 if not is_there or shorter < 0.6 * longer else 1 if shorter > 0.85 * longer else None
    if not is_same(text, true, kind) and all(fold(text) != fold(each) for each in truth.texts):
        if truth.span is None and is_shown and truth.role == "date" and is_dated(text):
            return None
        if (
            truth.role == "date"
            and not is_shown
            and re.search("published", candidate.itemprop, re.IGNORECASE)
        ):
            return 1
        is_close = fold(true) in fold(text) or fold(text) in fold(true)
        is_near = is_close and kind != "money" and len(true) * 0.6 < len(text) < len(true) * 1.3 + 4
        is_stock = truth.role == "availability" == candidate.itemprop.split(" ")[-1]
        return None if (is_near and truth.role not in ("sku", "title")) or is_stock else 0
    if truth.role == "title" and truth.span is None and is_shown:
        return (
            1 if {"h1", "h2"} & {node.tag for node in (hits[0].node, hits[0].node.parent) if node} else None
        )
    if truth.role == "title" and not is_shown and truth.span:
        return None
    is_stated = not is_shown and kind != "number"
    return 1 if is_there or is_stated or (truth.span is None and is_shown) else None


def is_same(text: str, true: str, kind: str) -> bool:
    """Whether two texts give one value of this kind."""
    if kind in ("money", "number") and (wanted := read_numbers(true)):
        given = read_numbers(text)
        return given[:1] == wanted[:1] and len(given) <= len(wanted) and len(text) < len(true) + 16
    if kind == "date" and (day := re.match(r"(\d{4})-\d\d-(\d\d)T", true)):
        numbers = set(map(int, re.findall(r"\d+", text)))
        return text[:10] == true[:10] or (
            len(text) < 32 and bool(is_dated(text)) and {int(day[1]), int(day[2])} <= numbers
        )
    return fold(text) == fold(true)
