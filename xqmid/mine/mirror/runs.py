"""Runs of siblings that belong together though no element holds them: records, lines and loose text.

A run becomes a node of its own, as it becomes an element in `rule/library/runs.xq`.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from xqmid.page import Node, visible_text

Run = list[Node | str]

RUN = "run"
#: What may divide records, the strongest first: a rule, an empty line, a line break.
SEPARATORS = ("hr", "gap", "br")


def holder(parent: Node, run: Run) -> Node:
    """A node that stands for a run of `parent`'s children."""
    node = Node(RUN, parent, parent.element, parent.index)
    node.children = run
    return node


def members(node: Node) -> Run:
    """What a node stands for among its parent's children: itself, or a run's members less white space."""
    if node.tag != RUN:
        return [node]
    return [each for each in node.children if not (isinstance(each, str) and each.isspace())]


def kind(node: Node) -> tuple[str, str]:
    """A node's tag and first class."""
    return node.tag, node.classes[0] if node.classes else ""


def split_at(starts: Sequence[Node], ends: Callable[[Node], bool] | None = None) -> list[Run]:
    """A run for each start: up to the next, or to a sibling that `ends` it. By default `intruders` do."""
    if ends is None:
        foreign = intruders(starts)
        return split_at(starts, lambda node: kind(node) in foreign)
    opening = set(starts)
    found: dict[Node, Run] = {}
    for parent in dict.fromkeys(start.parent for start in starts if start.parent):
        run: Run = []
        for child in parent.children:
            if not isinstance(child, str):
                if child in opening:
                    run = found[child] = []
                elif ends(child):
                    run = []
            run.append(child)
    return [found[start] for start in starts]


def intruders(starts: Sequence[Node]) -> set[tuple[str, str]]:
    """The kinds of sibling that are no part of any record: rare ones that also head or trail the list."""
    opening = set(starts)
    inside: Counter[tuple[str, str]] = Counter()
    before: set[tuple[str, str]] = set()
    after: set[tuple[str, str]] = set()
    for parent in dict.fromkeys(start.parent for start in starts if start.parent):
        seen = before
        for child in parent.elements:
            if child in opening:
                if seen is not before:
                    inside.update(seen)
                seen = set()
            else:
                seen.add(kind(child))
        after |= seen
    # Over headings, a higher one is a section's as soon as two records share it.
    own = starts[0].tag if starts and starts[0].tag in _SUBHEADINGS else ""
    headings = {
        each
        for each in before
        if each[0] in _HEADING_TAGS
        and inside[each] < (len(starts) - 1 if "h1" <= each[0] < own else len(starts) / 2)
    }
    trailers = {each for each in after if not inside[each] and (each[1] or each[0] in _SECTION_TAGS)}
    # In a short list, what only the last record has may still be its own.
    return headings | (
        trailers if len(starts) > 3 else {each for each in trailers if each[0] in _SECTION_TAGS}
    )


_SECTION_TAGS = frozenset("h1 h2 h3 h4 h5 h6 hr nav footer header aside form center".split())
_SUBHEADINGS = ("h3", "h4", "h5", "h6")
_HEADING_TAGS = _SECTION_TAGS | {"b", "strong"}


def starting_at(starts: Sequence[Node], ends: Callable[[Node], bool] | None = None) -> list[Node]:
    """`split_at`, as nodes."""
    return [
        holder(start.parent or start, run) for start, run in zip(starts, split_at(starts, ends), strict=True)
    ]


def with_late_starts(firsts: list[Node], seconds: list[Node]) -> list[Node]:
    """The first elements of records, and the second ones that do not follow one."""
    opening, parents = set(firsts), {node.parent for node in firsts if node.parent}
    following = {after for parent in parents for node, after in pairwise(parent.elements) if node in opening}
    late = [node for node in seconds if node not in following]
    return sorted({*firsts, *late}, key=lambda node: node.index)


def unnested(records: Sequence[Node]) -> list[Node]:
    """For each record, a node with its attributes and all that it holds but further records."""
    taken = set(records)

    def copy(node: Node, twin: Node) -> Node:
        twin.attrs, twin.classes, twin.end = node.attrs, node.classes, node.end
        for child in node.children:
            if isinstance(child, str):
                twin.children.append(child)
            elif child not in taken:
                twin.children.append(copy(child, Node(child.tag, twin, child.element, child.index)))
        return twin

    return [copy(record, holder(record, [])) for record in records]


def split_by(parent: Node, separator: str) -> Iterator[Run]:
    """The children of `parent` between one of `SEPARATORS` and the next."""
    run: Run = []
    broken = False
    for child in parent.children:
        if isinstance(child, str):
            broken = broken and not child.strip(" \t\n\r\xa0")
        elif child.tag == separator or (separator == "gap" and child.tag == "br" and broken):
            yield run
            run = []
            continue
        else:
            broken = child.tag == "br"
        run.append(child)
    yield run


def divided(parent: Node, separator: str) -> list[Node]:
    """`split_by`, as nodes, less those with no text."""
    nodes = (holder(parent, run) for run in split_by(parent, separator))
    return [node for node in nodes if visible_text(node)]
