"""The rules of a style sheet that apply on a desktop screen.

The parser's own CSS reader skips at-rules, where most of a responsive page's hiding is done, and a
full CSS tokenizer in Python would cost many times the rest of tidying. So blocks are found here.
"""

import operator
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

#: The screen that media queries are answered for: sizes in CSS pixels, then its other features.
_SCREEN = {"width": 1280.0, "height": 800.0, "pixel-ratio": 1.0}
_FEATURES = {"orientation": "landscape", "hover": "hover", "pointer": "fine", "scripting": "enabled"}
_PIXELS = {"": 1, "px": 1, "em": 16, "rem": 16}
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
#: Blocks nested deeper than this are ignored.
_DEEPEST = 8

_OPAQUE = re.compile(
    r"""/\*.*?(?:\*/|\Z)|<!--|-->|\\.|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?""", re.DOTALL
)
_BLOCK = re.compile(r"([^{}]*+)(?:\{([^{}]++)\}|(\{)|\}|\Z)")
_LIST_PIECE = re.compile(r"""\\.|"[^"]*"|'[^']*'|[(),]""")
_CONDITION = re.compile(r"\(([^()]*)\)")


class StyleRule(NamedTuple):
    """A selector list and its declarations, as written."""

    selectors: str
    declarations: str
    #: Whether it stands in a cascade layer, and so yields to every rule that does not.
    layered: bool


class _Scope(NamedTuple):
    applies: bool = True
    selectors: str = ""
    layered: bool = False


def style_rules(css: str, wanted: re.Pattern[str]) -> Iterator[StyleRule]:
    """The rules with a declaration that `wanted` finds after a semicolon, in order.

    Nesting is resolved, and rules under a condition that fails are left out.
    """
    scopes = [_Scope()]
    for before, declarations, opens in _BLOCK.findall(_OPAQUE.sub(_defused, css)):
        scope = scopes[-1]
        is_wanted = declarations and scope.applies and wanted.search(";" + declarations)
        if declarations and not (is_wanted or scope.selectors):
            continue
        closes = not (opens or declarations)
        own, _, prelude = before.rpartition(";")
        if scope.applies and scope.selectors and wanted.search(";" + before):
            yield StyleRule(scope.selectors, before if closes else own, scope.layered)
        if opens:
            scopes.append(_enter(scope, prelude.strip()) if len(scopes) < _DEEPEST else _Scope(False))
        elif declarations:
            inner = _enter(scope, prelude.strip())
            if is_wanted and inner.applies and inner.selectors:
                yield StyleRule(inner.selectors, declarations, inner.layered)
        elif len(scopes) > 1:
            scopes.pop()


def split_list(text: str) -> list[str]:
    """The members of a comma-separated list of selectors or media queries."""
    if "," not in text:
        return [text.strip()]
    members, start, depth = [], 0, 0
    for piece in _LIST_PIECE.finditer(text):
        depth += (piece[0] == "(") - (piece[0] == ")")
        if piece[0] == "," and not depth:
            members.append(text[start : piece.start()].strip())
            start = piece.end()
    return [*members, text[start:].strip()]


@lru_cache(maxsize=1024)
def media_applies(queries: str) -> bool:
    """Whether a media query list holds for a desktop screen. An empty one does."""
    return any(_query_holds(query) for query in split_list(queries.lower()))


def _defused(opaque: re.Match[str]) -> str:
    """Nothing for a comment; a string or an escape without the characters that delimit blocks."""
    text = opaque[0]
    return re.sub("[{};]", " ", text) if text[0] in "\"'\\" else ""


def _enter(scope: _Scope, prelude: str) -> _Scope:
    if not scope.applies:
        return scope
    if not prelude.startswith("@"):
        if scope.selectors:
            nested = [each if "&" in each else f"& {each}" for each in split_list(prelude)]
            prelude = ",".join(each.replace("&", f":is({scope.selectors})", 1) for each in nested)
        return _Scope(True, prelude, scope.layered)
    rule = prelude.lower()
    if rule.startswith("@media"):
        return scope._replace(applies=media_applies(rule.removeprefix("@media")))
    if rule.startswith("@layer"):
        return scope._replace(layered=True)
    return scope._replace(applies=bool(re.match(r"@supports\s*+(?!not\b|\(\s*-ms-)", rule)))


def _query_holds(query: str) -> bool:
    words = set(re.findall(r"[^\s()]+", _CONDITION.sub(" ", query)))
    conditions = [_condition_holds(condition) for condition in _CONDITION.findall(query)]
    holds = any(conditions) if "or" in words else all(conditions)
    return (holds and words <= {"only", "not", "and", "or", "all", "screen"}) != ("not" in words)


def _condition_holds(condition: str) -> bool:
    condition = re.sub(r"\s|-webkit-|device-|any-", "", condition)
    feature, colon, value = condition.partition(":")
    if feature in _FEATURES:
        return value in ("", _FEATURES[feature])
    if feature.startswith("prefers-"):
        return value in ("light", "no-preference")
    if colon:
        sign = {"min-": ">=", "max-": "<="}.get(feature[:4], "=")
        condition = feature.removeprefix("min-").removeprefix("max-") + sign + value
    pieces = re.split("([<>]=?|=)", condition)
    sizes = [_size(piece) for piece in pieces[::2]]
    comparisons = zip(sizes, pieces[1::2], sizes[1:], strict=False)
    return len(sizes) > 1 and all(_COMPARE[sign](left, right) for left, sign, right in comparisons)


def _size(text: str) -> float:
    """In pixels. What is not understood is NaN, with which every comparison fails."""
    if length := re.fullmatch(r"([0-9]+(?:\.[0-9]+)?|\.[0-9]+)(px|r?em|)", text):
        return float(length[1]) * _PIXELS[length[2]]
    return _SCREEN.get(text, float("nan"))
