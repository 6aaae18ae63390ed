"""JSON as servers send it and people save it, made into one text that every JSON parser accepts."""

import json
import re
from decimal import Decimal
from typing import Any

from xqmid.errors import LimitError, PageError

#: How deep arrays and objects may lie within one another.
MOST_DEPTH = 200
STRING = r'"(?:[^"\\]++|\\.)*+"'

#: What some APIs put first so that no browser runs their reply, or the call of a JSONP reply.
_WRAPPER = re.compile(r"\s*(?:\)\]\}'?,?|for ?\(;;\);|while ?\(1\);|(?:/\*\*/\s*)?[\w$.]+(\()(?=\s*[{\[]))?")
_OPENING = re.compile(r'[\s\x1e]*(?:\{\s*(?:["}]|\Z)|\[\s*(?:[\]\[{"]|\Z|(?:[-\d.]+|null)\s*,))')
_BETWEEN = re.compile(r"[\s\x1e]*")
#: Python and JavaScript write these for missing numbers.
_NO_NUMBER = re.compile(rf"({STRING})|NaN|-?Infinity")
_ESCAPE = re.compile(rb"\\.")
_NOT_STRUCTURE = bytes({*range(256)} - {*b'"[]{}'})
_AS_SQUARE = bytes.maketrans(b"{}", b"[]")


def looks_like_json(head: str) -> bool:
    """Whether a text that starts so is meant as JSON."""
    return bool(_OPENING.match(_WRAPPER.sub("", head, count=1)))


def parse_json(text: str) -> Any:
    """The value of a text that has been checked. Numbers are `Decimal`, and so keep all their digits."""
    return json.loads(text, parse_float=Decimal, parse_int=Decimal)


def normalize_json(text: str, name: str, *, lines: bool = False) -> str:
    """The text as one JSON value. Several values, or any number if `lines` says so, become an array.

    Raises `PageError` for broken JSON, and `LimitError` for JSON that is nested too deeply.
    """
    wrapper = _WRAPPER.match(text)
    at = wrapper.end() if wrapper else 0
    if wrapper and wrapper[1]:
        text = text.rstrip("; \t\r\n").removesuffix(")")
    values: list[str] = []
    constants: list[str] = []
    decoder = json.JSONDecoder(object_pairs_hook=len, parse_int=len, parse_constant=constants.append)
    try:
        while (at := _skip_space(text, at)) < len(text):
            start, at = at, decoder.raw_decode(text, at)[1]
            values.append(text[start:at])
    except json.JSONDecodeError as error:
        is_cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        cause = "it breaks off before its end" if is_cut else error.msg.removesuffix(" at").lower()
        raise PageError(
            f"{name} is broken JSON at line {error.lineno}, column {error.colno}: {cause}; "
            "fetch or save it again"
        ) from error
    except RecursionError as error:
        raise _too_deep(name) from error
    is_whole = len(values) == 1 and (not lines or re.match(r"\[\s*\{", values[0]))
    whole = values[0] if is_whole else "[" + ",\n".join(values) + "]"
    if is_too_deep(whole):
        raise _too_deep(name)
    return _NO_NUMBER.sub(lambda found: found[1] or "null", whole) if constants else whole


def is_too_deep(text: str) -> bool:
    """Whether valid JSON is nested more than `MOST_DEPTH` deep."""
    if text.count("[") + text.count("{") <= MOST_DEPTH:
        return False
    marks = _ESCAPE.sub(b"", text.encode(errors="replace")).translate(_AS_SQUARE, _NOT_STRUCTURE)
    brackets = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    return all(brackets := brackets.replace(b"[]", b"") for _ in range(MOST_DEPTH))


def _skip_space(text: str, at: int) -> int:
    space = _BETWEEN.match(text, at)
    return space.end() if space else at


def _too_deep(name: str) -> LimitError:
    return LimitError(f"{name} is JSON nested deeper than the limit of {MOST_DEPTH} levels")
