"""Where each node's text lies in the text of some records, so that candidate columns can be compared."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from xqmid.mine.mirror.runs import RUN
from xqmid.mine.selectors import stable
from xqmid.page import Node, visible_text
from xqmid.page.outline import BLOCKS, squeeze

#: The first character and the one after the last. White space is not counted.
Span = tuple[int, int]


def count_characters(text: str) -> int:
    """The length of a squeezed text, as spans count it."""
    return len(text) - text.count(" ")


class TextSpans:
    """The records' texts, laid end to end."""

    def __init__(self, records: Sequence[Node], others: Sequence[Node] = ()) -> None:
        """`others` are further records of the list, which may lie within these."""
        self.records = records
        self._records = {*records, *others}
        self._spans: dict[Node, tuple[Span, ...]] = {}
        self._children: dict[Node, list[Span]] = {}
        self._paths: dict[tuple[int, str, tuple[str, ...]], int] = {}
        #: How many separate bits of text each node holds.
        self.pieces: dict[Node, int] = {}
        #: A number for each node's path of tags and classes from its record.
        self.paths: dict[Node, int] = {}
        #: For each node, the element that holds its first text.
        self.leaves: dict[Node, Node] = {}
        #: The nodes that hold a further record, as a post holds its replies.
        self.nesting: set[Node] = set()
        self.size = 0
        self._breaks: list[int] = []
        self._bits: list[str] = []
        #: Where each bit of text starts.
        self.starts: set[int] = set()
        for record in records:
            if record not in self._spans:
                self._measure(record, 0)
        #: The text that spans count in.
        self.characters = "".join(self._bits)

    def _measure(self, node: Node, path: int) -> None:
        start, pieces, own = self.size, 0, []
        self.paths[node] = path
        for child in node.children:
            before = self.size
            if isinstance(child, str):
                if not child.isspace() and (bit := squeeze(child).replace(" ", "")):
                    self._bits.append(bit)
                    self.starts.add(self.size)
                    self.size += len(bit)
                    pieces += 1
                    self.leaves.setdefault(node, node)
            else:
                step = path, child.tag, stable(child.classes)[:1]
                is_record, is_block = child in self._records, child.tag in BLOCKS
                self._breaks += [self.size] * is_block
                self._measure(child, 0 if is_record else self._paths.setdefault(step, len(self._paths) + 1))
                self._breaks += [self.size] * is_block
                if is_record or child in self.nesting:
                    self.nesting.add(node)
                if self.pieces[child]:
                    pieces += self.pieces[child]
                    self.leaves.setdefault(node, self.leaves[child])
            own.append((before, self.size))
        self._spans[node], self._children[node], self.pieces[node] = ((start, self.size),), own, pieces

    def is_record(self, node: Node) -> bool:
        return node in self._records

    def is_one_line(self, span: Span) -> bool:
        """Whether no block and no line break starts or ends within the span."""
        at = bisect_right(self._breaks, span[0])
        return at == len(self._breaks) or self._breaks[at] >= span[1]

    def places(self, record: Node, offsets: Iterable[int]) -> Iterator[int]:
        """Where these ascending offsets into a record's visible text lie."""
        line, place, done = visible_text(record), self._spans[record][0][0], 0
        for offset in offsets:
            place += offset - done - line.count(" ", done, offset)
            done = offset
            yield place

    def spans(self, node: Node) -> tuple[Span, ...]:
        """The spans of a node within the records, or of a run of its parent's children."""
        if node not in self._spans and node.tag == RUN and node.parent:
            self._measure_run(node, node.parent)
        return self._spans[node]

    def _texts(self, node: Node) -> Iterator[tuple[Node | str, Span]]:
        for child, span in zip(node.children, self._children[node], strict=True):
            yield from [(child, span)] if isinstance(child, str) else self._texts(child)

    def _measure_run(self, run: Node, parent: Node) -> None:
        found: list[Span] = []
        is_flattened = any(
            isinstance(each, str) and each != " " and each not in parent.children for each in run.children
        )
        siblings = (
            self._texts(parent) if is_flattened else zip(parent.children, self._children[parent], strict=True)
        )
        self.pieces[run], self.paths[run] = 0, self.paths[parent]
        for child in run.children:
            if isinstance(child, str) and child.isspace():
                continue
            start, end = next((span for sibling, span in siblings if sibling is child), (0, 0))
            if end > start:
                self.pieces[run] += 1 if isinstance(child, str) else self.pieces[child]
                self.leaves.setdefault(run, parent if isinstance(child, str) else self.leaves[child])
                found.append((found.pop()[0] if found and found[-1][1] == start else start, end))
                if child in self.nesting or child in self._records:
                    self.nesting.add(run)
        self._spans[run] = tuple(found)
