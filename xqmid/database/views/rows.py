"""A record's element as a row of texts, which is what matching compares."""

from lxml import etree

from xqmid.database.sources.source_xml import field_name

#: The attributes with which a view says where a record came from.
SOURCE, URL = "source", "url"

_SEPARATOR = "; "


def row_of(record: etree._Element, *, parts: bool = False) -> dict[str, str]:
    """The text of each field, with repeated values joined. A value that did not fit its type is empty.

    With `parts`, nested fields are there too, under any name that is still free.
    """
    row = _texts(list(record.iterchildren("*")))
    if not parts:
        return row
    return _texts([part for each in record.iterchildren("*") for part in each.iterdescendants("*")]) | row


def _texts(elements: list[etree._Element]) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for element in elements:
        text = (element.get("text") or " ".join(element.itertext())) if len(element) else element.text
        values.setdefault(field_name(element), []).append((text or "").strip())
    return {name: _SEPARATOR.join(filter(None, texts)) for name, texts in values.items()}
