"""What pages state for machines: JSON-LD, microdata, `<meta>` tags and data attributes."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from xqmid.mine.detail.field_candidate import FieldCandidate, Occurrence
from xqmid.page import XHTML, Page
from xqmid.page.outline import squeeze
from xqmid.pattern import Field
from xqmid.xquery import literal

#: The rule's variable for the JSON-LD objects that describe the record.
VARIABLE = "described"

#: Types that describe the site or the page, whatever the page is about.
_OF_THE_SITE = re.compile(
    r"WebSite|\w*Page|\w*List|ListItem|\w*Organization|Corporation|SiteNavigationElement|ImageObject|WP\w+|\w+Action"
)
#: Types that are what a page is about, whatever else it describes; the surest last.
_SUBJECTS = ("Article", "Posting", "Recipe", "Product", "ProductGroup")
#: Properties that tell of other records or of the site's terms.
_ELSEWHERE = frozenset(
    """review reviews comment isPartOf hasPart mainEntityOfPage potentialAction itemListElement isRelatedTo
    isSimilarTo breadcrumb logo sameAs shippingDetails hasMerchantReturnPolicy additionalProperty
    highPrice""".split()
)
#: Properties whose objects have more to tell than their name.
_OFFERS = ("offers", "hasVariant", "priceSpecification")
#: Microdata that pages put into elements which they do not show.
_OFTEN_HIDDEN = ("sku", "price", "productID")
_DEPTH = 3
_DATA_ATTRIBUTE = re.compile(r"data-(product[-_]?|item-?)?(sku|price|brand|code)")
#: What stands before the value in `https://schema.org/InStock` and in `sku:A-12`.
_PREFIX = r"(?:https?:)?//schema\.org/|sku:"
_TERM = f"^(?:{_PREFIX})?(.+)$"


def read_meta(page: Page) -> dict[str | None, str]:
    """The content of each `<meta>` by its name or property."""
    metas = page.tree.iter(f"{{{XHTML}}}meta")
    return {each.get("property") or each.get("name"): each.get("content", "") for each in metas}


def read_address(page: Page, meta: Mapping[str | None, str]) -> str:
    """The address that the page gives as its own, or else the one that it came from."""
    return meta.get("og:url") or page.tree.xpath("string(*/*[@rel = 'canonical']/@href)") or page.base


def count_types(page: Page) -> Counter[str]:
    """How many JSON-LD objects and microdata items of each type the page has."""
    items = page.tree.xpath("//@itemtype")
    kinds = [*(kind for each in _objects(page) for kind in _types(each)[:1]), *items]
    return Counter(kind.rpartition("/")[2] for kind in kinds)


def described_type(pages: Sequence[Page]) -> str:
    """The JSON-LD type of the pages' own records, or nothing. Many of a type on a page are a list."""
    sizes: Counter[str] = Counter()
    for page in pages:
        names: dict[str, set[str]] = {}
        objects = [(kind, each) for each in _objects(page) for kind in _types(each)[:1]]
        for kind, each in objects:
            names.setdefault(kind, set()).add(str(each.get("name"))[:12])
        for kind, each in objects:
            if len(names[kind]) <= 3 and not _OF_THE_SITE.fullmatch(kind):
                sizes[kind] += len(each)

    def merit(kind: str) -> tuple[int, int]:
        return max((rank for rank, end in enumerate(_SUBJECTS) if kind.endswith(end)), default=-1), sizes[
            kind
        ]

    return max(sorted(sizes), key=merit, default="")


def variables(kind: str) -> tuple[tuple[str, str], ...]:
    """What a pattern must declare for the selectors of `json_candidates`."""
    return ((VARIABLE, f"local:json-ld(., {literal(kind)})"),)


def json_candidates(pages: Sequence[Page], kind: str) -> Iterator[FieldCandidate]:
    """A field for each property of the pages' JSON-LD objects of this type."""
    objects = [[each for each in _objects(page) if kind in _types(each)] for page in pages]
    for keys in dict.fromkeys(keys for each in objects for keys in _paths(each, ())):
        texts = [list(filter(None, map(squeeze, _stated(each, keys)))) for each in objects]
        several = (len(list(_stated(each[:1], keys))) > 1 for each in objects)
        repeated = keys[0] not in _OFFERS and any(several)
        path = ", ".join(map(literal, keys))
        select = f"local:stated(${VARIABLE}, {f'({path})' if keys[1:] else path})"
        name = " ".join(keys) if keys[0] == "hasVariant" or keys[-1] == "value" else keys[-1]
        yield _propose(Field(select, repeated=repeated), texts, name)


