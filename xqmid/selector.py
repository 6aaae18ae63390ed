"""A selector's syntax tree: paths of steps, with the operators and keywords between them left as text.

It is no full XQuery parser, and refuses nothing: printing a tree gives back the text that it came from.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

_NAME = r"[^\W\d][\w.-]*"
_KEYWORD = r"(?:if|then|else|in|return|satisfies|and|or|where|except|intersect|union)\b"
_TOKEN = re.compile(
    rf"""(?P<step>"[^"]*"(?:"[^"]*")*|'[^']*'(?:'[^']*')*|\${_NAME}(?::{_NAME})?|\d+(?:\.\d+)?|\.\.?
      |(?:{_NAME}::|@)(?:(?:{_NAME}|\*):)?(?:{_NAME}|\*)|(?:(?:{_NAME}|\*):(?:{_NAME}|\*))|\*
      |(?!{_KEYWORD}(?!-)){_NAME}(?=[(\[/])|(?<=/){_NAME})
    |(?P<slash>//?)|\(:.*?:\)|</?{_NAME}(?::{_NAME})?/?>|{_NAME}|\s+|.""",
    re.VERBOSE | re.DOTALL,
)


class Step(NamedTuple):
    """One step of a path, such as `//h:a[@rel]`, `$row` or `local:text(.)`."""

    #: `/` or `//`; empty for the first step of a relative path.
    slash: str
    #: An axis and node test, a variable, a literal or a function's name; empty for parentheses alone.
    head: str
    #: What stands in its parentheses, if it has any.
    arguments: "Selector | None" = None
    predicates: tuple["Selector", ...] = ()

    def __str__(self) -> str:
        arguments = "" if self.arguments is None else f"({self.arguments})"
        return self.slash + self.head + arguments + "".join(f"[{each}]" for each in self.predicates)

    @property
    def inner(self) -> tuple["Selector", ...]:
        """Its arguments and predicates."""
        return self.predicates if self.arguments is None else (self.arguments, *self.predicates)

    @property
    def axis(self) -> str:
        """The axis that it names, such as `preceding-sibling`; empty if it names none."""
        axis, named, _ = self.head.partition("::")
        return "parent" if self.head == ".." else axis if named and not self.is_literal else ""

    @property
    def is_literal(self) -> bool:
        """Whether it is a string or a number."""
        return self.head[:1] in ("'", '"') or self.head[:1].isdigit()


Path = tuple[Step, ...]


class Selector(NamedTuple):
    """An expression."""

    #: Its paths, and the text between them.
    parts: tuple[Path | str, ...]

    def __str__(self) -> str:
        return "".join(part if isinstance(part, str) else "".join(map(str, part)) for part in self.parts)

    @property
    def path(self) -> Path:
        """Its steps if it is a single path, and otherwise none."""
        return self.parts[0] if len(self.parts) == 1 and not isinstance(self.parts[0], str) else ()

    def paths(self) -> Iterator[Path]:
        """Every path, those in arguments and predicates too."""
        for part in self.parts:
            if not isinstance(part, str):
                yield part
                yield from (path for step in part for each in step.inner for path in each.paths())

    def map_paths(self, change: Callable[[Path], Path]) -> "Selector":
        """The selector with each of those paths changed, the inner ones first."""

        def rebuild(step: Step) -> Step:
            arguments = step.arguments and step.arguments.map_paths(change)
            return Step(
                step.slash, step.head, arguments, (*(each.map_paths(change) for each in step.predicates),)
            )

        return Selector(
            (*(part if isinstance(part, str) else change((*map(rebuild, part),)) for part in self.parts),)
        )

    def steps(self) -> Iterator[Step]:
        """The steps of all those paths."""
        return (step for path in self.paths() for step in path)

    @property
    def is_positional(self) -> bool:
        """Whether it picks a node by its number, or by the nodes that it follows."""
        return any(
            step.head.startswith("local:run") or any(str(each).isdigit() for each in step.predicates)
            for step in self.steps()
        )

    @property
    def names(self) -> tuple[str, ...]:
        """The classes and ids that it tests for."""
        tests = (each for step in self.steps() for each in step.inner)
        return tuple(
            other.head[1:-1]
            for test in tests
            if test.parts[:1] in (((Step("", "@class"),),), ((Step("", "@id"),),))
            for other in test.steps()
            if other.is_literal
        )


@lru_cache(maxsize=4096)
def parse(text: str) -> Selector:
    """The tree of an XPath or XQuery expression."""
    tokens = [(token.lastgroup or "", token[0]) for token in _TOKEN.finditer(text)][::-1]
    tree = _read_expression(tokens, "")
    # What is unbalanced is left for Saxon to report.
    return tree if str(tree) == text else Selector((text,))


def _read_expression(tokens: list[tuple[str, str]], closer: str) -> Selector:
    parts: list[Path | str] = []
    while tokens:
        kind, text = tokens[-1]
        if kind or text == "(":
            steps = [_read_step(tokens)]
            while tokens and tokens[-1][0] == "slash":
                steps.append(_read_step(tokens))
            parts.append(tuple(steps))
        elif tokens.pop()[1] == closer:
            break
        else:
            parts.append(text)
    return Selector(tuple(parts))


def _read_step(tokens: list[tuple[str, str]]) -> Step:
    slash, head = (tokens.pop()[1] if tokens and tokens[-1][0] == kind else "" for kind in ("slash", "step"))
    arguments, predicates = None, []
    if tokens and tokens[-1][1] == "(":
        tokens.pop()
        arguments = _read_expression(tokens, ")")
    while tokens and tokens[-1][1] == "[":
        tokens.pop()
        predicates.append(_read_expression(tokens, "]"))
    return Step(slash, head, arguments, tuple(predicates))
