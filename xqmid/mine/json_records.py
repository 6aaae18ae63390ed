"""The lists in a JSON file or in a page's states, the likeliest main list first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log
from typing import Any
from urllib.parse import urlsplit

from xqmid.mine.json_fields import OWN_KEY, JsonColumn, child_step, columns_of, fields_of, known_paths
from xqmid.mine.sampling import spread
from xqmid.page import Page
from xqmid.pattern import Pattern
from xqmid.roles.vocabulary import split_words
from xqmid.xquery import literal

#: Keys from the root to a list. `None` stands for each entry of a list on the way.
Path = tuple[str | None, ...]

#: Words in the keys of main lists, and in those of the lists that frame them.
_GOODS = frozenset("results listings hits records products posts articles events jobs stories".split())
_MAIN = _GOODS | {
    *"item items result list listing data rows entries edges nodes docs documents offers ads".split(),
    *"content search features feed assets".split(),
}
_FRAME = frozenset(
    """facet facets filter filters aggregations aggs buckets refinements navigators nav navigation menu menus
    breadcrumb breadcrumbs footer header link links languages locales translations countries currencies
    options sort sorts tabs config settings experiments flags routes columns errors included images variants
    categories tags related recommended recommendations similar suggestions popular trending banners
    faq faqs slots social tiers""".split()
)
_FRAME_TYPES = re.compile("Breadcrumb|SiteNavigation|FAQ|HowTo")
#: The path of a list whose entries each stand in a script of their own.
_ROOTS = ".."
#: How many records are looked at to score a list.
_SAMPLE = 30
#: Fields are learnt from so many at each end.
_LEARNT = 1000
#: A longer path, as through a tree of components, is likely to change; only its end is kept.
_LONGEST_PATH = 9
_ID = re.compile(r"\d")


@dataclass
class JsonRegion:
    """One list, on each of the pages that were given."""

    pages: Sequence[Page]
    #: The state's name; empty for a JSON or CSV file.
    state: str
    path: Path
    #: For each page, its entries.
    records: list[list[Any]]
    #: (key, value) that tells the records, or the object that holds the list, from others beside them.
    record_type: tuple[str, str] | None = None
    holder_type: str = ""
    #: Whether the path leads to the one record of each page, and not to a list.
    is_single: bool = False
    #: The heads, if the records are arrays and a list beside them names their places.
    heads: Sequence[str] = ()
    #: The list whose records hold this one.
    parent: "JsonRegion | None" = field(default=None, repr=False)
    #: Its share of the belief that one of the lists is the main one.
    score: float = 1.0

    @property
    def address(self) -> str:
        """Such as `props.items`, for people and for `--region`."""
        return ".".join([self.state] * bool(self.state) + [key or "*" for key in self.path if key != _ROOTS])

    @cached_property
    def sample(self) -> JsonColumn:
        """The values of some of its records."""
        return columns_of(spread(max(self.records, key=len), _SAMPLE))

    @cached_property
    def telling(self) -> list[JsonColumn]:
        """The columns that tell one record from another. Of a lone record, those that are not nested."""
        if self.is_single:
            return [each for each in self.sample.children.values() if not (each.children or each.repeated)]
        return [each for each in self.sample.leaves() if 2 * len(set(each.texts)) > len(self.sample.cells)]

    def has(self, *roles: str) -> bool:
        """Whether a telling column's key speaks of one of the roles."""
        return any(each.suggests(*roles) for each in self.telling)

    @property
    def is_named_main(self) -> bool:
        """Whether it stands at the root, or under a key that main lists have."""
        key = next(filter(None, reversed(self.path)), _ROOTS)
        return not self.is_single and (key == _ROOTS or not _MAIN.isdisjoint(split_words(key)))

    @cached_property
    def merit(self) -> float:
        """How like a main list it is: many records, each with several values of its own, under a fit key."""
        count = max(map(len, self.records))
        words = [{*split_words(key)} for key in (self.state, *self.path) if key]
        merit = log(min(count, 40)) + 1.2 * log(0.5 + min(len(self.telling), 12)) + self.is_named_main
        merit += bool(words and words[-1] & _GOODS)
        # A page's address often names its list, as /blog does `blog.data`.
        named = {*split_words(urlsplit(self.pages[0].url or "").path)} - _MAIN
        merit += 1.5 * any(each & named for each in words[-2:])
        merit += 1.5 * self.has("title") + 1.5 * self.has("price", "date") + 0.5 * self.has("website")
        merit -= 3.0 * any(each & _FRAME for each in words[-3:])
        merit -= 6.0 * bool(_FRAME_TYPES.search(self.holder_type))
        parent = self.parent
        if parent and parent.is_of_records and not (len(parent.sample.cells) == 1 and self.is_named_main):
            merit = min(merit, parent.merit) - 1
        return merit

    @property
    def is_of_records(self) -> bool:
        """Whether its entries have values enough to be records, and are not just groups of them."""
        is_several = len(self.sample.cells) > 1
        return len(self.telling) > 2 and (is_several or self.has("title")) and self.merit > 2

    @cached_property
    def pattern(self) -> Pattern:
        """With every key as a field, and the types that JSON itself gives."""
        top = self._head_row()
        columns = columns_of(_varied([record for records in self.records for record in records[bool(top) :]]))
        container = self._container()
        records = container if self.is_single else f"local:json-records($data, {container})"
        records += "[position() > 1]" * bool(top)
        if self.record_type:
            records += f"[{child_step(self.record_type[0])} = {literal(self.record_type[1])}]"
        return Pattern(
            records,
            fields_of(columns, self.heads or top, is_table=self.pages[0].is_csv),
            container,
            kind="json",
            variables=(("data", f"local:json(., {literal(self.state)})"),),
            known=tuple(known_paths(columns)),
            doubts=(f"Only the plain values at {self.address} are read, and nothing beside them.",)
            * bool(self.path and not columns.children),
        )

    def _head_row(self) -> list[str]:
        """The first row of a grid, if it has words above a column of numbers, as a spreadsheet has."""
        first, *rest = max(self.records, key=len)[:_SAMPLE]
        if self.heads or not isinstance(first, list) or not all(isinstance(each, str) for each in first):
            return []
        columns = zip(first, *rest, strict=False)
        is_head = any(
            not _ID.match(head) and all(_ID.match(str(x)) for x in cells) for head, *cells in columns
        )
        return first if is_head and rest else []

    def _container(self) -> str:
        if self.path == (_ROOTS,):
            return "$data/.."
        steps = ["*" if key is None else child_step(key) for key in self.path]
        if self.holder_type == "ItemList":
            return f'$data/descendant-or-self::*[*[@key = "@type"] = "ItemList"]/{steps[-1]}'
        if self.path[:1] == ("",):
            return "$data//" + "/".join(steps[1:])
        return "/".join(["$data", *steps])


