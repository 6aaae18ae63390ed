"""Signatures only, for the next few minutes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    text: str
    sources: tuple[str, ...] = ()
    rewrites: tuple[str, ...] = ()
    serialises: bool = False

    def position(self, line: int, column: int) -> tuple[int, int]:
        return line, column


def plan(text: str, variables: Iterable[str] = (), *, joins: bool = True) -> Plan:
    sources = tuple(dict.fromkeys(re.findall(r"""\b(?:doc|collection)\(["']([^"']*)["']\)""", text)))
    text = re.sub(r"\b(?=(doc|doc-available|collection|uri-collection)\()", "xqmid:", text)
    return Plan('import module namespace xqmid = "urn:xqmid"; ' + text, sources)
