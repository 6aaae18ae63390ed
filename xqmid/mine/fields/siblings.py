"""Sharing out the children that have one tag: by class, label or content and, last, by position."""

from collections import Counter

from xqmid.mine.fields import series
from xqmid.mine.fields.clues import Clue, clues, own_label
from xqmid.mine.fields.positions import STEADY, by_position, odd_end
from xqmid.mine.fields.reader import Reader
from xqmid.mine.fields.shares import Share
from xqmid.mine.fields.slots import Rows
from xqmid.mine.sampling import spread
from xqmid.mine.selectors import SHOWN, Test, content_classes, has_class, stable
from xqmid.page import HIDDEN, XHTML, Node, visible_text
from xqmid.values.shapes import COLONS, has_colon, has_digit, kind_of

_MOST_PEELS = 60
#: Tags of labels and their values, any of which a record may lack.
_ENTRIES = ("dt", "dd", "th", "td", "tr")
#: Mean length from which sibling paragraphs are taken for running text.
PARAGRAPH = 60

#: Where the nodes with one key stand: in which parent, and at which position.
_Places = list[tuple[int, int]]


def share_out(tag: str, rows: Rows, reader: Reader, source: str = "") -> list[Share]:
    """The children by role. `source` selects them all, if their tag does not."""
    shares = _Sorter(tag, reader, real=not source).sort(Share(source or f"h:{tag}", rows))
    return [share for share in shares if share.nodes]


