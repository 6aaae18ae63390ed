"""A `Pattern` printed as a standalone XQuery main module: the site's part, then the helpers that it calls."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from textwrap import indent

from xqmid.page import XHTML
from xqmid.pattern import ABSENT, POSTS, Field, Pattern
from xqmid.rule.conversions import print_readers
from xqmid.rule.prolog import list_declarations, shorten_comment
from xqmid.rule.selector_printer import WIDTH, print_selector, share_steps
from xqmid.xquery import comment, literal, regex_literal

#: The element by which a `trial` reports a text that no field has read.
UNREAD = "xqmid-unread"
_VERSION = 'xquery version "3.1";'
_HELPERS = "(: Helpers. :)"
_SAMPLE_WIDTH = 36
#: Sample values line up in this column, if their line leaves room.
_SAMPLE_COLUMN = 96
_PREFIXES = {"h": XHTML, "map": "http://www.w3.org/2005/xpath-functions/map"}


def print_rule(pattern: Pattern, *, trial: bool = False) -> str:
    """The rule. The same pattern always gives the same text.

    In a `trial`, each record is followed by an `UNREAD` element for each text that would be `other`.
    """
    readers = print_readers(pattern)
    content = []
    if pattern.next:
        link = print_selector(pattern.next, "$page", as_step=True)
        content.append(f"local:url({link}[1]) ! attribute next {{ . }},")
    content += _print_records(pattern, readers.calls, trial)
    root = indent(_print_element(pattern.name, content), "  ")
    own = [f"declare function local:page($page as document-node()) as element() {{\n{root}\n}};"]
    if pattern.notice:
        words = _print_list(re.findall(r".{1,120}(?:\||$)|.+", pattern.notice), " ||")
        own.append(f"declare function local:no-results() as xs:string {{ {words} }};")
    about = f"The rule for {pattern.name}. The context item is a page's XHTML, as xqmid tidy writes it."
    own += [_print_shaped(pattern.shape)] if pattern.shape else []
    body = "local:shaped(local:page(.))" if pattern.shape else "local:page(.)"
    return _print_module(pattern, about, own, readers.declarations, body)


def print_shaping(shape: str) -> str:
    """A main module that gives the plain records in its context item that shape."""
    return _print_module(Pattern("", ()), "", [_print_shaped(shape)], (), "local:shaped(/*)")


def _print_shaped(shape: str) -> str:
    content = indent(f"$records/@next ! processing-instruction next {{ . }},\n{shape}", "  ")
    return f"declare function local:shaped($records as element()) as node() {{ document {{\n{content}\n}} }};"


def print_query(pattern: Pattern, body: str) -> str:
    """A main module around `body`, with all that the pattern's selectors may rely on."""
    variables = [f"declare variable ${name} := {expression};" for name, expression in pattern.variables]
    return _print_module(pattern, "", variables, print_readers(pattern).declarations, body)


def is_rule(query: str) -> bool:
    """Whether a printed query is a rule, as against a question of `print_query`'s."""
    return query.startswith(f"{_VERSION}\n(:~ The rule for ")


def with_samples(fields: Sequence[Field], values: Mapping[str, str], above: str = "") -> tuple[Field, ...]:
    """The fields, each with the start of the value that is given for its path."""
    sampled = []
    for field in fields:
        value = values.get(above + field.name, "")
        if field.read != "text":
            # The rest of a URL depends on where the page was, and its query may hold a secret.
            value = re.split("[?#;]", value)[0].rstrip("/").rpartition("/")[2]
        sample = value if len(value) <= _SAMPLE_WIDTH else value[: _SAMPLE_WIDTH - 1] + "…"
        parts = with_samples(field.parts, values, f"{above}{field.name}/")
        sampled.append(replace(field, sample="" if parts else sample, parts=parts))
    return tuple(sampled)


def _print_module(pattern: Pattern, about: str, own: list[str], readers: Sequence[str], body: str) -> str:
    helpers = [*readers, *list_declarations("\n".join([*own, *readers, body]))]
    code = "\n".join([*own, "", _HELPERS, *map(shorten_comment, helpers), "", body, ""])
    header = [_VERSION, *([f"(:~ {comment(about)} :)"] if about else [])]
    for prefix, uri in _PREFIXES.items():
        if prefix == "h" or f"{prefix}:" in code:
            header.append(f'declare namespace {prefix} = "{uri}";')
    if pattern.namespace:
        header.append(f"declare default element namespace {literal(pattern.namespace)};")
    return "\n".join([*header, "", code])


