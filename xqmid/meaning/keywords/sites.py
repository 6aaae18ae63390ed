"""The keywords of a site, from its pages, and of a domain, from its sites."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from xqmid.errors import UsageError
from xqmid.fetch.loading import PageSource, as_pages
from xqmid.meaning.keywords import ranking
from xqmid.meaning.keywords.main_content import lay_out
from xqmid.meaning.keywords.ranking import Keyword
from xqmid.meaning.keywords.styled_words import Key, PageWords
from xqmid.meaning.keywords.weighting import domain_weight, fit_normaliser, site_weight
from xqmid.page import Page

#: The share of a domain's sites that must have a keyword, as in the paper's experiment.
DOMAIN_SUPPORT = 0.6


@dataclass
class _Tally:
    """One candidate over several pages or sites."""

    #: Its strength on each that has it.
    strengths: list[float] = field(default_factory=list)
    forms: Counter[str] = field(default_factory=Counter)
    styles: Counter[str] = field(default_factory=Counter)

    def keyword(self, weight: float, total: int, unit: str) -> Keyword:
        ((text, _),) = self.forms.most_common(1)
        reason = f"on {len(self.strengths)} of {total} {unit}"
        return Keyword(
            text, weight, self.forms.total(), ranking.list_strongest_styles(self.styles), (reason,)
        )


def site_keywords(
    pages: Iterable[PageSource], top: int = 10, *, support: float = 0.0, style: bool = True
) -> list[Keyword]:
    """The `top` keywords of one site's pages, best first, of those on at least `support` of the pages.

    Text that the pages repeat word for word counts once. Raises what `keywords` does.
    """
    _check(top, support)
    pages = as_pages(pages)
    return [
        tally.keyword(weight, len(pages), "pages")
        for _, tally, weight in _weighed(pages, support, style)[:top]
    ]


def domain_keywords(
    sites: Iterable[Iterable[PageSource]],
    top: int = 10,
    *,
    support: float = DOMAIN_SUPPORT,
    style: bool = True,
) -> list[Keyword]:
    """The `top` keywords that at least `support` of the sites share, best first. A site is its pages."""
    _check(top, support)
    shared: dict[Key, _Tally] = defaultdict(_Tally)
    total = 0
    for pages in sites:
        total += 1
        for key, tally, weight in _weighed(as_pages(pages), 0, style):
            shared[key].strengths.append(weight)
            shared[key].forms.update(tally.forms)
            shared[key].styles.update(tally.styles)
    weighed = [
        (domain_weight(tally.strengths, total), tally)
        for tally in shared.values()
        if len(tally.strengths) / total >= support
    ]
    weighed.sort(key=lambda each: -each[0])
    return [tally.keyword(weight, total, "sites") for weight, tally in weighed[:top]]


def _check(top: int, support: float) -> None:
    ranking.check_top(top)
    if not 0 <= support <= 1:
        raise UsageError(f"support is a share from 0 to 1, not {support!r}")


def _weighed(pages: list[Page], support: float, style: bool) -> list[tuple[Key, _Tally, float]]:
    """A site's candidates with their weights, best first.

    Equation 6 alone would put first whatever one page mentions once. So it scales the sum of a
    candidate's strengths, damped by a logarithm as in TF-IDF.
    """
    tallies = _tallies(pages, style)
    scores = {
        key: math.log(sum(tally.strengths) * (1 + math.log(site_weight(len(pages), len(tally.strengths)))))
        for key, tally in tallies.items()
    }
    normalised = fit_normaliser(list(scores.values()))
    return [
        (key, tallies[key], normalised(scores[key]))
        for key in sorted(scores, key=lambda key: -scores[key])
        if len(tallies[key].strengths) / len(pages) >= support
    ]


def _tallies(pages: list[Page], style: bool) -> dict[Key, _Tally]:
    layouts = [lay_out(page.body) for page in pages]
    pages_with = Counter(text for layout in layouts for text in {text for text, _, _ in layout.blocks})
    tallies: dict[Key, _Tally] = defaultdict(_Tally)
    for page, layout in zip(pages, layouts, strict=True):
        page_words = ranking.read_words(page, layout, style)
        own = _own_worths(page_words, pages_with)
        ranked = list(ranking.rank(page_words))
        total = sum(math.exp(each.score) for each in ranked)
        for candidate, _, score, _ in ranked:
            tally = tallies[candidate.key]
            own_share = sum(own[first] for first in candidate.occurrences) / candidate.count
            # The root keeps one page's tags from outweighing what all the pages speak of.
            tally.strengths.append(math.sqrt(math.exp(score) / total) * own_share)
            tally.forms[ranking.shown(page_words, candidate)] += len(candidate.occurrences)
            tally.styles.update(ranking.sum_style_lifts(page_words, candidate))
    return tallies


def _own_worths(page_words: PageWords, pages_with: Counter[str]) -> list[float]:
    """The worth of each word, shared out among the pages that have its block."""
    worths = page_words.worths.copy()
    for text, start, end in page_words.layout.blocks:
        for number in page_words.between(start, end):
            worths[number] /= pages_with[text]
    return worths
