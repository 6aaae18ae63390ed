"""The measures of likeness whose weights are learnt. In each, more is more alike."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Hamming, LCSseq

from xqmid.meaning.matching.key import LONGEST, Key, subtract_words
from xqmid.meaning.matching.normalization import is_number
from xqmid.meaning.matching.sides import Sides
from xqmid.meaning.matching.vectors import Floats, Indices, Vectors, split_ngrams

#: A measure for each pair, and the weight that it has until the records show otherwise.
Feature = tuple[Floats, float]

#: The likeness of the leads' letters is cut into steps, so that its effect need not be a straight line.
STEPS = (0, 0.15, 0.3, 0.5, 0.7, 0.9, 1)
LETTERS_WEIGHT = 15.0
#: Leads whose words have a higher cosine are compared on the words that they do not share.
EXCHANGE = 0.2
#: The most characters in which the numbers of two neighbouring models differ.
TWINS = 2


def compute_features(sides: Sides, i: Indices, j: Indices, crowding: Floats) -> Iterator[Feature]:
    """The features of the pairs of left records `i` and right records `j`."""
    letters = sides.letters.cosine(i, j)
    for low, high in pairwise(STEPS):
        yield np.clip((letters - low) / (high - low), 0, 1), LETTERS_WEIGHT * (high - low)
    yield -(crowding[i] + crowding[j + sides.lefts]), 3  # in a crowd, likeness says less
    cosine, cover, _ = Vectors((key.words for key in sides.leads), sides.lefts).overlap(i, j)
    yield cosine, 1
    yield cover, 3
    yield -_exchanged(sides, i, j, cosine > EXCHANGE), 1
    yield sides.whole.cosine(i, j), 2
    yield from _code_features(sides, i, j)
    for column in sides.key_columns + sides.columns:
        agrees, differs, surprise = column.compare(i, j)
        yield agrees, 0.5
        yield -differs, 1
        yield surprise / 4, 1


def _exchanged(sides: Sides, i: Indices, j: Indices, close: NDArray[np.bool_]) -> Floats:
    """How unlike the words are that the leads do not share: little for a slip, 0 for a mere addition."""
    unlike = np.ones(len(i))
    for n in np.flatnonzero(close).tolist():
        ours, theirs = (sides.leads[at].core[:LONGEST] for at in (i[n], j[n] + sides.lefts))
        extra, lacking = "".join(subtract_words(ours, theirs)), "".join(subtract_words(theirs, ours))
        fewer = min(len(extra), len(lacking))
        unlike[n] = (fewer - LCSseq.similarity(extra, lacking)) / max(fewer, 1)
    return unlike


def _code_features(sides: Sides, i: Indices, j: Indices) -> Iterator[Feature]:
    """Model numbers and other numbers, which tell apart what the words do not."""
    leads = sides.leads
    pieces = Vectors(
        ([gram for code in key.codes for gram in split_ngrams(code, 3)] for key in leads), sides.lefts
    )
    coded = np.array([bool(key.codes) for key in leads])
    within, twins = np.zeros(len(i)), np.zeros(len(i))
    for n in np.flatnonzero(coded[i] | coded[j + sides.lefts]).tolist():
        one, other = leads[i[n]], leads[j[n] + sides.lefts]
        within[n] = any(c in other.solid for c in one.codes) or any(c in one.solid for c in other.codes)
        twins[n] = _has_twin(one, other)
    yield -twins, 3
    yield pieces.cosine(i, j), 1
    yield within, 2
    yield np.where(pieces.filled(i, j), within - 1, 0.0), 2
    yield np.sign(Vectors((key.codes for key in leads), sides.lefts).cosine(i, j)), 2
    numbers = Vectors(map(_numbers, leads), sides.lefts)
    _, cover, weight = numbers.overlap(i, j)
    yield numbers.filled(i, j) * (cover - 1), 1
    yield np.minimum(weight / np.log1p(len(leads)), 1.5), 1
    tiers = np.array([hash(key.tiers) for key in leads])
    yield -1.0 * (tiers[i] != tiers[j + sides.lefts]), 2


def _has_twin(one: Key, other: Key) -> bool:
    """Whether a model number is the other key's with a character or two exchanged: a neighbouring model."""
    ours, theirs = (
        subtract_words(list(one.codes), list(other.codes)),
        subtract_words(list(other.codes), list(one.codes)),
    )
    return any(len(a) == len(b) and Hamming.distance(a, b) <= TWINS for a in ours for b in theirs)


def _numbers(key: Key) -> Iterator[str]:
    """Each number, alone and with the word before it."""
    for before, word in pairwise(["", *key.words]) if key.has_number else ():
        if is_number(word):
            yield word
            yield before + word
