"""The roles that a field can have, and the words that point to each."""

import math
import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

#: The pseudo-role of what is no data, such as a button's caption.
CLUTTER = "clutter"

_WORD = re.compile(r"[A-Z]?[a-zß-öø-ÿ]+|[A-Z]+(?![a-z])|[^\W\dA-Za-z_]+|[%★㈜㎡]")
_UTILITY = re.compile(
    r"^(?:col|span|grid|flex|d|[mp][trblxyse]?|[wh]|text|font|bg|border|rounded|align|items|justify|float|pull|gap"
    r"|small|medium|large|hidden|visible|u|js|fa|leading|space|max|min|order|shadow|overflow)(?:[-_]|\d)"
    r"|^Mui[A-Z]|^chakra-|[:\[/]|^(?:row|col|cf|clear|left|right|center|bold|small|flex|grid|block|relative|absolute|container|fa|fl|fr)$"
)
_LONGEST_PHRASE = 3
#: A Latin word counts within a longer one from this length on.
_SHORTEST_STEM = 4


@dataclass(frozen=True)
class Role:
    name: str
    #: What its values usually are: money, number, date or text.
    kind: str
    #: Its synonyms and translations, the role's own name first. A hyphen joins a phrase.
    names: tuple[str, ...]
    #: Words that stand within its values.
    values: tuple[str, ...]
    #: The greatest number that its values can be.
    most: float = math.inf
    #: An expression that its values match whole, if they have a telling form.
    form: str = ""


@cache
def roles() -> dict[str, Role]:
    """Every role by name, `CLUTTER` last."""
    tables = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
    return {
        name: Role(
            name,
            table.get("kind", "text"),
            tuple(dict.fromkeys([name, *table["names"].split()])),
            tuple(table.get("values", "").split()),
            table.get("most", math.inf),
            table.get("form", ""),
        )
        for name, table in tables.items()
    }


@lru_cache(maxsize=16384)
def split_words(text: str) -> tuple[str, ...]:
    """The lower-case words of a label, a key or a class name in any case style, without digits."""
    text = unicodedata.normalize("NFC", text).replace("m²", "sqm").replace("m2", "sqm").replace(".m.", "m")
    return tuple(word.lower() for word in _WORD.findall(text))


@lru_cache(maxsize=8192)
def is_utility(token: str) -> bool:
    """Whether a class token tells of layout or looks rather than of content."""
    return bool(_UTILITY.search(token))


@cache
def _index(part: str) -> dict[str, tuple[str, ...]]:
    index: dict[str, tuple[str, ...]] = {}
    for role in roles().values():
        for phrase in dict.fromkeys("".join(split_words(each)) for each in getattr(role, part)):
            index[phrase] = (*index.get(phrase, ()), role.name)
    return index


@lru_cache(maxsize=16384)
def match_names(text: str) -> dict[str, float]:
    """The roles that a label, a key or a class name speaks of, each with how firmly, up to 1.

    The whole text counts most, then a phrase at its end, one elsewhere, and a part of a word. What lies
    within a longer match, as "price" does in "old price", counts half. The result is shared.
    """
    words, index = split_words(text)[-12:], _index("names")
    hits = [
        (start, end, named)
        for start in range(len(words))
        # Letters such as "ė" split a word, so the whole text may be a longer phrase.
        for end in range(start + 1, (min(start + _LONGEST_PHRASE, len(words)) if start else len(words)) + 1)
        if (named := index.get("".join(words[start:end])))
    ]
    found: dict[str, float] = {}
    for start, end, named in hits:
        weight = 1.0 if end - start == len(words) else 0.8 if end == len(words) else 0.6
        if any(first <= start and end <= last and last - first > end - start for first, last, _ in hits):
            weight /= 2
        found |= {role: max(weight, found.get(role, 0)) for role in named}
    stems = {role: 0.35 for word in words if word not in index for role in _match_stems(word, "names")}
    return stems | found


def find_role(name: str) -> str:
    """The role that has this name, or else the first that has it as a synonym; empty if none has."""
    found = [role for role, weight in match_names(name).items() if weight == 1 and role != CLUTTER]
    return own if (own := "-".join(split_words(name))) in found else "".join(found[:1])


@lru_cache(maxsize=16384)
def match_values(text: str) -> frozenset[str]:
    """The roles whose typical words a value holds."""
    words, index = split_words(text), _index("values")
    phrases = (*words, *map("".join, pairwise(words)))
    found = {role for phrase in phrases for role in index.get(phrase, ())}
    return frozenset(found.union(*(_match_stems(word, "values") for word in words if word > "\u2e80")))


@lru_cache(maxsize=16384)
def match_forms(text: str) -> list[str]:
    """The roles whose telling form a value has."""
    return [name for name, form in _compile_forms() if form.fullmatch(text)]


@cache
def _compile_forms() -> list[tuple[str, re.Pattern[str]]]:
    return [(role.name, re.compile(role.form)) for role in roles().values() if role.form]


@lru_cache(maxsize=16384)
def measure_values(text: str) -> dict[str, float]:
    """For each role of `match_values`, the share of the value's words that are its own."""
    words = split_words(text)
    pairs = [" ".join(words[at : at + 2]) for at in range(len(words))]
    return {
        role: min(
            1,
            sum(
                role in match_values(word)
                or 2 * (role in match_values(pair) - match_values(pair.partition(" ")[2]))
                for word, pair in zip(words, pairs, strict=True)
            )
            / len(words),
        )
        for role in match_values(text)
    }


@lru_cache(maxsize=16384)
def _match_stems(word: str, part: str) -> tuple[str, ...]:
    """The roles of the vocabulary's words that a compound starts or ends with."""
    index, shortest = _index(part), 2 if word > "\u2e80" else _SHORTEST_STEM
    stems = (stem for size in range(shortest, len(word)) for stem in (word[:size], word[-size:]))
    return tuple(role for stem in stems for role in index.get(stem, ()))
