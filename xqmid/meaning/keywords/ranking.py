"""A page's keywords: its candidates in order of strength, none merely repeating a stronger one."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from xqmid.errors import UsageError
from xqmid.fetch.loading import PageSource, as_page
from xqmid.meaning.keywords.main_content import TextRuns, lay_out
from xqmid.meaning.keywords.phrases import Phrase, find_candidates
from xqmid.meaning.keywords.signals import Signals, compute_signals, load_weights, score
from xqmid.meaning.keywords.styled_words import PageWords
from xqmid.meaning.keywords.weighting import fit_normaliser
from xqmid.page import Page
from xqmid.page.style import Style, computed_styles

#: What is left of a candidate's strength when stronger keywords cover all its words: Fe after Santa Fe.
_LEFT_WHEN_COVERED = 0.1
#: An explanation leaves out a style that adds less than this to the count, and a factor this near to 1.
_NEGLIGIBLE = 0.05
#: The usual size of text scores a little above 0 wherever there is small print. That lifts nothing.
_LEAST_LIFT = 0.3


@dataclass(frozen=True)
class Keyword:
    """A word or phrase that tells what a page, a site or a domain is about."""

    #: As it is shown.
    text: str
    #: From 0 to 1: where it stands among all the candidates.
    weight: float
    #: How often it is shown, in any inflected form.
    count: int = field(default=0, repr=False)
    #: Each style that lifted it, as in `font-weight: 700`, and what that added to its count; most first.
    styles: tuple[tuple[str, float], ...] = field(default=(), repr=False)
    #: What else bore on its rank, in words.
    reasons: tuple[str, ...] = field(default=(), repr=False)


class Ranked(NamedTuple):
    """A candidate with its score."""

    candidate: Phrase
    signals: Signals
    #: The logarithm of its strength, less what stronger candidates have covered.
    score: float
    weight: float


def keywords(page: PageSource, top: int = 10, *, style: bool = True) -> list[Keyword]:
    """The `top` keywords of what the page shows, best first; none if it shows no text.

    With `style=False` all text counts as if it looked alike. Linked style sheets are fetched only for a
    page that was loaded from a URL. Raises `AnalyserError` for Korean without the `korean` extra.
    """
    check_top(top)
    page = as_page(page)
    page_words = read_words(page, lay_out(page.body), style)
    return [
        Keyword(
            shown(page_words, each.candidate),
            each.weight,
            len(each.candidate.occurrences),
            list_strongest_styles(sum_style_lifts(page_words, each.candidate)),
            _reasons(each),
        )
        for each in islice(rank(page_words), top)
    ]


def check_top(top: int) -> None:
    """Raises `UsageError` unless `top` is a number of keywords."""
    if not isinstance(top, int) or top < 0:
        raise UsageError(f"top is how many keywords to give, 0 or more, not {top!r}")


def read_words(page: Page, layout: TextRuns, style: bool) -> PageWords:
    """The page's words, with their computed styles or all with one."""
    if not style:
        return PageWords(page, layout, [Style()] * len(layout.places))
    sheets = []
    if (page.url or "").startswith("http"):
        from xqmid.fetch.linked_styles import fetch_linked_sheets

        sheets = fetch_linked_sheets(page)
    return PageWords(page, layout, computed_styles(page, sheets))


def rank(page_words: PageWords) -> Iterator[Ranked]:
    """Every candidate, strongest first; of equals, the one that comes first in the page."""
    candidates = list(find_candidates(page_words).values())
    found = list(compute_signals(page_words, candidates))
    scores = [score(each) for each in found]
    normalised = fit_normaliser(scores)
    waiting = [(-each, number) for number, each in enumerate(scores)]
    heapq.heapify(waiting)
    covered: set[int] = set()
    while waiting:
        expected, number = heapq.heappop(waiting)
        candidate = candidates[number]
        words = {first + step for first in candidate.occurrences for step in range(len(candidate.key))}
        # A page that lists both "Stadia" and "Stadia Pro" as its tags means both.
        share = 0 if found[number].tag else len(words & covered) / len(words)
        left = scores[number] + math.log(1 - share * (1 - _LEFT_WHEN_COVERED))
        if left < -expected:
            heapq.heappush(waiting, (-left, number))
        else:
            covered |= words
            yield Ranked(candidate, found[number], left, normalised(left))


def shown(page_words: PageWords, candidate: Phrase) -> str:
    """The spelling of the candidate's tag link, or else its commonest, or else its shortest."""
    for label in candidate.labels:
        if label.tag:
            return label.text
    forms = Counter(page_words.shown(first, len(candidate.key)) for first in candidate.occurrences)
    return max(forms, key=lambda form: (forms[form], -len(form)))


def sum_style_lifts(page_words: PageWords, candidate: Phrase) -> dict[str, float]:
    """What each style adds to the candidate's weighted frequency."""
    lifts: dict[str, float] = defaultdict(float)
    for number in candidate.occurrences:
        for name, value in zip(Style._fields, page_words.styles[number], strict=True):
            if (weight := page_words.style_weights[name][value]) >= _LEAST_LIFT:
                written = f"{value:g}" if isinstance(value, float) else value
                label = f"{name.replace('_', '-')}: {written}{'px' if name == 'font_size' else ''}"
                lifts[label] += weight * page_words.worths[number]
    return lifts


def list_strongest_styles(lifts: Mapping[str, float]) -> tuple[tuple[str, float], ...]:
    """The styles whose lift is not negligible, strongest first."""
    ordered = sorted(lifts.items(), key=lambda each: -each[1])
    return tuple((style, round(lift, 2)) for style, lift in ordered if lift >= _NEGLIGIBLE)


def _reasons(ranked: Ranked) -> tuple[str, ...]:
    logs = {
        name.replace("_", " "): signal * weight
        for name, signal, weight in zip(Signals._fields, ranked.signals, load_weights(), strict=True)
        if name != "frequency"
    }
    logs["part of a stronger keyword"] = ranked.score - score(ranked.signals)
    return tuple(f"{name} ×{math.exp(log):.2f}" for name, log in logs.items() if abs(log) >= _NEGLIGIBLE)
