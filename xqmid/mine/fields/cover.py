"""Choosing the columns that are the fields: likely ones, which do not overlap and leave no data unread."""

import re
from collections import Counter
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from xqmid.mine.fields.columns import Column
from xqmid.mine.fields.cuts import LONGEST_LINE
from xqmid.mine.fields.predicates import NAMING_WAYS
from xqmid.mine.fields.selection import Candidates
from xqmid.values.shapes import classify, has_content, has_digit

#: From this probability a column is a field. Below it, one is kept only if its values vary and are new.
_LIKELY = 0.15
_POSSIBLE = 0.01
#: From so many characters in a record, a column is a body of text.
_PROSE = 100
#: A column lies in another if this share of it does.
_WITHIN = 0.9
#: This many like siblings, told apart by their positions alone, are one series.
_SERIES = 3
_BAR = re.compile(r"\w\W*[|·•]\W*\w|^[^()]{1,40}\w \(\d[\d.,]* ?\w{0,8}\)$")
_TELLING_WAYS = frozenset(("label", "unit", "icon", "link"))
_CLUTTER_SIGNS = ("said_elsewhere", "in_control", "is_label", "ends_in_colon", "wordless")
#: A column is added to read what is left if this share of it is unread.
_UNREAD = 0.2


def choose_columns(candidates: Candidates) -> list[Column]:
    """The fields, in the order in which records show them."""
    _rule_out_mixtures(candidates.columns)
    cover = _Cover(candidates)
    ranked = sorted(candidates.columns, key=lambda each: (-each.probability, each.cost))
    for column in ranked:
        if column.probability > _LIKELY / 5:
            cover.widen(column)
    for column in [*cover.chosen]:
        cover.divide(column)
    cover.complete()
    for column in [*cover.chosen]:
        cover.regroup(column)
    for column in [*cover.chosen]:
        cover.tabulate(column)
        cover.purify(column)
    return candidates.ordered(cover.chosen or ranked[:1])


def _rule_out_mixtures(columns: list[Column]) -> None:
    """Passes a column's probability on to those whose figures it mixes, if icons or words tell them apart."""
    owners = {
        cell.node: column
        for column in sorted(columns, key=lambda each: len(each.records))
        if column.ways & _TELLING_WAYS and not (column.cut or column.repeated)
        if all(len(cell.text) < 30 and has_digit(cell.text) for cell in column.cells)
        for cell in column.cells
    }
    for column in [each for each in columns if each.probability >= _LIKELY / 2 and not each.cut]:
        mixed = dict.fromkeys(owners[cell.node] for cell in column.cells if cell.node in owners)
        if column not in mixed and any(_stand_together(*pair) for pair in combinations(mixed, 2)):
            for each in mixed:
                each.probability = max(each.probability, column.probability)
            column.probability = 0


def _stand_together(one: Column, other: Column) -> bool:
    nodes = {cell.node for cell in one.cells}
    return bool(one.records & other.records) and nodes.isdisjoint(cell.node for cell in other.cells)


def _is_name(whole: Column, inner: list[Column]) -> bool:
    """Whether a likely value, such as "Hall 2", was cut into a fixed word and what follows it."""
    if len(inner) != 2 or not all(each.cut for each in inner):
        return False
    rest, word = sorted(inner, key=lambda each: -each.probability)
    return len({cell.text for cell in word.cells}) == 1 and whole.probability > 0.6 * rest.probability


