"""Running a planned query in a worker that keeps its documents parsed."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import count
from typing import TYPE_CHECKING, NamedTuple, Protocol
from urllib.parse import quote

from xqmid.engine.messages import explain
from xqmid.engine.planner import Plan, plan
from xqmid.engine.resolver import Resolver
from xqmid.engine.static_types import MARK, Items
from xqmid.engine.syntax import TYPED, XQMID
from xqmid.engine.variables import check_characters, encode, items_of
from xqmid.engine.workers import EVALUATION, Budget, Worker
from xqmid.errors import QueryError, UsageError

if TYPE_CHECKING:
    from xqmid.engine.atomization import TypedQuery

#: A parsed document takes about this many times its length. A worker keeps up to a quarter of its
#: memory limit in documents that the current query does not need.
PARSED_SIZE, HELD_SHARE = 6, 0.25
HELD_DOCUMENTS = 512
KEPT_PLANS = 256
#: Serialisation parameters that a caller may set. The others name files, or an encoding: a result is text.
SERIALIZATION = (
    "byte-order-mark",
    "cdata-section-elements",
    "doctype-public",
    "doctype-system",
    "escape-uri-attributes",
    "html-version",
    "include-content-type",
    "indent",
    "item-separator",
    "json-node-output-method",
    "media-type",
    "method",
    "normalization-form",
    "omit-xml-declaration",
    "standalone",
    "suppress-indentation",
    "version",
)
METHODS = ("xml", "xhtml", "html", "text", "json", "adaptive")
_MARKS = re.compile(rf'(?:\s|\\+n)++xmlns:{MARK}=\\*"[^"]*"')
_plan = lru_cache(maxsize=KEPT_PLANS)(plan)


class Parsable(Protocol):
    """XML under a URI, with a version that changes whenever the XML does."""

    @property
    def uri(self) -> str: ...
    @property
    def version(self) -> str: ...
    @property
    def xml(self) -> str: ...


class Item(NamedTuple):
    """One item of a result: its type, such as `element()` or `xs:integer`, and the item written out."""

    type: str
    text: str


@dataclass(frozen=True)
class Query:
    """A query, with all that bears on its result but the documents."""

    text: str
    variables: Mapping[str, object] = field(default_factory=dict)
    serialization: Mapping[str, str] = field(default_factory=dict)
    itemized: bool = False
    #: Whether it has the standard's semantics on untyped documents, whatever the XSDs say.
    strict: bool = False
    typed: "TypedQuery | None" = None
    rewrites_joins: bool = True

    def __post_init__(self) -> None:
        check_characters(self.text, "the query")
        for name in self.serialization:
            if name not in SERIALIZATION:
                raise UsageError(f"{name} is not one of the serialisation options {', '.join(SERIALIZATION)}")
        if self.serialization.get("method", "xml") not in METHODS:
            raise UsageError(f"the serialisation method must be one of {', '.join(METHODS)}")

    @cached_property
    def values(self) -> dict[str, list[tuple[str, str]]]:
        return encode(self.variables, self.text)

    @cached_property
    def variable_items(self) -> dict[str, Items]:
        return {name.rpartition("}")[2]: items_of(values) for name, values in self.values.items()}

    @property
    def marked(self) -> bool:
        """Whether its documents must carry their types."""
        return bool(self.typed and self.typed.marked)

    @cached_property
    def plan(self) -> Plan:
        names = tuple(name for name in self.values if "{" not in name)
        if self.typed and self.typed.edited.text != self.text:
            return _plan(self.typed.edited.text, names, joins=self.rewrites_joins, typed=self.typed.edited)
        return _plan(self.text, names, joins=self.rewrites_joins)

    def position(self, line: int, column: int) -> tuple[int, int]:
        """The place in the user's text for one in the text that ran."""
        place = self.plan.position(line, column)
        return self.typed.edited.position(*place) if self.typed and place[0] else place

    @property
    def output(self) -> str:
        """The function of output.xq that writes the result; none where Saxon's serialiser is asked for."""
        if self.itemized:
            return "items"
        return "" if self.serialization.keys() - {"indent"} or self.plan.serialises else "lines"


def read_items(written: str) -> tuple[Item, ...]:
    """What a function of output.xq wrote. Unless the query is itemized, one item may hold many elements."""
    return tuple(map(Item._make, json.loads(written) if written[0] == "[" else [written.split(" ", 1)]))


