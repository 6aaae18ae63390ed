"""The ways in which a page's records can differ from the profile by more than content does."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from xqmid.mine.sampling import spread
from xqmid.pattern import Field, Pattern
from xqmid.rule.drift.absence import Absence, alike_in
from xqmid.rule.drift.observation import Column, Observation
from xqmid.rule.drift.profile import FEW, STEADY, Profile
from xqmid.rule.drift.ranking import field_of, tally
from xqmid.rule.drift.sketch import Sketch, glimpse, hashed, sketch
from xqmid.values.shapes import AGO, TIME, has_digit, kind_of

#: A share of the records that may not go missing, or be no records, unnoticed.
_NOTICEABLE = 0.1
#: So many values of a field are looked at; if their look is this near to the learnt one, that is all.
_GLIMPSE, _FAMILIAR = 6, 0.8
#: By how much values must be more like another field's than their own; far more, where they are few.
_SWAP_MARGIN, _SWAP_MARGIN_OF_FEW = 0.15, 0.35
_SHIFT_MARGIN = 0.02
_UNLIKE = 0.3
#: A record this many times the usual size may be several.
_FUSED = 2
_TODAY = re.compile(rf"\D{{0,12}}{TIME}")
_AGO = re.compile(AGO)
_CAPTION = re.compile(r"[^\W\d]\D+[ :：]")
_SPECIAL = re.compile(r"featur|highlight|premium|sticky|pinned|[._-](?:hot|new|top|sale|sold)", re.IGNORECASE)


class Symptom(NamedTuple):
    """One sign of drift."""

    #: What it is and which field it concerns, as in `lost price`.
    key: str
    words: str


class Examination:
    """One page's records, held against the profile. `fields` are those to be looked at, by path."""

    def __init__(
        self, profile: Profile, pattern: Pattern, fields: Mapping[str, Field], seen: Observation
    ) -> None:
        self._profile, self._pattern, self._seen = profile, pattern, seen
        self._fields = {path: each for path, each in fields.items() if path in profile.fields}
        self._learnt = {path: profile.fields[path] for path in self._fields}
        self._absence = Absence(profile, pattern, seen)
        self._sketches: dict[str, Sketch] = {}

    def symptoms(self) -> Iterator[Symptom]:
        """Each sign of drift, the most telling first. A healthy page costs no further run of Saxon."""
        yield from self._missed()
        yield from self._fused()
        for path, each in self._fields.items():
            if self._learnt[path].filled:
                if words := self._absence.loss(path, each):
                    yield Symptom(f"lost {path}", words)
                if each.read == "text" and self._seen.columns[path].texts:
                    yield from self._unreadable(path, each) or self._changed(path, each)
        yield from self._inverted()
        yield from self._unnamed()
        yield from self._captioned()
        yield from self._foreign()

    def _missed(self) -> Iterator[Symptom]:
        profile, census, count = self._profile, self._seen.census, self._seen.count
        missed = [name for name in census.missed if name not in profile.passed_over]
        # Even one counts if it is marked as a special record, and not as something else.
        if len(missed) >= _NOTICEABLE * (count + len(missed)) or any(map(_SPECIAL.search, missed)):
            name = Counter(missed).most_common(1)[0][0]
            yield Symptom(
                "missed", f"the rule reads {count} records but misses {len(missed)} like them ({name})"
            )
        hollow, usual = (
            census.selected - count,
            1 - profile.records / (profile.selected or profile.records or 1),
        )
        if hollow > 1 and hollow / census.selected > usual + 2 * _NOTICEABLE:
            yield Symptom("hollow", f"{hollow} of the list's {census.selected} entries give no field at all")

    def _fused(self) -> Iterator[Symptom]:
        """A wrapper that is taken for a record has the pieces of many, and their values run together."""
        if not 0 < _FUSED * self._profile.pieces <= self._seen.census.pieces:
            return
        overlong = [
            path
            for path, learnt in self._learnt.items()
            if self._profile.is_steady(path)
            and min(map(len, self._seen.columns[path].texts), default=0) > _FUSED * learnt.values.lengths[2]
        ]
        if len(overlong) > 1:
            yield Symptom("fused", f"several records are read as one: their {overlong[0]} runs together")

    def _unreadable(self, path: str, each: Field) -> list[Symptom]:
        """Values that miss their type. A few phrases such as "Sold out" are content, as is today's time."""
        learnt, column = self._learnt[path], self._seen.columns[path]
        if not column.nils or 2 * len(column.records) < self._seen.count:
            return []
        usual, count = learnt.nils / learnt.values.count, len(column.texts)
        nils = column.nils
        if each.type.name == "date":
            nils = [text for text in nils if not _TODAY.fullmatch(text)]
        elif learnt.nils and learnt.values.looks_like(glimpse(nils, _GLIMPSE)) >= 2 * _UNLIKE:
            return []  # Such as price ranges, which the learnt records had too.
        numeric = [text for text in nils if has_digit(text) and (len(nils) == count or not _AGO.search(text))]
        respelt = [text for text in numeric if kind_of(text) in learnt.values.kinds.keys() - {"text"}]
        enough = min(2, count) if learnt.values.count > 2 else 2
        # Another unit or currency in some records is content. Swapped day and month spoil only some.
        tolerated = 2 * _NOTICEABLE if each.type.name in ("date", "dateTime") else 0.5
        if (
            (len(respelt) >= enough and len(respelt) / count > 2 * usual + tolerated)
            or (len(numeric) > 1 and len(numeric) / count > (1 + usual) / 2)
            or (len(set(nils)) > 2 and len(nils) / count > (3 + usual) / 4)
        ):
            words = f'{path} no longer reads as {each.type.name}: "{(respelt or numeric or nils)[0][:40]}"'
            return [Symptom(f"type {path}", f'{words} (it was like "{learnt.values.examples[0]}")')]
        return []

    def _inverted(self) -> Iterator[Symptom]:
        """Amounts or dates that have traded places. A label is better proof than their sizes."""
        for low, high in self._profile.ranks:
            if (
                self._fields.keys() >= {field_of(low), field_of(high)}
                and not self._learnt[field_of(low)].label
            ):
                below, above = tally(low, high, [self._seen.result])
                if above >= FEW - 1 and not below:
                    yield Symptom(f"inverted {low}", f"{low} was always below {high}, and is now above it")

    def _unnamed(self) -> Iterator[Symptom]:
        """A detail page may lack any one field, but hardly all that are found by a class or an id."""
        if self._pattern.kind != "detail":
            return
        named = [
            path
            for path, each in self._fields.items()
            if each.selector.names and self._profile.is_steady(path)
        ]
        if len(named) > 1 and not any(self._seen.columns[path].records for path in named):
            yield Symptom(
                "unnamed", f"no field that is found by a class or id is left: {', '.join(named[:3])}"
            )

    def _captioned(self) -> Iterator[Symptom]:
        """Labels that have got into the values. One could be a search term; two could not."""
        found = {}
        for path, each in self._fields.items():
            texts, learnt = self._seen.columns[path].texts, self._learnt[path]
            if each.read != "text" or len(texts) < FEW or not learnt.filled or texts[0][:3] != texts[-1][:3]:
                continue
            first, last = min(texts), max(texts)
            shared = next(
                (at for at, (one, two) in enumerate(zip(first, last, strict=False)) if one != two), 0
            )
            if caption := _CAPTION.match(first[:shared]):
                words = caption[0].strip()
                if words.split()[0].strip(":").lower() not in learnt.values.words.split():
                    found[path] = words
        for path, words in found.items():
            if len(set(found.values())) > 1 or words[-1] in ":：" or words == self._learnt[path].label:
                yield Symptom(f"caption {path}", f'every {path} now begins with "{words}"')

    def _changed(self, path: str, each: Field) -> Iterator[Symptom]:
        learnt, column = self._learnt[path].values, self._seen.columns[path]
        if 2 * self._learnt[path].filled < self._profile.records:
            return
        has_more = self._seen.census.pieces > self._profile.pieces + 0.5
        is_pushed = has_more and each.selector.is_positional
        if not is_pushed and learnt.known.issuperset(map(hashed, spread(column.texts, _GLIMPSE))):
            return
        if other := self._traded(path):
            yield Symptom(f"swapped {path}", f'{path} holds what {other} held: "{column.texts[0][:40]}"')
            return
        if not is_pushed and learnt.looks_like(glimpse(column.texts, _GLIMPSE)) >= _FAMILIAR:
            return
        now = self._sketch(path)
        contrast = f'"{now.examples[0]}" (it was like "{learnt.examples[0]}")'
        if other := self._owner(path):
            yield Symptom(f"swapped {path}", f"{path} holds what {other} held: {contrast}")
        elif is_pushed and self._is_displaced(path):
            yield Symptom(f"shifted {path}", f"{path} has shifted to a new neighbour: {contrast}")
        elif has_more and each.type.name == "text" and not each.parts and _is_swollen(learnt, now):
            yield Symptom(f"swollen {path}", f"{path} has taken in a new neighbour: {contrast}")
        elif _is_transformed(learnt, now, column):
            yield Symptom(f"shape {path}", f"{path} now looks different: {contrast}")

    def _traded(self, path: str) -> str:
        """The field whose very values this one shows, and which shows them no longer."""
        learnt = self._learnt[path].values
        now = self._wordings(path)
        if len(now) < 2 or not now.isdisjoint(learnt.known):
            return ""
        for other, theirs in self._learnt.items():
            shared = len(now & theirs.values.known)
            if shared > 1 and 2 * shared >= len(now) and learnt.known.isdisjoint(theirs.values.known):
                left = self._wordings(other)
                if left and left.isdisjoint(theirs.values.known):
                    return other
        return ""

    def _wordings(self, path: str) -> set[str]:
        """The hashes of the field's first values, but for those so short that they recur by chance."""
        return {hashed(text) for text in self._seen.columns[path].texts[: 2 * _GLIMPSE] if len(text) > FEW}

    def _sketch(self, path: str) -> Sketch:
        if path not in self._sketches:
            self._sketches[path] = sketch(self._seen.columns[path].texts)
        return self._sketches[path]

    def _owner(self, path: str) -> str:
        """The field whose learnt values fit these better than this one's do, and than its own values do."""
        learnt, now = self._learnt[path].values, self._sketch(path)
        for other, each in self._fields.items():
            theirs = self._learnt[other].values
            if each.read != "text" or f"{path}/".startswith(f"{other}/") or other.startswith(f"{path}/"):
                continue
            few = min(learnt.count, theirs.count, now.count) < FEW
            if few and "text" not in learnt.kinds and learnt.shares_kind(now):
                continue
            likeness = theirs.likeness(now) - (_SWAP_MARGIN_OF_FEW if few else _SWAP_MARGIN)
            # An optional field that is absent has not been displaced.
            is_there = self._seen.columns[other].texts or self._profile.is_steady(other)
            # Captions and categories come and go, unless their very values have changed places.
            if not (
                learnt.is_varied
                or theirs.is_varied
                or theirs.shares_values(now) > learnt.shares_values(now) == 0
            ):
                continue
            if is_there and likeness > max(
                learnt.likeness(now), theirs.likeness(self._sketch(other)), _UNLIKE
            ):
                return other
        return ""

    def _is_displaced(self, path: str) -> bool:
        """Whether most records show an unread text that is more like the field than what it holds."""
        learnt = self._learnt[path]
        alike = alike_in(learnt.values, [self._absence.novel(pieces) for _, pieces in self._seen.unread])
        count = len(self._seen.columns[path].records)
        if len(alike) - count * learnt.decoys / self._profile.records <= count / 2:
            return False
        return (
            learnt.values.likeness(sketch(alike)) > learnt.values.likeness(self._sketch(path)) + _SHIFT_MARGIN
        )

    def _foreign(self) -> Iterator[Symptom]:
        """Records that lack most of what every record had: banners, notices, or another template."""
        steady = [
            self._seen.columns[path].records
            for path, each in self._fields.items()
            if "/" not in path and self._learnt[path].filled == self._profile.records
        ]
        count = self._seen.count
        if len(steady) < 2 or all(len(records) == count for records in steady):
            return
        held = Counter(at for records in steady for at in records)
        if self._pattern.kind == "detail":
            least = len(steady) * (0.5 if self._profile.records > 1 else 0.34)
        else:
            least = (len(steady) + (count == 1)) / 2 if self._profile.records >= FEW or count == 1 else 0
        bare = sum(held[at] < least for at in range(count))
        if bare >= _NOTICEABLE / 2 * count:
            which = "the record lacks" if count == 1 else f"{bare} of {count} records lack"
            yield Symptom("foreign", f"{which} most of the fields that every record had")


def _is_swollen(learnt: Sketch, now: Sketch) -> bool:
    """Whether even the shortest value is longer than most were, and they look otherwise."""
    is_longer = now.lengths[0] > learnt.lengths[1] and now.lengths[1] > learnt.lengths[2]
    return min(learnt.count, now.count) >= FEW and is_longer and learnt.looks_like(now) < 2 * _UNLIKE


def _is_transformed(learnt: Sketch, now: Sketch, column: Column) -> bool:
    """Whether values are of another kind, or a far other length, than nearly all the learnt ones."""
    if learnt.count < FEW - 1 or now.count < FEW - 1 or learnt.shares_values(now) or column.nils:
        return False
    ratio = max(learnt.lengths[1], now.lengths[1]) / (min(learnt.lengths[1], now.lengths[1]) + 2)
    is_other_kind = max(learnt.kinds.values(), default=0) >= STEADY and learnt.shares_kind(now) < _NOTICEABLE
    is_varied = learnt.is_varied or now.is_varied
    return learnt.looks_like(now) < _UNLIKE and (is_other_kind or (ratio > 3 and is_varied))
