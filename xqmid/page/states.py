"""The data that frameworks leave in a page for their scripts, marked as JSON for rules to read.

No script is run. One that holds anything but literals, or is broken, is passed over.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from turbohtml import Element

from xqmid import lazy, limits
from xqmid.page.data_page import JSON
from xqmid.page.json_text import STRING, is_too_deep

_PROPS = (
    "data-page",
    "data-props",
    "data-react-props",
    "data-state",
    "data-initial-state",
    "data-initial-data",
)
_HOLDERS = ", ".join(["script:not([src])", *(f"[{name}^='{{']" for name in _PROPS)])
#: Two objects in a row, as an array or a map by id has them.
_LIST = lazy.regex(r"\}\s*,\s*(?:[^\s{},]{1,80}\s*:\s*)?\{")
_VALUE = (
    r"\s*(?:(JSON\.parse\(\s*(?:decodeURIComponent\()?)|\(function\(([\w$,]*)\)\{return ?|(?=[{\[][^\]}]))"
)
_ASSIGNMENT, _SVELTE_DATA = re.compile(rf"(?:=|\.push\(){_VALUE}"), re.compile(f"(?<=data):{_VALUE}")
_TARGET = lazy.regex(r"""(?<![\w$])([\w$]++)["']?\)?\]?\s*(?:(?:\?\?|\|\|)=\s*\[\]\))?\Z""")
#: Other variables are read only if they are set to plain JSON, which is quick.
_STATE_NAME = lazy.regex(r"(?i)^__|state|data|props|store|items|list|results|products|events|posts|jobs|rows")
#: A script that makes no assignment within so many characters of its last one is a program.
_MOST_CODE = 5000
_MOST_ASSIGNMENTS = 40
_TOKEN = lazy.regex(
    rf"""\s*+(?:/\*.*?\*/|//[^\n]*+|({STRING}|'(?:[^'\\]++|\\.)*+')|([\]\[{{}}:,])"""
    r"|(-?[\d.]++(?:[eE][-+]?\d+)?|![01]|void 0|new Date\(\d+\)|[\w$]++)(?=\s*+(:)?))",
    re.DOTALL,
)
_CONSTANTS = {"!0": "true", "!1": "false", "true": "true", "false": "false"}
_CONSTANTS |= dict.fromkeys(("null", "undefined", "void 0", "NaN", "Infinity"), "null")
_JS_ESCAPE = lazy.regex(r"""\\x([0-9a-fA-F]{2})|\\([^"\\/bfnrtu])|\\.|(")""", re.DOTALL)
_FLIGHT = lazy.regex(rf"self\.__next_f\.push\(\[1,\s*({STRING})\]\)")
_FLIGHT_ROW = re.compile(rb"([0-9a-f]*):(?:T([0-9a-f]+),|([^\n]*)\n?)")
_CHECKER = json.JSONDecoder(object_pairs_hook=len, parse_int=len, parse_constant=int)
_UNREADABLE = (ValueError, LookupError, TypeError, RecursionError)


def mark_states(root: Element) -> None:
    """Marks each script that is JSON, and adds one for each state spelt otherwise."""
    added: list[tuple[str, str]] = []
    flight: list[str] = []
    for element in root.select(_HOLDERS):
        with suppress(*_UNREADABLE):
            text, kind = element.text if element.tag == "script" else "", element.attr("type") or ""
            name = "ld+json" if "ld+json" in kind else element.attr("id") or "json"
            if element.tag != "script":
                name = next(each for each in _PROPS if element.attr(each))
                added.append((name, _literal(element.attr(name) or "", 0)[0]))
            elif "__next_f.push" in text[:100]:
                flight += map(json.loads, _FLIGHT.findall(text))
            elif name == "__NUXT_DATA__":
                added.append((name, _unflattened(json.loads(text))))
            elif "json" not in kind:
                added += _assigned(text)
            elif "data-sveltekit-fetched" in element.attrs:
                added.append(("sveltekit", _literal(json.loads(text)["body"], 0)[0]))
            else:
                value = _literal(text, re.search(r"[{\[]|$", text).start())[0]  # type: ignore[union-attr]
                if value == text.strip() and not is_too_deep(value):
                    element.attrs[JSON] = name
                else:
                    added.append((name, value))
    with suppress(*_UNREADABLE):
        added += [("__next_f", _flight_rows("".join(flight).encode(errors="replace")))] if flight else []
    for name, text in added:
        if not is_too_deep(text):
            script = Element("script", {"type": "text/plain", JSON: name})
            script.set_text(text.encode(errors="replace").decode())
            (root.select_one("head") or root).append(script)


