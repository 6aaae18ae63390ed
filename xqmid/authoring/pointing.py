"""From values that the user points at to the pin that reads them in every record."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, product

from xqmid.declaration import Declared, Pin
from xqmid.errors import UsageError
from xqmid.learning.highlight.places import Located, locate
from xqmid.learning.pins import to_selector
from xqmid.meaning.names import is_name
from xqmid.mine.selectors import content_classes
from xqmid.page import Node, Page, visible_text
from xqmid.page.outline import squeeze
from xqmid.pattern import Field, Pattern
from xqmid.xquery import regex

#: A text that is longer than this is no label.
_LONGEST_LABEL = 40
_NUMBER = r"\d(?:[\d.,]*\d)?"
_TOKEN = re.compile(rf"{_NUMBER}|[^\W\d]+|\W")
_PLAIN = re.compile(r"[A-Za-z_][\w-]*")


@dataclass(frozen=True)
class Point:
    """A value on the page."""

    #: The number of the element that holds it.
    node: int
    #: The part of the element's text that is meant, if not all of it; and the element's text before that.
    text: str = ""
    before: str = ""


def find_pin(page: Page, pattern: Pattern, points: Sequence[Point], name: str = "") -> str:
    """The pin that gives each point in its record. Without a `name`, it gets one that no field has.

    Raises `UsageError` if there is none.
    """
    order, records = list(page.body.walk()), locate(page, pattern, [])
    if not (points and all(0 <= point.node < len(order) for point in points)):
        raise UsageError("point at a value on the page")
    nodes = [order[point.node] for point in points]
    homes = [_home(node, point, records) for node, point in zip(nodes, points, strict=True)]
    offers = [list(_selectors(node, records[home])) for node, home in zip(nodes, homes, strict=True)]
    # Where no selector gives all the points, two together may: a sale price and a plain one.
    unions = (f"{first}, {last}" for first, last in product(offers[0][:3], offers[-1][:3]) if first != last)
    selectors = list(dict.fromkeys(chain(*offers, (each for each in unions if "/" not in each))))
    fields = [Field(to_selector(each, each), read="image", repeated=True) for each in selectors]
    hits = locate(page, pattern, fields)
    fitting = [
        selector
        for at, selector in enumerate(selectors)
        if all(_is_only(hits[home], at, node) for node, home in zip(nodes, homes, strict=True))
    ]
    if not fitting:
        raise UsageError("no one path leads to all the values that you pointed at; make a field of each")
    cut = ""
    if any(point.text for point in points):
        located = locate(page, pattern, [Field(to_selector(fitting[0], fitting[0]))])
        texts = ["".join(place.text for place in each.values[0]) for each in located]
        cut = _find_cut(points, [texts[home] for home in homes], texts)
    return str(Pin(Declared(name or _free_name(nodes[0], pattern)), fitting[0], cut))


def _home(node: Node, point: Point, records: Sequence[Located]) -> int:
    """The place of the record that holds a point. Loose text in a run is known by its words alone."""
    around = {each.index for each in (node, *node.ancestors())}
    holding = (at for at, each in enumerate(records) if not around.isdisjoint(each.record.nodes))
    showing = (at for at, each in enumerate(records) if each.record.is_run and point.text in each.record.text)
    for at in chain(holding, showing):
        return at
    raise UsageError("that lies in none of the records; point at a value inside one")


def _is_only(located: Located, at: int, node: Node) -> bool:
    """Whether a selector's first hit in a record is the node, or is the run that stands in it."""
    return any(each.nodes == (node.index,) or each.is_run for each in located.values[at][:1])


def _selectors(node: Node, home: Located) -> Iterator[str]:
    """Selectors that may give the node within its record, the most lasting first."""
    line, tops = [node, *node.ancestors()], home.record.nodes
    top = next((at for at, each in enumerate(line) if each.index in tops), None)
    if top is None:
        # The record is the whole page, or the text stands loose in a run.
        line = line[:-1] if not tops and len(home.record.text) >= len(visible_text(node)) else []
    else:
        line = line[: top + home.record.is_run]
    if not line:
        yield "."
        return
    yield from _by_label(line)
    yield from _by_class(node)
    for above in line[1:4]:
        yield from (f"{each} {own}" for each in _by_class(above)[:1] for own in _by_class(node) or [node.tag])
    yield node.tag
    yield "./" + "/".join(_by_position(each, home) for each in reversed(line))