def _print_records(pattern: Pattern, calls: Mapping[str, str], trial: bool) -> list[str]:
    """The clauses that give the records' elements."""
    lines = [f"let ${name} := {print_selector(value, '$page')}" for name, value in pattern.variables]
    records = print_selector(pattern.records, "$page")
    if pattern.notice:
        records = f"local:unless-notice({records}, local:no-results())"
    marks = [
        (f"{print_selector(mark, '$record', as_step=True)}[1] ! attribute {name} {{ . }}", "")
        for name, mark in pattern.marks
    ]
    shared, selectors = share_steps([_allow_for_sales(field, pattern) for field in pattern.fields])
    fields = [
        _print_field(replace(field, select=select), "", "$record", calls)
        for field, select in zip(pattern.fields, selectors, strict=True)
    ]
    item = _print_element(pattern.record, _print_sequence(marks + fields))
    lines += [f"for $record in {records}", *(f"let {name} := {value}" for name, value in shared.items())]
    lines += [f"let $item := {item}"]
    required = [field.name for field in pattern.fields if field.required]
    checks = [f"where local:has-fields($item, ({_print_list(required, ',')}))"] * bool(required)
    given = _print_own_fields(pattern)
    if not pattern.other:
        # A record that has none of the declared fields is still a record.
        return [
            *lines,
            f"where {given}" + " or local:text($record)" * pattern.closed,
            *checks,
            "return $item",
        ]
    known = f"({_print_list(pattern.known or (), ',')})"
    own = f"local:without($record, $record/*[descendant-or-self::* intersect ${POSTS}])"
    unread = f"local:unread({own if POSTS in dict(pattern.variables) else '$record'}, $item, {known})"
    if pattern.kind == "json":
        unread = f'local:json-unread($record, "", {known})'
    # A JSON record whose keys are all new is kept, as `other`.
    lines.append(f"where {given}" + " or $record/*[@key]/text()" * (pattern.kind == "json"))
    lines += checks
    if trial:
        report = f'<{UNREAD} rest="{{ ?rest }}" place="{{ ?place }}"/>'
        return [*lines, f"return ($item, {unread} ! {report})"]
    other = f"$other ! <{pattern.other}>{{ . }}</{pattern.other}>"
    widened = f"<{pattern.record}>{{ $item/(@*, *), {other} }}</{pattern.record}>"
    return [
        *lines,
        f"let $other := {unread}?text",
        f"return if ($other[1]) then {widened} else $item",
    ]


def _print_own_fields(pattern: Pattern) -> str:
    """The fields that make an entry a record. Even a banner has the heading that it stands under."""
    above = [each.name for each in pattern.fields if _is_heading_above(each)]
    is_partial = 0 < len(above) < len(pattern.fields) and pattern.kind == "list"
    return "$item/*" + f"[not(local-name() = ({_print_list(above, ',')}))]" * is_partial


def _is_heading_above(field: Field) -> bool:
    """Whether it is the nearest text before the record or its wrapper, as a section's heading is."""
    steps = [step for step in field.selector.path if step.axis != "parent"]
    if [step.axis for step in steps] != ["preceding-sibling"]:
        return False
    return [*map(str, steps[0].predicates[-2:])] == ["local:text(.)", "1"]


def _allow_for_sales(field: Field, pattern: Pattern) -> str:
    """The field's selector. A table's cell for an amount may come to show the former one too, struck out."""
    is_amount = field.type.name == "money" and not (field.cut or field.repeated or field.parts)
    is_wrapped = pattern.kind == "table" and is_amount and "local:unstruck" not in field.select
    return f"local:unstruck({field.select})" if is_wrapped else field.select


def _print_field(field: Field, above: str, owner: str, calls: Mapping[str, str]) -> tuple[str, str]:
    """The expression for all of a field's elements within `owner`, a variable; and its sample value."""
    name, call = field.name, calls.get(above + field.name)
    first = "" if field.repeated else "[1]"
    if field.select == ABSENT:
        return "()", f"{name} was not found on this site"
    if field.parts or (field.linked and (field.cut or field.read != "text")):
        return _print_whole(field, above, owner, calls), field.sample
    nodes = print_selector(field.select, owner)
    if field.linked:
        value = f"?text ! ({call})" if call else "?text"
        values, content = f"local:linked({nodes})", f"?href, {value}"
    else:
        values, content = _print_values(field, nodes), call or "."
    return f"{values}{first} ! <{name}>{{ {content} }}</{name}>", field.sample


def _print_values(field: Field, nodes: str) -> str:
    """The expression for the field's texts or URLs, none of them empty."""
    if field.read != "text":
        return f"local:{'links' if field.read == 'url' else 'images'}({nodes})"
    return f"local:cuts({nodes}, {regex_literal(field.cut)})" if field.cut else f"local:texts({nodes})"


def _print_whole(field: Field, above: str, owner: str, calls: Mapping[str, str]) -> str:
    """A field whose element needs the node as well as its value."""
    path = above + field.name
    content = [("local:href($node)", "")] if field.linked else []
    if field.parts:
        # An object in JSON has no text of its own.
        content[:0] = [] if "json" in field.type.spelling else [("attribute text { $text }", "")]
        content += [_print_field(part, f"{path}/", "$node", calls) for part in field.parts]
    else:
        content.append((f"$text ! ({calls[path]})" if path in calls else "$text", ""))
    nodes = print_selector(field.select, owner)
    element = _print_element(field.name, _print_sequence(content))
    loop = f"for $node in {nodes}, $text in {_print_values(field, '$node')} return {element}"
    return f"({loop}){'' if field.repeated else '[1]'}"


def _print_element(name: str, lines: list[str]) -> str:
    inside = indent("\n".join(lines), "  ")
    return f"<{name}>{{\n{inside}\n}}</{name}>"


def _print_sequence(entries: list[tuple[str, str]]) -> list[str]:
    """Expressions with commas between them, each followed by its sample value."""
    lines = []
    for at, (expression, sample) in enumerate(entries, 1):
        line = expression + "," * (at < len(entries))
        if sample := comment(sample):
            line += " " * max(2, _SAMPLE_COLUMN - len(line.rpartition("\n")[2])) + f"(: {sample} :)"
        lines.append(line)
    return lines or ["()"]


def _print_list(texts: Sequence[str], joint: str) -> str:
    """String literals with `joint` between them, in lines that fit."""
    lines = [""]
    for text in map(literal, texts):
        if lines[-1] and len(lines[-1]) + len(text) > WIDTH - 30:
            lines.append(text)
        else:
            lines[-1] += f"{joint} " * bool(lines[-1]) + text
    return f"{joint}\n  ".join(lines)