def attribute_candidates(pages: Sequence[Page]) -> Iterator[FieldCandidate]:
    """A field for the first value of each `<meta>`, microdata property and telling data attribute."""
    found: dict[tuple[str, str], list[list[str]]] = {}
    for number, page in enumerate(pages):
        for select, name, value in _attributes(page):
            if (text := squeeze(value)) and name not in _ELSEWHERE:
                found.setdefault((select, name), [[] for _ in pages])[number].append(text)
    for (select, name), texts in found.items():
        several = max(len(set(each)) for each in texts) > 1
        words = re.sub(r"^(og|twitter|product|article|data)[:-]", "", name)
        yield _propose(Field(select), texts, words, spare="@itemprop" not in select, positions=several)


def _attributes(page: Page) -> Iterator[tuple[str, str, str]]:
    """(selector, name, value) for each statement in an attribute."""
    for element in page.tree.iter("*"):
        is_meta = element.tag == f"{{{XHTML}}}meta"
        for key, name in element.items():
            if key == "itemprop" or (is_meta and key in ("property", "name")):
                for holder in ("content", "href") if name == "availability" else ("content",):
                    step = f"{'*' if key == 'itemprop' else 'h:meta'}[@{key} = {literal(name)}]"
                    yield f".//{step}/string(@{holder})", name, element.get(holder, "")
                if key == "itemprop" and name in _OFTEN_HIDDEN and not len(element):
                    yield f".//*[@itemprop = {literal(name)}][not(*)]/string()", name, element.text or ""
            elif key.startswith("data-") and _DATA_ATTRIBUTE.fullmatch(key):
                yield f".//*/@{key}/string()", key, name


def _propose(field: Field, texts: Sequence[Sequence[str]], name: str, **traits: Any) -> FieldCandidate:
    texts = [each if field.repeated else each[:1] for each in texts]
    if any(re.match(_PREFIX, text) for each in texts for text in each):
        field = Field(field.select, cut=_TERM, repeated=field.repeated)
        texts = [[found[1] for text in each if (found := re.match(_TERM, text))] for each in texts]
    return FieldCandidate(field, tuple(tuple(map(Occurrence, each)) for each in texts), name, **traits)


def _objects(page: Page) -> Iterator[dict[str, Any]]:
    """The page's JSON-LD objects, as `local:json-ld` sees them."""
    for script in page.tree.iter(f"{{{XHTML}}}script"):
        if "ld+json" not in script.get("type", ""):
            continue
        try:
            data = json.loads(re.sub("[ \t\r\n]+", " ", script.text or ""), parse_constant=int)
        except (ValueError, RecursionError):
            continue
        for top in _members(data):
            if isinstance(top, dict):
                inner = (*_members(top.get("@graph")), *_members(top.get("mainEntity")))
                yield from (each for each in (top, *inner) if isinstance(each, dict))


def _members(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _types(described: dict[str, Any]) -> list[str]:
    return [kind for kind in _members(described.get("@type")) if isinstance(kind, str)]


def _paths(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for member in _members(value):
        if not isinstance(member, dict) or (keys and keys[-1] not in _OFFERS and "name" in member):
            if keys:
                yield keys
        elif len(keys) < _DEPTH:
            for key, inner in member.items():
                if key[:1].isalpha() and key not in _ELSEWHERE:
                    yield from _paths(inner, (*keys, key))


def _stated(value: Any, keys: tuple[str, ...]) -> Iterator[str]:
    for member in _members(value):
        if isinstance(member, dict):
            yield from _stated(member.get(keys[0] if keys else "name"), keys[1:])
        elif not keys and isinstance(member, str):
            yield member
        elif not keys and type(member) in (int, float):
            yield f"{Decimal(str(member)).normalize():f}"
