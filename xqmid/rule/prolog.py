"""The declarations of `library/` that a rule needs, so that it can stand alone."""

import re
from functools import cache
from pathlib import Path

from xqmid.values.shapes import KINDS
from xqmid.xquery import regex_literal

_DECLARED = re.compile(r"^declare (?:function |variable \$)(local:[\w-]+)", re.MULTILINE)
_COMMENTED = re.compile(r"\(:~(.*?):\)\n(declare [^\n]*)(.*)", re.DOTALL)
_ONE_EXPRESSION = re.compile(r"\n  (.*)\n};")
#: A function as short as this says what it does without a comment.
_ONE_LINE = 120
_FIRST_SENTENCE = re.compile(r"(?<=\.) (?=[A-Z]|fn:)")
_MENTIONED = re.compile(r"local:[\w-]+")
#: What every text of a kind has. It spares most others the kind's expression, which is slow in Saxon.
_SIGNS = dict.fromkeys(KINDS, r'matches(., "\d")') | {
    "date": r'matches(., "\d(\d{3}|[./\-]\d)") or contains(., " ago") or matches(., "[전前]")'
}


@cache
def load_library() -> dict[str, tuple[str, frozenset[str]]]:
    """Each declaration by name: its source with its comment, and the names that it mentions."""
    found: dict[str, tuple[str, frozenset[str]]] = {}
    files = sorted(Path(__file__).with_name("library").glob("*.xq"))
    for text in [*(file.read_text(encoding="utf-8") for file in files), *map(_kind_test, KINDS)]:
        for source in re.split(r"^(?=\(:~)", text, flags=re.MULTILINE):
            if declared := _DECLARED.search(source):
                if declared[1] in found:
                    raise AssertionError(f"{declared[1]} is declared twice in the library")
                found[declared[1]] = source.strip(), frozenset(_MENTIONED.findall(source))
    return found


def _kind_test(kind: str) -> str:
    return (
        f"(:~ Whether the node's text looks like {kind if kind == 'money' else 'a ' + kind}. :)\n"
        f"declare function local:is-{kind}($node as node()) as xs:boolean {{\n"
        f"  exists(local:text($node)[{_SIGNS[kind]}][matches(., {regex_literal(KINDS[kind])})])\n}};"
    )


def find_needed(body: str) -> set[str]:
    """The names of all that `body` calls, directly or not."""
    known = load_library()
    names: set[str] = set()
    todo = set(_MENTIONED.findall(body))
    while todo := (todo & known.keys()) - names:
        names |= todo
        todo = {name for each in todo for name in known[each][1]}
    return names


def list_declarations(body: str) -> list[str]:
    """The sources of those: variables first, then functions."""
    names = find_needed(body)
    sources = [source for name, (source, _) in load_library().items() if name in names]
    return sorted(sources, key=lambda source: "\ndeclare function" in source)


def shorten_comment(declaration: str) -> str:
    """The declaration with only the first sentence of its comment, set at the end of its first line."""
    if not (found := _COMMENTED.fullmatch(declaration)):
        return declaration
    if (short := _ONE_EXPRESSION.fullmatch(found[3])) and len(found[2] + short[1]) < _ONE_LINE:
        return f"{found[2]} {short[1]} }};"
    summary = _FIRST_SENTENCE.split(" ".join(re.sub(r"(?m)^ : ", "", found[1]).split()))[0]
    if found[2].count('"') % 2:
        return f"(: {summary} :)\n{found[2]}{found[3]}"
    return f"{found[2]}  (: {summary} :){found[3]}"
