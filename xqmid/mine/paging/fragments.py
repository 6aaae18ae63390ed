"""A fragment of HTML put into its list's first page, as a script would do, so that the rule reads it."""

from collections import Counter
from copy import deepcopy
from dataclasses import replace

from lxml import etree

from xqmid.page import XHTML, Page

#: How far down in a fragment its records may lie, and how much of their markup a page's records must share.
_DEPTH, _ALIKE = 4, 0.5
_Shape = frozenset[tuple[object, str]]


def insert_fragment(first: Page, fragment: Page) -> Page | None:
    """`first` with the fragment's records in place of its own; None if it holds nothing like them."""
    root = deepcopy(first.tree)
    level, best = list(fragment.tree.iterfind(f"{{{XHTML}}}body")), []
    for _ in range(_DEPTH):
        level = [child for each in level for child in each.iterchildren("*")]
        for shape, model in list({_shape(each): each for each in reversed(level)}.items())[-3:]:
            alike = [each for each in root.iter(str(model.tag)) if _likeness(shape, _shape(each)) >= _ALIKE]
            for host, count in Counter(each.getparent() for each in alike).items():
                if count > 1 and host is not None:
                    old = [each for each in alike if each.getparent() is host]
                    best.append((sum(len("".join(each.itertext())) for each in old) * len(shape), old, model))
    if not best:
        return None
    _, old, model = max(best, key=lambda each: each[0])
    host, holder = old[0].getparent(), model.getparent()
    assert host is not None
    assert holder is not None
    host[host.index(old[0]) : host.index(old[-1]) + 1] = [deepcopy(each) for each in holder.iterchildren("*")]
    return replace(first, data=etree.tostring(root, encoding="utf-8"), name=fragment.name, encoding=None)


def _shape(element: etree._Element) -> _Shape:
    return frozenset((each.tag, each.get("class", "").partition(" ")[0]) for each in element.iter("*"))


def _likeness(one: _Shape, other: _Shape) -> float:
    return len(one & other) / len(one | other)
