"""A key value, in the forms in which it is compared."""

import re
from itertools import pairwise

from xqmid.meaning.matching.normalization import COUNTERS, is_latin, is_number, normalize_numbers, split_runs

#: A key is compared on this many characters, beyond which only equality counts.
LONGEST = 400
FILLERS = frozenset({"the", "a", "an", "and"})
#: Words that set a product, or a person, apart from its namesakes.
TIERS = frozenset(
    {"pro", "max", "plus", "mini", "ultra", "lite", "xs", "xl", "xxl", "jr", "sr", "+", "++", "#"}
)
YEAR = re.compile(r"(?:18|19|20)\d\d")

_ASIDE = re.compile(r"(.*\S)\s*[(\[]([^()\[\]]+)[)\]]")
_MEASURE = re.compile(r"\d{1,4}[a-z]{1,4}|\d{1,3}|\d+x\d+|" + YEAR.pattern)
_NOT_CODE = re.compile(r"[^a-z0-9+ ]")
_DIGIT = re.compile(r"\d")


class Key:
    """One value of a key field."""

    __slots__ = ("codes", "core", "has_number", "solid", "text", "words")

    def __init__(self, text: str) -> None:
        spelling = split_runs(text)
        self.text = text
        self.words = normalize_numbers(spelling)
        #: The words that matter: no articles, though "Plan A" keeps its last word.
        self.core = _core(self.words)
        self.has_number = any(map(is_number, self.words))
        #: Without any spacing, save between two numbers: "1 12" is not "11 2".
        self.solid = "".join(_spaced_numbers(spelling) if self.has_number else spelling)
        #: Its model numbers, such as "PS-LX350H", less their punctuation. "64GB" is none.
        self.codes = _codes(text) if self.has_number else ()

    @property
    def tiers(self) -> frozenset[str]:
        return TIERS.intersection(self.words)

    def less_codes(self, codes: set[str]) -> "Key":
        return Key(" ".join(chunk for chunk in self.text.split() if codes.isdisjoint(_codes(chunk))))


def split_aside(text: str) -> tuple[str, str]:
    """The text before a closing pair of brackets, and the text in them, which may be empty."""
    found = _ASIDE.fullmatch(text) if text.endswith((")", "]")) and len(text) <= LONGEST else None
    return (found[1], found[2]) if found else (text, "")


def spellings(text: str) -> tuple[str, ...]:
    """Both names of a text such as "기생충 (Parasite)"; otherwise the text alone."""
    main, aside = split_aside(text)
    translated = is_latin(main) != is_latin(aside) and any(map(str.isalpha, aside))
    return (main, aside) if translated else (text,)


def subtract_words(ours: list[str], theirs: list[str]) -> list[str]:
    """Our words, less one for each of theirs."""
    left = list(ours)
    for word in theirs:
        if word in left:
            left.remove(word)
    return left


def _spaced_numbers(words: list[str]) -> list[str]:
    pairs = pairwise(["_", *words])
    return [f" {word}" if is_number(word) and is_number(before) else word for before, word in pairs]


def _core(words: list[str]) -> list[str]:
    if FILLERS.isdisjoint(words) and COUNTERS.isdisjoint(words):
        return words
    kept = [
        word
        for word, after in pairwise([*words, ""])
        if not (word in COUNTERS and after.isdigit()) and (word not in FILLERS or (word, after) == ("a", ""))
    ]
    return kept or words


def _codes(text: str) -> tuple[str, ...]:
    chunks = _NOT_CODE.sub("", text[:LONGEST].lower()).split()
    return tuple(c for c in chunks if len(c) > 2 and _DIGIT.search(c) and not _MEASURE.fullmatch(c))
