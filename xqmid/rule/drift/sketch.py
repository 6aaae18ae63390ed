"""A summary of a field's values, which holds one of them as text and the rest only as hashes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, repeat
from math import log2, log10, sqrt
from zlib import crc32

from xqmid.mine.sampling import spread
from xqmid.values.shapes import kind_of

#: So many values show a field's look, and so many are remembered by their hashes.
_SAMPLE, _REMEMBERED = 60, 200
_EXAMPLE_LENGTH, _WORDS = 40, 40
#: A value's first characters show its look.
_READ = 80
#: In a code, such as a case number, at least this share of the characters are digits.
_CODE_DIGITS = 0.25
_FAMILIAR = 0.8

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
_FIGURE = re.compile(r"[0-9]{1,15}(?:[ .,'][0-9]{3}(?![0-9])){0,4}")


@dataclass(frozen=True)
class Sketch:
    """Some values in brief. Its attributes are plain JSON values."""

    #: How many values it was made from.
    count: int = 0
    #: The share of the values that has each trait: a kind, a form, a length or a punctuation mark.
    traits: Mapping[str, float] = field(default_factory=dict)
    #: The least, middle and greatest length.
    lengths: Sequence[int] = (0, 0, 0)
    #: The hashes of the commonest words and of the values, each divided by spaces.
    words: str = ""
    hashes: str = ""
    #: The start of one value, for messages.
    example: str = ""
    #: The logarithm of the middle value's first figure; negative if most values have none.
    magnitude: float = -1

    @cached_property
    def known(self) -> frozenset[str]:
        """The hashes of the different values."""
        return frozenset(self.hashes.split())

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The hashes of the commonest words."""
        return frozenset(self.words.split())

    @cached_property
    def kinds(self) -> dict[str, float]:
        """The share of each kind, such as `date`, `code` or `text`."""
        return {trait[3:]: share for trait, share in self.traits.items() if trait.startswith("is ")}

    @cached_property
    def _norm(self) -> float:
        return sqrt(sum(share * share for share in self.traits.values())) or 1

    @property
    def repetition(self) -> float:
        """The share of the values that repeat an earlier one: near 1 for a category, and 0 for titles."""
        return 1 - len(self.known) / (min(self.count, _REMEMBERED) or 1) if self.count else 0

    def compare_look(self, other: "Sketch") -> float:
        """From 0 to 1, by the form of the values alone."""
        shared = sum(share * self.traits.get(trait, 0) for trait, share in other.traits.items())
        return shared / self._norm / other._norm

    def cover(self, texts: Sequence[str]) -> float:
        """The share of the texts' traits that these values have too."""
        traits = [*chain.from_iterable(map(_list_traits, texts))]
        return sum(map(self.traits.__contains__, traits)) / len(traits)

    def measure_lead(self, other: "Sketch", texts: Sequence[str]) -> float:
        """How much more the texts share with these values than with the other's: traits, words and values."""
        traits = [*chain.from_iterable(map(_list_traits, texts))]
        words = {*map(hash_text, {*_WORD.findall(" ".join(text[:_READ] for text in texts).lower())})}
        values = {*map(hash_text, texts)}
        ours, theirs = (
            sum(map(each.traits.get, traits, repeat(0))) / each._norm
            + len(words & each.vocabulary | values & each.known)
            for each in (self, other)
        )
        return (ours - theirs) / len(texts)

    def knows(self, text: str) -> bool:
        """Whether it is one of the very values."""
        return hash_text(text) in self.known

    def is_familiar(self, texts: Sequence[str]) -> bool:
        """Whether the texts have few new traits, and the middle one is about as long as these values."""
        middle = sorted(map(len, texts))[len(texts) // 2]
        return self.cover(texts) >= _FAMILIAR and 0.6 < (middle + 5) / (self.lengths[1] + 5) < 1.7

    def admits(self, text: str) -> bool:
        """Whether `text` is of a kind and a length that the values have."""
        least, _, most = self.lengths
        return least / 2 <= len(text) <= 2 * most + 8 and _list_traits(text)[0] in self.traits


def sketch(values: list[str]) -> Sketch:
    """All that is kept of the values."""
    if not values:
        return Sketch()
    sample = spread(values, _SAMPLE)
    traits = Counter(chain.from_iterable(map(_list_traits, sample)))
    words = Counter(word for value in sample for word in dict.fromkeys(_WORD.findall(value[:_READ].lower())))
    lengths = sorted(map(len, sample))
    figures = sorted(filter(None, map(read_figure, sample)))
    # A rarer trait is taken for chance.
    rare = len(sample) / 20
    return Sketch(
        len(values),
        {trait: round(count / len(sample), 2) for trait, count in traits.items() if count >= rare},
        [lengths[0], lengths[len(lengths) // 2], lengths[-1]],
        hash_all(word for word, _ in words.most_common(_WORDS)),
        hash_all(dict.fromkeys(values[:_REMEMBERED])),
        values[0][:_EXAMPLE_LENGTH],
        round(log10(figures[len(figures) // 2]), 2) if 2 * len(figures) > len(sample) else -1,
    )


def read_figure(text: str) -> int:
    """The first whole number in the text plus one, or 0 if it has none."""
    return int(re.sub(r"\D", "", found[0])) + 1 if (found := _FIGURE.search(text, 0, _READ)) else 0


def hash_text(text: str) -> str:
    """A short hash of a text."""
    return f"{crc32(text.encode(errors='replace')):08x}"


def hash_all(texts: Iterable[str]) -> str:
    """The texts' hashes, divided by spaces."""
    return " ".join(map(hash_text, texts))


@lru_cache(maxsize=4096)
def _list_traits(text: str) -> tuple[str, ...]:
    """Its kind comes first."""
    classes = text[:_READ].translate(_CLASSES)
    return _describe_form(classes, kind_of(text) if "9" in classes else "text", int(2 * log2(len(text) + 1)))


@lru_cache(maxsize=4096)
def _describe_form(classes: str, kind: str, size: int) -> tuple[str, ...]:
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