def json_regions(pages: Sequence[Page]) -> list[JsonRegion]:
    """Best first; none if the pages hold no JSON with values in it."""
    found: dict[tuple[object, ...], JsonRegion] = {}
    for at, page in enumerate(pages):
        states = page.states
        for state in ("ld+json", "json"):
            if len(roots := [value for name, value in states if name == state]) > 2:
                _add(_Search(found, pages, at, state), roots, (_ROOTS,), {}, None)
        for state, value in states:
            if isinstance(value, dict) and page.is_data and _is_record(value):
                single = JsonRegion(pages, state, (), [[] for _ in pages], is_single=True)
                found.setdefault((), single).records[at].append(value)
            _collect(_Search(found, pages, at, state), value, (), {}, found.get(()))
    regions = [
        each for each in found.values() if any(each.sample.leaves()) or any(each.sample.leaves(lists=True))
    ]
    regions.sort(key=lambda each: -each.merit)
    total = sum(2 ** (each.merit - regions[0].merit) for each in regions)
    for each in regions:
        each.score = 2 ** (each.merit - regions[0].merit) / total
    return regions


@dataclass
class _Search:
    found: dict[tuple[object, ...], JsonRegion]
    pages: Sequence[Page]
    at: int
    state: str


def _collect(
    search: _Search, value: Any, path: Path, holder: dict[str, Any], parent: JsonRegion | None
) -> None:
    """Adds the lists at and below `value`."""
    if isinstance(value, dict) and not _is_list(value):
        for key, child in value.items():
            if isinstance(child, dict | list) and child:
                _collect(search, child, (*path, key), value, parent)
        return
    entries = list(value.values() if isinstance(value, dict) else value if isinstance(value, list) else ())
    region = _add(search, value, path, holder, parent)
    for entry in entries:
        # The rows of a grid are records, and no lists of their own.
        if isinstance(entry, dict) or (isinstance(entry, list) and any(map(_is_nested, entry))):
            _collect(search, entry, (*path, None), {}, region if isinstance(entry, dict) else parent)


