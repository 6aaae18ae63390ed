"""Writing joins as look-ups. An index narrows the search, and the user's own condition stays in place."""

from collections import defaultdict

from xqmid.engine.edits import Copy, Edit, Edited, Layer, Pieces
from xqmid.engine.free_variables import in_scope, spellings, uses_focus
from xqmid.engine.joins import Equality, Join
from xqmid.engine.scanner import place
from xqmid.engine.syntax import TYPED, Node, local_name
from xqmid.xquery import XS

_CLAUSES = ("for", "let", "clause")
_QUOTED_LENGTH = 60


def rewrite(text: str, joins: list[Join]) -> list[Edit]:
    """The changes to `text` that give each join its index."""
    edits = []
    bindings: defaultdict[Node, list[Pieces]] = defaultdict(list)
    for number, join in enumerate(joins, 1):
        items = f"$xqmid-join:items{number}"
        edits.append(_look_up(text, join, items))
        bindings[join.home] += _index(text, join, items)
        if certain := _certainty(join, items):
            start, end = join.equalities[0].comparison.start, join.equalities[0].comparison.end
            pieces: Pieces = [f" ({certain} or ", Copy(start, end, Layer.PREDICATE), ") "]
            edits.append(Edit(start, end, Layer.PREDICATE, pieces))
    return edits + [_place(text, home, found) for home, found in bindings.items()]


def describe(join: Join, text: str, written: Edited | None) -> str:
    """The join in a sentence, for --explain. `written` leads from `text` back to the user's own."""

    def quote(start: int, end: int) -> str:
        words = " ".join((written.quote(start, end) if written else text[start:end]).split())
        return f"`{words if len(words) <= _QUOTED_LENGTH else words[: _QUOTED_LENGTH - 3] + '...'}`"

    link = " or " if join.either else " and "
    tests = link.join(quote(each.comparison.start, each.comparison.end) for each in join.equalities)
    line, _ = place(text, join.equalities[0].comparison.start)
    return f"line {line}: the join on {tests} looks up {quote(join.searched.start, join.end)} in a map"


def _layer(join: Join) -> Layer:
    return Layer.PREDICATE if join.end < join.searched.end else Layer.SEQUENCE


def _index(text: str, join: Join, items: str) -> list[Pieces]:
    """The bindings of an index's variables. Saxon evaluates each only if it is read."""
    scope = in_scope(join.home) | set(join.home.binds if join.home.kind in _CLAUSES else ())
    searched: Pieces = ["array { ", Copy(join.searched.start, join.end, _layer(join)), " }"]
    bindings = [[f"{items} := ", *print_attempt(searched, _locals(join.parts, scope))]]
    each = f"for ${join.variable} in {items}?* return " if join.variable else f"{items}?* ! "
    for number, equality in enumerate(join.equalities):
        key = _atoms(text, equality, equality.key, equality.key_lets)
        needed = _locals([equality.key, *equality.key_lets] if equality.key else [], scope) | {items: items}
        for kind in ("text", "number"):
            build = "table" if kind == "text" and _is_exact(equality) else f"by-{kind}"
            table = print_attempt([f"xqmid-join:{build}({each}[", *key, "])"], needed)
            bindings.append([f"{items}-{kind}{number} := ", *table])
    return bindings


def _look_up(text: str, join: Join, items: str) -> Edit:
    start, end = join.searched.start, join.searched.end
    positions: Pieces = []
    for number, equality in enumerate(join.equalities):
        found = _positions(text, join, equality, f"{items}-text{number}", f"{items}-number{number}")
        combine = "xqmid-join:either(" if join.either else "xqmid-join:fewer("
        positions = [combine, *positions, ", ", *found, ")"] if positions else found
    pieces: Pieces = [
        " (let $xqmid-join:found := ",
        *positions,
        " return if ($xqmid-join:found instance of xs:boolean) then (",
        Copy(start, join.end, plain=True),
        f") else data($xqmid-join:found) ! array:get({items}, .))",
    ]
    if certain := _certainty(join, items):
        probe = join.equalities[0].probe
        direct: Pieces = [
            "(let $xqmid-join:probe := data(",
            Copy(probe.start, probe.end, plain=True),
            f") return if ($xqmid-join:probe instance of xs:anyAtomicType)"
            f" then {items}-text0($xqmid-join:probe) else xqmid-join:find({items}-text0, $xqmid-join:probe))",
        ]
        pieces = [f" (if ({certain}) then data(", *direct, f") ! {items}(.) else", *pieces, ")"]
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


