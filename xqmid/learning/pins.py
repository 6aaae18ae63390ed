"""Pinned fields: from a user's CSS or XPath to a field with its values."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cssselect import HTMLTranslator, SelectorError, parse
from lxml import etree

from xqmid.declaration import Declared, Pin
from xqmid.errors import LearnError, RuleError, UsageError, XqmidError
from xqmid.page import Page
from xqmid.pattern import Evidence, Field, Pattern
from xqmid.rule import Rule
from xqmid.xquery import literal

_TOKEN = re.compile(r"""("[^"]*"|'[^']*')|((?:h:)?[^\W\d][\w.-]*)(?=\s*(\(|::)|)|\.\.|[\d.]+|::|\S""")
#: Those of XPath 1.0, with a few later ones. None of them reads anything but the page.
_FUNCTIONS = frozenset(
    "boolean ceiling comment concat contains contains-token count ends-with false floor last local-name "
    "lower-case matches name node normalize-space not number position round starts-with string "
    "string-length substring substring-after substring-before sum text translate true".split()
)
_LINK_ATTRIBUTE = re.compile(r"@(?:data-)?(?:href|src)$")


class _Translator(HTMLTranslator):
    def xpath_class(self, selector: Any) -> Any:
        test = f"contains-token(@class, {self.xpath_literal(selector.class_name)})"
        return self.xpath(selector.selector).add_condition(test)

    def xpath_pseudo_element(self, xpath: Any, pseudo_element: Any) -> Any:
        if pseudo_element == "text":
            return xpath.join("/", self.xpathexpr_cls(element="text()"))
        if getattr(pseudo_element, "name", "") == "attr" and len(pseudo_element.arguments) == 1:
            return xpath.join("/", self.xpathexpr_cls(element=f"@{pseudo_element.arguments[0].value}"))
        raise SelectorError("only ::attr(NAME) and ::text may end a selector")


def pin_field(
    pin: Pin, declared: Declared, pattern: Pattern, pages: Sequence[Page], previous: Rule | None
) -> Field:
    """The pinned field, with its values but as yet no type. Raises `UsageError` or `LearnError`.

    Where the selector gives nothing, the place that the `previous` rule has for it is tried, once repaired.
    """
    where = f"in the field {str(pin)!r}"
    field = Field(to_selector(pin.selector, where), cut=to_cut(pin.regex), repeated=declared.repeated)
    try:
        for each in _readings(field, declared.type):
            if found := read_field(each, pattern, pages):
                return replace(found, evidence=replace(found.evidence, reason="it is pinned"))
    except RuleError as error:
        raise UsageError(f"{where}: {error}") from error
    for each in _anchors(str(pin), previous, pages) if previous else ():
        if found := read_field(replace(each, type=field.type), pattern, pages):
            return replace(found, evidence=replace(found.evidence, reason="its pin was anchored anew"))
    if pin.regex and (whole := read_field(replace(field, cut=""), pattern, pages)):
        raise LearnError(f"{where}, the expression matches no text, such as {whole.evidence.texts[0][:80]!r}")
    raise LearnError(
        f"{where}, the selector gives nothing within the records of {pages[0].name}; "
        "xqmid tidy shows their markup"
    )


def selects_several(field: Field, pattern: Pattern, pages: Sequence[Page]) -> bool:
    """Whether a field that gives one text to a record leaves out others that differ."""
    if field.repeated or field.read != "text":
        return False
    every = read_field(replace(field, repeated=True), pattern, pages)
    return every is not None and any(len(set(row)) > 1 for row in every.evidence.values)


def _readings(field: Field, kind: str) -> Iterator[Field]:
    """The ways in which what is selected may be meant, the likeliest first."""
    last = field.selector.path[-1] if field.selector.path else None
    is_element = last and "@" not in last.head and (last.arguments is None or not last.head)
    addresses = [replace(field, read="image")] * bool(is_element) + [replace(field, read="url")]
    if field.cut or kind not in ("", "uri"):
        yield replace(field, linked=bool(is_element) and not field.cut)
    elif _LINK_ATTRIBUTE.search(field.select) or (is_element and kind):
        yield from (*addresses, field)
    else:
        yield from (replace(field, linked=bool(is_element)), *(addresses if is_element else ()))


def _anchors(pin: str, previous: Rule, pages: Sequence[Page]) -> Iterator[Field]:
    from xqmid.learning.repair import repair

    if previous.pattern and (kept := [each for each in previous.pattern.fields if each.pin == pin]):
        yield from kept
        with suppress(XqmidError):
            if mended := repair(previous, pages).pattern:
                yield from (each for each in mended.fields if each.pin == pin)


def read_field(field: Field, pattern: Pattern, pages: Sequence[Page]) -> Field | None:
    """The field with the values that it has in the pattern's records; `None` if it has none."""
    alone = replace(field, name="value", required=False)
    rule = Rule.from_pattern(replace(pattern, fields=(alone,), closed=True, next="", namespace="", shape=""))
    records = [record for page in pages for record in rule.run(page).root]
    values = tuple(tuple(each.text or "" for each in record) for record in records)
    linked = any("href" in each.attrib for record in records for each in record)
    return replace(field, linked=linked, evidence=Evidence(values)) if any(values) else None


def to_cut(regex: str) -> str:
    """A pin's regular expression as a field's cut."""
    if not regex:
        return ""
    start, regex = ("^", regex[1:]) if regex[0] == "^" and "|" not in regex else ("^.*?", regex)
    return f"{start}(?:{regex}).*$" if re.compile(regex).groups else f"{start}({regex}).*$"


def to_selector(text: str, where: str) -> str:
    """CSS, or else XPath 1.0, as a rule's selector. Raises `UsageError`, which starts with `where`."""
    try:
        path = " | ".join(_from_css(each, text) for each in parse(text.removeprefix(">")))
    except SelectorError as error:
        path, fault = text, f"as CSS: {error}; "
    else:
        fault = ""
    try:
        etree.XPath(path)
    except (etree.XPathError, ValueError) as error:
        raise UsageError(f"{where}, the selector cannot be read {fault}as XPath: {error}") from error
    return _qualify(path, where)


def _from_css(selector: Any, text: str) -> str:
    # As in a browser, the first of several steps may be the record itself.
    may_be_record = selector.pseudo_element or hasattr(selector.parsed_tree, "combinator")
    prefix = "./" if text.startswith(">") else "descendant-or-self::" if may_be_record else ".//"
    path: str = _Translator().selector_to_xpath(selector, prefix, translate_pseudo_elements=True)
    return path.replace("/descendant-or-self::*/", "//")


def _qualify(path: str, where: str) -> str:
    """The XPath with XHTML's prefix on its names, XQuery's literals, and `//` kept within the record."""
    before, follows_operand = "", False

    def spell(token: re.Match[str]) -> str:
        nonlocal before, follows_operand
        (string, name, opens), text = token.groups(), token[0]
        is_operator = follows_operand and (name or text == "*")
        if text == "$" or (name and opens == "(" and not is_operator and name not in _FUNCTIONS):
            raise UsageError(f"{where}, {name or 'a variable'} cannot be used; keep to XPath 1.0")
        if string:
            text = literal(string[1:-1])
        elif name and not (is_operator or opens or before in ("@", "attribute")):
            text = f"h:{name.removeprefix('h:')}"
        elif before in ("", "(", "|") and path.startswith("//", token.start()):
            text = "./"
        follows_operand = not is_operator and bool(string or name or text[-1] in ")]*.0123456789")
        before = before if text == "::" else text
        return text

    return _TOKEN.sub(spell, path)
