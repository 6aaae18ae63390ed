"""The links in a column's cells. Each is read, and none leaves a caption such as "Details" in a value."""

import re
from collections import defaultdict
from dataclasses import replace

from xqmid.mine.fields.markup import link_of
from xqmid.mine.labels import may_label
from xqmid.mine.regions.subtree_stats import link_shape
from xqmid.mine.tables.derived_cells import Column, mute, word_for
from xqmid.page import Node, visible_text
from xqmid.pattern import Evidence, Field
from xqmid.roles.vocabulary import CLUTTER, match_values
from xqmid.values.shapes import kind_of
from xqmid.xquery import literal

_LONGEST_CAPTION = 20
_FORMAT = re.compile(r"\W*(?:pdf|docx?|xlsx?|csv|zip|html?|txt|mp[34]|hwpx?)\W*", re.IGNORECASE)
#: The share of the cells that must be alike for that to be the template's doing.
_MOST = 0.8


def _find_links(cell: Node | None) -> list[Node]:
    if not (cell and len(cell.element)):
        return []
    return [node for node in cell.walk() if node.tag == "a" and "href" in node.attrs and link_of(node)]


def _address(link: Node) -> str:
    return link_of(link).partition("#")[0] or link_of(link)


def _is_caption_word(words: str) -> bool:
    return CLUTTER in match_values(words) or bool(_FORMAT.fullmatch(words))


def find_captions(column: Column) -> dict[str, list[Node]]:
    """The links and buttons whose words belong to the template, by those words."""
    controls: dict[str, list[Node]] = defaultdict(list)
    written = [cell for cell in dict.fromkeys(column.cells) if cell and visible_text(cell)]
    for cell in written:
        for node in cell.walk() if len(cell.element) else ():
            if node.tag in ("a", "button") and len(words := visible_text(node)) <= _LONGEST_CAPTION:
                controls[words].append(node)
    # Under a head, words that fill their cells are its value, even where all rows agree.
    is_shared = sum(len(visible_text(cell)) for cell in written) > len(written) + sum(
        len(words) * len(nodes) for words, nodes in controls.items() if 2 * len(nodes) >= len(written)
    )

    def is_caption(words: str, nodes: list[Node]) -> bool:
        addresses = [link for node in nodes if (link := link_of(node))]
        if (
            not may_label(words)
            or len(nodes) < max(2, len(written) / 2)
            or 2 * len(set(addresses)) < len(addresses)
        ):
            return False
        is_constant = len(nodes) >= max(3, len(written))
        is_control = not column.label or nodes[0].tag == "button" or (is_shared and bool(addresses))
        return _is_caption_word(words) or (is_constant and is_control)

    return {words: nodes for words, nodes in controls.items() if is_caption(words, nodes)}


def strip_captions(column: Column, captions: dict[str, list[Node]]) -> Column:
    """The column with those links and buttons emptied."""
    if not captions:
        return column
    nodes = {node for each in captions.values() for node in each}
    controls = f".//(h:a | h:button)[local:text(.) = ({', '.join(map(literal, captions))})]"
    cells = [cell and mute(cell, nodes) for cell in column.cells]
    return replace(column, select=f"({column.select}) ! local:muted(., {controls})", cells=cells)


def are_series(cells: list[Node | None]) -> bool:
    """Whether the cells' links are of one sort, as tags and papers are, and unlike an author and a date."""
    rows = [links for cell in cells if (links := [each for each in _find_links(cell) if visible_text(each)])]
    pairs = [row[:2] for row in rows if row[1:]]
    if len(pairs) < _MOST * len(rows) or len({tuple(map(visible_text, pair)) for pair in pairs}) == 1:
        return bool(rows)
    sorts = (
        {(link_shape(link_of(link)), link.classes[:1], kind_of(visible_text(link))) for link in pair}
        for pair in pairs
    )
    return 2 * sum(len(each) == 1 for each in sorts) > len(pairs)


def with_links(fields: list[Field], column: Column, captions: dict[str, list[Node]]) -> list[Field]:
    """The column's fields, with each link that they lack: as the only one's `@href`, or after them."""
    rows = list(map(_find_links, column.cells))
    if not any(rows):
        return fields
    leaves = [leaf for field in fields for leaf in field.parts or [field]]
    is_single = all(len(set(map(_address, row))) < 2 for row in rows) and len(captions) < 2
    if is_single and leaves and leaves == fields[:1] and not leaves[0].repeated:
        texts = leaves[0].evidence.values
        if all(text or not row for text, row in zip(texts, rows, strict=True)):
            return [replace(leaves[0], linked=True)]
    linked = [leaf for leaf in leaves if leaf.linked and len(leaf.evidence.values) == len(rows)]
    unread = []
    for at, row in enumerate(rows):
        shown = [text for leaf in linked for text in leaf.evidence.values[at]]
        read = {_address(link) for link in row if _shows(link, shown)}
        unread += [link for link in row if _address(link) not in read and not _is_copy(link)]
    return fields + _link_fields(column, rows, set(unread), captions, is_alone=not fields)


def _shows(link: Node, texts: list[str]) -> bool:
    words = visible_text(link)
    return bool(words) and any(text in words or words in text for text in texts)


def _is_copy(link: Node) -> bool:
    """Whether the link is a picture that leads where some words of its row do."""
    row = None if visible_text(link) else next((each for each in link.ancestors() if each.tag == "tr"), None)
    return any(visible_text(each) and link_of(each) == link_of(link) for each in _find_links(row))


def _link_fields(
    column: Column,
    rows: list[list[Node]],
    unread: set[Node],
    captions: dict[str, list[Node]],
    *,
    is_alone: bool,
) -> list[Field]:
    """A field for the links with each caption, and one for the others that are `unread`."""
    groups = [
        (f"local:text(.) = {literal(words)}", words, set(nodes))
        for words, nodes in captions.items()
        if unread.intersection(nodes)
    ]
    everyone = {link for row in rows for link in row}
    rest = unread.difference(*captions.values())
    if rest and not any(map(visible_text, rest)):
        names = {word_for(link) for link in rest}
        silent = {link for link in everyone if not visible_text(link)}
        groups.append(("not(local:text(.))", names.pop() if len(names) == 1 else "", silent))
    elif rest:
        groups = [("@href", "", everyone)]
    fields = []
    for test, words, links in groups:
        values = tuple(tuple(link_of(link) for link in row if link in links) for row in rows)
        is_only = is_alone and len(groups) == 1
        select = f"({column.select})//h:a[{test}]"
        evidence = Evidence(values, beside=words or column.label)
        label = column.label * is_only
        fields.append(
            Field(select, read="url", repeated=any(row[1:] for row in values), label=label, evidence=evidence)
        )
    return fields
