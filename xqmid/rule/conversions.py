"""Prints the functions that convert a rule's typed fields, each for the spelling of its own site.

A regular expression costs Saxon ten times what the rest of a conversion does. So the commonest shapes of
text are told by their digits alone, and only the others meet the expression.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from textwrap import indent
from typing import NamedTuple

from xqmid.pattern import Pattern, ValueType
from xqmid.rule.selector_printer import WIDTH
from xqmid.values.column import LONGEST, to_ascii
from xqmid.values.spelling import (
    RAISED,
    DateSpelling,
    NumberSpelling,
    load_date_spelling,
    load_number_spelling,
)
from xqmid.xquery import comment, literal

_SHAPE = 'translate($text, "123456789", "000000000")'
#: A long text never meets an expression.
_SHORT_TEXT = f"$text[string-length() le {LONGEST}]"
_APPROXIMATE = 'attribute approximate { "true" }'
_GROUP_NAME = re.compile(r"\?P<\w+>")
_MOST_SHAPES = 6
#: A sign or unit of up to so many characters is simply deleted from the text.
_SHORT_AFFIX = 4
#: The Gregorian year for the one in `$part[1]`.
_ERAS = {
    "japanese": "number($part[1]) ! (. + (if (. lt 200) then 1825 else if (. lt 300) then 1788 else 1718))",
    "buddhist": "number($part[1]) ! (if (. gt 2400) then . - 543 else .)",
    "minguo": "number($part[1]) ! (if (. lt 1000) then . + 1911 else .)",
}


class Readers(NamedTuple):
    """How a rule converts its typed fields."""

    #: By the field's path: its element's content, with the field's text as the context item.
    calls: Mapping[str, str]
    #: The functions that those call, beyond the library's.
    declarations: Sequence[str]


def print_readers(pattern: Pattern) -> Readers:
    """The conversions of all the pattern's fields that are not plain text. Fields spelt alike share one."""
    calls: dict[str, str] = {}
    alike: dict[str, list[tuple[str, ValueType]]] = {}
    for path, field in pattern.walk():
        kind = field.type
        if "json" in kind.spelling and not field.parts:
            calls[path] = f"local:json-{kind.name}(.)"
        elif field.read == "text" and kind.name == "uri" and not field.parts:
            calls[path] = "local:uri(.)"
        elif field.read == "text" and kind.name != "text" and not field.parts:
            spelling = sorted(
                each for each in kind.spelling.items() if each[0] not in ("sample", "shapes", "order")
            )
            alike.setdefault(repr((kind.name, spelling)), []).append((path, kind))
    declarations: list[str] = []
    taken: set[str] = set()
    for fields in alike.values():
        kind = fields[0][1]
        base = "date-time" if kind.name == "dateTime" else kind.name
        name = next(
            each for n in range(len(taken) + 1) if (each := base + f"-{n + 1}" * bool(n)) not in taken
        )
        taken.add(name)
        calls |= {path: f"local:{name}(.)" for path, _ in fields}
        if kind.name in ("date", "dateTime"):
            dated = load_date_spelling(kind)
            declarations += [_print_period_reader(name, dated)] if dated.ranged else []
            declarations += _print_date_reader(name + "-alone" * bool(dated.ranged), base != "date", dated)
        else:
            spelt = load_number_spelling(kind)
            shapes = [shape for _, each in fields for shape in each.spelling.get("shapes", ())]
            shapes = [each for each in dict.fromkeys(shapes) if _split_shape(each) == _split_shape(shapes[0])]
            spelt = replace(spelt, shapes=sorted(shapes[:_MOST_SHAPES], key=len))
            declarations.append(_print_number_reader(name, kind.name == "integer", spelt))
    return Readers(calls, declarations)


def _print_number_reader(name: str, is_integer: bool, spelling: NumberSpelling) -> str:
    general = _print_general_number(is_integer and not spelling.fractions, spelling)
    branches = []
    if spelling.shapes:
        before, after = _split_shape(spelling.shapes[0])
        test = f"{_SHAPE} = {_print_sequence(map(literal, spelling.shapes))}"
        test += "" if before else ' and ($text ge "1" or $text eq "0")'
        number = _print_plain_number(spelling, before, after)
        content = ", ".join(
            [*_print_constants(spelling, spelling.shapes[0]), "attribute text { $text }", number]
        )
        branches.append(f"if ({test})\nthen ({content})\nelse ")
    if spelling.words:
        words = _print_map({word: literal(value) for word, value in spelling.words.items()})
        content = ", ".join(
            [*_print_constants(spelling, spelling.sample), "attribute text { $text }", "$word"]
        )
        general = (
            f"\nlet $word := {words}(lower-case($text))\nreturn if ($word) then ({content}) else {general}"
        )
    body = ("".join(branches) + general).replace("else \n", "else\n").strip()
    return _print_function(name, spelling.sample, body)


