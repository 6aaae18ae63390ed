"""The tokens of XQuery 3.1, read one at a time, since what a character means depends on where it stands."""

import re
import unicodedata
from typing import NamedTuple, NoReturn

from xqmid.engine.errors import QuerySyntaxError
from xqmid.engine.messages import quote_line

# Spelled by what they exclude, since the large ranges of XML's own definition are slow to compile.
_NOT_FIRST = r"\x00-@\[-^`{-\xbf\xd7\xf7\u2000-\u200b\u200e-\u206f\u3000"
_NOT_LATER = r"\x00-,/:-@\[-^`{-\xb6\xb8-\xbf\xd7\xf7\u2000-\u200b\u200e-\u203e\u2041-\u206f\u3000"
NCNAME = f"[^{_NOT_FIRST}][^{_NOT_LATER}]*+"
QNAME = f"{NCNAME}(?::{NCNAME})?"
_TOKEN = re.compile(
    rf"""(?P<name>(?:Q\{{[^{{}}]*+\}}|(?:{NCNAME}|\*):)?(?:{NCNAME}|(?<=[:}}])(?<!\*:)\*))
    |(?P<number>(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][+-]?[0-9]++)?)
    |(?P<string>"(?:[^"]++|"")*+"|'(?:[^']++|'')*+')
    |(?P<symbol>``\[|\(\#|!=|<=|>=|<<|>>|=>|:=|::|\|\||//|\.\.|.)
    |(?P<end>)""",
    re.VERBOSE | re.DOTALL,
)
_SPACE = re.compile(r"[ \t\r\n]*")
_COMMENT_MARK = re.compile(r"\(:|:\)")
_REFERENCE = re.compile(r"&(?:(lt|gt|amp|quot|apos)|#0*([0-9]{1,7})|#x0*([0-9a-fA-F]{1,6}));")
_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")
_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}
LINE_END = re.compile(r"\r\n?|\n")


class Token(NamedTuple):
    #: "name" (wildcards too), "number", "string", "symbol" or "end".
    kind: str
    text: str
    start: int
    end: int


class Scanner:
    """A place in a query's text. Every fault raises `QueryError` with its line and column."""

    def __init__(self, text: str) -> None:
        self.text = text
        #: Where the last thing taken ends.
        self.at = 0
        self._tokens: dict[int, Token] = {}

    def peek(self, ahead: int = 0) -> Token:
        """The next token, or one further `ahead`, after any space and comments."""
        at = self.peek(ahead - 1).end if ahead else self.at
        if (token := self._tokens.get(at)) is None:
            token = self._tokens[at] = self._token(self._skip(at))
        return token

    def take(self) -> Token:
        token = self.peek()
        self.at = token.end
        return token

    def sees(self, *texts: str) -> bool:
        """Whether the next tokens are these."""
        return all(self.peek(ahead).text == text for ahead, text in enumerate(texts))

    def accept(self, *texts: str) -> bool:
        """Takes the next tokens if they are these."""
        if seen := self.sees(*texts):
            self.at = self.peek(len(texts) - 1).end
        return seen

    def expect(self, text: str) -> None:
        if not self.accept(text):
            self.expected(f"`{text}`")

    def take_a(self, kind: str) -> Token:
        if self.peek().kind != kind:
            self.expected(f"a {kind}")
        return self.take()

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Takes what `pattern` matches right here, where space and comments mean nothing."""
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def skip_past(self, closer: str, what: str, start: int) -> None:
        if (found := self.text.find(closer, self.at)) < 0:
            self.fail(f"this {what} is never closed; add `{closer}`", start)
        self.at = found + len(closer)

    def string(self) -> str:
        """Takes a string literal, and gives its value."""
        token = self.take_a("string")
        if bare := _BARE_AMPERSAND.search(token.text):
            self.fail("in a string, write & as &amp;", token.start + bare.start())
        return string_value(token.text)

    def expected(self, what: str) -> NoReturn:
        token = self.peek()
        found = "the end of the query" if token.kind == "end" else f"`{token.text[:30]}`"
        if len(token.text) == 1 and not token.text.isascii():
            found += f", a {unicodedata.name(token.text, 'control character').lower()}"
        self.fail(f"expected {what}, but found {found}", self.at if token.kind == "end" else token.start)

    def fail(self, message: str, at: int) -> NoReturn:
        raise error_at(self.text, at, message)

    def _token(self, at: int) -> Token:
        found = _TOKEN.match(self.text, at)
        assert found
        if found[0] in ("'", '"'):
            self.fail(f"this string is never closed; add {found[0]}", at)
        return Token("symbol" if found[0] == "*" else found.lastgroup or "", found[0], at, found.end())

    def _skip(self, at: int) -> int:
        while space := _SPACE.match(self.text, at):
            at = space.end()
            if not self.text.startswith("(:", at):
                break
            depth = 0
            for mark in _COMMENT_MARK.finditer(self.text, at):
                depth += 1 if mark[0] == "(:" else -1
                if not depth:
                    at = mark.end()
                    break
            else:
                self.fail("this comment is never closed; add `:)`", at)
        return at


def string_value(literal: str) -> str:
    """What a quoted literal stands for."""
    return unescape(LINE_END.sub("\n", literal[1:-1]).replace(literal[0] * 2, literal[0]))


def unescape(text: str) -> str:
    """`text` with its entity and character references replaced."""

    def character(found: re.Match[str]) -> str:
        if found[1]:
            return _ENTITIES[found[1]]
        code = int(found[2]) if found[2] else int(found[3], 16)
        return chr(code) if code < 0x110000 and not 0xD800 <= code < 0xE000 else found[0]

    return _REFERENCE.sub(character, text)


def place(text: str, at: int) -> tuple[int, int]:
    """The line and column of an offset, counted from 1."""
    lines = LINE_END.split(text[:at])
    return len(lines), len(lines[-1]) + 1


def error_at(text: str, at: int, message: str, code: str = "XPST0003") -> QuerySyntaxError:
    """An error of the same form as those that Saxon finds."""
    line, column = place(text, at)
    shown = quote_line(LINE_END.sub("\n", text), line, column)
    return QuerySyntaxError(
        f"query, line {line}, column {column}: {message} ({code}){shown}", code, line, column
    )