class _Sorter:
    def __init__(self, tag: str, reader: Reader, *, real: bool) -> None:
        self._tag, self._reader, self._real = tag, reader, real
        self._peels = 0

    def sort(self, group: Share) -> list[Share]:
        rows, reader = group.rows, self._reader
        counts = Counter(map(len, filter(None, rows)))
        if not counts:
            return []
        several = max(counts) > 1
        is_series = several and (series.are_records(rows, reader) or series.are_enumerated(rows))
        if is_series or not (several or self._mixed(group.nodes)):
            return [_pinned(group)]
        usual, often = counts.most_common(1)[0]
        steady = usual if often >= STEADY * counts.total() else 0
        for clue in clues(self._tag, reader, real=self._real, steady=steady > 1):
            if self._peels < _MOST_PEELS and (shares := self._peel(group, clue, steady)):
                return shares
        if not several:
            return [_pinned(group)]
        base = self._visible(group)
        if self._tag in ("td", "th") or (steady > 1 and not series.are_values(rows, reader)):
            return by_position(base, rows, steady, reader)
        end = None if group.told and self._tag in ("a", "span", "li") else odd_end(rows)
        if end is None:
            return [_pinned(group)]
        own, others = (slice(1), slice(1, None)) if end == 0 else (slice(-1, None), slice(-1))
        which, rest = ("1", "position() > 1") if end == 0 else ("last()", "position() < last()")
        single = Share(f"{base}[{which}]", [row[own] for row in rows], counted=True)
        return [single, *self.sort(Share(f"{base}[{rest}]", [row[others] for row in rows]))]

    def _mixed(self, nodes: list[Node]) -> bool:
        """Whether only children have different classes or labels, and so may be different fields."""
        if len({stable(node.classes)[:1] for node in nodes}) > 1 and self._tag != "img":
            kinds = {(stable(node.classes)[:1], kind_of(visible_text(node))) for node in nodes}
            if len({kind for _, kind in kinds}) > 1 and len({token for token, _ in kinds}) == len(kinds) < 5:
                return True
        nodes = spread(nodes, 16)
        if not all(self._reader.pieces(node) <= 3 and has_colon(visible_text(node)) for node in nodes[:2]):
            return False
        labels = Counter(
            key for node in nodes for key in own_label(node, self._reader) if key.endswith(COLONS)
        )
        return 1 < len(labels) <= labels.total() / 2 and labels.total() > STEADY * len(nodes)

    def _peel(self, group: Share, clue: Clue, steady: int) -> list[Share]:
        """The shares that a clue's keys pick out, and those of what is left; none if it tells nothing."""
        taken: list[tuple[Test, set[Node]]] = []
        shares: list[Share] = []
        rest = group.rows
        for key in self._telling_keys(group, clue, steady):
            test = clue.test(key)
            chosen = set(filter(test.holds, group.nodes))
            picked = [[node for node in row if node in chosen] for row in rest]
            if any(picked) and len(chosen) < len(group.nodes) and self._peels < _MOST_PEELS:
                self._peels += 1
                earlier = "".join(
                    f"[{(~each).xpath}]" for each, nodes in taken if not nodes.isdisjoint(chosen)
                )
                token = key if clue.keys is content_classes else ""
                shares += self.sort(
                    Share(f"{group.select}[{test.xpath}]{earlier}", picked, told=True, token=token)
                )
                taken.append((test, chosen))
                rest = [[node for node in row if node not in chosen] for row in rest]
        if not taken:
            return []
        return shares + self.sort(
            Share(group.select + "".join(f"[{(~test).xpath}]" for test, _ in taken), rest)
        )

    def _telling_keys(self, group: Share, clue: Clue, steady: int) -> list[str]:
        """The clue's keys that stand for a role: first those that pick one child, then the commonest."""
        places: dict[str, _Places] = {}
        for at, row in enumerate(group.rows):
            for position, node in enumerate(row):
                for key in clue.keys(node):
                    places.setdefault(key, []).append((at, position))
        if not places:
            return []
        filled = group.filled
        prose = self._tag == "p" and not steady and is_running_text(group)
        parents = {
            key: len({at for at, _ in found})
            for key, found in places.items()
            if len(found) < len(group.nodes)
        }

        def tells(key: str) -> bool:
            count, once = parents[key], len(places[key]) <= 1.1 * parents[key]
            positions = {position for at, position in places[key] if len(group.rows[at]) == steady}
            if clue.label:
                if (
                    key.endswith(COLONS)
                    and not prose
                    and (count > 1 or filled < 4 or self._tag in ("dt", "dd"))
                ):
                    return once or clue.meant
                if steady > 1 and len(positions) == 1 and count < filled and self._tag not in _ENTRIES:
                    return False  # "1 stop" beside "Nonstop": words of some values, at the place of them all.
                least = 0.25 if self._tag in _ENTRIES else 0.8 if self._tag in ("a", "span") else 0.5
                return (once or clue.meant) and (
                    count > max(1, least * filled) or count == filled * least > 1
                )
            if steady > 1 and (len(positions) == 1 or self._tag in ("td", "th") or not clue.meant):
                # A key that only some have at one position is a state, not a role.
                return len(places[key]) >= filled * len(positions) > 0 and (once or clue.meant)
            if clue.meant:
                return not prose or 2 * count > filled or len(group.rows) < 4
            return once and count >= max(2, (0.7 if prose else 0.3) * filled)

        keys = list(filter(tells, parents))
        # So many rare keys vary with the values, as the classes of tags do.
        rare = sum(3 * parents[key] < filled or parents[key] == 1 for key in keys)
        if not clue.label and rare > (5 if clue.meant else 2):
            keys = [key for key in keys if 2 * parents[key] > filled]
        return sorted(keys, key=lambda key: (len(places[key]) > 1.2 * parents[key], -parents[key]))

    def _visible(self, group: Share) -> str:
        """The group's selector, made to skip hidden siblings if there are any."""
        step, name = f"h:{self._tag}", f"{{{XHTML}}}{self._tag}"
        if self._real and SHOWN not in group.select:
            for element in (row[0].element for row in group.rows if row):
                siblings = (*element.itersiblings(name), *element.itersiblings(name, preceding=True))
                if any(HIDDEN in each.attrib for each in siblings):
                    return f"{step}[{SHOWN}]{group.select.removeprefix(step)}"
        return group.select


def is_running_text(share: Share) -> bool:
    """Whether the nodes are as long as paragraphs are."""
    return sum(len(visible_text(node)) for node in share.nodes) > PARAGRAPH * len(share.nodes)


def _pinned(group: Share) -> Share:
    """One role, pinned to a class that all its nodes have, lest a later page put another element first."""
    first, *others = dict.fromkeys(map(content_classes, group.nodes))
    token = next((each for each in first if all(each in other for other in others)), "")
    if group.told or not token or has_digit(token):
        return group
    return Share(f"{group.select}[{has_class(token).xpath}]", group.rows, told=True, token=token)
