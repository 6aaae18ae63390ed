"""A printed query as a function of the page, since Saxon compiles a query anew for every run.

The text stays the rule's own, except that variables which depend on the page become arguments, and that
tests of a class and the expressions of cuts are written out.
"""

import re
from collections.abc import Iterable

from xqmid.engine.saxon import Function, compile_function

_USE = re.compile(r'"[^"]*"|\(:.*?:\)|(\$?local:[\w-]+)(\(\)?)?', re.DOTALL)
#: The commonest call, which Saxon does not inline.
_CLASS_TEST = re.compile(r'local:class\(\., ("[^"\s]+")\)')
_CUT = 'replace(., $expression, "&#9;$1")'
_DECLARATION = re.compile(r"^(?=declare )", re.MULTILINE)
_DECLARED = re.compile(r"declare (?:function|variable) (\$?[\w:-]+)")
_VALUE = re.compile(r'declare variable ((?:"[^"]*"|\(:.*?:\)|[^;"])*);', re.DOTALL)
_PROLOG = re.compile(r".*;(?:  \(:[^\n]*)?[ \t]*\n[ \t]*\n", re.DOTALL)
_SERIALISED = 'map { "method": "xml", "omit-xml-declaration": true() }'


def link(xquery: str, cuts: Iterable[str] = ()) -> Function:
    """The function from a page's document node to the serialised result of a query that xqmid printed.

    `cuts` are the literals that it passes to `local:cuts`. Saxon would compile those anew for each value.
    """
    if cases := [f"case {cut} return {_CUT.replace('$expression', cut)}" for cut in dict.fromkeys(cuts)]:
        xquery = xquery.replace(_CUT, f"(switch ($expression) {' '.join(cases)} default return {_CUT})")
    xquery = _CLASS_TEST.sub(r"(contains(@class, \1) and contains-token(@class, \1))", xquery)
    prolog = found[0] if (found := _PROLOG.match(xquery)) else ""
    pieces = _DECLARATION.split(prolog)
    declared = {head[1]: each for each in pieces if (head := _DECLARED.match(each))}
    dependent = _find_dependent(declared)
    variables = [name for name in declared if name in dependent and name.startswith("$")]
    arguments = ", ".join(name for name in variables if name.startswith("$local:"))

    def pass_on(use: re.Match[str]) -> str:
        if not (use[2] and use[1] in dependent and arguments):
            return use[0]
        return f"{use[1]}({arguments}{', ' if use[2] == '(' else ')'}"

    moved = [declared[name] for name in variables]
    lets = "".join(f"let {value[1]}\n" for each in moved if (value := _VALUE.match(each)))
    body = f"{lets}{'return ' * bool(lets)}serialize(({xquery[len(prolog) :]}), {_SERIALISED})"
    kept = "".join(each for each in pieces if each not in moved)
    return compile_function(_USE.sub(pass_on, f"{kept}function($local:page) {{ $local:page ! ({body}) }}"))


def _find_dependent(declared: dict[str, str]) -> set[str]:
    """The variables that read the page, and the declarations that use them, directly or not."""
    uses = {name: {use[1] for use in _USE.finditer(source)} for name, source in declared.items()}
    names = {
        name
        for name, source in declared.items()
        if name.startswith("$") and ("/*" in source or not name.startswith("$local:"))
    }
    while more := {name for name in declared if uses[name] & names} - names:
        names |= more
    return names
