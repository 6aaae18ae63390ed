"""From bytes to XHTML, visible text and computed style."""

from xqmid.page.document import Page, parse
from xqmid.page.encodings import known_encoding
from xqmid.page.outline import HIDDEN, XHTML, Node, visible_text

__all__ = ["HIDDEN", "XHTML", "Node", "Page", "known_encoding", "parse", "visible_text"]
