"""Tries each type on a field's values."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from xqmid.page import Page
from xqmid.page.outline import squeeze
from xqmid.pattern import Field, Pattern, TypeName, ValueType
from xqmid.values import locales, vocabulary
from xqmid.values.column import Column, Site, has_word
from xqmid.values.dates import infer_date
from xqmid.values.numbers import infer_number

_TEXT = ValueType()
_URL = re.compile(r"(https?|ftp)://[^\s/?#@:%\[\]]+(:[0-9]{1,5})?([/?][^\s#\[\]]*)?(#[^\s#\[\]]*)?")
#: Pages shorten long addresses for show, and such a one leads nowhere.
_SHORTENED = re.compile(r"\.\.\.|…")
#: Bytes that fitted no character, and UTF-8 that was read as Latin-1.
_GARBLED = re.compile("\ufffd|Ã[¡-¿]|â€|[ÐÑ][°-¿][ÐÑ]|[ëìí][\x80-¿‚-›][\x80-¿‚-›]")


class Fit(NamedTuple):
    """A type for a field, and what a person should look at, in plain sentences."""

    type: ValueType
    doubts: tuple[str, ...] = ()


def infer_type(texts: Iterable[str], *, language: str = "", hint: str = "", role: str = "") -> ValueType:
    """The type that most of `texts` have beyond doubt, or else text. `hint` is the field's name or label."""
    return _infer(Column(_squeeze_all(texts), Site(_tag(language)), hint, role))


def type_pattern(pattern: Pattern, pages: Sequence[Page]) -> Pattern:
    """The pattern with each field typed by its evidence, and the doubts of typing. A given type stays."""
    roles = frozenset(each.role for _, each in pattern.walk())
    site = Site(_tag(pages[0].language) if pages else "", pages, roles=roles)
    doubts: list[str] = []
    fields = _type_fields(pattern.fields, site, doubts)
    garbled = [path for path, each in pattern.walk() if _GARBLED.search("\n".join(each.evidence.texts))]
    if garbled:
        doubts.append(
            f"The field {garbled[0]} has garbled characters; give the page's encoding with --encoding."
        )
    return replace(pattern, fields=fields, doubts=(*pattern.doubts, *dict.fromkeys(doubts)))


def fit_type(
    field: Field, name: TypeName, pages: Sequence[Page], *, unit: str = "", order: str = ""
) -> Fit | None:
    """The type `name` as the field's evidence spells it; None if its values are not of that type.

    Quantities are converted to `unit`, which `find_unit` knows. `order` is "dmy", "mdy" or "ymd".
    """
    if name == "text" or field.read != "text":
        return Fit(ValueType(name)) if name in ("text", "uri") else None
    site = Site(_tag(pages[0].language) if pages else "", pages, roles=frozenset([field.role]))
    column = replace(_to_column(field, site), wanted=name, unit=unit, order=order)
    found = _infer(column)
    return Fit(found, _word_doubts(field, column)) if found.name == name else None


def _type_fields(fields: Sequence[Field], site: Site, doubts: list[str]) -> tuple[Field, ...]:
    """Types the fields twice, if one of them proves something of the site that bears on the others."""
    found: list[str] = []
    typed = [_type_field(each, site, found) for each in fields]
    orders = {each.type.spelling.get("order", "") for each in typed} & {"dmy", "mdy"}
    numbers = [each.type.spelling for each in typed if each.type.name in ("money", "decimal")]
    marks = {mark for each in numbers if (mark := each.get("mark", ".")) in each.get("sample", "")}
    usual = locales.number_marks(site.language) if marks else None
    # Templates often declare the wrong language. One that a field belies settles no number.
    is_belied = usual is not None and marks != {usual[1]}
    mark = marks.pop() if usual is None and len(marks) == 1 and found else ""
    if is_belied or mark or (len(orders) == 1 and sum(each.type.name != "integer" for each in typed) > 1):
        dated = replace(site, order=orders.pop() if len(orders) == 1 else "", mark=mark)
        found.clear()
        typed = [
            _type_field(
                plain, replace(site, language="") if is_belied and _has_doubtful_mark(each) else dated, found
            )
            for plain, each in zip(fields, typed, strict=True)
        ]
    doubts += found
    return tuple(typed)


def _has_doubtful_mark(field: Field) -> bool:
    return field.type.name in ("integer", "decimal")


def _type_field(field: Field, site: Site, doubts: list[str]) -> Field:
    if field.parts:
        return replace(field, parts=_type_fields(field.parts, site, doubts))
    if field.type.name != "text" or field.type.spelling.get("declared"):
        return field
    if field.read != "text":
        return replace(field, type=ValueType("uri"))
    column = _to_column(field, site)
    found = _infer(column)
    # Under a head such as "Cost of sales", brackets are an accountant's minus, and not a count's.
    is_bracketed = "\\(" in found.spelling.get("leads", ()) and field.role != "rating"
    if field.label and is_bracketed and not has_word(field.label, vocabulary.COUNTS):
        return field
    doubts += _word_doubts(field, column)
    return field if found is _TEXT else replace(field, type=found)


def _infer(column: Column) -> ValueType:
    addresses = [value for value in column.values if "://" in value and _URL.fullmatch(value)]
    if len(addresses) * 2 > len(column.values):
        return _TEXT if any(map(_SHORTENED.search, addresses)) else ValueType("uri")
    if not column.texts or column.wanted == "uri":
        return _TEXT
    if column.wanted:
        return (infer_date if column.wanted in ("date", "dateTime") else infer_number)(column) or _TEXT
    if column.role in vocabulary.CODE_ROLES:
        return _TEXT
    if column.role in vocabulary.NUMBER_ROLES:
        found = infer_number(column)
    elif column.role in vocabulary.DATE_ROLES:
        found = infer_date(column)
    elif column.role in vocabulary.PROSE_ROLES:
        found = None
    else:
        return infer_date(column) or infer_number(column) or _TEXT
    if found or column.doubts or not column.is_most(len(column.numeric)):
        return found or _TEXT
    # A role is a guess, and values that are beyond doubt of another type outweigh it.
    plain = _infer(replace(column, role="", doubts=[]))
    return plain if column.role not in vocabulary.PROSE_ROLES | {"number"} or _is_marked(plain) else _TEXT


def _is_marked(found: ValueType) -> bool:
    """Whether more than digits shows the type, as a month or a currency does."""
    return found.name in ("money", "date", "dateTime")


def _to_column(field: Field, site: Site) -> Column:
    # A sign or a unit just outside the value is as good as one in its label.
    is_bare = all(text[:1].isdigit() and text[-1].isdigit() for text in field.evidence.texts[:5])
    sign = f" ({beside})" if is_bare and 0 < len(beside := field.evidence.beside) < 4 else ""
    return Column(
        _squeeze_all(field.evidence.texts),
        site,
        f"{field.name} {field.label}{sign}",
        field.role,
        drawn="@class" in field.select.rpartition("]")[2],
    )


def _word_doubts(field: Field, column: Column) -> tuple[str, ...]:
    return tuple(f"The field {field.name} {doubt.replace('NAME', field.name)}." for doubt in column.doubts)


def _squeeze_all(texts: Iterable[str]) -> list[str]:
    return [value for text in texts if (value := squeeze(text))]


def _tag(language: str) -> str:
    return language.strip().replace("_", "-").lower()
