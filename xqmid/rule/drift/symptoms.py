"""The ways in which a page's records can differ from the profile by more than content does."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from math import exp, lgamma
from typing import NamedTuple

from xqmid.mine.shapes import has_digit, kind_of
from xqmid.pattern import Field, Pattern
from xqmid.rule.drift.observation import Column, Observation
from xqmid.rule.drift.profile import STEADY, Profile
from xqmid.rule.drift.sketch import Sketch, glimpse, hashed, sketch

#: Fewer records than this say little of what is usual.
_FEW = 4
#: What chance would give less often than this is not chance.
_UNLIKELY = 0.002
#: A share of the records that may not go missing, or be no records, unnoticed.
_NOTICEABLE = 0.1
#: A field has thinned out when it keeps less than this share of its fill, and collapsed at the second.
_THINNED, _COLLAPSED = 0.8, 0.1
#: So many values of a field are looked at; if their look is this near to the learnt one, that is all.
_GLIMPSE, _FAMILIAR = 6, 0.8
#: By how much values must be more like another field's than their own; far more, where they are few.
_SWAP_MARGIN, _SWAP_MARGIN_OF_FEW = 0.15, 0.35
_UNLIKE = 0.3
_POSITIONAL = re.compile(r"\[\d+\]|local:run")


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
        self._sketches: dict[str, Sketch] = {}

    def symptoms(self) -> Iterator[Symptom]:
        """Each sign of drift, the most telling first. A healthy page costs no further run of Saxon."""
        yield from self._missed()
        for path, each in self._fields.items():
            if self._learnt[path].filled:
                yield from self._lost(path, each)
                if each.read == "text" and self._seen.columns[path].texts:
                    yield from self._unreadable(path, each) or self._changed(path, each)
        yield from self._foreign()

    def _missed(self) -> Iterator[Symptom]:
        profile, census, count = self._profile, self._seen.census, self._seen.count
        missed = [name for name in census.missed if name not in profile.passed_over]
        if len(missed) >= _NOTICEABLE * (count + len(missed)):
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

    def _lost(self, path: str, each: Field) -> Iterator[Symptom]:
        learnt, column, count = self._learnt[path], self._seen.columns[path], self._seen.count
        filled, usual = len(column.records), learnt.filled / self._profile.records
        if filled < _THINNED * usual * count:
            where = f"{filled} of {count} records" if filled else "no record"
            words = f"{path} is in {where} (it was in {learnt.filled} of {self._profile.records})"
            collapsed = filled <= _COLLAPSED * count and self._is_beyond_chance(learnt.filled, filled)
            if each.read == "text" and (text := self._still_shown(path, usual * count - filled)):
                yield Symptom(f"lost {path}", f'{words}, though the page shows "{text[:40]}"')
            elif collapsed and self._profile.is_steady(path):
                yield Symptom(f"lost {path}", words)
            elif learnt.headline and not filled and usual == 1:
                yield Symptom(f"lost {path}", words)
        elif (
            learnt.links == learnt.values.count
            and not column.links
            and self._is_beyond_chance(learnt.filled, 0)
        ):
            yield Symptom(f"unlinked {path}", f"{path} has lost its links")

    def _is_beyond_chance(self, was: int, now: int) -> bool:
        records = self._profile.records
        return records >= _FEW and _chance_of_at_most(now, self._seen.count, was, records) < _UNLIKELY

    def _still_shown(self, path: str, missing: float) -> str:
        """A text that no field read and that seems to be this one's, if the records without it show such."""
        learnt = self._learnt[path]
        values, label = learnt.values, learnt.label.casefold()
        lacking = [self._novel(pieces) for paths, pieces in self._seen.unread if path not in paths]
        known = [
            piece
            for pieces in lacking
            for piece in pieces
            if hashed(piece) in values.known and len(piece) > 2
        ]
        if len(known) >= missing / 2 and self._seen.count > 1:
            return known[0]
        if self._pattern.kind == "detail":
            shown = [piece for paths, pieces in self._seen.unread if path not in paths for piece in pieces]
            if stated := [piece for piece in shown if label and piece.casefold().strip(" :：") == label][:1]:
                return stated[0] if self._profile.is_steady(path) and stated[0][-1] in ":：" else ""
            if known and values.is_varied:
                return known[0]
            if "text" in values.kinds or "number" in values.kinds or not self._profile.is_steady(path):
                return ""
        alike = self._like(values, lacking)
        expected = len(lacking) * learnt.decoys / self._profile.records
        is_caption = values.is_varied and len(alike) > 1 and len(set(alike)) == 1
        enough = max(missing / 2, min(2, self._seen.count))
        return alike[0] if len(alike) - expected >= enough and not is_caption else ""

    def _novel(self, pieces: list[str]) -> list[str]:
        return [piece for piece in pieces if hashed(piece) not in self._captions]

    @cached_property
    def _captions(self) -> frozenset[str]:
        return frozenset(self._profile.unread.split())

    @staticmethod
    def _like(values: Sketch, records: list[list[str]]) -> list[str]:
        """From each record that has one, a text that could be one of the values. Markup may have split it."""
        found = (
            next(
                filter(
                    values.admits,
                    [*pieces, " ".join(pieces), *map("".join, zip(pieces, pieces[1:], strict=False))],
                ),
                "",
            )
            for pieces in records
            if pieces
        )
        return [text for text in found if text]

    def _unreadable(self, path: str, each: Field) -> list[Symptom]:
        """Values that miss their type. A few phrases such as "Sold out" are content."""
        learnt, column = self._learnt[path], self._seen.columns[path]
        if not column.nils:
            return []
        usual, count = learnt.nils / learnt.values.count, len(column.texts)
        numeric = [text for text in column.nils if has_digit(text)]
        respelt = [text for text in numeric if kind_of(text) in learnt.values.kinds]
        enough = min(2, count) if learnt.values.count > 2 else 2
        if (
            (len(respelt) >= enough and len(respelt) / count > 2 * usual + 2 * _NOTICEABLE)
            or (len(numeric) > 1 and len(numeric) / count > (1 + usual) / 2)
            or (len(set(column.nils)) > 2 and len(column.nils) / count > (1 + usual) / 2)
        ):
            words = (
                f'{path} no longer reads as {each.type.name}: "{(respelt or numeric or column.nils)[0][:40]}"'
            )
            return [Symptom(f"type {path}", f'{words} (it was like "{learnt.values.examples[0]}")')]
        return []

    def _changed(self, path: str, each: Field) -> Iterator[Symptom]:
        learnt, column = self._learnt[path].values, self._seen.columns[path]
        is_pushed = self._seen.census.pieces > self._profile.pieces + 0.5 and _POSITIONAL.search(each.select)
        if not is_pushed and learnt.looks_like(glimpse(column.texts, _GLIMPSE)) >= _FAMILIAR:
            return
        now = self._sketch(path)
        contrast = f'"{now.examples[0]}" (it was like "{learnt.examples[0]}")'
        if other := self._owner(path):
            yield Symptom(f"swapped {path}", f"{path} holds what {other} held: {contrast}")
        elif is_pushed and self._is_displaced(path):
            yield Symptom(f"shifted {path}", f"{path} has shifted to a new neighbour: {contrast}")
        elif _is_transformed(learnt, now, column):
            yield Symptom(f"shape {path}", f"{path} now looks different: {contrast}")

    def _sketch(self, path: str) -> Sketch:
        if path not in self._sketches:
            self._sketches[path] = sketch(self._seen.columns[path].texts)
        return self._sketches[path]

    def _owner(self, path: str) -> str:
        """The field whose learnt values this one's are like, more than its own and more than that one's are."""
        learnt, now = self._learnt[path].values, self._sketch(path)
        for other, each in self._fields.items():
            theirs = self._learnt[other].values
            if each.read != "text" or f"{path}/".startswith(f"{other}/") or other.startswith(f"{path}/"):
                continue
            few = min(learnt.count, theirs.count, now.count) < _FEW
            likeness = theirs.likeness(now) - (_SWAP_MARGIN_OF_FEW if few else _SWAP_MARGIN)
            # An optional field that is absent has not been displaced.
            is_there = self._seen.columns[other].texts or self._profile.is_steady(other)
            if is_there and likeness > max(
                learnt.likeness(now), theirs.likeness(self._sketch(other)), _UNLIKE
            ):
                return other
        return ""

    def _is_displaced(self, path: str) -> bool:
        """Whether most records show an unread text that is more like the field than what it holds."""
        learnt = self._learnt[path]
        alike = self._like(learnt.values, [self._novel(pieces) for _, pieces in self._seen.unread])
        count = len(self._seen.columns[path].records)
        if len(alike) - count * learnt.decoys / self._profile.records <= count / 2:
            return False
        return learnt.values.likeness(sketch(alike)) > learnt.values.likeness(self._sketch(path))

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
            least = (len(steady) + (count == 1)) / 2 if self._profile.records >= _FEW or count == 1 else 0
        bare = sum(held[at] < least for at in range(count))
        if bare >= _NOTICEABLE / 2 * count:
            which = "the record lacks" if count == 1 else f"{bare} of {count} records lack"
            yield Symptom("foreign", f"{which} most of the fields that every record had")


