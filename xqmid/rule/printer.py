"""A `Pattern` printed as a standalone XQuery main module."""

import re
from textwrap import indent

from xqmid import xquery
from xqmid.page import XHTML
from xqmid.pattern import Field, Pattern
from xqmid.rule import conversions
from xqmid.rule.line_wrap import wrapped
from xqmid.rule.prolog import declarations

_BRACKETED = re.compile(r'"[^"]*"|\([^()"]*\)|\[[^\[\]"]*\]')
_PLAIN_PATH = re.compile(r"[\w.:/@*-]+")
_CALL = re.compile(r"local:|\$")
_OWN_PART = "(: ==================== Records and fields ==================== :)"
_WHERE_TO_EDIT = (
    'General functions come first; all that is particular to the site is under "Records and fields".'
)


def print_rule(pattern: Pattern) -> str:
    """The rule. The same pattern always gives the same text."""
    about = f"The rule for {pattern.name}. The context item is a page's XHTML, as xqmid tidy writes it."
    return print_query(pattern, print_body(pattern), about)


def print_body(pattern: Pattern) -> str:
    """The expression with which the rule ends."""
    content = [f"{_from('$record', mark)}[1] ! attribute {name} {{ . }}" for name, mark in pattern.marks]
    content += [_field(field, "$record") for field in pattern.fields]
    record = _element(pattern.record, content)
    body = [f"for $record in {pattern.records}\nreturn\n{indent(record, '  ')}[*]"]
    if pattern.next:
        body.insert(0, f"({pattern.next})[1] ! local:url(.) ! attribute next {{ . }}")
    return wrapped(_element(pattern.name, body))


def print_query(pattern: Pattern, body: str, about: str = "") -> str:
    """A main module around `body`, with all that the pattern's selectors may rely on."""
    header = ['xquery version "3.1";']
    if about:
        header.append(f"(:~ {xquery.comment(about)}\n    {_WHERE_TO_EDIT} :)")
    return "\n".join([*header, print_namespaces(pattern.namespace), "", _declared(pattern, body + "\n")])


def print_namespaces(default: str = "") -> str:
    """The declarations of the prefixes that rules use, and of their output's namespace if it has one."""
    lines = [
        f'declare namespace h = "{XHTML}";',
        'declare namespace map = "http://www.w3.org/2005/xpath-functions/map";',
    ]
    if default:
        lines.append(f"declare default element namespace {xquery.literal(default)};")
    return "\n".join(lines)


def body_of(pattern: Pattern, query: str) -> str | None:
    """The body of a query of `print_query`'s; `None` if its declarations are not those printed today."""
    body = query.partition(_opening(pattern))[2]
    return body if body and query.endswith(_declared(pattern, body)) else None


def _declared(pattern: Pattern, body: str) -> str:
    """`body` with the declarations that it needs."""
    own = _opening(pattern) + body
    return "\n\n".join([*declarations(own), own])


def _opening(pattern: Pattern) -> str:
    variables = (f"declare variable ${name} := {expression};\n" for name, expression in pattern.variables)
    return f"{_OWN_PART}\n{wrapped(''.join(variables))}\n"


def _element(name: str, content: list[str]) -> str:
    inside = indent(",\n".join(content), "  ")
    return f"<{name}>{{\n{inside}\n}}</{name}>"


def _field(field: Field, owner: str) -> str:
    """The expression for all of a field's elements within `owner`, a variable."""
    node = "$whole" if field.parts else "$node"
    name, link = field.name, f"local:href({node})" if field.linked else ""
    if field.read == "text":
        text = f"local:text({node})"
        if field.cut:
            text = f"local:cut({text}, {xquery.literal(field.cut)})"
    else:
        text = f"local:{'link' if field.read == 'url' else 'image'}({node})"
    if field.parts:
        parts = [_field(part, node) for part in field.parts]
        element = _element(name, ["attribute text { $text }", *filter(None, [link]), *parts])
    elif field.read != "text" or field.type.name == "text":
        element = f"<{name}>{{ {link + ', ' if link else ''}$text }}</{name}>"
    else:
        call = conversions.print_readers(Pattern("", (field,))).calls[name].replace("(.", "($text", 1)
        element = f"<{name}>{{ {link + ', ' if link else ''}{call} }}</{name}>"
    clauses = (
        f"for {node} in {_from(owner, field.select)}\nlet $text := {text}\nwhere $text\nreturn {element}"
    )
    return f"(\n{indent(clauses, '  ')}\n){'' if field.repeated else '[1]'}"


def _from(owner: str, expression: str) -> str:
    """`expression` evaluated with `owner` as its context item."""
    if expression == ".":
        return owner
    bare, count = expression, 1
    while count:
        bare, count = _BRACKETED.subn("", bare)
    if _CALL.match(expression) and _PLAIN_PATH.fullmatch(bare.removeprefix("$")):
        # A slash would sort what the function gives.
        return f"{owner} ! {expression}"
    if _PLAIN_PATH.fullmatch(bare) and not expression.startswith("/"):
        return owner + ("/" + expression).replace("/.//", "//", expression.startswith(".//"))
    return f"({owner} ! ({expression}))"
