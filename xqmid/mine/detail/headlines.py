"""Which candidate is what the record is called: it is in a heading and in the page's title, and it varies."""

import re
from collections.abc import Sequence
from statistics import fmean

from xqmid.mine.detail.field_candidate import Candidate, Occurrence, around
from xqmid.mine.detail.page_text import Layout, fold, link_around, marks
from xqmid.page.outline import Node

_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_]+")
_NAMING = re.compile("title|headline|name|heading", re.IGNORECASE)
_FURNITURE = re.compile("crumb|logo|masthead|site-?(title|name)", re.IGNORECASE)
_LARGE = re.compile(r"[4-7]|\+[1-4]")
_HOME = re.compile(r"((https?:)?//[^/]+)?/?(index\.\w+)?")
_HEADINGS = {"h1": 1.0, "h2": 0.6, "h3": 0.3, "big": 0.3, "b": 0.15, "strong": 0.15}
#: The score of an `<h1>` by itself.
CLEAR_HEADLINE = 1.0
_LONGEST = 250
_NAMED = 0.25
_OPENS_TITLE = 0.2
_LABELLED = 0.8
_IN_FURNITURE = 0.4
_LINK = 0.7
_NUMBER = 0.1
_CONSTANT = 0.2
_SPARE = 0.8
#: A heading is better found by its own markup than by a constant text that happens to precede it.
_AFTER_CONSTANT = 0.5


def headings(layouts: Sequence[Layout], candidates: Sequence[Candidate]) -> list[float]:
    """A score for each candidate; the highest is the headline's, and 0 means that nothing speaks for it."""
    titles = [_words(layout.page.title) for layout in layouts]
    # What every title says is the site's, not the record's.
    common = set.intersection(*titles) if any(title != titles[0] for title in titles) else set()
    scores = []
    for found in candidates:
        score = 0.0
        if found.field.read == "text" and not found.field.repeated:
            pages = zip(layouts, found.hits, titles, strict=True)
            each = [_score(layout, hits, title, title - common) for layout, hits, title in pages]
            # A loose position is as good as on its worst page, where it may read a neighbour.
            score = (min(each) + fmean(each)) / 2 if found.loose else fmean(each)
        variety = len({values for values in found.values if values}) / found.pages
        score *= _CONSTANT if found.constant else 0.7 + 0.3 * variety
        if found.field.label:
            score *= _LABELLED if found.labelled else _AFTER_CONSTANT
        scores.append(score * (_SPARE if found.spare else 1) * (0.97 if found.loose else 1))
    return scores


def _score(layout: Layout, hits: Sequence[Occurrence], title: set[str], own: set[str]) -> float:
    if not (hits and hits[0].node and len(hits[0].text) <= _LONGEST and (said := _words(hits[0].text))):
        return 0.0
    wrappers = around(layout, hits)
    nodes = [*wrappers, *list(hits[0].node.ancestors())[:2]]
    titled: float = (len(said & title) / len(said)) ** 0.6 * (
        0.2 + (len(said & own) / max(1, len(own))) ** 0.6
    )
    names = [name for node in wrappers for name in (*marks(node), node.attrs.get("itemprop", ""))]
    score = (
        titled
        + _OPENS_TITLE * (bool(said & own) and fold(layout.page.title).startswith(fold(hits[0].text)))
        + max(map(_rank, nodes))
        + _NAMED * any(map(_NAMING.search, names))
    )
    link = link_around(wrappers[0])
    home = link and link.attrs["href"] and _HOME.fullmatch(link.attrs["href"])
    furniture = home or any(_FURNITURE.search(name) for node in nodes for name in marks(node))
    plain_link = link and not any(map(_rank, nodes))
    score *= 1 if any(map(str.isalpha, hits[0].text)) else _NUMBER
    return score * (_IN_FURNITURE if furniture else _LINK if plain_link else 1)


def _rank(node: Node) -> float:
    """How much the element looks like a page's main heading."""
    size = node.attrs.get("size", "") if node.tag == "font" else ""
    return _HEADINGS.get("h2" if _LARGE.fullmatch(size) else "h3" if size == "3" else node.tag, 0.0)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
