"""List or detail: the features of some pages and of their best region, and the model that weighs them."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import exp, log1p, sqrt
from pathlib import Path
from statistics import fmean

import numpy as np

from xqmid.mine.detail.amounts import find_money
from xqmid.mine.detail.blend import load_blend
from xqmid.mine.detail.page_context import (
    HEADINGS,
    PageContext,
    build_contexts,
    leads_elsewhere,
    log_scale,
)
from xqmid.mine.detail.page_text import Leaf, PageText, Span, find_block, link_around
from xqmid.mine.detail.structured_data import count_types, read_address, read_meta
from xqmid.mine.labels import LABEL_TAGS, leading_label
from xqmid.page import Node, Page
from xqmid.page.boilerplate import find_kinds
from xqmid.roles.vocabulary import match_names
from xqmid.values.shapes import classify, has_digit, is_dated, is_priced

MODEL, PREFILTER = (Path(__file__).with_name(name) for name in ("page_type.json", "prefilter.json"))
#: The log-odds below which the prefilter is believed. Training prints how many detail pages that loses.
PLAIN_LIST = -3.0

#: What pages say that they are, in their structured data and in the classes of their body.
_TYPES = {
    "product": re.compile("product|book|vehicle|^car$|offer", re.IGNORECASE),
    "article": re.compile("article|blogposting", re.IGNORECASE),
    "thing": re.compile(
        "recipe|movie|event|jobposting|restaurant|residence|house|course|application", re.IGNORECASE
    ),
    "list": re.compile("^itemlist|collection|search", re.IGNORECASE),
    "thread": re.compile("discussion|qapage|comment", re.IGNORECASE),
}
_SINGLE = re.compile(r"single|detail|pdp|product-view|(template|page)-+product\b", re.IGNORECASE)
_SEVERAL = re.compile("archive|category|collection|search|listing|forum|topic|thread|home", re.IGNORECASE)
#: What addresses say of their pages.
_ADDRESSES = {
    "product": re.compile(
        r"/(produ[ck]t\w*|item|p|dp|ip|pdp?|goods|details?|recipes?|listings?)[/.-].", re.IGNORECASE
    ),
    "list": re.compile(
        r"categor|catalog|collections/[^/]*$|search|/tags?/|page[=/]|[?&](q|p|s)=|list\b", re.IGNORECASE
    ),
    "thread": re.compile("forum|thread|topic|/t/|question|discuss|board|communit|comments", re.IGNORECASE),
    "article": re.compile(r"/(blogs?|news|articles?|posts?|20\d\d)/."),
}
_SORTING = re.compile(
    r"sort|filter|\d (results|products|items)|정렬|сортир|排序|ordenar|trier", re.IGNORECASE
)
_BYLINE = re.compile(r"(\w+ )?(by|von|par|por)\b", re.IGNORECASE)
_SHAPE = re.compile(r"[^\W\d]+(?:[ ,.'-]+[^\W\d]+)*|(\d[\d.,]*)")
#: So many texts after the headline are near it.
_NEAR = 60
#: A text of so many characters is prose.
_PROSE = 80
_SAMPLE = 12
#: The share of their kinds of element that the pages of one template have in common.
_SHARED_KINDS = 0.6


def estimate_detail(pages: Sequence[Page], records: Sequence[Sequence[Node]], probability: float) -> float:
    """The probability that the pages hold one record each, given their best region and its probability.

    A prefilter, which reads none of the text, settles the plain lists.
    """
    odds = weigh(_load_prefilter(), describe_briefly(pages[0], records[0], probability))
    if odds <= PLAIN_LIST:
        return 1 / (1 + exp(-odds))
    model, row = load_blend(MODEL), describe_pages(pages, records, probability)
    return float(model.predict(np.array([[row[name] for name in model.features]]), [""])[0])


@cache
def _load_prefilter() -> dict[str, float]:
    return dict(json.loads(PREFILTER.read_bytes()))


def weigh(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    """A linear model's log-odds. Its bias is the weight of ""."""
    return sum(weight * (log_scale(features[name]) if name else 1) for name, weight in weights.items())


