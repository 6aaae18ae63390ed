"""What the user says when the guess is not what they want."""

import copy
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from lxml import etree

from xqmid.errors import LearnError, UsageError
from xqmid.meaning.names import is_name
from xqmid.mine.fields.cuts import apply_cut
from xqmid.mine.regions import Region, region_of
from xqmid.page import XHTML, Node, Page, visible_text
from xqmid.page.outline import has_text, squeeze
from xqmid.pattern import Evidence, Field
from xqmid.xquery import regex

_REMEMBERED = " (a source remembers earlier steering until it is learnt with --forget)"
_LISTS = ("ul", "ol", "dl", "table", "tbody")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def chosen(found: list[Region], pages: Sequence[Page], region: int | str) -> Region:
    """The region with this number, or the one that a selector gives: its records, or what holds them."""
    if isinstance(region, int) or region.strip().isdecimal():
        if not 1 <= int(region) <= len(found):
            raise UsageError(
                f"there is no region {region}; xqmid inspect numbers them from 1 to {len(found)}"
            )
        return found[int(region) - 1]
    selected = [_selected(page, region) for page in pages]
    if not any(selected):
        raise LearnError(f"{region} selects no visible text on {pages[0].name}; xqmid tidy shows its markup")
    if all(len(nodes) < 2 or nodes[0].tag in _LISTS for nodes in selected):
        holders = {node for nodes in selected for node in nodes}
        if within := next((each for each in found if _lies_within(each, holders)), None):
            return within
        inner = [[each for node in nodes for each in node.elements if has_text(each)] for nodes in selected]
        if len({each.tag for nodes in inner for each in nodes}) == 1 and max(map(len, inner)) > 1:
            selected = inner
    picked = region_of(pages, selected)
    if [list(filter(has_text, nodes)) for nodes in picked.records] != selected:
        raise LearnError(
            f"no lasting path tells what {region} selects from its neighbours; "
            "select the records by class, or select what holds them"
        )
    return picked


def _lies_within(region: Region, holders: set[Node]) -> bool:
    ends = [node for nodes in region.found for node in (nodes[0], nodes[-1])]
    return all(not holders.isdisjoint([*node.ancestors(), *[node] * bool(region.separator)]) for node in ends)


def _selected(page: Page, selector: str) -> list[Node]:
    """The outermost visible nodes with text that an XPath or CSS selector gives. XPath needs no prefix."""
    from cssselect import HTMLTranslator, SelectorError

    tree = page.tree
    if not re.search(r"(?<![\w-])h:\w", selector):
        tree = copy.deepcopy(tree)
        for element in tree.iter("*"):
            element.tag = etree.QName(element).localname
    try:
        is_xpath = selector.lstrip().startswith(("/", "./", "(", "id("))
        matches = tree.xpath(
            selector if is_xpath else HTMLTranslator().css_to_xpath(selector), namespaces={"h": XHTML}
        )
    except (SelectorError, etree.XPathError, ValueError) as error:
        raise UsageError(
            f"the region {selector!r} is neither a number, an XPath nor a CSS selector: {error}"
        ) from error
    hits = set(matches) if isinstance(matches, list) else set()
    elements = {own for own, twin in zip(page.tree.iter(), tree.iter(), strict=True) if twin in hits}
    nodes = [node for node in page.body.walk() if node.element in elements and visible_text(node)]
    inside = set(nodes)
    return [node for node in nodes if inside.isdisjoint(node.ancestors())]


def with_examples(found: list[Region], examples: Mapping[str, str]) -> Region | None:
    """The best region whose records show every example."""
    wanted = [_plain(value) for value in examples.values()]
    for region in found:
        texts = [_plain(visible_text(record)) for records in region.records for record in records]
        if all(any(value in text for text in texts) for value in wanted):
            return region
    return None


def _plain(text: str) -> str:
    return "".join(squeeze(str(text)).translate(_RAISED).split()).casefold()


def named_by_examples(fields: tuple[Field, ...], examples: Mapping[str, str]) -> tuple[Field, ...]:
    """The fields, with each example's name on the one that shows it.

    An example within a text is cut out of it.
    """
    for name, value in examples.items():
        _check_name(name)
        if not _plain(value):
            raise UsageError(f"the example for {name} is empty")
        whole = [field for field in _all(fields) if _plain(value) in map(_plain, field.evidence.texts)]
        whole = [field for field in whole if field.name not in examples]
        fields = tuple(replace(field, name="") if field.name == name else field for field in fields)
        if whole:
            fields = _named(fields, whole[0], name, value)
        else:
            fields = (*fields, _cut_out(fields, name, squeeze(str(value))))
    return fields


