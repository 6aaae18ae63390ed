"""Content that a reader can open, or that a browser shows from a template, is made part of the page.

Closed tabs, accordions and "show more" panels lose their mark of being hidden. Dialogs, menus, templates,
decoys and copies for other screen sizes keep it.
"""

import re
from copy import deepcopy
from functools import cached_property

from turbohtml import Element, Text

from xqmid import lazy
from xqmid.page.outline import HIDDEN, UNREAD

_CHROME = (
    "nav, dialog, [popover], [aria-modal], body > header, body > footer, template, svg, [role=navigation], "
    "[role=banner], [role=contentinfo], [role$=dialog], [role^=menu], [role=listbox], [role=tooltip]"
)
#: Words in a class or id. The first are for what stays hidden, whatever opens it.
_NO_CONTENT = lazy.regex(
    r"modal|dialog|pop-?(?:up|over|out)|overlay|lightbox|drawer|off-?canvas|menu|(?<![a-z])g?nav|drop-?down|"
    r"flyout|tooltip|cookie|consent|login|sign-?(?:in|up)|search-?(?:form|box|bar)|filter|facet|share|"
    r"mobile|tablet|print|(?<![a-z])(?:xs|sm|md|lg|xl|sr|sp|mo)(?![a-z])|screen-?reader|visually|templat|"
    r"clone|duplicate|skeleton|placeholder|loading|error|alert|honey|decoy|trap(?![a-z])"
)
_PANEL = lazy.regex(
    r"(?<![a-z])tabs?(?:(?![a-z])|pan|cont|body)|accordion|collaps|expand|spoiler|"
    r"(?:read|show|see|view)[-_]?more|more[-_]?(?:text|content|info|detail)|full[-_]?(?:text|desc|review)"
)
#: The same for what holds panels.
_PANELS = lazy.regex(r"(?<![a-z])tab[-_]?(?:content|panes|panels)|(?:tabs|accordion(?:[-_]+item)?)(?![\w-])")
_MORE = lazy.regex(
    r"(?i)\W*(?:(?:show|see|view|read|load|display)\b.{0,20}\b(?:more|all|full|rest|details)\b|"
    r"(?:\d+ )?more\b|expand\b|(?:\w+ )?(?:mehr|weitere|alle)\b|weiterlesen|mostra |"
    r"(?:\w+ ){0,2}(?:plus|suite|más|mais|più|meer|mer|więcej|více|ещё|еще|все|полностью)\b|"
    r"더 ?보기|펼치기|전체 ?보기|もっと|続きを|すべて|.{0,2}更多|展[开開])"
)
_CAPTION = lazy.regex(r"(?i).*(?:more|less|fewer|hide|collapse|weniger|moins|menos|접기|閉じる|收起)")
_SCRIPTED = (
    'button, label, [role=button], [onclick], a:not([href]), a[href^="#"], a[href^="javascript:"], '
    'span[class*="more"], div[class*="more"]'
)
_LINK = 'a[href*="/"]'
_TARGETS = ("aria-controls", "data-target", "data-bs-target", "href")
_TOGGLES = (
    ":is([role=tab], [aria-expanded], [data-toggle=tab], [data-bs-toggle=tab], [data-toggle=collapse], "
    '[data-bs-toggle=collapse], [class*="tab" i] > li > a):not([aria-haspopup])'
)
_PLACEHOLDER = lazy.regex(r"\{\{|\$\{|<%|\{%")
_LONGEST_CAPTION = 40
#: A button stands at most this many levels above what it unfolds, as one after a table does for its rows.
_LEVELS = 3
#: A shorter text may well stand on a page twice without being a copy.
_SHORTEST_COPY = 40


def attach_shadow_roots(root: Element) -> None:
    """Replaces each host's children by its declarative shadow tree, with those children in its slots."""
    for template in reversed(root.select("template[shadowrootmode], template[shadowroot]")):
        host = template.parent
        if not isinstance(host, Element):
            continue
        template.extract()
        slotted: dict[str, list[Element | Text]] = {}
        for child in list(host.children):
            if isinstance(child, Element | Text):
                name = child.attr("slot") if isinstance(child, Element) else None
                slotted.setdefault(name or "", []).append(child)
        host.set_inner_html(template.inner_html)
        for style in host.select("style"):  # They apply inside the shadow tree alone.
            style.extract()
        for slot in host.select("slot"):
            if children := slotted.pop(slot.attr("name") or "", None):
                slot.clear()
                slot.extend(children)
            slot.unwrap()


