"""The words and phrases of a page that could be its keywords."""

from collections import defaultdict
from dataclasses import dataclass, field

from xqmid.meaning.keywords.main_content import BOILERPLATE, MAIN
from xqmid.meaning.keywords.styled_words import Key, PageWords
from xqmid.meaning.keywords.tag_links import Label, find_labels

_LONGEST_PHRASE = 4


@dataclass(slots=True)
class Phrase:
    """A word or phrase, in all its inflected forms."""

    key: Key
    #: The number of the first word of each occurrence.
    occurrences: list[int]
    #: The occurrences, each counted by where it stands.
    count: float = 0.0
    #: The same, each counted by its style too: equation 4.
    frequency: float = 0.0
    labels: list[Label] = field(default_factory=list)


def find_candidates(page_words: PageWords) -> dict[Key, Phrase]:
    """Content words; phrases that repeat, are names or are set apart by style; and subject labels."""
    sequences = _sequences(page_words)
    only_boilerplate = all(place == BOILERPLATE for place in page_words.places)
    candidates = {
        key: _candidate(page_words, key, occurrences)
        for key, occurrences in sequences.items()
        if (only_boilerplate or any(page_words.places[first] != BOILERPLATE for first in occurrences))
        and (len(key) == 1 or _is_phrase(page_words, len(key), occurrences))
    }
    for label in find_labels(page_words):
        if label.key not in candidates:
            candidates[label.key] = _candidate(page_words, label.key, sequences.get(label.key, [label.first]))
        candidates[label.key].labels.append(label)
    return candidates


def _sequences(page_words: PageWords) -> dict[Key, list[int]]:
    """Each run of words in one style that starts and ends with a content word, and where it occurs."""
    words, stems, styles = page_words.words, tuple(page_words.stems), page_words.styles
    goes_on = [
        joined and styles[number] == styles[number + 1] and stems[number] != stems[number + 1]
        for number, joined in enumerate(page_words.joined)
    ]
    found: dict[Key, list[int]] = defaultdict(list)
    for first, word in enumerate(words):
        if word.is_content:
            found[stems[first : first + 1]].append(first)
            last = first
            while goes_on[last] and last - first + 1 < _LONGEST_PHRASE:
                last += 1
                if words[last].is_content:
                    found[stems[first : last + 1]].append(first)
    return found


def _is_phrase(page_words: PageWords, size: int, occurrences: list[int]) -> bool:
    if len(occurrences) == 1:
        return _is_name(page_words, occurrences[0], size) or _is_set_apart(page_words, occurrences[0], size)
    words = page_words.words[occurrences[0] : occurrences[0] + size]
    if len(occurrences) == 2 and not all(word.is_content for word in words):
        # Twice over, "coffee is dark" is chance and "Bank of England" is not.
        return page_words.text[words[0].start].isupper() and page_words.text[words[-1].start].isupper()
    # Words that always have the same content word beside them are a piece of something longer.
    before = {_neighbour(page_words, first, first - 1) for first in occurrences}
    after = {_neighbour(page_words, first + size - 1, first + size) for first in occurrences}
    return (len(before) > 1 or not before.pop()) and (len(after) > 1 or not after.pop())


def _neighbour(page_words: PageWords, own: int, other: int) -> str:
    """The stem of the word beside a phrase's outermost, if it could be part of the phrase."""
    belongs = page_words.joined[min(own, other)] and page_words.styles[own] == page_words.styles[other]
    return page_words.stems[other] if belongs and page_words.words[other].is_content else ""


def _is_name(page_words: PageWords, first: int, size: int) -> bool:
    """Whether the words are a whole run of capitalised content words in the main content."""

    def capitalised(number: int) -> bool:
        word = page_words.words[number]
        return word.is_content and page_words.text[word.start].isupper()

    last = first + size - 1
    return (
        capitalised(last)
        and page_words.places[first] == MAIN
        and all(map(capitalised, range(first, last + 1)))
        and not (page_words.joined[first - 1] and capitalised(first - 1))
        and not (page_words.joined[last] and capitalised(last + 1))
    )


def _is_set_apart(page_words: PageWords, first: int, size: int) -> bool:
    """Whether the words share a style that lifts them above the rest of their sentence."""
    lifts, last = page_words.lifts, first + size - 1
    beside = [n for n, joint in ((first - 1, first - 1), (last + 1, last)) if page_words.joined[joint]]
    return (
        lifts[first] > 1
        and bool(beside)
        and all(lifts[number] < lifts[first] for number in beside)
        and page_words.places[first] == MAIN
    )


def _candidate(page_words: PageWords, key: Key, occurrences: list[int]) -> Phrase:
    candidate = Phrase(key, occurrences)
    for first in occurrences:
        candidate.count += page_words.worths[first]
        candidate.frequency += page_words.worths[first] * page_words.lifts[first]
    return candidate
