"""Which inline elements are part of the running text around them, as search terms and links in prose are."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from statistics import median

from xqmid.mine.fields.reader import EMPHASIS, Reader
from xqmid.mine.selectors import content_classes
from xqmid.page import Node, visible_text
from xqmid.page.outline import BLOCKS, is_raised, squeeze
from xqmid.values.shapes import A_PRICE, has_content, kind_of

_ALWAYS = frozenset(("mark", "sub", "sup", "wbr", "ruby"))
_HIGHLIGHT = re.compile(
    r"highl|hilit|^hl\b|^h$|keyword|searchword|match|^hit$|^kw$|query|term$", re.IGNORECASE
)
_WORD_BEFORE = re.compile(r"[^\W_][,.'\"”’]? ?[\"“‘]?$").search
_WORD_AFTER = re.compile(r"[,.'\"”’]? ?[^\W_]").match
_SENTENCE = 30
_MARKS = tuple('.,:;"“”')
_DIGITS = re.compile(r"\d+")
_TITLES = frozenset("a h1 h2 h3 h4 h5 h6 cite".split())


@dataclass
class _Place:
    node: Node
    #: What holds it. In a run, that is not its parent.
    holder: Node
    #: The loose text on each side of it.
    before: str
    after: str


def flowing(parents: list[Node], reader: Reader) -> set[Node]:
    """The children of `parents` that do not set a value apart."""
    kinds: dict[tuple[str, str], list[_Place]] = {}
    found: set[Node] = set()
    for parent in parents:
        children = ["", *parent.children, ""]
        for before, child, after in zip(children, children[1:], children[2:], strict=False):
            if isinstance(child, str) or child.tag in BLOCKS or child.tag == "img":
                continue
            is_amount = _is_amount(before, child, after)
            if is_amount or child.tag in _ALWAYS or is_raised(child) or reader.is_search_term(child):
                found.add(child)
            else:
                token = child.attrs.get("itemprop") or next(iter(content_classes(child)), "")
                kinds.setdefault((child.tag, token), []).append(
                    _Place(child, parent, _loose(before), _loose(after))
                )
    for (tag, token), places in kinds.items():
        if any(place.before or place.after for place in places):
            places = [place for place in places if not _is_label(place, reader)]
            if places and (
                _HIGHLIGHT.search(token) or _flows(tag, bool(token), places, len(parents), reader)
            ):
                found.update(place.node for place in places)
    return found


def _is_amount(before: Node | str, node: Node, after: Node | str) -> bool:
    """Whether the node is the number of a price whose currency stands outside it."""
    if kind_of(text := visible_text(node)) != "number":
        return False
    lead, trail = (squeeze(each) if isinstance(each, str) else "" for each in (before, after))
    return bool(A_PRICE.fullmatch(lead[-1:] + text) or A_PRICE.fullmatch(text + trail[:1]))


def _loose(sibling: Node | str) -> str:
    return squeeze(sibling) if isinstance(sibling, str) and has_content(sibling) else ""


def _is_label(place: _Place, reader: Reader) -> bool:
    text = visible_text(place.node)
    return text.endswith((":", "：")) or (
        place.node.tag != "a" and place.after[:1] in (":", "：") and len(text) < 30
    )


def _flows(tag: str, named: bool, places: list[_Place], parents: int, reader: Reader) -> bool:
    count, present = len(places), len({place.holder for place in places})
    texts = Counter(visible_text(place.node).casefold() for place in places)
    if not any(texts):
        return not named
    # Text that recurs beside the element is the template's, such as "by".
    recurring = Counter(_DIGITS.sub("0", text) for place in places for text in (place.before, place.after))

    def own(text: str) -> bool:
        return recurring[_DIGITS.sub("0", text)] < max(2, 0.3 * present)

    before = [bool(_WORD_BEFORE(place.before[-4:])) and own(place.before) for place in places]
    after = [bool(_WORD_AFTER(place.after)) and own(place.after) for place in places]
    within = sum(one and other for one, other in zip(before, after, strict=True))
    beside = sum(one or other for one, other in zip(before, after, strict=True))
    in_title = tag in EMPHASIS and any(node.tag in _TITLES for node in islice(places[0].node.ancestors(), 2))
    if len(texts) <= max(1, 0.3 * count) and not named:
        # The same few words: a search term where they move about, a label or a caption where they do not.
        sentences = median([len(place.after) for place in places]) > _SENTENCE or all(
            place.after[:1].islower() for place in places
        )
        if in_title or (tag in EMPHASIS and sentences):
            return True
        if any(before) and any(after) and count <= 2 * beside and not _each_once(texts, present):
            return True
        if present >= 0.5 * parents and count > 1:
            return False
    if present >= 0.8 * parents and count <= 1.15 * present:
        # Between marks of punctuation it stands alone, as the title does in a citation.
        apart = sum(place.before.endswith(_MARKS) and place.after.startswith(_MARKS) for place in places)
        return within > 0.5 * count > apart and not named
    if in_title and not named:
        return True
    if within >= 0.2 * count and (not named or count > present or within > 0.5 * count):
        return True
    return not named and 2 * beside >= count and (tag != "a" or 2 * present < parents)


def _each_once(texts: Counter[str], present: int) -> bool:
    """Whether several different words each occur once in most parents, as labels do."""
    return len(texts) > 1 and all(0.6 * present <= count <= present for count in texts.values())