def _assigned(script: str) -> Iterator[tuple[str, str]]:
    """(name, JSON) for each variable that is set to, or pushed, a literal with a list, be it empty."""
    end = 0
    assignment = _SVELTE_DATA if "__sveltekit" in script[:200] and "data:" in script else _ASSIGNMENT
    for _ in range(_MOST_ASSIGNMENTS):
        if not (found := assignment.search(script, end, end + _MOST_CODE)):
            return
        end = found.end()
        with suppress(*_UNREADABLE):
            name = _TARGET.findall(script[max(found.start() - 60, 0) : found.start()])[0]
            if found[2] is not None:
                text = _called(script, found)
            elif found[1] or _STATE_NAME.search(name):
                text, end = _literal(script, end)
            else:
                end = _CHECKER.raw_decode(script, end)[1]
                text = script[found.end() : end]
            if found[1]:
                text = _literal(unquote(json.loads(text)) if "URI" in found[1] else json.loads(text), 0)[0]
            if _LIST.search(text) or "[]" in text or "[{" in text:
                yield name, text


def _called(script: str, function: re.Match[str]) -> str:
    """What Nuxt 2 writes: a function that returns a literal, called with the values that recur in it."""
    names = function[2].split(",")
    end = _literal(script, function.end(), dict.fromkeys(names, "null"))[1]
    arguments = script[script.index("(", end) + 1 :].rstrip("); \r\n")
    values = (json.dumps(each) for each in json.loads(_literal(f"[{arguments}]", 0)[0]))
    return _literal(script, function.end(), dict(zip(names, values, strict=False)))[0]


def _literal(script: str, at: int, names: dict[str, str] | None = None) -> tuple[str, int]:
    """The JavaScript literal that starts at `at` as JSON, and where it ends. Raises `ValueError`."""
    with suppress(ValueError):
        end = _CHECKER.raw_decode(script, at)[1]
        return script[at:end], end
    constants = _CONSTANTS | (names or {})
    pieces: list[str] = []
    depth = 0
    while (token := _TOKEN.match(script, at)) and (depth or not pieces):
        at = token.end()
        string, mark, word, colon = token.groups()
        if string:
            pieces.append(_json_string(string[1:-1]))
        elif word and (colon or word in constants):
            pieces.append(f'"{word}"' if colon else constants[word])
        elif word:
            pieces.append(re.sub(r"^(-?)\.", r"\g<1>0.", word.removeprefix("new Date(").rstrip(")")))
            float(pieces[-1])
        elif mark:
            depth += (mark in "[{") - (mark in "]}")
            if mark in "]}" and pieces[-1:] == [","]:
                pieces.pop()
            pieces.append(mark)
    text = "".join(pieces)
    _CHECKER.decode(text)
    return text, at


def _json_string(content: str) -> str:
    def respell(found: re.Match[str]) -> str:
        return f"\\u00{found[1]}" if found[1] else '\\"' if found[3] else found[2] or found[0]

    text = f'"{_JS_ESCAPE.sub(respell, content)}"'
    return text if text.isprintable() else json.dumps(json.loads(text, strict=False))


def _unflattened(table: list[Any]) -> str:
    """Nuxt 3's payload, in which each value stands once and all else refers to it by its place."""
    budget = limits.PAGE_BYTES // 16

    def value_at(at: int, within: frozenset[int]) -> Any:
        nonlocal budget
        value = None if at < 0 or at in within else table[at]
        if (budget := budget - 4 - (len(value) // 8 if isinstance(value, str) else 0)) < 0:
            raise ValueError("the references multiply")
        match value:
            case dict():
                return {key: value_at(each, within | {at}) for key, each in value.items()}
            case [str(), str(date_or_big_number)]:
                return date_or_big_number
            case [str(wrapper), int(inner)] if wrapper != "Set":
                return value_at(inner, within | {at})
            case list():
                return [value_at(each, within | {at}) for each in value if isinstance(each, int)]
        return value

    return json.dumps(value_at(0, frozenset()), ensure_ascii=False, allow_nan=False)


def _flight_rows(stream: bytes) -> str:
    """The rows that Next.js streams for its server components, with references to long texts filled in."""
    rows, texts, at = [], {}, 0
    while row := _FLIGHT_ROW.match(stream, at):
        at = row.end()
        if row[2]:
            at += int(row[2], 16)
            texts[row[1].decode()] = json.dumps(stream[row.end() : at].decode(errors="replace"))
        elif row[3].startswith((b"[", b"{")):
            with suppress(ValueError):
                rows.append(_literal(row[3].decode(), 0)[0])

    def resolve(found: re.Match[str]) -> str:
        """A string that starts with $ is a reference, a date, a large number, or has that sign doubled."""
        return texts.pop(found[1], None) or (
            f'"{found[1][found[1][0] != "$" :]}"' if found[1].startswith(("$", "D", "n")) else "null"
        )

    return re.sub(r'(?<=[:,\[])"\$((?:[^"\\]++|\\.)++)"', resolve, "[" + ",".join(rows) + "]")
