"""Following `@next` from a source's own pages to the end."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from xqmid.database.sources.locations import identity
from xqmid.database.sources.page_reader import PageReader, Visit
from xqmid.database.sources.page_task import Task
from xqmid.errors import LimitError, PageError

#: A new value of this shape may be a cursor, which stands for the whole search.
_CURSOR = re.compile(r"(?!\d+$).{8,}|\d{8,}")
#: Parameters that choose no records.
_INCIDENTAL = re.compile(
    r"utm_|(gc|fbc)lid$|(ref_?|from|lang|locale|hl|view)$|.*sess|sid$|(page_?)?(token|cursor)$", re.IGNORECASE
)
#: What is left of `?page=2`, `/p/2/` or `-2.html` without its digits.
_PAGE_WORD = re.compile(r"[\W_]*(p|pg|page\w*|seite|start|offset)?[\W_]*(html?|php|aspx)?", re.IGNORECASE)
_UNSAVED = "its saved pages lead to further pages that are not saved beside them; those were not read"


def later_pages(
    reader: PageReader,
    task: Task,
    first: Visit,
    starts: Collection[str],
    values: Mapping[str, str],
    *,
    continued: bool,
) -> Iterator[Visit]:
    """The pages after `first`, up to the end, a page seen before, or the source's `max-pages`.

    `starts` are the names and fingerprints of the source's own pages; `continued` says that one of those
    comes after `first` in the same list. Raises where pages remain that cannot or may not be read.
    """
    source, limit = reader.source, reader.session.settings.limits.pages
    urls, visit = [first.url], first
    seen: set[str] = set()
    records = first.extract.records() if first.extract.next else set()

    def note(text: str) -> None:
        reader.report.notes.append(f"source {source.name}: {text}")

    while len(urls) != source.max_pages:
        link = visit.extract.next
        led = reader.lead(visit, link) if link else None
        if led is None:
            if not continued:
                _at_the_end(visit, len(urls), note)
            return
        if identity(led[0]) in starts or identity(led[0]) in seen:
            return
        if visit.reply and not _stays_in_search(link, urls, values.values(), note):
            return
        if len(urls) >= limit and not source.max_pages:
            raise LimitError(
                f"still more pages after {limit}; set max-pages on the source to read only so many, "
                "or raise pages under [limits] in xqmid.toml"
            )
        reader.session.report(source.name, known=1)
        visit = reader.visit(task, *led)
        if visit.extract.records() <= records or visit.extract.fingerprints in starts:
            return
        if visit.reply and not _stays_in_search(visit.url, urls, values.values(), note):
            return
        yield visit
        urls.append(visit.url)
        seen |= visit.names
        records |= visit.extract.records()
    if visit.extract.next or visit.extract.pager:
        reader.report.capped = True


def is_continued(page: Visit, following: Visit) -> bool:
    """Whether two listed pages differ only as those of one list do: by a number, or what is added for one."""
    one, other = (re.sub("[0-9]+", "", identity(each.place)) for each in (page, following))
    stem = re.sub(r"\.\w+$", "", one)
    return one == other or (other.startswith(stem) and bool(_PAGE_WORD.fullmatch(other, len(stem))))


def without_repeats(chains: Sequence[Sequence[Visit]]) -> list[Visit]:
    """The pages of all the chains, less those that paging reached under a second name or by a second way."""
    seen: set[str] = set()
    pages = {}
    for first, *later in chains:
        pages[first.name] = first
        for visit in later:
            if visit.extract.fingerprints not in seen:
                seen.add(visit.extract.fingerprints)
                pages.setdefault(visit.name, visit)
    return list(pages.values())


def _at_the_end(visit: Visit, count: int, note: Callable[[str], None]) -> None:
    # Where links have led this far, a control that does nothing is how the site shows its last page.
    has_more = visit.extract.pager and (count == 1 or visit.extract.scripted)
    if has_more and visit.reply:
        raise PageError(
            f"pages remain unread after {visit.url}, behind a form or script; list their URLs under pages, "
            f"or set max-pages = {count} on the source to do without them"
        )
    if visit.extract.next or has_more:
        note(_UNSAVED)


def _stays_in_search(
    link: str, urls: Sequence[str], values: Collection[str], note: Callable[[str], None]
) -> bool:
    """Whether a link keeps the search of the pages so far. Past its end, a site may link to everything."""
    first, last, linked = _parameters(urls[0]), _parameters(urls[-1]), _parameters(link)
    search = {name: value for name, value in first.items() if last.get(name) == value}
    if len(urls) == 1:
        # No link has shown yet which parameters the site passes on, and a number may be the page's own.
        asked = {name: value for name, value in search.items() if value in values}
        search = asked or {name: value for name, value in search.items() if not value.isdigit()}
    path = unquote_plus(urlsplit(link).path).casefold()
    kept = {value.casefold() for value in linked.values()}
    lost = [
        name
        for name, value in search.items()
        if not (
            _INCIDENTAL.match(name)
            or linked.get(name)
            or value.casefold() in kept
            or value.casefold() in path
        )
    ]
    has_cursor = any(_CURSOR.fullmatch(value) for name, value in linked.items() if name not in last)
    if not lost or has_cursor or (len(urls) == 1 and len(lost) < len(search) and not values):
        return True
    note(f"paging ended at {urls[-1]}, as the next page, {link}, drops {', '.join(lost)} from the search")
    return False


def _parameters(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("#")[0].partition("?")[2]))