class _Cover:
    """Starts from the likeliest columns that do not overlap."""

    def __init__(self, candidates: Candidates) -> None:
        self._candidates = candidates
        self.chosen: list[Column] = []
        self._clutter: list[Column] = []
        likely = [each for each in candidates.columns if each.probability >= _LIKELY / 2 or not each.cut]
        for column in candidates.disjoint(likely):
            least = 0.5 if candidates.feature(column, "is_label") == 1 else _LIKELY
            is_kept = column.probability >= least or self._is_data(column)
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
            # What only some records say, and any figure, tells something of each record.
            is_telling = feature(column, "fill") < 0.9 or any(map(has_digit, texts))
            return not is_caption and column.probability > (_POSSIBLE if is_telling else 2 * _POSSIBLE)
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
        """Takes a column in place of those within it, if they are one series, one text or one name."""
        inner = self._within(whole)
        if inner and (self._is_series(whole, inner) or self._is_body(whole, inner) or _is_name(whole, inner)):
            self._take([whole], inner)

    def _is_body(self, whole: Column, inner: list[Column]) -> bool:
        """Whether a long text is likelier to be one value than the paragraphs, lists and links in it are."""
        size = self._candidates.size
        if whole.cut or size(whole) < _PROSE * len(whole.records):
            return False
        prose = [each for each in inner if size(each) > 30 * len(each.cells)]
        if any(each.probability > 0.6 and each not in prose for each in inner):
            return False
        return whole.probability * size(whole) > sum(each.probability * size(each) for each in inner)

    def divide(self, line: Column) -> None:
        """Takes the values in a line in its place, if bars, bullets or the brackets of a figure part them."""
        candidates, texts = self._candidates, [cell.text for cell in line.cells]
        barred = [text for text in texts if len(text) <= LONGEST_LINE and _BAR.search(text)]
        is_title = any(
            candidates.feature(line, name) > 0.5 for name in ("is_heading", "in_heading", "is_link")
        )
        if (
            4 * len(barred) < len(texts)
            or is_title
            or line.repeated
            or all(classify(each) == "date" for each in barred)
        ):
            return
        inner = [
            each
            for each in candidates.columns
            if each.probability > _POSSIBLE
            and candidates.share(each, line) > _WITHIN
            and not any(_BAR.search(cell.text) for cell in each.cells)
        ]
        # The likeliest parts may be figures that leave the words between the bars unread.
        for options in (inner, [each for each in inner if "cut gap" in each.ways]):
            parts = candidates.disjoint(options)
            if len(parts) > 1 and candidates.share(line, *parts) > 0.7:
                self._take(parts, [line])
                return

    def regroup(self, column: Column) -> None:
        """Takes short like items one by one, and paragraphs together, if the two readings are close."""
        candidates, feature = self._candidates, self._candidates.feature
        twins = (
            each
            for each in candidates.columns
            if each.repeated != column.repeated
            and each.probability > 0.3 * column.probability
            and not each.cut
            if min(candidates.share(each, column), candidates.share(column, each)) > 0.99
        )
        if twin := max(twins, key=lambda each: each.probability, default=None):
            series = column if column.repeated else twin
            are_items = feature(series, "length") < np.log(25) and feature(series, "kind_purity") > 0.85
            are_items &= feature(series, "tag_li") + feature(series, "tag_a") > 0.9
            are_paragraphs = feature(series, "length") > np.log(50) and feature(series, "tag_p") > 0.9
            if (are_items and not feature(series, "steady_count")) if series is twin else are_paragraphs:
                self._take([twin], [column])

    def tabulate(self, series: Column) -> None:
        """Takes the columns of a series in its place, if its members are rows, or differ by their places."""
        candidates, feature = self._candidates, self._candidates.feature
        if not series.repeated or series not in self.chosen:
            return
        is_placed = feature(series, "steady_count") and not feature(series, "shared_values")
        if is_placed and len(series.records) > 4 and len(series.cells) <= _SERIES * len(series.records):
            size = len(series.records)
        elif series.probability < _LIKELY:
            size = len(series.cells)
        else:
            return
        parts = candidates.disjoint(
            [
                each
                for each in candidates.columns
                if len(each.cells) == size and each.probability > _POSSIBLE and not each.cut
                if candidates.share(each, series) > _WITHIN > candidates.share(series, each)
            ]
        )
        if len(parts) > 1 and candidates.share(series, *parts) > _WITHIN:
            self._take(parts, [each for each in self.chosen if candidates.share(each, series) > _WITHIN])

    def purify(self, line: Column) -> None:
        """Takes the date in a short line in its place, if many of the lines are no more than that."""
        candidates = self._candidates
        if line.repeated or line not in self.chosen or not 0.4 < candidates.feature(line, "is_date") < 0.95:
            return
        dates = {cell.text for cell in line.cells if classify(cell.text) == "date"}
        for each in sorted(candidates.columns, key=lambda each: -each.probability):
            is_inside = "cut date" in each.ways and candidates.share(each, line) > _WITHIN
            is_pure = is_inside and candidates.feature(each, "is_date") > 0.95
            if is_pure and each.records == line.records and dates <= {cell.text for cell in each.cells}:
                self._take([each], [line])
                return

    def _is_series(self, whole: Column, inner: list[Column]) -> bool:
        feature = self._candidates.feature
        counts = Counter(cell.record for cell in whole.cells)
        is_steady = len(set(counts.values())) == 1 and feature(whole, "length") < np.log(25)
        is_close = whole.probability > 0.5 * max(each.probability for each in inner)
        telling = {"label", "unit", "icon", *(() if is_close else NAMING_WAYS)}
        are_placed = all(
            ("first" in each.ways and is_close)
            or (each.ways & {"position", "first"} and not each.ways & telling)
            for each in inner
        )
        return (
            whole.repeated
            and not is_steady
            and are_placed
            and feature(whole, "path_purity") > 0.85
            and feature(whole, "kind_purity") > 0.85
            and (
                is_close
                or len(inner) >= _SERIES
                or any(each.repeated for each in inner)
                or self._unread[self._candidates.place(whole)] > 0
            )
        )

    def complete(self) -> None:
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
            self._take([whole], [each for each in inner if each.probability < 0.5])

    def _take(self, columns: list[Column], replaced: list[Column]) -> None:
        self.chosen = [*(each for each in self.chosen if each not in replaced), *columns]
        self._unread = self._measure_unread()