def _print_plain_number(spelling: NumberSpelling, before: str, after: str) -> str:
    """The number in XML's spelling, of a text that has one of the shapes."""
    marks = {mark for shape in spelling.shapes for mark in shape.removeprefix(before).removesuffix(after)} - {
        "0"
    }
    text, dropped = "$text", marks - {spelling.mark} | set(before + after)
    if spelling.mark in marks & dropped or len(before + after) > _SHORT_AFFIX:
        text = f"substring($text, {len(before) + 1}, string-length($text) - {len(before + after)})"
        dropped = marks - {spelling.mark}
    comma = "," * (spelling.mark == "," and "," in marks)
    old = comma + "".join(sorted(dropped))
    return f'translate({text}, {literal(old)}, "{"." * len(comma)}")' if old else text


def _print_constants(spelling: NumberSpelling, text: str) -> list[str]:
    """The currency and the unit of a plain text."""
    match = re.match(spelling.expression, text.replace("0", "1", 1))
    part = match.groupdict("") if match else {}
    sign = f"{part.get('before', '')}#{part.get('after', '')}"
    attributes = {"currency": spelling.signs.get(sign), "unit": spelling.unit}
    return [f"attribute {name} {{ {literal(value)} }}" for name, value in attributes.items() if value]


def _print_general_number(is_whole: bool, spelling: NumberSpelling) -> str:
    """The element's content for any text that the expression matches."""
    text = _print_plain(_SHORT_TEXT, spelling.digits, spelling.rewrites)
    if spelling.raised:
        text += f'\n  => replace("[.,]? ?([{RAISED}]{{2}})", "{spelling.mark}$1")'
    templates = ["{minus}{minus2}{number}", "{factor}", "{before}#{after}"]
    helper = "sum" if spelling.majors else "range" if spelling.ranged else "number"
    if helper != "number":
        templates += ["{max}", "{maxfactor}", "{maxafter}", "{major}", "{majorfactor}"]
    replaced = _print_replace(text, spelling.expression, templates)

    old = "−–" + RAISED * spelling.raised + spelling.mark * (spelling.mark != ".")
    new = "--" + "0123456789" * spelling.raised + "." * (spelling.mark != ".")
    dropped = {"'": "'’", ".": ". "}.get(spelling.group, spelling.group)
    settings = {
        "marks": _print_sequence([literal(old + dropped), literal(new)]),
        "whole": "true()" * is_whole,
        "unit": spelling.unit and literal(spelling.unit),
        "rounded": spelling.unit and spelling.rounded and _print_sequence(map(literal, spelling.rounded)),
        "factors": spelling.factors and _print_map(spelling.factors),
        "signs": spelling.signs
        and _print_map({sign: literal(code) for sign, code in spelling.signs.items()}),
    }
    given = _print_map({name: str(value) for name, value in settings.items() if value})
    return f'local:typed($text, local:{helper}(tokenize({replaced}, "&#9;"),\n  {given}))'


def _print_period_reader(name: str, spelling: DateSpelling) -> str:
    ends = _print_plain(_SHORT_TEXT, spelling.digits, spelling.ranged)
    return _print_function(
        name, "", f'local:period($text, tokenize({ends}, "&#9;") ! [local:{name}-alone(.)])'
    )


def _print_date_reader(name: str, is_timed: bool, spelling: DateSpelling) -> list[str]:
    """The function, after the table of months if it needs one."""
    groups = [re.compile(layout).groupindex for layout in spelling.layouts]
    century = "25" if spelling.era == "buddhist" else "20"
    time = ["{hour}", "{minute}", "{second}", "{half}{half2}{until}{half3}", "{zone}"] if is_timed else []
    text = _print_plain(f"lower-case({_SHORT_TEXT})", spelling.digits, spelling.rewrites)
    is_simple = len(groups) == 1 and not (spelling.digits or spelling.rewrites)
    replaced, templates = [], []
    for layout, names in zip(spelling.layouts, groups, strict=True):
        year = f"{century}{{short}}" if "short" in names else "{year}"
        date = ["ago", "{span}", "{count}"] if "span" in names else [year, "{month}", "{day}"]
        templates.append(date + time)
        replaced.append(_print_replace(text if is_simple else "$plain", layout, date + time))
    if is_simple:
        parts = f'tokenize({replaced[0]}, "&#9;")'
    else:
        listed = indent(",\n".join(replaced), "  ")
        parts = f'tokenize(head((\n{listed}\n)[contains(., "&#9;")]), "&#9;")'
    if cut := _print_cut(spelling, templates):
        parts = f"{cut}\n  else {parts}"
    clauses = [f"let $plain := {text}"] * (not is_simple) + [
        f"let $part := {parts}",
        "where exists($part[2])",
    ]

    month, declarations = "$part[2]", []
    if spelling.months:
        table = f"$local:{name}-months"
        months = _print_sequence(map(literal, spelling.months))
        entries = f"for $names at $month in {months}\nreturn tokenize($names) ! map:entry(., $month)"
        declarations.append(f"declare variable {table} := map:merge(\n{indent(entries, '  ')}\n);")
        is_mixed = any("(?P<month>[0-9]" in layout for layout in spelling.layouts)
        month = f"head(({table}?($part[2]), $part[2]))" if is_mixed else f"{table}?($part[2])"
    calendar = "persian-day" if spelling.era == "persian" else "day"
    day = f"local:{calendar}({_ERAS.get(spelling.era, '$part[1]')}, {month}, $part[3])"
    if spelling.ahead:
        day = f"if ($part[1]) then {day} else local:day-near({month}, $part[3], {spelling.ahead})"
    if spelling.spans:
        spans = _print_map({word: literal(span) for word, span in spelling.spans.items()})
        day = f'if ($part[1] eq "ago") then local:ago($part[3], {spans}?($part[2]))\n  else {day}'
    if is_timed:
        zoned = any("zone" in names for names in groups)
        clock = "(subsequence($part, 4, 4), local:zone($part[8]))" if zoned else "subsequence($part, 4)"
        clauses += [f"for $day in {day}", f"return local:moment($day, {clock})"]
    elif spelling.spans:
        clauses += [
            f"for $day in {day}",
            f'return ({_APPROXIMATE}[$part[1] eq "ago" and $part[3]], substring($day, 1, 10))',
        ]
    else:
        clauses.append(f"return {day}")
    inside = indent("\n".join(clauses), "  ")
    return [*declarations, _print_function(name, spelling.sample, f"local:typed($text,\n{inside})")]


