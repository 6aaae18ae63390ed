"""Which inline elements are part of the running text around them, as highlighted words and links in prose are."""

import re
from collections import Counter

from xqmid.mine.fields.reader import Reader
from xqmid.mine.selectors import is_utility, stable
from xqmid.mine.shapes import has_content
from xqmid.page import Node
from xqmid.page.outline import BLOCKS, is_raised, squeeze

_ALWAYS = frozenset(("mark", "sub", "sup", "wbr", "ruby", "br"))
_HIGHLIGHT = re.compile(
    r"highl|hilit|^hl\b|^h$|keyword|searchword|match|^hit$|^kw$|query|term$", re.IGNORECASE
)
_WORD_BEFORE = re.compile(r"[^\W_][,.'\"”’]? ?[\"“‘]?$").search
_WORD_AFTER = re.compile(r"[,.'\"”’]? ?[^\W_]").match
_DIGITS = re.compile(r"\d+")

_Place = tuple[Node, int, str, str]


def flowing(parents: list[Node], reader: Reader) -> set[Node]:
    """The children of `parents` that do not set a value apart."""
    kinds: dict[tuple[str, str], list[_Place]] = {}
    for at, parent in enumerate(parents):
        children = parent.children
        for position, child in enumerate(children):
            if isinstance(child, str) or (child.tag in BLOCKS and child.tag != "br") or child.tag == "img":
                continue
            before = children[position - 1] if position else ""
            after = children[position + 1] if position + 1 < len(children) else ""
            token = child.attrs.get("itemprop") or next(iter(stable(child.classes)), "")
            kinds.setdefault((child.tag, token), []).append((child, at, _loose(before), _loose(after)))
    found: set[Node] = set()
    for (tag, token), places in kinds.items():
        if tag in _ALWAYS or (
            token and _HIGHLIGHT.search(token) and any(place[2] or place[3] for place in places)
        ):
            found.update(place[0] for place in places)
        elif any(place[2] or place[3] for place in places):
            places = [place for place in places if not reader.text(place[0]).endswith((":", "："))]
            if places and _flows(tag, token, places, len(parents), reader):
                found.update(place[0] for place in places)
        found.update(place[0] for place in places if is_raised(place[0]))
    return found


def _loose(sibling: Node | str) -> str:
    return squeeze(sibling) if isinstance(sibling, str) and has_content(sibling) else ""


def _flows(tag: str, token: str, places: list[_Place], parents: int, reader: Reader) -> bool:
    count, present = len(places), len({at for _, at, _, _ in places})
    texts = Counter(reader.text(node).casefold() for node, *_ in places)
    if not any(texts):
        return not token
    # Text that recurs beside the element is the template's, such as "by".
    recurring = Counter(_DIGITS.sub("0", text) for _, _, *sides in places for text in sides)
    least = max(2, 0.3 * present)
    before = [
        bool(_WORD_BEFORE(text[-4:])) and recurring[_DIGITS.sub("0", text)] < least
        for _, _, text, _ in places
    ]
    after = [
        bool(_WORD_AFTER(text)) and recurring[_DIGITS.sub("0", text)] < least for _, _, _, text in places
    ]
    within = sum(one and other for one, other in zip(before, after, strict=True))
    beside = sum(one or other for one, other in zip(before, after, strict=True))
    named = bool(token) and not is_utility(token)
    steady = present >= 0.8 * parents and count <= 1.15 * present
    if len(texts) <= max(1, 0.3 * count) and not named:
        # The same few words: a search term where they move about, a label or a caption where they do not.
        in_link = tag != "a" and any(
            each.tag in ("a", "h2", "h3") for each in list(places[0][0].ancestors())[:2]
        )
        if (
            any(before) and any(after) and count <= 2 * beside and not _labels(texts, present, count)
        ) or in_link:
            return True
        if present >= 0.5 * parents and count > 1:
            return False
    if steady:
        return within > 0.5 * count and not named
    if within >= 0.2 * count and (not named or count > present or within > 0.5 * count):
        return True
    return not named and 2 * beside >= count and (tag != "a" or 2 * present < parents)


def _labels(texts: Counter[str], present: int, count: int) -> bool:
    """Whether several different words each occur once in most parents."""
    return (
        len(texts) > 1
        and count >= 1.7 * present
        and all(0.6 * present <= n <= present for n in texts.values())
    )
