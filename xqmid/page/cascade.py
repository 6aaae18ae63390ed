"""Which declarations of a page's style sheets reach each element. What is broken is skipped."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element
from turbohtml.convert import css_specificity

from xqmid.page.stylesheets import media_applies, split_list, style_rules

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_BRACKETED = re.compile(r"(?<!\\)(?:\[[^\]]*+\]|\(.*\))", re.DOTALL)
_CLASS = re.compile(r"\.((?:[\w-]|\\[^0-9a-fA-F])++)(?!\\)")
_SUBJECT = re.compile(r"(?:(?<!\\)[.#]|(?<![^\s>+~]))[\w-]++$")
#: A rule for a pseudo-element styles no element, and one for `.no-js` ends when the page's script starts.
_STYLES_NO_ELEMENT = re.compile(r"(?<!\\)(?:::|:(?:before|after|first-l))|(?<!\()\.no-?js(?![\w-])")
#: Trying a selector on more elements than this, one by one, is slower than trying it on the page.
_FEW_ELEMENTS = 20


class Declaration(NamedTuple):
    """One property and its value, as written but for the case of the name."""

    name: str
    value: str
    important: bool = False


class StyleRule(NamedTuple):
    """A selector and what it declares. Rules sort from the weakest to the strongest."""

    #: 0 in a sheet that is only assumed, 1 in a cascade layer, and else 2.
    origin: int
    specificity: tuple[int, int, int]
    #: The number of its sheet, and its place there.
    place: tuple[int, int]
    selector: str
    declarations: tuple[Declaration, ...]
    #: The tag, `.class` or `#id` with which the selector ends, if it does.
    subject: str


class _Listed(NamedTuple):
    """A rule as a sheet's index has it. Most are for other pages, and are never read further."""

    selector: str
    needs: frozenset[str]
    block: str
    layered: bool
    place: int


def compile_properties(names: str) -> re.Pattern[str]:
    """What finds the declarations of some properties. `names` is a regular expression."""
    return re.compile(rf";\s*+({names})\s*+:([^;!]++)(!\s*important)?", re.IGNORECASE)


@lru_cache(maxsize=4096)
def read_declarations(block: str, properties: re.Pattern[str]) -> tuple[Declaration, ...]:
    """The block's declarations of the properties, in order."""
    return tuple(
        Declaration(name if name.startswith("--") else name.lower(), value.strip(), bool(important))
        for name, value, important in properties.findall(";" + _COMMENT.sub("", block))
    )


def find_sheets(root: Element) -> list[str]:
    """The text of each `<style>` that applies on a desktop screen."""
    return [
        style.text
        for style in root.select("style")
        if (style.attr("type") or "text/css").strip().lower() == "text/css"
        and not style.closest("noscript, template")
        and (not (media := style.attr("media")) or media_applies(media))
    ]


def list_rules(
    root: Element, sheets: Sequence[str], properties: re.Pattern[str], assumed: str = ""
) -> list[StyleRule]:
    """The properties' rules that need no class which the page lacks. `assumed` yields to the sheets."""
    classes = set(" ".join(set(root.xpath("//@class"))).split())  # type: ignore[arg-type]
    rules = []
    for number, css in enumerate([assumed, *sheets]):
        index = _index_sheet(css, properties)
        for key in ("", *(index.keys() & classes)):
            for each in index.get(key, ()):
                if each.needs <= classes and (read := _read_selector(each.selector)):
                    origin = 0 if number == 0 else 1 if each.layered else 2
                    found = read_declarations(each.block, properties)
                    rules.append(
                        StyleRule(origin, read[0], (number, each.place), each.selector, found, read[1])
                    )
    return sorted(rules)


def match_rules(
    root: Element, rules: Sequence[StyleRule], among: Iterable[Element] | None = None
) -> dict[Element, list[Declaration]]:
    """For each element that a rule matches, its declarations in the rules' order.

    Given `among`, only those elements count. Importance is left to the caller, who has the inline style too.
    """
    if among is None and len(rules) > 5 * _FEW_ELEMENTS:
        among = root.select("*")
    named: dict[str, list[Element]] = defaultdict(list)
    for element in among or ():
        for name in ("", *_list_names(element)):
            named[name].append(element)
    wanted = set(named[""])
    reached: dict[Element, list[Declaration]] = defaultdict(list)
    for rule in rules:
        try:
            if among is not None and len(few := named[rule.subject]) <= _FEW_ELEMENTS:
                found = [element for element in few if element.matches(rule.selector)]
            else:
                found = [each for each in root.select(rule.selector) if among is None or each in wanted]
        except (ValueError, RecursionError):
            continue
        for element in found:
            reached[element] += rule.declarations
    return reached


def _list_names(element: Element) -> Iterator[str]:
    yield element.tag.lower()
    yield f"#{element.attr('id')}"
    yield from (f".{name}" for name in (element.attr("class") or "").split())


@lru_cache(maxsize=512)  # The pages of one site repeat their sheets.
def _index_sheet(css: str, properties: re.Pattern[str]) -> dict[str, list[_Listed]]:
    """The sheet's rules for the properties, by one of the classes that they need."""
    index = defaultdict(list)
    for place, rule in enumerate(style_rules(css, properties)):
        for selector in split_list(rule.selectors):
            needs = [name.replace("\\", "") for name in _CLASS.findall(_BRACKETED.sub(" ", selector))]
            listed = _Listed(selector, frozenset(needs), rule.declarations, rule.layered, place)
            index[needs[-1] if needs else ""].append(listed)
    return dict(index)


@lru_cache(maxsize=8192)
def _read_selector(selector: str) -> tuple[tuple[int, int, int], str] | None:
    """Its specificity and its subject; None if it is broken or styles no element."""
    if _STYLES_NO_ELEMENT.search(selector):
        return None
    subject = found[0] if "\\" not in selector and (found := _SUBJECT.search(selector)) else ""
    try:
        return css_specificity(selector)[0], subject if subject[:1] in ".#" else subject.lower()
    except (ValueError, RecursionError):
        return None
