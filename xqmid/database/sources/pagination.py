"""Following a list from its first page to its end, and making sure that it is the end."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from xqmid.database.sources.list_end import check_end, count_distinct, is_short, meets_total
from xqmid.database.sources.locations import Place, identify_place
from xqmid.database.sources.page_reader import PageReader, Visit
from xqmid.database.sources.page_task import Task
from xqmid.errors import DriftError, FetchError, IncompleteError, LimitError, PageError, StatusError
from xqmid.fetch.content import Content

if TYPE_CHECKING:
    from xqmid.fetch import Request

#: A new value of this shape may be a cursor, which stands for the whole search.
_CURSOR = re.compile(r"(?!\d+$).{8,}|\d{8,}")
#: Parameters that choose no records.
_INCIDENTAL = re.compile(
    r"utm_|(gc|fbc)lid$|(ref_?|from|lang|locale|hl|view)$|.*sess|sid$|(page_?)?(token|cursor)$", re.IGNORECASE
)
#: What is left of `?page=2`, `/p/2/` or `-2.html` without its digits.
_PAGE_WORD = re.compile(r"[\W_]*(p|pg|page\w*|seite|start|offset)?[\W_]*(html?|php|aspx)?", re.IGNORECASE)
#: A number that stands by itself, with the name before it.
_NUMBERED = re.compile(r"([A-Za-z_]*[=/$_-]?)(?<![\d%.:])(\d{1,7})(?![\dA-Za-z]|\.\d)")
_LONGEST_NUMBERED = 20
#: A first page with fewer records is also the last.
_FULL_PAGE = 5
#: How sites answer for a page past the end.
_GONE = (204, 400, 404, 410, 416, 422)
_UNSAVED = "its saved pages lead to further pages that are not saved beside them; those were not read"


class Paginator:
    """Reads one list from its first page on. A page is cached only once it has been accounted for.

    `starts` are the names and fingerprints of the source's own pages, `counted` the later pages of a
    template, and `continued` says that another of the source's pages comes next in the same list.
    """

    def __init__(
        self,
        reader: PageReader,
        task: Task,
        starts: Collection[str],
        values: Mapping[str, str],
        counted: "Iterator[Request] | None",
        *,
        continued: bool,
    ) -> None:
        self._reader, self._task, self._starts, self._values = reader, task, starts, values
        self._counted, self._continued = counted, continued
        self.pages: list[Visit] = []
        self._seen: set[str] = set()
        self._records: set[str] = set()
        #: The bytes of the first page and of the latest.
        self._first: Content | None = None
        self._latest: Content | None = None
        #: Whether the page that is asked for is one that the site did not promise.
        self._guessed = False
        #: Whether the site's links leave out parameters of the first page, which are therefore added.
        self._restores = False
        self._anew = False

    def read(self, first: Visit, *, anew: bool = False) -> None:
        """Fills `pages`; with `anew`, from the site alone. Raises where pages remain that are not read."""
        reader, place, base = self._reader, first.place, None
        limit, most = reader.session.settings.limits.pages, reader.source.max_pages
        self._anew = anew
        first = self._visit(place, None, True) if anew else first
        self._first = first.content
        visit = reader.retry(
            place, lambda anew: self._judge(self._visit(place, None, anew) if anew else first)
        )
        while visit:
            self._latest = visit.content
            self.pages.append(reader.keep(visit))
            if not (led := self._lead(visit)):
                return
            if len(self.pages) == most:
                reader.report.capped = True
                return
            if len(self.pages) >= limit and not most:
                raise LimitError(
                    f"still more pages after {limit}; set max-pages on the source to read only so many, "
                    "or raise pages under [limits] in xqmid.toml"
                )
            place, base = led
            self._seen |= visit.names
            self._records |= visit.extract.records()
            reader.session.report(reader.source.name, known=1)
            visit = reader.retry(place, partial(self._read_later, place, base))

    def _read_later(self, place: Place, base: str | None, anew: bool) -> Visit | None:
        try:
            visit = self._visit(place, base, anew)
        except (FetchError, PageError, DriftError) as error:
            if isinstance(place, Path) or not self._is_past_end(error):
                raise
            self._check_beyond(self._guess(self.pages[-1].place, place), str(error))
            self._end(self.pages)
            return None
        return self._judge(visit)

    def _is_past_end(self, error: Exception) -> bool:
        """Whether a page's failure is the site's answer to a request for a page after its last."""
        is_gone = isinstance(error, StatusError) and error.status in _GONE
        if not self._guessed:
            return is_gone and meets_total(self.pages)
        is_uncached = self._reader.session.offline and isinstance(error, FetchError)
        is_other_page = isinstance(error, DriftError) and is_short(self.pages)
        return is_gone or is_uncached or is_other_page or meets_total(self.pages)

    def _visit(self, place: Place, base: str | None, anew: bool) -> Visit:
        is_fragment = not isinstance(place, Path) and place.script_headers
        return self._reader.visit(
            self._task, place, base, self._first if is_fragment else None, anew=anew or self._anew
        )

    def _judge(self, visit: Visit) -> Visit | None:
        """The page if it belongs to the list, or None if it shows that the list has ended before it."""
        extract, pages = visit.extract, self.pages
        is_spent = not extract.as_is and (extract.records() <= self._records if pages else not extract.count)
        if pages and not is_spent and extract.fingerprints in self._starts:
            return None
        if not visit.reply:
            return None if pages and is_spent else visit
        if is_spent:
            self._check_spent(visit)
            self._end(pages or [visit], visit if pages else None)
            return None if pages else visit
        if pages and not self._keeps_search(visit, visit.url, pages):
            self._end(pages)
            return None
        if not (extract.next or self._counted or self._counts_fragments(visit, len(pages))):
            self._check_lost_pager(visit)
            self._end([*pages, visit])
        return visit

    def _check_lost_pager(self, visit: Visit) -> None:
        """Raises `IncompleteError` if a full page lacks the pager of the one before, and the list goes on."""
        pages = [*self.pages, visit]
        is_lost = self.pages and pages[-2].extract.more and visit.extract.more is None
        is_last = is_short(pages) or meets_total(pages) or len(pages) == self._reader.source.max_pages
        if is_lost and not (is_last or self._continued):
            place = self._guess(pages[-2].place, visit.place)
            self._check_beyond(place, f"{visit.url} has no pager", visit.extract.records())

    def _lead(self, visit: Visit) -> "tuple[Place, str | None] | None":
        """The page after the latest; None at the end, or where another of the source's pages is next."""
        extract, reply = visit.extract, visit.reply
        if reply and not extract.count:
            return None
        if reply and self._counted:
            self._guessed, request = True, next(self._counted, None)
            return (reply.follow(request.url, request.form or None), None) if request else None
        if self._counts_fragments(visit, len(self.pages) - 1):
            self._guessed, guess = True, self._guess(self.pages[-2].place, visit.place)
            if not guess:
                self._end(self.pages)
            return (guess, None) if guess else None
        self._guessed = extract.guessed
        if not (led := self._reader.next_place(visit, extract)):
            if not reply and not self._continued and (extract.next or _has_pager(self.pages)):
                self._note(_UNSAVED)
            self._reader.report.capped |= extract.pager and len(self.pages) == self._reader.source.max_pages
            return None
        led = self._restore_search(visit, led[0]), led[1]
        name = identify_place(led[0])
        if (
            name in visit.names
            and self._task.paging.get("by") in ("form", "postback")
            and not is_short(self.pages)
        ):
            raise PageError(
                f"{visit.url} keeps its place in the list in a session, so its pages cannot be told apart; "
                f"{self._advice}"
            )
        if name in self._seen and reply and self._task.paging.get("by") in ("cursor", "url", "link-header"):
            raise IncompleteError(
                f"the next page after {visit.url} is an earlier one, so the list never ends"
            )
        if (
            name in self._seen
            or name in visit.names
            or not (self._restores or self._keeps_search(visit, extract.next, self.pages))
        ):
            if reply:
                self._end(self.pages)
            return None
        return None if name in self._starts else led

    def _restore_search(self, visit: Visit, place: Place) -> Place:
        """Many sites' links leave out a key, or a choice that is the default. It does no harm to add it."""
        if isinstance(place, Path) or self._task.paging:
            return place
        first, link = urlsplit(self.pages[0].url), urlsplit(place.url)
        if len(self.pages) == 1 and first[:3] == link[:3] and visit.extract.count >= _FULL_PAGE:
            self._restores = bool(_find_dropped(place.url, [visit.url], self._values.values()))
        if not self._restores:
            return place
        self._guessed, linked = True, _parameters(place.url)
        pairs = [each for each in first.query.split("&") if unquote_plus(each.split("=")[0]) not in linked]
        return replace(place, url=link._replace(query="&".join(filter(None, [*pairs, link.query]))).geturl())

    def _counts_fragments(self, visit: Visit, before: int) -> bool:
        """Whether fragments come with no control, as where the first page's script counts them itself."""
        is_fragment = visit.reply and visit.reply.request.script_headers
        is_bare = not visit.extract.next and visit.extract.more is not False
        return bool(is_fragment and is_bare and (before == 1 or self._guessed))

    def _keeps_search(self, visit: Visit, link: str, pages: Sequence[Visit]) -> bool:
        if not visit.reply or self._task.paging or self._counted:
            return True
        if lost := ", ".join(_find_dropped(link, [page.url for page in pages], self._values.values())):
            self._note(
                f"paging ended at {pages[-1].url}, as the next page, {link}, drops {lost} from the search"
            )
        return not lost

    def _end(self, pages: Sequence[Visit], spent: Visit | None = None) -> None:
        """Raises `IncompleteError` unless the list may end with these pages."""
        if not self._continued and len(pages) != self._reader.source.max_pages:
            if not spent and _has_pager(pages):
                raise PageError(
                    f"pages remain unread after {pages[-1].url}, and no link leads to them; run xqmid learn "
                    f"{self._task.source} to look for a way to them, give a URL with {{1..}} as the page, "
                    f"or set max-pages = {len(pages)} on the source to do without them"
                )
            if note := check_end(pages, looked_beyond=bool(spent or self._guessed)):
                self._note(note)
        if again := sum(page.extract.count for page in pages) - count_distinct(pages):
            self._note(f"records that an earlier page also shows are given again: {again:,}")
        if spent:
            self._reader.keep(spent)

    def _check_spent(self, visit: Visit) -> None:
        """Raises `IncompleteError` unless a page with no new record is how this site ends a list."""
        extract, pages, notice = visit.extract, self.pages, None
        what = f"{visit.url} {'repeats an earlier page' if extract.count else 'has no records'}"
        if pages and not extract.count:
            notice = self._reader.call_worker(
                "find_notice", f"reading {visit.url}", visit.content, self._latest
            )
        is_evident = bool(pages) and (is_short(pages) or meets_total(pages))
        if notice and not is_evident:
            raise IncompleteError(f'{what}, and says "{notice[:100]}"; try again later')
        linked = None if extract.count or extract.guessed else self._reader.next_place(visit, extract)
        if linked and identify_place(linked[0]) in visit.names | self._seen:
            linked = None
        guess = self._guess(pages[-1].place, visit.place) if pages else None
        beyond = self._check_beyond(linked[0] if linked else guess, what)
        if is_evident or self._guessed or not pages:
            return
        if extract.count:
            # Some sites show their last page again for any higher number.
            last = pages[-1].extract
            is_clamped = (
                beyond is not None and beyond.extract.records() == extract.records() == last.records()
            )
            if not (is_clamped or last.more is False):
                raise IncompleteError(f"{what}, although {pages[-1].url} led to it; {self._advice}")
        elif linked and notice is not None and not (beyond and self._task.paging.get("by") == "cursor"):
            raise IncompleteError(f"{what}, although it leads to a further page; {self._advice}")

    def _check_beyond(self, place: "Place | None", what: str, read: Collection[str] = ()) -> Visit | None:
        """Reads the page after one that seems to end the list. Raises if it has records beyond `read`."""
        try:
            visit = self._visit(place, None, False) if place else None
        except (FetchError, PageError, DriftError):
            return None
        if visit and visit.extract.records().difference(self._records, read):
            raise IncompleteError(f"{what}, but the list goes on at {visit.url}; try again later")
        return visit and self._reader.keep(visit)

    def _guess(self, before: Place, place: Place) -> "Request | None":
        """The request that follows two in a row, if they differ by a number."""
        if isinstance(before, Path) or isinstance(place, Path):
            return None
        size, old = self.pages[0].extract.count, dict(before.form)
        for at, (name, value) in enumerate(place.form):
            if len(value) < _LONGEST_NUMBERED and (later := _count_on(old.get(name, ""), value, size)):
                return replace(place, form=(*place.form[:at], (name, later), *place.form[at + 1 :]))
        url = _count_on(before.url, place.url, size)
        return replace(place, url=url) if url else None

    @property
    def _advice(self) -> str:
        return f"if the list ends there, set max-pages = {len(self.pages)} on the source"

    def _note(self, text: str) -> None:
        self._reader.report.notes.append(f"source {self._task.source}: {text}")


