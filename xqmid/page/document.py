"""A page: its XHTML and the trees made from that."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import urljoin

import turbohtml
from lxml import etree

from xqmid.page.outline import HIDDEN, XHTML, Node, outline

_BAD = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, eq=False)
class Page:
    """One web page as well-formed XHTML."""

    xhtml: str = field(repr=False)
    #: Where the page came from, if that is known.
    url: str | None = None
    #: What messages call it.
    name: str = "the page"
    tidier: str = "html5"

    @cached_property
    def tree(self) -> etree._Element:
        """The XHTML's root element."""
        return etree.fromstring(self.xhtml.encode(), etree.XMLParser(huge_tree=True))

    @cached_property
    def body(self) -> Node:
        """What a reader sees of the page."""
        body = self.tree.find(f"{{{XHTML}}}body")
        return outline(self.tree if body is None else body)


def parse(
    data: bytes, *, url: str | None = None, encoding: str | None = None, name: str = "", tidier: str = "html5"
) -> Page:
    """Reads `data` as a browser would."""
    document = turbohtml.parse(
        data, encoding=encoding, detect_encoding=True, positions=False, allow_declarative_shadow_roots=False
    )
    hidden = set(document.select('[hidden], [style*="display:none"], [style*="display: none"]'))
    root = etree.Element(f"{{{XHTML}}}top", nsmap={None: XHTML})
    todo = [(document.root, root)]
    while todo:
        node, parent = todo.pop()
        if type(node) is turbohtml.Text:
            if len(parent):
                parent[-1].tail = (parent[-1].tail or "") + _BAD.sub(" ", node.data)
            else:
                parent.text = (parent.text or "") + _BAD.sub(" ", node.data)
        elif type(node) is turbohtml.Element:
            names = [key for key in node.attrs if not key.startswith("xmlns")]
            attributes = {_name(key): _BAD.sub(" ", node.attr(key) or "") for key in names}
            if node in hidden:
                attributes[HIDDEN] = ""
            element = etree.SubElement(parent, f"{{{XHTML}}}{_name(node.tag)}", attributes)
            todo += [(child, element) for child in node.children[::-1]]
    root[0].base = urljoin(url or "", document.base_url())
    return Page(etree.tostring(root[0], encoding="unicode"), url, name or url or "the page", tidier)


def _name(name: str) -> str:
    return re.sub(r"^(?=[0-9.-])|[^A-Za-z0-9_.-]", "_", name)