def same_template(one: Page, other: Page) -> bool:
    """Whether the pages are built of mostly the same kinds of element."""
    ours, theirs = (
        {(node.parent and node.parent.tag, node.tag, node.classes[:1]) for node in page.body.walk()}
        for page in (one, other)
    )
    return len(ours & theirs) >= _SHARED_KINDS * sqrt(len(ours) * len(theirs))


def describe_briefly(page: Page, records: Sequence[Node], probability: float) -> dict[str, float]:
    """The features that need none of the page's text."""
    nodes = [node for record in records for node in ([record] if record.order else record.elements)]
    heading = next((node for node in page.body.walk() if node.tag == "h1"), None)
    share = sum(node.end - node.index for node in nodes) / (page.body.end - page.body.index)
    return {
        "probability": probability,
        "records": len(records),
        "node_share": share,
        "sure_share": share * probability,
        "has_heading": bool(heading),
        "heading_distance": abs(nodes[0].index - heading.index) if nodes and heading else 0,
        **_describe_statements(page),
    }


def describe_pages(
    pages: Sequence[Page], records: Sequence[Sequence[Node]], probability: float
) -> dict[str, float]:
    """The model's features: the mean of each page's, and how the pages differ."""
    contexts = build_contexts([PageText(page) for page in pages])
    rows = [_describe_page(*each) for each in zip(contexts, records, strict=True)]
    mean = {name: fmean(row[name] for row in rows) for name in rows[0]}
    headlines = {re.sub(r"\d+", "", each.layout.text(each.headline)) for each in contexts}
    differ = 0 if len(pages) == 1 else 1 if len(headlines) > 1 else -1
    return {
        **mean,
        **describe_briefly(pages[0], records[0], probability),
        "headlines_differ": differ,
        "varying_between": mean["brief_between"] * (differ > 0),
        "varying_bylines": mean["bylines_between"] * (differ > 0),
        "facts_unopposed": mean["labels"] * (1 - probability),
    }


