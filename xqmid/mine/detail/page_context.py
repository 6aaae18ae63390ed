"""What the models measure a page by: its headline, its buy buttons, and what each part of it is for."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from math import copysign, log1p

from xqmid.mine.detail.page_text import PageText, fold, link_around, marks
from xqmid.mine.detail.structured_data import read_meta
from xqmid.page import Node, boilerplate
from xqmid.roles.vocabulary import match_names

#: How much each element looks like a page's main heading.
HEADINGS = {"h1": 1.0, "h2": 0.5, "h3": 0.3, "h4": 0.15, "big": 0.2, "font": 0.15, "b": 0.1, "strong": 0.1}

_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]|[^\W_]+")
_HOME = re.compile(r"((https?:)?//[^/]+)?/?(index\.\w+)?")
_BUY = re.compile(
    r"add.?(to)?.?(my.)?(cart|bag|basket|trolley)|buy.?(it.)?now|^buy$|warenkorb|kaufen|au panier|acheter"
    r"|al carrito|la cesta|comprar|carrinho|carrello|acquista|winkelwagen|winkelmand|koszyka|košík|kosárba"
    r"|košaric|korpu|krepšel|ostukorvi|grozam|количка|in cos|agregar|mua ngay|^beli|αγορά|сатып|カートへ"
    r"|varukorg|kurv|^köp|^kjøp|ostoskori|în coș|sepete|καλάθι|в корзину|кошик|купит"
    r"|장바구니|구매하기|カートに"
    r"|购物车|購物車|ตะกร้า|giỏ hàng|keranjang|السلة|سبد خرید|לסל",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(
    r"related|similar|compare|also|might|may like|more (from|by|like)|nearby|recommend|popular"
    r"|together|recently|most (read|viewed)|(best|top).?sell|ähnlich|auch|aussi|también|relacionad"
    r"|похож|также|관련|추천|相关|推荐|関連",
    re.IGNORECASE,
)
_LONGEST_HEADLINE = 250
_LONGEST_CAPTION = 40
#: So many listed links before the headline are the site's menu.
_MENU_LINKS = 5


def split_title(text: str) -> set[str]:
    """The words of a title, each Chinese or Japanese character for one."""
    return set(_WORD.findall(text.casefold()))


def log_scale(distance: float) -> float:
    """A distance on a logarithmic scale, with its sign."""
    return copysign(log1p(abs(distance)), distance)


class PageContext:
    """The points of reference of one page. `shared` holds the texts that all pages of its site have."""

    def __init__(self, layout: PageText, shared: frozenset[str] = frozenset()) -> None:
        self.layout, self.shared = layout, shared
        self.meta = read_meta(layout.page)
        titles = (layout.page.title, self.meta.get("og:title", ""))
        self._titles = [words for title in titles if (words := split_title(title))]
        #: The element that is likeliest to say what the page is about; the body if none does.
        self.headline = self._find_headline()
        #: The number of the headline's first leaf.
        self.start = layout.spans[self.headline][0]
        self._around_headline = {self.headline, *self.headline.ancestors()}
        self._zones = dict.fromkeys(self._around_headline, frozenset[str]())

    def compare_with_title(self, text: str) -> tuple[float, float]:
        """The share of the text's words that the page's title has, and the share of the title's in it."""
        words = split_title(text) if len(text) <= _LONGEST_HEADLINE else set()
        shares = ((len(words & each) / len(words), len(words & each) / len(each)) for each in self._titles)
        return max(shares, key=sum, default=(0.0, 0.0)) if words else (0.0, 0.0)

    def _find_headline(self) -> Node:
        layout, title = self.layout, fold(self.layout.page.title)
        words = set[str]().union(*self._titles)
        nodes = {node for node in layout.nodes if node.tag in ("h1", "h2") and layout.size(node)}
        nodes.update(
            leaf.parent
            for leaf in layout.leaves
            if 3 < len(leaf.text) <= _LONGEST_HEADLINE
            and (first := _WORD.search(leaf.text))
            and first[0].casefold() in words
        )

        def score(node: Node) -> tuple[float, int]:
            text, chain = layout.text(node), (node, *list(node.ancestors())[:2])
            own, covered = self.compare_with_title(text)
            named = any("title" in match_names(mark) for each in chain[:2] for mark in marks(each))
            total = own * (0.2 + covered**0.6) + max(HEADINGS.get(each.tag, 0) for each in chain)
            total += 0.2 * named + 0.2 * (own > 0 and title.startswith(fold(text)))
            link = link_around(layout.within(node)[0].parent)
            is_logo = text in self.shared or (link and _HOME.fullmatch(link.attrs["href"] or "#"))
            return total * (0.3 if is_logo else 0.75 if link else 1), -node.index

        return max(nodes, key=score, default=layout.body)

    def describe_zones(self, node: Node) -> dict[str, float]:
        """Whether the node lies in each kind of boilerplate. What holds the headline is none of them."""
        chain = []
        while node not in self._zones and node.parent:
            chain.append(node)
            node = node.parent
        kinds = self._zones.get(node, frozenset())
        for each in reversed(chain):
            kinds = self._zones[each] = kinds | boilerplate.find_kinds(each)
        return {f"class_{kind}": kind in kinds for kind in boilerplate.WORDS}

    def is_in_masthead(self, number: int) -> bool:
        """Whether the site's menu stands between the leaf of this number and the headline after it."""
        return number < self._menu_start

    @cached_property
    def _menu_start(self) -> int:
        before = self.layout.leaves[: self.start]
        links = [leaf.number for leaf in before if self.is_listed(leaf.parent) and link_around(leaf.parent)]
        return links[-_MENU_LINKS] if len(links) >= _MENU_LINKS else 0

    def is_listed(self, node: Node) -> bool:
        """Whether the node is in a list of linked things that does not hold the headline."""
        holder = self.layout.lists.get(node)
        if holder is None or node in self._around_headline:
            return False
        member = next(each for each in (node, *node.ancestors()) if each.parent is holder)
        return member not in self._around_headline

    def measure_kinship(self, node: Node, other: Node) -> float:
        """The logarithm of the number of texts in the smallest element that holds both nodes."""
        around = (each for each in (node, *node.ancestors()) if each.index <= other.index < each.end)
        return log1p(self.layout.size(next(around, self.layout.body)))

    @cached_property
    def buy_buttons(self) -> list[Node]:
        """The controls after the headline that put something into a basket."""
        found: list[Node] = []
        for node in self.layout.nodes[self.headline.index :]:
            if node.tag in ("button", "input", "a") and self.layout.size(node) < 5:
                text = node.attrs.get("value", "") if node.tag == "input" else self.layout.text(node)
                names = " ".join(marks(node)) if node.tag != "a" else ""
                if _BUY.search(text[:_LONGEST_CAPTION]) or _BUY.search(names):
                    found.append(node)
        return found

    @cached_property
    def _headings(self) -> Sequence[Node]:
        nodes = self.layout.nodes[self.headline.end :]
        return [
            node for node in nodes if node.tag in ("h2", "h3", "h4", "summary") and self.layout.size(node)
        ]

    def find_section(self, node: Node) -> tuple[int, str]:
        """How many headings stand between the headline and the node, and the text of the last."""
        count = bisect_left(self._headings, node.index, key=lambda each: each.end - 1)
        return count, self.layout.text(self._headings[count - 1])[: 2 * _LONGEST_CAPTION] if count else ""


def leads_elsewhere(heading: str) -> bool:
    """Whether a heading or a label introduces other records."""
    return bool(_ELSEWHERE.search(heading))


def build_contexts(layouts: Sequence[PageText]) -> list[PageContext]:
    """The context of each of a site's pages."""
    texts = [frozenset(leaf.text for leaf in layout.leaves) for layout in layouts]
    shared = frozenset.intersection(*texts) if len(set(texts)) > 1 else frozenset()
    return [PageContext(layout, shared) for layout in layouts]