class QueryWorker(Worker):
    """A worker for queries."""

    def __init__(self) -> None:
        super().__init__(EVALUATION)
        self._resolver = Resolver(self._events.put)
        self._started = False
        self._numbers = count()
        #: The (URI, version, length) of each parsed document by its number, least recently used first.
        self._held: dict[int, tuple[str, str, int]] = {}

    def stop(self) -> None:
        super().stop()
        self._resolver.close()

    def check(self, query: Query, budget: Budget) -> None:
        """Raises `QueryError` if the query does not compile."""
        with self._evaluating(query, budget):
            self.call(f"{EVALUATION}.check", query.plan.text, budget=budget)

    def run(
        self,
        query: Query,
        documents: Mapping[str, Parsable],
        context: Parsable | None,
        resolve: Callable[[str], str | None],
        budget: Budget,
    ) -> str:
        """The written result. `documents` are by the URIs that the query gives; `resolve` supplies others."""
        serialization = dict(query.serialization)
        if serialization and not query.plan.serialises:
            serialization = {"omit-xml-declaration": "yes", "item-separator": "\n", **serialization}
        with self._evaluating(query, budget):
            self._resolver.serve(resolve)
            numbers = self._hold([*([context] if context else []), *documents.values()], budget)
            own = {f"{{{XQMID}}}ticket": [("string", self._resolver.ticket)]}
            own |= {f"{{{TYPED}}}mark": [("string", MARK)]} if query.typed else {}
            result: str = self.call(
                f"{EVALUATION}.run",
                query.plan.text,
                {uri: numbers[document.uri] for uri, document in documents.items()},
                numbers[context.uri] if context else None,
                query.values | own,
                query.output,
                {**serialization, "encoding": "UTF-8"},
                budget=budget,
            )
            # base-uri() of a document with a computed name is where Saxon asked for it.
            result = self._resolver.hide(result, "xqmid:/")
        return _MARKS.sub("", result) if query.marked and MARK in result else result

    @contextmanager
    def _evaluating(self, query: Query, budget: Budget) -> Iterator[None]:
        if not self._started:
            self.call(f"{EVALUATION}.start", self._resolver.url, budget=replace(budget, seconds=None))
            self._started = True
        try:
            yield
        except QueryError as error:
            saxon = self._resolver.hide(str(error), "")
            raise explain(saxon, query.text, query.position) from None
        finally:
            self._resolver.serve(lambda _: None)

    def _hold(self, documents: list[Parsable], budget: Budget) -> dict[str, int]:
        """Has the child parse what it lacks. Returns each document's number, by URI."""
        # Nodes of different documents sort in the order in which those were parsed. So that a result never
        # depends on earlier queries, a copy serves only if it was parsed after the document before it.
        numbers: dict[str, int] = {}
        added, last = [], -1
        for document in {each.uri: each for each in documents}.values():
            wanted = document.uri, document.version, len(document.xml)
            copies = [number for number, held in self._held.items() if held == wanted and number > last]
            last = numbers[document.uri] = min(copies) if copies else next(self._numbers)
            if not self._held.pop(last, None):
                added.append((last, "xqmid:/" + quote(document.uri, safe="?=&%"), document.xml))
            self._held[last] = wanted
        if added:
            dropped = self._drop(set(numbers.values()), budget.megabytes)
            try:
                self.call(f"{EVALUATION}.hold", added, dropped, budget=replace(budget, seconds=None))
            except QueryError:
                self.usable = False
                raise
        return numbers

    def _drop(self, needed: set[int], megabytes: int) -> list[int]:
        versions = {self._held[number][0]: self._held[number][1] for number in needed}
        room = HELD_SHARE * megabytes * 2**20 / PARSED_SIZE
        dropped = []
        for rank, (number, (uri, version, length)) in enumerate(reversed(self._held.items())):
            # What follows a + tells a marked copy from the document itself.
            outdated = versions.get(uri, version).partition("+")[0] != version.partition("+")[0]
            room -= 0 if outdated else length
            if number not in needed and (outdated or room < 0 or rank >= HELD_DOCUMENTS):
                dropped.append(number)
        for number in dropped:
            del self._held[number]
        return dropped
