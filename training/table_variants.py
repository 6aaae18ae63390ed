"""A labelled table as another site might have set it: the same answer, with fewer cues to it."""

from collections.abc import Iterator
from copy import deepcopy
from random import Random

from lxml import etree

from training.table_examples import Truth
from xqmid.mine.mirror.grid import rows_of
from xqmid.mine.tables.lazy_outline import LazyNode
from xqmid.mine.tables.sample import Sample, sample_of
from xqmid.page import XHTML

_STYLING = ("bgcolor", "align", "border", "cellpadding", "cellspacing", "width", "style", "class")
_UNMARKED = {f"{{{XHTML}}}th": f"{{{XHTML}}}td", f"{{{XHTML}}}thead": f"{{{XHTML}}}tbody"}


def variants(sample: Sample, truth: Truth, random: Random) -> Iterator[tuple[str, Sample]]:
    """Each variant that the table allows, with the name of its kind."""
    yield "unstyled", sample_of(LazyNode(_unstyled(sample)))
    if "head_rows" in truth:
        yield "unmarked", sample_of(LazyNode(_unmarked(sample)))
    body = [place for place in sample.row_places if place >= truth.get("head_rows", 2)]
    kept = random.randint(2, 4)
    if len(body) > kept + 1:
        yield "short", sample_of(LazyNode(_cut(sample, body[kept])))


def _unstyled(sample: Sample) -> etree._Element:
    """As if a style sheet did all the styling."""
    table = deepcopy(sample.table.element)
    etree.strip_attributes(table, *_STYLING)
    etree.strip_tags(table, "{*}font")
    return table


def _unmarked(sample: Sample) -> etree._Element:
    """With nothing but their words to tell the heads by."""
    table = _unstyled(sample)
    etree.strip_tags(table, "{*}b", "{*}strong")
    for element in list(table.iter(*_UNMARKED)):
        element.tag = _UNMARKED[str(element.tag)]
    return table


def _cut(sample: Sample, rows: int) -> etree._Element:
    table = deepcopy(sample.table.element)
    for row in rows_of(LazyNode(table))[rows:]:
        if row.parent:
            row.parent.element.remove(row.element)
    return table
