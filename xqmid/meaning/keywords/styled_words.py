"""A page as a sequence of words, each with its style and with what it counts for."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from xqmid.meaning.keywords.main_content import BREAK, ELSEWHERE, TextRuns
from xqmid.meaning.keywords.tokenizer import find_words
from xqmid.meaning.keywords.weighting import occurrence_weight, style_weights
from xqmid.page import Page
from xqmid.page.style import Style

#: The stems of a word or phrase.
Key = tuple[str, ...]

#: What a page is about shows in this many characters, the length of a novel.
MOST_TEXT = 500_000
#: A block this short that repeats on a page is a caption, such as "Add to basket".
_LONGEST_CAPTION = 40
#: "Price:" at the start of this many blocks names a field of records, not their subject.
_LEAST_RECORDS = 3
_FIELD_NAME = re.compile(rf"{BREAK}\s*+([^{BREAK}:：]{{1,25}}+)[:：]")
_TITLE_PARTS = re.compile(rf"\s[-–—·»/:]+\s|[|ㅣ｜{BREAK}]")


class PageWords:
    """A page's words. The lists here run parallel to `words`."""

    def __init__(self, page: Page, layout: TextRuns, styles: Sequence[Style]) -> None:
        """`styles` goes by node."""
        self.layout = layout
        shown = layout.text[:MOST_TEXT]
        # The rest of a title names the site and its section.
        self.text = shown + BREAK + max(_TITLE_PARTS.split(page.title[:MOST_TEXT]), key=len)
        words = find_words(self.text, page.language)
        self._starts = [word.start for word in words if word.start < len(shown)]
        self.words = words[: len(self._starts)]
        self.stems = [word.stem for word in self.words]
        #: The stems of the title and of each headline.
        self.titles = [[word.stem for word in words[len(self.words) :]]]
        self.titles += [[self.stems[n] for n in self.between(*span)] for span in layout.headlines]
        #: Whether a word and the next stand in one phrase.
        self.joined = [_joins(self.text[a.end : b.start]) for a, b in pairwise(self.words)] + [False]

        nodes = [layout.nodes[bisect_right(layout.starts, start) - 1].index for start in self._starts]
        self.styles = [styles[node] for node in nodes]
        self.places = [layout.places[node] for node in nodes]
        #: What each word counts for before its style: its place, less if its block is repeated.
        self.worths = self._worths()
        # What is usual is decided by the main content, however long the menus are.
        counts: dict[Style, float] = defaultdict(float)
        for style, place in zip(self.styles, self.places, strict=True):
            counts[style] += place
        self.style_weights = style_weights(counts)
        by_style = {style: occurrence_weight(style, self.style_weights) for style in counts}
        self.lifts = [by_style[style] for style in self.styles]

    def between(self, start: int, end: int) -> range:
        """The numbers of the words in a stretch of the text."""
        return range(bisect_left(self._starts, start), bisect_left(self._starts, end))

    def shown(self, first: int, size: int) -> str:
        """That many words from word `first` on, as the page writes them."""
        return " ".join(self.text[self.words[first].start : self.words[first + size - 1].end].split())

    def _worths(self) -> list[float]:
        worths = self.places.copy()
        short = Counter(text for text, _, _ in self.layout.blocks if len(text) <= _LONGEST_CAPTION)
        for text, start, end in self.layout.blocks:
            if (times := short.get(text, 1)) > 1:
                for number in self.between(start, end):
                    worths[number] *= (1 + math.log(times)) / times
        field_names = list(_FIELD_NAME.finditer(self.layout.text))
        repeats = Counter(name[1].strip() for name in field_names)
        for name in field_names:
            if (times := repeats[name[1].strip()]) >= _LEAST_RECORDS:
                for number in self.between(*name.span()):
                    worths[number] = self.places[number] * ELSEWHERE / times
        return worths


def _joins(gap: str) -> bool:
    return gap in (" ", "", "-") or gap.isspace()
