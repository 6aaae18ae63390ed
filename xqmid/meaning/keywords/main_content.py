"""A page's text in one string, with where each part of it stands: main content, boilerplate or between."""

import re
import unicodedata
from dataclasses import dataclass, field

from xqmid.page.boilerplate import FRAME_TAGS, find_kinds, spell_names
from xqmid.page.outline import BLOCKS, Node

#: Stands between blocks. Like all punctuation, it ends a phrase.
BREAK = "¶"

#: What a word counts for in the main content, elsewhere, and in menus, comments and the like.
MAIN, ELSEWHERE, BOILERPLATE = 1.0, 0.2, 0.05

_BOILERPLATE_TAGS = frozenset(("nav", "aside", "button", "label", "dialog", "menu", "figcaption", "time"))
_BOILERPLATE_KINDS = frozenset("menu sidebar comments related share consent dialog pager ad".split())
#: Inside an article, a header or footer belongs to the article.
_FRAME_NAME = re.compile(r"(?:^| )(?:(?:site|page|global|main)[-_]*)?(?:header|footer|masthead)(?: |$)")
_BLOCK = re.compile(f"[^{BREAK}]+")
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")

#: The main content is the innermost element with this share of the text.
_MAIN_SHARE = 0.75
#: In finding it, a piece of text that is a link or shorter than this counts for a tenth.
_PROSE_LENGTH = 50
#: This many links in a row are a menu, whatever their markup says.
_LEAST_MENU = 3
_BETWEEN_LINKS = " \t\n\r\xa0|·•/>»[]-"


@dataclass
class TextRuns:
    """The text that a reader sees, as runs that each lie directly in one node."""

    text: str = ""
    #: Where each run starts, and its node.
    starts: list[int] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    #: The stretch of text in each link.
    links: list[tuple[int, int, Node]] = field(default_factory=list)
    #: The stretch of text in each `<h1>`.
    headlines: list[tuple[int, int]] = field(default_factory=list)
    #: The text of each block, and its stretch.
    blocks: list[tuple[str, int, int]] = field(default_factory=list)
    #: `MAIN`, `ELSEWHERE` or `BOILERPLATE` for each node, by its index.
    places: list[float] = field(default_factory=list)


def lay_out(body: Node) -> TextRuns:
    """Reads `body` in document order."""
    writer = _Writer()
    path = [(body, iter(body.children), writer.open(body))]
    while path:
        node, children, start = path[-1]
        for child in children:
            if isinstance(child, str):
                writer.write(child, node)
            else:
                path.append((child, iter(child.children), writer.open(child)))
                break
        else:
            path.pop()
            writer.close(node, start)
    layout = writer.layout
    layout.text = "".join(writer.pieces)
    layout.blocks = [(block[0].strip(), *block.span()) for block in _BLOCK.finditer(layout.text)]
    layout.places = _places(writer.nodes, writer.prose)
    menus = [link for row in writer.rows if len(row) >= _LEAST_MENU for link in row]
    heads = [node for node in writer.nodes if node.tag == "th"]
    for node in (node for each in menus + heads for node in each.walk()):
        layout.places[node.index] = min(layout.places[node.index], ELSEWHERE)
    return layout


class _Writer:
    def __init__(self) -> None:
        self.layout = TextRuns()
        self.pieces = [BREAK]
        self.nodes: list[Node] = []
        #: How much running text lies directly in each node.
        self.prose: list[float] = []
        #: Links with no other text between them.
        self.rows: list[list[Node]] = [[]]
        self._length = len(BREAK)
        self._open_links = 0

    def open(self, node: Node) -> int:
        self.nodes.append(node)
        self.prose.append(0.0)
        self._open_links += node.tag == "a"
        if node.tag in BLOCKS or (node.tag == "a" and self.rows[-1]):
            self._break()
        return self._length

    def close(self, node: Node, start: int) -> None:
        if node.tag == "a":
            self._open_links -= 1
            if self.layout.starts and self.layout.starts[-1] >= start:
                self.layout.links.append((start, self._length, node))
                self.rows[-1].append(node)
        elif node.tag in BLOCKS:
            if node.tag == "h1":
                self.layout.headlines.append((start, self._length))
            self._break()

    def write(self, text: str, node: Node) -> None:
        if not text.isascii():
            text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
        if size := len(text.strip()):
            # Two elements that meet as in HomeNews are set apart by a style sheet.
            if text[0].isupper() and self.pieces[-1][-1].islower():
                self._break()
            self.layout.starts.append(self._length)
            self.layout.nodes.append(node)
            self.prose[node.index] += size / 10 if self._open_links or size < _PROSE_LENGTH else size
            if self.rows[-1] and not self._open_links and text.strip(_BETWEEN_LINKS):
                self.rows.append([])
            self._add(text)
        elif text and self.pieces[-1] not in (BREAK, " "):
            self._add(" ")

    def _break(self) -> None:
        if self.pieces[-1] != BREAK:
            self._add(BREAK)

    def _add(self, piece: str) -> None:
        self.pieces.append(piece)
        self._length += len(piece)


def _places(nodes: list[Node], prose: list[float]) -> list[float]:
    # The first `<h1>` is often the site's logo, and the second the article's.
    headlines = [node for node in nodes if node.tag == "h1"][:2]
    held = _with_descendants(nodes, prose)
    around_headline = {each for headline in headlines for each in headline.ancestors()}
    places = [ELSEWHERE] * len(nodes)
    for node in nodes[1:]:
        assert node.parent is not None
        if places[node.parent.index] == BOILERPLATE or (
            _is_boilerplate(node) and node not in around_headline and not _is_the_page(node, held)
        ):
            places[node.index] = BOILERPLATE
            prose[node.index] = 0
    held = _with_descendants(nodes, prose)
    main = next(node for node in reversed(nodes) if held[node.index] >= _MAIN_SHARE * held[0])
    # One long paragraph is not the whole of an article.
    if main.parent is not None and main.tag == "p":
        main = main.parent
    for part in [main if held[0] else nodes[0], *headlines]:
        for node in part.walk():
            if places[node.index] != BOILERPLATE:
                places[node.index] = MAIN
    return places


def _with_descendants(nodes: list[Node], own: list[float]) -> list[float]:
    sums = own.copy()
    for node in reversed(nodes):
        if node.parent is not None:
            sums[node.parent.index] += sums[node.index]
    return sums


def _is_the_page(node: Node, held: list[float]) -> bool:
    """Whether a class such as `sidebar-left` is on the whole content. Comments can outgrow their article."""
    can_outgrow = node.tag in _BOILERPLATE_TAGS or "comments" in find_kinds(node)
    return held[node.index] > (0.98 if can_outgrow else 0.5) * held[0]


def _is_boilerplate(node: Node) -> bool:
    if node.tag in _BOILERPLATE_TAGS or node.attrs.get("role") in ("banner", "contentinfo", "search"):
        return True
    kinds = find_kinds(node)
    is_frame = "edge" in kinds and (node.tag in FRAME_TAGS or _FRAME_NAME.search(spell_names(node)))
    if is_frame and not any(each.tag in ("article", "main") for each in node.ancestors()):
        return True
    return not kinds.isdisjoint(_BOILERPLATE_KINDS)
