"""Merges the records of a view that stand for one thing, keeping every value with its source."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass

from lxml import etree

from xqmid.database.errors import suggest_name
from xqmid.database.sources.source_xml import field_name
from xqmid.database.views.rows import SOURCE, URL, row_of
from xqmid.errors import WorkspaceError

#: Where the sources of one value link it to different pages, this attribute lists them all.
LINKS = "links"
#: Attributes that do not make two values differ: how the page spelt one, and where it led.
_INCIDENTAL = frozenset({"text", "href", SOURCE})


@dataclass
class _Thing:
    """The records found so far for one thing, and the row that stands for them."""

    members: list[int]
    row: dict[str, str]


def merge_records(records: Sequence[etree._Element], key: Sequence[str]) -> list[etree._Element]:
    """One new record for each thing, in the order in which the things first appear.

    Each of `records` has `@source` and `@url`, and its fields under the view's names. Two records of one
    source are never merged. Raises `WorkspaceError` if no record has one of the key's fields.
    """
    rows = [row_of(record, parts=True) for record in records]
    _check_key(key, {name for row in rows for name in row})
    by_source: dict[str | None, list[_Thing]] = {}
    for n, (record, row) in enumerate(zip(records, rows, strict=True)):
        by_source.setdefault(record.get(SOURCE), []).append(_Thing([n], dict.fromkeys(key, "") | row))
    groups = sorted(sorted(thing.members) for thing in _things(list(by_source.values()), key))
    return [_merged([records[n] for n in members]) for members in groups]


def _check_key(key: Sequence[str], fields: set[str]) -> None:
    for name in key:
        if fields and name not in fields:
            raise WorkspaceError(
                f"no record of the view has the key field {name!r}; {suggest_name(name, fields, 'fields')}"
            )


def _things(sources: list[list[_Thing]], key: Sequence[str]) -> list[_Thing]:
    """Merges by halves, so that each record is matched a few times however many sources there are."""
    if len(sources) < 2:
        return sources[0] if sources else []
    from xqmid.meaning.matching import match

    half = (len(sources) + 1) // 2
    ours, theirs = _things(sources[:half], key), _things(sources[half:], key)
    pairs = match([thing.row for thing in ours], [thing.row for thing in theirs], key)
    for i, j in pairs:
        _absorb(ours[i], theirs[j], key)
    taken = {j for _, j in pairs}
    return ours + [thing for j, thing in enumerate(theirs) if j not in taken]


def _absorb(thing: _Thing, other: _Thing, key: Sequence[str]) -> None:
    """The row gains the fields that it lacked, and the fuller spelling of the key."""
    thing.members += other.members
    for name, text in other.row.items():
        known = thing.row.get(name)
        if not known or (name in key and len(text) > len(known)):
            thing.row[name] = text


def _merged(members: list[etree._Element]) -> etree._Element:
    record = etree.Element(members[0].tag)
    for name in dict.fromkeys(name for member in members for name in member.attrib):
        given = [member.attrib[name] for member in members if name in member.attrib]
        record.set(name, _listed(given) if name in (SOURCE, URL) else given[0])
    for values in _values(members).values():
        record.extend(map(_value, values.values()))
    return record


def _values(members: list[etree._Element]) -> dict[str, dict[Hashable, list[tuple[str, etree._Element]]]]:
    """For each field, and each different value of it, the sources that give it and their elements."""
    fields: dict[str, dict[Hashable, list[tuple[str, etree._Element]]]] = {}
    for member in members:
        seen: Counter[Hashable] = Counter()
        for element in member.iterchildren("*"):
            content = _content(element)
            seen[content] += 1
            givers = fields.setdefault(field_name(element), {}).setdefault((content, seen[content]), [])
            givers.append((member.get(SOURCE, ""), element))
    return fields


def _content(element: etree._Element) -> Hashable:
    if len(element) or not element.text:  # what it says is in its parts or its attributes
        return etree.tostring(element, method="c14n", exclusive=True)
    attributes = frozenset((name, text) for name, text in element.items() if name not in _INCIDENTAL)
    return str(element.tag), element.text, attributes


def _value(givers: list[tuple[str, etree._Element]]) -> etree._Element:
    value = deepcopy(givers[0][1])
    value.tail = None
    value.set(SOURCE, _listed(source for source, _ in givers))
    links = list(dict.fromkeys(filter(None, (element.get("href") for _, element in givers))))
    if links:
        value.set("href", links[0])
    if len(links) > 1:
        value.set(LINKS, _listed(links))
    return value


def _listed(items: Iterable[str]) -> str:
    return " ".join(item.replace(" ", "%20") for item in items)
