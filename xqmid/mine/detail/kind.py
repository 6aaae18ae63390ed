"""Whether pages hold one record each, whatever repeats on them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from statistics import median

from xqmid.mine.detail.forms import form_of
from xqmid.mine.detail.glance import FACTS_BESIDE_LIST, SURE_LIST, is_sideline, subject
from xqmid.mine.detail.likeness import same_template
from xqmid.mine.detail.page_text import Layout, Leaf, Span, fold, link_around
from xqmid.mine.detail.template import Template, evidence
from xqmid.page import Node, visible_text
from xqmid.pattern import Field
from xqmid.values.shapes import kind_of

#: From this probability up, a list is the page's subject unless a record clearly stands above it.
REAL_LIST = 0.3
#: Below this one it is hardly a list at all.
_NO_LIST = 0.1
#: A sure list with less than this share of the varying text is not the subject; a doubtful one needs more.
_MINOR = 0.3
#: A list with less than this share of a lone page's text may as well stand above the record.
_SLIGHT = 0.1
#: So few records on each of several pages are, in a doubtful list, just the parts of one.
_FEW = 3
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
_LONG_NUMBER = re.compile(r"\d{3}[ .-]?\d{4}")
#: So many values above a list make a record. Prose counts once.
_TOLD = 3
#: So does one value with a text of this length.
_ARTICLE_CHARACTERS = 800
#: A list with this share of the varying text is the subject, whatever introduces it.
_NEARLY_ALL = 0.88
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

    def __init__(
        self,
        template: Template,
        fields: Sequence[Field],
        records: Sequence[Sequence[Node]],
        confidence: float,
    ) -> None:
        """`fields` are those of the template's pattern, with a name where a domain knows them."""
        self._template, self._confidence = template, confidence
        self._layouts = template.layouts
        self._records = records
        self._rows = [
            [_span(layout, node) for node in nodes]
            for layout, nodes in zip(self._layouts, records, strict=True)
        ]
        self._fields = fields
        # A domain may have taken a part of the headline in place of the whole.
        headings = [field for field in fields if evidence(field).heading > 0.5]
        self._headline = max(headings, key=lambda field: evidence(field).heading, default=None)

    def is_detail(self) -> bool:
        """Whether the record wins. It needs evidence of its own: the lack of a list is none."""
        first, *others = (layout.page for layout in self._layouts)
        if 2 * sum(same_template(first, other) for other in others) < len(others):
            return False
        return self._several_records() if others else self._one_record()

    def _one_record(self) -> bool:
        titled, share = self._template.titled, self._listed_share()
        if share > 0.5 and len(self._records[0]) >= _FEW and all(map(_has_linked_heading, self._records[0])):
            return False  # A few long posts are no article.
        if self._is_article():
            return True
        is_large = share >= _MINOR and (self._confidence >= _NO_LIST or self._is_long())
        if self._list_is_real or (is_large and not self._is_aside):
            close = [field for field in self._facts if evidence(field).prominence >= _ADJOINING]
            minor = share < _SLIGHT or self._confidence < REAL_LIST
            texts = [field.evidence.texts[0] for field in close if minor or self._is_above_list(field)]
            if self._template.described and len(texts) > _FACTS:
                return titled
            return (
                (titled or self._is_titled_by_headline())
                and len(texts) >= FACTS_BESIDE_LIST
                and _are_unlike(texts)
            )
        if (self._confidence < _NO_LIST or self._is_aside) and (
            self._template.described or (titled and self._has_own_values())
        ):
            return True
        return len(self._facts) >= (_FACTS if titled else _FACTS + 1)

    def _is_long(self) -> bool:
        """Whether there is a list, however unlikely, of more records than one record has parts."""
        return self._confidence > 0 and len(self._records[0]) > 2 * _FEW

    def _is_article(self) -> bool:
        """Whether the page's title heads a long text, and no more than a doubtful list follows."""
        if self._confidence >= SURE_LIST or not (self._template.titled and self._is_titled_by_headline()):
            return False
        assert self._headline is not None
        layout, start = self._layouts[0], evidence(self._headline).spans[0][0][1]
        # The paragraphs of a text may pass for a list.
        ends = [first for first, _ in self._rows[0] if self._confidence >= REAL_LIST and first >= start]
        leaves = layout.leaves[start : min(ends, default=None)]
        lengths = [len(leaf.text) for leaf in leaves if leaf.parent not in layout.lists]
        return bool(self._own) and sum(n for n in lengths if n > _FACT_CHARACTERS) >= _ARTICLE_CHARACTERS

    def _has_own_values(self) -> bool:
        """Whether a lone page tells enough under its headline, be it without labels."""
        told = [field for field in self._own if not (_CONTROL.search(field.label) or self._is_in_list(field))]
        brief = any(len(field.evidence.texts[0]) <= _FACT_CHARACTERS for field in told)
        return brief and len(told) >= _FACTS

    def _listed_share(self) -> float:
        """How much of the first page's text is in the list."""
        leaves = self._layouts[0].leaves
        listed = sum(len(leaf.text) for start, end in self._rows[0] for leaf in leaves[start:end])
        return listed / max(1, sum(len(leaf.text) for leaf in leaves))

    def _several_records(self) -> bool:
        """The pages of one list share their headline; lists of different things differ in little else."""
        if len(self._facts) >= _FACTS + 1:
            return True
        if self._headline is None or len({str(subject(text)) for text in self._headline.evidence.texts}) < 2:
            return False
        if self._is_introduced():
            return True
        outside = [field for field in self._own if self._stands_apart(field)]
        if self._is_recognised(outside):
            return True
        if self._list_is_real and self._varied_share() >= _MINOR * (2 - self._confidence):
            return len(self._facts) >= _FACTS and all(map(self._is_above_list, self._facts))
        return bool(self._own) if self._confidence < _NO_LIST or self._is_aside else len(outside) >= _FACTS

    def _is_recognised(self, fields: Sequence[Field]) -> bool:
        """Whether a domain knows the headline, and more of these fields than would head a list."""
        known = [field for field in fields if field.name and not self._echoes(field)]
        known = [field for field in known if field.label or not _is_tally(field)]
        brief = [field for field in known if median(map(len, field.evidence.texts)) <= _FACT_CHARACTERS]
        worded = any(kind_of(field.evidence.texts[0]) == "text" for field in brief)
        return bool(self._headline and self._headline.name) and len(brief) >= _TOLD - worded

    def _echoes(self, field: Field) -> bool:
        """Whether the field just repeats the headline."""
        assert self._headline is not None
        texts = zip(self._headline.evidence.values, field.evidence.values, strict=True)
        return all(
            fold(theirs[0]) in fold(ours[0]) and len(ours[0]) <= _FACT_CHARACTERS
            for theirs, ours in texts
            if ours and theirs
        )

    def _is_introduced(self) -> bool:
        """Whether more stands between the headline and the list than the heading of a list would tell."""
        told = [field for field in self._own if self._lies_between(field) and not _is_tally(field)]
        told = [field for field in told if field.read == "text" and not _CONTROL.search(field.label)]
        brief = [field for field in told if median(map(len, field.evidence.texts)) <= _FACT_CHARACTERS]
        prose = sum(len("".join(field.evidence.values[0])) for field in told if field not in brief)
        share = self._varied_share()
        if brief and prose >= _ARTICLE_CHARACTERS and share < 0.5:
            return True
        return len(brief) + bool(prose) >= _TOLD and share < _NEARLY_ALL

    def _lies_between(self, field: Field) -> bool:
        """Whether the field follows the headline, precedes the list and does not just repeat the headline."""
        assert self._headline is not None
        pages = zip(evidence(self._headline).spans, evidence(field).spans, strict=True)
        follows = [ours[0] > theirs[0] for theirs, ours in pages if ours and theirs]
        return bool(follows) and all(follows) and not self._echoes(field) and self._is_above_list(field)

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
        """Whether the list's records do not tell the like. On a lone page, it must follow the headline."""
        lone = len(self._layouts) == 1
        if lone and self._headline and evidence(field).spans < evidence(self._headline).spans:
            return False
        return not self._is_in_list(field) or not (
            (lone and self._confidence >= REAL_LIST) or self._is_column(field)
        )

    def _is_column(self, field: Field) -> bool:
        """Whether most of the list's records have a value that is marked up and written as this one is."""
        # A record may start as a label does, but then it is long or not on every page.
        if median(map(len, field.evidence.texts)) > _FACT_CHARACTERS:
            return True
        if field.label and evidence(field).fact and all(field.evidence.values):
            return False
        page, spans = next((page, spans) for page, spans in enumerate(evidence(field).spans) if spans)
        leaves, rows = self._layouts[page].leaves, self._rows[page]
        look = _look(leaves[spans[0][0]])
        return 2 * sum(look in map(_look, leaves[start:end]) for start, end in rows) > len(rows)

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
        if constant or self._is_frame() or (len(self._layouts) > 1 and self._are_bullets(page)):
            return True
        return self._is_related(page) or self._is_specification(page) or self._is_grid()

    def _is_frame(self) -> bool:
        """Whether the list is just the parts of each page: one has its headline, or they are few."""
        headed = self._template.titled and self._headline is not None and self._is_in_list(self._headline)
        if headed and self._is_titled_by_headline():
            return True
        if len(self._layouts) < 3 or self._confidence >= SURE_LIST:
            return False
        return headed or max(map(len, self._records)) <= _FEW

    def _is_titled_by_headline(self) -> bool:
        """Whether the headline is a good part of each page's title, as that of a list's record is not."""
        if self._headline is None or not all(evidence(self._headline).spans[:1]):
            return False
        pages = zip(self._layouts, self._headline.evidence.values, strict=True)
        texts = [(fold(values[0]), fold(layout.page.title)) for layout, values in pages if values]
        return all(text in title and 3 * len(text) > len(title) for text, title in texts)

    def _are_bullets(self, page: int) -> bool:
        """Whether the list's items are single phrases that lead nowhere, as a text's points are."""
        leaves = self._layouts[page].leaves
        return all(
            end - start == 1 and not link_around(leaves[start].parent) for start, end in self._rows[page]
        )

    def _is_related(self, page: int) -> bool:
        """Whether the list's markup or heading says that it is an aside to something above it."""
        layout, first = self._layouts[page], self._records[page][0]
        spans = evidence(self._headline).spans[page] if self._headline else ()
        before = layout.leaves[spans[0][1] : self._rows[page][0][0]] if spans else []
        texts, surely = [each.text for each in before], self._listed_share() >= 2 * _SLIGHT
        return bool(before) and is_sideline(first, layout.leaves[spans[0][0]].parent, texts, surely=surely)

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

    def _is_grid(self) -> bool:
        """Whether the list holds facts of unlike sorts under labels that every page has once."""
        facts = [
            field.evidence.texts[0]
            for field in self._own
            if field.label and evidence(field).fact and all(field.evidence.values) and self._is_in_list(field)
        ]
        return len(self._layouts) > 2 and len(facts) >= FACTS_BESIDE_LIST and _are_unlike(facts)


