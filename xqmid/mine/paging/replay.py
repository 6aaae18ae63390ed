"""The request that a paging control would make, worked out from its form or script without running either."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import webencodings
from lxml import etree

from xqmid.mine.paging import controls, next_link_finder, pager_words
from xqmid.page import XHTML, Page, find_encoding
from xqmid.page.outline import local_name

#: How a source pages where it has no link: `by`, and what that kind needs. docs/paging.md lists them.
Way = Mapping[str, str]

_STRING = r"""(?:"[^"]*"|'[^']*')"""
_CALL = re.compile(rf"([\w$]+)\s*\(((?:{_STRING}|[^()])*)\)")
_POSTBACK = re.compile(rf"(?:__doPostBack|PostBackOptions)\(\s*({_STRING})\s*,\s*({_STRING})")
_VALUE = rf"((?:{_STRING}|\([^()]*\)|[^;\n(){{}}])+)"
_ASSIGNMENT = re.compile(
    rf"""([\w$-]+)["'\])]*\.(?:value\s*=(?!=)|val\()\s*{_VALUE}|"""
    rf"""(?:\.(action|method)\s*=(?!=)|["'](action|method)["']\s*,)\s*{_VALUE}|"""
    rf"\b(location)(?:(?:\.href|\.search)?\s*=(?!=)|\.assign\(|\.replace\()\s*{_VALUE}|"
    rf"\b(?:var|let|const)\s+([\w$]+)\s*=\s*{_VALUE}"
)
#: Characters of a function's text that are read.
_LONGEST_FUNCTION = 4000
_NEVER_SENT = frozenset({"submit", "button", "image", "reset", "file", "password"})
#: A control with such a name does something other than turn a page, whatever it says.
_ACTS = re.compile(r"wizard|step|checkout|payment|confirm|delete|survey", re.IGNORECASE)
_USUAL_PARAMETERS = ("page", "p", "pageNo", "pageIndex")


class NextRequest(NamedTuple):
    """The request for a list's next page."""

    url: str = ""
    #: The fields to post, or None for a GET.
    form: list[tuple[str, str]] | None = None
    encoding: str = "utf-8"
    #: Whether the reply is only a part of a page, which a script would put into the first.
    fragment: bool = False
    #: Whether the site promised no such page, so that asking may only show that the list has ended.
    guessed: bool = False
    #: The parameter of an API that was set in `url`. A source that posts a form sets it there too.
    parameter: str = ""


def candidate_ways(page: Page) -> Iterator[Way]:
    """The ways in which the page's next control may work, the surest first."""
    if (control := controls.find_next_control(page, lenient=True)) is None:
        return
    yield from ({"by": by} for by in ("fragment", "postback", "script", "form"))
    # The script is in a file that is not read, so only fetching the second page can tell what it sets.
    if controls.target_number(control) is not None:
        fields = [each.get("name", "") for each in page.tree.iter(f"{{{XHTML}}}input")]
        yield from ({"by": "field", "name": name} for name in _paging_names(fields))
        named = re.findall(r"""["'?&](\w+)["'=]""", _function(page, controls.handler_of(control))[0])
        names = _paging_names([*dict(parse_qsl(urlsplit(page.url or "").query)), *named, *_USUAL_PARAMETERS])
        yield from ({"by": "parameter", "name": name} for name in names)


