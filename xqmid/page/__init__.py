"""From bytes to XHTML, visible text and computed style."""

from xqmid.page.document import Page, parse
from xqmid.page.encodings import find_encoding
from xqmid.page.outline import HIDDEN, XHTML, Node, visible_text

__all__ = ["HIDDEN", "XHTML", "Node", "Page", "find_encoding", "parse", "visible_text"]