def _print_cut(spelling: DateSpelling, templates: list[list[str]]) -> str:
    """The branch that takes the parts from their places, for a text that has the sample's shape in digits."""
    tried = ((re.match(each, spelling.sample.lower()), at) for at, each in enumerate(spelling.layouts))
    match, template = next(((found, templates[at]) for found, at in tried if found), (None, []))
    if not (match and match.groupdict("").get("month", "").isdigit()) or len(spelling.sample) != len(
        match.string
    ):
        return ""

    def cut(name: str) -> str:
        start, end = match.span(name) if match.groupdict().get(name) else (0, 0)
        return (
            f"substring($text, {start + 1}, {end - start})"
            if re.search("[0-9]", match.string[start:end])
            else literal(match.string[start:end])
        )

    parts = []
    for each in template:
        pieces = [
            cut(piece[1:-1]) if piece[0] == "{" else literal(piece)
            for piece in re.findall(r"{\w+}|\w+", each)
        ]
        parts.append(" || ".join(piece for piece in pieces if piece != '""') or '""')
    while (
        parts[-1] == '""'
        and "zone" not in match.groupdict()
        and not any("<zone>" in each for each in spelling.layouts)
    ):
        parts.pop()
    shape = literal(re.sub("[0-9]", "0", spelling.sample))
    is_recent = f' and {cut("short")} lt "40"' if "short" in match.groupdict() and not spelling.era else ""
    return f"if ({_SHAPE} eq {shape}{is_recent})\n  then {indent(_print_sequence(parts), '  ').strip()}"


def _print_function(name: str, sample: str, body: str) -> str:
    about = f"(:~ Reads such as {comment(sample)} :)\n" if sample else ""
    return (
        f"{about}declare function local:{name}($text as xs:string) as item()+ {{\n{indent(body, '  ')}\n}};"
    )


def _print_plain(text: str, digits: str, rewrites: Iterable[Sequence[str]]) -> str:
    if digits:
        text = f"translate({text}, {literal(digits)},\n  {literal(to_ascii(digits))})"
    return text + "".join(f"\n  => replace({literal(old)}, {literal(new)})" for old, new in rewrites)


def _print_replace(text: str, expression: str, templates: Iterable[str]) -> str:
    """A call that sets the templates apart by tabs, each with the expression's groups for their names."""
    groups = re.compile(expression).groupindex
    numbered = re.sub(
        r"{(\w+)}", lambda name: f"${groups[name[1]]}" if name[1] in groups else "", "\t".join(templates)
    )
    # Saxon compiles an expression anew for each value, unless it is one literal.
    spelt = literal(_GROUP_NAME.sub("", expression))
    return f"replace({text},\n  {spelt}, {literal(numbered).replace('&#x9;', '&#9;')})"


def _print_map(entries: Mapping[str, str]) -> str:
    return f"map {{ {_fill(f'{literal(key)}: {value}' for key, value in entries.items())} }}"


def _print_sequence(items: Iterable[str]) -> str:
    listed = list(items)
    return listed[0] if len(listed) == 1 else f"({_fill(listed)})"


def _fill(items: Iterable[str]) -> str:
    """The items with commas between them, in lines that fit."""
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1] + item) > WIDTH - 12:
            lines.append("")
        lines[-1] += f", {item}" if lines[-1] else item
    return ",\n  ".join(lines)


def _split_shape(shape: str) -> tuple[str, str]:
    """What stands before and after the number."""
    return shape[: shape.index("0")], shape[shape.rindex("0") + 1 :]
