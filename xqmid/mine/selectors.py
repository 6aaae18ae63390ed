"""Steps of a path, both as XPath and as tests on nodes, so that learning sees what a rule will select."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice

from xqmid.page import Node, visible_text
from xqmid.roles.vocabulary import is_utility
from xqmid.xquery import literal

_GENERATED = re.compile(
    r"^(?:css|sc|jsx|jss|svelte|emotion|styled|ng-tns|astro)-[A-Za-z0-9-]{4,}$|^jss\d|\d{3}"
    r"|(?:^|[-_])(?=[A-Za-z0-9]{5,}(?:$|[-_]))[A-Za-z0-9]*(?:[A-Za-z]\d+[A-Za-z]+\d|\d[A-Za-z]+\d|\d[A-Za-z]*[a-z][A-Z])"
    r"|^_+[A-Za-z]*\d|__(?=[A-Za-z0-9_-]{5}$).*(?:\d.|[A-Z].*[A-Z]|.[A-Z].?$)"
    r"|^(?=[A-Za-z]{5,8}$)(?:.*[a-z][A-Z]{2}[a-z]|(?:[a-z]{0,2}[A-Z]{1,2}){3})|^[b-df-hj-np-tv-xz]{6,}$"
)
# CSS modules keep the author's name in front of the hash.
_MODULE = re.compile(r"([A-Za-z][\w-]*[A-Za-z]{3}(?:___?|--))[A-Za-z0-9_-]{5,8}")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SAYABLE = re.compile(r"(?:[^aeiou]?[hlr]?|s[ckmnpqtw]r?|wr|kn)[aeiouy]|txt|btn|lbl", re.IGNORECASE)
_STATE = re.compile(
    r"(?:^|[-_])(?:odd|even|alt|first|last|active|selected|hover|open|visited|unread|sticky|clearfix)\d?$"
    r"|^(?:is|has|status|tag|category|format)[-_]|^(?:alt|row|bg|r|line|color)[-_]?\d$|^(?:in|outof)stock$|^current$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Test:
    """A predicate."""

    __test__ = False  # not one for pytest

    xpath: str
    holds: Callable[[Node], bool] = field(compare=False, repr=False)

    def __invert__(self) -> "Test":
        return Test(f"not({self.xpath})", lambda node: not self.holds(node))


@dataclass(frozen=True)
class Step:
    """The children of a node that have a tag, or any for `*`, and pass some tests."""

    tag: str
    tests: tuple[Test, ...] = ()
    #: Counts from 1 among those that pass; 0 takes them all.
    position: int = 0
    #: Whether to look at all descendants.
    deep: bool = False

    def __str__(self) -> str:
        predicates = [test.xpath for test in self.tests]
        if self.position:
            predicates += [SHOWN, str(self.position)]
        return "/" * self.deep + f"h:{self.tag}" + "".join(f"[{each}]" for each in predicates)

    def also(self, test: Test) -> "Step":
        return replace(self, tests=(*self.tests, test))

    def passes(self, node: Node) -> bool:
        return self.tag in (node.tag, "*") and all(test.holds(node) for test in self.tests)

    def select(self, parents: Iterable[Node]) -> list[Node]:
        found: list[Node] = []
        for parent in parents:
            pool = islice(parent.walk(), 1, None) if self.deep else parent.elements
            nodes = [node for node in pool if node.tag == self.tag] if self.tag != "*" else list(pool)
            for test in self.tests:
                nodes = list(filter(test.holds, nodes))
            found += nodes[self.position - 1 : self.position] if self.position else nodes
        return list(dict.fromkeys(found))


SHOWN = "local:shown(.)"


@lru_cache(maxsize=8192)
def is_generated(name: str) -> bool:
    """Whether a class token or id looks made by a build tool or from a database key."""
    if _GENERATED.search(name):
        return True
    if not (5 <= len(name) <= 9 and name.isascii()) or name in (name.lower(), name.upper()):
        return False
    # A short name in mixed case is a hash if it does not fall into words.
    words = _WORD.findall(name)
    odd = sum(len(word) < 3 or not _SAYABLE.match(word) for word in words)
    return odd + name.startswith("_") > 1 and 2 * odd > len(words)


@lru_cache(maxsize=8192)
def stable(classes: tuple[str, ...]) -> tuple[str, ...]:
    """The tokens that will be the same tomorrow and on the next record, the most telling first.

    One that ends in `*` stands for any token with that start.
    """
    tokens = []
    for token in classes:
        if is_generated(token):
            if (module := _MODULE.fullmatch(token)) and not is_generated(module[1]):
                tokens.append(module[1] + "*")
        elif not (_STATE.search(token) or token.endswith("*")):
            tokens.append(token)
    return tuple(sorted(dict.fromkeys(tokens), key=is_utility))


def content_classes(node: Node) -> tuple[str, ...]:
    """The node's stable class tokens that say what it is."""
    return _content_classes(node.classes) if node.classes else ()


@lru_cache(maxsize=8192)
def _content_classes(classes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(token for token in stable(classes) if not is_utility(token))


def has_class(token: str) -> Test:
    """The test for a class token, or for one of `stable`'s."""
    if token.endswith("*"):
        start = token[:-1]
        return Test(f"contains(@class, {literal(start)})", lambda node: start in node.attrs.get("class", ""))
    return Test(f"contains-token(@class, {literal(token)})", lambda node: token in node.classes)


def has_attribute(name: str, value: str | None = None) -> Test:
    if value is None:
        return Test(f"@{name}", lambda node: name in node.attrs)
    return Test(f"@{name} = {literal(value)}", lambda node: node.attrs.get(name) == value)


def starts_with(label: str) -> Test:
    """The test for a text that opens with a label."""
    return Test(
        f"starts-with(local:text(.), {literal(label)})", lambda node: visible_text(node).startswith(label)
    )


def has_below(tag: str, token: str = "") -> Test:
    """The test for a visible descendant with a tag and, if given, a class."""
    step = Step(tag, (has_class(token),) if token else ())
    return Test(
        f".//{step}[{SHOWN}]",
        lambda node: any(each.tag == tag and each is not node and step.passes(each) for each in node.walk()),
    )
