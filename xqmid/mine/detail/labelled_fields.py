"""Fields that hang on a label: "Director:", a row's head, a column's head, a heading."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from xqmid.mine.detail.field_candidate import FieldCandidate, Occurrence
from xqmid.mine.detail.page_paths import Path, Paths
from xqmid.mine.detail.page_text import Leaf, PageText, find_block, has_control, link_around
from xqmid.mine.labels import LABEL_TAGS, LONGEST_LABEL, may_label
from xqmid.mine.mirror import labelled_values
from xqmid.page.outline import Node, has_text, squeeze, visible_text
from xqmid.pattern import Field
from xqmid.roles.vocabulary import match_names
from xqmid.values.shapes import has_content
from xqmid.xquery import literal

_LABEL_WORDS = 5
#: Where label and value share a text, only a short start is taken for a label.
_INLINE_LABEL_WORDS = 3
#: A value with more texts than this, some in blocks of their own, is a section of the page.
_VALUE_LEAVES = 12
#: A text that a page has more often than this belongs to a list.
_MOST_USES = 60
#: A table of alternating heads and values has no more rows than this.
_BAND_ROWS = 12
#: The share of the pages that must have a text which nothing marks, for it to be a label.
_STEADY = 0.8
#: A row with more children than this holds no label with its value.
_WIDEST_ROW = 60
_LONGEST_SCOPE = 100
_STRESS = frozenset(["b", "strong", "em", "h3", "h4", "h5", "h6"])
_LETTER = re.compile(r"[^\W\d_]")
_LONG_WORD = re.compile(r"\S\S+")
_TIME_OR_URL = re.compile(r"[^:]*(\d:\d|://)")
_LABEL_CLASS = re.compile(r"label|lbl|(^|[-_])(key|term|k)$", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;/／|·•、&]|\band\b")
#: Takes the separators off the ends of one value in a list.
_ITEM = "^[ :：|·•,;/、]*(.+?)[ |·•,;/、]*$"


@dataclass(frozen=True)
class _Use:
    """One place where a text may be a label."""

    page: int
    leaf: Leaf
    #: The leaf, then the elements around it that hold nothing else.
    wrappers: tuple[Node | Leaf, ...]

    @property
    def inline(self) -> bool:
        """Whether the value starts in the label's own text."""
        return bool(has_content(self.leaf.text[len(labelled_values.head(self.leaf.text)) :]))

    @property
    def style(self) -> tuple[tuple[str, Sequence[str]], ...]:
        """What the labels of one table or list have in common."""
        return tuple((each.tag, each.classes) for each in self.wrappers if isinstance(each, Node))


