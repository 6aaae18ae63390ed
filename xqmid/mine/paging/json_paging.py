"""What a JSON reply says of its next page, and paging by a `Link` header or by counting."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from urllib.parse import parse_qsl, urljoin, urlsplit

from xqmid.mine.paging import pager_words
from xqmid.mine.paging.controls import unfollowable_pager
from xqmid.mine.paging.replay import NextRequest, Way, with_parameters
from xqmid.mine.paging.totals import Claims, read_claims
from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.xquery import literal

#: A reply's values outside its arrays, by paths such as `meta/next_cursor`.
Envelope = Mapping[str, object]

_DEPTH = 4
_KEY = re.compile(r'@key = "([^"]*)"')
#: Ends the path of the id of a list's last entry.
_LAST_ID = "last()/id"
_NEXT_LINK = re.compile(r"""<([^<>]*)>[^<]*?\brel\s*=\s*["']?(?:[\w-]+ )*next\b""", re.IGNORECASE)
_CURSOR = re.compile(r"next|(?<!start)(?<!start_)cursor|after|continu|scroll_?id|bookmark", re.IGNORECASE)
_BACK = re.compile(r"prev|before", re.IGNORECASE)
#: Keys whose value is a cursor where it is no number.
_PLACE = re.compile(r"(?:.*/)?(?:offset|marker|page_?token)", re.IGNORECASE)
_MORE = re.compile(
    r"(?:has_?)?(?:more|next)(?:_?(?:pages?|results|items|data|yn))?|(?:is_?)?truncated|exceeded\w*limit",
    re.IGNORECASE,
)
_IS_LAST = re.compile(r"(?:is_?)?last(?:_?page)?|is_?end", re.IGNORECASE)
_FLAGS = {"true": True, "false": False, "y": True, "n": False}
_TOTAL = re.compile(
    r"i?tot(?:al)?[_-]?(?:count|cnt|results|items|records|elements|hits|entries|rows|products)?"
    r"|(?:@odata\.|hit_?|results?_?)?count|num_?found|nbHits|recordsFiltered",
    re.IGNORECASE,
)
_PAGES = re.compile(r"(?:total|nb|num)?_?pages|page_?count|last_?page", re.IGNORECASE)
_OFFSET = re.compile(r"\W?(?:offset|start(?:_?(?:at|index))?|skip|from)", re.IGNORECASE)
_CURSOR_NAMES = "cursor after pageToken page_token starting_after start_cursor pagination_token".split()
#: Rarer names of a page's number and of an offset, each with its value on the first page.
_RARER_NAMES = (
    *(("number", name, "1") for name in ("page[number]", "_page", "p", "pageNo", "pageNumber")),
    *(("offset", name, "0") for name in ("page[offset]", "startIndex", "resultOffset", "$skip")),
)


def envelope_of(page: Page, pattern: Pattern | None = None) -> Envelope | None:
    """The values around the records of a JSON reply; None for HTML.

    If `pattern` reads a page's state, they are those beside its list, provided that they speak of its length.
    """
    if page.is_data:
        return {} if is_one_record(pattern) else _leaves(page.json)
    if not pattern or pattern.kind != "json":
        return None
    for name, holder in page.states:
        for key in _KEY.findall(pattern.container)[:-1]:
            holder = holder.get(key) if isinstance(holder, dict) else None
        is_read = pattern.variables[0][1].endswith(f"{literal(name)})")
        if is_read and read_json_claims(envelope := _leaves(holder), 0) != Claims():
            return envelope
    return None


def is_one_record(pattern: Pattern | None) -> bool:
    """Whether it reads a reply about one thing, whose `total` or `next` is then data."""
    return bool(pattern and pattern.kind == "json" and pattern.records == pattern.container)


def _leaves(value: object, path: str = "") -> dict[str, object]:
    """The plain values of parsed JSON. Of its arrays, only links and the last entry's id are taken."""
    if isinstance(value, list):
        entries = [each for each in value if isinstance(each, dict)]
        if path.endswith(("link/", "links/")):
            return {f"{path}{each.get('rel')}": each.get("href") for each in entries}
        return _leaves(entries[-1].get("id"), path + _LAST_ID) if entries else {}
    if not isinstance(value, dict):
        is_count = isinstance(value, Decimal) and str(value).isdecimal()
        return {path.removesuffix("/"): int(str(value)) if is_count else value}
    members = value.items() if path.count("/") < _DEPTH else ()
    return {at: leaf for key, each in members for at, leaf in _leaves(each, f"{path}{key}/").items()}


