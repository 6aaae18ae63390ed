"""Records and XML cut to what a browser can show at once."""

from collections.abc import Iterator, Sequence
from typing import Any

from lxml import etree

from xqmid.database.answer import Answer
from xqmid.database.sources.source_xml import field_name, parse_xml, records_of
from xqmid.engine.runner import Item
from xqmid.errors import UsageError
from xqmid.rule.result import Result
from xqmid.xquery import NIL

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 500, 100, 200_000
_LONGEST_CELL = 2_000
_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
_MARKUP = ("element()", "document-node()")
#: A value's text and its badge: `nil`, or else the sources that gave it where its record has others too.
_Value = tuple[str, str]
_Row = dict[str, list[_Value]]


def tabulate(results: Sequence[Result]) -> dict[str, Any]:
    """The first records, with a column for each path to a value and a list of values in each cell."""
    records = [record for result in results for record in records_of(result.root)]
    rows = [_row(record) for record in records[:MOST_ROWS]]
    paths = list(dict.fromkeys(path for row in rows for path in row))
    if results and (pattern := results[0].pattern):
        order = {path: place for place, (path, _) in enumerate(pattern.walk())}
        paths.sort(key=lambda path: order.get(path, len(order)))
    if records and field_name(records[0]) == "item":
        paths.sort(key=lambda path: (path != "title", path[0] == "@", _holds_addresses(rows, path)))
    paths.sort(key=lambda path: path != "@name")
    return _cut(paths, rows, len(records))


def tabulate_answer(answer: Answer) -> dict[str, Any]:
    """As `tabulate`. Loose fields share rows if their names come in turn; otherwise each has a row."""
    try:
        result = answer.result
    except UsageError as error:
        return {"problem": str(error)}
    records = records_of(result.root)
    names = [field_name(record[0]) for record in records if len(record) == 1]
    paths = list(dict.fromkeys(names))
    is_loose = len(names) == len(answer.items) and not any(
        "</" in each.text.rpartition("</")[0] for each in answer.items
    )
    if len(paths) < 2 or not is_loose:
        return tabulate([result])
    cells = [next(iter(_row(record).values())) for record in records[: MOST_ROWS * len(paths)]]
    if names == paths * (len(names) // len(paths)):
        rows = [dict(zip(paths, cells[at:], strict=False)) for at in range(0, len(cells), len(paths))]
        return _cut(paths, rows, len(names) // len(paths))
    rows = [
        {"field": [(name, "")], "value": cell} for name, cell in zip(names[:MOST_ROWS], cells, strict=False)
    ]
    return _cut(["field", "value"], rows, len(names))


def serialize(items: Sequence[Item]) -> dict[str, Any]:
    """The start of some items, one to a line. Elements are indented."""
    shown, size = [], 0
    for item in items:
        if size > MOST_CHARACTERS:
            break
        shown.append(_indent(item.text) if item.type in _MARKUP else item.text)
        size += len(shown[-1]) + 1
    text = "\n".join(shown)
    return {"text": text[:MOST_CHARACTERS], "cut": len(text) > MOST_CHARACTERS or len(shown) < len(items)}


def _cut(paths: list[str], rows: Sequence[_Row], count: int) -> dict[str, Any]:
    columns = paths[:MOST_COLUMNS]
    cells = [[row.get(path, []) for path in columns] for row in rows]
    return {"columns": columns, "rows": cells, "count": count, "width": len(paths)}


def _holds_addresses(rows: Sequence[_Row], path: str) -> bool:
    texts = (text for row in rows for text, _ in row.get(path, ()))
    return all(text.startswith(("http:", "https:", "file:", "data:")) for text in texts)


def _indent(xml: str) -> str:
    try:
        return etree.tostring(parse_xml(xml), encoding="unicode", pretty_print=True).rstrip()
    except etree.XMLSyntaxError:
        # A document may have text, or several elements, at its top.
        return xml


def _row(record: etree._Element) -> _Row:
    row: _Row = {}
    for path, text, badge in _record_values(record):
        shown = text[:_LONGEST_CELL] + "…" * (len(text) > _LONGEST_CELL)
        row.setdefault(path, []).append((shown, "" if badge == record.get("source") else badge))
    return row


def _record_values(record: etree._Element) -> Iterator[tuple[str, str, str]]:
    if _has_words(record):
        yield field_name(record), "".join(record.itertext()), ""
    else:
        yield from _values(record)
    for name, value in _attributes(record):
        yield f"@{name}", value, ""


def _values(record: etree._Element) -> Iterator[tuple[str, str, str]]:
    todo = [("", each) for each in record.iterchildren("*", reversed=True)]
    while todo:
        above, element = todo.pop()
        path, is_whole = above + field_name(element), len(element) and not _has_words(element)
        # A value that did not fit its type has only what the page showed.
        text = ("" if is_whole else "".join(element.itertext())) or element.get("text", "")
        text = " ".join(filter(None, [text, text and (element.get("currency") or element.get("unit"))]))
        text = text or " ".join(f'{name}="{value}"' for name, value in _attributes(element))
        if text or not is_whole:
            yield path, text, "nil" if element.get(NIL) == "true" else element.get("source", "")
        if is_whole:
            todo += [(f"{path}/", each) for each in element.iterchildren("*", reversed=True)]


def _attributes(element: etree._Element) -> list[tuple[str, str]]:
    return [(name.rpartition("}")[2], value) for name, value in element.items() if not name.startswith(_XSI)]


def _has_words(element: etree._Element) -> bool:
    return any(text and text.strip() for text in (element.text, *(child.tail for child in element)))
