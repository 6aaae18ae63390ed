"""Seeded changes to a list page's markup, of the kinds that sites make. None alters what the records say."""

import copy
import random
from collections.abc import Callable
from dataclasses import dataclass

from lxml import etree

import xqmid
from xqmid.mine.regions import regions
from xqmid.page import XHTML, Page

Element = etree._Element


@dataclass
class Draft:
    """A copy of a page that may be changed, with the elements that are its records."""

    root: Element
    records: list[Element]
    url: str | None

    @classmethod
    def of(cls, page: Page) -> "Draft":
        nodes = regions([page])[0].records[0]
        return cls(page.tree, list(dict.fromkeys(node.element for node in nodes)), page.url).copy()

    def copy(self) -> "Draft":
        root = copy.deepcopy(self.root)
        twins = dict(zip(self.root.iter(), root.iter(), strict=True))
        return Draft(root, [twins[record] for record in self.records], self.url)

    def half(self, which: int) -> "Draft":
        """With only the first half of the records, 0, or the second, 1."""
        draft, middle = self.copy(), len(self.records) // 2
        halves = draft.records[:middle], draft.records[middle:]
        for record in halves[1 - which]:
            if record.getparent() is not None:
                record.getparent().remove(record)
        return Draft(draft.root, halves[which], self.url)

    def changed(self, mutation: "Mutation", seed: int = 0) -> "Draft":
        draft = self.copy()
        mutation(draft, random.Random(seed))
        return draft

    def page(self) -> Page:
        """As a site would send it."""
        root = copy.deepcopy(self.root)
        for element in root.iter("*"):
            element.tag = etree.QName(element).localname
            if element.get("data-xqmid-hidden") is not None:
                element.set("hidden", "")
        html = etree.tostring(root, method="html", encoding="utf-8", doctype="<!doctype html>")
        return xqmid.load(html, url=self.url, encoding="utf-8")


Mutation = Callable[[Draft, random.Random], None]


def make_element(tag: str, text: str = "", **attributes: str) -> Element:
    element = etree.Element(
        f"{{{XHTML}}}{tag}", {name.rstrip("_"): value for name, value in attributes.items()}
    )
    element.text = text
    return element


def _is(element: Element, *tags: str) -> bool:
    return etree.QName(element).localname in tags


def _rename(elements: list[Element], name: Callable[[], str]) -> None:
    names: dict[str, str] = {}
    for element in elements:
        for attribute in ("class", "id"):
            if tokens := element.get(attribute, "").split():
                element.set(
                    attribute, " ".join(names.get(each) or names.setdefault(each, name()) for each in tokens)
                )


def invent_word(chance: random.Random) -> str:
    return "".join(chance.choice("bdfklmnprst") + chance.choice("aeiou") for _ in range(3))


def _holder(draft: Draft) -> Element:
    """The nearest element around all the records that is no part of a table."""
    around = set(draft.records[-1].iterancestors())
    return next(
        each for each in draft.records[0].iterancestors() if each in around and not _is(each, "tbody", "tr")
    )


def _fork(record: Element) -> Element:
    """The outermost element of a record that has several children with text."""
    while len(parts := [child for child in record if "".join(child.itertext()).strip()]) == 1:
        record = parts[0]
    return record


def renamed(draft: Draft, chance: random.Random) -> None:
    _rename(list(draft.root.iter("*")), lambda: invent_word(chance))


def hashed(draft: Draft, chance: random.Random) -> None:
    _rename(list(draft.root.iter("*")), lambda: f"css-{chance.getrandbits(28):07x}")


def fields_renamed(draft: Draft, chance: random.Random) -> None:
    _rename(
        [each for record in draft.records for each in record.iterdescendants("*")],
        lambda: invent_word(chance),
    )


def retagged(draft: Draft, chance: random.Random) -> None:
    """New classes, and other tags within the records."""
    renamed(draft, chance)
    tags = {
        "p": "div",
        "span": "i",
        "b": "span",
        "strong": "b",
        "h2": "h4",
        "h3": "h2",
        "h4": "h3",
        "small": "span",
    }
    for element in {each for record in draft.records for each in record.iterdescendants("*")}:
        element.tag = tags.get(etree.QName(element).localname, element.tag)


def half_renamed(draft: Draft, chance: random.Random) -> None:
    _rename(draft.records[len(draft.records) // 2 :], lambda: invent_word(chance))


def wrapped(draft: Draft, chance: random.Random) -> None:
    name = invent_word(chance)
    for holder in [*draft.records, _holder(draft)]:
        if not _is(holder, "tr", "table", "ul", "ol", "dl"):
            wrapper = make_element("div", holder.text, class_=name)
            wrapper.extend(list(holder))
            holder.text = None
            holder.append(wrapper)


def banners(draft: Draft, chance: random.Random) -> None:
    words = "Sign up today and save on your first order"
    _holder(draft).addprevious(make_element("div", words, class_=invent_word(chance)))
    record = chance.choice(draft.records)
    banner = make_element(etree.QName(record).localname, class_=invent_word(chance))
    banner.append(make_element("td", words, colspan="9") if _is(record, "tr") else make_element("em", words))
    record.addprevious(banner)


def moved(draft: Draft, chance: random.Random) -> None:
    body, holder = draft.root.find("{*}body"), _holder(draft)
    if holder is not body:
        section = make_element("section", class_=invent_word(chance))
        section.append(holder)
        body.insert(chance.randrange(len(body) + 1), section)


def reordered(draft: Draft, chance: random.Random) -> None:
    """The parts of each record in reverse; in a table, the columns with their heads."""
    rows = _is(draft.records[0], "tr") and list(_holder(draft).iter("{*}tr"))
    for fork in rows or map(_fork, draft.records):
        fork[:] = list(fork)[::-1]


def field_added(draft: Draft, chance: random.Random) -> None:
    """A new first part in each record, in the element that its first part had."""
    rows = _is(draft.records[0], "tr") and list(_holder(draft).iter("{*}tr"))
    for fork in rows or map(_fork, draft.records):
        if first := [child for child in fork if "".join(child.itertext()).strip()][:1]:
            words = (
                "Ref"
                if _is(first[0], "th")
                else f"{invent_word(chance).upper()}-{chance.randrange(1000, 9999)}"
            )
            first[0].addprevious(make_element(etree.QName(first[0]).localname, words))


MUTATIONS: list[Mutation] = [
    renamed,
    hashed,
    fields_renamed,
    retagged,
    half_renamed,
    wrapped,
    banners,
    moved,
    reordered,
    field_added,
]
