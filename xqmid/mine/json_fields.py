"""The fields of JSON records. Keys give their names and roles, and nesting and types carry over."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import takewhile
from typing import Any

from xqmid.mine.sampling import spread
from xqmid.page.outline import squeeze
from xqmid.pattern import Evidence, Field, ValueType
from xqmid.roles.assignment import with_roles
from xqmid.roles.role_model import predict_roles
from xqmid.roles.vocabulary import match_names, split_words
from xqmid.xquery import literal

#: A key of an object, or a place in a record that is an array.
Key = str | int
#: Stands for the key under which a record lies in an object of records.
OWN_KEY = 0
#: Of an object with more keys, the commonest become fields, and the rest come out as `other`.
MOST_KEYS = 500

#: Objects nested deeper than this in a record are read as text.
_DEEPEST = 6
#: How many records give the evidence for types and roles.
_SAMPLE = 2000
#: An object with more keys than this, most of them rare, has data for keys.
_MANY_KEYS = 30
_PLUMBING = frozenset({"__typename", "@type", "@context"})
#: Objects that only wrap a record's values.
_WRAPPERS = frozenset(
    "node item _source attributes fields data properties document offers acf fieldMap".split()
)
#: Keys that hold the value itself of the object around them.
_OWN_VALUE = ("rendered", "amount", "value", "text")
_CURRENCY = re.compile(r"(?i)(?:price_?)?currency(?:_?code)?")
_LINK = re.compile(r"(?i)(?:canonical|web|html|browser|product|detail)?_?(?:url|link|href)|permalink")
_LINK_WORDS = frozenset("url uri link href src image img thumbnail logo permalink".split())
_TIME_WORDS = frozenset("date time timestamp at created updated modified published start end".split())
_WHOLE_ROLES = ("number", "code", "count", "year", "rank", "views", "comments", "reviews")
_EPOCH = re.compile(r"/Date\(-?\d+(?:[+-]\d{4})?\)/|(?:9|[12]\d)\d{8}(?:\d{3}|\.\d+)?")
_SCIENTIFIC = re.compile(r"-?[0-9]+(?:\.[0-9]+)?([eE][-+][0-9]{1,2})?")
_HTML = re.compile(r"<(?:p|div|h[1-6]|[uo]l)[ >]")
_TAG = re.compile(r"</?[a-z][^<>]*>")
#: The role model knows the fields that pages show. Most keys are none of those, so a role that the key
#: does not speak of needs this probability.
_SURE = 0.85
#: How firmly a key must speak of a role to have it.
_FIRM = 0.6


@dataclass
class JsonColumn:
    """All that the records have at one path of keys."""

    key: Key
    #: (record's number, value) for each value that is not null. The entries of an array stand one by one.
    cells: list[tuple[int, Any]] = field(default_factory=list)
    #: Whether any record has an array here.
    repeated: bool = False
    children: dict[Key, "JsonColumn"] = field(default_factory=dict)
    #: Whether its objects' keys are data, as in a map from words to counts.
    is_open: bool = False

    @cached_property
    def texts(self) -> list[str]:
        """Some of its values as the rule reads them, none of them empty."""
        return [text for _, value in spread(self.cells, _SAMPLE) if (text := _text(value))]

    def leaves(self, *, lists: bool = False) -> Iterator["JsonColumn"]:
        """The columns of plain values, less those in arrays unless `lists` is set."""
        if not self.children and self.texts and self.key not in _PLUMBING:
            yield self
        for child in self.children.values():
            yield from child.leaves(lists=lists) if lists or not child.repeated else ()

    def suggests(self, *names: str) -> bool:
        """Whether its key speaks of one of these roles."""
        return any(match_names(str(self.key)).get(name, 0) >= _FIRM for name in names)


def columns_of(records: Sequence[Any]) -> JsonColumn:
    """The records' values by key. The column that it returns stands for the records themselves."""
    places = (dict(enumerate(record, 1)) if type(record) is list else record for record in records)
    return _divided(JsonColumn("value", list(enumerate(places))), 0)


