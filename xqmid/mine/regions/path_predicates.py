"""The tests from which a record path is built, each with how far it can be trusted on later pages."""

import re
from collections.abc import Iterator, Sequence

from xqmid.mine.regions.context import ROLES, roles_of_name
from xqmid.mine.regions.record_groups import is_advert_text
from xqmid.mine.selectors import (
    Test,
    has_attribute,
    has_below,
    has_class,
    is_generated,
    stable,
    starts_with,
)
from xqmid.page import XHTML, Node, visible_text
from xqmid.page.outline import has_text
from xqmid.roles.vocabulary import is_utility
from xqmid.values.shapes import COLONS, has_digit

_LONGEST_HEAD = 24
LABEL = re.compile(r"[^\d:：]{2,30}[:：]|[^\W\d]{2,30}")
_BEFORE_FIGURES = Test(
    r'matches(following-sibling::node()[1]/self::text(), "\d")',
    lambda node: bool(has_digit(node.element.tail or "")),
)
_HAS_TEXT = Test("local:text(.)", has_text)
_TELLING = 1 << ROLES.index("record") | 1 << ROLES.index("main")


def list_name_tests(node: Node) -> Iterator[Test]:
    name = node.attrs.get("id", "")
    if name and not is_generated(name) and not has_digit(name[-1]):
        yield has_attribute("id", name)
    for token in sort_telling(stable(node.classes)):
        if not has_digit(token):
            yield has_class(token)


def sort_telling(tokens: Sequence[str]) -> list[str]:
    """The tokens that say what their bearer is, those that speak of records or lists first."""
    tokens = [token for token in tokens if not is_utility(token)]
    return sorted(tokens, key=lambda token: not roles_of_name(token) & _TELLING)


def find_shared_tokens(nodes: list[Node]) -> list[str]:
    lists = list(dict.fromkeys(stable(node.classes) for node in nodes))
    return [token for token in lists[0] if all(token in other for other in lists)]


def propose_tests(
    members: list[Node], rivals: list[Node], *, single: bool, runs_on: bool
) -> Iterator[tuple[float, Test]]:
    """Tests to try, each with how far it can be trusted not to shut out a true record on a later page."""
    first = members[0]
    if single:
        yield from ((1.0, test) for test in list_name_tests(first))
    own = {token for node in members for token in stable(node.classes)}
    for token in dict.fromkeys(
        token for node in rivals for token in stable(node.classes) if token not in own
    ):
        yield 0.8 if is_utility(token) else 0.95, ~has_class(token)
    for token in find_shared_tokens(members):
        yield 0.9, has_class(token)
    yield 0.95, ~_has_children("th", 1)
    yield 0.92, _HAS_TEXT
    for tag in dict.fromkeys(child.tag for child in first.elements):
        least = min(sum(child.tag == tag for child in node.elements) for node in members)
        for count in range(1, min(least, 6) + 1):
            yield 0.85 - count / 100, _has_children(tag, count)
    for name in first.attrs:
        if name != "style":
            yield 0.7, has_attribute(name)
    for rival in rivals:
        yield from ((0.7, ~has_attribute(name)) for name in rival.attrs if name not in first.attrs)
        yield from ((0.7, ~test) for test in list_name_tests(rival))
    below = [node for node in list(first.walk())[1:40] if node.tag != "br"]
    yield from ((0.75, has_below(tag)) for tag in dict.fromkeys(node.tag for node in below))
    for tag, token in dict.fromkeys(
        (node.tag, token) for node in below for token in stable(node.classes)[:1]
    ):
        yield 0.65, has_below(tag, token)
    unlike = (node for rival in rivals[:4] for node in list(rival.walk())[1:8])
    for tag, tokens in dict.fromkeys((node.tag, stable(node.classes)[:1]) for node in unlike):
        yield 0.6, ~has_below(tag, *tokens)
    for name in ("style", "width", "align", "valign", "bgcolor", "colspan"):
        if name in first.attrs:
            yield 0.5, has_attribute(name, first.attrs[name])
    if runs_on:
        yield 0.9, _BEFORE_FIGURES
    if runs_on and (label := LABEL.match(visible_text(first))):
        yield 0.9 if label[0].endswith(COLONS) else 0.45, starts_with(label[0])
    # Text is data, but for that of column heads, which come first, and of a notice such as "Advertisement".
    for rival in rivals[:4]:
        text = visible_text(rival)
        is_first = rival.parent is first.parent and rival.index < first.index
        if text and not has_digit(text) and (is_first or is_advert_text(text)):
            yield 0.4, ~starts_with(text[:_LONGEST_HEAD])
    yield from ((0.3, has_class(token)) for token in first.classes if is_generated(token))


def _has_children(tag: str, count: int) -> Test:
    xpath = f"h:{tag}" if count == 1 else f"h:{tag}[{count}]"
    name = f"{{{XHTML}}}{tag}"
    return Test(xpath, lambda node: len(node.element.findall(name)) >= count)
