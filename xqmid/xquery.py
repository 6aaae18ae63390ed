"""XML's standard names, and the only ways in which text from a page or a user enters XQuery source."""

import re

XS = "http://www.w3.org/2001/XMLSchema"
XSI = "http://www.w3.org/2001/XMLSchema-instance"
NIL = f"{{{XSI}}}nil"

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_UNSEEN = re.compile("[\t\n\r\x7f-\xa0\xad\u2000-\u200f\u2028-\u202f\u2060\ufeff]")
_LAST_HYPHEN = re.compile(r"(\\.)|-\]")
_REGEX_SYNTAX = re.compile(r"[\\|.?*+(){}\[\]^$-]")


def literal(text: str) -> str:
    """A string literal that stands for `text`. Characters that XML forbids become spaces."""
    text = NOT_XML.sub(" ", text).replace("&", "&amp;").replace('"', '""')
    return '"' + _UNSEEN.sub(lambda match: f"&#x{ord(match[0]):X};", text) + '"'


def comment(text: str) -> str:
    """`text` on one line, made safe to stand inside a comment."""
    text = " ".join(NOT_XML.sub(" ", text).split())
    return text.replace("(:", "( :").replace(":)", ": )")


def regex(text: str) -> str:
    """A regular expression that matches `text` alone, in XQuery and in Python alike."""
    return _REGEX_SYNTAX.sub(r"\\\g<0>", text)


def regex_literal(expression: str) -> str:
    """A string literal for a regular expression. BaseX refuses a bare hyphen at the end of a class."""
    return literal(_LAST_HYPHEN.sub(lambda found: found[1] or "\\-]", expression))