def _certainty(join: Join, items: str) -> str:
    """For the commonest join, such as `$a/isbn = KEY`: a test that the look-up alone decides the equality.

    Steps from a node cannot fail and lead only to text, so against text keys nothing is left to compare.
    """
    equality, *others = join.equalities
    if others or equality.key is None or equality.probe_lets or equality.comparison.name != "=":
        return ""
    node = equality.probe.bare()
    while _is_exact(equality) and (node.kind == "filter" or node.name == "!"):
        node = node.children[0].bare()
    while node.kind == "operation" and node.name in ("/", "//") and node.children[1].kind == "step":
        node = node.children[0]
    if node.kind != "variable":
        return ""
    return f"{items}-text0 instance of map(*) and ${node.name} instance of node()"


def _is_exact(equality: Equality) -> bool:
    """Whether typing has cast both sides to decimals. A map then compares them as it does text."""
    sides = [each.bare() for each in equality.comparison.children]
    casts = (f"Q{{{XS}}}integer", f"Q{{{XS}}}decimal")
    return all(each.name == "!" and each.children[1].name in casts for each in sides)


def _positions(text: str, join: Join, equality: Equality, texts: str, numbers: str) -> Pieces:
    """Where the items stand that may satisfy the equality."""
    probe = _atoms(text, equality, equality.probe, equality.probe_lets)
    needed = _locals([equality.probe, *equality.probe_lets], in_scope(join.searched))
    if uses_focus(equality.probe, *equality.probe_lets):
        probe, needed["$xqmid-join:focus"] = ["$xqmid-join:focus ! ", *probe], "."
    by_number = f"xqmid-join:find-numbers({numbers}, $xqmid-join:probe)"
    return [
        "(let $xqmid-join:probe := ",
        *print_attempt(probe, needed),
        f" return if (not({texts} instance of map(*))) then {by_number}"
        f" else if ($xqmid-join:probe instance of xs:untypedAtomic) then map:get({texts}, $xqmid-join:probe)"
        f" else if (xqmid-join:are-texts($xqmid-join:probe)) then xqmid-join:find({texts}, $xqmid-join:probe)"
        f" else {by_number})",
    ]


def _locals(nodes: list[Node], scope: set[str]) -> dict[str, str]:
    """The variables of `scope` that the expressions mention, as arguments for `print_attempt`."""
    return {f"${name}": f"${name}" for name in sorted(spellings(nodes)) if local_name(name) in scope}


def print_attempt(value: Pieces, arguments: dict[str, str]) -> Pieces:
    """`value`, or false() if it fails.

    When Saxon 13.1 moves a `where` or inlines a `let`, it loses the variables that a `try` reads or an
    inline function captures. So the `try` is in a function of ours, and the variables are passed.
    """
    opening = f"xqmid-join:attempt(function({', '.join(arguments)}) {{ "
    return [opening, *value, f" }}, [{', '.join(arguments.values())}])"]


def _atoms(text: str, equality: Equality, side: Node | None, lets: tuple[Node, ...]) -> Pieces:
    """The atomic values that one side of the comparison stands for."""
    opening = {"eq": "xqmid-join:single((", "=": "data(("}
    pieces: Pieces = [opening.get(equality.comparison.name, f"Q{{{TYPED}}}join-keys((")]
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
