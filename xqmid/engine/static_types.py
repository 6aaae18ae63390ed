"""What is known of an item before a query runs: the node that an XSD declares, or a value's family."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

#: Where a query cannot tell beforehand which field a node is, each element of its documents binds this
#: prefix to its type. A namespace goes along with a copy, and no path selects it.
MARK = f"type{os.urandom(6).hex()}"
_INTEGERS = "integer int long short byte unsignedInt unsignedLong unsignedShort unsignedByte"
_SIGNED = "positiveInteger negativeInteger nonPositiveInteger nonNegativeInteger"
_OTHERS = "decimal double float date dateTime time boolean duration dayTimeDuration yearMonthDuration"
#: What XML Schema's types are cast to. Values of the others, lists too, stay text.
CASTS = dict.fromkeys(f"{_INTEGERS} {_SIGNED}".split(), "integer") | {each: each for each in _OTHERS.split()}
_TEXTS = {
    "year": re.compile(r"[1-9][0-9]{3}"),
    "numeral": re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?"),
    "iso": re.compile(r"[0-9]{4}-[0-9]{2}(-[0-9]{2})?"),
}


@dataclass(eq=False, slots=True)
class Shape:
    """A declared node."""

    #: "document-node", "element", "attribute" or "text".
    kind: str
    name: str = ""
    parent: "Shape | None" = field(default=None, repr=False)
    namespace: str = ""
    #: One of `CASTS`' values or "string"; a union's members with | between; empty if it has no typed value.
    type: str = ""
    nillable: bool = False
    repeated: bool = False
    #: Whether it may hold elements and attributes that are not declared.
    open: bool = False
    any_attribute: bool = False
    #: Its attributes and children.
    parts: list["Shape"] = field(default_factory=list, repr=False)

    def add(self, kind: str, name: str = "") -> "Shape":
        self.parts.append(part := Shape(kind, name, self))
        return part

    def descendants(self) -> Iterator["Shape"]:
        """All below it, attributes too."""
        for part in self.parts:
            yield part
            yield from part.descendants()

    def lineage(self) -> list["Shape"]:
        """Itself and its ancestors, the document last."""
        return [self, *(self.parent.lineage() if self.parent else ())]


class Atom(NamedTuple):
    """An atomic value."""

    #: As `family` gives it; for known text also "numeral", "iso" for a date, or "year", which is both.
    family: str
    #: Whether it is a typed field's value.
    typed: bool = False
    #: A string literal's text.
    literal: str | None = None
    #: Whether it is an external variable's untyped text.
    given: bool = False


#: Any item that owes nothing to an XSD, and any item at all.
PLAIN, ANY = Shape("plain"), Shape("any")
Items = frozenset[Shape | Atom]


def family(type_name: str) -> str:
    """The same for types whose values can be compared. `type_name` has no prefix."""
    cast = CASTS.get(type_name, "text" if type_name in ("", "string", "untypedAtomic") else "unknown")
    return "number" if cast in ("integer", "decimal", "double", "float") else cast


def text_family(text: str) -> str:
    """What a text that is known beforehand spells."""
    return next((name for name, form in _TEXTS.items() if form.fullmatch(text)), "text")


def families(items: Items) -> set[str]:
    """The families of the items' atomised values."""
    return {
        each.family if isinstance(each, Atom) else "unknown" if each in (PLAIN, ANY) else family(each.type)
        for each in items
    }


def is_typed(items: Items) -> bool:
    """Whether an XSD may make any of the items something other than text."""
    return any(
        each.typed if isinstance(each, Atom) else each is ANY or each.type not in ("", "string")
        for each in items
    )


def follow_axis(axis: str, shape: Shape) -> list[Shape]:
    """What may lie on an axis from a declared node. `PLAIN` stands for what is not declared."""
    start = shape.lineage()
    if axis.startswith("ancestor") or axis in ("parent", "self"):
        return {"self": start[:1], "parent": start[1:2], "ancestor": start[1:]}.get(axis, start)
    holder = start[-1] if axis in ("following", "preceding") else shape
    holder = (shape.parent or shape) if axis.endswith("sibling") else holder
    deep = axis.startswith(("descendant", "following", "preceding")) and not axis.endswith("sibling")
    found = [
        each
        for each in (holder.descendants() if deep else holder.parts)
        if (each.kind == "attribute") == (axis == "attribute")
    ]
    is_open = holder.open or (deep and any(each.open for each in found))
    is_open |= holder.any_attribute and axis == "attribute"
    return [*([shape] if axis.endswith("self") else []), *found, *([PLAIN] if is_open else [])]