class Labels:
    """The labels of some pages."""

    def __init__(self, layouts: Sequence[PageText], paths: Paths) -> None:
        self._layouts, self._paths = layouts, paths
        self._uses: dict[tuple[str, str], list[_Use]] = defaultdict(list)
        for number, layout in enumerate(layouts):
            for leaf in layout.leaves:
                label = labelled_values.head(leaf.text)
                if len(label) <= LONGEST_LABEL and label.count(" ") < _LABEL_WORDS and _LETTER.search(label):
                    self._uses[_key(leaf)].append(_Use(number, leaf, _wrappers(layout, leaf)))
        self._styles = Counter(
            uses[0].style
            for uses in self._uses.values()
            if self._recurs(uses) and self._is_plain_label(uses[0])
        )

    def candidates(self) -> Iterator[FieldCandidate]:
        """For each label, the ways to read its value."""
        for uses in self._uses.values():
            if len(uses) > _MOST_USES * len(self._layouts):
                continue
            label = labelled_values.head(uses[0].leaf.text)
            unlisted = sum(use.leaf.parent not in self._layouts[use.page].lists for use in uses)
            scopes = {self._scope(use, uses): use for use in reversed(uses) if self._may_label(use, uses)}
            for scope, use in scopes.items():
                firsts = [next(iter(_within(scope, uses, page)), None) for page in range(len(self._layouts))]
                sole = unlisted <= 2 * len(self._layouts) and not _is_in_form(use)
                holders = self._paths.inside(scope, use.leaf.parent).select
                for found in self._read(f"local:label({holders}, {literal(label)})", firsts, use):
                    yield replace(
                        found, field=replace(found.field, label=label), sole=sole and found.labelled
                    )

    def _recurs(self, uses: Sequence[_Use]) -> bool:
        return len({use.page for use in uses}) >= min(2, len(self._layouts))

    def _may_label(self, use: _Use, uses: Sequence[_Use]) -> bool:
        layout, text = self._layouts[use.page], use.leaf.text
        around = layout.lists.get(use.leaf.parent)
        if around and len(uses) > 1:
            lists = (layout.lists.get(other.leaf.parent) for other in uses if other is not use)
            if around in lists:
                return False
        if self._heads_records(use):
            return len(self._layouts) > 1 and self._is_constant(use.leaf)
        if use.inline:
            short = len(
                _LONG_WORD.findall(labelled_values.head(text))
            ) <= _INLINE_LABEL_WORDS and not _TIME_OR_URL.match(text)
            free = use.leaf.parent.tag != "h1" and not link_around(use.leaf.parent)
            return short and free and self._recurs(uses)
        if self._is_plain_label(use):
            return self._recurs(uses) or (bool(use.style) and use.style in self._styles)
        if len(self._layouts) == 1 and not (may_label(text) and 1 in match_names(text).values()):
            return False
        pages = len({other.page for other in uses})
        # A value that half of the pages happen to share is no label of the next one.
        marked = any(classes or tag in _STRESS for tag, classes in use.style)
        steady = self._recurs(uses) and pages >= (0.5 if marked else _STEADY) * len(self._layouts)
        set_off = use.leaf.parent.tag not in ("h1", "button", "nav") and not _is_one_of_many(use.wrappers[-1])
        sentence = text.endswith(("(", ".", "!", "?")) or (len(use.wrappers) == 1 and text.count(" ") > 1)
        return steady and set_off and not sentence and not link_around(use.leaf.parent)

    def _is_plain_label(self, use: _Use) -> bool:
        """Whether a colon or the markup says that the text is a label."""
        following = self._layouts[use.page].leaves[use.leaf.number + 1 : use.leaf.number + 2]
        if labelled_values.head(use.leaf.text) != use.leaf.text or any(
            each.text[0] in ":：" for each in following
        ):
            return True
        return any(
            each.tag in LABEL_TAGS or any(map(_LABEL_CLASS.search, each.classes)) or _heads_row(each)
            for each in use.wrappers
            if isinstance(each, Node)
        )

    def _scope(self, use: _Use, uses: Sequence[_Use]) -> Path:
        """The widest part of the page that has the label only once, or else the narrowest with a name."""
        scope = self._paths.body
        for node in reversed(list(use.leaf.parent.ancestors())):
            path = self._paths.to(node)
            if (
                not path.positions
                and len(path.select) < _LONGEST_SCOPE
                and 2 * path.pages > len(self._layouts)
            ):
                scope = path
                if all(len(_within(scope, uses, page)) <= 1 for page in range(len(self._layouts))):
                    break
        return scope

    def _read(self, label: str, uses: Sequence[_Use | None], sample: _Use) -> Iterator[FieldCandidate]:
        present = [use for use in uses if use]
        if not present:
            return
        if self._heads_records(sample):
            pages = zip(self._layouts, uses, strict=True)
            hits = tuple(labelled_values.column(layout, _cell(use) if use else None) for layout, use in pages)
            yield FieldCandidate(
                Field(f"local:column({label})", repeated=True), hits, spare=True, column=True
            )
            return
        if _ends_credit(sample):
            rows = [
                cell.parent if use and _ends_credit(use) and (cell := _cell(use)) else None for use in uses
            ]
            hits = tuple(
                labelled_values.line(layout, [row.elements[0]]) if row else ()
                for layout, row in zip(self._layouts, rows, strict=True)
            )
            yield FieldCandidate(
                Field(f"{label}/ancestor::h:td[1]/preceding-sibling::*[last()][.//h:a]"),
                hits,
                spare=True,
                labelled=True,
            )
        if column := all(self._heads_column(use) for use in present):
            select = f"local:below({label})"
            found = [labelled_values.below(cell) if use and (cell := _cell(use)) else [] for use in uses]
        else:
            level = min(len(use.wrappers) for use in present) - 1
            select = f"local:introduced({label}{'/..' * level})"
            found = [
                labelled_values.introduced(layout, use.wrappers[level]) if use else []
                for layout, use in zip(self._layouts, uses, strict=True)
            ]
        pairs = list(zip(self._layouts, found, strict=True))
        if any(found) and not any(_is_section(layout, run) for layout, run in pairs):
            plain = column or self._is_plain_label(sample)
            yield from (replace(each, labelled=plain) for each in _readings(select, pairs))

    def _heads_records(self, use: _Use) -> bool:
        return _heads_list(use) and not self._heads_column(use)

    def _heads_column(self, use: _Use) -> bool:
        cell = _cell(use)
        if not (
            cell and cell.parent and len(cell.parent.children) <= _WIDEST_ROW and cell.parent.elements[1:]
        ):
            return False
        rows, layout = labelled_values.first_rows(cell), self._layouts[use.page]
        if len(rows) != 2 or rows[0] is not cell.parent:
            return self._heads_band(layout, cell.parent)
        if all(each.tag == "th" for each in cell.parent.elements):
            return True
        heads, under = ([self._is_constant(leaf) for leaf in layout.within(row)] for row in rows)
        return len(heads) > 1 and all(heads) and not any(under[:1]) and ":" not in layout.text(cell.parent)

    def _heads_band(self, layout: PageText, row: Node) -> bool:
        """Whether the row is one of heads, in a table where such rows alternate with rows of values."""
        rows = row.parent.elements if row.parent else []
        if (
            len(self._layouts) == 1
            or len(rows) % 2
            or not 2 < len(rows) <= _BAND_ROWS
            or row not in rows[::2]
        ):
            return False
        constant = [all(map(self._is_constant, layout.within(each))) for each in rows]
        return all(constant[::2]) and not any(constant[1::2]) and ":" not in layout.text(row)

    def _is_constant(self, leaf: Leaf) -> bool:
        uses = self._uses.get(_key(leaf), ())
        return len({use.page for use in uses}) == len(self._layouts)