def read_json_claims(envelope: Envelope, count: int) -> Claims:
    """The total that the reply states, and whether it says that more follows."""

    def stated(key: re.Pattern[str], kind: type) -> list[int]:
        # Elasticsearch writes a total as {"value": 47}.
        names = ((path.removesuffix("/value").rpartition("/")[2], value) for path, value in envelope.items())
        named = (_unquote(value) for name, value in names if key.fullmatch(name))
        return [value for value in named if type(value) is kind and isinstance(value, int)]

    flags = [*stated(_MORE, bool), *(not each for each in stated(_IS_LAST, bool))]
    pages, current = stated(_PAGES, int), stated(pager_words.PAGE_PARAMETER, int)
    # Pages may be counted from 0, so the last but one is not sure to have another after it.
    more = bool(flags[0]) if flags else True if pages and current and current[0] + 1 < pages[0] else None
    # A `count` that equals the number of records may count only those.
    totals = set(stated(_TOTAL, int)) - {count}
    return Claims(totals.pop() if len(totals) == 1 else 0, more=more)


def _unquote(value: object) -> object:
    """A count or a flag that is written as text, as APIs that were made for XML have them."""
    if not isinstance(value, str):
        return value
    return int(value) if re.fullmatch("[0-9]{1,12}", value) else _FLAGS.get(value.lower())


def speaks_of_more(page: Page, pattern: Pattern | None, count: int) -> bool:
    """Whether a page or reply with `count` records shows, other than by a link, that its list goes on."""
    if (envelope := envelope_of(page, pattern)) is None:
        claims, offers = read_claims(page, count), unfollowable_pager(page)
    else:
        claims, offers = read_json_claims(envelope, count), any(stated_ways(envelope, "", ""))
    return bool(claims.more or claims.total > max(count, claims.last) or (offers and claims.more is None))


def stated_ways(envelope: Envelope, url: str, link_header: str) -> Iterator[Way]:
    """The ways to a next page that the reply spells out, the surest first."""
    if _NEXT_LINK.search(link_header):
        yield {"by": "link-header"}
    for path, value in envelope.items():
        is_opaque = _PLACE.fullmatch(path) and isinstance(value, str) and _unquote(value) is None
        if not (is_opaque or _CURSOR.search(path)) or _BACK.search(path) or not value or value is True:
            continue
        if re.match(r"https?://|/[\w/.-]+(?:\?|$)|[\w/.-]*\?\w", str(value)):
            yield {"by": "url", "path": path}
        else:
            key = path.rpartition("/")[2]
            bare = re.sub(r"(?i)^(?:next|end)[_-]?(.)", lambda rest: rest[1].lower(), key)
            given = [name for name in _parameters(url) if _CURSOR.search(name) or "token" in name.lower()]
            usual = ("page", "offset") if isinstance(value, int) else ()
            for name in dict.fromkeys([*given, bare, key, *usual, *_CURSOR_NAMES]):
                yield {"by": "cursor", "path": path, "name": name}


def counting_ways(envelope: Envelope, url: str, *, has_more: bool) -> Iterator[Way]:
    """The ways to count pages or records in a parameter. Only fetching the second page can confirm one.

    Rare names are worth a request only where the reply `has_more`.
    """
    given = [name for name, value in _parameters(url).items() if value.isdigit()]
    for name in dict.fromkeys([*given, *(path.rpartition("/")[2] for path in envelope), "page", "offset"]):
        if (is_page := pager_words.PAGE_PARAMETER.fullmatch(name)) or _OFFSET.fullmatch(name):
            for first in "1" if name in given else "01":
                yield {"by": "number" if is_page else "offset", "name": name, "first": first}
    yield from ({"by": "offset", "name": name, "first": "0"} for name in ("skip", "start", "from"))
    for path in (each for each in envelope if each.endswith(_LAST_ID)):
        yield from ({"by": "cursor", "path": path, "name": name} for name in ("starting_after", "after"))
    yield from ({"by": by, "name": name, "first": first} for by, name, first in _RARER_NAMES if has_more)


def follow_way(way: Way, envelope: Envelope, url: str, link_header: str, count: int) -> NextRequest | None:
    """The request for the page after the one at `url`, which has `count` records; None at the end."""
    value, name = envelope.get(way.get("path", "")), way.get("name", "")
    more = read_json_claims(envelope, count).more
    match way["by"]:
        case "link-header" if found := _NEXT_LINK.search(link_header):
            return NextRequest(urljoin(url, found[1]))
        case "url" if value and more is not False:
            return NextRequest(urljoin(url, str(value)))
        case "cursor" if value and more is not False:
            return NextRequest(with_parameters(url, {name: value}), parameter=name)
        case "number" | "offset" if count and more is not False:
            current = _parameters(url).get(name, "")
            number = int(current if current.isdecimal() else way.get("first", "1"))
            number += count if way["by"] == "offset" else 1
            return NextRequest(with_parameters(url, {name: number}), guessed=True, parameter=name)
    return None


def _parameters(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))
