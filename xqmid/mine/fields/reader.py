"""What the nodes within some records hold, worked out once."""

from collections import Counter
from collections.abc import Iterable

from xqmid.mine.mirror import runs
from xqmid.mine.selectors import stable
from xqmid.page import Node, visible_text
from xqmid.page.outline import squeeze
from xqmid.values.shapes import has_content

EMPHASIS = frozenset(("b", "strong", "em", "i", "u", "font"))


class Reader:
    """Answers questions about the nodes of the records it was given, and about runs made of them."""

    def __init__(self, records: Iterable[Node]) -> None:
        self._records = dict.fromkeys(records)
        self._pieces: dict[Node, int] = {}
        self._leads: dict[Node, tuple[str, str]] = {}
        #: The nodes that are or hold an image or a link.
        self.media: set[Node] = set()
        kinds = []
        stressed = []
        for record in self._records:
            for node in reversed(list(record.walk())):
                self._count(node)
                if node is not record:
                    kinds.append((node.tag, node.classes))
                    if node.tag in EMPHASIS and node.children:
                        stressed.append(node)
        self._terms = self._search_terms(stressed)
        #: How many nodes below the records have each tag and stable class; "" stands for any class or none.
        self.census: Counter[tuple[str, str]] = Counter()
        for (tag, classes), count in Counter(kinds).items():
            for token in ("", *stable(classes)):
                self.census[tag, token] += count

    def pieces(self, node: Node) -> int:
        """How many separate bits of text the node holds."""
        count = self._pieces.get(node)
        return self._count(node) if count is None else count

    def is_within(self, node: Node) -> bool:
        """Whether the node lies below one of the records."""
        return node in self._pieces and node not in self._records

    def leads(self, node: Node) -> tuple[str, str]:
        """The texts that `local:previous` and `local:lead` give for a node."""
        if node not in self._leads and node.parent:
            last = other = tag = ""
            for child in node.parent.children:
                if isinstance(child, str):
                    text, own = squeeze(child), ""
                else:
                    self._leads[child] = last, other if child.tag == tag else last
                    text, own = visible_text(child), child.tag
                if has_content(text):
                    other, last, tag = other if own == tag else last, text, own
        return self._leads.get(node, ("", ""))

    def is_search_term(self, node: Node) -> bool:
        """Whether the node is of the kind that these records stress a search term with."""
        return runs.kind(node) in self._terms and not visible_text(node).endswith((":", "："))

    def _search_terms(self, stressed: list[Node]) -> set[tuple[str, str]]:
        """A label in mid-line has varying words before it too, but it is always in the one place."""
        amid: Counter[str] = Counter()
        opening = set()
        for node in stressed:
            text, previous = visible_text(node).casefold(), node.element.getprevious()
            if (
                node.parent
                and text[-1:].isalpha()
                and not (node.element.tail or "").lstrip().startswith((":", "："))
            ):
                before = ((node.parent.element.text if previous is None else previous.tail) or "").rstrip()
                amid[text] += before[-1:].isalpha()
                if previous is None and not before:
                    opening.add(text)
        terms = {text for text in opening if amid[text] > 1}
        kinds = Counter(runs.kind(node) for node in stressed if visible_text(node).casefold() in terms)
        return {kind for kind, count in kinds.items() if count > 1}

    def _count(self, node: Node) -> int:
        count = 0
        shows = node.tag in ("img", "a") or is_backdrop(node)
        for child in node.children:
            if isinstance(child, str):
                count += not child.isspace()
            else:
                count += self._pieces[child]
                shows = shows or child in self.media
        if shows:
            self.media.add(node)
        self._pieces[node] = count
        return count


def is_backdrop(node: Node) -> bool:
    """Whether the node shows an image as its background."""
    return "url(" in node.attrs.get("style", "") or "data-bg" in node.attrs
