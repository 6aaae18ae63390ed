"""How each candidate stands on its pages: whether it names the record, tells of it, or is furniture."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import filterfalse, islice
from math import log, log1p
from statistics import fmean, median

from xqmid.mine.detail.field_candidate import Candidate, Occurrence, PageEvidence, around, either
from xqmid.mine.detail.forms import form_of
from xqmid.mine.detail.furniture import imprint, is_aside, is_furniture, leads_elsewhere, sidelines, teasers
from xqmid.mine.detail.headlines import headings
from xqmid.mine.detail.page_text import PROSE_CHARACTERS, Layout, Leaf, fold, is_wordy, link_around, marks
from xqmid.page.outline import Node
from xqmid.pattern import Field
from xqmid.values.shapes import kind_of

# Log-odds that a candidate tells of the page's record. They were set by judgement, not fitted.
_BESIDE_HEADLINE = 1.5
_PER_DISTANCE = -0.7  # for each step of log(1 + leaves from the headline / 8)
_ABOVE_HEADLINE = 4  # a leaf above the headline is as far away as this many below it
_UNSHOWN = -1.5
_ELSEWHERE = -3.5
_IN_ASIDE = -1.0
_IN_LIST = -2.0
_COLUMN = -3.5
_ONE_OF_SEVERAL = -3.0
_CONSTANT = -2.5
_CONSTANT_UNDER_LABEL = -0.5
_IN_TITLE = 1.0
_PER_FILL = 2.5  # times the log of the share of pages that have it
_SPARE = -1.5
_PIECE = -0.8
_PER_POSITION = -0.1
#: A constant heading that scores less than this is the site's name, even if there is no other.
_LOGO = 0.2
#: A headline that scores less than this may well be some other text.
_PLAIN_HEADLINE = 1.3
#: A second headline scores at least this share of the first, page for page.
_RIVAL = 0.4
#: Below this, a field that nothing recognises is left out.
_WANTED = -0.8
#: On a lone page, a value without a label must stand as well as this.
_EVIDENT = 0.5
_VALUE_CLASS = re.compile(
    "(price|author|byline|date|description|summary|synopsis|blurb|subtitle|brand|company|location|address|genre)$",
    re.IGNORECASE,
)
_BIDDING = re.compile(
    r"(write an?|(see|view|read|show) (all|more|details)|add to|sign (in|up)|click|be the first"
    r"|follow @\w*|by$)\b",
    re.IGNORECASE,
)
#: What follows a name to say whose it is: "(Author)".
_ROLE = re.compile(r"[(（【\[][^\W\d_]{1,12}[)）】\]],?|[著저]|지음|기자")
_GRID_CELLS = 4
#: A link with more words than this is a title, not a name or a category.
_NAME_WORDS = 3


class Standing:
    """Weighs candidates against each other and against the titles of their pages."""

    def __init__(self, layouts: Sequence[Layout], candidates: Sequence[Candidate]) -> None:
        self._layouts, self._candidates = layouts, candidates
        self._titles = [fold(layout.page.title) for layout in layouts]
        self._recurring = Counter(
            text for layout in layouts for text in {leaf.text for leaf in layout.leaves}
        )
        #: For each page, the properties under which it states each value.
        self._stated: list[dict[str, list[str]]] = [defaultdict(list) for _ in layouts]
        for found in candidates:
            for stated, hits in zip(self._stated, found.hits, strict=True):
                for hit in hits if found.itemprop not in ("", "title", "name", "headline") else ():
                    stated[fold(hit.text)].append(found.itemprop)
        self._labels = {found.field.label for found in candidates if found.labelled}
        self._headings = headings(layouts, candidates)
        best = max(range(len(candidates)), key=self._headings.__getitem__)
        #: The score of the headline.
        self.top = self._headings[best]
        self._headline = candidates[best].hits if self.top else tuple(() for _ in layouts)
        #: The headline of the pages that lack that one, since they are laid out in another way.
        self._second = max(
            (
                number
                for number, found in enumerate(candidates)
                if not (found.loose or any(map(all, zip(found.hits, self._headline, strict=True))))
                and self._headings[number] / found.pages > _RIVAL * self.top / candidates[best].pages > 0
            ),
            key=self._headings.__getitem__,
            default=None,
        )
        if self._second is not None:
            pages = zip(self._headline, candidates[self._second].hits, strict=True)
            self._headline = tuple(ours or theirs for ours, theirs in pages)

    def fields(self) -> list[Field]:
        """The candidates as fields, less the site's, other records' and any that may read a neighbour.

        The headline is never missing.
        """
        fields = [
            self._field(found, heading)
            for found, heading in zip(self._candidates, self._headings, strict=True)
            if heading == self.top > 0 or not (found.loose or self._is_foreign(found))
        ]
        if self._second is None:
            return fields
        second = self._field(self._candidates[self._second], self.top)
        return [either(field, second) if field.evidence.headline else field for field in fields]

    def _is_foreign(self, found: Candidate) -> bool:
        if found.constant:
            return self._share(found, self._imprints) == 1
        if found.sole:
            return False
        if not found.field.repeated and self._share(found, self._teasers) > 0.5:
            return True
        return self._share(found, self._sidelines) == self._share(found, self._listed) == 1

    def _field(self, found: Candidate, heading: float) -> Field:
        wrappers = next(around(*each) for each in zip(self._layouts, found.hits, strict=True) if each[1])
        itemprop = found.itemprop or _itemprop(wrappers)
        is_logo = found.constant and heading < _LOGO
        headline = (
            (heading / self.top) ** (4 if self.top >= _PLAIN_HEADLINE else 2)
            if self.top and not is_logo
            else 0.0
        )
        prominence = self._prominence(found)
        links = (link_around(hits[0].node) for hits in found.hits if hits and hits[0].node)
        evidence = PageEvidence(
            values=found.values,
            itemprop=itemprop or self._echoed(found),
            classes=tuple(mark for node in wrappers for mark in marks(node)),
            tags=tuple(node.tag for node in wrappers),
            links=tuple(link.attrs["href"] for link in links if link),
            prominence=prominence,
            patchiness=self._patchiness(found),
            heading=headline,
            fact=found.sole or (bool(itemprop) and bool(wrappers) and not self._share(found, self._listed)),
            headline=headline == 1,
            beside="" if found.field.label or (found.spare and found.field.cut) else self._near(found),
            wanted=headline == 1 or self._is_wanted(found, prominence, bool(itemprop)),
            spans=tuple(tuple(hit.span for hit in hits if hit.node) for hits in found.hits),
            piece=found.piece,
        )
        return replace(found.field, evidence=evidence)

    def _is_wanted(self, found: Candidate, prominence: float, marked: bool) -> bool:
        if found.spare or self._elsewhere(found) > 0.5:
            return False
        texts = [text for values in found.values for text in values]
        if 2 * sum(self._is_caption(text, found.labelled) for text in texts) > len(texts):
            return False
        if found.labelled or (marked and not found.positions):
            varies = not found.constant and len(self._layouts) > 1
            return varies or ((found.sole or marked) and (prominence >= _WANTED or not found.constant))
        if found.constant:
            return False
        if found.pages < 2 and (len(self._layouts) > 1 or not self._is_evident(found, prominence)):
            return False
        # With no label to say otherwise, links in a list and links with a long text lead to other records.
        nodes = [hits[0].node for hits in found.hits if hits]
        if nodes[0] and (nodes[0].tag in ("dt", "th", "label") or _is_in_grid(nodes[0])):
            return False
        rows = any(each and each.tag == "li" for node in nodes if node for each in (node, node.parent))
        if found.field.linked and (rows or median(len(text.split()) for text in texts) > _NAME_WORDS):
            return False
        listed = self._share(found, self._listed) and not (found.field.repeated and found.field.linked)
        return prominence >= _WANTED and not listed

    def _is_caption(self, text: str, labelled: bool) -> bool:
        """Whether the text is some label, or bids the reader do something."""
        return (
            text.endswith((":", "："))
            or (text in self._labels and not labelled)
            or bool(_BIDDING.match(text))
        )

    def _is_evident(self, found: Candidate, prominence: float) -> bool:
        """Whether a lone page shows that this is the record's, by its place and by what it is."""
        hits, headline = found.hits[0], self._headline[0]
        if not (headline and hits[0].node and hits[0].span > headline[0].span and prominence >= _EVIDENT):
            return False
        named = any(_VALUE_CLASS.search(mark) for mark in marks(hits[0].node))
        text = hits[0].text
        plain = named or kind_of(text) in ("money", "date") or len(text) >= PROSE_CHARACTERS
        if found.field.label:  # a word such as "By" counts, and not just any text that stands before
            return self._layouts[0].leaves[hits[0].span[0]].text.startswith(found.field.label)
        return plain and found.field.read == "text"

    def _elsewhere(self, found: Candidate) -> float:
        """The share of pages on which the candidate is about other records or the site."""
        if found.field.linked and leads_elsewhere(found.field.label):
            return 1.0
        own = (
            found.sole
            and 2 * found.pages > max(2, len(self._layouts))
            and not (found.constant or found.field.linked)
        )
        return 0.0 if own else self._share(found, self._furniture)

    def _prominence(self, found: Candidate) -> float:
        distances = [
            self._distance(page, hits[0]) for page, hits in enumerate(found.hits) if hits and hits[0].node
        ]
        odds = (
            _BESIDE_HEADLINE + _PER_DISTANCE * log1p(median(distances) / 8)
            if distances
            else _UNSHOWN * (1 + found.spare)
        )
        odds += min(_ELSEWHERE * self._elsewhere(found), _IN_ASIDE * self._share(found, self._asides))
        if self._has_peers(found):
            odds += _ONE_OF_SEVERAL * (2 if found.field.label else 1)
        elif not (found.field.label or found.field.repeated):
            odds += _IN_LIST * self._share(found, self._listed)
        if found.constant:
            menu = found.field.linked and any(len(hits) > 1 for hits in found.hits)
            above = self._precedes_headline(found)
            # Mastheads show today's date.
            sites = menu or (above and kind_of(next(filter(None, found.values))[0]) == "date")
            odds += (
                _CONSTANT_UNDER_LABEL if found.labelled and not (menu or above) else _CONSTANT * (1 + sites)
            )
        titled = (
            len(text := fold(values[0])) > 2 and text in title
            for values, title in zip(found.values, self._titles, strict=True)
            if values
        )
        odds += _IN_TITLE * fmean(titled)
        odds += self._patchiness(found)
        return (
            odds
            + (_PIECE if found.piece and not found.labelled else _SPARE) * found.spare
            + _COLUMN * found.column
            + _PER_POSITION * found.positions
        )

    def _has_peers(self, found: Candidate) -> bool:
        """Whether only its position tells it from other prices or dates of its class."""
        page, hit = next((page, hits[0]) for page, hits in enumerate(found.hits) if hits)
        layout, node = self._layouts[page], hit.node
        if found.sole or found.field.repeated or not (node and node.classes and form_of(layout.text(node))):
            return False
        alike = [
            each
            for each in self._classed[page][node.classes]
            if form_of(layout.text(each)) == form_of(layout.text(node))
        ]
        siblings = sum(each.parent is node.parent for each in alike)
        return siblings > 2 or (found.positions > 0 and len(alike) > siblings and not found.field.label)

    @cached_property
    def _classed(self) -> list[dict[tuple[str, ...], list[Node]]]:
        found: list[dict[tuple[str, ...], list[Node]]] = [defaultdict(list) for _ in self._layouts]
        for classed, layout in zip(found, self._layouts, strict=True):
            for node in layout.own:
                classed[node.classes].append(node)
        return found

    def _patchiness(self, found: Candidate) -> float:
        return _PER_FILL * log(found.pages / len(self._layouts)) * (0.7 if found.labelled else 1)

    def _precedes_headline(self, found: Candidate) -> bool:
        pages = zip(found.hits, self._headline, strict=True)
        return any(
            ours[0].node and ours[0].span < theirs[0].span for ours, theirs in pages if ours and theirs
        )

    def _distance(self, page: int, hit: Occurrence) -> int:
        if not self._headline[page]:
            return hit.span[0]
        gap = hit.span[0] - self._headline[page][0].span[0]
        return gap if gap >= 0 else -gap * _ABOVE_HEADLINE

    def _share(self, found: Candidate, nodes: set[Node]) -> float:
        return fmean(hits[0].node in nodes for hits in found.hits if hits)

    @cached_property
    def _cores(self) -> set[Node]:
        """The elements around each page's headline, which are the record's whatever they look like."""
        nodes = [hits[0].node for hits in self._headline if hits]
        return {each for node in nodes if node for each in (node, *node.ancestors())}

    @cached_property
    def _furniture(self) -> set[Node]:
        return self._imprints | self._sidelines | self._inside(is_furniture)

    @cached_property
    def _sidelines(self) -> set[Node]:
        headed = {node for layout in self._layouts for node in sidelines(layout, self._cores)}
        return self._inside(headed.__contains__)

    @cached_property
    def _teasers(self) -> set[Node]:
        labels = {found.field.label for found in self._candidates if not found.constant or found.labelled}
        items = {node for layout in self._layouts for node in teasers(layout, self._cores, labels)}
        return self._inside(items.__contains__)

    @cached_property
    def _imprints(self) -> set[Node]:
        return self._inside({node for layout in self._layouts for node in imprint(layout)}.__contains__)

    @cached_property
    def _asides(self) -> set[Node]:
        return self._inside(is_aside)

    def _inside(self, test: Callable[[Node], bool]) -> set[Node]:
        found: set[Node] = set()
        for layout in self._layouts:
            for node in layout.nodes[1:]:
                if node.parent in found or (node not in self._cores and test(node)):
                    found.add(node)
        return found

    @cached_property
    def _listed(self) -> set[Node]:
        return {node for layout in self._layouts for node in layout.lists if node not in self._cores}

    def _near(self, found: Candidate) -> str:
        before: Counter[str] = Counter()
        for layout, hits in zip(self._layouts, found.hits, strict=True):
            if hits and hits[0].node:
                start = hits[0].span[0]
                leaves = [leaf for leaf in layout.leaves[max(0, start - 3) : start] if is_wordy(leaf.text)]
                texts = [leaf.text for leaf in leaves[-1:] if not _ends_row(layout, leaf)]
                after = [leaf.text for leaf in layout.leaves[hits[0].span[1] : hits[0].span[1] + 1]]
                texts = [*filter(_ROLE.fullmatch, after)] or [*filterfalse(_ROLE.fullmatch, texts)]
                before.update(text for text in texts if 2 * self._recurring[text] > len(self._layouts))
        return next((text for text, count in before.most_common(1) if 2 * count > found.pages), "")

    def _echoed(self, found: Candidate) -> str:
        """The property under which most pages also state the candidate's value."""
        names = Counter(
            name
            for stated, values in zip(self._stated, found.values, strict=True)
            if values
            for name in dict.fromkeys(stated.get(fold(values[0]), ()))
        )
        return next((name for name, count in names.most_common(1) if 2 * count > found.pages), "")


def _is_in_grid(node: Node) -> bool:
    """Whether the element is a cell among many, whose meaning only the heads of its table give."""
    return node.tag == "td" and node.parent is not None and len(node.parent.elements) >= _GRID_CELLS


def _ends_row(layout: Layout, leaf: Leaf) -> bool:
    """Whether the text ends a table's row of several, and so tells nothing of the next row."""
    row = next((node for node in islice(leaf.parent.ancestors(), 2) if node.tag == "tr"), None)
    return row is not None and layout.size(row) > 1 and layout.spans[row][1] == leaf.span[1]


def _itemprop(wrappers: Sequence[Node]) -> str:
    """The element's property. The `name` of an inner item, such as a director, is that item's."""
    for node in wrappers:
        if name := re.split("[:/]", node.attrs.get("itemprop") or node.attrs.get("property", ""))[-1]:
            scope = next((each for each in node.ancestors() if "itemscope" in each.attrs), node)
            return scope.attrs.get("itemprop", name) if name == "name" else name
    return ""
