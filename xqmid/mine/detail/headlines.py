"""Which finding is what the record is called: it is in a heading and in the page's title, and it varies."""

import re
from collections.abc import Sequence
from math import sqrt
from statistics import fmean

from xqmid.mine.detail.finding import Finding, Spot, around
from xqmid.mine.detail.layout import Layout, link_around, marks

_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_]+")
_NAMING = re.compile("title|headline|name|heading", re.IGNORECASE)
_FURNITURE = re.compile("crumb|logo|masthead|site-?(title|name)", re.IGNORECASE)
_HOME = re.compile(r"((https?:)?//[^/]+)?/?(index\.\w+)?")
_HEADINGS = {"h1": 1.0, "h2": 0.6, "h3": 0.3}
#: The score of an `<h1>` by itself.
CLEAR_HEADLINE = 1.0
_LONGEST = 250
_NAMED = 0.25
_IN_FURNITURE = 0.4
_CONSTANT = 0.2
_SPARE = 0.8
#: A heading is better found by its own markup than by a constant text that happens to precede it.
_AFTER_CONSTANT = 0.5


def headings(layouts: Sequence[Layout], findings: Sequence[Finding]) -> list[float]:
    """A score for each finding; the highest is the headline's, and 0 means that nothing speaks for it."""
    titles = [_words(layout.page.title) for layout in layouts]
    # What every title says is the site's, not the record's.
    common = set.intersection(*titles) if any(title != titles[0] for title in titles) else set()
    scores = []
    for found in findings:
        score = 0.0
        if found.field.read == "text" and not found.field.repeated:
            pages = zip(layouts, found.spots, titles, strict=True)
            score = fmean(_score(layout, spots, title, title - common) for layout, spots, title in pages)
        variety = len({values for values in found.values if values}) / found.pages
        score *= _CONSTANT if found.constant else 0.7 + 0.3 * variety
        if found.field.label and not found.labelled:
            score *= _AFTER_CONSTANT
        scores.append(score * (_SPARE if found.spare else 1) * (0.97 if found.loose else 1))
    return scores


def _score(layout: Layout, spots: Sequence[Spot], title: set[str], own: set[str]) -> float:
    if not (spots and spots[0].node and len(spots[0].text) <= _LONGEST and (said := _words(spots[0].text))):
        return 0.0
    wrappers = around(layout, spots)
    nodes = [*wrappers, *list(spots[0].node.ancestors())[:2]]
    titled = len(said & title) / len(said) * (0.3 + 0.9 * sqrt(len(said & own) / max(1, len(own))))
    names = [name for node in wrappers for name in (*marks(node), node.attrs.get("itemprop", ""))]
    score = (
        titled
        + max(_HEADINGS.get(node.tag, 0.0) for node in nodes)
        + _NAMED * any(map(_NAMING.search, names))
    )
    link = link_around(wrappers[0])
    home = link and link.attrs["href"] and _HOME.fullmatch(link.attrs["href"])
    furniture = home or any(_FURNITURE.search(name) for node in nodes for name in marks(node))
    return score * (_IN_FURNITURE if furniture else 1)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