def _describe_page(context: PageContext, records: Sequence[Node]) -> dict[str, float]:
    layout, headline = context.layout, context.headline
    spans = [span for record in records if (span := _find_span(layout, record))]
    listed = {number for span in spans for number in range(*span)}
    first = spans[0][0] if spans else len(layout.leaves)
    after = layout.spans[headline][1] if headline.parent else 0
    outside = [leaf for leaf in layout.leaves[after:] if leaf.number not in listed]
    own = [leaf for leaf in outside if not context.is_listed(leaf.parent)]
    near = [leaf for leaf in own if leaf.number < after + _NEAR]
    between = [leaf for leaf in own if leaf.number < first]
    opening = between[:_SAMPLE]
    inside = [layout.leaves[number] for number in listed]
    prices = [leaf.number for leaf in own[: 3 * _NEAR] if _is_price(leaf)]
    buttons = [layout.spans[node][0] for node in context.buy_buttons]
    labels = {leaf.text.partition(":")[0] for leaf in own[: 3 * _NEAR] if _is_label(leaf)}

    def measure(leaves: Iterable[Leaf], least: int = 0) -> int:
        return sum(
            len(leaf.text) for leaf in leaves if len(leaf.text) > least and leaf.text not in context.shared
        )

    own_share, covered = context.compare_with_title(layout.text(headline))
    return {
        "list_share": measure(inside) / (1 + measure(layout.leaves)),
        "record_share": measure(inside) / (1 + measure(layout.leaves)) / max(1, len(spans)),
        "listed_elsewhere": log1p(measure(outside)) - log1p(measure(own)),
        "paragraphs": sum(leaf.parent.tag == "p" and len(leaf.text) > 2 * _PROSE for leaf in own),
        "codes": sum(
            len(leaf.text) < 30 and "sku" in match_names(leaf.text.partition(":")[0])
            for leaf in own[: 3 * _NEAR]
        ),
        "quantity_fields": len(layout.page.tree.xpath("//*[@name = 'quantity' or @name = 'qty']")),
        "grid_share": measure(leaf for leaf in layout.leaves[after:] if _is_in_grid(leaf))
        / (1 + measure(layout.leaves[after:])),
        "list_against_rest": log1p(measure(inside)) - log1p(measure(own)),
        "list_against_prose": log1p(measure(inside)) - log1p(measure(own, _PROSE)),
        "list_distance": log_scale(first - after),
        "headline_in_list": context.start in listed,
        "headline_rank": max(HEADINGS.get(each.tag, 0) for each in (headline, headline.parent or headline)),
        "headline_words": layout.text(headline).count(" "),
        "headline_digits": bool(has_digit(layout.text(headline))),
        "headline_in_title": own_share,
        "title_in_headline": covered,
        "prose": log1p(measure(own, _PROSE)),
        "prose_between": log1p(measure(between, _PROSE)),
        "texts_between": sum(leaf.text not in context.shared for leaf in between),
        "brief_between": sum(len(each.text) < _PROSE and each.text not in context.shared for each in opening),
        "counted_between": any(_SORTING.search(leaf.text[:30]) for leaf in opening),
        "bylines_near": any(_BYLINE.match(leaf.text) or "author" in _name_roles(leaf) for leaf in near[:6]),
        "bylines_between": any(_BYLINE.match(leaf.text) for leaf in opening[:3]),
        "labels": len(labels),
        "column_heads": sum(
            _is_column_head(find_block(leaf)) for leaf in layout.leaves[after:first][-_SAMPLE:]
        ),
        "colons": sum(leaf.text.count(": ") for leaf in layout.leaves[after : after + _SAMPLE]),
        "labels_between": sum(map(_is_label, between[:_NEAR])),
        "dates_near": sum(len(leaf.text) < _PROSE and bool(is_dated(leaf.text)) for leaf in near[:15]),
        "prices_near": sum(map(_is_price, near)),
        "price_distance": log1p(prices[0] - after) if prices else 9,
        "price_before_list": bool(prices) and prices[0] < first,
        "buy_buttons": len(buttons),
        "amounts": sum(map(_is_price, layout.leaves[after : after + 10 * _NEAR])),
        "list_kinship": context.measure_kinship(layout.leaves[first].parent, headline) if spans else 9,
        "pagers": sum(
            "pager" in find_kinds(node) for node in layout.nodes if node.tag in ("nav", "ul", "div")
        ),
        "buy_distance": next((log_scale(each - after) for each in buttons if each not in listed), 9),
        "sorting": sum(len(leaf.text) < 30 and bool(_SORTING.search(leaf.text)) for leaf in outside[:_NEAR]),
        "roles_near": len({role for leaf in near for role in _name_roles(leaf)}),
        **_describe_records(context, records, spans),
    }


