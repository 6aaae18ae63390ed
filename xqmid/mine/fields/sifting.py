"""From the slots that alignment found to those a reader would call fields."""

import re
from collections import Counter
from dataclasses import replace
from itertools import takewhile
from statistics import median

from xqmid.mine.fields.reader import Reader
from xqmid.mine.fields.slots import Slot
from xqmid.mine.regions.survey import HEADINGS, spread
from xqmid.mine.selectors import is_utility, stable
from xqmid.mine.shapes import has_content, has_digit, kind_of
from xqmid.page import Node, visible_text

_CONTROL = re.compile(r"btn|button|more|cart|compare|wishlist|quick|share|action|toggle", re.IGNORECASE)
_HEAD = re.compile(r"header|label|caption|hint|tooltip", re.IGNORECASE)
_CAPTION = re.compile(
    r"\W*(?:(?:add to|read|learn|see|show|view|quick|buy|shop|order|more)\b.{0,20}|details|share|tweet|like|compare|save"
    r"|close|reply|quote|edit|장바구니.*|바로 ?구매|구매하기|더 ?보기|자세히.*)\W*",
    re.IGNORECASE,
)
_ACTION = re.compile(
    r"share|facebook|twitter|pinterest|whatsapp|cart|basket|compare|wish|favou?rit|translat|login|report|cache|reply|quote|copy|^#",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|csv|zip|mp[34]|hwp)\b|download", re.IGNORECASE)
_FORMER = re.compile(
    r"(?:^|[^a-z])(?:old|was|strike\w*|before|original|rrp|msrp|compare|list|through)(?:$|[^a-z])"
)
_REDUCED = re.compile(
    r"(?:special|sale|final|offer|discounted|now|new)[-_]?price|price[-_]*(?:special|sale|final|now|new)"
)
_TITLE = re.compile(r"tit(?:le|el|re|ulo)?(?:$|[^a-z])|headline|heading|subject|name")
_NOT_TITLE = re.compile(
    r"author|user|categor|brand|tag|date|sub-?_?title|desc|summary|excerpt|price|meta|poster"
)
_IMAGE_SOURCES = (
    "data-src",
    "data-original",
    "data-lazy-src",
    "data-lazy",
    "data-ks-lazyload",
    "data-srcset",
    "src",
)


