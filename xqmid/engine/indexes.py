"""Writing joins as look-ups. An index only narrows the search: the user's own condition still decides."""

from collections import defaultdict
from pathlib import Path

from xqmid.engine.dependence import uses_focus
from xqmid.engine.edits import Copy, Edit, Layer, Pieces
from xqmid.engine.joins import Equality, Join
from xqmid.engine.scanner import place
from xqmid.engine.syntax import Node

NAMESPACE = 'declare namespace xqmid-join = "urn:xqmid:join"; '
_CLAUSES = ("for", "let", "clause")
_QUOTED_LENGTH = 60


def functions() -> str:
    """The declarations that the rewritten joins call."""
    return Path(__file__).with_suffix(".xq").read_text(encoding="utf-8")


def rewrite(text: str, joins: list[Join]) -> list[Edit]:
    """The changes to `text` that give each join its index."""
    edits = []
    bindings: defaultdict[Node, list[Pieces]] = defaultdict(list)
    for number, join in enumerate(joins, 1):
        items = f"$xqmid-join:items{number}"
        edits.append(_look_up(text, join, items))
        assert join.home
        bindings[join.home] += [
            [f"{name} := ", *_attempt(value)] for name, value in _index(text, join, items)
        ]
    return edits + [_place(text, home, found) for home, found in bindings.items()]


def describe(text: str, join: Join) -> str:
    """The join in a sentence, for --explain."""

    def quote(start: int, end: int) -> str:
        words = " ".join(text[start:end].split())
        return f"`{words if len(words) <= _QUOTED_LENGTH else words[: _QUOTED_LENGTH - 3] + '...'}`"

    tests = " and ".join(quote(each.comparison.start, each.comparison.end) for each in join.equalities)
    line, _ = place(text, join.equalities[0].comparison.start)
    return f"line {line}: the join on {tests} looks up {quote(join.searched.start, join.end)} in a map"


def _layer(join: Join) -> Layer:
    return Layer.PREDICATE if join.end < join.searched.end else Layer.SEQUENCE


def _index(text: str, join: Join, items: str) -> list[tuple[str, Pieces]]:
    """The variables of an index. Saxon evaluates each only if it is read."""
    values: list[tuple[str, Pieces]] = [
        (items, ["array { ", Copy(join.searched.start, join.end, _layer(join)), " }"])
    ]
    each = f"for ${join.variable} in {items}?* return " if join.variable else f"{items}?* ! "
    for number, equality in enumerate(join.equalities):
        key = _atoms(text, equality, equality.key, equality.key_lets)
        for kind in ("text", "number"):
            values.append((f"{items}-{kind}{number}", [f"xqmid-join:by-{kind}({each}[", *key, "])"]))
    return values


def _look_up(text: str, join: Join, items: str) -> Edit:
    start, end = join.searched.start, join.searched.end
    positions: Pieces = []
    for number, equality in enumerate(join.equalities):
        found = _positions(text, equality, f"{items}-text{number}", f"{items}-number{number}")
        positions = ["xqmid-join:fewer(", *positions, ", ", *found, ")"] if positions else found
    pieces: Pieces = [
        " (let $xqmid-join:found := ",
        *positions,
        f" return if (empty({items}) or $xqmid-join:found[1] eq 0) then (",
        Copy(start, join.end, plain=True),
        f") else $xqmid-join:found ! {items}(.))",
    ]
    if join.by_parent_from is None:
        return Edit(start, end, _layer(join), [*pieces, Copy(join.end, end), " "])
    pieces = [
        " (for $xqmid-join:node in",
        *pieces,
        Copy(join.end, join.by_parent_from),
        " group by $xqmid-join:parent := generate-id($xqmid-join:node/..) return $xqmid-join:node",
        Copy(join.by_parent_from, end),
        ")/. ",
    ]
    return Edit(start, end, _layer(join), pieces)


def _positions(text: str, equality: Equality, texts: str, numbers: str) -> Pieces:
    """Where the items stand that may satisfy the equality."""
    probe: Pieces = ["[", *_atoms(text, equality, equality.probe, equality.probe_lets), "]"]
    opening = "("
    if uses_focus(equality.probe, *equality.probe_lets):
        opening, probe = "(let $xqmid-join:focus := . ", ["$xqmid-join:focus ! ", *probe]
    return [
        f"{opening}let $xqmid-join:probe := ",
        *_attempt(probe),
        f" return if (xqmid-join:has-texts({texts}, $xqmid-join:probe))"
        f" then xqmid-join:find({texts}, $xqmid-join:probe?1)"
        f" else xqmid-join:find-numbers({numbers}, $xqmid-join:probe))",
    ]


def _attempt(value: Pieces) -> Pieces:
    # Saxon 13.1 fails to compile a `try` that reads the variable of a `for` from within its `where`.
    return ["xqmid-join:attempt(function() { ", *value, " })"]


def _atoms(text: str, equality: Equality, side: Node | None, lets: tuple[Node, ...]) -> Pieces:
    """The atomic values that one side of the comparison stands for."""
    pieces: Pieces = ["xqmid-join:single((" if equality.comparison.name == "eq" else "data(("]
    for clause in lets:
        pieces += ["let ", Copy(clause.start, _end_of(text, clause), plain=True), " return "]
    return [*pieces, Copy(side.start, side.end, plain=True) if side else ".", "))"]


def _place(text: str, home: Node, bindings: list[Pieces]) -> Edit:
    whole = Copy(home.start, home.end, Layer.INDEX)
    lets = [piece for binding in bindings for piece in (" let ", *binding)]
    if home.parent and home.parent.kind == "module":
        pieces = [*(piece for binding in bindings for piece in (" declare variable ", *binding, "; ")), whole]
    elif home.kind in _CLAUSES:
        end = _end_of(text, home)
        pieces = [whole._replace(end=end), *lets, f" {home.kind} " if end < home.end else " "]
    else:
        pieces = [" (", *lets, " return (", whole, ")) "]
    return Edit(home.start, home.end, Layer.INDEX, pieces)


def _end_of(text: str, clause: Node) -> int:
    """Where a clause ends, less the comma that leads to another binding."""
    return clause.end - (text[clause.end - 1] == ",")
