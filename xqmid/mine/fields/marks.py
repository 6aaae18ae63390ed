"""Values that sit in the attributes of a record's own element, such as `data-sku`."""

import re
from collections.abc import Sequence

from xqmid.page import Node

_NAME = re.compile(r"data-([a-z]+(?:[-_][a-z]+){0,2})")
#: Most `data-` attributes serve the page's scripts; those named like this hold data.
_DATA = re.compile(
    r"^(?:(?:product|item|post|job|listing|article|event)[-_]?)?(?:id|sku|isbn|code|name|title|price|currency|brand"
    r"|category|author|rating|score|date|year|stock|status|lat|lng|lon|latitude|longitude|value)$"
)
_VALUE = re.compile(r"[^{}\[\]<>]{1,60}")
_MOST = 6


def marks_of(records: Sequence[Node]) -> tuple[tuple[str, str], ...]:
    """`Pattern.marks` for the short `data-` attributes that all the records have, and that vary."""
    marks = []
    for attribute in records[0].attrs:
        if (name := _NAME.fullmatch(attribute)) and _DATA.search(name[1]):
            values = {record.attrs.get(attribute, "") for record in records}
            if len(values) > 1 and all(map(_VALUE.fullmatch, values)):
                marks.append((name[1], f"@{attribute}"))
    return tuple(marks[:_MOST])