def surroundings(slot: Slot, reader: Reader, *, sole: bool = False) -> list[Node]:
    """One of the slot's nodes, those within it that hold all its text, and its wrappers; innermost first.

    With `sole`, only the wrappers that hold nothing else, or nothing but the slot's label or other values.
    """
    row = next(
        (row for row in slot.rows[len(slot.rows) // 2 :] + slot.rows if row and reader.pieces(row[0])), None
    )
    row = row or slot.nodes[:1]
    node, pieces = row[0], reader.pieces(row[0])
    chain = [node]
    while pieces and (inner := [each for each in chain[0].elements if reader.pieces(each) == pieces]):
        chain.insert(0, inner[0])
    wrappers = list(takewhile(reader.is_within, node.ancestors()))
    most = 2 * len(row) * pieces if len(row) > 1 else pieces + bool(slot.label or slot.beside)
    return chain + [each for each in wrappers if not sole or reader.pieces(each) <= most]


def link_of(node: Node, reader: Reader) -> str:
    """The link that `local:href` reads for a node, as the page spells it."""
    outer: Node | None = node
    while outer and not (outer.tag == "a" and "href" in outer.attrs):
        outer = outer.parent
    if outer is None and node in reader.media:
        outer = next((each for each in node.walk() if each.tag == "a" and "href" in each.attrs), None)
    link = outer.attrs["href"].strip() if outer else ""
    return "" if link == "#" or link.lower().startswith("javascript:") else link


def values(slot: Slot, reader: Reader) -> list[tuple[str, ...]]:
    """For each record, what the slot holds."""
    read = {"text": visible_text, "url": lambda node: link_of(node, reader), "image": _image_of}[slot.read]
    return [tuple(filter(None, map(read, row))) if row else () for row in slot.rows]


def _image_of(node: Node) -> str:
    attrs = node.attrs
    found = (attrs.get(name, "") for name in (*_IMAGE_SOURCES, "srcset", "data-bg", "style"))
    lazy = (value for name, value in attrs.items() if name.startswith("data-") and "/" in value)
    return " ".join(
        [next((each for each in found if each and not each.startswith("data:")), ""), *lazy]
    ).strip()


def sifted(slots: list[Slot], reader: Reader) -> list[Slot]:
    """The slots with variants joined, and without captions, icons and repeats of one another."""
    kept = []
    for slot in slots:
        if slot.parts:
            parts = sifted(slot.parts, reader)
            texts = [part for part in parts if part.read == "text"]
            if len(texts) < 2 and not slot.repeated:
                kept += [replace(part, label=part.label or slot.label) for part in parts]
                continue
            slot = replace(slot, parts=parts if len(texts) > 1 else [])
        kept.append(slot)
    kept = [replace(slot, rows=_filled(slot, reader)) for slot in kept]
    kept = _priced(_joined([slot for slot in kept if any(slot.rows)], reader), reader)
    meant = [each for slot in kept if (each := _unless_furniture(slot, reader))]
    return _useful_links(
        _distinct(meant if any(slot.read == "text" for slot in meant) else kept, reader), reader
    )


def _filled(slot: Slot, reader: Reader) -> list[list[Node]]:
    if slot.read != "text" or slot.parts:
        return slot.rows
    return [[node for node in row if visible_text(node)] for row in slot.rows]


def _unless_furniture(slot: Slot, reader: Reader) -> Slot | None:
    """The slot, the link alone if its text is a caption, or nothing if it is the same furniture in each record."""
    if slot.read == "text" and len({visible_text(row[0]) for row in slot.rows[:8] if row}) > 3:
        return slot
    found = [value for row in values(slot, reader) for value in row]
    distinct = set(found)
    if not found:
        return None
    if slot.read == "image":
        return slot if len(distinct) > 1 or (len(found) == 1 and len(slot.rows) < 4) else None
    if slot.read == "url":
        return slot if len(distinct) > len(found) / 2 else None
    if len(distinct) > 3 or slot.label:
        return slot
    if not any(map(has_content, distinct)):
        return slot if len(distinct) > 1 and max(map(len, distinct)) > 2 else None
    if len(found) == len(distinct) or any(map(has_digit, distinct)):
        return slot
    chain = surroundings(slot, reader)
    control = any(
        node.tag in ("button", "label") or _CONTROL.search(" ".join(node.classes)) for node in chain[:3]
    )
    if all(map(_CAPTION.fullmatch, distinct)) or any(
        "material-" in " ".join(node.classes) for node in chain[:2]
    ):
        control = True
    anchor = next((node for node in chain[:3] if node.tag == "a"), None)
    if anchor is None or visible_text(anchor) not in distinct:
        pressed = any(node.tag in ("button", "label") for node in chain[:3])
        heads = len(found) >= len(slot.rows) > 2 and any(
            _HEAD.search(" ".join(node.classes)) for node in chain[:3]
        )
        return None if (control and pressed) or ((control or heads) and len(distinct) == 1) else slot
    links = {link_of(node, reader) for node in slot.nodes}
    if len(links) > len(distinct) and (len(distinct) == 1 or control):
        return replace(slot, read="url", beside=found[0], parts=[])
    return None if control or (links == {""} and len(distinct) == 1) else slot


def _useful_links(slots: list[Slot], reader: Reader) -> list[Slot]:
    """The slots less links with no text of their own that only act on the page, or add nothing."""
    linked = any(
        link_of(leaf.nodes[0], reader) for slot in slots for leaf in slot.leaves() if leaf.read == "text"
    )
    kept = []
    for slot in slots:
        if slot.read == "url":
            link = link_of(slot.nodes[0], reader)
            names = " ".join(
                [
                    link,
                    slot.beside,
                    *(name for node in surroundings(slot, reader)[:3] for name in node.classes),
                ]
            )
            if not _DOCUMENT.search(link) and (_ACTION.search(names) or (linked and not slot.beside)):
                continue
            linked = True
        kept.append(slot)
    return kept


def is_former(slot: Slot, reader: Reader) -> bool:
    """Whether the slot is struck out, or named as a price that no longer holds."""
    return _is_struck(slot, reader) or bool(_FORMER.search(_names(slot, reader)))


def _names(slot: Slot, reader: Reader) -> str:
    chain = surroundings(slot, reader, sole=True)[:4]
    return " ".join(
        [*(name for node in chain for name in node.classes), chain[0].attrs.get("style", "")]
    ).lower()


def kind(slot: Slot, reader: Reader) -> str:
    """The commonest kind among the slot's values."""
    return Counter(kind_of(visible_text(node)) for node in spread(slot.nodes, 12)).most_common(1)[0][0]


def _priced(slots: list[Slot], reader: Reader) -> list[Slot]:
    """The slots with former prices marked. A list price that is not struck out holds where there is no other."""
    prices = [
        slot for slot in slots if slot.read == "text" and not slot.parts and kind(slot, reader) == "money"
    ]
    former = [slot for slot in prices if is_former(slot, reader)]
    others = [slot for slot in prices if all(slot is not each for each in former)]
    if not former and len(prices) == 2 and not any(slot.label for slot in prices):
        reduced = [bool(_REDUCED.search(_names(slot, reader))) for slot in prices]
        if sum(reduced) == 1:
            former, others = [prices[reduced.index(False)]], [prices[reduced.index(True)]]
    current = next(iter(others), None)
    for slot in former:
        slot.former = current is not None or _is_struck(slot, reader)
        if (
            current
            and not _is_struck(slot, reader)
            and any(own and not other for own, other in zip(slot.rows, current.rows, strict=True))
        ):
            current.rows = [own or other for own, other in zip(current.rows, slot.rows, strict=True)]
            current.variants = [*current.variants, slot, *slot.variants]
    return slots


def _is_struck(slot: Slot, reader: Reader) -> bool:
    return any(node.tag in ("del", "s", "strike") for node in surroundings(slot, reader)[:4])


def _joined(slots: list[Slot], reader: Reader) -> list[Slot]:
    """The slots with each pair made one that no record has both of, and that hold the same kind of value."""
    filled = [sum(1 << at for at, row in enumerate(slot.rows) if row) for slot in slots]
    looks: dict[int, _Look] = {}
    pairs = []
    for one in range(len(slots)):
        for other in range(one + 1, len(slots)):
            if not filled[one] & filled[other] and slots[one].read == slots[other].read:
                for at in (one, other):
                    looks[at] = looks.get(at) or _Look(slots[at], reader)
                if (score := looks[one].kinship(looks[other], (filled[one] | filled[other]).bit_count())) > 0:
                    pairs.append((-score, other - one, one, other))
    home = list(range(len(slots)))
    for _, _, one, other in sorted(pairs):
        one, other = home[one], home[other]
        if one != other and not filled[one] & filled[other]:
            main, variant = sorted((one, other), key=lambda at: -filled[at].bit_count())
            rows = [own or others for own, others in zip(slots[main].rows, slots[variant].rows, strict=True)]
            variants = [*slots[main].variants, slots[variant], *slots[variant].variants]
            slots[main] = replace(slots[main], rows=rows, variants=variants)
            filled[main] |= filled[variant]
            home = [main if each == variant else each for each in home]
    return [slot for at, slot in enumerate(slots) if home[at] == at]


class _Look:
    """What a slot's values and markup look like."""

    def __init__(self, slot: Slot, reader: Reader) -> None:
        self.slot = slot
        chain = surroundings(slot, reader)
        texts = [visible_text(node) for node in spread(slot.nodes, 12)]
        self.kind = kind(slot, reader)
        self.size = median(map(len, texts)) + 4
        self.classes = {
            token for node in chain[:2] for token in stable(node.classes) if not is_utility(token)
        }
        self.tag = chain[0].tag
        self.heading = any(node.tag in HEADINGS for node in chain)
        self.linked = bool(link_of(chain[0], reader))
        self.former = self.kind == "money" and is_former(slot, reader)
        self.label = slot.label or (
            texts[0].partition(":")[0] if ":" in texts[0][:20] and self.kind == "text" else ""
        )
        self.constant = len(slot.nodes) > 2 and len(set(texts)) == 1

    def kinship(self, other: "_Look", filled: int) -> float:
        """Above zero where two slots are likely to be one field."""
        if self.kind != other.kind or self.former != other.former or self.slot.parts or other.slot.parts:
            return 0
        if self.label != other.label and self.slot.label + other.slot.label and self.kind != "money":
            return 0
        if self.constant != other.constant and self.kind == "text":
            return 0
        share = filled / len(self.slot.rows)
        if self.slot.read != "text":
            return share - 0.7
        near = sum(one == two for one, two in zip(self.slot.path, other.slot.path, strict=False))
        score = 2 * bool(self.classes & other.classes) + (self.heading and other.heading) + (share > 0.9)
        score += (self.tag == other.tag) / 2 + (self.linked and other.linked) / 2 + min(near, 3) / 4
        score += 1.5 * (
            self.slot.path[-1:] == other.slot.path[-1:] and len(self.slot.path) != len(other.slot.path)
        )
        score += {"money": 1.5, "date": 1.5}.get(self.kind, 0)
        score -= max(self.size, other.size) > 3 * min(self.size, other.size)
        score -= bool(self.classes and other.classes and not self.classes & other.classes) * (
            self.kind != "money"
        )
        return score - 1.6


def _distinct(slots: list[Slot], reader: Reader) -> list[Slot]:
    """The slots less those that only say again what another says."""
    held = [values(slot, reader) for slot in slots]
    links: set[tuple[int, str]] = set()
    if any(slot.read == "url" for slot in slots):
        linked = [leaf for slot in slots for leaf in slot.leaves() if leaf.read == "text"]
        links = {(at, link_of(row[0], reader)) for slot in linked for at, row in enumerate(slot.rows) if row}
    kept: list[int] = []
    for at in sorted(
        range(len(slots)), key=lambda at: (-sum(map(bool, held[at])), not _in_heading(slots[at]))
    ):
        slot, own = slots[at], [(number, row) for number, row in enumerate(held[at]) if row]
        if slot.read == "url" and all((number, row[0].partition("#")[0]) in links for number, row in own):
            continue
        texts = {row for _, row in own}
        # Two counts or two dates may well agree on one page and differ on the next.
        telling = slot.read != "text" or (
            len(texts) > 1 and not slot.label and any(kind_of(row[0]) == "text" for row in texts)
        )
        telling = telling and not slot.former
        cell = slot.nodes[0].tag == "td" and max(len(row[0]) for row in texts) < 12 if texts else False
        if cell or not (
            telling and any(all(held[other][number] == row for number, row in own) for other in kept)
        ):
            kept.append(at)
    return [slots[at] for at in sorted(kept)]


def _in_heading(slot: Slot) -> bool:
    node = slot.nodes[0]
    return node.tag in HEADINGS or bool(node.parent and node.parent.tag in HEADINGS)


def headline(slots: list[Slot], reader: Reader) -> Slot | None:
    """The slot, at any depth, that best names its record."""
    leaves = [leaf for slot in slots for leaf in slot.leaves() if leaf.read == "text" and not leaf.repeated]
    scores = [_prominence(leaf, reader) - min(at, 8) / 10 for at, leaf in enumerate(leaves)]
    return leaves[scores.index(max(scores))] if scores and max(scores) > 0 else None


def _prominence(slot: Slot, reader: Reader) -> float:
    nodes = spread(slot.nodes, 24)
    texts = [visible_text(node) for node in nodes]
    size, fill = median(map(len, texts)), sum(map(bool, slot.rows)) / len(slot.rows)
    if fill < 0.6 or 2 * sum(kind_of(text) != "text" for text in texts) > len(texts):
        return -9
    chain = surroundings(slot, reader)
    names = " ".join(
        name for node in chain[:3] for name in (*node.classes, node.attrs.get("itemprop", ""))
    ).lower()
    heading = next((int(node.tag[1]) for node in chain if node.tag in HEADINGS), 0)
    digits = sum(map(str.isdigit, "".join(texts))) / sum(map(len, texts))
    score = 2 * len(set(texts)) / len(texts) + 2 * fill - 3 + min(size, 30) / 30 - 3 * digits
    score += (2.6 - heading / 10 if heading else 0) + 1.2 * bool(link_of(chain[0], reader))
    score += 1.5 * bool(_TITLE.search(names)) - 2 * bool(_NOT_TITLE.search(names) and not heading)
    score += 0.6 * any(node.tag in ("b", "strong", "dt", "th") for node in chain[:3])
    return score - 1.5 * (size > 140) - 1.5 * bool(slot.label) - 2 * texts[0].startswith(("http", "www."))
