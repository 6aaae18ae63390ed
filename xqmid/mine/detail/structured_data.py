"""What pages state for machines: JSON-LD, microdata without text, and `<meta>` tags."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from xqmid.mine.detail.field_candidate import Candidate, Occurrence
from xqmid.page import XHTML, Page
from xqmid.page.outline import squeeze
from xqmid.pattern import Field
from xqmid.xquery import literal

#: The rule's variable for the JSON-LD object that describes the record.
VARIABLE = "described"

#: Types that describe the site or the page's furniture, whatever the page is about.
_FURNITURE = re.compile(
    r"WebSite|\w*Page|\w*List|ListItem|\w*Organization|Corporation|SiteNavigationElement|ImageObject|WP\w+|\w+Action"
)
#: Properties that lead to other records.
_ELSEWHERE = frozenset(
    [
        "review",
        "reviews",
        "comment",
        "isPartOf",
        "hasPart",
        "mainEntityOfPage",
        "potentialAction",
        "itemListElement",
        "isRelatedTo",
        "isSimilarTo",
        "breadcrumb",
        "logo",
        "sameAs",
    ]
)
_DEPTH = 3


def described_type(pages: Sequence[Page]) -> str:
    """The JSON-LD type of the pages' own records, or nothing. Several of a type on a page are a list."""
    sizes: Counter[str] = Counter()
    for page in pages:
        objects = [(kind, each) for each in _objects(page) for kind in _types(each)[:1]]
        counts = Counter(kind for kind, _ in objects)
        for kind, each in objects:
            names = (
                {str(other.get("name")) for its, other in objects if its == kind} if counts[kind] > 1 else ""
            )
            if len(names) <= 1 and not _FURNITURE.fullmatch(kind):
                sizes[kind] += len(each)
    return max(sorted(sizes), key=sizes.__getitem__, default="")


def variables(kind: str) -> tuple[tuple[str, str], ...]:
    """What a pattern must declare for the selectors of `json_candidates`."""
    return ((VARIABLE, f"local:described(., {literal(kind)})"),)


def json_candidates(pages: Sequence[Page], kind: str) -> Iterator[Candidate]:
    """A field for each property of the pages' JSON-LD objects of this type."""
    objects = [next((each for each in _objects(page) if kind in _types(each)), None) for page in pages]
    for keys in dict.fromkeys(keys for each in objects for keys in _paths(each, ())):
        texts = (filter(None, map(squeeze, _stated(each, keys))) for each in objects)
        hits = tuple(tuple(map(Occurrence, each)) for each in texts)
        path = ", ".join(map(literal, keys))
        select = f"local:stated(${VARIABLE}, {f'({path})' if keys[1:] else path})"
        yield Candidate(Field(select, repeated=any(len(each) > 1 for each in hits)), hits, keys[-1])


def meta_candidates(pages: Sequence[Page]) -> Iterator[Candidate]:
    """A field for each `<meta>` that no page has twice. Those that are not microdata are spare."""
    found: dict[tuple[str, str], list[list[str]]] = {}
    for number, page in enumerate(pages):
        for meta in page.tree.iter(f"{{{XHTML}}}meta"):
            for attribute in ("itemprop", "property", "name"):
                if name := meta.get(attribute):
                    contents = found.setdefault((attribute, name), [[] for _ in pages])
                    contents[number].append(squeeze(meta.get("content", "")))
    for (attribute, name), contents in found.items():
        if all(len(each) <= 1 for each in contents):
            hits = tuple(tuple(Occurrence(text) for text in each if text) for each in contents)
            field = Field(f".//h:meta[@{attribute} = {literal(name)}]/string(@content)")
            yield Candidate(field, hits, re.split("[:.]", name)[-1], spare=attribute != "itemprop")


def _objects(page: Page) -> Iterator[dict[str, Any]]:
    """The page's JSON-LD objects, as `local:described` sees them."""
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
        if not isinstance(member, dict) or (keys and "name" in member):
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
