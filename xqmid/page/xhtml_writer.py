"""From the parser's tree to XHTML that every XML parser accepts.

The parser's own XML writer does the work. What it writes is regular (`<` only ever opens markup, and
values stand in double quotes), so the little that it leaves to do is done on its output.
"""

import re

import turbohtml

from xqmid.page.outline import XHTML

#: How every tidied page starts.
OPENING = f'<html xmlns="{XHTML}" xml:space="preserve"'

_AS_XML = turbohtml.Html(xml=True)
#: Saxon is stricter about names than lxml is, so they are kept to ASCII, and short.
_LONGEST_NAME = 200
_NAME = rf"[A-Za-z_][A-Za-z0-9_.-]{{0,{_LONGEST_NAME - 1}}}+"
_PLAIN_NAME = re.compile(_NAME)
_NOT_PLAIN = re.compile(
    rf'<(?!/|{_NAME}(?: (?!xmlns){_NAME}="[^"]*+")*+/?>)(?:!--.*?-->|[!?][^>]*+>|([^ />]++)([^>]*?)(/?>))',
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r' ([^=]++)="([^"]*+)"')
#: Java's XML parsers stop at 100,000 named references in a document. Numeric ones are not counted.
_MOST_REFERENCES = 50_000
_BREAKS = str.maketrans("\f\v", "  ")
_NUMERIC = {"&lt;": "&#60;", "&gt;": "&#62;", "&quot;": "&#34;", "&amp;": "&#38;"}


def write(root: turbohtml.Element) -> str:
    """The XHTML of `root`: no doctype or comments, and every element in the XHTML namespace."""
    rename_elements(root)
    base = root.attrs.pop("xml:base", None)
    root.attrs.pop("xml:space", None)
    xml = root.serialize(_AS_XML).replace('<svg xmlns="http://www.w3.org/2000/svg"', "<svg")
    xml = _NOT_PLAIN.sub(_plain_markup, xml)
    if len(xml) > 4 * _MOST_REFERENCES and xml.count("&") > _MOST_REFERENCES:
        for named, numeric in _NUMERIC.items():
            xml = xml.replace(named, numeric)
    located = turbohtml.Element("html", {"xml:base": base} if base else {}).serialize(_AS_XML)
    return xml.replace("<html", OPENING + located.removeprefix("<html").removesuffix("/>"), 1)


def space_out_breaks(root: turbohtml.Element) -> None:
    """Makes form feeds and vertical tabs spaces. XML forbids them, and dropping them would join words."""
    for node in root.descendants:
        if isinstance(node, turbohtml.Text):
            node.data = node.data.translate(_BREAKS)
        elif isinstance(node, turbohtml.Element):
            for name in list(node.attrs):
                value = node.attr(name) or ""
                if value != (spaced := value.translate(_BREAKS)):
                    node.attrs[name] = spaced


def rename_elements(root: turbohtml.Element) -> None:
    """Turns `o:p` into `o_p`, where the writer would unwrap it."""
    odd = {tag for tag in {each.tag for each in root.iter_elements()} if not _PLAIN_NAME.fullmatch(tag)}
    if odd:
        for element in [each for each in root.iter_elements() if each.tag in odd]:
            element.tag = _plain_name(element.tag)


def _plain_markup(markup: re.Match[str]) -> str:
    """Nothing for a comment; a start tag without namespace declarations and with plain attribute names."""
    tag, written, end = markup.groups()
    if not tag:
        return ""
    attributes: dict[str, str] = {}
    for name, value in _ATTRIBUTE.findall(written):
        if name == "xml:lang" or (_PLAIN_NAME.fullmatch(name) and name != "xmlns"):
            attributes[name] = value
        elif not name.startswith("xmlns"):
            attributes.setdefault(_plain_name(name), value)
    return "<" + tag + "".join(f' {name}="{value}"' for name, value in attributes.items()) + end


def _plain_name(name: str) -> str:
    return re.sub(r"^(?=[0-9.-])|[^A-Za-z0-9_.-]", "_", name)[:_LONGEST_NAME]
