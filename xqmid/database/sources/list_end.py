"""Whether the pages of a list that were read account for all the records that its site speaks of."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from xqmid.database.sources.page_reader import Visit
from xqmid.errors import IncompleteError

#: Sites cut short a search that claims so many records, and any list from about such a length on.
_MANY, _USUAL_CAP = 1000, 500
#: So many pinned records may stand in a list without counting towards its total.
_PINNED = 5
_LATER_START = re.compile(r"(?i)(?:page|\bp|\bpg|seite)\w*[=/-](?![01]\b)\d|(?:start|offset|skip)\w*=[1-9]\d")


def is_short(pages: Sequence[Visit]) -> bool:
    """Whether pages of one size are followed by a smaller one, as only a list's last page is."""
    sizes = {page.extract.count for page in pages[:-1]}
    return len(sizes) == 1 and pages[-1].extract.count < min(sizes)


def stated_total(pages: Sequence[Visit]) -> int:
    """The least total that the pages state, since a list may grow while it is read; 0 if they state none."""
    return min((page.extract.total for page in pages if page.extract.total), default=0)


def meets_total(pages: Sequence[Visit]) -> bool:
    """Whether the pages state a total, and have just reached it."""
    total = stated_total(pages)
    return total > 0 and (pages[-1].extract.last == total or 0 <= count_distinct(pages) - total <= _PINNED)


def check_end(pages: Sequence[Visit], *, looked_beyond: bool) -> str:
    """Raises `IncompleteError` if the site says that more follows these pages. Returns a note, or nothing."""
    first, last = pages[0].extract, pages[-1].extract
    advice = f"try again later, or set max-pages = {len(pages)} on the source to do without the rest"
    if last.more and not (looked_beyond and (is_short(pages) or meets_total(pages))):
        raise IncompleteError(
            f"{pages[-1].url} shows that later pages exist, but none could be read; {advice}"
        )
    if not (total := stated_total(pages)):
        return ""
    read = count_distinct(pages)
    if first.first > 1 or (
        not first.first and _LATER_START.search(pages[0].url, len(urlsplit(pages[0].url).netloc))
    ):
        read = last.last or total
    if read >= total:
        return ""
    words = f"{pages[0].url} states {total:,} records, but its pages gave {read:,}"
    if len(pages) > 1:
        is_capped = read >= _USUAL_CAP or (total > 2 * read and (total >= _MANY or last.more is False))
        # Sites count a few records that they do not show.
        if (is_capped and total - read > first.count) or (
            is_short(pages) and 2 * (total - read) < first.count
        ):
            return f"{words}; the site shows no more"
    elif 10 * (total - read) <= read and read % 5 and read % 6:
        return words
    raise IncompleteError(
        f"{words}; if a script loads the rest, try --render or a {{1..}} template; else {advice}"
    )


def count_distinct(pages: Sequence[Visit]) -> int:
    """The pages' records, less those that an earlier page had."""
    seen: set[str] = set()
    count = 0
    for page in pages:
        records = page.extract.records()
        count += page.extract.count - len(records & seen)
        seen |= records
    return count
