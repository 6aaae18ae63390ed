"""Signatures only, for the next few minutes."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Plan:
    text: str
    documents: tuple[str, ...] = ()
    rewrites: tuple[str, ...] = ()

    def position(self, line: int, column: int) -> tuple[int, int]:
        return line, column


def plan(text: str, *, joins: bool = True) -> Plan:
    text = re.sub(r"\bcollection\(", "doc(", text)
    return Plan(text, tuple(dict.fromkeys(re.findall(r"""\bdoc\(["']([^"']*)["']\)""", text))))
