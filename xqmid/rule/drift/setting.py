"""What surrounds a value on a detail page. It tells look-alikes apart when their classes have changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from xqmid.page import Node, Page
from xqmid.page.outline import squeeze
from xqmid.rule.drift.sketch import hashed

#: A value is looked for on so many pages, in so many places of each, by so many of its first characters.
_PAGES, _PLACES, _OPENING = 4, 3, 40
#: So many texts before a value are noted.
_BEFORE = 2
#: A value's first text may lie so deep within its element.
_INNER = 1


class Setting:
    """The texts of some pages, in order. Classes, ids and positions play no part."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._leaves = [list(_leaves(page.body)) for page in pages[:_PAGES]]
        self._places: list[dict[str, list[int]]] = [defaultdict(list) for _ in self._leaves]
        for leaves, places in zip(self._leaves, self._places, strict=True):
            for at, (text, _) in enumerate(leaves):
                places[text[:_OPENING]].append(at)

    def of(self, rows: Sequence[Sequence[str]], tags: Sequence[str]) -> frozenset[str]:
        """For a field's values on each page: the tags above them and the texts beside them, each as a letter
        for its sort and a hash. `tags` are those of its element and its wrappers.
        """
        return frozenset(
            sort + hashed(trait)
            for page, row in enumerate(rows[:_PAGES])
            for at in (self._find(page, row[0][:_OPENING], tags) if row else ())
            for sort, trait in _traits(self._leaves[page], at)
        )

    def _find(self, page: int, opening: str, tags: Sequence[str]) -> list[int]:
        """Where the value is a text; failing that, where it starts with one or lies in one."""
        places, leaves = self._places[page], self._leaves[page]

        def own(found: list[int]) -> list[int]:
            """A value may stand elsewhere too, as a title does in a list of related ones."""
            return [
                at for at in found if " ".join(tags) in " ".join(_tags(leaves[at][1])[: len(tags) + _INNER])
            ]

        starts = (opening[:end].rstrip() for end in range(len(opening), min(len(opening) - 1, 3), -1))
        whole = next((places[start] for start in starts if start in places), [])
        if found := own(whole):
            return found[:_PLACES]
        within = [at for at, (text, _) in enumerate(leaves) if opening in text]
        return (own(within) or whole or within)[:_PLACES]


def nearness(one: frozenset[str], other: frozenset[str]) -> float:
    """From 0 to 1, the share of the sorts of trait in which two settings agree."""
    return len({trait[0] for trait in one & other}) / (_BEFORE + 3)


def _leaves(top: Node) -> Iterator[tuple[str, Node]]:
    todo: list[tuple[Node | str, Node]] = [(top, top)]
    while todo:
        each, parent = todo.pop()
        if not isinstance(each, str):
            todo += [(child, each) for child in reversed(each.children)]
        elif text := squeeze(each):
            yield text, parent


def _tags(node: Node) -> list[str]:
    return [each.tag for each in (node, *node.ancestors())]


def _traits(leaves: list[tuple[str, Node]], at: int) -> Iterator[tuple[str, str]]:
    node = leaves[at][1]
    tags = _tags(node)
    yield "p", " ".join(tags)
    yield "s", " ".join([*tags[:3], *sorted({each.tag for each in (node.parent or node).elements})])
    for back in range(1, min(_BEFORE, at) + 1):
        yield str(back), leaves[at - back][0]
    for text, _ in leaves[at + 1 : at + 2]:
        yield "n", text
