"""Lists within lists: records in sections, such as days or shelves."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from xqmid.mine.regions.candidates import Candidate
from xqmid.mine.regions.kwak_bae import RECORD_TAGS
from xqmid.mine.regions.subtree_stats import HEAD_CELL, HEADING, IMAGE, LINK, PRICE
from xqmid.values.shapes import DAY, MONTH, has_digit

#: The characters of a heading that is only a date, at most; and of an entry in one piece, at least.
_DATE_HEADING, _ENTRY = 32, 16
_DATE = re.compile(rf"{DAY}|^{MONTH} \d{{4}}$|^(?:[^\W\d]+day,? )?(?:{MONTH} \d\d?|\d\d? {MONTH})$")


class Nesting(NamedTuple):
    """A candidate whose records are sections of another's."""

    outer: Candidate
    inner: Candidate
    #: Whether the sections are nothing more than that, and so surely no records.
    is_sure: bool


def sectioned(candidates: list[Candidate]) -> Iterator[Nesting]:
    """Each candidate with each list whose records fill its own."""
    lists = {id(each) for each in candidates if _is_listing(each)}
    for outer in candidates:
        by_date = _opens_with_dates(outer)
        for inner in candidates:
            if len(inner.tallies) <= len(outer.tallies) or not 0.4 < inner.size / outer.size < 1.1:
                continue
            if _is_grid(inner, outer) or (by_date and _are_entries(inner, outer)):
                yield Nesting(outer, inner, is_sure=True)
            elif id(inner) in lists and _divide(outer, inner):
                yield Nesting(outer, inner, _are_records(inner) and _adds_only_headings(outer, inner))


def _is_listing(candidate: Candidate) -> bool:
    tag = candidate.nodes[0].tag
    if candidate.separator or tag not in (("a",) if candidate.runs_on else RECORD_TAGS):
        return False
    full = [(bool(tally.holds & LINK), tally.pieces > 1) for tally in candidate.sample]
    if tag in ("a", "p") or candidate.nodes[0].parent is candidate.nodes[-1].parent:
        # These could as well be the paragraphs or fields of a record that a heading opens.
        return all(map(all, full)) and candidate.likeness > 0.9
    return sum(map(any, full)) > 0.8 * len(full) and candidate.likeness > 0.7


def _are_records(inner: Candidate) -> bool:
    """Rows of labels and values are a record's fields, however many each record has."""
    linked = sum(bool(tally.holds & LINK) for tally in inner.sample)
    rich = sum(tally.pieces > 2 for tally in inner.sample)
    return linked > 0.8 * len(inner.sample) or 2 * rich >= len(inner.sample)


def _is_grid(cells: Candidate, rows: Candidate) -> bool:
    """Whether the rows hold nothing but cells that are all alike, each with a link and more to it."""
    if cells.size != rows.size or cells.span != rows.span or cells.runs_on or cells.separator:
        return False
    rich = all(tally.holds & LINK and tally.holds & (IMAGE | HEADING | PRICE) for tally in cells.sample)
    return rich and cells.likeness > 0.9


def _opens_with_dates(outer: Candidate) -> bool:
    return all(is_date(tally.opening) for tally in outer.sample)


@lru_cache(maxsize=1024)
def is_date(text: str) -> bool:
    """Whether a text is no more than a day or a month, as a heading over its entries is."""
    return len(text) <= _DATE_HEADING and bool(has_digit(text) and _DATE.search(text))


def _are_entries(inner: Candidate, days: Candidate) -> bool:
    """Whether each day holds only its date, any column heads, and like entries that open with no label."""
    sample, held, count = inner.sample, _held(days, inner), len(days.tallies)
    heads = sample[0].pieces if inner.nodes[0].tag == "tr" else 0
    if (
        len(held) < count
        or inner.likeness < 0.7
        or _own(days, inner, "pieces") not in (count, count * (1 + heads))
    ):
        return False
    if len({tally.opening for tally in sample}) < 0.9 * len(sample):
        return False
    is_uneven = len(set(held.values())) > 1
    # A steady number may be the parts of one thing, as the two teams of a match are.
    is_headed = all(tally.holds & HEADING for tally in days.sample)
    are_whole = all(tally.holds & LINK and tally.pieces > 1 and tally.size > _ENTRY for tally in sample)
    if not (is_uneven or (is_headed and (held.total() > 2 * count or are_whole))):
        return False
    is_listed = inner.nodes[0].tag == "li" and is_uneven
    return all(tally.pieces > 1 or (is_listed and tally.size >= _ENTRY) for tally in sample)


def _divide(outer: Candidate, inner: Candidate) -> bool:
    """The fields of a record come in a steady number, and under no column heads, unlike a section's rows."""
    held = _held(outer, inner)
    if held.total() <= 0.8 * len(inner.tallies) or 2 * inner.size <= outer.size:
        return False
    counts = Counter(held.values())
    is_uneven = 4 * max(counts.values()) < 3 * counts.total() and len(inner.tallies) > 1.3 * len(
        outer.tallies
    )
    return is_uneven or _adds_heads(outer, inner)


def _held(outer: Candidate, inner: Candidate) -> Counter[int]:
    """How many inner records each outer one holds, if any."""
    (start, end), starts = outer.span, [tally.start for tally in outer.tallies]
    return Counter(bisect_right(starts, tally.start) for tally in inner.tallies if start <= tally.start < end)


def _adds_only_headings(outer: Candidate, inner: Candidate) -> bool:
    """Whether the sections hold nothing of their own but a heading that is no link, or a table's head."""
    heads = inner.sample[0].pieces + 1 if _adds_heads(outer, inner) else 0
    count = len(outer.tallies)
    return _own(outer, inner, "pieces") <= (1.5 + heads) * count and _own(outer, inner, "linked") < 2 * count


def _adds_heads(outer: Candidate, inner: Candidate) -> bool:
    return bool(outer.sample[0].holds & ~inner.sample[0].holds & HEAD_CELL)


def _own(outer: Candidate, inner: Candidate, measure: str) -> int:
    """How much of one of a tally's sums the outer records have beside the inner."""
    whole, parts = (sum(getattr(tally, measure) for tally in each.tallies) for each in (outer, inner))
    return int(whole - parts)