def _is_transformed(learnt: Sketch, now: Sketch, column: Column) -> bool:
    """Whether values are of another kind, or a far other length, than nearly all the learnt ones."""
    if learnt.count < _FEW - 1 or now.count < _FEW - 1 or learnt.shares_values(now) or column.nils:
        return False
    ratio = max(learnt.lengths[1], now.lengths[1]) / (min(learnt.lengths[1], now.lengths[1]) + 2)
    is_other_kind = max(learnt.kinds.values(), default=0) >= STEADY and learnt.shares_kind(now) < _NOTICEABLE
    is_varied = learnt.is_varied or now.is_varied
    return learnt.looks_like(now) < _UNLIKE and (is_other_kind or (ratio > 3 and is_varied))


def _chance_of_at_most(hits: int, draws: int, seen: int, among: int) -> float:
    """The beta-binomial chance of so few hits, after `seen` of `among`, under Jeffreys' prior."""

    def log_beta(a: float, b: float) -> float:
        return lgamma(a) + lgamma(b) - lgamma(a + b)

    a, b = seen + 0.5, among - seen + 0.5
    return sum(
        exp(log_beta(k + a, draws - k + b) - log_beta(a, b) - log_beta(k + 1, draws - k + 1)) / (draws + 1)
        for k in range(hits + 1)
    )
