"""Values that sit in the attributes of a record's own element, such as `data-sku`."""

import re
from collections.abc import Sequence

from xqmid.page import Node

_NAME = re.compile(r"data-([a-z]+(?:[-_][a-z]+){0,2})")
#: Attributes that serve the page's scripts and layout.
_PLUMBING = re.compile(
    r"index|pos|track|react|xqmid|analytic|test|aos|delay|order|token|^(?:ga|gtm|v|ved|hveid|xml.*)(?:$|-)"
)
_VALUE = re.compile(r"[^{}\[\]<>]{1,60}")
_MOST = 6


def marks_of(records: Sequence[Node]) -> tuple[tuple[str, str], ...]:
    """`Pattern.marks` for the short `data-` attributes that all the records have, and that vary."""
    marks = []
    for attribute in records[0].attrs:
        if (name := _NAME.fullmatch(attribute)) and not _PLUMBING.search(name[1]):
            values = {record.attrs.get(attribute, "") for record in records}
            if len(values) > 1 and all(map(_VALUE.fullmatch, values)):
                marks.append((name[1], f"@{attribute}"))
    return tuple(marks[:_MOST])
