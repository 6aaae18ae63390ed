"""The labelled pages of the corpus's pool: their labels, and the records that those select.

A label holds selectors and names, never a page's text. `training/labels/README.md` has the format.
"""

import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from cssselect import HTMLTranslator
from lxml import etree

import xqmid
from xqmid.page import Page
from xqmid.page.outline import HIDDEN, Node, local_name, outline, squeeze, visible_text

CORPUS = Path(__file__).resolve().parents[2] / "shared" / "corpus"
LABELS = Path(__file__).with_name("labels")


@cache
def pool() -> dict[str, dict[str, Any]]:
    """The pool's index, by page id such as `list-001`."""
    lines = (CORPUS / "pool" / "index.jsonl").read_text(encoding="utf-8").splitlines()
    return {entry["file"].partition(".")[0]: entry for entry in map(json.loads, lines)}


def load_page(page_id: str) -> Page:
    entry = pool()[page_id]
    data = gzip.decompress((CORPUS / "pool" / entry["file"]).read_bytes())
    url = entry["url"] or f"https://{entry['site']}/"
    return xqmid.load(data, url=url, encoding=entry["encoding"])


@cache
def _scored_sites() -> set[str]:
    kinds = ("recent", "lists", "drift", "details")
    files = (file for kind in kinds for file in (CORPUS / kind).glob("*/truth.json"))
    return {json.loads(file.read_text(encoding="utf-8"))["site"].removeprefix("www.") for file in files}


def is_blind(site: str) -> bool:
    """Whether the site is set aside: nothing is trained on it, and nobody reads how xqmid fails on it."""
    site = site.removeprefix("www.")
    return site not in _scored_sites() and hashlib.sha256(f"blind {site}".encode()).digest()[0] < 96


def without_namespace(page: Page) -> etree._Element:
    """A copy of the page's tree in which selectors need no prefix."""
    root = deepcopy(page.tree)
    for element in root.iter("*"):
        element.tag = local_name(element.tag)
    return root


@cache
def _compiled(selector: str) -> etree.XPath:
    if (
        selector == "."
        or selector.startswith(("./", "../", "/", "(", "@"))
        or re.match(r"[\w-]+::", selector)
    ):
        return etree.XPath(selector)
    css, _, attribute = selector.partition(" @")
    prefix = "child::" if css.startswith(">") else "descendant::"
    path = HTMLTranslator().css_to_xpath(css.removeprefix(">").strip(), prefix=prefix)
    return etree.XPath(f"({path})/@{attribute}" if attribute else path)


def select(selector: str, context: etree._Element) -> list[Any]:
    """The visible elements, texts or attributes that a CSS selector or an XPath gives."""
    return [item for item in _compiled(selector)(context) if _is_shown(item)]


def _is_shown(item: Any) -> bool:
    if isinstance(item, str):
        if item.is_attribute:
            return True
        item = item.getparent().getparent() if item.is_tail else item.getparent()
    return not any(
        HIDDEN in each.attrib or each.tag in ("template", "noscript")
        for each in (item, *item.iterancestors())
    )


def values_of(field: dict[str, Any], record: etree._Element) -> list[str]:
    """The values that one labelled field has in one record."""
    items = select(field["select"], record)
    texts = [squeeze(item) if isinstance(item, str) else visible_text(outline(item)) for item in items]
    if "cut" in field:
        texts = [found[1] or "" if (found := re.search(field["cut"], text)) else "" for text in texts]
    texts = [text.strip() for text in texts if re.search(r"[^\W_]", text)]
    return texts if field.get("repeated") else texts[:1]


@dataclass(frozen=True)
class Labelled:
    """One page with its label."""

    id: str
    label: dict[str, Any]

    @property
    def site(self) -> str:
        return pool()[self.id]["site"]

    @property
    def kind(self) -> str:
        """`list`, `detail`, or `none` for a page with no records to speak of."""
        return self.label["kind"]

    @property
    def fields(self) -> list[dict[str, Any]]:
        return self.label.get("fields", [])

    @cached_property
    def page(self) -> Page:
        return load_page(self.id)

    @cached_property
    def root(self) -> etree._Element:
        return without_namespace(self.page)

    @cached_property
    def elements(self) -> list[etree._Element]:
        """The element of each record, or its first, in `root`."""
        return select(self.label["records"], self.root) if self.kind == "list" else [self.root]

    @cached_property
    def nodes(self) -> list[Node]:
        """The same in the page's outline."""
        twins = dict(zip(self.root.iter("*"), self.page.tree.iter("*"), strict=True))
        visible = {node.element: node for node in self.page.body.walk()}
        return [visible[twins[each]] for each in self.elements if twins[each] in visible]

    @cached_property
    def values(self) -> list[dict[str, list[str]]]:
        """For each of `elements`, the values of the fields that it has, by name."""
        rows = ({field["name"]: values_of(field, each) for field in self.fields} for each in self.elements)
        return [{name: values for name, values in row.items() if values} for row in rows]

    @property
    def records(self) -> list[dict[str, str]]:
        """The records as the corpus's `truth.json` has them."""
        return [{name: " ".join(values) for name, values in row.items()} for row in self.values if row]


def labelled(*, blind: bool, kind: str | None = None) -> Iterator[Labelled]:
    """The labelled pages of the blind set, or else of the training set."""
    for file in sorted(LABELS.glob("*.json")):
        each = Labelled(file.stem, json.loads(file.read_text(encoding="utf-8")))
        if is_blind(each.site) == blind and kind in (None, each.kind):
            yield each


def site_pairs(*, blind: bool, most: int = 2) -> Iterator[tuple[str, str, str]]:
    """A site and the ids of two of its `paged` pages: its first page with each of the `most` next ones."""
    sites: dict[str, list[str]] = {}
    for page_id, entry in pool().items():
        if entry["type"] == "paged" and is_blind(entry["site"]) == blind:
            sites.setdefault(entry["site"], []).append(page_id)
    return ((site, first, other) for site, (first, *others) in sites.items() for other in others[:most])
