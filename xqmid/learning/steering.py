"""What the user says when the guess is not what they want."""

import copy
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from lxml import etree

from xqmid.declaration import check_field_name
from xqmid.errors import LearnError, UsageError
from xqmid.mine.regions import Region, region_of
from xqmid.page import XHTML, Node, Page, visible_text
from xqmid.page.outline import has_text
from xqmid.pattern import Field

_REMEMBERED = " (a source remembers earlier steering until it is learnt with --forget)"
_LISTS = ("ul", "ol", "dl", "table", "tbody")


def choose_region(found: list[Region], pages: Sequence[Page], region: int | str) -> Region:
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


def edit_fields(
    fields: tuple[Field, ...], rename: Mapping[str, str], drop: Iterable[str]
) -> tuple[Field, ...]:
    """The fields less those to `drop`, and renamed. A part is given by its name, or as `whole/part`.

    To drop `whole/.` is to drop the whole alone, so that its parts take its place.
    """
    drop = {drop} if isinstance(drop, str) else set(drop)
    if not (rename or drop):
        return fields
    unused = {*rename, *drop}
    paths: list[str] = []

    def edit(siblings: tuple[Field, ...], above: str) -> tuple[Field, ...]:
        kept: list[Field] = []
        for field in siblings:
            path = above + field.name
            paths.append(path)
            keys = [path] if above and field.name in tops else [path, field.name]
            name = next((rename[key] for key in keys if key in rename), field.name)
            unused.difference_update([*keys, name])
            parts = edit(field.parts, f"{path}/")
            if f"{path}/." in drop:
                unused.discard(f"{path}/.")
                kept += (_lift(part, field) for part in parts)
            elif drop.isdisjoint(keys if name in tops else [*keys, name]):
                kept.append(replace(field, name=check_field_name(name), parts=parts))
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


def _lift(part: Field, whole: Field) -> Field:
    """A part as a field beside its whole. It reads the same nodes."""
    nodes = whole.select if whole.repeated else f"({whole.select})[local:text(.)][1]"
    select = nodes if part.select == "." else f"({nodes}) ! ({part.select})"
    return replace(part, select=select, repeated=part.repeated or whole.repeated)


def namespace(uri: str) -> str:
    """`uri`, if it can be the output's namespace."""
    if uri and not re.fullmatch(
        r"(?!https?://www\.w3\.org/)[A-Za-z][A-Za-z0-9+.-]*:[\w.~:/?@!$&'()*+,;=-]+#?", uri, re.ASCII
    ):
        raise UsageError(f"{uri!r} cannot be the namespace; give a URI of your own, such as urn:example:shop")
    return uri
