"""Ways to tell sibling elements apart, the most trustworthy first."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from xqmid.mine.fields.labels import caption_below, may_label, singular
from xqmid.mine.fields.reader import Reader
from xqmid.mine.selectors import (
    Test,
    content_classes,
    has_attribute,
    has_below,
    has_class,
    is_generated,
    stable,
    starts_with,
)
from xqmid.page import XHTML, Node, visible_text
from xqmid.page.outline import BLOCKS
from xqmid.values.shapes import COLONS, KINDS, has_digit, kind_of
from xqmid.xquery import literal, regex

#: Attributes whose value says what an element is: those to trust before its class, and after.
NAMING_ATTRIBUTES = (
    ("itemprop", "data-label", "data-th"),
    ("data-testid", "data-test", "data-field", "property", "rel"),
)
_LOOKS = ("style", "color", "size", "align", "width", "target")
_HINTS = (
    (".", "title"),
    (".", "aria-label"),
    ("h:img", "alt"),
    ("h:svg", "aria-label"),
    ("h:svg/h:use", "href"),
    ("h:svg/h:use", "xlink_href"),
    ("h:svg", "class"),
)
_PLAIN_WORDS = re.compile(r"#?[^\W\d](?:[^\W\d]|[ .-]){0,39}")
_OWN_LABEL = re.compile(r"[^\d:：]{1,30}[:：]|[^\W\d][^\d:：]{0,20}(?=\d[\d.,]*$)")
_UNIT = re.compile(r"\d[\d.,]*[kKmM]? ?([^\W\d]{1,3})[^\d]{0,14}")
_LINK_KIND = re.compile(r"(?:[a-z]+://[^/]+|\.*)(/?[A-Za-z_.-]{2,24}[/?]|mailto:)")
_LINK_END = re.compile(r"/[a-z]{3,20}$")


@dataclass(frozen=True)
class Clue:
    """Gives a node's keys, and for a key the test that picks its bearers out."""

    keys: Callable[[Node], tuple[str, ...]]
    test: Callable[[str], Test]
    #: Whether the page's author meant it to say what the node is.
    meant: bool = False
    #: Whether a key is a label, which holds wherever it stands.
    label: bool = False


def clues(tag: str, reader: Reader, *, real: bool, steady: bool) -> Iterator[Clue]:
    """The clues for `real` elements, or for lines.

    Where their number is `steady`, position beats the weak ones.
    """
    cells = tag in ("td", "th")
    if real:
        yield from (_attribute(name, meant=True) for name in NAMING_ATTRIBUTES[0])
        yield Clue(content_classes, has_class, meant=True)
        yield from (_attribute(name, meant=True) for name in NAMING_ATTRIBUTES[1])
    yield Clue(lambda node: _caption(node, reader), lambda key: _equal("text", key, visible_text), True, True)
    if real:
        heads = tag == "dd" or (tag == "td" and not steady)
        lead = _after("lead", lambda node: reader.leads(node)[1], any_words=tag not in BLOCKS or heads)
        # One label may lead a series of links, in the plural, and does not set the first of them apart.
        yield _in_any_number(lead, reader) if tag == "a" else lead
        if tag != "a":
            yield _after("previous", lambda node: reader.leads(node)[0], any_words=heads)
    if cells and steady:
        return
    yield Clue(lambda node: own_label(node, reader), starts_with, meant=True, label=True)
    if real and not steady:
        yield Clue(lambda node: _some(singular(caption_below(node))), _ends_with, label=True)
        yield Clue(lambda node: _some(hint(node)[0]), _hinted)
    yield Clue(lambda node: _unit(node, reader), _counts, label=True)
    yield Clue(_inner_classes, lambda key: has_below(*key.split(" ")))
    yield Clue(lambda node: stable(node.classes), has_class)
    if not steady:
        yield Clue(lambda node: tuple(filter(is_generated, node.classes)), has_class, meant=True)
        yield Clue(lambda node: _kind(node, reader), is_kind)
    yield Clue(link_kind, _links_to)
    yield Clue(_link_end, _links_to, meant=True)
    if not steady:
        yield Clue(
            lambda node: tuple({each.tag: None for each in node.elements if each.tag != "br"}), has_below
        )
    yield from (_attribute(name, meant=False) for name in _LOOKS)


def is_kind(kind: str) -> Test:
    """The test for a text of one of `shapes.KINDS`."""
    return Test(f"local:is-{kind}(.)", _matches(KINDS[kind]).holds)


def own_label(node: Node, reader: Reader) -> tuple[str, ...]:
    """The label that the node's text starts with, if it may have one."""
    if not 0 < reader.pieces(node) < 20:
        return ()
    text = visible_text(node)
    if found := _OWN_LABEL.match(text):
        return (found[0].strip(),)
    first = next(filter(reader.pieces, node.elements), None)
    label = visible_text(first) if first and first.tag != "a" else ""
    return (label,) if may_label(label) and label != text and text.startswith(label) else ()


