"""Choosing the columns that are the fields: likely ones, which do not overlap and leave no data unread."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from xqmid.mine.fields.columns import Column
from xqmid.mine.fields.predicates import NAMING_WAYS
from xqmid.mine.fields.selection import Candidates
from xqmid.values.shapes import has_content, has_digit

#: From this probability a column is a field. Below it, one is kept only if its values vary and are new.
_LIKELY = 0.15
#: A column lies in another if this share of it does.
_WITHIN = 0.9
#: This many like siblings, told apart by their positions alone, are one series.
_SERIES = 3
_CLUTTER_SIGNS = ("said_elsewhere", "in_control", "is_label", "ends_in_colon", "wordless")
#: A column is added to read what is left if this share of it is unread.
_UNREAD = 0.2


def choose_columns(candidates: Candidates) -> list[Column]:
    """The fields, in the order in which records show them."""
    cover = _Cover(candidates)
    ranked = sorted(candidates.columns, key=lambda each: (-each.probability, each.cost))
    for column in ranked:
        if column.probability > _LIKELY / 5:
            cover.widen(column)
    cover.complete(ranked)
    return candidates.ordered(cover.chosen or ranked[:1])


class _Cover:
    """Starts from the likeliest columns that do not overlap."""

    def __init__(self, candidates: Candidates) -> None:
        self._candidates = candidates
        self.chosen: list[Column] = []
        self._clutter: list[Column] = []
        likely = [each for each in candidates.columns if each.probability >= _LIKELY / 2 or not each.cut]
        for column in candidates.disjoint(likely):
            is_kept = column.probability >= _LIKELY or self._is_data(column)
            (self.chosen if is_kept else self._clutter).append(column)
        self._unread = self._measure_unread()

    def _is_data(self, column: Column) -> bool:
        """Whether an unlikely column must be kept all the same, since leaving it out would lose values."""
        feature = self._candidates.feature
        if any(feature(column, name) > 0.5 for name in _CLUTTER_SIGNS):
            return False
        texts = {cell.text for cell in column.cells}
        if len(texts) == 1 or 3 * len(texts) < len(column.cells):
            is_caption = feature(column, "caption_words") > 0.5 or feature(column, "named_clutter") > 0.5
            return not is_caption and column.probability > _LIKELY / 3
        return True

    def _measure_unread(self) -> NDArray[np.float32]:
        """For each column, how many of its characters are data that no chosen column reads."""
        text, overlaps = self._candidates.text, self._candidates.overlaps
        places = [self._candidates.place(column) for column in (*self.chosen, *self._clutter)]
        runs: list[list[int]] = []
        for at in np.nonzero(overlaps.covers[places].sum(axis=0) == 0)[0].tolist():
            if runs and runs[-1][1] == at and overlaps.bounds[at] not in text.starts:
                runs[-1][1] += 1
            else:
                runs.append([at, at + 1])
        texts = [text.characters[overlaps.bounds[start] : overlaps.bounds[end]] for start, end in runs]
        counts, weights = Counter(texts), np.zeros_like(overlaps.lengths)
        for (start, end), words in zip(runs, texts, strict=True):
            is_caption = counts[words] >= max(2, 0.3 * len(text.records)) and not has_digit(words)
            if has_content(words) and not is_caption:
                weights[start:end] = overlaps.lengths[start:end]
        return overlaps.covers @ weights

    def _within(self, whole: Column) -> list[Column] | None:
        """The chosen columns that lie in `whole`; None if one reaches out of it."""
        share = self._candidates.share
        inner = [each for each in self.chosen if share(each, whole) > 1 - _WITHIN or share(whole, each) > 0.3]
        return inner if all(share(each, whole) > _WITHIN for each in inner) and whole not in inner else None

    def widen(self, whole: Column) -> None:
        """Takes a column in place of those within it, if they are one series."""
        if (inner := self._within(whole)) and self._is_series(whole, inner):
            self._take(whole, inner)

    def _is_series(self, whole: Column, inner: list[Column]) -> bool:
        feature = self._candidates.feature
        counts = Counter(cell.record for cell in whole.cells)
        is_steady = len(set(counts.values())) == 1 and feature(whole, "length") < np.log(25)
        are_placed = all(
            each.ways & {"position", "first"} and not each.ways & {"label", "icon", *NAMING_WAYS}
            for each in inner
        )
        return (
            whole.repeated
            and not is_steady
            and are_placed
            and feature(whole, "path_purity") > 0.85
            and feature(whole, "kind_purity") > 0.85
            and (
                len(inner) >= _SERIES
                or any(each.repeated for each in inner)
                or self._unread[self._candidates.place(whole)] > 0
            )
        )

    def complete(self, ranked: list[Column]) -> None:
        """Adds columns until all data is read. Likely columns within them stay."""
        candidates = self._candidates
        probabilities = np.array([each.probability for each in candidates.columns])
        while self._unread.max() > len(candidates.text.records):
            shares = self._unread / candidates.overlaps.sizes
            merits = (probabilities + 0.02) * np.sqrt(shares * self._unread) * (shares > _UNREAD)
            if not merits.any():
                return
            whole = candidates.columns[merits.argmax()]
            inner = [each for each in self.chosen if candidates.share(each, whole) > _WITHIN]
            self._take(whole, [each for each in inner if each.probability < 0.5])

    def _take(self, column: Column, replaced: list[Column]) -> None:
        self.chosen = [*(each for each in self.chosen if each not in replaced), column]
        self._unread = self._measure_unread()
