"""The steps of a field's selector, both as XPath and as functions of nodes.

The functions must select what the XPath does, with the helpers of `rule/library/runs.xq`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from xqmid.mine.mirror import runs
from xqmid.mine.selectors import SHOWN, Test
from xqmid.page import HIDDEN, Node, visible_text
from xqmid.values.shapes import has_content

Filter = Callable[[list[Node]], list[Node]]

_STRUCK_CLASS = re.compile(r"line-through|strike|(^|[^a-z])(old|was|compare)($|[^a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class Step:
    """One step, with its predicates."""

    xpath: str
    select: Callable[[Node], list[Node]] = field(compare=False, repr=False)
    #: How many predicates were added to it, and whether the last counts positions.
    refinements: int = 0
    counted: bool = False

    def where(self, test: Test) -> "Step":
        return self._filtered(f"[{test.xpath}]", lambda nodes: [node for node in nodes if test.holds(node)])

    def at(self, position: str, part: slice, *, among: int = 0, shown: bool = False) -> "Step":
        """The nodes at some positions; with `among`, only where there are just so many.

        `shown` is for elements with hidden siblings, which XPath would count.
        """
        guards = f"[{SHOWN}]" * shown + f"[last() = {among}]" * bool(among)
        step = self._filtered(
            f"{guards}[{position}]", lambda nodes: nodes[part] if among in (0, len(nodes)) else []
        )
        return replace(step, xpath=re.sub(r"^\.//", "descendant::", step.xpath), counted=True)

    def _filtered(self, predicate: str, keep: Filter) -> "Step":
        select = self.select
        return Step(self.xpath + predicate, lambda node: keep(select(node)), self.refinements + 1)


def children(tag: str, test: Test | None = None) -> Step:
    def select(parent: Node) -> list[Node]:
        return [node for node in parent.elements if tag in (node.tag, "*") and (not test or test.holds(node))]

    return Step(_name_test(tag, test), select)


def descendants(tag: str, test: Test | None = None) -> Step:
    def select(top: Node) -> list[Node]:
        return [node for node in below(top) if tag in (node.tag, "*") and (not test or test.holds(node))]

    return Step(f".//{_name_test(tag, test)}", select)


def _name_test(tag: str, test: Test | None) -> str:
    return ("*" if tag == "*" else f"h:{tag}") + (f"[{test.xpath}]" if test else "")


def below(top: Node) -> list[Node]:
    return list(top.walk())[1:]


def has_hidden_siblings(nodes: list[Node]) -> bool:
    """Whether positions in XPath would count elements that a reader does not see."""
    parents = {
        parent for node in nodes if node.tag != runs.RUN and (parent := node.element.getparent()) is not None
    }
    return any(HIDDEN in child.attrib for parent in parents for child in parent)


def _worded(parent: Node, pieces: list[runs.Run]) -> list[Node]:
    return [
        runs.holder(parent, run)
        for run in pieces
        if any(has_content(each if isinstance(each, str) else visible_text(each)) for each in run)
    ]


TEXTS = Step(
    "text()[local:has-words(.)]",
    lambda parent: _worded(parent, [[child] for child in parent.children if isinstance(child, str)]),
)
LINES = Step('local:divided(., "br")', lambda parent: runs.divided(parent, "br"))


def without(parts: Step) -> Step:
    """All of a node's content but some of its children."""

    def select(parent: Node) -> list[Node]:
        dropped = set(parts.select(parent))
        return _worded(parent, [[" " if child in dropped else child for child in parent.children]])

    return Step(f"local:without(., {parts.xpath})", select)


def run_before(stops: Step) -> Step:
    """What comes before the first of some children."""

    def select(parent: Node) -> list[Node]:
        ends = stops.select(parent)
        return _worded(
            parent, [parent.children[: parent.children.index(ends[0])] if ends else parent.children]
        )

    return Step(f"local:run-before(., {stops.xpath})", select)


def run_after(anchors: Step, *stop_tags: str) -> Step:
    """What follows each of some children, up to the next one with one of these tags."""

    def select(parent: Node) -> list[Node]:
        siblings, found = parent.children, []
        for anchor in anchors.select(parent):
            start = end = siblings.index(anchor) + 1
            while end < len(siblings) and not _is_stop(siblings[end], stop_tags):
                end += 1
            found.append(siblings[start:end])
        return _worded(parent, found)

    stops = " | ".join(_name_test(tag, None) for tag in stop_tags)
    return Step(f"local:run-after({anchors.xpath}, {stops})", select)


def _is_stop(sibling: Node | str, tags: tuple[str, ...]) -> bool:
    return not isinstance(sibling, str) and (sibling.tag in tags or "*" in tags)


def is_struck(node: Node) -> bool:
    """Whether the node's markup strikes it out or calls it a former price, as `local:unstruck` judges."""
    return (
        node.tag in ("del", "s", "strike")
        or "line-through" in node.attrs.get("style", "")
        or bool(node.classes and _STRUCK_CLASS.search(node.attrs["class"]))
    )


def unstruck(step: Step) -> Step:
    """The step's nodes less what is struck out, unless that is all there is."""

    def select(parent: Node) -> list[Node]:
        nodes = step.select(parent)
        if len(nodes) < 2 and not any(len(node.element) for node in nodes):
            return nodes
        kept = [
            node for node in nodes if not is_struck(node) and not (node.parent and is_struck(node.parent))
        ]
        kept = [
            runs.holder(each, _unstruck_texts(each)) if any(map(is_struck, below(each))) else each
            for each in kept
        ]
        return kept if any(map(visible_text, kept)) else nodes

    return Step(f"local:unstruck({step.xpath})", select, counted=True)


def _unstruck_texts(node: Node) -> runs.Run:
    parts = (
        [child] if isinstance(child, str) else [] if is_struck(child) else _unstruck_texts(child)
        for child in node.children
    )
    return [text for part in parts for text in part]


def join(steps: list[Step]) -> str:
    """The path of some steps."""
    return "/".join(step.xpath for step in steps).replace("/.//", "//") or "."


def follow(steps: list[Step], start: Node | None) -> list[Node]:
    """What the path selects from a node."""
    nodes = [start] if start else []
    for step in steps:
        nodes = [each for node in nodes for each in step.select(node)]
    return list(dict.fromkeys(nodes))
