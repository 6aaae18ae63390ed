"""Whether pages hold one record each, whatever repeats on them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from statistics import median

from xqmid.mine.detail.glance import FACTS_BESIDE_LIST, is_sideline, subject
from xqmid.mine.detail.layout import Layout, Leaf, Span
from xqmid.mine.detail.likeness import same_template
from xqmid.mine.detail.template import Template, evidence
from xqmid.page import Node, visible_text
from xqmid.pattern import Field

#: From this probability up, a list is the page's subject unless a record clearly stands above it.
REAL_LIST = 0.3
#: Below this one it is hardly a list at all.
_NO_LIST = 0.1
#: A sure list with less than this share of the varying text is not the subject; a doubtful one needs more.
_MINOR = 0.3
#: How many facts make a record, with a clear headline and no real list.
_FACTS = 2
#: A fact lies at least this close to the headline, in the terms of `PageEvidence.prominence`.
_CLOSE = -0.8
#: So close must the facts lie that are to outrank a real list.
_ADJOINING = 0.3
_FACT_CHARACTERS = 60
#: More than this share of values of one sort make a column.
_ONE_SORT = 0.8
_WORDS = re.compile(r"[^\W\d]+([ ,.'()/-]+[^\W\d]+)*[.)]?")
_NUMBER = re.compile(r"\d[\d,.]*")
#: The share of a list's rows that must be a label with its value for it to be a specification.
_SPECIFICATION = 0.7
#: Labels that belong to a list's controls.
_CONTROL = re.compile(
    r"sort|order|view|show|display|filter|search|result|pages?\b|jump|go to|found|total|select|note"
    r"|phone|fax|mail|정렬|검색|보기|сорт|показ|排序|搜索|並び|ordenar|trier|anzeige",
    re.IGNORECASE,
)


class Rivalry:
    """The case for one record a page, against that for the best list."""

    def __init__(self, template: Template, records: Sequence[Sequence[Node]], confidence: float) -> None:
        self._template, self._confidence = template, confidence
        self._layouts = template.layouts
        self._records = records
        self._rows = [
            [_span(layout, node) for node in nodes]
            for layout, nodes in zip(self._layouts, records, strict=True)
        ]
        self._fields = template.pattern(template.candidates).fields
        self._headline = next((field for field in self._fields if field.evidence.headline), None)

    def is_detail(self) -> bool:
        """Whether the record wins. It needs evidence of its own: the lack of a list is none."""
        first, *others = (layout.page for layout in self._layouts)
        if 2 * sum(same_template(first, other) for other in others) < len(others):
            return False
        return self._several_records() if others else self._one_record()

    def _one_record(self) -> bool:
        if self._list_is_real:
            above = [field for field in self._facts if self._is_above_list(field)]
            if not self._template.titled or len(above) < FACTS_BESIDE_LIST:
                return False
            first = above[:FACTS_BESIDE_LIST]
            close = all(evidence(field).prominence >= _ADJOINING for field in first)
            return close and _are_unlike([field.evidence.texts[0] for field in above])
        stated = self._template.described and (self._confidence < _NO_LIST or self._is_aside)
        return bool(stated) or len(self._facts) >= (_FACTS if self._template.titled else _FACTS + 1)

    def _several_records(self) -> bool:
        """The pages of one list share their headline; lists of different things differ in little else."""
        if len(self._facts) >= _FACTS + 1:
            return True
        if self._headline is None or len({str(subject(text)) for text in self._headline.evidence.texts}) < 2:
            return False
        outside = [field for field in self._own if not self._is_in_list(field)]
        if self._list_is_real and self._varied_share() >= _MINOR * (2 - self._confidence):
            return len(self._facts) >= _FACTS and all(map(self._is_above_list, self._facts))
        return bool(self._own) if self._confidence < _NO_LIST or self._is_aside else len(outside) >= _FACTS

    def _varied_share(self) -> float:
        """How much of the text that tells the pages apart is in the list."""
        pages = Counter(text for layout in self._layouts for text in {leaf.text for leaf in layout.leaves})

        def varied(leaves: Sequence[Leaf]) -> int:
            return sum(len(leaf.text) for leaf in leaves if pages[leaf.text] < len(self._layouts))

        listed = sum(
            varied(layout.leaves[start:end])
            for layout, rows in zip(self._layouts, self._rows, strict=True)
            for start, end in rows
        )
        return listed / max(1, sum(varied(layout.leaves) for layout in self._layouts))

    @cached_property
    def _own(self) -> list[Field]:
        """The fields near the headline that tell of this page alone."""
        return [
            field
            for field in self._fields
            if field is not self._headline
            and evidence(field).prominence >= _CLOSE
            and (len(self._layouts) == 1 or len(set(filter(None, field.evidence.values))) > 1)
        ]

    @cached_property
    def _facts(self) -> list[Field]:
        """Those of them that a label or a property states, and that are no part of a real list."""
        return [
            field
            for field in self._own
            if evidence(field).fact
            and not _CONTROL.search(field.label)
            and (self._confidence < _NO_LIST or self._is_aside or self._stands_apart(field))
        ]

    def _stands_apart(self, field: Field) -> bool:
        """Whether the field is outside the list and, on a lone page, not in what precedes the headline."""
        if (
            len(self._layouts) == 1
            and self._headline
            and evidence(field).spans < evidence(self._headline).spans
        ):
            return False
        return not self._is_in_list(field)

    def _is_in_list(self, field: Field) -> bool:
        """Whether it starts within a record, on most of the pages that have it."""
        pages = zip(self._rows, evidence(field).spans, strict=True)
        inside = [any(start <= spans[0][0] < end for start, end in rows) for rows, spans in pages if spans]
        return 2 * sum(inside) > len(inside)

    def _is_above_list(self, field: Field) -> bool:
        pages = zip(self._rows, evidence(field).spans, strict=True)
        return all(spans[0][0] < rows[0][0] for rows, spans in pages if rows and spans)

    @cached_property
    def _list_is_real(self) -> bool:
        return any(self._records) and self._confidence >= REAL_LIST and not self._is_aside

    @cached_property
    def _is_aside(self) -> bool:
        """Whether the list is one that detail pages have: related items, a specification, the site's own."""
        page = next((page for page, nodes in enumerate(self._records) if nodes), None)
        if page is None:
            return True
        texts = {tuple(map(visible_text, nodes)) for nodes in self._records}
        constant = len(self._layouts) > 1 and len(texts) == 1
        return constant or self._is_related(page) or self._is_specification(page)

    def _is_related(self, page: int) -> bool:
        """Whether the list's markup or heading says that it is an aside to something above it."""
        layout, first = self._layouts[page], self._records[page][0]
        spans = evidence(self._headline).spans[page] if self._headline else ()
        before = layout.leaves[spans[0][1] : self._rows[page][0][0]] if spans else []
        return bool(before) and is_sideline(
            first, layout.leaves[spans[0][0]].parent, [each.text for each in before]
        )

    def _is_specification(self, page: int) -> bool:
        """Whether the list's rows are labels with values of unlike sorts, as no column of a list has."""
        values = {
            spans[-1][1]: (spans[0][0], field.evidence.values[page][0])
            for field in self._fields
            if field.label and (spans := evidence(field).spans[page])
        }
        rows = self._rows[page]
        texts = [values[end][1] for start, end in rows if end in values and values[end][0] - start <= 2]
        return len(texts) >= _SPECIFICATION * len(rows) and _are_unlike(texts)


def _are_unlike(texts: Sequence[str]) -> bool:
    """Whether the values are of several sorts, as facts are and the values of one column are not."""
    sorts = Counter(_WORDS.sub("a", _NUMBER.sub("9", text)) for text in texts)
    return median(map(len, texts)) <= _FACT_CHARACTERS and max(sorts.values()) <= _ONE_SORT * len(texts)


def _span(layout: Layout, record: Node) -> Span:
    """Where a record lies. One that is a run of siblings is no node of the page, and its elements tell."""
    spans = [layout.spans[node] for node in record.walk() if node in layout.spans]
    return (spans[0][0], max(end for _, end in spans)) if spans else (0, 0)
