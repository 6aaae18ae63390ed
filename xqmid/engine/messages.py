"""Saxon's error text as one message, placed in the user's own query."""

import re
from collections.abc import Callable

from xqmid.engine.errors import EvaluationError, QuerySyntaxError

#: Characters of the faulty line that are shown on either side of the fault.
SHOWN = 60
_PLACE = re.compile(r"(?:on line (\d+)(?: at)?(?: column (\d+))?|at char (\d+)) of xqmid:/:?\s*$")
_CODE = re.compile(r"(?:err:)?([A-Z]{4}\d{4}|\S+(?=  )) +")
_NO_FUNCTION = re.compile(r"function named Q\{[^}]*\}([^\s(]+)\(")
#: What follows the message speaks of the text that ran, not of the user's.
_TRACE = re.compile(r"\n(?:During |In function|In global| *Focus| +invoked by | +at .*\(.*#\d+\))")
_ONLY_SOURCES = "; a query reads nothing but its sources"
_REWORDED = {
    r"\[x[0-9a-f]+\]|Q\{http://www.w3.org/2005/xpath-functions\}|xqmid:(?=doc|collection|uri-)": "",
    r"(?<=context item is absent).*": '; in a query, start a path from doc("NAME")',
    r" before \.\.\.$": "",
    r"\.? Caused by java\.(net|io)\..*|(?<=has been prohibited).*": _ONLY_SOURCES,
}


def explain(saxon: str, query: str, position: Callable[[int, int], tuple[int, int]]) -> EvaluationError:
    """The error for Saxon's text. `position` leads from the text that ran back to `query`."""
    head, newline, body = saxon.strip().partition("\n")
    if not (newline and re.match(r"(\w+ e|E)rror\b", head)):
        head, body = "", saxon
    callers = [int(each) for each in re.findall(r"xqmid:/#(\d+)", body)]
    body = _TRACE.split(body.strip())[0]
    code = match[1] if (match := _CODE.match(body)) else ""
    line, column = _place(head, body, query, position)
    for caller in callers:
        # An error inside one of our own functions has only the line that called it.
        line, column = (line, column) if line else position(caller, 1)
    body = " ".join(body[match.end() if match else 0 :].split())
    for theirs, ours in _REWORDED.items():
        body = re.sub(theirs, ours, body)
    where = f"query, line {line}, column {column}" if line else "query"
    message = f"{where}: {body}{f' ({code})' if code else ''}"
    static = head.startswith(("Static", "Syntax")) or code[2:4] == "ST"
    kind = QuerySyntaxError if static else EvaluationError
    return kind(message + quote_line(query, line, column), code, line, column)


def _place(
    head: str, body: str, query: str, position: Callable[[int, int], tuple[int, int]]
) -> tuple[int, int]:
    if place := _PLACE.search(head):
        line, column = int(place[1] or 1), int(place[2] or place[3] or 1)
        # After the first line, Saxon counts the line end as a column.
        return position(line, max(column - (line > 1), 1))
    # Saxon gives no place for a call to an unknown function.
    function = _NO_FUNCTION.search(" ".join(body.split()))
    if function and (call := re.search(rf"(?<![\w$.-]){re.escape(function[1])}\s*[(#]", query)):
        return query.count("\n", 0, call.start()) + 1, call.start() - query.rfind("\n", 0, call.start())
    return 0, 0


def quote_line(query: str, line: int, column: int) -> str:
    """The faulty line, with a mark under the fault."""
    lines = query.split("\n")
    if not 0 < line <= len(lines):
        return ""
    text = lines[line - 1].replace("\t", " ").rstrip()
    start = max(0, column - 1 - SHOWN)
    return f"\n  {text[start : column + SHOWN]}\n  {' ' * (min(column - 1, len(text)) - start)}^"