def _divided(column: JsonColumn, depth: int) -> JsonColumn:
    objects = [cell for cell in column.cells if type(cell[1]) is dict]
    if depth > _DEEPEST or (
        depth and len(objects) < sum(value != "" and value is not False for _, value in column.cells)
    ):
        return column
    children = column.children
    for at, value in objects:
        for key, each in value.items():
            child = children.get(key) or children.setdefault(key, JsonColumn(key))
            if type(each) is list:
                child.repeated = True
                child.cells += [(at, entry) for entry in each if entry is not None]
            elif each is not None:
                child.cells.append((at, each))
    if depth and len(children) > max(
        _MANY_KEYS, 2 * sum(len(value) for _, value in objects) / (len(objects) or 1)
    ):
        column.children, column.is_open = {}, True
    for key in sorted(column.children, key=lambda key: -len(children[key].cells))[MOST_KEYS:]:
        del children[key]
    for child in column.children.values():
        _divided(child, depth + 1)
    return column


def child_step(key: Key) -> str:
    """The step from an object or array to one of its values, in the XML of `json-to-xml`."""
    if isinstance(key, str):
        return f"*[@key = {literal(key)}]"
    return "@key" if key == OWN_KEY else f"*[{key}]"


def known_paths(column: JsonColumn, above: str = "") -> Iterator[str]:
    """The path of keys of each value that a field reads, or that is no data."""
    for key, child in column.children.items():
        if isinstance(key, str):
            yield from known_paths(child, f"{above}{key}.") if child.children else [above + key]


def fields_of(records: JsonColumn, heads: Sequence[str] = (), *, is_table: bool = False) -> tuple[Field, ...]:
    """A field for each key, with its role. The columns of a table stay apart."""
    count = len(records.cells)
    sampled = {at: place for place, at in enumerate(spread([*range(count)], _SAMPLE))}
    if not records.children:
        return (_field(records, ".", "value", sampled),)
    members = list(_members(records, ""))
    labels = [heads[int(label) - 1] if heads else label for _, _, label in members]
    fields = [
        _field(column, path, label, sampled) for (column, path, _), label in zip(members, labels, strict=True)
    ]
    fields = _with_roles(fields)
    return tuple(fields if is_table else _linked(_with_currency(fields)))


def _members(column: JsonColumn, above: str, prefix: str = "") -> Iterator[tuple[JsonColumn, str, str]]:
    """(column, selector, label) for an object's keys. Those of a mere wrapper take its place."""
    own = next((key for key in _OWN_VALUE if key in column.children), None) if prefix else None
    for key, child in column.children.items():
        path = above + child_step(key)
        label = prefix if key == own else "key" if key == OWN_KEY else f"{prefix} {key}".strip()
        is_plain = bool(child.children) and not child.repeated
        if is_plain and key in _WRAPPERS:
            yield from _members(child, f"{path}/")
        elif is_plain and _holds_own_value(child):
            yield from _members(child, f"{path}/", label)
        elif key not in _PLUMBING:
            yield child, path, label


def _holds_own_value(column: JsonColumn) -> bool:
    """Whether an object is one value with notes on it, as `{"amount": 5, "currency": "EUR"}` is."""
    keys = column.children.keys()
    return "rendered" in keys or (
        column.suggests("price", "old-price", "title") and not keys.isdisjoint(_OWN_VALUE)
    )


