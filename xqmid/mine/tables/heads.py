"""Where a table's heads end and its body starts.

Every place at which the head could end is described by all the cues at once (header cells, numbers,
background, font, spans, repetition of content and of markup), and a model picks the likeliest.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import ne

from xqmid.mine.tables.sample import BLANK, LONG_TEXT, Content, Look, Looks, Sample, list_text_cells, share
from xqmid.values.shapes import COLONS

#: The largest head that is looked for without markup: its rows, and those of them below the titles.
_MOST_ROWS = 5
_MOST_LEVELS = 3
#: How many lines of the body a head is compared with.
_COMPARED = 5

_WORD = re.compile(r"[^\W\d]+|[#%]")
_COMMON_IN_HEADS = """
    # % address age amount area author average avg category change city class code comment company cost
    country course date day default definition description detail email event example feature format
    function id item last length level location meaning method model month name no note number opponent
    option parameter percent period phone place player point position price product qty quantity rank rate
    rating region result role score site size source state status subject symbol team term time title topic
    total type unit value version volume week weight year
    datum preis anzahl beschreibung ort nom prix nombre fecha precio nome prezzo naam название дата цена
    번호 제목 이름 날짜 설명 구분 가격 名称 日期 价格 名前 日付 価格"""
_HEAD_WORDS = frozenset(_COMMON_IN_HEADS.split())
_FIGURES = (Content.NUMBER, Content.CODE)


def head_words(cells: Looks) -> float:
    """The share of the cells that use a word common in heads."""
    common = sum([has_head_word(look.text[:40]) for look in cells])
    return share(common, len(cells))


@lru_cache(maxsize=256)
def has_head_word(text: str) -> bool:
    """Whether the text has a word that is common in heads."""
    words = _WORD.findall(text.lower())
    return not _HEAD_WORDS.isdisjoint(words + [word.removesuffix("s") for word in words])


def declared_rows(sample: Sample) -> int | None:
    """How many rows the markup itself sets apart as column heads, if it does."""
    if len(sample.columns) == 1:
        return 1 if sample.rows[0][0].header else None
    count = 0
    for at, row in enumerate(sample.rows):
        cells = list_text_cells(row)
        if at >= sample.thead and not all(look.header for look in cells):
            break
        if len(cells) > 1 or at < sample.thead:
            count = at + 1
    else:
        return sample.thead or (1 if count == len(sample.rows) == 1 else None)
    if any(len(list_text_cells(row)) > 1 for row in sample.rows[:count]):
        return count
    pairs = [at for at, row in enumerate(sample.rows) if row[0] is not row[-1]]
    if pairs and all(sample.rows[at][0].header for at in pairs):
        # Header cells run down the side alone; titles across the table may stand above them.
        return pairs[0]
    return None


def declared_columns(sample: Sample, head_rows: int) -> int | None:
    """How many columns the markup itself sets apart as row heads, if it does."""
    body = [row for row in sample.rows[head_rows:] if len(list_text_cells(row)) > 1]
    count = 0
    while count < len(sample.columns) and 2 * sum(row[count].header for row in body) > len(body):
        count += 1
    return count if 0 < count < len(sample.columns) else None


def row_candidates(sample: Sample) -> list[list[float]]:
    """The features of a head of no rows, of one row, and so on."""
    rows = sample.rows
    titles = next((at for at, row in enumerate(rows) if len(list_text_cells(row)) > 1), 0)
    count = min(titles + _MOST_LEVELS + 1, _MOST_ROWS + 1, len(rows))
    described = [_line(rows[at], _full(rows[at + 1 :])) for at in range(count)]
    is_wide = [len(list_text_cells(row)) > 1 for row in rows]
    nothing = [-1.0] * len(described[0])
    found = []
    for size in range(count):
        wide = [at for at in range(size) if is_wide[at]]
        coming = next((at for at in range(size, count) if is_wide[at]), size)
        columns = [column[:size] for column in sample.columns]
        found.append(
            [
                size,
                len(wide),
                len(rows) - size,
                len(sample.columns),
                coming - size,
                share(sum(any(look.text for look in column) for column in columns), len(columns)),
                share(len({tuple(map(id, list_text_cells(column))) for column in columns}), len(columns)),
                size
                and sum(a is b and bool(a.text) for a, b in zip(*rows[size - 1 : size + 1], strict=True)),
                min((described[at][0] for at in wide), default=-1),
                described[coming][0] - (described[wide[-1]][0] if wide else 0),
                share(is_wide[size + 1 :].count(False), len(rows)),
                share(sum(row[0].text.endswith(":") for row in rows[size:]), len(rows) - size),
                *(described[size - 1] if size else nothing),
                *described[coming],
            ]
        )
    return found


def column_features(sample: Sample, head_rows: int) -> list[float]:
    """The features by which the first column is taken for row heads."""
    body = _full(sample.rows[head_rows:], len(sample.rows))
    first, *others = zip(*body, strict=True)
    heads = [row for row in sample.rows[:head_rows] if len(list_text_cells(row)) > 1 or not row[0].text]
    corner = heads[-1][0] if heads else Look()
    values = [look for column in others for look in column if look.text]
    labels, tops = list_text_cells(first), list_text_cells(heads[-1][1:]) if heads else []
    return [
        len(heads),
        len(sample.columns),
        len(body),
        bool(heads) and not corner.text,
        head_words([corner]),
        share(sum(look.content == Content.NUMBER for row in heads for look in row), len(sample.columns)),
        share(len({look.text for look in labels}), len(first)),
        share(sum(look.content == Content.NUMBER for look in values), len(values)),
        share(sum(look.content in _FIGURES for look in values), len(values)),
        share(sum(look.bold for look in values), len(values)),
        share(sum(look.linked for look in values), len(values)),
        share(sum(len(look.text) for look in values), len(values)),
        share(len({look.text for look in values}), len(values)),
        share(len({look.shape for look in values}), len(values)),
        share(len({look.shape for look in labels}), len(labels)),
        *map(_with_digits, (tops, labels, values)),
        head_words(tops),
        _kinship(tops),
        _kinship(labels),
        measure_uniformity(others),
        measure_uniformity([row[1:] for row in body]),
        *_line(first, others),
        *_line(others[0], others[1:]),
    ]


def _with_digits(cells: Looks) -> float:
    return share(sum([look.digits for look in cells]), len(cells))


def _kinship(cells: Looks) -> float:
    """How often a cell shares a word with the one before it, as "Low risk" and "High risk" do."""
    words = [set(_WORD.findall(look.text[:LONG_TEXT].lower())) for look in cells]
    return share(sum([not a.isdisjoint(b) for a, b in pairwise(words)]), max(0, len(words) - 1))


def measure_uniformity(lines: Sequence[Looks]) -> float:
    """How often a value has the shape of the one before it in its line."""
    same = steps = 0
    for line in lines:
        shapes = [look.shape for look in line if look.content > Content.MARK]
        steps += max(0, len(shapes) - 1)
        same += sum(map(str.__eq__, shapes, shapes[1:]))
    return share(same, steps)


def _full(rows: Sequence[Looks], most: int = _COMPARED) -> Sequence[Looks]:
    """The first rows that are more than a title."""
    return [row for row in rows[: 2 * most] if row[0] is not row[-1]][:most] or rows[:most]


def _line(line: Looks, later: Sequence[Looks]) -> list[float]:
    """What a row or column holds, and how it differs from those after it. The first number sums that up."""
    cells = list_text_cells(line)
    count = len(cells) or 1
    unlike = [0.0] * len(Look.traits)
    compared = over_numbers = repeated = 0
    for look, *under in zip(line, *later, strict=True):
        if look.text and (under := [each for each in under if each.text and each is not look]):
            compared += 1
            numbers = 0
            step = 1 / len(under)
            for each in under:
                numbers += each.content in _FIGURES
                if each.traits != look.traits:
                    for at, differs in enumerate(map(ne, each.traits, look.traits)):
                        if differs:
                            unlike[at] += step
            over_numbers += look.content == Content.WORDS and 2 * numbers > len(under)
            repeated += look.text in [each.text for each in under]
    unlike = [share(each, compared) for each in unlike]
    return [
        sum(unlike),
        *unlike,
        share(over_numbers, compared),
        share(repeated, compared),
        len(cells),
        len(cells) / len(line),
        len(set(line)) / len(line),
        not line[0].text,
        head_words(cells),
        *[sum(each) / count for each in zip(*map(_counts, cells or [BLANK]), strict=True)],
    ]


def _counts(look: Look) -> tuple[int, ...]:
    text = look.text
    return (
        look.header,
        look.bold,
        look.linked,
        text.endswith(COLONS),
        text.isupper(),
        look.content == Content.NUMBER,
        look.content == Content.WORDS,
        len(text),
    )