def replay(page: Page, way: Way) -> NextRequest | None:
    """The request that the page's next control makes in this way; None if it has no control that does."""
    if (control := controls.find_next_control(page, lenient=True)) is None:
        return None
    number, name = controls.target_number(control), way.get("name", "")
    if _ACTS.search(" ".join([controls.handler_of(control), control.get("name", ""), control.get("id", "")])):
        return None
    with suppress(ValueError):  # An address that is no URL leads nowhere.
        match way["by"]:
            case "form" if control.tag == controls.OPTION:
                return _choose(page, control)
            case "fragment" if address := controls.fragment_address(control):
                values = json.loads(control.get("hx-vals", "{}"))
                given = {name: control.get(f"data-{name}") for name in ("offset", "start", "cursor", "after")}
                named = {
                    name: value for name, value in {"page": number, **given}.items() if value is not None
                }
                values = values if re.search(r"[=/]\d", address) else named | values
                return NextRequest(with_parameters(urljoin(page.base, address), values), fragment=True)
            case "postback" if found := _POSTBACK.search(controls.handler_of(control)):
                values = {"__EVENTTARGET": found[1][1:-1], "__EVENTARGUMENT": found[2][1:-1]}
                return _submit(page, _form_of(page, control, values), values)
            case "script":
                return _run(page, control)
            case "form" if controls.submits_for_paging(control):
                own = {key: control.get(f"form{key}", "") for key in ("action", "method")}
                return _submit(page, _form_of(page, control, {}), _pressed(control), **own)
            case "field" if number is not None:
                return _submit(page, _form_of(page, None, {name: ""}), {name: str(number)})
            case "parameter" if number is not None:
                return NextRequest(with_parameters(page.url or "", {name: number}))
    return None


def with_parameters(url: str, values: Mapping[str, object]) -> str:
    """The URL with these parameters set. The others keep their spelling."""
    path, _, query = url.partition("#")[0].partition("?")
    kept = [pair for pair in query.split("&") if pair and next(iter(parse_qsl(pair, True)))[0] not in values]
    return f"{path}?{'&'.join([*kept, urlencode(values)])}" if values else url


def form_encoding(page: Page) -> str:
    """The encoding in which a browser sends the page's forms."""
    declared = page.tree.xpath("//*[local-name() = 'meta']/@*[name() = 'charset' or contains(., 'charset=')]")
    labels = [page.encoding, *(each.rpartition("=")[2].strip("'\"; ") for each in declared)]
    encoding = next(filter(None, map(find_encoding, labels)), "utf-8")
    return "utf-8" if encoding.startswith("utf-") else encoding


