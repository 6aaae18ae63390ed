"""HTML Tidy, as the other way of repairing markup and as the finder of its faults."""

import re
from functools import cache
from typing import Any

import turbohtml
import turbohtml.detect  # Registers the whatwg-* codecs.

from xqmid.errors import LimitError, UsageError

#: Tidy repairs and nothing else: left alone, it would drop empty and custom elements and reflow text.
_OPTIONS = {
    "indent": 0,
    "doctype": "html5",
    "custom-tags": "inline",
    "drop-empty-elements": 0,
    "drop-empty-paras": 0,
    "merge-divs": 0,
    "merge-spans": 0,
    "merge-emphasis": 0,
    "fix-uri": 0,
    "fix-backslash": 0,
    "fix-style-tags": 0,
    "repeated-attributes": "keep-first",
    "warn-proprietary-attributes": 0,
    "show-errors": 1_000_000,
}
#: Tidy recurses on the C stack, which very deep nesting overflows.
_DEEPEST = 400
_CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\ufeff\ufffe\uffff]")
_MESSAGE = re.compile(r"^line (\d+) column (\d+) - (?:Warning|Error): (.*)$", re.MULTILINE)


def run_tidy(data: bytes, parsed: turbohtml.Document, name: str) -> tuple[str, list[tuple[int, int, str]]]:
    """Tidy's repair of `data`, and its faults by line and column. `parsed` is how a browser reads `data`."""
    if parsed.xpath("/*" * _DEEPEST):
        raise LimitError(
            f"{name} is nested over {_DEEPEST} deep, too deep for HTML Tidy; use the html5 tidier"
        )
    # Given bytes in a legacy encoding, Tidy garbles them, and it stops at a NUL.
    text = _CONTROLS.sub("", data.decode(f"whatwg-{parsed.encoding}").replace("\v", " "))
    repaired, messages = library().tidy_document(text.encode(), {**_OPTIONS, "char-encoding": "utf8"})
    faults = [(int(line), int(column), message) for line, column, message in _MESSAGE.findall(messages)]
    return repaired.decode(errors="replace"), sorted(faults)


@cache
def library() -> Any:
    """The system's libtidy. Raises `UsageError`, saying how to install it, where there is none."""
    import tidylib

    try:
        return tidylib.Tidy()
    except OSError as error:
        raise UsageError(
            "HTML Tidy's library, libtidy, is not installed; install it (apt install libtidy-dev, "
            "brew install tidy-html5), or use the default html5 tidier, which needs nothing"
        ) from error