def _all(fields: Iterable[Field]) -> Iterator[Field]:
    for field in fields:
        yield from _all(field.parts)
        yield field


def _named(fields: tuple[Field, ...], target: Field, name: str, value: str) -> tuple[Field, ...]:
    """The fields with the target named. A part becomes a field of the record, where a query expects it."""
    named = replace(
        target, name=name, evidence=replace(target.evidence, reason=f'it shows the example "{value}"')
    )
    found: list[Field] = []
    for field in fields:
        if field.evidence is target.evidence:
            found.append(named)
        elif any(each.evidence is target.evidence for each in _all(field.parts)):
            parts = _named(field.parts, target, name, value)
            if field.repeated:
                found.append(replace(field, parts=parts))
            else:
                found += [replace(part, select=_below(field, part)) for part in parts]
        else:
            found.append(field)
    return tuple(found)


def _below(whole: Field, part: Field) -> str:
    return whole.select if part.select == "." else f"{whole.select}/{part.select}"


def _cut_out(fields: tuple[Field, ...], name: str, value: str) -> Field:
    """A field for an example that is part of a text, known by the words or marks on each side of it."""
    for field in fields:
        texts = field.evidence.texts
        for text in filter(lambda text: value in text, texts):
            for cut in _cuts(text, value):
                if apply_cut(cut, text) == value and 2 * sum(
                    bool(apply_cut(cut, each)) for each in texts
                ) > len(texts):
                    values = tuple(
                        tuple(filter(None, (apply_cut(cut, each) for each in row)))
                        for row in field.evidence.values
                    )
                    evidence = Evidence(values, reason=f'it shows the example "{value}"')
                    return Field(field.select, name, cut=cut, repeated=field.repeated, evidence=evidence)
    raise LearnError(f"no field shows {value!r}, the example for {name}; give it as the page shows it")


def _cuts(text: str, value: str) -> Iterator[str]:
    """Expressions for the value within the text, those with the most of its surroundings first."""
    before, _, after = (re.findall(r"\w+|\W", part) for part in text.partition(value))
    inner = r"\d[\d.,]*\d|\d" if re.fullmatch(r"[\d.,]+", value) else ".+?"
    for leading, trailing in product((3, 2, 1), repeat=2):
        start = ".*?" + regex("".join(before[-leading:])) if before else ""
        end = regex("".join(after[:trailing])) + ".*" if after else ""
        yield f"^{start}({inner}){end}$"


def edited(fields: tuple[Field, ...], rename: Mapping[str, str], drop: Iterable[str]) -> tuple[Field, ...]:
    """The fields less those to `drop`, and renamed. A part is given by its name, or as `whole/part`."""
    drop = {drop} if isinstance(drop, str) else set(drop)
    if not (rename or drop):
        return fields
    unused = {*rename, *drop}
    paths: list[str] = []

    def edit(siblings: tuple[Field, ...], above: str) -> tuple[Field, ...]:
        kept = []
        for field in siblings:
            path = above + field.name
            paths.append(path)
            keys = [path] if above and field.name in tops else [path, field.name]
            name = next((rename[key] for key in keys if key in rename), field.name)
            unused.difference_update([*keys, name])
            parts = edit(field.parts, f"{path}/")
            if drop.isdisjoint(keys if name in tops else [*keys, name]):
                kept.append(replace(field, name=_check_name(name), parts=parts))
        names = [field.name for field in kept]
        if twice := sorted({name for name in names if names.count(name) > 1}):
            raise UsageError(f"two fields would be called {twice[0]}; rename or drop the other one too")
        return tuple(kept)

    tops = {field.name for field in fields}
    fields = edit(fields, "")
    if unused:
        raise UsageError(
            f"there is no field {', '.join(sorted(unused))}; the fields are {', '.join(paths)}{_REMEMBERED}"
        )
    if not fields:
        raise UsageError("every field would be dropped; keep at least one")
    return fields


def namespace(uri: str) -> str:
    """`uri`, if it can be the output's namespace."""
    if uri and not re.fullmatch(
        r"(?!https?://www\.w3\.org/)[A-Za-z][A-Za-z0-9+.-]*:[\w.~:/?@!$&'()*+,;=-]+#?", uri, re.ASCII
    ):
        raise UsageError(f"{uri!r} cannot be the namespace; give a URI of your own, such as urn:example:shop")
    return uri


def _check_name(name: str) -> str:
    if not is_name(name):
        raise UsageError(
            f"{name!r} cannot name a field; use letters, digits, - and _, starting with a letter"
        )
    return name
