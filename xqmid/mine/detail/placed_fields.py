"""Fields that are known by their place in the template: an element, a text in one, or a row of siblings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from xqmid.mine.detail.field_candidate import FieldCandidate, Occurrence
from xqmid.mine.detail.page_context import PageContext
from xqmid.mine.detail.page_paths import Path, Paths, form_of, has_form, position
from xqmid.mine.detail.page_text import PROSE_CHARACTERS, Leaf, PageText, link_around
from xqmid.page.outline import Node
from xqmid.pattern import Field
from xqmid.values.shapes import has_content

#: Elements that stress some words of a value without making them a value of their own.
_STRESS = frozenset(["b", "strong", "i", "em", "u", "mark", "sup", "sub", "font", "abbr", "code", "wbr"])
#: Among more like siblings than this, a position means nothing.
_COUNTABLE = 8
#: Nor does a form, among more texts than this.
_MOST_LINES = 40
#: The share of an element's text that its paragraphs must hold for it to be one text.
_PARAGRAPH_SHARE = 0.6
#: Navigation with more texts than this is a menu, and not the way to the record.
_MENU_TEXTS = 20
#: Lists of links tell of the record only within so many texts of its headline.
_MEMBER_REACH = 150


class Places:
    """The places that hold text on some pages."""

    def __init__(self, contexts: Sequence[PageContext], paths: Paths) -> None:
        self._contexts, self._paths = contexts, paths
        self._layouts = [context.layout for context in contexts]
        self._seen: set[str] = set()

    def candidates(self) -> Iterator[FieldCandidate]:
        """Each place once, though its text may be in several: a line, and also the pieces of that line."""
        for context, layout in zip(self._contexts, self._layouts, strict=True):
            todo = [(layout.body, False)]
            while todo:
                node, spare = todo.pop()
                if _is_remote(context, node):
                    continue
                if node.tag == "img" and len(self._layouts) > 1:
                    yield from self._image(node)
                if node.parent and layout.size(node):
                    if layout.size(node) <= _item_size(node) and node.parent not in layout.lists:
                        yield from self._siblings(node, node.parent, spare)
                    whole = _is_whole(layout, node)
                    if whole or _may_be_whole(layout, node):
                        yield from self._element(node, spare or not whole)
                    spare = spare or whole
                    if layout.size(node) > 1 and len(layout.own[node]) <= _MOST_LINES:
                        for leaf in layout.own[node]:
                            if len(layout.own[node]) <= _COUNTABLE or form_of(leaf.text):
                                yield from self._own_text(layout, leaf, spare)
                todo += [(child, spare) for child in reversed(node.elements)]

    def _is_new(self, select: str) -> bool:
        known = select in self._seen
        self._seen.add(select)
        return not known

    def _element(self, node: Node, spare: bool) -> Iterator[FieldCandidate]:
        assert node.parent is not None
        path = self._paths.to(node)
        crowd = max(map(len, self._paths.with_siblings(node, node.parent).found))
        if (crowd <= _COUNTABLE or path.select[-1] != "]" or not path.positions) and self._is_new(
            path.select
        ):
            yield self._finding(path, spare)

    def _siblings(self, node: Node, parent: Node, spare: bool) -> Iterator[FieldCandidate]:
        path = self._paths.with_siblings(node, parent)
        if path.single or not self._is_new(path.select):
            return
        pages = list(zip(self._layouts, path.found, strict=True))
        if all(layout.size(each) <= _item_size(each) for layout, nodes in pages for each in nodes):
            found = self._finding(path, spare)
            counted = len({len(nodes) for nodes in path.found if nodes}) == 1
            prose = all(len(text) >= PROSE_CHARACTERS for values in found.values for text in values[:1])
            listed = found.field.linked or "@item" in path.select or node.tag == "li"
            columns = counted and not (listed or prose)
            yield replace(found, field=replace(found.field, repeated=True), spare=spare or columns)

    def _finding(self, path: Path, spare: bool) -> FieldCandidate:
        hits, linked = [], False
        for layout, nodes in zip(self._layouts, path.found, strict=True):
            filled = [node for node in nodes if layout.text(node)]
            hits.append(tuple(Occurrence(layout.text(node), node, layout.spans[node]) for node in filled))
            linked = linked or any(
                layout.size(node) == 1 and link_around(layout.within(node)[0].parent) for node in filled
            )
        field = Field(path.select, linked=linked)
        return FieldCandidate(field, tuple(hits), spare=spare, loose=path.loose, positions=path.positions)

    def _own_text(self, layout: PageText, leaf: Leaf, spare: bool) -> Iterator[FieldCandidate]:
        if not has_content(leaf.text):
            return
        path = self._paths.to(leaf.parent)
        texts = [
            each.own[nodes[0]] if nodes else [] for each, nodes in zip(self._layouts, path.found, strict=True)
        ]
        place = layout.own[leaf.parent].index(leaf)
        if leaf.place == 0:
            step, loose = "node()[1]/self::text()", False
            found = [[each for each in leaves[:1] if _opens(each)] for leaves in texts]
        else:
            counts = {len(leaves) for leaves in texts if leaves}
            loose = len(counts) > 1
            step = f"text()[local:text(.)]{position(place + 1, None if loose else counts.pop())}"
            found = [leaves[place : place + 1] for leaves in texts]
            if loose and (form := form_of(leaf.text)):
                alike = [[each for each in leaves if re.search(form, each.text)] for leaves in texts]
                if max(map(len, alike)) == 1:
                    step, loose, found = f"text()[{has_form(form)}]", False, alike
        if self._is_new(select := f"{path.select}/{step}"):
            hits = tuple(
                tuple(Occurrence(each.text, each.parent, each.span) for each in leaves) for leaves in found
            )
            yield FieldCandidate(
                Field(select), hits, spare=spare, loose=loose or path.loose, positions=path.positions
            )

    def _image(self, node: Node) -> Iterator[FieldCandidate]:
        path = self._paths.to(node)
        if not path.loose and self._is_new(path.select):
            hits = tuple(
                tuple(Occurrence(_source(each), each, layout.spans[each]) for each in nodes if _source(each))
                for layout, nodes in zip(self._layouts, path.found, strict=True)
            )
            yield FieldCandidate(Field(path.select, read="image"), hits, positions=path.positions)


def _is_remote(context: PageContext, node: Node) -> bool:
    """Whether the element is a long menu or a late item of a list of links, and so not worth judging."""
    layout = context.layout
    if node.index <= context.headline.index < node.end:
        return False
    if node.tag in ("nav", "footer"):
        return layout.size(node) > _MENU_TEXTS
    distance = layout.spans[node][0] - context.start
    return (
        node in layout.members
        and not -_MENU_TEXTS < distance < _MEMBER_REACH
        and layout.size(node) < _MENU_TEXTS
    )


def _item_size(node: Node) -> int:
    """How many texts one value of several may have."""
    return 3 if node.tag == "li" else 1


def _may_be_whole(layout: PageText, node: Node) -> bool:
    """Whether the element is a line, a figure set in blocks, or the smallest around some running text."""
    size = layout.size(node)
    if size < 2 or node not in layout.stacked:
        return size > 1
    if any(layout.size(child) == size for child in node.elements):
        return False
    if size <= 4 and len(layout.text(node)) < 20:
        return True
    return any(len(leaf.text) > PROSE_CHARACTERS / 2 for leaf in layout.within(node)[:12])


def _opens(leaf: Leaf) -> bool:
    return leaf.place == 0 and bool(leaf.parent.element.text)


def _source(image: Node) -> str:
    return image.attrs.get("data-src") or image.attrs.get("src", "")


def _is_whole(layout: PageText, node: Node) -> bool:
    """Whether a reader takes the element's text for one value."""
    if layout.size(node) == 1:
        return bool(layout.own[node])
    if node in layout.stacked:
        prose = sum(
            len(layout.text(child)) for child in node.elements if child.tag == "p" and not child.classes
        )
        if prose < PROSE_CHARACTERS or prose < _PARAGRAPH_SHARE * len(layout.text(node)):
            return False
        opening = list(takewhile(lambda child: child.tag != "p", filter(layout.size, node.elements)))
        return len(opening) < 2 and not any(each.tag == "h1" for each in node.walk())
    if not any(has_content(leaf.text) for leaf in layout.own[node]):
        return not has_content(layout.within(node)[0].text) and layout.size(node) <= 3
    stressed = all(
        child.tag in _STRESS and not child.classes for child in node.elements if layout.size(child)
    )
    lines = any(child.tag == "br" for child in node.elements)
    return (stressed and not lines) or len(layout.text(node)) >= PROSE_CHARACTERS
