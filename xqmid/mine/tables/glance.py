"""An outline that is made only as far as it is read. A verdict reads little of a page."""

from typing import Any

from lxml import etree

from xqmid.page import HIDDEN, Node
from xqmid.page.outline import UNREAD


class Glance(Node):
    """Stands in for a node of `Page.body`, but has no `index` or `classes`."""

    __slots__ = ()

    def __init__(self, element: etree._Element) -> None:
        self.element = element
        self.tag = str(element.tag).rpartition("}")[2]
        self.attrs = dict(element.items())

    def __getattr__(self, name: str) -> Any:
        """Fills a slot when it is first read."""
        element = self.element
        if name == "children":
            self.children = children = [text] if (text := element.text) else []
            for child in element:
                node = Glance(child)
                if node.tag not in UNREAD and HIDDEN not in node.attrs:
                    node.parent = self
                    children.append(node)
                if tail := child.tail:
                    children.append(tail)
            return children
        if name == "parent":
            above = element.getparent()
            self.parent = None if above is None else Glance(above)
            return self.parent
        raise AttributeError(name)

    def __repr__(self) -> str:
        return f"<{self.tag}>"
