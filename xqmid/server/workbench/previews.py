"""Records and XML cut to what a browser can show at once."""

from collections.abc import Iterator, Sequence
from typing import Any

from lxml import etree

from xqmid.database.sources.assembly import field_name, parse_xml, records_of
from xqmid.rule.result import Result

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 500, 100, 200_000
_LONGEST_CELL = 2_000
_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"


def table(results: Sequence[Result]) -> dict[str, Any]:
    """The first records, with a column for each path to a value and a list of values in each cell."""
    records = [record for result in results for record in records_of(result.root)]
    rows: list[dict[str, list[str]]] = []
    for record in records[:MOST_ROWS]:
        rows.append({})
        for path, text in _record_values(record):
            rows[-1].setdefault(path, []).append(text[:_LONGEST_CELL] + "…" * (len(text) > _LONGEST_CELL))
    paths = list(dict.fromkeys(path for row in rows for path in row))
    if results and (pattern := results[0].pattern):
        order = {path: place for place, (path, _) in enumerate(pattern.walk())}
        paths.sort(key=lambda path: order.get(path, len(order)))
    columns = paths[:MOST_COLUMNS]
    cells = [[row.get(path, []) for path in columns] for row in rows]
    return {"columns": columns, "rows": cells, "count": len(records), "width": len(paths)}


def markup(texts: Sequence[str], *, elements: Sequence[bool]) -> dict[str, Any]:
    """The start of some items, one to a line. Those that are `elements` are indented."""
    shown, size = [], 0
    for text, is_element in zip(texts, elements, strict=True):
        if size > MOST_CHARACTERS:
            break
        shown.append(_indented(text) if is_element else text)
        size += len(shown[-1]) + 1
    text = "\n".join(shown)
    return {"text": text[:MOST_CHARACTERS], "cut": len(text) > MOST_CHARACTERS or len(shown) < len(texts)}


def _indented(xml: str) -> str:
    try:
        return etree.tostring(parse_xml(xml), encoding="unicode", pretty_print=True).rstrip()
    except etree.XMLSyntaxError:
        # A document may have text, or several elements, at its top.
        return xml


def _record_values(record: etree._Element) -> Iterator[tuple[str, str]]:
    if _has_words(record):
        yield field_name(record), "".join(record.itertext())
    else:
        yield from _values(record)
    for name, value in record.items():
        if not name.startswith(_XSI):
            yield f"@{name.rpartition('}')[2]}", value


def _values(record: etree._Element) -> Iterator[tuple[str, str]]:
    todo = [("", each) for each in record.iterchildren("*", reversed=True)]
    while todo:
        above, element = todo.pop()
        path = above + field_name(element)
        if len(element) and not _has_words(element):
            if whole := element.get("text"):
                yield path, whole
            todo += [(f"{path}/", each) for each in element.iterchildren("*", reversed=True)]
        else:
            # A value that did not fit its type has only what the page showed.
            text = "".join(element.itertext()) or element.get("text", "")
            yield path, " ".join(filter(None, [text, element.get("currency")]))


def _has_words(element: etree._Element) -> bool:
    return any(text and text.strip() for text in (element.text, *(child.tail for child in element)))