def _key(leaf: Leaf) -> tuple[str, str]:
    return labelled_values.head(leaf.text).removesuffix("s"), leaf.parent.tag


def _wrappers(layout: PageText, leaf: Leaf) -> tuple[Node | Leaf, ...]:
    found: list[Node | Leaf] = [leaf]
    if has_content(leaf.text[len(labelled_values.head(leaf.text)) :]):
        return (leaf,)
    for node in (leaf.parent, *leaf.parent.ancestors()):
        if node.parent is None or layout.size(node) > 2:
            break
        if any(other.text.strip(" :：") for other in layout.within(node) if other is not leaf):
            break
        # An empty place for the value shows that the label ends here.
        if node.tag in ("tr", "dl") and len(node.elements) > 1:
            break
        found.append(node)
    return tuple(found)


def _is_one_of_many(label: Node | Leaf) -> bool:
    """Whether the text is an item of a list, so that the next item is not its value."""
    return isinstance(label, Node) and label.tag in ("li", "dd")


def _is_in_form(use: _Use) -> bool:
    """Whether the label is that of a control, or a link that acts as one."""
    label, holder = use.wrappers[-1], use.leaf.parent
    if (holder.tag == "label" and "for" in holder.attrs) or (link_around(holder) and not _cell(use)):
        return True
    beside = label.element.getnext() if isinstance(label, Node) else next(iter(holder.element), None)
    return beside is not None and has_control(beside.iter())


def _cell(use: _Use) -> Node | None:
    return next((each for each in use.wrappers if isinstance(each, Node) and each.tag in ("td", "th")), None)


def _heads_list(use: _Use) -> bool:
    """Whether the text is in the head row of a table of records."""
    cell = _cell(use)
    if cell and cell.parent and len(cell.parent.children) > _WIDEST_ROW:
        return True
    if not (cell and cell.parent and len(_filled(cell.parent)) > 2) or use.leaf.text.endswith((":", "：")):
        return False
    rows = labelled_values.first_rows(cell)
    if any(visible_text(each) in (":", "：") for each in cell.parent.elements):
        return False
    return len(rows) > 2 and rows[0] is cell.parent and len({each.tag for each in cell.parent.elements}) == 1


def _ends_credit(use: _Use) -> bool:
    """Whether the text ends a row that starts with a link, as the role does in a table of credits."""
    cell = _cell(use)
    cells = cell.parent.elements if cell and cell.parent and cell.tag == "td" else []
    return len(cells) in (2, 3) and cells[-1] is cell and any(node.tag == "a" for node in cells[0].walk())


def _heads_row(node: Node) -> bool:
    """Whether the node is the first of two cells in a table's row, or in one of several rows built alike."""
    row = node.parent
    if not (row and row.parent) or any(each.tag == "a" for each in node.walk()):
        return False
    if len(row.children) > _WIDEST_ROW:
        return False
    cells = row.elements if len(row.elements) == 2 or node.tag != "td" else _filled(row)
    if len(cells) != 2 or cells[0] is not node:
        return False
    alike = (
        [(cell.tag, cell.classes) for cell in each.elements] == [(cell.tag, cell.classes) for cell in cells]
        for each in row.parent.elements[:6]
    )
    is_pair = row.tag in ("div", "li") and not link_around(row) and not node.tag.startswith("h")
    return node.tag == "td" or (is_pair and len(visible_text(cells[1])) < 80 and sum(alike) > 2)


