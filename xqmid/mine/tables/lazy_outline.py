"""An outline that is made only as far as it is read. A verdict reads little of a page."""

from lxml import etree

from xqmid.page import HIDDEN, Node
from xqmid.page.outline import UNREAD, local_name


class LazyNode(Node):
    """Stands in for a node of `Page.body`, with its tag, attributes and relatives, but not its text."""

    __slots__ = ("_parent",)

    def __init__(self, element: etree._Element, parent: Node | None = None) -> None:
        self.element = element
        self.tag = local_name(str(element.tag))
        self.attrs = dict(element.items())
        self.index = -1
        self.order = None
        self.classes = ()
        self._parent = parent

    @property
    def children(self) -> list[Node | str]:  # type: ignore[override]
        # Not kept: they are read about once, and would form a cycle with their parent.
        nodes = [LazyNode(child, self) for child in self.element]
        return [node for node in nodes if node.tag not in UNREAD and HIDDEN not in node.attrs]

    @property
    def elements(self) -> list[Node]:
        return self.children  # type: ignore[return-value]

    @property
    def parent(self) -> Node | None:  # type: ignore[override]
        if self._parent is None and (above := self.element.getparent()) is not None:
            self._parent = LazyNode(above)
        return self._parent
