"""Pagers that only a script or a form can work."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from urllib.parse import unquote

from lxml import etree

from xqmid.mine.mirror import page_numbers
from xqmid.mine.paging import next_link_finder, pager_words
from xqmid.mine.paging.pager_words import Says
from xqmid.page import XHTML, Page

OPTION = f"{{{XHTML}}}option"
_BUTTONS = [f"{{{XHTML}}}{tag}" for tag in ("button", "input")]
_LOADS_MORE = re.compile(r"load[-_ ]?more|more (?:results|products|items|posts|stories)|mehr laden", re.I)
_FRAGMENT_ATTRIBUTES = ("hx-get", "data-hx-get", "data-next-url", "data-next", "data-url", "data-href")
_CONTROLS = f"//*[self::h:a or self::h:button or self::h:input or @{' or @'.join(_FRAGMENT_ATTRIBUTES)}]"
_ARGUMENT = re.compile(r"""(?<!void)[(,=]\s*["']?(?:Page\$)?(\d{1,6})["']?\s*(?=[,);])""")
_SCROLLS = re.compile(r"revealed|intersect|infinite|endless|sentinel", re.I)
_PAGING_FIELD = re.compile(r"page|^p$|offset|^start|cursor|^after$|__VIEWSTATE", re.I)
_PAGES_BY_SCRIPT = re.compile(r"page|paging|seite", re.I)


def unfollowable_pager(page: Page) -> bool:
    """Whether the page offers a next page, but by no link that a rule could give."""
    return find_next_control(page) is not None and next_link_finder.find_paging(page).next is None


def find_next_control(page: Page, *, lenient: bool = False) -> etree._Element | None:
    """The button, scripted link or option that leads to the next page.

    `lenient` also takes doubtful ones, for a caller that verifies them by fetching that page.
    """
    controls = [each for each in page.tree.xpath(_CONTROLS, namespaces={"h": XHTML}) if _is_scripted(each)]
    labels = {
        each: next_link_finder.text_of(each) or each.get("value") or each.get("alt") or ""
        for each in controls
    }
    numbered = [
        each
        for each in controls
        if next_link_finder.is_page_label(labels[each])
        and (is_for_paging(each) or (lenient and target_number(each) is not None))
    ]
    rows = next_link_finder.number_rows(numbered, _is_scripted)
    offered = chain(
        (after for row in rows.values() if (after := page_numbers.after_current(row)) is not None),
        (each for each in controls if _says_next(each, labels[each])),
    )
    if ends := [row[-1].value for row in rows.values() if page_numbers.ends_at_current(row)]:
        # A row of ten numbers may end at the current one, with "..." or an arrow to the next ten.
        onward = (each for each in controls if target_number(each) == ends[0] + 1 and is_for_paging(each))
        offered = chain(onward)
    elif lenient:
        uses = Counter(labels.values())
        more = (each for each in controls if uses[labels[each]] <= 2 and _may_say_next(each, labels[each]))
        offered = chain(offered, more)
    return next((each for each in chain(offered, _next_options(page)) if _is_live(each, page.base)), None)


def _next_options(page: Page) -> Iterator[etree._Element]:
    """In each drop-down list of the pages 1, 2, 3 and so on, the option after the selected one."""
    for select in page.tree.iter(f"{{{XHTML}}}select"):
        options = list(select.iter(OPTION))
        numbers = [re.findall("[0-9]+", each.text or "")[:1] for each in options]
        if is_for_paging(select) and numbers == [[str(at + 1)] for at in range(len(options))]:
            yield from (after for option, after in pairwise(options) if "selected" in option.attrib)


def handler_of(control: etree._Element) -> str:
    """The script that pressing it runs."""
    href = control.get("href", "").strip()
    return (
        f"{control.get('onclick', '')};{unquote(href[11:]) if href.lower().startswith('javascript:') else ''}"
    )


def target_number(control: etree._Element) -> int | None:
    """The page number that it passes to a script."""
    given = [control.get(name, "") for name in ("data-page", "data-next-page", "data-page-number")]
    numbers = [each for each in (*given, *_ARGUMENT.findall(handler_of(control))) if each.isdecimal()]
    label = next_link_finder.text_of(control).strip("[]")
    return int(label if label in numbers else numbers[0]) if numbers else None


def fragment_address(control: etree._Element) -> str:
    """The URL from which a script loads a part of the page when the control is pressed or scrolled to."""
    addresses = (control.get(name, "").strip() for name in _FRAGMENT_ATTRIBUTES)
    return next((each for each in addresses if re.search("[/?.]", each)), "")


def submits_for_paging(control: etree._Element) -> bool:
    """Whether it submits a form, and to turn a page: a "Next" may as well go on with an order."""
    if control.tag not in _BUTTONS or control.get("type", "").lower() == "button":
        return False
    forms = control.iterancestors(f"{{{XHTML}}}form")
    names = [name for form in forms for name in form.xpath(".//*[@type = 'hidden']/@name")]
    return is_for_paging(control) or any(map(_PAGING_FIELD.search, [control.get("name", ""), *names]))


def _may_say_next(control: etree._Element, label: str) -> bool:
    has_target = (
        fragment_address(control) or target_number(control) is not None or submits_for_paging(control)
    )
    return bool(has_target and next_link_finder.own_cues(control, label))


def _is_live(control: etree._Element, base: str) -> bool:
    return not (
        next_link_finder.is_hidden(control)
        or next_link_finder.in_widget(control)
        or _beside_real_links(control, base)
    )


def _is_scripted(control: etree._Element) -> bool:
    """Whether it is a button, or a link that only a script gives a use."""
    if fragment_address(control) and control.get("href", "#").startswith(("#", "javascript:")):
        usable = True
    elif control.tag == page_numbers.LINK:
        href = control.get("href", "#" if control.get("onclick") else "none")
        usable = href.strip().lower().startswith(("#", "javascript:"))
    else:
        usable = control.tag == _BUTTONS[0] or control.get("type", "").lower() in (
            "submit",
            "image",
            "button",
        )
    return usable and not page_numbers.is_disabled(control)


def is_for_paging(control: etree._Element) -> bool:
    """Whether its script, its name or its place speaks of paging."""
    handler = " ".join(control.get(name, "") for name in ("href", "onclick", "name", *_FRAGMENT_ATTRIBUTES))
    return (
        bool(_PAGES_BY_SCRIPT.search(handler))
        or "data-page" in control.attrib
        or next_link_finder.in_pager(control, {})
    )


def _says_next(control: etree._Element, label: str) -> bool:
    scrolls = _SCROLLS.search(" ".join(control.get(name, "") for name in ("hx-trigger", "class", "id")))
    if scrolls and re.search(r"page|cursor|after|offset|start|more", fragment_address(control), re.I):
        return True
    if _LOADS_MORE.search(f"{label} {control.get('class', '')} {control.get('id', '')}"):
        return True
    said = {
        pager_words.label_says(each)
        for each in (label, control.get("title"), control.get("aria-label"))
        if each
    }
    # Galleries label an icon "Next"; a pager shows the word, or is known by its name or its script.
    if Says.NEXT_PAGE in said or (pager_words.label_says(label) is Says.NEXT and not _is_anchor(control)):
        return True
    return (
        bool(next_link_finder.own_cues(control, label)) and Says.MORE not in said and is_for_paging(control)
    )


def _is_anchor(control: etree._Element) -> bool:
    """Whether it names a part of this page, as the controls of carousels do."""
    return bool(re.match("#.", control.get("href", "")))


def _beside_real_links(control: etree._Element, base: str) -> bool:
    """Where the other pages have links of their own, a dead "next" marks the last page."""
    for holder in islice(control.iterancestors(), 2):
        links = [
            link for link in islice(holder.iter(page_numbers.LINK), 20) if page_numbers.onward(link, base)
        ]
        if any(pager_words.PAGE_NUMBER.search(link.get("href", "")) for link in links):
            return control.tag == page_numbers.LINK
    return False
