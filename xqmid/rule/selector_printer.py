"""Selectors as a rule shows them: starting from a variable, with short class tests, in lines that fit."""

import re
from collections.abc import Iterator, Sequence

from xqmid.selector import Path, Selector, Step, parse

#: A longer selector is broken into lines.
WIDTH = 110
#: From so many fields on, a record's elements are found through an index of their classes or labels.
_MANY_FIELDS = 32
_CLASS_TEST = re.compile(r'local:class\(\., "[^"\s]+"\)')
#: Tests of an element's label, each with the expression that gives that label.
_LABEL_TESTS = (
    (re.compile(r'starts-with\(local:text\(\.\), ("[^":]+:")\)'), 'replace(local:text(.), ":.*", ":")'),
    (re.compile(r'local:lead\(\.\) = ("[^"]+")'), "string(local:lead(.))"),
    (re.compile(r'local:previous\(\.\) = ("[^"]+")'), "string(local:previous(.))"),
)
_NODE_TESTS = ("text", "node", "element")
_LISTING = (",", "|", "!", "except", "intersect")


class _NeedsContext(Exception):
    """The selector reads its context item other than through a path."""


def print_selector(text: str, owner: str, *, as_step: bool = False) -> str:
    """The selector, evaluated with the variable `owner` as its context item.

    It can stand as one argument. With `as_step`, a predicate after it applies to all that it gives.
    """
    tree = _with_owner(text, owner)
    if "," in tree.parts or (as_step and len(tree.path) != 1):
        tree = Selector(((Step("", "", tree),),))
    printed = str(tree)
    return printed if len(printed) <= WIDTH else _wrap(tree)


def share_steps(selectors: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The selectors of a record's fields, and the variables through which they share work.

    Without these, each field would walk all of the record's cells or elements anew.
    """
    variables: dict[str, str] = {}
    indexes: dict[str, str] = {}

    def share(path: Path) -> Path:
        first, step = path[0], path[1:2] and path[1]
        if first.head.startswith("$") and str(first.arguments) == "$record":
            variables[name := f"{first.head}-row"] = f"{first.head}($record)"
            return (first._replace(head=name, arguments=None), *path[1:])
        if len(selectors) >= _MANY_FIELDS and str(first) == "$record" and step and _is_by_class(step):
            variables["$classes"] = "local:by-class($record)"
            tests = (f"self::{step.head}", *[".. is $record"] * (step.slash == "/"))
            token = Selector(step.predicates[0].path[0].inner[0].parts[-1:])
            return (Step("", "$classes", token, (*map(parse, tests), *step.predicates[1:])), *path[2:])
        if len(selectors) >= _MANY_FIELDS and str(first) == "$record" and (found := _split_at_label(path)):
            index, label, rest = found
            variables[name := indexes.setdefault(index, f"$labels-{len(indexes) + 1}")] = index
            return (Step("", name, parse(label)), *rest)
        return path

    return variables, [str(_with_owner(each, "$record").map_paths(share)) for each in selectors]


def _split_at_label(path: Path) -> tuple[str, str, Path] | None:
    """For a path that picks elements by their label: an index of them by label, that label, and the rest."""
    for at, step in enumerate(path):
        for test, key in _LABEL_TESTS if len(step.predicates) == 1 else ():
            if found := test.fullmatch(str(step.predicates[0])):
                nodes = Selector(((*path[:at], step._replace(predicates=())),))
                index = f'map:merge({nodes} ! map:entry({key}, .), map {{ "duplicates": "combine" }})'
                return index, found[1], path[at + 1 :]
    return None


def _is_by_class(step: Step) -> bool:
    """Whether the step's first test is for one class, and no further one counts siblings at other depths."""
    test = step.predicates[0].path if step.predicates and step.head.startswith(("h:", "*")) else ()
    is_class = len(test) == 1 and _CLASS_TEST.fullmatch(str(test[0]))
    return bool(is_class) and (step.slash == "/" or len(step.predicates) == 1)


def _with_owner(text: str, owner: str) -> Selector:
    tree = parse(text).map_paths(lambda path: (*map(_shorten, path),))
    try:
        return _rebase(tree, owner)
    except _NeedsContext:
        return Selector((owner, " ", "!", " ", tree.path or (Step("", "", tree),)))


def _shorten(step: Step) -> Step:
    arguments = step.arguments.parts if step.arguments else ()
    if step.head == "contains-token" and arguments[:2] == ((Step("", "@class"),), ","):
        return step._replace(head="local:class", arguments=Selector((".", *arguments[1:])))
    return step


def _rebase(tree: Selector, owner: str) -> Selector:
    parts: list[Path | str] = []
    is_mapped = False
    for part in tree.parts:
        if not isinstance(part, str):
            parts.append(part if is_mapped else _rebase_path(part, owner))
            continue
        if part.strip() and part not in _LISTING:
            raise _NeedsContext
        is_mapped = part == "!" if part.strip() else is_mapped
        parts.append(part)
    return Selector(tuple(parts))


def _rebase_path(path: Path, owner: str) -> Path:
    first, start = path[0], Step("", owner)
    if first.slash:
        if owner != "$page" or not (first.head or first.arguments):
            raise _NeedsContext
        return (start, *path)
    if first.arguments is not None and first.head.rpartition("::")[2] not in _NODE_TESTS:
        if first.head and not (first.head.startswith(("local:", "$")) and first.arguments.parts):
            raise _NeedsContext
        return (first._replace(arguments=_rebase(first.arguments, owner)), *path[1:])
    if first.head == ".":
        return (first._replace(head=owner), *path[1:])
    if first.is_literal or first.head.startswith("$"):
        return path
    return (start, first._replace(slash="/"), *path[1:])


def _wrap(tree: Selector) -> str:
    lines = [""]
    for piece in "".join(_pieces(tree)).split("\0"):
        if lines[-1] and len(lines[-1]) + len(piece) > WIDTH - 10:
            lines.append(piece.lstrip())
        else:
            lines[-1] += piece
    return "\n    ".join(lines)


def _pieces(tree: Selector) -> Iterator[str]:
    """The selector's text, with a NUL wherever a line may break."""
    for part in tree.parts:
        if isinstance(part, str):
            yield "\0 " if part == " " else part
            continue
        for at, step in enumerate(part):
            yield "\0" * (at > 1) + step.slash + step.head
            for each in step.inner:
                opener, closer = "()" if each is step.arguments else "[]"
                inside = str(each) if len(str(each)) < WIDTH // 2 else "".join(_pieces(each))
                yield "\0" * (opener == "[" and each is not step.predicates[0]) + opener + inside + closer
