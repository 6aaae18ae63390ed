"""The parts of a query that are not made of tokens: direct constructors and string constructors."""

import re
from collections.abc import Callable

from xqmid.engine.scanner import QNAME, Scanner, error_at, string_value
from xqmid.engine.syntax import Node

#: Parses an enclosed expression, from its opening brace to its closing one.
Enclosed = Callable[[], Node]

_START_TAG = re.compile(f"<({QNAME})")
_ATTRIBUTE = re.compile(rf"""\s++({QNAME})\s*+=\s*+(["'])""")
_TAG_END = re.compile(r"\s*+(/?)>")
_END_TAG = re.compile(r"</([^\s<>]*+)\s*+>")
_CONTENT = re.compile(r"(?:[^<{}]++|\{\{|\}\})*+")
_VALUES = {quote: re.compile(rf"(?:[^{{}}{quote}]++|{quote}{quote}|\{{\{{|\}}\}})*+") for quote in "\"'"}
#: An element's content and end tag, less the one expression in it.
_ONLY_ENCLOSED = re.compile(r"[\s{}]*</[^<>]*>")
_STRING_MARK = re.compile(r"`\{|\]``")
_OPAQUE = (("<!--", "-->", "comment"), ("<![CDATA[", "]]>", "CDATA section"), ("<?", "?>", "instruction"))


def parse_direct_constructor(scanner: Scanner, enclosed: Enclosed) -> Node:
    """Parses the markup that starts right at the scanner's place."""
    node = Node("constructor", scanner.at)
    for opener, closer, what in _OPAQUE:
        if scanner.text.startswith(opener, node.start):
            scanner.at += len(opener)
            scanner.skip_past(closer, what, node.start)
            break
    else:
        tag = scanner.match(_START_TAG) or scanner.fail("expected an element's name after `<`", node.start)
        while attribute := scanner.match(_ATTRIBUTE):
            _attribute(scanner, enclosed, node, attribute[1], attribute[2])
        end = scanner.match(_TAG_END) or scanner.fail('expected name="value", `>` or `/>`', scanner.at)
        if not end[1]:
            start, attributes = scanner.at, len(node.children)
            _content(scanner, enclosed, node, tag[1])
            if len(node.children) == attributes + 1:
                last = node.children[-1]
                if _ONLY_ENCLOSED.fullmatch(
                    scanner.text[start : last.start] + scanner.text[last.end : scanner.at]
                ):
                    node.content = last
        node.label = tag[1]
    node.end = scanner.at
    return node


def parse_string_constructor(scanner: Scanner, enclosed: Enclosed) -> Node:
    """Parses ``[ ... ]``."""
    node = Node("other", scanner.take().start)
    while mark := _STRING_MARK.search(scanner.text, scanner.at):
        if mark[0] == "]``":
            scanner.at = node.end = mark.end()
            return node
        scanner.at = mark.start() + 1
        node.children.append(enclosed().atomize())
        if not scanner.text.startswith("`", scanner.at):
            scanner.fail("expected ` right after }", scanner.at)
        scanner.at += 1
    raise error_at(scanner.text, node.start, "this string constructor is never closed; add ]``")


def _attribute(scanner: Scanner, enclosed: Enclosed, element: Node, name: str, quote: str) -> None:
    start = scanner.at - 1
    while scanner.match(_VALUES[quote]) and scanner.text.startswith("{", scanner.at):
        element.children.append(enclosed().atomize())
    if not scanner.text.startswith(quote, scanner.at):
        scanner.fail(f"expected the {quote} that ends `{name}`; a brace in it is written twice", scanner.at)
    scanner.at += 1
    if name == "xmlns" or name.startswith("xmlns:"):
        element.namespaces = (element.namespaces or {}) | {
            name: string_value(scanner.text[start : scanner.at])
        }


def _content(scanner: Scanner, enclosed: Enclosed, element: Node, name: str) -> None:
    while scanner.match(_CONTENT):
        at = scanner.at
        if scanner.text.startswith("{", at):
            element.children.append(enclosed())
        elif scanner.text.startswith("}", at):
            scanner.fail("a `}` in an element's content is written `}}`", at)
        elif at == len(scanner.text):
            scanner.fail(f"this element is never closed; add `</{name}>`", element.start)
        elif not scanner.text.startswith("</", at):
            element.children.append(parse_direct_constructor(scanner, enclosed))
        elif (end := scanner.match(_END_TAG)) and end[1] == name:
            return
        else:
            scanner.fail(f"expected `</{name}>`", at)
