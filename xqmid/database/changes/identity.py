"""Which fields tell one record from another, and which only count the records off."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from xqmid.database.changes.noise import remove_noise
from xqmid.database.errors import suggest_name
from xqmid.errors import WorkspaceError
from xqmid.rule.records import Column, as_text

Key = tuple[str, ...]
Columns = Mapping[str, Column]

#: The share of records that a key must tell apart. Lists repeat a few, such as those that are promoted.
_DISTINCT = 0.8
_TITLE = re.compile(r"title|name|headline|subject")
_LINK = re.compile(r"(perma)?link|url|href")
_ID = re.compile(r"(.+[-_])?(id|guid|uuid|sku|gtin|isbn|asin|code)|number|no|key")
_RANK = re.compile(r"rank(ing)?|pos(ition)?|place|index|number|no")
_ORDINAL = re.compile(r"\D{0,4}([0-9]{1,9})\D{0,2}")


def _is(kind: re.Pattern[str], column: Column, roles: Mapping[str, str]) -> bool:
    """Whether the column's field has such a name or role."""
    field = column.path.partition("/@")[0]
    return bool(kind.fullmatch(re.sub(".*[/@]", "", field).lower()) or kind.fullmatch(roles.get(field, "")))


def find_titles(columns: Columns, roles: Mapping[str, str]) -> list[str]:
    """The columns that name a record."""
    return [name for name, each in columns.items() if "/@" not in each.path and _is(_TITLE, each, roles)]


def find_links(columns: Columns, roles: Mapping[str, str]) -> list[str]:
    """The columns that lead to the record's own page."""
    return [
        name
        for kind in (_TITLE, _LINK)
        for name, each in columns.items()
        if (each.path.endswith("/@href") or (kind is _LINK and "@" not in each.path))
        and _is(kind, each, roles)
    ]


def find_ranks(columns: Columns, roles: Mapping[str, str]) -> set[str]:
    """The fields that count 1, 2, 3 down the list, and those called a rank that follow its order."""
    ranks = set()
    for column in columns.values():
        found = [_ORDINAL.fullmatch(as_text(each)) for each in column.values if each is not None]
        numbers = [int(each[1]) for each in found if each]
        if "/@" in column.path or 2 * len(numbers) <= len(found):
            continue
        # A rank has ties, and starts again with each page or source. A board counts its posts down.
        is_ordered = numbers == sorted(numbers, reverse=True) or all(
            before <= after or after == 1 for before, after in pairwise(numbers)
        )
        if is_ordered if _is(_RANK, column, roles) else numbers == list(range(1, len(found) + 1)):
            ranks.add(column.path)
    return ranks


def infer_keys(columns: Columns, count: int, roles: Mapping[str, str], ranks: set[str]) -> list[Key]:
    """The keys that tell `count` records apart, best first: their own link, an id, a title."""

    def tells_apart(key: Key) -> bool:
        return len(set(read_keys(columns, count, key)) - {None}) >= _DISTINCT * count

    fields = {name: each for name, each in columns.items() if "/@" not in each.path}
    ids = [name for name, each in fields.items() if _is(_ID, each, roles) and each.path not in ranks]
    titles = find_titles(columns, roles)
    keys: list[Key] = [(name,) for name in [*find_links(columns, roles), *ids, *titles]]
    if keys := list(filter(tells_apart, keys)):
        return keys
    texts = [
        name
        for name, each in columns.items()
        if each.path not in ranks and not each.path.endswith(("@text", "@url", "@source"))
        if all(isinstance(value, str | list) for value in each.values)
    ]
    others = [(*titles[:1], name) for name in texts if name not in titles]
    return [next(filter(tells_apart, others), tuple(titles[:1]))]


def resolve_key(key: Sequence[str], columns: Columns, where: str) -> Key:
    """The columns of a key that the user set. Raises `WorkspaceError` if no record has one."""
    names = {name.rpartition("/")[2]: name for name in columns} | {name: name for name in columns}
    for name in key:
        if columns and name not in names:
            raise WorkspaceError(f"{where}.key: no record has {name}; {suggest_name(name, names, 'fields')}")
    return tuple(names.get(name, name) for name in key)


def read_keys(columns: Columns, count: int, key: Key) -> list[object]:
    """For each record, what its key says; None if it says nothing. Of a repeated field the first counts."""
    parts = [
        [remove_noise(each[0] if isinstance(each, list) else each) for each in columns[name].padded(count)]
        for name in key
        if name in columns
    ]
    if not parts:
        return [None] * count
    return [None if each.count(None) == len(each) else each for each in zip(*parts, strict=True)]
