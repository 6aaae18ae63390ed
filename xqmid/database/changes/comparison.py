"""Pairing the records of two reads, and finding the fields in which each pair differs."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime
from typing import Any

from lxml import etree

from xqmid.database.changes.identity import Key, read_keys
from xqmid.database.changes.noise import is_relative, is_same, is_since, remove_noise
from xqmid.database.sources.source_xml import field_name, parse_xml
from xqmid.rule.records import Reader, Slot
from xqmid.xquery import NIL

#: How a page spelt a value, and where a view found it.
_INCIDENTAL = ("/@text", "/@approximate", "@source", "/@links")
#: A text that a new rule reads otherwise in this share of the records, and so many, is the rule's work.
_MOST, _FEW = 0.8, 3


def pair_equal(old: Iterable[tuple[int, Any]], new: Iterable[tuple[int, Any]]) -> dict[int, int]:
    """For each new number, the first free old one with the same value, unless that is None."""
    waiting: dict[Hashable, deque[int]] = defaultdict(deque)
    for number, value in old:
        waiting[value].append(number)
    waiting.pop(None, None)
    return {number: waiting[value].popleft() for number, value in new if waiting.get(value)}


class Comparison:
    """Records of two reads. Each has a number, and the old ones come first."""

    def __init__(self, old: Sequence[str], new: Sequence[str], slot: Slot, ignored: set[str]) -> None:
        self._root = parse_xml(f"<records>{''.join([*old, *new])}</records>")
        self._records = list(self._root)
        self.old, self.new = range(len(old)), range(len(old), len(self._records))
        self._columns = Reader(flat=True).columns(self._root, slot)
        self._values = {each.path: each.padded(len(self._records)) for each in self._columns.values()}
        self._compared = [
            path
            for path in self._values
            if not path.endswith(_INCIDENTAL) and path.partition("/@")[0] not in ignored
        ]

    def lacks(self, key: Key) -> bool:
        """Whether the old records have none of the key's fields, although the new have."""
        rows = [self._columns[name].rows for name in key if name in self._columns]
        return any(rows) and not any(each[0] in self.old for each in rows if each)

    def pair(self, key: Key, titles: Key) -> dict[int, int]:
        """The old record for each new one that has any. Where the key says nothing, the title stands in."""
        count = len(self._records)
        keys = read_keys(self._columns, count, key)
        if None in keys:
            keys = [
                each or title
                for each, title in zip(keys, read_keys(self._columns, count, titles), strict=True)
            ]
        # Among records that share a key or have none, those that say the same belong together.
        shared = {
            None,
            *(each for side in (self.old, self.new) for each in _repeated(keys[at] for at in side)),
        }
        pairs = pair_equal(
            *(
                ((at, (keys[at], self._content(at))) for at in side if keys[at] in shared)
                for side in (self.old, self.new)
            )
        )
        taken = {*pairs, *pairs.values()}
        return pairs | pair_equal(
            *(((at, keys[at]) for at in side if at not in taken) for side in (self.old, self.new))
        )

    def drop_queries(self, key: Key) -> None:
        """Compares these links without their parameters from now on."""
        for path in (self._columns[name].path for name in key if name in self._columns):
            self._values[path] = [
                each.partition("?")[0] if isinstance(each, str) else each for each in self._values[path]
            ]

    def differences(self, pairs: dict[int, int], last_read: datetime) -> dict[str, list[int]]:
        """For each path, the new records in which it has changed."""
        found = {}
        for path in self._compared:
            values, shown = self._values[path], self._values.get(f"{path}/@text")
            changed = [
                new
                for new, old in pairs.items()
                if (values[old] != values[new] and self._has_changed(path, old, new, last_read))
                # A value that did not fit its type has only what the page showed.
                or (shown and values[old] is values[new] is None and not is_same(shown[old], shown[new]))
            ]
            if changed:
                found[path] = changed
        return found

    def is_reread(self, path: str, changed: list[int], pairs: dict[int, int]) -> bool:
        """Whether a new rule made the difference: it gains or loses the field, or cuts it otherwise."""
        values = self._values[path]
        old, new = ([values[at] for at in side if values[at] is not None] for side in (pairs.values(), pairs))
        if not (old and new):
            return path.partition("/@")[0] in self._values
        return len(changed) >= max(_FEW, _MOST * len(new)) and not {str, list}.isdisjoint(
            map(type, old + new)
        )

    def former_values(self, paths: Iterable[str], old: int) -> str:
        """An element with the old record's fields at these paths. One that it lacked is nil."""
        record, holder = self._records[old], etree.Element("old")
        fields = [record] if not len(record) else list(record.iterchildren("*"))
        for name in dict.fromkeys(path.partition("/")[0] for path in paths):
            if found := [each for each in fields if field_name(each) == name]:
                holder.extend(
                    parse_xml(etree.tostring(each, encoding="unicode", with_tail=False)) for each in found
                )
            elif name.startswith("@") and name[1:] in record.attrib:
                etree.SubElement(holder, name[1:]).text = record.get(name[1:])
            else:
                etree.SubElement(holder, name.removeprefix("@"), {NIL: "true"})
        return etree.tostring(holder, encoding="unicode")

    def _content(self, at: int) -> Hashable:
        return tuple(
            remove_noise(self._values[path][at]) for path in self._compared if not self._is_relative(path, at)
        )

    def _is_relative(self, path: str, at: int) -> bool:
        marks = self._values.get(f"{path}/@approximate")
        return marks is not None and is_relative(self._values[path][at], marks[at])

    def _has_changed(self, path: str, old: int, new: int, last_read: datetime) -> bool:
        before, after = self._values[path][old], self._values[path][new]
        # A whole's text holds its parts, so where one of those differs, that decides.
        parts = (
            each
            for name, each in self._values.items()
            if name.startswith(f"{path}/") and not name.startswith(f"{path}/@")
        )
        if isinstance(before, str) and any(each[old] != each[new] for each in parts):
            return False
        is_exact = not self._is_relative(path, new)
        if before and after and (self._is_relative(path, old) or not is_exact):
            return is_since(after, last_read, is_exact=is_exact)
        return not is_same(before, after)


def _repeated(values: Iterable[object]) -> list[object]:
    return [each for each, count in Counter(values).items() if count > 1]