def _by_class(node: Node) -> list[str]:
    tokens = [token for token in content_classes(node) if _PLAIN.fullmatch(token.removesuffix("*"))]
    named = [
        f"[{key}={node.attrs[key]}]"
        for key in ("itemprop", "data-testid", "data-test", "data-qa")
        if _PLAIN.fullmatch(node.attrs.get(key, ""))
    ]
    return named + [f"[class*={each[:-1]}]" if each.endswith("*") else f".{each}" for each in tokens[:3]]


def _by_label(line: Sequence[Node]) -> Iterator[str]:
    """Selectors through the constant words before the node, or before an element around it."""
    for at, node in enumerate(line[:3]):
        siblings = node.parent.elements if node.parent else [node]
        for label in siblings[: siblings.index(node)][-1:]:
            text = visible_text(label)
            is_label = label.tag in ("dt", "th", "label") or text.endswith((":", "："))
            if is_label and 0 < len(text) <= _LONGEST_LABEL and '"' not in text:
                below = "".join(f"/{each.tag}" for each in reversed(line[:at]))
                yield f'.//{label.tag}[normalize-space()="{text}"]/following-sibling::{node.tag}[1]{below}'


def _by_position(node: Node, home: Located) -> str:
    siblings = node.element.itersiblings(str(node.element.tag), preceding=True)
    if home.record.is_run and node.index in home.record.nodes and node.parent:
        own = {each.element for each in node.parent.elements if each.index in home.record.nodes}
        return f"{node.tag}[{sum(each in own for each in siblings) + 1}]"
    return f"{node.tag}[{sum(1 for _ in siblings) + 1}]"


def _find_cut(points: Sequence[Point], own: Sequence[str], texts: Sequence[str]) -> str:
    """The expression that cuts each point from its `own` text, with as much context as most `texts` have."""
    values = [squeeze(point.text) or text for point, text in zip(points, own, strict=True)]
    offers = (each for point, text in zip(points, own, strict=True) for each in _cuts(point, text))
    fills = {
        cut: sum(bool(re.search(cut, text)) for text in texts)
        for cut in offers
        if [(found := re.search(cut, text)) and found[1].strip() for text in own] == values
    }
    if not fills:
        raise UsageError("nothing around the selected text tells it from the rest; select another stretch")
    return next(cut for cut, fill in fills.items() if 2 * fill > max(fills.values()))


def _cuts(point: Point, text: str) -> Iterator[str]:
    """Expressions for the point's part of a text, those with the most of its surroundings first."""
    value, skipped = squeeze(point.text) or text, len("".join(point.before.split()))
    starts = [found.start() for found in re.finditer(re.escape(value), text)]
    if not starts:
        return
    start = min(starts, key=lambda at: abs(len(text[:at].replace(" ", "")) - skipped))
    before, after = (
        [_NUMBER if token[0].isdigit() else regex(token) for token in _TOKEN.findall(side)]
        for side in (text[:start], text[start + len(value) :])
    )
    inner = _NUMBER if re.fullmatch(_NUMBER, value) else ".+?"
    for leading, trailing in sorted(product(range(4), repeat=2), key=sum, reverse=True):
        opening, closing = "".join(before[-leading:] if leading else ()), "".join(after[:trailing])
        if inner == _NUMBER:
            yield f"{opening}({inner}){closing}"
        else:
            yield f"{opening or '^'}({inner}){closing or '$'}"


def _free_name(node: Node, pattern: Pattern) -> str:
    classes = (re.split("__|--", each.strip("*_-"))[-1].lower() for each in content_classes(node))
    stem = next(filter(is_name, classes), "image" if node.tag == "img" else "value")
    taken = {each.name for _, each in pattern.walk()}
    return next(
        name for name in chain([stem], (f"{stem}-{number}" for number in count(2))) if name not in taken
    )
