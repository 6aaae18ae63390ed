"""What a field's values look like, and how alike two sets of values are."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain
from math import log2, sqrt
from zlib import crc32

from xqmid.mine.sampling import spread
from xqmid.values.shapes import kind_of

#: So many values show a field's look, and so many are remembered by their hashes.
_SAMPLE, _REMEMBERED = 60, 200
_EXAMPLES, _EXAMPLE_LENGTH = 3, 60
_WORDS = 40
#: A value's first characters show its look.
_READ = 80
#: A rarer trait is taken for chance.
_RARE = 0.1
#: In a code, such as a case number, at least this share of the characters are digits.
_CODE_DIGITS = 0.25

_CLASSES = str.maketrans(
    {
        code: "9" if each.isdigit() else "A" if each.isupper() else "a"
        for code in range(0x530)
        if (each := chr(code)).isalnum()
    }
)
_RUNS = re.compile(r"9{1,4}|Aa+|A+|a+|[^\W9Aa]+|.")
_TOKENS = {"Aa": "T", "AA": "A", "aa": "a"}
_WORD = re.compile(r"[^\W\d_]+|\d{4}")
_MARKS = re.compile(r"[^\w ]")


@dataclass(frozen=True)
class Sketch:
    """Some values in brief. Its attributes are plain JSON values."""

    #: How many values it was made from.
    count: int = 0
    #: The share of the values that has each trait: a kind, a form, a length or a punctuation mark.
    traits: Mapping[str, float] = field(default_factory=dict)
    #: The least, middle and greatest length.
    lengths: Sequence[int] = (0, 0, 0)
    #: The commonest words, and the values' hashes, each divided by spaces.
    words: str = ""
    hashes: str = ""
    examples: Sequence[str] = ()

    @cached_property
    def known(self) -> frozenset[str]:
        """The hashes of the different values."""
        return frozenset(self.hashes.split())

    @cached_property
    def kinds(self) -> dict[str, float]:
        """The share of each kind, such as `date`, `code` or `text`."""
        return {trait[3:]: share for trait, share in self.traits.items() if trait.startswith("is ")}

    @cached_property
    def _norm(self) -> float:
        return sqrt(sum(share * share for share in self.traits.values())) or 1

    @property
    def is_varied(self) -> bool:
        """Whether most records have a value of their own, unlike a category or a caption."""
        return 2 * len(self.known) > min(self.count, _REMEMBERED)

    def looks_like(self, other: "Sketch") -> float:
        """From 0 to 1, by the form of the values alone."""
        shared = sum(share * other.traits.get(trait, 0) for trait, share in self.traits.items())
        return shared / self._norm / other._norm

    def shares_kind(self, other: "Sketch") -> float:
        """From 0 to 1, how far the values are of the same kinds."""
        return sum(min(share, other.kinds.get(kind, 0)) for kind, share in self.kinds.items())

    def shares_values(self, other: "Sketch") -> float:
        """From 0 to 1. One value in common may be chance, and counts for less."""
        return len(self.known & other.known) / (min(len(self.known), len(other.known)) + 1)

    def shares_words(self, other: "Sketch") -> float:
        """From 0 to 1, how far their commonest words are the same."""
        ours, theirs = self.words.split(), other.words.split()
        return len(set(ours).intersection(theirs)) / (min(len(ours), len(theirs)) + 1)

    def likeness(self, other: "Sketch") -> float:
        """About 1 for one field's values on two pages, and more where values recur."""
        return self.looks_like(other) + 0.3 * self.shares_words(other) + 0.5 * self.shares_values(other)

    def admits(self, text: str) -> bool:
        """Whether `text` is of a kind and a length that the values have."""
        least, _, most = self.lengths
        return _traits(text)[0] in self.traits and least / 2 <= len(text) <= 2 * most + 2


def sketch(values: list[str]) -> Sketch:
    """All that is kept of the values."""
    if not values:
        return Sketch()
    sample = spread(values, _SAMPLE)
    words = Counter(word for value in sample for word in dict.fromkeys(_WORD.findall(value[:_READ].lower())))
    distinct = list(dict.fromkeys(values))
    outline = glimpse(values, _SAMPLE)
    return Sketch(
        outline.count,
        {trait: round(share, 2) for trait, share in sorted(outline.traits.items()) if share >= _RARE},
        outline.lengths,
        " ".join(word for word, _ in words.most_common(_WORDS)),
        hashes(distinct[:_REMEMBERED]),
        [value[:_EXAMPLE_LENGTH] for value in distinct[:_EXAMPLES]],
    )


def glimpse(values: list[str], most: int) -> Sketch:
    """The look of at least one value, from no more than `most` of them."""
    sample = spread(values, most)
    traits = Counter(chain.from_iterable(map(_traits, sample)))
    lengths = sorted(map(len, sample))
    shares = {trait: count / len(sample) for trait, count in traits.items()}
    return Sketch(len(values), shares, [lengths[0], lengths[len(lengths) // 2], lengths[-1]])


def hashed(text: str) -> str:
    """A short stand-in for a text."""
    return f"{crc32(text.encode(errors='replace')):08x}"


def hashes(texts: Iterable[str]) -> str:
    """The texts' stand-ins, divided by spaces."""
    return " ".join(map(hashed, texts))


def _traits(text: str) -> tuple[str, ...]:
    """Its kind comes first."""
    size = int(2 * log2(len(text) + 1))
    classes = text[:_READ].translate(_CLASSES)
    kind = kind_of(text) if "9" in classes else "text"
    return _form(classes, kind, size)


@lru_cache(maxsize=4096)
def _form(classes: str, kind: str, size: int) -> tuple[str, ...]:
    if kind == "text" and classes.count("9") >= _CODE_DIGITS * len(classes):
        kind = "code"
    tokens = [
        run if run[0] == "9" else _TOKENS.get(run[:2], run[0] if run[0] < "\u0530" else "x")
        for run in _RUNS.findall(classes[:24])
    ]
    words = classes.count(" ") + 1
    case = (
        "mixed" if " a" in classes else "title" if "a" in classes else "upper" if "A" in classes else "none"
    )
    return (
        f"is {kind}",
        f"starts {''.join(tokens[:1])}",
        f"opens {''.join(tokens[:3])}",
        f"form {''.join(tokens) if len(classes) <= 24 else 'long'}",
        f"case {case}",
        f"words {words if words < 4 else 'many' if words > 7 else 'some'}",
        f"size {size // 2}",
        f"size {(size + 1) // 2}-",
        *(f"has {mark}" for mark in list(dict.fromkeys(_MARKS.findall(classes)))[:3]),
    )
