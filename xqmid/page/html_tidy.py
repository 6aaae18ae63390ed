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
    "char-encoding": "utf8",
}
_MOST_FAULTS = 1_000_000
#: Tidy recurses on the C stack, which very deep nesting overflows.
_DEEPEST = 400
_CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\ufeff\ufffe\uffff]")
_MESSAGE = re.compile(r"^line (\d+) column (\d+) - (?:Warning|Error): (.*)$", re.MULTILINE)


def repair_markup(data: bytes, parsed: turbohtml.Document, name: str) -> str:
    """Tidy's repair of `data`. `parsed` is how a browser reads the same bytes."""
    silent = {"show-errors": 0, "show-warnings": 0, "show-info": 0, "quiet": 1}
    html, _ = load_libtidy().tidy_document(_text(data, parsed, name).encode(), _OPTIONS | silent)
    return str(html.decode(errors="replace"))


def find_faults(data: bytes, parsed: turbohtml.Document, name: str) -> list[tuple[int, int, str]]:
    """(line, column, message) for each fault that Tidy finds in `data`."""
    # pytidylib decodes messages a byte at a time, so none may quote a character beyond ASCII.
    text = re.sub("[^\x00-\x7f]", "_", _text(data, parsed, name))
    _, messages = load_libtidy().tidy_document(text.encode(), _OPTIONS | {"show-errors": _MOST_FAULTS})
    return sorted((int(line), int(column), message) for line, column, message in _MESSAGE.findall(messages))


def _text(data: bytes, parsed: turbohtml.Document, name: str) -> str:
    """Given bytes in a legacy encoding, Tidy garbles them, and it stops at a NUL."""
    if parsed.xpath("/*" * _DEEPEST):
        raise LimitError(
            f"{name} is nested over {_DEEPEST} deep, too deep for HTML Tidy; use the html5 tidier"
        )
    return _CONTROLS.sub("", data.decode(f"whatwg-{parsed.encoding}").replace("\v", " "))


@cache
def load_libtidy() -> Any:
    """The system's libtidy. Raises `UsageError`, saying how to install it, where there is none."""
    import tidylib

    try:
        return tidylib.Tidy()
    except OSError as error:
        raise UsageError(
            "HTML Tidy's library, libtidy, is not installed; install it (apt install libtidy-dev, "
            "brew install tidy-html5), or use the default html5 tidier, which needs nothing"
        ) from error
