"""Where on a page a pattern's records and values are. Saxon finds them, as it does for the rule."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace

from lxml import etree

from xqmid.engine.saxon import run_rule
from xqmid.learning.highlight.sanitizer import NUMBER
from xqmid.page import Page
from xqmid.pattern import Field, Pattern
from xqmid.rule import Result
from xqmid.rule.printer import print_rule
from xqmid.xquery import literal

#: So many records are located.
MOST_RECORDS = 500


@dataclass(frozen=True)
class Place:
    """A record or a value on the page."""

    #: The number of its element, as in the highlighted view. A run has those of the elements in it.
    nodes: tuple[int, ...]
    text: str
    is_run: bool


@dataclass(frozen=True)
class Located:
    """One record, and the values of each field in it."""

    record: Place
    values: tuple[tuple[Place, ...], ...]


def locate(page: Page, pattern: Pattern, fields: Sequence[Field]) -> list[Located]:
    """The places of these fields, which have no parts, in the pattern's records. JSON has none."""
    if pattern.kind == "json":
        return []
    probes = [Field(_probe(each), f"f{at}", repeated=True) for at, each in enumerate([Field("."), *fields])]
    probing = replace(pattern, fields=tuple(probes), closed=True, next="", namespace="", marks=(), shape="")
    records = Result(run_rule(print_rule(probing), _number_elements(page))).root[:MOST_RECORDS]
    found = [[tuple(map(_read, record.iterchildren(each.name))) for each in probes] for record in records]
    return [Located(own[0], tuple(values)) for own, *values in found]


def flatten(fields: Sequence[Field], whole: str = "") -> list[Field]:
    """The fields in the order of `Pattern.walk`, each selected from the record."""
    found = []
    for field in fields:
        select = f"({whole}) ! ({field.select})" if whole else field.select
        found += [replace(field, select=select, parts=()), *flatten(field.parts, select)]
    return found


def _probe(field: Field) -> str:
    """A selector that gives `numbers|text` for each value, with `run` before the numbers of a run."""
    text = f"local:cut(local:text(.), {literal(field.cut)})" if field.cut else "local:text(.)"
    shown = text if field.read == "text" else '""'
    values = f"({field.select})" + f"[{text}]" * (field.read == "text" and field.select != ".")
    own = f"ancestor-or-self::*[@{NUMBER}][1]/@{NUMBER}"
    numbers = f'if (self::h:run) then ("run", */@{NUMBER}) else if ({own}) then {own} else "run"'
    place = f'string-join(if (. instance of node()) then ({numbers}) else "run", " ") || "|" || {shown}'
    return f"{values}{'' if field.repeated else '[1]'} ! ({place})"


def _read(element: etree._Element) -> Place:
    numbers, _, text = (element.text or "").partition("|")
    return Place(tuple(map(int, numbers.removeprefix("run").split())), text, numbers.startswith("run"))


def _number_elements(page: Page) -> str:
    numbers = {node.element: str(node.index) for node in page.body.walk()}
    tree = copy.deepcopy(page.tree)
    for own, twin in zip(page.tree.iter(), tree.iter(), strict=True):
        if own in numbers:
            twin.set(NUMBER, numbers[own])
    return etree.tostring(tree, encoding="unicode")