def _filled(row: Node) -> list[Node]:
    """The cells that do not just make room."""
    return [cell for cell in row.elements if cell.tag == "th" or has_text(cell)]


def _within(scope: Path, uses: Sequence[_Use], page: int) -> list[_Use]:
    return [
        use
        for node in scope.found[page]
        for use in uses
        if use.page == page and node in use.leaf.parent.ancestors()
    ]


def _is_section(layout: PageText, run: labelled_values.Run) -> bool:
    """Whether the run holds further labels or many blocks, and so is no one value."""
    if not any(each in layout.stacked for each in run):
        return False
    leaves = labelled_values.leaves(layout, run)
    if any(leaf.text.endswith((":", "：")) or leaf.parent.tag in ("th", "dt") for leaf in leaves):
        return True
    tables = any(node.tag == "tr" for each in run if isinstance(each, Node) for node in each.walk())
    varied = len({leaf.parent.tag for leaf in labelled_values.items(layout, run)}) > 1
    return (tables and len(leaves) > 1) or (len(leaves) > _VALUE_LEAVES and varied)


def _readings(select: str, found: Sequence[tuple[PageText, labelled_values.Run]]) -> Iterator[FieldCandidate]:
    """The value as one text, as a list, and as its first text. All but the likeliest are spare."""
    whole = FieldCandidate(
        Field(f"local:line({select})"), tuple(labelled_values.line(*each) for each in found)
    )
    items = [labelled_values.items(*each) for each in found]
    hits = tuple(
        tuple(Occurrence(re.sub(_ITEM, r"\1", squeeze(leaf.text)), leaf.parent, leaf.span) for leaf in leaves)
        for leaves in items
    )
    linked = any(link_around(leaf.parent) for leaves in items for leaf in leaves)
    several = any(len(leaves) > 1 for leaves in items)
    # In brackets it is no step of a path, which would sort the rest of the label's own text to the end.
    field = Field(f"(local:items({select}))", cut=_ITEM, linked=linked, repeated=True)
    listed = all(_is_list(layout, leaves) for (layout, _), leaves in zip(found, items, strict=True))
    all_links = linked and all(link_around(leaf.parent) for leaves in items for leaf in leaves)
    if listed and (several or all_links):
        yield FieldCandidate(field, hits)
        return
    first = FieldCandidate(replace(field, repeated=False), tuple(each[:1] for each in hits))
    if not several and any(_ends_in_link(*each) for each in found):
        yield first
        return
    if any(items):
        blocks = any(
            len({find_block(leaf) for leaf in leaves if find_block(leaf).tag != "p"}) > 1 for leaves in items
        )
        yield replace(whole, spare=blocks)
    if several and all(map(_are_lines, items)):
        yield FieldCandidate(field, hits, spare=True)
    if first.values != whole.values:
        yield replace(first, spare=True)


def _ends_in_link(layout: PageText, run: labelled_values.Run) -> bool:
    """Whether the run ends in a link that is no part of the value, such as "See more"."""
    kept = {leaf.number for leaf in labelled_values.items(layout, run)}
    return any(
        link_around(leaf.parent) and leaf.number not in kept
        for leaf in labelled_values.leaves(layout, run)[-2:]
    )


def _is_list(layout: PageText, leaves: Sequence[Leaf]) -> bool:
    """Whether the texts are values side by side, and not pieces of one value."""
    for one, other in pairwise(leaves):
        between = "".join(leaf.text for leaf in layout.leaves[one.number + 1 : other.number])
        parted = _SEPARATOR.search(one.text.rstrip()[-1:] + between + other.text.lstrip()[:1])
        links = link_around(one.parent), link_around(other.parent)
        blocks = find_block(one), find_block(other)
        apart = (all(links) and links[0] is not links[1]) or (
            blocks[0] is not blocks[1] and blocks[0].tag == blocks[1].tag != "p"
        )
        alike = (one.parent.tag, one.parent.classes) == (other.parent.tag, other.parent.classes)
        if not ((apart and alike) or (parted and (alike or any(links)) and _is_brief(one, other))):
            return False
    return True


def _are_lines(leaves: Sequence[Leaf]) -> bool:
    """Whether a `<br>` parts each text from the next."""
    return all(
        one.parent is other.parent
        and any(
            isinstance(each, Node) and each.tag == "br"
            for each in one.parent.children[one.place : other.place]
        )
        for one, other in pairwise(leaves)
    )


def _is_brief(*leaves: Leaf) -> bool:
    return all(len(leaf.text.split()) <= _LABEL_WORDS for leaf in leaves)