def _field(column: JsonColumn, select: str, label: str, sampled: dict[int, int]) -> Field:
    words = split_words(label)
    if column.repeated:
        select = f"local:json-each({select})"
    rows: list[list[str]] = [[] for _ in sampled]
    for at, value in column.cells:
        if at in sampled and (text := _text(value)):
            rows[sampled[at]].append(text)
    spaced = " ".join(re.split(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", label))
    found = Field(select, label=f"column {label}" if label.isdecimal() else spaced, repeated=column.repeated)
    kinds, texts = {type(value) for _, value in column.cells}, column.texts
    if column.children:
        parts = [_field(*member, sampled) for member in _members(column, "")]
        found = replace(found, parts=tuple(parts), type=ValueType("text", {"json": True}))
    elif column.is_open:
        found = replace(found, select=f"{select}/*[.//text()] ! local:json-entry(.)", repeated=True)
    elif (
        texts
        and all(map(_EPOCH.fullmatch, texts))
        and (texts[0][0] == "/" or _TIME_WORDS.intersection(words))
    ):
        found = replace(found, select=f"local:json-time({select})")
        rows = [[_iso_time(text) if _EPOCH.fullmatch(text) else text for text in row] for row in rows]
    elif kinds == {bool}:
        found = replace(found, type=ValueType("boolean", {"json": True}))
    elif kinds == {Decimal}:
        is_whole = column.suggests(*_WHOLE_ROLES) and not column.suggests("price")
        is_whole = is_whole and all(value.as_tuple().exponent == 0 for _, value in column.cells)
        found = replace(found, type=ValueType("integer" if is_whole else "decimal", {"json": True}))
    elif _has_exponents(texts) and not column.suggests("sku", "gtin", "code", "number"):
        found = replace(found, type=ValueType("decimal", {"json": True}))
    elif (
        texts
        and _LINK_WORDS.intersection(words)
        and all(text.startswith(("/", "http://", "https://")) for text in texts)
    ):
        found = replace(found, select=f"{select}/text()", read="url")
    elif (
        column.key == "rendered"
        or "html" in words
        or 2 * sum(bool(_HTML.match(text)) for text in texts) > len(texts)
    ):
        found = replace(found, select=f"local:json-html({select})")
        rows = [[plain for text in row if (plain := _strip_markup(text))] for row in rows]
    return replace(found, evidence=Evidence(tuple(map(tuple, rows)), itemprop=label))


def _has_exponents(texts: list[str]) -> bool:
    """Whether all the texts are numbers, some of them as in `1e-05`, which is how programs write CSV."""
    numbers = list(takewhile(bool, map(_SCIENTIFIC.fullmatch, texts)))
    return len(numbers) == len(texts) and any(each and each[1] for each in numbers)


def _with_roles(fields: list[Field]) -> list[Field]:
    rows = []
    for each, predicted in zip(fields, predict_roles(fields), strict=True):
        spoken, name = match_names(each.label), "-".join(split_words(each.label))
        row = {role: p for role, p in predicted.items() if p >= _SURE or spoken.get(role, 0) >= _FIRM}
        # A key that is a role's very name has it, whatever its values are like.
        row |= {name: 1.0} if predicted and name in spoken else {}
        rows.append(
            {
                role: p
                for role, p in row.items()
                if each.type.name != "boolean" and not (each.parts and role in ("title", "price", "sku"))
            }
        )
    return with_roles(fields, rows)


def _with_currency(fields: list[Field]) -> list[Field]:
    """Prices that are bare numbers are read with the currency that their record states."""
    stated = (each for each in fields if _CURRENCY.fullmatch(each.label.replace(" ", "")))
    currency = next(
        (each for each in stated if all(re.fullmatch("[A-Z]{3}", text) for text in each.evidence.texts)), None
    )
    if currency is None or not currency.evidence.texts:
        return fields
    joined = []
    for each in fields:
        is_bare = all(re.fullmatch(r"[\d.]+", text) for text in each.evidence.texts)
        if each.role in ("price", "old-price") and is_bare and not each.repeated:
            pairs = zip(each.evidence.values, currency.evidence.values, strict=True)
            values = tuple((" ".join(amount + code),) if amount else () for amount, code in pairs)
            select = f'string-join(({each.select}, {currency.select}), " ")[matches(., "[0-9]")]'
            each = replace(
                each,
                select=select,
                type=ValueType("money", {"json": True}),
                evidence=replace(each.evidence, values=values),
            )
        joined.append(each)
    return joined


def _linked(fields: list[Field]) -> list[Field]:
    """The title carries the record's own link, as it does on a page."""
    link = next(
        (each for each in fields if each.read == "url" and _LINK.fullmatch(each.evidence.itemprop)), None
    )
    return [
        replace(
            each, select=f"local:json-link({each.select}, {link.select.removesuffix('/text()')})", linked=True
        )
        if link and each.role == "title"
        else each
        for each in fields
    ]


def _text(value: Any) -> str:
    if type(value) is str:
        return squeeze(value)
    if isinstance(value, dict | list):
        return " ".join(filter(None, map(_text, value.values() if isinstance(value, dict) else value)))
    return "" if value is None else str(value).lower()


def _strip_markup(text: str) -> str:
    return squeeze(html.unescape(_TAG.sub("", text)))


def _iso_time(text: str) -> str:
    from datetime import UTC, datetime, timedelta

    count = float(re.search(r"-?[\d.]+", text)[0])  # type: ignore[index]
    seconds = count / 1000 if text[0] == "/" or count > 1e11 else count
    return (datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")
