"""What speaks for a candidate, and the score that the fitted weights make of it."""

import json
import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from operator import mul
from pathlib import Path
from typing import NamedTuple

from xqmid.meaning.keywords.main_content import BOILERPLATE, MAIN
from xqmid.meaning.keywords.phrases import Phrase
from xqmid.meaning.keywords.styled_words import PageWords

#: Written by `training/keywords.py`.
WEIGHTS = Path(__file__).with_name("weights.json")
VERSION = 1

#: The first words of the main content, which are about as early as each other.
_OPENING = 100
#: A Korean, Japanese or Chinese noun of one character is more often a counter or a surname than a subject,
#: unless the title has it and the text repeats it.
_ONE_CHARACTER = 0.3
#: Words of a title past this many are not looked at.
_LONGEST_TITLE = 50


class Signals(NamedTuple):
    """A candidate's features, each 0 where it says nothing. The score is their weighted sum."""

    #: The logarithm of the geometric mean of the plain count and equation 4. Alone, the latter lets one
    #: word in a headline outweigh thirty in the text.
    frequency: float
    in_title: float
    #: The share of its occurrences inside a sentence that are capitalised.
    name: float
    phrase: float
    late_start: float
    tag: float = 0.0
    lone_tag: float = 0.0
    section: float = 0.0
    among_mentioned_links: float = 0.0


def compute_signals(page_words: PageWords, candidates: Iterable[Phrase]) -> Iterator[Signals]:
    """The signals of each candidate in turn."""
    titles = "\n".join({f" {' '.join(title[:_LONGEST_TITLE])} " for title in page_words.titles[:10]})
    main = [number for number, place in enumerate(page_words.places) if place == MAIN]
    for candidate in candidates:
        first = next((each for each in candidate.occurrences if page_words.places[each] == MAIN), math.inf)
        labels = [(each.tag, each.lone_tag, each.section, each.mentioned) for each in candidate.labels]
        frequency = math.sqrt(candidate.count * candidate.frequency)
        in_title = f" {' '.join(candidate.key)} " in titles
        if len(candidate.key) == len(candidate.key[0]) == 1 and not (in_title and candidate.count > 2):
            frequency *= _ONE_CHARACTER
        yield Signals(
            math.log(0.5 + frequency),
            in_title,
            _capitalised(page_words, candidate),
            len(candidate.key) > 1,
            math.log(1 + bisect_left(main, first) / _OPENING),
            *map(max, zip(*labels, strict=True)),
        )


def score(found: Signals) -> float:
    """The logarithm of a candidate's strength."""
    return float(sum(map(mul, found, load_weights())))


@cache
def load_weights() -> Signals:
    """The weight of each signal."""
    stored = json.loads(WEIGHTS.read_bytes())
    assert stored["version"] == VERSION
    return Signals(**stored["weights"])


def _capitalised(page_words: PageWords, candidate: Phrase) -> float:
    words, text, size = page_words.words, page_words.text, len(candidate.key)
    inside = [
        text[words[first].start].isupper() and not text[words[first + size - 1].start].islower()
        for first in candidate.occurrences
        if page_words.joined[first - 1] and page_words.places[first] != BOILERPLATE
    ]
    # One that only ever starts a sentence may or may not be a name.
    return sum(inside) / len(inside) if inside else text[words[candidate.occurrences[0]].start].isupper() / 2
