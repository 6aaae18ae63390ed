"""Breaks the long lines of printed XQuery, where white space changes nothing."""

import re

WIDTH = 110
_LONGEST_STRING = 90
_STRING = r'"(?:[^"]|"")*"'
#: What must stay whole, then brackets, then the places before which a line may break.
_TOKEN = re.compile(
    rf"{_STRING}|\(:.*?:\)|(?P<open>[(\[{{])|(?P<close>[)\]}}])"
    r"|(?P<gap>(?<=,) | (?=(?:\||\|\||!|and|or) ))|(?P<step>(?<=[\])])/+)"
)
_CHARACTERS = r'(?:""|&[^;]*;|[^"&]){1,80}'
_PIECE = re.compile(rf"{_CHARACTERS}(?:(?<=[| ])|$)|{_CHARACTERS}")


def wrapped(source: str) -> str:
    """The same query. Its strings are in double quotes, and each string or comment lies on one line."""
    return "\n".join(part for line in source.split("\n") for part in _broken(line))


def _broken(line: str) -> list[str]:
    if len(line) <= WIDTH:
        return [line]
    margin = " " * (len(line) - len(line.lstrip()) + 2)
    line = re.sub(_STRING, _joined, line)
    parts: list[str] = []
    start, room = 0, WIDTH
    places = _places(line)
    while len(line) - start > room and (later := [each for each in places if each[0] > start + room // 4]):
        near = [each for each in later if each[0] <= start + room] or later[:1]
        end, _ = min(reversed(near), key=lambda each: each[1])
        parts.append(line[start:end].strip() if parts else line[:end])
        start, room = end, WIDTH - len(margin)
    parts.append(line[start:].strip() if parts else line)
    return [parts[0], *(margin + part for part in parts[1:])]


def _joined(string: re.Match[str]) -> str:
    """A string too long for any line, as pieces."""
    if len(string[0]) < _LONGEST_STRING:
        return string[0]
    return "(" + " || ".join(f'"{piece}"' for piece in _PIECE.findall(string[0][1:-1])) + ")"


def _places(line: str) -> list[tuple[int, int]]:
    """Where the line may break, each with its depth in brackets."""
    places, depth = [], 0
    for token in _TOKEN.finditer(line):
        depth += bool(token["open"]) - bool(token["close"])
        if token["gap"] or token["step"] or (token[0] == "[" and line[token.start() - 1] == "]"):
            places.append((token.start(), depth))
    return places
