"""What a rule gave for one page, laid out by field."""

from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

from lxml import etree

from xqmid.page.outline import local_name
from xqmid.pattern import Field, Pattern
from xqmid.rule.printer import print_query, print_rule
from xqmid.rule.result import Result

#: Runs a main module on one page, and gives the serialised result.
Runner = Callable[[str], str]

#: The census counts the pieces of text in so many records.
_COUNTED = 8
_NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"
_PIECE = "xqmid-piece"
_PIECES = Field(
    ".//text()[normalize-space()][not(parent::h:script or parent::h:style or parent::h:title)]"
    "[not(ancestor::h:select or ancestor::h:svg)]",
    _PIECE,
    repeated=True,
)


@dataclass(frozen=True)
class Census:
    """What stands in a list's container, whether or not it became a record."""

    #: The elements with text that the rule selected.
    selected: int = 0
    #: How many pieces of text each has, on average.
    pieces: float = 0
    #: Tag and classes of each element that is built like a record but was not selected.
    missed: tuple[str, ...] = ()
    #: Whether the records have several parents, or a heading among them.
    is_divided: bool = False
    #: A text for each markup that holds any, with that markup: a tag and the nearest classes.
    texts: tuple[tuple[str, str], ...] = ()


@dataclass
class Column:
    """One field's values on a page."""

    #: As the page showed them.
    texts: list[str] = field(default_factory=list)
    #: The positions of the records that have any.
    records: set[int] = field(default_factory=set)
    #: The texts that did not fit the field's type.
    nils: list[str] = field(default_factory=list)
    links: int = 0


class Observation:
    """A result, and further questions about its page that are asked only when something seems amiss."""

    def __init__(
        self, result: Result, census: Census, pattern: Pattern | None, run: Runner, *, as_printed: bool
    ) -> None:
        self.result, self.census = result, census
        self._pattern, self._run, self._as_printed = pattern, run, as_printed
        self.count = len(result)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """By the field's path. A field that no record has gives an empty column."""
        columns: dict[str, Column] = defaultdict(Column)
        for at, record in enumerate(self.result.root.iterchildren("*")):
            _gather(record, "", at, columns)
        columns.pop(self._pattern.other if self._pattern else "", None)
        return columns

    @cached_property
    def unread(self) -> list[tuple[dict[str, Column], list[str]]]:
        """For each record: the fields that it has, and the pieces of its text that none of them holds."""
        if not (self._pattern and self._as_printed):
            return []
        widened = replace(self._pattern, fields=(*self._pattern.fields, _PIECES), next="", known=None)
        wholes = {path for path, each in self._pattern.walk() if each.parts}
        found = []
        for record in Result(self._run(print_rule(widened))).root:
            columns: dict[str, Column] = defaultdict(Column)
            _gather(record, "", 0, columns)
            pieces = columns.pop(_PIECE, Column()).texts
            values = [text for path in columns.keys() - wholes for text in columns[path].texts]
            found.append((dict(columns), _unread(pieces, values)))
        return found

    def emptied(self) -> Result:
        """The result without its records, and with no next page."""
        root = deepcopy(self.result.root)
        del root[:]
        root.attrib.pop("next", "")
        return replace(self.result, xml=etree.tostring(root, encoding="unicode"))

    def ask(self, expression: str) -> str:
        """The value of an expression in the terms of the rule's pattern."""
        return self._run(print_query(self._pattern, expression)) if self._pattern else ""


def telling(each: Field, texts: list[str]) -> list[str]:
    """The field's values; of a URL only the last step, since the rest depends on the page's own address."""
    return texts if each.read == "text" else [text.rstrip("/").rpartition("/")[2] or "/" for text in texts]


def census_of(pattern: Pattern) -> str:
    """What to append to the pattern's rule so that the same run takes its census; empty if it needs none."""
    if pattern.kind != "list" or not pattern.container:
        return ""
    values = (*pattern.variables, ("container", pattern.container), ("records", pattern.records))
    bindings = "\n".join(f"let ${name} := {value}" for name, value in values)
    return f",\n{bindings}\n{_census_query()}"


def split_census(output: str) -> tuple[str, Census]:
    """The rule's own output, and the census that follows it."""
    start = output.rindex("<census ")
    census = etree.fromstring(output[start:])
    selected = int(census.attrib["selected"])
    pieces = int(census.attrib["pieces"]) / (min(selected, _COUNTED) or 1)
    missed = tuple(each.text or "" for each in census.iter("{*}missed"))
    texts = tuple((each.text or "", each.attrib["in"]) for each in census.iter("{*}text"))
    return output[:start], Census(selected, pieces, missed, census.get("divided") == "true", texts)


@cache
def _census_query() -> str:
    return Path(__file__).with_name("census.xq").read_text(encoding="utf-8")


def _gather(holder: etree._Element, above: str, at: int, columns: dict[str, Column]) -> None:
    for element in holder.iterchildren("*"):
        path = _path(above, str(element.tag))
        column = columns[path]
        column.records.add(at)
        text = element.text or ""
        for name, value in element.items():
            if name == "text":
                text = value
            elif name == "href":
                column.links += 1
            elif name == _NIL:
                column.nils.append(element.get("text", text))
        column.texts.append(text)
        if len(element):
            _gather(element, f"{path}/", at, columns)


@lru_cache(maxsize=4096)
def _path(above: str, tag: str) -> str:
    return above + local_name(tag)


def _unread(pieces: list[str], values: list[str]) -> list[str]:
    read = "\n".join(values)
    whole = set(values)
    # A short piece, such as a count, lies within other values by chance.
    return [
        piece
        for piece in pieces
        if not (piece in whole or (len(piece) > 2 and piece in read))
        and not any(2 * len(value) >= len(piece) and value in piece for value in whole)
    ]
