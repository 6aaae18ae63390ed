"""How alike two labels are: by their spelling, or by what such labels usually mean."""

import re
from functools import lru_cache

from rapidfuzz.distance import Indel

#: What two labels of one sense are worth, where equal ones are worth 1.
_SYNONYMS = 0.5
_WORD = re.compile(r"[^\W\d_]+|\d+|#")
_SPELT_OUT = {"no": "number", "num": "number", "nr": "number", "#": "number"}
#: The first that a label has is its sense.
_SENSES = {
    "person": r"judges?|justices?|authors?|authoring|writer|panel|agent|contact|by$|autor|richter",
    "docket": r"docket|(?:case|appeal|file|cause) (?:number|id)|aktenzeichen",
    "number": r"number$",
    "closing": r"due|deadline|clos(?:es|ing)|expir\w+|until|ends?|\w*frist",
    "opening": r"posted|published|issued?|issuance|filed|released?|decided|listed|added|veröffentlicht",
    "citation": r"cite|citation|fundstelle",
    "outcome": r"disposition|result|outcome|ruling",
    "category": r"status|publication|type|category|kind|\w*typ|art|kategorie",
    "size": r"size|sq|sqft|m²|m 2|\w*fläche|größe",
    "plot": r"lot|plot|grundstück",
    "rooms": r"rooms?|beds?|bedrooms?|zimmer|zi|räume",
    "price": r"price|cost|amount|salary|pay|rent|\w*preis|\w*miete",
    "place": r"location|city|town|county|place|where|ort|lage|standort",
    "company": r"company|employer|organi[sz]ation|firm|firma|publisher",
    "summary": r"summary|description|synopsis|abstract|headnote|beschreibung",
    "title": r"title|name|caption|style|parties|subject|topic|headline|titel|bezeichnung",
}
_HAS_SENSE = {sense: re.compile(rf"\b(?:{words})\b").search for sense, words in _SENSES.items()}
#: Labels of these senses stand over all sorts of things.
_LOOSE = {"", "number", "summary", "title"}


def label_likeness(old: str, new: str) -> float:
    """From 0 to 1, which is for the same words."""
    ours, theirs = _words(old), _words(new)
    if not (ours and theirs):
        return 0
    if "".join(ours) == "".join(theirs):
        return 1
    if are_opposed(old, new):
        return 0
    shared = sum(any(Indel.normalized_similarity(one, other) >= 0.75 for other in theirs) for one in ours)
    return max(0.7 * shared / max(len(ours), len(theirs)), _SYNONYMS * (_sense(old) == _sense(new) != ""))


def are_opposed(old: str, new: str) -> bool:
    """Whether the two are known to name different things, as "Status" and "Judge" do."""
    senses = {_sense(old), _sense(new)}
    return len(senses - _LOOSE) == 2 and senses != {"category", "outcome"}


def part_labels(label: str, count: int) -> list[str]:
    """The label of each of a whole's parts, if its own names them all, as "Title / Author" does two."""
    labels = re.split(r" ?/ ?| & | and ", label)
    return labels if len(labels) == count else []


@lru_cache(maxsize=1024)
def _sense(label: str) -> str:
    """Empty if it is unknown, or if the label joins several, as "Title / Author" does."""
    words = " ".join(_words(label))
    return "" if "/" in label else next((sense for sense, has in _HAS_SENSE.items() if has(words)), "")


@lru_cache(maxsize=1024)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_SPELT_OUT.get(word, word) for word in _WORD.findall(text.lower()))
