"""The numbers by which a data table is told from a layout table.

They are those of Jung, Park and Kwon (areas of one background or font, appearance, consistency), and
more on links, labels and the first row and column. None reads an attribute of an image or a control,
which the largest training set has lost.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import attrgetter

from xqmid.mine.tables.heads import head_words
from xqmid.mine.tables.sample import SHORT_TEXT, Content, Look, Looks, Sample, list_text_cells, share

#: The paper counts cells longer than this as sentences.
_SENTENCE = 40
_SURROUNDINGS = 12
_WEEK = 7
_LIST_NUMBER = re.compile(r"\(?\w{1,2}[.)]")
_WAYFINDING = re.compile(
    r"\b(home|next|prev(ious)?|back|forward|contact|about|help|faq|search|log ?in|sign|more|top|site ?map"
    r"|privacy|click|index|go|here|copyright|subscribe|e-?mail)\b"
)
_LAYOUT_NAME = re.compile("nav|menu|layout|foot|form|search|login|pag(er|ina|ing)|calendar|tool|button|wrap")


def features(sample: Sample) -> list[float]:
    """The features of a sample with at least two rows and two columns."""
    rows, columns = sample.rows, sample.columns
    return [
        *_markup(sample),
        *_contents([look for row in sample.starts for look in row]),
        *_outline(sample),
        *_consistency([row[1:] if len(row) > 2 else row for row in rows]),
        *_consistency([column[1:] if len(column) > 2 else column for column in columns]),
        *_edge(rows),
        *_edge(columns),
        *_relation(sample),
        _areas(rows, attrgetter("background")),
        _areas(rows, attrgetter("bold", "font")),
    ]


def is_date_picker(sample: Sample) -> bool:
    """Whether the table is a month of day numbers that serves to get about the site."""
    if not is_month(sample):
        return False
    return (
        bool(sample.thead) or _has_caption(sample) or any(look.linked for row in sample.rows for look in row)
    )


def _has_caption(sample: Sample) -> bool:
    return any(child.tag == "caption" for child in sample.table.elements[:2])


def is_month(sample: Sample) -> bool:
    """Whether the table is a calendar with little but its day numbers."""
    if len(sample.columns) != _WEEK:
        return False
    texts = [look.text for row in sample.starts[1:] for look in row if look.text]
    days = [int(text) for text in texts if len(text) < 3 and text.isdecimal()]
    return len(days) > 0.7 * len(texts) and sum(b == a + 1 for a, b in pairwise(days)) >= 26


def _markup(sample: Sample) -> list[float]:
    table = sample.table
    attrs = table.attrs
    around = [node.tag for node, _ in zip(table.ancestors(), range(_SURROUNDINGS), strict=False)]
    return [
        _has_caption(sample),
        sample.thead > 0,
        attrs.get("border", "0") != "0",
        attrs.get("cellpadding", "1") != "0",
        attrs.get("cellspacing", "1") != "0",
        attrs.get("width") == "100%",
        bool(_LAYOUT_NAME.search(f"{attrs.get('id', '')} {attrs.get('class', '')}".lower())),
        "form" in around[:3],
        any(tag in ("nav", "header", "footer") for tag in around),
    ]


def _contents(cells: Looks) -> list[float]:
    texts = [look for look in cells if look.text]
    contents = Counter(look.content for look in cells)
    lengths = sorted(len(look.text) for look in texts) or [0]
    plain = [look for look in texts if not look.linked and look.content != Content.MARK]
    return [
        *(contents[content] / len(cells) for content in Content),
        share(contents[Content.NUMBER] + contents[Content.CODE], len(texts)),
        sum(look.header for look in cells) / len(cells),
        sum(look.image for look in cells) / len(cells),
        sum(look.control for look in cells) / len(cells),
        sum(look.nests for look in cells) / len(cells),
        share(sum(look.linked for look in texts), len(texts)),
        share(sum(look.bold for look in texts), len(texts)),
        share(sum(look.breaks for look in texts), len(texts)),
        share(sum(look.breaks > 2 for look in texts), len(texts)),
        share(sum(length > _SENTENCE for length in lengths), len(texts)),
        share(len({look.text for look in texts}), len(texts)),
        share(len(plain), len(texts)),
        len(plain),
        share(sum(look.links for look in texts), len(texts)),
        share(sum(look.links > 0 for look in texts), len(texts)),
        share(sum(look.links > 1 for look in texts), len(texts)),
        share(sum(look.linked and look.content <= Content.CODE for look in texts), len(texts)),
        share(len(_WAYFINDING.findall("|".join([look.text[:30] for look in texts]).lower())), len(texts)),
        lengths[len(lengths) // 2],
        lengths[-1],
    ]


def _outline(sample: Sample) -> list[float]:
    rows, columns = sample.rows, sample.columns
    filled = [len(list_text_cells(row)) for row in sample.starts]
    pairs = sum(count > 1 for count in filled)
    return [
        len(rows),
        len(columns),
        len(rows) / (sample.row_places[-1] + 1),
        pairs,
        pairs / len(rows),
        sum(filled) / (len(rows) * len(columns)),
        is_month(sample),
    ]


def _consistency(lines: Sequence[Looks]) -> list[float]:
    """How alike the cells along each line are."""
    count = steps = content = shape = style = 0
    for line in lines:
        cells = [look for look in dict.fromkeys(line) if look.content > Content.MARK]
        count += len(cells) > 1
        for a, b in pairwise(cells):
            steps += 1
            content += a.content == b.content
            shape += a.shape == b.shape
            style += a.linked == b.linked and a.bold == b.bold and a.font == b.font
    return [count, share(content, steps), share(shape, steps), share(style, steps)]


def _edge(lines: Sequence[Looks]) -> list[float]:
    """How the first line of several cells stands out from those after it."""
    at = next((at for at, line in enumerate(lines[:3]) if len(list_text_cells(line)) > 1), 0)
    first = list_text_cells(lines[at])
    later = [look for line in lines[at + 1 : at + 5] for look in line if look.text]
    found: list[float] = [at, share(len(first), len(lines[at])), head_words(first)]
    for here, there in zip(_head_shares(first), _head_shares(later), strict=True):
        found += [here, here - there]
    for style in (attrgetter("background"), attrgetter("bold", "font", "token"), attrgetter("content")):
        seen = set(map(style, later))
        found.append(share(sum(style(look) not in seen for look in first), len(first)))
    return found


def _head_shares(cells: Looks) -> list[float]:
    """How many of the cells bear each mark of a head."""
    marks = [
        (
            look.header,
            look.bold,
            look.linked,
            look.text[-1] in ":：",
            look.content == Content.WORDS and len(look.text) <= SHORT_TEXT,
        )
        for look in cells
    ]
    return [sum(each) / len(cells) for each in zip(*marks, strict=True)] or [0] * 5


def _relation(sample: Sample) -> list[float]:
    """Whether the columns say different things of each row, or are one list with bullets or wrapped round."""
    body = [row for row in sample.rows if len(list_text_cells(row)) > 1]
    columns = [cells for column in zip(*body, strict=True) if len(cells := list_text_cells(column)) > 1]
    telling = [cells for cells in columns if len({look.text for look in cells}) > 1 and not _counts(cells)]
    links = [[look.linked for look in row if look.text] for row in body]
    return [
        len(telling),
        len(columns) - len(telling),
        sum(not cells[-1].linked and not cells[1].linked for cells in telling),
        len({(cells[-1].shape, cells[-1].linked, cells[-1].bold) for cells in telling}),
        share(sum(any(row) and not all(row) for row in links), len(links)),
    ]


def _counts(cells: Looks) -> bool:
    """Whether the cells only number a list."""
    return 2 * sum(bool(_LIST_NUMBER.fullmatch(look.text)) for look in cells) > len(cells)


def _areas(rows: Sequence[Looks], style: Callable[[Look], object]) -> float:
    """1 where two styles part the table cleanly, as head and body; less with more styles or ragged areas."""
    patterns = {tuple(map(style, row)) for row in rows}
    styles = len({each for pattern in patterns for each in pattern})
    return 0 if styles == 1 else 1 / (styles - 1) + min(0, styles - len(patterns))
