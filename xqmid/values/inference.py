"""Tries each type on a field's values."""

import re
from collections.abc import Iterable
from dataclasses import replace

from xqmid.page.outline import squeeze
from xqmid.pattern import Field, ValueType
from xqmid.values import locales, vocabulary
from xqmid.values.column import gather, has_word
from xqmid.values.dates import infer_date
from xqmid.values.money import infer_money
from xqmid.values.numbers import infer_number

_TEXT = ValueType()
_URL = re.compile(r"(https?|ftp)://[^\s/?#@:%\[\]]+(:[0-9]{1,5})?([/?][^\s#\[\]]*)?(#[^\s#\[\]]*)?")
#: Pages shorten long addresses for show, and such a one leads nowhere.
_SHORTENED = re.compile(r"\.\.\.|…")


def infer_type(texts: Iterable[str], *, language: str = "", hint: str = "") -> ValueType:
    """The type that most of `texts` have beyond doubt, or else text.

    `language` is the page's declared language tag; `hint` is the field's name or label.
    """
    values = [value for text in texts if (value := squeeze(text))]
    addresses = [value for value in values if "://" in value and _URL.fullmatch(value)]
    if len(addresses) * 2 > len(values):
        return _TEXT if any(map(_SHORTENED.search, addresses)) else ValueType("uri")
    column = gather(values, _tag(language), hint)
    if column is None:
        return _TEXT
    return infer_date(column) or infer_money(column) or infer_number(column) or _TEXT


def type_fields(fields: Iterable[Field], language: str = "") -> tuple[Field, ...]:
    """The fields and their parts, each typed by its evidence. One that has a type keeps it."""
    fields = tuple(fields)
    typed = tuple(_typed(each, language) for each in fields)
    marks = {each.type.spelling.get("mark") for each in typed} - {None}
    usual = locales.number_marks(_tag(language)) if marks else None
    if usual is None or marks == {usual[1]}:
        return typed
    # Templates often declare the wrong language. One that a field belies settles no number.
    return tuple(
        _typed(plain, "") if each.type.name in ("integer", "decimal") else each
        for plain, each in zip(fields, typed, strict=True)
    )


def _tag(language: str) -> str:
    return language.strip().replace("_", "-").lower()


def _typed(each: Field, language: str) -> Field:
    if each.parts:
        return replace(each, parts=type_fields(each.parts, language))
    if each.type.name != "text":
        return each
    if each.read != "text":
        return replace(each, type=ValueType("uri"))
    found = infer_type(each.evidence.texts, language=language, hint=f"{each.name} {each.label}")
    # Under a head such as "Cost of sales", brackets are an accountant's minus, and not a count's.
    if each.label and found.spelling.get("forms") == ["(#)"] and not has_word(each.label, vocabulary.COUNTS):
        return each
    return each if found is _TEXT else replace(each, type=found)