def open_panels(root: Element) -> None:
    """Takes the attribute `HIDDEN` off each element that a reader can unfold."""
    panels = _Panels(root)
    for element in [each for each in root.select(f"[{HIDDEN}]") if panels.is_folded(each)]:
        del element.attrs[HIDDEN]


class _Panels:
    """Tells folded content from what is hidden for good. The page is searched only once there is need."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._last_shown: dict[tuple[Element, str], int] = {}
        self._places: dict[Element, int] = {}

    def is_folded(self, element: Element) -> bool:
        parent = element.parent
        if element.tag in UNREAD or not isinstance(parent, Element) or element.closest(_CHROME):
            return False
        names = _names(element)
        if _NO_CONTENT.search(names) or not (text := _letters(element)) or _PLACEHOLDER.search(text):
            return False
        if len(text) <= _LONGEST_CAPTION and (_CAPTION.match(text) or element.select_one(_SCRIPTED)):
            return False
        is_panel = (
            element.attr("role") == "tabpanel"
            or _PANEL.search(names)
            or _PANELS.search(_names(parent))
            or element.attr("id") in self._targets
        ) and not (element.tag in ("a", "button") or _NO_CONTENT.search(_names(parent)))
        if not (is_panel or self._has_button(element, parent)):
            return False
        return len(text) < _SHORTEST_COPY or text[: 5 * _SHORTEST_COPY] not in self._shown_text

    def _has_button(self, element: Element, parent: Element) -> bool:
        """Whether a "show more" button stands beside the element, or after the list whose end it is."""
        if not self._buttons:
            return False
        if element in self._beside_buttons:
            return True
        if not any(each in self._button_holders for each in _upwards(element)):
            return False
        if element not in self._places:
            for place, child in enumerate(each for each in parent.children if isinstance(each, Element)):
                self._places[child] = place
                if HIDDEN not in child.attrs and child not in self._buttons:
                    self._last_shown[parent, child.tag] = place
        return 0 <= self._last_shown.get((parent, element.tag), -1) < self._places[element]

    @cached_property
    def _buttons(self) -> set[Element]:
        """The controls that say "show more", and the wrappers that hold nothing else."""
        found = set()
        for control in self._root.select(_SCRIPTED):
            text = control.text.strip()
            says_more = len(text) <= _LONGEST_CAPTION and _MORE.match(text)
            if says_more and not (control.closest(f"[{HIDDEN}], {_LINK}") or control.select_one(_LINK)):
                found |= {control, *(each for each in _upwards(control) if each.text.strip() == text)}
        return found

    @cached_property
    def _button_holders(self) -> set[object]:
        return {button.parent for button in self._buttons}

    @cached_property
    def _beside_buttons(self) -> set[object]:
        return {
            next((each for each in side if isinstance(each, Element)), None)
            for button in self._buttons
            for side in (button.previous_siblings, button.next_siblings)
        }

    @cached_property
    def _targets(self) -> set[str]:
        """The ids of what tabs and toggles open."""
        toggles = (each for each in self._root.select(_TOGGLES) if not each.closest(_CHROME))
        return {
            name.lstrip("#")
            for each in toggles
            for key in _TARGETS
            for name in (each.attr(key) or "").split()
        }

    @cached_property
    def _shown_text(self) -> str:
        shown = deepcopy(self._root)
        shown.remove(f"[{HIDDEN}], script, style, template, noscript")
        return _letters(shown)


def _upwards(element: Element) -> list[Element]:
    return [
        each for each, _ in zip(element.ancestors, range(_LEVELS), strict=False) if isinstance(each, Element)
    ]


def _names(element: Element) -> str:
    names = f"{element.attr('class') or ''} {element.attr('id') or ''}"
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", names).lower()


def _letters(element: Element) -> str:
    return "".join(element.text.split())