def hint(node: Node) -> tuple[str, str]:
    """What tells of a count in place of a label, a tooltip or an icon: a test for it, and its words."""
    if not has_digit(visible_text(node)[:3]):
        return "", ""
    for step, attribute in _HINTS:
        holder = node.element.find(step.replace("h:", f"{{{XHTML}}}"))
        if holder is not None and _PLAIN_WORDS.fullmatch(words := holder.get(attribute, "")):
            return f"{step}/@{attribute} = {literal(words)}", words
    return "", ""


def _hinted(test: str) -> Test:
    return Test(test, lambda node: bool(node.element.xpath(test, namespaces={"h": XHTML})))


def _some(key: str) -> tuple[str, ...]:
    return (key,) if key else ()


def _attribute(name: str, *, meant: bool) -> Clue:
    def keys(node: Node) -> tuple[str, ...]:
        return (
            (node.attrs[name],) if name in node.attrs and not (meant and has_digit(node.attrs[name])) else ()
        )

    return Clue(keys, lambda value: has_attribute(name, value), meant)


def _after(function: str, before: Callable[[Node], str], *, any_words: bool) -> Clue:
    """The clue of the text before a node, which the rule reads with `function`: a label, or `any_words`."""

    def keys(node: Node) -> tuple[str, ...]:
        text = before(node)
        plain = any_words and (len(text) < 16 or node.tag in ("dd", "td"))
        return (text,) if (plain or text.endswith(COLONS)) and may_label(text) else ()

    return Clue(keys, lambda key: _equal(function, key, before), meant=function == "lead", label=True)


def _in_any_number(lead: Clue, reader: Reader) -> Clue:
    def test(key: str) -> Test:
        if not (key.isascii() and key.endswith(":")):
            return lead.test(key)
        both = (key, re.sub("(?= ?:$)", "s", key, count=1))
        xpath = f"local:lead(.) = ({', '.join(map(literal, both))})"
        return Test(xpath, lambda node: reader.leads(node)[1] in both)

    def keys(node: Node) -> tuple[str, ...]:
        return tuple(singular(key) if key.isascii() and key.endswith(":") else key for key in lead.keys(node))

    return replace(lead, keys=keys, test=test)


def _caption(node: Node, reader: Reader) -> tuple[str, ...]:
    """The node's text, if the node may be a label or a button."""
    text = visible_text(node) if reader.pieces(node) < 3 else ""
    if not may_label(text):
        return ()
    if node.tag in ("a", "button"):
        link = node.attrs.get("href", "#")
        return (text,) if link.startswith(("#", "javascript:")) or has_digit(link) else ()
    may_name = node.tag in ("dt", "th", "b", "strong", "label") or (node.tag == "span" and len(text) < 12)
    return (text,) if text.endswith(COLONS) or (may_name and node not in reader.media) else ()


def _unit(node: Node, reader: Reader) -> tuple[str, ...]:
    found = reader.pieces(node) < 4 and _UNIT.fullmatch(visible_text(node))
    return (found[1],) if found and kind_of(found[0]) == "text" else ()


def _kind(node: Node, reader: Reader) -> tuple[str, ...]:
    kind = kind_of(visible_text(node)) if reader.pieces(node) < 6 else "text"
    return () if kind == "text" else (kind,)


def _inner_classes(node: Node) -> tuple[str, ...]:
    near = [inner for child in node.elements[:4] for inner in (child, *child.elements[:2])]
    return tuple({f"{each.tag} {token}": None for each in near for token in stable(each.classes)[:3]})


def link_kind(node: Node) -> tuple[str, ...]:
    """The start of the node's link, such as `/author/`."""
    found = _LINK_KIND.match(node.attrs.get("href", ""))
    return (found[1],) if found else ()


def _link_end(node: Node) -> tuple[str, ...]:
    """The last step of a link that shows only a count, such as `/forks`."""
    found = _LINK_END.search(node.attrs.get("href", ""))
    return (found[0],) if found and visible_text(node)[:1].isdigit() else ()


def _links_to(part: str) -> Test:
    return Test(f"contains(@href, {literal(part)})", lambda node: part in node.attrs.get("href", ""))


def _equal(function: str, key: str, read: Callable[[Node], str]) -> Test:
    return Test(f"local:{function}(.) = {literal(key)}", lambda node: read(node) == key)


def _ends_with(label: str) -> Test:
    return _matches(f"{regex(label)}s?$")


def _counts(unit: str) -> Test:
    return _matches(rf"^\d[\d.,]*[kKmM]? ?{regex(unit)}")


def _matches(expression: str) -> Test:
    search = re.compile(expression).search
    return Test(
        f"matches(local:text(.), {literal(expression)})", lambda node: bool(search(visible_text(node)))
    )