def _add(
    search: _Search, value: Any, path: Path, holder: dict[str, Any], parent: JsonRegion | None
) -> JsonRegion | None:
    """Adds the entries of one list to their region, and returns that; `parent` if they are no records."""
    entries = list(value.values() if isinstance(value, dict) else value if isinstance(value, list) else ())
    if isinstance(value, dict) and not search.state:
        entries = [{OWN_KEY: key, **each} if isinstance(each, dict) else each for key, each in value.items()]
    holder_type = stated if isinstance(stated := holder.get("@type"), str) else ""
    kept = _shortened(path) if holder_type != "ItemList" else path[-1:]
    region = parent
    for record_type, records in _groups(entries, search.state, is_map=isinstance(value, dict)):
        key = (search.state, kept, record_type, holder_type)
        if key not in search.found:
            empty: list[list[Any]] = [[] for _ in search.pages]
            search.found[key] = JsonRegion(
                search.pages, search.state, kept, empty, record_type, holder_type, parent=parent
            )
            search.found[key].heads = _heads(holder, records[0])
        region = search.found[key]
        region.records[search.at] += records
    return region


def _varied(records: list[Any]) -> list[Any]:
    """The first and the last records, and one of each further make-up of keys and types.

    Values that were kept from all over a long list would keep Python from giving its memory back.
    """
    if len(records) <= 2 * _LEARNT:
        return records
    between = {_make_up(each): each for each in records[_LEARNT:-_LEARNT]}
    return [*records[:_LEARNT], *between.values(), *records[-_LEARNT:]]


def _make_up(value: Any) -> int:
    if isinstance(value, dict):
        return hash((*value, *map(_make_up, value.values())))
    return hash(frozenset(map(_make_up, value)) if isinstance(value, list) else type(value))


def _is_nested(value: Any) -> bool:
    return isinstance(value, dict | list)


def _shortened(path: Path) -> Path:
    """The path, or its last keys after an empty one, which stands for any way to them."""
    if len(path) <= _LONGEST_PATH and not (len(path) > 1 and path[0] is path[1] is None):
        return path
    last = max((at for at, key in enumerate(path) if key), default=0)
    start = last - 1 if last and path[last - 1] else last
    return ("", *path[start:])


def _groups(
    entries: list[Any], state: str, *, is_map: bool
) -> Iterator[tuple[tuple[str, str] | None, list[Any]]]:
    """The entries that may be records. A cache of objects of all types has a list for each type."""
    objects = [each for each in entries if isinstance(each, dict)]
    type_key = "@type" if state == "ld+json" else "__typename" if is_map else ""
    by_type = defaultdict(list)
    for each in objects if type_key else ():
        by_type[str(each.get(type_key, ""))].append(each)
    if len(by_type) > 1:
        yield from (((type_key, name), own) for name, own in by_type.items() if name)
    elif objects and 2 * len(objects) >= sum(each is not None for each in entries):
        yield None, objects
    elif not state and entries:
        is_grid = all(isinstance(each, list) and len(each) == len(entries[0]) for each in entries)
        if is_grid or not any(isinstance(each, list) for each in entries):
            yield None, entries


def _is_list(value: dict[str, Any]) -> bool:
    """Whether an object is a list by id: its values are objects that are alike, or each says its type."""
    objects = [each for each in value.values() if isinstance(each, dict)]
    if len(objects) < max(2, 0.9 * len(value)):
        return False
    if 2 * sum("__typename" in each for each in objects) > len(objects) and any(":" in key for key in value):
        return True
    keys = Counter(key for each in objects for key in each)
    are_alike = len(keys) > 1 and keys.total() > 0.6 * len(keys) * len(objects)
    return are_alike and (len(objects) > 4 or all(map(_ID.search, value)))


def _is_record(value: dict[str, Any]) -> bool:
    """Whether a reply's own object may be its one record, and is no error and no wrapper of an empty list."""
    keys = {word for key in value for word in split_words(key)}
    if any(child == [] and _MAIN.intersection(split_words(key)) for key, child in value.items()):
        return False
    return not keys & {"error", "errors"} and not keys <= {"status", "code", "message", "success", "detail"}


def _heads(holder: dict[str, Any], record: Any) -> list[str]:
    for each in holder.values() if isinstance(record, list) else ():
        if isinstance(each, list) and len(each) == len(record):
            heads = [head.get("name", head.get("title")) if isinstance(head, dict) else head for head in each]
            if all(isinstance(head, str) for head in heads):
                return list(map(str, heads))
    return []