def _has_linked_heading(record: Node) -> bool:
    links = (each for node in record.walk() if node.tag in ("h1", "h2", "h3") for each in node.elements)
    return any(link.attrs.get("href", "#")[:1] != "#" for link in links)


def _look(leaf: Leaf) -> tuple[object, ...]:
    return leaf.parent.tag, leaf.parent.classes[:1], form_of(leaf.text)


def _is_tally(field: Field) -> bool:
    """Whether only small numbers vary in it, as in "Showing 1-20 of 312"."""
    texts = field.evidence.texts
    if kind_of(texts[0]) in ("money", "date") or _LONG_NUMBER.search(texts[0]):
        return False
    return len({_NUMBER.sub("9", text).replace("s", "") for text in texts}) == 1


def _are_unlike(texts: Sequence[str]) -> bool:
    """Whether the values are of several sorts, as facts are and the values of one column are not."""
    sorts = Counter(_WORDS.sub("a", _NUMBER.sub("9", text)) for text in texts)
    return median(map(len, texts)) <= _FACT_CHARACTERS and max(sorts.values()) <= _ONE_SORT * len(texts)


def _span(layout: Layout, record: Node) -> Span:
    """Where a record lies. One that is a run of siblings is no node of the page, and its elements tell."""
    spans = [layout.spans[node] for node in record.walk() if node in layout.spans]
    return (spans[0][0], max(end for _, end in spans)) if spans else (0, 0)
