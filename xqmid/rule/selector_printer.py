"""Selectors as a rule shows them: starting from a variable, with short class tests, in lines that fit."""

from collections.abc import Iterator

from xqmid.selector import Path, Selector, Step, parse

#: A longer selector is broken into lines.
WIDTH = 110
_NODE_TESTS = ("text", "node", "element")
_LISTING = (",", "|", "!", "except", "intersect")


class _NeedsContext(Exception):
    """The selector reads its context item other than through a path."""


def print_selector(text: str, owner: str, *, as_step: bool = False) -> str:
    """The selector, evaluated with the variable `owner` as its context item.

    It can stand as one argument. With `as_step`, a predicate after it applies to all that it gives.
    """
    tree = _shorten(parse(text))
    try:
        tree = _rebase(tree, owner)
    except _NeedsContext:
        tree = Selector((owner, " ", "!", " ", tree.path or (Step("", "", tree),)))
    if "," in tree.parts or (as_step and len(tree.path) != 1):
        tree = Selector(((Step("", "", tree),),))
    printed = str(tree)
    return printed if len(printed) <= WIDTH else _wrap(tree)


def _shorten(tree: Selector) -> Selector:
    return Selector(tuple(part if isinstance(part, str) else (*map(_short, part),) for part in tree.parts))


def _short(step: Step) -> Step:
    head, arguments = step.head, step.arguments and _shorten(step.arguments)
    if head == "contains-token" and arguments and arguments.parts[:2] == ((Step("", "@class"),), ","):
        head, arguments = "local:class", Selector((".", *arguments.parts[1:]))
    return Step(step.slash, head, arguments, tuple(map(_shorten, step.predicates)))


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
