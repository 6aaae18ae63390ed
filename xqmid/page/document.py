"""A page: its bytes, and the XHTML and trees that are made from them when first asked for."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from functools import cached_property
from html.entities import html5
from typing import Any, cast

import turbohtml
import webencodings
from lxml import etree

from xqmid.errors import PageError, UsageError
from xqmid.page import containers, xhtml_writer
from xqmid.page.data_page import DATA_PAGE, JSON, data_as_xhtml
from xqmid.page.encodings import encode_queries, find_encoding, is_resaved, require_encoding
from xqmid.page.hiding import mark_hidden
from xqmid.page.json_text import parse_json
from xqmid.page.language import page_language
from xqmid.page.outline import XHTML, Node, outline, squeeze
from xqmid.page.panels import attach_shadow_roots, open_panels
from xqmid.page.states import mark_states

TIDIERS = ("html5", "tidy")

#: The root's attribute for the time of the fetch, an `xs:dateTime`.
FETCHED = "data-xqmid-fetched"

_CREDENTIALS = re.compile(r"^(\s*(?:[a-zA-Z][a-zA-Z0-9+.-]*:)?//)[^/?#]*@")
_XML_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")
#: HTML's named references, which an XML parser does not know. In CDATA they are text.
_REFERENCE = re.compile(r"&(\w+;)|<!\[CDATA\[.*?\]\]>", re.DOTALL)
_TIDIED = xhtml_writer.OPENING.encode()
#: A browser that has rendered a page puts this on its root, and has itself marked what is hidden.
_RENDERED = "data-xqmid-style"


@dataclass(frozen=True, eq=False)
class Page:
    """One web page. `parse` makes it."""

    #: The HTML as it came.
    data: bytes = field(repr=False)
    #: Where the page came from, if that is known, less any credentials.
    url: str | None = None
    #: What messages call it.
    name: str = "the page"
    tidier: str = "html5"
    #: The encoding that was given with the bytes, as by an HTTP header.
    encoding: str | None = None
    #: When it was fetched, in seconds since 1970, if that is known.
    fetched: float | None = None
    #: Whether it came as `application/xhtml+xml`, which browsers read as XML.
    is_xml: bool = False

    @cached_property
    def xhtml(self) -> str:
        """The page as well-formed XHTML."""
        root = self.parsed()
        if not self.data.startswith(_TIDIED):
            mark_states(root)
        return xhtml_writer.write(root)

    @cached_property
    def tree(self) -> etree._Element:
        """The XHTML's root element."""
        return etree.fromstring(self.xhtml.encode(), etree.XMLParser(huge_tree=True, collect_ids=False))

    @cached_property
    def body(self) -> Node:
        """What a reader sees of the page."""
        body = self.tree.find(f"{{{XHTML}}}body")
        return outline(self.tree if body is None else body)

    @property
    def is_data(self) -> bool:
        """Whether it is a JSON or CSV file, and not HTML."""
        return bool(DATA_PAGE.match(self.data))

    @property
    def is_csv(self) -> bool:
        """Whether it is a CSV file."""
        return bool((found := DATA_PAGE.match(self.data)) and found[1] == b"csv")

    @property
    def states(self) -> list[tuple[str, Any]]:
        """(name, value) for the JSON that it holds. A JSON or CSV file has one, whose name is empty.

        They are parsed anew each time, since they take ten times the memory of their text.
        """
        found = []
        for element in self.tree.iter(f"{{{XHTML}}}pre", f"{{{XHTML}}}script"):
            with suppress(ValueError, RecursionError):
                found += (
                    [(element.attrib[JSON], parse_json(element.text or ""))] if JSON in element.attrib else []
                )
        return found

    @property
    def json(self) -> Any:
        """The value of a JSON file, with numbers as `Decimal`; a CSV file's rows; `None` for HTML."""
        return dict(self.states).get("") if self.is_data else None

    @property
    def base(self) -> str:
        """What its links are relative to; empty if nothing says."""
        return self.tree.base or ""

    @property
    def fetched_at(self) -> datetime | None:
        """The time of the fetch on the fetcher's clock, as the XHTML's root has it."""
        try:
            return datetime.fromisoformat(self.tree.get(FETCHED, ""))
        except ValueError:
            return None

    @cached_property
    def title(self) -> str:
        """The text of its `<title>`; empty if it has none."""
        for title in self.tree.iter(f"{{{XHTML}}}title"):
            if next(title.iterancestors(f"{{{XHTML}}}svg", f"{{{XHTML}}}template"), None) is None:
                return squeeze(title.text or "")
        return ""

    @cached_property
    def language(self) -> str:
        """A tag such as `ko` or `en-GB`: what the page declares, or else what its text shows; or empty."""
        return page_language(self.tree, self.body)

    def retidied(self, tidier: str) -> "Page":
        """The same input under another tidier."""
        return self if tidier == self.tidier else replace(self, tidier=_usable(tidier))

    def faults(self) -> list[tuple[int, int, str]]:
        """(line, column, message) for each fault that HTML Tidy finds in the markup."""
        from xqmid.page.html_tidy import find_faults

        return find_faults(self.data, self._read(self.data), self.name)

    def parsed(self) -> turbohtml.Element:
        """For this package's use: a new tree of the parser's, with its base and hidden elements marked.

        It is not kept, since it is several times the page's size and quick to make again.
        """
        if self.data.startswith(_TIDIED):
            return self._read_back()
        strict = _read_as_xml(self.data, self.encoding) if self.is_xml else None
        document = self._read(self.data) if strict is None else strict
        encoding = document.encoding
        if strict is None and self.tidier == "tidy":
            from xqmid.page.html_tidy import repair_markup

            document = self._read(repair_markup(self.data, document, self.name))
        root = cast(turbohtml.Element, document.root)
        if b"\f" in self.data or b"\v" in self.data:
            xhtml_writer.space_out_breaks(root)
        # The parser finds `<base>` only in a tree of HTML.
        based = document if strict is None else self._read("".join(each.html for each in root.select("base")))
        root.attrs["xml:base"] = _without_credentials(based.base_url(self.url or ""))
        root.attrs.pop(FETCHED, None)
        if self.fetched:
            root.attrs[FETCHED] = datetime.fromtimestamp(int(self.fetched)).astimezone().isoformat()
        attach_shadow_roots(root)
        encode_queries(root, encoding)
        if _RENDERED not in root.attrs:
            mark_hidden(root)
        open_panels(root)
        return root

    def _read(self, html: bytes | str) -> turbohtml.Document:
        return turbohtml.parse(
            html,
            encoding=self.encoding,
            detect_encoding=True,
            positions=False,
            allow_declarative_shadow_roots=False,
        )

    def _read_back(self) -> turbohtml.Element:
        """Our own XHTML is read as XML: to an HTML parser, `<script/>` would swallow the rest of it."""
        try:
            root = cast(turbohtml.Element, turbohtml.parse_xml(self.data.decode()).root)
        except (turbohtml.HTMLParseError, ValueError) as error:
            raise PageError(f"{self.name} is tidied XHTML but damaged ({error}); tidy it again") from error
        root.attrs["xml:base"] = root.attr("xml:base") or self.url or ""
        return root

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the input goes to another process."""
        return Page, tuple(getattr(self, each.name) for each in fields(self))


def parse(
    data: bytes,
    *,
    url: str | None = None,
    encoding: str | None = None,
    name: str = "",
    tidier: str = "html5",
    fetched: float | None = None,
    content_type: str = "",
) -> Page:
    """Reads `data` as a browser would, with `encoding` as its HTTP charset.

    `content_type` is a media type or a file name's suffix. JSON and CSV are told by it, or by their look.
    Raises `PageError` for what is empty or no web page, `LimitError` past the size limit, and `UsageError`
    for an unknown encoding or tidier. Pass a server's label through `known_encoding` first.
    """
    name = _without_credentials(name or url or "the page")
    encoding = require_encoding(encoding) if encoding else None
    content = containers.unpack(data, name)
    encoding = encoding or find_encoding(content.encoding) or ("utf-8" if is_resaved(content.data) else None)
    containers.check_text(content.data, name, utf16=encoding in ("utf-16le", "utf-16be"))
    if content.url and (not url or url.startswith("file:")):
        url = content.url
    data = data_as_xhtml(content.data, content_type, encoding, name) or content.data
    is_xml = content_type.lower().lstrip(".") in ("application/xhtml+xml", "xhtml", "xht")
    return Page(data, url and _without_credentials(url), name, _usable(tidier), encoding, fetched, is_xml)


def _read_as_xml(data: bytes, encoding: str | None) -> turbohtml.Document | None:
    """The document, unless it is not well-formed: then it is read as HTML, where a browser would give up."""

    def numbered(reference: re.Match[str]) -> str:
        return "".join(f"&#{ord(each)};" for each in html5.get(reference[1] or "", "")) or reference[0]

    declared = _XML_ENCODING.match(data)
    text, _ = webencodings.decode(
        data, encoding or find_encoding(declared[1].decode() if declared else None) or "utf-8"
    )
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, remove_pis=True)
    try:
        root = etree.fromstring(_REFERENCE.sub(numbered, text).encode(), parser)
        for element in root.iter("*"):
            element.tag = etree.QName(element).localname
        etree.cleanup_namespaces(root)
        return turbohtml.parse_xml(etree.tostring(root, encoding="unicode")) if root.tag == "html" else None
    except (etree.XMLSyntaxError, turbohtml.HTMLParseError, ValueError):
        return None


def _usable(tidier: str) -> str:
    if tidier not in TIDIERS:
        raise UsageError(f"there is no tidier {tidier!r}; use {' or '.join(TIDIERS)}")
    if tidier == "tidy":
        from xqmid.page.html_tidy import load_libtidy

        load_libtidy()
    return tidier


def _without_credentials(url: str) -> str:
    return _CREDENTIALS.sub(r"\1", url)
