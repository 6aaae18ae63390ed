"""A printed query as a function of the page, so that Saxon compiles it once and the library once in all.

The text stays the rule's own. Only calls change: `local:text(...)` becomes `$local:text(...)`, a variable
bound to the compiled function, and the library's variables that depend on the page become arguments.
"""

import re
from functools import cache

from xqmid.engine.saxon import Function, functions_of
from xqmid.pattern import Pattern
from xqmid.rule.printer import print_namespaces
from xqmid.rule.prolog import library, needed

_LOCAL = "{http://www.w3.org/2005/xquery-local-functions}"
#: The one declaration of the library that reads the context item.
_BASE = "local:base"
_USE = re.compile(r'"[^"]*"|\(:.*?:\)|(?<!\$)(local:[\w-]+)(?:(\()|#\d+)', re.DOTALL)
_VARIABLE = re.compile(r"^declare variable (.*);\Z", re.MULTILINE | re.DOTALL)
_PARAMETERS = re.compile(r"^declare function ([^{]*)", re.MULTILINE)
_SERIALISED = 'map { "method": "xml", "omit-xml-declaration": true() }'

_compiled: dict[str, Function] = {}


def linked(pattern: Pattern, body: str) -> Function:
    """The function from a page's document node to the serialised value of `body`."""
    lets = [*_page_variables().values(), *(f"${name} := {value}" for name, value in pattern.variables)]
    source = "".join(f"let {each}\n" for each in lets) + f"return serialize(({body}), {_SERIALISED})"
    used = {use[1] for use in _USE.finditer(source)} & library().keys()
    externals = "".join(f"declare variable ${name} external;" for name in sorted(used))
    function = f"function($local:page) {{ $local:page ! ({_handing_on(source, by_variable=True)}) }}"
    if missing := used - _compiled.keys():
        _compiled.update(_functions(needed(" ".join(missing)) - _page_variables().keys()))
    bound = {_LOCAL + name.removeprefix("local:"): _compiled[name] for name in used}
    return functions_of(print_namespaces(pattern.namespace) + externals + function, bound)[0]


def _functions(names: set[str]) -> dict[str, Function]:
    """The functions among some declarations of the library, compiled."""
    sources = {name: _handing_on(source) for name, (source, _) in library().items() if name in names}
    arities = {
        name: head[1].count("$") for name, each in sources.items() if (head := _PARAMETERS.search(each))
    }
    variables_first = [sources[name] for name in sorted(sources, key=arities.__contains__)]
    references = ", ".join(f"{name}#{arity}" for name, arity in arities.items())
    compiled = functions_of("\n".join([print_namespaces(), *variables_first, references]), {})
    return dict(zip(arities, compiled, strict=True))


def _handing_on(source: str, *, by_variable: bool = False) -> str:
    """The source with the page's variables as first arguments, and parameters, of what needs them."""
    arguments = "".join(f"${name}, " for name in _page_variables())

    def changed(use: re.Match[str]) -> str:
        if not use[1]:
            return use[0]
        if not use[2]:
            return f"${use[1]}" if by_variable else use[0]
        return "$" * by_variable + use[0] + arguments * (use[1] in _of_the_page())

    return _USE.sub(changed, source)


@cache
def _of_the_page() -> frozenset[str]:
    """The declarations that depend on the page."""
    names = {_BASE}
    while more := {name for name, (_, mentioned) in library().items() if mentioned & names} - names:
        names |= more
    return frozenset(names)


@cache
def _page_variables() -> dict[str, str]:
    """Those of them that are variables, each as the binding of a `let`."""
    found = {name: _VARIABLE.search(source) for name, (source, _) in library().items()}
    return {name: each[1] for name, each in found.items() if each and name in _of_the_page()}
