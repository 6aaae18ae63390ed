"""Values from the environment, which are written `${NAME}` everywhere but on the wire."""

import html
import os
import re
from collections.abc import Callable, Iterable, Mapping
from urllib.parse import quote, quote_plus

from xqmid.errors import FetchError
from xqmid.fetch.urls import as_sent

#: A shorter value could be an ordinary word of the page, so it is hidden only as a URL parameter's value.
DISTINCTIVE_LENGTH = 8

_REFERENCE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*|\$)\}")


def names_in(texts: Iterable[str]) -> list[str]:
    """The environment variables that `texts` refer to."""
    return sorted({name for text in texts for name in _REFERENCE.findall(text)} - {"$"})


def escape(text: str, encoding: str) -> str:
    """`text` as part of a query string, with its references to secrets left standing."""
    pieces = _REFERENCE.split(text)
    pieces[::2] = (quote_plus(as_sent(piece, encoding)) for piece in pieces[::2])
    pieces[1::2] = ("%24" if name == "$" else f"${{{name}}}" for name in pieces[1::2])
    return "".join(pieces)


class Secrets:
    """Values by name: as `given`, or else from the environment. Raises `FetchError` if one is unset."""

    def __init__(self, names: Iterable[str], where: str, given: Mapping[str, str]) -> None:
        self.values = {name: given.get(name) or os.environ.get(name, "") for name in names}
        for name, value in self.values.items():
            if not value:
                raise FetchError(f"{where}: the environment variable {name} is not set; export it first")

    def reveal(self, text: str, encode: Callable[[str], str] = str) -> str:
        """`text` with the values filled in. References to any other variable stay as they are."""
        values = {"$": "$", **self.values}
        return _REFERENCE.sub(
            lambda found: encode(values[found[1]]) if found[1] in values else found[0], text
        )

    def hide(self, data: bytes) -> bytes:
        """`data` with references in place of the values, however a site would have escaped them."""
        names = {
            spelling.encode(errors="surrogateescape"): name
            for name, value in self.values.items()
            for spelling in _spellings(value.strip() or value)
        }
        if not names:
            return data
        choices = (
            re.escape(text)
            if len(text) >= DISTINCTIVE_LENGTH
            else rb"(?<==)%s(?![^&#\"'<\s])" % re.escape(text)
            for text in sorted(names, key=len, reverse=True)
        )
        return re.sub(b"|".join(choices), lambda found: b"${%s}" % names[found[0]].encode(), data)

    def hide_text(self, text: str) -> str:
        """As `hide`, and references that were percent-encoded on their way through a link are restored."""
        for name in self.values:
            text = re.sub(rf"(?:\$|%24)%7[Bb]{name}%7[Dd]", f"${{{name}}}", text)
        return self.hide(text.encode(errors="surrogateescape")).decode(errors="surrogateescape")


def _spellings(value: str) -> set[str]:
    encoded = {quote(value), quote(value, safe=""), quote_plus(value)}
    encoded |= {re.sub("%..", lambda found: found[0].lower(), text) for text in encoded}
    return {value, html.escape(value), html.escape(value, quote=False), value.replace("/", "\\/"), *encoded}