def _paging_names(names: list[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if pager_words.PAGE_PARAMETER.fullmatch(name)]


def _choose(page: Page, option: etree._Element) -> NextRequest | None:
    """Goes to the address that an option holds, or else sends its value under its list's name."""
    select = next(option.iterancestors(f"{{{XHTML}}}select"))
    value = option.get("value", (option.text or "").strip())
    if re.search("[/?]", value):
        return NextRequest(urljoin(page.base, value))
    values = {select.get("name") or "page": value}
    submitted = _submit(page, _form_of(page, select, {}), values)
    return submitted or NextRequest(with_parameters(page.url or "", values))


def _run(page: Page, control: etree._Element) -> NextRequest | None:
    """Reads the assignments of the control's handler, and of the page's function that it calls."""
    script, known = _function(page, controls.handler_of(control))
    known["location.pathname"] = known["window.location.pathname"] = urlsplit(page.url or "").path
    fields, form = {}, {}
    for found in _ASSIGNMENT.finditer(script):
        name, expression = filter(None, found.groups())
        value = _evaluate(expression, known)
        if found[8]:
            known |= {} if value is None else {name: value}
        elif value is None:
            if not found[1]:
                return None
        elif found[6]:
            return NextRequest(urljoin(page.base, value))
        elif found[1]:
            fields[next(iter(page.tree.xpath("//*[@id = $id]/@name", id=name)), name)] = value
        else:
            form[name] = value
    turns_page = (
        _paging_names(list(fields))
        or controls.is_for_paging(control)
        or next_link_finder.text_of(control).isdigit()
    )
    if not ((fields or form) and "submit" in script and turns_page):
        return None
    named = [
        each for each in _forms(page) if {each.get("name"), each.get("id")} & {*re.findall(r"[\w-]+", script)}
    ]
    return _submit(page, named[0] if named else _form_of(page, control, fields), fields, **form)


def _function(page: Page, handler: str) -> tuple[str, dict[str, str]]:
    """The handler with the body of the page's function that it calls, and that function's arguments."""
    scripts = "\n".join(each.text or "" for each in page.tree.iter(f"{{{XHTML}}}script"))
    for called, arguments in _CALL.findall(handler):
        name = re.escape(called)
        head = (
            rf"(?:function\s+{name}|(?<![\w$]){name}\s*[=:]\s*(?:function)?)\s*\(([^()]*)\)\s*(?:=>\s*)?\{{"
        )
        if found := re.search(head, scripts):
            body, depth = scripts[found.end() :][:_LONGEST_FUNCTION], 1
            for brace in re.finditer("[{}]", body):
                if not (depth := depth + (1 if brace[0] == "{" else -1)):
                    body = body[: brace.start()]
                    break
            values = [each.strip("\"'") for each in re.findall(rf"{_STRING}|[^\s,]+", arguments)]
            names = re.findall(r"[\w$]+", found[1])
            return re.sub(r"(?m)^\s*//.*", "", body), dict(zip(names, values, strict=False))
    return handler, {}


def _evaluate(expression: str, known: Mapping[str, str]) -> str | None:
    """The value of strings, numbers and known names joined by +; None for any other expression."""
    expression = re.sub(
        r"\b(?:encodeURIComponent|parseInt|Number|String)\(([\w$]+)[^()]*\)", r"\1", expression
    )
    expression = re.sub(
        r"`([^`]*)`", lambda text: re.sub(r"\$\{(\w+)\}", r'"+\1+"', f'"{text[1]}"'), expression
    )
    parts = [
        term[1:-1] if term[0] in "\"'" else term if term.isdigit() else known.get(term)
        for term in re.findall(rf"{_STRING}|[^\s+]+", expression)
    ]
    return None if None in parts or not parts else "".join(map(str, parts))


def _forms(page: Page) -> list[etree._Element]:
    return list(page.tree.iter(f"{{{XHTML}}}form"))


def _form_of(page: Page, control: etree._Element | None, fields: Mapping[str, str]) -> etree._Element | None:
    """The form that has one of the fields, or else the control's own."""
    forms = [each for each in _forms(page) if fields.keys() & set(each.xpath(".//@name"))]
    if control is not None:
        forms += [each for each in _forms(page) if each.get("id", "") == control.get("form")]
        forms += control.iterancestors(f"{{{XHTML}}}form")
    return forms[0] if forms else None


def _pressed(control: etree._Element) -> dict[str, str]:
    name = control.get("name")
    if name and control.get("type", "").lower() == "image":
        return {f"{name}.x": "1", f"{name}.y": "1"}
    return {name: control.get("value", "")} if name else {}


def _submit(
    page: Page, form: etree._Element | None, values: Mapping[str, str], action: str = "", method: str = ""
) -> NextRequest | None:
    if form is None:
        return None
    pairs = [(name, value) for name, value in _fields(form) if name not in values] + list(values.items())
    address = action or form.get("action", "").strip()
    url = urljoin(page.base, address) if address else page.url or ""
    encoding = find_encoding(form.get("accept-charset")) or form_encoding(page)
    if (method or form.get("method", "")).lower() != "post":
        codec = (webencodings.lookup(encoding) or webencodings.UTF8).codec_info.name
        query = urlencode(pairs, encoding=codec, errors="xmlcharrefreplace")
        return NextRequest(f"{re.split('[?#]', url)[0]}?{query}")
    return (
        NextRequest(url, pairs, encoding)
        if urlsplit(url).hostname == urlsplit(page.url or "").hostname
        else None
    )


def _fields(form: etree._Element) -> Iterator[tuple[str, str]]:
    """What a browser sends of a form that nobody has touched."""
    for field in form.xpath(".//*[@name != ''][not(@disabled)]"):
        tag, kind, name = local_name(field.tag), field.get("type", "").lower(), field.get("name")
        if tag == "select":
            options = list(field.iter(f"{{{XHTML}}}option"))
            chosen = [each for each in options if "selected" in each.attrib]
            for option in chosen or options[: "multiple" not in field.attrib]:
                yield name, option.get("value", (option.text or "").strip())
        elif tag == "textarea":
            yield name, field.text or ""
        elif tag == "input" and kind in ("checkbox", "radio"):
            yield from [(name, field.get("value", "on"))] * ("checked" in field.attrib)
        elif tag == "input" and kind not in _NEVER_SENT:
            yield name, field.get("value", "")
