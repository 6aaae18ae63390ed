"""Steps that the XSDs prove to match nothing, as errors that offer the nearest name."""

from difflib import get_close_matches
from typing import NamedTuple

from xqmid.engine.static_types import PLAIN, Shape, follow_axis
from xqmid.engine.syntax import FN, Module, Node, local_name
from xqmid.engine.type_inference import Inference

_CONDITIONAL = ("choice", "flwor", "some", "every", "filter", "operation")
_SHOWN_NAMES = 12


class Misspelling(NamedTuple):
    at: int
    message: str
    #: The name, if its sources declare it nowhere. Should their data hold it, their XSDs are out of date.
    undeclared: str
    sources: tuple[str, ...]


def find_misspellings(module: Module, inference: Inference) -> tuple[Misspelling, ...]:
    """Those that the query does not test for with `exists` or `empty`, in the order of its text."""
    steps = sorted(inference.misses, key=lambda step: step.start)
    tests = {step: test for step in steps if (test := _test_around(step))}
    guarded = {(local_name(step.label), each) for step, test in tests.items() for each in _scopes(test)}
    return tuple(
        _explain(step, inference.misses[step])
        for step in steps
        if step not in tests
        and not step.label.startswith(("xsi:", "xml:", "*:nil", "Q{http://www.w3.org/"))
        and guarded.isdisjoint((local_name(step.label), each) for each in _scopes(step))
    )


def _ancestors(node: Node) -> list[Node]:
    found = [node]
    while parent := found[-1].parent:
        found.append(parent)
    return found


def _test_around(step: Node) -> Node | None:
    calls = (each for each in _ancestors(step) if each.kind == "call" and each.uri == FN)
    return next((call for call in calls if call.local in ("exists", "empty")), None)


def _scopes(node: Node) -> list[Node]:
    """The expressions around a node in which one part can decide whether another is evaluated."""
    return [each for each in _ancestors(node) if each.kind in _CONDITIONAL]


def _explain(step: Node, starts: list[Shape]) -> Misspelling:
    name, sign = local_name(step.label), "@" * (step.name == "attribute")
    documents = sorted({each.lineage()[-1] for each in starts}, key=lambda each: each.name)
    near = {
        each.name: each for start in starts for each in follow_axis(step.name, start) if each is not PLAIN
    }
    near.pop("", None)
    elsewhere = [each for document in documents for each in document.descendants() if each.name == name]
    if name in near:
        hint = f'it is in the namespace "{near[name].namespace}", so write *:{name}'
    elif elsewhere:
        *below, document = elsewhere[0].lineage()
        steps = "/".join("@" * (each.kind == "attribute") + each.name for each in reversed(below))
        hint = f'did you mean doc("{document.name}")/{steps}?'
    elif close := get_close_matches(name.lower(), near, n=1):
        hint = f"did you mean {sign}{close[0]}?"
    else:
        hint = f"there is only {', '.join(sorted(near)[:_SHOWN_NAMES])}" if near else "there is nothing here"
    sources = tuple(each.name for each in documents)
    message = f"there is no {sign}{name} here in {' or '.join(sources[:_SHOWN_NAMES])}; {hint}"
    return Misspelling(step.start, message, "" if elsewhere else name, sources)