def _describe_records(
    context: PageContext, records: Sequence[Node], spans: Sequence[Span]
) -> dict[str, float]:
    layout = context.layout
    rows = [layout.leaves[start:end][:_NEAR] for start, end in spans[:_SAMPLE]]
    node = rows[0][0].parent if rows else layout.body
    holder = next((each for each in node.ancestors() if layout.spans[each][1] >= spans[-1][1]), node)
    shapes = Counter(_SHAPE.sub(lambda found: "9" if found[1] else "a", row[-1].text) for row in rows)

    def share(tests: Iterable[object]) -> float:
        return sum(map(bool, tests)) / max(1, len(rows))

    alike = max(shapes.values(), default=0) / max(1, len(rows))
    facts = share(
        len(row[0].text) < 30 and row[0].parent.tag != "label" and match_names(row[0].text) for row in rows
    )
    return {
        "record_texts": sum(map(len, rows)) / max(1, len(rows)),
        "record_characters": sum(len(leaf.text) for row in rows for leaf in row) / max(1, len(rows)),
        "records_linked": share(any(link_around(leaf.parent) for leaf in row[:5]) for row in rows),
        "records_priced": share(any(map(_is_price, row)) for row in rows),
        "records_signed": share(any("author" in _name_roles(leaf) for leaf in row) for row in rows),
        "records_dated": share(any(is_dated(leaf.text[:40]) for leaf in row) for row in rows),
        "records_labelled": share(_is_label(row[0]) for row in rows),
        "records_named": facts,
        "records_alike": alike,
        "records_gridded": share(len(row) > 2 and find_block(row[-1]).tag == "td" for row in rows),
        "records_figures": share(sum(classify(leaf.text) == "number" for leaf in row) > 1 for row in rows),
        "records_prose": share(any(len(leaf.text) > _PROSE for leaf in row) for row in rows),
        "records_pictured": share(
            any(each.tag == "img" for each in node.walk()) for node in records[:_SAMPLE]
        ),
        "records_facts": share(len(row) < 4 and _is_label(row[0]) for row in rows) * (facts + 1 - alike),
        "records_open_alike": 1 - len({row[0].text for row in rows}) / max(1, len(rows)),
        "list_elsewhere": leads_elsewhere(context.find_section(holder)[1] + context.find_section(node)[1]),
        "headings_between": context.find_section(holder)[0],
        **context.describe_zones(holder),
    }


def _describe_statements(page: Page) -> dict[str, float]:
    meta, classes = read_meta(page), " ".join(page.body.classes)
    types, kind = count_types(page), meta.get("og:type", "")
    address = read_address(page, meta)
    counts = {
        name: sum(count for each, count in types.items() if words.search(each) and "Offer" not in each)
        for name, words in _TYPES.items()
    }
    return {
        **{
            f"stated_{name}": count if name in ("list", "thread") else 0 < count < 4
            for name, count in counts.items()
        },
        "stated_many": max(counts["product"], counts["thing"], counts["article"]),
        "stated_og_product": "product" in kind and "group" not in kind,
        "stated_og_article": kind == "article",
        "stated_price": any("price" in (name or "") for name in meta),
        "stated_next": bool(page.tree.xpath("*/*[@rel = 'next'][contains(@href, 'page')]")),
        **{f"stated_address_{name}": bool(words.search(address)) for name, words in _ADDRESSES.items()},
        "stated_address_words": address.rstrip("/").rpartition("/")[2].count("-"),
        "class_single": bool(_SINGLE.search(classes)),
        "class_several": bool(_SEVERAL.search(classes)),
    }


def _name_roles(leaf: Leaf) -> Iterable[str]:
    return (
        role for name in leaf.parent.classes[:2] for role, firm in match_names(name).items() if firm > 0.7
    )


def _is_price(leaf: Leaf) -> bool:
    return len(leaf.text) < 40 and bool(
        find_money(leaf.text) or (is_priced(f"{leaf.text}0") and len(leaf.text) < 4)
    )


def _is_in_grid(leaf: Leaf) -> bool:
    """Whether the text is brief and has a cell in a row of three or more."""
    cell = find_block(leaf)
    return len(leaf.text) < _PROSE and cell.tag in ("td", "th") and len((cell.parent or cell).elements) > 2


def _is_column_head(cell: Node) -> bool:
    return cell.tag == "th" and all(each.tag == "th" for each in (cell.parent or cell).elements[:2])


def _is_label(leaf: Leaf) -> bool:
    if (_is_in_grid(leaf) and ":" not in leaf.text) or _is_column_head(find_block(leaf)):
        return False
    return leaf.parent.tag in LABEL_TAGS - {"label"} or bool(leading_label(leaf.text))


def _find_span(layout: PageText, record: Node) -> Span | None:
    """Where a record's texts lie. One that is a run of siblings is no node of the page."""
    nodes = [record] if record in layout.spans else [node for node in record.walk() if node in layout.spans]
    span = (layout.spans[nodes[0]][0], max(layout.spans[node][1] for node in nodes)) if nodes else (0, 0)
    return span if span[0] < span[1] else None
