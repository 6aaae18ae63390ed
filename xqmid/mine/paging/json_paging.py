"""What a JSON reply says of its next page, and paging by a `Link` header or by counting."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from urllib.parse import parse_qsl, urljoin, urlsplit

from xqmid.mine.paging import pager_words
from xqmid.mine.paging.controls import unfollowable_pager
from xqmid.mine.paging.replay import Step, Way, with_parameters
from xqmid.mine.paging.totals import Claims, read_claims
from xqmid.page import Page

#: A reply's values outside its arrays, by paths such as `meta/next_cursor`.
Envelope = Mapping[str, object]

_DEPTH = 4
_NEXT_LINK = re.compile(r"""<([^<>]*)>[^<]*?\brel\s*=\s*["']?(?:[\w-]+ )*next\b""", re.IGNORECASE)
_CURSOR = re.compile(r"next|(?<!start)(?<!start_)cursor|after|continu|scroll_?id|bookmark", re.IGNORECASE)
_BACK = re.compile(r"prev|before", re.IGNORECASE)
_MORE = re.compile(r"(?:has_?)?(?:more|next)(?:_?(?:pages?|results|items|data))?", re.IGNORECASE)
_IS_LAST = re.compile(r"(?:is_?)?last(?:_?page)?", re.IGNORECASE)
_TOTAL = re.compile(
    r"total(?:_?(?:count|cnt|results|items|records|elements|hits|entries))?|(?:@odata\.)?count|num_?found|nbHits",
    re.IGNORECASE,
)
_PAGES = re.compile(r"(?:total|nb|num)?_?pages|page_?count|last_?page", re.IGNORECASE)
_OFFSET = re.compile(r"\W?(?:offset|start(?:_?(?:at|index))?|skip|from)", re.IGNORECASE)
_CURSOR_NAMES = ("cursor", "after", "pageToken", "page_token", "starting_after")


def envelope_of(page: Page) -> Envelope | None:
    """The values around the records of a JSON reply; None for HTML."""
    return _leaves(page.json) if page.is_data else None


def _leaves(value: object, path: str = "") -> dict[str, object]:
    """The plain values of parsed JSON. Of its arrays, only those of links are looked into."""
    if isinstance(value, list):
        links = value if path.endswith(("link/", "links/")) else []
        return {f"{path}{each.get('rel')}": each.get("href") for each in links if isinstance(each, dict)}
    if not isinstance(value, dict):
        return {
            path.removesuffix("/"): int(value)
            if isinstance(value, Decimal) and str(value).isdecimal()
            else value
        }
    members = value.items() if path.count("/") < _DEPTH else ()
    return {at: leaf for key, each in members for at, leaf in _leaves(each, f"{path}{key}/").items()}


def read_json_claims(envelope: Envelope, count: int) -> Claims:
    """The total that the reply states, and whether it says that more follows."""

    def stated(key: re.Pattern[str], kind: type) -> list[int]:
        named = (value for path, value in envelope.items() if key.fullmatch(path.rpartition("/")[2]))
        return [value for value in named if type(value) is kind and isinstance(value, int)]

    flags = [*stated(_MORE, bool), *(not each for each in stated(_IS_LAST, bool))]
    pages, current = stated(_PAGES, int), stated(pager_words.PAGE_PARAMETER, int)
    # Pages may be counted from 0, so the last but one is not sure to have another after it.
    more = bool(flags[0]) if flags else True if pages and current and current[0] + 1 < pages[0] else None
    # A `count` that equals the number of records may count only those.
    totals = set(stated(_TOTAL, int)) - {count}
    return Claims(totals.pop() if len(totals) == 1 else 0, more=more)


def speaks_of_more(page: Page, count: int) -> bool:
    """Whether a page or reply with `count` records shows, other than by a link, that its list goes on."""
    if (envelope := envelope_of(page)) is None:
        claims, offers = read_claims(page, count), unfollowable_pager(page)
    else:
        claims, offers = read_json_claims(envelope, count), any(stated_ways(envelope, "", ""))
    return bool(claims.more or claims.total > max(count, claims.last) or (offers and claims.more is None))


def stated_ways(envelope: Envelope, url: str, link_header: str) -> Iterator[Way]:
    """The ways to a next page that the reply spells out, the surest first."""
    if _NEXT_LINK.search(link_header):
        yield {"by": "link-header"}
    for path, value in envelope.items():
        if not _CURSOR.search(path) or _BACK.search(path) or not value or isinstance(value, bool):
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


def counting_ways(envelope: Envelope, url: str) -> Iterator[Way]:
    """The ways to count pages or records in a parameter. Only fetching the second page can confirm one."""
    given = [name for name, value in _parameters(url).items() if value.isdigit()]
    for name in dict.fromkeys([*given, *(path.rpartition("/")[2] for path in envelope), "page", "offset"]):
        by = (
            "number"
            if pager_words.PAGE_PARAMETER.fullmatch(name)
            else "offset"
            if _OFFSET.fullmatch(name)
            else ""
        )
        if by:
            yield from (
                {"by": by, "name": name, "first": first} for first in ("1" if name in given else "01")
            )


def follow_way(way: Way, envelope: Envelope, url: str, link_header: str, count: int) -> Step | None:
    """The request for the page after the one at `url`, which has `count` records; None at the end."""
    value, name = envelope.get(way.get("path", "")), way.get("name", "")
    more = read_json_claims(envelope, count).more
    match way["by"]:
        case "link-header" if found := _NEXT_LINK.search(link_header):
            return Step(urljoin(url, found[1]))
        case "url" if value and more is not False:
            return Step(urljoin(url, str(value)))
        case "cursor" if value and more is not False:
            return Step(with_parameters(url, {name: value}))
        case "number" | "offset" if count and more is not False:
            current = _parameters(url).get(name, "")
            number = int(current if current.isdecimal() else way.get("first", "1"))
            return Step(
                with_parameters(url, {name: number + (count if way["by"] == "offset" else 1)}), guessed=True
            )
    return None


def _parameters(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))