def is_open(visit: Visit) -> bool:
    """Whether a site's first page says anything of further pages, so that paging must judge it."""
    extract = visit.extract
    return bool(
        visit.reply and (extract.next or extract.pager or extract.more or extract.total > extract.count)
    )


def is_continued(page: Visit, following: Visit) -> bool:
    """Whether two listed pages differ only as those of one list do: by a number, or what is added for one."""
    one, other = (re.sub("[0-9]+", "", identify_place(each.place)) for each in (page, following))
    stem = re.sub(r"\.\w+$", "", one)
    return one == other or (other.startswith(stem) and bool(_PAGE_WORD.fullmatch(other, len(stem))))


def remove_repeats(chains: Sequence[Sequence[Visit]]) -> list[Visit]:
    """The pages of all the chains, less those that paging reached under a second name or by a second way."""
    seen: set[str] = set()
    pages = {}
    for first, *later in filter(None, chains):
        pages[first.name] = first
        for visit in later:
            if visit.extract.fingerprints not in seen:
                seen.add(visit.extract.fingerprints)
                pages.setdefault(visit.name, visit)
    return list(pages.values())


def _has_pager(pages: Sequence[Visit]) -> bool:
    # Where links have led this far, a control that does nothing is how the site shows its last page.
    extract = pages[-1].extract
    return extract.pager and (len(pages) == 1 or extract.scripted) and not meets_total(pages)


def _count_on(before: str, text: str, size: int) -> str | None:
    """`text` with the number that tells it from `before` moved on by as much. A page has `size` records."""
    old = {found[1]: int(found[2]) for found in _NUMBERED.finditer(before)}
    changed = [found for found in _NUMBERED.finditer(text) if old.get(found[1]) != int(found[2])]
    for found in sorted(changed, key=lambda found: found[1] not in old):
        number = int(found[2])
        step = (
            number - old[found[1]]
            if found[1] in old
            else {1: 1, 2: 1, size: size, size + 1: size}.get(number, 0)
        )
        if step > 0:
            return f"{text[: found.start(2)]}{number + step}{text[found.end(2) :]}"
    return None


def _find_dropped(link: str, urls: Sequence[str], values: Collection[str]) -> list[str]:
    """What a link drops from the search of the pages so far. Past its end, a site may link to everything."""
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
    return [] if has_cursor or (len(urls) == 1 and len(lost) < len(search) and not values) else lost


def _parameters(url: str) -> dict[str, str]:
    return dict(parse_qsl(url.partition("#")[0].partition("?")[2]))
