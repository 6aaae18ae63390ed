"""The functions of the .xq files beside this one, as declarations to copy into a query.

Saxon compiles an imported module anew for each query, which costs more than a small query does.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from xqmid.engine.syntax import TYPED, XQMID

JOIN = "urn:xqmid:join"
#: Each file's prefix and namespace.
FILES = {"functions.xq": ("xqmid", XQMID), "typed.xq": ("typed", TYPED), "indexes.xq": ("xqmid-join", JOIN)}
_NAME = re.compile(r"Q\{urn:xqmid[:\w]*\}[\w-]+")
_DECLARATION = re.compile(r"^declare (?:variable .*;|function (?s:.*?)^\};)", re.MULTILINE)


def declarations_for(texts: Iterable[str]) -> str:
    """All that the texts name as `Q{namespace}name`, and all that those need, on lines of their own."""
    names = list(dict.fromkeys(name for text in texts for name in _NAME.findall(text)))
    for name in names:
        names += set(_NAME.findall(_declarations().get(name, ""))).difference(names)
    found = [text for name, text in _declarations().items() if name in names]
    return "\n".join(["", *found, ""]) if found else ""


def expand(text: str, prefix: str, namespace: str) -> str:
    """`text` with the prefix of its names written out."""
    return re.sub(rf'(?<![\w":-]){prefix}:(?=\w)', f"Q{{{namespace}}}", text)


@cache
def _declarations() -> dict[str, str]:
    found: dict[str, str] = {}
    for file, binding in FILES.items():
        for text in _DECLARATION.findall(expand(Path(__file__).with_name(file).read_text("utf-8"), *binding)):
            name = _NAME.findall(text)[0]
            found[name] = found.get(name, "") + text
    return found
