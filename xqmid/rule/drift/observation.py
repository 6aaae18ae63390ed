"""What a rule gave for one page: the fields' values, the unread text, and the records' surroundings."""

from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from xqmid.page import Node, Page
from xqmid.page.outline import local_name, squeeze
from xqmid.pattern import Field, Pattern
from xqmid.rule.printer import print_query, print_rule
from xqmid.rule.result import Result

_NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"


class MarkedText(NamedTuple):
    """A text of the records that stands in some markup: a tag and the nearest classes."""

    text: str
    markup: str
    is_linked: bool


@dataclass(frozen=True)
class Census:
    """What stands in a list's container, whether or not it became a record."""

    #: For each selected element, how many pieces of text it has.
    pieces: tuple[int, ...] = ()
    images: int = 0
    links: int = 0
    #: Tag and classes of each element that is built like a record but was not selected.
    missed: tuple[str, ...] = ()
    #: Whether the records have several parents, or a heading among them.
    is_divided: bool = False
    texts: tuple[MarkedText, ...] = ()


@dataclass
class Column:
    """One field's values on a page."""

    #: As the page showed them, and the position of the record of each.
    texts: list[str] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    #: The texts that did not fit the field's type, by the position of their record.
    nils: dict[int, str] = field(default_factory=dict)
    links: int = 0

    @cached_property
    def rows(self) -> dict[int, list[str]]:
        """The texts of each record that has any, by its position."""
        rows = defaultdict(list)
        for at, text in zip(self.positions, self.texts, strict=True):
            rows[at].append(text)
        return dict(rows)

    @cached_property
    def records(self) -> set[int]:
        """The positions of the records that have any."""
        return set(self.positions)


@dataclass
class Observation:
    """A result, and further questions about its page that are asked only when something seems amiss."""

    page: Page
    pattern: Pattern | None
    result: Result
    census: Census
    #: Runs a main module on the page, and gives the serialised result.
    run: Callable[[str], str]

    @cached_property
    def count(self) -> int:
        return len(self.result)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """By the field's path. A field that no record has gives an empty column."""
        return read_columns(self.result)

    @cached_property
    def unread(self) -> dict[int, list[str]]:
        """The texts that no field holds, by record. A rule that keeps no `other` is run again for them."""
        pattern = self.pattern
        if pattern is None:
            return {}
        if pattern.kind == "json":
            rows = self.columns[pattern.other].rows
            return {at: [text.partition(": ")[2] for text in texts] for at, texts in rows.items()}
        if pattern.other:
            return self.columns[pattern.other].rows
        if pattern.kind == "detail":
            read = "\n".join(text for column in self.columns.values() for text in column.texts)
            return {0: [text for text in list_texts(self.page.body) if len(text) < 3 or text not in read]}
        opened = replace(pattern, closed=False, known=(), next="")
        result = Result(self.run(print_rule(opened)))
        return read_columns(result)[opened.other].rows if len(result) == self.count else {}

    def clear_records(self) -> Result:
        """The result without its records, and with no next page."""
        root = deepcopy(self.result.root)
        del root[:]
        root.attrib.pop("next", "")
        return replace(self.result, xml=etree.tostring(root, encoding="unicode"))

    def ask(self, expression: str) -> str:
        """The value of an expression in the terms of the rule's pattern."""
        return self.run(print_query(self.pattern, expression)) if self.pattern else ""


def read_columns(result: Result) -> dict[str, Column]:
    """The result's values by the path of their field."""
    columns: dict[str, Column] = defaultdict(Column)
    by_tag: dict[str, dict[object, tuple[Column, str]]] = defaultdict(dict)

    def gather(holder: etree._Element, above: str, at: int) -> None:
        known = by_tag[above]
        for element in holder.iterchildren("*"):
            if (tag := element.tag) not in known:
                path = above + local_name(str(tag))
                known[tag] = columns[path], f"{path}/"
            column, below = known[tag]
            text = element.text or ""
            if attributes := element.keys():
                text = element.get("text", text)
                column.links += "href" in attributes
                if _NIL in attributes:
                    column.nils[at] = text
            column.texts.append(text)
            column.positions.append(at)
            if len(element):
                gather(element, below, at)

    for at, record in enumerate(result.root.iterchildren("*")):
        gather(record, "", at)
    return columns


def list_texts(node: Node) -> list[str]:
    """Each stretch of text in and below the node."""
    texts = (child for each in node.walk() for child in each.children if isinstance(child, str))
    return [*filter(None, map(squeeze, texts))]


def strip_urls(each: Field, texts: list[str]) -> list[str]:
    """The field's values; of a URL only the last step, since the rest depends on the page's own address."""
    if each.read == "text":
        return texts
    return [text.partition("?")[0].rstrip("/").rpartition("/")[2] or "/" for text in texts]


def print_census(pattern: Pattern) -> str:
    """What to append to the pattern's rule so that the same run takes its census; empty if it needs none."""
    if pattern.kind not in ("list", "table") or not pattern.container:
        return ""
    is_list = pattern.kind == "list"
    # A table's rows are taken as they stand, since laying it out again would double the time.
    records = pattern.records if is_list else "$container/*/h:tr[h:td]"
    bindings = [*pattern.variables, ("container", pattern.container), ("records", records)]
    lets = "".join(f"let ${name} := {expression}\n" for name, expression in bindings)
    return f",\nlet $is-list := {str(is_list).lower()}()\n{lets}{_load_census()}"


def split_census(output: str) -> tuple[str, Census]:
    """The rule's own output, and the census that follows it."""
    start = output.rindex("<census ")
    census = etree.fromstring(output[start:], etree.XMLParser(huge_tree=True))
    facts = census.attrib
    return output[:start], Census(
        tuple(filter(None, map(int, facts["pieces"].split()))),
        int(facts["images"]),
        int(facts["links"]),
        tuple(each.text or "" for each in census.iter("{*}missed")),
        facts["divided"] == "true",
        tuple(
            MarkedText(squeeze(each.text or ""), each.get("in", ""), each.get("linked") == "true")
            for each in census.iter("{*}text")
        ),
    )


@cache
def _load_census() -> str:
    return Path(__file__).with_name("census.xq").read_text(encoding="utf-8")
